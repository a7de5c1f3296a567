//! Makes a decision fit for a report or a log. Where a Secret took part, that leaves structure and names.

use super::exposure::is_about_secret;
use super::{Decision, Outcome, Status};
use crate::object::Value;
use crate::object::secret::{mask, mask_change, public_part};

/// Stands for a text that is not shown.
pub(crate) const LEFT_OUT: &str = "(left out, since it could quote a Secret; see --show-secret-messages)";
/// The name under which denials and explanations show the API's own validation, in place of a plugin's.
pub(crate) const API_VALIDATION: &str = "API validation";
/// Kubernetes' own. A webhook may give any other text as a reason.
const REASONS: [&str; 8] = [
    "BadRequest",
    "Forbidden",
    "InternalError",
    "Invalid",
    "NotFound",
    "RequestEntityTooLarge",
    "ServiceUnavailable",
    "Unauthorized",
];

impl Decision {
    /// Whether the object is a Secret, or may have been given a value of one.
    pub(crate) fn holds_secret(&self) -> bool {
        self.exposure.reaches_object(&self.request)
    }

    /// Masks the objects, patches, steps and messages. The verdict stays; the object is then only good for showing.
    pub(crate) fn mask_secrets(&mut self) {
        self.request.context.clear();
        if !self.holds_secret() && self.exposure.readers.is_empty() {
            return;
        }
        self.mask_steps();
        let public = self.public_object();
        let is_mutated = self.request.object != self.entered;
        // Without `..`, so that a new field cannot be forgotten.
        let Self {
            request,
            denials,
            warnings,
            audit_annotations,
            steps: _,
            sent,
            entered,
            findings,
            policy_runs,
            exposure,
            _share,
            charges: _,
            receipt: _,
        } = self;
        let hides = |plugin: &str, source| match plugin {
            // As in Kubernetes, it quotes none of a Secret's data, but it may quote a mutator's copy.
            API_VALIDATION if !is_mutated && !exposure.is_inherited => false,
            _ => exposure.hides(request, plugin, source),
        };
        for denial in denials {
            if hides(&denial.plugin, Some(&denial.source))
                && !exposure.harmless.contains(&denial.status.message)
            {
                denial.status = without_text(&denial.status);
            }
        }
        for (warning, plugin) in warnings.iter_mut().zip(&exposure.warned_by) {
            if hides(plugin, None) && !exposure.harmless.contains(warning) {
                *warning = format!("{plugin}: {LEFT_OUT}");
            }
        }
        for value in audit_annotations.values_mut() {
            if !exposure.shows_messages && !exposure.harmless.contains(value) {
                *value = LEFT_OUT.into();
            }
        }
        if hides(API_VALIDATION, None) {
            findings.errors.iter_mut().for_each(|error| error.message = LEFT_OUT.into());
            findings.warnings.iter_mut().for_each(|warning| warning.text = LEFT_OUT.into());
        }
        for run in policy_runs {
            let plugin = if run.mutates { "MutatingAdmissionPolicy" } else { "ValidatingAdmissionPolicy" };
            if exposure.hides(request, plugin, Some(&run.policy)) {
                run.failures
                    .iter_mut()
                    .filter(|it| !it.is_literal)
                    .for_each(|it| it.message = LEFT_OUT.into());
            }
        }
        if let Some(public) = &public {
            mask_change(&mut sent.clone(), entered, public);
            mask_change(sent, &mut request.object, public);
            mask(&mut request.old_object, public);
        }
    }

    /// Masks the explanation alone. The rest is Kubernetes' answer, which its caller must get as it is.
    pub(crate) fn mask_steps(&mut self) {
        let public = self.public_object();
        for step in &mut self.steps {
            if let (Some((before, after)), Some(public)) = (&mut step.change, &public) {
                mask_change(before, after, public);
            }
            if !self.exposure.hides(&self.request, &step.plugin, Some(&step.source))
                || self.exposure.harmless.contains(&step.detail)
            {
                continue;
            }
            match step.outcome {
                // It names a rule, a selector or a condition.
                Outcome::Skipped => {}
                Outcome::Passed | Outcome::Mutated => step.detail.clear(),
                Outcome::Denied | Outcome::FailedOpen => step.detail = LEFT_OUT.into(),
            }
        }
    }

    /// What may be shown of the object; `None` if all of it may.
    fn public_object(&self) -> Option<Value> {
        if self.exposure.is_inherited || is_about_secret(&self.request) {
            return Some(public_part(&self.entered));
        }
        self.exposure.public.clone()
    }
}

fn without_text(status: &Status) -> Status {
    let code = if (400..600).contains(&status.code) { status.code } else { 400 };
    let reason = REASONS.into_iter().find(|known| *known == status.reason).unwrap_or_default();
    Status::new(code, reason, LEFT_OUT)
}
