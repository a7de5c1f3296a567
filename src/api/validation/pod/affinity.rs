//! Where a Pod wants to run: affinities and the spread over a topology.

use foldhash::{HashMap, HashSet};

use crate::api::validation::table::{Table, optional, whole};
use crate::api::validation::{ErrorType, Field, Tightened, selector};
use crate::object::{Value, syntax};

pub(super) const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
pub(super) const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";
pub(super) const SPREAD_ACTIONS: &[&str] = &["DoNotSchedule", "ScheduleAnyway"];
const NO_SELECTOR: &str = "must not be specified when labelSelector is not set";

pub(super) fn validate(affinity: &Field) {
    let nodes = affinity.get("nodeAffinity");
    if let Some(required) = nodes.given(REQUIRED) {
        selector::nodes(&required);
    }
    for preferred in nodes.get(PREFERRED).each() {
        weight(&preferred);
        selector::node_term(&preferred.get("preference"), false);
    }
    for side in ["podAffinity", "podAntiAffinity"].into_iter().filter_map(|side| affinity.given(side)) {
        side.get(REQUIRED).each().for_each(|required| pod_term(&required));
        for preferred in side.get(PREFERRED).each() {
            weight(&preferred);
            pod_term(&preferred.get("podAffinityTerm"));
        }
    }
}

fn weight(term: &Field) {
    let weight = term.get("weight");
    if !(1..=100).contains(&weight.int()) {
        weight.invalid("must be in the range 1-100");
    }
}

fn pod_term(term: &Field) {
    selector::labels(&term.get("labelSelector"));
    selector::labels(&term.get("namespaceSelector"));
    for name in term.items_of("namespaces") {
        term.get("namespace").check_text(name.text(), syntax::dns1123_label);
    }
    label_keys(term, "matchLabelKeys");
    label_keys(term, "mismatchLabelKeys");
    repeated_label_keys(term);
    let mismatched: HashSet<_> = term.items_of("mismatchLabelKeys").map(Value::text).collect();
    for key in term.get("matchLabelKeys").each().filter(|key| mismatched.contains(key.text())) {
        key.invalid("exists in both matchLabelKeys and mismatchLabelKeys");
    }
    let key = term.get("topologyKey");
    key.require_that("can not be empty");
    key.qualified_name();
}

fn label_keys(term: &Field, name: &str) {
    let Some(keys) = term.given(name) else { return };
    if term["labelSelector"].is_null() {
        keys.forbidden(NO_SELECTOR);
    } else {
        keys.each().for_each(|key| key.qualified_name());
    }
}

/// A Pod's keys have become requirements by now, so one that its author also selects by is there twice.
fn repeated_label_keys(term: &Field) {
    let Some(keys) = term.given("matchLabelKeys") else { return };
    let places: HashMap<_, _> =
        keys.items().iter().enumerate().map(|(index, key)| (key.text(), index)).collect();
    let selector = &term["labelSelector"];
    let mut selected: HashSet<_> = selector["matchLabels"].members().map(|(key, _)| key.as_str()).collect();
    for key in selector["matchExpressions"].items().iter().map(|requirement| requirement["key"].text()) {
        if let (false, Some(index)) = (selected.insert(key), places.get(key)) {
            term.index(*index).invalid_as(key, "exists in both matchLabelKeys and labelSelector");
        }
    }
}

/// What comes before the check for repeats.
const SPREAD_START: Table = &[
    optional("maxSkew").rule(positive),
    whole(|constraint| _ = constraint.get("topologyKey").require_that("can not be empty")),
    optional("whenUnsatisfiable").one_of(SPREAD_ACTIONS),
];

const SPREAD_END: Table = &[
    optional("minDomains").rule(least_domains),
    optional("nodeAffinityPolicy").one_of(&["Honor", "Ignore"]),
    optional("nodeTaintsPolicy").one_of(&["Honor", "Ignore"]),
];

const SPREAD_SELECTOR: Table = &[
    optional("matchLabelKeys").rule(|keys| {
        label_keys(&keys.parent(), "matchLabelKeys");
        repeated_label_keys(&keys.parent());
    }),
    optional("labelSelector").rule(selector::labels),
];

pub(super) fn spread(constraints: &Field) {
    let last = (constraints.items().len() > 1).then(|| last_places(constraints));
    for (index, constraint) in constraints.each().enumerate() {
        constraint.apply(SPREAD_START);
        if last.as_ref().is_some_and(|last| last.get(&identity(&constraint)) != Some(&index)) {
            let (key, action) = identity(&constraint);
            let shown = format!("{{{key}, {action}}}").into();
            constraint.get("{topologyKey, whenUnsatisfiable}").report(
                ErrorType::Duplicate,
                Some(&shown),
                &"",
            );
        }
        constraint.apply(SPREAD_END);
        constraint.unless_stored(Tightened::SpreadSelector, || constraint.apply(SPREAD_SELECTOR));
    }
}

fn identity(constraint: &Value) -> (&str, &str) {
    (constraint["topologyKey"].text(), constraint["whenUnsatisfiable"].text())
}

#[inline(never)]
fn last_places(constraints: &Value) -> HashMap<(&str, &str), usize> {
    constraints.items().iter().enumerate().map(|(index, it)| (identity(it), index)).collect()
}

fn positive(number: &Field) {
    number.at_least(1, "must be greater than zero");
}

fn least_domains(domains: &Field) {
    positive(domains);
    let action = identity(domains.parent().value).1;
    if action != "DoNotSchedule" {
        domains.invalid(format_args!(
            "can only use minDomains if whenUnsatisfiable=DoNotSchedule, not {action}"
        ));
    }
}
