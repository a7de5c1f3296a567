//! The API defaults of built-in kinds, and what conversion to the internal type and back changes.
//!
//! Both hang on Go types, so a default holds wherever its type appears. The schema table already has
//! those that OpenAPI publishes.

mod cluster;
mod constants;
mod gated;
mod image;
mod pod;
pub(super) mod pod_level;
mod service;
mod workload;

pub(super) use cluster::namespace;
pub(super) use workload::TEMPLATE_GENERATION;

use super::Release;
use crate::object::{Map, Value};

/// Completes a struct whose fields are already normal. It writes only what changes, and only normal values.
pub(super) type Rule = fn(&mut Value);

/// The constant defaults of a type, as field and JSON, and its rule. `package` is such as `apps.v1`.
pub(super) fn of_type(
    package: &str,
    name: &str,
    release: &Release,
    has_field: impl Fn(&str) -> bool,
) -> (Vec<constants::Field>, Option<Rule>) {
    let (group, version) = package.split_once('.').unwrap_or((package, ""));
    let mut constants = constants::of_type(group, name).to_vec();
    // A gate can be older than its field, as VolumeLimitScaling is in 1.35.
    constants.extend(gated::constant(group, name, release).filter(|(field, _)| has_field(field)));
    (constants, gated::rule(group, name, release).or_else(|| rule(group, version, name)))
}

/// Whether a list gets its default only when absent, so that `[]` must be kept for validation to refuse.
pub(super) fn keeps_empty_list(type_name: &str, field: &str) -> bool {
    (type_name, field) == ("HPAScalingRules", "policies")
}

fn rule(group: &str, version: &str, name: &str) -> Option<Rule> {
    Some(match (group, name) {
        ("core", "Pod") => pod::pod,
        ("core", "PodSpec") => pod::spec,
        ("core", "PodStatus") => pod::status,
        ("core", "PodTemplateSpec") => pod::drop_init_container_annotations,
        ("core", "Container" | "EphemeralContainer") => pod::container,
        ("core", "Volume") => pod::volume,
        ("core", "Service") => service::service,
        ("core", "ServicePort") => service::port,
        ("core", "LimitRangeItem") => cluster::limit_range_item,
        ("core", "Namespace") => cluster::namespace,
        ("core", "NodeSpec") => cluster::node_spec,
        ("core", "NodeStatus") => cluster::node_status,
        ("core", "Secret") => cluster::secret,
        ("core", "PersistentVolume") => cluster::persistent_volume,
        ("core", "ReplicationController") => workload::replication_controller,
        ("apps", "DaemonSet") => workload::daemon_set,
        ("apps", "DaemonSetUpdateStrategy") => workload::daemon_set_strategy,
        ("apps", "DeploymentStrategy") => workload::deployment_strategy,
        ("apps", "StatefulSetSpec") => workload::stateful_set_spec,
        ("apps", "StatefulSetUpdateStrategy") => workload::stateful_set_strategy,
        ("batch", "Job") => workload::job,
        ("autoscaling", "HorizontalPodAutoscaler") if version == "v1" => workload::autoscaler_v1,
        ("autoscaling", "HorizontalPodAutoscaler") => workload::autoscaler,
        ("autoscaling", "HorizontalPodAutoscalerBehavior") => workload::autoscaler_behavior,
        ("networking", "NetworkPolicySpec") => service::network_policy_spec,
        ("rbac", "Subject") => cluster::subject,
        ("apiextensions", "CustomResourceDefinition") => cluster::custom_resource_definition,
        ("resource", "DeviceRequest") if version == "v1beta1" => cluster::flat_device_request,
        ("resource", "ExactDeviceRequest" | "DeviceSubRequest") => cluster::device_request,
        ("resource", "Device") if version == "v1beta1" => |device| fill(device, "basic", Map::new()),
        ("resource", "DeviceTaint") => cluster::device_taint,
        _ => return None,
    })
}

/// Sets a member that is absent.
pub(super) fn fill(parent: &mut Value, name: &str, default: impl Into<Value>) {
    if parent[name].is_null() {
        parent[name] = default.into();
    }
}

/// Sets a member, unless it has that value already. `Null` removes it.
pub(super) fn set(parent: &mut Value, name: &str, value: impl Into<Value>) {
    match value.into() {
        value if parent[name] == value => {}
        Value::Null => _ = parent.remove(name),
        value => parent[name] = value,
    }
}

/// Lets `change` work on a member, and writes to the parent only if it did something.
pub(super) fn edit(parent: &mut Value, name: &str, change: impl FnOnce(&mut Value)) {
    let mut member = parent[name].clone();
    change(&mut member);
    set(parent, name, member);
}

/// The same for each item of a list.
pub(super) fn edit_items(parent: &mut Value, name: &str, mut change: impl FnMut(&mut Value)) {
    let original = parent[name].clone();
    for (index, item) in original.items().iter().enumerate() {
        let mut changed = item.clone();
        change(&mut changed);
        if changed != *item
            && let Some(slot) = parent[name].items_mut().get_mut(index)
        {
            *slot = changed;
        }
    }
}

/// Gives a map the entries of `source` that it lacks.
fn fill_entries(parent: &mut Value, name: &str, source: &Value) {
    if source.members().any(|(key, _)| parent[name][key.as_str()].is_null()) {
        let entries = source.members().chain(parent[name].members());
        parent[name] = Value::Map(entries.map(|(key, value)| (key.clone(), value.clone())).collect());
    }
}

pub(super) fn drop_annotations(object: &mut Value, unwanted: impl Fn(&str) -> bool) {
    if object["metadata"]["annotations"].members().any(|(key, _)| unwanted(key)) {
        let annotations = object["metadata"]["annotations"].make_map();
        annotations.retain(|key, _| !unwanted(key));
        if annotations.is_empty() {
            object["metadata"].remove("annotations");
        }
    }
}

/// The present second, as a timestamp field holds it.
pub(super) fn now() -> Value {
    smol_str::format_smolstr!("{:.0}", jiff::Timestamp::now()).into()
}
