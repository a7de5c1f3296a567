//! Timestamps: reading, printing, and their calendar fields in a time zone.

use std::fmt;
use std::sync::LazyLock;

use jiff::civil::DateTime;
use jiff::tz::{Offset, TimeZone};
use regex::Regex;

use super::duration::SECOND;
use crate::cel::fault::Fault;
use crate::object::quote;

/// The years 1 to 9999, in seconds.
const RANGE: std::ops::RangeInclusive<i64> = -62_135_596_800..=253_402_300_799;
/// The calendar repeats after these seconds, which are 400 years. That brings any time within `jiff`'s range.
const CYCLE: i64 = 146_097 * 86_400;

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
    pub(in crate::cel) fn from_seconds(seconds: i64) -> Self {
        Self { seconds, nanosecond: 0, offset: 0 }
    }

    pub(in crate::cel) fn parse(text: &str) -> Option<Self> {
        let parts = SYNTAX.as_ref().ok()?.captures(text)?;
        let part = |index| parts.get(index).map_or("", |part| part.as_str());
        let [year, month, day, hour, minute, second, fraction, _, east_hours, east_minutes] =
            std::array::from_fn(|index| part(index + 1).parse::<i32>().unwrap_or_default());
        let date = jiff::civil::Date::new((2000 + year % 400) as i16, month as i8, day as i8).ok()?;
        let time = date.to_datetime(jiff::civil::Time::new(hour as i8, minute as i8, second as i8, 0).ok()?);
        let offset = (east_hours * 3600 + east_minutes * 60) * if part(8) == "-" { -1 } else { 1 };
        let seconds = Offset::UTC.to_timestamp(time).ok()?.as_second() + i64::from(year / 400 - 5) * CYCLE;
        let nanosecond = fraction * 10_i32.pow(9 - part(7).len() as u32);
        if east_hours > 24 || east_minutes > 60 {
            return None;
        }
        Some(Self { seconds: seconds - i64::from(offset), nanosecond, offset })
    }

    /// The midnight in UTC that starts a day such as `2006-01-02`.
    pub(in crate::cel) fn of_date(text: &str) -> Option<Self> {
        Self::parse(&format!("{text}T00:00:00Z"))
    }

    pub(in crate::cel) fn in_range(self) -> Result<Self, Fault> {
        if RANGE.contains(&self.seconds) { Ok(self) } else { Err("timestamp overflow".into()) }
    }

    pub(in crate::cel) fn is_zero(self) -> bool {
        self.seconds == *RANGE.start() && self.nanosecond == 0
    }

    pub(in crate::cel) fn seconds(self) -> i64 {
        self.seconds
    }

    pub(in crate::cel) fn nanoseconds(self) -> i128 {
        i128::from(self.seconds) * i128::from(SECOND) + i128::from(self.nanosecond)
    }

    pub(in crate::cel) fn after(self, duration: i64) -> Result<Self, Fault> {
        let total = self.nanoseconds() + i128::from(duration);
        let second = i128::from(SECOND);
        Self { seconds: total.div_euclid(second) as i64, nanosecond: total.rem_euclid(second) as i32, ..self }
            .in_range()
    }

    /// The year, and the other fields as those of a year like it.
    pub(in crate::cel) fn calendar(self, offset: i64) -> (i64, DateTime) {
        let seconds = self.seconds + offset;
        let instant = jiff::Timestamp::new(seconds.rem_euclid(CYCLE), self.nanosecond).unwrap_or_default();
        let time = Offset::UTC.to_datetime(instant);
        (i64::from(time.year()) + 400 * seconds.div_euclid(CYCLE), time)
    }

    /// The seconds east of UTC at this time, in a zone such as `Europe/Paris` or `-08:00`.
    pub(in crate::cel) fn offset_in(self, zone: &str) -> Result<i64, Fault> {
        if let Some((hours, minutes)) = zone.split_once(':') {
            let number = |text: &str| {
                text.parse::<i64>()
                    .map_err(|_| format!("strconv.Atoi: parsing {}: invalid syntax", quote(text)))
            };
            let hours = number(hours)?.wrapping_mul(60);
            let minutes = number(minutes)?;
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
