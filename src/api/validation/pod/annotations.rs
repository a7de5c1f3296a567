//! The annotations that mean something on a Pod.

use foldhash::HashSet;

use super::{MIRROR, each_container, tolerations};
use crate::api::validation::{Field, Tightened, formats};
use crate::object::{Value, quote};

pub(super) const APP_ARMOR: &str = "container.apparmor.security.beta.kubernetes.io/";
pub(super) const POD_SECCOMP: &str = "seccomp.security.alpha.kubernetes.io/pod";
pub(super) const CONTAINER_SECCOMP: &str = "container.seccomp.security.alpha.kubernetes.io/";
const TOLERATIONS: &str = "scheduler.alpha.kubernetes.io/tolerations";
const DELETION_COST: &str = "controller.kubernetes.io/pod-deletion-cost";

/// False only if no rule and no warning is about this annotation.
pub(super) fn may_have_rules(key: &str) -> bool {
    ["container.", "controller.", "kubernetes.io/config.", "scheduler.", "seccomp.", "security."]
        .iter()
        .any(|start| key.starts_with(start))
}

pub(super) fn validate(annotations: &Field, spec: &Field) {
    let containers = std::cell::LazyCell::new(|| {
        let mut names = HashSet::default();
        each_container(spec, &mut |container| _ = names.insert(container.value["name"].text()));
        names
    });
    for (key, annotation) in annotations.entries() {
        if key == MIRROR && spec["nodeName"].is_null() {
            annotation.invalid("must set spec.nodeName if mirror pod annotation is set");
        } else if key == TOLERATIONS && !annotation.is_empty() {
            old_tolerations(&annotation.under(annotations, key));
        } else if key == DELETION_COST && !is_deletion_cost(annotation.text()) {
            annotation
                .unless_stored(Tightened::DeletionCost, || annotation.invalid("must be a 32bit integer"));
        } else if key == POD_SECCOMP || key.starts_with(CONTAINER_SECCOMP) {
            seccomp(&annotation.under(annotations, key));
        } else if let Some(container) = key.strip_prefix(APP_ARMOR) {
            if !containers.contains(container) {
                annotation.invalid_as(container, "container not found");
            }
            let profile = annotation.text();
            if !matches!(profile, "" | "runtime/default" | "unconfined") && !profile.starts_with("localhost/")
            {
                annotation.invalid(format_args!("invalid AppArmor profile name: {}", quote(profile)));
            }
        }
    }
}

fn is_deletion_cost(text: &str) -> bool {
    text.parse::<i32>().is_ok() && (text == "0" || !text.starts_with(['+', '0']))
}

fn old_tolerations(annotation: &Field) {
    match Value::parse(annotation.text()) {
        Ok(list @ (Value::List(_) | Value::Null)) => tolerations::tolerations(&annotation.with(&list)),
        _ => annotation.parent().invalid_as(TOLERATIONS, "must be a JSON list of tolerations"),
    }
}

fn seccomp(annotation: &Field) {
    match annotation.text().strip_prefix("localhost/") {
        Some(path) => annotation.check_text(path, formats::descending_path),
        None if matches!(annotation.text(), "runtime/default" | "docker/default" | "unconfined") => {}
        None => annotation.invalid("must be a valid seccomp profile"),
    }
}

/// Whether any of them is for seccomp or AppArmor.
pub(super) fn names_a_profile(annotations: &Value) -> bool {
    annotations.members().any(|(key, _)| {
        key == POD_SECCOMP || key.starts_with(CONTAINER_SECCOMP) || key.starts_with(APP_ARMOR)
    })
}

/// Where a profile is given both as an annotation and as a field, the two must agree.
pub(super) fn match_profiles(annotations: &Value, spec: &Field) {
    if !names_a_profile(annotations) {
        return;
    }
    agree(&annotations[POD_SECCOMP], &spec.at("securityContext.seccompProfile"), "seccomp");
    each_container(spec, &mut |container| {
        let annotation = |prefix: &str| &annotations[&format!("{prefix}{}", container["name"].text())];
        agree(annotation(CONTAINER_SECCOMP), &container.at("securityContext.seccompProfile"), "seccomp");
        if spec["os"]["name"].text() != "windows" {
            let own = container.at("securityContext.appArmorProfile");
            let profile =
                if own.is_null() { own.with(&spec.value["securityContext"]["appArmorProfile"]) } else { own };
            agree(annotation(APP_ARMOR), &profile, "apparmor");
        }
    });
}

fn agree(annotation: &Value, profile: &Field, kind: &str) {
    let Some(annotation) = annotation.as_str() else { return };
    let local = annotation.strip_prefix("localhost/");
    let types_agree = match profile["type"].text() {
        "Unconfined" => annotation == "unconfined",
        "RuntimeDefault" => {
            annotation == "runtime/default" || kind == "seccomp" && annotation == "docker/default"
        }
        "Localhost" => local.is_some(),
        _ => return,
    };
    if !types_agree {
        profile.get("type").forbidden(format_args!("{kind} type in annotation and field must match"));
    } else if local.is_some() && local != profile["localhostProfile"].as_str() {
        profile
            .get("localhostProfile")
            .forbidden(format_args!("{kind} profile in annotation and field must match"));
    }
}

pub(super) fn validate_update(annotations: &Field, old: &Value) {
    for (key, _) in old.members().filter(|(key, value)| annotations[key.as_str()].text() != value.text()) {
        if key.starts_with(APP_ARMOR) {
            annotations.key(key).forbidden("may not remove or update AppArmor annotations");
        } else if key == MIRROR {
            annotations.key(key).forbidden("may not remove or update mirror pod annotation");
        }
    }
    for (key, added) in annotations.entries().filter(|(key, _)| old[*key].is_null()) {
        if key.starts_with(APP_ARMOR) {
            added.forbidden("may not add AppArmor annotations");
        } else if key == MIRROR {
            added.forbidden("may not add mirror pod annotation");
        }
    }
}
