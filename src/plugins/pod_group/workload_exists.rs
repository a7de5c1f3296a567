//! PodGroupWorkloadExists: a new PodGroup that names a Workload's template needs both to exist.

use async_trait::async_trait;

use super::{GATE, GROUP};
use crate::admission::{Attributes, Context, Operation, Plugin, Status, Target, Validating, Verdict};
use crate::object::quote;
use crate::plugins::Registration;
use crate::state::{Kind, Reader};

const WORKLOAD: Kind = Kind::new(GROUP, "v1alpha2", "Workload", "workloads");

pub(in crate::plugins) fn registration() -> Registration {
    Registration::validating("PodGroupWorkloadExists", |setup| {
        let workloads = setup.gate(GATE).then(|| setup.reader_of(WORKLOAD, &["spec.podGroupTemplates"]));
        Ok(PodGroupWorkloadExists { workloads })
    })
}

struct PodGroupWorkloadExists {
    workloads: Option<Reader>,
}

impl Plugin for PodGroupWorkloadExists {
    fn handles(&self, operation: Operation) -> bool {
        operation == Operation::Create
    }

    fn covers(&self, target: &Target) -> bool {
        self.workloads.is_some() && target.is(GROUP, "podgroups")
    }
}

#[async_trait]
impl Validating for PodGroupWorkloadExists {
    async fn validate(&self, request: &Attributes, context: &mut Context) -> Verdict {
        let reference = &request.object["spec"]["podGroupTemplateRef"]["workload"];
        let Some(workloads) = self.workloads.as_ref().filter(|_| !reference.is_null()) else { return Ok(()) };
        let name = reference["workloadName"].text();
        let template = reference["podGroupTemplateName"].text();
        let cause = match workloads.find(context.store(), &request.namespace, name).await? {
            None => format!("Workload {} not found", quote(name)),
            Some(workload) => {
                if workload["spec"]["podGroupTemplates"]
                    .items()
                    .iter()
                    .any(|known| known["name"].text() == template)
                {
                    return Ok(());
                }
                format!("PodGroupTemplate {} not found in Workload {}", quote(template), quote(name))
            }
        };
        Err(Status::forbidden(request, format_args!("PodGroup rejected: {cause}")).into())
    }
}
