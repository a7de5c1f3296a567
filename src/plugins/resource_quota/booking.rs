//! Books a request in the ledger of `--store`.

use super::charges::Usage;
use crate::admission::{Attributes, Charge, Context, Operation, Status, Undecided, Verdict};
use crate::api::quota::{Evaluator, Quota};
use crate::object::Text;
use crate::state::database::{self, Amounts, Charged, Ledger, LedgerError, StoreError};

/// Replaces the charges of the ledger's quotas with what was really booked: for a retry, nothing.
pub(super) async fn book(
    ledger: &Ledger,
    request: &Attributes,
    evaluator: &Evaluator<'_>,
    usages: &[Usage<'_>],
    context: &mut Context,
) -> Verdict {
    let usages: Vec<_> = usages.iter().filter(|usage| Ledger::counts(usage.quota)).collect();
    let mut before = Amounts::default();
    let mut after = Amounts::default();
    for usage in &usages {
        before.add_for(usage.quota.name(), &usage.before);
        after.add_for(usage.quota.name(), &usage.after);
    }
    // What the ledger cannot be concerned with does not depend on the store being up.
    let usage = match request.operation {
        Operation::Create if !after.is_empty() => database::Usage::Create(after),
        Operation::Update if before != after => database::Usage::Update { before, after },
        Operation::Delete if may_have_paid(ledger, request, evaluator, &usages) => {
            database::Usage::Delete(if request.old_object.is_null() { Amounts::default() } else { before })
        }
        _ => return Ok(()),
    };
    let booking = database::Request {
        namespace: request.namespace.clone(),
        resource: request.resource.qualified().into(),
        name: name_of(request, context),
        usage,
        quotas: usages.iter().map(|usage| usage.quota.clone()).collect(),
        is_binding: request.subresource != "status",
    };
    let Charged { change, pending } = match ledger.charge(booking).await {
        Ok(charged) => charged,
        Err(LedgerError::Exceeded(excess)) => return Err(Status::forbidden(request, excess).into()),
        Err(LedgerError::Store(StoreError::Invalid(cause))) => {
            return Err(Undecided::invalid("name", cause).into());
        }
        // The cause is in the log. It names hosts and files, which are not for the API's users.
        Err(LedgerError::Store(_)) => {
            return Err(Status::internal("failed to charge quota: the store cannot be written").into());
        }
    };
    context.pending_charge = pending;
    for name in usages.iter().map(|usage| usage.quota.name()) {
        context.charges.retain(|charge| charge.quota != name);
        let amounts = change.of(name);
        if !amounts.is_empty() {
            context.charges.push(Charge {
                namespace: request.namespace.clone(),
                quota: name.into(),
                amounts,
            });
        }
    }
    Ok(())
}

/// The quota that an object was charged to may be gone by now, while its account is still there.
fn may_have_paid(ledger: &Ledger, request: &Attributes, evaluator: &Evaluator, usages: &[&Usage]) -> bool {
    let is_limited = |usage: &&Usage| usage.quota.compiled::<Quota>().names_of(evaluator).next().is_some();
    !request.name.is_empty()
        && (usages.iter().any(is_limited)
            || ledger.has_booked(&request.namespace, |limit| evaluator.measures(limit)))
}

/// A mutator may have named the object. A generated name is only for validators, and the API will choose another.
fn name_of(request: &Attributes, context: &Context) -> Text {
    match request.operation {
        Operation::Create if context.is_name_generated => Text::default(),
        Operation::Create => request.object.name().into(),
        _ => request.name.clone(),
    }
}
