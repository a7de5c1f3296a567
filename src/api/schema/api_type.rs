//! One kind at one version, and what its schema does to an object.

mod declared;

use std::cell::LazyCell;
use std::sync::Arc;

use super::FieldError;
use super::node::Node;
use super::normalize::{Normalizer, normalize};
use super::structural::{Pass, Structural};
use super::table::Shape;
use super::unknown::{self, UnknownField};
use crate::api::defaults::TEMPLATE_GENERATION;
use crate::api::open_api::{Definition, OpenApi};
use crate::api::{Release, conversion};
use crate::object::{GroupVersionKind, GroupVersionResource, Growth, Value};

/// A kind, with the endpoint that takes it and its schema. Cheap to clone.
#[derive(Clone, Debug)]
pub(crate) struct ApiType {
    pub(crate) kind: GroupVersionKind,
    pub(crate) resource: GroupVersionResource,
    pub(crate) namespaced: bool,
    /// False for an alpha or beta version, which a cluster serves only with `--runtime-config`.
    pub(crate) served_by_default: bool,
    pub(crate) release: &'static Release,
    pub(super) schema: Schema,
}

#[derive(Clone, Debug)]
pub(super) enum Schema {
    BuiltIn(&'static Shape),
    Custom(Arc<CustomVersion>),
}

/// One version of a custom resource.
#[derive(Debug)]
pub(super) struct CustomVersion {
    pub(super) root: Structural,
    pub(super) definition: Definition,
    pub(super) has_status: bool,
    pub(super) converts_by_webhook: bool,
}

impl ApiType {
    /// Whether a CRD defines the type.
    pub(crate) fn is_custom(&self) -> bool {
        matches!(self.schema, Schema::Custom(_))
    }

    pub(in crate::api) fn definition(&self) -> Option<&Definition> {
        if let Schema::Custom(version) = &self.schema { Some(&version.definition) } else { None }
    }

    /// The schema that a custom resource is validated by.
    pub(in crate::api) fn open_api(&self) -> Option<&OpenApi> {
        self.definition()?.open_api(self.release)
    }

    /// A CRD's `subresources.scale`, or null.
    pub(in crate::api) fn scale_paths(&self) -> &Value {
        self.definition().map_or(&Value::Null, Definition::scale_paths)
    }

    /// Whether the status has an endpoint of its own, so that the main one cannot write it.
    pub(in crate::api) fn has_status(&self) -> bool {
        match &self.schema {
            Schema::Custom(version) => version.has_status,
            Schema::BuiltIn(_) => self.release.catalog().by_resource(&self.resource, "status").is_some(),
        }
    }

    /// The status of a built-in object that was given none.
    pub(in crate::api) fn empty_status(&self) -> Value {
        let field = self.node().struct_id().and_then(|id| id.get().field("status"));
        field.and_then(|field| normalize(&field.shape, &Value::Null).ok()?).unwrap_or_default()
    }

    /// A normalised object of this type, as `other`, a version of the same resource, has it. No default is applied.
    /// `None` if only a CRD's conversion webhook can tell.
    pub(crate) fn convert(&self, mut object: Value, other: &Self) -> Option<Value> {
        if self.kind == other.kind {
            return Some(object);
        }
        object["apiVersion"] = other.kind.api_version().into();
        match &other.schema {
            Schema::Custom(version) if version.converts_by_webhook => None,
            Schema::Custom(_) => Some(object),
            Schema::BuiltIn(shape) => {
                conversion::reshape(&mut object, &self.kind, &other.kind);
                let encoded =
                    Normalizer { keep_unknown: &mut |_, _| true, defaults: false, growth: Growth::new() }
                        .value(shape, &object);
                Some(encoded.ok().flatten().unwrap_or(object))
            }
        }
    }

    /// Gives an object the form in which kube-apiserver hands it to admission.
    ///
    /// A built-in kind keeps the fields that the table does not know; a custom resource is pruned.
    /// On an error the object is left as it was.
    pub(crate) fn normalize(&self, object: &mut Value) -> Result<(), FieldError> {
        self.normalize_and_tell(object).map(drop)
    }

