//! Rules that later releases generate from the declarations of their types, and so word more tersely.

use super::Field;
use crate::api::Behaviour;
use crate::object::Value;

impl Field<'_, '_> {
    pub(super) fn is_declared(&self) -> bool {
        self.has(Behaviour::DeclaredRules)
    }

    /// An explanation that the generated rule lacks.
    pub(super) fn explained(&self, detail: &'static str) -> &'static str {
        if self.is_declared() { "" } else { detail }
    }

    /// The generated rule does not show the value.
    pub(super) fn declared_immutable(&self, old: &Value) {
        if !self.is_declared() {
            self.immutable(old);
        } else if self.value != old {
            self.invalid_as(Value::Null, "field is immutable");
        }
    }
}
