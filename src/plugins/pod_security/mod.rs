//! PodSecurity: holds Pods to the Pod Security Standard that their namespace's labels name, warns about
//! workloads whose Pods would fail it, and checks those labels.

mod checks;
mod configuration;
mod metrics;
mod namespaces;
mod pods;
mod policy;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use async_trait::async_trait;

use super::Registration;
use crate::admission::{Attributes, Context, Operation, Plugin, Target, Validating, Verdict};
use crate::state::kind::NAMESPACE;
use crate::state::{Live, Reader};
use checks::Checks;
use configuration::Configuration;
use metrics::Metrics;

/// Any other subresource is checked, since one that admitd does not know may change the spec.
const IGNORED_SUBRESOURCES: [&str; 8] =
    ["attach", "binding", "eviction", "exec", "log", "portforward", "proxy", "status"];

pub(super) fn registration() -> Registration {
    Registration::validating("PodSecurity", |setup| {
        let configuration = setup.configuration()?.map(Configuration::new).transpose();
        let newest = setup.release().version().minor().into();
        Ok(PodSecurity {
            configuration: configuration.map_err(|cause| setup.invalid(cause))?.unwrap_or_default(),
            checks: Checks {
                newest,
                trust_user_namespaces: setup.gate("UserNamespacesPodSecurityStandards"),
            },
            namespaces: setup.reader_of(NAMESPACE, &["metadata.labels"]),
            cluster: setup.shared.state.live().cloned(),
            metrics: Metrics::new(&setup.shared.meter, newest),
        })
    })
}

struct PodSecurity {
    configuration: Configuration,
    checks: Checks,
    namespaces: Reader,
    /// Pods are needed only when a namespace's level changes, so they are listed then and never watched.
    cluster: Option<Arc<dyn Live>>,
    metrics: Metrics,
}

impl Plugin for PodSecurity {
    fn handles(&self, operation: Operation) -> bool {
        matches!(operation, Operation::Create | Operation::Update)
    }

    fn covers(&self, target: &Target) -> bool {
        if target.resource.is("", "pods") {
            return !IGNORED_SUBRESOURCES.contains(&target.subresource);
        }
        target.is("", "namespaces")
            || (target.subresource.is_empty() && pods::template_path(target.resource).is_some())
    }
}

#[async_trait]
impl Validating for PodSecurity {
    async fn validate(&self, request: &Attributes, context: &mut Context) -> Verdict {
        if request.resource.is("", "namespaces") {
            self.validate_namespace(request, context).await
        } else {
            self.validate_pod_or_workload(request, context).await
        }
    }
}
