//! Regular, init and ephemeral containers.

use foldhash::HashSet;

use super::spec::EnclosingPod;
use super::{environment, mounts, probe, restart, security};
use crate::api::validation::{Field, Seen, formats, resources};
use crate::object::syntax;

pub(super) const PULL_POLICIES: &[&str] = &["Always", "IfNotPresent", "Never"];
const HOOKS: [&str; 4] = ["lifecycle", "livenessProbe", "readinessProbe", "startupProbe"];
const NOT_FOR_EPHEMERAL: &str = "cannot be set for an Ephemeral Container";

pub(super) fn validate_all(spec: &Field, pod: &EnclosingPod) {
    let mut names = Seen::default();
    let containers = spec.get("containers");
    let mut host_ports = HashSet::default();
    for container in containers.require().each() {
        common(&container, pod);
        container.get("name").unique(&mut names);
        probe::validate(&container, pod.spec);
        restart::own_policy(&container);
        unique_host_ports(&container, &mut host_ports);
    }
    let init_containers = spec.get("initContainers");
    for container in init_containers.each() {
        common(&container, pod);
        let name = container.get("name");
        if !name.is_empty() || names.contains(&"") {
            name.unique(&mut names);
        }
        restart::of_init(&container);
        // They run one by one. Kubernetes names the first, whichever it is.
        unique_host_ports(&init_containers.index(0).with(container.value), &mut HashSet::default());
        if container["restartPolicy"].text() == "Always" {
            probe::validate(&container, pod.spec);
        } else {
            for name in HOOKS {
                container.get(name).forbid("may not be set for init containers without restartPolicy=Always");
            }
        }
    }
    if let Some(list) = spec.given("ephemeralContainers") {
        let targets = names.clone();
        for container in list.each() {
            common(&container, pod);
            container.get("name").unique(&mut names);
            ephemeral(&container, &targets);
        }
    }
}

fn common(container: &Field, pod: &EnclosingPod) {
    container.get("name").require().check(syntax::dns1123_label);
    container.get("image").require();
    container.get("terminationMessagePolicy").require().one_of(&["File", "FallbackToLogsOnError"]);
    ports(&container.get("ports"));
    environment::validate(container, pod);
    mounts::validate(container, pod);
    container.get("imagePullPolicy").require().one_of(PULL_POLICIES);
    resources::of_container(&container.get("resources"), &pod.claims);
    restart::on_resize(&container.get("resizePolicy"), pod.spec);
    security::of_container(&container.get("securityContext"), pod.spec);
}

fn ports(ports: &Field) {
    let mut names = Seen::default();
    for port in ports.each() {
        if let Some(name) = port.given("name")
            && name.passes(|| _ = name.check(formats::port_name))
        {
            name.unique(&mut names);
        }
        match port.get("containerPort") {
            number if number.int() == 0 => number.missing(""),
            number => number.port(),
        }
        port.get("hostPort").port();
        port.get("protocol").protocol();
    }
}

fn unique_host_ports(container: &Field, taken: &mut HashSet<String>) {
    for port in container.get("ports").each() {
        if let Some(number) = port.given("hostPort") {
            let socket = format!("{}/{}/{}", port["protocol"].text(), port["hostIP"].text(), number.int());
            if let Some(socket) = taken.replace(socket) {
                number.with(&socket.into()).duplicate();
            }
        }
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
