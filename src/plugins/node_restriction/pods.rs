//! A kubelet may create mirror Pods, and report on, evict and delete the Pods of its Node.

use super::Kubelet;
use super::references::first_reference;
use crate::admission::{Attributes, Operation, Verdict};
use crate::object::quote;
use crate::plugins::framework::pod::MIRROR_ANNOTATION;

pub(super) fn check(kubelet: &Kubelet) -> Verdict {
    let Attributes { operation, subresource, name, .. } = kubelet.request;
    match (subresource.as_str(), operation) {
        ("", Operation::Create) => check_mirror(kubelet),
        ("", Operation::Delete) => {
            let is_own = kubelet.hosts(&*kubelet.pod(name)?);
            kubelet.rule(is_own, "can only delete pods with spec.nodeName set to itself")
        }
        ("", _) => kubelet.refuse(format_args!(
            "unexpected operation \"{operation}\", node {} can only create and delete mirror pods",
            quote(kubelet.node)
        )),
        ("status", _) => check_status(kubelet),
        ("eviction", _) => {
            kubelet.expect_operation(Operation::Create)?;
            let is_own = kubelet.hosts(&*kubelet.pod(name)?);
            let cause =
                format_args!("node {} can only evict pods with spec.nodeName set to itself", kubelet.node);
            kubelet.require(is_own, cause)
        }
        (other, _) => kubelet.refuse(format_args!(
            "unexpected pod subresource {}, only 'status' and 'eviction' are allowed",
            quote(other)
        )),
    }
}

fn check_mirror(kubelet: &Kubelet) -> Verdict {
    let pod = &kubelet.request.object;
    if pod.annotation(MIRROR_ANNOTATION).is_none() {
        return kubelet.refuse(format_args!(
            "pod does not have \"{MIRROR_ANNOTATION}\" annotation, node {} can only create mirror pods",
            quote(kubelet.node)
        ));
    }
    kubelet.rule(kubelet.hosts(pod), "can only create pods with spec.nodeName set to itself")?;
    check_owner(kubelet)?;
    // A node is authorized to read whatever its Pods refer to.
    match first_reference(&pod["spec"]) {
        Ok(None) => Ok(()),
        Ok(Some(resource)) => {
            kubelet.rule(false, format_args!("can not create pods that reference {resource}"))
        }
        Err(cause) => kubelet.refuse(format_args!("error checking mirror pod for API references: {cause}")),
    }
}

fn check_owner(kubelet: &Kubelet) -> Verdict {
    let needs =
        |holds, what| kubelet.rule(holds, format_args!("can only create pods with {what} set to itself"));
    let owner = match kubelet.request.object["metadata"]["ownerReferences"].items() {
        [owner] => owner,
        [] => return needs(false, "an owner reference"),
        _ => return needs(false, "a single owner reference"),
    };
    let identity = ["apiVersion", "kind", "name"].map(|field| owner[field].text());
    needs(identity == ["v1", "Node", kubelet.node], "an owner reference")?;
    needs(owner["controller"].is_true(), "a controller owner reference")?;
    kubelet.rule(
        !owner["blockOwnerDeletion"].is_true(),
        "must not set blockOwnerDeletion on an owner reference",
    )?;
    let node = kubelet.own_node()?;
    let (named, actual) = (owner["uid"].text(), node["metadata"]["uid"].text());
    kubelet.require(
        named == actual,
        format_args!("node {} UID mismatch: expected {named} got {actual}", kubelet.node),
    )
}

fn check_status(kubelet: &Kubelet) -> Verdict {
    kubelet.expect_operation(Operation::Update)?;
    let (pod, old) = (&kubelet.request.object, &kubelet.request.old_object);
    kubelet
        .rule(kubelet.hosts(old), "can only update pod status for pods with spec.nodeName set to itself")?;
    let fixed = [
        ("metadata", "labels", "labels through pod status"),
        // The spelling is Kubernetes'.
        ("status", "resourceClaimStatuses", "resource claim statues"),
        ("status", "extendedResourceClaimStatus", "extended resource claim status"),
    ];
    fixed.into_iter().try_for_each(|(part, field, what)| {
        kubelet.rule(pod[part][field] == old[part][field], format_args!("cannot update {what}"))
    })
}
