//! Makes a decision fit for a report or a log.

use super::Decision;
use crate::object::Value;
use crate::object::secret::{SecretValues, is_secret, mask, mask_change};

impl Decision {
    /// Takes a Secret's values out of the objects, patches, steps and messages. The verdict stays; the object is
    /// then only good for showing. A decision on any other kind is left as it is.
    pub(crate) fn mask_secrets(&mut self) {
        let Self { request, denials, warnings, audit_annotations, steps, sent, entered, findings } = self;
        if !request.resource.is("", "secrets") && !is_secret(&request.object) {
            return;
        }
        // A caller may leave the type to the request's attributes.
        if sent.as_map().is_some() {
            (sent["apiVersion"], sent["kind"]) = ("v1".into(), "Secret".into());
        }
        let changed = steps.iter().filter_map(|step| step.change.as_ref()).map(|(_, after)| after);
        let values = SecretValues::of(changed.chain([&*sent, entered, &request.object, &request.old_object]));
        // A mutator may copy a value into an annotation.
        let scrub_copies = |object: &mut Value| {
            if let Some(metadata) = object.member_mut("metadata") {
                for field in ["annotations", "labels"] {
                    metadata.member_mut(field).into_iter().for_each(|map| values.scrub_all(map));
                }
            }
        };
        for step in steps {
            values.scrub(&mut step.detail);
            if let Some((before, after)) = &mut step.change {
                mask_change(before, after);
                [before, after].into_iter().for_each(scrub_copies);
            }
        }
        for denial in denials {
            values.scrub(&mut denial.status.message);
            values.scrub_all(&mut denial.status.details);
        }
        warnings.iter_mut().chain(audit_annotations.values_mut()).for_each(|text| values.scrub(text));
        findings.errors.iter_mut().for_each(|error| values.scrub(&mut error.message));
        findings.warnings.iter_mut().for_each(|warning| values.scrub(&mut warning.text));
        mask_change(&mut sent.clone(), entered);
        mask_change(sent, &mut request.object);
        mask(&mut request.old_object);
        [sent, entered, &mut request.object, &mut request.old_object].into_iter().for_each(scrub_copies);
    }
}
