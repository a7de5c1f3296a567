//! The calls that bind a variable: comprehensions, `optMap`, `optFlatMap` and `sortBy`.

use cel::IdedExpr;
use cel::common::ast::Expr;

use super::{Compiler, Local, Typed};
use crate::cel::error::Stage;
use crate::cel::node::{Loop, LoopKind, Node, Root};
use crate::cel::types::{Kind, Type};
use crate::cel::value::Val;

/// The arguments of a comprehension, sorted by their roles.
pub(super) struct Comprehension<'e> {
    pub(super) kind: LoopKind,
    pub(super) names: &'e [IdedExpr],
    pub(super) filter: Option<&'e IdedExpr>,
    pub(super) body: Option<&'e IdedExpr>,
}

impl<'e> Comprehension<'e> {
    pub(super) fn of(name: &str, arguments: &'e [IdedExpr]) -> Option<Self> {
        let (kind, names) = match (name, arguments.len()) {
            ("all", count @ (2 | 3)) => (LoopKind::All, count - 1),
            ("exists", count @ (2 | 3)) => (LoopKind::Exists, count - 1),
            ("exists_one" | "existsOne", count @ (2 | 3)) => (LoopKind::ExistsOne, count - 1),
            ("map", 2 | 3) | ("filter", 2) => (LoopKind::List, 1),
            ("transformList", 3 | 4) => (LoopKind::List, 2),
            ("transformMap", 3 | 4) => (LoopKind::MapValues, 2),
            ("transformMapEntry", 3 | 4) => (LoopKind::MapEntries, 2),
            _ => return None,
        };
        let (names, rest) = arguments.split_at_checked(names)?;
        let (filter, body) = match rest {
            [filter] if name == "filter" => (Some(filter), names.first()),
            [filter] if kind == LoopKind::ExistsOne => (Some(filter), None),
            [filter, body] => (Some(filter), Some(body)),
            _ => (None, rest.first()),
        };
        Some(Self { kind, names, filter, body })
    }
}

impl Compiler<'_> {
    /// Plans a member call, if it is one of these.
    pub(super) fn expand(
        &mut self,
        id: u64,
        name: &str,
        target: &IdedExpr,
        arguments: &[IdedExpr],
    ) -> Option<Typed> {
        Some(match (name, arguments) {
            ("optMap" | "optFlatMap", [variable, body]) => {
                self.map_optional(id, name == "optMap", target, variable, body)
            }
            ("sortBy", [_, _]) => self.sort_by(id, target, &Comprehension::of("map", arguments)?)?,
            _ => {
                let parts = Comprehension::of(name, arguments)?;
                let range = self.expression(target);
                self.comprehension(target.id, range, &parts)
            }
        })
    }

    fn declare(&mut self, variable: &IdedExpr, of: Type, is_lazy: bool) {
        let name = if let Expr::Ident(name) = &variable.expr { name.clone() } else { String::new() };
        match name.as_str() {
            "" => self.complain(variable.id, "argument must be a simple name".into()),
            "__result__" => {
                self.complain(variable.id, "iteration variable overwrites accumulator variable".into())
            }
            _ => {}
        }
        self.locals.push(Local { name, of, is_lazy });
    }

    /// Takes a slot that no name reaches.
    fn reserve(&mut self) {
        self.locals.push(Local { name: String::new(), of: Type::Dyn, is_lazy: false });
    }

    fn comprehension(&mut self, id: u64, (range, of): Typed, parts: &Comprehension) -> Typed {
        let of = self.types.resolve(&of);
        let pairs = parts.names.len() == 2;
        let variables = match of.kind() {
            Some(Kind::List) if pairs => [Kind::Int.into(), of.parameter(0)],
            Some(Kind::List | Kind::Map) => [of.parameter(0), of.parameter(1)],
            Some(_) => {
                let rule = "cannot be range of a comprehension (must be list, map, or dynamic)";
                self.complain(id, format!("expression of type '{of}' {rule}"));
                [Type::Dyn, Type::Dyn]
            }
            None => {
                self.types.unify(&Type::Dyn, &of);
                [Type::Dyn, Type::Dyn]
            }
        };
        let outer = self.locals.len();
        for (name, of) in parts.names.iter().zip(&variables) {
            self.declare(name, of.clone(), false);
        }
        if let Some([first, second]) = self.locals.get(outer..)
            && first.name == second.name
        {
            self.complain(id, format!("duplicate variable name: {}", first.name));
        }
        let filter = parts.filter.map(|filter| self.condition(filter));
        let [key, _] = variables;
        let (body, result) = match (parts.kind, parts.body) {
            (_, None) => (Node::Const(Val::Null), Kind::Bool.into()),
            (LoopKind::All | LoopKind::Exists, Some(body)) => (self.condition(body), Kind::Bool.into()),
            (kind, Some(body)) => {
                let (node, of) = self.expression(body);
                (node, self.gathered_type(body.id, kind, key, of))
            }
        };
        self.locals.truncate(outer);
        (
            Node::Loop(Box::new(Loop { kind: parts.kind, range, pairs, filter, body })),
            self.types.resolve(&result),
        )
    }

    fn gathered_type(&mut self, id: u64, kind: LoopKind, key: Type, body: Type) -> Type {
        match kind {
            LoopKind::MapValues => Type::of(Kind::Map, [key, body]),
            LoopKind::MapEntries => {
                let map = Type::of(Kind::Map, [self.types.fresh(), self.types.fresh()]);
                if !self.types.unify(&body, &map) {
                    self.mismatch(Stage::Check, id, &map, &body);
                }
                map
            }
            _ => Type::of(Kind::List, [body]),
        }
    }

    fn map_optional(
        &mut self,
        id: u64,
        wraps: bool,
        target: &IdedExpr,
        variable: &IdedExpr,
        body: &IdedExpr,
    ) -> Typed {
        let (target, of) = self.expression(target);
        let inner = self.optional_contents(id, &of);
        let outer = self.locals.len();
        self.declare(variable, inner, true);
        self.reserve();
        let (node, result) = self.expression(body);
        self.locals.truncate(outer);
        let contents =
            if wraps { self.types.resolve(&result) } else { self.optional_contents(body.id, &result) };
        let result =
            if !wraps && result == Type::Dyn { result } else { Type::of(Kind::Optional, [contents]) };
        (Node::path(Root::Node(Node::MapOptional { wraps, operands: Box::new([target, node]) }), 0), result)
    }

    fn optional_contents(&mut self, id: u64, of: &Type) -> Type {
        let contents = self.types.fresh();
        let optional = Type::of(Kind::Optional, [contents.clone()]);
        if !self.types.unify(of, &optional) {
            self.mismatch(Stage::Check, id, &optional, of);
        }
        self.types.resolve(&contents)
    }

    /// Binds the list, maps it to its keys, and sorts the one by the other.
    fn sort_by(&mut self, id: u64, target: &IdedExpr, keys: &Comprehension) -> Option<Typed> {
        let function = self.function("@sortByAssociatedKeys")?;
        let (list, of) = self.expression(target);
        let slot = self.locals.len();
        let bound = || (Node::path(Root::Local(slot), 1), of.clone());
        self.reserve();
        // The keys lie two nodes further down than the syntax shows.
        self.depth += 2;
        let keys = self.comprehension(target.id, bound(), keys);
        self.depth -= 2;
        self.locals.truncate(slot);
        let (sorted, result) = self.apply(id, function, true, vec![bound(), keys]);
        Some((Node::Bind(Box::new([list, sorted])), result))
    }
}
