//! Pods, and the templates of Pods that workloads hold.

mod affinity;
mod annotations;
mod container;
mod environment;
mod mounts;
mod overlaps;
mod plain;
mod probe;
mod projected;
mod resize;
mod restart;
mod security;
mod spec;
mod status;
mod tolerations;
mod update;
mod volumes;
mod warnings;
mod windows;

pub(super) use tolerations::{EFFECTS, tolerations};

use self::plain::unless_plain;
use super::table::{Table, optional};
use super::{Field, Rules, formats, metadata};
use crate::object::{Value, syntax};

const CONTAINER_LISTS: [&str; 3] = ["initContainers", "containers", "ephemeralContainers"];
const MIRROR: &str = "kubernetes.io/config.mirror";

pub(super) const RULES: Rules = Rules { validate, validate_subresource, ..Rules::BUILT_IN };

pub(super) const TEMPLATE_RULES: Rules = Rules {
    validate: |object, _| template(&object.get("template")),
    warn: |object, old| warn_of_template(object, old, "template"),
    ..Rules::BUILT_IN
};

/// A template's image may be a blank, for a trigger to fill.
const IMAGES: Table = {
    const IMAGE: Table = &[optional("image").format(formats::unpadded)];
    &[optional("containers").items(IMAGE), optional("initContainers").items(IMAGE)]
};

const ON_CREATE: Table = &[
    optional("ephemeralContainers").forbidden("cannot be set on create"),
    optional("schedulingGates").rule(|gates| {
        gates.parent().get("nodeName").forbid("cannot be set until all schedulingGates have been cleared");
    }),
];

fn validate(pod: &Field, old: &Value) {
    if old.is_null() {
        warn_of_name(pod, "the Pod's hostname");
        unless_plain(pod, create);
    } else {
        unless_plain(pod, whole);
        update::validate(pod, old);
    }
}

fn validate_subresource(pod: &Field, old: &Value) {
    match pod.run.subresource {
        "status" => status::validate(pod, old),
        "resize" => resize::validate(pod, old),
        "ephemeralcontainers" => update::ephemeral_containers(pod, old),
        _ => {}
    }
}

/// What holds for a Pod however it is written.
fn whole(pod: &Field) {
    let spec = pod.get("spec");
    annotations::validate(&pod.at("metadata.annotations"), &spec);
    spec::validate(&spec, Some(&pod["metadata"]));
    if spec["serviceAccountName"].is_null() {
        forbid_tokens(&spec);
    }
    spec.apply(IMAGES);
}

#[cold]
fn forbid_tokens(spec: &Field) {
    for volume in spec.get("volumes").each() {
        for source in volume.at("projected.sources").each() {
            source
                .get("serviceAccountToken")
                .forbid("must not be specified when serviceAccountName is not set");
        }
    }
}

fn create(pod: &Field) {
    whole(pod);
    let spec = pod.get("spec");
    spec.apply(ON_CREATE);
    annotations::match_profiles(&pod["metadata"]["annotations"], &spec);
    warnings::warn(pod);
}

pub(super) fn template(template: &Field) {
    let metadata = template.get("metadata");
    metadata::labels(&metadata.get("labels").under(template, "labels"));
    metadata::annotations(&metadata.get("annotations").under(template, "annotations"));
    unless_plain(template, template_spec);
}

fn template_spec(template: &Field) {
    let (annotations, spec) =
        (template.at("metadata.annotations").under(template, "annotations"), template.get("spec"));
    annotations::validate(&annotations, &spec);
    spec::validate(&spec, None);
    annotations::match_profiles(&annotations, &spec);
    spec.get("ephemeralContainers").forbid("ephemeral containers not allowed in pod template");
}

/// An update that starts no generation is not warned again.
pub(super) fn warn_of_template(owner: &Field, old: &Value, path: &str) {
    if old.is_null() || owner["metadata"]["generation"] != old["metadata"]["generation"] {
        unless_plain(&owner.at(path), warnings::warn);
    }
}

/// For a new object whose name ends up in a hostname.
pub(super) fn warn_of_name(object: &Field, usage: &str) {
    let complaints = syntax::dns1123_label(object.name());
    if !complaints.is_empty() {
        object.at("metadata.name").warn(format_args!(
            "this is used in {usage}, which can result in surprising behavior; a DNS label is recommended: [{}]",
            complaints.join(" ")
        ));
    }
}

#[inline(never)]
fn each_container<'v>(spec: &Field<'v, '_>, visit: &mut dyn FnMut(&Field<'v, '_>)) {
    for list in CONTAINER_LISTS {
        spec.get(list).each().for_each(|container| visit(&container));
    }
}

/// The spec that a container, or a field of one, is in.
fn spec_of<'p>(field: &Field<'_, 'p>) -> &'p Value {
    field.holder_of(&CONTAINER_LISTS)
}
