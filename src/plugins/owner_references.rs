//! OwnerReferencesPermissionEnforcement: changing an object's owners takes the right to delete it, and blocking
//! an owner's deletion takes the right to update that owner's finalizers.

use std::sync::Arc;

use async_trait::async_trait;
use foldhash::HashMap;
use smol_str::format_smolstr;

use super::Registration;
use crate::admission::{Attributes, Context, Operation, Plugin, Status, Target, Validating, Verdict};
use crate::api::Catalog;
use crate::authz::{Authorizer, Question};
use crate::object::{GroupVersionKind, GroupVersionResource, Text, Value, quote};
use crate::state::Store;

pub(super) fn registration() -> Registration {
    Registration::validating("OwnerReferencesPermissionEnforcement", |setup| {
        Ok(OwnerReferences { authorizer: setup.authorizer() })
    })
    .off_by_default()
}

struct OwnerReferences {
    authorizer: Arc<dyn Authorizer>,
}

impl OwnerReferences {
    async fn require(&self, request: &Attributes, store: &Store, question: Question, cause: &str) -> Verdict {
        let answer = self.authorizer.authorize(store, &question).await;
        if answer.allowed {
            return Ok(());
        }
        let error = answer.error.as_deref().unwrap_or("<nil>");
        Err(Status::forbidden(request, format_args!("{cause}: {}, {error}", answer.reason)).into())
    }

    async fn check_blocking(&self, request: &Attributes, store: &Store, owners: Vec<&Value>) -> Verdict {
        let update_finalizers = |resource: &GroupVersionResource, name: Text| Question {
            subresource: "finalizers".into(),
            name,
            ..Question::new(&request.user, "update", resource)
        };
        let of_anything = update_finalizers(&GroupVersionResource::new("*", "*", "*"), "*".into());
        if self.authorizer.authorize(store, &of_anything).await.allowed {
            return Ok(());
        }
        let catalog = store.catalog();
        for owner in owners {
            let (resource, namespaced) = endpoint(&catalog, &GroupVersionKind::of(owner)).ok_or_else(|| {
                let (version, kind) = (owner["apiVersion"].text(), owner["kind"].text());
                let cause = format!(
                    "cannot set blockOwnerDeletion in this case because cannot find RESTMapping for APIVersion \
                     {version} Kind {kind}: no matches for kind {} in version {}",
                    quote(kind),
                    quote(version)
                );
                Status::forbidden(request, cause)
            })?;
            let namespace = if namespaced { request.namespace.clone() } else { Text::default() };
            let question = Question { namespace, ..update_finalizers(&resource, owner["name"].to_text()) };
            let cause = "cannot set blockOwnerDeletion if an ownerReference refers to a resource you can't set \
                         finalizers on";
            self.require(request, store, question, cause).await?;
        }
        Ok(())
    }
}

/// A kind's resource, and whether it is namespaced. Kubernetes' mapper also knows each kind in lower case,
/// and makes up a resource for its list.
fn endpoint(catalog: &Catalog, kind: &GroupVersionKind) -> Option<(GroupVersionResource, bool)> {
    let served = || catalog.served_at(&kind.group, &kind.version);
    let named =
        served().find(|known| known.kind.kind == kind.kind || known.kind.kind.to_lowercase() == kind.kind);
    named.map(|known| (known.resource.clone(), known.namespaced)).or_else(|| {
        let item = kind.kind.strip_suffix("List")?;
        let known = served().find(|known| known.kind.kind == item)?;
        let resource = format_smolstr!("{}s", kind.kind.to_lowercase());
        Some((GroupVersionResource { resource, ..known.resource.clone() }, known.namespaced))
    })
}

fn owners_of(object: &Value) -> &[Value] {
    object["metadata"]["ownerReferences"].items()
}

fn newly_blocked<'a>(owners: &'a [Value], old_owners: &[Value]) -> Vec<&'a Value> {
    let blocks = |owner: &Value| owner["blockOwnerDeletion"].is_true();
    let blocked: HashMap<_, _> =
        old_owners.iter().map(|owner| (owner["uid"].text(), blocks(owner))).collect();
    owners.iter().filter(|owner| blocks(owner) && blocked.get(owner["uid"].text()) != Some(&true)).collect()
}

impl Plugin for OwnerReferences {
    fn handles(&self, operation: Operation) -> bool {
        matches!(operation, Operation::Create | Operation::Update)
    }

    /// A Pod's status cannot change its owners, whatever a kubelet sends.
    fn covers(&self, target: &Target) -> bool {
        !(target.resource.is("", "pods") && target.subresource == "status")
    }
}

#[async_trait]
impl Validating for OwnerReferences {
    async fn validate(&self, request: &Attributes, context: &mut Context) -> Verdict {
        let (owners, old_owners) = (owners_of(&request.object), owners_of(&request.old_object));
        if owners == old_owners {
            return Ok(());
        }
        if request.operation == Operation::Update {
            let question = Question {
                subresource: request.subresource.clone(),
                namespace: request.namespace.clone(),
                name: request.name.clone(),
                ..Question::new(&request.user, "delete", &request.resource)
            };
            let cause = "cannot set an ownerRef on a resource you can't delete";
            self.require(request, context.store(), question, cause).await?;
        }
        match newly_blocked(owners, old_owners) {
            blocked if blocked.is_empty() => Ok(()),
            blocked => self.check_blocking(request, context.store(), blocked).await,
        }
    }
}
