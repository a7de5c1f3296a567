//! The spec of a Pod or of a template.

use foldhash::{HashMap, HashSet};

use super::{MIRROR, affinity, container, each_container, security, tolerations, volumes, windows};
use crate::api::validation::resources::{self, HUGE_PAGES, amount};
use crate::api::validation::{Field, Seen, Tightened, formats, metadata};
use crate::object::{Value, syntax};

/// What a container's rules need to know of its Pod.
pub(super) struct EnclosingPod<'v> {
    pub(super) spec: &'v Value,
    pub(super) volumes: HashMap<&'v str, volumes::Volume<'v>>,
    pub(super) claims: HashSet<&'v str>,
}

/// `metadata` is a Pod's, and none for a template.
pub(super) fn validate(spec: &Field, metadata: Option<&Value>) {
    let volumes = volumes::validate(&spec.get("volumes"), metadata);
    let claims = resource_claims(&spec.get("resourceClaims"), metadata);
    let pod = EnclosingPod { spec: spec.value, volumes, claims };
    container::validate_all(spec, &pod);
    if let Some(resources) = spec.given("resources") {
        pod_resources(&resources, &pod);
    }
    if spec["hostNetwork"].is_true() {
        host_ports(spec, metadata.is_some());
    }
    spec.get("restartPolicy").require().one_of(&["Always", "OnFailure", "Never"]);
    spec.get("dnsPolicy").require().one_of(&["ClusterFirstWithHostNet", "ClusterFirst", "Default", "None"]);
    metadata::labels(&spec.get("nodeSelector"));
    security::of_pod(spec);
    affinity::validate(&spec.get("affinity"));
    dns(&spec.get("dnsConfig"), spec["dnsPolicy"].text());
    gates(spec);
    affinity::spread(&spec.get("topologySpreadConstraints"));
    windows::host_processes(spec);
    if spec["hostUsers"].as_bool() == Some(false) {
        user_namespace(spec);
    }
    host_names(spec);
    for name in ["serviceAccountName", "nodeName", "priorityClassName", "runtimeClassName"] {
        spec.get(name).check(syntax::dns1123_subdomain);
    }
    spec.get("activeDeadlineSeconds").between(1, i32::MAX.into());
    tolerations::tolerations(&spec.get("tolerations"));
    if let Some(policy) = spec.given("preemptionPolicy") {
        policy.require().one_of(&["PreemptLowerPriority", "Never"]);
    }
    resources::overhead(&spec.get("overhead"));
    windows::operating_system(spec);
}

fn resource_claims<'v>(claims: &Field<'v, '_>, metadata: Option<&Value>) -> HashSet<&'v str> {
    let mut names = HashSet::default();
    let is_mirror = metadata.is_some_and(|metadata| !metadata["annotations"][MIRROR].is_null());
    for claim in claims.each() {
        let name = claim.get("name");
        let is_repeated = !name.is_empty() && !names.insert(name.text());
        if is_mirror {
            claim.nowhere().forbidden("static pods do not support resource claims");
            continue;
        }
        if is_repeated {
            name.duplicate();
        } else {
            name.require().check(syntax::dns1123_label);
        }
        let sources = ["resourceClaimName", "resourceClaimTemplateName"];
        let detail = match claim.count_given(&sources) {
            0 => "must specify one of: `resourceClaimName`, `resourceClaimTemplateName`",
            1 => "",
            _ => "at most one of `resourceClaimName` or `resourceClaimTemplateName` may be specified",
        };
        if !detail.is_empty() {
            claim.invalid_struct("core.v1.PodResourceClaim", detail);
        }
        for source in sources {
            claim.get(source).check(syntax::dns1123_subdomain);
        }
    }
    names
}

