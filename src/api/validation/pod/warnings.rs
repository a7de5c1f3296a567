//! What the API warns of in a Pod or a template.

use foldhash::HashMap;

use super::affinity::{PREFERRED, REQUIRED};
use super::annotations::{APP_ARMOR, CONTAINER_SECCOMP, POD_SECCOMP, names_a_profile};
use super::{CONTAINER_LISTS, each_container, overlaps};
use crate::api::validation::resources::warn_of_fractional_bytes;
use crate::api::validation::{Field, Seen, claim, selector, volume_source};
use crate::object::{Value, quote};

const BYTES: &[&str] = &["memory", "ephemeral-storage"];
const SECCOMP_IS_A_FIELD: &str = r#"non-functional in v1.27+; use the "seccompProfile" field instead"#;
const SYSCTLS_ARE_A_FIELD: &str = r#"non-functional in v1.11+; use the "sysctls" field instead"#;
const OLD_ANNOTATIONS: [(&str, &str); 3] = [
    (
        "scheduler.alpha.kubernetes.io/critical-pod",
        r#"non-functional in v1.16+; use the "priorityClassName" field instead"#,
    ),
    ("security.alpha.kubernetes.io/sysctls", SYSCTLS_ARE_A_FIELD),
    ("security.alpha.kubernetes.io/unsafe-sysctls", SYSCTLS_ARE_A_FIELD),
];

pub(super) fn warn(pod: &Field) {
    let spec = pod.get("spec");
    placement(&spec);
    annotations(&pod.at("metadata.annotations"), &spec);
    for volume in spec.get("volumes").each() {
        volume_source::warn_of_deprecated(&volume);
        if !volume["ephemeral"].is_null() {
            claim::warn_of_spec(&volume.at("ephemeral.volumeClaimTemplate.spec"));
        }
        overlaps::warn(&volume);
    }
    repeats(&spec.get("hostAliases"), "ip");
    let secrets = spec.get("imagePullSecrets");
    repeats(&secrets, "name");
    for secret in secrets.each().filter(|secret| secret["name"].is_null()) {
        secret.get("name").warn("invalid empty name \"\"");
    }
    warn_of_fractional_bytes(&spec.get("overhead"), BYTES);
    each_container(&spec, |container| {
        let resources = container.get("resources");
        warn_of_fractional_bytes(&resources.get("limits"), BYTES);
        warn_of_fractional_bytes(&resources.get("requests"), BYTES);
        hidden_variables(&container.get("env"));
    });
    if may_have_port_warnings(&spec) {
        ports(&spec);
    }
    let grace = spec.get("terminationGracePeriodSeconds");
    if grace.int() < 0 {
        grace.warn("must be >= 0; negative values are invalid and will be treated as 1");
    }
    spec.get("dnsConfig").get("nameservers").each().for_each(|server| server.warn_of_odd_ip());
    spec.get("hostAliases").each().for_each(|alias| alias.get("ip").warn_of_odd_ip());
}

fn placement(spec: &Field) {
    let selects_nothing = |term: &Field| {
        if term["labelSelector"].is_null() {
            term.get("labelSelector").warn("a null labelSelector results in matching no pod");
        }
    };
    for (key, entry) in spec.get("nodeSelector").entries() {
        if let Some(advice) = selector::advice_on_node_label(key) {
            entry.warn(advice);
        }
    }
    for constraint in spec.get("topologySpreadConstraints").each() {
        selector::warn_of_node_label(&constraint.get("topologyKey"));
        selects_nothing(&constraint);
    }
    let Some(affinity) = spec.given("affinity") else { return };
    let nodes = affinity.get("nodeAffinity");
    nodes.get(REQUIRED).get("nodeSelectorTerms").each().for_each(|term| selector::warn_of_node_term(&term));
    for preferred in nodes.get(PREFERRED).each() {
        let term = preferred.get("preference");
        selector::warn_of_node_term(&term);
        for requirement in term.get("matchExpressions").each() {
            for value in requirement.get("values").each() {
                for complaint in (value.run.label_value)(value.text()) {
                    value.warn(format_args!("{} is invalid, {complaint}", value.text()));
                }
            }
        }
    }
    for side in ["podAffinity", "podAntiAffinity"].map(|side| affinity.get(side)) {
        side.get(REQUIRED).each().for_each(|term| selects_nothing(&term));
        side.get(PREFERRED).each().for_each(|term| selects_nothing(&term.get("podAffinityTerm")));
    }
}

