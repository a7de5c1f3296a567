//! Runs the chain on a request, and says what the API is to receive in its place.

mod connect;
mod delete;
mod dry_run;
mod object;
mod patch;
mod pin;
mod placeholders;
mod routed;

use tokio::time::Instant;

use super::options::Mode;
use super::receipts::{Forwarded, Pending};
use super::request::{Action, JSON, Request, check_size};
use super::{Gateway, within};
use crate::admission::{Ask, Attributes, Decision, Operation, Phase, Status};
use crate::api::{ApiType, Catalog};
use crate::object::{UserInfo, Value, quote};
use crate::server::refusal::{invalid, not_served};

/// A delete of a collection gathers the warnings of many decisions.
const MAX_WARNING_BYTES: usize = 16 << 10;

/// What the API receives of an admitted write.
pub(super) struct Forward {
    /// The path and the query, in the one spelling that was judged.
    pub(super) target: String,
    /// Nothing for a write without a body.
    pub(super) content_type: Option<&'static str>,
    /// Nothing if the caller's own bytes will do.
    pub(super) body: Option<String>,
    /// Whether it is to fail if the object exists, for an API that has no version to pin that with.
    pub(super) must_be_new: bool,
    /// The ETag that the object must still have, for the same kind of API.
    pub(super) if_match: Option<String>,
    /// Whether it has a precondition that the caller did not ask for, and so expects no conflict from.
    pub(super) pinned: bool,
}

pub(super) struct Verdict<T> {
    pub(super) outcome: Result<T, Status>,
    /// For the caller, whether or not the request is admitted.
    pub(super) warnings: Vec<String>,
}

/// One request of a caller who may make it.
pub(super) struct AuthorizedRequest<'a> {
    gateway: &'a Gateway,
    request: Request,
    user: UserInfo,
    /// What the endpoint takes, if it is built in or has a CRD.
    api_type: Option<ApiType>,
    deadline: Instant,
    warnings: Vec<String>,
    receipts: Pending<'a>,
}

impl<'a> AuthorizedRequest<'a> {
    pub(super) fn new(gateway: &'a Gateway, request: Request, user: UserInfo, deadline: Instant) -> Self {
        let catalog = gateway.engine().state().store().catalog();
        let api_type = catalog.by_resource(&request.path.resource, &request.path.subresource).cloned();
        let receipts = Pending::new(gateway.engine());
        Self { gateway, request, user, api_type, deadline, warnings: Vec::new(), receipts }
    }

    fn built_in(&self) -> &'static Catalog {
        self.gateway.engine().state().release().catalog()
    }

    pub(super) async fn judge_connect(mut self) -> Verdict<()> {
        let outcome = within(self.deadline, self.connect()).await;
        Verdict { outcome, warnings: self.warnings }
    }

    pub(super) async fn judge_write(mut self, body: &[u8]) -> Verdict<(Forward, Forwarded)> {
        let is_delete = matches!(self.request.action, Action::Delete | Action::DeleteCollection);
        let outcome = match within(self.deadline, self.write(body)).await {
            Ok(forward) => Ok((forward, self.receipts.forward(is_delete))),
            Err(status) => {
                self.receipts.undo().await;
                Err(status)
            }
        };
        Verdict { outcome, warnings: self.warnings }
    }

    async fn write(&mut self, body: &[u8]) -> Result<Forward, Status> {
        check_size(body.len())?;
        if let Some(route) = self.request.route.clone() {
            return self.routed_write(&route, body).await;
        }
        self.check_scope()?;
        match self.request.action {
            Action::Create => self.create(body).await,
            Action::Update => self.update(body).await,
            Action::Patch => self.patch(body).await,
            Action::Delete => self.delete(body).await,
            Action::DeleteCollection => self.delete_collection(body).await,
            Action::Connect => Err(Status::internal("a stream has no body to judge")),
        }
    }

    /// The engine would supply or drop a namespace, and so judge another request than the API gets.
    fn check_scope(&self) -> Result<(), Status> {
        let is_within = !self.request.path.namespace.is_empty();
        if self.api_type.as_ref().is_some_and(|known| known.namespaced != is_within) {
            return Err(not_served());
        }
        Ok(())
    }

    fn is_kubernetes(&self) -> bool {
        self.gateway.mode == Mode::Kubernetes
    }

    /// The object at the request's path. Every subresource but `scale` is its parent, and not all can be read.
    async fn stored(&self) -> Result<Option<Value>, Status> {
        let path = &self.request.path;
        let target = if path.subresource == "scale" { path.to_string() } else { path.parent().to_string() };
        self.gateway.upstream.read(&target, &self.request).await
    }

    /// The attributes that the path tells. The kind is the endpoint's, whatever the body says.
    fn attributes(&self, operation: Operation, object: Value) -> Attributes {
        let path = &self.request.path;
        Attributes {
            kind: self.api_type.as_ref().map(|known| known.kind.clone()).unwrap_or_default(),
            resource: path.resource.clone(),
            subresource: path.subresource.clone(),
            namespace: path.namespace.clone(),
            name: path.name.clone(),
            user: self.user.clone(),
            ..Attributes::new(operation, object)
        }
    }

    /// Only Kubernetes is trusted to honour a dry run. Elsewhere it is judged as the write that it may be.
    fn set_options(&self, attributes: &mut Attributes, kind: &str, mut options: Value) -> Result<(), Status> {
        if let Some(other) = options["dryRun"].items().iter().find(|mode| mode.text() != "All") {
            return Err(invalid(format!(
                r#"{kind}.meta.k8s.io "" is invalid: dryRun: Unsupported value: {}: supported values: "All""#,
                quote(other.text())
            )));
        }
        attributes.dry_run = self.is_kubernetes() && !options["dryRun"].items().is_empty();
        if !attributes.dry_run {
            options.remove("dryRun");
        }
        options["apiVersion"] = "meta.k8s.io/v1".into();
        options["kind"] = kind.into();
        attributes.options = options;
        Ok(())
    }

    /// The decision, if it allows the request.
    async fn decide(&mut self, attributes: Attributes, only: Option<Phase>) -> Result<Decision, Status> {
        let ask = Ask { only, deadline: Some(self.deadline), ..Ask::default() };
        let Gateway { call, decider, .. } = self.gateway;
        let mut decision = decider.decide(call, &self.request.headers, ask, || Ok(attributes)).await?;
        self.receipts.add(decision.receipt.take());
        let mut room = MAX_WARNING_BYTES.saturating_sub(self.warnings.iter().map(String::len).sum());
        for warning in decision.warnings.drain(..) {
            if warning.len() <= room && !self.warnings.contains(&warning) {
                room -= warning.len();
                self.warnings.push(warning);
            }
        }
        match decision.denials.first() {
            Some(denial) => Err(denial.status.clone()),
            None => Ok(decision),
        }
    }

    /// The request at its own path, with this JSON for a body.
    fn forward(&self, body: Option<String>) -> Forward {
        let Request { path, query, route, .. } = &self.request;
        let target = match route {
            Some(route) => format!("{}{query}", route.path),
            None => format!("{path}{query}"),
        };
        Forward { target, content_type: Some(JSON), body, must_be_new: false, if_match: None, pinned: false }
    }
}

fn is_mutated(decision: &Decision) -> bool {
    decision.request.object != decision.entered
}
