//! What the tests share: inputs, and a way to see an expression's value and cost.

mod blame;
mod examples;
mod limits;
mod outside;
mod properties;
mod typed;

use serde_json::json;

use super::compile::{Purpose, compile};
use super::node::Plan;
use super::value::Val;
use super::*;
use crate::object::Value;

const NAMES: [&str; 3] = ["object", "oldObject", "params"];
/// Those of a policy that 1.34 has stored.
const LIBRARIES: Libraries = Libraries {
    list_extensions: true,
    includes: false,
    quoted_fields: true,
    strict_arguments: false,
    label_lengths_in_bytes: false,
};

fn everything() -> Environment {
    let document = |(slot, name)| Document { name, slot, of: Form::Dyn.declared(), reading: Reading::Json };
    let documents = NAMES.into_iter().enumerate().map(document).collect();
    Environment { documents, libraries: LIBRARIES, variables: true, authorizer: true, patch_types: true }
}

/// Documents by the names that expressions use. The authorizer allows `get`, fails on `fail`, has
/// no answer to `wait`, and gives the question as its reason.
struct Documents(Value);

impl Inputs for Documents {
    fn document(&self, slot: usize) -> &Value {
        &self.0[NAMES[slot]]
    }

    fn request_resource(&self) -> ResourceCheck {
        ResourceCheck { group: "apps".into(), resource: "deployments".into(), ..ResourceCheck::default() }
    }

    fn authorize(&self, question: &Question) -> Option<Answer> {
        let account = |account: &ServiceAccount| {
            format!("system:serviceaccount:{}:{}", account.namespace, account.name)
        };
        let subject = match &question.subject {
            ResourceOrPath::Path(path) => path.to_string(),
            ResourceOrPath::Resource(check) => {
                [&*check.group, &check.resource, &check.subresource, &check.namespace, &check.name].join("/")
            }
        };
        (question.verb != "wait").then(|| Answer {
            allowed: question.verb == "get",
            reason: format!(
                "{} {subject}",
                question.service_account.as_ref().map(account).unwrap_or_default()
            )
            .into(),
            error: (question.verb == "fail").then(|| "failed".into()),
        })
    }
}

/// How an expression ended.
#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
enum Ending {
    Value(serde_json::Value),
    Error(String),
    Refused(String),
}

/// A value with its exact type, in a form that can be compared.
fn described(value: &Val) -> serde_json::Value {
    let tagged = |value: &Val| match value {
        Val::Double(number) if !number.is_nan() => format!("double {:x}", number.to_bits()),
        Val::Bytes(bytes) => {
            format!("bytes {}", bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>())
        }
        _ => format!("{} {value}", value.type_name()),
    };
    match (value.as_list(), value.as_map(), value.as_optional()) {
        (Some(items), ..) => items.map(|item| described(&item)).collect(),
        (_, Some(members), _) => {
            members.entries().map(|(key, item)| (tagged(&key), described(&item))).collect()
        }
        (.., Some(contents)) => json!({"optional": contents.map(described)}),
        _ => tagged(value).into(),
    }
}

fn run(plan: &Plan, documents: &Documents, variables: &Variables) -> (Ending, u64) {
    let pace = Pace::full(None);
    let mut evaluation = Evaluation::new(documents, variables, BINDING_BUDGET, &pace);
    let ending = match evaluation.run(plan) {
        Ok(value) => Ending::Value(described(&value)),
        Err(fault) => Ending::Error(fault.to_string()),
    };
    (ending, BINDING_BUDGET - evaluation.remaining_budget())
}

/// How an expression of any type ends, and what it costs.
fn observe(source: &str, documents: &Documents, variables: &Variables) -> (Ending, u64) {
    match compile(source, &everything(), variables, Purpose::Run) {
        Ok(plan) => run(&plan, documents, variables),
        Err(error) => (Ending::Refused(error.to_string()), 0),
    }
}
