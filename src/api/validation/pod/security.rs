//! The security contexts of a Pod and of its containers.

use super::{spec_of, windows};
use crate::api::Behaviour;
use crate::api::validation::table::{Table, optional, whole};
use crate::api::validation::{Field, Seen, Tightened, formats};

const PROFILE_TYPES: &[&str] = &["Localhost", "RuntimeDefault", "Unconfined"];
const SYSCTL_FORM: &str = "must have at most 253 characters and match regex \
    ^([a-z0-9]([-_a-z0-9]*[a-z0-9])?[\\./])*[a-z0-9]([-_a-z0-9]*[a-z0-9])?$";
const IPC_SYSCTLS: &[&str] =
    &["sem", "shmall", "shmmax", "shmmni", "shm_rmid_forced", "msgmax", "msgmnb", "msgmni", "shm", "msg"];

pub(super) const GROUP_CHANGE_POLICIES: &[&str] = &["Always", "OnRootMismatch"];
pub(super) const MAX_ID: i64 = i32::MAX as i64;

pub(super) const OF_POD: Table = &[
    whole(common),
    optional("fsGroup").between(0, MAX_ID),
    optional("supplementalGroups").rule(|groups| groups.each().for_each(|group| id(&group))),
    optional("sysctls").rule(sysctls),
    optional("fsGroupChangePolicy").one_of(GROUP_CHANGE_POLICIES),
    optional("supplementalGroupsPolicy").one_of(&["Merge", "Strict"]),
    optional("seLinuxChangePolicy").rule(se_linux_change_policy),
];

/// `privileged` passes, as it does on a cluster with `--allow-privileged`.
pub(super) const OF_CONTAINER: Table = &[
    whole(common),
    optional("procMount").rule(proc_mount),
    optional("allowPrivilegeEscalation").rule(escalation),
];

const COMMON: Table = &[
    optional("runAsUser").between(0, MAX_ID),
    optional("runAsGroup").between(0, MAX_ID),
    optional("seccompProfile").rule(seccomp),
    optional("windowsOptions").rule(windows::options),
    optional("appArmorProfile").rule(app_armor),
];

pub(super) fn shared_processes(shares: &Field) {
    let spec = shares.parent();
    if shares.is_true() && spec["hostPID"].is_true() {
        let context = spec.get("securityContext");
        let holder = if spec.has(Behaviour::HostNamespacesAreOfTheSpec) { &spec } else { &context };
        holder
            .get("shareProcessNamespace")
            .invalid_as(true, "ShareProcessNamespace and HostPID cannot both be enabled");
    }
}

fn se_linux_change_policy(policy: &Field) {
    let is_known = policy.passes(|| {
        if !policy.enabled("SELinuxMount") {
            policy.unless_in_use(Tightened::SeLinuxChangePolicy, || policy.one_of(&["Recursive"]));
        }
    });
    if is_known {
        policy.one_of(&["MountOption", "Recursive"]);
    }
}

fn proc_mount(mount: &Field) {
    mount.one_of(&["Default", "Unmasked"]);
    if mount.text() == "Unmasked" && spec_of(mount)["hostUsers"].as_bool() != Some(false) {
        mount.invalid("`hostUsers` must be false to use `Unmasked`");
    }
}

fn escalation(is_allowed: &Field) {
    let context = is_allowed.parent();
    let refuse = |rival: &str| {
        let detail = format_args!("cannot set `allowPrivilegeEscalation` to false and {rival}");
        context.invalid_struct("core.v1.SecurityContext", detail);
    };
    if is_allowed.as_bool() != Some(false) {
        return;
    }
    if context["privileged"].is_true() {
        refuse("`privileged` to true");
    }
    if context["capabilities"]["add"].items().iter().any(|name| name.text() == "CAP_SYS_ADMIN") {
        refuse("`capabilities.Add` CAP_SYS_ADMIN");
    }
}

fn common(context: &Field) {
    context.apply(COMMON);
}

pub(super) fn id(id: &Field) {
    id.between(0, MAX_ID);
}

fn seccomp(profile: &Field) {
    profile.get("type").require_that("type is required when seccompProfile is set").one_of(PROFILE_TYPES);
    let path = profile.get("localhostProfile");
    match (profile["type"].text() == "Localhost", path.is_null()) {
        (true, true) => path.missing("must be set when seccomp type is Localhost"),
        (true, false) => _ = path.check(formats::descending_path),
        (false, false) => {
            let detail = "can only be set when seccomp type is Localhost";
            path.with(profile.value).invalid_struct("core.v1.SeccompProfile", detail);
        }
        (false, true) => {}
    }
}

fn app_armor(profile: &Field) {
    profile.get("type").require_that("type is required when appArmorProfile is set").one_of(PROFILE_TYPES);
    let name = profile.get("localhostProfile");
    match profile["type"].text() {
        "Localhost" if name.text().trim() != name.text() => {
            name.invalid("must not be padded with whitespace")
        }
        "Localhost" => _ = name.require_that("must be set when AppArmor type is Localhost").max_bytes(4095),
        "RuntimeDefault" | "Unconfined" if !name.is_null() => {
            name.invalid("can only be set when AppArmor type is Localhost");
        }
        _ => {}
    }
}

fn sysctls(sysctls: &Field) {
    let spec = sysctls.parent().parent().value;
    let mut names = Seen::default();
    for sysctl in sysctls.each() {
        let name = sysctl.get("name");
        if name.require().is_null() {
            continue;
        }
        if name.text().len() > 253 || !name.text().split(['.', '/']).all(formats::is_loose_label) {
            name.invalid(SYSCTL_FORM);
        } else {
            name.unique(&mut names);
        }
        let shared = match name.text().split_once(['.', '/']) {
            Some(("net", _)) => "hostNetwork",
            Some(("kernel", rest)) if IPC_SYSCTLS.contains(&rest) => "hostIPC",
            Some(("fs", rest)) if rest.starts_with("mqueue.") || rest.starts_with("mqueue/") => "hostIPC",
            _ => continue,
        };
        if spec[shared].is_true() {
            let refuse = || name.invalid(format_args!("may not be specified when '{shared}' is true"));
            name.unless_stored(Tightened::HostSysctl, refuse);
        }
    }
}
