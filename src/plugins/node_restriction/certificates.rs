//! A kubelet may ask for certificates in its own name, and in the names of the Pods that it runs.

use super::{Kubelet, POD, USER_PREFIX};
use crate::admission::{Attributes, Operation, Status, Verdict};
use crate::object::{Value, quote};
use crate::plugins::Setup;
use crate::plugins::certificates::Subject;
use crate::plugins::framework::pod::MIRROR_ANNOTATION;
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
}

impl PodCertificates {
    pub(super) fn new(setup: &Setup) -> Self {
        setup
            .reader_of(POD, &["metadata.annotations.kubernetes.io/config.mirror", "spec.serviceAccountName"]);
        Self { accounts: setup.reader_of(SERVICE_ACCOUNT, &[]) }
    }
}

/// What a stale cache could cause is a 500 and no 403, so that the kubelet tries again.
pub(super) fn check_for_pod(kubelet: &Kubelet) -> Verdict {
    let Some(PodCertificates { accounts }) = &kubelet.plugin.pod_certificates else {
        return kubelet.refuse("PodCertificateRequest feature gate is disabled");
    };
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
