//! The webhook front: /mutate and /validate, for an API server that calls admitd with an AdmissionReview.

mod envelope;
mod options;
mod review;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use http::header::CONTENT_TYPE;
use http::{Request, StatusCode};
use http_body_util::BodyExt;

pub(super) use self::options::WebhookOptions;
use self::review::Review;
use super::decider::{Decider, Observers};
use super::grpc::{MAX_MESSAGE_BYTES, deadline};
use crate::admission::{Ask, Phase, Status, Undecided};
use crate::engine::{Assembly, ChainOptions, StartError};
use crate::object::Value;
use crate::state::cluster::PROBE_ANSWER;
use crate::telemetry::Call;

/// These read their rules from the state, so they need no flag.
const POLICY_PLUGINS: [&str; 2] = ["MutatingAdmissionPolicy", "ValidatingAdmissionPolicy"];

/// The API server has run its own chain, charges its own quota and calls its own webhooks, admitd among them.
pub(super) fn chain(assembly: &Assembly) -> ChainOptions {
    let selection = assembly.whole_chain().selection.named_and(&POLICY_PLUGINS);
    ChainOptions { selection, cluster_rules: false, may_write: false }
}

pub(super) fn routes(assembly: &Assembly, observers: &Observers) -> Result<Router, StartError> {
    let decider = observers.decider(assembly, &chain(assembly))?;
    let state = assembly.shared.state.clone();
    let route = |name, phase| {
        let route = Arc::new(Route {
            decider: decider.clone(),
            call: Call::new(&assembly.shared.meter, name),
            phase,
        });
        post(async move |request| route.answer(request).await)
    };
    Ok(Router::new()
        .route("/mutate", route("WebhookMutate", Phase::Admit))
        .route("/validate", route("WebhookValidate", Phase::Validate))
        .route("/probe", post(async move |request| probe(request, state.is_ready()).await)))
}

/// Denies with words of its own. An API server that repeats them has reached admitd, trusts it, and found it ready.
async fn probe(request: Request<Body>, ready: bool) -> Result<Response, (StatusCode, String)> {
    let review = read_review(request.into_body()).await?;
    let words = if ready { PROBE_ANSWER } else { "admitd has not loaded its state" };
    Ok(reply(&review.refusal(Status::new(403, "Forbidden", words))))
}

struct Route {
    decider: Decider,
    call: Call,
    phase: Phase,
}

impl Route {
    /// A request that can never be judged is denied. One that a later try may decide gets an HTTP error, so that
    /// the API server's failurePolicy has the say.
    async fn answer(&self, request: Request<Body>) -> Result<Response, (StatusCode, String)> {
        let (head, body) = request.into_parts();
        let deadline =
            deadline::received_at(&head.extensions) + timeout(head.uri.query().unwrap_or_default());
        let review = read_review(body).await?;

        let ask = Ask { only: Some(self.phase), deadline: Some(deadline), prepared: true, ..Ask::default() };
        let answer = match self.decider.decide(&self.call, &head.headers, ask, || review.attributes()).await {
            Ok(decision) => review.answer(&decision, &self.decider.engine.state().store().catalog()),
            Err(
                cause @ (Undecided::Invalid { .. } | Undecided::TooLarge { .. } | Undecided::Internal(_)),
            ) => review.refusal(Status::from(cause)),
            Err(cause) => return Err((StatusCode::SERVICE_UNAVAILABLE, cause.to_string())),
        };
        Ok(reply(&answer))
    }
}

async fn read_review(body: Body) -> Result<Review, (StatusCode, String)> {
    let (body, length) = read_start(body)
        .await
        .map_err(|cause| (StatusCode::BAD_REQUEST, format!("the body cannot be read: {cause}")))?;
    Review::read(&body, length).map_err(|status| {
        let code = if status.code == 413 { StatusCode::PAYLOAD_TOO_LARGE } else { StatusCode::BAD_REQUEST };
        (code, status.message)
    })
}

fn reply(review: &Value) -> Response {
    ([(CONTENT_TYPE, "application/json")], review.to_json()).into_response()
}

/// As much of a body as a review may have, and its whole length. The rest is read too, since a client that cannot
/// finish sending may never look at the answer.
pub(super) async fn read_start(mut body: Body) -> Result<(Vec<u8>, usize), axum::Error> {
    let mut start = Vec::new();
    let mut length = 0;
    while let Some(frame) = body.frame().await {
        let data = frame?.into_data().unwrap_or_default();
        length += data.len();
        start.extend_from_slice(data.get(..MAX_MESSAGE_BYTES - start.len()).unwrap_or(&data));
    }
    Ok((start, length))
}

/// kube-apiserver says in the query how long it will wait.
fn timeout(query: &str) -> Duration {
    let given =
        query.split('&').find_map(|pair| super::options::parse_timeout(pair.strip_prefix("timeout=")?).ok());
    given.map_or(deadline::LONGEST, |given| given.min(deadline::LONGEST))
}
