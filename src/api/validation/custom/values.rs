//! The OpenAPI keywords: types, limits, patterns and formats.

use std::fmt::Write;

use foldhash::HashSet;

use super::correlation::Correlation;
use super::numbers;
use super::walk::{LONGEST_PATH, Walk};
use crate::api::open_api::{Format, OpenApi};
use crate::api::validation::error::clipped;
use crate::api::validation::{ErrorType, Field, FieldError};
use crate::object::{Value, quote};

pub(in crate::api::validation) fn validate(
    field: &Field,
    schema: &OpenApi,
    correlation: Option<&Correlation>,
) {
    check(Walk::new(field.run.api_type.release), field, schema, correlation);
}

pub(in crate::api::validation) fn validate_default(field: &Field, schema: &OpenApi) {
    check(Walk { is_default: true, ..Walk::new(field.run.api_type.release) }, field, schema, None);
}

fn check(mut walk: Walk, field: &Field, schema: &OpenApi, correlation: Option<&Correlation>) {
    walk.part(field.value, schema, correlation);
    let mut seen = HashSet::default();
    for error in &walk.violations {
        if seen.insert((&error.path, &error.message)) {
            let place = if error.path.is_empty() { *field } else { field.get(&error.path) };
            field.run.add_error(|| FieldError { path: clipped(place, LONGEST_PATH), ..error.clone() });
        }
    }
}

