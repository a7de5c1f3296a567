//! The messages that admitd sends to Envoy.

use envoy_types::pb::envoy::config::core::v3::header_value_option::HeaderAppendAction;
use envoy_types::pb::envoy::config::core::v3::{HeaderValue, HeaderValueOption};
use envoy_types::pb::envoy::extensions::filters::http::ext_proc::v3::ProcessingMode;
use envoy_types::pb::envoy::extensions::filters::http::ext_proc::v3::processing_mode::{
    BodySendMode, HeaderSendMode,
};
use envoy_types::pb::envoy::service::ext_proc::v3::body_mutation::Mutation;
use envoy_types::pb::envoy::service::ext_proc::v3::common_response::ResponseStatus;
use envoy_types::pb::envoy::service::ext_proc::v3::processing_response::Response;
use envoy_types::pb::envoy::service::ext_proc::v3::{
    BodyMutation, BodyResponse, CommonResponse, HeaderMutation, HeadersResponse, HttpBody, ImmediateResponse,
    ProcessingResponse, StreamedBodyResponse, TrailersResponse,
};
use envoy_types::pb::envoy::r#type::v3::HttpStatus;
use envoy_types::pb::google::protobuf::BoolValue;

use super::judge::Forward;
use super::modes::BodyModes;
use super::request::JSON;
use crate::admission::Status;
use crate::server::{problem, refusal};

/// A write has this path until it is admitted. If Envoy sends it on without showing its body, it stores nothing.
const UNJUDGED_PATH: &str = "/not-judged-by-admitd";

/// The most that Envoy recommends for a streamed reply.
const CHUNK_BYTES: usize = 64 << 10;

/// The message with which a write's body was complete.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum BodyEnd {
    /// It has none.
    Headers,
    /// The proxy has buffered it.
    Buffer,
    /// In full duplex.
    LastChunk,
    /// In full duplex.
    Trailers,
}

fn plain(response: Response) -> ProcessingResponse {
    ProcessingResponse { response: Some(response), ..ProcessingResponse::default() }
}

/// Lets a request go on as it is, and asks to see neither body if the proxy takes such wishes.
pub(super) fn pass(
    modes: BodyModes,
    target: Option<Vec<u8>>,
    wants_response_headers: bool,
) -> ProcessingResponse {
    let response = target.map(|target| changing(vec![set(":path", target)]));
    let wanted = if wants_response_headers { HeaderSendMode::Send } else { HeaderSendMode::Skip };
    let mode = ProcessingMode { response_header_mode: wanted.into(), ..ProcessingMode::default() };
    ProcessingResponse {
        mode_override: (!modes.are_fixed()).then_some(mode),
        ..plain(Response::RequestHeaders(HeadersResponse { response }))
    }
}

/// Asks for the body, and for trailers, which may come in its place.
pub(super) fn await_body() -> ProcessingResponse {
    let mode = ProcessingMode {
        request_body_mode: BodySendMode::Buffered.into(),
        request_trailer_mode: HeaderSendMode::Send.into(),
        response_header_mode: HeaderSendMode::Send.into(),
        ..ProcessingMode::default()
    };
    let response = Some(changing(vec![set(":path", UNJUDGED_PATH)]));
    ProcessingResponse {
        mode_override: Some(mode),
        ..plain(Response::RequestHeaders(HeadersResponse { response }))
    }
}

/// Admits a write. `sent` is the caller's body.
pub(super) fn forward(forward: Forward, sent: Vec<u8>, end: BodyEnd) -> Vec<ProcessingResponse> {
    let mut headers = vec![set(":path", forward.target)];
    headers.extend(forward.content_type.map(|content_type| set("content-type", content_type)));
    headers.extend(forward.if_match.map(|etag| set("if-match", etag)));
    if let Some(body) = &forward.body {
        headers.push(set("content-length", body.len().to_string()));
    }
    if forward.must_be_new {
        headers.push(set("if-none-match", "*"));
    }
    let mut response = changing(headers);
    let body = forward.body.map(String::into_bytes);
    let replacement = |body| BodyMutation { mutation: Some(Mutation::Body(body)) };
    match end {
        BodyEnd::Headers => {
            if body.is_some() {
                response.status = ResponseStatus::ContinueAndReplace.into();
            }
            response.body_mutation = body.map(replacement);
            vec![plain(Response::RequestHeaders(HeadersResponse { response: Some(response) }))]
        }
        BodyEnd::Buffer => {
            response.body_mutation = body.map(replacement);
            vec![plain(Response::RequestBody(BodyResponse { response: Some(response) }))]
        }
        BodyEnd::LastChunk | BodyEnd::Trailers => forward_in_chunks(response, &body.unwrap_or(sent), end),
    }
}

