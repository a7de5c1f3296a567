//! Formats of strings, which CEL's `format` library and the schemas of CRDs share.

use super::{Timestamp, duration};

#[derive(Debug)]
pub(in crate::cel) struct NamedFormat {
    pub(in crate::cel) name: &'static str,
    /// The length of the regex that Kubernetes charges for.
    pub(in crate::cel) weight: u64,
    pub(in crate::cel) complaints: fn(&str) -> Vec<String>,
}

/// Each dash may be left out.
pub(crate) fn is_uuid(text: &str) -> bool {
    let after = |rest: &'_ str, length: usize| {
        let dash = usize::from(length != 8 && rest.starts_with('-'));
        rest.get(dash..dash + length)
            .filter(|group| group.bytes().all(|byte| byte.is_ascii_hexdigit()))
            .map(|_| dash + length)
    };
    [8, 4, 4, 4, 12].into_iter().try_fold(text, |rest, length| rest.get(after(rest, length)?..)) == Some("")
}

pub(crate) fn is_base64(text: &str) -> bool {
    let digits = text.strip_suffix("==").or(text.strip_suffix('=')).unwrap_or(text);
    let is_digit = |byte: u8| byte.is_ascii_alphanumeric() || b"+/".contains(&byte);
    !text.is_empty() && text.len().is_multiple_of(4) && digits.bytes().all(is_digit)
}

pub(crate) fn is_date(text: &str) -> bool {
    text.len() == 10 && Timestamp::of_date(text).is_some()
}

/// Looser than RFC 3339: any character may start the fraction, and a second `T` ends the time.
pub(crate) fn is_date_and_time(text: &str) -> bool {
    let mut parts = text.split(['t', 'T']);
    let date = parts.next().unwrap_or_default();
    let time = parts.next().unwrap_or_default();
    let Some((clock, rest)) = time.split_at_checked(8) else { return false };
    let is_number = |digits: &str| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    let fraction = rest.strip_suffix(['z', 'Z']).or_else(|| {
        let (fraction, offset) = rest.split_at_checked(rest.len().checked_sub(6)?)?;
        let (hours, minutes) = offset.strip_prefix(['+', '-'])?.split_once(':')?;
        (hours.len() == 2 && is_number(hours) && is_number(minutes)).then_some(fraction)
    });
    let is_fraction =
        |text: &str| text.is_empty() || text.strip_prefix(|mark| mark != '\n').is_some_and(is_number);
    is_date(date)
        && Timestamp::parse(&format!("{date}T{clock}Z")).is_some()
        && fraction.is_some_and(is_fraction)
}

pub(crate) fn is_duration(text: &str) -> bool {
    duration::parse_openapi(text).is_some()
}
