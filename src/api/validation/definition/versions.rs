//! A CRD's versions, with their subresources, columns and selectable fields.

use foldhash::HashSet;

use super::schema::{self, Leniency};
use super::{label, nested};
use crate::api::Behaviour;
use crate::api::open_api::OpenApi;
use crate::api::validation::Field;
use crate::object::{Value, quote};

const MOST_SELECTABLE_FIELDS: usize = 8;
const LONGEST_WARNING: usize = 256;

pub(super) fn validate(spec: &Field, old: &Value) {
    let versions = spec.get("versions");
    let leniency = Leniency::new(spec, old);
    let old_version =
        |version: &Value| old["versions"].items().iter().find(|it| it["name"] == version["name"]);
    let has_status = |version: &Value| !version["subresources"]["status"].is_null();
    for version in versions.each() {
        version.get("name").or_empty().check(label);
        deprecation(&version);
        if version["schema"]["openAPIV3Schema"].is_null() {
            leniency.require_schema(&version);
        }
    }
    if spec["preserveUnknownFields"].is_true()
        && nested::any_schema_of(spec, |schema| !schema["default"].is_null())
    {
        spec.get("preserveUnknownFields").invalid("must be false in order to use defaults in the schema");
    }
    each_distinct(spec, "schema", "validation", |field, version, is_shared| {
        let has_status =
            if is_shared { versions.items().iter().any(has_status) } else { has_status(version) };
        let is_unchanged = old_version(version).is_some_and(|old| old["schema"] == version["schema"]);
        schema::validate(&field.get("openAPIV3Schema"), has_status, is_unchanged, &leniency);
    });
    each_distinct(spec, "subresources", "subresources", |field, _, _| scale(&field.get("scale")));
    each_distinct(spec, "additionalPrinterColumns", "additionalPrinterColumns", |field, _, _| {
        field.each().for_each(|it| column(&it));
    });
    let shares_schema = is_shared(spec, "schema");
    each_distinct(spec, "selectableFields", "selectableFields", |field, version, is_shared| {
        // Kubernetes looks for the schema only beside the fields.
        match &version["schema"]["openAPIV3Schema"] {
            schema if is_shared == shares_schema && !schema.is_null() => {
                let is_unchanged = old_version(version).is_some_and(|old| old["selectableFields"] == **field);
                selectable_fields(field, schema, is_unchanged);
            }
            _ if is_shared => field.invalid_as("", "may only be set when validations.schema is included"),
            _ => {
                field.invalid_as("", "may only be set when `version.schema.openAPIV3Schema` is not included")
            }
        }
    });

    let names: HashSet<_> = versions.items().iter().map(|version| version["name"].text()).collect();
    if names.len() < versions.items().len() {
        versions.invalid("must contain unique version names");
    }
    if versions.items().iter().filter(|version| version["storage"].is_true()).count() != 1 {
        versions
            .invalid_as(versions.value.clone(), "must have exactly one version marked as storage version");
    }
    if let Some(first) = versions.items().first() {
        spec.get("version").with(&first["name"]).unless_empty().check(label);
    }
}

fn is_shared(spec: &Value, name: &str) -> bool {
    spec["versions"].items().windows(2).all(|pair| matches!(pair, [a, b] if a[name] == b[name]))
}

/// Visits a member of each version, or visits it once, at `spec.SHARED_NAME`, if all versions have the same.
/// `visit` also gets the version, and whether the member is shared.
fn each_distinct(spec: &Field, name: &str, shared_name: &str, mut visit: impl FnMut(&Field, &Value, bool)) {
    let is_shared = is_shared(spec, name);
    let versions = spec.get("versions");
    for version in versions.each().take(if is_shared { 1 } else { usize::MAX }) {
        let own = version.get(name);
        if !own.is_null() {
            visit(&if is_shared { own.under(spec, shared_name) } else { own }, &version, is_shared);
        }
    }
}

fn deprecation(version: &Field) {
    let Some(warning) = version.given("deprecationWarning") else { return };
    let text = warning.text();
    if !version["deprecated"].is_true() {
        return warning.invalid("can only be set for deprecated versions");
    }
    if text.len() > LONGEST_WARNING {
        warning.invalid(format_args!("must be <= {LONGEST_WARNING} characters long"));
    }
    if text.is_empty() {
        warning.invalid("must not be an empty string");
    }
    let is_escaped = |character: char| {
        !"\"\\".contains(character) && quote(&character.to_string()).to_string().contains('\\')
    };
    if let Some(index) = text.find(is_escaped) {
        warning.invalid(format_args!(
            "must only contain printable UTF-8 characters; non-printable character found at index {index}"
        ));
    }
}

/// Reports a path that does not start with a dot, or else with one of `roots`.
fn json_path(path: &Field, roots: &[&str], place: &str) {
    let Some(text) = path.as_str() else { return };
    if !text.starts_with('.') {
        path.invalid("must be a simple json path starting with .");
    } else if !roots.iter().any(|root| text.starts_with(root)) {
        path.invalid(format_args!("should be a json path under {place}"));
    }
}

fn scale(scale: &Field) {
    if !scale.is_null() {
        json_path(&scale.get("specReplicasPath").require(), &[".spec."], ".spec");
        json_path(&scale.get("statusReplicasPath").require(), &[".status."], ".status");
        json_path(
            &scale.get("labelSelectorPath").unless_empty(),
            &[".spec.", ".status."],
            "either .spec or .status",
        );
    }
}

fn column(column: &Field) {
    const TYPES: &str = "boolean,date,integer,number,string";
    const FORMATS: &str = "byte,date,date-time,double,float,int32,int64,password";
    column.get("name").require();
    let column_type = column.get("type").require_that(&format!("must be one of {TYPES}"));
    for (field, allowed) in [(column_type, TYPES), (column.get("format"), FORMATS)] {
        if !field.is_empty() && !allowed.split(',').any(|name| name == field.text()) {
            field.invalid(format_args!("must be one of {allowed}"));
        }
    }
    json_path(&column.get("JSONPath").with(&column["jsonPath"]).require(), &["."], "");
}

fn selectable_fields(fields: &Field, schema: &Value, is_unchanged: bool) {
    let release = fields.run.api_type.release;
    let schema = OpenApi::root(schema, release);
    let mut paths = HashSet::default();
    for field in fields.each() {
        let json_path = field.get("jsonPath").require();
        let (path, found) = match json_path.as_str().map(|text| schema.find(text, false)) {
            Some(Ok(found)) => found,
            Some(Err(cause)) => {
                json_path.invalid(format_args!("is an invalid path: {cause}"));
                continue;
            }
            None => continue,
        };
        if path.split(['.', '[']).next() == Some("metadata") {
            json_path.invalid("must not point to fields in metadata");
        }
        if !found.is_some_and(|found| matches!(found["type"].text(), "string" | "boolean" | "integer")) {
            json_path.invalid(
                "must point to a field of type string, boolean or integer. Enum string fields and strings with \
                 formats are allowed.",
            );
        }
        if !paths.insert(path) {
            json_path.duplicate();
        }
    }
    if paths.len() > MOST_SELECTABLE_FIELDS
        && !(is_unchanged && release.has(Behaviour::SelectableFieldsMayStayTooMany))
    {
        fields.too_many(paths.len(), MOST_SELECTABLE_FIELDS);
    }
}
