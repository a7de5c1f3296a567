//! Names and amounts of compute resources.

use foldhash::HashSet;

use super::{Field, Tightened};
use crate::object::{Quantity, Text, Value, syntax};

pub(super) const HUGE_PAGES: &str = "hugepages-";

/// What a quota counts without a `count/` prefix.
const COUNTS: &[&str] = &[
    "pods",
    "resourcequotas",
    "services",
    "replicationcontrollers",
    "secrets",
    "configmaps",
    "persistentvolumeclaims",
    "services.nodeports",
    "services.loadbalancers",
];

#[inline(never)]
fn is_cpu_or_memory(name: &Text) -> bool {
    matches!(name.as_str(), "cpu" | "memory")
}

fn is_compute(name: &str) -> bool {
    matches!(name, "cpu" | "memory" | "ephemeral-storage")
}

pub(super) fn is_for_containers(name: &str) -> bool {
    is_compute(name) || name.starts_with(HUGE_PAGES)
}

pub(super) fn is_for_quotas(name: &str) -> bool {
    match name.split_once('.') {
        Some(("requests", resource)) => is_for_containers(resource) || resource == "storage",
        Some(("limits", resource)) => is_compute(resource),
        _ => is_for_containers(name) || COUNTS.contains(&name),
    }
}

pub(super) fn is_native(name: &str) -> bool {
    !name.contains('/') || name.contains("kubernetes.io/")
}

fn is_extended(name: &str) -> bool {
    !is_native(name)
        && !name.starts_with("requests.")
        && syntax::qualified_name(&format!("requests.{name}")).is_empty()
}

pub(super) fn may_overcommit(name: &str) -> bool {
    is_native(name) && !name.starts_with(HUGE_PAGES)
}

pub(super) fn amount(value: &Value) -> Quantity {
    Quantity::from_value(value).unwrap_or_default()
}

/// Any resource's name. Returns whether it passes.
pub(super) fn name(at: &Field, name: &str) -> bool {
    at.passes(|| {
        if at.passes(|| at.qualified_text(name))
            && !name.contains('/')
            && !is_for_quotas(name)
            && name != "storage"
        {
            at.invalid_as(name, "must be a standard resource type or fully qualified");
        }
    })
}

pub(super) fn container_name(at: &Field, resource: &str) {
    if is_compute(resource) {
        return;
    }
    name(at, resource);
    if !resource.contains('/') {
        if !is_for_containers(resource) {
            at.invalid_as(resource, "must be a standard resource for containers");
        }
    } else if !is_native(resource) && !is_extended(resource) {
        at.invalid_as(resource, "doesn't follow extended resource name standard");
    }
}

fn pod_name(at: &Field, resource: &str) {
    if name(at, resource) && !matches!(resource, "cpu" | "memory") && !resource.starts_with(HUGE_PAGES) {
        at.with(&resource.into()).unsupported(&["cpu", HUGE_PAGES, "memory"]);
    }
}

/// The amount of a resource.
pub(super) fn quantity(field: &Field, resource: &str) {
    // A normalised quantity shows its sign first.
    if field.text().starts_with('-') {
        field.invalid("must be greater than or equal to 0");
    }
    if !is_compute(resource)
        && (COUNTS.contains(&resource) || is_extended(resource))
        && amount(field).milli_value() % 1000 != 0
    {
        field.invalid("must be an integer");
    }
}

pub(super) fn positive(field: &Field) {
    if amount(field).sign() <= 0 {
        field.invalid("must be greater than zero");
    }
}

pub(super) fn of_container(resources: &Field, pod_claims: Option<&HashSet<&str>>) {
    requirements(resources, container_name);
    if let Some(list) = resources.given("claims") {
        claims(&list, pod_claims);
    }
}

pub(super) fn of_pod(resources: &Field, pod_claims: Option<&HashSet<&str>>) {
    requirements(resources, pod_name);
    if let Some(list) = resources.given("claims") {
        claims(&list, pod_claims);
    }
}

/// Kubernetes checks an overhead as if it were limits, and says so in the path.
pub(super) fn overhead(overhead: &Field) {
    if !overhead.is_null() {
        requirements(&overhead.with(&Value::object([("limits", overhead.value.clone())])), container_name);
    }
}

