//! Rules, selectors, equivalent versions and the index.

use super::*;
use crate::admission::Phase;
use crate::object::{GroupVersionResource, document};
use crate::state::kind::NAMESPACE;
use crate::state::{Origin, State, Store, Stored};

fn rule(group: &str, version: &str, resource: &str) -> Value {
    document!({"operations": ["*"], "apiGroups": [group], "apiVersions": [version], "resources": [resource]})
}

fn policy(resources: &Value) -> Matcher {
    let mut faults = Vec::new();
    let matcher = Matcher::for_policy(resources, "spec", &mut faults);
    assert_eq!(faults, [""; 0]);
    matcher
}

fn request(group: &str, version: &str, resource: &str) -> Attributes {
    let object = document!({"apiVersion": format!("{group}/{version}"), "metadata": {"labels": {"a": "b"}}});
    let mut request = Attributes::new(Operation::Create, object);
    let (plural, subresource) = resource.split_once('/').unwrap_or((resource, ""));
    request.resource = GroupVersionResource::new(group, version, plural);
    (request.subresource, request.namespace, request.name) =
        (subresource.into(), "default".into(), "x".into());
    request
}

fn store(strategy: &str) -> Store {
    let store = Store::over(State::embedded(Default::default()).store());
    let version = |name, served| document!({"name": name, "served": served, "schema": {"openAPIV3Schema": {"type": "object"}}});
    let crd = document!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "kites.toys"},
        "spec": {"group": "toys", "scope": "Namespaced", "names": {"kind": "Kite", "plural": "kites"},
            "conversion": {"strategy": strategy}, "versions": [version("v1", false), version("v2", true)]},
    });
    store.insert(Stored::new(crd, Origin::Cluster));
    store
}

async fn check_in(store: &Store, resources: Value, request: &Attributes) -> Match {
    let namespaces = State::embedded(Default::default()).reader(NAMESPACE, None);
    policy(&resources).check(request, &Surroundings::load(&namespaces, request, store).await)
}

async fn outcome(resources: Value, request: &Attributes) -> String {
    match check_in(&store("None"), resources, request).await {
        Match::Yes(matched) => matched.resource(request).version.to_string(),
        Match::No(miss) => format!("{miss:?}"),
        Match::Failed(status) => status.message,
    }
}

#[tokio::test]
async fn wildcards_tell_resources_from_subresources() {
    for (pattern, pod, status) in [
        ("*", "v1", "Rules"),
        ("*/*", "v1", "v1"),
        ("pods/*", "v1", "v1"),
        ("*/status", "Rules", "v1"),
        ("nodes", "Rules", "Rules"),
    ] {
        let resources = document!({"resourceRules": [rule("", "v1", pattern)]});
        assert_eq!(outcome(resources.clone(), &request("", "v1", "pods")).await, pod, "{pattern}");
        assert_eq!(outcome(resources, &request("", "v1", "pods/status")).await, status, "{pattern}");
    }
}

