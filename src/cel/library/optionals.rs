//! The functions of optional values.

use super::{Arguments, Declaration, declare, planned};
use crate::cel::fault::Fault;
use crate::cel::meter::Meter;
use crate::cel::value::{ListBuilder, Outcome, Val};

const WRAPPED_INDEX: &str = "(optional(list(A)), int) optional(A); (optional(map(A, B)), A) optional(B)";

pub(super) const DECLARATIONS: &[Declaration] = &[
    declare("_[_]", WRAPPED_INDEX, planned),
    declare("_[?_]", WRAPPED_INDEX, planned),
    declare("_[?_]", "(list(A), int) optional(A); (map(A, B), A) optional(B)", planned),
    declare("or", "optional(A).(optional(A)) optional(A)", planned),
    declare("orValue", "optional(A).(A) A", planned),
    declare("optional.none", "() optional(A)", |_, _| Ok(Val::None)),
    declare("optional.of", "(A) optional(A)", |call, _| Val::some(call.get(0).clone())),
    declare("optional.ofNonZeroValue", "(A) optional(A)", |call, _| {
        Val::optional(Some(call.get(0)).filter(|value| !is_zero(value)).cloned())
    }),
    declare("hasValue", "optional(A).() bool", |call, _| Ok(matches!(call.get(0), Val::Some(..)).into())),
    declare("value", "optional(A).() A", |call, _| {
        call.get(0).as_optional().flatten().cloned().ok_or_else(|| "optional.none() dereference".into())
    }),
    declare("first", "list(A).() optional(A)", |call, _| Val::optional(call.list(0)?.next())),
    declare("last", "list(A).() optional(A)", |call, _| Val::optional(call.list(0)?.next_back())),
    declare("optional.unwrap", "(list(optional(A))) list(A)", unwrap),
    declare("unwrapOpt", "list(optional(A)).() list(A)", unwrap),
];

fn is_zero(value: &Val) -> bool {
    match value {
        Val::Null | Val::Bool(false) | Val::Duration(0) => true,
        Val::Timestamp(time) => time.is_zero(),
        Val::Struct(_, object) => object.0 != "JSONPatch" && object.1.is_empty(),
        _ => value.as_double() == Some(0.0) || value.size() == Some(0),
    }
}

fn unwrap<'a>(call: Arguments<'_, 'a>, meter: &mut Meter) -> Outcome<'a> {
    let mut values = ListBuilder::default();
    meter.work(call.list(0)?.len())?;
    for item in call.list(0)? {
        let contents =
            item.as_optional().ok_or_else(|| Fault::from(format!("value {item} is not optional")))?;
        if let Some(value) = contents {
            values.push(value.clone(), meter)?;
        }
    }
    values.finish()
}
