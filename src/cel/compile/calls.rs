//! Operators and functions: picks their overloads, and does at load what can be done then.

use cel::IdedExpr;
use cel::common::ast::{CallExpr, EntryExpr, Expr, LiteralValue, operators};

use super::{Compiler, Typed, dotted_name};
use crate::cel::error::Stage;
use crate::cel::library::{self, Dispatch, Function, template};
use crate::cel::node::{Call, Node, Root};
use crate::cel::types::{Kind, Type, listed};
use crate::cel::value::{Dict, Key, Opaque, Pattern, Timestamp, Val, duration};

/// Kubernetes computes these at load when their argument is a constant, and refuses those that fail.
const CONVERSIONS: [&str; 10] =
    ["bool", "bytes", "double", "duration", "dyn", "int", "string", "timestamp", "type", "uint"];

impl Compiler<'_> {
    pub(super) fn function(&self, name: &str) -> Option<&'static Function> {
        let name = name.strip_prefix('.').unwrap_or(name);
        if name == "jsonpatch.escapeKey" && !self.environment.patch_types {
            return None;
        }
        library::function(name)
            .filter(|function| function.overloads_in(self.environment.libraries).next().is_some())
    }

    pub(super) fn call(&mut self, id: u64, call: &CallExpr) -> Typed {
        let name = call.func_name.as_str();
        let target = call.target.as_deref();
        match (name, target, call.args.as_slice()) {
            (operators::LOGICAL_AND | operators::LOGICAL_OR, ..) => {
                return self.logic(name == operators::LOGICAL_OR, &call.args);
            }
            (
                operators::OPT_SELECT,
                _,
                [operand, IdedExpr { expr: Expr::Literal(LiteralValue::String(field)), .. }],
            ) => {
                return self.field(id, operand, field, true);
            }
            (operators::HAS, None, [argument]) => return self.has(argument),
            _ => {}
        }
        if let Some(typed) = target.and_then(|target| self.expand(id, name, target, &call.args)) {
            return typed;
        }
        let qualified =
            target.and_then(dotted_name).and_then(|prefix| self.function(&format!("{prefix}.{name}")));
        let target = target.filter(|_| qualified.is_none());
        let was_in_format = self.in_format;
        self.in_format |= name == "format";
        let arguments: Vec<_> =
            target.into_iter().chain(&call.args).map(|argument| self.expression(argument)).collect();
        self.in_format = was_in_format;
        if let ("format", Some(target), [values]) = (name, target, call.args.as_slice()) {
            self.check_template(id, &target.expr, &values.expr);
        }
        // The pattern of a member call is compiled as the call is planned, and only looked at again if that fails.
        let earlier = self.mistakes.len();
        let typed = match qualified.or_else(|| self.function(name)) {
            Some(function) => self.apply(id, function, target.is_some(), arguments),
            None => self.undeclared(id, name),
        };
        if target.is_none() || self.mistakes.len() > earlier {
            self.check_literal_argument(name, &call.args);
        }
        typed
    }

    /// Kubernetes tries the first argument of these if it is a literal. In `matches(text, pattern)` that is the text.
    fn check_literal_argument(&mut self, name: &str, arguments: &[IdedExpr]) {
        let Some(IdedExpr { id, expr: Expr::Literal(literal) }) = arguments.first() else { return };
        let text = match literal {
            LiteralValue::String(text) => text.inner(),
            // The overload exists, but gives no duration.
            LiteralValue::Int(_) if name == "duration" => "",
            _ => return,
        };
        let unreadable = |kind: Kind| format!("type conversion error from 'string' to '{}'", kind.name());
        let (function, message) = match name {
            "matches" if let Err(message) = Pattern::compile(text) => ("matches", message),
            "duration" if duration::parse(text).is_none() => ("duration", unreadable(Kind::Duration)),
            "timestamp" if Timestamp::parse(text).is_none() => ("timestamp", unreadable(Kind::Timestamp)),
            _ => return,
        };
        self.complain_at(Stage::Argument(function), *id, message);
    }

    fn check_template(&mut self, id: u64, template: &Expr, values: &Expr) {
        let (Expr::Literal(LiteralValue::String(template)), Expr::List(values)) = (template, values) else {
            return;
        };
        let kinds: Vec<_> = values.elements.iter().map(|value| self.formatted_kind(value)).collect();
        if let Err(fault) = template::check(template.inner(), &kinds) {
            self.complain_at(Stage::Literals, id, fault.to_string());
        }
    }

    /// The kind of a value to be formatted, or that of the first unprintable part of its literal.
    fn formatted_kind(&self, value: &IdedExpr) -> Option<Kind> {
        let unprintable = |part| self.formatted_kind(part).filter(|kind| !template::is_printable(*kind));
        let inner = match &value.expr {
            Expr::List(list) => list.elements.iter().find_map(unprintable),
            Expr::Map(map) => map.entries.iter().find_map(|entry| match &entry.expr {
                EntryExpr::MapEntry(entry) => unprintable(&entry.value),
                EntryExpr::StructField(_) => None,
            }),
            _ => None,
        };
        inner.or(self.formatted.get(&value.id).copied())
    }

    fn logic(&mut self, decisive: bool, operands: &[IdedExpr]) -> Typed {
        let mut terms = Vec::new();
        for operand in operands {
            match self.condition(operand) {
                Node::Logic { decisive: inner, terms: more } if inner == decisive => terms.extend(more),
                term => terms.push(term),
            }
        }
        (Node::Logic { decisive, terms }, Kind::Bool.into())
    }

    pub(super) fn apply(
        &mut self,
        id: u64,
        function: &'static Function,
        is_member: bool,
        arguments: Vec<Typed>,
    ) -> Typed {
        let (nodes, types): (Vec<_>, Vec<_>) = arguments.into_iter().unzip();
        let libraries = self.environment.libraries;
        let mut fitting = Vec::new();
        let mut result = None;
        for overload in function.overloads_in(libraries).filter(|overload| overload.is_member == is_member) {
            if let Some(of) = self.types.apply(&types, &overload.parameters, &overload.result) {
                fitting.push(overload);
                result = Some(if result.is_none_or(|earlier| earlier == of) { of } else { Type::Dyn });
            }
        }
        if result.is_none() {
            let types: Vec<_> = types.iter().map(|of| self.types.finish(of)).collect();
            let signature = match types.split_first().filter(|_| is_member) {
                Some((target, rest)) => format!("{target}.({})", listed(rest)),
                None => format!("({})", listed(&types)),
            };
            self.complain(
                id,
                format!("found no matching overload for '{}' applied to '{signature}'", function.name),
            );
        }
        let dispatch = Dispatch::new(function, libraries, &fitting, nodes.len());
        if let Some(checked) = &mut self.checked {
            checked.calls.insert(id, (function, fitting));
        }
        (self.plan(id, function.name, dispatch, nodes), result.unwrap_or(Type::Dyn))
    }

    fn plan(&mut self, id: u64, name: &str, dispatch: Dispatch, arguments: Vec<Node>) -> Node {
        let arguments = match <[Node; 3]>::try_from(arguments) {
            Ok([condition, yes, no]) if name == operators::CONDITIONAL => {
                return Node::path(Root::Choice(Box::new([condition, yes.embedded(), no.embedded()])), 0);
            }
            Ok(arguments) => arguments.into(),
            Err(arguments) => arguments,
        };
        let [first, second] = match <[Node; 2]>::try_from(arguments) {
            Ok(pair) => pair,
            Err(arguments) => return self.plan_call(id, name, dispatch, arguments),
        };
        let set = (name == operators::IN && dispatch.is_certain()).then(|| constant_set(&second)).flatten();
        match (name, set) {
            (_, Some(set)) if set.is_empty() => Node::Const(Val::Bool(false)),
            (_, Some(set)) => Node::InSet(Box::new(first), set),
            (operators::EQUALS | operators::NOT_EQUALS, _) => {
                Node::Equal { negated: name == operators::NOT_EQUALS, operands: Box::new([first, second]) }
            }
            (operators::INDEX | operators::OPT_INDEX, _) => {
                self.index(id, first, second, name == operators::OPT_INDEX)
            }
            ("or" | "orValue", _) => {
                Node::Fallback { unwraps: name == "orValue", operands: Box::new([first, second]) }
            }
            ("check", _) => {
                Node::Ask(Box::new(Node::Call(Box::new(Call { dispatch, arguments: vec![first, second] }))))
            }
            _ => self.plan_call(id, name, dispatch, vec![first, second]),
        }
    }

    fn plan_call(&mut self, id: u64, name: &str, mut dispatch: Dispatch, mut arguments: Vec<Node>) -> Node {
        if let ("matches" | "find" | "findAll", Some(argument)) = (name, arguments.get_mut(1))
            && let Some(source) = argument.constant().and_then(Val::as_str)
        {
            match Pattern::compile(source) {
                Ok(pattern) => *argument = Node::Const(Opaque::Pattern(Box::new(pattern)).into()),
                Err(message) => self.complain_at(Stage::Plan, id, message),
            }
            dispatch.stop_at_first_error();
        }
        if let Some(known) = arguments.iter().map(Node::known).collect::<Option<Vec<_>>>() {
            let values: Vec<_> = known.iter().map(|(value, _)| *value).collect();
            let cost: u64 = known.iter().map(|(_, cost)| cost).sum();
            let is_conversion =
                CONVERSIONS.contains(&name) && arguments.iter().all(|argument| argument.constant().is_some());
            self.constants.forget_cost();
            match dispatch.invoke(&values, None, &mut self.constants) {
                Ok(value) if is_conversion => return Node::Const(value),
                Ok(value) => return Node::Folded(value, cost + self.constants.cost()),
                Err(fault) => {
                    if let (true, Ok(error)) = (is_conversion, self.constants.absorb(fault)) {
                        self.complain_at(Stage::Plan, id, error.to_string());
                    }
                }
            }
        }
        match <[Node; 1]>::try_from(arguments) {
            Ok([operand]) if name == operators::LOGICAL_NOT => Node::Not(Box::new(operand)),
            Ok(arguments) => Node::Call(Box::new(Call { dispatch, arguments: arguments.into() })),
            Err(arguments) => Node::Call(Box::new(Call { dispatch, arguments })),
        }
    }
}

/// A constant list of plain scalars as a set, in which a number is found under any of its types.
fn constant_set(list: &Node) -> Option<Dict<'static>> {
    let mut set = Dict::new();
    for element in list.constant()?.as_list()? {
        if !element.is_index() || element.as_double().is_some_and(f64::is_nan) {
            return None;
        }
        let whole = element.as_whole();
        let signed = whole.and_then(|number| number.try_into().ok()).map(Val::Int);
        let unsigned = whole.and_then(|number| number.try_into().ok()).map(Val::Uint);
        let forms = [signed, unsigned, element.as_double().map(Val::Double), Some(element)];
        set.extend(forms.into_iter().flatten().map(|form| (Key(form), Val::Null)));
    }
    Some(set)
}
