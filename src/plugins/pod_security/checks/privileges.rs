//! Checks on who a container runs as, and with what powers.

use std::collections::BTreeSet;

use super::wording::{gather, joined, quoted};
use super::{Pod, Violation};
use crate::object::Value;

const DEFAULT_CAPABILITIES: [&str; 13] = [
    "AUDIT_WRITE",
    "CHOWN",
    "DAC_OVERRIDE",
    "FOWNER",
    "FSETID",
    "KILL",
    "MKNOD",
    "NET_BIND_SERVICE",
    "SETFCAP",
    "SETGID",
    "SETPCAP",
    "SETUID",
    "SYS_CHROOT",
];

pub(super) fn privileged(pod: &Pod) -> Option<Violation> {
    let who = pod.containers_where(|container| container.security["privileged"].is_true())?;
    Some(Violation::new("privileged", format!("{who} must not set securityContext.privileged=true")))
}

pub(super) fn escalation(pod: &Pod) -> Option<Violation> {
    if pod.is_excused_from_linux_fields() {
        return None;
    }
    let who = pod.containers_where(|container| {
        container.security["allowPrivilegeEscalation"].as_bool() != Some(false)
    })?;
    let detail = format!("{who} must set securityContext.allowPrivilegeEscalation=false");
    Some(Violation::new("allowPrivilegeEscalation != false", detail))
}

pub(super) fn default_capabilities(pod: &Pod) -> Option<Violation> {
    Some(Violation::new("non-default capabilities", capabilities_beyond(&DEFAULT_CAPABILITIES, pod)?))
}

pub(super) fn minimal_capabilities(pod: &Pod) -> Option<Violation> {
    if pod.is_excused_from_linux_fields() {
        return None;
    }
    let keepers = pod.containers_where(|container| {
        container.security["capabilities"]["drop"].items().iter().all(|dropped| dropped.text() != "ALL")
    });
    let kept = keepers.map(|who| format!(r#"{who} must set securityContext.capabilities.drop=["ALL"]"#));
    let detail = joined(kept.into_iter().chain(capabilities_beyond(&["NET_BIND_SERVICE"], pod)), "; ");
    (!detail.is_empty()).then(|| Violation::new("unrestricted capabilities", detail))
}

fn capabilities_beyond(allowed: &[&str], pod: &Pod) -> Option<String> {
    let mut forbidden = BTreeSet::new();
    let who = pod.containers_where(|container| {
        let added = container.security["capabilities"]["add"].items().iter().map(Value::text);
        gather(&mut forbidden, added.filter(|name| !allowed.contains(name)))
    })?;
    Some(format!("{who} must not include {} in securityContext.capabilities.add", quoted(forbidden)))
}

pub(super) fn non_root(pod: &Pod) -> Option<Violation> {
    if pod.root_is_harmless {
        return None;
    }
    let detail = match pod.contexts_where(|security| security["runAsNonRoot"].as_bool() == Some(false)) {
        Some(who) => format!("{who} must not set securityContext.runAsNonRoot=false"),
        None => format!(
            "pod or {} must set securityContext.runAsNonRoot=true",
            pod.containers_without("runAsNonRoot")?
        ),
    };
    Some(Violation::new("runAsNonRoot != true", detail))
}

pub(super) fn non_root_user(pod: &Pod) -> Option<Violation> {
    let who =
        pod.contexts_where(|security| !pod.root_is_harmless && security["runAsUser"].as_i64() == Some(0))?;
    Some(Violation::new("runAsUser=0", format!("{who} must not set runAsUser=0")))
}
