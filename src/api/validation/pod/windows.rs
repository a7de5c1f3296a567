//! A Pod's operating system, and the options for Windows.

use super::each_container;
use crate::api::validation::{Field, formats};
use crate::object::{Value, syntax};

const NOT_ON_WINDOWS: &str = "cannot be set for a windows pod";
const LINUX_SPEC: &[&str] = &["hostUsers", "hostPID", "hostIPC", "shareProcessNamespace"];
/// Of a Pod's or a container's security context.
const LINUX_SECURITY: &[&str] = &[
    "appArmorProfile",
    "seLinuxOptions",
    "seccompProfile",
    "fsGroup",
    "fsGroupChangePolicy",
    "sysctls",
    "capabilities",
    "readOnlyRootFilesystem",
    "privileged",
    "allowPrivilegeEscalation",
    "procMount",
    "runAsUser",
    "runAsGroup",
    "supplementalGroups",
    "supplementalGroupsPolicy",
    "seLinuxChangePolicy",
];

pub(super) fn operating_system(os: &Field) {
    let spec = &os.parent();
    let forbid_everywhere = |names: &[&str], detail: &str| {
        let mut forbid = |holder: &Field| {
            names.iter().for_each(|name| holder.get("securityContext").get(name).forbid(detail))
        };
        forbid(spec);
        each_container(spec, &mut forbid);
    };
    match os["name"].text() {
        "" => os.get("name").missing(""),
        "linux" => forbid_everywhere(&["windowsOptions"], "windows options cannot be set for a linux pod"),
        "windows" => {
            LINUX_SPEC.iter().for_each(|name| spec.get(name).forbid(NOT_ON_WINDOWS));
            forbid_everywhere(LINUX_SECURITY, NOT_ON_WINDOWS);
        }
        _ => os.with(&os["name"]).unsupported(&["linux", "windows"]),
    }
}

pub(super) fn options(options: &Field) {
    options.get("gmsaCredentialSpecName").check(syntax::dns1123_subdomain);
    if let Some(credentials) = options.given("gmsaCredentialSpec") {
        if credentials.is_empty() {
            credentials.invalid("gmsaCredentialSpec cannot be an empty string");
        } else if credentials.text().len() > 64 * 1024 {
            credentials.invalid("gmsaCredentialSpec size must be under 64 KiB");
        }
    }
    if let Some(name) = options.given("runAsUserName") {
        user_name(&name);
    }
}

/// `user` or `domain\user`.
fn user_name(name: &Field) {
    let text = name.text();
    let (domain, user) = text.split_once('\\').map_or((None, text), |(domain, user)| (Some(domain), user));
    if text.is_empty() {
        return name.invalid("runAsUserName cannot be an empty string");
    } else if text.contains(|character: char| character.is_ascii_control()) {
        return name.invalid("runAsUserName cannot contain control characters");
    } else if user.contains('\\') {
        return name.invalid("runAsUserName cannot contain more than one backslash");
    }
    if domain.is_some_and(|domain| domain.len() >= 256) {
        name.invalid("runAsUserName's Domain length must be under 256 characters");
    }
    if domain.is_some_and(|domain| !is_net_bios(domain) && !is_dns(domain)) {
        name.invalid("runAsUserName's Domain doesn't match the NetBios nor the DNS format");
    }
    if user.is_empty() {
        name.invalid("runAsUserName's User cannot be empty");
    } else if user.len() > 104 {
        name.invalid("runAsUserName's User length must not be longer than 104 characters");
    }
    if !user.is_empty() && user.chars().all(|character| matches!(character, '.' | ' ')) {
        name.invalid("runAsUserName's User cannot contain only periods or spaces");
    }
    if user.contains(|character| r#""/\:;|=,+*?<>@[]"#.contains(character)) {
        name.invalid(r#"runAsUserName's User cannot contain the following characters: "/\:;|=,+*?<>@[]"#);
    }
}

fn is_net_bios(domain: &str) -> bool {
    (1..=15).contains(&domain.chars().count())
        && !domain.starts_with('.')
        && !domain.contains(|character| r#"\/:*?"<>|"#.contains(character))
}

fn is_dns(domain: &str) -> bool {
    domain
        .to_ascii_lowercase()
        .split('.')
        .all(|label| label.len() <= 63 && !label.contains('_') && formats::is_loose_label(label))
}

#[inline(never)]
fn host_process(holder: &Value) -> Option<bool> {
    holder["securityContext"]["windowsOptions"]["hostProcess"].as_bool()
}

pub(super) fn host_processes(spec: &Field) {
    let mut is_named = host_process(spec).is_some();
    each_container(spec, &mut |container| is_named |= host_process(container).is_some());
    if is_named {
        all_or_none_on_host(spec);
    }
}

#[cold]
fn all_or_none_on_host(spec: &Field) {
    let of_pod = host_process(spec);
    let (mut containers, mut on_host) = (0, 0);
    each_container(spec, &mut |container| {
        let own = host_process(container);
        if let (Some(own), Some(of_pod)) = (own, of_pod)
            && own != of_pod
        {
            container.at("securityContext.windowsOptions.hostProcess").invalid(format_args!(
                "pod hostProcess value must be identical if both are specified, was {of_pod}"
            ));
        }
        containers += 1;
        on_host += usize::from(own.or(of_pod) == Some(true));
    });
    if on_host > 0 && on_host != containers {
        spec.invalid_as(
            "",
            "If pod contains any hostProcess containers then all containers must be HostProcess containers",
        );
    }
    if on_host > 0 && !spec["hostNetwork"].is_true() {
        spec.get("hostNetwork")
            .invalid_as(false, "hostNetwork must be true if pod contains any hostProcess containers");
    }
}
