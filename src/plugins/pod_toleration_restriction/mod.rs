//! PodTolerationRestriction: gives a new Pod its namespace's default tolerations, lets a Pod with resources
//! tolerate memory pressure, and holds all tolerations to a whitelist. A namespace's annotation replaces
//! the configured list.

mod annotation;
mod configuration;

use async_trait::async_trait;

use super::Registration;
use super::framework::tolerations;
use crate::admission::{
    Attributes, Context, Mutating, Operation, Plugin, Rejection, Status, Target, Validating, Verdict,
};
use crate::api::is_best_effort;
use crate::object::{Value, document};
use crate::state::kind::NAMESPACE;
use crate::state::{Reader, Store};
use configuration::Configuration;

const DEFAULTS_ANNOTATION: &str = "scheduler.alpha.kubernetes.io/defaultTolerations";
const WHITELIST_ANNOTATION: &str = "scheduler.alpha.kubernetes.io/tolerationsWhitelist";

pub(super) fn registration() -> Registration {
    Registration::both("PodTolerationRestriction", |setup| {
        let configuration = setup.configuration()?.map(Configuration::new).transpose();
        Ok(PodTolerationRestriction {
            cluster: configuration.map_err(|cause| setup.invalid(cause))?.unwrap_or_default(),
            namespaces: setup.reader_of(NAMESPACE, &["metadata.annotations"]),
            memory_pressure: document!({
                "key": "node.kubernetes.io/memory-pressure", "operator": "Exists", "effect": "NoSchedule",
            }),
        })
    })
    .off_by_default()
}

struct PodTolerationRestriction {
    cluster: Configuration,
    namespaces: Reader,
    memory_pressure: Value,
}

impl PodTolerationRestriction {
    /// The namespace's own list, if it has the annotation.
    async fn annotated(
        &self,
        key: &str,
        namespace: &str,
        store: &Store,
    ) -> Result<Option<Vec<Value>>, Rejection> {
        let found = self.namespaces.find(store, "", namespace).await?;
        let found = found.ok_or_else(|| Status::not_found("", "namespaces", namespace))?;
        Ok(found.annotation(key).map(annotation::parse).transpose().map_err(Status::unclassified)?)
    }
}

impl Plugin for PodTolerationRestriction {
    fn handles(&self, operation: Operation) -> bool {
        matches!(operation, Operation::Create | Operation::Update)
    }

    fn covers(&self, target: &Target) -> bool {
        target.is("", "pods")
    }
}

#[async_trait]
impl Mutating for PodTolerationRestriction {
    async fn admit(&self, request: &mut Attributes, context: &mut Context) -> Verdict {
        let mut added = Vec::new();
        if request.operation == Operation::Create {
            let own = self.annotated(DEFAULTS_ANNOTATION, &request.namespace, context.store()).await?;
            added = own.unwrap_or_else(|| self.cluster.defaults.clone());
        }
        if !is_best_effort(&request.object, context.store().release()) {
            added.push(self.memory_pressure.clone());
        }
        if !added.is_empty() {
            tolerations::merge(&mut request.object["spec"], &added);
        }
        self.validate(request, context).await
    }
}

#[async_trait]
impl Validating for PodTolerationRestriction {
    async fn validate(&self, request: &Attributes, context: &mut Context) -> Verdict {
        let tolerations = request.object["spec"]["tolerations"].items();
        if tolerations.is_empty() {
            return Ok(());
        }
        let own = self.annotated(WHITELIST_ANNOTATION, &request.namespace, context.store()).await?;
        let (scope, whitelist) =
            own.as_ref().map_or(("cluster", &self.cluster.whitelist), |own| ("namespace", own));
        if whitelist.is_empty() || tolerations::all_within(tolerations, whitelist) {
            return Ok(());
        }
        let message = format!(
            "pod tolerations (possibly merged with namespace default tolerations) conflict with its {scope} whitelist"
        );
        Err(Status::unclassified(message).into())
    }
}
