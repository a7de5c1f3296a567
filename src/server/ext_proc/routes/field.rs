//! The way to a field within an object, such as `spec` or `data.order`.

use std::fmt;

use serde::Deserialize;

use crate::object::Value;

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Field(String);

impl TryFrom<String> for Field {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let is_key = |key: &str| {
            !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | '@'))
        };
        if text.split('.').count() > 16 || !text.split('.').all(is_key) {
            return Err("expected up to 16 field names with dots between them, such as spec or data.id");
        }
        Ok(Self(text))
    }
}

impl Field {
    pub(super) fn spec() -> Self {
        Self("spec".into())
    }

    pub(super) fn first_key(&self) -> &str {
        self.0.split('.').next().unwrap_or_default()
    }

    /// Null if it is absent.
    pub(crate) fn of<'a>(&self, object: &'a Value) -> &'a Value {
        self.0.split('.').fold(object, |value, key| &value[key])
    }

    pub(crate) fn set(&self, object: &mut Value, value: Value) {
        *self.0.split('.').fold(object, |value, key| &mut value[key]) = value;
    }

    /// What is left of a longer path, such as `size` of `spec.size`. Any other path stays as it is.
    pub(crate) fn within<'a>(&self, path: &'a str) -> &'a str {
        path.strip_prefix(&self.0).and_then(|rest| rest.strip_prefix('.')).unwrap_or(path)
    }
}

impl fmt::Display for Field {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
