//! AlwaysPullImages: makes a Pod pull its images, so that it cannot use one that another tenant left on the node.

use std::collections::HashSet;

use async_trait::async_trait;

use super::Registration;
use super::framework::faults::aggregate;
use super::framework::pod::{CONTAINER_LISTS, containers, containers_mut};
use crate::admission::{
    Attributes, Context, Mutating, Operation, Plugin, Status, Target, Validating, Verdict,
};
use crate::object::{Value, quote};

const ALWAYS: &str = "Always";
/// A fault repeats the Pod's name, so without a bound a request could ask for far more text than it holds.
const MAX_FAULTS: usize = 64;

pub(super) fn registration() -> Registration {
    Registration::both("AlwaysPullImages", |_| Ok(AlwaysPullImages)).off_by_default()
}

struct AlwaysPullImages;

/// A Pod from before the plugin was on can still be updated, as long as it asks for no other image.
fn keeps_its_images(request: &Attributes) -> bool {
    fn images(pod: &Value) -> impl Iterator<Item = &str> {
        containers(&pod["spec"]).map(|container| container["image"].text())
    }
    request.operation == Operation::Update && {
        let known: HashSet<_> = images(&request.old_object).collect();
        images(&request.object).all(|image| known.contains(image))
    }
}

impl Plugin for AlwaysPullImages {
    fn handles(&self, operation: Operation) -> bool {
        matches!(operation, Operation::Create | Operation::Update)
    }

    fn covers(&self, target: &Target) -> bool {
        target.is("", "pods")
    }
}

#[async_trait]
impl Mutating for AlwaysPullImages {
    async fn admit(&self, request: &mut Attributes, _: &mut Context) -> Verdict {
        if keeps_its_images(request) {
            return Ok(());
        }
        let spec = &mut request.object["spec"];
        for list in CONTAINER_LISTS {
            for container in containers_mut(spec, list) {
                container["imagePullPolicy"] = ALWAYS.into();
            }
        }
        for volume in spec.member_mut("volumes").map(Value::items_mut).unwrap_or_default() {
            if !volume["image"].is_null() {
                volume["image"]["pullPolicy"] = ALWAYS.into();
            }
        }
        Ok(())
    }
}

#[async_trait]
impl Validating for AlwaysPullImages {
    async fn validate(&self, request: &Attributes, _: &mut Context) -> Verdict {
        if keeps_its_images(request) {
            return Ok(());
        }
        let items = |list| request.object["spec"][list].items().iter().enumerate();
        let of_containers = CONTAINER_LISTS.into_iter().flat_map(|list| {
            items(list).map(move |(index, container)| {
                (list, index, "imagePullPolicy", &container["imagePullPolicy"])
            })
        });
        let of_volumes = (items("volumes").filter(|(_, volume)| !volume["image"].is_null()))
            .map(|(index, volume)| ("volumes", index, "image.pullPolicy", &volume["image"]["pullPolicy"]));
        let faults: Vec<_> = (of_containers.chain(of_volumes))
            .filter(|(.., policy)| policy.text() != ALWAYS)
            .take(MAX_FAULTS)
            .map(|(list, index, field, policy)| {
                let policy = quote(policy.text());
                let cause =
                    format!("spec.{list}[{index}].{field}: Unsupported value: {policy}: supported values: \"{ALWAYS}\"");
                Status::forbidden(request, cause).message
            })
            .collect();
        if faults.is_empty() { Ok(()) } else { Err(Status::unclassified(aggregate(&faults)).into()) }
    }
}
