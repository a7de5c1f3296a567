//! Which quotas a request falls under, and how much more it would use of each.

use std::sync::Arc;

use super::demand::Demand;
use crate::admission::{Attributes, Operation};
use crate::api::quota::{Evaluator, Quota};
use crate::api::resources::ResourceList;
use crate::object::Text;
use crate::state::Stored;

pub(super) struct Assessment {
    /// All that the new object counts for.
    pub(super) usage: ResourceList,
    /// One for each quota that applies, even if it comes to nothing.
    pub(super) demands: Vec<Demand>,
    /// Whether the request uses more of anything.
    pub(super) consumes: bool,
}

impl Assessment {
    /// The error is the cause of a denial: the request cannot be measured as a quota needs.
    pub(super) fn of(
        request: &Attributes,
        evaluator: &Evaluator,
        quotas: &[Arc<Stored>],
    ) -> Result<Self, String> {
        let mut applicable = Vec::new();
        for stored in quotas {
            let quota = stored.compiled::<Quota>();
            if !quota.applies_to(evaluator, &request.object) {
                continue;
            }
            let names = quota.names_of(evaluator);
            if let Some(omissions) = evaluator.omissions(&request.object, names.clone()) {
                return Err(format!("failed quota: {}: {omissions}", stored.name()));
            }
            if names.clone().any(|name| !quota.used.contains_key(name)) {
                return Err(format!(
                    "status unknown for quota: {}, resources: {}",
                    stored.name(),
                    listed(names)
                ));
            }
            applicable.push((stored, quota.clone()));
        }

        let usage = evaluator.usage(&request.object);
        let negative = usage.iter().filter(|(_, amount)| amount.sign() < 0).map(|(name, _)| name);
        if negative.clone().next().is_some() {
            return Err(format!("quota usage is negative for resource(s): {}", listed(negative)));
        }
        let old_object =
            Some(&request.old_object).filter(|old| request.operation == Operation::Update && !old.is_null());
        let old_usage = old_object.map(|old| evaluator.usage(old));
        let demands: Vec<_> = (applicable.into_iter())
            .map(|(stored, quota)| {
                // An object that moves into a quota's scope has paid it nothing yet.
                let paid = old_usage.as_ref().filter(|_| quota.applies_to(evaluator, &request.old_object));
                Demand {
                    quota: stored.clone(),
                    amounts: growth(&usage, paid),
                    binding: request.subresource != "status",
                }
            })
            .collect();
        let consumes = match demands.as_slice() {
            [] => !growth(&usage, old_usage.as_ref()).is_empty(),
            demands => demands.iter().any(|demand| !demand.amounts.is_empty()),
        };
        Ok(Self { usage, demands, consumes })
    }
}

/// What is above zero of `usage` less `paid`. Giving back is the quota controller's job.
fn growth(usage: &ResourceList, paid: Option<&ResourceList>) -> ResourceList {
    let growth = usage.iter().map(|(name, amount)| {
        (name.clone(), paid.and_then(|paid| paid.get(name)).map_or(*amount, |paid| *amount - *paid))
    });
    growth.filter(|(_, amount)| amount.sign() > 0).collect()
}

pub(super) fn listed<'a>(names: impl Iterator<Item = &'a Text>) -> String {
    names.map(Text::as_str).collect::<Vec<_>>().join(",")
}