    /// The same, and tells whether [`Self::unknown_fields`] could find anything in the object as it was.
    pub(crate) fn normalize_and_tell(&self, object: &mut Value) -> Result<bool, FieldError> {
        let mut may_have_unknown = self.is_custom();
        let rewritten = match &self.schema {
            _ if object.as_map().is_none() => Err(FieldError::expected("an object", object)),
            Schema::BuiltIn(shape) => {
                let keep_unknown = &mut |_, _: &_| {
                    may_have_unknown = true;
                    true
                };
                Normalizer { keep_unknown, defaults: true, growth: Growth::new() }.value(shape, object)
            }
            Schema::Custom(version) => version.root.rewrite(object, Pass::Decode, &mut Growth::new()),
        };
        self.finish(object, rewritten?);
        Ok(may_have_unknown)
    }

    /// Normalises an object that a webhook or a policy has patched.
    ///
    /// A built-in kind loses the unknown fields that `before` did not have, and the result lists the first
    /// hundred. A custom resource only gets its defaults: Kubernetes prunes it again after admission.
    pub(crate) fn normalize_patched(
        &self,
        object: &mut Value,
        before: &Value,
    ) -> Result<Vec<String>, FieldError> {
        for field in ["apiVersion", "kind"] {
            if object[field].as_str().is_some_and(|text| !text.is_empty() && text != before[field].text()) {
                return Err(FieldError::new("a patch may not change it").in_member(field));
            }
        }
        let mut dropped = Vec::new();
        let rewritten = match &self.schema {
            _ if object.as_map().is_none() => Err(FieldError::expected("an object", object)),
            Schema::Custom(version) => version.root.rewrite(object, Pass::Default, &mut Growth::new()),
            Schema::BuiltIn(shape) => {
                // A patch may move list items, so a field is known again by its struct and name, not its path.
                let sent = LazyCell::new(|| unknown::by_struct(self.node(), before));
                let mut any_added = false;
                let keep_unknown = &mut |owner, name: &_| {
                    let was_sent = sent.contains(&(owner, Clone::clone(name)));
                    any_added |= !was_sent;
                    was_sent
                };
                let rewritten =
                    Normalizer { keep_unknown, defaults: true, growth: Growth::new() }.value(shape, object);
                if any_added {
                    dropped = unknown::find(self.node(), object, &sent)
                        .into_iter()
                        .map(|field| field.path)
                        .collect();
                }
                rewritten
            }
        };
        let rewritten = rewritten?;
        self.check_annotations(rewritten.as_ref().unwrap_or(object))?;
        self.finish(object, rewritten);
        Ok(dropped)
    }

    /// Refuses an annotation that kube-apiserver cannot decode into the field that it stands for.
    ///
    /// It is for what a request would write, and no part of normalising: state files may hold such an annotation.
    pub(crate) fn check_annotations(&self, object: &Value) -> Result<(), FieldError> {
        if self.kind.kind == "DaemonSet"
            && !self.is_custom()
            && object.annotation(TEMPLATE_GENERATION).is_some_and(|text| text.parse::<i64>().is_err())
        {
            let error = FieldError::new("expected a whole number");
            return Err(error.in_entry(TEMPLATE_GENERATION).in_member("annotations").in_member("metadata"));
        }
        Ok(())
    }

    /// Whether a patched object is the same as `before` once both are decoded, and no default is applied yet.
    pub(crate) fn decodes_alike(&self, before: &Value, patched: &Value) -> bool {
        let Schema::BuiltIn(shape) = &self.schema else { return before == patched };
        let sent = LazyCell::new(|| unknown::by_struct(self.node(), before));
        let decode = |object: &Value| {
            let keep_unknown = &mut |owner, name: &_| sent.contains(&(owner, Clone::clone(name)));
            let rewritten =
                Normalizer { keep_unknown, defaults: false, growth: Growth::new() }.value(shape, object);
            rewritten.map(|rewritten| rewritten.unwrap_or_else(|| object.clone()))
        };
        decode(before) == decode(patched)
    }

    /// The first hundred fields that the schema does not declare.
    pub(crate) fn unknown_fields(&self, object: &Value) -> Vec<UnknownField> {
        unknown::find(self.node(), object, &Default::default())
    }

    fn finish(&self, object: &mut Value, rewritten: Option<Value>) {
        if let Some(rewritten) = rewritten {
            *object = rewritten;
        }
        if object["apiVersion"].text().is_empty() {
            object["apiVersion"] = self.kind.api_version().into();
        }
        if object["kind"].text().is_empty() {
            object["kind"] = self.kind.kind.clone().into();
        }
    }

    pub(super) fn node(&self) -> Node<'_> {
        match &self.schema {
            Schema::BuiltIn(shape) => Node::built_in(shape),
            Schema::Custom(version) => Node::Custom(&version.root),
        }
    }
}
