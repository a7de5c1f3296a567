//! Checks an Apply's batch, and turns it into writes.

use std::collections::HashSet;

use super::backend::{StoreError, Write};
use super::keys::{self, Identity, MAX_KEY_BYTES};
use crate::api::{Catalog, DeclaredTypes, Strategy, lint_policy};
use crate::object::{GroupVersionKind, MAX_OBJECT_BYTES, Text, Value, quote};
use crate::state::files::complete::require_identity;
use crate::state::kind::{CUSTOM_RESOURCE_DEFINITION, NAMESPACE, POLICIES, POLICY_FAMILIES};
use crate::state::{Draft, Origin, State, Store};

/// The most that a batch may grow into with its defaults.
const MAX_BATCH_BYTES: usize = 32 << 20;
const MAX_WARNINGS: usize = 100;
const MAX_WARNING_BYTES: usize = 1024;
const MAX_ERRORS: usize = 10;

/// Objects as JSON text.
pub(crate) struct Batch {
    pub(crate) objects: Vec<String>,
    pub(crate) delete: Vec<String>,
}

impl Batch {
    /// Returns the writes and the warnings. `stored` is the store's layer.
    pub(super) fn check(
        self,
        state: &State,
        stored: &Store,
    ) -> Result<(Vec<Write>, Vec<String>), StoreError> {
        let mut checker = Checker {
            state,
            stored,
            draft: Draft::over(state, state.store(), Origin::Store),
            deleted: HashSet::new(),
            deleted_namespaces: HashSet::new(),
            writes: Vec::new(),
            bytes: 0,
            warnings: Vec::new(),
        };
        let mut catalog = checker.draft.store().catalog();
        for item in read("delete", self.delete)? {
            checker.delete(&catalog, &item).map_err(|cause| item.refuse(cause))?;
        }
        let (definitions, mut others): (Vec<_>, Vec<_>) = (read("objects", self.objects)?.into_iter())
            .partition(|item| Identity::of(&item.object).kind == CUSTOM_RESOURCE_DEFINITION.key);
        others.sort_by_key(|item| Draft::is_quota(&item.object));
        for items in [definitions, others] {
            for item in items {
                checker.put(&catalog, &item).map_err(|cause| item.refuse(cause))?;
                if checker.bytes > MAX_BATCH_BYTES {
                    let cause = format!("its defaults make the batch larger than {MAX_BATCH_BYTES} bytes");
                    return Err(StoreError::TooLarge(cause));
                }
            }
            catalog = checker.draft.store().catalog();
        }
        Ok((checker.writes, checker.warnings))
    }
}

/// One object of a call, and its place there.
pub(super) struct Item {
    field: &'static str,
    index: usize,
    pub(super) object: Value,
}

impl Item {
    fn about(&self, text: &str) -> String {
        let Self { field, index, object } = self;
        format!("{field}[{index}]: {} {}: {text}", object["kind"].text(), quote(object.name()))
    }

    pub(super) fn refuse(&self, cause: String) -> StoreError {
        StoreError::Invalid(self.about(&cause))
    }
}

pub(super) fn read(field: &'static str, objects: Vec<String>) -> Result<Vec<Item>, StoreError> {
    let read_one = |(index, json): (usize, String)| {
        if json.len() > MAX_OBJECT_BYTES {
            let size = json.len();
            let cause =
                format!("{field}[{index}]: {size} bytes is more than the limit of {MAX_OBJECT_BYTES}");
            return Err(StoreError::TooLarge(cause));
        }
        let refuse = |cause| StoreError::Invalid(format!("{field}[{index}]: {cause}"));
        let object = Value::parse(&json).map_err(|error| refuse(format!("invalid JSON: {error}")))?;
        require_identity(&object).map_err(refuse)?;
        if Identity::of(&object).key().len() > MAX_KEY_BYTES {
            return Err(refuse(format!(
                "its kind, namespace and name are longer than {MAX_KEY_BYTES} bytes"
            )));
        }
        Ok(Item { field, index, object })
    };
    objects.into_iter().enumerate().map(read_one).collect()
}

struct Checker<'a> {
    state: &'a State,
    stored: &'a Store,
    draft: Draft<'a>,
    deleted: HashSet<Identity>,
    deleted_namespaces: HashSet<Text>,
    writes: Vec<Write>,
    bytes: usize,
    warnings: Vec<String>,
}

