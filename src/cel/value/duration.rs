//! Durations, which are nanoseconds in 64 bits.

use std::sync::LazyLock;

use regex::Regex;

pub(in crate::cel) const SECOND: i64 = 1_000_000_000;
pub(in crate::cel) const MILLISECOND: i64 = SECOND / 1000;
pub(in crate::cel) const MINUTE: i64 = 60 * SECOND;
pub(in crate::cel) const HOUR: i64 = 60 * MINUTE;

/// Rounds as Go does, so a long duration just short of a whole unit counts as that unit.
pub(in crate::cel) fn in_units(length: i64, unit: i64) -> f64 {
    (length / unit) as f64 + (length % unit) as f64 / unit as f64
}

pub(in crate::cel) fn text(length: i64) -> String {
    format!("{}s", in_units(length, SECOND))
}

/// Reads text such as `-1h30.5m`.
pub(in crate::cel) fn parse(text: &str) -> Option<i64> {
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Some(0);
    }
    let is_numeric = |character: char| character.is_ascii_digit() || character == '.';
    let mut total = 0_i128;
    loop {
        let (number, tail) = rest.split_at(rest.find(|character| !is_numeric(character))?);
        let (unit, tail) = tail.split_at(tail.find(is_numeric).unwrap_or(tail.len()));
        total = total.checked_add(term(number, unit)?)?;
        if tail.is_empty() {
            return (if text.starts_with('-') { -total } else { total }).try_into().ok();
        }
        rest = tail;
    }
}

fn term(number: &str, unit: &str) -> Option<i128> {
    let unit = match unit {
        "ns" => 1,
        "us" | "\u{b5}s" | "\u{3bc}s" => 1000,
        "ms" => MILLISECOND,
        "s" => SECOND,
        "m" => MINUTE,
        "h" => HOUR,
        _ => return None,
    };
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if fraction.contains('.') || (whole.is_empty() && fraction.is_empty()) {
        return None;
    }
    let value = |digits: &str| if digits.is_empty() { Some(0) } else { digits.parse::<u64>().ok() };
    let fraction = fraction.get(..18).unwrap_or(fraction);
    let part = value(fraction)? as f64 * (unit as f64 / 10_u64.pow(fraction.len() as u32) as f64);
    Some(i128::from(value(whole)?) * i128::from(unit) + part as i128)
}

/// The units of OpenAPI's durations: their abbreviations, and what their names start with.
const UNITS: [(&[&str], &str, i64); 8] = [
    (&["ns"], "nano", 1),
    (&["us", "\u{b5}s"], "micro", 1000),
    (&["ms"], "milli", MILLISECOND),
    (&["s"], "sec", SECOND),
    (&["m"], "min", MINUTE),
    (&["h", "hr"], "hour", HOUR),
    (&["d"], "day", 24 * HOUR),
    (&["w", "wk"], "week", 7 * 24 * HOUR),
];

/// Reads `format: duration`, which also takes `3 days`, and passes over whatever else the text has.
pub(in crate::cel) fn parse_openapi(text: &str) -> Option<i64> {
    static TERM: LazyLock<Result<Regex, regex::Error>> =
        LazyLock::new(|| Regex::new(r"([0-9]+)[\t\n\f\r ]*([A-Za-z\u{b5}]+)"));
    if let Some(length) = parse(text) {
        return Some(length);
    }
    let mut total = None;
    for term in TERM.as_ref().ok()?.captures_iter(text) {
        let (_, [count, unit]) = term.extract();
        let count: i64 = count.parse().ok()?;
        let unit = unit.to_ascii_lowercase();
        if let Some((.., length)) =
            UNITS.iter().find(|(short, name, _)| short.contains(&&*unit) || unit.starts_with(name))
        {
            total = Some(count.wrapping_mul(*length).wrapping_add(total.unwrap_or(0)));
        }
    }
    total
}
