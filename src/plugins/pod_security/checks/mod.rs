//! The checks of the Pod Security Standards: which apply at a level and version, and in what order.

mod host;
mod privileges;
mod profiles;
mod wording;

use super::policy::{Level, Standard, Version};
use crate::object::Value;
use crate::plugins::framework::pod::containers;
use wording::Offenders;

/// One control of the Pod Security Standards.
struct Check {
    run: fn(&Pod) -> Option<Violation>,
    /// The minor version that brought it.
    since: i64,
    /// The minor version from which, at the restricted level, a stricter check takes its place.
    overridden_since: Option<i64>,
}

const BASELINE: [Check; 12] = [
    Check { run: profiles::app_armor, since: 0, overridden_since: None },
    Check { run: privileges::default_capabilities, since: 0, overridden_since: Some(22) },
    Check { run: host::namespaces, since: 0, overridden_since: None },
    Check { run: host::path_volumes, since: 0, overridden_since: Some(0) },
    Check { run: host::ports, since: 0, overridden_since: None },
    Check { run: host::probes, since: 34, overridden_since: None },
    Check { run: privileges::privileged, since: 0, overridden_since: None },
    Check { run: host::proc_mount_unless_harmless, since: 0, overridden_since: Some(35) },
    Check { run: profiles::se_linux, since: 0, overridden_since: None },
    Check { run: profiles::seccomp_not_disabled, since: 0, overridden_since: Some(19) },
    Check { run: host::sysctls, since: 0, overridden_since: None },
    Check { run: host::windows_process, since: 0, overridden_since: None },
];

const RESTRICTED: [Check; 7] = [
    Check { run: privileges::escalation, since: 8, overridden_since: None },
    Check { run: privileges::minimal_capabilities, since: 22, overridden_since: None },
    Check { run: host::proc_mount, since: 35, overridden_since: None },
    Check { run: host::volume_types, since: 0, overridden_since: None },
    Check { run: privileges::non_root, since: 0, overridden_since: None },
    Check { run: privileges::non_root_user, since: 23, overridden_since: None },
    Check { run: profiles::seccomp_required, since: 19, overridden_since: None },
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
    /// The minor version of the release, which is what `latest` and any later version mean.
    pub(super) newest: i64,
    /// Whether, before the standard of 1.35, a Pod with a user namespace of its own may be root in it.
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
        let version = standard.version.min(Version::Minor(self.newest));
        let trusts_user_namespaces = self.trust_user_namespaces || version >= Version::Minor(35);
        let pod = Pod {
            version,
            annotations: &pod["metadata"]["annotations"],
            spec,
            security: &spec["securityContext"],
            containers: containers(spec).map(Container::new).collect(),
            root_is_harmless: trusts_user_namespaces && spec["hostUsers"].as_bool() == Some(false),
        };
        let restricted = standard.level == Level::Restricted;
        let is_overridden = |check: &Check| check.overridden_since.is_some_and(|minor| pod.since(minor));
        let applies = |check: &&Check| pod.since(check.since) && !(restricted && is_overridden(check));
        let stricter: &[Check] = if restricted { &RESTRICTED } else { &[] };
        let checks = BASELINE.iter().chain(stricter).filter(applies);
        let found: Vec<_> = checks.filter_map(|check| (check.run)(&pod)).map(word).collect();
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
