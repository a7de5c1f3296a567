//! Bounds on what a patch may build and on the work that it may cause.

use super::ApplyError;
use crate::object::{MAX_DEPTH, MAX_OBJECT_BYTES, Value};

/// Each insertion or removal shifts its neighbours, so many of them in one large container are quadratic.
const MAX_WORK: usize = 1 << 26;

/// What a patch has left to spend.
pub(super) struct Allowance {
    bytes: usize,
    work: usize,
}

impl Allowance {
    pub(super) fn new() -> Self {
        Self { bytes: MAX_OBJECT_BYTES, work: MAX_WORK }
    }

    /// Pays for a value that is to lie inside `depth` containers. Removals earn nothing back.
    pub(super) fn build(&mut self, value: &Value, depth: usize) -> Result<(), ApplyError> {
        let own = match value {
            Value::String(text) => text.len() + 2,
            Value::Int(number) => number.unsigned_abs().checked_ilog10().unwrap_or_default() as usize + 1,
            Value::List(_) | Value::Map(_) if depth >= MAX_DEPTH => return Err(ApplyError::TooDeep),
            Value::List(items) => items.len() + 1,
            Value::Map(map) => map.iter().map(|(key, _)| key.len() + 4).sum::<usize>() + 1,
            Value::Null | Value::Bool(_) => 4,
            Value::Uint(_) | Value::Float(_) => 3,
        };
        self.bytes = self.bytes.checked_sub(own).ok_or(ApplyError::TooLarge)?;
        let mut children = value.items().iter().chain(value.members().map(|(_, child)| child));
        children.try_for_each(|child| self.build(child, depth + 1))
    }

    /// Pays for looking through a value, and checks that it fits inside `depth` containers.
    pub(super) fn inspect(&mut self, value: &Value, depth: usize) -> Result<(), ApplyError> {
        let mut fresh = Self::new();
        fresh.build(value, depth)?;
        self.spend(MAX_OBJECT_BYTES - fresh.bytes)
    }

    pub(super) fn spend(&mut self, work: usize) -> Result<(), ApplyError> {
        self.work = self.work.checked_sub(work).ok_or(ApplyError::TooCostly)?;
        Ok(())
    }
}

/// Whether an object that was made some other way is within the limits of size and depth.
pub(crate) fn check_limits(object: &Value) -> Result<(), ApplyError> {
    Allowance::new().build(object, 0)
}