fn annotations(annotations: &Field, spec: &Field) {
    for (key, warning) in OLD_ANNOTATIONS.into_iter().filter(|(key, _)| !annotations[*key].is_null()) {
        annotations.key(key).warn(warning);
    }
    if !names_a_profile(annotations) {
        return;
    }
    let superseded = |key: &str, profile: &Value, warning: &str| {
        if !annotations[key].is_null() && profile.is_null() {
            annotations.key(key).warn(warning);
        }
    };
    superseded(POD_SECCOMP, &spec["securityContext"]["seccompProfile"], SECCOMP_IS_A_FIELD);
    each_container(spec, |container| {
        let (name, context) = (container["name"].text(), &container["securityContext"]);
        superseded(&format!("{CONTAINER_SECCOMP}{name}"), &context["seccompProfile"], SECCOMP_IS_A_FIELD);
        let own = &context["appArmorProfile"];
        let profile = if own.is_null() { &spec["securityContext"]["appArmorProfile"] } else { own };
        let warning = r#"deprecated since v1.30; use the "appArmorProfile" field instead"#;
        superseded(&format!("{APP_ARMOR}{name}"), profile, warning);
    });
}

fn repeats(list: &Field, key: &str) {
    let mut seen = Seen::default();
    for item in list.each().filter(|item| !seen.insert(item.value[key].text())) {
        item.get(key).warn(format_args!("duplicate {key} {}", quote(item[key].text())));
    }
}

/// A second definition is meant if it builds on the first.
fn hidden_variables(variables: &Field) {
    let mut seen = Seen::default();
    for variable in variables.each().filter(|variable| !seen.insert(variable.value["name"].text())) {
        let (name, value) = (variable["name"].text(), variable["value"].text());
        let reference = format!("$({name})");
        if value == reference || !value.contains(&reference) {
            variable.warn(format_args!(
                "hides previous definition of {}, which may be dropped when using apply",
                quote(name)
            ));
        }
    }
}

/// Each is about a host address, or about a number or a name that repeats.
fn may_have_port_warnings(spec: &Value) -> bool {
    let (mut numbers, mut names) = (Seen::default(), Seen::default());
    let containers = CONTAINER_LISTS.into_iter().flat_map(|list| spec[list].items());
    containers.flat_map(|container| container["ports"].items()).any(|port| {
        !port["hostIP"].is_null()
            || !numbers.insert(port["containerPort"].as_i64().unwrap_or_default())
            || port["name"].as_str().is_some_and(|name| !names.insert(name))
    })
}

#[cold]
fn ports(spec: &Field) {
    /// A port is compared with no more earlier ones of its number than this.
    const MAX_COMPARED: usize = 16;
    type PathOwner = (&'static str, usize, usize);
    let path = |(list, container, port): PathOwner| format!("{spec}.{list}[{container}].ports[{port}]");
    let mut by_number = HashMap::<_, Vec<(PathOwner, &str, i64)>>::default();
    let mut by_name = HashMap::default();
    for list in CONTAINER_LISTS {
        for (container_index, container) in spec.get(list).each().enumerate() {
            for (index, port) in container.get("ports").each().enumerate() {
                let place = (list, container_index, index);
                let [name, protocol, host] = ["name", "protocol", "hostIP"].map(|key| port.value[key].text());
                let (number, host_port) = (port.get("containerPort").int(), port.get("hostPort").int());
                if !host.is_empty() && host_port == 0 {
                    port.warn(format_args!(
                        "hostIP set without hostPort: {{Name:{name} HostPort:0 ContainerPort:{number} \
                         Protocol:{protocol} HostIP:{host}}}"
                    ));
                }
                let earlier = by_number.entry((number, protocol)).or_default();
                for (other, other_host, other_port) in earlier.iter().take(MAX_COMPARED) {
                    let relation = match (host_port == *other_port, host == *other_host) {
                        (true, true) => "duplicate",
                        _ if host_port == 0 || *other_port == 0 => "overlapping",
                        (true, false) if host.is_empty() || other_host.is_empty() => "dangerously ambiguous",
                        _ => continue,
                    };
                    port.warn(format_args!("{relation} port definition with {}", path(*other)));
                }
                earlier.push((place, host, host_port));
                if !name.is_empty() && *by_name.entry(name).or_insert(place) != place {
                    let first = by_name.get(name).copied().map(path).unwrap_or_default();
                    port.warn(format_args!(
                        "duplicate port name {} with {first}, services and probes that select ports by name will use \
                         {first}",
                        quote(name)
                    ));
                }
            }
        }
    }
}
