//! Shorthands for the metadata that every object has.

use super::Value;

impl Value {
    /// `metadata.name`, or `""`.
    pub fn name(&self) -> &str {
        self["metadata"]["name"].text()
    }

    /// `metadata.namespace`, or `""`.
    pub fn namespace(&self) -> &str {
        self["metadata"]["namespace"].text()
    }

    /// `metadata.labels`.
    pub fn labels(&self) -> &Value {
        &self["metadata"]["labels"]
    }

    /// The value of one annotation.
    pub fn annotation(&self, key: &str) -> Option<&str> {
        self["metadata"]["annotations"][key].as_str()
    }

    /// The owner reference that is marked as the controller.
    pub(crate) fn controller(&self) -> Option<&Value> {
        self["metadata"]["ownerReferences"].items().iter().find(|owner| owner["controller"].is_true())
    }
}
