//! Why a webhook does not pass a request.

use std::fmt::Display;

use crate::admission::Status;

#[derive(Debug)]
pub(super) enum Failure {
    /// There is no usable reply, and the failure policy decides. The code is for metrics.
    Call { code: i32, cause: String, quotes_reply: bool },
    /// The webhook said no.
    Denied(Box<Status>),
    /// No failure policy covers it, as with a patch that does not apply.
    Refused(Box<Status>),
}

impl Failure {
    pub(super) fn call(code: i32, cause: impl Display) -> Self {
        Self::Call { code, cause: cause.to_string(), quotes_reply: false }
    }

    /// A failed call whose cause may repeat what the webhook wrote.
    pub(super) fn bad_reply(code: i32, cause: impl Display) -> Self {
        Self::Call { code, cause: cause.to_string(), quotes_reply: true }
    }

    pub(super) fn internal(cause: impl Display) -> Self {
        Self::Refused(Status::internal(cause).into())
    }
}
