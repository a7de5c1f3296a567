//! The checks of the Pod Security Standards: which apply at a level and version, and in what order.

mod host;
mod privileges;
mod profiles;
mod wording;

use super::policy::{Level, Standard, Version};
use crate::object::Value;
use crate::plugins::framework::pod::containers;
use wording::Offenders;

type Check = fn(&Pod) -> Option<Violation>;

/// Each with the minor version that brought it, and the one from which a restricted check takes its place.
const BASELINE: [(Check, i64, Option<i64>); 12] = [
    (profiles::app_armor, 0, None),
    (privileges::default_capabilities, 0, Some(22)),
    (host::namespaces, 0, None),
    (host::path_volumes, 0, Some(0)),
    (host::ports, 0, None),
    (host::probes, 34, None),
    (privileges::privileged, 0, None),
    (host::proc_mount, 0, None),
    (profiles::se_linux, 0, None),
    (profiles::seccomp_not_disabled, 0, Some(19)),
    (host::sysctls, 0, None),
    (host::windows_process, 0, None),
];

/// Each with the minor version that brought it.
const RESTRICTED: [(Check, i64); 6] = [
    (privileges::escalation, 8),
    (privileges::minimal_capabilities, 22),
    (host::volume_types, 0),
    (privileges::non_root, 0),
    (privileges::non_root_user, 23),
    (profiles::seccomp_required, 19),
];

struct Violation {
    reason: &'static str,
    detail: String,
}

impl Violation {
    fn new(reason: &'static str, detail: String) -> Self {
        Self { reason, detail }
    }
}

/// Runs the checks on a Pod or a Pod template.
pub(super) struct Checks {
    /// Whether a Pod with a user namespace of its own may be root in it.
    pub(super) trust_user_namespaces: bool,
}

impl Checks {
    /// Every violation with its detail, or None for a Pod that meets the standard.
    pub(super) fn describe(&self, standard: Standard, pod: &Value) -> Option<String> {
        self.run(standard, pod, |Violation { reason, detail }| format!("{reason} ({detail})"))
    }

    /// The same without details, so that Pods can be grouped by it.
    pub(super) fn reasons(&self, standard: Standard, pod: &Value) -> Option<String> {
        self.run(standard, pod, |violation| violation.reason.into())
    }

    fn run(&self, standard: Standard, pod: &Value, word: fn(Violation) -> String) -> Option<String> {
        if standard.allows_all() {
            return None;
        }
        let spec = &pod["spec"];
        let pod = Pod {
            version: standard.version,
            annotations: &pod["metadata"]["annotations"],
            spec,
            security: &spec["securityContext"],
            containers: containers(spec).map(Container::new).collect(),
            root_is_harmless: self.trust_user_namespaces && spec["hostUsers"].as_bool() == Some(false),
        };
        let restricts = |minor| standard.level == Level::Restricted && pod.since(minor);
        let baseline = (BASELINE.iter())
            .filter(|(_, since, replaced)| pod.since(*since) && !replaced.is_some_and(restricts))
            .map(|(check, ..)| check);
        let restricted = RESTRICTED.iter().filter(|(_, since)| restricts(*since)).map(|(check, _)| check);
        let found: Vec<_> = baseline.chain(restricted).filter_map(|check| check(&pod)).map(word).collect();
        (!found.is_empty()).then(|| found.join(", "))
    }
}

/// What checks read, looked up once.
struct Pod<'a> {
    version: Version,
    annotations: &'a Value,
    spec: &'a Value,
    security: &'a Value,
    containers: Vec<Container<'a>>,
    root_is_harmless: bool,
}

struct Container<'a> {
    name: &'a str,
    fields: &'a Value,
    security: &'a Value,
}

impl<'a> Container<'a> {
    fn new(fields: &'a Value) -> Self {
        Self { name: fields["name"].text(), fields, security: &fields["securityContext"] }
    }
}

impl<'a> Pod<'a> {
    /// Whether the standard is that of this minor version or a later one.
    fn since(&self, minor: i64) -> bool {
        self.version >= Version::Minor(minor)
    }

    /// A Windows Pod cannot set Linux's fields, so from 1.25 it need not.
    fn is_excused_from_linux_fields(&self) -> bool {
        self.since(25) && self.spec["os"]["name"].text() == "windows"
    }

    fn containers_where(&self, mut offends: impl FnMut(&Container<'a>) -> bool) -> Option<Offenders<'a>> {
        let containers = self.containers.iter().filter(|container| offends(container));
        Offenders::new(false, containers.map(|container| container.name).collect())
    }

    /// Asks about the Pod's security context and every container's.
    fn contexts_where(&self, mut offends: impl FnMut(&'a Value) -> bool) -> Option<Offenders<'a>> {
        let pod = offends(self.security);
        let containers = self.containers.iter().filter(|container| offends(container.security));
        Offenders::new(pod, containers.map(|container| container.name).collect())
    }

    /// The containers that neither set a field of the security context nor inherit it from the Pod.
    fn containers_without(&self, field: &str) -> Option<Offenders<'a>> {
        let inherited = !self.security[field].is_null();
        self.containers_where(|container| !inherited && container.security[field].is_null())
    }
}
