//! A CronJob's schedule: five fields, or a word such as `@daily`.

use crate::object::quote;

const WORDS: &[&str] = &["@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"];
const MONTHS: &[&str] = &["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const DAYS: &[&str] = &["sun", "mon", "tue", "wed", "thu", "fri", "sat"];

/// The values of one field. The names stand for the numbers from `least` on.
struct Bounds {
    least: i64,
    most: i64,
    names: &'static [&'static str],
}

const FIELDS: [Bounds; 5] = [
    Bounds { least: 0, most: 59, names: &[] },
    Bounds { least: 0, most: 23, names: &[] },
    Bounds { least: 1, most: 31, names: &[] },
    Bounds { least: 1, most: 12, names: MONTHS },
    Bounds { least: 0, most: 6, names: DAYS },
];

/// Case counts, as it does for the files that Go reads.
pub(super) fn is_time_zone(name: &str) -> bool {
    jiff::tz::db().get(name).is_ok_and(|zone| zone.iana_name() == Some(name))
}

pub(super) fn check(mut schedule: &str) -> Result<(), String> {
    if let Some(rest) = schedule.strip_prefix("TZ=").or_else(|| schedule.strip_prefix("CRON_TZ=")) {
        let (zone, rest) = rest.split_once(' ').ok_or("invalid schedule format")?;
        if !is_time_zone(zone) && !matches!(zone, "" | "Local") {
            return Err(format!("provided bad location {zone}: unknown time zone {zone}"));
        }
        schedule = rest.trim();
    }
    if let Some(interval) = schedule.strip_prefix("@every ") {
        return duration(interval)
            .map_err(|cause| format!("failed to parse duration {schedule}: time: {cause}"));
    }
    if schedule.starts_with('@') {
        return if WORDS.contains(&schedule) {
            Ok(())
        } else {
            Err(format!("unrecognized descriptor: {schedule}"))
        };
    }
    let fields: Vec<_> = schedule.split_whitespace().collect();
    if fields.len() != FIELDS.len() {
        return Err(format!("expected exactly 5 fields, found {}: [{}]", fields.len(), fields.join(" ")));
    }
    fields.iter().zip(&FIELDS).try_for_each(|(field, bounds)| {
        field.split(',').filter(|range| !range.is_empty()).try_for_each(|range| bounds.check(range))
    })
}

impl Bounds {
    /// `*`, `5` or `1-5`, perhaps with a step such as `/2`.
    fn check(&self, range: &str) -> Result<(), String> {
        let (span, step) = range.split_once('/').map_or((range, None), |(span, step)| (span, Some(step)));
        let (start, end) = match span.split('-').collect::<Vec<_>>().as_slice() {
            ["*" | "?", ..] => (self.least, self.most),
            [only] if step.is_some() => (self.value(only)?, self.most),
            [only] => (self.value(only)?, self.value(only)?),
            [start, end] => (self.value(start)?, self.value(end)?),
            parts => {
                parts.iter().take(1).try_for_each(|start| self.value(start).map(drop))?;
                return Err(format!("too many hyphens: {range}"));
            }
        };
        if step.is_some_and(|step| step.contains('/')) {
            return Err(format!("too many slashes: {range}"));
        }
        let step = step.map_or(Ok(1), number)?;
        let fault = if start < self.least {
            format!("beginning of range ({start}) below minimum ({})", self.least)
        } else if end > self.most {
            format!("end of range ({end}) above maximum ({})", self.most)
        } else if start > end {
            format!("beginning of range ({start}) beyond end of range ({end})")
        } else if step == 0 {
            "step of range should be a positive number".to_owned()
        } else {
            return Ok(());
        };
        Err(format!("{fault}: {range}"))
    }

    fn value(&self, text: &str) -> Result<i64, String> {
        let mut named = self.names.iter().zip(self.least..);
        named
            .find(|(name, _)| name.eq_ignore_ascii_case(text))
            .map_or_else(|| number(text), |(_, value)| Ok(value))
    }
}

fn number(text: &str) -> Result<i64, String> {
    match text.parse() {
        Ok(number @ ..0) => Err(format!("negative number ({number}) not allowed: {text}")),
        Ok(number) => Ok(number),
        Err(_) => Err(format!(
            "failed to parse int from {text}: strconv.Atoi: parsing {}: invalid syntax",
            quote(text)
        )),
    }
}

/// A duration of Go, such as `1h30m`.
fn duration(text: &str) -> Result<(), String> {
    let is_numeric = |character: char| character.is_ascii_digit() || character == '.';
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Ok(());
    }
    loop {
        let (amount, after) = rest.split_at(rest.find(|it| !is_numeric(it)).unwrap_or(rest.len()));
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        match unit {
            _ if amount.parse::<f64>().is_err() => return Err(format!("invalid duration {}", quote(text))),
            "" => return Err(format!("missing unit in duration {}", quote(text))),
            "ns" | "us" | "µs" | "μs" | "ms" | "s" | "m" | "h" if after.is_empty() => return Ok(()),
            "ns" | "us" | "µs" | "μs" | "ms" | "s" | "m" | "h" => rest = after,
            _ => return Err(format!("unknown unit {} in duration {}", quote(unit), quote(text))),
        }
    }
}
