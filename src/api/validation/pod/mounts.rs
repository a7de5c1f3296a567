//! The volumes that a container mounts, or takes as devices.

use foldhash::{HashMap, HashSet};

use super::spec::EnclosingPod;
use crate::api::validation::{Field, Seen, formats};
use crate::object::Value;

/// The names in a list, and for each the last of its paths.
#[derive(Default)]
struct Used<'v> {
    names: HashSet<&'v str>,
    paths: HashSet<&'v str>,
}

impl<'v> Used<'v> {
    fn by(list: &'v Value, path: &str) -> Self {
        let by_name: HashMap<_, _> =
            list.items().iter().map(|it| (it["name"].text(), it[path].text())).collect();
        Self { names: by_name.keys().copied().collect(), paths: by_name.into_values().collect() }
    }

    fn refuse(&self, name: &Field, path: &Field, list: &str) {
        if self.names.contains(name.text()) {
            name.invalid(format_args!("must not already exist in {list}"));
        }
        if self.paths.contains(path.text()) {
            path.invalid(format_args!("must not already exist as a path in {list}"));
        }
    }
}

pub(super) fn validate(container: &Field, pod: &EnclosingPod) {
    let (mounts, devices) = (container.get("volumeMounts"), container.given("volumeDevices"));
    let by_devices = devices.map(|devices| Used::by(devices.value, "devicePath"));
    let mut paths = Seen::default();
    for mount in mounts.each() {
        let (name, path) = (mount.get("name"), mount.get("mountPath"));
        name.require();
        if !pod.volumes.get(name.text()).is_some_and(|volume| volume.is_valid) {
            name.not_found();
        }
        path.require();
        if !paths.insert(path.text()) {
            path.invalid("must be unique");
        }
        if let Some(by_devices) = &by_devices {
            by_devices.refuse(&name, &path, "volumeDevices");
        }
        mount.get("subPath").under(&mounts, "subPath").check(formats::descending_path);
        if let Some(expression) = mount.given("subPathExpr") {
            if !mount["subPath"].is_null() {
                expression.invalid("subPathExpr and subPath are mutually exclusive");
            }
            expression.under(&mounts, "subPathExpr").check(formats::descending_path);
        }
        options(&mounts.with(mount.value), container);
    }
    if let Some(devices) = devices {
        block_devices(&devices, &Used::by(mounts.value, "mountPath"), pod);
    }
}

fn options(mount: &Field, container: &Value) {
    let propagation = mount.get("mountPropagation");
    propagation.one_of(&["Bidirectional", "HostToContainer", "None"]);
    if propagation.text() == "Bidirectional" && !container["securityContext"]["privileged"].is_true() {
        propagation.forbidden("Bidirectional mount propagation is available only to privileged containers");
    }
    let recursive = mount.get("recursiveReadOnly");
    recursive.one_of(&["Disabled", "Enabled", "IfPossible"]);
    if matches!(recursive.text(), "Enabled" | "IfPossible") {
        if !mount["readOnly"].is_true() {
            recursive.forbidden("may only be specified when readOnly is true");
        }
        if propagation.as_str().is_some_and(|mode| mode != "None") {
            recursive.forbidden("may only be specified when mountPropagation is None or not specified");
        }
    }
}

fn block_devices(devices: &Field, by_mounts: &Used, pod: &EnclosingPod) {
    let mut earlier = Used::default();
    for device in devices.each() {
        let (name, path) = (device.get("name"), device.get("devicePath"));
        if !name.require().is_null() && !earlier.names.insert(name.text()) {
            name.invalid("must be unique");
        }
        match pod.volumes.get(name.text()).filter(|volume| volume.is_valid).map(|volume| volume.source) {
            None => name.not_found(),
            Some(volume) if volume["persistentVolumeClaim"].is_null() && volume["ephemeral"].is_null() => {
                name.invalid(
                    "can only use volume source type of PersistentVolumeClaim or Ephemeral for block mode",
                );
            }
            Some(_) => {}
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
