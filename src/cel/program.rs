//! Compiled expressions, and the variables that they share.

use super::CompileError;
use super::compile::{Plan, compile};
use super::types::{Kind, Type};

/// What an expression may name besides `object`, `oldObject`, `request`, `namespaceObject` and `variables`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Environment {
    /// `params`.
    pub(crate) params: bool,
    /// `authorizer` and `authorizer.requestResource`.
    pub(crate) authorizer: bool,
    /// `Object{}`, `Object.spec{}`, `JSONPatch{}` and `jsonpatch.escapeKey`.
    pub(crate) patch_types: bool,
}

/// What a program must give, and so the shape of the [`Value`](crate::object::Value) that evaluating it returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ResultType {
    Bool,
    String,
    StringOrNull,
    /// A list of JSON Patch operations: `op` and `path`, with `from` and `value` where they are set.
    JsonPatch,
    /// The fields of an `Object{}`, whose type names have been checked against their paths.
    ApplyConfiguration,
}

impl ResultType {
    /// Checks an expression's static type. What only turns out at run time is checked then.
    fn check(self, found: &Type) -> Result<(), CompileError> {
        let fits = match (self, found) {
            (_, Type::Dyn) | (Self::Bool, Type::Of(Kind::Bool, _)) => true,
            (Self::String | Self::StringOrNull, Type::Of(Kind::String, _)) => true,
            (Self::StringOrNull, Type::Of(Kind::Null, _)) => true,
            (Self::ApplyConfiguration, Type::Object(name)) => name == "Object",
            (Self::JsonPatch, Type::Of(Kind::List, _)) => {
                [Type::Dyn, Type::Object("JSONPatch".into())].contains(&found.parameter(0))
            }
            _ => false,
        };
        if fits { Ok(()) } else { Err(self.mismatch(found.to_string())) }
    }

    pub(super) fn mismatch(self, found: String) -> CompileError {
        let expected = match self {
            Self::Bool => "bool",
            Self::String => "string",
            Self::StringOrNull => "one of [string null_type]",
            Self::JsonPatch => "list(JSONPatch)",
            Self::ApplyConfiguration => "Object",
        };
        CompileError::ResultType { expected, found }
    }
}

/// A policy's variables, in order. Each is computed when first read, and sees only earlier ones.
#[derive(Debug, Default)]
pub(crate) struct Variables(pub(super) Vec<Variable>);

#[derive(Debug)]
pub(super) struct Variable {
    pub(super) name: String,
    pub(super) plan: Result<Plan, CompileError>,
}

impl Variables {
    /// Adds a variable. One that does not compile is still added, and fails whatever reads it.
    pub(crate) fn add(&mut self, name: &str, source: &str, scope: Environment) -> Result<(), CompileError> {
        let plan = compile(source, scope, self);
        let outcome = plan.as_ref().map(drop).map_err(Clone::clone);
        self.0.push(Variable { name: name.into(), plan });
        outcome
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// Looks for a name among the first `visible` variables.
    pub(super) fn position(&self, name: &str, visible: usize) -> Option<usize> {
        self.0.iter().take(visible).rposition(|variable| variable.name == name)
    }
}

/// A compiled expression.
#[derive(Debug)]
pub(crate) struct Program {
    source: String,
    pub(super) plan: Plan,
    pub(super) result: ResultType,
}

impl Program {
    /// Compiles an expression. It must be evaluated with the same `variables`.
    pub(crate) fn compile(
        source: &str,
        result: ResultType,
        scope: Environment,
        variables: &Variables,
    ) -> Result<Self, CompileError> {
        let plan = compile(source, scope, variables)?;
        result.check(&plan.result)?;
        Ok(Self { source: source.into(), plan, result })
    }

    /// The expression as it was written.
    pub(crate) fn source(&self) -> &str {
        &self.source
    }
}
