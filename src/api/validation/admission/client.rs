//! Where a webhook is, and which reviews it understands. A CRD's conversion webhook has the same.

use foldhash::HashSet;

use crate::api::validation::Field;
use crate::cel::Url;
use crate::object::{Value, syntax};

const FORM: &str = "; desired format: https://host[/path]";

/// `reported` has the fields at which a missing name and a missing namespace are reported.
pub(in crate::api::validation) fn validate(config: &Field, reported: [&str; 2]) {
    match (config.given("url"), config.given("service")) {
        (Some(given), None) => url(&given),
        (None, Some(given)) => service(&given, reported),
        _ => config.missing("exactly one of url or service is required"),
    }
}

fn url(field: &Field) {
    let url = match Url::of_reference(field.text()) {
        Ok(url) => url,
        Err(cause) => return field.missing(format_args!("url must be a valid URL: {cause}{FORM}")),
    };
    if url.scheme != "https" {
        field.invalid_as(url.scheme, format_args!("'https' is the only allowed URL scheme{FORM}"));
    }
    if url.host.is_empty() {
        field.invalid_as("", format_args!("host must be specified{FORM}"));
    }
    if let Some(user) = url.user {
        field.invalid_as(user, "user information is not permitted in the URL");
    }
    if !url.fragment.is_empty() {
        field.invalid_as(url.fragment, "fragments are not permitted in the URL");
    }
    if let Some(query) = url.query.filter(|query| !query.is_empty()) {
        field.invalid_as(query, "query parameters are not permitted in the URL");
    }
}

fn service(service: &Field, reported: [&str; 2]) {
    for (name, place) in ["name", "namespace"].into_iter().zip(reported) {
        service.get(place).with(&service[name]).require();
    }
    if service["port"].as_i64().is_some_and(|port| !(1..=65535).contains(&port)) {
        service.get("port").invalid("port is not valid: must be between 1 and 65535, inclusive");
    }
    let path = service.get("path");
    let text = path.text();
    if matches!(text, "" | "/") {
        return;
    }
    if !text.starts_with('/') {
        path.invalid("must start with a '/'");
    }
    // Kubernetes drops the first byte, whatever it is.
    let rest = String::from_utf8_lossy(text.as_bytes().get(1..).unwrap_or_default());
    for (index, segment) in rest.strip_suffix('/').unwrap_or(&rest).split('/').enumerate() {
        if segment.is_empty() {
            path.invalid(format_args!("segment[{index}] may not be empty"));
            continue;
        }
        for complaint in syntax::dns1123_subdomain(segment) {
            path.invalid(format_args!("segment[{index}]: {complaint}"));
        }
    }
}

/// Whether a list of review versions is empty, or has one that Kubernetes speaks.
pub(in crate::api::validation) fn knows_a_version(versions: &Value) -> bool {
    versions.items().is_empty()
        || versions.items().iter().any(|version| matches!(version.text(), "v1" | "v1beta1"))
}

pub(in crate::api::validation) fn review_versions(versions: &Field, must_know_one: bool) {
    let mut seen = HashSet::default();
    for version in versions.each() {
        if seen.insert(version.text()) {
            version.check(syntax::dns1035_label);
        } else {
            version.invalid("duplicate version");
        }
    }
    if must_know_one && !knows_a_version(versions) {
        versions.invalid("must include at least one of v1, v1beta1");
    }
}
