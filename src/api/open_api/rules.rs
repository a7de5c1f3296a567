//! One entry of `x-kubernetes-validations`, compiled.

use std::ops::Deref;

use super::OpenApi;
use crate::cel::{CompileError, Document, Environment, Libraries, Program, Reading, ResultType, Variables};
use crate::object::Value;

/// The slot of `oldSelf`. That of `self` is 0.
pub(in crate::api) const OLD_SELF: usize = 1;

/// It dereferences to the entry as it was written.
#[derive(Debug)]
pub(in crate::api) struct Rule {
    written: Value,
    /// The error is as the API words it.
    pub(in crate::api) program: Result<Program, String>,
    pub(in crate::api) message_expression: Option<Result<Program, String>>,
    /// `fieldPath`, as a path of field errors.
    pub(in crate::api) field_path: Option<String>,
}

impl Rule {
    /// A node without a type has no rule that can run. `libraries` gets a keyword and the expression in it.
    pub(in crate::api) fn compile_all(
        node: &OpenApi,
        libraries: &dyn Fn(&'static str, &str) -> Libraries,
    ) -> Vec<Self> {
        let Some(of) = &node.declared else { return Vec::new() };
        let compile = |written: &Value, keyword: &'static str, result, optional: Reading| {
            let source = written[keyword].text();
            let reading = if written["optionalOldSelf"].is_true() { optional } else { Reading::Typed };
            let documents = vec![
                Document { name: "self", slot: 0, of: of.clone(), reading: Reading::Typed },
                Document { name: "oldSelf", slot: OLD_SELF, of: of.clone(), reading },
            ];
            let environment = Environment::new(documents, libraries(keyword, source));
            Program::compile_strictly(source, result, &environment, &Variables::default())
        };
        let rule = |written: &Value| {
            let program =
                compile(written, "rule", ResultType::Bool, Reading::Optional).map_err(|error| match error {
                    CompileError::ResultType { .. } => "cel expression must evaluate to a bool".into(),
                    error => error.report(written["rule"].text()),
                });
            let message = written["messageExpression"].text();
            let message_expression = (program.is_ok() && !message.is_empty()).then(|| {
                let compiled =
                    compile(written, "messageExpression", ResultType::String, Reading::DeclaredOptional);
                compiled.map_err(|error| match error {
                    CompileError::ResultType { .. } => "messageExpression must evaluate to a string".into(),
                    error => format!("messageExpression {}", error.report(message)),
                })
            });
            let field_path = node.find(written["fieldPath"].text(), true).ok().map(|(path, _)| path);
            Self {
                written: written.clone(),
                program,
                message_expression,
                field_path: field_path.filter(|it| !it.is_empty()),
            }
        };
        node["x-kubernetes-validations"].items().iter().map(rule).collect()
    }
}

impl Deref for Rule {
    type Target = Value;

    fn deref(&self) -> &Value {
        &self.written
    }
}
