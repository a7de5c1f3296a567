//! `staticManifestsDir`.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{
    Launch, Server, WebhookServer, config_map, create, eventually, list, policy, webhook_configuration,
};

const METRIC: &str = "apiserver_manifest_admission_config_controller";
const POLICIES: &str = "ValidatingAdmissionPolicy";
const WEBHOOKS: &str = "ValidatingAdmissionWebhook";

fn directory(objects: &[Value]) -> TempDir {
    let home = TempDir::new().unwrap();
    fs::write(home.path().join("rules.json"), list(objects)).unwrap();
    home
}

fn configured(plugin: &str, fields: Value) -> Launch {
    let kind = if plugin == WEBHOOKS {
        "WebhookAdmissionConfiguration".into()
    } else {
        format!("{plugin}Configuration")
    };
    let mut configuration = json!({"apiVersion": "apiserver.config.k8s.io/v1", "kind": kind});
    json_patch::merge(&mut configuration, &fields);
    let file = json!({
        "apiVersion": "apiserver.config.k8s.io/v1", "kind": "AdmissionConfiguration",
        "plugins": [{"name": plugin, "configuration": configuration}],
    });
    Launch::new()
        .file("admission.json", file.to_string())
        .flag("--admission-control-config-file=admission.json")
}

fn launch(plugin: &str, directory: &TempDir) -> Launch {
    configured(plugin, json!({"staticManifestsDir": directory.path()})).flag("--kubernetes-version=1.37")
}

