//! Checks on what a Pod shares with its node.

use std::collections::BTreeSet;

use super::wording::{gather, joined, named, plural, quoted, uses};
use super::{Pod, Violation};
use crate::object::Value;

const SAFE_VOLUMES: [&str; 9] = [
    "projected",
    "configMap",
    "secret",
    "emptyDir",
    "persistentVolumeClaim",
    "downwardAPI",
    "csi",
    "ephemeral",
    "image",
];

/// A volume of a type in neither list is refused as `unknown`.
const UNSAFE_VOLUMES: &str = "hostPath gcePersistentDisk awsElasticBlockStore gitRepo nfs iscsi glusterfs rbd \
    flexVolume cinder cephfs flocker fc azureFile vsphereVolume quobyte azureDisk photonPersistentDisk \
    portworxVolume scaleIO storageos";

/// Each with the minor version that allowed it.
const SAFE_SYSCTLS: [(&str, i64); 14] = [
    ("kernel.shm_rmid_forced", 0),
    ("net.ipv4.ip_local_port_range", 0),
    ("net.ipv4.ip_unprivileged_port_start", 0),
    ("net.ipv4.ping_group_range", 0),
    ("net.ipv4.tcp_syncookies", 0),
    ("net.ipv4.ip_local_reserved_ports", 27),
    ("net.ipv4.tcp_fin_timeout", 29),
    ("net.ipv4.tcp_keepalive_intvl", 29),
    ("net.ipv4.tcp_keepalive_probes", 29),
    ("net.ipv4.tcp_keepalive_time", 29),
    ("net.ipv4.tcp_rmem", 32),
    ("net.ipv4.tcp_wmem", 32),
    ("net.ipv4.tcp_notsent_lowat", 37),
    ("net.ipv4.tcp_slow_start_after_idle", 37),
];

pub(super) fn namespaces(pod: &Pod) -> Option<Violation> {
    let shared = ["hostNetwork", "hostPID", "hostIPC"].into_iter().filter(|field| pod.spec[*field].is_true());
    let settings: Vec<_> = shared.map(|field| format!("{field}=true")).collect();
    (!settings.is_empty()).then(|| Violation::new("host namespaces", settings.join(", ")))
}

pub(super) fn path_volumes(pod: &Pod) -> Option<Violation> {
    let volumes = pod.spec["volumes"].items().iter().filter(|volume| !volume["hostPath"].is_null());
    let names: Vec<_> = volumes.map(|volume| volume["name"].text()).collect();
    (!names.is_empty()).then(|| Violation::new("hostPath volumes", named("volume", names)))
}

pub(super) fn volume_types(pod: &Pod) -> Option<Violation> {
    let (mut names, mut types) = (Vec::new(), BTreeSet::new());
    for volume in pod.spec["volumes"].items() {
        let is = |source: &&str| !volume[*source].is_null();
        if !SAFE_VOLUMES.iter().any(is) {
            names.push(volume["name"].text());
            types.insert(UNSAFE_VOLUMES.split(' ').find(is).unwrap_or("unknown"));
        }
    }
    (!names.is_empty()).then(|| {
        let (verb, types) = (uses(names.len()), named("restricted volume type", types));
        Violation::new("restricted volume types", format!("{} {verb} {types}", named("volume", names)))
    })
}

pub(super) fn ports(pod: &Pod) -> Option<Violation> {
    // Kubernetes sorts the numbers as text.
    let mut ports = BTreeSet::new();
    let who = pod.containers_where(|container| {
        let numbers = container.fields["ports"].items().iter().filter_map(|port| port["hostPort"].as_i64());
        gather(&mut ports, numbers.filter(|number| *number != 0).map(|number| number.to_string()))
    })?;
    let detail = format!("{who} {} {} {}", who.uses(), plural("hostPort", ports.len()), joined(&ports, ", "));
    Some(Violation::new("hostPort", detail))
}

/// The kubelet makes these connections, so a host in them reaches whatever the node can.
pub(super) fn probes(pod: &Pod) -> Option<Violation> {
    let mut hosts = BTreeSet::new();
    let who = pod.containers_where(|container| {
        let (fields, lifecycle) = (container.fields, &container.fields["lifecycle"]);
        let probes = ["livenessProbe", "readinessProbe", "startupProbe"].map(|probe| &fields[probe]);
        let handlers = probes.into_iter().chain([&lifecycle["postStart"], &lifecycle["preStop"]]);
        let named = handlers.flat_map(|handler| [&handler["httpGet"]["host"], &handler["tcpSocket"]["host"]]);
        gather(&mut hosts, named.map(Value::text).filter(|host| !host.is_empty()))
    })?;
    let (who, reason) = (who.sorted(), "probe or lifecycle host");
    Some(Violation::new(reason, format!("{who} {} {}", who.uses(), named(reason, hosts))))
}

pub(super) fn proc_mount_unless_harmless(pod: &Pod) -> Option<Violation> {
    if pod.root_is_harmless { None } else { proc_mount(pod) }
}

pub(super) fn proc_mount(pod: &Pod) -> Option<Violation> {
    let mut types = BTreeSet::new();
    let who = pod.containers_where(|container| {
        let unmasked = container.security["procMount"].as_str().filter(|kind| *kind != "Default");
        gather(&mut types, unmasked)
    })?;
    Some(Violation::new(
        "procMount",
        format!("{who} must not set securityContext.procMount to {}", quoted(types)),
    ))
}

pub(super) fn sysctls(pod: &Pod) -> Option<Violation> {
    let is_safe = |name: &str| SAFE_SYSCTLS.iter().any(|(safe, since)| *safe == name && pod.since(*since));
    let names = pod.security["sysctls"].items().iter().map(|sysctl| sysctl["name"].text());
    let forbidden: Vec<_> = names.filter(|name| !is_safe(name)).collect();
    (!forbidden.is_empty()).then(|| Violation::new("forbidden sysctls", forbidden.join(", ")))
}

pub(super) fn windows_process(pod: &Pod) -> Option<Violation> {
    let who = pod.contexts_where(|security| security["windowsOptions"]["hostProcess"].is_true())?;
    Some(Violation::new(
        "hostProcess",
        format!("{who} must not set securityContext.windowsOptions.hostProcess=true"),
    ))
}
