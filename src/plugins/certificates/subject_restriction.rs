//! CertificateSubjectRestriction: nobody may ask for an API server client certificate of `system:masters`.

use async_trait::async_trait;

use super::{GROUP, REQUESTS, Subject};
use crate::admission::{Attributes, Context, Operation, Plugin, Status, Target, Validating, Verdict};
use crate::plugins::Registration;

const SIGNER: &str = "kubernetes.io/kube-apiserver-client";
const MASTERS: &str = "system:masters";

pub(in crate::plugins) fn registration() -> Registration {
    Registration::validating("CertificateSubjectRestriction", |_| Ok(SubjectRestriction))
}

struct SubjectRestriction;

impl Plugin for SubjectRestriction {
    fn handles(&self, operation: Operation) -> bool {
        operation == Operation::Create
    }

    fn covers(&self, target: &Target) -> bool {
        target.is(GROUP, REQUESTS)
    }
}

#[async_trait]
impl Validating for SubjectRestriction {
    async fn validate(&self, request: &Attributes, _: &mut Context) -> Verdict {
        if request.object["spec"]["signerName"].text() != SIGNER {
            return Ok(());
        }
        let cause = match Subject::of(&request.object) {
            Ok(subject) if !subject.organizations.iter().any(|group| group == MASTERS) => return Ok(()),
            Ok(_) => format!("use of {SIGNER} signer with {MASTERS} group is not allowed"),
            Err(error) => format!("failed to parse CSR: {error}"),
        };
        Err(Status::forbidden(request, cause).into())
    }
}
