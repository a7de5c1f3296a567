//! From text to a plan. One pass over the syntax tree checks the types and picks the overloads, which
//! must be the ones that Kubernetes picks: a call whose overload is in doubt has another cost.

mod access;
mod calls;
mod literals;
mod macros;
mod names;
mod unify;

use std::collections::HashMap;

use cel::IdedExpr;
use cel::common::ast::{Expr, LiteralValue};

use self::unify::Unifier;
use super::meter::Meter;
use super::node::Node;
use super::types::{Kind, Type};
use super::value::{Val, text};
use super::{CompileError, Environment, Variables};

/// Kubernetes' limits on an expression, in code points and in levels of each kind of nesting.
const MAX_LENGTH: usize = 100_000;
const MAX_PARSER_DEPTH: u16 = 250;
/// The levels of all kinds together that the evaluator has stack for.
pub(super) const MAX_NESTING: usize = 280;
/// The parser takes much stack for each level. Only the pages that it touches become memory.
const COMPILER_STACK: usize = 128 << 20;

/// An expression that is ready to run.
#[derive(Debug)]
pub(super) struct Plan {
    pub(super) node: Node,
    pub(super) result: Type,
    pub(super) depth: usize,
}

pub(super) fn compile(source: &str, scope: Environment, variables: &Variables) -> Result<Plan, CompileError> {
    let (plan, mistake) = compile_leniently(source, scope, variables)?;
    mistake.map_or(Ok(plan), Err)
}

/// Where the text parses there is always a plan. It may come with a mistake that Kubernetes refuses.
pub(super) fn compile_leniently(
    source: &str,
    scope: Environment,
    variables: &Variables,
) -> Result<(Plan, Option<CompileError>), CompileError> {
    let length = text::length(source);
    if length > MAX_LENGTH {
        let message = format!("expression code point size exceeds limit: size: {length}, limit {MAX_LENGTH}");
        return Err(located(source, 0, message));
    }
    std::thread::scope(|threads| {
        let thread = std::thread::Builder::new().name("cel-compile".into()).stack_size(COMPILER_STACK);
        let started = thread.spawn_scoped(threads, || translate(source, scope, variables));
        let thread =
            started.map_err(|error| located(source, 0, format!("cannot start the compiler: {error}")))?;
        thread.join().unwrap_or_else(|_| Err(located(source, 0, "Syntax error: the parser gave up".into())))
    })
}

fn translate(
    source: &str,
    scope: Environment,
    variables: &Variables,
) -> Result<(Plan, Option<CompileError>), CompileError> {
    let parser =
        cel::Env::default().parser().enable_ident_escape_syntax(true).max_recursion_depth(MAX_PARSER_DEPTH);
    let (tree, positions) = parser.parse_with_source_info(source).map_err(|failure| {
        let (position, message) =
            failure.errors.into_iter().next().map(|first| (first.pos, first.msg)).unwrap_or_default();
        let [line, column] = [position.0, position.1].map(|number| number.max(1).unsigned_abs());
        CompileError::Invalid { line, column, message }
    })?;
    let mut compiler = Compiler {
        scope,
        variables,
        types: Unifier::default(),
        constants: Meter::for_constants(),
        locals: Vec::new(),
        alike: Vec::new(),
        in_format: false,
        formatted: HashMap::new(),
        depth: 0,
        deepest: 0,
        mistake: None,
    };
    let (node, result) = compiler.expression(&tree);
    compiler.check_literals();
    let result = compiler.types.finish(&result);
    if compiler.types.is_exhausted() {
        return Err(located(source, 0, "the types of this expression are too complex".into()));
    }
    let mistake = compiler.mistake.map(|(id, message)| {
        located(source, positions.offset_for(id).map_or(0, |(start, _)| start as usize), message)
    });
    Ok((Plan { node, result: names::declared(&result, 0), depth: compiler.deepest + 1 }, mistake))
}

