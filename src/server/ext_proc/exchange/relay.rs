//! What goes through unchanged: a request that has passed, and every response's body.

use envoy_types::pb::envoy::service::ext_proc::v3::HttpHeaders;
use envoy_types::pb::envoy::service::ext_proc::v3::processing_request::Request as Message;

use super::{Exchange, Replies, Stage, Transition, headers_of, out_of_order};
use crate::server::ext_proc::reply;

impl Exchange {
    /// Lets the request go on as it is. Envoy 1.36 would keep the stream open for as long as a watch lasts.
    pub(super) fn pass(
        &mut self,
        head: &HttpHeaders,
        target: Option<Vec<u8>>,
        warnings: Vec<String>,
    ) -> Transition {
        // Envoy takes what follows an upgrade for a body, and garbles it in full duplex. None of it has come yet,
        // since the client waits for the 101, so this is the one moment to leave.
        let opens_tunnel =
            !head.end_of_stream && headers_of(head).iter().any(|header| header.key == "upgrade");
        let wants_response = if self.modes.are_fixed() { !opens_tunnel } else { !warnings.is_empty() };
        let replies = vec![reply::pass(self.modes, target, wants_response)];
        if !wants_response {
            return (replies, Stage::Finished);
        }
        self.passed = true;
        self.relays_request = !head.end_of_stream;
        (replies, Stage::AwaitingResponse { warnings, pinned: false, receipts: Default::default() })
    }

    /// To end the stream while a body passes through it would lose what is on its way.
    pub(super) fn stage_after(&self, response: &HttpHeaders) -> Stage {
        let request_passes_through = self.relays_request && self.modes.request_is_duplex();
        let response_passes_through = self.modes.shows_response_body() && !response.end_of_stream;
        if request_passes_through || response_passes_through { Stage::Relaying } else { Stage::Finished }
    }

    /// Lets a body or trailers go on unchanged.
    pub(super) fn relay(&self, message: Message) -> tonic::Result<Replies> {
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
