//! FlowSchema and PriorityLevelConfiguration.

use crate::api::Behaviour;
use crate::api::validation::{Field, Rules, Seen};
use crate::object::{Value, syntax};

pub(in crate::api::validation) const SCHEMA: Rules =
    Rules { validate: schema, validate_subresource: status, ..Rules::BUILT_IN };
pub(in crate::api::validation) const LEVEL: Rules = Rules { validate: level, ..SCHEMA };

const VERBS: &[&str] =
    &["create", "delete", "deletecollection", "get", "list", "patch", "proxy", "update", "watch"];

fn schema(schema: &Field, _: &Value) {
    let spec = schema.get("spec");
    let precedence = spec.get("matchingPrecedence");
    precedence.at_least(1, "must be a positive value");
    precedence.at_most(10000, "must not be greater than 10000");
    if precedence.int() == 1 && schema.name() != "exempt" {
        precedence.invalid("only the schema named 'exempt' may have matchingPrecedence 1");
    }
    let methods = ["ByNamespace", "ByUser"];
    if let Some(method) = spec.given("distinguisherMethod").filter(|it| !methods.contains(&it["type"].text()))
    {
        method
            .get("type")
            .with(method.value)
            .unsupported_struct("flowcontrol.v1.FlowDistinguisherMethod", &methods);
    }
    let level = spec.at("priorityLevelConfiguration.name");
    level.require_that("must reference a priority level").check(syntax::dns1123_subdomain);
    for rule in spec.get("rules").each() {
        rule.get("subjects")
            .require_that("subjects must contain at least one value")
            .each()
            .for_each(|it| subject(&it));
        if rule.count_given(&["resourceRules", "nonResourceRules"]) == 0 {
            rule.missing("at least one of resourceRules and nonResourceRules has to be non-empty");
        }
        rule.get("resourceRules").each().for_each(|it| resource_rule(&it));
        for other in rule.get("nonResourceRules").each() {
            verbs(&other.get("verbs"));
            let urls =
                other.get("nonResourceURLs").require_that("nonResourceURLs must contain at least one value");
            if !has_wildcard(&urls, "non-resource URLs") {
                urls.each().for_each(|it| url(&it));
            }
        }
    }
}

fn subject(subject: &Field) {
    let kinds = [("ServiceAccount", "serviceAccount"), ("User", "user"), ("Group", "group")];
    let Some((kind, member)) = kinds.into_iter().find(|(kind, _)| *kind == subject["kind"].text()) else {
        return subject.get("kind").unsupported(&["Group", "ServiceAccount", "User"]);
    };
    for (other_kind, other) in kinds.into_iter().filter(|(other, _)| *other != kind) {
        subject.get(other).forbid(&format!("{other} is forbidden when subject kind is not '{other_kind}'"));
    }
    let Some(given) = subject.given(member) else {
        return subject
            .get(member)
            .missing(format_args!("{member} is required when subject kind is '{kind}'"));
    };
    let name = given.get("name").require();
    if kind == "ServiceAccount" {
        if name.text() != "*" {
            name.check(syntax::dns1123_subdomain);
        }
        given
            .get("namespace")
            .require_that("must specify namespace for service account")
            .check(syntax::dns1123_label);
    }
}

/// Returns whether the list has `*`, which must then be alone.
fn has_wildcard(list: &Field, others: &str) -> bool {
    let found = list.items().iter().any(|item| item.text() == "*");
    if found && list.items().len() > 1 {
        list.invalid(format_args!("if '*' is present, must not specify other {others}"));
    }
    found
}

fn verbs(verbs: &Field) {
    verbs.require_that("verbs must contain at least one value");
    if !has_wildcard(verbs, "verbs") && !verbs.items().iter().all(|verb| VERBS.contains(&verb.text())) {
        verbs.unsupported(VERBS);
    }
}

