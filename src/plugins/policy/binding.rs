//! A binding, compiled as it loads.

use std::marker::PhantomData;
use std::sync::Arc;

use serde::Serialize;

use super::Rules;
use super::params::ParamRef;
use crate::object::Value;
use crate::rules::matcher::Matcher;
use crate::state::{Compiled, Kind};

pub(super) struct Binding<R> {
    pub(super) name: Arc<str>,
    pub(super) matcher: Option<Matcher>,
    pub(super) param_ref: Option<ParamRef>,
    pub(super) actions: Vec<Action>,
    family: PhantomData<R>,
}

/// What becomes of a failed validation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(super) enum Action {
    Deny,
    Warn,
    Audit,
}

impl<R: Rules> Compiled for Binding<R> {
    const KIND: Kind = R::BINDING;

    fn compile(object: &Value, faults: &mut Vec<String>) -> Self {
        let spec = &object["spec"];
        if spec["policyName"].text().is_empty() {
            faults.push("spec.policyName: required".into());
        }
        let given = |field| Some(&spec[field]).filter(|value| !value.is_null());
        Self {
            name: object.name().into(),
            matcher: given("matchResources").map(|it| Matcher::for_policy(it, "spec.matchResources", faults)),
            param_ref: given("paramRef").map(|it| ParamRef::compile(it, faults)),
            actions: if R::HAS_ACTIONS { compile_actions(spec, faults) } else { Vec::new() },
            family: PhantomData,
        }
    }
}

/// An action that is unknown, as one of a newer cluster would be, denies.
fn compile_actions(spec: &Value, faults: &mut Vec<String>) -> Vec<Action> {
    let written = spec["validationActions"].items();
    if written.is_empty() {
        faults.push("spec.validationActions: required".into());
        return vec![Action::Deny];
    }
    let compile = |(index, action): (usize, &Value)| match action.text() {
        "Deny" => Action::Deny,
        "Warn" => Action::Warn,
        "Audit" => Action::Audit,
        _ => {
            faults.push(format!("spec.validationActions[{index}]: must be Deny, Warn or Audit"));
            Action::Deny
        }
    };
    written.iter().enumerate().map(compile).collect()
}