fn located(source: &str, offset: usize, message: String) -> CompileError {
    let before = source.split_at(source.floor_char_boundary(offset)).0;
    let column = text::length(before.rsplit('\n').next().unwrap_or_default()) + 1;
    CompileError::Invalid { line: before.matches('\n').count() + 1, column, message }
}

/// A planned part and its type.
type Typed = (Node, Type);

struct Local {
    name: String,
    of: Type,
    is_lazy: bool,
}

struct Compiler<'c> {
    scope: Environment,
    variables: &'c Variables,
    types: Unifier,
    /// Bounds the work of computing constants.
    constants: Meter<'static>,
    /// The variables of the comprehensions around this point, by slot.
    locals: Vec<Local>,
    /// Parts of literals that must turn out to have the same type, with the place of the second.
    alike: Vec<(Type, Type, u64)>,
    /// Literals within a call of `format` may mix types.
    in_format: bool,
    /// The kinds of the elements of such literals, by id.
    formatted: HashMap<u64, Kind>,
    depth: usize,
    deepest: usize,
    /// The first mistake, and the id of the node that has it.
    mistake: Option<(u64, String)>,
}

impl Compiler<'_> {
    fn expression(&mut self, expression: &IdedExpr) -> Typed {
        let id = expression.id;
        if self.depth >= MAX_NESTING {
            return self.refuse(id, format!("expression nests deeper than {MAX_NESTING} levels"));
        }
        self.depth += 1;
        self.deepest = self.deepest.max(self.depth);
        let typed = match &expression.expr {
            Expr::Literal(literal) => constant(literal),
            Expr::Ident(name) => self.name(name).unwrap_or_else(|| self.undeclared(id, name)),
            Expr::Select(select) => self.select(expression, select),
            Expr::Call(call) => self.call(id, call),
            Expr::List(list) => self.list(list),
            Expr::Map(map) => self.map(map),
            Expr::Struct(literal) => self.structure(id, literal),
            Expr::Comprehension(_) | Expr::Unspecified => {
                self.refuse(id, "Syntax error: incomplete expression".into())
            }
        };
        self.depth -= 1;
        typed
    }

    fn complain(&mut self, id: u64, message: String) {
        self.mistake.get_or_insert((id, message));
    }

    /// Complains, and gives a stand-in that fails if it is ever run.
    fn refuse(&mut self, id: u64, message: String) -> Typed {
        self.complain(id, message);
        (Node::Logic { decisive: true, terms: vec![Node::Const(Val::Null)] }, Type::Dyn)
    }

    fn undeclared(&mut self, id: u64, name: &str) -> Typed {
        self.refuse(id, format!("undeclared reference to '{name}' (in container '')"))
    }

    fn mismatch(&mut self, id: u64, expected: &Type, found: &Type) {
        let (expected, found) = (self.types.resolve(expected), self.types.resolve(found));
        self.complain(id, format!("expected type '{expected}' but found '{found}'"));
    }

    fn condition(&mut self, expression: &IdedExpr) -> Node {
        let (node, found) = self.expression(expression);
        if !self.types.unify(&found, &Kind::Bool.into()) {
            self.mismatch(expression.id, &Kind::Bool.into(), &found);
        }
        node
    }
}

fn constant(literal: &LiteralValue) -> Typed {
    let value = match literal {
        LiteralValue::Null => Val::Null,
        LiteralValue::Boolean(value) => Val::Bool(**value),
        LiteralValue::Int(value) => Val::Int(**value),
        LiteralValue::UInt(value) => Val::Uint(**value),
        LiteralValue::Double(value) => Val::Double(**value),
        LiteralValue::String(text) => Val::String(text.inner().into()),
        LiteralValue::Bytes(bytes) => Val::Bytes(bytes.inner().into()),
    };
    let of = value.kind().into();
    (Node::Const(value), of)
}

/// The dotted name that an expression spells, if it is nothing more.
fn dotted_name(expression: &IdedExpr) -> Option<String> {
    match &expression.expr {
        Expr::Ident(name) => Some(name.clone()),
        Expr::Select(select) => Some(dotted_name(&select.operand)? + "." + &select.field),
        _ => None,
    }
}
