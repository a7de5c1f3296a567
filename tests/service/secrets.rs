//! No value of a Secret reaches a report, a log or an explanation, whoever quotes it and however.

use std::fs;

use serde_json::{Value, json};

use crate::support::{
    Launch, Server, WebhookServer, admitd, config_map, create, list, pod, policy, proto,
    webhook_configuration,
};

/// `hunter22-swordfish`, and the start of its base64, each cut shorter than a search could find.
const PIECES: [&str; 2] = ["hunte", "aHVud"];
const LEFT_OUT: &str = "left out, since it could quote a Secret";

fn secret() -> Value {
    json!({
        "apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s", "namespace": "default"},
        "stringData": {"password": "hunter22-swordfish"},
    })
}

fn on_secrets() -> Value {
    json!([{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["*"], "resources": ["secrets"]}])
}

/// A policy on ConfigMaps whose param is the Secret.
fn reading(name: &str, mut spec: Value) -> [Value; 2] {
    spec["paramKind"] = json!({"apiVersion": "v1", "kind": "Secret"});
    let [policy, mut binding] = policy(name, "true", spec);
    binding["spec"]["paramRef"] = json!({"name": "s", "parameterNotFoundAction": "Deny"});
    [policy, binding]
}

fn copying(path: &str) -> [Value; 2] {
    let patch = format!("[JSONPatch{{op: 'add', path: '{path}', value: {{'copy': params.data.password}}}}]");
    let mutations = json!([{"patchType": "JSONPatch", "jsonPatch": {"expression": patch}}]);
    let [mut policy, mut binding] = reading("copier", json!({"validations": null, "mutations": mutations}));
    policy["kind"] = "MutatingAdmissionPolicy".into();
    binding["kind"] = "MutatingAdmissionPolicyBinding".into();
    binding["spec"].as_object_mut().unwrap().remove("validationActions");
    for object in [&mut policy, &mut binding] {
        object["apiVersion"] = "admissionregistration.k8s.io/v1beta1".into();
    }
    [policy, binding]
}

fn has_piece(text: &str) -> bool {
    PIECES.iter().any(|piece| text.contains(piece))
}

/// What `check` says in every form but YAML, which is the objects themselves.
fn reports(state: &[Value], object: &Value, flags: &[&str]) -> String {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("state.json"), list(state)).unwrap();
    fs::write(folder.path().join("object.json"), object.to_string()).unwrap();
    let report = |format| {
        let mut command = admitd();
        command.current_dir(&folder).args([
            "check",
            "--explain",
            "--state=state.json",
            "object.json",
            format,
        ]);
        let output =
            command.arg("--feature-gates=MutatingAdmissionPolicy=true").args(flags).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    ["-otext", "-ojson", "-ojunit"].map(report).concat()
}

async fn logging(state: &[Value]) -> Server {
    let launch = Launch::new().state(state).flag("--feature-gates=MutatingAdmissionPolicy=true");
    launch.flag("--decision-log=log").flag("--log-level=info,admitd=debug").start().await
}

async fn explain(server: &Server, object: &Value) -> proto::Decision {
    let reply = proto::ReplyOptions { explain: true, ..Default::default() };
    server.try_review(create(object), reply).await.unwrap()
}

/// The decision log and the ordinary one, once the server has stopped.
async fn logs(mut server: Server) -> String {
    server.terminate();
    server.exit().await;
    fs::read_to_string(server.path("log")).unwrap() + &server.log()
}

