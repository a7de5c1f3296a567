//! Arithmetic, comparison, `in` and `size`.

use std::cmp::Ordering;

use super::{Arguments, Check, Declaration, Run, cost, declare, planned};
use crate::cel::fault::Fault;
use crate::cel::meter::Meter;
use crate::cel::value::{Outcome, Val};

const PLAIN_COMPARISONS: &str = "(bool, bool) bool; (timestamp, timestamp) bool; (duration, duration) bool; \
    (int, int) bool; (int, uint) bool; (int, double) bool; (uint, int) bool; (uint, uint) bool; (uint, double) bool; \
    (double, int) bool; (double, uint) bool; (double, double) bool";
const SAME: &str = "(T, T) T";

const LESS: Run = |call, _| Ok(order(call)?.is_lt().into());
const AT_MOST: Run = |call, _| Ok(order(call)?.is_le().into());
const GREATER: Run = |call, _| Ok(order(call)?.is_gt().into());
const AT_LEAST: Run = |call, _| Ok(order(call)?.is_ge().into());

pub(super) const DECLARATIONS: &[Declaration] = &[
    declare("_?_:_", "(bool, A, A) A", planned),
    declare("_==_", "(A, A) bool", planned),
    declare("_!=_", "(A, A) bool", planned),
    declare("_[_]", "(list(A), int) A; (map(A, B), A) B", planned),
    declare("!_", "(bool) bool", not).checked(Check::Own),
    // An operand whose type is still open takes that of the first overload, so the order is Kubernetes'.
    operator("-_", "(double) double; (int) int", negate),
    operator("_+_", SAME, add).over("bytes string").costing(concatenation).when_certain(),
    operator("_+_", SAME, add).over("double duration int list(A) uint"),
    operator("_+_", "(duration, timestamp) timestamp; (timestamp, duration) timestamp", add),
    operator("_-_", SAME, subtract).over("double duration int uint"),
    operator("_-_", "(timestamp, duration) timestamp; (timestamp, timestamp) duration", subtract),
    operator("_*_", SAME, multiply).over("double int uint"),
    operator("_/_", SAME, divide).over("double int uint"),
    operator("_%_", SAME, remainder).over("int uint"),
    operator("_<_", PLAIN_COMPARISONS, LESS),
    operator("_<=_", PLAIN_COMPARISONS, AT_MOST),
    operator("_>_", PLAIN_COMPARISONS, GREATER),
    operator("_>=_", PLAIN_COMPARISONS, AT_LEAST),
    text_comparison("_<_", LESS),
    text_comparison("_<=_", AT_MOST),
    text_comparison("_>_", GREATER),
    text_comparison("_>=_", AT_LEAST),
    declare("@in", "(A, list(A)) bool", is_in)
        .checked(Check::Own)
        .costing(|call| call.size(1))
        .when_certain(),
    declare("@in", "(A, map(A, B)) bool", is_in).checked(Check::Own),
    operator("size", "(T) int; T.() int", size).over("string bytes list(A) map(A,B)"),
];

const fn operator(name: &'static str, signatures: &'static str, run: Run) -> Declaration {
    declare(name, signatures, run).checked(Check::Operand)
}

const fn text_comparison(name: &'static str, run: Run) -> Declaration {
    let declaration = operator(name, "(T, T) bool", run).over("string bytes");
    declaration.costing(|call| cost::comparison(call.get(0), call.get(1))).when_certain()
}

fn concatenation(call: Arguments) -> u64 {
    cost::pass(call.size(0) + call.size(1))
}

/// `==`, or `!=` where `negated`. Only `==` fails on values that cannot be compared.
#[inline]
pub(in crate::cel) fn equal<'a>(
    left: &Val<'a>,
    right: &Val<'a>,
    negated: bool,
    meter: &mut Meter,
) -> Result<bool, Fault> {
    match left.equals(right, meter)? {
        None if !negated => Err(Fault::no_overload()),
        same => Ok((same == Some(true)) != negated),
    }
}

fn order(call: Arguments) -> Result<Ordering, Fault> {
    let (left, right) = (call.get(0), call.get(1));
    let is_nan = |value: &Val| value.as_double().map(f64::is_nan);
    left.order(right).ok_or_else(|| match (is_nan(left), is_nan(right)) {
        (Some(true), _) | (Some(_), Some(true)) => "NaN values cannot be ordered".into(),
        _ => Fault::no_overload(),
    })
}

fn not<'a>(call: Arguments<'_, 'a>, _: &mut Meter) -> Outcome<'a> {
    if let Val::Bool(value) = call.get(0) { Ok(Val::Bool(!value)) } else { Err(Fault::no_overload()) }
}

fn size<'a>(call: Arguments<'_, 'a>, _: &mut Meter) -> Outcome<'a> {
    call.get(0).size().map(Val::from).ok_or_else(Fault::no_overload)
}

fn is_in<'a>(call: Arguments<'_, 'a>, meter: &mut Meter) -> Outcome<'a> {
    match call.get(1).as_map() {
        Some(members) => Ok(members.get(call.get(0)).is_some().into()),
        None => call.get(0).is_among(call.list(1)?, meter).map(Val::Bool),
    }
}

