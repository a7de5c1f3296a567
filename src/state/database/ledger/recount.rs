//! Replaces a namespace's ledger with the usage of the objects that exist.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures::{StreamExt, TryStreamExt, stream};

use super::receipt::{Effect, Receipt};
use super::writer::{Operation, put};
use super::{Account, Amounts, Ledger, LedgerError};
use crate::api::quota::{Evaluator, Quota};
use crate::object::{GroupVersionKind, Quantity, Text, quote};
use crate::state::database::backend::{StoreError, Transaction, Write, blocking};
use crate::state::database::{batch, keys};
use crate::state::{Compiled, Store, Stored};

/// So many objects wait for their entries at once, which leaves room for requests.
const CONCURRENCY: usize = 120;

/// What each object uses, by resource and name.
type Objects = BTreeMap<(Text, Text), Amounts>;

impl Ledger {
    /// The totals are replaced in one commit, as unnamed usage. Each object then gets its entry out of that, so
    /// the totals are right whenever this stops.
    pub(crate) async fn recount(&self, namespace: Text, objects: Vec<String>) -> Result<(), LedgerError> {
        let store = self.mirror.state().store();
        let mut quotas = store.list(&Quota::KIND.key, &namespace);
        quotas.retain(|quota| Self::counts(quota));
        if quotas.is_empty() {
            let cause = format!("namespace: {} has no quota that the ledger counts", quote(&namespace));
            return Err(StoreError::Invalid(cause).into());
        }
        let mut used = Amounts::default();
        for quota in &quotas {
            let limits = quota.compiled::<Quota>();
            used.add_for(
                quota.name(),
                &limits.hard.keys().map(|name| (name.clone(), Quantity::default())).collect(),
            );
        }
        let within = namespace.clone();
        let objects = blocking(move || measure(&store, &within, &quotas, objects)).await?;
        objects.values().for_each(|amounts| used.add(amounts));
        let writes = vec![
            Write::DeleteFolder { folder: keys::entries_in(&namespace) },
            put(keys::account(&namespace), &Account::recounted(used)),
        ];
        self.backend.commit(vec![Transaction { guard: None, writes }]).await?;
        let mut adoptions = Vec::new();
        for ((resource, name), amounts) in objects.into_iter().filter(|(_, amounts)| !amounts.is_empty()) {
            let receipt =
                Receipt { namespace: namespace.clone(), resource, name, id: 0, effect: Effect::Claim };
            adoptions.push(self.submit(receipt, Operation::Adopt(amounts)));
        }
        stream::iter(adoptions).buffer_unordered(CONCURRENCY).try_collect::<Vec<_>>().await.map(drop)
    }
}

fn measure(
    store: &Store,
    namespace: &str,
    quotas: &[Arc<Stored>],
    objects: Vec<String>,
) -> Result<Objects, StoreError> {
    let catalog = store.catalog();
    let mut measured = Objects::new();
    for item in batch::read("objects", objects)? {
        if ![namespace, ""].contains(&item.object.namespace()) {
            return Err(item.refuse("it is in another namespace".into()));
        }
        let api_type = catalog.by_kind(&GroupVersionKind::of(&item.object));
        let api_type = api_type.ok_or_else(|| item.refuse("no built-in type or CRD has this kind".into()))?;
        let mut object = item.object.clone();
        api_type.normalize(&mut object).map_err(|error| item.refuse(error.to_string()))?;
        let Some(evaluator) = Evaluator::new(&api_type.resource, store) else { continue };
        let usage = evaluator.usage(&object);
        let mut amounts = Amounts::default();
        for quota in quotas {
            amounts.add_for(quota.name(), &quota.compiled::<Quota>().share_of(&evaluator, &object, &usage));
        }
        measured.insert((api_type.resource.qualified().into(), object.name().into()), amounts);
    }
    Ok(measured)
}
