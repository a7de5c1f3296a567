//! ServiceAccount: gives a new Pod its account, that account's token and pull secrets, and holds it to the
//! secrets that the account lists. A mirror Pod gets none of these, and may name none.

mod secrets;
#[cfg(test)]
mod tests;
mod token;

use std::fmt::Display;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;

use super::Registration;
use super::framework::faults::impossible_name;
use super::framework::pod::MIRROR_ANNOTATION;
use crate::admission::{
    Attributes, Context, Mutating, Operation, Phase, Plugin, Status, Target, Validating, Verdict,
};
use crate::object::{Value, quote};
use crate::state::kind::SERVICE_ACCOUNT;
use crate::state::{LiveError, Reader, Store, Stored};

const DEFAULT_ACCOUNT: &str = "default";
/// A controller is about to make a new namespace's default account, so a cluster is asked for it this often.
const DEFAULT_ACCOUNT_READS: usize = 10;
const RETRY_MILLISECONDS: Range<u64> = 100..200;

pub(super) fn registration() -> Registration {
    Registration::both("ServiceAccount", |setup| {
        let fields = ["metadata.annotations", "automountServiceAccountToken", "imagePullSecrets", "secrets"];
        Ok(ServiceAccount { accounts: setup.reader_of(SERVICE_ACCOUNT, &fields) })
    })
}

struct ServiceAccount {
    accounts: Reader,
}

impl ServiceAccount {
    async fn find(
        &self,
        store: &Store,
        namespace: &str,
        name: &str,
    ) -> Result<Option<Arc<Stored>>, LiveError> {
        let reads =
            if name == DEFAULT_ACCOUNT && self.accounts.can_lag() { DEFAULT_ACCOUNT_READS } else { 1 };
        for _ in 1..reads {
            if let Some(account) = self.accounts.find(store, namespace, name).await? {
                return Ok(Some(account));
            }
            tokio::time::sleep(Duration::from_millis(fastrand::u64(RETRY_MILLISECONDS))).await;
        }
        self.accounts.find(store, namespace, name).await
    }

    async fn account_of(&self, request: &Attributes, store: &Store) -> Result<Arc<Stored>, Status> {
        let (namespace, name) = (&request.namespace, request.object["spec"]["serviceAccountName"].text());
        if name.is_empty() {
            let cause = format!("no service account specified for pod {namespace}/{}", request.object.name());
            return Err(Status::forbidden(request, cause));
        }
        let failed = |cause: &dyn Display| {
            Status::forbidden(
                request,
                format_args!("error looking up service account {namespace}/{name}: {cause}"),
            )
        };
        match self.find(store, namespace, name).await {
            Ok(Some(account)) => Ok(account),
            Ok(None) => {
                let missing = || format!("serviceaccount {} not found", quote(name));
                Err(failed(&impossible_name(name).unwrap_or_else(missing)))
            }
            Err(error) => Err(failed(&error)),
        }
    }
}

fn is_mirror(pod: &Value) -> bool {
    pod.annotation(MIRROR_ANNOTATION).is_some()
}

fn forbid_each(causes: Vec<impl Display>, request: &Attributes, context: &mut Context) -> Verdict {
    causes.into_iter().try_for_each(|cause| context.deny("", Status::forbidden(request, cause)))
}

impl Plugin for ServiceAccount {
    fn handles(&self, operation: Operation) -> bool {
        matches!(operation, Operation::Create | Operation::Update)
    }

    fn covers(&self, target: &Target) -> bool {
        target.resource.is("", "pods")
            && matches!(
                (target.operation, target.subresource, target.phase),
                (Operation::Create, "", _) | (Operation::Update, "ephemeralcontainers", Phase::Validate)
            )
    }
}

#[async_trait]
impl Mutating for ServiceAccount {
    async fn admit(&self, request: &mut Attributes, context: &mut Context) -> Verdict {
        // A kubelet deletes a mirror Pod that differs from its static one.
        if is_mirror(&request.object) {
            return forbid_each(secrets::mirror_faults(&request.object["spec"]), request, context);
        }
        let spec = &mut request.object["spec"];
        if spec["serviceAccountName"].text().is_empty() {
            spec["serviceAccountName"] = DEFAULT_ACCOUNT.into();
            spec["serviceAccount"] = DEFAULT_ACCOUNT.into();
        }
        let account = self.account_of(request, context.store()).await?;

        let spec = &mut request.object["spec"];
        let wish = |holder: &Value| holder["automountServiceAccountToken"].as_bool();
        if wish(spec).or_else(|| wish(&account)).unwrap_or(true) {
            token::mount(spec)?;
        }
        if spec["imagePullSecrets"].items().is_empty() && !account["imagePullSecrets"].items().is_empty() {
            spec["imagePullSecrets"] = account["imagePullSecrets"].clone();
        }
        forbid_each(secrets::unlisted_in_pod(spec, &account), request, context)
    }
}

#[async_trait]
impl Validating for ServiceAccount {
    async fn validate(&self, request: &Attributes, context: &mut Context) -> Verdict {
        let spec = &request.object["spec"];
        if request.operation == Operation::Create && is_mirror(&request.object) {
            return forbid_each(secrets::mirror_faults(spec), request, context);
        }
        let account = self.account_of(request, context.store()).await?;
        if request.operation == Operation::Create {
            return forbid_each(secrets::unlisted_in_pod(spec, &account), request, context);
        }
        let mut causes = secrets::unlisted_in_ephemeral_containers(spec, &account).into_iter();
        causes.try_for_each(|cause| context.deny("", Status::unclassified(cause)))
    }
}
