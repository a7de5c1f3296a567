//! The entries of `x-kubernetes-validations`: they compile, and their estimated cost is within the limits.

use foldhash::HashSet;

use super::nested::each_schema_of;
use crate::api::Age;
use crate::api::open_api::{OLD_SELF, OpenApi, Rule};
use crate::api::validation::{ErrorType, Field, FieldError};
use crate::object::{MAX_OBJECT_BYTES, Text, Value};

const RULES: &str = "x-kubernetes-validations";
const RULE_LIMIT: u64 = 10_000_000;
const SCHEMA_LIMIT: u64 = 100_000_000;
/// So many of the dearest rules are named if the schema is over its limit.
const MOST_NAMED: usize = 4;

fn has_line_break(text: &str) -> bool {
    text.contains(['\n', '\r'])
}

/// All but the expressions.
pub(super) fn validate_entries(field: &Field, schema: Option<&OpenApi>) {
    for entry in field.get(RULES).each() {
        let is_blank = |field: &Field| !field.is_empty() && field.text().trim().is_empty();
        let rule = entry["rule"].text().trim();
        let message = entry.get("message");
        if rule.is_empty() {
            entry.get("rule").missing("rule is not specified");
        } else if is_blank(&message) {
            message.invalid("must be non-empty if specified");
        } else if has_line_break(message.text().trim()) {
            message.invalid("must not contain line breaks");
        } else if has_line_break(rule) && message.is_empty() {
            message.missing("message must be specified if rule contains line breaks");
        }
        if is_blank(&entry.get("messageExpression")) {
            entry.get("messageExpression").missing("messageExpression must be non-empty if specified");
        }
        entry.get("reason").one_of(&[
            "FieldValueDuplicate",
            "FieldValueForbidden",
            "FieldValueInvalid",
            "FieldValueRequired",
        ]);
        let path = entry.get("fieldPath");
        if is_blank(&path) {
            path.invalid("must be non-empty if specified");
        }
        if has_line_break(path.text()) {
            path.invalid("must not contain line breaks");
        }
        if schema.is_some_and(|schema| schema.find(path.text(), true).is_err()) {
            path.invalid("must be a valid path");
        }
    }
}

/// What the lists and maps above a rule mean for it.
#[derive(Clone, Copy)]
pub(super) struct EnclosingSchemas<'p> {
    /// How often it can run on one object. None if a list or a map above it has no limit.
    cardinality: Option<u64>,
    /// The outermost list whose items have no old ones.
    uncorrelated: Option<&'p dyn std::fmt::Display>,
    has_rules_above: bool,
    /// Under a rule, a node takes its type from its parent, so it has none if that has none.
    lacks_type: bool,
}

impl<'p> EnclosingSchemas<'p> {
    pub(super) const ROOT: Self =
        Self { cardinality: Some(1), uncorrelated: None, has_rules_above: false, lacks_type: false };

    /// For the nodes right below `schema`.
    pub(super) fn within(self, schema: &OpenApi) -> Self {
        let most = match schema["type"].text() {
            "array" => schema["maxItems"].as_i64(),
            "object" if !schema["additionalProperties"].is_null() => schema["maxProperties"].as_i64(),
            _ => Some(1),
        };
        let cardinality =
            self.cardinality.zip(most).map(|(outer, most)| outer.saturating_mul(most.max(0).unsigned_abs()));
        let has_rules_above = self.has_rules_above || !schema[RULES].items().is_empty();
        let lacks_type = self.lacks_type || has_rules_above && schema.declared.is_none();
        Self { cardinality, has_rules_above, lacks_type, ..self }
    }

    pub(super) fn uncorrelated(self, list: &'p dyn std::fmt::Display) -> Self {
        Self { uncorrelated: self.uncorrelated.or(Some(list)), ..self }
    }
}

/// Compiles the rules of one schema, and adds up their costs.
pub(super) struct RuleChecker {
    /// The old definition's expressions, each with its keyword.
    stored: HashSet<(&'static str, Text)>,
    limits_each_rule: bool,
    total: u64,
    dearest: Vec<(u64, String)>,
}

impl RuleChecker {
    pub(super) fn new(old_spec: &Value, is_unchanged: bool) -> Self {
        let mut stored = HashSet::default();
        each_schema_of(old_spec, &mut |schema| {
            for entry in schema[RULES].items() {
                stored
                    .extend(["rule", "messageExpression"].map(|keyword| (keyword, entry[keyword].to_text())));
            }
        });
        Self { stored, limits_each_rule: !is_unchanged, total: 0, dearest: Vec::new() }
    }

