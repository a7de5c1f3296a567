//! `--existing`: gathers what runs, in the form in which it would be created again.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::CheckOptions;
use super::input::{Input, STANDARD_INPUT, Source, is_standard_input};
use super::progress::ProgressLine;
use super::workload;
use crate::api::ApiType;
use crate::engine::StartError;
use crate::object::Value;
use crate::state::cluster::Cluster;
use crate::state::{Kind, Origin, Store};

const STANDARD_INPUT_DEVICE: &str = "/dev/stdin";
const SET_BY_THE_SERVER: [&str; 6] =
    ["creationTimestamp", "generation", "managedFields", "resourceVersion", "selfLink", "uid"];

/// A dump is state too, since its objects refer to each other. The proposal goes over it.
pub(super) fn state_paths(dumps: &[PathBuf], proposal: &[PathBuf]) -> Vec<PathBuf> {
    let as_file =
        |path: &PathBuf| if is_standard_input(path) { STANDARD_INPUT_DEVICE.into() } else { path.clone() };
    dumps.iter().map(as_file).chain(proposal.iter().cloned()).collect()
}

/// A default PriorityClass would be refused because of itself, so that kind is judged as an update.
pub(super) fn can_be_made_again(api_type: &ApiType) -> bool {
    !api_type.kind.is("scheduling.k8s.io", "PriorityClass")
}

/// The objects of the state's files in their order, and then the cluster's others.
pub(super) async fn gather(
    options: &CheckOptions,
    store: &Store,
    cluster: Option<&Cluster>,
    progress: &mut ProgressLine,
) -> Result<Vec<Input>, StartError> {
    let mut inputs = of_files(store);
    let catalog = store.catalog();
    let names = |name: &String, kind: &str| name.eq_ignore_ascii_case(kind);
    let is_known = |name: &&String| {
        catalog.types().any(|known| names(name, &known.kind.kind))
            || inputs.iter().any(|input| names(name, input.object["kind"].text()))
    };
    if let Some(name) = options.kinds.iter().find(|name| !is_known(name)) {
        return Err(StartError::about("--kinds", format_args!("{name:?} is no kind, such as Deployment")));
    }
    let is_wanted = |kind: &str| match options.kinds.as_slice() {
        [] => kind != "Event",
        kinds => kinds.iter().any(|name| names(name, kind)),
    };
    let namespace = options.namespace.as_deref().unwrap_or_default();
    if let Some(cluster) = cluster {
        let served = cluster.stored_kinds().await.map_err(StartError::new)?;
        let types =
            served.iter().filter(|kind| is_wanted(&kind.kind)).filter_map(|kind| catalog.by_kind(kind));
        for kind in types.filter(|api_type| api_type.namespaced || namespace.is_empty()).map(Kind::of) {
            let add = |object: Value| {
                progress.show(format_args!("listing: {} objects", inputs.len()));
                let known = store.get(&kind.key, object.namespace(), object.name());
                if !known.is_some_and(|known| matches!(known.origin(), Origin::File { .. })) {
                    inputs.push(Input::new(object, Source::default()));
                }
            };
            let listed = cluster.list_whole(&kind, namespace, add).await;
            listed
                .map_err(|error| StartError::new(format_args!("{error}; --kinds and -n narrow the check")))?;
        }
    }
    inputs.retain(|Input { object, .. }| {
        is_wanted(object["kind"].text()) && (namespace.is_empty() || namespace == object.namespace())
    });
    if options.expand {
        leave_to_owners(&mut inputs);
    }
    inputs.retain(|it| {
        !workload::has_finished(&it.object) && it.object["metadata"]["deletionTimestamp"].is_null()
    });
    inputs.iter_mut().for_each(|input| make_new(&mut input.object));
    if inputs.is_empty() {
        return Err(StartError::new(
            "--existing: no object to check; give a dump, --kubeconfig or --in-cluster",
        ));
    }
    Ok(inputs)
}

fn of_files(store: &Store) -> Vec<Input> {
    let mut inputs = Vec::new();
    for stored in store.kinds().iter().flat_map(|kind| store.all(kind)) {
        if let Origin::File { path, line, .. } = stored.origin() {
            let is_piped = **path == *Path::new(STANDARD_INPUT_DEVICE);
            let file = if is_piped { STANDARD_INPUT.into() } else { path.to_string_lossy().into() };
            let source = Source { file: Some(file), line: Some(*line), template: None };
            inputs.push(Input::new(Value::clone(&stored), source));
        }
    }
    inputs.sort_by(|a, b| (&a.source.file, a.source.line).cmp(&(&b.source.file, b.source.line)));
    inputs
}

/// Drops what a workload among the inputs will create, since that is judged with the workload.
fn leave_to_owners(inputs: &mut Vec<Input>) {
    let identity = |object: &Value, kind: &Value, name: &Value| {
        (object["metadata"]["namespace"].to_text(), kind.to_text(), name.to_text())
    };
    let workloads =
        inputs.iter().map(|input| &input.object).filter(|object| workload::creates_objects(object));
    let workloads: HashSet<_> =
        workloads.map(|it| identity(it, &it["kind"], &it["metadata"]["name"])).collect();
    inputs.retain(|Input { object, .. }| {
        let is_made_again = |owner: &Value| {
            let is_made = match object["kind"].text() {
                // A StatefulSet's claims outlive its Pods.
                "PersistentVolumeClaim" => owner["kind"].text() == "Pod",
                kind => matches!(kind, "Pod" | "ReplicaSet" | "Job"),
            };
            is_made
                && owner["controller"].is_true()
                && workloads.contains(&identity(object, &owner["kind"], &owner["name"]))
        };
        !object["metadata"]["ownerReferences"].items().iter().any(is_made_again)
    });
}

fn make_new(object: &mut Value) {
    object["metadata"].make_map().retain(|field, _| !SET_BY_THE_SERVER.contains(&field.as_str()));
    object.remove("status");
    if object["kind"].text() == "Pod" {
        object["spec"].remove("ephemeralContainers");
    }
}