fn requirements(resources: &Field, check_name: fn(&Field, &str)) {
    let (limits, requests) = (resources.get("limits"), resources.get("requests"));
    let (mut has_huge_pages, mut has_cpu_or_memory) = (false, false);
    for list in [&limits, &requests] {
        for (resource, value) in list.members() {
            let is_usual = is_cpu_or_memory(resource);
            has_cpu_or_memory |= is_usual;
            if !is_usual || value.text().starts_with('-') {
                has_huge_pages |= resource.starts_with(HUGE_PAGES);
                entry(&list.key(resource), resource, check_name);
            }
        }
    }
    for (resource, request) in requests.members() {
        let limit = &limits[resource.as_str()];
        if !is_cpu_or_memory(resource) || !limit.is_null() && amount(request) > amount(limit) {
            hold_to_limit(&requests.with(request), &limits, resource);
        }
    }
    if has_huge_pages && !has_cpu_or_memory {
        resources.forbidden("HugePages require cpu or memory");
    }
}

#[cold]
fn entry(field: &Field, resource: &str, check_name: fn(&Field, &str)) {
    check_name(field, resource);
    quantity(field, resource);
    if let Some(size) = resource.strip_prefix(HUGE_PAGES) {
        field.unless_stored(Tightened::HugePages, || whole_pages(field, resource, size));
    }
}

#[cold]
fn hold_to_limit(request: &Field, limits: &Field, resource: &str) {
    let limit = &limits[resource];
    let order = amount(request).cmp(&amount(limit));
    if limit.is_null() {
        if !may_overcommit(resource) {
            limits.missing("Limit must be set for non overcommitable resources");
        }
    } else if order.is_ne() && !may_overcommit(resource) {
        request.invalid(format_args!("must be equal to {resource} limit of {}", limit.text()));
    } else if order.is_gt() {
        request.invalid(format_args!("must be less than or equal to {resource} limit of {}", limit.text()));
    }
}

fn whole_pages(field: &Field, resource: &str, size: &str) {
    let size = size.parse::<Quantity>().ok().filter(|size| size.sign() > 0 && size.milli_value() % 1000 == 0);
    if size.and_then(|size| amount(field).value().checked_rem(size.value())) != Some(0) {
        field.invalid(format_args!("{} is not positive integer multiple of {resource}", field.text()));
    }
}

#[cold]
fn claims(claims: &Field, pod_claims: Option<&HashSet<&str>>) {
    let (mut whole, mut parts, mut partly) = (HashSet::default(), HashSet::default(), HashSet::default());
    for claim in claims.each() {
        let (name, request) = (claim.value["name"].text(), claim.value["request"].text());
        let duplicate = |shown: String| claim.with(&shown.into()).duplicate();
        if name.is_empty() {
            claim.missing("");
            continue;
        }
        if whole.contains(name) {
            duplicate(name.into());
        } else if request.is_empty() {
            if partly.contains(name) {
                duplicate(name.into());
            }
            whole.insert(name);
        } else {
            claim.get("request").check(syntax::dns1123_label);
            if !parts.insert((name, request)) {
                duplicate(format!("{name}/{request}"));
            }
            partly.insert(name);
        }
        if !pod_claims.is_some_and(|known| known.contains(name)) {
            let known = std::fmt::from_fn(|out| {
                let mut names: Vec<_> = pod_claims.into_iter().flatten().copied().collect();
                names.sort_unstable();
                if names.is_empty() {
                    out.write_str(" which is empty")
                } else {
                    write!(out, ": {}", names.join(", "))
                }
            });
            let detail = format_args!("must be one of the names in pod.spec.resourceClaims{known}");
            claim.report(super::ErrorType::NotFound, Some(&claim["name"]), &detail);
        }
    }
}

/// A normalised amount has a fraction only with one of these suffixes, or with an exponent.
pub(super) fn may_have_fraction(amount: &Value) -> bool {
    amount.text().bytes().any(|byte| matches!(byte, b'm' | b'u' | b'n' | b'e'))
}

pub(super) fn warn_of_fractional_bytes(list: &Field, resources: &[&str]) {
    for resource in resources {
        if may_have_fraction(&list[*resource]) {
            warn_if_fractional(&list.key(resource));
        }
    }
}

#[cold]
fn warn_if_fractional(field: &Field) {
    if amount(field).milli_value() % 1000 != 0 {
        field.warn(format_args!("fractional byte value \"{}\" is invalid, must be an integer", field.text()));
    }
}
