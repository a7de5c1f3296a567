//! NodeRestriction: a kubelet may write only what belongs to its own Node and to the Pods that run there.

mod certificates;
mod claims;
mod drivers;
mod nodes;
mod pods;
mod references;
mod tokens;

use std::fmt::Display;
use std::sync::Arc;

use async_trait::async_trait;

use self::certificates::PodCertificates;
use self::tokens::Audiences;
use super::Registration;
use super::certificates::{GROUP as CERTIFICATES, REQUESTS};
use crate::admission::{Attributes, Context, Mutating, Operation, Plugin, Status, Verdict};
use crate::object::{UserInfo, Value, quote};
use crate::state::kind::{NODE, POD};
use crate::state::{Reader, Store, Stored};

const USER_PREFIX: &str = "system:node:";
const LEASE_NAMESPACE: &str = "kube-node-lease";

pub(super) fn registration() -> Registration {
    Registration::mutating("NodeRestriction", |setup| {
        Ok(NodeRestriction {
            pods: setup.reader_of(POD, &["spec.nodeName"]),
            nodes: setup.reader_of(NODE, &[]),
            audiences: setup.gate("ServiceAccountNodeAudienceRestriction").then(|| Audiences::new(setup)),
            pod_certificates: setup.gate("PodCertificateRequest").then(|| PodCertificates::new(setup)),
            any_common_name: setup.gate("AllowInsecureKubeletCertificateSigningRequests"),
        })
    })
    .off_by_default()
}

struct NodeRestriction {
    pods: Reader,
    nodes: Reader,
    audiences: Option<Audiences>,
    pod_certificates: Option<PodCertificates>,
    any_common_name: bool,
}

/// One request of a kubelet.
struct Kubelet<'a> {
    node: &'a str,
    request: &'a Attributes,
    plugin: &'a NodeRestriction,
    store: &'a Store,
}

impl Kubelet<'_> {
    async fn judge(&self) -> Verdict {
        let Attributes { resource, subresource, operation, .. } = self.request;
        let creates = *operation == Operation::Create;
        match (resource.group.as_str(), resource.resource.as_str()) {
            ("", "pods") => pods::check(self),
            ("", "nodes") => nodes::check(self),
            ("", "persistentvolumeclaims") => claims::check(self),
            ("", "serviceaccounts") if creates && subresource == "token" => tokens::check(self).await,
            (CERTIFICATES, REQUESTS) if creates => certificates::check_own(self),
            (CERTIFICATES, "podcertificaterequests") => certificates::check_for_pod(self).await,
            ("coordination.k8s.io", "leases") if self.request.namespace != LEASE_NAMESPACE => self
                .refuse(format_args!("can only access leases in the \"{LEASE_NAMESPACE}\" system namespace")),
            ("coordination.k8s.io", "leases") => self.check_namesake("node lease"),
            ("storage.k8s.io", "csinodes") => self.check_namesake("CSINode"),
            ("resource.k8s.io", "resourceslices") => self.check_resource_slice(),
            _ => Ok(()),
        }
    }

    fn check_namesake(&self, what: &str) -> Verdict {
        let name = match self.request.operation {
            Operation::Create => self.request.object.name(),
            _ => &self.request.name,
        };
        let cause = format_args!("can only access {what} with the same name as the requesting node");
        self.require(name == self.node, cause)
    }

    /// Updates are left to the authorizer, since a slice cannot move to another node.
    fn check_resource_slice(&self) -> Verdict {
        let (verb, slice) = match self.request.operation {
            Operation::Create => ("create", &self.request.object),
            Operation::Delete => ("delete", &self.request.old_object),
            Operation::Update | Operation::Connect => return Ok(()),
        };
        let cause =
            format_args!("can only {verb} ResourceSlice with the same NodeName as the requesting node");
        self.require(self.hosts(slice), cause)
    }

    fn hosts(&self, object: &Value) -> bool {
        object["spec"]["nodeName"].text() == self.node
    }

    /// A Pod of the request's namespace.
    fn pod(&self, name: &str) -> Result<Arc<Stored>, Status> {
        let found = self.plugin.pods.get(self.store, &self.request.namespace, name);
        found.ok_or_else(|| Status::not_found("", "pod", name))
    }

    fn own_node(&self) -> Result<Arc<Stored>, Status> {
        self.plugin
            .nodes
            .get(self.store, "", self.node)
            .ok_or_else(|| Status::not_found("", "node", self.node))
    }

    fn refuse(&self, cause: impl Display) -> Verdict {
        Err(Status::forbidden(self.request, cause).into())
    }

    fn require(&self, holds: bool, cause: impl Display) -> Verdict {
        if holds { Ok(()) } else { self.refuse(cause) }
    }

    /// The same, for a denial that reads `node "NAME" RULE`.
    fn rule(&self, holds: bool, rule: impl Display) -> Verdict {
        self.require(holds, format_args!("node {} {rule}", quote(self.node)))
    }

    fn expect_operation(&self, expected: Operation) -> Verdict {
        let operation = self.request.operation;
        self.require(operation == expected, format_args!("unexpected operation \"{operation}\""))
    }
}

fn node_name(user: &UserInfo) -> Option<&str> {
    user.username
        .strip_prefix(USER_PREFIX)
        .filter(|_| user.groups.iter().any(|group| group == "system:nodes"))
}

/// It covers every resource, because a kubelet without a node name is refused everything.
impl Plugin for NodeRestriction {
    fn handles(&self, operation: Operation) -> bool {
        operation != Operation::Connect
    }
}

#[async_trait]
impl Mutating for NodeRestriction {
    async fn admit(&self, request: &mut Attributes, context: &mut Context) -> Verdict {
        let Some(node) = node_name(&request.user) else { return Ok(()) };
        let kubelet = Kubelet { node, request, plugin: self, store: context.store() };
        kubelet.require(
            !node.is_empty(),
            format_args!("could not determine node from user \"{USER_PREFIX}\""),
        )?;
        kubelet.judge().await
    }
}