    pub(super) fn compile(&mut self, field: &Field, schema: &OpenApi, surroundings: EnclosingSchemas) {
        let entries = field.get(RULES);
        if entries.is_empty() || !field.run.pace.may_compile() {
            return;
        }
        if schema.declared.is_none() || surroundings.lacks_type {
            let detail = "internal error: failed to construct type information for x-kubernetes-validations rules: \
                          unable to convert structural schema to CEL declarations";
            return entries.report(ErrorType::Internal, None, &detail);
        }
        let libraries = |keyword: &'static str, source: &str| {
            let is_stored = self.stored.contains(&(keyword, source.into()));
            field.run.api_type.release.libraries(if is_stored { Age::Stored } else { Age::New })
        };
        // Without a limit, a rule runs as often as its smallest value fits in a request.
        let cardinality =
            surroundings.cardinality.unwrap_or(MAX_OBJECT_BYTES as u64 / (schema.min_json_bytes + 1));
        for (entry, rule) in entries.each().zip(Rule::compile_all(schema, &libraries)) {
            for (keyword, program, runs) in [
                ("rule", Some(&rule.program), cardinality),
                ("messageExpression", rule.message_expression.as_ref(), 1),
            ] {
                match program {
                    Some(Ok(program)) => {
                        let cost = program.estimated_cost().unwrap_or_default().saturating_mul(runs);
                        self.count(&entry.get(keyword), keyword, cost);
                    }
                    Some(Err(cause)) => entry.get(keyword).report(
                        ErrorType::Invalid,
                        None,
                        &format_args!("{}: {cause}", as_go_prints(&entry)),
                    ),
                    None => {}
                }
            }
            if !rule.program.as_ref().is_ok_and(|program| program.reads(OLD_SELF)) {
                if let Some(optional) = entry.given("optionalOldSelf") {
                    optional.invalid("may not be set if oldSelf is not used in rule");
                }
            } else if let Some(list) = surroundings.uncorrelated {
                entry.get("rule").invalid(format_args!(
                    "oldSelf cannot be used on the uncorrelatable portion of the schema within {list}"
                ));
            }
        }
    }

    fn count(&mut self, expression: &Field, keyword: &str, cost: u64) {
        if self.limits_each_rule && cost > RULE_LIMIT {
            expression.forbidden(over_budget(&format!("estimated {keyword} cost"), cost, RULE_LIMIT));
        }
        self.total = self.total.saturating_add(cost);
        if cost >= SCHEMA_LIMIT / 100 {
            let place = self.dearest.partition_point(|(dearer, _)| *dearer >= cost);
            self.dearest.insert(place, (cost, expression.to_string()));
            self.dearest.truncate(MOST_NAMED);
        }
    }

    pub(super) fn conclude(self, root: &Field) {
        if self.total <= SCHEMA_LIMIT {
            return;
        }
        for (_, path) in self.dearest {
            let detail =
                "contributed to estimated rule cost total exceeding cost limit for entire OpenAPIv3 schema";
            root.run.add_error(|| FieldError::new(ErrorType::Forbidden, path, None, detail));
        }
        let name = "x-kubernetes-validations estimated rule cost total for entire OpenAPIv3 schema";
        root.forbidden(over_budget(name, self.total, SCHEMA_LIMIT));
    }
}

/// An entry with the fields of Kubernetes' struct, in their order.
fn as_go_prints(entry: &Value) -> String {
    let text = |name: &str| Value::from(entry[name].text()).to_json();
    let json = format!(
        r#"{{"Rule":{},"Message":{},"MessageExpression":{},"Reason":{},"FieldPath":{},"OptionalOldSelf":{}}}"#,
        text("rule"),
        text("message"),
        text("messageExpression"),
        entry["reason"].to_json(),
        text("fieldPath"),
        entry["optionalOldSelf"].to_json(),
    );
    json.replace('<', r"\u003c").replace('>', r"\u003e").replace('&', r"\u0026")
}

fn over_budget(name: &str, cost: u64, limit: u64) -> String {
    let factor = match cost as f64 / limit as f64 {
        factor if factor > 100.0 => "more than 100".into(),
        factor if factor < 1.5 => format!("{factor:.6}"),
        factor => format!("{factor:.1}"),
    };
    format!(
        "{name} exceeds budget by factor of {factor}x (try simplifying the rule, or adding maxItems, maxProperties, \
         and maxLength where arrays, maps, and strings are declared)"
    )
}
