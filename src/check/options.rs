//! What one run of the checker is asked to do.

use std::path::PathBuf;

use crate::object::UserInfo;

/// docs/check.md says what each of these does, under the name of its flag.
pub(crate) struct CheckOptions {
    pub(crate) paths: Vec<PathBuf>,
    /// The one namespace that objects may be in.
    pub(crate) namespace: Option<String>,
    /// The namespace of objects that state none, while others may state theirs.
    pub(crate) default_namespace: Option<String>,
    pub(crate) create_namespace: bool,
    pub(crate) create: bool,
    pub(crate) expand: bool,
    pub(crate) leave_out_webhooks: bool,
    pub(crate) skip_unknown_kinds: bool,
    pub(crate) existing: bool,
    pub(crate) kinds: Vec<String>,
    pub(crate) explain: bool,
    /// Whether findings hold the admitted objects, with their Secrets.
    pub(crate) keep_objects: bool,
    /// None for the cluster's user, or without a cluster an administrator.
    pub(crate) user: Option<UserInfo>,
}
