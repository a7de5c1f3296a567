//! NamespaceAutoProvision: makes the namespace of a create that is no dry run, if it is missing.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use async_trait::async_trait;

use super::Registration;
use crate::admission::{Attributes, Context, Mutating, Operation, Plugin, Status, Target, Verdict};
use crate::api::{Behaviour, Release};
use crate::object::{aggregate, quote, syntax};
use crate::state::files::complete::{add_implied, namespace};
use crate::state::kind::NAMESPACE;
use crate::state::{Reader, Store, WriteError};

/// The most namespaces that are made in memory.
const MAX_KEPT: usize = 10_000;

pub(super) fn registration() -> Registration {
    Registration::mutating("NamespaceAutoProvision", |setup| {
        let namespaces = setup.reader_of(NAMESPACE, &[]);
        let home = match (setup.may_write, namespaces.can_lag()) {
            (false, _) => Home::Request,
            (true, true) => Home::Cluster,
            (true, false) => {
                Home::Memory { base: setup.shared.state.base().clone(), kept: AtomicUsize::new(0) }
            }
        };
        Ok(NamespaceAutoProvision { namespaces, home })
    })
    .off_by_default()
}

struct NamespaceAutoProvision {
    namespaces: Reader,
    home: Home,
}

/// Where a new namespace goes.
enum Home {
    Cluster,
    /// Under the state's files, so that it outlasts a reload.
    Memory {
        base: Arc<Store>,
        kept: AtomicUsize,
    },
    /// Only the request that needs it sees it.
    Request,
}

/// What the API server says to a Namespace of this name, if it refuses it.
fn name_fault(name: &str, release: &Release) -> Option<String> {
    let fault = |rule| format!("metadata.name: Invalid value: {}: {rule}", quote(name));
    let label_fault = |rule| format!("metadata.labels: Invalid value: {}: {rule}", quote(name));
    let label_value = if release.has(Behaviour::LabelLimitsInBytes) {
        syntax::label_value_in_bytes
    } else {
        syntax::label_value
    };
    let of_name = syntax::dns1123_label(name).into_iter().map(fault);
    let faults: Vec<_> = of_name.chain(label_value(name).into_iter().map(label_fault)).collect();
    aggregate(&faults).map(|faults| format!("Namespace {} is invalid: {faults}", quote(name)))
}

impl Plugin for NamespaceAutoProvision {
    fn handles(&self, operation: Operation) -> bool {
        operation == Operation::Create
    }

    fn covers(&self, target: &Target) -> bool {
        !target.resource.is("", "namespaces")
    }

    fn has_work(&self, target: &Target, store: &Store) -> bool {
        store.may_be_namespaced(target.resource)
    }
}

#[async_trait]
impl Mutating for NamespaceAutoProvision {
    async fn admit(&self, request: &mut Attributes, context: &mut Context) -> Verdict {
        let name = request.namespace.as_str();
        if request.dry_run || name.is_empty() || self.namespaces.get(context.store(), "", name).is_some() {
            return Ok(());
        }
        if let Some(fault) = name_fault(name, context.store().release()) {
            return Err(Status::forbidden(request, fault).into());
        }
        match if context.denials().is_empty() { &self.home } else { &Home::Request } {
            Home::Cluster => match self.namespaces.create(&namespace(name)).await {
                Ok(_) | Err(WriteError::AlreadyExists(_)) => {}
                Err(WriteError::Refused { code: 403, reason, message }) => {
                    return Err(Status::new(403, &reason, message).into());
                }
                Err(error) => return Err(Status::forbidden(request, error).into()),
            },
            Home::Memory { base, kept } => {
                if kept.fetch_add(1, Relaxed) >= MAX_KEPT {
                    let cause =
                        format_args!("without a cluster, at most {MAX_KEPT} namespaces are provisioned");
                    return Err(Status::forbidden(request, cause).into());
                }
                add_implied(base, namespace(name));
            }
            Home::Request => add_implied(context.own_layer(), namespace(name)),
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::admission::Ask;
    use crate::object::document;
    use crate::state::State;
    use crate::state::kind::SERVICE_ACCOUNT;

    /// The request's own view of the state afterwards, if it is admitted.
    async fn create_in(name: &str, state: &State, home: Home) -> Option<Arc<Store>> {
        let plugin = NamespaceAutoProvision { namespaces: state.reader(NAMESPACE, None), home };
        let mut request =
            Attributes { namespace: name.into(), ..Attributes::new(Operation::Create, document!({})) };
        let mut context = Context::new(state.store(), None, Ask::default());
        plugin.admit(&mut request, &mut context).await.ok().map(|()| context.store().clone())
    }

    #[tokio::test]
    async fn a_front_that_may_not_write_leaves_no_trace() {
        let state = State::embedded(Default::default());
        let seen = create_in("shop", &state, Home::Request).await.unwrap();
        assert_eq!(seen.get(&NAMESPACE.key, "", "shop").unwrap()["status"]["phase"].text(), "Active");
        assert!(seen.get(&SERVICE_ACCOUNT.key, "shop", "default").is_some());
        assert!(state.store().get(&NAMESPACE.key, "", "shop").is_none());
    }

    #[tokio::test]
    async fn namespaces_in_memory_outlast_a_reload_and_are_bounded() {
        let state = State::embedded(Default::default());
        let memory = |kept| Home::Memory { base: state.base().clone(), kept: AtomicUsize::new(kept) };
        state.publish(Store::over(state.base().clone()));
        assert!(create_in("last", &state, memory(MAX_KEPT - 1)).await.is_some());
        state.publish(Store::over(state.base().clone()));
        assert!(create_in("last", &state, memory(MAX_KEPT)).await.is_some());
        assert!(create_in("another", &state, memory(MAX_KEPT)).await.is_none());
    }
}