fn resource_rule(rule: &Field) {
    verbs(&rule.get("verbs"));
    has_wildcard(
        &rule.get("apiGroups").require_that("resource rules must supply at least one api group"),
        "api groups",
    );
    has_wildcard(
        &rule.get("resources").require_that("resource rules must supply at least one resource"),
        "resources",
    );
    let namespaces = rule.get("namespaces");
    if !rule["clusterScope"].is_true() {
        namespaces
            .require_that("resource rules that are not cluster scoped must supply at least one namespace");
    }
    if !has_wildcard(&namespaces, "namespaces") {
        for name in namespaces.each() {
            for complaint in syntax::dns1123_label(name.text()) {
                name.invalid(format_args!(
                    "each member of this list must be '*' or a DNS-1123 label; {complaint}"
                ));
            }
        }
    }
}

fn url(url: &Field) {
    let text = url.text();
    let faults = [
        (text.is_empty(), "must not be empty"),
        (!text.starts_with('/'), "must start with slash"),
        (text.contains(' '), "must not contain white-space"),
        (text.contains("//"), "must not contain double slash"),
        (text.strip_suffix("/*").unwrap_or(text).contains('*'), "wildcard can only do suffix matching"),
    ];
    if let Some((_, detail)) = faults.into_iter().find(|(broken, _)| *broken) {
        url.invalid(detail);
    }
}

fn level(level: &Field, _: &Value) {
    let spec = level.get("spec");
    let (kind, exempt, limited) = (spec.get("type"), spec.get("exempt"), spec.get("limited"));
    if (level.name() == "exempt") != (kind.text() == "Exempt") {
        kind.invalid("must be 'Exempt' if and only if `name` is 'exempt'");
    }
    let shares = |settings: &Field| {
        settings.get("nominalConcurrencyShares").at_least(0, "must be a non-negative integer");
        settings.get("lendablePercent").between(0, 100);
    };
    match kind.text() {
        "Exempt" => {
            limited.forbid(spec.explained("must be nil if the type is not Limited"));
            shares(&exempt);
        }
        "Limited" => {
            exempt.forbid(spec.explained("must be nil if the type is Limited"));
            if limited.is_null() {
                return limited.missing(spec.explained("must not be empty when type is Limited"));
            }
            shares(&limited);
            limited.get("borrowingLimitPercent").at_least(0, "if specified, must be a non-negative integer");
            response(&limited.get("limitResponse"));
        }
        _ => unknown_type(&kind, &["Exempt", "Limited"], &[exempt, limited]),
    }
}

fn response(response: &Field) {
    let queuing = response.get("queuing");
    match response["type"].text() {
        "Reject" => {
            queuing.forbid(response.explained("must be nil if limited.limitResponse.type is not Limited"))
        }
        "Queue" if queuing.is_null() => {
            queuing.missing(response.explained("must not be empty if limited.limitResponse.type is Limited"))
        }
        "Queue" => {
            let (queues, hand) = (queuing.get("queues"), queuing.get("handSize"));
            queuing.get("queueLengthLimit").at_least(1, "must be positive");
            queues.at_least(1, "must be positive");
            queues.at_most(10_000_000, "must not be greater than 10000000");
            let entropy = ((queues.int() as f64).log2() * hand.int() as f64).ceil();
            if hand.int() <= 0 {
                hand.invalid("must be positive");
            } else if hand.int() > queues.int() {
                hand.invalid(format_args!("should not be greater than queues ({})", queues.int()));
            } else if entropy > 60.0 {
                hand.invalid(format_args!(
                    "required entropy bits of deckSize {} and handSize {} should not be greater than 60",
                    queues.int(),
                    hand.int()
                ));
            }
        }
        _ => unknown_type(&response.get("type"), &["Queue", "Reject"], &[queuing]),
    }
}

fn unknown_type(kind: &Field, supported: &[&str], members: &[Field]) {
    if kind.is_declared() {
        kind.require().one_of(supported);
        members.iter().for_each(|member| member.forbid(""));
    } else if kind.is_empty() && kind.has(Behaviour::MoreValuesAreRequired) {
        kind.missing("");
    } else {
        kind.unsupported(supported);
    }
}

fn status(object: &Field, _: &Value) {
    let mut types = Seen::default();
    for condition in object.at("status.conditions").each() {
        condition.get("type").unique(&mut types);
        condition.get("type").require();
    }
}