fn on_everything() -> Value {
    json!([{"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["*"], "resources": ["*"]}])
}

fn denying_everything(name: &str) -> [Value; 2] {
    policy(name, "false", json!({"matchConstraints": {"resourceRules": on_everything()}}))
}

async fn denial(server: &Server, object: &Value) -> String {
    server.review(create(object)).await.status.map(|status| status.message).unwrap_or_default()
}

#[tokio::test]
async fn static_policies_come_first_and_alone_judge_policies() {
    let home = directory(&denying_everything("z.static.k8s.io"));
    let server = launch(POLICIES, &home).state(&denying_everything("a")).start().await;
    assert!(denial(&server, &config_map("default")).await.contains("'z.static.k8s.io'"));
    let [new_policy, _] = policy("new", "true", json!({}));
    assert!(denial(&server, &new_policy).await.contains("'z.static.k8s.io'"));
    let review =
        json!({"apiVersion": "authentication.k8s.io/v1", "kind": "TokenReview", "spec": {"token": "t"}});
    assert_eq!(denial(&server, &review).await, "");

    fs::remove_file(home.path().join("rules.json")).unwrap();
    eventually("no static policy", async || denial(&server, &new_policy).await.is_empty()).await;
    assert!(denial(&server, &config_map("default")).await.contains("'a'"));
}

#[tokio::test]
async fn a_binding_of_the_api_cannot_bind_a_static_policy() {
    let [policy, mut binding] = denying_everything("z.static.k8s.io");
    binding["metadata"]["name"] = "from-the-api".into();
    let home = directory(&[policy]);
    let server = launch(POLICIES, &home).state(&[binding]).start().await;
    assert_eq!(denial(&server, &config_map("default")).await, "");
}

#[tokio::test]
async fn static_webhooks_alone_see_webhook_configurations() {
    let hooks = WebhookServer::start().await;
    let on_all =
        |name| webhook_configuration("Validating", &[hooks.hook(name, json!({"rules": on_everything()}))]);
    let mut fixed = on_all("fixed");
    fixed["metadata"]["name"] = "z.static.k8s.io".into();
    let home = directory(&[fixed]);
    let server = launch(WEBHOOKS, &home).state(&[on_all("usual")]).start().await;
    assert_eq!(denial(&server, &on_all("new")).await, "");
    assert_eq!(hooks.counts(), json!({"fixed": 1}));
    assert_eq!(denial(&server, &config_map("default")).await, "");
    assert_eq!(hooks.counts(), json!({"fixed": 2, "usual": 1}));
}

#[tokio::test]
async fn a_bad_edit_keeps_the_last_good_set_and_both_are_counted() {
    let home = directory(&denying_everything("old.static.k8s.io"));
    let server = launch(POLICIES, &home).start().await;
    let loads = async |status: &str| {
        let labels = [r#"plugin="ValidatingAdmissionPolicy""#, &format!(r#"status="{status}""#)];
        server.metric(&format!("{METRIC}_automatic_reloads_total"), &labels).await
    };
    assert_eq!(loads("success").await, 1.0);
    fs::write(home.path().join("rules.json"), list(&denying_everything("no-suffix"))).unwrap();
    eventually("a failure", async || loads("failure").await > 0.0).await;
    assert!(denial(&server, &config_map("default")).await.contains("'old.static.k8s.io'"));

    fs::write(home.path().join("rules.json"), "# none\n").unwrap();
    // printf '# none\n\0' | sha256sum
    let hash = r#"hash="sha256:6213961c1725863810e2962f987c40e5a329a2a1c9e5da4ae3fc60f5b65a3a1f""#;
    eventually("the new hash", async || {
        server.metric(&format!("{METRIC}_last_config_info"), &[hash]).await == 1.0
    })
    .await;
    assert_eq!(server.metric(&format!("{METRIC}_last_config_info"), &[]).await, 1.0);
    assert_eq!(denial(&server, &config_map("default")).await, "");
}

#[tokio::test]
async fn a_manifest_that_breaks_a_rule_stops_the_start() {
    let good = denying_everything("a.static.k8s.io");
    let changed = |index: usize, patch: Value| {
        let mut objects = good.to_vec();
        json_patch::merge(&mut objects[index], &patch);
        objects
    };
    let by_service = json!({"clientConfig": {"url": null, "service": {"namespace": "a", "name": "b"}}});
    let mut hooks =
        webhook_configuration("Validating", &[WebhookServer::start().await.hook("a", by_service)]);
    hooks["metadata"]["name"] = "a.static.k8s.io".into();
    for (plugin, objects, cause) in [
        (POLICIES, denying_everything("a").into(), "must have a name ending with"),
        (POLICIES, [good.clone(), good.clone()].concat(), "duplicate name"),
        (POLICIES, vec![good[1].clone()], "does not exist in the manifest directory"),
        (
            POLICIES,
            changed(0, json!({"spec": {"paramKind": {"apiVersion": "v1", "kind": "ConfigMap"}}})),
            "spec.paramKind",
        ),
        (POLICIES, changed(1, json!({"spec": {"paramRef": {"name": "p"}}})), "spec.paramRef"),
        (POLICIES, changed(0, json!({"spec": {"validation": []}})), "spec.validation"),
        (
            POLICIES,
            changed(0, json!({"spec": {"validations": [{"expression": "1 +"}]}})),
            "spec.validations[0]",
        ),
        (
            POLICIES,
            changed(0, json!({"apiVersion": "admissionregistration.k8s.io/v1beta1"})),
            "expected Validating",
        ),
        (WEBHOOKS, good.to_vec(), "expected ValidatingWebhookConfiguration"),
        (WEBHOOKS, vec![hooks], "clientConfig.service is not supported"),
    ] {
        let refusal = launch(plugin, &directory(&objects)).refusal().await;
        assert!(refusal.contains("rules.json:") && refusal.contains(cause), "{cause}: {refusal}");
    }
}

#[tokio::test]
async fn a_directory_that_would_be_ignored_stops_the_start() {
    let home = directory(&[]);
    for (version, fields, cause) in [
        (
            "1.34",
            json!({"staticManifestsDir": home.path()}),
            "requires the ManifestBasedAdmissionControlConfig",
        ),
        (
            "1.36",
            json!({"staticManifestsDir": home.path()}),
            "requires the ManifestBasedAdmissionControlConfig",
        ),
        ("1.37", json!({"staticManifestsDir": "."}), "must be an absolute file path"),
        ("1.37", json!({"staticManifestsDir": home.path().join("rules.json")}), "must be a directory"),
        ("1.37", json!({"staticManifestDir": home.path()}), "unknown field"),
    ] {
        let refusal =
            configured(POLICIES, fields).flag(format!("--kubernetes-version={version}")).refusal().await;
        assert!(refusal.contains(cause), "{cause}: {refusal}");
    }
}
