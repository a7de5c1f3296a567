//! LimitRanger: gives containers their namespace's default requests and limits, and holds containers, Pods and
//! claims to its bounds.

mod bounds;
mod range;
#[cfg(test)]
mod tests;

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use lru::LruCache;
use tokio::time::Instant;

use self::range::{LimitRange, Reach};
use super::Registration;
use crate::admission::{
    Attributes, Context, Mutating, Operation, Phase, Plugin, Rejection, Status, Target, Validating, Verdict,
};
use crate::object::{Growth, Text};
use crate::state::{Compiled, Reader, Store, Stored};

/// Most namespaces have no range, so the answer of a live read is kept: this long, and for this many.
const LIVE_ANSWER_LIFE: Duration = Duration::from_secs(30);
const LIVE_ANSWERS: NonZeroUsize = NonZeroUsize::new(10_000).unwrap();

pub(super) fn registration() -> Registration {
    Registration::both("LimitRanger", |setup| {
        Ok(LimitRanger::new(setup.compiled::<LimitRange>(), setup.gate("PodLevelResources")))
    })
}

type LiveAnswers = LruCache<Text, (Instant, Vec<Arc<Stored>>)>;

struct LimitRanger {
    ranges: Reader,
    pod_level_resources: bool,
    live_answers: Mutex<LiveAnswers>,
}

impl LimitRanger {
    fn new(ranges: Reader, pod_level_resources: bool) -> Self {
        Self { ranges, pod_level_resources, live_answers: Mutex::new(LruCache::sparse(LIVE_ANSWERS)) }
    }

    fn live_answers(&self) -> MutexGuard<'_, LiveAnswers> {
        self.live_answers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The ranges that apply to a request, by name.
    async fn ranges_for(&self, request: &Attributes, store: &Store) -> Result<Vec<Arc<Stored>>, Rejection> {
        // A finalizer must be removable from an object that a later range has put out of bounds.
        if !request.old_object["metadata"]["deletionTimestamp"].is_null() {
            return Ok(Vec::new());
        }
        let namespace = &request.namespace;
        let cached = self.ranges.list(store, namespace);
        if !cached.is_empty() || !self.ranges.can_lag() {
            return Ok(cached);
        }
        if let Some((read_at, ranges)) = self.live_answers().get(namespace)
            && read_at.elapsed() < LIVE_ANSWER_LIFE
        {
            return Ok(ranges.clone());
        }
        // Having no range is the usual case, so insisting on a live read would refuse most Pods in an outage.
        if self.ranges.is_cut_off() {
            return Ok(cached);
        }
        let ranges = self.ranges.list_live(namespace).await?;
        self.live_answers().put(namespace.clone(), (Instant::now(), ranges.clone()));
        Ok(ranges)
    }
}

impl Plugin for LimitRanger {
    fn handles(&self, operation: Operation) -> bool {
        matches!(operation, Operation::Create | Operation::Update)
    }

    fn covers(&self, target: &Target) -> bool {
        // Only a resize can change the resources of a Pod that exists.
        let subresource = if target.operation == Operation::Create { "" } else { "resize" };
        (target.resource.is("", "pods") && target.subresource == subresource)
            || (target.phase == Phase::Validate && target.is("", "persistentvolumeclaims"))
    }

    fn has_work(&self, target: &Target, store: &Store) -> bool {
        if store.has_pushed(&LimitRange::KIND.key) {
            return true;
        }
        let reach = store.derived::<Reach>();
        match target.phase {
            Phase::Admit => reach.has_defaults,
            Phase::Validate if target.resource.is("", "pods") => reach.bounds_pods,
            Phase::Validate => reach.bounds_claims,
        }
    }
}

#[async_trait]
impl Mutating for LimitRanger {
    async fn admit(&self, request: &mut Attributes, context: &mut Context) -> Verdict {
        let mut growth = Growth::new();
        for range in self.ranges_for(request, context.store()).await? {
            range.compiled::<LimitRange>().apply_defaults(&mut request.object, &mut growth)?;
        }
        Ok(())
    }
}

#[async_trait]
impl Validating for LimitRanger {
    async fn validate(&self, request: &Attributes, context: &mut Context) -> Verdict {
        for stored in self.ranges_for(request, context.store()).await? {
            let (range, spec) = (stored.compiled::<LimitRange>(), &request.object["spec"]);
            let breaches = if request.resource.is("", "pods") {
                range.check_pod(spec, self.pod_level_resources)
            } else {
                range.check_claim(spec)
            };
            if !breaches.is_empty() {
                context.deny(stored.name(), Status::forbidden(request, bounds::summary(breaches)))?;
            }
        }
        Ok(())
    }
}
