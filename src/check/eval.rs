//! Evaluates one expression on objects as a validating policy would see them: after the mutators, and prepared.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, mpsc};

use async_trait::async_trait;

use super::identify::identify;
use super::progress::ProgressLine;
use super::{input, judge, user};
use crate::admission::{Ask, Attributes, Context, Operation, Plugin, Validating, Verdict};
use crate::api::{Age, expressions};
use crate::cel::{BINDING_BUDGET, EvalError, Evaluation, Pace, Program, ResultType, Variables};
use crate::engine::{Builder, ChainOptions, StartError};
use crate::object::{GroupVersionKind, UserInfo, Value};
use crate::plugins::{Place, Registration};
use crate::rules::expressions::{Activation, Evaluator, Interrupt, Job, Stage, VersionedAttributes};
use crate::rules::matcher::Matched;
use crate::state::Reader;
use crate::state::kind::NAMESPACE;

const PLUGIN: &str = "Eval";

pub(crate) struct EvalOptions {
    pub(crate) expression: String,
    pub(crate) file: Option<PathBuf>,
    pub(crate) old: Option<PathBuf>,
    pub(crate) params: Option<PathBuf>,
    pub(crate) namespace: String,
    pub(crate) user: Option<UserInfo>,
}

pub(crate) struct Evaluated {
    pub(crate) value: Result<Value, String>,
    pub(crate) cost: u64,
}

/// A result for each object, or one with `object` null if there is no file.
pub(crate) async fn eval(mut builder: Builder, options: EvalOptions) -> Result<Vec<Evaluated>, StartError> {
    let old_object = read_one(options.old.as_deref())?;
    let mut params = read_one(options.params.as_deref())?;
    let (sender, results) = mpsc::channel();
    let slot = Arc::new(OnceLock::new());
    let expression = slot.clone();
    let probe = Registration::validating(PLUGIN, move |setup| {
        let evaluator = Evaluator::new(setup, "policy", "validate");
        Ok(Probe {
            expression: expression.clone(),
            evaluator,
            namespaces: setup.reader(NAMESPACE),
            results: sender.clone(),
        })
    });
    builder.registry.add(Place::Last, probe).map_err(StartError::new)?;
    let assembly = builder.connect().await?;
    let engine = assembly.engine(&ChainOptions { may_write: false, ..assembly.whole_chain() })?;
    assembly.load_state().await?;

    let store = engine.state().store();
    let catalog = store.catalog();
    if let Some(api_type) = catalog.by_kind(&GroupVersionKind::of(&params)) {
        api_type.normalize(&mut params).map_err(|cause| StartError::about("params", cause))?;
    }
    let environment = expressions::environment(store.release().libraries(Age::Stored), true);
    let program = Program::compile(&options.expression, ResultType::Any, &environment, &Variables::default())
        .map_err(|error| StartError::several(error.report(&options.expression).lines()))?;
    let expression =
        slot.get_or_init(|| Arc::new(Expression { program, params, variables: Variables::default() }));
    let Some(file) = options.file else {
        let documents = [&Value::Null, &Value::Null, &Value::Null, &Value::Null, &expression.params];
        let pace = Pace::full(None);
        let evaluation = Evaluation::new(&documents, &expression.variables, BINDING_BUDGET, &pace);
        return Ok(vec![
            expression.evaluate(evaluation).map_err(|_| StartError::new("the authorizer needs an object"))?,
        ]);
    };

    let user = options.user.unwrap_or_else(user::administrator);
    let mut all = Vec::new();
    for mut object in read(&file)? {
        let mut old_object = old_object.clone();
        for object in [&mut object, &mut old_object].into_iter().filter(|object| !object.is_null()) {
            identify(object, &catalog, None, &options.namespace).map_err(StartError::new)?;
        }
        // A denial does not end the chain, whose last plugin is the probe.
        let ask = Ask { all_violations: true, ..Ask::default() };
        let request = judge::request(object, old_object, user.clone());
        engine.decide_on(store.clone(), request, ask).await.map_err(StartError::new)?;
        let unreached = |_| StartError::new(format_args!("the chain ended before its last plugin, {PLUGIN}"));
        all.push(results.try_recv().map_err(unreached)?);
    }
    Ok(all)
}

fn read(path: &Path) -> Result<Vec<Value>, StartError> {
    let inputs = input::read(&[path.to_owned()], &mut ProgressLine::start()).map_err(StartError::several)?;
    Ok(inputs.into_iter().map(|input| input.object).collect())
}

/// Null without a file.
fn read_one(path: Option<&Path>) -> Result<Value, StartError> {
    let Some(path) = path else { return Ok(Value::Null) };
    match read(path)?.as_slice() {
        [object] => Ok(object.clone()),
        objects => Err(StartError::about(
            path.display(),
            format_args!("expected one object, found {}", objects.len()),
        )),
    }
}

struct Expression {
    program: Program,
    params: Value,
    variables: Variables,
}

impl Expression {
    fn evaluate<'a>(&'a self, mut evaluation: Evaluation<'a>) -> Result<Evaluated, Interrupt> {
        let value = match evaluation.evaluate(&self.program) {
            Ok(value) => Ok(value),
            Err(EvalError::Unanswered(question)) => return Err(Interrupt::Unanswered(question)),
            Err(EvalError::TooHeavy) => return Err(Interrupt::TooHeavy),
            Err(EvalError::Failed { cause, .. }) => Err(cause),
            Err(error) => Err(error.to_string()),
        };
        Ok(Evaluated { value, cost: BINDING_BUDGET - evaluation.remaining_budget() })
    }
}

impl Job for Expression {
    type Output = Evaluated;

    fn run(&self, activation: &Activation) -> Result<Evaluated, Interrupt> {
        self.evaluate(activation.at(Stage::Validation).evaluation(&self.variables, BINDING_BUDGET))
    }
}

/// Stands in the chain where policies do, and passes on what it finds.
struct Probe {
    /// Compiled once the state has said which release it is.
    expression: Arc<OnceLock<Arc<Expression>>>,
    evaluator: Evaluator,
    namespaces: Reader,
    results: mpsc::Sender<Evaluated>,
}

impl Plugin for Probe {
    fn handles(&self, _: Operation) -> bool {
        true
    }
}

#[async_trait]
impl Validating for Probe {
    async fn validate(&self, request: &Attributes, context: &mut Context) -> Verdict {
        let Some(expression) = self.expression.get() else { return Ok(()) };
        let mut runner = self.evaluator.runner(context);
        if let Some(namespace) = self.namespaces.get(context.store(), "", &request.namespace) {
            runner.set_namespace(&namespace);
        }
        let objects = (request.object.clone(), request.old_object.clone());
        let versioned = VersionedAttributes::new(Matched::default(), objects, expression.params.clone());
        _ = self.results.send(runner.run(expression, request, &versioned).await?);
        Ok(())
    }
}