/// These return how many checks applied. Of alternatives that all fail, the one with the most is reported.
impl Walk<'_> {
    fn count(&mut self, schema: &OpenApi, count: usize, [least, most]: [&str; 2], noun: &str) {
        let count = count as i64;
        if let Some(least) = schema[least].as_i64().filter(|least| count < *least) {
            self.should(&count.into(), format_args!("have at least {least} {noun}"));
        }
        if let Some(most) = schema[most].as_i64().filter(|most| count > *most) {
            let unit = if most == 1 { "item" } else { "items" };
            self.report(
                ErrorType::TooMany,
                Some(&count.into()),
                format_args!("must have at most {most} {unit}"),
            );
        }
    }

    /// A value in its own place, which is excused if it is unchanged.
    fn part(&mut self, value: &Value, schema: &OpenApi, correlation: Option<&Correlation>) -> usize {
        let worded = self.violations.len();
        let failures = self.failures;
        let checks = self.value(value, schema, correlation);
        if self.failures == failures || !correlation.is_some_and(Correlation::is_unchanged) {
            return checks;
        }
        self.violations.truncate(worded);
        self.failures = failures;
        0
    }

    pub(super) fn value(
        &mut self,
        value: &Value,
        schema: &OpenApi,
        correlation: Option<&Correlation>,
    ) -> usize {
        let mut checks = self.json_type(value, schema);
        if !value.is_null() {
            checks += 4 + self.alternatives(value, schema);
        }
        checks += match value {
            Value::String(text) => self.string(value, text, schema),
            Value::Int(_) | Value::Uint(_) | Value::Float(_) => {
                numbers::validate(self, value, schema);
                2
            }
            Value::List(items) => 2 + self.list(items, schema, correlation),
            _ => 0,
        };
        self.enumeration(value, schema["enum"].items());
        if value.as_map().is_some() {
            checks += 1 + self.object(value, schema, correlation);
        }
        checks
    }

    fn json_type(&mut self, value: &Value, schema: &OpenApi) -> usize {
        let is_either = schema.is_int_or_string() && !self.is_default;
        let wanted = if is_either { "integer,string" } else { schema["type"].text() };
        let allows = |name: &str| wanted.split(',').any(|allowed| allowed == name);
        let (found, found_format) = match value {
            Value::Int(_) => ("integer", "int64"),
            Value::Uint(_) | Value::Float(_) => ("number", "float64"),
            _ => (value.type_name(), ""),
        };
        let is_numeric = allows("number") || allows("integer");
        let fits = match value {
            Value::Null => wanted.is_empty() || schema["nullable"].is_true(),
            _ if wanted.is_empty() && schema.format.is_none() => return 0,
            Value::Int(_) => is_numeric,
            Value::Float(number) if allows("integer") => numbers::is_whole(*number),
            // Kubernetes leaves these to the format, which looks only at a string.
            Value::String(_) | Value::List(_) if schema.format.is_some() && !is_numeric => true,
            _ => allows(found),
        };
        if fits {
            return if value.is_null() { 1 } else { 2 };
        }
        match value {
            Value::Null | Value::String(_) | Value::List(_) => self.wrong_type(wanted, found),
            _ if schema.format.is_some() => self.wrong_type(schema["format"].text(), found_format),
            _ => self.wrong_type(wanted, found),
        }
        usize::from(!value.is_null())
    }

    fn enumeration(&mut self, value: &Value, allowed: &[Value]) {
        let is_same = |other: &Value| match (value, other) {
            (Value::Null, _) => false,
            (Value::Int(whole), Value::Float(number)) => *whole as f64 == *number,
            (Value::Float(number), Value::Int(whole)) => *number as i64 == *whole,
            _ => value == other,
        };
        if allowed.is_empty() || allowed.iter().any(is_same) {
            return;
        }
        self.add(|name| {
            let shown =
                |it: &Value| quote(&it.as_str().map_or_else(|| it.to_json(), str::to_owned)).to_string();
            let supported: Vec<_> = allowed.iter().map(shown).collect();
            let detail = format_args!("supported values: {}", supported.join(", "));
            FieldError::new(ErrorType::NotSupported, name, Some(value), detail)
        });
    }

    /// Of the limits and the pattern, only the first that fails is reported.
    fn string(&mut self, value: &Value, text: &str, schema: &OpenApi) -> usize {
        let length = || text.chars().count() as i64;
        if let Some(most) = schema["maxLength"].as_i64().filter(|most| length() > *most) {
            let unit = if most == 1 { "byte" } else { "bytes" };
            self.report(ErrorType::TooLong, None, format_args!("may not be more than {most} {unit}"));
        } else if let Some(least) = schema["minLength"].as_i64().filter(|least| length() < *least) {
            self.should(value, format_args!("be at least {least} chars long"));
        } else if let Some(pattern) = schema.pattern() {
            let source = schema["pattern"].text();
            match pattern {
                Ok(pattern) if pattern.is_match(text) => {}
                Ok(_) => self.should(value, format_args!("match '{source}'")),
                Err(cause) => {
                    self.should(value, format_args!("match '{source}, but pattern is invalid: {cause}'"))
                }
            }
        }
        let Some(Format::String(is_valid)) = schema.format else { return 1 };
        if !is_valid(text) {
            self.wrong_type(schema["format"].text(), text);
        }
        2
    }

    fn list(&mut self, items: &[Value], schema: &OpenApi, correlation: Option<&Correlation>) -> usize {
        let length = self.name.len();
        let mut checks = 0;
        if let Some(item_schema) = &schema.items {
            for (index, item) in items.iter().enumerate() {
                _ = write!(self.name, "[{index}]");
                checks += self.part(item, item_schema, correlation.and_then(|list| list.item(item)).as_ref());
                self.name.truncate(length);
            }
        }
        self.count(schema, items.len(), ["minItems", "maxItems"], "items");
        checks
    }

    fn object(&mut self, object: &Value, schema: &OpenApi, correlation: Option<&Correlation>) -> usize {
        self.count(schema, object.members().count(), ["minProperties", "maxProperties"], "properties");
        let length = self.name.len();
        let dot = if length == 0 { "" } else { "." };
        let mut checks = 0;
        for (key, value) in object.members() {
            if let Some(member_schema) = schema.member(key) {
                self.name.extend([dot, key]);
                checks += self.part(value, member_schema, correlation.and_then(|it| it.member(key)).as_ref());
                self.name.truncate(length);
            } else if schema["additionalProperties"].as_bool() == Some(false) {
                self.add(|name| {
                    FieldError::invalid(
                        name,
                        key,
                        format_args!("{name}.{key} in body is a forbidden property"),
                    )
                });
            }
        }
        for key in
            schema["required"].items().iter().map(Value::text).filter(|key| object.member(key).is_none())
        {
            self.add(|name| FieldError::new(ErrorType::Required, format_args!("{name}{dot}{key}"), None, ""));
        }
        checks
    }
}
