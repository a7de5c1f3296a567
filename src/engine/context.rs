//! `Attributes.context`: the objects that a request lays over the state, for itself alone.

use std::sync::Arc;

use crate::admission::Undecided;
use crate::object::{GroupVersionKind, MAX_DEFAULTED_BYTES, MAX_OBJECT_BYTES, Value};
use crate::state::{Draft, Origin, State, Store};

const MAX_OBJECTS: usize = 256;
/// Policies, bindings, webhooks, CRDs and RBAC. A caller must not make admitd compile, dial or grant anything.
const RULE_GROUPS: [&str; 3] =
    ["admissionregistration.k8s.io", "apiextensions.k8s.io", "rbac.authorization.k8s.io"];

/// Completes the objects in place. Returns a layer that holds them, and the warnings.
pub(super) fn lay_over(
    state: &State,
    base: Arc<Store>,
    objects: &mut [Value],
) -> Result<(Arc<Store>, Vec<String>), Undecided> {
    let sizes = objects.iter().map(|object| object.json_size().unwrap_or(MAX_DEFAULTED_BYTES));
    check_context(objects.len(), sizes.sum())?;
    let catalog = base.catalog();
    let draft = Draft::over(state, base, Origin::Context);
    let mut warnings = Vec::new();
    let mut completed_bytes = 0;
    let mut in_order: Vec<_> = objects.iter_mut().enumerate().collect();
    in_order.sort_by_key(|(_, object)| Draft::is_quota(object));
    for (index, object) in in_order {
        let refuse = |cause| Undecided::invalid(format!("context[{index}]"), cause);
        let kind = GroupVersionKind::of(object);
        if RULE_GROUPS.contains(&kind.group.as_str()) {
            return Err(refuse(format!("a {} cannot come with a request; put it in the state", kind.kind)));
        }
        let warn = |warning| warnings.push(format!("context[{index}]: {warning}"));
        let stored = draft.add(&catalog, object, warn).map_err(refuse)?;
        *object = Value::clone(&stored);
        completed_bytes += object.json_size().unwrap_or(MAX_DEFAULTED_BYTES + 1);
        if completed_bytes > MAX_DEFAULTED_BYTES {
            let cause = format!("its defaults make it larger than {MAX_DEFAULTED_BYTES} bytes");
            return Err(Undecided::invalid("context", cause));
        }
    }
    Ok((Arc::new(draft.into_store()), warnings))
}

/// Holds a context to its limits, by the number of its objects and the size of their JSON.
pub(crate) fn check_context(count: usize, size: usize) -> Result<(), Undecided> {
    if count > MAX_OBJECTS {
        let cause = format!("{count} objects are more than the limit of {MAX_OBJECTS}");
        return Err(Undecided::invalid("context", cause));
    }
    if size > MAX_OBJECT_BYTES {
        return Err(Undecided::TooLarge { field: "context", size, limit: MAX_OBJECT_BYTES });
    }
    Ok(())
}
