//! The answer to a call that is not taken on. It is never a decision, and it invites another try.

use axum::body::Body;
use axum::response::IntoResponse;
use http::{Response, StatusCode, header};

/// The limit that a call or connection met.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Shed {
    #[error("overloaded: too many calls in flight (--max-calls-in-flight)")]
    Calls,
    #[error("overloaded: too many large requests in flight (--max-queued-mebibytes)")]
    Bytes,
    #[error("overloaded: too many connections (--max-connections)")]
    Connections,
    #[error("overloaded: the call spent half of its time waiting to start")]
    Waited,
    #[error("the request arrived too slowly (--read-timeout)")]
    SlowClient,
}

impl Shed {
    pub(super) const ALL: [Self; 5] =
        [Self::Calls, Self::Bytes, Self::Connections, Self::Waited, Self::SlowClient];

    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Calls => "calls",
            Self::Bytes => "bytes",
            Self::Connections => "connections",
            Self::Waited => "waited",
            Self::SlowClient => "slow_client",
        }
    }

    pub(super) fn response(self, grpc: bool) -> Response<Body> {
        match (grpc, self) {
            (true, _) => tonic::Status::from(self).into_http(),
            (false, Self::SlowClient) => (StatusCode::REQUEST_TIMEOUT, self.to_string()).into_response(),
            (false, _) => (StatusCode::TOO_MANY_REQUESTS, [(header::RETRY_AFTER, "1")], self.to_string())
                .into_response(),
        }
    }
}

impl From<Shed> for tonic::Status {
    fn from(reason: Shed) -> Self {
        Self::unavailable(reason.to_string())
    }
}
