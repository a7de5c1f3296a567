//! The `matchConditions` of a webhook or a policy.

use std::fmt;
use std::sync::Arc;
use std::time::Instant;

use opentelemetry::KeyValue;
use opentelemetry::metrics::{Counter, Histogram, Meter};

use super::{Activation, Expression, Fault, Interrupt, Job, Runner, Stage, VersionedAttributes};
use crate::admission::{Attributes, Undecided};
use crate::cel::{Environment, MATCH_CONDITIONS_BUDGET, ResultType, Variables};
use crate::object::{Text, Value, aggregate};

/// Kubernetes takes no more.
const MOST_CONDITIONS: usize = 64;

/// Named expressions that must all hold.
#[derive(Debug)]
pub(crate) struct Conditions {
    owner: Arc<str>,
    list: Vec<(Text, Expression)>,
    /// Always empty: a condition cannot read a policy's variables.
    variables: Variables,
}

/// Whether a request meets the conditions.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Met {
    Yes,
    No(Unmet),
    /// None is false, and some have no value.
    Failed(Fault),
}

/// The first false condition. It prints as the detail of a skipped step.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Unmet(pub(crate) Text);

impl fmt::Display for Unmet {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "matchCondition {:?} is false", self.0)
    }
}

impl Conditions {
    /// Compiles `parent.matchConditions`, if there are any. `owner` is the name for metrics, and `path` the
    /// parent's for faults.
    pub(crate) fn compile(
        parent: &Value,
        owner: &str,
        environment: &Environment,
        path: &str,
        faults: &mut Vec<String>,
    ) -> Option<Arc<Self>> {
        let written = parent["matchConditions"].items();
        if written.len() > MOST_CONDITIONS {
            faults.push(format!("{path}.matchConditions: must have at most {MOST_CONDITIONS} items"));
        }
        let variables = Variables::default();
        let compile = |(index, condition): (usize, &Value)| {
            let field = format_args!("{path}.matchConditions[{index}].expression");
            let source = &condition["expression"];
            let expression =
                Expression::compile(source, ResultType::Bool, environment, &variables, field, faults);
            (condition["name"].to_text(), expression)
        };
        let list: Vec<_> = written.iter().enumerate().map(compile).collect();
        (!list.is_empty()).then(|| Arc::new(Self { owner: owner.into(), list, variables }))
    }
}

impl Job for Conditions {
    /// With the number of conditions that failed before the first false one.
    type Output = (Met, u64);

    fn run(&self, activation: &Activation) -> Result<Self::Output, Interrupt> {
        let inputs = activation.at(Stage::Condition);
        let mut evaluation = inputs.evaluation(&self.variables, MATCH_CONDITIONS_BUDGET);
        let mut unmet = None;
        let mut faults = Vec::new();
        // A false condition does not end the run, since a later one can still spend the budget.
        for (name, expression) in &self.list {
            match expression.evaluate(&mut evaluation)? {
                Err(fault) if fault.is_out_of_budget() => return Ok((Met::Failed(fault), 0)),
                _ if unmet.is_some() => {}
                Err(fault) => faults.push(fault),
                Ok(Value::Bool(false)) => unmet = Some(Unmet(name.clone())),
                Ok(_) => {}
            }
        }
        let errors = faults.len() as u64;
        Ok((unmet.map(Met::No).or_else(|| combine(&faults).map(Met::Failed)).unwrap_or(Met::Yes), errors))
    }
}

/// Several faults as one, of the first one's kind if they all say the same.
fn combine(faults: &[Fault]) -> Option<Fault> {
    let message = aggregate(&faults.iter().map(|fault| fault.message.clone()).collect::<Vec<_>>())?;
    faults.first().filter(|first| first.message == message).cloned().or_else(|| Some(Fault::invalid(message)))
}

impl Runner<'_> {
    /// Evaluates match conditions, and counts what does not simply hold.
    pub(crate) async fn check(
        &mut self,
        conditions: &Arc<Conditions>,
        request: &Attributes,
        versioned: &VersionedAttributes,
    ) -> Result<Met, Undecided> {
        let start = Instant::now();
        let (met, errors) = self.run(conditions, request, versioned).await?;
        if met != Met::Yes {
            let metrics = &self.evaluator.metrics;
            let labels = metrics.labels(conditions, request);
            metrics.seconds.record(start.elapsed().as_secs_f64(), &labels);
            if errors > 0 {
                metrics.errors.add(errors, &labels);
            }
        }
        Ok(met)
    }

    /// Counts a webhook that its conditions keep from being called. Kubernetes does not count policies so.
    pub(crate) fn count_exclusion(&self, conditions: &Conditions, request: &Attributes) {
        let metrics = &self.evaluator.metrics;
        metrics.exclusions.add(1, &metrics.labels(conditions, request));
    }
}

/// kube-apiserver's metrics of match conditions.
pub(super) struct ConditionMetrics {
    kind: &'static str,
    step: &'static str,
    seconds: Histogram<f64>,
    errors: Counter<u64>,
    exclusions: Counter<u64>,
}

impl ConditionMetrics {
    pub(super) fn new(meter: &Meter, kind: &'static str, step: &'static str) -> Self {
        let seconds = (meter.f64_histogram("apiserver_admission_match_condition_evaluation_seconds"))
            .with_description("Time taken by match conditions that were false or failed.")
            .with_boundaries(vec![0.001, 0.005, 0.01, 0.025, 0.1, 0.2, 0.25]);
        let errors = (meter.u64_counter("apiserver_admission_match_condition_evaluation_errors_total"))
            .with_description("Match conditions that gave an error.");
        let exclusions = (meter.u64_counter("apiserver_admission_match_condition_exclusions_total"))
            .with_description("Webhook calls that match conditions ruled out.");
        Self { kind, step, seconds: seconds.build(), errors: errors.build(), exclusions: exclusions.build() }
    }

    fn labels(&self, conditions: &Conditions, request: &Attributes) -> [KeyValue; 4] {
        [
            KeyValue::new("kind", self.kind),
            KeyValue::new("name", conditions.owner.clone()),
            KeyValue::new("operation", request.operation.as_str()),
            KeyValue::new("type", self.step),
        ]
    }
}
