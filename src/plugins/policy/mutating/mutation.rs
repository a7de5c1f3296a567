//! A policy's mutations: each an expression that gives a patch, and the object after that patch.

use std::sync::Arc;

use crate::admission::Status;
use crate::api::ApiType;
use crate::cel::{BINDING_BUDGET, Environment, ResultType, Variables};
use crate::object::patch::{self, ApplyError, Patch};
use crate::object::{GroupVersionKind, Value, quote};
use crate::plugins::policy::Rules;
use crate::rules::expressions::{Activation, Expression, Fault, Interrupt, Job, Stage};
use crate::state::Kind;
use crate::state::kind::{MUTATING_POLICY, MUTATING_POLICY_BINDING};

pub(in crate::plugins::policy) struct Mutations {
    pub(super) list: Vec<Arc<Mutation>>,
    pub(super) reinvocable: bool,
}

pub(super) struct Mutation {
    expression: Expression,
    is_json_patch: bool,
    variables: Arc<Variables>,
}

impl Rules for Mutations {
    const POLICY: Kind = MUTATING_POLICY;
    const BINDING: Kind = MUTATING_POLICY_BINDING;
    const HAS_ACTIONS: bool = false;
    const HANDLES_DELETE: bool = false;

    fn compile(
        spec: &Value,
        environment: &Environment,
        variables: Variables,
        faults: &mut Vec<String>,
    ) -> Self {
        let variables = Arc::new(variables);
        let environment = environment.with_patch_types();
        let reinvocation = spec["reinvocationPolicy"].as_str().unwrap_or("Never");
        if !matches!(reinvocation, "Never" | "IfNeeded") {
            faults.push("spec.reinvocationPolicy: must be Never or IfNeeded".into());
        }
        if spec["mutations"].items().is_empty() {
            faults.push("spec.mutations: must contain at least one item".into());
        }
        let compile = |(index, source): (usize, &Value)| {
            let (field, result) = match source["patchType"].text() {
                "JSONPatch" => ("jsonPatch", ResultType::JsonPatch),
                other => {
                    if other != "ApplyConfiguration" {
                        faults.push(format!(
                            "spec.mutations[{index}].patchType: must be ApplyConfiguration or JSONPatch"
                        ));
                    }
                    ("applyConfiguration", ResultType::ApplyConfiguration)
                }
            };
            let path = format_args!("spec.mutations[{index}].{field}.expression");
            Arc::new(Mutation {
                expression: Expression::compile(
                    &source[field]["expression"],
                    result,
                    &environment,
                    &variables,
                    path,
                    faults,
                ),
                is_json_patch: result == ResultType::JsonPatch,
                variables: variables.clone(),
            })
        };
        let list = spec["mutations"].items().iter().enumerate().map(compile).collect();
        Self { list, reinvocable: reinvocation == "IfNeeded" }
    }
}

impl Job for Mutation {
    type Output = Result<Value, Fault>;

    fn run(&self, activation: &Activation) -> Result<Self::Output, Interrupt> {
        let inputs = activation.at(Stage::Mutation);
        self.expression.evaluate(&mut inputs.evaluation(&self.variables, BINDING_BUDGET))
    }
}

/// Why a mutation leaves the object as it was.
pub(super) enum Failure {
    /// The failure policy decides.
    Fault(Fault),
    /// The request is refused whatever the failure policy says.
    Fatal(Box<Status>),
}

impl From<Status> for Failure {
    fn from(status: Status) -> Self {
        Self::Fatal(status.into())
    }
}

fn fault(message: impl ToString) -> Failure {
    Failure::Fault(Fault::invalid(message))
}

impl Mutation {
    /// The normalised object after the patch that the expression gave.
    pub(super) fn apply(
        &self,
        patch: Value,
        before: &Value,
        api_type: Option<&ApiType>,
    ) -> Result<Value, Failure> {
        if self.is_json_patch {
            apply_json_patch(patch, before, api_type)
        } else {
            merge(&patch, before, api_type)
        }
    }
}

fn apply_json_patch(
    mut operations: Value,
    before: &Value,
    api_type: Option<&ApiType>,
) -> Result<Value, Failure> {
    let mut object = match patch::apply(before, &Patch::from_policy(std::mem::take(operations.make_list()))) {
        Ok(object) => object,
        Err(ApplyError::TestFailed { .. }) => return Ok(before.clone()),
        Err(cause) => return Err(fault(format_args!("JSON Patch: {cause}"))),
    };
    // A built-in kind gets its type back; any other has only what the patch leaves.
    let retyped = ["apiVersion", "kind"].iter().any(|field| object[field] != before[field]);
    if object.as_map().is_none() || retyped && api_type.is_none_or(ApiType::is_custom) {
        return Err(Status::internal("a patch must leave an object of the same apiVersion and kind").into());
    }
    let Some(api_type) = api_type else { return Ok(object) };
    let unknown = api_type.decode_patched(&mut object, before).map_err(Status::internal)?;
    if unknown.is_empty() {
        return Ok(object);
    }
    let complaints: Vec<_> = unknown.iter().map(|path| format!("unknown field {}", quote(path))).collect();
    Err(Status::internal(format_args!("strict decoding error: {}", complaints.join(", "))).into())
}

fn merge(configuration: &Value, before: &Value, api_type: Option<&ApiType>) -> Result<Value, Failure> {
    let api_type = api_type.ok_or_else(|| {
        let GroupVersionKind { group, version, kind } = GroupVersionKind::of(before);
        let message = format!(
            "Resource kind {group}/{version}, Kind={kind} not found. There can be a delay between when \
             CustomResourceDefinitions are created and when they are available."
        );
        Status::new(503, "ServiceUnavailable", message)
    })?;
    let failed = |cause: &dyn std::fmt::Display| fault(format_args!("error applying patch: {cause}"));
    let mut object = api_type.apply(before, configuration).map_err(|cause| failed(&cause))?;
    patch::check_limits(&object).map_err(|cause| failed(&cause))?;
    api_type.normalize_patched(&mut object, before).map_err(|cause| failed(&cause))?;
    Ok(object)
}
