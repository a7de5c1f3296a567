//! `admitd check`: what admission would do to manifests, without applying them.

mod arguments;
mod bundle;
mod existing;
mod expansion;
mod finding;
mod identify;
mod input;
mod judge;
mod progress;
mod quota;
mod report;
mod update;
mod user;
mod workload;
mod world;

use std::process::ExitCode;

pub(crate) use self::arguments::Arguments;
use self::bundle::Bundle;
use self::finding::{Finding, Summary};
use self::judge::Judge;
use self::progress::Progress;
use self::report::Report;
use self::world::World;
use crate::cli::FAILED;
use crate::engine::{Builder, ChainOptions, StartError, Validation};
use crate::telemetry::LogOptions;

const DENIED: u8 = 1;

pub(crate) async fn run(builder: Builder, arguments: Arguments) -> Result<ExitCode, StartError> {
    LogOptions::quiet().install(None).map_err(StartError::new)?;
    let findings = check(builder, &arguments).await?;
    let summary = Summary::of(&findings);
    let report =
        Report { findings: &findings, summary: &summary, quiet: arguments.quiet || arguments.existing };
    report.print(arguments.output).map_err(|error| StartError::about("cannot write the report", error))?;
    Ok(ExitCode::from(match summary {
        Summary { undecided: 1.., .. } => FAILED,
        Summary { denied: 1.., .. } => DENIED,
        _ => 0,
    }))
}

async fn check(builder: Builder, arguments: &Arguments) -> Result<Vec<Finding>, StartError> {
    let (mut progress, mut inputs) = (Progress::start(), Vec::new());
    let mut options = arguments.options.clone();
    options.settings.leave_out_webhooks = arguments.no_webhooks;
    options.validate.get_or_insert(Validation::Warn);
    if arguments.existing {
        options.state = existing::state_paths(arguments);
    } else {
        inputs = input::read(&arguments.paths, &mut progress).map_err(StartError::several)?;
    }
    let assembly = Builder { options, ..builder }.connect().await?;
    let engine = assembly.engine(&ChainOptions { may_write: false, ..assembly.whole_chain() })?;
    assembly.load_state().await?;

    let cluster = assembly.cluster.as_deref();
    let world = World::new(engine.state().clone(), assembly.cluster.clone());
    if arguments.existing {
        inputs = existing::gather(arguments, &world.store, cluster, &mut progress).await?;
        quota::empty_all(&world.store);
    }
    let user = match (arguments.user.user(), cluster) {
        (Some(named), _) => named,
        (None, Some(cluster)) => cluster.own_user().await.map_err(StartError::new)?,
        (None, None) => user::administrator(),
    };
    let default_namespace =
        cluster.map_or("default", |it| &it.connection().config.default_namespace).to_owned();
    let store = world.store.clone();
    let judge =
        Judge { engine, store, explain: arguments.explain, leaves_out_webhooks: arguments.no_webhooks };
    Ok(Bundle { arguments, judge, world, user, default_namespace }.check(inputs, &mut progress).await)
}
