//! The `status` subresource of a Pod.

use foldhash::{HashMap, HashSet};

use super::{annotations, security};
use crate::api::Behaviour;
use crate::api::validation::{ErrorType, Field, Seen, address};
use crate::object::{Value, syntax};

const NON_NEGATIVE: &str = "must be a non-negative integer";
const STATUS_LISTS: [(&str, &str); 3] = [
    ("containerStatuses", "containers"),
    ("initContainerStatuses", "initContainers"),
    ("ephemeralContainerStatuses", "ephemeralContainers"),
];

pub(super) fn validate(pod: &Field, old_pod: &Value) {
    let annotations = pod.at("metadata.annotations");
    annotations::validate_update(&annotations, &old_pod["metadata"]["annotations"]);
    annotations::validate(&annotations, &pod.get("spec"));
    let (status, old, spec) = (pod.get("status"), &old_pod["status"], &pod["spec"]);
    for condition in status.get("conditions").each() {
        condition.get("observedGeneration").at_least(0, NON_NEGATIVE);
        condition.get("type").under(&condition, "Type").qualified_name();
    }
    if let Some(node) =
        status.given("nominatedNodeName").filter(|node| *node.value != old["nominatedNodeName"])
    {
        node.check(syntax::dns1123_subdomain);
        if !spec["nodeName"].is_null() && pod.enabled("ClearingNominatedNodeNameAfterBinding") {
            node.forbidden("may not be set on pods that are already bound to a node");
        }
    }
    status.get("observedGeneration").at_least(0, NON_NEGATIVE);
    status.get("qosClass").immutable(&old["qosClass"]);
    for (statuses, containers) in STATUS_LISTS {
        stay_terminated(&status.get(statuses), &old[statuses], spec, containers);
        for container in status.get(statuses).each() {
            user(&container.at("user.linux"), spec);
            devices(&container.get("allocatedResourcesStatus"), containers == "ephemeralContainers");
        }
    }
    claims(&status.get("resourceClaimStatuses"), spec);
    if let Some(claim) = status.given("extendedResourceClaimStatus") {
        extended_claim(&claim, spec);
    }
    addresses(&status.get("podIPs"), "core.v1.PodIP");
    let hosts = status.get("hostIPs");
    if hosts.each().next().is_some_and(|first| first["ip"].text() != status["hostIP"].text()) {
        hosts.index(0).get("ip").invalid("must be equal to `hostIP`");
    }
    addresses(&hosts, "core.v1.HostIP");
}

/// A container that has ended runs again only if a policy restarts it.
fn stay_terminated(statuses: &Field, old: &Value, spec: &Value, list: &str) {
    let alive = statuses.items().iter().filter(|status| status["state"]["terminated"].is_null());
    let alive: HashSet<_> = alive.map(|status| status["name"].text()).collect();
    let containers: HashMap<_, _> = spec[list].items().iter().map(|it| (it["name"].text(), it)).collect();
    let mut rules = super::CONTAINER_LISTS
        .iter()
        .flat_map(|list| spec[*list].items())
        .map(|it| &it["restartPolicyRules"]);
    let has_rules = rules.any(|rules| !rules.is_null());
    for (index, status) in old.items().iter().enumerate() {
        let (name, end) = (status["name"].text(), &status["state"]["terminated"]);
        let own_policy = containers.get(name).and_then(|container| container["restartPolicy"].as_str());
        let restarts = match own_policy.unwrap_or(spec["restartPolicy"].text()) {
            _ if list == "ephemeralContainers" => false,
            "Always" => true,
            "OnFailure" if end["exitCode"].as_i64() != Some(0) => true,
            _ => has_rules,
        };
        if !end.is_null() && alive.contains(name) && !restarts {
            statuses.index(index).get("state").forbidden("may not be transitioned to non-terminated state");
        }
    }
}

fn user(user: &Field, spec: &Value) {
    if spec["os"]["name"].text() == "windows" {
        return user.forbid("cannot be set for a windows pod");
    }
    security::id(&user.get("uid"));
    security::id(&user.get("gid"));
    user.get("supplementalGroups").each().for_each(|group| security::id(&group));
}

fn devices(allocations: &Field, is_ephemeral: bool) {
    if is_ephemeral {
        return allocations.forbid("must not be specified in container status");
    }
    for allocation in allocations.each() {
        let mut ids = Seen::default();
        for device in allocation.get("resources").each() {
            device.get("health").or_empty().one_of(&["Healthy", "Unhealthy", "Unknown"]);
            device.get("resourceID").unique(&mut ids);
        }
    }
}

fn extended_claim(claim: &Field, spec: &Value) {
    let containers = spec["containers"].items().iter().chain(spec["initContainers"].items());
    let names: HashSet<_> = containers.map(|container| container["name"].text()).collect();
    for mapping in
        claim.get("requestMappings").require_that("at least one request mapping is required").each()
    {
        if !names.contains(mapping["containerName"].text()) {
            mapping.get("containerName").invalid(
                "must match the name of an entry in spec.initContainers.name or spec.containers.name",
            );
        }
        mapping.get("requestName").under(claim, "requestName").check(syntax::dns1123_label);
    }
    claim.get("resourceClaimName").require().check(syntax::dns1123_subdomain);
}

fn claims(statuses: &Field, spec: &Value) {
    let claims: HashSet<_> =
        spec["resourceClaims"].items().iter().map(|claim| claim["name"].text()).collect();
    let mut names = Seen::default();
    for status in statuses.each() {
        let name = status.get("name");
        if !claims.contains(name.text()) {
            name.invalid("must match the name of an entry in `spec.resourceClaims`");
        }
        name.unique(&mut names);
        let shown =
            if status.has(Behaviour::ClaimStatusesNameTheirField) { "resourceClaimName" } else { "name" };
        status.get("resourceClaimName").under(&status, shown).check(syntax::dns1123_subdomain);
    }
}

fn addresses(list: &Field, item_type: &str) {
    let parsed: Vec<_> = list.each().filter_map(|entry| entry.with(&entry.value["ip"]).ip()).collect();
    let unreadable =
        list.items().iter().enumerate().find(|(_, it)| address::parse_ip(it["ip"].text()).is_none());
    if let Some((index, entry)) = unreadable.filter(|_| list.items().len() > 1) {
        let detail =
            format!("failed to check for dual stack with error:invalid IP[{index}]: {}", entry["ip"].text());
        list.report(ErrorType::Internal, None, &detail);
    }
    if list.items().len() > 1 && !address::is_dual_stack(&parsed) {
        list.invalid_struct(item_type, "may specify no more than one IP for each IP family");
    }
}
