//! State that comes with the request, and the charges that go back.

use serde_json::{Value, json};
use tonic::Code;

use crate::support::{Launch, Server, config_map, create, namespace, pod, policy, proto, quota};

fn with(context: &[Value], request: proto::Attributes) -> proto::Attributes {
    proto::Attributes { context: context.iter().map(Value::to_string).collect(), ..request }
}

fn charges(decision: &proto::Decision) -> Value {
    assert!(decision.allowed, "{decision:?}");
    decision.charges.iter().map(|charge| json!([charge.namespace, charge.quota, charge.amounts])).collect()
}

async fn error(server: &Server, request: proto::Attributes) -> (Code, String) {
    let status = server.try_review(request, proto::ReplyOptions::default()).await.unwrap_err();
    (status.code(), status.message().into())
}

#[tokio::test]
async fn a_request_brings_its_namespace_and_no_other_request_sees_it() {
    let server = Launch::new().start().await;
    // The Pod needs the ServiceAccount that comes with a Namespace.
    assert!(server.review(with(&[namespace("acme")], create(&pod("acme")))).await.allowed);
    assert_eq!(server.review(create(&pod("acme"))).await.status.unwrap().code, 404);
}

#[tokio::test]
async fn params_of_the_context_hide_those_of_the_state() {
    let plan = |open: &str| json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "plan"}, "data": {"open": open}});
    let param_kind = json!({"paramKind": {"apiVersion": "v1", "kind": "ConfigMap"}});
    let [policy, mut binding] = policy("plan", "params.data.open == 'yes'", param_kind);
    binding["spec"]["paramRef"] = json!({"name": "plan", "parameterNotFoundAction": "Deny"});
    let server = Launch::new().state(&[policy, binding, plan("no")]).start().await;
    assert!(server.review(with(&[plan("yes")], create(&config_map("default")))).await.allowed);
    assert!(!server.review(create(&config_map("default"))).await.allowed);
}

#[tokio::test]
async fn charges_tell_what_a_create_adds_and_an_update_or_delete_frees() {
    let server = Launch::new().start().await;
    let service = |ports: &[u16]| {
        let ports: Vec<_> =
            ports.iter().map(|port| json!({"name": format!("p{port}"), "port": port})).collect();
        json!({
            "apiVersion": "v1", "kind": "Service", "metadata": {"name": "web", "namespace": "acme"},
            "spec": {"type": "NodePort", "ports": ports},
        })
    };
    let mut plan = quota("acme", json!({"services": "2", "services.nodeports": "9", "pods": "1"}));
    // A gateway's own id does not make it a dump, which would have no limits in its status.
    plan["metadata"]["uid"] = "row-7".into();
    let review =
        async |plan: &Value, request| server.review(with(&[plan.clone(), namespace("acme")], request)).await;

    let created = review(&plan, create(&service(&[1, 2, 3]))).await;
    assert_eq!(charges(&created), json!([["acme", "plan", {"services": "1", "services.nodeports": "3"}]]));

    plan["status"] = json!({"used": {"services": "2", "services.nodeports": "3"}});
    let denied = review(&plan, create(&service(&[1]))).await;
    assert!(denied.status.unwrap().message.contains("exceeded quota: plan"));
    assert_eq!(denied.charges, []);

    let old_object = service(&[1, 2, 3]).to_string();
    let update = proto::Attributes {
        operation: proto::Operation::Update.into(),
        old_object,
        ..create(&service(&[1]))
    };
    assert_eq!(
        charges(&review(&plan, update.clone()).await),
        json!([["acme", "plan", {"services.nodeports": "-2"}]])
    );

    let delete =
        proto::Attributes { operation: proto::Operation::Delete.into(), object: String::new(), ..update };
    let freed = json!([["acme", "plan", {"services": "-1", "services.nodeports": "-3"}]]);
    assert_eq!(charges(&review(&plan, delete).await), freed);
}

#[tokio::test]
async fn a_bad_context_is_an_error_that_names_the_item() {
    let server = Launch::new().start().await;
    let request = create(&config_map("acme"));
    let [policy, binding] = policy("p", "true", json!({}));
    let of_kind = |version, kind| json!({"apiVersion": version, "kind": kind, "metadata": {"name": "x"}});
    let cases = [
        (policy, "a ValidatingAdmissionPolicy cannot come with a request"),
        (binding, "a ValidatingAdmissionPolicyBinding cannot"),
        (of_kind("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration"), "a MutatingWebhook"),
        (of_kind("apiextensions.k8s.io/v1", "CustomResourceDefinition"), "a CustomResourceDefinition cannot"),
        (of_kind("rbac.authorization.k8s.io/v1", "ClusterRoleBinding"), "a ClusterRoleBinding cannot"),
        (json!([]), "expected a JSON object, found"),
        (json!({"apiVersion": "v1", "kind": "Namespace"}), "metadata.name is missing"),
        (namespace("acme"), "another object has the same kind, namespace and name"),
        (quota("acme", json!({"order": "1"})), r#"spec.hard: "order" is no standard resource"#),
    ];
    for (object, cause) in cases {
        let (code, message) = error(&server, with(&[namespace("acme"), object], request.clone())).await;
        assert_eq!(code, Code::InvalidArgument);
        assert!(message.starts_with(&format!("context[1]: {cause}")), "{message}");
    }
    let cut_off = proto::Attributes { context: vec!["{".into()], ..request.clone() };
    assert!(error(&server, cut_off).await.1.starts_with("context[0]: invalid JSON"));
    let many = with(&vec![namespace("acme"); 257], request.clone());
    assert_eq!(error(&server, many).await.1, "context: 257 objects are more than the limit of 256");
    let large = with(&vec![json!({"data": "x".repeat(2 << 20)}); 2], request.clone());
    assert_eq!(error(&server, large).await.0, Code::ResourceExhausted);
    let waiting = proto::Attributes { min_revision: 1, ..request };
    assert_eq!(error(&server, waiting).await.1, "min_revision: this server has no --store");
}