fn forward_in_chunks(headers: CommonResponse, body: &[u8], end: BodyEnd) -> Vec<ProcessingResponse> {
    let chunk = |bytes: &[u8], last| plain(Response::RequestBody(streamed(bytes.into(), last)));
    let mut replies = vec![plain(Response::RequestHeaders(HeadersResponse { response: Some(headers) }))];
    let mut chunks = body.chunks(CHUNK_BYTES);
    let last = chunks.next_back().unwrap_or_default();
    replies.extend(chunks.map(|bytes| chunk(bytes, false)));
    replies.push(chunk(last, end == BodyEnd::LastChunk));
    if end == BodyEnd::Trailers {
        replies.push(request_trailers());
    }
    replies
}

pub(super) fn relay_request_body(chunk: HttpBody, modes: BodyModes) -> ProcessingResponse {
    plain(Response::RequestBody(unchanged(chunk, modes.request_is_duplex())))
}

pub(super) fn relay_response_body(chunk: HttpBody, modes: BodyModes) -> ProcessingResponse {
    plain(Response::ResponseBody(unchanged(chunk, modes.response_is_duplex())))
}

pub(super) fn request_trailers() -> ProcessingResponse {
    plain(Response::RequestTrailers(TrailersResponse::default()))
}

pub(super) fn response_trailers() -> ProcessingResponse {
    plain(Response::ResponseTrailers(TrailersResponse::default()))
}

fn unchanged(chunk: HttpBody, duplex: bool) -> BodyResponse {
    if duplex { streamed(chunk.body, chunk.end_of_stream) } else { BodyResponse::default() }
}

fn streamed(body: Vec<u8>, end_of_stream: bool) -> BodyResponse {
    let chunk = StreamedBodyResponse { body, end_of_stream, ..StreamedBodyResponse::default() };
    let body_mutation = Some(BodyMutation { mutation: Some(Mutation::StreamedResponse(chunk)) });
    BodyResponse { response: Some(CommonResponse { body_mutation, ..CommonResponse::default() }) }
}

/// Adds warnings to the API's answer. With `resend` it becomes one that makes clients send the request again.
pub(super) fn amend_response(warnings: &[String], resend: bool) -> ProcessingResponse {
    let mut headers = Vec::from_iter(warning_header(warnings));
    if resend {
        headers.extend([set(":status", "429"), set("retry-after", "0")]);
    }
    plain(Response::ResponseHeaders(HeadersResponse { response: Some(changing(headers)) }))
}

/// The form in which callers expect a refusal.
#[derive(Clone, Copy)]
pub(super) enum ErrorFormat {
    Status,
    Problem,
}

pub(super) fn refuse(status: Status, warnings: &[String], format: ErrorFormat) -> ProcessingResponse {
    let code = problem::code(&status).as_u16().into();
    let retry_after = status.details["retryAfterSeconds"].as_i64();
    let (content_type, document) = match format {
        ErrorFormat::Status => (JSON, refusal::document(status)),
        ErrorFormat::Problem => (problem::CONTENT_TYPE, problem::document(&status)),
    };
    let mut set_headers = vec![set("content-type", content_type), set("x-content-type-options", "nosniff")];
    set_headers.extend(retry_after.map(|seconds| set("retry-after", seconds.to_string())));
    set_headers.extend(warning_header(warnings));
    plain(Response::ImmediateResponse(ImmediateResponse {
        status: Some(HttpStatus { code }),
        headers: Some(HeaderMutation { set_headers, ..HeaderMutation::default() }),
        body: document.to_json().into(),
        details: "admitd_refused".into(),
        ..ImmediateResponse::default()
    }))
}

fn changing(set_headers: Vec<HeaderValueOption>) -> CommonResponse {
    let header_mutation = Some(HeaderMutation { set_headers, ..HeaderMutation::default() });
    CommonResponse { header_mutation, ..CommonResponse::default() }
}

fn set(name: &str, value: impl Into<Vec<u8>>) -> HeaderValueOption {
    HeaderValueOption {
        header: Some(HeaderValue { key: name.into(), raw_value: value.into(), ..HeaderValue::default() }),
        append_action: HeaderAppendAction::OverwriteIfExistsOrAdd.into(),
        ..HeaderValueOption::default()
    }
}

/// One header for all, since Envoy limits their number. The engine lets no control character into a warning.
#[expect(deprecated, reason = "ext_proc overwrites the API's own warnings whatever append_action says")]
fn warning_header(warnings: &[String]) -> Option<HeaderValueOption> {
    let quoted = |text: &String| format!("299 - \"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""));
    (!warnings.is_empty()).then(|| HeaderValueOption {
        append: Some(BoolValue { value: true }),
        append_action: HeaderAppendAction::AppendIfExistsOrAdd.into(),
        ..set("warning", warnings.iter().map(quoted).collect::<Vec<_>>().join(", "))
    })
}
