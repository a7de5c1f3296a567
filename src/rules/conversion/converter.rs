//! Calls conversion webhooks, once for each object and version in one pass of a plugin.

use std::sync::Arc;
use std::time::Duration;

use super::review::Review;
use super::webhooks::{Route, Webhook, Webhooks};
use crate::admission::{Attributes, Context, ConvertedBack, Undecided};
use crate::client::webhook::CallOrigin;
use crate::object::{GroupVersionKind, Value, new_uid, quote};
use crate::rules::matcher::{ConversionError, Matched};
use crate::state::Store;
use crate::state::kind::GroupKind;

const TIMEOUT: Duration = Duration::from_secs(30);
/// Enough for an object and its old one at a few versions.
const REMEMBERED: usize = 8;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ConversionFailure {
    #[error(transparent)]
    Lacking(#[from] Box<ConversionError>),
    /// The CRD's webhook gave no usable answer.
    #[error("{0}")]
    Webhook(String),
}

/// How one plugin reaches conversion webhooks.
pub(crate) struct Converter {
    pub(crate) route: Box<Route>,
    /// False under `check --no-webhooks`.
    pub(crate) may_call: bool,
}

/// The conversions of one pass over one request.
pub(crate) struct Conversions<'a> {
    converter: &'a Converter,
    store: Arc<Store>,
    origin: CallOrigin,
    /// Failures too, so that a webhook that is down costs one timeout and not one for each rule.
    done: Vec<(Value, GroupVersionKind, Result<Value, String>)>,
    converted_back: Option<Arc<ConvertedBack>>,
}

impl Converter {
    pub(crate) fn for_request(&self, context: &Context) -> Conversions<'_> {
        let origin = CallOrigin { deadline: context.deadline(), trace: context.trace() };
        Conversions {
            converter: self,
            store: context.store().clone(),
            origin,
            done: Vec::new(),
            converted_back: context.converted_back.clone(),
        }
    }
}

impl Conversions<'_> {
    /// The object and the old object, as the rule's owner sees them.
    pub(crate) async fn objects(
        &mut self,
        matched: &Matched,
        request: &Attributes,
    ) -> Result<(Value, Value), ConversionFailure> {
        let theirs = matched.kind(request);
        let Some(webhook) = self.webhook(&request.kind, theirs) else {
            let (mut object, old_object) = matched.objects(request)?;
            if let Some(earlier) = &self.converted_back {
                restore_spec(&mut object, &request.object, earlier);
            }
            return Ok((object, old_object));
        };
        let object = self.convert(&webhook, &request.object, theirs).await?;
        Ok((object, self.convert(&webhook, &request.old_object, theirs).await?))
    }

    /// An object that the rule's owner has changed, at the request's version again.
    pub(crate) async fn convert_back(
        &mut self,
        matched: &Matched,
        request: &Attributes,
        object: Value,
        context: &mut Context,
    ) -> Result<Value, ConversionFailure> {
        if let Some(webhook) = self.webhook(matched.kind(request), &request.kind) {
            return self.convert(&webhook, &object, &request.kind).await;
        }
        let after = matched.convert_back(object.clone())?;
        if !matched.is_own_version() {
            self.converted_back = Some(Arc::new(ConvertedBack { before: object, after: after.clone() }));
            context.converted_back.clone_from(&self.converted_back);
        }
        Ok(after)
    }

    /// No failure policy may make a decision of a call that failed once the caller had given up.
    pub(crate) fn check_deadline(&self) -> Result<(), Undecided> {
        if self.origin.has_given_up() { Err(Undecided::DeadlineExceeded) } else { Ok(()) }
    }

    fn webhook(&self, from: &GroupVersionKind, to: &GroupVersionKind) -> Option<Arc<Webhook>> {
        if from == to || !self.converter.may_call {
            return None;
        }
        self.store.derived::<Webhooks>().0.get(&GroupKind::from(to)).cloned()
    }

    async fn convert(
        &mut self,
        webhook: &Webhook,
        object: &Value,
        to: &GroupVersionKind,
    ) -> Result<Value, ConversionFailure> {
        if object.is_null() {
            return Ok(Value::Null);
        }
        let outcome = match self.done.iter().find(|(sent, kind, _)| kind == to && sent == object) {
            Some((.., outcome)) => outcome.clone(),
            None => {
                // Boxed, so that requests without conversions do not pay for the size of this future.
                let outcome = Box::pin(self.call(webhook, object, to)).await;
                if self.done.len() == REMEMBERED {
                    drop(self.done.remove(0));
                }
                self.done.push((object.clone(), to.clone(), outcome.clone()));
                outcome
            }
        };
        let from = GroupVersionKind::of(object);
        outcome.map_err(|cause| ConversionFailure::Webhook(format!("conversion webhook for {from} {cause}")))
    }

    async fn call(&self, webhook: &Webhook, object: &Value, to: &GroupVersionKind) -> Result<Value, String> {
        let version = webhook.review_version().ok_or("failed: no supported conversion review versions")?;
        let client = webhook.client(&*self.converter.route).map_err(|cause| format!("failed: {cause}"))?;
        let uid = new_uid().to_string();
        let review = Review { version, uid: &uid, object, to };
        let reply = client.post(review.to_json().into(), TIMEOUT, &self.origin).await;
        review.read(&reply.map_err(|error| format!("failed: Post {}: {error}", quote(client.url())))?)
    }
}

/// kube-apiserver holds an object at an internal version, which loses nothing. The request's own may: autoscaling/v1
/// has no place for the order of metrics. So a spec that has not changed since it was converted back is as it was.
fn restore_spec(converted: &mut Value, current: &Value, ConvertedBack { before, after }: &ConvertedBack) {
    if converted["apiVersion"] == before["apiVersion"]
        && current["spec"] == after["spec"]
        && current["metadata"]["annotations"] == after["metadata"]["annotations"]
        && let Some(spec) = before.member("spec")
    {
        converted["spec"] = spec.clone();
    }
}
