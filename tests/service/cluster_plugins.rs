//! What no recording shows of the plugins for nodes, classes and certificates: `Handles`, feature gates, and
//! requests that kube-apiserver's own validation answers first.

use serde_json::{Value, json};

use crate::support::proto::{self, Operation};
use crate::support::{Launch, Server, create};

fn only(plugins: &str) -> Launch {
    Launch::new().flag(format!("--only-admission-plugins={plugins}"))
}

/// `endpoint` is `GROUP/RESOURCE/SUBRESOURCE`.
async fn handles(server: &Server, operation: Operation, endpoint: &str) -> bool {
    let [group, resource, subresource] =
        std::array::from_fn(|i| endpoint.split('/').nth(i).unwrap_or_default().into());
    let resource = Some(proto::GroupVersionResource { group, version: "v1".into(), resource });
    let request = proto::HandlesRequest { operation: operation.into(), resource, subresource };
    server.client().handles(request).await.unwrap().into_inner().handles
}

/// The message of the denial, or `""`.
async fn denial(server: &Server, attributes: proto::Attributes) -> String {
    server.review(attributes).await.status.unwrap_or_default().message
}

fn by_kubelet(object: &Value) -> proto::Attributes {
    let user = proto::UserInfo {
        username: "system:node:a".into(),
        groups: vec!["system:nodes".into()],
        ..Default::default()
    };
    proto::Attributes { user_info: Some(user), ..create(object) }
}

fn signing_request(signer: &str) -> Value {
    json!({
        "apiVersion": "certificates.k8s.io/v1", "kind": "CertificateSigningRequest", "metadata": {"name": "r"},
        "spec": {"signerName": signer, "request": "bm8gUEVN"},
    })
}

#[tokio::test]
async fn handles_follows_default_classes_and_gates() {
    let class = |api_version, kind, mark: &str, value| json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": "c", "annotations": {mark: value}}});
    let state = [
        class("storage.k8s.io/v1", "StorageClass", "storageclass.kubernetes.io/is-default-class", "true"),
        class("networking.k8s.io/v1", "IngressClass", "ingressclass.kubernetes.io/is-default-class", "false"),
    ];
    let plugins =
        "AlwaysAdmit,DefaultStorageClass,DefaultIngressClass,CertificateApproval,ClusterTrustBundleAttest";
    let server = only(plugins).state(&state).start().await;
    for (operation, endpoint, expected) in [
        (Operation::Create, "/persistentvolumeclaims", true),
        (Operation::Update, "/persistentvolumeclaims", false),
        (Operation::Create, "networking.k8s.io/ingresses", false),
        (Operation::Update, "certificates.k8s.io/certificatesigningrequests/approval", true),
        (Operation::Update, "certificates.k8s.io/certificatesigningrequests", false),
        (Operation::Create, "certificates.k8s.io/clustertrustbundles", false),
    ] {
        assert_eq!(handles(&server, operation, endpoint).await, expected, "{operation:?} {endpoint}");
    }
}

#[tokio::test]
async fn what_validation_would_refuse_first_is_refused() {
    let server = Launch::new().start().await;
    let claim = |size| {
        json!({
            "apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "c", "namespace": "default"},
            "spec": {"resources": {"requests": {"storage": size}}}, "status": {"phase": "Pending"},
        })
    };
    let (operation, old_object) = (Operation::Update.into(), claim("1Gi").to_string());
    let message = denial(&server, proto::Attributes { operation, old_object, ..create(&claim("2Gi")) }).await;
    assert!(message.ends_with("Only bound persistent volume claims can be expanded"), "{message}");

    let message = denial(&server, create(&signing_request("kubernetes.io/kube-apiserver-client"))).await;
    assert!(
        message.ends_with("failed to parse CSR: PEM block type must be CERTIFICATE REQUEST"),
        "{message}"
    );
}

#[tokio::test]
async fn node_restriction_follows_its_gates() {
    let object = |kind, namespace, uid| json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": "a", "namespace": namespace, "uid": uid}});
    let mut pod = object("Pod", "default", "p");
    pod["spec"] = json!({"nodeName": "a", "serviceAccountName": "a"});
    let state = [object("Node", "", "n"), object("ServiceAccount", "default", "s"), pod];
    let pod_certificate = by_kubelet(&json!({
        "apiVersion": "certificates.k8s.io/v1alpha1", "kind": "PodCertificateRequest",
        "metadata": {"name": "r", "namespace": "default"},
        "spec": {
            "nodeName": "a", "nodeUID": "n", "podName": "a", "podUID": "p",
            "serviceAccountName": "a", "serviceAccountUID": "s",
        },
    }));
    let token = proto::Attributes {
        resource: Some(proto::GroupVersionResource {
            group: String::new(),
            version: "v1".into(),
            resource: "serviceaccounts".into(),
        }),
        subresource: "token".into(),
        ..by_kubelet(&json!({
            "apiVersion": "authentication.k8s.io/v1", "kind": "TokenRequest",
            "metadata": {"name": "a", "namespace": "default"},
            "spec": {
                "audiences": ["vault"],
                "boundObjectRef": {"apiVersion": "v1", "kind": "Pod", "name": "a", "uid": "p"},
            },
        }))
    };
    let gates = "--feature-gates=PodCertificateRequest=true,ServiceAccountNodeAudienceRestriction=false,\
                 AllowInsecureKubeletCertificateSigningRequests=true";
    let strict = only("NodeRestriction").state(&state).start().await;
    let lenient = only("NodeRestriction").state(&state).flag(gates).start().await;
    for (request, cause) in [
        (pod_certificate, "PodCertificateRequest feature gate is disabled"),
        (token, "is not authorized to request tokens for this audience"),
        (by_kubelet(&signing_request("kubernetes.io/kubelet-serving")), "must be CERTIFICATE REQUEST"),
    ] {
        let message = denial(&strict, request.clone()).await;
        assert!(message.ends_with(cause), "{message}");
        assert_eq!(denial(&lenient, request).await, "");
    }
}
