//! The scopes that narrow a quota to some Pods or claims.

use std::fmt;

use super::Measure;
use crate::api::Release;
use crate::api::prepare::is_best_effort;
use crate::object::{Text, Value, quote};

/// Scopes that an object is in or out of.
const PLAIN: [&str; 5] =
    ["Terminating", "NotTerminating", "BestEffort", "NotBestEffort", "CrossNamespacePodAffinity"];
/// Scopes that select by the name of a class.
const BY_CLASS: [&str; 2] = ["PriorityClass", "VolumeAttributesClass"];

/// One entry of `scopes` or of a scope selector.
pub(crate) struct QuotaScope {
    pub(crate) name: Text,
    operator: Text,
    values: Vec<Text>,
}

impl QuotaScope {
    pub(super) fn plain(name: &Value) -> Self {
        Self { name: name.to_text(), operator: "Exists".into(), values: Vec::new() }
    }

    pub(crate) fn selected(expression: &Value) -> Self {
        Self {
            name: expression["scopeName"].to_text(),
            operator: expression["operator"].to_text(),
            values: expression["values"].items().iter().map(Value::to_text).collect(),
        }
    }

    /// The kind of object that this scope sorts.
    pub(crate) fn subject(&self) -> Measure {
        if self.name == "VolumeAttributesClass" { Measure::VolumeClaims } else { Measure::Pods }
    }

    /// Why this scope could never hold an object, if that is so.
    pub(crate) fn fault(&self) -> Option<String> {
        let name = self.name.as_str();
        match self.operator.as_str() {
            _ if PLAIN.contains(&name) => None,
            _ if !BY_CLASS.contains(&name) => Some(format!(
                "unknown scope {}: expected {}, {}",
                quote(name),
                PLAIN.join(", "),
                BY_CLASS.join(" or ")
            )),
            "In" | "NotIn" if self.values.is_empty() => {
                Some(format!("scope {name}: {} needs values", self.operator))
            }
            "In" | "NotIn" | "Exists" | "DoesNotExist" => None,
            other => Some(format!(
                "scope {name}: unknown operator {}: expected In, NotIn, Exists or DoesNotExist",
                quote(other)
            )),
        }
    }

    pub(super) fn holds_pod(&self, pod: &Value, release: &Release) -> bool {
        match self.name.as_str() {
            "Terminating" => is_terminating(pod),
            "NotTerminating" => !is_terminating(pod),
            "BestEffort" => is_best_effort(pod, release),
            "NotBestEffort" => !is_best_effort(pod, release),
            "CrossNamespacePodAffinity" => looks_across_namespaces(&pod["spec"]["affinity"]),
            "PriorityClass" => self.selects(&[&pod["spec"]["priorityClassName"]]),
            _ => false,
        }
    }

    /// A claim that is changing its class belongs to the old one, the new one and any between.
    pub(super) fn holds_claim(&self, claim: &Value) -> bool {
        self.subject() == Measure::VolumeClaims
            && self.selects(&[
                &claim["spec"]["volumeAttributesClassName"],
                &claim["status"]["currentVolumeAttributesClassName"],
                &claim["status"]["modifyVolumeStatus"]["targetVolumeAttributesClassName"],
            ])
    }

    fn selects(&self, fields: &[&Value]) -> bool {
        let mut classes =
            fields.iter().map(|field| field.text()).filter(|class| !class.is_empty()).peekable();
        let listed = |class: &str| self.values.iter().any(|value| value == class);
        match self.operator.as_str() {
            "Exists" => classes.peek().is_some(),
            "DoesNotExist" => classes.peek().is_none(),
            "In" => classes.any(listed),
            "NotIn" => classes.peek().is_none() || !classes.all(listed),
            _ => false,
        }
    }
}

/// As Go prints it, which is how it appears in a denial.
impl fmt::Display for QuotaScope {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{{{} {} [{}]}}", self.name, self.operator, self.values.join(" "))
    }
}

pub(super) fn is_terminating(pod: &Value) -> bool {
    pod["spec"]["activeDeadlineSeconds"].as_i64().is_some_and(|seconds| seconds >= 0)
}

fn looks_across_namespaces(affinity: &Value) -> bool {
    [&affinity["podAffinity"], &affinity["podAntiAffinity"]].into_iter().any(|rules| {
        let preferred = rules["preferredDuringSchedulingIgnoredDuringExecution"].items();
        (rules["requiredDuringSchedulingIgnoredDuringExecution"].items().iter())
            .chain(preferred.iter().map(|weighted| &weighted["podAffinityTerm"]))
            .any(|term| !term["namespaces"].items().is_empty() || !term["namespaceSelector"].is_null())
    })
}
