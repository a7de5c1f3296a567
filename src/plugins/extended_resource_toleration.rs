//! ExtendedResourceToleration: lets a Pod that requests an extended resource onto the nodes tainted with its name.

use std::collections::BTreeMap;

use async_trait::async_trait;

use super::Registration;
use crate::admission::{Attributes, Context, Mutating, Operation, Plugin, Target, Verdict};
use crate::object::{Text, Value, syntax};

pub(super) fn registration() -> Registration {
    Registration::mutating("ExtendedResourceToleration", |_| Ok(ExtendedResourceToleration)).off_by_default()
}

struct ExtendedResourceToleration;

/// A name in a domain other than Kubernetes' own, for which a quota could be set.
fn is_extended(resource: &str) -> bool {
    resource.contains('/')
        && !resource.contains("kubernetes.io/")
        && !resource.starts_with("requests.")
        && syntax::qualified_name(&format!("requests.{resource}")).is_empty()
}

impl Plugin for ExtendedResourceToleration {
    fn handles(&self, operation: Operation) -> bool {
        matches!(operation, Operation::Create | Operation::Update)
    }

    fn covers(&self, target: &Target) -> bool {
        target.is("", "pods")
    }
}

#[async_trait]
impl Mutating for ExtendedResourceToleration {
    async fn admit(&self, request: &mut Attributes, _: &mut Context) -> Verdict {
        let spec = &request.object["spec"];
        let mut tolerated: BTreeMap<Text, bool> = (spec["containers"].items().iter())
            .chain(spec["initContainers"].items())
            .flat_map(|container| container["resources"]["requests"].members())
            .filter(|(resource, _)| is_extended(resource))
            .map(|(resource, _)| (resource.clone(), false))
            .collect();
        if tolerated.is_empty() {
            return Ok(());
        }
        let tolerations = request.object["spec"]["tolerations"].make_list();
        for own in tolerations.make_mut() {
            if ["operator", "value", "effect"].map(|field| own[field].text()) == ["Exists", "", "NoSchedule"]
                && let Some(found) = tolerated.get_mut(own["key"].text())
            {
                own.remove("tolerationSeconds");
                *found = true;
            }
        }
        tolerations.extend(tolerated.into_iter().filter(|(_, found)| !found).map(|(resource, _)| {
            Value::object([
                ("effect", "NoSchedule".into()),
                ("key", resource.into()),
                ("operator", "Exists".into()),
            ])
        }));
        Ok(())
    }
}
