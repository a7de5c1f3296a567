//! Named formats, such as `format.dns1123Label()`.

use super::cost::pattern_match;
use super::{Arguments, Declaration, declare};
use crate::cel::fault::Fault;
use crate::cel::meter::Meter;
use crate::cel::value::formats::{NamedFormat, is_base64, is_date, is_date_and_time, is_uuid};
use crate::cel::value::{Opaque, Outcome, Url, Val};
use crate::object::syntax;

const VALIDATE: &str = "format.(string) optional(list(string))";

macro_rules! formats {
    ($($name:literal $weight:literal $complaints:expr,)+) => {
        static FORMATS: &[NamedFormat] = &[$(NamedFormat { name: $name, weight: $weight, complaints: $complaints },)+];

        pub(super) const DECLARATIONS: &[Declaration] = &[
            declare("format.named", "(string) optional(format)", |call, _| Val::optional(named(call.text(0)?))),
            declare("validate", VALIDATE, |call, meter| listed((format(call)?.complaints)(call.text(1)?), meter))
                .costing(validation)
                .only_in(|libraries| !libraries.label_lengths_in_bytes),
            declare("validate", VALIDATE, |call, meter| listed(in_bytes(format(call)?)(call.text(1)?), meter))
                .costing(validation)
                .only_in(|libraries| libraries.label_lengths_in_bytes),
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

/// The check with the words that later releases have for labels.
fn in_bytes(format: &NamedFormat) -> syntax::Check {
    match format.name {
        "qualifiedName" => syntax::label_key,
        "labelValue" => syntax::label_value_in_bytes,
        _ => format.complaints,
    }
}

fn listed<'a>(complaints: Vec<String>, meter: &mut Meter) -> Outcome<'a> {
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
