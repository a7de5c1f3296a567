//! Finds a short JSON Patch that turns one document into another.

use std::cmp::Ordering;
use std::fmt::Write;

use serde::Serialize;

use crate::object::{MAX_OBJECT_BYTES, Map, Value};

/// How far ahead a list item's counterpart is looked for. The bound keeps the time linear.
const LOOKAHEAD: usize = 16;
/// What an operation takes besides its path and value, roughly.
const OPERATION_BYTES: usize = 32;

/// One step of a patch that [`diff`] makes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "op", rename_all = "lowercase")]
pub(crate) enum Operation {
    Add { path: String, value: Value },
    Remove { path: String },
    Replace { path: String, value: Value },
}

/// The operations that turn `from` into `to`. Parts that the two share cost nothing.
///
/// Each path repeats the keys above it, so a fine patch can be far larger than both documents. Then the result
/// replaces whole members of the root instead.
pub(crate) fn diff(from: &Value, to: &Value) -> Vec<Operation> {
    let mut differ = Differ::default();
    differ.values(from, to);
    if differ.has_given_up() {
        differ = Differ { is_coarse: true, ..Differ::default() };
        differ.values(from, to);
    }
    differ.operations
}

#[derive(Clone, Copy)]
enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

#[derive(Default)]
struct Differ<'a> {
    path: Vec<Step<'a>>,
    operations: Vec<Operation>,
    /// The size of the operations so far, without their values.
    bytes: usize,
    is_coarse: bool,
}

impl<'a> Differ<'a> {
    fn has_given_up(&self) -> bool {
        !self.is_coarse && self.bytes > MAX_OBJECT_BYTES
    }

    fn pointer(&mut self) -> String {
        let mut pointer = String::new();
        for step in &self.path {
            // Writing to a `String` cannot fail.
            let _ = match step {
                Step::Key(key) if key.contains(['~', '/']) => {
                    write!(pointer, "/{}", key.replace('~', "~0").replace('/', "~1"))
                }
                Step::Key(key) => write!(pointer, "/{key}"),
                Step::Index(index) => write!(pointer, "/{index}"),
            };
        }
        self.bytes += OPERATION_BYTES + pointer.len();
        pointer
    }

    fn values(&mut self, from: &'a Value, to: &'a Value) {
        let goes_deeper = !self.is_coarse || self.path.is_empty();
        match (from, to) {
            (Value::Map(from), Value::Map(to)) if goes_deeper => self.maps(from, to),
            (Value::List(from), Value::List(to)) if goes_deeper => self.lists(from, to),
            _ if from == to => {}
            _ => {
                let path = self.pointer();
                self.operations.push(Operation::Replace { path, value: to.clone() });
            }
        }
    }

    fn child(&mut self, step: Step<'a>, from: Option<&'a Value>, to: Option<&'a Value>) {
        if self.has_given_up() {
            return;
        }
        self.path.push(step);
        match (from, to) {
            (Some(from), Some(to)) => self.values(from, to),
            (None, Some(to)) => {
                let path = self.pointer();
                self.operations.push(Operation::Add { path, value: to.clone() });
            }
            (_, None) => {
                let path = self.pointer();
                self.operations.push(Operation::Remove { path });
            }
        }
        self.path.pop();
    }

    fn maps(&mut self, from: &'a Map, to: &'a Map) {
        if from.is_shared_with(to) {
            return;
        }
        let (mut from, mut to) = (from.iter().peekable(), to.iter().peekable());
        loop {
            let (key, order) = match (from.peek(), to.peek()) {
                (Some((old, _)), Some((new, _))) => (*old.min(new), old.cmp(new)),
                (Some((old, _)), None) => (*old, Ordering::Less),
                (None, Some((new, _))) => (*new, Ordering::Greater),
                (None, None) => return,
            };
            let old = from.next_if(|_| order.is_le()).map(|(_, value)| value);
            let new = to.next_if(|_| order.is_ge()).map(|(_, value)| value);
            self.child(Step::Key(key), old, new);
        }
    }

    fn lists(&mut self, mut from: &'a [Value], mut to: &'a [Value]) {
        if std::ptr::eq(from, to) {
            return;
        }
        let mut index = 0;
        if from.len() != to.len() {
            while from.first().is_some_and(|first| Some(first) == to.first()) {
                from.split_off_first();
                to.split_off_first();
                index += 1;
            }
            while from.last().is_some_and(|last| Some(last) == to.last()) {
                from.split_off_last();
                to.split_off_last();
            }
        }
        while !(from.is_empty() && to.is_empty()) {
            let (added, removed) = (starts_with_extra(to, from), starts_with_extra(from, to));
            let old = if added { None } else { from.split_off_first() };
            let new = if removed { None } else { to.split_off_first() };
            self.child(Step::Index(index), old, new);
            index += usize::from(new.is_some());
        }
    }
}

/// Whether the first item of `longer` is best seen as one that `shorter` lacks.
fn starts_with_extra(longer: &[Value], shorter: &[Value]) -> bool {
    let Some(next) = shorter.first() else { return true };
    let surplus = longer.len().saturating_sub(shorter.len());
    let same_item = |item: &Value| match next.member("name") {
        Some(name) => item["name"] == *name,
        None => item == next,
    };
    surplus > 0 && longer.iter().take(1 + surplus.min(LOOKAHEAD)).position(same_item).is_some_and(|at| at > 0)
}
