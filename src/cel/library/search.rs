//! Functions that read a whole list or string and give one answer.

use std::cmp::Ordering;

use super::strings::{out_of_range, tail};
use super::{Arguments, Declaration, ORDERED, Price, Run, declare, operators};
use crate::cel::fault::Fault;
use crate::cel::meter::Meter;
use crate::cel::value::{Items, Outcome, Val, text};

const TEXT_SEARCH: &str = "string.(string) int; string.(string, int) int";
const TWO_LISTS: &str = "(list(A), list(A)) bool";

pub(super) const DECLARATIONS: &[Declaration] = &[
    survey("isSorted", "list(T).() bool", is_sorted).over(ORDERED),
    survey("min", "list(T).() T", |call, _| extreme(call, Ordering::Greater, "min")).over(ORDERED),
    survey("max", "list(T).() T", |call, _| extreme(call, Ordering::Less, "max")).over(ORDERED),
    survey("sum", "list(int).() int", |call, meter| sum(call, Val::Int(0), meter)),
    survey("sum", "list(uint).() uint", |call, meter| sum(call, Val::Uint(0), meter)),
    survey("sum", "list(double).() double", |call, meter| sum(call, Val::Double(0.0), meter)),
    survey("sum", "list(duration).() duration", |call, meter| sum(call, Val::Duration(0), meter)),
    survey("indexOf", "list(A).(A) int", |call, meter| {
        position(call.list(0)?.enumerate(), call.get(1), meter)
    }),
    survey("lastIndexOf", "list(A).(A) int", |call, meter| {
        position(call.list(0)?.enumerate().rev(), call.get(1), meter)
    }),
    survey("indexOf", TEXT_SEARCH, index_of).only_in(|libraries| !libraries.strict_arguments),
    survey("lastIndexOf", TEXT_SEARCH, last_index_of).only_in(|libraries| !libraries.strict_arguments),
    survey("indexOf", TEXT_SEARCH, |call, meter| within_text(call, index_of(call, meter)?))
        .only_in(|libraries| libraries.strict_arguments),
    survey("lastIndexOf", TEXT_SEARCH, |call, meter| within_text(call, last_index_of(call, meter)?))
        .only_in(|libraries| libraries.strict_arguments),
    survey("includes", "dyn.(dyn) bool", includes).only_in(|libraries| libraries.includes),
    declare("sets.contains", TWO_LISTS, |call, meter| {
        covers(call.list(0)?, call.list(1)?, meter).map(Val::Bool)
    })
    .costing(|call| 1 + pairs(call)),
    declare("sets.equivalent", TWO_LISTS, equivalent).costing(|call| 1 + 2 * pairs(call)),
    declare("sets.intersects", TWO_LISTS, intersects).costing(|call| 1 + pairs(call)),
];

const fn survey(name: &'static str, signatures: &'static str, run: Run) -> Declaration {
    declare(name, signatures, run).priced(Price::Metered(|call, meter| traversal(call.get(0), meter)))
}

fn pairs(call: Arguments) -> u64 {
    call.size(0) * call.size(1)
}

/// The price of visiting all of a value. Short strings are free, so the visit is counted as work.
fn traversal(value: &Val, meter: &mut Meter) -> Result<u64, Fault> {
    meter.work(1)?;
    if let Some(items) = value.as_list() {
        return items.map(|item| traversal(&item, meter)).sum();
    }
    match value.as_map() {
        Some(members) => {
            members.entries().map(|(key, item)| Ok(traversal(&key, meter)? + traversal(&item, meter)?)).sum()
        }
        None => Ok(value.as_bytes().map_or(1, |bytes| bytes.len() as u64 / 10)),
    }
}

fn ordered(value: Val) -> Outcome {
    if value.is_ordered() { Ok(value) } else { Err(Fault::no_overload()) }
}

/// Neighbours that cannot be compared with each other count as sorted.
fn is_sorted<'a>(call: Arguments<'_, 'a>, _: &mut Meter) -> Outcome<'a> {
    let mut previous = Val::Null;
    for item in call.list(0)?.map(ordered) {
        let item = item?;
        if previous.order(&item) == Some(Ordering::Greater) {
            return Ok(Val::Bool(false));
        }
        previous = item;
    }
    Ok(Val::Bool(true))
}