impl Checker<'_> {
    fn warn(&mut self, item: &Item, warning: &str) {
        if self.warnings.len() < MAX_WARNINGS {
            let mut text = item.about(warning);
            text.truncate(text.floor_char_boundary(MAX_WARNING_BYTES));
            self.warnings.push(text);
        }
    }

    fn delete(&mut self, catalog: &Catalog, item: &Item) -> Result<(), String> {
        let mut identity = Identity::of(&item.object);
        if !matches!(item.object["metadata"]["namespace"], Value::Null | Value::String(_)) {
            return Err("metadata.namespace: expected a string".into());
        }
        match catalog.by_kind(&GroupVersionKind::of(&item.object)).map(|api_type| api_type.namespaced) {
            Some(false) => identity.namespace = Text::default(),
            Some(true) if identity.namespace.is_empty() => identity.namespace = "default".into(),
            _ => {}
        }
        let Identity { kind, namespace, name } = &identity;
        if self.stored.get_own(kind, namespace, name).is_none_or(|found| *found.origin() != Origin::Store) {
            self.warn(item, "the store has no such object");
        } else if !self.deleted.contains(&identity) {
            self.writes.push(Write::Delete { key: identity.key() });
            if *kind == NAMESPACE.key {
                self.writes.push(Write::DeleteFolder { folder: keys::objects_in(name) });
                self.writes.push(Write::DeleteFolder { folder: keys::entries_in(name) });
                self.writes.push(Write::Delete { key: keys::account(name) });
                self.deleted_namespaces.insert(name.clone());
            }
        }
        self.deleted.insert(identity);
        Ok(())
    }

    fn put(&mut self, catalog: &Catalog, item: &Item) -> Result<(), String> {
        let mut warnings = Vec::new();
        let object = self.draft.add(catalog, &without_leftovers(&item.object), |text| warnings.push(text))?;
        let identity = Identity::of(&object);
        if self.deleted.contains(&identity) || self.deleted_namespaces.contains(&identity.namespace) {
            return Err("the same batch deletes it, or its namespace".into());
        }
        let findings = Strategy::create(catalog.by_kind(&GroupVersionKind::of(&object))).validate(&object);
        if !findings.errors.is_empty() {
            let errors: Vec<_> = findings.errors.iter().take(MAX_ERRORS).map(ToString::to_string).collect();
            return Err(errors.join("; "));
        }
        warnings.extend(findings.warnings.into_iter().map(|warning| warning.text));
        warnings.extend(self.slips(catalog, &identity, &object));
        warnings.iter().for_each(|warning| self.warn(item, warning));

        // What is stored must load again.
        let json = object.to_json();
        if json.len() > MAX_OBJECT_BYTES || Value::parse(&json).is_err() {
            return Err("its defaults make it too large or too deep to store".into());
        }
        self.bytes += json.len();
        self.writes.push(Write::Put { key: identity.key(), value: json.into() });
        Ok(())
    }

    /// Why a valid object may not do what its author meant.
    fn slips(&self, catalog: &Catalog, identity: &Identity, object: &Value) -> Vec<String> {
        let Identity { kind, namespace, name } = identity;
        let mut slips = Vec::new();
        if kind.group == POLICIES && !self.state.is_read(kind) {
            slips.push("no enabled plugin reads this kind, so it does nothing".into());
        } else if POLICY_FAMILIES.iter().any(|(policies, _)| policies.key == *kind) {
            slips = lint_policy(object, catalog, &mut DeclaredTypes::default());
        }
        let in_use = self.state.store().get(kind, namespace, name);
        if let Some(file) = in_use.filter(|found| matches!(found.origin(), Origin::File { .. })) {
            slips.push(format!("it is hidden by the object at {}", file.origin()));
        }
        slips
    }
}

/// An object that was listed and edited still has the old limits in its status, which are the ones that count.
fn without_leftovers(written: &Value) -> Value {
    let mut object = written.clone();
    object["metadata"].remove("managedFields");
    if Draft::is_quota(written) && !written["spec"]["hard"].is_null() {
        object.member_mut("status").and_then(|status| status.remove("hard"));
    }
    object
}