#[tokio::test]
async fn a_param_that_a_policy_quotes_reaches_only_the_caller() {
    let validations = json!([{"expression": "{'a': true}[params.data.password]"}]);
    let annotations = json!([{"key": "k", "valueExpression": "string(params.data.password)"}]);
    let quoting = reading("quoter", json!({"validations": validations, "auditAnnotations": annotations}));
    let other = json!({"validations": [{"expression": "false", "messageExpression": "'no ' + object.kind"}]});
    let state = [&[secret()][..], &quoting, &policy("unrelated", "", other)].concat();

    let report = reports(&state, &config_map("default"), &[]);
    assert!(!has_piece(&report) && report.contains("quoter") && report.contains("no ConfigMap"), "{report}");
    assert!(has_piece(&reports(&state, &config_map("default"), &["--show-secret-messages"])));

    let server = logging(&state).await;
    let decision = explain(&server, &config_map("default")).await;
    assert!(has_piece(&decision.status.unwrap().message));
    assert!(!has_piece(&format!("{:?}", decision.steps)), "{:?}", decision.steps);
    let logs = logs(server).await;
    assert!(!has_piece(&logs) && logs.contains(r#""source":"quoter""#) && logs.contains(LEFT_OUT), "{logs}");
}

#[tokio::test]
async fn a_param_that_a_mutation_copies_is_masked_and_no_later_rule_quotes_it() {
    let later = json!({"validations": [{"expression": "false", "messageExpression": "object.data.copy"}]});
    let [later, mut warning] = policy("later", "", later);
    warning["spec"]["validationActions"] = json!(["Warn", "Audit"]);
    let state = [&[secret(), later, warning][..], &copying("/data")].concat();
    let mut object = config_map("default");
    object["metadata"]["labels"] = json!({"team": "stays-visible"});

    let report = reports(&state, &object, &[]);
    assert!(!has_piece(&report) && report.contains("stays-visible"), "{report}");

    let server = logging(&state).await;
    let decision = explain(&server, &object).await;
    assert!(has_piece(&decision.object) && has_piece(&decision.warnings[0]));
    assert!(!has_piece(&format!("{:?}", decision.steps)), "{:?}", decision.steps);
    let logs = logs(server).await;
    assert!(!has_piece(&logs) && logs.contains(r#""path":"/data","value":{"copy":"***"}"#), "{logs}");
}

#[test]
fn a_param_that_is_copied_into_a_workload_is_masked_in_its_pods() {
    let [mut copier, binding] = copying("/spec/template/metadata/annotations");
    copier["spec"]["matchConstraints"]["resourceRules"] = json!([{"apiGroups": ["apps"], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["deployments"]}]);
    let labels = json!({"app": "web"});
    let template = json!({"metadata": {"labels": labels}, "spec": pod("default")["spec"]});
    let deployment = json!({
        "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web", "namespace": "default"},
        "spec": {"selector": {"matchLabels": labels}, "template": template},
    });
    let report = reports(&[secret(), copier, binding], &deployment, &[]);
    assert!(!has_piece(&report) && report.contains(r#""kind": "Pod""#), "{report}");
    assert!(report.matches(r#""copy": "***""#).count() >= 3, "{report}");
}

#[tokio::test]
async fn no_part_of_a_webhooks_reply_about_a_secret_is_shown() {
    let hooks = WebhookServer::start().await;
    let hook = hooks.hook("a", json!({"rules": on_secrets()}));
    let server = logging(&[webhook_configuration("Mutating", &[hook])]).await;
    let replies = [
        json!({"allowed": false, "status": {"message": "starts with hunte"}}),
        json!({"allowed": false, "status": {"reason": "hunte"}}),
        json!({"warnings": ["hunte"], "auditAnnotations": {"seen": "hunte"}}),
        json!({"patch": [{"op": "add", "path": "/metadata/finalizers", "value": ["hunte"]}]}),
        json!({"patch": [{"op": "add", "path": "/type", "value": "hunte"}]}),
        json!({"patch": [{"op": "hunte", "path": "/hunte"}]}),
        json!({"uid": "hunte"}),
        json!({"httpStatus": 500}),
    ];
    for reply in &replies {
        hooks.script(json!({"a": [reply]}));
        let steps = format!("{:?}", explain(&server, &secret()).await.steps);
        assert!(!has_piece(&steps), "{reply}: {steps}");
    }
    let logs = logs(server).await;
    assert!(!has_piece(&logs), "{logs}");
    assert_eq!(logs.matches(r#""resource":{"#).count(), replies.len());
    // admitd's own words about a call stay.
    assert_eq!(logs.matches("the reply has status 500").count(), 2, "{logs}");
}

#[test]
fn a_value_is_masked_wherever_it_stands() {
    let values = json!({"password": "hunter22-swordfish"});
    let slips = [
        json!({"stringData": null, "stringdata": values}),
        json!({"stringData": null, "metadata": {"stringData": values}}),
        json!({"stringData": null, "metadata": {"annotations": values}}),
        json!({"apiVersion": "/v1"}),
    ];
    for slip in slips {
        let mut object = secret();
        json_patch::merge(&mut object, &slip);
        let report = reports(&[], &object, &[]);
        assert!(!has_piece(&report) && report.contains(r#""password": "***""#), "{slip}: {report}");
    }
}

#[test]
fn messages_that_cannot_quote_a_secret_stay() {
    let validations = json!([{"expression": "false", "message": "needs an owner"}]);
    let spec = json!({"matchConstraints": {"resourceRules": on_secrets()}, "validations": validations});
    assert!(reports(&policy("p", "", spec), &secret(), &[]).contains("denied request: needs an owner"));

    let mut homeless = secret();
    homeless["metadata"]["namespace"] = "gone".into();
    assert!(reports(&[], &homeless, &[]).contains(r#"namespaces "gone" not found"#));
}

#[tokio::test]
async fn a_large_secret_with_many_labels_does_not_stall_the_log() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut large = secret();
    large["stringData"]["large"] = (0..700_000).map(|_| random.alphanumeric()).collect::<String>().into();
    large["metadata"]["labels"] =
        (0..1000).map(|n| (format!("label-{n}"), "a-value-of-some-length")).collect();
    let server = logging(&[]).await;
    server.review(create(&large)).await;
    server.review(create(&config_map("default"))).await;
    // Lines that are not written within three seconds of the signal are lost.
    assert_eq!(logs(server).await.matches(r#""resource":{"#).count(), 2);
}