fn extreme<'a>(call: Arguments<'_, 'a>, beaten: Ordering, name: &str) -> Outcome<'a> {
    let mut items = call.list(0)?.map(ordered);
    let first = items.next().ok_or_else(|| format!("{name} called on empty list"))??;
    items.try_fold(first, |best, item| {
        item.map(|item| if best.order(&item) == Some(beaten) { item } else { best })
    })
}

fn sum<'a>(call: Arguments<'_, 'a>, zero: Val<'a>, meter: &mut Meter) -> Outcome<'a> {
    call.list(0)?.try_fold(zero, |total, item| operators::add(Arguments(&[&total, &item]), meter))
}

fn position<'a>(
    items: impl Iterator<Item = (usize, Val<'a>)>,
    wanted: &Val<'a>,
    meter: &mut Meter,
) -> Outcome<'a> {
    for (index, item) in items {
        if item.is(wanted, meter)? {
            return Ok(index.into());
        }
    }
    Ok(Val::Int(-1))
}

/// Searches with `find`, which gets the text, the part of it from `start` on, and what to look for.
fn find_text<'a>(call: Arguments, start: i64, find: fn(&str, &str, &str) -> Option<usize>) -> Outcome<'a> {
    let text = call.text(0)?;
    let wanted = call.text(1)?;
    if wanted.is_empty() {
        return Ok(Val::Int(start));
    }
    if start < 0 {
        return Err(out_of_range(start));
    }
    let found = tail(text, start).filter(|rest| !rest.is_empty()).and_then(|rest| find(text, rest, wanted));
    Ok(found.map_or(Val::Int(-1), |offset| text::length(text.split_at(offset).0).into()))
}

fn index_of<'a>(call: Arguments<'_, 'a>, _: &mut Meter) -> Outcome<'a> {
    find_text(call, call.int_or(2, 0)?, |text, rest, wanted| {
        Some(text.len() - rest.len() + rest.find(wanted)?)
    })
}

fn last_index_of<'a>(call: Arguments<'_, 'a>, _: &mut Meter) -> Outcome<'a> {
    let last = text::length(call.text(0)?).saturating_sub((!call.text(1)?.is_empty()).into());
    find_text(call, call.int_or(2, last as i64)?, |text, rest, wanted| {
        text.split_at(text.floor_char_boundary(text.len() - rest.len() + wanted.len())).0.rfind(wanted)
    })
}

/// The empty string is found where the search starts, which must be within the text.
fn within_text<'a>(call: Arguments, found: Val<'a>) -> Outcome<'a> {
    match found {
        Val::Int(start) if call.text(1)?.is_empty() && start < 0 => Err(out_of_range(start)),
        Val::Int(start) if call.text(1)?.is_empty() => Ok(Val::Int(start.min(call.size(0) as i64))),
        found => Ok(found),
    }
}

/// Membership for a list, and equality for anything else.
fn includes<'a>(call: Arguments<'_, 'a>, meter: &mut Meter) -> Outcome<'a> {
    match call.get(0).as_list() {
        Some(items) => {
            position(items.enumerate(), call.get(1), meter).map(|at| (!matches!(at, Val::Int(-1))).into())
        }
        None => call.get(0).is(call.get(1), meter).map(Val::Bool),
    }
}

fn covers<'a>(whole: Items<'_, 'a>, part: Items<'_, 'a>, meter: &mut Meter) -> Result<bool, Fault> {
    for item in part {
        if !item.is_among(whole.clone(), meter)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn equivalent<'a>(call: Arguments<'_, 'a>, meter: &mut Meter) -> Outcome<'a> {
    let (left, right) = (call.list(0)?, call.list(1)?);
    Ok(Val::Bool(covers(left.clone(), right.clone(), meter)? && covers(right, left, meter)?))
}

fn intersects<'a>(call: Arguments<'_, 'a>, meter: &mut Meter) -> Outcome<'a> {
    for item in call.list(0)? {
        meter.work(1)?;
        if item.is_among(call.list(1)?, meter)? {
            return Ok(Val::Bool(true));
        }
    }
    Ok(Val::Bool(false))
}
