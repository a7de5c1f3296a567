//! NamespaceExists: refuses every write to a namespace that is missing.

use async_trait::async_trait;

use super::Registration;
use crate::admission::{Attributes, Context, Operation, Plugin, Status, Target, Validating, Verdict};
use crate::state::kind::NAMESPACE;
use crate::state::{Reader, Store};

pub(super) fn registration() -> Registration {
    Registration::validating("NamespaceExists", |setup| {
        Ok(NamespaceExists { namespaces: setup.reader_of(NAMESPACE, &[]) })
    })
    .off_by_default()
}

struct NamespaceExists {
    namespaces: Reader,
}

impl Plugin for NamespaceExists {
    fn handles(&self, operation: Operation) -> bool {
        operation != Operation::Connect
    }

    fn covers(&self, target: &Target) -> bool {
        !target.resource.is("", "namespaces")
    }

    fn has_work(&self, target: &Target, store: &Store) -> bool {
        store.may_be_namespaced(target.resource)
    }
}

#[async_trait]
impl Validating for NamespaceExists {
    async fn validate(&self, request: &Attributes, context: &mut Context) -> Verdict {
        let name = &request.namespace;
        if !name.is_empty() && self.namespaces.find(context.store(), "", name).await?.is_none() {
            return Err(Status::not_found("", "namespaces", name).into());
        }
        Ok(())
    }
}
