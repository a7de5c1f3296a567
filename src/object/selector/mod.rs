//! Label selectors, checked and compiled once.

mod parse;

use super::key::same_key;
use super::{Text, Value, quote, syntax};

/// Why a selector is invalid, in Kubernetes' words.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct SelectorError(String);

/// How a requirement tests its label.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SelectorOperator {
    Equals,
    NotEquals,
    In,
    NotIn,
    Exists,
    DoesNotExist,
    GreaterThan,
    LessThan,
}

/// A test of one label.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Requirement {
    pub(crate) key: Text,
    pub(crate) operator: SelectorOperator,
    pub(crate) values: Vec<Text>,
}

/// Requirements that must all hold. The default selects everything; `str::parse` reads `a=b,c in (d)`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selector {
    requirements: Vec<Requirement>,
    selects_nothing: bool,
}

impl Selector {
    /// Compiles a LabelSelector. As in Kubernetes, `{}` selects everything and `null` selects nothing.
    pub fn compile(selector: &Value) -> Result<Self, SelectorError> {
        let labels = (selector["matchLabels"].members()).map(|(key, value)| {
            Requirement::new(key.clone(), SelectorOperator::Equals, vec![value.to_text()])
        });
        let expressions = selector["matchExpressions"].items().iter().map(|expression| {
            let operator = match expression["operator"].text() {
                "In" => SelectorOperator::In,
                "NotIn" => SelectorOperator::NotIn,
                "Exists" => SelectorOperator::Exists,
                "DoesNotExist" => SelectorOperator::DoesNotExist,
                other => {
                    return Err(SelectorError(format!(
                        "{} is not a valid label selector operator",
                        quote(other)
                    )));
                }
            };
            let values = expression["values"].items().iter().map(Value::to_text).collect();
            Requirement::new(expression["key"].to_text(), operator, values)
        });
        let requirements = labels.chain(expressions).collect::<Result<_, _>>()?;
        Ok(Self { requirements, selects_nothing: selector.is_null() })
    }

    /// Whether an object with these `metadata.labels` is selected.
    pub fn matches(&self, labels: &Value) -> bool {
        !self.selects_nothing && self.requirements.iter().all(|requirement| requirement.matches(labels))
    }

    pub(crate) fn is_everything(&self) -> bool {
        !self.selects_nothing && self.requirements.is_empty()
    }
}

fn invalid(field: &str, value: impl std::fmt::Display, reason: &str) -> String {
    format!("{field}: Invalid value: {value}: {reason}")
}

fn invalid_text(field: &str, text: &str, complaints: &[String]) -> Option<String> {
    (!complaints.is_empty()).then(|| invalid(field, quote(text), &complaints.join("; ")))
}

impl Requirement {
    fn new(key: Text, operator: SelectorOperator, values: Vec<Text>) -> Result<Self, SelectorError> {
        use SelectorOperator::{DoesNotExist, Exists, GreaterThan, In, LessThan, NotIn};
        let mut faults = Vec::from_iter(invalid_text("key", &key, &syntax::qualified_name(&key)));
        match (operator, values.as_slice()) {
            (In | NotIn, []) => {
                faults.push(invalid(
                    "values",
                    "null",
                    "for 'in', 'notin' operators, values set can't be empty",
                ));
            }
            (Exists | DoesNotExist, [_, ..]) => {
                let listed = values.iter().cloned().collect::<Value>().to_json();
                faults.push(invalid(
                    "values",
                    listed,
                    "values set must be empty for exists and does not exist",
                ));
            }
            (GreaterThan | LessThan, [bound]) if bound.parse::<i64>().is_err() => {
                let reason = "for 'Gt', 'Lt' operators, the value must be an integer";
                faults.push(invalid("values[0]", quote(bound), reason));
            }
            _ => {}
        }
        // Each fault repeats the key, so a long key and many values would multiply.
        const MOST_FAULTS: usize = 16;
        let complaints =
            values.iter().enumerate().map(|(index, value)| (index, value, syntax::label_value(value)));
        for (index, value, complaints) in complaints.filter(|(.., found)| !found.is_empty()).take(MOST_FAULTS)
        {
            faults.extend(invalid_text(&format!("values[{index}][{key}]"), value, &complaints));
        }
        match faults.as_slice() {
            [] => Ok(Self { key, operator, values }),
            [only] => Err(SelectorError(only.clone())),
            several => Err(SelectorError(format!("[{}]", several.join(", ")))),
        }
    }

    fn matches(&self, labels: &Value) -> bool {
        let label = labels.member(&self.key).map(Value::text);
        let listed = || label.is_some_and(|label| self.values.iter().any(|value| same_key(value, label)));
        let numbers = || Some((label?.parse::<i64>().ok()?, self.values.first()?.parse::<i64>().ok()?));
        match self.operator {
            SelectorOperator::Equals | SelectorOperator::In => listed(),
            SelectorOperator::NotEquals | SelectorOperator::NotIn => !listed(),
            SelectorOperator::Exists => label.is_some(),
            SelectorOperator::DoesNotExist => label.is_none(),
            SelectorOperator::GreaterThan => numbers().is_some_and(|(label, bound)| label > bound),
            SelectorOperator::LessThan => numbers().is_some_and(|(label, bound)| label < bound),
        }
    }
}

#[cfg(test)]
mod tests;
