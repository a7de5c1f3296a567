//! NodeDeclaredFeatureValidator: refuses a change to a running Pod that needs a feature which its node does not
//! list in `status.declaredFeatures`. It acts only with the NodeDeclaredFeatures gate.

use async_trait::async_trait;

use super::Registration;
use super::framework::bound_pod;
use crate::admission::{Attributes, Context, Operation, Plugin, Status, Target, Validating, Verdict};
use crate::api::resources::resource_list;
use crate::api::{Behaviour, Release};
use crate::object::{Quantity, Value, quote};
use crate::state::Reader;
use crate::state::kind::NODE;

struct Feature {
    name: &'static str,
    exists_in: fn(&Release) -> bool,
    /// Takes the old Pod and the new one.
    is_needed: fn(&Value, &Value) -> bool,
}

/// By name, as a denial lists them. A node's other features matter only to the scheduler.
const FEATURES: [Feature; 4] = [
    Feature {
        name: "GuaranteedQoSPodCPUResize",
        exists_in: |release| !release.has(Behaviour::GuaranteedCpuResizeNeedsNoFeature),
        is_needed: resizes_guaranteed_cpu,
    },
    Feature { name: "InPlacePodLevelResourcesVerticalScaling", exists_in: |_| true, is_needed: resizes_pod },
    Feature {
        name: "InPlacePodVerticalScalingInitContainers",
        exists_in: |release| release.gate("InPlacePodVerticalScalingInitContainers"),
        is_needed: resizes_init_container,
    },
    Feature {
        name: "InPlacePodVerticalScalingMemoryBackedVolumes",
        exists_in: |release| release.gate("InPlacePodVerticalScalingMemoryBackedVolumes"),
        is_needed: resizes_memory_volume,
    },
];

pub(super) fn registration() -> Registration {
    Registration::validating("NodeDeclaredFeatureValidator", |setup| {
        let nodes =
            setup.gate("NodeDeclaredFeatures").then(|| setup.reader_of(NODE, &["status.declaredFeatures"]));
        let features = FEATURES.iter().filter(|feature| (feature.exists_in)(setup.release())).collect();
        Ok(NodeDeclaredFeatureValidator { nodes, features })
    })
}

struct NodeDeclaredFeatureValidator {
    /// None while the gate is off, so that nodes are not watched.
    nodes: Option<Reader>,
    features: Vec<&'static Feature>,
}

impl Plugin for NodeDeclaredFeatureValidator {
    fn handles(&self, operation: Operation) -> bool {
        operation == Operation::Update
    }

    fn covers(&self, target: &Target) -> bool {
        self.nodes.is_some() && target.resource.is("", "pods") && matches!(target.subresource, "" | "resize")
    }
}

#[async_trait]
impl Validating for NodeDeclaredFeatureValidator {
    async fn validate(&self, request: &Attributes, context: &mut Context) -> Verdict {
        let Some(nodes) = self.nodes.as_ref().filter(|_| bound_pod::changes_spec(request)) else {
            return Ok(());
        };
        let needed =
            self.features.iter().filter(|feature| (feature.is_needed)(&request.old_object, &request.object));
        let mut lacking: Vec<_> = needed.map(|feature| feature.name).collect();
        if lacking.is_empty() {
            return Ok(());
        }
        let node = bound_pod::node(request, nodes, context.store())?;
        lacking
            .retain(|name| !node["status"]["declaredFeatures"].items().iter().any(|has| has.text() == *name));
        if lacking.is_empty() {
            return Ok(());
        }
        let (features, node) = (lacking.join(", "), quote(node.name()));
        let cause = format!("pod update requires features {features} which are not available on node {node}");
        Err(Status::forbidden(request, cause).into())
    }
}

/// Each item of a list in the old spec, with the one at its place in the new.
fn pairs<'a>(old: &'a Value, new: &'a Value, list: &str) -> impl Iterator<Item = (&'a Value, &'a Value)> {
    old["spec"][list].items().iter().zip(new["spec"][list].items())
}

fn amounts_differ(old: &Value, new: &Value) -> bool {
    ["requests", "limits"]
        .iter()
        .any(|side| resource_list(&old["resources"][*side]) != resource_list(&new["resources"][*side]))
}

fn resizes_guaranteed_cpu(old: &Value, new: &Value) -> bool {
    let cpu = |container: &Value| {
        Quantity::from_value(&container["resources"]["requests"]["cpu"]).unwrap_or_default()
    };
    old["status"]["qosClass"].text() == "Guaranteed"
        && pairs(old, new, "containers").any(|(old, new)| cpu(old) != cpu(new))
}

fn resizes_pod(old: &Value, new: &Value) -> bool {
    let (old, new) = (&old["spec"], &new["spec"]);
    old["resources"].is_null() != new["resources"].is_null() || amounts_differ(old, new)
}

fn resizes_init_container(old: &Value, new: &Value) -> bool {
    pairs(old, new, "initContainers")
        .any(|(old, new)| old["restartPolicy"].text() != "Always" && amounts_differ(old, new))
}

fn resizes_memory_volume(old: &Value, new: &Value) -> bool {
    let size = |volume: &Value| Quantity::from_value(volume["emptyDir"].member("sizeLimit")?).ok();
    pairs(old, new, "volumes").any(|(old, new)| {
        old["name"] == new["name"]
            && new["emptyDir"]["medium"].text() == "Memory"
            && size(old).zip(size(new)).is_some_and(|(old, new)| old != new)
    })
}
