//! Validating and mutating webhook configurations. An update may keep what an older API let through.

use foldhash::HashSet;

use super::expressions::{self, Stored};
use super::{client, matching};
use crate::api::validation::definition::joined;
use crate::api::validation::{Field, selector};
use crate::object::{Value, syntax};

const NO_SIDE_EFFECTS: &[&str] = &["None", "NoneOnDryRun"];
const ALL_SIDE_EFFECTS: &[&str] = &["None", "NoneOnDryRun", "Some", "Unknown"];

pub(super) fn validate(object: &Field, old: &Value) {
    let webhooks = object.get("webhooks");
    let old_webhooks = old["webhooks"].items();
    let had_none =
        old_webhooks.iter().all(|webhook| NO_SIDE_EFFECTS.contains(&webhook["sideEffects"].text()));
    let side_effects = if had_none { NO_SIDE_EFFECTS } else { ALL_SIDE_EFFECTS };
    let knew_a_version =
        old_webhooks.iter().all(|it| client::knows_a_version(&it["admissionReviewVersions"]));
    let old_names: HashSet<_> = old_webhooks.iter().map(|webhook| webhook["name"].text()).collect();
    let keeps_conditions = !old.is_null()
        && webhooks
            .items()
            .iter()
            .map(|it| &it["matchConditions"])
            .eq(old_webhooks.iter().map(|it| &it["matchConditions"]));
    let stored = Stored::of(old_webhooks.iter().flat_map(|it| it["matchConditions"].items()), "expression");

    let mut names = HashSet::default();
    for webhook in webhooks.each() {
        let name = webhook.get("name").require().check(qualified_domain);
        webhook.get("rules").each().for_each(|rule| matching::rule(&rule));
        webhook.get("failurePolicy").one_of(matching::FAILURE_POLICIES);
        webhook.get("matchPolicy").one_of(matching::MATCH_POLICIES);
        match webhook.given("sideEffects") {
            Some(given) => given.one_of(side_effects),
            None => webhook
                .get("sideEffects")
                .missing(format_args!("must specify one of {}", side_effects.join(", "))),
        }
        if webhook["timeoutSeconds"].as_i64().is_some_and(|seconds| !(1..=30).contains(&seconds)) {
            webhook.get("timeoutSeconds").invalid("the timeout value must be between 1 and 30 seconds");
        }
        selector::labels(&webhook.get("namespaceSelector"));
        selector::labels(&webhook.get("objectSelector"));
        webhook.get("reinvocationPolicy").one_of(matching::REINVOCATION_POLICIES);
        client::validate(&webhook.get("clientConfig"), ["namespace", "name"]);
        if !keeps_conditions {
            expressions::match_conditions(&webhook.get("matchConditions"), false, &stored);
        }
        let versions = webhook.get("admissionReviewVersions").require_that("must specify one of v1, v1beta1");
        client::review_versions(&versions, knew_a_version);
        if !name.is_null()
            && !names.insert(webhook.value["name"].text())
            && old_names.len() == old_webhooks.len()
        {
            name.duplicate();
        }
    }
}

fn qualified_domain(name: &str) -> Vec<String> {
    match joined(syntax::dns1123_subdomain(name)) {
        none if none.is_empty() && name.split('.').count() < 3 => {
            vec!["should be a domain with at least three segments separated by dots".into()]
        }
        complaints => complaints,
    }
}
