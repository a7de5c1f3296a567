//! A Review that stays in flight for as long as its message is held back.

use std::convert::Infallible;

use bytes::Bytes;
use http_body_util::{BodyExt, StreamBody};
use hyper::body::Frame;
use prost::Message;
use tokio::sync::mpsc::{Sender, channel};
use tokio::task::JoinHandle;
use tokio_stream::wrappers::ReceiverStream;
use tonic::body::Body;
use tonic::transport::Channel;
use tower::ServiceExt;

use super::proto;

pub struct HeldCall {
    rest: Bytes,
    frames: Sender<Result<Frame<Bytes>, Infallible>>,
    call: JoinHandle<Result<http::Response<Body>, tonic::transport::Error>>,
}

impl HeldCall {
    /// Returns once the message's length is on its way.
    pub async fn begin(connection: Channel, attributes: proto::Attributes) -> Self {
        let message = proto::ReviewRequest { attributes: Some(attributes), reply: None }.encode_to_vec();
        let header = [&[0][..], &u32::try_from(message.len()).unwrap().to_be_bytes()].concat();
        let (frames, body) = channel(1);
        let request = http::Request::post("/admitd.v1.AdmissionService/Review")
            .header("content-type", "application/grpc")
            .body(Body::new(StreamBody::new(ReceiverStream::new(body))));
        let call = tokio::spawn(connection.oneshot(request.unwrap()));
        frames.send(Ok(Frame::data(header.into()))).await.unwrap();
        drop(frames.reserve().await);
        Self { rest: message.into(), frames, call }
    }

    /// Sends the message, and reads the decision.
    pub async fn finish(self) -> proto::Decision {
        self.frames.send(Ok(Frame::data(self.rest))).await.unwrap();
        drop(self.frames);
        let reply = self.call.await.unwrap().unwrap().into_body().collect().await.unwrap().to_bytes();
        proto::ReviewResponse::decode(&reply[5..]).unwrap().decision.unwrap()
    }

    /// Waits for the server to give up.
    pub async fn error(self) -> tonic::Status {
        tonic::Status::from_header_map(self.call.await.unwrap().unwrap().headers()).unwrap()
    }
}
