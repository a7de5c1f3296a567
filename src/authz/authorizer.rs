//! Questions of the form "may this user do that?".

use async_trait::async_trait;

use crate::object::{GroupVersionResource, Text, UserInfo};
use crate::state::Store;

/// The fields of a SubjectAccessReview. With a `path`, it is about a non-resource URL.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Question {
    /// Who would act.
    pub user: UserInfo,
    /// Such as `get` or `escalate`.
    pub verb: Text,
    /// A non-resource URL, such as `/metrics`.
    pub path: Text,
    /// The API group; empty for the core group.
    pub group: Text,
    /// The API version, or `*`.
    pub version: Text,
    /// The plural, such as `pods`.
    pub resource: Text,
    /// Empty for the resource itself.
    pub subresource: Text,
    /// Empty for every namespace.
    pub namespace: Text,
    /// Empty for every object.
    pub name: Text,
    /// As in a list request.
    pub field_selector: Text,
    /// As in a list request.
    pub label_selector: Text,
}

impl Question {
    /// About a whole resource, in every namespace.
    pub fn new(user: &UserInfo, verb: &'static str, resource: &GroupVersionResource) -> Self {
        let GroupVersionResource { group, version, resource } = resource.clone();
        Self { user: user.clone(), verb: Text::new_static(verb), group, version, resource, ..Self::default() }
    }
}

/// The status of a SubjectAccessReview.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Answer {
    /// Whether the user may.
    pub allowed: bool,
    /// The authorizer's explanation, if it gives one.
    pub reason: String,
    /// Set when the question could not be fully answered.
    pub error: Option<String>,
}

/// The cluster's authorizer, or without a cluster RBAC over the state's roles and bindings.
#[async_trait]
pub trait Authorizer: Send + Sync + 'static {
    /// Asks, with the request's store. A failure is an answer that does not allow.
    async fn authorize(&self, store: &Store, question: &Question) -> Answer;
}
