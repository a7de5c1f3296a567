//! Who asks, and whether they may. Envoy calls admitd before the API has checked either, so this comes before
//! any lookup, webhook or policy message.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use envoy_types::pb::envoy::service::ext_proc::v3::ProcessingRequest;
use http::header::{AUTHORIZATION, SEC_WEBSOCKET_PROTOCOL, UPGRADE};
use http::{HeaderMap, HeaderValue, Method};

use super::Gateway;
use super::identity::{Claims, anonymous, is_anonymous, verified_user};
use super::request::{Action, JSON, Request};
use crate::admission::Status;
use crate::authz::{Answer, Authorizer, Question};
use crate::object::{Text, UserInfo, Value, quote};

const WHO_AM_I: &str = "/apis/authentication.k8s.io/v1/selfsubjectreviews";
const CAN_I: &str = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews";
const WEBSOCKET_TOKEN_PREFIX: &str = "base64url.bearer.authorization.k8s.io.";

pub(super) enum Access {
    /// The API server is asked, with the caller's own credentials.
    Reviews,
    /// Envoy has authenticated the caller. Without an authorizer, permissions are left to Envoy and the API.
    Envoy { claims: Claims, allow_anonymous: bool, authorizer: Option<Arc<dyn Authorizer>> },
}

impl Gateway {
    /// The caller, if they may make the request.
    pub(super) async fn identify(
        &self,
        request: &Request,
        first: &ProcessingRequest,
    ) -> Result<UserInfo, Status> {
        let (user, answer) = match &self.access {
            Access::Reviews => {
                // The API server knows the user from the credentials, so both can be asked at once.
                let unnamed = UserInfo::default();
                let (user, answer) =
                    tokio::join!(self.who_is(request), self.ask(request, &unnamed, request.verb));
                (user?, answer?)
            }
            Access::Envoy { claims, allow_anonymous, .. } => {
                let user = if *allow_anonymous && is_anonymous(first) {
                    anonymous()
                } else {
                    verified_user(first, claims)?
                };
                if request.headers.keys().any(|name| is_impersonation(name.as_str())) {
                    return Err(Status::new(403, "Forbidden", "impersonation is not supported"));
                }
                let answer = self.ask(request, &user, request.verb).await?;
                (user, answer)
            }
        };
        require(answer, request, &user, request.verb)?;
        Ok(user)
    }

    /// For a request that turns out to need a second permission.
    pub(super) async fn authorize(
        &self,
        request: &Request,
        user: &UserInfo,
        verb: &str,
    ) -> Result<(), Status> {
        require(self.ask(request, user, verb).await?, request, user, verb)
    }

    async fn who_is(&self, request: &Request) -> Result<UserInfo, Status> {
        let review = self.review(WHO_AM_I, request, Value::object([])).await?;
        let user = review["userInfo"].decode::<UserInfo>().ok().filter(|user| !user.username.is_empty());
        user.ok_or_else(|| Status::internal("the API server's SelfSubjectReview names no user"))
    }

    async fn ask(&self, request: &Request, user: &UserInfo, verb: &str) -> Result<Answer, Status> {
        let question = question(request, user, verb);
        match &self.access {
            Access::Reviews => {
                let review = self.review(CAN_I, request, access_review(question)).await?;
                Ok(Answer {
                    allowed: review["allowed"].is_true(),
                    reason: review["reason"].text().into(),
                    error: None,
                })
            }
            Access::Envoy { authorizer: Some(authorizer), .. } => {
                self.engine().state().ready().await;
                Ok(authorizer.authorize(&self.engine().state().store(), &question).await)
            }
            Access::Envoy { authorizer: None, .. } => Ok(Answer { allowed: true, ..Answer::default() }),
        }
    }

    /// The status of a review that the caller makes. If the API server refuses, the caller hears why.
    async fn review(&self, path: &str, request: &Request, review: Value) -> Result<Value, Status> {
        let reply =
            self.upstream.send(Method::POST, path, credentials(request), JSON, review.to_json()).await?;
        Ok(reply.into_document()?["status"].clone())
    }
}

