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
use crate::telemetry::Call;

/// These read their rules from the state, so they need no flag.
const POLICY_PLUGINS: [&str; 2] = ["MutatingAdmissionPolicy", "ValidatingAdmissionPolicy"];

pub(super) fn routes(assembly: &Assembly, observers: &Observers) -> Result<Router, StartError> {
    // The API server has run its own chain, charges its own quota and calls its own webhooks, admitd among them.
    let selection = assembly.whole_chain().selection.named_and(&POLICY_PLUGINS);
    let decider =
        observers.decider(assembly, &ChainOptions { selection, cluster_rules: false, may_write: false })?;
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
        .route("/validate", route("WebhookValidate", Phase::Validate)))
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
        let (body, length) = read_start(body)
            .await
            .map_err(|cause| (StatusCode::BAD_REQUEST, format!("the body cannot be read: {cause}")))?;
        let review = Review::read(&body, length).map_err(|status| {
            let code =
                if status.code == 413 { StatusCode::PAYLOAD_TOO_LARGE } else { StatusCode::BAD_REQUEST };
            (code, status.message)
        })?;
        drop(body);

        let ask = Ask { only: Some(self.phase), deadline: Some(deadline), prepared: true, ..Ask::default() };
        let answer = match self.decider.decide(&self.call, &head.headers, ask, || review.attributes()).await {
            Ok(decision) => review.answer(&decision, &self.decider.engine.state().store().catalog()),
            Err(
                cause @ (Undecided::Invalid { .. } | Undecided::TooLarge { .. } | Undecided::Internal(_)),
            ) => review.refusal(Status::from(cause)),
            Err(cause) => return Err((StatusCode::SERVICE_UNAVAILABLE, cause.to_string())),
        };
        Ok(([(CONTENT_TYPE, "application/json")], answer.to_json()).into_response())
    }
}

/// As much of a body as a review may have, and its whole length. The rest is read too, since a client that cannot
/// finish sending may never look at the answer.
async fn read_start(mut body: Body) -> Result<(Vec<u8>, usize), axum::Error> {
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
