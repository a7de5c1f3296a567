//! The estimated cost of macros: that of the folds which Kubernetes expands them into.

use cel::IdedExpr;
use cel::common::ast::Expr;

use super::calls::sorting;
use super::{Entries, Estimate, Estimator, Origin, sum};
use crate::cel::compile::macros::Comprehension;
use crate::cel::library::cost::{NEW_LIST, NEW_MAP};
use crate::cel::node::LoopKind;
use crate::cel::types::Kind;

impl<'e> Estimator<'e> {
    /// The estimate of a member call, if it is a macro.
    pub(super) fn expansion(
        &mut self,
        name: &str,
        target: &'e IdedExpr,
        arguments: &'e [IdedExpr],
    ) -> Option<Estimate<'e>> {
        match (name, arguments) {
            ("optMap" | "optFlatMap", [variable, body]) => {
                let target = self.expression(target);
                self.bind(variable, Estimate::default());
                let body = self.expression(body);
                self.locals.pop();
                // The target is computed twice: for `hasValue`, and for `value`.
                let wrapping = u64::from(name == "optMap");
                Some(Estimate::costing(sum([target.cost, target.cost, 2 + NEW_LIST + wrapping, body.cost])))
            }
            ("sortBy", [_, key]) => {
                let keys = self.comprehension(target, &Comprehension::of("map", arguments)?);
                let is_text = matches!(self.type_of(key).kind(), None | Some(Kind::String | Kind::Bytes));
                let (cost, size) = sorting(keys.size(), is_text);
                Some(Estimate { size, ..Estimate::costing(sum([keys.cost, NEW_LIST + 2, cost])) })
            }
            _ => Some(self.comprehension(target, &Comprehension::of(name, arguments)?)),
        }
    }

    fn bind(&mut self, variable: &'e IdedExpr, estimate: Estimate<'e>) {
        let name = if let Expr::Ident(name) = &variable.expr { name } else { "" };
        self.locals.push((name, estimate));
    }

    fn bind_variables(&mut self, range: &Estimate<'e>, is_list: bool, names: &'e [IdedExpr]) {
        let variable = |origin, size| Estimate { origin, size, ..Estimate::default() };
        let key = variable(self.key(range.origin), range.entries.map(|entries| entries.key));
        let value = variable(self.element(range.origin), range.entries.map(|entries| entries.value));
        let variables = if is_list && names.len() == 1 { [value, value] } else { [key, value] };
        for (name, estimate) in names.iter().zip(variables) {
            self.bind(name, estimate);
        }
    }

    fn comprehension(&mut self, target: &'e IdedExpr, parts: &Comprehension<'e>) -> Estimate<'e> {
        let range = self.expression(target);
        let is_list = range.entries.map_or(self.type_of(target).kind() == Some(Kind::List), |it| it.is_list);
        let outer = self.locals.len();
        self.bind_variables(&range, is_list, parts.names);
        let filter = parts.filter.map_or(0, |filter| self.expression(filter).cost);
        let body = parts.body.map(|body| self.expression(body)).unwrap_or_default();
        self.locals.truncate(outer);

        // What the accumulator costs at the start and the end, and in each turn.
        let (once, each, size) = match parts.kind {
            LoopKind::All => (1, 3, 1),
            LoopKind::Exists => (1, 4, 1),
            LoopKind::ExistsOne => (2, 2, 1),
            LoopKind::List => (NEW_LIST + 1, NEW_LIST + 2, range.size()),
            LoopKind::MapValues => (NEW_MAP + 1, 3, range.size()),
            LoopKind::MapEntries => (NEW_MAP + 1, 2, range.size()),
        };
        let turns = range.size().saturating_mul(sum([each, filter, body.cost]));
        let items = Entries { is_list: true, key: 1, value: body.size() };
        Estimate {
            cost: sum([range.cost, once, turns]),
            size: Some(size),
            entries: (parts.kind == LoopKind::List).then_some(items),
            origin: Origin::Computed,
        }
    }
}
