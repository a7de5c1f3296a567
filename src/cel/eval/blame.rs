//! Finds the values that made an expression false.
//!
//! It follows the terms that settled each `&&`, `||` and `?:`, and the first element that settled a quantifier,
//! down to comparisons and calls. It shows what those read.

use std::fmt::{self, Write};

use super::Evaluation;
use crate::cel::compile::MAX_NESTING;
use crate::cel::node::{Loop, LoopKind, Node, Path, Root, StepKey};
use crate::cel::program::Program;
use crate::cel::result::ResultType;
use crate::cel::value::export::export;
use crate::cel::value::{Val, text};
use crate::object::{Value, quote};

/// The most values that explain one expression, and the most elements of one list that are looked into.
const MOST_VALUES: usize = 8;
/// A list or a map of more values than this is shown by its size.
const LARGEST_SHOWN: usize = 16;
const LONGEST_TEXT: usize = 200;

/// A path that an expression read, and what it found there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Observation {
    /// Such as `object.spec.containers[1].image`.
    pub(crate) path: String,
    /// As JSON, cut if it is long. None where there is no such field.
    pub(crate) value: Option<String>,
}

impl fmt::Display for Observation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} is {}", self.path, self.value.as_deref().unwrap_or("absent"))
    }
}

struct Blame<'e, 'a> {
    evaluation: &'e mut Evaluation<'a>,
    /// The names of the documents, by slot.
    documents: &'e [&'e str],
    /// The path of each local, where it has one.
    locals: Vec<Option<String>>,
    depth: usize,
    found: Vec<Observation>,
}

impl<'a> Evaluation<'a> {
    /// What a program's result rests on. `documents` names the slots. There is nothing if finding out
    /// costs more than one expression may, or outgrows the pace.
    pub(crate) fn blame(mut self, program: &'a Program, documents: &[&str]) -> Vec<Observation> {
        self.depth = program.plan.depth;
        let mut blame =
            Blame { evaluation: &mut self, documents, locals: Vec::new(), depth: 0, found: Vec::new() };
        blame.node(&program.plan.node);
        let found = blame.found;
        if self.meter.settle().is_ok() { found } else { Vec::new() }
    }
}

