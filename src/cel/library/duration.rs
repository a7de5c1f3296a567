//! Durations in whole units.

use super::{Arguments, Declaration, declare};
use crate::cel::fault::Fault;
use crate::cel::value::duration::{HOUR, MILLISECOND, MINUTE, SECOND, in_units};
use crate::cel::value::{Outcome, Val};

pub(super) const DECLARATIONS: &[Declaration] = &[
    declare("getHours", "duration.() int", |call, _| count(call, HOUR)),
    declare("getMinutes", "duration.() int", |call, _| count(call, MINUTE)),
    declare("getSeconds", "duration.() int", |call, _| count(call, SECOND)),
    declare("getMilliseconds", "duration.() int", |call, _| count(call, MILLISECOND)),
];

fn count<'a>(call: Arguments<'_, 'a>, unit: i64) -> Outcome<'a> {
    match *call.get(0) {
        Val::Duration(length) if unit == MILLISECOND => Ok(Val::Int(length / unit)),
        Val::Duration(length) => Ok(Val::Int(in_units(length, unit) as i64)),
        _ => Err(Fault::no_overload()),
    }
}
