//! CertificateApproval, CertificateSigning and ClusterTrustBundleAttest: acting for a signer takes the right to
//! `approve`, `sign` or `attest` on `signers`, by the signer's name or by `DOMAIN/*`.

use std::sync::Arc;

use async_trait::async_trait;
use smol_str::format_smolstr;

use super::{GROUP, REQUESTS};
use crate::admission::{Attributes, Context, Operation, Plugin, Status, Target, Validating, Verdict};
use crate::authz::{Authorizer, Question};
use crate::object::{GroupVersionResource, Value, quote};
use crate::plugins::Registration;

pub(in crate::plugins) fn approval_registration() -> Registration {
    Registration::validating("CertificateApproval", |setup| {
        Ok(SignerRight { act: Act::Approve, authorizer: Some(setup.authorizer()) })
    })
}

pub(in crate::plugins) fn signing_registration() -> Registration {
    Registration::validating("CertificateSigning", |setup| {
        Ok(SignerRight { act: Act::Sign, authorizer: Some(setup.authorizer()) })
    })
}

pub(in crate::plugins) fn attest_registration() -> Registration {
    Registration::validating("ClusterTrustBundleAttest", |setup| {
        let authorizer = setup.gate("ClusterTrustBundle").then(|| setup.authorizer());
        Ok(SignerRight { act: Act::Attest, authorizer })
    })
}

struct SignerRight {
    act: Act,
    /// None while the plugin's feature gate is off.
    authorizer: Option<Arc<dyn Authorizer>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Act {
    Approve,
    Sign,
    Attest,
}

impl Act {
    /// The signer that a request acts for, if it does. A certificate request's is the stored one.
    fn signer(self, request: &Attributes) -> Option<&str> {
        let (new, old) = (&request.object, &request.old_object);
        let changes = |field| new["status"][field] != old["status"][field];
        let stored = old["spec"]["signerName"].text();
        match self {
            Self::Approve => Some(stored),
            Self::Sign => (changes("certificate") || changes("conditions")).then_some(stored),
            Self::Attest => Some(new["spec"]["signerName"].text())
                .filter(|signer| !signer.is_empty() && without_bookkeeping(new) != without_bookkeeping(old)),
        }
    }

    /// The verb, and what follows it in a denial.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Approve => ("approve", "requests with"),
            Self::Sign => ("sign", "requests with"),
            Self::Attest => ("attest", "for"),
        }
    }
}

/// The garbage collector and a storage migration change only these fields, and need no right for that.
fn without_bookkeeping(bundle: &Value) -> Value {
    let mut bundle = bundle.clone();
    for field in ["finalizers", "managedFields", "ownerReferences", "selfLink"] {
        bundle["metadata"].remove(field);
    }
    bundle
}

impl Plugin for SignerRight {
    fn handles(&self, operation: Operation) -> bool {
        operation == Operation::Update || (operation == Operation::Create && self.act == Act::Attest)
    }

    fn covers(&self, target: &Target) -> bool {
        let (resource, subresource) = match self.act {
            Act::Approve => (REQUESTS, "approval"),
            Act::Sign => (REQUESTS, "status"),
            Act::Attest => ("clustertrustbundles", ""),
        };
        target.resource.is(GROUP, resource) && target.subresource == subresource && self.authorizer.is_some()
    }
}

#[async_trait]
impl Validating for SignerRight {
    async fn validate(&self, request: &Attributes, context: &mut Context) -> Verdict {
        let (Some(authorizer), Some(signer)) = (&self.authorizer, self.act.signer(request)) else {
            return Ok(());
        };
        let (verb, joint) = self.act.words();
        let domain = signer.split('/').next().unwrap_or_default();
        let mut question =
            Question::new(&request.user, verb, &GroupVersionResource::new(GROUP, "*", "signers"));
        for name in [signer.into(), format_smolstr!("{domain}/*")] {
            question.name = name;
            let answer = authorizer.authorize(context.store(), &question).await;
            match answer.error {
                None if answer.allowed => return Ok(()),
                None => {}
                Some(error) => {
                    tracing::warn!(uid = %request.uid, verb, error, "cannot authorize for a signer")
                }
            }
        }
        let cause = format!("user not permitted to {verb} {joint} signerName {}", quote(signer));
        Err(Status::forbidden(request, cause).into())
    }
}
