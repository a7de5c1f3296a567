//! What a request adds to, or frees from, each quota, going by its object and its old one.

use std::sync::Arc;

use crate::admission::{Attributes, Charge, Operation};
use crate::api::quota::{Evaluator, Quota};
use crate::api::resources::{ResourceList, difference};
use crate::state::Stored;

/// What the request's objects use of one quota's limits.
pub(super) struct Usage<'a> {
    pub(super) quota: &'a Arc<Stored>,
    pub(super) before: ResourceList,
    pub(super) after: ResourceList,
}

impl<'a> Usage<'a> {
    /// `usage` is all that the new object counts for.
    pub(super) fn of_each(
        request: &Attributes,
        evaluator: &Evaluator,
        usage: &ResourceList,
        quotas: &'a [Arc<Stored>],
    ) -> Vec<Self> {
        let Attributes { operation, object, old_object, .. } = request;
        // A delete without its old object still frees one of the count.
        let old_usage = (*operation != Operation::Create).then(|| evaluator.usage(old_object));
        let of_quota = |stored: &'a Arc<Stored>| {
            let quota = stored.compiled::<Quota>();
            let is_scope_known = !old_object.is_null() || quota.scopes.is_empty();
            let before = old_usage.as_ref().filter(|_| is_scope_known);
            Self {
                quota: stored,
                before: before.map(|usage| quota.share_of(evaluator, old_object, usage)).unwrap_or_default(),
                after: quota.share_of(evaluator, object, usage),
            }
        };
        quotas.iter().map(of_quota).collect()
    }

    /// None if nothing changes.
    pub(super) fn charge(&self) -> Option<Charge> {
        let amounts = difference(&self.after, &self.before);
        let metadata = &self.quota["metadata"];
        (!amounts.is_empty()).then(|| Charge {
            namespace: metadata["namespace"].to_text(),
            quota: metadata["name"].to_text(),
            amounts,
        })
    }
}
