//! Questions of the form "may this user do that?".

use async_trait::async_trait;

use crate::object::{GroupVersionResource, Text, UserInfo};
use crate::state::Store;

/// The fields of a SubjectAccessReview. With a `path`, it is about a non-resource URL.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Question {
    pub(crate) user: UserInfo,
    pub(crate) verb: Text,
    pub(crate) path: Text,
    pub(crate) group: Text,
    pub(crate) version: Text,
    pub(crate) resource: Text,
    pub(crate) subresource: Text,
    pub(crate) namespace: Text,
    pub(crate) name: Text,
    pub(crate) field_selector: Text,
    pub(crate) label_selector: Text,
}

impl Question {
    /// About a whole resource, in every namespace.
    pub(crate) fn new(user: &UserInfo, verb: &'static str, resource: &GroupVersionResource) -> Self {
        let GroupVersionResource { group, version, resource } = resource.clone();
        Self { user: user.clone(), verb: Text::new_static(verb), group, version, resource, ..Self::default() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Answer {
    pub(crate) allowed: bool,
    pub(crate) reason: String,
    /// Set when the question could not be fully answered.
    pub(crate) error: Option<String>,
}

#[async_trait]
pub(crate) trait Authorizer: Send + Sync + 'static {
    async fn authorize(&self, store: &Store, question: &Question) -> Answer;
}
