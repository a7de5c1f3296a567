//! The kinds through which CSI drivers describe themselves, their nodes, their capacity and what they attach.

use foldhash::HashMap;

use super::volume;
use crate::api::validation::{Field, Rules, Seen, formats, resources, selector};
use crate::object::{Value, syntax};

pub(in crate::api::validation) const DRIVER: Rules =
    Rules { validate: driver, warn: warn_of_driver, ..Rules::BUILT_IN };
pub(in crate::api::validation) const NODE: Rules = Rules { validate: node, ..Rules::BUILT_IN };
pub(in crate::api::validation) const CAPACITY: Rules = Rules { validate: capacity, ..Rules::BUILT_IN };
pub(in crate::api::validation) const ATTACHMENT: Rules =
    Rules { validate: attachment, validate_subresource: attachment_status, ..Rules::BUILT_IN };

fn driver(driver: &Field, old: &Value) {
    let spec = driver.get("spec");
    spec.get("fsGroupPolicy").one_of(&["File", "None", "ReadWriteOnceWithFSType"]);
    let period = spec.get("nodeAllocatableUpdatePeriodSeconds");
    period.at_least(10, "must be greater than or equal to 10 seconds");
    let mut audiences = Seen::default();
    for request in spec.get("tokenRequests").each() {
        let seconds = request.get("expirationSeconds");
        if request.passes(|| request.get("audience").unique(&mut audiences)) {
            seconds.at_least(600, "may not specify a duration less than 10 minutes");
            seconds.at_most(1 << 32, "may not specify a duration larger than 2^32 seconds");
        }
    }
    if !spec["serviceAccountTokenInSecrets"].is_null() && spec["tokenRequests"].items().is_empty() {
        let detail = "serviceAccountTokenInSecrets is set but no tokenRequests are specified";
        spec.get("serviceAccountTokenInSecrets").invalid(detail);
    }
    let modes = spec.get("volumeLifecycleModes");
    modes.items().iter().for_each(|mode| modes.with(mode).one_of(&["Persistent", "Ephemeral"]));
    if !old.is_null() {
        spec.get("attachRequired").under(&spec, "attachedRequired").immutable(&old["spec"]["attachRequired"]);
        modes.immutable(&old["spec"]["volumeLifecycleModes"]);
    }
}

fn warn_of_driver(driver: &Field, old: &Value) {
    let spec = &driver["spec"];
    let has_new_tokens =
        !spec["tokenRequests"].is_null() && spec["tokenRequests"] != old["spec"]["tokenRequests"];
    if has_new_tokens
        && spec["serviceAccountTokenInSecrets"].is_null()
        && driver.enabled("CSIServiceAccountTokenSecrets")
    {
        driver.warn_in_full(&"spec.serviceAccountTokenInSecrets is unset; if supported by this CSI driver, set to true to prevent possible logging of tokens in volume attributes");
    }
}

fn node(node: &Field, old: &Value) {
    let stored: HashMap<_, _> =
        old["spec"]["drivers"].items().iter().map(|it| (it["name"].text(), it)).collect();
    let (drivers, mut names) = (node.at("spec.drivers"), Seen::default());
    for driver in drivers.each() {
        let name = driver.get("name");
        formats::driver_name(&name);
        name.unique(&mut names);
        if driver.get("nodeID").require().text().len() > 256 {
            driver.get("nodeID").invalid("must be 256 characters or less");
        }
        driver.at("allocatable.count").non_negative();
        let mut keys = Seen::default();
        for key in driver.items_of("topologyKeys").map(|key| driver.with(key)) {
            key.require();
            key.unique(&mut keys);
            key.qualified_name();
        }
        let may_recount = node.enabled("MutableCSINodeAllocatableCount");
        let fixed = ["nodeID", "topologyKeys", "allocatable"]
            .into_iter()
            .filter(|it| *it != "allocatable" || !may_recount);
        if stored
            .get(name.text())
            .is_some_and(|old| fixed.clone().any(|member| driver[member] != old[member]))
        {
            drivers.with(driver.value).invalid_struct("storage.v1.CSINodeDriver", "field is immutable");
        }
    }
}

fn capacity(capacity: &Field, old: &Value) {
    let (topology, class) = (capacity.get("nodeTopology"), capacity.get("storageClassName"));
    selector::labels(&topology);
    class.check(syntax::dns1123_subdomain);
    if !old.is_null() {
        if *topology.value != old["nodeTopology"] {
            topology.invalid_selector("field is immutable");
        }
        class.immutable(&old["storageClassName"]);
    }
    resources::quantity(&capacity.get("capacity"), "");
}

fn attachment(attachment: &Field, old: &Value) {
    const ONE_SOURCE: &str = "must specify exactly one of inlineVolumeSpec and persistentVolumeName";
    let spec = attachment.get("spec");
    spec.get("nodeName").check(syntax::dns1123_subdomain);
    let source = spec.get("source");
    match (source.given("inlineVolumeSpec"), source.given("persistentVolumeName")) {
        (None, None) => source.missing(ONE_SOURCE),
        (Some(_), Some(_)) => source.forbidden(ONE_SOURCE),
        (Some(inline), None) => volume::inline(&inline),
        (None, Some(name)) => _ = name.require_that("must specify non empty persistentVolumeName"),
    }
    if old.is_null() {
        formats::driver_name(&spec.get("attacher"));
        source.get("persistentVolumeName").check(syntax::dns1123_subdomain);
    } else {
        spec.get("attacher").require();
        if spec.is_declared() {
            spec.declared_immutable(&old["spec"]);
        } else {
            spec.immutable_struct("storage.v1.VolumeAttachmentSpec", &old["spec"]);
        }
    }
}

fn attachment_status(attachment: &Field, _: &Value) {
    for path in ["status.attachError", "status.detachError"] {
        let error = attachment.at(path);
        error.get("message").max_bytes(1024);
        error.get("errorCode").between(0, i32::MAX.into());
    }
}
