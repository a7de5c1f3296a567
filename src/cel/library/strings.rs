//! The string functions. Positions count code points.

use std::iter::once;

use ecow::EcoString;

use super::cost::{one_pass, pass, two_passes};
use super::{Arguments, Check, Declaration, Price, Run, declare};
use crate::cel::fault::Fault;
use crate::cel::meter::Meter;
use crate::cel::value::{ListBuilder, Outcome, Val};

pub(super) const DECLARATIONS: &[Declaration] = &[
    test("startsWith", |call, _| Ok(call.text(0)?.starts_with(call.text(1)?).into())).costing(one_pass),
    test("endsWith", |call, _| Ok(call.text(0)?.ends_with(call.text(1)?).into())).costing(one_pass),
    test("contains", |call, _| Ok(call.text(0)?.contains(call.text(1)?).into()))
        .costing(|call| pass(call.size(0)) * pass(call.size(1))),
    declare("charAt", "string.(int) string", char_at),
    declare("substring", "string.(int) string; string.(int, int) string", substring).costing(one_pass),
    declare("trim", "string.() string", |call, meter| call.get(0).part(call.text(0)?.trim(), meter))
        .costing(one_pass),
    declare("lowerAscii", "string.() string", |call, meter| {
        recased(call, meter, EcoString::to_ascii_lowercase)
    })
    .costing(one_pass),
    declare("upperAscii", "string.() string", |call, meter| {
        recased(call, meter, EcoString::to_ascii_uppercase)
    })
    .costing(one_pass),
    declare("replace", "string.(string, string) string; string.(string, string, int) string", replace)
        .costing(two_passes),
    declare("split", "string.(string) list(string); string.(string, int) list(string)", split)
        .costing(two_passes),
    declare("join", "list(string).() string; list(string).(string) string", join)
        .priced(Price::After(|length| pass(2 * length))),
    declare("strings.quote", "(string) string", quote).costing(one_pass),
    declare("jsonpatch.escapeKey", "(string) string", |call, meter| {
        Val::concatenated([call.text(0)?.replace('~', "~0").replace('/', "~1").as_str()], meter)
    })
    .costing(one_pass),
];

const fn test(name: &'static str, run: Run) -> Declaration {
    declare(name, "string.(string) bool", run).checked(Check::Own)
}

pub(super) fn out_of_range(index: i64) -> Fault {
    format!("index out of range: {index}").into()
}

/// The text from a position on. The end of the text is a position too.
pub(super) fn tail(text: &str, index: i64) -> Option<&str> {
    let mut characters = text.chars();
    match usize::try_from(index).ok()? {
        0 => Some(text),
        index => characters.nth(index - 1).map(|_| characters.as_str()),
    }
}

fn char_at<'a>(call: Arguments<'_, 'a>, _: &mut Meter) -> Outcome<'a> {
    let index = call.int(1)?;
    let rest = tail(call.text(0)?, index).ok_or_else(|| out_of_range(index))?;
    Ok(Val::String(rest.chars().take(1).collect()))
}

fn substring<'a>(call: Arguments<'_, 'a>, meter: &mut Meter) -> Outcome<'a> {
    let start = call.int(1)?;
    let end = call.int(2).ok();
    if let Some(end) = end.filter(|end| start > *end) {
        return Err(format!("invalid substring range. start: {start}, end: {end}").into());
    }
    let rest = tail(call.text(0)?, start).ok_or_else(|| out_of_range(start))?;
    let dropped = end.map_or(Ok(""), |end| tail(rest, end - start).ok_or_else(|| out_of_range(end)))?;
    call.get(0).part(rest.split_at(rest.len() - dropped.len()).0, meter)
}

fn recased<'a>(
    call: Arguments<'_, 'a>,
    meter: &mut Meter,
    change: fn(&EcoString) -> EcoString,
) -> Outcome<'a> {
    let text = call.text(0)?;
    meter.allocate(text.len())?;
    Ok(Val::String(change(&text.into())))
}

fn replace<'a>(call: Arguments<'_, 'a>, meter: &mut Meter) -> Outcome<'a> {
    let text = call.text(0)?;
    let old = call.text(1)?;
    let new = call.text(2)?;
    let limit = call.limit(3)?;
    let pieces = text.splitn(limit.saturating_add(1), old).flat_map(|piece| [new, piece]);
    Val::concatenated(pieces.skip(1), meter)
}

fn split<'a>(call: Arguments<'_, 'a>, meter: &mut Meter) -> Outcome<'a> {
    let text = call.text(0)?;
    let separator = call.text(1)?;
    let limit = call.limit(2)?;
    let mut list = ListBuilder::default();
    let mut add = |piece| list.push(call.get(0).part(piece, meter)?, meter);
    if separator.is_empty() {
        // Rust finds the empty string before the first character and after the last, and Go does not.
        text.splitn(limit.saturating_add(1), "")
            .skip(1)
            .filter(|piece| !piece.is_empty())
            .try_for_each(&mut add)?;
    } else {
        text.splitn(limit, separator).try_for_each(&mut add)?;
    }
    list.finish()
}

fn join<'a>(call: Arguments<'_, 'a>, meter: &mut Meter) -> Outcome<'a> {
    let separators = once("").chain(std::iter::repeat(call.get(1).as_str().unwrap_or_default()));
    let mut joined = EcoString::new();
    for (separator, item) in separators.zip(call.list(0)?) {
        let text = item.as_str().ok_or_else(|| format!("join: invalid input: {item}"))?;
        meter.work(1)?;
        meter.allocate(separator.len() + text.len())?;
        joined.push_str(separator);
        joined.push_str(text);
    }
    Ok(Val::String(joined))
}

fn quote<'a>(call: Arguments<'_, 'a>, meter: &mut Meter) -> Outcome<'a> {
    const SPECIAL: &str = "\x07\x08\x0c\n\r\t\x0b\\\"";
    const LETTERS: &str = "abfnrtv\\\"";
    let mut quoted = String::new();
    for character in call.text(0)?.chars() {
        match SPECIAL.find(character).and_then(|index| LETTERS.chars().nth(index)) {
            Some(letter) => quoted.extend(['\\', letter]),
            None => quoted.push(character),
        }
    }
    Val::concatenated(["\"", &quoted, "\""], meter)
}
