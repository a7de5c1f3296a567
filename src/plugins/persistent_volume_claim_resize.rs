//! PersistentVolumeClaimResize: only a bound claim may grow, and only if its StorageClass allows expansion.

use async_trait::async_trait;

use super::Registration;
use crate::admission::{Attributes, Context, Operation, Plugin, Status, Target, Validating, Verdict};
use crate::api::claim::storage_class;
use crate::object::{Quantity, Value};
use crate::state::kind::STORAGE_CLASS;
use crate::state::{Reader, Store};

pub(super) fn registration() -> Registration {
    Registration::validating("PersistentVolumeClaimResize", |setup| {
        Ok(PersistentVolumeClaimResize { classes: setup.reader_of(STORAGE_CLASS, &["allowVolumeExpansion"]) })
    })
}

struct PersistentVolumeClaimResize {
    classes: Reader,
}

impl PersistentVolumeClaimResize {
    fn class_allows_growth(&self, request: &Attributes, store: &Store) -> bool {
        let name = storage_class(&request.old_object);
        name == storage_class(&request.object)
            && self.classes.get(store, "", name).is_some_and(|class| class["allowVolumeExpansion"].is_true())
    }
}

fn size(claim: &Value) -> Quantity {
    Quantity::from_value(&claim["spec"]["resources"]["requests"]["storage"]).unwrap_or(0.into())
}

impl Plugin for PersistentVolumeClaimResize {
    fn handles(&self, operation: Operation) -> bool {
        operation == Operation::Update
    }

    fn covers(&self, target: &Target) -> bool {
        target.is("", "persistentvolumeclaims")
    }
}

#[async_trait]
impl Validating for PersistentVolumeClaimResize {
    async fn validate(&self, request: &Attributes, context: &mut Context) -> Verdict {
        if size(&request.object) <= size(&request.old_object) {
            return Ok(());
        }
        let cause = if request.old_object["status"]["phase"].text() != "Bound" {
            "Only bound persistent volume claims can be expanded"
        } else if self.class_allows_growth(request, context.store()) {
            return Ok(());
        } else {
            "only dynamically provisioned pvc can be resized and the storageclass that provisions the pvc must \
             support resize"
        };
        Err(Status::forbidden(request, cause).into())
    }
}
