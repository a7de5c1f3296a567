//! What an expression reads: documents, and the authorizer's answers.

use crate::object::{Text, Value};

/// The caller's side of an evaluation. Nothing is asked for until an expression needs it.
pub(crate) trait Inputs {
    /// The document in a slot of the environment, or `Null` where there is none. Keep a costly one in a `OnceCell`.
    fn document(&self, slot: usize) -> &Value;

    /// Whether `authorizer` has a value. Kubernetes gives it none in messages and audit annotations,
    /// even where they reach it through a variable.
    fn has_authorizer(&self) -> bool {
        true
    }

    /// What `authorizer.requestResource` starts from.
    fn request_resource(&self) -> ResourceCheck {
        ResourceCheck::default()
    }

    /// The answer, if it is known by now. `None` ends the evaluation as
    /// [`EvalError::Unanswered`](super::EvalError::Unanswered).
    fn authorize(&self, _: &Question) -> Option<Answer> {
        None
    }
}

/// Documents in the order of their slots, for an environment without an authorizer.
impl<const N: usize> Inputs for [&Value; N] {
    fn document(&self, slot: usize) -> &Value {
        self.get(slot).copied().unwrap_or(&Value::Null)
    }
}

/// One call of `check`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Question {
    /// Who would act; the request's user when absent.
    pub(crate) service_account: Option<ServiceAccount>,
    pub(crate) verb: Text,
    pub(crate) subject: ResourceOrPath,
}

/// The arguments of `authorizer.serviceAccount`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ServiceAccount {
    pub(crate) namespace: Text,
    pub(crate) name: Text,
}

/// What a question is about.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ResourceOrPath {
    Path(Text),
    /// At any version: Kubernetes asks with `*`.
    Resource(ResourceCheck),
}

/// Resource attributes, empty where the expression gave none. Selectors are as written, and may not parse.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct ResourceCheck {
    pub(crate) group: Text,
    pub(crate) resource: Text,
    pub(crate) subresource: Text,
    pub(crate) namespace: Text,
    pub(crate) name: Text,
    pub(crate) field_selector: Text,
    pub(crate) label_selector: Text,
}

/// The authorizer's decision.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Answer {
    pub(crate) allowed: bool,
    pub(crate) reason: Text,
    pub(crate) error: Option<Text>,
}
