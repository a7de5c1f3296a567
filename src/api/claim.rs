//! What several parts read of a PersistentVolumeClaim.

use crate::object::Value;

pub(crate) const CLASS_ANNOTATION: &str = "volume.beta.kubernetes.io/storage-class";

/// The name of a claim's StorageClass, or `""`. The old annotation wins over the field.
pub(crate) fn storage_class(claim: &Value) -> &str {
    claim.annotation(CLASS_ANNOTATION).unwrap_or(claim["spec"]["storageClassName"].text())
}
