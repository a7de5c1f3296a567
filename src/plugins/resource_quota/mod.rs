//! ResourceQuota: refuses what would take a namespace past a quota's limits, and what `limitedResources` allows
//! only under a quota. With `--charge-quota` it also adds what it admits to the quota's status.

mod assess;
mod charges;
mod claim_owners;
mod demand;
mod ledger;
mod limited;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::sync::Arc;

use async_trait::async_trait;

use self::assess::Assessment;
use self::charges::Usage;
use self::claim_owners::ClaimOwners;
use self::ledger::{ChargeError, Ledger};
use self::limited::Limited;
use super::{Registration, Setup, SetupError};
use crate::admission::{
    Attributes, Context, Operation, Plugin, Status, Target, Undecided, Validating, Verdict,
};
use crate::api::quota::{Evaluator, Measure, Quota};
use crate::api::resources::ResourceList;
use crate::object::Text;
use crate::state::{Compiled, Derived, Kind, Origin, Reader, Store};

pub(super) fn registration() -> Registration {
    Registration::validating("ResourceQuota", |setup| {
        Ok(ResourceQuota {
            quotas: setup.compiled::<Quota>(),
            limited: Limited::configured(setup)?,
            claim_owners: ClaimOwners::new(setup),
            ledger: ledger(setup)?,
        })
    })
}

fn ledger(setup: &Setup) -> Result<Option<Arc<Ledger>>, SetupError> {
    if !(setup.shared.settings.charge_quota && setup.may_write) {
        return Ok(None);
    }
    let missing =
        || SetupError::Missing("a cluster for --charge-quota: give --kubeconfig or --in-cluster".into());
    Ok(Some(Ledger::new(setup.shared.state.live().ok_or_else(missing)?.clone())))
}

/// Whether requests of this class can change the usage of anything.
fn can_change_usage(operation: Operation, measure: Measure, subresource: &str) -> bool {
    match (operation, measure, subresource) {
        (Operation::Create | Operation::Delete, _, "") => true,
        (Operation::Update, Measure::Pods, "resize")
        | (Operation::Update, Measure::VolumeClaims, "status") => true,
        (Operation::Update, measure, "") => measure != Measure::CountOnly,
        _ => false,
    }
}

/// None if quotas have nothing to say about the request.
fn evaluator_for<'a>(request: &Attributes, store: &'a Store) -> Option<Evaluator<'a>> {
    Evaluator::new(&request.resource, store).filter(|evaluator| {
        let plain_update = request.operation == Operation::Update && request.subresource.is_empty();
        !request.namespace.is_empty()
            && can_change_usage(request.operation, evaluator.measure, &request.subresource)
            && (!plain_update || evaluator.minds_update(&request.object, &request.old_object))
    })
}

struct ResourceQuota {
    quotas: Reader,
    limited: Limited,
    claim_owners: ClaimOwners,
    ledger: Option<Arc<Ledger>>,
}

/// Every name that a quota of any namespace limits.
struct LimitedNames(BTreeSet<Text>);

impl Derived for LimitedNames {
    const SOURCES: &'static [Kind] = &[Quota::KIND];

    fn derive(store: &Store) -> Self {
        let mut names = BTreeSet::new();
        for quota in store.all(&Quota::KIND.key) {
            names.extend(quota.compiled::<Quota>().hard.keys().cloned());
        }
        Self(names)
    }
}

impl Plugin for ResourceQuota {
    fn handles(&self, operation: Operation) -> bool {
        operation != Operation::Connect
    }

    fn covers(&self, target: &Target) -> bool {
        Measure::of(target.resource)
            .is_some_and(|measure| can_change_usage(target.operation, measure, target.subresource))
    }

    fn has_work(&self, target: &Target, store: &Store) -> bool {
        let Some(evaluator) = Evaluator::new(target.resource, store) else { return false };
        // A delete is never refused. It only has charges to report.
        target.operation != Operation::Delete
            && store.may_be_namespaced(target.resource)
            && (self.limited.concerns(target.resource, evaluator.measure)
                || store.derived::<LimitedNames>().0.iter().any(|name| evaluator.measures(name)))
    }
}

#[async_trait]
impl Validating for ResourceQuota {
    async fn validate(&self, request: &Attributes, context: &mut Context) -> Verdict {
        let quotas = self.quotas.list(context.store(), &request.namespace);
        if quotas.is_empty() && self.limited.is_empty() {
            return Ok(());
        }
        let store = self.claim_owners.laid_over(context.store(), request).await?;
        let Some(evaluator) = evaluator_for(request, &store) else { return Ok(()) };
        let charges = |usage| {
            let usages = Usage::of_each(request, &evaluator, usage, &quotas);
            usages.iter().filter_map(Usage::charge).collect()
        };
        let nothing = ResourceList::new();
        if request.operation == Operation::Delete {
            context.charges = charges(&nothing);
            return Ok(());
        }
        let assessment = Assessment::of(request, &evaluator, &quotas)
            .map_err(|cause| Status::forbidden(request, cause))?;
        context.charges = charges(&assessment.usage);
        if !assessment.consumes {
            return Ok(());
        }
        self.limited.require_cover(request, &evaluator, &assessment, &quotas)?;

        let mut demands = assessment.demands;
        for demand in &demands {
            if let Some(excess) = demand.excess_over(&demand.quota.compiled()) {
                context.deny(demand.quota.name(), Status::forbidden(request, excess))?;
            }
        }
        let will_be_stored = !request.dry_run && context.denials().is_empty();
        let Some(ledger) = self.ledger.as_ref().filter(|_| will_be_stored) else { return Ok(()) };
        demands.retain(|demand| *demand.quota.origin() == Origin::Cluster);
        ledger.charge(&request.namespace, demands).await.map_err(|error| match error {
            ChargeError::Exceeded(excess) => Status::forbidden(request, excess).into(),
            ChargeError::Overloaded => Undecided::Unavailable(error.to_string()).into(),
            ChargeError::TimedOut | ChargeError::Failed { .. } => Status::internal(error).into(),
        })
    }
}
