//! The ways in which a call gets no successful reply.

use std::error::Error;
use std::io::{self, ErrorKind};
use std::iter::successors;
use std::time::Duration;

use http::StatusCode;
use tower::BoxError;

/// Room for a patch that replaces an object of the largest size, in base64.
pub(super) const MAX_REPLY_BYTES: usize = 8 * 1024 * 1024;

/// The text never has the body of a reply, which can repeat a Secret.
#[derive(Debug, thiserror::Error)]
pub(crate) enum CallError {
    #[error("no complete reply within {}s", .0.as_secs())]
    Timeout(Duration),
    #[error("{cause}")]
    Transport { cause: String, reset: bool },
    #[error("the reply has status {}{}", .0, if .0.is_redirection() { ", and redirects are not followed" } else { "" })]
    Status(StatusCode),
    #[error("the reply is longer than {MAX_REPLY_BYTES} bytes")]
    TooLong,
}

impl CallError {
    pub(super) fn transport(error: impl Into<BoxError>) -> Self {
        let error = error.into();
        let chain = || successors(Some(&*error as &(dyn Error + 'static)), |&error| error.source());
        // The outermost error only says that it is the client's.
        let telling = chain()
            .filter(|error| !error.is::<hyper_util::client::legacy::Error>() || error.source().is_none());
        let mut io_errors = chain().filter_map(|error| error.downcast_ref::<io::Error>());
        Self::Transport {
            cause: telling.map(ToString::to_string).collect::<Vec<_>>().join(": "),
            reset: io_errors.any(|error| error.kind() == ErrorKind::ConnectionReset),
        }
    }

    /// The status code that metrics give it.
    pub(crate) fn code(&self) -> i32 {
        if let Self::Status(status) = self { status.as_u16().into() } else { 503 }
    }

    /// Whether the server itself gave no answer. An error that one odd object can provoke, such as status 500,
    /// must not switch a webhook off for everybody.
    pub(crate) fn means_down(&self) -> bool {
        match self {
            Self::Timeout(_) | Self::Transport { .. } => true,
            Self::Status(status) => matches!(status.as_u16(), 502..=504),
            Self::TooLong => false,
        }
    }

    /// Whether Kubernetes would ask an image policy backend again.
    pub(crate) fn is_transient(&self) -> bool {
        match self {
            Self::Transport { reset, .. } => *reset,
            // client-go takes a server error that it has no name for as an internal one.
            Self::Status(status) => matches!(status.as_u16(), 429 | 500..=502 | 504..),
            Self::Timeout(_) | Self::TooLong => false,
        }
    }
}
