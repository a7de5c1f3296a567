//! The volumes that a container mounts, or takes as devices.

use foldhash::{HashMap, HashSet};

use super::spec::EnclosingPod;
use crate::api::validation::table::{Table, optional};
use crate::api::validation::{Field, Seen, formats};
use crate::object::Value;

/// The names in a list, and for each the last of its paths.
#[derive(Default)]
struct Used<'v> {
    names: HashSet<&'v str>,
    paths: HashSet<&'v str>,
}

impl<'v> Used<'v> {
    #[cold]
    fn by(list: &'v Value, path: &str) -> Self {
        let by_name: HashMap<_, _> =
            list.items().iter().map(|it| (it["name"].text(), it[path].text())).collect();
        Self { names: by_name.keys().copied().collect(), paths: by_name.into_values().collect() }
    }

    #[cold]
    fn refuse(&self, name: &Field, path: &Field, list: &str) {
        if self.names.contains(name.text()) {
            name.invalid(format_args!("must not already exist in {list}"));
        }
        if self.paths.contains(path.text()) {
            path.invalid(format_args!("must not already exist as a path in {list}"));
        }
    }
}

const SUB_PATHS: Table =
    &[optional("subPath").rule(sub_path), optional("subPathExpr").rule(sub_path_expression)];

/// Kubernetes reports these at the list of mounts, without an index.
const OPTIONS: Table = &[
    optional("mountPropagation").rule(propagation),
    optional("recursiveReadOnly").rule(recursive_read_only),
];

pub(super) fn validate(container: &Field, pod: &EnclosingPod) {
    let (mounts, devices) = (container.get("volumeMounts"), container.get("volumeDevices"));
    let by_devices = (!devices.is_null()).then(|| Used::by(devices.value, "devicePath"));
    let mut paths = Seen::default();
    for mount in mounts.each() {
        let (name, path) = (mount.get("name"), mount.get("mountPath"));
        name.require();
        if !pod.volumes.valid.contains(&name.text()) {
            name.not_found();
        }
        path.require();
        if !paths.insert(path.text()) {
            path.invalid("must be unique");
        }
        if let Some(by_devices) = &by_devices {
            by_devices.refuse(&name, &path, "volumeDevices");
        }
        mount.apply(SUB_PATHS);
        mounts.with(mount.value).apply(OPTIONS);
    }
    if !devices.is_null() {
        block_devices(&devices, &Used::by(mounts.value, "mountPath"), pod);
    }
}

fn sub_path(path: &Field) {
    path.under(&path.parent().parent(), path.step_name()).check(formats::descending_path);
}

fn sub_path_expression(expression: &Field) {
    if !expression.parent()["subPath"].is_null() {
        expression.invalid("subPathExpr and subPath are mutually exclusive");
    }
    sub_path(expression);
}

fn propagation(propagation: &Field) {
    propagation.one_of(&["Bidirectional", "HostToContainer", "None"]);
    let is_privileged =
        || propagation.holder_of(&["volumeMounts"])["securityContext"]["privileged"].is_true();
    if propagation.text() == "Bidirectional" && !is_privileged() {
        propagation.forbidden("Bidirectional mount propagation is available only to privileged containers");
    }
}

fn recursive_read_only(recursive: &Field) {
    let mount = recursive.parent();
    recursive.one_of(&["Disabled", "Enabled", "IfPossible"]);
    if matches!(recursive.text(), "Enabled" | "IfPossible") {
        if !mount["readOnly"].is_true() {
            recursive.forbidden("may only be specified when readOnly is true");
        }
        if mount["mountPropagation"].as_str().is_some_and(|mode| mode != "None") {
            recursive.forbidden("may only be specified when mountPropagation is None or not specified");
        }
    }
}

#[cold]
fn block_devices(devices: &Field, by_mounts: &Used, pod: &EnclosingPod) {
    let mut earlier = Used::default();
    for device in devices.each() {
        let (name, path) = (device.get("name"), device.get("devicePath"));
        if !name.require().is_null() && !earlier.names.insert(name.text()) {
            name.invalid("must be unique");
        }
        if !pod.volumes.valid.contains(&name.text()) {
            name.not_found();
        } else if !pod.volumes.on_claims.contains(&name.text()) {
            name.invalid(
                "can only use volume source type of PersistentVolumeClaim or Ephemeral for block mode",
            );
        }
        path.require();
        if !formats::no_backsteps(path.text()).is_empty() {
            path.invalid("can not contain backsteps ('..')");
        } else if !earlier.paths.insert(path.text()) {
            path.invalid("must be unique");
        }
        by_mounts.refuse(&name, &path, "volumeMounts");
    }
}
