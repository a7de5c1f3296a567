//! The objects that a binding gives its policy as `params`.

use std::sync::Arc;

use crate::api::{Behaviour, Catalog};
use crate::object::{GroupVersionKind, Selector, Text, Value};
use crate::state::{Kind, Live, Origin, Store, Stored};

/// A policy's `paramKind`, among the known types.
pub(super) struct ParamKind {
    kind: Kind,
    api_version: Text,
    namespaced: bool,
    pub(super) is_custom: bool,
}

impl ParamKind {
    pub(super) fn find(kind: &GroupVersionKind, catalog: &Catalog) -> Result<Self, String> {
        let found = catalog.by_kind(kind).filter(|found| !found.resource.resource.is_empty());
        let GroupVersionKind { group, version, kind: name } = kind;
        let found = found.ok_or_else(|| {
            format!("failed to find resource referenced by paramKind: '{group}/{version}, Kind={name}'")
        })?;
        Ok(Self {
            kind: Kind::of(found),
            api_version: kind.api_version(),
            namespaced: found.namespaced,
            is_custom: found.is_custom(),
        })
    }

    /// A stored object, labelled with the version that the policy asked for.
    fn view(&self, stored: &Stored) -> Value {
        let mut param = Value::clone(stored);
        if self.api_version != param["apiVersion"].text() {
            param["apiVersion"] = self.api_version.clone().into();
        }
        param
    }
}

/// A binding's `paramRef`.
pub(super) struct ParamRef {
    namespace: Text,
    choice: Result<Choice, String>,
    may_be_missing: bool,
}

enum Choice {
    Named(Text),
    Selected(Selector),
}

impl ParamRef {
    pub(super) fn compile(source: &Value, faults: &mut Vec<String>) -> Self {
        let choice = match (source["name"].to_text(), &source["selector"]) {
            (name, Value::Null) if name.is_empty() => Err("one of name or selector must be provided".into()),
            (name, Value::Null) => Ok(Choice::Named(name)),
            (name, selector) if name.is_empty() => {
                Selector::compile(selector).map(Choice::Selected).map_err(|cause| cause.to_string())
            }
            _ => Err("paramRef.name and paramRef.selector are mutually exclusive".into()),
        };
        if let Err(cause) = &choice {
            faults.push(format!("spec.paramRef: {cause}"));
        }
        let when_missing = source["parameterNotFoundAction"].as_str().unwrap_or("Deny");
        if !matches!(when_missing, "Allow" | "Deny") {
            faults.push("spec.paramRef.parameterNotFoundAction: must be Allow or Deny".into());
        }
        Self { namespace: source["namespace"].to_text(), choice, may_be_missing: when_missing == "Allow" }
    }

    /// The params for a request in this namespace, in name order. The error is the binding's fault.
    pub(super) async fn find(
        &self,
        kind: &ParamKind,
        request_namespace: &str,
        store: &Store,
        live: Option<&Arc<dyn Live>>,
    ) -> Result<Vec<Value>, String> {
        let namespace = self.namespace(kind, request_namespace)?;
        let choice = self.choice.as_ref().map_err(Clone::clone)?;
        let named = |name| store.get(&kind.kind.key, namespace, name);
        if let Some(live) = live {
            let in_a_file = matches!(choice, Choice::Named(name)
                if named(name).is_some_and(|found| *found.origin() != Origin::Cluster));
            if !in_a_file {
                live.follow(&kind.kind).await.map_err(|cause| {
                    format!(
                        "paramKind kind `{}` not yet synced to use for admission: {cause}",
                        kind.kind.key.kind
                    )
                })?;
            }
        }
        let params: Vec<_> = match choice {
            Choice::Named(name) => {
                let found = match (named(name), live) {
                    (None, Some(live)) if store.release().has(Behaviour::ReadsMissingParams) => {
                        live.get(&kind.kind, namespace, name).await.map_err(|cause| cause.to_string())?
                    }
                    (cached, _) => cached,
                };
                found.iter().map(|found| kind.view(found)).collect()
            }
            Choice::Selected(selector) => (store.list(&kind.kind.key, namespace).iter())
                .filter(|found| selector.matches(found.labels()))
                .map(|found| kind.view(found))
                .collect(),
        };
        if params.is_empty() && !self.may_be_missing {
            return Err("no params found for policy binding with `Deny` parameterNotFoundAction".into());
        }
        Ok(params)
    }

    fn namespace<'a>(
        &'a self,
        kind: &ParamKind,
        request_namespace: &'a str,
    ) -> Result<&'a str, &'static str> {
        match (kind.namespaced, self.namespace.as_str(), request_namespace) {
            (false, "", _) => Ok(""),
            (false, ..) => Err("paramRef.namespace must not be provided for a cluster-scoped `paramKind`"),
            (true, "", "") => {
                Err("cannot use namespaced paramRef in policy binding that matches cluster-scoped resources")
            }
            (true, "", namespace) | (true, namespace, _) => Ok(namespace),
        }
    }
}
