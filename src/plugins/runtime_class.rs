//! RuntimeClass: gives a new Pod its class's overhead, node selector and tolerations, and refuses any other overhead.

use std::sync::Arc;

use async_trait::async_trait;

use super::Registration;
use super::framework::faults::impossible_name;
use super::framework::pod::extend_node_selector;
use super::framework::tolerations;
use crate::admission::{
    Attributes, Context, Mutating, Operation, Plugin, Rejection, Status, Target, Validating, Verdict,
};
use crate::api::resources::amounts;
use crate::object::{Value, quote};
use crate::state::{Kind, Reader, Store, Stored};

const RUNTIME_CLASS: Kind = Kind::new("node.k8s.io", "v1", "RuntimeClass", "runtimeclasses");
const OTHER_OVERHEAD: &str = "pod rejected: Pod's Overhead doesn't match RuntimeClass's defined Overhead";
const OWN_OVERHEAD: &str =
    "pod rejected: Pod Overhead set without corresponding RuntimeClass defined Overhead";

pub(super) fn registration() -> Registration {
    Registration::both("RuntimeClass", |setup| {
        Ok(RuntimeClass { classes: setup.reader_of(RUNTIME_CLASS, &["overhead", "scheduling"]) })
    })
}

struct RuntimeClass {
    classes: Reader,
}

impl RuntimeClass {
    async fn class_of(&self, request: &Attributes, store: &Store) -> Result<Option<Arc<Stored>>, Rejection> {
        let Some(name) = request.object["spec"]["runtimeClassName"].as_str() else { return Ok(None) };
        let missing = || match impossible_name(name) {
            Some(cause) => Status::unclassified(cause),
            None => Status::forbidden(
                request,
                format_args!("pod rejected: RuntimeClass {} not found", quote(name)),
            ),
        };
        Ok(Some(self.classes.find(store, "", name).await?.ok_or_else(missing)?))
    }
}

fn same_amounts(a: &Value, b: &Value) -> bool {
    amounts(a).eq(amounts(b))
}

fn has_overhead(pod: &Value) -> bool {
    pod["spec"]["overhead"].members().next().is_some()
}

impl Plugin for RuntimeClass {
    fn handles(&self, operation: Operation) -> bool {
        operation == Operation::Create
    }

    fn covers(&self, target: &Target) -> bool {
        target.is("", "pods")
    }
}

#[async_trait]
impl Mutating for RuntimeClass {
    async fn admit(&self, request: &mut Attributes, context: &mut Context) -> Verdict {
        let Some(class) = self.class_of(request, context.store()).await? else { return Ok(()) };
        let fixed = &class["overhead"]["podFixed"];
        if !class["overhead"].is_null()
            && has_overhead(&request.object)
            && !same_amounts(fixed, &request.object["spec"]["overhead"])
        {
            context.deny("", Status::forbidden(request, OTHER_OVERHEAD))?;
        } else if !fixed.is_null() {
            request.object["spec"]["overhead"] = fixed.clone();
        }

        let (scheduling, spec) = (&class["scheduling"], &mut request.object["spec"]);
        if scheduling.is_null() {
            return Ok(());
        }
        if let Err(key) = extend_node_selector(spec, &scheduling["nodeSelector"]) {
            let (wanted, given) = (scheduling["nodeSelector"][key].text(), spec["nodeSelector"][key].text());
            let cause = format!(
                "conflict: runtimeClass.scheduling.nodeSelector[{key}] = {wanted}; pod.spec.nodeSelector[{key}] = {given}"
            );
            return Err(Status::forbidden(request, cause).into());
        }
        tolerations::merge(spec, scheduling["tolerations"].items());
        Ok(())
    }
}

#[async_trait]
impl Validating for RuntimeClass {
    async fn validate(&self, request: &Attributes, context: &mut Context) -> Verdict {
        let class = self.class_of(request, context.store()).await?;
        let cause =
            match class.as_ref().map(|class| &class["overhead"]).filter(|overhead| !overhead.is_null()) {
                Some(overhead)
                    if !same_amounts(&overhead["podFixed"], &request.object["spec"]["overhead"]) =>
                {
                    OTHER_OVERHEAD
                }
                None if has_overhead(&request.object) => OWN_OVERHEAD,
                _ => return Ok(()),
            };
        Err(Status::forbidden(request, cause).into())
    }
}
