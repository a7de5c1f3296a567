//! A kubelet's service account tokens must be bound to one of its Pods, for an audience that the Pod needs.

use std::sync::Arc;

use super::drivers::Drivers;
use super::{Kubelet, POD};
use crate::admission::{Attributes, Verdict};
use crate::api::Behaviour;
use crate::authz::{Authorizer, Question};
use crate::object::{Value, aggregate, quote};
use crate::plugins::Setup;
use crate::plugins::framework::pod::volume_projections;
use crate::state::Store;

pub(super) async fn check(kubelet: &Kubelet<'_>) -> Verdict {
    let bound = &kubelet.request.object["spec"]["boundObjectRef"];
    let [version, kind, name, uid] = ["apiVersion", "kind", "name", "uid"].map(|field| bound[field].text());
    kubelet.require(
        (version, kind) == ("v1", "Pod") && !name.is_empty(),
        "node requested token not bound to a pod",
    )?;
    kubelet.require(!uid.is_empty(), "node requested token with a pod binding without a uid")?;
    let pod = kubelet.pod(name)?;
    if uid != pod["metadata"]["uid"].text() {
        return kubelet.refuse(format_args!(
            "the UID in the bound object reference ({uid}) does not match the UID in record. The object might \
             have been deleted and then recreated"
        ));
    }
    kubelet
        .require(kubelet.hosts(&pod), "node requested token bound to a pod scheduled on a different node")?;
    let Some(audiences) = &kubelet.plugin.audiences else { return Ok(()) };
    audiences.check(kubelet.request, kubelet.store, &pod).await.or_else(|cause| kubelet.refuse(cause))
}

pub(super) struct Audiences {
    drivers: Drivers,
    authorizer: Arc<dyn Authorizer>,
}

impl Audiences {
    pub(super) fn new(setup: &Setup) -> Self {
        setup.reader_of(POD, &["spec.volumes"]);
        Self { drivers: Drivers::new(setup), authorizer: setup.authorizer() }
    }

    async fn check(&self, request: &Attributes, store: &Store, pod: &Value) -> Result<(), String> {
        let audience = match request.object["spec"]["audiences"].items() {
            [] => "",
            [audience] => audience.text(),
            _ => return Err("node may only request 0 or 1 audiences".into()),
        };
        if self.is_needed(audience, store, pod)? {
            return Ok(());
        }
        // The right is granted with the audience in the place of a resource.
        let question = Question {
            resource: audience.into(),
            namespace: request.namespace.clone(),
            name: request.name.clone(),
            ..Question::new(&request.user, "request-serviceaccounts-token-audience", &request.resource)
        };
        let answer = self.authorizer.authorize(store, &question).await;
        let user = &request.user.username;
        let cause = match answer.error {
            _ if answer.allowed => return Ok(()),
            Some(error) => format!("error authorizing {user} to request tokens for this audience: {error}"),
            None if store.release().has(Behaviour::NamesRefusedAudience) => {
                return Err(format!(
                    "{user} is not authorized to request tokens for audience {}",
                    quote(audience)
                ));
            }
            None => format!("{user} is not authorized to request tokens for this audience"),
        };
        Err(format!("audience {} not found in pod spec volume, {cause}", quote(audience)))
    }

    /// Whether a projected token or a volume's CSI driver asks for the audience. A volume that cannot be followed
    /// to its driver matters only if none does.
    fn is_needed(&self, audience: &str, store: &Store, pod: &Value) -> Result<bool, String> {
        let asks = |token: &Value| !token.is_null() && token["audience"].text() == audience;
        if volume_projections(&pod["spec"]).any(|source| asks(&source["serviceAccountToken"])) {
            return Ok(true);
        }
        let mut faults = Vec::new();
        for volume in pod["spec"]["volumes"].items() {
            match self.drivers.of(volume, pod, store) {
                Ok(Some(driver)) if driver["spec"]["tokenRequests"].items().iter().any(asks) => {
                    return Ok(true);
                }
                Ok(_) => {}
                Err(fault) => faults.push(fault),
            }
        }
        let failed = |faults| Err(format!("error validating audience {}: {faults}", quote(audience)));
        aggregate(&faults).map_or(Ok(false), failed)
    }
}
