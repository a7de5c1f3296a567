//! Runs planned expressions.

mod blame;
mod build;
mod loops;
mod path;
mod variables;

pub(crate) use self::blame::Observation;
use super::error::EvalError;
use super::fault::{Cause, Fault};
use super::inputs::Inputs;
use super::library::{cost, equal};
use super::meter::Meter;
use super::node::{Call, Node, Variables};
use super::pace::Pace;
use super::program::Program;
use super::result::ResultType;
use super::value::export::export;
use super::value::{Dict, Members, Opaque, Outcome, Val};
use crate::object::Value;

/// One run of some programs over the same inputs. Making one allocates nothing.
pub(crate) struct Evaluation<'a> {
    inputs: &'a dyn Inputs,
    variables: &'a Variables,
    pace: &'a Pace,
    budget: u64,
    meter: Meter<'a>,
    /// The values of the variables computed so far.
    computed: Vec<Option<Outcome<'a>>>,
    /// The memory that they may hold.
    retained: usize,
    /// The variables of the comprehensions under way. Those of the running expression start at `frame`.
    locals: Vec<Val<'a>>,
    frame: usize,
    /// The depths of the expressions on the stack, added up.
    depth: usize,
}

impl<'a> Evaluation<'a> {
    pub(crate) fn new(inputs: &'a dyn Inputs, variables: &'a Variables, budget: u64, pace: &'a Pace) -> Self {
        Self {
            inputs,
            variables,
            pace,
            budget,
            meter: Meter::new(pace, 0),
            computed: Vec::new(),
            retained: 0,
            locals: Vec::new(),
            frame: 0,
            depth: 0,
        }
    }

    /// Runs a program, and charges it and the variables that it computed to the budget.
    pub(crate) fn evaluate(&mut self, program: &'a Program) -> Result<Value, EvalError> {
        let result = match self.run(&program.plan) {
            Ok(Val::Bool(value)) if program.result == ResultType::Bool => return Ok(value.into()),
            outcome => outcome.and_then(|value| export(&value, program.result, &mut self.meter)),
        };
        result.map_err(|fault| match *fault.0 {
            Cause::Leave(error) => error,
            _ => EvalError::Failed {
                expression: program.source().into(),
                cause: fault.to_string(),
                kind: fault.kind(),
            },
        })
    }

    /// What is left of the budget.
    pub(crate) fn remaining_budget(&self) -> u64 {
        self.budget
    }

