//! What the CEL in a policy or a webhook configuration may name, and with which libraries.

use std::sync::{Arc, LazyLock};

use super::{Behaviour, Release};
use crate::cel::{DeclType, Document, Environment, Form, Libraries, ListType, Reading};

/// A document that an admission expression can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Input {
    Object,
    OldObject,
    Request,
    NamespaceObject,
    Params,
}

impl Input {
    /// In the order of their slots.
    pub(crate) const ALL: [Self; 5] =
        [Self::Object, Self::OldObject, Self::Request, Self::NamespaceObject, Self::Params];
    pub(crate) const NAMES: [&str; 5] = ["object", "oldObject", "request", "namespaceObject", "params"];
}

/// So that an upgrade can be rolled back, a new expression may use only what the release before it can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Age {
    New,
    Stored,
}

impl Release {
    pub(crate) fn libraries(&self, age: Age) -> Libraries {
        Libraries {
            list_extensions: age == Age::Stored || self.has(Behaviour::NewExpressionsUseListExtensions),
            includes: age == Age::Stored && self.has(Behaviour::StoredExpressionsUseIncludes),
            // State files that have them must still load.
            quoted_fields: age == Age::Stored || self.has(Behaviour::CelTakesQuotedFields),
            strict_arguments: self.has(Behaviour::CelChecksArguments),
            label_lengths_in_bytes: self.has(Behaviour::LabelLimitsInBytes),
        }
    }
}

/// The environment of match conditions. A policy's other expressions add `variables` to it.
pub(crate) fn environment(libraries: Libraries, has_params: bool) -> Environment {
    typed_environment(libraries, Form::Dyn.declared(), has_params.then(|| Form::Dyn.declared()))
}

/// The same with types for `object` and `params`, to check a policy by.
pub(crate) fn typed_environment(
    libraries: Libraries,
    object: Arc<DeclType>,
    params: Option<Arc<DeclType>>,
) -> Environment {
    static REQUEST: LazyLock<Arc<DeclType>> = LazyLock::new(request_type);
    static NAMESPACE: LazyLock<Arc<DeclType>> = LazyLock::new(namespace_type);
    let types = [object.clone(), object, REQUEST.clone(), NAMESPACE.clone()].into_iter().chain(params);
    let documents = (Input::NAMES.into_iter().zip(types).enumerate())
        .map(|(slot, (name, of))| Document { name, slot, of, reading: Reading::Json })
        .collect();
    Environment { authorizer: true, ..Environment::new(documents, libraries) }
}

/// Each group of fields has its names, with spaces between them, and their type.
fn object<const N: usize>(name: &'static str, groups: [(&str, Arc<DeclType>); N]) -> Arc<DeclType> {
    let fields = groups.iter().flat_map(|(names, of)| names.split(' ').map(|name| (name.into(), of.clone())));
    Form::Object(Some(name), fields.collect()).declared()
}

fn string() -> Arc<DeclType> {
    Form::String.declared()
}

fn list(item: Arc<DeclType>) -> Arc<DeclType> {
    Form::List(item, ListType::Atomic).declared()
}

fn request_type() -> Arc<DeclType> {
    let user = [
        ("username uid", string()),
        ("groups", list(string())),
        ("extra", Form::Map(list(string())).declared()),
    ];
    object(
        "kubernetes.AdmissionRequest",
        [
            ("kind requestKind", object("kubernetes.GroupVersionKind", [("group version kind", string())])),
            (
                "resource requestResource",
                object("kubernetes.GroupVersionResource", [("group version resource", string())]),
            ),
            ("subResource requestSubResource name namespace operation", string()),
            ("userInfo", object("kubernetes.UserInfo", user)),
            ("dryRun", Form::Bool.declared()),
            ("options", Form::Dyn.declared()),
        ],
    )
}

fn namespace_type() -> Arc<DeclType> {
    let metadata = [
        ("name generateName namespace UID resourceVersion", string()),
        ("labels annotations", Form::Map(string()).declared()),
        ("creationTimestamp deletionTimestamp", Form::DateTime.declared()),
        ("deletionGracePeriodSeconds generation", Form::Int.declared()),
        ("finalizers", list(string())),
    ];
    let condition =
        [("status type message reason", string()), ("lastTransitionTime", Form::DateTime.declared())];
    let status =
        [("conditions", list(object("kubernetes.NamespaceCondition", condition))), ("phase", string())];
    object(
        "kubernetes.Namespace",
        [
            ("metadata", object("kubernetes.NamespaceMetadata", metadata)),
            ("spec", object("kubernetes.NamespaceSpec", [("finalizers", list(string()))])),
            ("status", object("kubernetes.NamespaceStatus", status)),
        ],
    )
}
