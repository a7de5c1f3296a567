//! ResourceQuota: refuses what would take a namespace past a quota's limits, and what `limitedResources` allows
//! only under a quota. With `--charge-quota` it also adds what it admits to the quota's status in the cluster, or to
//! the ledger of `--store`.

mod assess;
mod booking;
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
use self::demand::Demand;
use self::ledger::{ChargeError, Ledger};
use self::limited::Limited;
use super::{Registration, Setup, SetupError};
use crate::admission::{
    Attributes, Context, Operation, Plugin, Rejection, Status, Target, Undecided, Validating, Verdict,
};
use crate::api::quota::{Evaluator, Measure, Quota};
use crate::api::resources::ResourceList;
use crate::object::Text;
use crate::state::{Compiled, Derived, Kind, Origin, Reader, Store, database};

pub(super) fn registration() -> Registration {
    Registration::validating("ResourceQuota", |setup| {
        Ok(ResourceQuota {
            quotas: setup.compiled::<Quota>(),
            limited: Limited::configured(setup)?,
            claim_owners: ClaimOwners::new(setup),
            ledger: ledger(setup)?,
            store_ledger: setup.shared.ledger().cloned(),
            may_write: setup.may_write,
        })
    })
}

fn ledger(setup: &Setup) -> Result<Option<Arc<Ledger>>, SetupError> {
    if !(setup.shared.settings.charge_quota && setup.may_write) {
        return Ok(None);
    }
    let cluster = setup.shared.state.live();
    if cluster.is_none() && setup.shared.database.is_none() {
        let missing = "a cluster for --charge-quota: give --kubeconfig or --in-cluster, or else --store";
        return Err(SetupError::Missing(missing.into()));
    }
    Ok(cluster.cloned().map(Ledger::new))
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
    /// Charges the cluster's quotas.
    ledger: Option<Arc<Ledger>>,
    /// Has the usage of all others, but for those of a request's context.
    store_ledger: Option<Arc<database::Ledger>>,
    may_write: bool,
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
        let is_limited = || {
            store.has_pushed(&Quota::KIND.key)
                || store.derived::<LimitedNames>().0.iter().any(|name| evaluator.measures(name))
        };
        store.may_be_namespaced(target.resource)
            && match target.operation {
                // A delete only has work if it gives back.
                Operation::Delete => {
                    self.store_ledger.as_ref().is_some_and(|ledger| ledger.has_accounts() || is_limited())
                }
                _ => self.limited.concerns(target.resource, evaluator.measure) || is_limited(),
            }
    }
}

#[async_trait]
impl Validating for ResourceQuota {
    async fn validate(&self, request: &Attributes, context: &mut Context) -> Verdict {
        let quotas = self.quotas.list(context.store(), &request.namespace);
        let is_delete = request.operation == Operation::Delete;
        if quotas.is_empty() && self.limited.is_empty() && !(is_delete && self.store_ledger.is_some()) {
            return Ok(());
        }
        let store = self.claim_owners.laid_over(context.store(), request).await?;
        let Some(evaluator) = evaluator_for(request, &store) else { return Ok(()) };
        let mut usage = ResourceList::new();
        let mut demands = Vec::new();
        if !is_delete {
            let assessment = Assessment::of(request, &evaluator, &quotas)
                .map_err(|cause| Status::forbidden(request, cause))?;
            if assessment.consumes {
                self.limited.require_cover(request, &evaluator, &assessment, &quotas)?;
                demands = assessment.demands;
            }
            usage = assessment.usage;
        }
        let usages = Usage::of_each(request, &evaluator, &usage, &quotas);
        context.charges = usages.iter().filter_map(Usage::charge).collect();
        if !self.check(request, &demands, context)? {
            return Ok(());
        }
        // This one first, since it can be undone.
        if let Some(ledger) = &self.store_ledger {
            Box::pin(booking::book(ledger, request, &evaluator, &usages, context)).await?;
        }
        let Some(ledger) = &self.ledger else { return Ok(()) };
        demands.retain(|demand| *demand.quota.origin() == Origin::Cluster);
        ledger.charge(&request.namespace, demands).await.map_err(|error| match error {
            ChargeError::Exceeded(excess) => Status::forbidden(request, excess).into(),
            ChargeError::Overloaded => Undecided::Unavailable(error.to_string()).into(),
            ChargeError::TimedOut | ChargeError::Failed { .. } => Status::internal(error).into(),
        })
    }
}

impl ResourceQuota {
    /// Holds the demands to their quotas, and returns whether the request is to be charged. The store's ledger
    /// checks its own quotas as it charges, since only it can tell a retry.
    fn check(
        &self,
        request: &Attributes,
        demands: &[Demand],
        context: &mut Context,
    ) -> Result<bool, Rejection> {
        let ledger_of =
            |demand: &Demand| self.store_ledger.as_ref().filter(|_| database::Ledger::counts(&demand.quota));
        for demand in demands.iter().filter(|demand| ledger_of(demand).is_none()) {
            if let Some(excess) = demand.excess_over(&demand.quota.compiled()) {
                context.deny(demand.quota.name(), Status::forbidden(request, excess))?;
            }
        }
        if self.may_write && !request.dry_run && context.denials().is_empty() {
            return Ok(true);
        }
        for (demand, ledger) in demands.iter().filter_map(|demand| Some((demand, ledger_of(demand)?))) {
            if let Some(excess) = demand.excess_beside(&demand.quota.compiled(), &ledger.used(&demand.quota))
            {
                context.deny(demand.quota.name(), Status::forbidden(request, excess))?;
            }
        }
        Ok(false)
    }
}
