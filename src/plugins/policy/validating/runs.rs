//! What a validating policy has found, in the form that reports read.

use super::checks::{Checks, Findings};
use crate::admission::{PolicyFailure, PolicyRun};
use crate::plugins::policy::binding::{Action, Binding};
use crate::plugins::policy::dispatcher::Pair;

pub(super) fn misconfigured(pair: &Pair<Checks>, message: &str) -> PolicyRun {
    PolicyRun { failures: vec![PolicyFailure::error(message)], ..pair.run() }
}

pub(super) fn judged(pair: &Pair<Checks>, binding: &Binding<Checks>, findings: &Findings) -> PolicyRun {
    let audits = binding.actions.iter().any(|action| matches!(action, Action::Audit));
    let failures = findings.failures.iter().map(|failure| PolicyFailure {
        validation: Some(failure.index).filter(|_| failure.fault.is_none()),
        message: failure.message.clone(),
        is_literal: failure.is_literal,
        is_audited: audits && !(failure.fault.is_some() && pair.policy().fails_open),
    });
    let faults = findings.annotations.iter().filter_map(|(_, value)| value.as_ref().err());
    let failures = failures.chain(faults.map(|fault| PolicyFailure::error(&fault.message)));
    PolicyRun { failures: failures.collect(), ..pair.run() }
}
