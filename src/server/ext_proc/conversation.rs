//! One HTTP request's gRPC stream: a stage and a message in, a reply and the next stage out.
//!
//! Envoy admits a request whose stream ends with OK, so every end before a decision is an error.

use std::sync::Arc;
use std::time::Duration;

use envoy_types::pb::envoy::extensions::filters::http::ext_proc::v3::processing_mode::BodySendMode;
use envoy_types::pb::envoy::service::ext_proc::v3::external_processor_server::ExternalProcessor;
use envoy_types::pb::envoy::service::ext_proc::v3::processing_request::Request as Message;
use envoy_types::pb::envoy::service::ext_proc::v3::processing_response::Response;
use envoy_types::pb::envoy::service::ext_proc::v3::{HttpHeaders, ProcessingRequest, ProcessingResponse};
use futures::StreamExt;
use futures::stream::{BoxStream, try_unfold};
use tokio::time::{Instant, timeout_at};
use tonic::Streaming;

use super::judge::{Case, Forward};
use super::request::{Action, Request, check_announced, value_of};
use super::{Gateway, reply};
use crate::admission::{Status, Undecided};
use crate::object::UserInfo;

/// How long one reply may take, as for a write in kube-apiserver. Envoy's `message_timeout` should be longer.
const TIMEOUT: Duration = Duration::from_secs(34);

pub(in crate::server) struct Processor(pub(super) Arc<Gateway>);

#[tonic::async_trait]
impl ExternalProcessor for Processor {
    type ProcessStream = BoxStream<'static, tonic::Result<ProcessingResponse>>;

    async fn process(
        &self,
        call: tonic::Request<Streaming<ProcessingRequest>>,
    ) -> tonic::Result<tonic::Response<Self::ProcessStream>> {
        let start = (self.0.clone(), call.into_inner(), Stage::Start);
        let replies = try_unfold(start, |(gateway, mut messages, stage)| async move {
            let Some(message) = messages.message().await? else {
                return match stage {
                    Stage::Start | Stage::AwaitingBody(_) => {
                        Err(tonic::Status::aborted("nothing was decided"))
                    }
                    _ => Ok(None),
                };
            };
            let (reply, next) = gateway.answer(stage, message).await?;
            Ok(Some((reply, (gateway, messages, next))))
        });
        Ok(tonic::Response::new(replies.boxed()))
    }
}

enum Stage {
    Start,
    /// The caller is known, and may make the request.
    AwaitingBody(Box<(Request, UserInfo)>),
    /// It goes on as it came, whatever its body holds.
    Streaming {
        warnings: Vec<String>,
    },
    /// It goes on with the body that was judged. `pinned` says that admitd added a precondition.
    Forwarded {
        warnings: Vec<String>,
        pinned: bool,
    },
    Refused,
}

type Turn = (ProcessingResponse, Stage);

impl Gateway {
    async fn answer(&self, stage: Stage, mut message: ProcessingRequest) -> tonic::Result<Turn> {
        if message.observability_mode {
            return Err(tonic::Status::failed_precondition("observability_mode ignores admitd's decisions"));
        }
        let deadline = Instant::now() + TIMEOUT;
        Ok(match (stage, message.request.take()) {
            (Stage::Start, Some(Message::RequestHeaders(head))) => {
                self.begin(head, &message, deadline).await.unwrap_or_else(|status| self.refuse(status, &[]))
            }
            // Envoy has refused the request itself, as it does one with a bad token.
            (Stage::Start, Some(Message::ResponseHeaders(head))) if status_of(&head) >= 400 => {
                (reply::amend_response(&[], false), Stage::Streaming { warnings: Vec::new() })
            }
            // With trailers to come, the one buffered body does not end the stream.
            (Stage::AwaitingBody(asked), Some(Message::RequestBody(body))) => {
                let (request, user) = *asked;
                self.judge(Case::new(self, request, user, deadline), &body.body, reply::forward_at_body).await
            }
            (Stage::AwaitingBody(_), Some(Message::RequestTrailers(_))) => {
                self.refuse(Status::bad_request("a write cannot have trailers without a body"), &[])
            }
            (Stage::Streaming { warnings }, Some(Message::ResponseHeaders(_))) => {
                (reply::amend_response(&warnings, false), Stage::Streaming { warnings: Vec::new() })
            }
            (Stage::Forwarded { warnings, pinned }, Some(Message::ResponseHeaders(head))) => {
                let resend = pinned && matches!(status_of(&head), 409 | 412);
                (reply::amend_response(&warnings, resend), Stage::Streaming { warnings: Vec::new() })
            }
            (stage @ Stage::Streaming { .. }, Some(Message::RequestBody(_))) => {
                (reply::plain(Response::RequestBody(Default::default())), stage)
            }
            (stage @ (Stage::Streaming { .. } | Stage::Forwarded { .. }), Some(message)) => {
                (reply::plain(unchanged(&message).ok_or_else(out_of_turn)?), stage)
            }
            _ => return Err(out_of_turn()),
        })
    }

