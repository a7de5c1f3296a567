//! Timestamps: reading, printing, and their calendar fields in a time zone.

use std::fmt;
use std::sync::LazyLock;

use jiff::civil::DateTime;
use jiff::tz::{Offset, TimeZone};
use regex::Regex;

use super::duration::SECOND;
use super::{Arguments, Declaration, Run, declare};
use crate::cel::meter::Fault;
use crate::cel::value::{Outcome, Val};
use crate::object::quote;

/// The years 1 to 9999, in seconds.
const RANGE: std::ops::RangeInclusive<i64> = -62_135_596_800..=253_402_300_799;
/// The calendar repeats after these seconds, which are 400 years. That brings any time within `jiff`'s range.
const CYCLE: i64 = 146_097 * 86_400;

pub(super) const DECLARATIONS: &[Declaration] = &[
    getter("getFullYear", |call, _| Ok(Val::Int(local(call)?.0))),
    getter("getMonth", |call, _| field(call, |time| (time.month() - 1).into())),
    getter("getDayOfYear", |call, _| field(call, |time| time.day_of_year() - 1)),
    getter("getDayOfMonth", |call, _| field(call, |time| (time.day() - 1).into())),
    getter("getDate", |call, _| field(call, |time| time.day().into())),
    getter("getDayOfWeek", |call, _| field(call, |time| time.weekday().to_sunday_zero_offset().into())),
    getter("getHours", |call, _| field(call, |time| time.hour().into())),
    getter("getMinutes", |call, _| field(call, |time| time.minute().into())),
    getter("getSeconds", |call, _| field(call, |time| time.second().into())),
    getter("getMilliseconds", |call, _| field(call, DateTime::millisecond)),
];

const fn getter(name: &'static str, run: Run) -> Declaration {
    declare(name, "timestamp.() int; timestamp.(string) int", run)
}

#[derive(Clone, Copy, Debug)]
pub(in crate::cel) struct Timestamp {
    seconds: i64,
    nanosecond: i32,
    /// The seconds east of UTC that it was written with. Only printing shows them.
    offset: i32,
}

/// RFC 3339, and what else Go lets through: one digit for the hour, a comma, an offset of 24:60.
static SYNTAX: LazyLock<Result<Regex, regex::Error>> = LazyLock::new(|| {
    Regex::new(
        r"(?-u)^(\d{4})-(\d\d)-(\d\d)T(\d\d?):(\d\d):(\d\d)(?:[.,](\d{1,9})\d*)?(?:Z|([+-])(\d\d):(\d\d))$",
    )
});

impl Timestamp {
    pub(super) fn from_seconds(seconds: i64) -> Self {
        Self { seconds, nanosecond: 0, offset: 0 }
    }

    pub(super) fn parse(text: &str) -> Option<Self> {
        let parts = SYNTAX.as_ref().ok()?.captures(text)?;
        let part = |index| parts.get(index).map_or("", |part| part.as_str());
        let [year, month, day, hour, minute, second, fraction, _, east_hours, east_minutes] =
            std::array::from_fn(|index| part(index + 1).parse::<i32>().unwrap_or_default());
        let date = jiff::civil::Date::new((2000 + year % 400) as i16, month as i8, day as i8).ok()?;
        let time = date.to_datetime(jiff::civil::Time::new(hour as i8, minute as i8, second as i8, 0).ok()?);
        let offset = (east_hours * 3600 + east_minutes * 60) * if part(8) == "-" { -1 } else { 1 };
        let seconds = Offset::UTC.to_timestamp(time).ok()?.as_second() + i64::from(year / 400 - 5) * CYCLE;
        let nanosecond = fraction * 10_i32.pow(9 - part(7).len() as u32);
        (east_hours <= 24 && east_minutes <= 60).then_some(Self {
            seconds: seconds - i64::from(offset),
            nanosecond,
            offset,
        })
    }

    pub(super) fn in_range(self) -> Result<Self, Fault> {
        if RANGE.contains(&self.seconds) { Ok(self) } else { Err("timestamp overflow".into()) }
    }

    pub(super) fn is_zero(self) -> bool {
        self.seconds == *RANGE.start() && self.nanosecond == 0
    }

    pub(super) fn seconds(self) -> i64 {
        self.seconds
    }

    pub(in crate::cel) fn nanoseconds(self) -> i128 {
        i128::from(self.seconds) * i128::from(SECOND) + i128::from(self.nanosecond)
    }

    pub(super) fn after(self, duration: i64) -> Result<Self, Fault> {
        let (total, second) = (self.nanoseconds() + i128::from(duration), i128::from(SECOND));
        Self { seconds: total.div_euclid(second) as i64, nanosecond: total.rem_euclid(second) as i32, ..self }
            .in_range()
    }

    /// The year, and the other fields as those of a year like it.
    fn calendar(self, offset: i64) -> (i64, DateTime) {
        let seconds = self.seconds + offset;
        let instant = jiff::Timestamp::new(seconds.rem_euclid(CYCLE), self.nanosecond).unwrap_or_default();
        let time = Offset::UTC.to_datetime(instant);
        (i64::from(time.year()) + 400 * seconds.div_euclid(CYCLE), time)
    }

    /// The seconds east of UTC at this time, in a zone such as `Europe/Paris` or `-08:00`.
    fn offset_in(self, zone: &str) -> Result<i64, Fault> {
        if let Some((hours, minutes)) = zone.split_once(':') {
            let number = |text: &str| {
                text.parse::<i64>()
                    .map_err(|_| format!("strconv.Atoi: parsing {}: invalid syntax", quote(text)))
            };
            let (hours, minutes) = (number(hours)?.wrapping_mul(60), number(minutes)?);
            let total =
                if zone.starts_with('-') { hours.wrapping_sub(minutes) } else { hours.wrapping_add(minutes) };
            return Ok(total.wrapping_mul(60 * SECOND) / SECOND);
        }
        if matches!(zone, "" | "UTC" | "Local") {
            return Ok(0);
        }
        let rules = TimeZone::get(zone).ok().filter(|rules| rules.iana_name() == Some(zone));
        let rules = rules.ok_or_else(|| format!("unknown time zone {zone}"))?;
        let instant = jiff::Timestamp::from_second(self.seconds)
            .or_else(|_| jiff::Timestamp::from_second(self.seconds - CYCLE));
        Ok(rules.to_offset(instant.unwrap_or_default()).seconds().into())
    }
}

fn local(call: Arguments) -> Result<(i64, DateTime), Fault> {
    let Val::Timestamp(time) = call.get(0) else { return Err(Fault::no_overload()) };
    Ok(time.calendar(time.offset_in(call.get(1).as_str().unwrap_or_default())?))
}

fn field<'a>(call: Arguments<'_, 'a>, read: fn(DateTime) -> i16) -> Outcome<'a> {
    Ok(Val::Int(read(local(call)?.1).into()))
}

impl fmt::Display for Timestamp {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (year, time) = self.calendar(self.offset.into());
        write!(out, "{year:04}-{:02}-{:02}T{}", time.month(), time.day(), time.time())?;
        match (self.offset.signum(), self.offset.abs() / 60) {
            (0, _) => out.write_str("Z"),
            (sign, minutes) => {
                write!(out, "{}{:02}:{:02}", if sign < 0 { '-' } else { '+' }, minutes / 60, minutes % 60)
            }
        }
    }
}
