//! Regular, init and ephemeral containers.

use foldhash::HashSet;

use super::spec::EnclosingPod;
use super::{environment, mounts, probe, restart, security};
use crate::api::validation::address::PROTOCOLS;
use crate::api::validation::table::{Table, optional, required};
use crate::api::validation::{Field, Seen, formats, resources};
use crate::object::syntax;

pub(super) const PULL_POLICIES: &[&str] = &["Always", "IfNotPresent", "Never"];
pub(super) const MESSAGE_POLICIES: &[&str] = &["File", "FallbackToLogsOnError"];
const HOOKS: [&str; 4] = ["lifecycle", "livenessProbe", "readinessProbe", "startupProbe"];
const NOT_FOR_EPHEMERAL: &str = "cannot be set for an Ephemeral Container";

/// What comes before the environment.
const START: Table = &[
    required("name").format(syntax::dns1123_label),
    required("image"),
    required("terminationMessagePolicy").one_of(MESSAGE_POLICIES),
    optional("ports").rule(ports),
];

/// What comes after the resources.
const END: Table = &[
    optional("resizePolicy").rule(restart::on_resize),
    optional("securityContext").members(security::OF_CONTAINER),
];

const PORT: Table = &[optional("hostPort").between(1, 65535), required("protocol").one_of(PROTOCOLS)];

/// Of an init container that is no sidecar.
const NO_HOOKS: Table = {
    const DETAIL: &str = "may not be set for init containers without restartPolicy=Always";
    &[
        optional("lifecycle").forbidden(DETAIL),
        optional("livenessProbe").forbidden(DETAIL),
        optional("readinessProbe").forbidden(DETAIL),
        optional("startupProbe").forbidden(DETAIL),
    ]
};

pub(super) fn validate_all(spec: &Field, pod: &EnclosingPod) {
    let mut names = Seen::default();
    let containers = spec.get("containers");
    let mut host_ports = None;
    for container in containers.require().each() {
        common(&container, pod);
        container.get("name").unique(&mut names);
        container.apply(probe::HOOKS);
        container.apply(restart::OWN_POLICY);
        unique_host_ports(&container, &mut host_ports);
    }
    let init_containers = spec.get("initContainers");
    for container in init_containers.each() {
        common(&container, pod);
        let name = container.get("name");
        if !name.is_empty() || names.contains(&"") {
            name.unique(&mut names);
        }
        container.apply(restart::OF_INIT);
        // They run one by one. Kubernetes names the first, whichever it is.
        unique_host_ports(&init_containers.index(0).with(container.value), &mut None);
        container.apply(if container["restartPolicy"].text() == "Always" { probe::HOOKS } else { NO_HOOKS });
    }
    if let Some(list) = spec.given("ephemeralContainers") {
        ephemeral_containers(&list, names, pod);
    }
}

#[cold]
fn ephemeral_containers<'v>(list: &Field<'v, '_>, mut names: Seen<&'v str>, pod: &EnclosingPod) {
    let targets = names.clone();
    for container in list.each() {
        common(&container, pod);
        container.get("name").unique(&mut names);
        ephemeral(&container, &targets);
    }
}

fn common(container: &Field, pod: &EnclosingPod) {
    container.apply(START);
    environment::validate(container, pod);
    mounts::validate(container, pod);
    container.get("imagePullPolicy").require().one_of(PULL_POLICIES);
    resources::of_container(&container.get("resources"), pod.claims.as_ref());
    container.apply(END);
}

fn ports(ports: &Field) {
    let mut names = Seen::default();
    for port in ports.each() {
        let name = port.get("name");
        if !name.is_null() && name.passes(|| _ = name.check(formats::port_name)) {
            name.unique(&mut names);
        }
        let number = port.get("containerPort");
        if number.int() == 0 {
            number.missing("")
        } else {
            number.port()
        }
        port.apply(PORT);
    }
}

#[inline(never)]
fn unique_host_ports(container: &Field, taken: &mut Option<HashSet<String>>) {
    for port in container.get("ports").each() {
        if !port["hostPort"].is_null() {
            take_host_port(&port, taken.get_or_insert_default());
        }
    }
}

#[cold]
fn take_host_port(port: &Field, taken: &mut HashSet<String>) {
    let number = port.get("hostPort");
    let socket = format!("{}/{}/{}", port["protocol"].text(), port["hostIP"].text(), number.int());
    if let Some(socket) = taken.replace(socket) {
        number.with(&socket.into()).duplicate();
    }
}

fn ephemeral(container: &Field, targets: &Seen<&str>) {
    container.get("image").check(formats::unpadded);
    if let Some(target) =
        container.given("targetContainerName").filter(|name| !targets.contains(&name.text()))
    {
        target.not_found();
    }
    container.get("resources").unless_empty().forbid(NOT_FOR_EPHEMERAL);
    for name in ["ports", "resizePolicy", "restartPolicy", "restartPolicyRules"].into_iter().chain(HOOKS) {
        container.get(name).forbid(NOT_FOR_EPHEMERAL);
    }
    for mount in container.get("volumeMounts").each() {
        mount.get("subPath").forbid(NOT_FOR_EPHEMERAL);
        mount.get("subPathExpr").forbid(NOT_FOR_EPHEMERAL);
    }
}
