//! Applies a JSON Patch with kube-apiserver's leniency and messages: `replace` adds a missing key,
//! negative indexes count from the end, and a missing `value` is `null`.

use std::borrow::Cow;

use super::limits::Allowance;
use crate::object::{JsonError, List, MAX_DEPTH, MAX_OBJECT_BYTES, Value, quote};

/// Why some bytes are no JSON Patch. A bad operation in a good list only fails when it is applied.
#[derive(Debug, thiserror::Error)]
pub(crate) enum DecodeError {
    #[error(transparent)]
    Json(#[from] JsonError),
    #[error("json: cannot unmarshal {found} into Go value of type jsonpatch.{wanted}")]
    Shape { found: &'static str, wanted: &'static str },
}

/// Why a patch does not apply.
#[derive(Debug, PartialEq, thiserror::Error)]
pub(crate) enum ApplyError {
    #[error("testing value {path} failed: test failed")]
    TestFailed { path: String },
    #[error("{0}")]
    Inapplicable(String),
    #[error("the patch grows the object past {MAX_OBJECT_BYTES} bytes")]
    TooLarge,
    #[error("the patch nests the object deeper than {MAX_DEPTH} levels")]
    TooDeep,
    #[error("the patch has too many operations for an object of this size")]
    TooCostly,
}

/// A list of operations.
#[derive(Debug)]
pub(crate) struct Patch {
    operations: List,
    /// Whether a `test` for `null` holds where the key is missing or `null`.
    tests_for_absence: bool,
}

impl Patch {
    /// Reads the patch of a webhook or a client.
    pub(crate) fn parse(json: &[u8]) -> Result<Self, DecodeError> {
        let shape = |value: &Value, wanted| {
            let found = if value.as_bool().is_some() { "bool" } else { value.type_name() };
            DecodeError::Shape { found, wanted }
        };
        let operations = match Value::parse(&String::from_utf8_lossy(json))? {
            Value::Null => List::new(),
            Value::List(operations) => operations,
            other => return Err(shape(&other, "Patch")),
        };
        match operations.iter().find(|operation| !matches!(operation, Value::Map(_) | Value::Null)) {
            Some(other) => Err(shape(other, "Operation")),
            None => Ok(Self { operations, tests_for_absence: true }),
        }
    }

    /// A MutatingAdmissionPolicy's patch, from objects with `op`, `path`, `from` and `value`.
    pub(crate) fn from_policy(operations: List) -> Self {
        Self { operations, tests_for_absence: false }
    }

    /// The operations as they were given.
    pub(crate) fn operations(&self) -> &[Value] {
        &self.operations
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.operations.is_empty()
    }
}

/// The document after the whole patch.
pub(crate) fn apply(document: &Value, patch: &Patch) -> Result<Value, ApplyError> {
    let mut editor = Editor { document: document.clone(), allowance: Allowance::new() };
    for operation in patch.operations() {
        let value = &operation["value"];
        match operation["op"].as_str().unwrap_or("unknown") {
            "add" => editor.add(pointer(operation, "add", "path")?, value)?,
            "remove" => editor.remove(pointer(operation, "remove", "path")?)?,
            "replace" => editor.replace(pointer(operation, "replace", "path")?, value)?,
            "move" => editor.relocate(pointer(operation, "move", "from")?, operation)?,
            "copy" => editor.copy(pointer(operation, "copy", "from")?, operation)?,
            "test" => editor.test(pointer(operation, "test", "path")?, value, patch.tests_for_absence)?,
            other => return Err(ApplyError::Inapplicable(format!("Unexpected kind: {other}"))),
        }
    }
    Allowance::new().build(&editor.document, 0)?;
    Ok(editor.document)
}

fn pointer<'a>(operation: &'a Value, verb: &str, field: &str) -> Result<&'a str, ApplyError> {
    operation[field].as_str().ok_or_else(|| {
        let cause = match (verb, field, &operation[field]) {
            ("add" | "remove" | "copy", "path", _) => "missing value".into(),
            (_, "path", Value::Null) => "operation missing path field: missing value".into(),
            (_, _, Value::Null) => "operation, missing from field: missing value".into(),
            (_, _, other) => {
                format!("json: cannot unmarshal {} into Go value of type string", other.type_name())
            }
        };
        ApplyError::Inapplicable(format!("{verb} operation failed to decode {field}: {cause}"))
    })
}