pub(super) fn signed(number: Option<i64>) -> Result<i64, Fault> {
    number.ok_or_else(|| "integer overflow".into())
}

pub(super) fn unsigned(number: Option<u64>) -> Result<u64, Fault> {
    number.ok_or_else(|| "unsigned integer overflow".into())
}

fn negate<'a>(call: Arguments<'_, 'a>, _: &mut Meter) -> Outcome<'a> {
    match *call.get(0) {
        Val::Int(number) => signed(number.checked_neg()).map(Val::Int),
        Val::Duration(length) => signed(length.checked_neg()).map(Val::Duration),
        Val::Double(number) => Ok(Val::Double(-number)),
        _ => Err(Fault::no_overload()),
    }
}

pub(super) fn add<'a>(call: Arguments<'_, 'a>, meter: &mut Meter) -> Outcome<'a> {
    match (call.get(0), call.get(1)) {
        (Val::Int(a), Val::Int(b)) => signed(a.checked_add(*b)).map(Val::Int),
        (Val::Uint(a), Val::Uint(b)) => unsigned(a.checked_add(*b)).map(Val::Uint),
        (Val::Double(a), Val::Double(b)) => Ok(Val::Double(a + b)),
        (Val::Duration(a), Val::Duration(b)) => signed(a.checked_add(*b)).map(Val::Duration),
        (Val::Timestamp(time), Val::Duration(length)) | (Val::Duration(length), Val::Timestamp(time)) => {
            time.after(*length).map(Val::Timestamp)
        }
        (Val::Bytes(a), Val::Bytes(b)) => {
            meter.allocate(a.len() + b.len())?;
            Ok(Val::Bytes([a.as_slice(), b].concat().into()))
        }
        (Val::Str(_) | Val::String(_), _) => Val::concatenated([call.text(0)?, call.text(1)?], meter),
        (left, _) if let Some(list) = left.unordered_type() => {
            Val::union(call.list(0)?, call.list(1)?, list, meter)
        }
        (left, right) => match (call.list(0)?, call.list(1)?) {
            (_, more) if more.len() == 0 => Ok(left.clone()),
            (items, _) if items.len() == 0 => Ok(right.clone()),
            (items, more) => Val::list(items.chain(more), meter),
        },
    }
}

fn subtract<'a>(call: Arguments<'_, 'a>, _: &mut Meter) -> Outcome<'a> {
    match (call.get(0), call.get(1)) {
        (Val::Int(a), Val::Int(b)) => signed(a.checked_sub(*b)).map(Val::Int),
        (Val::Uint(a), Val::Uint(b)) => unsigned(a.checked_sub(*b)).map(Val::Uint),
        (Val::Double(a), Val::Double(b)) => Ok(Val::Double(a - b)),
        (Val::Duration(a), Val::Duration(b)) => signed(a.checked_sub(*b)).map(Val::Duration),
        (Val::Timestamp(time), Val::Duration(length)) => {
            time.after(signed(length.checked_neg())?).map(Val::Timestamp)
        }
        (Val::Timestamp(a), Val::Timestamp(b)) => {
            signed((a.nanoseconds() - b.nanoseconds()).try_into().ok()).map(Val::Duration)
        }
        _ => Err(Fault::no_overload()),
    }
}

fn multiply<'a>(call: Arguments<'_, 'a>, _: &mut Meter) -> Outcome<'a> {
    match (call.get(0), call.get(1)) {
        (Val::Int(a), Val::Int(b)) => signed(a.checked_mul(*b)).map(Val::Int),
        (Val::Uint(a), Val::Uint(b)) => unsigned(a.checked_mul(*b)).map(Val::Uint),
        (Val::Double(a), Val::Double(b)) => Ok(Val::Double(a * b)),
        _ => Err(Fault::no_overload()),
    }
}

fn divide<'a>(call: Arguments<'_, 'a>, _: &mut Meter) -> Outcome<'a> {
    match (call.get(0), call.get(1)) {
        (Val::Int(_), Val::Int(0)) | (Val::Uint(_), Val::Uint(0)) => Err("division by zero".into()),
        (Val::Int(a), Val::Int(b)) => signed(a.checked_div(*b)).map(Val::Int),
        (Val::Uint(a), Val::Uint(b)) => Ok(Val::Uint(a / b)),
        (Val::Double(a), Val::Double(b)) => Ok(Val::Double(a / b)),
        _ => Err(Fault::no_overload()),
    }
}

fn remainder<'a>(call: Arguments<'_, 'a>, _: &mut Meter) -> Outcome<'a> {
    match (call.get(0), call.get(1)) {
        (Val::Int(_), Val::Int(0)) | (Val::Uint(_), Val::Uint(0)) => Err("modulus by zero".into()),
        (Val::Int(a), Val::Int(b)) => signed(a.checked_rem(*b)).map(Val::Int),
        (Val::Uint(a), Val::Uint(b)) => Ok(Val::Uint(a % b)),
        _ => Err(Fault::no_overload()),
    }
}
