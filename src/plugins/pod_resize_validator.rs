//! PodResizeValidator: refuses a resize that the Pod's node could never carry out.

use async_trait::async_trait;

use super::Registration;
use super::framework::bound_pod;
use crate::admission::{Attributes, Context, Operation, Plugin, Status, Target, Validating, Verdict};
use crate::api::resources::{ResourceList, pod_requests, resource_list};
use crate::object::{Quantity, Value, quote};
use crate::state::Reader;
use crate::state::kind::NODE;

pub(super) fn registration() -> Registration {
    Registration::validating("PodResizeValidator", |setup| {
        Ok(PodResizeValidator { nodes: setup.reader_of(NODE, &["metadata.labels", "status.allocatable"]) })
    })
}

struct PodResizeValidator {
    nodes: Reader,
}

impl Plugin for PodResizeValidator {
    fn handles(&self, operation: Operation) -> bool {
        operation == Operation::Update
    }

    fn covers(&self, target: &Target) -> bool {
        target.resource.is("", "pods") && target.subresource == "resize"
    }
}

#[async_trait]
impl Validating for PodResizeValidator {
    async fn validate(&self, request: &Attributes, context: &mut Context) -> Verdict {
        if !bound_pod::changes_spec(request) {
            return Ok(());
        }
        let node = bound_pod::node(request, &self.nodes, context.store())?;
        let refuse = |reason, cause| Err(Status::forbidden(request, cause).with_cause(reason, "", "").into());
        if let Some(system) = node.labels()["kubernetes.io/os"].as_str().filter(|system| *system != "linux") {
            let (node, system) = (quote(node.name()), quote(system));
            let cause = format!("pod resize is only supported on linux nodes, node {node} is {system}");
            return refuse("UnsupportedPlatform", cause);
        }
        let shortages = shortages(&request.object, &node);
        if shortages.is_empty() {
            return Ok(());
        }
        refuse(
            "NodeCapacity",
            format!("node didn't have enough allocatable resources: {}", shortages.join("; ")),
        )
    }
}

fn shortages(pod: &Value, node: &Value) -> Vec<String> {
    let requests = pod_requests(&pod["spec"]);
    let allocatable = resource_list(&node["status"]["allocatable"]);
    let shortage = |name: &str, in_units: fn(&Quantity) -> i64| {
        let amount = |list: &ResourceList| list.get(name).copied().unwrap_or_default();
        let (wanted, room) = (amount(&requests), amount(&allocatable));
        (wanted > room)
            .then(|| format!("{name}, requested: {}, allocatable: {}", in_units(&wanted), in_units(&room)))
    };
    [shortage("cpu", Quantity::milli_value), shortage("memory", Quantity::value)]
        .into_iter()
        .flatten()
        .collect()
}
