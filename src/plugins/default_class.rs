//! DefaultStorageClass and DefaultIngressClass: a new claim or Ingress that names no class gets the default one.

use std::cmp::Reverse;

use async_trait::async_trait;

use super::{Registration, Setup};
use crate::admission::{Attributes, Context, Mutating, Operation, Plugin, Target, Verdict};
use crate::api::claim;
use crate::object::Text;
use crate::state::kind::STORAGE_CLASS;
use crate::state::{Kind, Reader, Store};

/// One kind of class, and the resource that names it.
struct Family {
    class: Kind,
    /// A class is a default if one of these annotations is exactly `true`.
    default_marks: &'static [&'static str],
    group: &'static str,
    resource: &'static str,
    field: &'static str,
    /// The older way to name a class.
    annotation: &'static str,
}

const STORAGE: Family = Family {
    class: STORAGE_CLASS,
    default_marks: &[
        "storageclass.kubernetes.io/is-default-class",
        "storageclass.beta.kubernetes.io/is-default-class",
    ],
    group: "",
    resource: "persistentvolumeclaims",
    field: "storageClassName",
    annotation: claim::CLASS_ANNOTATION,
};

const INGRESS: Family = Family {
    class: Kind::new("networking.k8s.io", "v1", "IngressClass", "ingressclasses"),
    default_marks: &["ingressclass.kubernetes.io/is-default-class"],
    group: "networking.k8s.io",
    resource: "ingresses",
    field: "ingressClassName",
    annotation: "kubernetes.io/ingress.class",
};

pub(super) fn storage_registration() -> Registration {
    Registration::mutating("DefaultStorageClass", |setup| Ok(DefaultClass::new(STORAGE, setup)))
}

pub(super) fn ingress_registration() -> Registration {
    Registration::mutating("DefaultIngressClass", |setup| Ok(DefaultClass::new(INGRESS, setup)))
}

struct DefaultClass {
    family: Family,
    classes: Reader,
}

impl DefaultClass {
    fn new(family: Family, setup: &Setup) -> Self {
        let fields = ["metadata.annotations", "metadata.creationTimestamp"];
        Self { classes: setup.reader_of(family.class.clone(), &fields), family }
    }

    /// Of several defaults the newest counts, and of equally new ones the first by name.
    fn choose(&self, store: &Store) -> Option<Text> {
        let classes = self.classes.list(store, "");
        let defaults = (classes.iter()).filter(|class| {
            self.family.default_marks.iter().any(|mark| class.annotation(mark) == Some("true"))
        });
        let newest = defaults
            .max_by_key(|class| (class["metadata"]["creationTimestamp"].text(), Reverse(class.name())));
        newest.map(|class| class["metadata"]["name"].to_text())
    }
}

impl Plugin for DefaultClass {
    fn handles(&self, operation: Operation) -> bool {
        operation == Operation::Create
    }

    fn covers(&self, target: &Target) -> bool {
        target.is(self.family.group, self.family.resource)
    }

    fn has_work(&self, _: &Target, store: &Store) -> bool {
        self.choose(store).is_some()
    }
}

#[async_trait]
impl Mutating for DefaultClass {
    async fn admit(&self, request: &mut Attributes, context: &mut Context) -> Verdict {
        // The empty name is a choice too: it asks for no class.
        if request.object["spec"][self.family.field].is_null()
            && request.object.annotation(self.family.annotation).is_none()
            && let Some(class) = self.choose(context.store())
        {
            request.object["spec"][self.family.field] = class.into();
        }
        Ok(())
    }
}
