//! One HTTP request's gRPC stream: how long it may wait for the proxy, and how it ends.
//!
//! Envoy admits a request whose stream ends with OK, so every end before a decision is an error.

use std::sync::Arc;

use envoy_types::pb::envoy::service::ext_proc::v3::external_processor_server::ExternalProcessor;
use envoy_types::pb::envoy::service::ext_proc::v3::{ProcessingRequest, ProcessingResponse};
use futures::stream::{BoxStream, iter, try_unfold};
use futures::{StreamExt, TryStreamExt};
use prost::Message;
use tokio::time::timeout_at;
use tonic::Streaming;

use super::Gateway;
use super::exchange::{Exchange, Replies};
use crate::server::grpc::is_compressed;
use crate::server::limits::{Permit, Shed};

pub(in crate::server) struct Processor(pub(super) Arc<Gateway>);

#[tonic::async_trait]
impl ExternalProcessor for Processor {
    type ProcessStream = BoxStream<'static, tonic::Result<ProcessingResponse>>;

    async fn process(
        &self,
        call: tonic::Request<Streaming<ProcessingRequest>>,
    ) -> tonic::Result<tonic::Response<Self::ProcessStream>> {
        let permit = Permit::of(call.extensions()).cloned();
        let stream = Stream {
            exchange: Exchange::new(self.0.clone()),
            permit: permit.ok_or_else(|| tonic::Status::internal("the call is outside the limits"))?,
            inflated_bytes: is_compressed(call.metadata().as_ref()).then_some(0),
            messages: call.into_inner(),
        };
        let batches = try_unfold(stream, |mut stream| async move {
            let replies = stream.next_replies().await?;
            tonic::Result::<_>::Ok(replies.map(|replies| (iter(replies).map(tonic::Result::<_>::Ok), stream)))
        });
        Ok(tonic::Response::new(batches.try_flatten().boxed()))
    }
}

struct Stream {
    exchange: Exchange,
    messages: Streaming<ProcessingRequest>,
    permit: Arc<Permit>,
    /// The size of a compressed stream's messages so far, which the limits cannot see.
    inflated_bytes: Option<usize>,
}

impl Stream {
    /// Nothing ends the stream with OK.
    async fn next_replies(&mut self) -> tonic::Result<Option<Replies>> {
        if self.exchange.is_finished() {
            return Ok(None);
        }
        let received = match self.exchange.waiting_since() {
            Some(since) => timeout_at(since + self.permit.read_timeout(), self.messages.message()).await,
            None => Ok(self.messages.message().await),
        };
        let Ok(message) = received else {
            let shed = self.permit.cut_off(Shed::SlowClient);
            return self.exchange.time_out(shed).map(Some);
        };
        let Some(message) = message? else {
            if self.exchange.is_undecided() {
                return Err(tonic::Status::aborted("nothing was decided"));
            }
            return Ok(None);
        };
        if let Some(bytes) = &mut self.inflated_bytes {
            *bytes += message.encoded_len();
            self.permit.make_room(*bytes)?;
        }
        let replies = self.exchange.answer(message).await?;
        if self.exchange.is_only_relaying() {
            self.permit.release();
        }
        Ok(Some(replies))
    }
}
