//! JobValidation: the parallelism of a Job whose Pods are scheduled as a gang cannot change.

use async_trait::async_trait;

use super::{GATE, GROUP};
use crate::admission::{Attributes, Context, Operation, Plugin, Status, Target, Validating, Verdict};
use crate::object::quote;
use crate::plugins::Registration;
use crate::state::{Kind, Reader};

const POD_GROUP: Kind = Kind::new(GROUP, "v1alpha2", "PodGroup", "podgroups");

pub(in crate::plugins) fn registration() -> Registration {
    Registration::validating("JobValidation", |setup| {
        let enabled = setup.gate(GATE) && setup.gate("WorkloadWithJob");
        let fields = ["metadata.ownerReferences", "spec.schedulingPolicy"];
        Ok(JobValidation { groups: enabled.then(|| setup.reader_of(POD_GROUP, &fields)) })
    })
}

struct JobValidation {
    groups: Option<Reader>,
}

impl Plugin for JobValidation {
    fn handles(&self, operation: Operation) -> bool {
        operation == Operation::Update
    }

    fn covers(&self, target: &Target) -> bool {
        self.groups.is_some() && target.is("batch", "jobs")
    }
}

#[async_trait]
impl Validating for JobValidation {
    async fn validate(&self, request: &Attributes, context: &mut Context) -> Verdict {
        let Attributes { object, old_object: job, namespace, .. } = request;
        let Some(groups) = &self.groups else { return Ok(()) };
        if object["spec"]["parallelism"] == job["spec"]["parallelism"] {
            return Ok(());
        }
        let its_groups = match job["spec"]["template"]["spec"]["schedulingGroup"]["podGroupName"].as_str() {
            Some(name) => Vec::from_iter(groups.get(context.store(), namespace, name)),
            None => {
                let mut all = groups.list(context.store(), namespace);
                all.retain(|group| {
                    group.controller().is_some_and(|owner| owner["uid"] == job["metadata"]["uid"])
                });
                all
            }
        };
        let Some(gang) = its_groups.iter().find(|group| !group["spec"]["schedulingPolicy"]["gang"].is_null())
        else {
            return Ok(());
        };
        let cause = format!(
            "cannot change parallelism for a Job referencing gang-scheduled PodGroup {}",
            quote(gang.name())
        );
        Err(Status::forbidden(request, cause).into())
    }
}
