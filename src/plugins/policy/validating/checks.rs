//! A policy's validations and audit annotations, and what they find in one request.

use crate::cel::{BINDING_BUDGET, EXPRESSION_LIMIT, Environment, Observation, ResultType, Variables};
use crate::object::{Text, Value};
use crate::plugins::policy::Rules;
use crate::plugins::policy::definition::Policy;
use crate::rules::expressions::{Activation, Expression, Fault, FaultKind, Interrupt, Job, Stage};
use crate::state::Kind;
use crate::state::kind::{VALIDATING_POLICY, VALIDATING_POLICY_BINDING};

/// A longer result of a `messageExpression` is not used.
const LONGEST_MESSAGE: usize = 5 * 1024;
/// A longer value of an audit annotation is cut.
const LONGEST_ANNOTATION: usize = 10 * 1024;

pub(in crate::plugins::policy) struct Checks {
    variables: Variables,
    validations: Vec<Validation>,
    annotations: Vec<(Text, Expression)>,
}

struct Validation {
    expression: Expression,
    message_expression: Option<Expression>,
    fixed_message: String,
    reason: Reason,
}

/// A Status reason with its code.
pub(super) type Reason = (&'static str, i32);

pub(super) const INVALID: Reason = ("Invalid", 422);
const REASONS: [Reason; 4] =
    [INVALID, ("Forbidden", 403), ("Unauthorized", 401), ("RequestEntityTooLarge", 413)];

impl Rules for Checks {
    const POLICY: Kind = VALIDATING_POLICY;
    const BINDING: Kind = VALIDATING_POLICY_BINDING;
    const HAS_ACTIONS: bool = true;
    const HANDLES_DELETE: bool = true;

    fn compile(
        spec: &Value,
        environment: &Environment,
        variables: Variables,
        faults: &mut Vec<String>,
    ) -> Self {
        let validations: Vec<_> = (spec["validations"].items().iter().enumerate())
            .map(|(index, source)| Validation::compile(source, index, environment, &variables, faults))
            .collect();
        let annotation = |(index, source): (usize, &Value)| {
            let path = format!("spec.auditAnnotations[{index}]");
            if source["key"].text().is_empty() {
                faults.push(format!("{path}.key: required"));
            }
            let written = &source["valueExpression"];
            let field = format_args!("{path}.valueExpression");
            let value = Expression::compile(
                written,
                ResultType::StringOrNull,
                environment,
                &variables,
                field,
                faults,
            );
            (source["key"].to_text(), value)
        };
        let annotations: Vec<_> =
            spec["auditAnnotations"].items().iter().enumerate().map(annotation).collect();
        if validations.is_empty() && annotations.is_empty() {
            faults.push(
                "spec.validations: validations or auditAnnotations must contain at least one item".into(),
            );
        }
        Self { variables, validations, annotations }
    }
}

impl Validation {
    fn compile(
        source: &Value,
        index: usize,
        environment: &Environment,
        variables: &Variables,
        faults: &mut Vec<String>,
    ) -> Self {
        let mut compile = |field: &str, result, environment: &Environment| {
            let path = format_args!("spec.validations[{index}].{field}");
            Expression::compile(&source[field], result, environment, variables, path, faults)
        };
        let expression = compile("expression", ResultType::Bool, environment);
        let message_expression = match source["messageExpression"].text() {
            "" => None,
            _ => Some(compile("messageExpression", ResultType::String, &environment.without_authorizer())),
        };
        let named = source["reason"].as_str().unwrap_or(INVALID.0);
        let reason = REASONS.into_iter().find(|(name, _)| *name == named).unwrap_or_else(|| {
            let known = REASONS.map(|(name, _)| name).join(", ");
            faults.push(format!("spec.validations[{index}].reason: must be one of {known}"));
            INVALID
        });
        let fixed_message = match source["message"].text().trim() {
            "" => format!("failed expression: {}", source["expression"].text().trim()),
            message => message.into(),
        };
        Self { expression, message_expression, fixed_message, reason }
    }
}

/// A validation that is false or has no value.
pub(super) struct Failure {
    pub(super) index: usize,
    pub(super) message: String,
    pub(super) reason: Reason,
    /// None where the expression is simply false.
    pub(super) fault: Option<FaultKind>,
    /// Whether the message stands in the policy as it is, and so quotes no value.
    pub(super) is_literal: bool,
    /// What made the expression false, if the request is being explained.
    values: Vec<Observation>,
}

impl Failure {
    /// The message, with the values that explain it.
    pub(super) fn into_detail(self) -> String {
        let values: Vec<_> = self.values.iter().map(Observation::to_string).collect();
        if values.is_empty() {
            self.message
        } else {
            format!("{} (where {})", self.message, values.join(", "))
        }
    }

    fn of(index: usize, fault: Fault) -> Self {
        Self {
            index,
            message: fault.message,
            reason: INVALID,
            fault: Some(fault.kind),
            is_literal: false,
            values: Vec::new(),
        }
    }
}

/// Empty for a request that passes and is not annotated.
#[derive(Default)]
pub(in crate::plugins::policy) struct Findings {
    pub(super) failures: Vec<Failure>,
    pub(super) annotations: Vec<(Text, Result<String, Fault>)>,
}

impl Findings {
    /// A fault that stands for the whole policy.
    pub(super) fn void(fault: Fault) -> Self {
        Self { failures: vec![Failure::of(0, fault)], annotations: Vec::new() }
    }
}

impl Job for Policy<Checks> {
    type Output = Findings;

    fn run(&self, activation: &Activation) -> Result<Findings, Interrupt> {
        let checks = &self.rules;
        let inputs = activation.at(Stage::Validation);
        let mut evaluation = inputs.evaluation(&checks.variables, BINDING_BUDGET);
        let mut failures = Vec::new();
        for (index, validation) in checks.validations.iter().enumerate() {
            match validation.expression.evaluate(&mut evaluation)? {
                Ok(Value::Bool(true)) => {}
                Ok(_) => {
                    let message = validation.fixed_message.clone();
                    let reason = validation.reason;
                    failures.push(Failure {
                        index,
                        message,
                        reason,
                        fault: None,
                        is_literal: true,
                        values: Vec::new(),
                    });
                }
                Err(fault) if fault.is_out_of_budget() => return Ok(Findings::void(fault)),
                Err(fault) => failures.push(Failure::of(index, fault)),
            }
        }
        let budget = evaluation.remaining_budget();
        if !failures.is_empty() || checks.messages_could_spend(budget) {
            checks.word(&mut failures, activation, budget)?;
        }
        Ok(match checks.annotate(activation)? {
            Ok(annotations) => Findings { failures, annotations },
            Err(fault) => Findings::void(fault),
        })
    }

    fn explain(&self, activation: &Activation, findings: &mut Findings) {
        let inputs = activation.at(Stage::Validation);
        for failure in findings.failures.iter_mut().filter(|failure| failure.fault.is_none()) {
            if let Some(validation) = self.rules.validations.get(failure.index) {
                failure.values =
                    validation.expression.blame(inputs.evaluation(&self.rules.variables, BINDING_BUDGET));
            }
        }
    }
}

type Annotations = Vec<(Text, Result<String, Fault>)>;

impl Checks {
    /// Kubernetes computes every message, needed or not. Where nothing failed, only their cost can matter.
    fn messages_could_spend(&self, budget: u64) -> bool {
        let messages = self.validations.iter().filter(|it| it.message_expression.is_some()).count();
        messages > 0 && (messages + self.variables.len()) as u64 >= budget / EXPRESSION_LIMIT
    }

    /// Gives the failures their computed messages. Messages that spend the budget fail every validation.
    fn word(
        &self,
        failures: &mut Vec<Failure>,
        activation: &Activation,
        budget: u64,
    ) -> Result<(), Interrupt> {
        let inputs = activation.at(Stage::Message);
        let mut evaluation = inputs.evaluation(&self.variables, budget);
        for (index, validation) in self.validations.iter().enumerate() {
            let Some(expression) = &validation.message_expression else { continue };
            match expression.evaluate(&mut evaluation)? {
                Err(fault) if fault.is_out_of_budget() => {
                    self.fail_all(
                        failures,
                        &Fault::invalid(format_args!("failed messageExpression: {}", fault.message)),
                    );
                    break;
                }
                Err(_) => {}
                Ok(computed) => {
                    let message = computed.text().trim();
                    let usable = (1..=LONGEST_MESSAGE).contains(&message.len()) && !message.contains('\n');
                    let failure = failures.iter_mut().find(|it| it.index == index && it.fault.is_none());
                    if let Some(failure) = failure.filter(|_| usable) {
                        failure.message = message.into();
                        failure.is_literal = false;
                    }
                }
            }
        }
        Ok(())
    }

    /// A validation that has a fault of its own keeps it.
    fn fail_all(&self, failures: &mut Vec<Failure>, fault: &Fault) {
        let mut own = std::mem::take(failures).into_iter().filter(|it| it.fault.is_some()).peekable();
        failures.extend((0..self.validations.len()).map(|index| {
            own.next_if(|it| it.index == index).unwrap_or_else(|| Failure::of(index, fault.clone()))
        }));
    }

    /// The inner error is a spent budget.
    fn annotate(&self, activation: &Activation) -> Result<Result<Annotations, Fault>, Interrupt> {
        let mut found = Vec::new();
        if self.annotations.is_empty() {
            return Ok(Ok(found));
        }
        let inputs = activation.at(Stage::Annotation);
        let mut evaluation = inputs.evaluation(&self.variables, BINDING_BUDGET);
        for (key, expression) in &self.annotations {
            match expression.evaluate(&mut evaluation)? {
                Err(fault) if fault.is_out_of_budget() => return Ok(Err(fault)),
                Err(fault) => found.push((key.clone(), Err(fault))),
                Ok(value) => {
                    let text = value.text().trim();
                    let kept = text.split_at(text.floor_char_boundary(LONGEST_ANNOTATION)).0;
                    if !kept.is_empty() {
                        found.push((key.clone(), Ok(kept.into())));
                    }
                }
            }
        }
        Ok(Ok(found))
    }
}
