//! The types that a caller declares for its documents, as Kubernetes derives them from a schema.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use crate::object::Text;

/// A property of one of these names is written `__name__`, or as it is where the parser lets it through.
const RESERVED: [&str; 21] = [
    "true",
    "false",
    "null",
    "in",
    "as",
    "break",
    "const",
    "continue",
    "else",
    "for",
    "function",
    "if",
    "import",
    "let",
    "loop",
    "package",
    "namespace",
    "return",
    "var",
    "void",
    "while",
];
const ESCAPES: [(&str, &str); 4] =
    [("__", "__underscores__"), (".", "__dot__"), ("-", "__dash__"), ("/", "__slash__")];

#[derive(Debug)]
pub(crate) struct DeclType {
    pub(crate) form: Form,
    /// The most characters, items or entries that an estimate of cost reckons with.
    pub(crate) max_size: u64,
}

#[derive(Debug)]
pub(crate) enum Form {
    Dyn,
    Bool,
    Int,
    Double,
    String,
    /// In base64.
    Bytes,
    Duration,
    Date,
    DateTime,
    List(Arc<DeclType>, ListType),
    /// With strings for keys.
    Map(Arc<DeclType>),
    /// Fields by the names that they have in JSON. A type without a name is called after its path.
    Object(Option<&'static str>, BTreeMap<Text, Arc<DeclType>>),
}

/// `x-kubernetes-list-type`.
#[derive(Clone, Debug, Default)]
pub(crate) enum ListType {
    #[default]
    Atomic,
    Set,
    /// With the names of its keys.
    Map(Vec<Text>),
}

impl Form {
    /// The type, for a caller that estimates no cost.
    pub(crate) fn declared(self) -> Arc<DeclType> {
        Arc::new(DeclType { form: self, max_size: 0 })
    }
}

impl DeclType {
    /// The type of a list's items or of a map's values.
    pub(super) fn element(&self) -> Option<&Self> {
        match &self.form {
            Form::List(element, _) | Form::Map(element) => Some(element),
            _ => None,
        }
    }

    /// The type of a member, by its name in JSON.
    pub(crate) fn member(&self, name: &str) -> Option<&Self> {
        match &self.form {
            Form::Object(_, fields) => fields.get(name).map(Arc::as_ref),
            _ => self.element(),
        }
    }

    /// The name in JSON and the type of what an expression calls `identifier`.
    pub(super) fn field(&self, identifier: &str) -> Option<(&Text, &Arc<Self>)> {
        let Form::Object(_, fields) = &self.form else { return None };
        fields.get_key_value(&*unescape(identifier)?)
    }
}

/// Whether a keyword stands for the field of that name, unescaped.
pub(super) fn is_reserved(name: &str) -> bool {
    RESERVED.contains(&name)
}

/// Whether a variable may have this name.
pub(crate) fn is_identifier(name: &str) -> bool {
    !name.is_empty()
        && !name.starts_with(|first: char| first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && !is_reserved(name)
}

fn unescape(identifier: &str) -> Option<Cow<'_, str>> {
    if !identifier.contains("__") {
        return Some(identifier.into());
    }
    let keyword = identifier.strip_prefix("__").and_then(|rest| rest.strip_suffix("__"));
    if let Some(keyword) = keyword.filter(|keyword| is_reserved(keyword)) {
        return Some(keyword.into());
    }
    let mut name = String::new();
    let mut rest = identifier;
    while let Some(start) = rest.find("__") {
        // Of three underscores, the first may be an ordinary one.
        let (before, after) = [start, start + 1]
            .into_iter()
            .map(|at| rest.split_at(at))
            .find(|(_, after)| ESCAPES.iter().any(|(_, escape)| after.starts_with(escape)))?;
        let (mark, escape) = ESCAPES.iter().find(|(_, escape)| after.starts_with(escape))?;
        name.extend([before, mark]);
        rest = after.strip_prefix(escape)?;
    }
    Some((name + rest).into())
}
