//! Why an expression does not compile, and why it gives no value.

use super::inputs::Question;

/// An expression that Kubernetes would refuse too.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum CompileError {
    /// Its mistakes, of which there is at least one. It prints the first.
    #[error("compilation failed: {}", .0.first().map(Issue::to_string).unwrap_or_default())]
    Invalid(Vec<Issue>),
    /// The expression cannot give what its field needs.
    #[error("must evaluate to {expected} but got {found}")]
    ResultType { expected: &'static str, found: String },
}

/// A mistake at one place.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("ERROR: <input>:{}:{}: {message}", place.line, place.column)]
pub(crate) struct Issue {
    pub(crate) place: Position,
    pub(crate) message: String,
    pub(super) stage: Stage,
}

/// Lines and columns count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Position {
    pub(crate) line: usize,
    pub(crate) column: usize,
}

/// When Kubernetes finds a mistake. It reports only those of the first stage that has any.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    Check,
    /// Literals are looked at once the types are right.
    Literals,
    /// The same stage, for the argument of this function. Kubernetes does not say what is wrong with it.
    Argument(&'static str),
    Plan,
}

/// A longer line is not quoted in a report.
const LONGEST_QUOTE: usize = 16_384;
/// Past this length a report takes no further issue.
const LONGEST_REPORT: usize = 65_536;

impl CompileError {
    /// The error as the API words it, with each mistake marked in its line of `source`.
    pub(crate) fn report(&self, source: &str) -> String {
        let issues = match self {
            Self::ResultType { .. } => return self.to_string(),
            Self::Invalid(issues) => issues,
        };
        if let Some(issue) = issues.first().filter(|issue| issue.stage == Stage::Plan) {
            return format!("program instantiation failed: {}", issue.message);
        }
        let mut report = String::from("compilation failed: ");
        for (index, issue) in issues.iter().enumerate() {
            if report.len() > LONGEST_REPORT {
                break;
            }
            if index > 0 {
                report.push('\n');
            }
            issue.write_marked(source, &mut report);
        }
        report
    }
}

impl Issue {
    fn write_marked(&self, source: &str, report: &mut String) {
        let message = match self.stage {
            Stage::Argument(function) => format!("invalid {function} argument"),
            _ => self.message.clone(),
        };
        report.push_str(&Self { message, ..*self }.to_string());
        let line = source.split('\n').nth(self.place.line - 1);
        let Some(line) = line.filter(|line| !source.is_empty() && line.len() <= LONGEST_QUOTE) else {
            return;
        };
        report.extend(["\n | ", &line.replace('\t', " "), "\n | "]);
        let mut characters = line.chars();
        let before = characters.by_ref().take(self.place.column - 1);
        report.extend(before.map(|character| if character.is_ascii() { '.' } else { '\u{ff0e}' }));
        report.push(if characters.next().is_none_or(|marked| marked.is_ascii()) { '^' } else { '\u{ff3e}' });
    }
}

/// The first three print as Kubernetes words them. The last two ask the caller to start again.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum EvalError {
    /// This expression failed, passed its own cost limit or met the deadline. Others may still run.
    #[error("expression '{expression}' resulted in error: {cause}")]
    Failed { expression: String, cause: String, kind: FailureKind },
    /// The result is not of the program's result type, or cannot be written as JSON.
    #[error("{0}")]
    Result(String),
    /// The shared budget is spent, which voids the whole evaluation.
    #[error("validation failed due to running out of cost budget, no further validation rules will be run")]
    OutOfBudget,
    /// [`Inputs::authorize`](super::Inputs::authorize) has no answer to this yet.
    #[error("an authorization check has no answer yet")]
    Unanswered(Box<Question>),
    /// The work has outgrown [`Pace::trial`](super::Pace::trial).
    #[error("the evaluation needs a thread of its own")]
    TooHeavy,
}

/// The failures that the rules of a CRD tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FailureKind {
    NoOverload,
    CostLimit,
    Other,
}
