//! Faults that several plugins word alike.

use std::fmt::Display;

use crate::object::{self, quote, syntax};

/// Why kube-apiserver's own client would not even ask for an object of this name. It says so in place of "not found".
pub(in crate::plugins) fn impossible_name(name: &str) -> Option<String> {
    if name.is_empty() {
        return Some("resource name may not be empty".into());
    }
    let complaints = syntax::path_segment(name);
    (!complaints.is_empty())
        .then(|| format!("invalid resource name {}: [{}]", quote(name), complaints.join(" ")))
}

/// One fault as it is, several as `[first, second]`.
pub(in crate::plugins) fn aggregate(faults: &[impl Display]) -> String {
    object::aggregate(&faults.iter().map(ToString::to_string).collect::<Vec<_>>()).unwrap_or_default()
}
