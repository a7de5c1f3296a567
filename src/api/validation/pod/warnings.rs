//! What the API warns of in a Pod or a template.

use foldhash::{HashMap, HashSet};

use super::affinity::{PREFERRED, REQUIRED};
use super::annotations::{APP_ARMOR, CONTAINER_SECCOMP, POD_SECCOMP, names_a_profile};
use super::{CONTAINER_LISTS, each_container, overlaps};
use crate::api::validation::resources::warn_of_fractional_bytes;
use crate::api::validation::table::{Table, optional, whole};
use crate::api::validation::{Field, Seen, claim, selector, volume_source};
use crate::object::key::key_hash;
use crate::object::{Value, quote};

const PRIORITY_IS_A_FIELD: &str = r#"non-functional in v1.16+; use the "priorityClassName" field instead"#;
const APP_ARMOR_IS_A_FIELD: &str = r#"deprecated since v1.30; use the "appArmorProfile" field instead"#;
const SECCOMP_IS_A_FIELD: &str = r#"non-functional in v1.27+; use the "seccompProfile" field instead"#;
const SYSCTLS_ARE_A_FIELD: &str = r#"non-functional in v1.11+; use the "sysctls" field instead"#;
const CRITICAL_POD: &str = "scheduler.alpha.kubernetes.io/critical-pod";
const SYSCTLS: &str = "security.alpha.kubernetes.io/sysctls";
const UNSAFE_SYSCTLS: &str = "security.alpha.kubernetes.io/unsafe-sysctls";

const POD: Table = &[
    optional("spec").members(PLACEMENT),
    optional("metadata").members(&[optional("annotations").members(ANNOTATIONS)]),
    optional("spec").members(SPEC),
];

const PLACEMENT: Table = &[
    optional("nodeSelector").rule(node_selector),
    optional("topologySpreadConstraints")
        .items(&[optional("topologyKey").rule(selector::warn_of_node_label), whole(selects_nothing)]),
    optional("affinity").rule(affinity),
];

const ANNOTATIONS: Table = &[
    optional(CRITICAL_POD).rule(|it| it.parent().key(CRITICAL_POD).warn(PRIORITY_IS_A_FIELD)),
    optional(SYSCTLS).rule(|it| it.parent().key(SYSCTLS).warn(SYSCTLS_ARE_A_FIELD)),
    optional(UNSAFE_SYSCTLS).rule(|it| it.parent().key(UNSAFE_SYSCTLS).warn(SYSCTLS_ARE_A_FIELD)),
    whole(|annotations| {
        if names_a_profile(annotations) {
            profiles(annotations, &annotations.parent().parent().get("spec"));
        }
    }),
];

const SPEC: Table = &[
    optional("volumes").items(&[
        whole(volume_source::warn_of_deprecated),
        optional("ephemeral").rule(|source| claim::warn_of_spec(&source.at("volumeClaimTemplate.spec"))),
        optional("configMap").rule(overlaps::warn_of_items),
        optional("secret").rule(overlaps::warn_of_items),
        optional("downwardAPI").rule(overlaps::warn_of_items),
        optional("projected").rule(overlaps::warn_of_projections),
    ]),
    optional("hostAliases").rule(|aliases| each_repeat(aliases, "ip", duplicate)),
    optional("imagePullSecrets").rule(pull_secrets),
    optional("overhead").rule(fractional_bytes),
    optional("initContainers").items(CONTAINER),
    optional("containers").items(CONTAINER),
    optional("ephemeralContainers").items(CONTAINER),
    whole(|spec| {
        if may_have_port_warnings(spec) {
            ports(spec);
        }
    }),
    optional("terminationGracePeriodSeconds").rule(|grace| {
        if grace.int() < 0 {
            grace.warn("must be >= 0; negative values are invalid and will be treated as 1");
        }
    }),
    optional("dnsConfig")
        .rule(|dns| dns.get("nameservers").each().for_each(|server| server.warn_of_odd_ip())),
    optional("hostAliases").items(&[optional("ip").rule(|ip| ip.warn_of_odd_ip())]),
];

