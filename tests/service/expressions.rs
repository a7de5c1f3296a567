//! CEL beside the verdicts of policies: the rules of CRDs, warnings at load, and explanations.

use serde_json::{Value, json};

use crate::support::{Launch, admitd, config_map, create, pod, policy, proto};

fn definition(spec: Value) -> Value {
    let schema = json!({"type": "object", "properties": {"spec": spec}});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": "widgets.example.com"},
        "spec": {
            "group": "example.com", "scope": "Cluster", "names": {"kind": "Widget", "plural": "widgets"},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}}],
        },
    })
}

fn widget(spec: Value) -> Value {
    json!({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "w"}, "spec": spec})
}

#[tokio::test]
async fn a_costly_rule_is_run_to_its_end_or_to_its_limit() {
    let rule = json!({"rule": "self.all(a, self.exists_one(b, a == b))", "message": "a number repeats"});
    let numbers = json!({"type": "array", "items": {"type": "integer"}, "x-kubernetes-validations": [rule]});
    let server = Launch::new().flag("--validate=strict").state(&[definition(numbers)]).start().await;
    let message = async |numbers: Vec<i32>| {
        server.review(create(&widget(numbers.into()))).await.status.map(|status| status.message)
    };
    assert_eq!(message((0..200).collect()).await, None);
    assert!(message((0..200).chain([199]).collect()).await.unwrap().ends_with("a number repeats"));
    assert!(message((0..1000).collect()).await.unwrap().contains("call cost exceeds limit for rule"));
}

#[tokio::test]
async fn a_snapshot_without_rules_says_so() {
    for (generation, warnings) in [(None, 1), (Some(1), 0)] {
        let mut definition = definition(json!({"type": "string"}));
        definition["metadata"]["uid"] = "1".into();
        if let Some(generation) = generation {
            definition["metadata"]["generation"] = generation.into();
        }
        let server = Launch::new().flag("--validate=strict").state(&[definition]).start().await;
        let decision = server.review(create(&widget("a".into()))).await;
        assert_eq!(decision.warnings.iter().filter(|it| it.contains("admitd snapshot")).count(), warnings);
    }
}

#[tokio::test]
async fn slips_in_a_policy_are_warnings_at_load() {
    let rules = |resource| {
        let rule = json!({"apiGroups": ["apps"], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": [resource]});
        json!({"matchConstraints": {"resourceRules": [rule]}})
    };
    let [unbound, _] = policy("unbound", "true", json!({}));
    let state = [
        &policy("field", "object.spec.replica > 1", rules("deployments"))[..],
        &policy("types", "object.spec.replicas == '1'", rules("deployments")),
        &policy("resource", "true", rules("deployment")),
        &policy(
            "sound",
            "object.spec.template.spec.containers.all(c, has(c.resources.limits.cpu))",
            rules("deployments"),
        ),
        &[unbound],
    ];
    let server = Launch::new().state(&state.concat()).start().await;
    for warning in [
        "spec.validations[0].expression: apps/v1, Kind=Deployment: ERROR: <input>:1:12: undefined field 'replica'",
        "found no matching overload for '_==_' applied to '(int, string)'",
        "exists in these apiGroups; did you mean",
        "no binding names this policy",
    ] {
        server.wait_for_log(warning).await;
    }
    assert!(!server.log().contains("sound"), "{}", server.log());
    assert!(server.review(create(&config_map("default"))).await.allowed);
}

#[tokio::test]
async fn an_explanation_gives_the_values_but_not_a_secrets() {
    let rule =
        json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["*"]});
    let spec = json!({"matchConstraints": {"resourceRules": [rule]}});
    let server = Launch::new().state(&policy("p", "object.data.key == 'a'", spec)).start().await;
    for (kind, is_shown) in [("ConfigMap", true), ("Secret", false)] {
        let mut object = config_map("default");
        (object["kind"], object["data"]) = (kind.into(), json!({"key": "c2VjcmV0"}));
        let reply = proto::ReplyOptions { explain: true, ..Default::default() };
        let decision = server.try_review(create(&object), reply).await.unwrap();
        assert!(!decision.allowed);
        let details: String = decision.steps.iter().map(|step| step.detail.as_str()).collect();
        assert_eq!(details.contains(r#"object.data.key is "c2VjcmV0""#), is_shown, "{details}");
    }
}

#[test]
fn eval_sees_what_a_policy_would() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("pod.json"), pod("default").to_string()).unwrap();
    for (arguments, code, value) in [
        (&["1 + 2"][..], 0, "3"),
        (&["object.spec.serviceAccountName", "pod.json"], 0, r#""default""#),
        (&["[request.operation, namespaceObject.metadata.name]", "pod.json"], 0, r#"["CREATE","default"]"#),
        (
            &[
                "oldObject.metadata.name == params.metadata.name",
                "pod.json",
                "--old=pod.json",
                "--params=pod.json",
            ],
            0,
            "true",
        ),
        (&["object.spec.absent", "pod.json"], 1, ""),
        (&["1 +"], 2, ""),
    ] {
        let output = admitd().current_dir(folder.path()).arg("eval").args(arguments).output().unwrap();
        let printed = String::from_utf8_lossy(&output.stdout);
        assert_eq!((output.status.code(), printed.trim()), (Some(code), value), "{arguments:?}: {output:?}");
    }
}
