//! What kube-apiserver's registry does between the two phases of admission: it prepares an object as its kind asks,
//! validates it, and warns. Whatever needs an object as it would be stored asks here.

use super::validation::{self, Findings};
use super::{ApiType, prepare};
use crate::cel::Pace;
use crate::object::{Outgrown, UserInfo, Value};

/// The strategy of one kind, for one create or update.
#[derive(Clone, Copy)]
pub(crate) struct Strategy<'a> {
    /// None for a kind that is neither built in nor defined by a CRD.
    pub(crate) api_type: Option<&'a ApiType>,
    /// Null on a create.
    pub(crate) old_object: &'a Value,
    pub(crate) subresource: &'a str,
    /// The object before it was prepared, or null. One warning is about what preparing adds.
    pub(crate) admitted: &'a Value,
    /// None for an object that nobody sends, such as one of a state file.
    pub(crate) user: Option<&'a UserInfo>,
}

impl<'a> Strategy<'a> {
    pub(crate) fn create(api_type: Option<&'a ApiType>) -> Self {
        Self { api_type, old_object: &Value::Null, subresource: "", admitted: &Value::Null, user: None }
    }

    /// The subresource whose rules apply. Writing the status of an object that does not exist creates it.
    pub(super) fn endpoint(self) -> &'a str {
        if self.old_object.is_null() && self.subresource == "status" { "" } else { self.subresource }
    }

    /// Turns an admitted object into the one that validators see, and that would be stored.
    pub(crate) fn try_prepare(self, object: &mut Value) -> Result<(), Outgrown> {
        if let Some(api_type) = self.api_type {
            api_type.release.disabled_fields().drop_from(api_type, object, self.old_object);
        }
        if let Some(user) = self.user {
            prepare::name_requester(self.api_type, object, self.old_object, user);
        }
        prepare::prepare(self.api_type, object, self.old_object, self.endpoint())
    }

    /// The same for an object that no validator is to judge. One that would grow too large stops at the limit.
    pub(crate) fn prepare(self, object: &mut Value) {
        _ = self.try_prepare(object);
    }

    /// Whether [`Self::validate`] knows more of the kind than its metadata.
    pub(crate) fn has_rules(self) -> bool {
        self.api_type.is_some_and(validation::has_rules)
    }

    /// The errors of a prepared object, and the API's warnings about it.
    pub(crate) fn validate(self, object: &Value) -> Findings {
        self.validate_at(object, &Pace::full(None))
    }

    /// The same, with a bound on the work of expressions. It counts only if `pace` is neither spent nor overdue.
    pub(crate) fn validate_at(self, object: &Value, pace: &Pace) -> Findings {
        self.api_type.map(|api_type| validation::validate(api_type, self, object, pace)).unwrap_or_default()
    }
}
