//! `format`: reads the clauses of a template such as `%s has %.2f`.

mod print;

use ecow::EcoString;

use self::print::Printer;
use super::cost::one_pass;
use super::{Arguments, Declaration, declare};
use crate::cel::fault::Fault;
use crate::cel::meter::Meter;
use crate::cel::types::Kind;
use crate::cel::value::{Outcome, Val};

pub(super) const DECLARATIONS: &[Declaration] =
    &[declare("format", "string.(list(dyn)) string", format).costing(one_pass)];

#[derive(Clone, Copy)]
struct Clause {
    verb: char,
    precision: usize,
}

impl Clause {
    /// Reads what follows a `%`, and gives the rest of the template.
    fn read(text: &str) -> Result<(Self, &str), String> {
        let (precision, rest) = match text.strip_prefix('.') {
            Some(rest) => {
                let context = "error while parsing precision";
                let end = rest.find(|digit: char| !digit.is_ascii_digit());
                let (digits, rest) = rest
                    .split_at(end.ok_or(format!("{context}: could not find end of precision specifier"))?);
                (digits.parse::<i64>().map_err(|error| format!("{context}: {error}"))? as usize, rest)
            }
            None => (6, text),
        };
        let mut characters = rest.chars();
        match characters.next().unwrap_or_default() {
            verb if "sdfebxXo".contains(verb) => Ok((Self { verb, precision }, characters.as_str())),
            verb => Err(format!("unrecognized formatting clause \"{verb}\"")),
        }
    }

    /// Whether some values of this kind suit the clause.
    fn takes(self, kind: Kind) -> bool {
        match (self.verb, kind) {
            ('f' | 'e', _) => matches!(kind, Kind::Double | Kind::String),
            (_, Kind::Int | Kind::Uint) | ('b', Kind::Bool) | ('x' | 'X', Kind::String | Kind::Bytes) => true,
            (verb, _) => verb == 's' && is_printable(kind),
        }
    }

    fn refusal(self, type_name: &str) -> Fault {
        let rule = match self.verb {
            'd' => "decimal clause can only be used on integers",
            'o' => "octal clause can only be used on integers",
            'f' => "fixed-point clause can only be used on doubles",
            'e' => "scientific clause can only be used on doubles",
            'b' => "only integers and bools can be formatted as binary",
            'x' | 'X' => "only integers, byte buffers, and strings can be formatted as hex",
            _ => {
                "string clause can only be used on strings, bools, bytes, ints, doubles, maps, lists, types, \
                 durations, and timestamps"
            }
        };
        format!("error during formatting: {rule}, was given {type_name}").into()
    }
}

pub(in crate::cel) fn is_printable(kind: Kind) -> bool {
    use Kind::*;
    matches!(
        kind,
        Null | Bool | Int | Uint | Double | String | Bytes | List | Map | Type | Timestamp | Duration
    )
}

enum Piece<'t, T> {
    Text(&'t str),
    Clause(Clause, T),
}

/// Visits the pieces of a template, with a value for each clause. Gives the number of clauses.
fn walk<'t, T>(
    template: &'t str,
    mut values: impl Iterator<Item = T>,
    mut visit: impl FnMut(Piece<'t, T>) -> Result<(), Fault>,
) -> Result<usize, Fault> {
    let mut rest = template;
    let mut used = 0;
    while let Some((text, after)) = rest.split_once('%') {
        visit(Piece::Text(text))?;
        if let Some(after) = after.strip_prefix('%') {
            visit(Piece::Text("%"))?;
            rest = after;
            continue;
        }
        let value = values.next().ok_or_else(|| format!("index {used} out of range"))?;
        if after.is_empty() {
            return Err("unexpected end of string".into());
        }
        let clause;
        (clause, rest) =
            Clause::read(after).map_err(|reason| format!("could not parse formatting clause: {reason}"))?;
        visit(Piece::Clause(clause, value))?;
        used += 1;
    }
    visit(Piece::Text(rest)).map(|()| used)
}

/// Checks a constant template against the kinds of its arguments, where those are known.
pub(in crate::cel) fn check(template: &str, kinds: &[Option<Kind>]) -> Result<(), Fault> {
    let used = walk(template, kinds.iter(), |piece| match piece {
        Piece::Clause(clause, Some(kind)) if !clause.takes(*kind) => Err(clause.refusal(kind.name())),
        _ => Ok(()),
    })?;
    match kinds.len() {
        given if given > used => {
            Err(format!("too many arguments supplied to string.format (expected {used}, got {given})").into())
        }
        _ => Ok(()),
    }
}

fn format<'a>(call: Arguments<'_, 'a>, meter: &mut Meter) -> Outcome<'a> {
    let mut printer = Printer { out: EcoString::new(), meter };
    walk(call.text(0)?, call.list(1)?, |piece| match piece {
        Piece::Text(text) => printer.text(text),
        Piece::Clause(clause, value) => printer.clause(clause, &value),
    })?;
    Ok(Val::String(printer.out))
}