fn missing(verb: &str, what: &str, path: impl std::fmt::Display) -> ApplyError {
    ApplyError::Inapplicable(format!("{verb} operation does not apply: {what}: {path}: missing value"))
}

fn failed(verb: &str, field: &str, path: &str, cause: &str) -> ApplyError {
    ApplyError::Inapplicable(format!("error in {verb} for {field}: '{path}': {cause}"))
}

fn depth(path: &str) -> usize {
    path.bytes().filter(|byte| *byte == b'/').count()
}

fn unescape(token: &str) -> Cow<'_, str> {
    if token.contains('~') { token.replace("~1", "/").replace("~0", "~").into() } else { token.into() }
}

/// Which of `length` places a token names.
fn position(token: &str, length: usize) -> Result<usize, String> {
    let index: isize =
        token.parse().map_err(|_| format!("strconv.Atoi: parsing {}: invalid syntax", quote(token)))?;
    let from_start = if index < 0 { length.checked_add_signed(index) } else { Some(index.unsigned_abs()) };
    from_start
        .filter(|position| *position < length)
        .ok_or_else(|| format!("Unable to access invalid index: {index}: invalid index referenced"))
}

/// The place that a pointer names: an object or array that exists, and a key that may not.
struct Slot<'a> {
    parent: &'a mut Value,
    key: Cow<'a, str>,
}

impl<'a> Slot<'a> {
    fn find(document: &'a mut Value, path: &'a str) -> Option<Self> {
        let (parents, key) = path.rsplit_once('/')?;
        let parent = parents.split('/').skip(1).try_fold(document, |parent, token| match parent {
            Value::List(items) => {
                let index = position(token, items.len()).ok()?;
                items.make_mut().get_mut(index)
            }
            other => other.member_mut(&unescape(token)),
        })?;
        matches!(parent, Value::List(_) | Value::Map(_)).then(|| Self { parent, key: unescape(key) })
    }

    /// About how many neighbours an insertion or removal here shifts.
    fn shifted(&self) -> usize {
        match &*self.parent {
            Value::Map(map) => {
                map.len() - map.entries().partition_point(|(key, _)| key.as_str() < &*self.key)
            }
            _ if self.key == "-" => 0,
            list => position(&self.key, list.items().len()).map_or(0, |index| list.items().len() - index),
        }
    }

    fn get(&self) -> Result<Value, String> {
        match &*self.parent {
            Value::List(items) => {
                Ok(items.get(position(&self.key, items.len())?).cloned().unwrap_or_default())
            }
            map => Ok(map[&self.key].clone()),
        }
    }

    fn insert(self, value: Value) -> Result<(), String> {
        match self.parent {
            Value::List(items) if self.key == "-" => items.push(value),
            Value::List(_) if self.key.parse::<isize>().is_err() => {
                let cause = position(&self.key, 0).err().unwrap_or_default();
                return Err(format!("value was not a proper array index: '{}': {cause}", self.key));
            }
            Value::List(items) => items.insert(position(&self.key, items.len() + 1)?, value),
            map => map[&self.key] = value,
        }
        Ok(())
    }

    fn set(self, value: Value) -> Option<()> {
        let place = match self.parent {
            Value::List(items) => {
                let index = position(&self.key, items.len()).ok()?;
                items.make_mut().get_mut(index)?
            }
            map => &mut map[&self.key],
        };
        *place = value;
        Some(())
    }

    fn take(&mut self) -> Result<Value, String> {
        match &mut *self.parent {
            Value::List(items) => Ok(items.remove(position(&self.key, items.len())?)),
            map => (map.remove(&self.key))
                .ok_or_else(|| format!("Unable to remove nonexistent key: {}: missing value", self.key)),
        }
    }
}