/// What the API server identifies the caller by.
pub(super) fn credentials(request: &Request) -> HeaderMap {
    let mut headers = request.headers_where(|name| name == AUTHORIZATION || is_impersonation(name));
    if !headers.contains_key(AUTHORIZATION)
        && let Some(token) = websocket_token(&request.headers)
    {
        headers.insert(AUTHORIZATION, token);
    }
    headers.values_mut().for_each(|value| value.set_sensitive(true));
    headers
}

fn is_impersonation(header: &str) -> bool {
    header.starts_with("impersonate-")
}

/// A browser cannot set headers on a websocket, so it offers its token as a protocol.
fn websocket_token(headers: &HeaderMap) -> Option<HeaderValue> {
    headers.get(UPGRADE).filter(|upgrade| upgrade.as_bytes().eq_ignore_ascii_case(b"websocket"))?;
    let offers = headers.get_all(SEC_WEBSOCKET_PROTOCOL).iter().filter_map(|value| value.to_str().ok());
    let encoded = offers
        .flat_map(|offer| offer.split(','))
        .find_map(|offer| offer.trim().strip_prefix(WEBSOCKET_TOKEN_PREFIX))?;
    let token =
        URL_SAFE_NO_PAD.decode(encoded).ok().filter(|token| token.iter().all(u8::is_ascii_graphic))?;
    HeaderValue::from_bytes(&[b"Bearer ", token.as_slice()].concat()).ok()
}

fn question(request: &Request, user: &UserInfo, verb: &str) -> Question {
    let Request { path, query, .. } = request;
    let selector = |key| match request.action {
        Action::DeleteCollection => query.first(key).unwrap_or_default().into(),
        _ => Text::default(),
    };
    // A Namespace counts as lying within itself.
    let is_namespace = path.namespace.is_empty() && path.resource.resource == "namespaces";
    Question {
        user: user.clone(),
        verb: verb.into(),
        path: Text::default(),
        group: path.resource.group.clone(),
        version: path.resource.version.clone(),
        resource: path.resource.resource.clone(),
        subresource: path.subresource.clone(),
        namespace: if is_namespace { &path.name } else { &path.namespace }.clone(),
        name: path.name.clone(),
        field_selector: selector("fieldSelector"),
        label_selector: selector("labelSelector"),
    }
}

fn access_review(question: Question) -> Value {
    let mut attributes = Value::object([
        ("group", question.group.into()),
        ("name", question.name.into()),
        ("namespace", question.namespace.into()),
        ("resource", question.resource.into()),
        ("subresource", question.subresource.into()),
        ("verb", question.verb.into()),
        ("version", question.version.into()),
    ]);
    for (key, selector) in
        [("fieldSelector", question.field_selector), ("labelSelector", question.label_selector)]
    {
        if !selector.is_empty() {
            attributes[key]["rawSelector"] = selector.into();
        }
    }
    Value::object([("spec", Value::object([("resourceAttributes", attributes)]))])
}

/// Refuses in the words of the API server's own authorization.
fn require(answer: Answer, request: &Request, user: &UserInfo, verb: &str) -> Result<(), Status> {
    if answer.allowed {
        return Ok(());
    }
    let Question { group, resource, subresource, namespace, name, .. } = question(request, user, verb);
    let endpoint =
        if subresource.is_empty() { resource.to_string() } else { format!("{resource}/{subresource}") };
    let scope = match namespace.as_str() {
        "" => "at the cluster scope".into(),
        namespace => format!("in the namespace {}", quote(namespace)),
    };
    let reason = if answer.reason.is_empty() { String::new() } else { format!(": {}", answer.reason) };
    let cause = format!(
        "User {} cannot {verb} resource {} in API group {} {scope}{reason}",
        quote(&user.username),
        quote(&endpoint),
        quote(&group)
    );
    Err(Status::forbidden_for(&group, &resource, &name, cause))
}
