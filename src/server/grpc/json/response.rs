//! The proto's responses as JSON. Every field is present, so that a script needs no defaults.

use std::collections::BTreeMap;

use serde::ser::Error;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use crate::server::grpc::proto;

#[derive(Serialize)]
pub(super) struct Handles {
    handles: bool,
    mutates: bool,
    validates: bool,
}

#[derive(Serialize)]
pub(super) struct Decided {
    decision: Decision,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Decision {
    allowed: bool,
    status: Option<Status>,
    denied_by: String,
    phase: Option<&'static str>,
    object: Document,
    patch: Document,
    warnings: Vec<String>,
    audit_annotations: BTreeMap<String, String>,
    steps: Vec<Step>,
    violations: Vec<Violation>,
    charges: Vec<Charge>,
    receipt: String,
}

#[derive(Serialize)]
struct Status {
    code: i32,
    reason: String,
    message: String,
    details: Document,
}

#[derive(Serialize)]
struct Violation {
    status: Option<Status>,
    plugin: String,
    source: String,
    phase: Option<&'static str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Step {
    plugin: String,
    source: String,
    phase: Option<&'static str>,
    round: u32,
    outcome: &'static str,
    detail: String,
    patch: Document,
    duration_nanos: u64,
}

#[derive(Serialize)]
struct Charge {
    namespace: String,
    quota: String,
    amounts: BTreeMap<String, String>,
}

/// JSON text that is written as it is, or as null if it is empty.
struct Document(String);

impl Serialize for Document {
    fn serialize<S: Serializer>(&self, writer: S) -> Result<S::Ok, S::Error> {
        if self.0.is_empty() {
            return writer.serialize_none();
        }
        serde_json::from_str::<&RawValue>(&self.0).map_err(S::Error::custom)?.serialize(writer)
    }
}

impl From<proto::HandlesResponse> for Handles {
    fn from(proto::HandlesResponse { handles, mutates, validates }: proto::HandlesResponse) -> Self {
        Self { handles, mutates, validates }
    }
}

impl From<proto::Decision> for Decided {
    fn from(decision: proto::Decision) -> Self {
        let charge = |proto::Charge { namespace, quota, amounts }| Charge {
            namespace,
            quota,
            amounts: BTreeMap::from_iter(amounts),
        };
        let decision = Decision {
            allowed: decision.allowed,
            phase: phase(decision.phase()),
            status: decision.status.map(status),
            denied_by: decision.denied_by,
            object: Document(decision.object),
            patch: Document(decision.patch),
            warnings: decision.warnings,
            audit_annotations: decision.audit_annotations.into_iter().collect(),
            steps: decision.steps.into_iter().map(step).collect(),
            violations: decision.violations.into_iter().map(violation).collect(),
            charges: decision.charges.into_iter().map(charge).collect(),
            receipt: decision.receipt,
        };
        Self { decision }
    }
}

fn status(proto::Status { code, reason, message, details }: proto::Status) -> Status {
    Status { code, reason, message, details: Document(details) }
}

fn violation(violation: proto::Violation) -> Violation {
    Violation {
        phase: phase(violation.phase()),
        status: violation.status.map(status),
        plugin: violation.plugin,
        source: violation.source,
    }
}

fn step(step: proto::Step) -> Step {
    Step {
        phase: phase(step.phase()),
        outcome: step.outcome().as_str_name(),
        plugin: step.plugin,
        source: step.source,
        round: step.round,
        detail: step.detail,
        patch: Document(step.patch),
        duration_nanos: step.duration_nanos,
    }
}

fn phase(phase: proto::Phase) -> Option<&'static str> {
    (phase != proto::Phase::Unspecified).then(|| phase.as_str_name())
}
