//! One HTTP request on its way through the proxy: each message takes it to its next stage, and gets its replies.

use std::mem;
use std::sync::Arc;

use envoy_types::pb::envoy::service::ext_proc::v3::processing_request::Request as Message;
use envoy_types::pb::envoy::service::ext_proc::v3::{HttpHeaders, ProcessingRequest, ProcessingResponse};
use tokio::time::Instant;

use super::Gateway;
use super::judge::Case;
use super::modes::BodyModes;
use super::reply::{self, BodyEnd};
use super::request::{Action, Request, check_announced, check_size, value_of};
use crate::admission::Status;
use crate::object::UserInfo;
use crate::server::limits::Shed;
use crate::server::refusal::too_large;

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

/// A write whose caller is known, and may make it.
struct Upload {
    request: Request,
    user: UserInfo,
    body: Vec<u8>,
    since: Instant,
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
            (Stage::AwaitingResponse { warnings, pinned }, Message::ResponseHeaders(head)) => {
                let resend = pinned && matches!(status_of(&head), 409 | 412);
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
        let request = Request::read(&head.headers.unwrap_or_default().headers)?;
        let Some(request) = request.filter(|request| self.gateway.has_work(request)) else {
            self.gateway.count("passed", 1);
            return Ok(self.pass(head.end_of_stream, Vec::new()));
        };
        self.modes.check_can_judge()?;
        let deadline = super::deadline();
        let user = super::within(deadline, self.gateway.identify(&request, first)).await?;
        if request.action == Action::Connect {
            let mut case = Case::new(&self.gateway, request, user, deadline);
            let outcome = super::within(case.deadline(), case.connect()).await;
            let warnings = case.into_warnings();
            if let Err(status) = outcome {
                return Ok(self.refuse(status, &warnings));
            }
            self.gateway.count("admitted", 1);
            return Ok(self.pass(head.end_of_stream, warnings));
        }
        check_announced(&request.headers)?;
        let upload = Upload { request, user, body: Vec::new(), since: Instant::now() };
        if head.end_of_stream {
            return Ok(self.judge(upload, BodyEnd::Headers, deadline).await);
        }
        // In full duplex the body comes unasked, and the request stays where it is until its headers are answered.
        let replies = if self.modes.request_is_duplex() { Vec::new() } else { vec![reply::await_body()] };
        Ok((replies, Stage::AwaitingBody(Box::new(upload))))
    }

    /// Lets the request go on as it is. Envoy before 1.37 would keep the stream open for as long as a watch lasts.
    fn pass(&mut self, has_ended: bool, warnings: Vec<String>) -> Transition {
        let wants_response = !warnings.is_empty() || self.modes.are_fixed();
        let replies = vec![reply::pass(self.modes, wants_response)];
        if !wants_response {
            return (replies, Stage::Finished);
        }
        self.passed = true;
        self.relays_request = !has_ended;
        (replies, Stage::AwaitingResponse { warnings, pinned: false })
    }

    async fn continue_upload(&self, mut upload: Box<Upload>, message: Message) -> tonic::Result<Transition> {
        let duplex = self.modes.request_is_duplex();
        let end = match message {
            // With trailers to come, the one buffered body does not end the stream.
            Message::RequestBody(whole) if !duplex => {
                upload.body = whole.body;
                BodyEnd::Buffer
            }
            Message::RequestBody(chunk) => {
                if let Err(status) = check_size(upload.body.len() + chunk.body.len()) {
                    return Ok(self.refuse(status, &[]));
                }
                upload.body.extend(chunk.body);
                if !chunk.end_of_stream {
                    return Ok((Vec::new(), Stage::AwaitingBody(upload)));
                }
                BodyEnd::LastChunk
            }
            Message::RequestTrailers(_) if duplex => BodyEnd::Trailers,
            Message::RequestTrailers(_) => {
                return Ok(
                    self.refuse(Status::bad_request("a write cannot have trailers without a body"), &[])
                );
            }
            // Envoy has given up on the upload, and shows admitd its own answer.
            Message::ResponseHeaders(head) if status_of(&head) == 413 => {
                let cause = "the body does not fit in Envoy's buffer (per_connection_buffer_limit_bytes)";
                return Ok(self.refuse(too_large(cause), &[]));
            }
            Message::ResponseHeaders(head) if status_of(&head) >= 400 => {
                self.gateway.count("refused", 1);
                return Ok((vec![reply::amend_response(&[], false)], Stage::Relaying));
            }
            _ => return Err(out_of_order()),
        };
        Ok(self.judge(*upload, end, super::deadline()).await)
    }

    async fn judge(
        &self,
        Upload { request, user, body, .. }: Upload,
        end: BodyEnd,
        deadline: Instant,
    ) -> Transition {
        let mut case = Case::new(&self.gateway, request, user, deadline);
        let outcome = super::within(case.deadline(), case.write(&body)).await;
        let warnings = case.into_warnings();
        match outcome {
            Ok(forward) => {
                self.gateway.count("admitted", 1);
                let pinned = forward.pinned;
                (reply::forward(forward, body, end), Stage::AwaitingResponse { warnings, pinned })
            }
            Err(status) => self.refuse(status, &warnings),
        }
    }

    fn refuse(&self, status: Status, warnings: &[String]) -> Transition {
        self.gateway.count("refused", 1);
        tracing::debug!(code = status.code, reason = %status.reason, "refused a request from Envoy");
        (vec![reply::refuse(status, warnings)], Stage::Refused { since: Instant::now() })
    }

    /// To end the stream while a body passes through it would lose what is on its way.
    fn stage_after(&self, response: &HttpHeaders) -> Stage {
        let request_passes_through = self.relays_request && self.modes.request_is_duplex();
        let response_passes_through = self.modes.shows_response_body() && !response.end_of_stream;
        if request_passes_through || response_passes_through { Stage::Relaying } else { Stage::Finished }
    }

    /// Lets a body or trailers go on unchanged.
    fn relay(&self, message: Message) -> tonic::Result<Replies> {
        let reply = match message {
            Message::RequestBody(chunk) if self.relays_request => {
                reply::relay_request_body(chunk, self.modes)
            }
            // Envoy may show the last chunk twice. What admitd does not send back goes nowhere.
            Message::RequestBody(_) if self.modes.request_is_duplex() => return Ok(Vec::new()),
            Message::RequestTrailers(_) => reply::request_trailers(),
            Message::ResponseBody(chunk) => reply::relay_response_body(chunk, self.modes),
            Message::ResponseTrailers(_) => reply::response_trailers(),
            Message::RequestHeaders(_) | Message::RequestBody(_) | Message::ResponseHeaders(_) => {
                return Err(out_of_order());
            }
        };
        Ok(vec![reply])
    }
}

/// Zero if the response has none.
fn status_of(response: &HttpHeaders) -> u16 {
    let status = response.headers.iter().flat_map(|map| &map.headers).find(|header| header.key == ":status");
    status.and_then(|header| str::from_utf8(value_of(header)).ok()?.parse().ok()).unwrap_or_default()
}

fn out_of_order() -> tonic::Status {
    tonic::Status::failed_precondition(
        "a message out of turn: admitd needs request_header_mode SEND, and request_body_mode BUFFERED or \
         FULL_DUPLEX_STREAMED",
    )
}
