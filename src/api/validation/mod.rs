//! The API's own validation, which kube-apiserver runs between the two phases of admission.
//!
//! A kind's [`Rules`] are plain functions of a [`Field`], which knows its value and its path, and takes the errors.

mod address;
mod admission;
mod checks;
mod cluster;
mod conditions;
mod custom;
mod declared;
mod definition;
mod diff;
mod error;
mod field;
mod findings;
mod formats;
mod kinds;
mod metadata;
mod network;
mod pod;
mod resources;
mod run;
mod seen;
mod selector;
mod storage;
mod structs;
mod table;
mod workload;

pub(crate) use error::{ErrorType, FieldError};
pub(crate) use findings::{FieldWarning, Findings};
pub(crate) use kinds::has_rules;

use self::field::Field;
use self::run::{Run, Tightened};
use self::seen::Seen;
use self::storage::{claim, source as volume_source};
use self::structs::same;
use super::{ApiType, Strategy};
use crate::cel::Pace;
use crate::object::{Value, syntax};

/// Looks at an object, given the old one, which is null on a create.
type Rule = fn(&Field, &Value);

/// How one kind is validated. Its metadata is checked for it.
struct Rules {
    /// What the name of a new object must pass.
    name: syntax::Check,
    /// Whether a finalizer without a domain must be one of Kubernetes' own.
    standard_finalizers: bool,
    /// For the kind's own endpoint.
    validate: Rule,
    /// For `status` and the other subresources that take the whole object.
    validate_subresource: Rule,
    /// Runs after `validate`.
    warn: Rule,
}

impl Rules {
    /// Nothing but the metadata that all kinds have.
    const METADATA: Self = Self {
        name: syntax::dns1123_subdomain,
        standard_finalizers: false,
        validate: |_, _| {},
        validate_subresource: |_, _| {},
        warn: |_, _| {},
    };

    /// What most built-in kinds start from.
    const BUILT_IN: Self = Self { standard_finalizers: true, ..Self::METADATA };
}

pub(super) fn validate(api_type: &ApiType, strategy: Strategy, object: &Value, pace: &Pace) -> Findings {
    let old = strategy.old_object;
    let start = |waived| Run::new(api_type, strategy.endpoint(), waived, pace).after(strategy.admitted);
    let mut run = apply(start(0), object, old);
    if run.broken.get() != 0 && !old.is_null() {
        let waived =
            run.broken.get() & apply(Run::new(api_type, "", 0, pace), old, &Value::Null).broken.get();
        if waived != 0 {
            run = apply(start(waived), object, old);
        }
    }
    run.into_findings()
}

fn apply<'a>(run: Run<'a>, object: &Value, old: &Value) -> Run<'a> {
    let root = Field::root(object, &run);
    let rules = kinds::rules_of(run.api_type).unwrap_or(&kinds::OTHER);
    let is_stored = super::prepare::is_stored(run.api_type);
    if is_stored {
        metadata::validate(&root.get("metadata"), &old["metadata"], rules);
    }
    if run.subresource.is_empty() || !is_stored {
        (rules.validate)(&root, old);
        (rules.warn)(&root, old);
    } else {
        (rules.validate_subresource)(&root, old);
    }
    run
}
