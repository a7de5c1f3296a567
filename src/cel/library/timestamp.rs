//! The calendar fields of timestamps.

use jiff::civil::DateTime;

use super::{Arguments, Declaration, Run, declare};
use crate::cel::fault::Fault;
use crate::cel::value::{Outcome, Val};

/// Where they are `STRICT`, the minutes of a zone such as `+01:30` must be less than 60.
pub(super) const fn getters<const STRICT: bool>() -> [Declaration; 10] {
    [
        getter::<STRICT>("getFullYear", |call, _| Ok(Val::Int(local::<STRICT>(call)?.0))),
        getter::<STRICT>("getMonth", |call, _| field::<STRICT>(call, |time| (time.month() - 1).into())),
        getter::<STRICT>("getDayOfYear", |call, _| field::<STRICT>(call, |time| time.day_of_year() - 1)),
        getter::<STRICT>("getDayOfMonth", |call, _| field::<STRICT>(call, |time| (time.day() - 1).into())),
        getter::<STRICT>("getDate", |call, _| field::<STRICT>(call, |time| time.day().into())),
        getter::<STRICT>("getDayOfWeek", |call, _| {
            field::<STRICT>(call, |time| time.weekday().to_sunday_zero_offset().into())
        }),
        getter::<STRICT>("getHours", |call, _| field::<STRICT>(call, |time| time.hour().into())),
        getter::<STRICT>("getMinutes", |call, _| field::<STRICT>(call, |time| time.minute().into())),
        getter::<STRICT>("getSeconds", |call, _| field::<STRICT>(call, |time| time.second().into())),
        getter::<STRICT>("getMilliseconds", |call, _| field::<STRICT>(call, DateTime::millisecond)),
    ]
}

const fn getter<const STRICT: bool>(name: &'static str, run: Run) -> Declaration {
    declare(name, "timestamp.() int; timestamp.(string) int", run)
        .only_in(|libraries| libraries.strict_arguments == STRICT)
}

fn local<const STRICT: bool>(call: Arguments) -> Result<(i64, DateTime), Fault> {
    let Val::Timestamp(time) = call.get(0) else { return Err(Fault::no_overload()) };
    let zone = call.get(1).as_str().unwrap_or_default();
    let offset = time.offset_in(zone)?;
    let minutes = zone.split_once(':').and_then(|(_, minutes)| minutes.parse::<i64>().ok());
    if STRICT && minutes.is_some_and(|minutes| !(0..60).contains(&minutes)) {
        return Err(format!("timezone offset minutes out of range [0, 59]: {zone}").into());
    }
    Ok(time.calendar(offset))
}

fn field<const STRICT: bool>(call: Arguments, read: fn(DateTime) -> i16) -> Outcome<'static> {
    Ok(Val::Int(read(local::<STRICT>(call)?.1).into()))
}
