//! PodTopologyLabels: copies a node's zone and region to a Pod that is bound to it, or created on it.
//! It acts only with the PodTopologyLabelsAdmission gate.

use async_trait::async_trait;

use super::Registration;
use crate::admission::{Attributes, Context, Mutating, Operation, Plugin, Target, Verdict};
use crate::state::kind::NODE;
use crate::state::{Reader, Store};

const LABELS: [&str; 2] = ["topology.kubernetes.io/region", "topology.kubernetes.io/zone"];

pub(super) fn registration() -> Registration {
    Registration::mutating("PodTopologyLabels", |setup| {
        let nodes =
            setup.gate("PodTopologyLabelsAdmission").then(|| setup.reader_of(NODE, &["metadata.labels"]));
        Ok(PodTopologyLabels { nodes })
    })
}

struct PodTopologyLabels {
    /// None while the gate is off, so that nodes are not watched.
    nodes: Option<Reader>,
}

impl Plugin for PodTopologyLabels {
    fn handles(&self, operation: Operation) -> bool {
        operation == Operation::Create
    }

    fn covers(&self, target: &Target) -> bool {
        self.nodes.is_some() && target.resource.is("", "pods") && matches!(target.subresource, "" | "binding")
    }

    fn has_work(&self, _: &Target, store: &Store) -> bool {
        self.nodes.as_ref().is_some_and(|nodes| nodes.has_any(store))
    }
}

#[async_trait]
impl Mutating for PodTopologyLabels {
    async fn admit(&self, request: &mut Attributes, context: &mut Context) -> Verdict {
        let object = &request.object;
        let name = match request.subresource.as_str() {
            "" => object["spec"]["nodeName"].text(),
            _ if object["target"]["kind"].text() == "Node" => object["target"]["name"].text(),
            _ => return Ok(()),
        };
        let Some(node) = self.nodes.as_ref().and_then(|nodes| nodes.get(context.store(), "", name)) else {
            return Ok(());
        };
        for key in LABELS {
            if let Some(value) = node.labels().member(key) {
                request.object["metadata"]["labels"][key] = value.clone();
            }
        }
        Ok(())
    }
}
