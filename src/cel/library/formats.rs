//! Named formats, such as `format.dns1123Label()`.

use super::cost::pattern_match;
use super::{Arguments, Declaration, Timestamp, Url, declare};
use crate::cel::meter::{Fault, Meter};
use crate::cel::value::{Opaque, Outcome, Val};
use crate::object::syntax;

#[derive(Debug)]
pub(in crate::cel) struct NamedFormat {
    name: &'static str,
    /// The length of the regex that Kubernetes charges for.
    weight: u64,
    complaints: fn(&str) -> Vec<String>,
}

macro_rules! formats {
    ($($name:literal $weight:literal $complaints:expr,)+) => {
        static FORMATS: &[NamedFormat] = &[$(NamedFormat { name: $name, weight: $weight, complaints: $complaints },)+];

        pub(super) const DECLARATIONS: &[Declaration] = &[
            declare("format.named", "(string) optional(format)", |call, _| Val::optional(named(call.text(0)?))),
            declare("validate", "format.(string) optional(list(string))", validate).costing(validation),
            $(declare(concat!("format.", $name), "() format", |_, _| named($name).ok_or_else(Fault::no_overload)),)+
        ];
    };
}

formats! {
    "dns1123Label" 30 syntax::dns1123_label,
    "dns1123Subdomain" 60 syntax::dns1123_subdomain,
    "dns1035Label" 30 syntax::dns1035_label,
    "dns1123LabelPrefix" 30 |text| syntax::dns1123_label(&completed(text)),
    "dns1123SubdomainPrefix" 60 |text| syntax::dns1123_subdomain(&completed(text)),
    "dns1035LabelPrefix" 30 |text| syntax::dns1035_label(&completed(text)),
    "qualifiedName" 60 syntax::qualified_name,
    "labelValue" 40 syntax::label_value,
    "uri" 1103 |text| Url::of_request(text).err().into_iter().collect(),
    "uuid" 70 |text| unless(is_uuid(text), "does not match the UUID format"),
    "byte" 84 |text| unless(is_base64(text), "invalid base64"),
    "date" 72 |text| unless(is_date(text), "invalid date"),
    "datetime" 72 |text| unless(is_date_and_time(text), "invalid datetime"),
}

fn named<'a>(name: &str) -> Option<Val<'a>> {
    FORMATS.iter().find(|format| format.name == name).map(|format| Opaque::Format(format).into())
}

fn format(call: Arguments) -> Result<&'static NamedFormat, Fault> {
    if let Some(Opaque::Format(format)) = call.opaque(0) { Ok(format) } else { Err(Fault::no_overload()) }
}

fn validation(call: Arguments) -> u64 {
    format(call).map_or(1, |format| pattern_match(call.size(1), format.weight))
}

fn validate<'a>(call: Arguments<'_, 'a>, meter: &mut Meter) -> Outcome<'a> {
    let complaints = (format(call)?.complaints)(call.text(1)?);
    if complaints.is_empty() {
        return Ok(Val::None);
    }
    meter.allocate(complaints.iter().map(String::len).sum())?;
    Val::some(Val::list(complaints.into_iter().map(|complaint| Val::String(complaint.into())), meter)?)
}

fn unless(is_valid: bool, complaint: &str) -> Vec<String> {
    if is_valid { Vec::new() } else { vec![complaint.into()] }
}

/// A prefix may end in a dash. Kubernetes checks it with a letter in place of the last two bytes.
fn completed(prefix: &str) -> String {
    match prefix.as_bytes() {
        [start @ .., _, b'-'] => format!("{}a", String::from_utf8_lossy(start)),
        _ => prefix.into(),
    }
}

/// Each dash may be left out.
fn is_uuid(text: &str) -> bool {
    let after = |rest: &'_ str, length: usize| {
        let dash = usize::from(length != 8 && rest.starts_with('-'));
        rest.get(dash..dash + length)
            .filter(|group| group.bytes().all(|byte| byte.is_ascii_hexdigit()))
            .map(|_| dash + length)
    };
    [8, 4, 4, 4, 12].into_iter().try_fold(text, |rest, length| rest.get(after(rest, length)?..)) == Some("")
}

fn is_base64(text: &str) -> bool {
    let digits = text.strip_suffix("==").or(text.strip_suffix('=')).unwrap_or(text);
    let is_digit = |byte: u8| byte.is_ascii_alphanumeric() || b"+/".contains(&byte);
    !text.is_empty() && text.len().is_multiple_of(4) && digits.bytes().all(is_digit)
}

fn is_date(text: &str) -> bool {
    text.len() == 10 && Timestamp::parse(&format!("{text}T00:00:00Z")).is_some()
}

/// Looser than RFC 3339: any character may start the fraction, and a second `T` ends the time.
fn is_date_and_time(text: &str) -> bool {
    let mut parts = text.split(['t', 'T']);
    let (date, time) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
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
