//! A write, from its headers until its whole body has been judged.

use envoy_types::pb::envoy::service::ext_proc::v3::processing_request::Request as Message;
use tokio::time::Instant;

use super::{Exchange, Stage, Transition, out_of_order, status_of};
use crate::admission::Status;
use crate::object::UserInfo;
use crate::server::ext_proc::deadline;
use crate::server::ext_proc::judge::{AuthorizedRequest, Verdict};
use crate::server::ext_proc::reply::{self, BodyEnd};
use crate::server::ext_proc::request::{Request, check_announced, check_size};
use crate::server::refusal::too_large;

/// A write whose caller is known, and may make it.
pub(super) struct Upload {
    request: Request,
    user: UserInfo,
    body: Vec<u8>,
    pub(super) since: Instant,
}

impl Exchange {
    pub(super) async fn begin_upload(
        &self,
        request: Request,
        user: UserInfo,
        has_ended: bool,
        deadline: Instant,
    ) -> Result<Transition, Status> {
        check_announced(&request.headers)?;
        let upload = Upload { request, user, body: Vec::new(), since: Instant::now() };
        if has_ended {
            return Ok(self.judge(upload, BodyEnd::Headers, deadline).await);
        }
        // In full duplex the body comes unasked, and the request stays where it is until its headers are answered.
        let replies = if self.modes.request_is_duplex() { Vec::new() } else { vec![reply::await_body()] };
        Ok((replies, Stage::AwaitingBody(Box::new(upload))))
    }

    pub(super) async fn continue_upload(
        &self,
        mut upload: Box<Upload>,
        message: Message,
    ) -> tonic::Result<Transition> {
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
        Ok(self.judge(*upload, end, deadline()).await)
    }

    async fn judge(
        &self,
        Upload { request, user, body, .. }: Upload,
        end: BodyEnd,
        deadline: Instant,
    ) -> Transition {
        let authorized = AuthorizedRequest::new(&self.gateway, request, user, deadline);
        let Verdict { outcome, warnings } = authorized.judge_write(&body).await;
        match outcome {
            Ok((forward, receipts)) => {
                self.gateway.count("admitted", 1);
                let pinned = forward.pinned;
                (reply::forward(forward, body, end), Stage::AwaitingResponse { warnings, pinned, receipts })
            }
            Err(status) => self.refuse(status, &warnings),
        }
    }
}
