//! The messages that admitd sends to Envoy.

use envoy_types::pb::envoy::config::core::v3::header_value_option::HeaderAppendAction;
use envoy_types::pb::envoy::config::core::v3::{HeaderValue, HeaderValueOption};
use envoy_types::pb::envoy::extensions::filters::http::ext_proc::v3::ProcessingMode;
use envoy_types::pb::envoy::extensions::filters::http::ext_proc::v3::processing_mode::{
    BodySendMode, HeaderSendMode,
};
use envoy_types::pb::envoy::service::ext_proc::v3::common_response::ResponseStatus;
use envoy_types::pb::envoy::service::ext_proc::v3::processing_response::Response;
use envoy_types::pb::envoy::service::ext_proc::v3::{
    BodyMutation, BodyResponse, CommonResponse, HeaderMutation, HeadersResponse, ImmediateResponse,
    ProcessingResponse, body_mutation,
};
use envoy_types::pb::envoy::r#type::v3::HttpStatus;
use envoy_types::pb::google::protobuf::BoolValue;

use super::judge::Forward;
use super::request::JSON;
use crate::admission::Status;
use crate::server::refusal;

/// A write has this path until it is admitted. If Envoy sends it on without showing its body, it stores nothing.
const UNJUDGED_PATH: &str = "/not-judged-by-admitd";

pub(super) fn plain(response: Response) -> ProcessingResponse {
    ProcessingResponse { response: Some(response), ..ProcessingResponse::default() }
}

/// Lets a request go on as it is, with neither body buffered.
pub(super) fn stream_on(wants_response_headers: bool) -> ProcessingResponse {
    let wanted = if wants_response_headers { HeaderSendMode::Send } else { HeaderSendMode::Skip };
    let mode = ProcessingMode { response_header_mode: wanted.into(), ..ProcessingMode::default() };
    ProcessingResponse {
        mode_override: Some(mode),
        ..plain(Response::RequestHeaders(HeadersResponse::default()))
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

/// Admits a write that came without a body.
pub(super) fn forward_at_headers(forward: Forward) -> ProcessingResponse {
    let response = CommonResponse { status: ResponseStatus::ContinueAndReplace.into(), ..rewriting(forward) };
    plain(Response::RequestHeaders(HeadersResponse { response: Some(response) }))
}

pub(super) fn forward_at_body(forward: Forward) -> ProcessingResponse {
    plain(Response::RequestBody(BodyResponse { response: Some(rewriting(forward)) }))
}

fn rewriting(forward: Forward) -> CommonResponse {
    let mut headers = vec![set(":path", forward.target), set("content-type", forward.content_type)];
    headers.extend(forward.body.as_ref().map(|body| set("content-length", body.len().to_string())));
    headers.extend(forward.must_be_new.then(|| set("if-none-match", "*")));
    let mutation = |body: String| BodyMutation { mutation: Some(body_mutation::Mutation::Body(body.into())) };
    CommonResponse { body_mutation: forward.body.map(mutation), ..changing(headers) }
}

/// Adds warnings to the API's answer. With `resend` it becomes one that makes clients send the request again.
pub(super) fn amend_response(warnings: &[String], resend: bool) -> ProcessingResponse {
    let mut headers = Vec::from_iter(warning_header(warnings));
    if resend {
        headers.extend([set(":status", "429"), set("retry-after", "0")]);
    }
    plain(Response::ResponseHeaders(HeadersResponse { response: Some(changing(headers)) }))
}

pub(super) fn refuse(status: Status, warnings: &[String]) -> ProcessingResponse {
    let document = refusal::document(status);
    let mut set_headers = vec![set("content-type", JSON), set("x-content-type-options", "nosniff")];
    let pause = document["details"]["retryAfterSeconds"].as_i64();
    set_headers.extend(pause.map(|seconds| set("retry-after", seconds.to_string())));
    set_headers.extend(warning_header(warnings));
    let code = document["code"].as_i64().and_then(|code| code.try_into().ok()).unwrap_or(500);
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
