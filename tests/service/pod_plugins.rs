//! What recordings do not hold of the Pod plugins: Status details, metrics, Handles and faulty configuration.

use serde_json::{Value, json};

use crate::support::{Launch, create, namespace, pod, proto};

const POD_SECURITY: [&str; 2] = ["pod-security.admission.config.k8s.io/v1", "PodSecurityConfiguration"];
const TOLERATIONS: [&str; 2] = ["podtolerationrestriction.admission.k8s.io/v1alpha1", "Configuration"];

fn configured(plugin: &str, [api_version, kind]: [&str; 2], mut configuration: Value) -> Launch {
    (configuration["apiVersion"], configuration["kind"]) = (json!(api_version), json!(kind));
    let file = json!({
        "apiVersion": "apiserver.config.k8s.io/v1", "kind": "AdmissionConfiguration",
        "plugins": [{"name": plugin, "configuration": configuration}],
    });
    (Launch::new().file("admission.json", file.to_string()))
        .flag("--admission-control-config-file=admission.json")
        .flag(format!("--enable-admission-plugins={plugin}"))
}

fn labelled(name: &str, labels: &[(&str, &str)]) -> Value {
    let mut namespace = namespace(name);
    for (key, value) in labels {
        namespace["metadata"]["labels"][format!("pod-security.kubernetes.io/{key}")] = json!(value);
    }
    namespace
}

#[tokio::test]
async fn a_bad_pod_security_label_is_a_cause_in_the_details() {
    let server = Launch::new().start().await;
    let status = server.review(create(&labelled("shop", &[("warn", "loud")]))).await.status.unwrap();
    let cause = json!({
        "reason": "FieldValueInvalid",
        "message": r#"Invalid value: "loud": must be one of privileged, baseline, restricted"#,
        "field": "metadata.labels[pod-security.kubernetes.io/warn]",
    });
    assert_eq!(
        serde_json::from_str::<Value>(&status.details).unwrap(),
        json!({"name": "shop", "kind": "Namespace", "causes": [cause]})
    );
}

#[tokio::test]
async fn pod_security_counts_evaluations_exemptions_and_errors() {
    let state = [
        labelled("strict", &[("enforce", "restricted"), ("enforce-version", "v1.99")]),
        labelled("broken", &[("audit", "loud"), ("warn", "restricted")]),
    ];
    let exemptions = json!({"exemptions": {"namespaces": ["kube-system"]}});
    let server = configured("PodSecurity", POD_SECURITY, exemptions).state(&state).start().await;
    for namespace in ["strict", "strict", "broken", "kube-system", "default"] {
        server.review(create(&pod(namespace))).await;
    }
    for (name, labels, expected) in [
        (
            "evaluations",
            r#"decision="deny" mode="enforce" policy_level="restricted" policy_version="future""#,
            2.0,
        ),
        (
            "evaluations",
            r#"decision="allow" mode="enforce" policy_level="privileged" policy_version="latest""#,
            2.0,
        ),
        ("evaluations", r#"decision="deny" mode="warn""#, 1.0),
        ("evaluations", r#"resource="pod" request_operation="create""#, 5.0),
        ("exemptions", r#"resource="pod""#, 1.0),
        ("errors", r#"fatal="false""#, 1.0),
    ] {
        let labels: Vec<_> = labels.split(' ').collect();
        let count = server.metric(&format!("pod_security_{name}_total"), &labels).await;
        assert_eq!(count, expected, "{name} {labels:?}");
    }
}

#[tokio::test]
async fn a_faulty_configuration_stops_start_up_and_names_the_field() {
    let security = |configuration| configured("PodSecurity", POD_SECURITY, configuration);
    let tolerations = |configuration| configured("PodTolerationRestriction", TOLERATIONS, configuration);
    for (launch, expected) in [
        (security(json!({"defaults": {"enforce": "strict"}})), "defaults.enforce: Invalid value"),
        (security(json!({"defaults": {"warn-version": "1.30"}})), "defaults.warn-version: Invalid value"),
        (security(json!({"defaults": {"enforced": "baseline"}})), "defaults.enforced: unknown field"),
        (security(json!({"exemptions": {"users": ["ann"]}})), "unknown field `users`"),
        (security(json!({"exemptions": {"usernames": [""]}})), "exemptions.usernames[0]: Invalid value"),
        (
            security(json!({"exemptions": {"namespaces": ["a", "a"]}})),
            "exemptions.namespaces[1]: Duplicate value",
        ),
        (configured("PodSecurity", TOLERATIONS, json!({})), "apiVersion: expected"),
        (tolerations(json!({"default": [{"value": "a"}]})), "default[0].operator: Invalid value"),
        (
            tolerations(json!({"whitelist": [{"key": "a", "tolerationSeconds": 1}]})),
            "whitelist[0].effect: Invalid",
        ),
    ] {
        let said = launch.refusal().await;
        assert!(said.contains("admission.json") && said.contains(expected), "{expected}: {said}");
    }
}

#[tokio::test]
async fn handles_follows_the_gate_the_nodes_and_the_default_class() {
    let node = json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "n"}});
    let class = json!({
        "apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "metadata": {"name": "usual"},
        "value": 1, "globalDefault": true,
    });
    let state = [node, class];
    for (gate, state, expected) in
        [(true, &state[..], [true, true]), (false, &state[..], [false, true]), (true, &[], [false, false])]
    {
        let launch = Launch::new().flag("--only-admission-plugins=PodTopologyLabels,Priority").state(state);
        let server = launch.flag(format!("--feature-gates=PodTopologyLabelsAdmission={gate}")).start().await;
        let targets = [("", "pods", "binding"), ("scheduling.k8s.io", "priorityclasses", "")];
        for ((group, resource, subresource), expected) in targets.into_iter().zip(expected) {
            let request = proto::HandlesRequest {
                operation: proto::Operation::Create.into(),
                resource: Some(proto::GroupVersionResource {
                    group: group.into(),
                    version: "v1".into(),
                    resource: resource.into(),
                }),
                subresource: subresource.into(),
            };
            let answer = server.client().handles(request).await.unwrap().into_inner();
            assert_eq!(answer.handles, expected, "{resource}, gate {gate}, {} objects", state.len());
        }
    }
}