    /// Each arm is a call, so that the frame stays small however deep the expression.
    fn eval(&mut self, node: &'a Node) -> Outcome<'a> {
        match node {
            Node::Const(value) => Ok(value.borrowed()),
            Node::Folded(value, cost) => self.meter.charge(*cost).map(|()| value.borrowed()),
            Node::Path(path) => self.variable_or_path(path),
            Node::Logic { .. } | Node::Not(_) | Node::Equal { .. } => self.test(node).map(Val::Bool),
            Node::InSet(element, set) => self.in_set(element, set),
            Node::Call(call) => self.call(call),
            Node::Ask(question) => self.ask(question),
            Node::Fallback { unwraps, operands } => self.fallback(*unwraps, operands),
            Node::List(entries) => self.list(entries),
            Node::Map(entries) => self.map(entries),
            Node::Struct(literal) => self.structure(&literal.0, &literal.1),
            Node::Loop(plan) if plan.is_quantifier() => self.quantifier(plan).map(Val::Bool),
            Node::Loop(plan) => self.comprehension(plan),
            Node::Bind(operands) => self.bind(operands),
            Node::MapOptional { wraps, operands } => self.map_optional(*wraps, operands),
        }
    }

    /// Evaluates a condition. Most of a policy is these, and they need no `Val`.
    fn test(&mut self, node: &'a Node) -> Result<bool, Fault> {
        match node {
            Node::Logic { decisive, terms } => self.logic(*decisive, terms),
            Node::Not(operand) => self.not(operand),
            Node::Equal { negated, operands } => self.equal(*negated, operands),
            Node::Loop(plan) if plan.is_quantifier() => self.quantifier(plan),
            Node::Path(path) if path.is_test => self.has(path),
            _ => self.test_value(node),
        }
    }

    #[inline(never)]
    fn test_value(&mut self, node: &'a Node) -> Result<bool, Fault> {
        truth(self.eval(node))
    }

    /// Keeps the first error in `first`, unless the fault is one that nothing may absorb.
    #[cold]
    fn defer(&mut self, fault: Fault, first: &mut Option<Fault>) -> Result<(), Fault> {
        first.get_or_insert(self.meter.absorb(fault)?);
        Ok(())
    }

    #[inline(never)]
    fn logic(&mut self, decisive: bool, terms: &'a [Node]) -> Result<bool, Fault> {
        let mut error = None;
        self.meter.work(terms.len() / 4)?;
        for term in terms {
            match self.test(term) {
                Ok(value) if value == decisive => return Ok(decisive),
                Ok(_) => {}
                Err(fault) => self.defer(fault, &mut error)?,
            }
        }
        error.map_or(Ok(!decisive), Err)
    }

    /// Like any call, it is charged even if its operand has failed.
    #[inline(never)]
    fn not(&mut self, operand: &'a Node) -> Result<bool, Fault> {
        let result = match self.test(operand) {
            Ok(value) => Ok(!value),
            Err(fault) => Err(self.meter.absorb(fault)?),
        };
        self.meter.charge(1)?;
        result
    }

    /// An operand's value. After an error Kubernetes may still evaluate and charge the rest, with a
    /// size of 1 for the failed part, so that comes back as `null`.
    #[inline]
    fn operand(&mut self, node: &'a Node, error: &mut Option<Fault>) -> Outcome<'a> {
        match self.eval(node) {
            Err(fault) => self.defer(fault, error).map(|()| Val::Null),
            value => value,
        }
    }

    #[inline(never)]
    fn equal(&mut self, negated: bool, [left, right]: &'a [Node; 2]) -> Result<bool, Fault> {
        let mut error = None;
        let (left, right) = (self.operand(left, &mut error)?, self.operand(right, &mut error)?);
        self.meter.charge(cost::equality(&left, &right, negated))?;
        let result = error.map_or_else(|| equal(&left, &right, negated, &mut self.meter), Err);
        left.discard();
        right.discard();
        result
    }

    #[inline(never)]
    fn in_set(&mut self, element: &'a Node, set: &'a Dict<'a>) -> Outcome<'a> {
        match self.eval(element)? {
            Val::Bytes(_) => {
                Err(Cause::Cancelled("internal error: runtime error: hash of unhashable type types.Bytes")
                    .into())
            }
            element => Ok(Members::Built(set).get(&element).is_some().into()),
        }
    }

    #[inline(never)]
    fn call(&mut self, call: &'a Call) -> Outcome<'a> {
        let (first, second) = match call.arguments.as_slice() {
            [only] => (only, None),
            [first, second] => (first, Some(second)),
            _ => return self.call_in_turn(call),
        };
        let mut error = None;
        let first = self.operand(first, &mut error)?;
        let result = match second {
            None => call.dispatch.invoke(&[&first], error, &mut self.meter),
            Some(_) if let Some(error) = error.take_if(|_| !call.dispatch.is_eager()) => Err(error),
            Some(second) if let Some((known, cost)) = second.known() => {
                self.meter.charge(cost)?;
                call.dispatch.invoke(&[&first, known], error, &mut self.meter)
            }
            Some(second) => {
                let second = self.operand(second, &mut error)?;
                let result = call.dispatch.invoke(&[&first, &second], error, &mut self.meter);
                second.discard();
                result
            }
        };
        first.discard();
        result
    }

    /// Stops at the first argument that fails; the call is then charged only if that was the last.
    #[inline(never)]
    fn call_in_turn(&mut self, call: &'a Call) -> Outcome<'a> {
        let mut values: [Val; 4] = Default::default();
        let mut error = None;
        for (value, argument) in values.iter_mut().zip(&call.arguments) {
            if let Some(error) = error {
                return Err(error);
            }
            *value = self.operand(argument, &mut error)?;
        }
        let values = values.each_ref();
        call.dispatch.invoke(values.get(..call.arguments.len()).unwrap_or_default(), error, &mut self.meter)
    }

    #[inline(never)]
    fn ask(&mut self, question: &'a Node) -> Outcome<'a> {
        let Val::Opaque(opaque) = self.eval(question)? else { return Err(Fault::no_overload()) };
        let Opaque::Question(question) = &*opaque else { return Err(Fault::no_overload()) };
        match self.inputs.authorize(question) {
            Some(answer) => Ok(Opaque::Decision(answer).into()),
            None => Err(Cause::Leave(EvalError::Unanswered(question.clone())).into()),
        }
    }
}

#[inline]
fn truth(outcome: Outcome) -> Result<bool, Fault> {
    let value = outcome?;
    let Val::Bool(truth) = value else { return Err(Fault::no_overload()) };
    value.discard();
    Ok(truth)
}
