//! Fields, indexes and `has`, gathered into paths.

use cel::IdedExpr;
use cel::common::ast::{Expr, SelectExpr};

use super::{Compiler, Typed, dotted_name};
use crate::cel::error::Stage;
use crate::cel::node::{Node, Path, Root, Step, StepKey};
use crate::cel::types::{Kind, Type};

impl Compiler<'_> {
    pub(super) fn select(&mut self, whole: &IdedExpr, select: &SelectExpr) -> Typed {
        let named = dotted_name(whole).and_then(|name| self.name(&name));
        named.unwrap_or_else(|| self.field(whole.id, &select.operand, &select.field, false))
    }

    pub(super) fn field(&mut self, id: u64, operand: &IdedExpr, field: &str, optional: bool) -> Typed {
        let (mut path, of) = self.field_path(id, operand, field, optional);
        if let (Root::Variables(visible), 1, false) = (&path.root, path.steps.len(), optional)
            && let Some(index) = self.variables.position(field, *visible)
        {
            path = Path::new(Root::Variable(index), path.cost);
        }
        (Node::Path(path), of)
    }

    pub(super) fn has(&mut self, argument: &IdedExpr) -> Typed {
        let Expr::Select(select) = &argument.expr else {
            return self.refuse(argument.id, "invalid argument to has() macro".into());
        };
        let (mut path, _) = self.field_path(argument.id, &select.operand, &select.field, false);
        path.is_test = true;
        path.cost = 0;
        (Node::Path(path), Kind::Bool.into())
    }

    fn field_path(&mut self, id: u64, operand: &IdedExpr, field: &str, optional: bool) -> (Box<Path>, Type) {
        let (node, of) = self.expression(operand);
        let of = self.types.resolve(&of);
        let is_wrapped = of.kind() == Some(Kind::Optional);
        let holder = if is_wrapped { of.parameter(0) } else { of };
        let found = match &holder {
            Type::Of(Kind::Map, _) => holder.parameter(1),
            Type::Object(name) => self.field_type(id, name, field),
            Type::Dyn | Type::Var(_) => {
                self.types.unify(&Type::Dyn, &holder);
                Type::Dyn
            }
            Type::Of(..) => self.refuse(id, format!("type '{holder}' does not support field selection")).1,
        };
        let found = if is_wrapped || optional { Type::of(Kind::Optional, [found]) } else { found };
        (extended(node, StepKey::Field(field.into()), optional), found)
    }

    pub(super) fn index(&mut self, id: u64, operand: Node, index: Node, optional: bool) -> Node {
        if let Some(constant) = index.constant().filter(|constant| !constant.is_index()) {
            self.complain_at(Stage::Plan, id, format!("invalid qualifier type: {}", constant.type_name()));
        }
        let key = match index.constant().and_then(|constant| constant.as_str()) {
            Some(name) => StepKey::Field(name.into()),
            None => StepKey::Computed(index.embedded()),
        };
        Node::Path(extended(operand, key, optional))
    }
}

fn extended(operand: Node, key: StepKey, optional: bool) -> Box<Path> {
    let mut path = match operand {
        Node::Path(path) if !path.is_test => path,
        node => Path::new(Root::Node(node), 1),
    };
    path.push(Step { key, optional });
    path
}
