//! A CRD's OpenAPI schema in the form that validation reads. It is made when it is first needed, and each of its
//! patterns and rules later still.

mod declared;
mod field_path;
mod formats;
mod rules;
mod version;

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

pub(in crate::api) use self::formats::Format;
pub(in crate::api) use self::rules::{OLD_SELF, Rule};
pub(in crate::api) use self::version::Definition;
use crate::api::{Age, Release};
use crate::cel::{DeclType, ListType, Pattern};
use crate::object::{Text, Value};

/// One node of a schema. It dereferences to its keywords.
#[derive(Debug)]
pub(in crate::api) struct OpenApi {
    keywords: Value,
    pub(in crate::api) properties: BTreeMap<Text, OpenApi>,
    pub(in crate::api) additional: Option<Box<OpenApi>>,
    pub(in crate::api) items: Option<Box<OpenApi>>,
    pub(in crate::api) all_of: Vec<OpenApi>,
    pub(in crate::api) any_of: Vec<OpenApi>,
    pub(in crate::api) one_of: Vec<OpenApi>,
    pub(in crate::api) not: Option<Box<OpenApi>>,
    pub(in crate::api) list_type: ListType,
    /// None unless the release knows it.
    pub(in crate::api) format: Option<Format>,
    /// The type of `self`. There is none for a value of any type, nor for a list or a map of such.
    pub(in crate::api) declared: Option<Arc<DeclType>>,
    /// The fewest bytes that a value takes in JSON.
    pub(in crate::api) min_json_bytes: u64,
    /// Whether this node or one below it has `x-kubernetes-validations`.
    pub(in crate::api) has_rules: bool,
    pattern: OnceLock<Result<Pattern, String>>,
    rules: OnceLock<Vec<Rule>>,
}

impl OpenApi {
    /// The schema of a whole object.
    pub(in crate::api) fn root(keywords: &Value, release: &Release) -> Self {
        Self::compile(keywords, true, release)
    }

    fn compile(keywords: &Value, is_root: bool, release: &Release) -> Self {
        let compile = |nested: &Value| Self::compile(nested, false, release);
        let one = |name: &str| keywords[name].as_map().map(|_| Box::new(compile(&keywords[name])));
        let several = |name: &str| keywords[name].items().iter().map(compile).collect();
        let mut node = Self {
            keywords: keywords.clone(),
            properties: keywords["properties"]
                .members()
                .map(|(name, it)| (name.clone(), compile(it)))
                .collect(),
            additional: one("additionalProperties"),
            items: one("items"),
            all_of: several("allOf"),
            any_of: several("anyOf"),
            one_of: several("oneOf"),
            not: one("not"),
            list_type: match keywords["x-kubernetes-list-type"].text() {
                "set" => ListType::Set,
                "map" => ListType::Map(
                    keywords["x-kubernetes-list-map-keys"].items().iter().map(Value::to_text).collect(),
                ),
                _ => ListType::Atomic,
            },
            format: Format::of(keywords, release),
            declared: None,
            min_json_bytes: 0,
            has_rules: false,
            pattern: OnceLock::new(),
            rules: OnceLock::new(),
        };
        node.has_rules = !keywords["x-kubernetes-validations"].items().is_empty()
            || node
                .properties
                .values()
                .chain(node.additional.as_deref())
                .chain(node.items.as_deref())
                .any(|it| it.has_rules);
        if let Some((declared, min_json_bytes)) =
            declared::declare(&node, is_root || node.is_embedded(), release)
        {
            node.declared = Some(Arc::new(declared));
            node.min_json_bytes = min_json_bytes;
        }
        node
    }

    pub(in crate::api) fn is_embedded(&self) -> bool {
        self["x-kubernetes-embedded-resource"].is_true()
    }

    pub(in crate::api) fn is_int_or_string(&self) -> bool {
        self["x-kubernetes-int-or-string"].is_true()
    }

    /// The schema of a property or of a map's entry.
    pub(in crate::api) fn member(&self, name: &str) -> Option<&Self> {
        self.properties.get(name).or(self.additional.as_deref())
    }

    pub(in crate::api) fn pattern(&self) -> Option<&Result<Pattern, String>> {
        let source = self["pattern"].as_str().filter(|source| !source.is_empty())?;
        Some(self.pattern.get_or_init(|| Pattern::compile(source)))
    }

    /// This node's own rules, as a stored CRD runs them.
    pub(in crate::api) fn rules(&self, release: &Release) -> &[Rule] {
        self.rules.get_or_init(|| Rule::compile_all(self, &|_, _| release.libraries(Age::Stored)))
    }

    /// Whether [`Self::rules`] has nothing left to compile.
    pub(in crate::api) fn rules_are_ready(&self) -> bool {
        self.rules.get().is_some() || self["x-kubernetes-validations"].items().is_empty()
    }
}

impl Deref for OpenApi {
    type Target = Value;

    fn deref(&self) -> &Value {
        &self.keywords
    }
}
