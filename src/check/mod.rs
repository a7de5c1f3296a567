//! Foresees what kubectl, Helm, the API server and the controllers would do with manifests, and runs test suites.

mod apply;
mod bundle;
mod compare;
pub(crate) mod eval;
mod existing;
mod expansion;
mod finding;
mod helm;
mod identify;
mod input;
mod judge;
mod judgement;
mod options;
mod other_engines;
mod plan;
mod progress;
mod quota;
mod random;
mod remarks;
mod report;
mod rollout;
mod staging;
pub(crate) mod suite;
mod summary;
mod update;
pub(crate) mod user;
mod workload;
mod world;

use self::bundle::Bundle;
use self::input::Input;
use self::judge::Judge;
pub(crate) use self::options::CheckOptions;
use self::progress::ProgressLine;
pub(crate) use self::report::{Format, Layout};
pub(crate) use self::summary::{Conclusion, Run};
use self::world::World;
use crate::api::KubernetesVersion;
use crate::engine::{Builder, ChainOptions, StartError, Validation};

/// Judges the manifests under the builder's state and plugins. With several versions, it does so as each
/// of those releases, and keeps only what differs.
pub(crate) async fn check(
    mut builder: Builder,
    options: &CheckOptions,
    versions: &[KubernetesVersion],
) -> Result<Run, StartError> {
    let mut progress = ProgressLine::start();
    let mut inputs = Vec::new();
    builder.options.settings.leave_out_webhooks = options.leave_out_webhooks;
    builder.options.validate.get_or_insert(Validation::Warn);
    if options.existing {
        builder.options.state = existing::state_paths(&options.paths, &builder.options.state);
    } else {
        inputs = input::read(&options.paths, &mut progress).map_err(StartError::several)?;
    }
    if versions.len() < 2 {
        return run(builder, options, &mut inputs, false, &mut progress).await;
    }
    compare::require_files(&builder.options.state)?;
    let mut runs = Vec::new();
    for version in versions {
        let mut builder = builder.clone();
        builder.options.kubernetes_version = Some(*version);
        runs.push(run(builder, options, &mut inputs, true, &mut progress).await?);
    }
    compare::differences(runs).ok_or_else(|| StartError::new("no release to check as"))
}

/// With `--existing`, the first run gathers the inputs.
async fn run(
    builder: Builder,
    options: &CheckOptions,
    inputs: &mut Vec<Input>,
    keeps_results: bool,
    progress: &mut ProgressLine,
) -> Result<Run, StartError> {
    let validates = builder.options.validate != Some(Validation::Ignore);
    let assembly = builder.connect().await?;
    let engine = assembly.engine(&ChainOptions { may_write: false, ..assembly.whole_chain() })?;
    assembly.load_state().await?;

    let cluster = assembly.cluster.as_deref();
    let world = World::new(engine.state().clone(), assembly.cluster.clone(), !options.explain);
    let store = world.store.clone();
    let not_enforced = other_engines::in_state(&store);
    if options.existing {
        if inputs.is_empty() {
            *inputs = existing::gather(options, &store, cluster, progress).await?;
        }
        quota::empty_all(&store);
    }
    let user = match (&options.user, cluster) {
        (Some(named), _) => named.clone(),
        (None, Some(cluster)) => cluster.own_user().await.map_err(StartError::new)?,
        (None, None) => user::administrator(),
    };
    let of_context = cluster.map_or("default", |it| &it.connection().config.default_namespace);
    let default_namespace = options.default_namespace.as_deref().unwrap_or(of_context).to_owned();
    let version = store.release().version();
    let judge = Judge {
        engine,
        store,
        explain: options.explain,
        leaves_out_webhooks: options.leave_out_webhooks,
        keeps_results,
        validates,
    };
    let findings = Bundle::new(options, judge, world, user, default_namespace).check(inputs, progress).await;
    Ok(Run::new(version, findings, not_enforced))
}
