//! Between the generated types and the engine's.

use super::proto;
use crate::admission::{
    Attributes, Charge, Decision, Denial, Operation, Outcome, Phase, Status, Step, Undecided,
};
use crate::engine::check_context;
use crate::object::{
    GroupVersionKind, GroupVersionResource, JsonError, MAX_OBJECT_BYTES, Source, UserInfo, Value,
};

pub(super) fn operation(number: i32) -> Result<Operation, Undecided> {
    match proto::Operation::try_from(number) {
        Ok(proto::Operation::Create) => Ok(Operation::Create),
        Ok(proto::Operation::Update) => Ok(Operation::Update),
        Ok(proto::Operation::Delete) => Ok(Operation::Delete),
        Ok(proto::Operation::Connect) => Ok(Operation::Connect),
        Ok(proto::Operation::Unspecified) => Err(Undecided::invalid("operation", "unspecified")),
        Err(_) => Err(Undecided::invalid("operation", format!("{number} is not an operation"))),
    }
}

pub(super) fn resource(sent: proto::GroupVersionResource) -> GroupVersionResource {
    GroupVersionResource::new(&sent.group, &sent.version, &sent.resource)
}

/// `source` gets the text of the object.
pub(super) fn attributes(sent: proto::Attributes, source: &mut Source) -> Result<Attributes, Undecided> {
    let kind = sent.kind.unwrap_or_default();
    let user = sent.user_info.unwrap_or_default();
    Ok(Attributes {
        uid: sent.uid.into(),
        operation: operation(sent.operation)?,
        kind: GroupVersionKind::new(&kind.group, &kind.version, &kind.kind),
        resource: sent.resource.map(resource).unwrap_or_default(),
        subresource: sent.subresource.into(),
        namespace: sent.namespace.into(),
        name: sent.name.into(),
        object: document("object", sent.object, |json| {
            let object;
            (object, *source) = Source::parse(json)?;
            Ok(object)
        })?,
        old_object: document("old_object", sent.old_object, |json| Value::parse(&json))?,
        options: document("options", sent.options, |json| Value::parse(&json))?,
        dry_run: sent.dry_run,
        user: UserInfo {
            username: user.username,
            uid: user.uid,
            groups: user.groups,
            extra: user.extra.into_iter().map(|(key, value)| (key, value.items)).collect(),
        },
        context: context(&sent.context)?,
        min_revision: sent.min_revision,
    })
}

fn context(objects: &[String]) -> Result<Vec<Value>, Undecided> {
    check_context(objects.len(), objects.iter().map(String::len).sum())?;
    let parse = |(index, json): (usize, &String)| {
        Value::parse(json).map_err(|error| {
            Undecided::invalid(format!("context[{index}]"), format!("invalid JSON: {error}"))
        })
    };
    objects.iter().enumerate().map(parse).collect()
}

fn document(
    field: &'static str,
    json: String,
    parse: impl FnOnce(String) -> Result<Value, JsonError>,
) -> Result<Value, Undecided> {
    match json.len() {
        0 => Ok(Value::Null),
        size if size > MAX_OBJECT_BYTES => Err(Undecided::TooLarge { field, size, limit: MAX_OBJECT_BYTES }),
        _ => parse(json).map_err(|error| Undecided::invalid(field, format!("invalid JSON: {error}"))),
    }
}

pub(super) fn decision(
    decision: Decision,
    source: &Source,
    only: Option<Phase>,
    options: proto::ReplyOptions,
) -> proto::Decision {
    let mut reply = proto::Decision { allowed: decision.allowed(), ..proto::Decision::default() };
    if let Some(denial) = decision.denials.first() {
        let first = violation(denial);
        (reply.status, reply.denied_by, reply.phase) = (first.status, first.plugin, first.phase);
    } else if only != Some(Phase::Validate) {
        if options.patch {
            reply.patch = decision.patch().unwrap_or_default();
        } else if decision.request.object != decision.sent {
            reply.object = source.write(&decision.request.object);
        }
    }
    if options.all_violations {
        reply.violations = decision.denials.iter().map(violation).collect();
    }
    reply.steps = decision.steps.into_iter().map(step).collect();
    reply.charges = decision.charges.into_iter().map(charge).collect();
    reply.receipt = decision.receipt.unwrap_or_default();
    reply.warnings = decision.warnings;
    reply.audit_annotations = decision.audit_annotations.into_iter().collect();
    reply
}

fn charge(Charge { namespace, quota, amounts }: Charge) -> proto::Charge {
    let amounts = amounts.into_iter().map(|(name, amount)| (name.into(), amount.to_string())).collect();
    proto::Charge { namespace: namespace.into(), quota: quota.into(), amounts }
}

fn violation(denial: &Denial) -> proto::Violation {
    let Status { code, reason, message, details } = &denial.status;
    let details = if details.is_null() { String::new() } else { details.to_json() };
    proto::Violation {
        status: Some(proto::Status {
            code: *code,
            reason: reason.to_string(),
            message: message.clone(),
            details,
        }),
        plugin: denial.plugin.to_string(),
        source: denial.source.to_string(),
        phase: phase(denial.phase),
    }
}

fn phase(phase: Phase) -> i32 {
    match phase {
        Phase::Admit => proto::Phase::Admit.into(),
        Phase::Validate => proto::Phase::Validate.into(),
    }
}

fn step(step: Step) -> proto::Step {
    let outcome = match step.outcome {
        Outcome::Skipped => proto::Outcome::Skipped,
        Outcome::Passed => proto::Outcome::Passed,
        Outcome::Mutated => proto::Outcome::Mutated,
        Outcome::Denied => proto::Outcome::Denied,
        Outcome::FailedOpen => proto::Outcome::FailedOpen,
    };
    proto::Step {
        patch: step.patch().unwrap_or_default(),
        plugin: step.plugin.into(),
        source: step.source.into(),
        phase: phase(step.phase),
        round: step.round,
        outcome: outcome.into(),
        detail: step.detail,
        duration_nanos: step.duration.as_nanos().try_into().unwrap_or(u64::MAX),
    }
}

impl From<Undecided> for tonic::Status {
    fn from(cause: Undecided) -> Self {
        let code = match cause {
            Undecided::Invalid { .. } => tonic::Code::InvalidArgument,
            Undecided::TooLarge { .. } => tonic::Code::ResourceExhausted,
            Undecided::DeadlineExceeded => tonic::Code::DeadlineExceeded,
            Undecided::Unavailable(_) => tonic::Code::Unavailable,
            Undecided::Internal(_) => tonic::Code::Internal,
        };
        Self::new(code, abridge(cause.to_string()))
    }
}

/// The message travels in a header, which clients limit, and may quote a key of any length.
/// The middle goes, since the field comes first and the cause last.
pub(in crate::server) fn abridge(mut message: String) -> String {
    const KEPT: usize = 600;
    if message.len() > 3 * KEPT {
        let middle = message.floor_char_boundary(KEPT)..message.ceil_char_boundary(message.len() - KEPT);
        message.replace_range(middle, "...");
    }
    message
}
