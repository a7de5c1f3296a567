//! Ties a write to the stored object that it was judged against, so that it fails if that has changed.
//!
//! Each function takes the place that holds `uid` and `resourceVersion`: an object's metadata, or a delete's
//! preconditions.

use crate::admission::Status;
use crate::object::Value;
use crate::server::ext_proc::request::ResourcePath;

/// Whether the caller has pinned the write. To kube-apiserver, version 0 is none.
pub(super) fn is_stated(place: &Value) -> bool {
    !matches!(place["resourceVersion"].text(), "" | "0")
}

/// Holds the caller to their own pin, which admitd's is about to replace.
pub(super) fn check(place: &Value, old: &Value, path: &ResourcePath) -> Result<(), Status> {
    let stated = place["uid"].text();
    let stored = old["metadata"]["uid"].text();
    if !stated.is_empty() && stated != stored {
        let cause =
            format!("Precondition failed: UID in precondition: {stated}, UID in object meta: {stored}");
        return Err(path.conflict(cause));
    }
    if is_stated(place) && place["resourceVersion"] != old["metadata"]["resourceVersion"] {
        let cause =
            "the object has been modified; please apply your changes to the latest version and try again";
        return Err(path.conflict(cause));
    }
    Ok(())
}

/// The uid stops a PUT or an apply from creating the object anew, whatever version it states.
pub(super) fn to(place: &mut Value, old: &Value) {
    for key in ["resourceVersion", "uid"] {
        let stored = &old["metadata"][key];
        if !stored.is_null() && place[key] != *stored {
            place[key] = stored.clone();
        }
    }
}

/// kube-apiserver ignores the version when it creates, and no object has this one.
pub(super) fn to_absence(place: &mut Value) {
    place["resourceVersion"] = "1".into();
}