#[tokio::test]
async fn a_missing_namespace_counts_only_when_all_else_matches() {
    let mut lost = request("", "v1", "pods");
    lost.namespace = "gone".into();
    let with = |resource, label| {
        document!({"resourceRules": [rule("", "v1", resource)], "namespaceSelector": {"matchLabels": {"c": "d"}},
            "objectSelector": {"matchLabels": {"a": label}}})
    };
    assert_eq!(outcome(with("pods", "b"), &lost).await, r#"namespaces "gone" not found"#);
    assert_eq!(outcome(with("pods", "z"), &lost).await, "ObjectSelector");
    assert_eq!(outcome(with("nodes", "b"), &lost).await, "Rules");
    assert_eq!(outcome(with("pods", "b"), &request("", "v1", "pods")).await, "NamespaceSelector");
}

#[tokio::test]
async fn equivalent_versions_match_and_exclude() {
    let kite = request("toys", "v2", "kites");
    let (v1, v2) = (rule("toys", "v1", "kites"), rule("toys", "v2", "kites"));
    assert_eq!(outcome(document!({"resourceRules": [v1]}), &kite).await, "v1");
    assert_eq!(outcome(document!({"resourceRules": [v1, v2]}), &kite).await, "v2");
    assert_eq!(outcome(document!({"resourceRules": [v1], "matchPolicy": "Exact"}), &kite).await, "Rules");
    assert_eq!(outcome(document!({"resourceRules": [rule("toys", "v9", "kites")]}), &kite).await, "Rules");
    assert_eq!(outcome(document!({"excludeResourceRules": [v1]}), &kite).await, "Excluded");
    let unknown = request("toys", "v2", "tops");
    assert_eq!(
        outcome(document!({"excludeResourceRules": [rule("toys", "v1", "tops")]}), &unknown).await,
        "v2"
    );
}

#[tokio::test]
async fn a_conversion_is_made_or_said_to_be_lacking() {
    let converted = async |strategy, plural| {
        let request = request("toys", "v2", plural);
        let resources = document!({"resourceRules": [rule("toys", "v1", plural)]});
        let Match::Yes(matched) = check_in(&store(strategy), resources, &request).await else { panic!() };
        let (object, _) = matched.objects(&request).map_err(|error| error.to_string())?;
        assert_eq!(matched.convert_back(object.clone()).unwrap(), request.object);
        Ok::<_, String>(object["apiVersion"].to_text())
    };
    assert_eq!(converted("None", "kites").await.unwrap(), "toys/v1");
    assert_eq!(
        converted("Webhook", "kites").await.unwrap_err(),
        "admitd cannot convert kites.toys from v2 to v1, as matchPolicy Equivalent requires: its CRD converts by webhook"
    );
    assert!(converted("None", "tops").await.unwrap_err().ends_with("the state has no CRD for the resource"));
}

#[test]
fn a_target_may_match_unless_no_request_could() {
    let may_match = |resources: Value, plural| {
        let request = request("", "v1", plural);
        policy(&resources)
            .may_match(&request.target(Phase::Admit), crate::api::Release::for_tests().catalog())
    };
    let (mut namespaced, mut named) = (rule("*", "*", "*"), rule("", "v1", "pods"));
    namespaced["scope"] = "Namespaced".into();
    named["resourceNames"] = document!(["y"]);
    assert!(may_match(document!({"resourceRules": [namespaced]}), "pods"));
    assert!(!may_match(document!({"resourceRules": [namespaced]}), "nodes"));
    assert!(may_match(document!({"excludeResourceRules": [named]}), "pods"));
    assert!(!may_match(document!({"excludeResourceRules": [namespaced]}), "pods"));
}

#[test]
fn the_index_keeps_the_order() {
    let matchers = ["pods", "*", "nodes", "pods/status", "*/scale"]
        .map(|resource| policy(&document!({"resourceRules": [rule("", "v1", resource)]})));
    let index = Index::new(matchers.into(), |matcher| matcher);
    let positions = |plural, explain| {
        let candidates = index.candidates(&GroupVersionResource::new("", "v1", plural), explain);
        candidates.map(|(position, _)| position).collect::<Vec<_>>()
    };
    assert_eq!(positions("pods", false), [0, 1, 3, 4]);
    assert_eq!(positions("nodes", false), [1, 2, 4]);
    assert_eq!(positions("secrets", false), [1, 4]);
    assert_eq!(positions("secrets", true), [0, 1, 2, 3, 4]);
}

#[test]
fn faults_name_their_field() {
    let mut faults = Vec::new();
    let webhook = document!({"matchPolicy": "exact", "rules": [
        {"operations": ["PATCH"], "apiGroups": [""], "resources": ["pods"], "scope": "All"}]});
    Matcher::for_webhook(&webhook, "webhooks[0]", &mut faults);
    let fields: Vec<_> =
        faults.iter().filter_map(|fault| fault.strip_prefix("webhooks[0].")?.split(':').next()).collect();
    assert_eq!(fields, ["rules[0].apiVersions", "rules[0].operations", "rules[0].scope", "matchPolicy"]);
}