fn pod_resources(resources: &Field, pod: &EnclosingPod) {
    if pod.spec["os"]["name"].text() == "windows" {
        return resources.forbidden("may not be set for a windows pod");
    }
    resources.get("claims").forbid("claims may not be set for Resources at pod-level");
    resources::of_pod(resources, &pod.claims);
    for side in ["requests", "limits"] {
        let totals = crate::api::resources::container_totals(pod.spec, side);
        for (name, own) in resources.get(side).entries() {
            let total = totals.get(name).filter(|_| side == "requests" || name.starts_with(HUGE_PAGES));
            if let Some(total) = total.filter(|total| **total > amount(&own)) {
                own.invalid(format_args!(
                    "must be greater than or equal to aggregate container {side} of {total}"
                ));
            }
        }
    }
    for container in resources.get("containers").with(&pod.spec["containers"]).each() {
        for (name, limit) in container.with(&container["resources"]["limits"]).entries() {
            let most = &resources["limits"][name];
            if !most.is_null() && amount(&limit) > amount(most) {
                let detail = format_args!("must be less than or equal to pod limits of {}", most.text());
                limit.under(&limit, "limits").invalid(detail);
            }
        }
    }
}

/// A template may leave the host's port to the default.
fn host_ports(spec: &Field, is_pod: bool) {
    for container in spec.get("containers").each() {
        for port in container.get("ports").each() {
            let host_port = port.get("hostPort");
            if (is_pod || !host_port.is_null()) && host_port.int() != port.get("containerPort").int() {
                host_port.or_zero().invalid("must match `containerPort` when `hostNetwork` is true");
            }
        }
    }
}

fn dns(config: &Field, policy: &str) {
    let (servers, searches) = (config.get("nameservers"), config.get("searches"));
    if policy == "None" && config.is_null() {
        return config.missing("must provide `dnsConfig` when `dnsPolicy` is None");
    }
    if policy == "None" && servers.is_empty() {
        return servers.missing("must provide at least one DNS nameserver when `dnsPolicy` is None");
    }
    if servers.items().len() > 3 {
        servers.invalid("must not have more than 3 nameservers");
    }
    servers.each().for_each(|server| _ = server.ip());
    if searches.items().len() > 32 {
        searches.invalid("must not have more than 32 search paths");
    }
    if searches.items().iter().map(|search| search.text().len() + 1).sum::<usize>() > 2049 {
        searches.invalid("must not have more than 2048 characters (including spaces) in the search list");
    }
    for search in searches.each().filter(|search| search.text() != ".") {
        search.check_text(search.text().strip_suffix('.').unwrap_or(search.text()), formats::search_domain);
    }
    for option in config.get("options").each().filter(|option| option["name"].is_null()) {
        option.missing("must not be empty");
    }
}

fn gates(spec: &Field) {
    for gate in spec.get("readinessGates").each() {
        gate.get("conditionType").qualified_name();
    }
    let mut names = Seen::default();
    for gate in spec.get("schedulingGates").each() {
        let name = gate.with(&gate.value["name"]);
        name.qualified_name();
        name.unique(&mut names);
    }
}

fn user_namespace(spec: &Field) {
    const DETAIL: &str = "when `hostUsers` is false";
    if !spec["hostNetwork"].is_null() && !spec.enabled("UserNamespacesHostNetworkSupport") {
        spec.unless_stored(Tightened::UserNamespace, || spec.get("hostNetwork").forbidden(DETAIL));
    }
    spec.get("hostPID").under(spec, "HostPID").forbid(DETAIL);
    spec.get("hostIPC").under(spec, "HostIPC").forbid(DETAIL);
    spec.unless_stored(Tightened::UserNamespace, || {
        each_container(spec, |container| container.get("volumeDevices").forbid(DETAIL));
    });
}

fn host_names(spec: &Field) {
    if let Some(name) = spec.given("hostnameOverride") {
        for rival in ["setHostnameAsFQDN", "hostNetwork"].into_iter().filter(|rival| spec[*rival].is_true()) {
            name.forbidden(format_args!("may not be specified when {rival} is true"));
        }
        name.max_bytes(64).check(syntax::dns1123_subdomain);
    }
    spec.get("hostname").check(syntax::dns1123_label);
    spec.get("subdomain").check(syntax::dns1123_label);
    for alias in spec.get("hostAliases").each() {
        alias.get("ip").ip();
        alias.get("hostnames").each().for_each(|name| _ = name.check(syntax::dns1123_subdomain));
    }
}
