//! A line of the decision log. docs/serving.md describes the fields.

use std::collections::BTreeMap;

use jiff::Timestamp;
use opentelemetry::trace::{TraceContextExt, TraceId};
use serde::Serialize;

use crate::admission::{Decision, Step};
use crate::object::patch::{self, Operation};
use crate::object::{GroupVersionResource, UserInfo, visible_json};

/// A decision that waits to be written.
pub(super) struct Record {
    time: Timestamp,
    call: &'static str,
    trace: TraceId,
    decision: Decision,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Line<'a> {
    time: String,
    call: &'a str,
    uid: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    trace_id: Option<String>,
    user: &'a UserInfo,
    operation: &'a str,
    resource: &'a GroupVersionResource,
    #[serde(skip_serializing_if = "str::is_empty")]
    subresource: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    namespace: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    name: &'a str,
    dry_run: bool,
    allowed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    denial: Option<Denial<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    patch: Vec<Operation>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    changes: Vec<Change<'a>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    warnings: &'a [String],
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    audit_annotations: &'a BTreeMap<String, String>,
}

/// What one plugin, webhook or policy did to the object as the one before had left it.
#[derive(Serialize)]
struct Change<'a> {
    plugin: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    source: &'a str,
    patch: Vec<Operation>,
}

impl<'a> Change<'a> {
    fn of(step: &'a Step) -> Self {
        let patch = step.change.as_ref().map(|(before, after)| patch::diff(before, after));
        Self { plugin: &step.plugin, source: &step.source, patch: patch.unwrap_or_default() }
    }
}

#[derive(Serialize)]
struct Denial<'a> {
    plugin: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    source: &'a str,
    phase: &'a str,
    code: i32,
    reason: &'a str,
    message: &'a str,
}

impl Record {
    pub(super) fn new(call: &'static str, decision: Decision) -> Self {
        let trace = opentelemetry::Context::map_current(|current| current.span().span_context().trace_id());
        Self { time: Timestamp::now(), call, trace, decision }
    }

    pub(super) fn line(&mut self) -> String {
        let decision = &mut self.decision;
        // The patch is to show what plugins did, not the API's defaults.
        decision.sent = decision.entered.clone();
        decision.mask_secrets();
        let request = &decision.request;
        let line = Line {
            time: self.time.to_string(),
            call: self.call,
            uid: &request.uid,
            trace_id: (self.trace != TraceId::INVALID).then(|| self.trace.to_string()),
            user: &request.user,
            operation: request.operation.as_str(),
            resource: &request.resource,
            subresource: &request.subresource,
            namespace: &request.namespace,
            name: if request.name.is_empty() {
                request.object["metadata"]["generateName"].text()
            } else {
                &request.name
            },
            dry_run: request.dry_run,
            allowed: decision.allowed(),
            denial: decision.denials.first().map(|denial| Denial {
                plugin: &denial.plugin,
                source: &denial.source,
                phase: denial.phase.as_str(),
                code: denial.status.code,
                reason: &denial.status.reason,
                message: &denial.status.message,
            }),
            patch: if decision.allowed() { patch::diff(&decision.sent, &request.object) } else { Vec::new() },
            changes: decision.steps.iter().map(Change::of).collect(),
            warnings: &decision.warnings,
            audit_annotations: &decision.audit_annotations,
        };
        visible_json(serde_json::to_string(&line).unwrap_or_default())
    }
}
