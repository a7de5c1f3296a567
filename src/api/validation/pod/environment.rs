//! A container's environment, and the downward API, which volumes use too.

use super::spec::EnclosingPod;
use crate::api::validation::table::{Table, required, whole};
use crate::api::validation::{Field, formats, metadata, resources};
use crate::object::syntax;

const SEVERAL: &str = "may not have more than one field specified at a time";

pub(super) const FIELDS_FOR_VARIABLES: &[&str] = &[
    "metadata.name",
    "metadata.namespace",
    "metadata.uid",
    "spec.nodeName",
    "spec.serviceAccountName",
    "status.hostIP",
    "status.hostIPs",
    "status.podIP",
    "status.podIPs",
];
pub(super) const FIELDS_FOR_FILES: &[&str] =
    &["metadata.annotations", "metadata.labels", "metadata.name", "metadata.namespace", "metadata.uid"];
/// Field labels of a Pod that the downward API knows, but does not offer.
const OTHER_FIELDS: &[&str] = &["spec.restartPolicy", "spec.schedulerName", "status.phase"];

const RESOURCES: &[&str] = &[
    "limits.cpu",
    "limits.ephemeral-storage",
    "limits.memory",
    "requests.cpu",
    "requests.ephemeral-storage",
    "requests.memory",
];
const BYTE_DIVISORS: &[&str] =
    &["1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"];

const KEY_REFERENCE: Table = &[
    whole(|reference| _ = reference.get("name").or_empty().check(syntax::dns1123_subdomain)),
    required("key").format(formats::config_key),
];

pub(super) fn validate(container: &Field, pod: &EnclosingPod) {
    for variable in container.get("env").each() {
        variable.get("name").require().check(formats::variable_name);
        let source = variable.get("valueFrom");
        if !source.is_null() {
            value_from(&source, !variable["value"].is_null(), pod);
        }
    }
    if let Some(sources) = container.given("envFrom") {
        sources_of_variables(&sources);
    }
}

#[inline(never)]
pub(super) fn sources_of_variables(sources: &Field) {
    for source in sources.each() {
        source.get("prefix").check(formats::variable_name);
        let kinds = ["configMapRef", "secretRef"];
        for reference in kinds.into_iter().filter_map(|kind| source.given(kind)) {
            metadata::prefix(&reference.get("name").require(), syntax::dns1123_subdomain);
        }
        match source.count_given(&kinds) {
            0 => sources.invalid_as("", "must specify one of: `configMapRef` or `secretRef`"),
            1 => {}
            _ => sources.invalid_as("", SEVERAL),
        }
    }
}

fn value_from(source: &Field, has_value: bool, pod: &EnclosingPod) {
    let mut count = 0;
    for (kind, _) in source.members() {
        let reference = source.get(kind);
        match kind.as_str() {
            "fieldRef" => field_reference(&reference, FIELDS_FOR_VARIABLES),
            "resourceFieldRef" => resource_reference(&reference, false),
            "configMapKeyRef" | "secretKeyRef" => reference.apply(KEY_REFERENCE),
            "fileKeyRef" => file_reference(&reference, pod),
            _ => continue,
        }
        count += 1;
    }
    let detail = match count {
        0 if source.enabled("EnvFiles") => {
            "must specify one of: `fieldRef`, `resourceFieldRef`, `configMapKeyRef`, `secretKeyRef` or `fileKeyRef`"
        }
        0 => "must specify one of: `fieldRef`, `resourceFieldRef`, `configMapKeyRef` or `secretKeyRef`",
        _ if has_value => "may not be specified when `value` is not empty",
        1 => return,
        _ => SEVERAL,
    };
    source.invalid_as("", detail);
}

#[cold]
fn file_reference(reference: &Field, pod: &EnclosingPod) {
    reference.get("key").require().check(formats::variable_name);
    reference.get("path").require().check(formats::no_backsteps);
    let name = reference.get("volumeName");
    name.require().check(syntax::dns1123_label);
    match pod.volumes.find(name.text()) {
        None => name.not_found(),
        Some(volume) if volume["emptyDir"].is_null() => {
            name.invalid("referenced volume must be of type emptyDir")
        }
        Some(_) => {}
    }
}

pub(super) fn field_reference(reference: &Field, offered: &[&str]) {
    let path = reference.get("fieldPath");
    if reference["apiVersion"].text() != "v1" || !offered.contains(&path.text()) {
        other_field_reference(reference, offered);
    }
}

#[cold]
fn other_field_reference(reference: &Field, offered: &[&str]) {
    let path = reference.get("fieldPath");
    if path.require().is_null() {
        return;
    }
    let unconvertible =
        |cause: std::fmt::Arguments| path.invalid(format_args!("error converting fieldPath: {cause}"));
    let version = reference["apiVersion"].text();
    if version != "v1" {
        return unconvertible(format_args!("unsupported pod version: {version}"));
    }
    let name = if path.text() == "spec.host" { "spec.nodeName" } else { path.text() };
    let subscripted = name.strip_suffix("']").and_then(|rest| rest.split_once("['"));
    match subscripted.filter(|(map, _)| !map.is_empty()) {
        Some(("metadata.annotations", key)) => reference.qualified_text(&key.to_lowercase()),
        Some(("metadata.labels", key)) => reference.qualified_text(key),
        Some(_) => unconvertible(format_args!("field label does not support subscript: {name}")),
        None if offered.contains(&name) => {}
        None if [FIELDS_FOR_VARIABLES, FIELDS_FOR_FILES, OTHER_FIELDS]
            .iter()
            .any(|known| known.contains(&name)) =>
        {
            path.with(&name.into()).unsupported(offered);
        }
        None => unconvertible(format_args!("field label not supported: {name}")),
    }
}

#[cold]
pub(super) fn resource_reference(reference: &Field, needs_container: bool) {
    let resource = reference.get("resource");
    let measured = match resource.text().split_once('.') {
        Some(("limits" | "requests", "cpu")) => "cpu",
        Some(("limits" | "requests", "memory")) => "memory",
        Some(("limits" | "requests", "ephemeral-storage")) => "local ephemeral storage",
        Some(("limits" | "requests", name)) if name.starts_with(resources::HUGE_PAGES) => "hugepages",
        _ => "",
    };
    if needs_container && reference["containerName"].is_null() {
        reference.get("containerName").missing("");
    } else if measured.is_empty() {
        resource.require().one_of(RESOURCES);
    }
    let divisor = reference.get("divisor");
    let divisors = if measured == "cpu" { &["1m", "1"] } else { BYTE_DIVISORS };
    if !measured.is_empty() && !divisors.contains(&divisor.text()) && !resources::amount(&divisor).is_zero() {
        let listed = divisors.join(if measured == "cpu" { " and " } else { ", " });
        let detail =
            format_args!("only divisor's values {listed} are supported with the {measured} resource");
        divisor.with(resource.value).invalid(detail);
    }
}
