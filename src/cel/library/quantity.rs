//! Resource quantities.

use super::cost::one_pass;
use super::{Arguments, Declaration, declare};
use crate::cel::fault::Fault;
use crate::cel::value::{Opaque, Val};
use crate::object::Quantity;

const ARITHMETIC: &str = "quantity.(quantity) quantity; quantity.(int) quantity";

pub(super) const DECLARATIONS: &[Declaration] = &[
    declare("quantity", "(string) quantity", |call, _| {
        let amount = call.text(0)?.parse::<Quantity>().map_err(|error| error.to_string())?;
        Ok(Opaque::Quantity { amount, computed: false }.into())
    })
    .costing(one_pass),
    declare("isQuantity", "(string) bool", |call, _| Ok(call.text(0)?.parse::<Quantity>().is_ok().into()))
        .costing(one_pass),
    declare("sign", "(quantity) int", |call, _| Ok(Val::Int(amount(call, 0)?.sign()))),
    declare("isInteger", "quantity.() bool", |call, _| Ok(amount(call, 0)?.as_i64().is_some().into())),
    declare("asInteger", "quantity.() int", |call, _| {
        amount(call, 0)?.as_i64().map(Val::Int).ok_or_else(|| "cannot convert value to integer".into())
    }),
    declare("asApproximateFloat", "quantity.() double", |call, _| {
        Ok(Val::Double(amount(call, 0)?.as_approximate_f64()))
    }),
    declare("isGreaterThan", "quantity.(quantity) bool", |call, _| {
        Ok((amount(call, 0)? > amount(call, 1)?).into())
    }),
    declare("isLessThan", "quantity.(quantity) bool", |call, _| {
        Ok((amount(call, 0)? < amount(call, 1)?).into())
    }),
    declare("compareTo", "quantity.(quantity) int", |call, _| {
        Ok(Val::Int(amount(call, 0)?.cmp(&amount(call, 1)?) as i64))
    }),
    declare("add", ARITHMETIC, |call, _| Ok(computed(amount(call, 0)? + amount(call, 1)?))),
    declare("sub", ARITHMETIC, |call, _| Ok(computed(amount(call, 0)? - amount(call, 1)?))),
];

fn amount(call: Arguments, index: usize) -> Result<Quantity, Fault> {
    match call.opaque(index) {
        Some(Opaque::Quantity { amount, .. }) => Ok(*amount),
        _ => call.int(index).map(Quantity::from),
    }
}

fn computed<'a>(amount: Quantity) -> Val<'a> {
    Opaque::Quantity { amount, computed: true }.into()
}
