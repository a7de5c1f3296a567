//! kubectl's flags for acting as another user.

use std::collections::BTreeMap;

use clap::builder::NonEmptyStringValueParser as NonEmpty;

use crate::check::user::impersonated;
use crate::object::UserInfo;

#[derive(clap::Args)]
#[command(next_help_heading = "User")]
pub(super) struct Impersonation {
    /// The user who applies the manifests [default: the cluster's user, or without one an administrator]
    #[arg(long = "as", value_name = "USER", value_parser = NonEmpty::new())]
    name: Option<String>,

    /// A group of that user (repeatable)
    #[arg(long = "as-group", value_name = "GROUP", requires = "name")]
    groups: Vec<String>,

    /// The uid of that user
    #[arg(long = "as-uid", value_name = "UID", requires = "name")]
    uid: Option<String>,

    /// An extra attribute of that user (repeatable)
    #[arg(long = "as-user-extra", value_name = "KEY=VALUE", requires = "name", value_parser = key_and_value)]
    extra: Vec<(String, String)>,
}

fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.into(), value.into())).ok_or("expected KEY=VALUE")
}

impl Impersonation {
    pub(super) fn user(self) -> Option<UserInfo> {
        let mut extra = BTreeMap::<_, Vec<_>>::new();
        for (key, value) in self.extra {
            extra.entry(key).or_default().push(value);
        }
        let uid = self.uid.unwrap_or_default();
        Some(impersonated(UserInfo { username: self.name?, uid, groups: self.groups, extra }))
    }
}
