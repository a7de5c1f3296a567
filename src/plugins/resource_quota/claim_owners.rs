//! The Pod that has paid for a ResourceClaim's devices already. Few requests need one, so Pods and claims are not
//! watched, but read from the cluster for those requests.

use std::sync::Arc;

use crate::admission::Attributes;
use crate::api::quota::owning_pod;
use crate::plugins::Setup;
use crate::state::kind::{DEVICE_CLASS, POD, RESOURCE_CLAIM};
use crate::state::{Live, LiveError, Store};

#[derive(Default)]
pub(super) struct ClaimOwners {
    cluster: Option<Arc<dyn Live>>,
}

impl ClaimOwners {
    pub(super) fn new(setup: &Setup) -> Self {
        if !setup.gate("DRAExtendedResource") {
            return Self::default();
        }
        setup.reader_of(DEVICE_CLASS, &["spec.extendedResourceName"]);
        Self { cluster: setup.shared.state.live().cloned() }
    }

    /// The store, with the owner of the request's claim and the claims beside it.
    pub(super) async fn laid_over(
        &self,
        store: &Arc<Store>,
        request: &Attributes,
    ) -> Result<Arc<Store>, LiveError> {
        let is_claim = request.resource.is(&RESOURCE_CLAIM.key.group, &RESOURCE_CLAIM.resource);
        let (Some(cluster), true) = (&self.cluster, is_claim) else { return Ok(store.clone()) };
        let Some(owner) = owning_pod(&request.object) else { return Ok(store.clone()) };
        let layer = Store::over(store.clone());
        if let Some(pod) = cluster.get_untrimmed(&POD, &request.namespace, owner["name"].text()).await? {
            layer.insert(pod);
            for claim in cluster.list_untrimmed(&RESOURCE_CLAIM, &request.namespace).await? {
                layer.insert(claim);
            }
        }
        Ok(Arc::new(layer))
    }
}
