//! PersistentVolumeClaim, and the templates of claims.

use super::{CLASS_ANNOTATION, VOLUME_MODES};
use crate::api::defaults::set;
use crate::api::validation::resources::{self, amount, warn_of_fractional_bytes};
use crate::api::validation::{Field, Rules, Tightened, same, selector};
use crate::object::{Value, document, syntax};

pub(in crate::api::validation) const RULES: Rules =
    Rules { validate, validate_subresource: status, warn, ..Rules::BUILT_IN };

const RESIZE_STATES: &[&str] = &[
    "ControllerResizeInProgress",
    "ControllerResizeInfeasible",
    "NodeResizeInProgress",
    "NodeResizeInfeasible",
    "NodeResizePending",
];

fn validate(claim: &Field, old: &Value) {
    spec(&claim.get("spec"));
    if !old.is_null() {
        update(claim, old);
    }
}

pub(in crate::api::validation) fn spec(spec: &Field) {
    super::access_modes(&spec.get("accessModes").require_that("at least 1 access mode is required"));
    selector::labels(&spec.get("selector"));
    match spec.get("resources").with(&spec["resources"]["requests"]).key("storage") {
        size if size.is_null() => size.missing(""),
        size => resources::positive(&size),
    }
    spec.get("storageClassName").unless_empty().check(syntax::dns1123_subdomain);
    spec.get("volumeAttributesClassName").unless_empty().check(syntax::dns1123_subdomain);
    spec.get("volumeMode").one_of(VOLUME_MODES);
    let (source, reference) = (spec.given("dataSource"), spec.given("dataSourceRef"));
    source.iter().chain(&reference).for_each(data_source);
    if let (Some(source), Some(reference)) = (source, reference) {
        if !reference.get("namespace").is_empty() {
            spec.invalid_as(document!({}), "may not be specified when dataSourceRef.namespace is specified");
        } else if ["apiGroup", "kind", "name"].iter().any(|name| source[*name] != reference[*name]) {
            spec.invalid_as(document!({}), "must match dataSourceRef");
        }
    }
}

fn data_source(source: &Field) {
    source.get("name").require();
    source.get("kind").require();
    let group = source.get("apiGroup").unless_empty();
    if group.is_null() && source["kind"].text() != "PersistentVolumeClaim" {
        source
            .with(&source["kind"])
            .invalid("must be 'PersistentVolumeClaim' when referencing the default apiGroup");
    }
    if !group.is_null() {
        group.unless_in_use(Tightened::DataSourceGroup, || _ = group.check(syntax::dns1123_subdomain));
    }
    source.get("namespace").unless_empty().check(syntax::dns1123_label);
}

fn update(claim: &Field, old_claim: &Value) {
    let spec = claim.get("spec");
    let (mut new, mut old) = (spec.value.clone(), old_claim["spec"].clone());
    if old["volumeName"].is_null() {
        set(&mut old, "volumeName", new["volumeName"].clone());
    }
    // A class may be set once, if it is the one that the old annotation names.
    let (annotation, old_annotation) =
        (claim.annotation(CLASS_ANNOTATION), old_claim.annotation(CLASS_ANNOTATION));
    let class = spec["storageClassName"].as_str();
    let gains_class = old["storageClassName"].is_null() && class.is_some();
    if gains_class && old_annotation.is_none_or(|named| Some(named) == class) {
        new.remove("storageClassName");
    }
    let moves_class = gains_class && old_annotation == class && annotation.is_none();
    if !moves_class && annotation.unwrap_or_default() != old_annotation.unwrap_or_default() {
        let annotations = claim.at("metadata.annotations");
        annotations.get(CLASS_ANNOTATION).invalid("field is immutable");
    }
    let (size, old_size) =
        (spec.at("resources.requests.storage"), &old_claim["spec"]["resources"]["requests"]["storage"]);
    if claim["status"]["phase"].text() == "Bound" {
        new["resources"]["requests"]["storage"] = old_size.clone();
        set(&mut new, "volumeAttributesClassName", old["volumeAttributesClassName"].clone());
    }
    if !same(&new, &old) {
        let detail = "spec is immutable after creation except resources.requests and volumeAttributesClassName for bound claims";
        spec.with(&new).forbid_change("core.v1.PersistentVolumeClaimSpec", &old, detail);
    }
    if amount(&size) < amount(old_size)
        && amount(&size) <= amount(&old_claim["status"]["capacity"]["storage"])
    {
        size.forbidden("field can not be less than status.capacity");
    }
    spec.get("volumeMode").under(claim, "volumeMode").immutable(&old["volumeMode"]);
    let attributes = spec.get("volumeAttributesClassName");
    if attributes.is_empty()
        && *attributes.value != old["volumeAttributesClassName"]
        && !old_claim["status"]["currentVolumeAttributesClassName"].is_null()
    {
        let new = if attributes.is_null() { "nil" } else { "empty string" };
        attributes.forbidden(format_args!(
            "update to {new} is forbidden when status.currentVolumeAttributesClassName is not nil"
        ));
    }
}

fn warn(claim: &Field, _: &Value) {
    super::warn_of_class_annotation(claim);
    warn_of_spec(&claim.get("spec"));
}

pub(in crate::api::validation) fn warn_of_spec(spec: &Field) {
    warn_of_fractional_bytes(&spec.at("resources.requests"), &["storage"]);
    warn_of_fractional_bytes(&spec.at("resources.limits"), &["storage"]);
}

fn status(claim: &Field, _: &Value) {
    let status = claim.get("status");
    let is_storage = |list: &Field, name: &str| {
        list.passes(|| {
            if list.passes(|| list.qualified_text(name)) && resources::is_native(name) {
                list.with(&name.into()).one_of(&["storage"]);
            }
        })
    };
    status.get("capacity").entries().for_each(|(_, size)| super::volume::size(&size));
    let states = status.get("allocatedResourceStatuses");
    for (name, state) in states.members() {
        is_storage(&states, name);
        if !RESIZE_STATES.contains(&state.text()) {
            states.with(&name.clone().into()).unsupported(RESIZE_STATES);
        }
    }
    let allocated = status.get("allocatedResources");
    for (_, size) in allocated.entries().filter(|(name, _)| is_storage(&allocated, name)) {
        super::volume::size(&size);
    }
}
