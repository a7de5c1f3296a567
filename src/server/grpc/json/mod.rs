//! The same calls as JSON over HTTP, on the same listener, for proxies that have no gRPC client.

mod request;
mod response;

use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::response::{IntoResponse, Response};
use axum::routing::any;
use http::header::{ALLOW, CONTENT_ENCODING, CONTENT_TYPE, ORIGIN};
use http::request::Parts;
use http::{HeaderValue, Method, Request};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tonic::metadata::MetadataMap;

use super::MAX_MESSAGE_BYTES;
use super::service::Admission;
use crate::admission::{Phase, Status};
use crate::server::problem;
use crate::server::refusal::{method_not_allowed, too_large, unsupported_media_type};
use crate::server::webhook::read_start;

const JSON: &str = "application/json";

pub(super) fn add_routes(router: &mut Router, admission: Arc<Admission>) {
    let answer = async move |request| match answer(&admission, request).await {
        Ok(json) => ([(CONTENT_TYPE, JSON)], json).into_response(),
        Err(status) => refuse(&status),
    };
    *router = std::mem::take(router).route("/v1/{*call}", any(answer));
}

async fn answer(admission: &Admission, request: Request<Body>) -> Result<String, Status> {
    let (head, body) = request.into_parts();
    let only = match head.uri.path() {
        "/v1/admit" => Some(Phase::Admit),
        "/v1/validate" => Some(Phase::Validate),
        "/v1/review" => None,
        "/v1/handles" => {
            let call: request::Handles = read(&head, body).await?;
            return write(&response::Handles::from(admission.answer_handles(call.into())?));
        }
        "/v1/undo" => {
            let request::Undo { receipt } = read(&head, body).await?;
            admission.undo(&receipt).await?;
            return Ok("{}".into());
        }
        _ => {
            return Err(Status::new(
                404,
                "NotFound",
                "expected /v1/admit, /v1/validate, /v1/review, /v1/handles or /v1/undo",
            ));
        }
    };
    let request::Decide { attributes, reply } = read(&head, body).await?;
    let metadata = MetadataMap::from_headers(head.headers);
    let decision = admission.decide(
        only,
        &metadata,
        &head.extensions,
        attributes.map(Into::into),
        reply.map(Into::into),
    );
    write(&response::Decided::from(decision.await?.unwrap_or_default()))
}

async fn read<T: DeserializeOwned>(head: &Parts, body: Body) -> Result<T, Status> {
    if head.method != Method::POST {
        return Err(method_not_allowed());
    }
    let (body, length) = read_start(body)
        .await
        .map_err(|cause| Status::bad_request(format!("the body cannot be read: {cause}")))?;
    check_headers(head)?;
    if length > MAX_MESSAGE_BYTES {
        return Err(too_large(format_args!("{length} bytes is more than the limit of {MAX_MESSAGE_BYTES}")));
    }
    let mut reader = serde_json::Deserializer::from_slice(&body);
    let call = serde_path_to_error::deserialize(&mut reader)
        .map_err(|error| Status::bad_request(error.to_string()))?;
    reader.end().map_err(|error| Status::bad_request(error.to_string()))?;
    Ok(call)
}

fn check_headers(Parts { headers, .. }: &Parts) -> Result<(), Status> {
    // On loopback nobody shows a certificate, and any web page could reach admitd through its visitor's browser.
    if headers.contains_key(ORIGIN) {
        return Err(Status::new(
            403,
            "Forbidden",
            "a request with an Origin header is a browser's, and not served",
        ));
    }
    let content_type = headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()?.split(';').next());
    if !content_type.is_some_and(|name| name.trim().eq_ignore_ascii_case(JSON)) {
        return Err(unsupported_media_type("the content-type must be application/json"));
    }
    if headers.get_all(CONTENT_ENCODING).iter().any(|encoding| encoding != "identity") {
        return Err(unsupported_media_type("a request with a content-encoding is not supported"));
    }
    Ok(())
}

fn write(answer: &impl Serialize) -> Result<String, Status> {
    serde_json::to_string(answer).map_err(Status::internal)
}

fn refuse(status: &Status) -> Response {
    let body = problem::document(status).to_json();
    let mut response = (problem::code(status), [(CONTENT_TYPE, problem::CONTENT_TYPE)], body).into_response();
    if status.code == 405 {
        response.headers_mut().insert(ALLOW, HeaderValue::from_static("POST"));
    }
    response
}
