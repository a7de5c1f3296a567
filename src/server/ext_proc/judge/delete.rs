//! DELETE, of an object or a collection. It is never tried as a dry run: a body would override that.

use super::{AuthorizedRequest, Forward, pin};
use crate::admission::{Attributes, Operation, Status};
use crate::object::{GroupVersionKind, Value};
use crate::server::ext_proc::request::{Format, Query};
use crate::server::refusal::{not_served, unavailable};

const PAGE_SIZE: &str = "250";

impl AuthorizedRequest<'_> {
    pub(super) async fn delete(&mut self, body: &[u8]) -> Result<Forward, Status> {
        let mut options = self.delete_options(body)?;
        let old = self.stored().await?.ok_or_else(|| self.request.path.not_found())?;
        pin::check(&options["preconditions"], &old, &self.request.path)?;
        self.judge_removal(old.clone(), &options).await?;
        let pinned = !pin::is_stated(&options["preconditions"]);
        pin::to(&mut options["preconditions"], &old);
        Ok(Forward { pinned, ..self.forward(Some(options.to_json())) })
    }

    /// Judges every object of one listing, and has the API delete those of the same listing.
    pub(super) async fn delete_collection(&mut self, body: &[u8]) -> Result<Forward, Status> {
        let options = self.delete_options(body)?;
        if self.request.query.first("continue").is_some_and(|token| !token.is_empty()) {
            return Err(Status::bad_request("admitd cannot judge a delete that continues an earlier list"));
        }
        let mut page_query =
            self.request.query.only(&["fieldSelector", "labelSelector"]).with("limit", PAGE_SIZE);
        let version = loop {
            let target = format!("{}{page_query}", self.request.path);
            let page = self.gateway.upstream.read(&target, &self.request).await?.ok_or_else(not_served)?;
            if !matches!(page.member("items"), Some(Value::List(_) | Value::Null)) {
                return Err(unavailable("the API's answer to admitd is not a list"));
            }
            for item in page["items"].items() {
                self.judge_removal(with_type(item, &page), &options).await?;
            }
            match page["metadata"]["continue"].text() {
                "" => break page["metadata"]["resourceVersion"].to_text(),
                token => page_query = page_query.with("continue", token),
            }
        };
        let mut query =
            self.request.query.only(&["dryRun", "fieldSelector", "labelSelector", "limit", "timeout"]);
        if !version.is_empty() {
            query = query.with("resourceVersion", &version).with("resourceVersionMatch", "Exact");
        }
        // Without a body, that version would count as each object's precondition too.
        Ok(Forward {
            target: format!("{}{query}", self.request.path),
            ..self.forward(Some(options.to_json()))
        })
    }

    async fn judge_removal(&mut self, old_object: Value, options: &Value) -> Result<(), Status> {
        let mut attributes = Attributes { old_object, ..self.attributes(Operation::Delete, Value::Null) };
        self.set_options(&mut attributes, "DeleteOptions", options.clone())?;
        self.decide(attributes, None).await.map(drop)
    }

    /// A body replaces all options of the query, `dryRun` among them.
    fn delete_options(&self, body: &[u8]) -> Result<Value, Status> {
        let mut options = match body {
            [] => options_in(&self.request.query)?,
            _ => Format::of(&self.request.headers)?.read_object(body, self.built_in())?,
        };
        if !matches!(options["kind"].text(), "" | "DeleteOptions") {
            return Err(Status::bad_request("the body of a delete must be DeleteOptions"));
        }
        let kind = GroupVersionKind::new("meta.k8s.io", "v1", "DeleteOptions");
        let known =
            self.built_in().by_kind(&kind).ok_or_else(|| Status::internal("DeleteOptions is unknown"))?;
        known
            .normalize(&mut options)
            .map_err(|error| Status::bad_request(format!("DeleteOptions: {error}")))?;
        // Every group and version takes this one.
        options["apiVersion"] = "v1".into();
        Ok(options)
    }
}

fn options_in(query: &Query) -> Result<Value, Status> {
    let mut options = Value::object([("dryRun", query.all("dryRun").collect())]);
    if let Some(seconds) = query.first("gracePeriodSeconds") {
        let malformed = |_| Status::bad_request("gracePeriodSeconds must be a whole number");
        options["gracePeriodSeconds"] = seconds.parse::<i64>().map_err(malformed)?.into();
    }
    if let Some(policy) = query.first("propagationPolicy") {
        options["propagationPolicy"] = policy.into();
    }
    for key in ["orphanDependents", "ignoreStoreReadErrorWithClusterBreakingPotential"] {
        options[key] = query.flag(key).map(Value::from).unwrap_or_default();
    }
    for key in ["resourceVersion", "uid"] {
        if let Some(value) = query.first(key) {
            options["preconditions"][key] = value.into();
        }
    }
    Ok(options)
}

/// The items of a built-in list do not repeat their type.
fn with_type(item: &Value, list: &Value) -> Value {
    let mut item = item.clone();
    if let Some(kind) = list["kind"].text().strip_suffix("List").filter(|_| item["kind"].is_null()) {
        item["kind"] = kind.into();
        item["apiVersion"] = list["apiVersion"].clone();
    }
    item
}
