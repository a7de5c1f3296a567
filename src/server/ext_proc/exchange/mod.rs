//! One HTTP request on its way through the proxy: each message takes it to its next stage, and gets its replies.

mod relay;
mod upload;

use std::mem;
use std::sync::Arc;

use envoy_types::pb::envoy::config::core::v3::HeaderValue;
use envoy_types::pb::envoy::service::ext_proc::v3::processing_request::Request as Message;
use envoy_types::pb::envoy::service::ext_proc::v3::{HttpHeaders, ProcessingRequest, ProcessingResponse};
use tokio::time::Instant;

use self::upload::Upload;
use super::judge::{AuthorizedRequest, Verdict};
use super::modes::BodyModes;
use super::receipts::Forwarded;
use super::request::{Action, Reading, value_of};
use super::{Gateway, deadline, reply, within};
use crate::admission::Status;
use crate::server::limits::Shed;

pub(super) type Replies = Vec<ProcessingResponse>;
type Transition = (Replies, Stage);

pub(super) struct Exchange {
    gateway: Arc<Gateway>,
    modes: BodyModes,
    stage: Stage,
    /// Whether the request goes on as it came. It may be a watch or a session, which lasts.
    passed: bool,
    /// Whether it has a body, which then goes on whatever it holds.
    relays_request: bool,
}

enum Stage {
    AwaitingHeaders {
        since: Instant,
    },
    AwaitingBody(Box<Upload>),
    /// The request has gone on. `pinned` says that admitd added a precondition.
    AwaitingResponse {
        warnings: Vec<String>,
        pinned: bool,
        receipts: Forwarded,
    },
    /// Nothing is left to decide, but the proxy may still show bodies.
    Relaying,
    /// The proxy is to end the stream.
    Refused {
        since: Instant,
    },
    /// The proxy can do without admitd from here on.
    Finished,
}

impl Exchange {
    pub(super) fn new(gateway: Arc<Gateway>) -> Self {
        let stage = Stage::AwaitingHeaders { since: Instant::now() };
        Self { gateway, modes: BodyModes::default(), stage, passed: false, relays_request: false }
    }

    pub(super) fn is_undecided(&self) -> bool {
        matches!(self.stage, Stage::AwaitingHeaders { .. } | Stage::AwaitingBody(_))
    }

    pub(super) fn is_finished(&self) -> bool {
        matches!(self.stage, Stage::Finished)
    }

    pub(super) fn is_only_relaying(&self) -> bool {
        self.passed || matches!(self.stage, Stage::Relaying)
    }

    /// Since when the next message has been due. None is while the API works, or streams.
    pub(super) fn waiting_since(&self) -> Option<Instant> {
        match &self.stage {
            Stage::AwaitingHeaders { since } | Stage::Refused { since } => Some(*since),
            Stage::AwaitingBody(upload) => Some(upload.since),
            Stage::AwaitingResponse { .. } | Stage::Relaying | Stage::Finished => None,
        }
    }

    /// The next message is overdue. A caller whose upload has stalled is told so.
    pub(super) fn time_out(&mut self, cause: Shed) -> tonic::Result<Replies> {
        let Stage::AwaitingBody(_) = self.stage else { return Err(cause.into()) };
        let (replies, next) = self.refuse(Status::new(408, "Timeout", cause.to_string()), &[]);
        self.stage = next;
        Ok(replies)
    }

    pub(super) async fn answer(&mut self, mut message: ProcessingRequest) -> tonic::Result<Replies> {
        if message.observability_mode {
            return Err(tonic::Status::failed_precondition("observability_mode ignores admitd's decisions"));
        }
        if let Some(config) = message.protocol_config {
            self.modes = config.into();
        }
        let stage = mem::replace(&mut self.stage, Stage::Refused { since: Instant::now() });
        let (replies, next) = match (stage, message.request.take().ok_or_else(out_of_order)?) {
            (Stage::AwaitingHeaders { .. }, Message::RequestHeaders(head)) => {
                self.begin(head, &message).await.unwrap_or_else(|status| self.refuse(status, &[]))
            }
            (Stage::AwaitingBody(upload), message) => self.continue_upload(upload, message).await?,
            // Envoy has refused the request itself, as it does one with a bad token.
            (Stage::AwaitingHeaders { .. }, Message::ResponseHeaders(head)) if status_of(&head) >= 400 => {
                (vec![reply::amend_response(&[], false)], Stage::Relaying)
            }
            (Stage::AwaitingResponse { warnings, pinned, receipts }, Message::ResponseHeaders(head)) => {
                receipts.settle(self.gateway.engine(), status_of(&head)).await;
                let resend = pinned && self.gateway.is_failed_precondition(status_of(&head));
                (vec![reply::amend_response(&warnings, resend)], self.stage_after(&head))
            }
            (stage @ (Stage::AwaitingResponse { .. } | Stage::Relaying), message) => {
                (self.relay(message)?, stage)
            }
            // The rest of an upload may be on its way.
            (stage @ Stage::Refused { .. }, _) if self.modes.request_is_duplex() => (Vec::new(), stage),
            _ => return Err(out_of_order()),
        };
        self.stage = next;
        Ok(replies)
    }

    async fn begin(&mut self, head: HttpHeaders, first: &ProcessingRequest) -> Result<Transition, Status> {
        let request = match self.gateway.read(headers_of(&head))? {
            Reading::Judged(request) => *request,
            Reading::Passes { target } => {
                self.gateway.count("passed", 1);
                return Ok(self.pass(&head, target, Vec::new()));
            }
        };
        self.modes.check_can_judge()?;
        let deadline = deadline();
        let user = within(deadline, self.gateway.identify(&request, first)).await?;
        if request.action == Action::Connect {
            let authorized = AuthorizedRequest::new(&self.gateway, request, user, deadline);
            let Verdict { outcome, warnings } = authorized.judge_connect().await;
            if let Err(status) = outcome {
                return Ok(self.refuse(status, &warnings));
            }
            self.gateway.count("admitted", 1);
            return Ok(self.pass(&head, None, warnings));
        }
        self.begin_upload(request, user, head.end_of_stream, deadline).await
    }

    fn refuse(&self, status: Status, warnings: &[String]) -> Transition {
        self.gateway.count("refused", 1);
        tracing::debug!(code = status.code, "refused a request from Envoy");
        (
            vec![reply::refuse(status, warnings, self.gateway.error_format())],
            Stage::Refused { since: Instant::now() },
        )
    }
}

fn headers_of(head: &HttpHeaders) -> &[HeaderValue] {
    head.headers.as_ref().map_or(&[], |map| &map.headers)
}

/// Zero if the response has none.
fn status_of(response: &HttpHeaders) -> u16 {
    let status = headers_of(response).iter().find(|header| header.key == ":status");
    status.and_then(|header| str::from_utf8(value_of(header)).ok()?.parse().ok()).unwrap_or_default()
}

fn out_of_order() -> tonic::Status {
    tonic::Status::failed_precondition(
        "a message out of turn: admitd needs request_header_mode SEND, and request_body_mode BUFFERED or \
         FULL_DUPLEX_STREAMED",
    )
}