    async fn begin(
        &self,
        head: HttpHeaders,
        first: &ProcessingRequest,
        deadline: Instant,
    ) -> Result<Turn, Status> {
        let request = Request::read(&head.headers.unwrap_or_default().headers)?;
        let Some(request) = request.filter(|request| self.has_work(request)) else {
            self.count("passed", 1);
            return Ok((reply::stream_on(false), Stage::Streaming { warnings: Vec::new() }));
        };
        if first.protocol_config.is_some_and(|config| config.request_body_mode() != BodySendMode::Buffered) {
            return Err(Status::internal("Envoy's ext_proc filter must have request_body_mode: BUFFERED"));
        }
        let user = in_time(deadline, self.identify(&request, first)).await?;
        if request.action == Action::Connect {
            let mut case = Case::new(self, request, user, deadline);
            let verdict = in_time(deadline, case.connect()).await;
            let warnings = case.into_warnings();
            if let Err(status) = verdict {
                return Ok(self.refuse(status, &warnings));
            }
            self.count("admitted", 1);
            return Ok((reply::stream_on(!warnings.is_empty()), Stage::Streaming { warnings }));
        }
        check_announced(&request.headers)?;
        if head.end_of_stream {
            return Ok(self
                .judge(Case::new(self, request, user, deadline), &[], reply::forward_at_headers)
                .await);
        }
        Ok((reply::await_body(), Stage::AwaitingBody(Box::new((request, user)))))
    }

    /// While the state loads, nobody knows that there is none.
    fn has_work(&self, request: &Request) -> bool {
        request.operations().iter().any(|operation| {
            let answer =
                self.engine().handles(*operation, Some(&request.path.resource), &request.path.subresource);
            answer.map_or(true, |handles| handles.mutates || handles.validates)
        })
    }

    async fn judge(&self, mut case: Case<'_>, body: &[u8], admit: fn(Forward) -> ProcessingResponse) -> Turn {
        let verdict = in_time(case.deadline(), case.write(body)).await;
        let warnings = case.into_warnings();
        match verdict {
            Ok(forward) => {
                self.count("admitted", 1);
                let pinned = forward.pinned;
                (admit(forward), Stage::Forwarded { warnings, pinned })
            }
            Err(status) => self.refuse(status, &warnings),
        }
    }

    fn refuse(&self, status: Status, warnings: &[String]) -> Turn {
        self.count("refused", 1);
        tracing::debug!(code = status.code, reason = %status.reason, "refused a request from Envoy");
        (reply::refuse(status, warnings), Stage::Refused)
    }
}

async fn in_time<T>(deadline: Instant, work: impl Future<Output = Result<T, Status>>) -> Result<T, Status> {
    timeout_at(deadline, work).await.unwrap_or_else(|_| Err(Undecided::DeadlineExceeded.into()))
}

/// Zero if the response has none.
fn status_of(response: &HttpHeaders) -> u16 {
    let status = response.headers.iter().flat_map(|map| &map.headers).find(|header| header.key == ":status");
    status.and_then(|header| str::from_utf8(value_of(header)).ok()?.parse().ok()).unwrap_or_default()
}

/// The reply to a message that admitd has no use for, if that may come after a decision.
fn unchanged(message: &Message) -> Option<Response> {
    match message {
        Message::RequestTrailers(_) => Some(Response::RequestTrailers(Default::default())),
        Message::ResponseBody(_) => Some(Response::ResponseBody(Default::default())),
        Message::ResponseTrailers(_) => Some(Response::ResponseTrailers(Default::default())),
        Message::RequestHeaders(_) | Message::RequestBody(_) | Message::ResponseHeaders(_) => None,
    }
}

fn out_of_turn() -> tonic::Status {
    tonic::Status::failed_precondition(
        "a message out of turn: admitd needs request_header_mode SEND and request_body_mode BUFFERED",
    )
}
