//! PodNodeSelector: adds a namespace's node selector to a new Pod's, and holds the result to a whitelist.
//!
//! The configuration's `podNodeSelectorPluginConfig` maps a namespace to its whitelist, and
//! `clusterDefaultNodeSelector` to the selector of namespaces without the annotation.

use std::collections::HashMap;

use async_trait::async_trait;
use serde::Deserialize;

use super::Registration;
use super::framework::pod::{conflicting_key, extend_node_selector};
use crate::admission::{
    Attributes, Context, Mutating, Operation, Plugin, Rejection, Status, Target, Validating, Verdict,
};
use crate::api::{Behaviour, FieldError, Release};
use crate::object::{Value, syntax};
use crate::state::kind::NAMESPACE;
use crate::state::{Reader, Store};

const ANNOTATION: &str = "scheduler.alpha.kubernetes.io/node-selector";
const CLUSTER_DEFAULT: &str = "clusterDefaultNodeSelector";
const CONFLICT: &str = "pod node label selector conflicts with its namespace node label selector";
const NOT_WHITELISTED: &str = "pod node label selector labels conflict with its namespace whitelist";

#[derive(Default, Deserialize)]
struct Configuration {
    #[serde(rename = "podNodeSelectorPluginConfig", alias = "PodNodeSelectorPluginConfig")]
    selectors: Option<HashMap<String, Option<String>>>,
}

pub(super) fn registration() -> Registration {
    Registration::both("PodNodeSelector", |setup| {
        let configuration: Configuration = setup.configuration()?.unwrap_or_default();
        let configured = configuration.selectors.into_iter().flatten().map(|(name, text)| {
            // kube-apiserver starts with such an entry too, and refuses only the Pods that it applies to.
            let labels = parse(&text.unwrap_or_default(), setup.release()).inspect_err(|cause| {
                tracing::warn!("PodNodeSelector: {}", setup.invalid(format_args!("{name}: {cause}")));
            });
            (name, labels)
        });
        let namespaces = setup.reader_of(NAMESPACE, &["metadata.annotations"]);
        Ok(PodNodeSelector { namespaces, configured: configured.collect() })
    })
    .off_by_default()
}

struct PodNodeSelector {
    namespaces: Reader,
    configured: HashMap<String, Result<Value, String>>,
}

/// Reads `key=value,...` as labels.
fn parse(text: &str, release: &Release) -> Result<Value, String> {
    let in_bytes = release.has(Behaviour::LabelLimitsInBytes);
    let key_rule = if in_bytes { syntax::label_key } else { syntax::qualified_name };
    let value_rule = if in_bytes { syntax::label_value_in_bytes } else { syntax::label_value };
    let label = |pair: &str| {
        let (key, value) = (pair.split_once('=').filter(|(_, value)| !value.contains('=')))
            .map(|(key, value)| (key.trim(), value.trim()))
            .ok_or_else(|| format!("invalid selector: [{}]", pair.replace('=', " ")))?;
        FieldError::check("<nil>", key, key_rule)
            .and_then(|()| FieldError::check(format_args!("[{key}]"), value, value_rule))
            .map(|()| (key.to_owned(), Value::from(value)))
            .map_err(|fault| fault.to_string())
    };
    if text.is_empty() {
        return Ok(Value::Null);
    }
    text.split(',').map(label).collect::<Result<_, _>>().map(Value::Map)
}

/// Unlike most plugins, this one does not name a Pod by its `generateName`.
fn forbidden(request: &Attributes, cause: &str) -> Status {
    Status::forbidden_for("", "pods", request.object.name(), cause)
}

impl PodNodeSelector {
    fn configured(&self, name: &str) -> Result<Value, String> {
        self.configured.get(name).cloned().unwrap_or(Ok(Value::Null))
    }

    async fn selector_of(&self, namespace: &str, store: &Store) -> Result<Value, Rejection> {
        let missing = || Status::internal(format_args!("namespace {namespace} does not exist"));
        let namespace = self.namespaces.find(store, "", namespace).await?.ok_or_else(missing)?;
        let selector = namespace
            .annotation(ANNOTATION)
            .map_or_else(|| self.configured(CLUSTER_DEFAULT), |text| parse(text, store.release()));
        Ok(selector.map_err(Status::unclassified)?)
    }

    fn check_whitelist(&self, request: &Attributes) -> Verdict {
        let whitelist = self.configured(&request.namespace).map_err(Status::unclassified)?;
        let mut labels = request.object["spec"]["nodeSelector"].members();
        if whitelist.is_null() || labels.all(|(key, value)| whitelist.member(key) == Some(value)) {
            return Ok(());
        }
        Err(forbidden(request, NOT_WHITELISTED).into())
    }
}

impl Plugin for PodNodeSelector {
    fn handles(&self, operation: Operation) -> bool {
        operation == Operation::Create
    }

    fn covers(&self, target: &Target) -> bool {
        target.is("", "pods")
    }
}

#[async_trait]
impl Mutating for PodNodeSelector {
    async fn admit(&self, request: &mut Attributes, context: &mut Context) -> Verdict {
        let selector = self.selector_of(&request.namespace, context.store()).await?;
        if extend_node_selector(&mut request.object["spec"], &selector).is_err() {
            context.deny("", forbidden(request, CONFLICT))?;
        }
        self.check_whitelist(request)
    }
}

#[async_trait]
impl Validating for PodNodeSelector {
    async fn validate(&self, request: &Attributes, context: &mut Context) -> Verdict {
        let selector = self.selector_of(&request.namespace, context.store()).await?;
        if conflicting_key(&request.object["spec"]["nodeSelector"], &selector).is_some() {
            context.deny("", forbidden(request, CONFLICT))?;
        }
        self.check_whitelist(request)
    }
}
