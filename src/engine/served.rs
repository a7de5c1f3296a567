//! Refuses a request for an API version that is not served, and warns of one that is deprecated.

use std::time::Duration;

use dashmap::DashMap;
use tokio::time::Instant;

use super::Validation;
use super::validation::refuse;
use crate::admission::{Attributes, Context, Status, Verdict};
use crate::api::ServedVersions;
use crate::object::GroupVersionResource;
use crate::state::{LiveError, State};

/// A cluster's answer changes only when kube-apiserver restarts with other flags.
const KEPT_FOR: Duration = Duration::from_secs(30);

pub(super) struct Served {
    versions: ServedVersions,
    /// What the cluster said, and when. It is only asked about built-in resources, so there are few.
    discovered: DashMap<GroupVersionResource, (Instant, bool)>,
}

impl Served {
    pub(super) fn new(versions: ServedVersions) -> Self {
        Self { versions, discovered: DashMap::new() }
    }

    /// False for most requests, which need not wait for [`Self::check`].
    pub(super) fn may_object_to(&self, resource: &GroupVersionResource) -> bool {
        !self.versions.is_usual(resource)
    }

    pub(super) async fn check(
        &self,
        mode: Validation,
        state: &State,
        request: &Attributes,
        context: &mut Context,
    ) -> Verdict {
        let resource = &request.resource;
        let is_known = match context.api_type() {
            Some(api_type) if api_type.is_custom() => return Ok(()),
            None if !self.versions.is_built_in_group(&resource.group) => return Ok(()),
            api_type => api_type.is_some(),
        };
        // A cluster may be newer than admitd, and so serve what admitd does not know.
        let is_served = self.versions.serves(resource)
            || if is_known { self.is_discovered(state, resource).await? } else { state.live().is_some() };
        if is_served {
            if let Some(warning) = self.versions.deprecation(resource) {
                context.warn(warning);
            }
            return Ok(());
        }
        let hint = if is_known { " by default; --runtime-config switches a version on" } else { "" };
        let message = format!(
            "the server could not find the requested resource: Kubernetes {} does not serve {} at {}{hint}",
            context.store().release().version(),
            resource.qualified(),
            resource.version,
        );
        if mode == Validation::Strict {
            return refuse(context, Status::new(404, "NotFound", message));
        }
        context.warn(message);
        Ok(())
    }

    async fn is_discovered(&self, state: &State, resource: &GroupVersionResource) -> Result<bool, LiveError> {
        let Some(cluster) = state.live() else { return Ok(false) };
        let known = self.discovered.get(resource).map(|entry| *entry);
        if let Some((_, is_served)) = known.filter(|(asked, _)| asked.elapsed() < KEPT_FOR) {
            return Ok(is_served);
        }
        let is_served = cluster.serves(resource).await?;
        self.discovered.insert(resource.clone(), (Instant::now(), is_served));
        Ok(is_served)
    }
}
