//! Who makes the requests: the user that the flags name, or one of Kubernetes' controllers.

use std::collections::BTreeMap;

use clap::builder::NonEmptyStringValueParser as NonEmpty;

use crate::object::UserInfo;

const ACCOUNT_PREFIX: &str = "system:serviceaccount:";
const AUTHENTICATED: &str = "system:authenticated";
const UNAUTHENTICATED: &str = "system:unauthenticated";

/// kubectl's flags for acting as another user.
#[derive(Default, clap::Args)]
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
    /// The named user, with the groups that an API server adds.
    pub(super) fn user(&self) -> Option<UserInfo> {
        let (username, mut groups) = (self.name.clone()?, self.groups.clone());
        let account = username.strip_prefix(ACCOUNT_PREFIX).and_then(|rest| rest.split_once(':'));
        if let Some((namespace, _)) = account.filter(|_| groups.is_empty()) {
            groups = vec!["system:serviceaccounts".into(), format!("system:serviceaccounts:{namespace}")];
        }
        let implied = if username == "system:anonymous" { UNAUTHENTICATED } else { AUTHENTICATED };
        if !groups.iter().any(|group| group == implied || group == UNAUTHENTICATED) {
            groups.push(implied.into());
        }
        let mut extra = BTreeMap::<_, Vec<_>>::new();
        for (key, value) in &self.extra {
            extra.entry(key.clone()).or_default().push(value.clone());
        }
        Some(UserInfo { username, uid: self.uid.clone().unwrap_or_default(), groups, extra })
    }
}

pub(super) fn administrator() -> UserInfo {
    let groups = vec!["system:masters".into(), AUTHENTICATED.into()];
    UserInfo { username: "admin".into(), groups, ..UserInfo::default() }
}

/// The ServiceAccount that kube-controller-manager runs a controller as.
pub(super) fn controller(name: &str) -> UserInfo {
    let name = Some(format!("{ACCOUNT_PREFIX}kube-system:{name}"));
    Impersonation { name, ..Impersonation::default() }.user().unwrap_or_default()
}