impl<'a> Blame<'_, 'a> {
    fn truth(&mut self, node: &'a Node) -> Option<bool> {
        self.evaluation.meter.settle().ok()?;
        self.evaluation.test(node).ok()
    }

    fn node(&mut self, node: &'a Node) {
        if self.found.len() >= MOST_VALUES
            || self.evaluation.meter.settle().is_err()
            || self.depth >= MAX_NESTING / 4
        {
            return;
        }
        self.depth += 1;
        match node {
            Node::Const(_) | Node::Folded(..) | Node::Struct(_) => {}
            Node::Path(path) => self.path(path),
            Node::Logic { decisive, terms } => {
                match terms.iter().find(|term| self.truth(term) == Some(*decisive)) {
                    Some(term) => self.node(term),
                    None => terms.iter().for_each(|term| self.node(term)),
                }
            }
            Node::Equal { operands, .. } | Node::Fallback { operands, .. } => {
                operands.iter().for_each(|operand| self.node(operand));
            }
            Node::Not(operand) | Node::InSet(operand, _) | Node::Ask(operand) => self.node(operand),
            Node::Bind(operands) | Node::MapOptional { operands, .. } => {
                operands.iter().take(1).for_each(|operand| self.node(operand));
            }
            Node::Call(call) => call.arguments.iter().for_each(|argument| self.node(argument)),
            Node::List(entries) => entries.iter().for_each(|entry| self.node(&entry.value)),
            Node::Map(entries) => entries.iter().for_each(|entry| self.node(&entry.value)),
            Node::Loop(plan) => self.comprehension(plan),
        }
        self.depth -= 1;
    }

    fn path(&mut self, path: &'a Path) {
        match &path.root {
            Root::Node(node) => self.node(node),
            Root::Choice(parts) => {
                let [condition, yes, no] = &**parts;
                let branch = if self.truth(condition) == Some(true) { yes } else { no };
                self.node(condition);
                self.node(branch);
            }
            Root::Variable(index)
                if matches!(self.evaluation.path(path), Ok(Val::Bool(_))) && path.steps.is_empty() =>
            {
                self.variable(*index);
            }
            _ => {
                if let Some(name) = self.name(path) {
                    let value = self.evaluation.target(path);
                    self.observe(name, value);
                }
            }
        }
    }

    /// A variable that is true or false is explained by its own expression.
    fn variable(&mut self, index: usize) {
        let variables = self.evaluation.variables;
        let Some(plan) = variables.0.get(index).and_then(|variable| variable.plan.as_ref().ok()) else {
            return;
        };
        if self.evaluation.depth + plan.depth > MAX_NESTING {
            return;
        }
        let outer_frame = std::mem::replace(&mut self.evaluation.frame, self.evaluation.locals.len());
        self.evaluation.depth += plan.depth;
        self.node(&plan.node);
        self.evaluation.depth -= plan.depth;
        self.evaluation.frame = outer_frame;
    }

    /// A path as it would be written from the top, with the keys that it has now.
    fn name(&mut self, path: &'a Path) -> Option<String> {
        let mut name = match &path.root {
            Root::Input(slot) => (*self.documents.get(*slot)?).to_owned(),
            Root::Local(slot) => self.locals.get(self.evaluation.frame + slot)?.clone()?,
            Root::Variable(index) => format!("variables.{}", self.evaluation.variables.0.get(*index)?.name),
            _ => return None,
        };
        for step in &path.steps {
            match &step.key {
                StepKey::Field(field) => extend(&mut name, &Val::Str(field)),
                StepKey::Computed(key) => extend(&mut name, &self.evaluation.eval(key).ok()?),
            }
        }
        Some(name)
    }

    fn range_name(&mut self, range: &'a Node) -> Option<String> {
        match range {
            Node::Path(path) => self.name(path),
            Node::Fallback { operands, .. } => self.range_name(operands.first()?),
            _ => None,
        }
    }

    fn comprehension(&mut self, plan: &'a Loop) {
        let Ok(range) = self.evaluation.eval(&plan.range) else { return };
        let condition = match plan.kind {
            LoopKind::All | LoopKind::Exists => Some(&plan.body),
            _ => plan.filter.as_ref(),
        };
        let Some(condition) = condition.filter(|_| range.size() != Some(0)) else {
            return self.node(&plan.range);
        };
        let name = self.range_name(&plan.range).unwrap_or_else(|| "(computed)".into());
        if self.evaluation.meter.work(range.size().unwrap_or_default()).is_err() {
            return;
        }
        let entries: Vec<_> = match range.as_list() {
            Some(items) => items.enumerate().map(|(index, item)| (index.into(), item)).collect(),
            None => range.as_map().into_iter().flat_map(|members| members.entries()).collect(),
        };
        let turn = Turn { plan, condition, range: &name, is_list: range.as_list().is_some() };
        let decisive = Some(plan.kind != LoopKind::All);
        let settling =
            entries.iter().position(|entry| self.within(&turn, entry, |it| it.truth(condition)) == decisive);
        let (skipped, taken) = settling.map_or((0, MOST_VALUES), |position| (position, 1));
        for entry in entries.iter().skip(skipped).take(taken) {
            self.element(&turn, entry);
        }
    }

    /// An element is known by its name, if it has one.
    fn element(&mut self, turn: &Turn<'_, 'a>, entry: &(Val<'a>, Val<'a>)) {
        let mut path = turn.range.to_owned();
        extend(&mut path, &entry.0);
        let name = entry.1.as_map().and_then(|members| members.get(&Val::Str("name")));
        if name.is_some() {
            self.observe(format!("{path}.name"), name);
        } else if !turn.is_list {
            self.observe(path, Some(entry.1.clone()));
        }
        self.within(turn, entry, |blame| blame.node(turn.condition));
    }

    /// Runs `action` with a comprehension's variables bound to one element.
    fn within<T>(
        &mut self,
        turn: &Turn<'_, 'a>,
        (key, value): &(Val<'a>, Val<'a>),
        action: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.locals.len();
        if turn.plan.pairs || !turn.is_list {
            self.evaluation.locals.push(key.clone());
            self.locals.push(None);
        }
        if turn.plan.pairs || turn.is_list {
            let mut path = turn.range.to_owned();
            extend(&mut path, key);
            self.evaluation.locals.push(value.clone());
            self.locals.push(Some(path));
        }
        let result = action(self);
        self.evaluation.locals.truncate(outer);
        self.locals.truncate(outer);
        result
    }

    fn observe(&mut self, path: String, value: Option<Val<'a>>) {
        if self.found.len() < MOST_VALUES && self.found.iter().all(|earlier| earlier.path != path) {
            let value = value.map(|value| self.shown(&value));
            self.found.push(Observation { path: cut(path), value });
        }
    }

    fn shown(&mut self, value: &Val) -> String {
        match (value.size(), value.as_bytes()) {
            (Some(size), None) if size > LARGEST_SHOWN => format!("a {} of {size}", value.type_name()),
            _ => {
                let json = export(value, ResultType::Any, &mut self.evaluation.meter);
                cut(json.as_ref().map_or_else(|_| value.to_string(), Value::to_json))
            }
        }
    }
}

/// What is the same for every element of a comprehension.
struct Turn<'t, 'a> {
    plan: &'a Loop,
    condition: &'a Node,
    range: &'t str,
    is_list: bool,
}

fn extend(path: &mut String, key: &Val) {
    let is_identifier =
        |name: &str| !name.is_empty() && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
    _ = match key.as_str() {
        Some(name) if is_identifier(name) => write!(path, ".{name}"),
        Some(name) => write!(path, "[{}]", quote(name)),
        None => write!(path, "[{key}]"),
    };
}

fn cut(text: String) -> String {
    if text::length(&text) <= LONGEST_TEXT {
        text
    } else {
        text.chars().take(LONGEST_TEXT).chain(['…']).collect()
    }
}