const CONTAINER: Table = &[
    optional("resources")
        .members(&[optional("limits").rule(fractional_bytes), optional("requests").rule(fractional_bytes)]),
    optional("env").rule(|variables| each_repeat(variables, "name", hidden_variable)),
];

pub(super) fn warn(pod: &Field) {
    pod.apply(POD);
}

fn fractional_bytes(list: &Field) {
    warn_of_fractional_bytes(list, &["memory", "ephemeral-storage"]);
}

fn pull_secrets(secrets: &Field) {
    each_repeat(secrets, "name", duplicate);
    for secret in secrets.each().filter(|secret| secret["name"].is_null()) {
        secret.get("name").warn("invalid empty name \"\"");
    }
}

fn node_selector(labels: &Field) {
    for (key, _) in labels.members() {
        if let Some(advice) = selector::advice_on_node_label(key) {
            labels.key(key).warn(advice);
        }
    }
}

fn selects_nothing(term: &Field) {
    if term["labelSelector"].is_null() {
        term.get("labelSelector").warn("a null labelSelector results in matching no pod");
    }
}

pub(super) fn affinity(affinity: &Field) {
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

#[cold]
fn profiles(annotations: &Field, spec: &Field) {
    let warn = |key: &str, warning: &str| {
        if !annotations[key].is_null() {
            annotations.key(key).warn(warning);
        }
    };
    if spec["securityContext"]["seccompProfile"].is_null() {
        warn(POD_SECCOMP, SECCOMP_IS_A_FIELD);
    }
    // Preparing a Pod copies its AppArmor annotations into the fields, so the admitted Pod shows which were missing.
    let admitted = CONTAINER_LISTS.iter().flat_map(|list| spec.run.admitted["spec"][*list].items());
    let had_none: HashSet<_> = admitted.filter(|it| !has_app_armor(it)).map(|it| it["name"].text()).collect();
    each_container(spec, &mut |container| {
        let name = container["name"].text();
        if container["securityContext"]["seccompProfile"].is_null() {
            warn(&format!("{CONTAINER_SECCOMP}{name}"), SECCOMP_IS_A_FIELD);
        }
        let key = format!("{APP_ARMOR}{name}");
        let lacks_field = match (spec.run.api_type.kind.kind == "Pod", has_app_armor(container)) {
            (true, true) => had_none.contains(name),
            (true, false) => annotations.key(&key).is_empty() && spec["os"]["name"].text() != "windows",
            (false, has_own) => !has_own && !has_app_armor(spec),
        };
        if lacks_field {
            warn(&key, APP_ARMOR_IS_A_FIELD);
        }
    });
}

fn has_app_armor(holder: &Value) -> bool {
    !holder["securityContext"]["appArmorProfile"].is_null()
}

/// Visits the items whose member `key` repeats an earlier one's.
#[inline(never)]
fn each_repeat(list: &Field, key: &str, visit: fn(&Field, &str)) {
    let mut seen = Seen::default();
    list.each().filter(|item| !seen.insert(item.value[key].text())).for_each(|item| visit(&item, key));
}

fn duplicate(item: &Field, key: &str) {
    item.get(key).warn(format_args!("duplicate {key} {}", quote(item[key].text())));
}

/// A second definition is meant if it builds on the first.
fn hidden_variable(variable: &Field, key: &str) {
    let (name, value) = (variable[key].text(), variable["value"].text());
    let reference = format!("$({name})");
    if value == reference || !value.contains(&reference) {
        variable.warn(format_args!(
            "hides previous definition of {}, which may be dropped when using apply",
            quote(name)
        ));
    }
}

/// Each is about a host address, or about a number or a name that repeats. Two Bloom filters suspect the repeats.
fn may_have_port_warnings(spec: &Field) -> bool {
    let (mut numbers, mut names, mut suspects) = (0_u64, 0_u64, 0);
    each_container(spec, &mut |container| {
        for port in container.items_of("ports") {
            let number = 1 << (port["containerPort"].as_i64().unwrap_or_default() & 63);
            let name = u64::from(!port["name"].is_null()) << (key_hash(port["name"].text()) % 64);
            suspects |= numbers & number | names & name | u64::from(!port["hostIP"].is_null());
            (numbers, names) = (numbers | number, names | name);
        }
    });
    suspects != 0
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
