//! LimitPodHardAntiAffinityTopology: keeps a Pod from claiming more than a node, such as a zone, against other Pods.

use std::collections::BTreeSet;

use async_trait::async_trait;

use super::Registration;
use crate::admission::{Attributes, Context, Operation, Plugin, Status, Target, Validating, Verdict};

const HOSTNAME: &str = "kubernetes.io/hostname";

pub(super) fn registration() -> Registration {
    Registration::validating("LimitPodHardAntiAffinityTopology", |_| Ok(LimitPodHardAntiAffinityTopology))
        .off_by_default()
}

struct LimitPodHardAntiAffinityTopology;

impl Plugin for LimitPodHardAntiAffinityTopology {
    fn handles(&self, operation: Operation) -> bool {
        matches!(operation, Operation::Create | Operation::Update)
    }

    fn covers(&self, target: &Target) -> bool {
        target.is("", "pods")
    }
}

#[async_trait]
impl Validating for LimitPodHardAntiAffinityTopology {
    async fn validate(&self, request: &Attributes, context: &mut Context) -> Verdict {
        let anti_affinity = &request.object["spec"]["affinity"]["podAntiAffinity"];
        let terms = anti_affinity["requiredDuringSchedulingIgnoredDuringExecution"].items().iter();
        let mut reported = BTreeSet::new();
        for key in terms.map(|term| term["topologyKey"].text()).filter(|key| *key != HOSTNAME) {
            if reported.insert(key) {
                let cause = format!(
                    "affinity.PodAntiAffinity.RequiredDuringScheduling has TopologyKey {key} but only key {HOSTNAME} is allowed"
                );
                context.deny("", Status::forbidden(request, cause))?;
            }
        }
        Ok(())
    }
}