struct Editor {
    document: Value,
    allowance: Allowance,
}

impl Editor {
    fn add(&mut self, path: &str, value: &Value) -> Result<(), ApplyError> {
        let slot = Slot::find(&mut self.document, path)
            .ok_or_else(|| missing("add", "doc is missing path", format_args!("\"{path}\"")))?;
        self.allowance.build(value, depth(path))?;
        self.allowance.spend(slot.shifted())?;
        slot.insert(value.clone()).map_err(|cause| failed("add", "path", path, &cause))
    }

    fn remove(&mut self, path: &str) -> Result<(), ApplyError> {
        let mut slot = Slot::find(&mut self.document, path)
            .ok_or_else(|| missing("remove", "doc is missing path", format_args!("\"{path}\"")))?;
        self.allowance.spend(slot.shifted())?;
        slot.take().map(drop).map_err(|cause| failed("remove", "path", path, &cause))
    }

    fn replace(&mut self, path: &str, value: &Value) -> Result<(), ApplyError> {
        self.allowance.build(value, depth(path))?;
        if path.is_empty() {
            if !matches!(value, Value::Map(_) | Value::List(_)) {
                return Err(ApplyError::Inapplicable(
                    "replace operation value must be object or array".into(),
                ));
            }
            self.document = value.clone();
            return Ok(());
        }
        let slot = Slot::find(&mut self.document, path)
            .ok_or_else(|| missing("replace", "doc is missing path", path))?;
        if slot.parent.as_map().is_some_and(|map| map.get(&slot.key).is_none()) {
            self.allowance.spend(slot.shifted())?;
        }
        slot.set(value.clone()).ok_or_else(|| missing("replace", "doc is missing key", path))
    }

    fn relocate(&mut self, from: &str, operation: &Value) -> Result<(), ApplyError> {
        let mut source = Slot::find(&mut self.document, from)
            .ok_or_else(|| missing("move", "doc is missing from path", from))?;
        self.allowance.spend(source.shifted())?;
        let value = source.take().map_err(|cause| failed("move", "path", &source.key, &cause))?;
        let path = pointer(operation, "move", "path")?;
        let slot = Slot::find(&mut self.document, path)
            .ok_or_else(|| missing("move", "doc is missing destination path", path))?;
        if depth(path) > depth(from) {
            self.allowance.inspect(&value, depth(path))?;
        }
        self.allowance.spend(slot.shifted())?;
        slot.insert(value).map_err(|cause| failed("move", "path", path, &cause))
    }

    fn copy(&mut self, from: &str, operation: &Value) -> Result<(), ApplyError> {
        let source = Slot::find(&mut self.document, from)
            .ok_or_else(|| missing("copy", "doc is missing from path", from))?;
        let value = source.get().map_err(|cause| failed("copy", "from", from, &cause))?;
        let path = pointer(operation, "copy", "path")?;
        let slot = Slot::find(&mut self.document, path)
            .ok_or_else(|| missing("copy", "doc is missing destination path", path))?;
        self.allowance.build(&value, depth(path))?;
        self.allowance.spend(slot.shifted())?;
        slot.insert(value).map_err(|cause| {
            ApplyError::Inapplicable(format!("error while adding value during copy: {cause}"))
        })
    }

    fn test(&mut self, path: &str, expected: &Value, tests_for_absence: bool) -> Result<(), ApplyError> {
        self.allowance.inspect(expected, 0)?;
        let found = match Slot::find(&mut self.document, path) {
            Some(slot) => slot.get().map_err(|cause| failed("test", "path", path, &cause))?,
            None if path.is_empty() => self.document.clone(),
            None => return Err(missing("test", "is missing path", path)),
        };
        let holds = found == *expected && (tests_for_absence || !found.is_null());
        if holds { Ok(()) } else { Err(ApplyError::TestFailed { path: path.into() }) }
    }
}
