//! What is asked of the engine, and what comes back.

use std::collections::BTreeMap;
use std::time::Duration;

use tokio::time::Instant;

use super::exposure::Exposure;
use super::{Attributes, Budget, Share, Status};
use crate::api::Findings;
use crate::object::{Quantity, Text, Value, patch};

/// The two halves of admission.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// The mutating plugins.
    Admit,
    /// The validating plugins.
    Validate,
}

impl Phase {
    /// Kubernetes' name for it in metrics.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Admit => "admit",
            Self::Validate => "validate",
        }
    }
}

/// How to run a request. The default runs both phases up to the first denial.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Ask {
    /// Run only this phase.
    pub only: Option<Phase>,
    /// Fill [`Decision::steps`].
    pub explain: bool,
    /// Go on after a denial, to find the others.
    pub all_violations: bool,
    /// Give up at this time.
    pub deadline: Option<Instant>,
    /// The object comes from an API server, whose registry has already prepared it for validators.
    pub(crate) prepared: bool,
    /// Without `explain`, fill [`Decision::steps`] all the same with the mutators that ran.
    pub(crate) record_changes: bool,
    /// Let reports and logs keep the messages of those who read a Secret.
    pub(crate) show_secret_messages: bool,
    /// The object is made from one that was given a value of a Secret, as a Pod is from its workload.
    pub(crate) inherits_secret: bool,
    /// Charge this for the memory that the request holds.
    pub(crate) budget: Option<&'static Budget>,
    /// The length of the object's JSON, if the front knows it. That spares a small object being measured.
    pub(crate) sent_json: Option<usize>,
    /// An API server or a controller wrote the object, so a field that admitd does not know is no slip.
    pub(crate) decoded: bool,
    /// Fill `Decision::policy_runs`.
    pub(crate) policy_runs: bool,
}

/// The chain's answer.
#[derive(Debug)]
#[non_exhaustive]
pub struct Decision {
    /// The completed request, with the object as the mutators left it.
    pub request: Attributes,
    /// Empty when the request is allowed. The first is the one that Kubernetes gives.
    pub denials: Vec<Denial>,
    /// For the user, whether or not the request is allowed.
    pub warnings: Vec<String>,
    /// For the audit log.
    pub audit_annotations: BTreeMap<String, String>,
    /// What each plugin did, when asked for.
    pub steps: Vec<Step>,
    /// What an allowed request adds to, or frees from, each quota.
    pub charges: Vec<Charge>,
    /// Names what the request did to the ledger of `--store`, so that it can be undone.
    pub(crate) receipt: Option<String>,
    /// The object exactly as it was sent.
    pub(crate) sent: Value,
    /// The object as the first plugin saw it: normalised, and not yet mutated.
    pub(crate) entered: Value,
    pub(super) exposure: Exposure,
    /// The documents take memory for as long as a front keeps the decision.
    pub(super) _share: Share,
    /// What `--validate` found, with the paths, whether it became a denial or warnings.
    pub(crate) findings: Findings,
    pub(crate) policy_runs: Vec<super::PolicyRun>,
}

impl Decision {
    /// Whether the request may go ahead.
    pub fn allowed(&self) -> bool {
        self.denials.is_empty()
    }

    /// The RFC 6902 patch from the object as sent to the admitted one; none if they are equal.
    pub fn patch(&self) -> Option<String> {
        patch_text(&self.sent, &self.request.object)
    }

    /// A copy that shares the documents, and has only those steps that changed the object.
    pub(crate) fn for_observer(&self) -> Self {
        Self {
            request: self.request.clone(),
            denials: self.denials.clone(),
            warnings: self.warnings.clone(),
            audit_annotations: self.audit_annotations.clone(),
            steps: self
                .steps
                .iter()
                .filter(|step| step.outcome == Outcome::Mutated || step.change.is_some())
                .cloned()
                .collect(),
            charges: Vec::new(),
            receipt: None,
            sent: self.sent.clone(),
            entered: self.entered.clone(),
            exposure: self.exposure.clone(),
            _share: Share::default(),
            findings: self.findings.clone(),
            policy_runs: Vec::new(),
        }
    }
}

pub(super) fn patch_text(from: &Value, to: &Value) -> Option<String> {
    let operations = patch::diff(from, to);
    if operations.is_empty() { None } else { serde_json::to_string(&operations).ok() }
}

/// A change to the usage of one ResourceQuota.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Charge {
    /// The quota's namespace.
    pub namespace: Text,
    /// The quota's name.
    pub quota: Text,
    /// By the name of the limit. What is freed is negative.
    pub amounts: BTreeMap<Text, Quantity>,
}

/// One refusal.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Denial {
    /// What the user is told.
    pub status: Status,
    /// The plugin that said no. Empty when the engine did, as when the state is not yet loaded.
    pub plugin: Text,
    /// The webhook or policy, where the plugin dispatches several.
    pub source: Text,
    /// When it said so.
    pub phase: Phase,
}

/// What one plugin, webhook or policy did to a request.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Step {
    /// The plugin's name.
    pub plugin: Text,
    /// The webhook or policy, where the plugin dispatches several.
    pub source: Text,
    /// The phase that it ran in.
    pub phase: Phase,
    /// 0, or 1 in the reinvocation pass.
    pub round: u32,
    /// How it ended.
    pub outcome: Outcome,
    /// Why it was skipped, denied or failed open.
    pub detail: String,
    /// How long it took.
    pub duration: Duration,
    /// The object before and after, if this step changed it.
    pub(crate) change: Option<(Value, Value)>,
}

impl Step {
    /// The step's own change, as an RFC 6902 patch.
    pub fn patch(&self) -> Option<String> {
        self.change.as_ref().and_then(|(before, after)| patch_text(before, after))
    }

    /// Notes what the step did to the object; one that passed and changed it has mutated it.
    pub(crate) fn compare(&mut self, before: &Value, after: &Value) {
        if before != after {
            self.change = Some((before.clone(), after.clone()));
            if self.outcome == Outcome::Passed {
                self.outcome = Outcome::Mutated;
            }
        }
    }
}

/// How a step ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// It does not apply to the request.
    Skipped,
    /// It ran, and changed nothing.
    Passed,
    /// It changed the object.
    Mutated,
    /// It refused the request.
    Denied,
    /// It failed, and its failure policy lets the request pass.
    FailedOpen,
}

/// Why there is no decision. The request must not go ahead.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Undecided {
    /// The request is malformed or contradicts itself.
    #[error("{field}: {cause}")]
    Invalid {
        /// The attribute, or the path within an object.
        field: String,
        /// What is wrong with it.
        cause: String,
    },
    /// An object is past the size limit.
    #[error("{field}: {size} bytes is more than the limit of {limit}")]
    TooLarge {
        /// The attribute.
        field: &'static str,
        /// Its size in bytes.
        size: usize,
        /// The most that it may have.
        limit: usize,
    },
    /// The caller's deadline passed.
    #[error("the deadline passed before a decision was made")]
    DeadlineExceeded,
    /// A later try may succeed.
    #[error("{0}")]
    Unavailable(String),
    /// A fault in admitd or in a plugin.
    #[error("{0}")]
    Internal(String),
}

impl Undecided {
    pub(crate) fn invalid(field: impl Into<String>, cause: impl ToString) -> Self {
        Self::Invalid { field: field.into(), cause: cause.to_string() }
    }
}
