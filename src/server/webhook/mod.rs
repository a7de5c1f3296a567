//! The webhook front: /mutate and /validate, for an API server that calls admitd with an AdmissionReview.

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
use tokio::time::Instant;

pub(super) use self::options::WebhookOptions;
use self::review::Review;
use super::decider::{Decider, Observers};
use super::grpc::{MAX_MESSAGE_BYTES, deadline};
use super::limits::Arrived;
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
        let arrived = head.extensions.get().map_or_else(Instant::now, |Arrived(time)| *time);
        let deadline = arrived + timeout(head.uri.query().unwrap_or_default());
        let body = axum::body::to_bytes(body, MAX_MESSAGE_BYTES).await.map_err(|cause| {
            let message = format!("the body cannot be read within {MAX_MESSAGE_BYTES} bytes: {cause}");
            (StatusCode::PAYLOAD_TOO_LARGE, message)
        })?;
        let review = Review::read(&body).map_err(|cause| (StatusCode::BAD_REQUEST, cause))?;

        let ask = Ask { only: Some(self.phase), deadline: Some(deadline), prepared: true, ..Ask::default() };
        let answer = match self.decider.decide(&self.call, &head.headers, ask, || review.attributes()).await {
            Ok(decision) => review.answer(&decision, &self.decider.engine.state().store().catalog()),
            Err(cause @ (Undecided::Invalid { .. } | Undecided::TooLarge { .. })) => {
                review.refusal(Status::from(cause))
            }
            Err(cause) => return Err((StatusCode::SERVICE_UNAVAILABLE, cause.to_string())),
        };
        Ok(([(CONTENT_TYPE, "application/json")], answer.to_json()).into_response())
    }
}

/// kube-apiserver says in the query how long it will wait.
fn timeout(query: &str) -> Duration {
    let given =
        query.split('&').find_map(|pair| super::options::parse_timeout(pair.strip_prefix("timeout=")?).ok());
    given.map_or(deadline::LONGEST, |given| given.min(deadline::LONGEST))
}
