//! PodGroupProtection: gives a new PodGroup the finalizer that keeps it while Pods belong to it.

use async_trait::async_trait;

use super::{GATE, GROUP};
use crate::admission::{Attributes, Context, Mutating, Operation, Plugin, Target, Verdict};
use crate::plugins::Registration;

const FINALIZER: &str = "scheduling.k8s.io/podgroup-protection";

pub(in crate::plugins) fn registration() -> Registration {
    Registration::mutating("PodGroupProtection", |setup| Ok(PodGroupProtection { enabled: setup.gate(GATE) }))
}

struct PodGroupProtection {
    enabled: bool,
}

impl Plugin for PodGroupProtection {
    fn handles(&self, operation: Operation) -> bool {
        operation == Operation::Create
    }

    fn covers(&self, target: &Target) -> bool {
        self.enabled && target.is(GROUP, "podgroups")
    }
}

#[async_trait]
impl Mutating for PodGroupProtection {
    async fn admit(&self, request: &mut Attributes, _: &mut Context) -> Verdict {
        if !request.object["metadata"]["finalizers"].items().iter().any(|known| known.text() == FINALIZER) {
            request.object["metadata"]["finalizers"].make_list().push(FINALIZER.into());
        }
        Ok(())
    }
}
