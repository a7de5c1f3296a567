//! DenyServiceExternalIPs: a Service may keep or lose its external IPs, but gain none.

use async_trait::async_trait;
use foldhash::HashSet;

use super::Registration;
use crate::admission::{Attributes, Context, Operation, Plugin, Status, Target, Validating, Verdict};
use crate::object::Value;

pub(super) fn registration() -> Registration {
    Registration::validating("DenyServiceExternalIPs", |_| Ok(DenyServiceExternalIps)).off_by_default()
}

struct DenyServiceExternalIps;

fn external_ips(service: &Value) -> impl Iterator<Item = &str> {
    service["spec"]["externalIPs"].items().iter().map(Value::text)
}

impl Plugin for DenyServiceExternalIps {
    fn handles(&self, operation: Operation) -> bool {
        matches!(operation, Operation::Create | Operation::Update)
    }

    fn covers(&self, target: &Target) -> bool {
        target.is("", "services")
    }
}

#[async_trait]
impl Validating for DenyServiceExternalIps {
    async fn validate(&self, request: &Attributes, _: &mut Context) -> Verdict {
        let held: HashSet<_> = external_ips(&request.old_object).collect();
        if external_ips(&request.object).any(|address| !held.contains(address)) {
            return Err(
                Status::forbidden(request, "Use of external IPs is denied by admission control").into()
            );
        }
        Ok(())
    }
}
