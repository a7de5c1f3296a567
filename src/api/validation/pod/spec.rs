//! The spec of a Pod or of a template.

use foldhash::HashSet;

use super::{MIRROR, affinity, container, each_container, security, tolerations, volumes, windows};
use crate::api::validation::resources::{self, HUGE_PAGES, amount};
use crate::api::validation::table::{Table, optional, required, whole};
use crate::api::validation::{Field, Seen, Tightened, formats, metadata};
use crate::object::{Value, syntax};

/// What a container's rules need to know of its Pod.
pub(super) struct EnclosingPod<'v> {
    pub(super) spec: &'v Value,
    pub(super) volumes: volumes::Volumes<'v>,
    pub(super) claims: Option<HashSet<&'v str>>,
}

pub(super) const RESTART_POLICIES: &[&str] = &["Always", "OnFailure", "Never"];
pub(super) const PREEMPTION_POLICIES: &[&str] = &["PreemptLowerPriority", "Never"];

/// What follows the containers.
const SPEC: Table = &[
    required("restartPolicy").one_of(RESTART_POLICIES),
    required("dnsPolicy").one_of(&["ClusterFirstWithHostNet", "ClusterFirst", "Default", "None"]),
    optional("nodeSelector").rule(metadata::labels),
    optional("shareProcessNamespace").rule(security::shared_processes),
    optional("securityContext").members(security::OF_POD),
    optional("affinity").rule(affinity::validate),
    optional("dnsPolicy").rule(dns_policy),
    optional("dnsConfig").rule(dns),
    optional("readinessGates")
        .rule(|gates| gates.each().for_each(|gate| gate.get("conditionType").qualified_name())),
    optional("schedulingGates").rule(scheduling_gates),
    optional("topologySpreadConstraints").rule(affinity::spread),
    whole(windows::host_processes),
    optional("hostUsers").rule(user_namespace),
    optional("hostnameOverride").rule(host_name_override),
    optional("hostname").format(syntax::dns1123_label),
    optional("subdomain").format(syntax::dns1123_label),
    optional("hostAliases").rule(host_aliases),
    optional("serviceAccountName").format(syntax::dns1123_subdomain),
    optional("nodeName").format(syntax::dns1123_subdomain),
    optional("priorityClassName").format(syntax::dns1123_subdomain),
    optional("runtimeClassName").format(syntax::dns1123_subdomain),
    optional("activeDeadlineSeconds").between(1, i32::MAX as i64),
    optional("tolerations").rule(tolerations::tolerations),
    optional("preemptionPolicy").rule(|policy| policy.require().one_of(PREEMPTION_POLICIES)),
    optional("overhead").rule(resources::overhead),
    optional("os").rule(windows::operating_system),
];

/// `metadata` is a Pod's, and none for a template.
pub(super) fn validate(spec: &Field, metadata: Option<&Value>) {
    let volumes = volumes::validate(&spec.get("volumes"), metadata);
    let claims = spec.given("resourceClaims").map(|claims| resource_claims(&claims, metadata));
    let pod = EnclosingPod { spec: spec.value, volumes, claims };
    container::validate_all(spec, &pod);
    if let Some(resources) = spec.given("resources") {
        pod_resources(&resources, &pod);
    }
    if spec["hostNetwork"].is_true() {
        host_ports(spec, metadata.is_some());
    }
    spec.apply(SPEC);
}

#[cold]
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

#[cold]
fn pod_resources(resources: &Field, pod: &EnclosingPod) {
    if pod.spec["os"]["name"].text() == "windows" {
        return resources.forbidden("may not be set for a windows pod");
    }
    resources.get("claims").forbid("claims may not be set for Resources at pod-level");
    resources::of_pod(resources, pod.claims.as_ref());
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
#[cold]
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

fn dns_policy(policy: &Field) {
    if policy.text() == "None" && policy.parent()["dnsConfig"].is_null() {
        policy.parent().get("dnsConfig").missing("must provide `dnsConfig` when `dnsPolicy` is None");
    }
}

fn dns(config: &Field) {
    let (servers, searches) = (config.get("nameservers"), config.get("searches"));
    if config.parent()["dnsPolicy"].text() == "None" && servers.is_empty() {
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

fn scheduling_gates(gates: &Field) {
    let mut names = Seen::default();
    for gate in gates.each() {
        let name = gate.with(&gate.value["name"]);
        name.qualified_name();
        name.unique(&mut names);
    }
}

fn user_namespace(host_users: &Field) {
    const DETAIL: &str = "when `hostUsers` is false";
    if host_users.as_bool() != Some(false) {
        return;
    }
    let spec = &host_users.parent();
    if !spec["hostNetwork"].is_null() && !spec.enabled("UserNamespacesHostNetworkSupport") {
        spec.unless_stored(Tightened::UserNamespace, || spec.get("hostNetwork").forbidden(DETAIL));
    }
    spec.get("hostPID").under(spec, "HostPID").forbid(DETAIL);
    spec.get("hostIPC").under(spec, "HostIPC").forbid(DETAIL);
    spec.unless_stored(Tightened::UserNamespace, || {
        each_container(spec, &mut |container| container.get("volumeDevices").forbid(DETAIL));
    });
}

fn host_name_override(name: &Field) {
    for rival in
        ["setHostnameAsFQDN", "hostNetwork"].into_iter().filter(|rival| name.parent()[*rival].is_true())
    {
        name.forbidden(format_args!("may not be specified when {rival} is true"));
    }
    name.max_bytes(64).check(syntax::dns1123_subdomain);
}

fn host_aliases(aliases: &Field) {
    for alias in aliases.each() {
        alias.get("ip").ip();
        alias.get("hostnames").each().for_each(|name| _ = name.check(syntax::dns1123_subdomain));
    }
}
