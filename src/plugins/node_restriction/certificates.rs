//! A kubelet may ask for certificates in its own name, and in the names of the Pods that it runs.

use std::sync::Arc;

use super::{Kubelet, POD, USER_PREFIX};
use crate::admission::{Attributes, Operation, Status, Verdict};
use crate::api::Behaviour;
use crate::authz::{Authorizer, Question};
use crate::object::{Value, quote};
use crate::plugins::Setup;
use crate::plugins::certificates::Subject;
use crate::plugins::framework::pod::{MIRROR_ANNOTATION, volume_projections};
use crate::state::Reader;
use crate::state::kind::SERVICE_ACCOUNT;

const KUBELET_SIGNERS: [&str; 2] =
    ["kubernetes.io/kubelet-serving", "kubernetes.io/kube-apiserver-client-kubelet"];

pub(super) fn check_own(kubelet: &Kubelet) -> Verdict {
    let Attributes { object, user, .. } = kubelet.request;
    if kubelet.plugin.any_common_name || !KUBELET_SIGNERS.contains(&object["spec"]["signerName"].text()) {
        return Ok(());
    }
    match Subject::of(object) {
        Ok(subject) => kubelet.require(
            subject.common_name == user.username,
            format_args!("can only create a node CSR with CN={USER_PREFIX}{}", kubelet.node),
        ),
        Err(error) => kubelet.refuse(format_args!("unable to parse csr: {error}")),
    }
}

pub(super) struct PodCertificates {
    accounts: Reader,
    /// Asked about a signer that the Pod does not mount. Without it, any signer will do.
    authorizer: Option<Arc<dyn Authorizer>>,
}

impl PodCertificates {
    pub(super) fn new(setup: &Setup) -> Self {
        setup
            .reader_of(POD, &["metadata.annotations.kubernetes.io/config.mirror", "spec.serviceAccountName"]);
        let mut authorizer = None;
        if setup.release().has(Behaviour::RestrictsCertificateSigners) {
            setup.reader_of(POD, &["spec.volumes"]);
            authorizer = Some(setup.authorizer());
        }
        Self { accounts: setup.reader_of(SERVICE_ACCOUNT, &[]), authorizer }
    }
}

pub(super) async fn check_for_pod(kubelet: &Kubelet<'_>) -> Verdict {
    let Some(PodCertificates { accounts, authorizer }) = &kubelet.plugin.pod_certificates else {
        return kubelet.refuse("PodCertificateRequest feature gate is disabled");
    };
    check_identities(kubelet, accounts)?;
    match authorizer {
        Some(authorizer) => check_signer(kubelet, authorizer.as_ref()).await,
        None => Ok(()),
    }
}

async fn check_signer(kubelet: &Kubelet<'_>, authorizer: &dyn Authorizer) -> Verdict {
    let Attributes { object, namespace, resource, user, .. } = kubelet.request;
    let signer = object["spec"]["signerName"].text();
    let pod = kubelet.pod(object["spec"]["podName"].text())?;
    if volume_projections(&pod["spec"])
        .any(|source| source["podCertificate"]["signerName"].as_str() == Some(signer))
    {
        return Ok(());
    }
    // The right is granted with the signer in the place of a resource, which can have no slash.
    let question = Question {
        resource: signer.replace('/', ":").into(),
        namespace: namespace.clone(),
        name: object["spec"]["serviceAccountName"].to_text(),
        ..Question::new(user, "request-serviceaccounts-podcertificate-signer", resource)
    };
    let answer = authorizer.authorize(kubelet.store, &question).await;
    let signer = quote(signer);
    match answer.error {
        _ if answer.allowed => Ok(()),
        Some(error) => kubelet.refuse(format!(
            "error authorizing {} to request podcertificaterequests for signer {signer}: {error}",
            user.username
        )),
        None => kubelet.refuse(format!(
            "pod {} does not mount a podCertificate projected volume for signer {signer}",
            quote(&format!("{namespace}/{}", pod.name()))
        )),
    }
}

/// What a stale cache could cause is a 500 and no 403, so that the kubelet tries again.
fn check_identities(kubelet: &Kubelet, accounts: &Reader) -> Verdict {
    let Attributes { operation, subresource, namespace, object, .. } = kubelet.request;
    kubelet.require(*operation == Operation::Create, format_args!("unexpected operation {operation}"))?;
    kubelet.require(subresource.is_empty(), format_args!("unexpected subresource {subresource}"))?;

    let asked = |field| object["spec"][field].text();
    let in_namespace = |field| format!("{namespace}/{}", asked(field));
    let (node, pod_path) = (quote(kubelet.node), in_namespace("podName"));
    let missing = |what: &str, name: &str, status: Status| {
        let (name, cause) = (quote(name), status.message);
        Status::unclassified(format!(
            "while retrieving {what} {name} named in the PodCertificateRequest: {cause}"
        ))
    };
    let about_pod = format!("PodCertificateRequest for pod {}", quote(&pod_path));
    // The words are what stands before, between and after the two uids.
    let same_uid = |field, stored: &Value, [before, between, after]: [&str; 3]| {
        let (named, actual) = (asked(field), stored["metadata"]["uid"].text());
        let stale = || format!("{about_pod} {before}{}{between}{}{after}", quote(named), quote(actual));
        if named == actual { Ok(()) } else { Err(Status::unclassified(stale())) }
    };

    let named = quote(asked("nodeName"));
    let cause =
        format_args!("PodCertificateRequest.Spec.NodeName={named}, which is not the requesting node {node}");
    kubelet.require(kubelet.hosts(object), cause)?;
    let own_node = kubelet.own_node().map_err(|status| missing("node", kubelet.node, status))?;
    same_uid("nodeUID", &own_node, ["names node UID ", ", inconsistent with the running node (", ")"])?;

    let pod = kubelet.pod(asked("podName")).map_err(|status| missing("pod", &pod_path, status))?;
    same_uid("podUID", &pod, ["contains pod UID (", ") which differs from running pod ", ""])?;
    let pod_name = quote(&pod_path);
    let cause =
        format_args!("pod {pod_name} is not running on node {node} named in the PodCertificateRequest");
    kubelet.require(kubelet.hosts(&pod), cause)?;
    kubelet.require(
        pod.annotation(MIRROR_ANNOTATION).is_none(),
        format_args!("pod {pod_name} is a mirror pod"),
    )?;

    let (name, of_pod) = (asked("serviceAccountName"), pod["spec"]["serviceAccountName"].text());
    if name != of_pod {
        return kubelet.refuse(format_args!(
            "{about_pod} contains serviceAccountName ({}) that differs from running pod ({})",
            quote(name),
            quote(of_pod)
        ));
    }
    let account = accounts.get(kubelet.store, namespace, name).ok_or_else(|| {
        missing(
            "service account",
            &in_namespace("serviceAccountName"),
            Status::not_found("", "serviceaccount", name),
        )
    })?;
    let words = ["names service account UID ", ", which differs from the running service account (", ")"];
    Ok(same_uid("serviceAccountUID", &account, words)?)
}
