//! The security contexts of a Pod and of its containers.

use super::windows;
use crate::api::Behaviour;
use crate::api::validation::{Field, Seen, Tightened, formats};
use crate::object::Value;

const PROFILE_TYPES: &[&str] = &["Localhost", "RuntimeDefault", "Unconfined"];
const SYSCTL_FORM: &str = "must have at most 253 characters and match regex \
    ^([a-z0-9]([-_a-z0-9]*[a-z0-9])?[\\./])*[a-z0-9]([-_a-z0-9]*[a-z0-9])?$";
const IPC_SYSCTLS: &[&str] =
    &["sem", "shmall", "shmmax", "shmmni", "shm_rmid_forced", "msgmax", "msgmnb", "msgmni", "shm", "msg"];

pub(super) fn of_pod(spec: &Field) {
    let context = spec.get("securityContext");
    if spec["shareProcessNamespace"].is_true() && spec["hostPID"].is_true() {
        let holder = if spec.has(Behaviour::HostNamespacesAreOfTheSpec) { spec } else { &context };
        holder
            .get("shareProcessNamespace")
            .invalid_as(true, "ShareProcessNamespace and HostPID cannot both be enabled");
    }
    if context.is_empty() {
        return;
    }
    common(&context);
    id(&context.get("fsGroup"));
    context.get("supplementalGroups").each().for_each(|group| id(&group));
    sysctls(&context.get("sysctls"), spec);
    context.get("fsGroupChangePolicy").one_of(&["Always", "OnRootMismatch"]);
    context.get("supplementalGroupsPolicy").one_of(&["Merge", "Strict"]);
    if let Some(policy) = context.given("seLinuxChangePolicy") {
        let is_known = policy.passes(|| {
            if !policy.enabled("SELinuxMount") {
                policy.unless_in_use(Tightened::SeLinuxChangePolicy, || policy.one_of(&["Recursive"]));
            }
        });
        if is_known {
            policy.one_of(&["MountOption", "Recursive"]);
        }
    }
}

/// `privileged` passes, as it does on a cluster with `--allow-privileged`.
pub(super) fn of_container(context: &Field, spec: &Value) {
    if context.is_null() {
        return;
    }
    common(context);
    let proc_mount = context.get("procMount");
    proc_mount.one_of(&["Default", "Unmasked"]);
    if proc_mount.text() == "Unmasked" && spec["hostUsers"].as_bool() != Some(false) {
        proc_mount.invalid("`hostUsers` must be false to use `Unmasked`");
    }
    if context["allowPrivilegeEscalation"].as_bool() == Some(false) {
        let refuse = |rival: &str| {
            let detail = format_args!("cannot set `allowPrivilegeEscalation` to false and {rival}");
            context.invalid_struct("core.v1.SecurityContext", detail);
        };
        if context["privileged"].is_true() {
            refuse("`privileged` to true");
        }
        if context["capabilities"]["add"].items().iter().any(|name| name.text() == "CAP_SYS_ADMIN") {
            refuse("`capabilities.Add` CAP_SYS_ADMIN");
        }
    }
}

fn common(context: &Field) {
    id(&context.get("runAsUser"));
    id(&context.get("runAsGroup"));
    if let Some(profile) = context.given("seccompProfile") {
        seccomp(&profile);
    }
    if let Some(options) = context.given("windowsOptions") {
        windows::options(&options);
    }
    if let Some(profile) = context.given("appArmorProfile") {
        app_armor(&profile);
    }
}

pub(super) fn id(id: &Field) {
    id.between(0, i32::MAX.into());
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

fn sysctls(sysctls: &Field, spec: &Value) {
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
