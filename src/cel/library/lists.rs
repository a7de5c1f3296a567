//! Functions that build lists.

use std::cmp::Ordering;

use super::cost::new_list;
use super::{Arguments, Check, Declaration, ORDERED, Price, Run, declare};
use crate::cel::fault::{Cause, Fault};
use crate::cel::meter::Meter;
use crate::cel::value::{Items, ListBuilder, Outcome, Val};

const BY_RESULT: Price = Price::After(new_list);
const BY_PAIRS: Price = Price::Metered(|call, _| all_pairs(call.get(0)));

pub(super) const DECLARATIONS: &[Declaration] = &[
    extension("lists.range", "(int) list(int)", |call, meter| {
        Val::list((0..call.int(0)?).map(Val::Int), meter)
    })
    .costing(|call| new_list(call.int(0).map_or(1, |length| length.max(0) as u64))),
    extension("reverse", "list(A).() list(A)", |call, meter| Val::list(call.list(0)?.rev(), meter))
        .priced(BY_RESULT),
    extension("slice", "list(A).(int, int) list(A)", slice).priced(BY_RESULT),
    extension("flatten", "list(list(A)).() list(A); list(dyn).(int) list(dyn)", flatten)
        .checked(Check::Own)
        .priced(Price::Metered(flattening)),
    extension("distinct", "list(A).() list(A)", distinct).priced(BY_PAIRS),
    extension("sort", "list(T).() list(T)", |call, meter| sort(call.list(0)?, call.list(0)?, meter))
        .over(ORDERED)
        .checked(Check::Operand)
        .priced(BY_PAIRS)
        .when_certain(),
    extension("@sortByAssociatedKeys", "list(A).(list(T)) list(A)", |call, meter| {
        sort(call.list(0)?, call.list(1)?, meter)
    })
    .over(ORDERED)
    .checked(Check::Operand)
    .priced(Price::Metered(|call, _| all_pairs(call.get(1))))
    .when_certain(),
];

const fn extension(name: &'static str, signatures: &'static str, run: Run) -> Declaration {
    declare(name, signatures, run).only_in(|libraries| libraries.list_extensions)
}

/// Kubernetes crashes while it prices such an argument, so `||` cannot absorb this.
fn unpriceable() -> Fault {
    Cause::Cancelled("internal error: interface conversion: an argument failed or has the wrong type").into()
}

fn all_pairs(list: &Val) -> Result<u64, Fault> {
    let mut items = list.as_list().ok_or_else(unpriceable)?;
    let pairs = (items.len() as f64).powi(2);
    let factor = if items.next().is_some_and(|first| first.as_bytes().is_some()) { 2.1 } else { 2.0 };
    Ok(new_list((pairs * factor) as u64))
}

fn flattening(call: Arguments, _: &mut Meter) -> Result<u64, Fault> {
    let steps = call.int_or(1, 1).map_err(|_| unpriceable())?.saturating_mul(call.size(0) as i64);
    Ok(new_list(0).saturating_add_signed(steps))
}

fn slice<'a>(call: Arguments<'_, 'a>, meter: &mut Meter) -> Outcome<'a> {
    let items = call.list(0)?;
    let start = call.int(1)?;
    let end = call.int(2)?;
    let problem = match (usize::try_from(start), usize::try_from(end)) {
        (Err(_), _) | (_, Err(_)) => "negative indexes not supported".into(),
        _ if start > end => "start index must be less than or equal to end index".into(),
        (_, Ok(end)) if end > items.len() => format!("list is length {}", items.len()),
        (Ok(start), Ok(end)) => return Val::list(items.take(end).skip(start), meter),
    };
    Err(format!("cannot slice({start}, {end}), {problem}").into())
}

fn flatten<'a>(call: Arguments<'_, 'a>, meter: &mut Meter) -> Outcome<'a> {
    let items = call.list(0)?;
    let levels = call.int_or(1, 1)?.try_into().map_err(|_| "level must be non-negative")?;
    let mut flat = ListBuilder::default();
    spread(items, levels, &mut flat, meter)?;
    flat.finish()
}

fn spread<'a>(
    items: Items<'_, 'a>,
    levels: u64,
    flat: &mut ListBuilder<'a>,
    meter: &mut Meter,
) -> Result<(), Fault> {
    meter.work(1 + items.len())?;
    for item in items {
        match item.as_list().filter(|_| levels > 0) {
            Some(inner) => spread(inner, levels - 1, flat, meter)?,
            None => flat.push(item, meter)?,
        }
    }
    Ok(())
}

fn distinct<'a>(call: Arguments<'_, 'a>, meter: &mut Meter) -> Outcome<'a> {
    let mut kept: Vec<Val> = Vec::new();
    for item in call.list(0)? {
        if !item.is_among(kept.iter().cloned(), meter)? {
            kept.push(item);
        }
    }
    Val::list(kept.into_iter(), meter)
}

fn sort<'a>(items: Items<'_, 'a>, keys: Items<'_, 'a>, meter: &mut Meter) -> Outcome<'a> {
    let first = keys.clone().next().unwrap_or(Val::Int(0));
    if !first.is_ordered() {
        return Err("list elements must be comparable".into());
    }
    let comparisons = (keys.len() + 1).ilog2() as usize;
    for key in keys.clone() {
        if key.kind() != first.kind() {
            return Err("list elements must have the same type".into());
        }
        meter.work(comparisons)?;
        meter.scan(comparisons * key.text_bytes())?;
    }
    let mut pairs: Vec<_> = keys.zip(items).collect();
    // NaN has no order, and nothing moves past it.
    for run in pairs.split_mut(|(key, _)| key.as_double().is_some_and(f64::is_nan)) {
        run.sort_by(|a, b| a.0.order(&b.0).unwrap_or(Ordering::Equal));
    }
    Val::list(pairs.into_iter().map(|(_, item)| item), meter)
}
