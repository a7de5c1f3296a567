//! Who makes the requests: a user by name, or one of Kubernetes' controllers.

use crate::object::UserInfo;

const ACCOUNT_PREFIX: &str = "system:serviceaccount:";
const AUTHENTICATED: &str = "system:authenticated";
const UNAUTHENTICATED: &str = "system:unauthenticated";

/// A user with the groups that an API server adds to one who is impersonated.
pub(crate) fn impersonated(mut user: UserInfo) -> UserInfo {
    let account = user.username.strip_prefix(ACCOUNT_PREFIX).and_then(|rest| rest.split_once(':'));
    if let Some((namespace, _)) = account.filter(|_| user.groups.is_empty()) {
        user.groups = vec!["system:serviceaccounts".into(), format!("system:serviceaccounts:{namespace}")];
    }
    let implied = if user.username == "system:anonymous" { UNAUTHENTICATED } else { AUTHENTICATED };
    if !user.groups.iter().any(|group| group == implied || group == UNAUTHENTICATED) {
        user.groups.push(implied.into());
    }
    user
}

pub(crate) fn administrator() -> UserInfo {
    let groups = vec!["system:masters".into(), AUTHENTICATED.into()];
    UserInfo { username: "admin".into(), groups, ..UserInfo::default() }
}

/// The ServiceAccount that kube-controller-manager runs a controller as.
pub(super) fn controller(name: &str) -> UserInfo {
    impersonated(UserInfo { username: format!("{ACCOUNT_PREFIX}kube-system:{name}"), ..UserInfo::default() })
}
