//! The answer to one request, fit for a report: it holds no Secret's value.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use crate::admission::{API_VALIDATION, Denial, Operation, Step};
use crate::object::{Text, Value};

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Verdict {
    Admitted,
    Skipped,
    Denied,
    Undecided,
}

/// Names an object.
#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ObjectRef {
    pub(super) api_version: Text,
    pub(super) kind: Text,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub(super) namespace: Text,
    pub(super) name: Text,
}

/// Stands for the random end of a generated name, so that two runs give the same report.
pub(super) const ANY_SUFFIX: &str = "xxxxx";

impl ObjectRef {
    pub(super) fn of(object: &Value) -> Self {
        let metadata = &object["metadata"];
        let name = match (object.name(), metadata["generateName"].text()) {
            ("", prefix) if !prefix.is_empty() => [prefix, ANY_SUFFIX].concat().into(),
            _ => metadata["name"].to_text(),
        };
        let (api_version, kind) = (object["apiVersion"].to_text(), object["kind"].to_text());
        Self { api_version, kind, namespace: metadata["namespace"].to_text(), name }
    }
}

impl fmt::Display for ObjectRef {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(if self.kind.is_empty() { "object" } else { &self.kind })?;
        match (self.namespace.as_str(), self.name.as_str()) {
            (_, "") => Ok(()),
            ("", name) => write!(formatter, " {name}"),
            (namespace, name) => write!(formatter, " {namespace}/{name}"),
        }
    }
}

/// A warning, or one cause of a violation.
#[derive(Clone, Serialize)]
pub(super) struct Remark {
    /// The field that it is about, if any.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub(super) field: String,
    pub(super) message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) line: Option<usize>,
}

impl Remark {
    pub(super) fn new(message: impl ToString) -> Self {
        Self::about("", message)
    }

    pub(super) fn about(field: &str, message: impl ToString) -> Self {
        Self { field: field.into(), message: message.to_string(), line: None }
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)?;
        self.line.iter().try_for_each(|line| write!(formatter, " (line {line})"))
    }
}

pub(super) struct Violation {
    pub(super) denial: Denial,
    /// Each field that the API's own validation refuses.
    pub(super) causes: Vec<Remark>,
}

/// A failed validation that its binding sends to the audit log.
#[derive(Serialize)]
pub(super) struct Audit {
    pub(super) policy: Text,
    pub(super) binding: Text,
    pub(super) message: String,
}

impl fmt::Display for Audit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { policy, binding, message } = self;
        write!(formatter, "ValidatingAdmissionPolicy '{policy}' with binding '{binding}' failed: {message}")
    }
}

pub(super) struct Judgement {
    pub(super) subject: ObjectRef,
    pub(super) operation: Operation,
    pub(super) verdict: Verdict,
    /// Why it is undecided or skipped.
    pub(super) cause: Option<String>,
    pub(super) violations: Vec<Violation>,
    pub(super) warnings: Vec<Remark>,
    pub(super) audits: Vec<Audit>,
    /// The policies of which a validation failed, whatever their bindings make of that.
    pub(super) failed_policies: Vec<Text>,
    /// What the user can do about a denial.
    pub(super) hint: Option<String>,
    pub(super) audit_annotations: BTreeMap<String, String>,
    pub(super) webhooks_left_out: Vec<Text>,
    /// Whether the API's own validation found an error, be it a violation or a warning.
    pub(super) is_invalid: bool,
    /// Whether a Secret's value may be in the object, and so in what is made from it.
    pub(super) holds_secret: bool,
    /// Whether that validation knows no more of the kind than its metadata.
    pub(super) validates_only_metadata: bool,
    /// Empty unless it is to be explained.
    pub(super) steps: Vec<Step>,
    /// The object that admission leaves. Null unless it is to be explained or compared.
    pub(super) result: Value,
}

impl Judgement {
    pub(super) fn new(object: &Value, operation: Operation, verdict: Verdict) -> Self {
        Self {
            subject: ObjectRef::of(object),
            operation,
            verdict,
            cause: None,
            violations: Vec::new(),
            warnings: Vec::new(),
            audits: Vec::new(),
            failed_policies: Vec::new(),
            hint: None,
            audit_annotations: BTreeMap::new(),
            webhooks_left_out: Vec::new(),
            is_invalid: false,
            holds_secret: false,
            validates_only_metadata: false,
            steps: Vec::new(),
            result: Value::Null,
        }
    }

    pub(super) fn undecided(object: &Value, cause: impl ToString) -> Self {
        Self { cause: Some(cause.to_string()), ..Self::new(object, Operation::Create, Verdict::Undecided) }
    }

    pub(super) fn skipped(object: &Value, cause: impl ToString) -> Self {
        Self { verdict: Verdict::Skipped, ..Self::undecided(object, cause) }
    }

    pub(super) fn denials(&self) -> impl Iterator<Item = &Denial> {
        self.violations.iter().map(|violation| &violation.denial)
    }

    pub(super) fn lacks_namespace(&self) -> bool {
        self.denials().any(is_missing_namespace)
    }

    /// For a request that is not sent for now: its denials become warnings of what will happen `when`.
    /// The quotas will be different by then.
    pub(super) fn postpone(&mut self, when: &str) {
        for Violation { denial, .. } in self.violations.drain(..).filter(|it| !is_quota(&it.denial)) {
            self.warnings.push(Remark::new(format_args!("{when}: {}", denial.status.message)));
        }
        if self.verdict == Verdict::Denied {
            self.verdict = Verdict::Admitted;
            self.hint = None;
        }
    }

    /// Gives each remark about a field its line.
    pub(super) fn locate(&mut self, line_of: impl Fn(&str) -> Option<usize>) {
        let causes = self.violations.iter_mut().flat_map(|violation| &mut violation.causes);
        for remark in causes.chain(&mut self.warnings).filter(|remark| !remark.field.is_empty()) {
            remark.line = line_of(&remark.field);
        }
    }
}

pub(super) fn is_missing_namespace(denial: &Denial) -> bool {
    denial.status.reason == "NotFound" && denial.status.details["kind"].text() == "namespaces"
}

pub(super) fn is_quota(denial: &Denial) -> bool {
    denial.plugin == "ResourceQuota"
}

pub(super) fn is_validation(denial: &Denial) -> bool {
    denial.plugin == API_VALIDATION
}
