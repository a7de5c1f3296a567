//! Checks that a Pod does not step out of AppArmor, SELinux or seccomp.

use std::collections::BTreeSet;

use super::wording::{Offenders, gather, joined, named, plural, quoted};
use super::{Pod, Violation};
use crate::object::quote;

const APP_ARMOR_PREFIX: &str = "container.apparmor.security.beta.kubernetes.io/";
const SECCOMP_ANNOTATION: &str = "seccomp.security.alpha.kubernetes.io/pod";
const SECCOMP_PREFIX: &str = "container.seccomp.security.alpha.kubernetes.io/";

/// Who sets this profile to a type that does not confine, and those types.
fn unconfined<'a>(pod: &Pod<'a>, profile: &str) -> (Option<Offenders<'a>>, BTreeSet<&'a str>) {
    let mut types = BTreeSet::new();
    let who = pod.contexts_where(|security| {
        let set = security[profile].as_map().map(|_| security[profile]["type"].text());
        gather(&mut types, set.filter(|kind| !matches!(*kind, "RuntimeDefault" | "Localhost")))
    });
    (who, types)
}

/// `key="value"` if the annotation names no profile that confines; `also` is one more that does.
fn unconfining_annotation(key: &str, profile: &str, also: &str) -> Option<String> {
    let confines = profile == "runtime/default" || profile == also || profile.starts_with("localhost/");
    (!confines).then(|| format!("{key}={}", quote(profile)))
}

pub(super) fn app_armor(pod: &Pod) -> Option<Violation> {
    let (who, types) = unconfined(pod, "appArmorProfile");
    let annotations: BTreeSet<_> = (pod.annotations.members())
        .filter(|(key, _)| key.starts_with(APP_ARMOR_PREFIX))
        .filter_map(|(key, profile)| unconfining_annotation(key, profile.text(), ""))
        .collect();
    let reason = match types.len() + annotations.len() {
        0 => return None,
        1 => "forbidden AppArmor profile",
        _ => "forbidden AppArmor profiles",
    };
    let by_annotation = (!annotations.is_empty()).then(|| plural("annotation", annotations.len()));
    let who = joined(who.map(|who| who.to_string()).into_iter().chain(by_annotation), " and ");
    let values = quoted(types.iter().copied().chain(annotations.iter().map(String::as_str)));
    Some(Violation::new(reason, format!("{who} must not set AppArmor profile type to {values}")))
}

pub(super) fn se_linux(pod: &Pod) -> Option<Violation> {
    let is_safe = |kind: &str| {
        matches!(kind, "" | "container_t" | "container_init_t" | "container_kvm_t")
            || (kind == "container_engine_t" && pod.since(31))
    };
    let (mut types, mut fields) = (BTreeSet::new(), BTreeSet::new());
    let who = pod.contexts_where(|security| {
        let options = &security["seLinuxOptions"];
        let bad_type = gather(&mut types, Some(options["type"].text()).filter(|kind| !is_safe(kind)));
        gather(&mut fields, ["user", "role"].into_iter().filter(|field| !options[*field].text().is_empty()))
            || bad_type
    })?;
    let types = (!types.is_empty()).then(|| named("type", types));
    let fields = fields.iter().rev().map(|field| format!("{field} may not be set"));
    let what = joined(types.into_iter().chain(fields), "; ");
    Some(Violation::new(
        "seLinuxOptions",
        format!("{who} set forbidden securityContext.seLinuxOptions: {what}"),
    ))
}

pub(super) fn seccomp_not_disabled(pod: &Pod) -> Option<Violation> {
    if !pod.since(19) {
        return seccomp_annotations(pod);
    }
    let (who, types) = unconfined(pod, "seccompProfile");
    let detail = format!("{} must not set securityContext.seccompProfile.type to {}", who?, quoted(types));
    Some(Violation::new("seccompProfile", detail))
}

fn seccomp_annotations(pod: &Pod) -> Option<Violation> {
    let of_containers = pod.containers.iter().map(|container| format!("{SECCOMP_PREFIX}{}", container.name));
    let keys: BTreeSet<_> = of_containers.chain([SECCOMP_ANNOTATION.into()]).collect();
    let forbidden: BTreeSet<_> = (keys.iter())
        .filter_map(|key| unconfining_annotation(key, pod.annotations.member(key)?.text(), "docker/default"))
        .collect();
    (!forbidden.is_empty()).then(|| {
        let detail =
            format!("forbidden {} {}", plural("annotation", forbidden.len()), joined(&forbidden, ", "));
        Violation::new("seccompProfile", detail)
    })
}

pub(super) fn seccomp_required(pod: &Pod) -> Option<Violation> {
    if pod.is_excused_from_linux_fields() {
        return None;
    }
    seccomp_not_disabled(pod).or_else(|| {
        let who = pod.containers_without("seccompProfile")?;
        let detail = format!(
            r#"pod or {who} must set securityContext.seccompProfile.type to "RuntimeDefault" or "Localhost""#
        );
        Some(Violation::new("seccompProfile", detail))
    })
}
