//! Gathers an expression's mistakes, and says where they are.

use super::{Compiler, Typed};
use crate::cel::error::{CompileError, Issue, Position, Stage};
use crate::cel::node::Node;
use crate::cel::types::Type;
use crate::cel::value::{Val, text};

/// Kubernetes reports no more.
const MOST_MISTAKES: usize = 100;

pub(super) struct Mistake {
    /// Of the node that has it.
    id: u64,
    stage: Stage,
    message: String,
}

impl Compiler<'_> {
    pub(super) fn complain_at(&mut self, stage: Stage, id: u64, message: String) {
        if self.mistakes.len() < MOST_MISTAKES {
            self.mistakes.push(Mistake { id, stage, message });
        }
    }

    pub(super) fn complain(&mut self, id: u64, message: String) {
        self.complain_at(Stage::Check, id, message);
    }

    /// Complains, and gives a stand-in that fails if it is ever run.
    pub(super) fn refuse(&mut self, id: u64, message: String) -> Typed {
        self.complain(id, message);
        (Node::Logic { decisive: true, terms: vec![Node::Const(Val::Null)] }, Type::Dyn)
    }

    pub(super) fn undeclared(&mut self, id: u64, name: &str) -> Typed {
        self.refuse(id, format!("undeclared reference to '{name}' (in container '')"))
    }

    pub(super) fn mismatch(&mut self, stage: Stage, id: u64, expected: &Type, found: &Type) {
        let expected = self.types.resolve(expected);
        let found = self.types.resolve(found);
        self.complain_at(stage, id, format!("expected type '{expected}' but found '{found}'"));
    }
}

/// The mistakes of the first stage that has any, in the order of the text.
pub(super) fn to_error(
    mistakes: Vec<Mistake>,
    source: &str,
    offset_of: impl Fn(u64) -> usize,
) -> Option<CompileError> {
    let rank = |stage| if let Stage::Argument(_) = stage { Stage::Literals } else { stage };
    let first = mistakes.iter().map(|mistake| rank(mistake.stage)).min()?;
    let mut issues: Vec<_> = (mistakes.into_iter().filter(|mistake| rank(mistake.stage) == first))
        .map(|Mistake { id, stage, message }| Issue { place: place(source, offset_of(id)), message, stage })
        .collect();
    issues.sort_by_key(|issue| issue.place);
    Some(CompileError::Invalid(issues))
}

pub(super) fn syntax_error(failure: cel::ParseErrors) -> CompileError {
    let issue = |error: cel::ParseError| {
        let [line, column] = [error.pos.0, error.pos.1].map(|number| number.max(1).unsigned_abs());
        // Where the text could have ended, Go's parser names nothing else that could follow.
        let message = match error.msg.split_once(" expecting {<EOF>,") {
            Some((found, _)) => format!("{found} expecting <EOF>"),
            None => error.msg,
        };
        Issue { place: Position { line, column }, message, stage: Stage::Check }
    };
    let issues: Vec<_> = failure.errors.into_iter().take(MOST_MISTAKES).map(issue).collect();
    if issues.is_empty() { of_the_whole("Syntax error".into()) } else { CompileError::Invalid(issues) }
}

/// A mistake that has no one place.
pub(super) fn of_the_whole(message: String) -> CompileError {
    CompileError::Invalid(vec![Issue {
        place: Position { line: 1, column: 1 },
        message,
        stage: Stage::Check,
    }])
}

fn place(source: &str, offset: usize) -> Position {
    let before = source.split_at(source.floor_char_boundary(offset)).0;
    let column = text::length(before.rsplit('\n').next().unwrap_or_default()) + 1;
    Position { line: before.matches('\n').count() + 1, column }
}
