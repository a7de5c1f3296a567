//! What each policy made of a request, for reports that need more than the verdict.

use super::Context;
use crate::object::Text;

/// No more are kept of one request.
const MAX_RUNS: usize = 100_000;

/// One policy under one binding and one param.
#[derive(Clone, Debug)]
pub(crate) struct PolicyRun {
    pub(crate) policy: Text,
    /// Empty if the policy failed before any binding counted.
    pub(crate) binding: Text,
    /// Of a mutating policy, only the match conditions are told. Its steps tell the rest.
    pub(crate) mutates: bool,
    /// The first match condition that is false.
    pub(crate) unmet_condition: Option<Text>,
    pub(crate) failures: Vec<PolicyFailure>,
}

#[derive(Clone, Debug)]
pub(crate) struct PolicyFailure {
    /// The index of the validation that is false. None for an error, such as an expression without a value.
    pub(crate) validation: Option<usize>,
    pub(crate) message: String,
    /// Whether the message stands in the policy as it is, and so quotes no value.
    pub(crate) is_literal: bool,
    /// Whether it goes to the audit log, which has room for only the first of a request.
    pub(crate) is_audited: bool,
}

impl PolicyFailure {
    pub(crate) fn error(message: &str) -> Self {
        Self { validation: None, message: message.into(), is_literal: false, is_audited: false }
    }
}

impl Context {
    /// `run` is only called if runs are asked for.
    pub(crate) fn note_run(&mut self, run: impl FnOnce() -> PolicyRun) {
        if let Some(runs) = self.policy_runs.as_mut().filter(|runs| runs.len() < MAX_RUNS) {
            runs.push(run());
        }
    }
}
