//! The ways in which a request to the API server goes wrong.

use std::error::Error;
use std::iter::successors;
use std::time::Duration;

use http::StatusCode;

use crate::object::{Text, Value};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(super) enum Failure {
    /// `reason` is empty if the reply was no Status, and so may not be the API server's.
    #[error("{message}")]
    Refused { code: StatusCode, reason: Text, message: String },
    #[error("{0}")]
    Transport(String),
    #[error("no answer within {0:?}")]
    TimedOut(Duration),
    #[error("the reply is too large")]
    TooLarge,
    #[error("the reply cannot be read: {0}")]
    Malformed(String),
    #[error("too many requests are waiting for the API server")]
    Overloaded,
}

impl Failure {
    pub(super) fn refused(code: StatusCode, status: &Value) -> Self {
        let message = status["message"].as_str().map_or_else(|| code.to_string(), str::to_owned);
        Self::Refused { code, reason: status["reason"].to_text(), message }
    }

    /// The innermost cause, such as "Connection refused", is the one that helps.
    pub(super) fn transport(error: &(dyn Error + 'static)) -> Self {
        let innermost = successors(Some(error), |&error| error.source()).last().unwrap_or(error);
        Self::Transport(innermost.to_string())
    }

    /// The parser's own message may quote the reply, which may be a Secret.
    pub(super) fn malformed(error: serde_json::Error) -> Self {
        Self::Malformed(format!("unexpected content at line {}, column {}", error.line(), error.column()))
    }

    pub(super) fn has_code(&self, wanted: StatusCode) -> bool {
        matches!(self, Self::Refused { code, .. } if *code == wanted)
    }

    pub(super) fn has_reason(&self, wanted: &str) -> bool {
        matches!(self, Self::Refused { reason, .. } if reason == wanted)
    }

    /// Whether the API server is out of reach, or a proxy or the server itself says that it is not up.
    pub(super) fn is_outage(&self) -> bool {
        match self {
            Self::Refused { code, .. } => matches!(code.as_u16(), 502..=504),
            Self::Transport(_) | Self::TimedOut(_) => true,
            Self::TooLarge | Self::Malformed(_) | Self::Overloaded => false,
        }
    }

    /// One of a few words, for a metric.
    pub(super) fn label(&self) -> &'static str {
        match self {
            Self::Refused { code, .. } => match *code {
                StatusCode::UNAUTHORIZED => "unauthorized",
                StatusCode::FORBIDDEN => "forbidden",
                StatusCode::NOT_FOUND => "not_found",
                StatusCode::CONFLICT => "conflict",
                StatusCode::GONE => "gone",
                _ => "refused",
            },
            Self::Transport(_) => "unreachable",
            Self::TimedOut(_) => "timeout",
            Self::TooLarge | Self::Malformed(_) => "malformed",
            Self::Overloaded => "overloaded",
        }
    }

    /// Says what admitd was doing, and for a missing permission which one to grant.
    pub(super) fn explain(&self, verb: &str, resource: &str) -> String {
        if self.has_code(StatusCode::FORBIDDEN) {
            format!("admitd needs permission to {verb} {resource}: {self}")
        } else {
            format!("cannot {verb} {resource}: {self}")
        }
    }
}

pub(super) async fn within<T>(
    limit: Duration,
    work: impl Future<Output = Result<T, Failure>>,
) -> Result<T, Failure> {
    tokio::time::timeout(limit, work).await.unwrap_or(Err(Failure::TimedOut(limit)))
}
