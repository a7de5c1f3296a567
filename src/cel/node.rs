//! The planned form of an expression. Its shapes follow those that Kubernetes charges for.

use std::sync::Arc;

use super::decl_type::DeclType;
use super::error::CompileError;
use super::library::Dispatch;
use super::types::Type;
use super::value::{Dict, Val};
use crate::object::Text;
use crate::object::key::HashedKey;

/// An expression that is ready to run.
#[derive(Debug)]
pub(super) struct Plan {
    pub(super) node: Node,
    pub(super) result: Type,
    pub(super) depth: usize,
    /// Those of the documents that it names.
    pub(super) slots: Vec<usize>,
    pub(super) estimated_cost: Option<u64>,
}

/// A policy's variables, in order. Each is computed when first read, and sees only earlier ones.
#[derive(Debug, Default)]
pub(crate) struct Variables(pub(super) Vec<Variable>);

#[derive(Debug)]
pub(super) struct Variable {
    pub(super) name: String,
    pub(super) plan: Result<Plan, CompileError>,
}

impl Variables {
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// Looks for a name among the first `visible` variables.
    pub(super) fn position(&self, name: &str, visible: usize) -> Option<usize> {
        self.0.iter().take(visible).rposition(|variable| variable.name == name)
    }
}

#[derive(Debug)]
pub(super) enum Node {
    /// A constant that Kubernetes also sees as one, and so charges nothing for.
    Const(Val<'static>),
    /// A value computed at load, with the cost that Kubernetes pays for it on every run.
    Folded(Val<'static>, u64),
    Path(Box<Path>),
    /// `||` where `decisive` is true, `&&` where it is false.
    Logic {
        decisive: bool,
        terms: Vec<Node>,
    },
    Not(Box<Node>),
    Equal {
        negated: bool,
        operands: Box<[Node; 2]>,
    },
    /// `in` over a constant list.
    InSet(Box<Node>, Dict<'static>),
    Call(Box<Call>),
    /// Puts the question that its operand builds to the authorizer.
    Ask(Box<Node>),
    /// `orValue` where it `unwraps`, otherwise `or`.
    Fallback {
        unwraps: bool,
        operands: Box<[Node; 2]>,
    },
    List(Vec<Entry<()>>),
    Map(Vec<Entry<Node>>),
    Struct(Box<(Text, Vec<Entry<Text>>)>),
    Loop(Box<Loop>),
    /// Evaluates the second operand with the first as a new local.
    Bind(Box<[Node; 2]>),
    /// `optMap` where it `wraps`, otherwise `optFlatMap`.
    MapOptional {
        wraps: bool,
        operands: Box<[Node; 2]>,
    },
}

/// A start, and the fields and indexes that follow it.
#[derive(Debug)]
pub(super) struct Path {
    pub(super) root: Root,
    pub(super) steps: Vec<Step>,
    /// The steps again, if all of them are fields, as in most paths.
    pub(super) fields: Vec<HashedKey>,
    /// The number of steps before the first optional one.
    pub(super) required: usize,
    /// The cost beside that of the steps.
    pub(super) cost: u64,
    /// Whether this is `has`, which asks only if the last step leads anywhere.
    pub(super) is_test: bool,
}

#[derive(Debug)]
pub(super) enum Root {
    /// The document in this slot.
    Input(usize),
    Typed(TypedInput),
    Local(usize),
    /// The local of `optMap`. Kubernetes computes it anew when it is first read; the next slot has that cost.
    LazyLocal(usize),
    /// `variables`, with the number of them that are visible.
    Variables(usize),
    /// `variables.NAME`.
    Variable(usize),
    Authorizer,
    RequestResource,
    /// A condition and its two branches.
    Choice(Box<[Node; 3]>),
    Node(Node),
}

/// A document that is read by its type.
#[derive(Debug)]
pub(super) struct TypedInput {
    pub(super) name: &'static str,
    pub(super) slot: usize,
    pub(super) of: Arc<DeclType>,
    pub(super) optional: bool,
}

#[derive(Debug)]
pub(super) struct Step {
    pub(super) key: StepKey,
    pub(super) optional: bool,
}

#[derive(Debug)]
pub(super) enum StepKey {
    Field(HashedKey),
    Computed(Node),
}

#[derive(Debug)]
pub(super) struct Call {
    pub(super) dispatch: Dispatch,
    pub(super) arguments: Vec<Node>,
}

/// A part of a list, map or object literal. An optional one is left out when it has no value.
#[derive(Debug)]
pub(super) struct Entry<K> {
    pub(super) key: K,
    pub(super) value: Node,
    pub(super) optional: bool,
}

/// A comprehension.
#[derive(Debug)]
pub(super) struct Loop {
    pub(super) kind: LoopKind,
    pub(super) range: Node,
    /// Whether it binds a key or index and a value, rather than one variable.
    pub(super) pairs: bool,
    pub(super) filter: Option<Node>,
    pub(super) body: Node,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LoopKind {
    All,
    Exists,
    /// Counts the elements that pass the filter.
    ExistsOne,
    List,
    /// The body gives the new value of each key.
    MapValues,
    /// The body gives a map of new entries.
    MapEntries,
}

impl Loop {
    pub(super) fn is_quantifier(&self) -> bool {
        matches!(self.kind, LoopKind::All | LoopKind::Exists)
    }
}

impl Path {
    pub(super) fn new(root: Root, cost: u64) -> Box<Self> {
        Box::new(Self { root, steps: Vec::new(), fields: Vec::new(), required: 0, cost, is_test: false })
    }

    pub(super) fn push(&mut self, step: Step) {
        match &step.key {
            StepKey::Field(name) if self.fields.len() == self.steps.len() => self.fields.push(name.clone()),
            _ => self.fields.clear(),
        }
        if !step.optional && !self.is_optional() {
            self.required += 1;
        }
        self.steps.push(step);
    }

    pub(super) fn is_optional(&self) -> bool {
        self.required < self.steps.len()
    }
}

impl Node {
    pub(super) fn path(root: Root, cost: u64) -> Self {
        Self::Path(Path::new(root, cost))
    }

    /// As a branch of a condition or as an index, a path pays only for its steps.
    pub(super) fn embedded(mut self) -> Self {
        if let Self::Path(path) = &mut self {
            path.cost = 0;
            // There Kubernetes also leaves out the last step of `has(a.?b.c)`, and gives the optional.
            path.is_test &= !path.is_optional();
        }
        self
    }

    /// The value and the cost, where both are known at load.
    pub(super) fn known(&self) -> Option<(&Val<'static>, u64)> {
        match self {
            Self::Const(value) => Some((value, 0)),
            Self::Folded(value, cost) => Some((value, *cost)),
            _ => None,
        }
    }

    pub(super) fn constant(&self) -> Option<&Val<'static>> {
        if let Self::Const(value) = self { Some(value) } else { None }
    }
}
