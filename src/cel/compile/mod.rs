//! From text to a plan. One pass over the syntax tree checks the types and picks the overloads, which
//! must be the ones that Kubernetes picks: a call whose overload is in doubt has another cost.

mod access;
mod calls;
mod estimate;
mod literals;
mod macros;
mod mistakes;
mod names;
mod stack;
mod unify;

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use cel::IdedExpr;
use cel::common::ast::{Expr, LiteralValue};
use ecow::EcoString;

use self::estimate::Checked;
use self::mistakes::{Mistake, of_the_whole};
pub(crate) use self::stack::compile_together;
use self::unify::Unifier;
use super::decl_type::DeclType;
use super::environment::Environment;
use super::error::{CompileError, Stage};
use super::meter::Meter;
use super::node::{Node, Plan, Variables};
use super::types::{Kind, Type};
use super::value::{Val, text};

/// Kubernetes' limits on an expression, in code points and in levels of each kind of nesting.
const MAX_LENGTH: usize = 100_000;
const MAX_PARSER_DEPTH: u16 = 250;
/// The levels of all kinds together that the evaluator has stack for.
pub(super) const MAX_NESTING: usize = 280;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Run,
    /// To run, and to know the estimated cost.
    Estimate,
}

pub(super) fn compile(
    source: &str,
    environment: &Environment,
    variables: &Variables,
    purpose: Purpose,
) -> Result<Plan, CompileError> {
    let (plan, error) = compile_leniently(source, environment, variables, purpose)?;
    error.map_or(Ok(plan), Err)
}

/// Where the text parses there is always a plan. It may come with mistakes that Kubernetes refuses.
pub(super) fn compile_leniently(
    source: &str,
    environment: &Environment,
    variables: &Variables,
    purpose: Purpose,
) -> Result<(Plan, Option<CompileError>), CompileError> {
    let length = text::length(source);
    if length > MAX_LENGTH {
        return Err(of_the_whole(format!(
            "expression code point size exceeds limit: size: {length}, limit {MAX_LENGTH}"
        )));
    }
    stack::with_stack(|| {
        catch_unwind(AssertUnwindSafe(|| translate(source, environment, variables, purpose)))
    })
    .map_err(|error| of_the_whole(format!("cannot start the compiler: {error}")))?
    .unwrap_or_else(|_| Err(of_the_whole("Syntax error: the parser gave up".into())))
}

fn translate(
    source: &str,
    environment: &Environment,
    variables: &Variables,
    purpose: Purpose,
) -> Result<(Plan, Option<CompileError>), CompileError> {
    let parser = cel::Env::default()
        .parser()
        .enable_ident_escape_syntax(environment.libraries.quoted_fields)
        .max_recursion_depth(MAX_PARSER_DEPTH);
    let (tree, positions) = parser.parse_with_source_info(source).map_err(mistakes::syntax_error)?;
    let mut compiler = Compiler {
        environment,
        variables,
        types: Unifier::default(),
        objects: HashMap::new(),
        slots: Vec::new(),
        checked: (purpose == Purpose::Estimate).then(Checked::default),
        constants: Meter::for_constants(),
        locals: Vec::new(),
        alike: Vec::new(),
        in_format: false,
        formatted: HashMap::new(),
        depth: 0,
        deepest: 0,
        mistakes: Vec::new(),
    };
    let (node, result) = compiler.expression(&tree);
    compiler.check_literals();
    let result = names::declared(&compiler.types.finish(&result), 0);
    let estimated_cost = compiler.estimate(&tree);
    if compiler.types.is_exhausted() {
        return Err(of_the_whole("the types of this expression are too complex".into()));
    }
    let offset_of = |id| positions.offset_for(id).map_or(0, |(start, _)| start as usize);
    let plan = Plan { node, result, depth: compiler.deepest + 1, slots: compiler.slots, estimated_cost };
    Ok((plan, mistakes::to_error(compiler.mistakes, source, offset_of)))
}

/// A planned part and its type.
type Typed = (Node, Type);

struct Local {
    name: String,
    of: Type,
    is_lazy: bool,
}

struct Compiler<'c> {
    environment: &'c Environment,
    variables: &'c Variables,
    types: Unifier,
    /// The declared object types that have come up, by name.
    objects: HashMap<EcoString, Arc<DeclType>>,
    /// The documents that have been named.
    slots: Vec<usize>,
    /// Kept only for an estimate.
    checked: Option<Checked>,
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
    mistakes: Vec<Mistake>,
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
        if let Some(checked) = &mut self.checked {
            checked.types.insert(id, typed.1.clone());
        }
        typed
    }

    fn condition(&mut self, expression: &IdedExpr) -> Node {
        let (node, found) = self.expression(expression);
        if !self.types.unify(&found, &Kind::Bool.into()) {
            self.mismatch(Stage::Check, expression.id, &Kind::Bool.into(), &found);
        }
        node
    }

    fn estimate(&mut self, tree: &IdedExpr) -> Option<u64> {
        let mut checked = self.checked.take().filter(|_| self.mistakes.is_empty())?;
        for of in checked.types.values_mut() {
            *of = self.types.finish(of);
        }
        Some(estimate::max_cost(
            tree,
            &checked,
            &self.environment.documents.first()?.of,
            self.environment.libraries,
        ))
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
