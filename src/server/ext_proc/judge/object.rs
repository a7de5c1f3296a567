//! POST and PUT, whose body is the object; and what a patch's result has in common with them.

use super::{AuthorizedRequest, Forward, is_mutated, pin};
use crate::admission::{Attributes, Decision, Operation, Status};
use crate::api::{ApiType, UnknownField, transplant};
use crate::object::{Value, quote};
use crate::server::ext_proc::request::{Action, Format};
use crate::server::refusal::invalid;

/// No more unknown fields than this are ever listed, so more may hide behind them.
const LISTED_UNKNOWN_FIELDS: usize = 100;

impl AuthorizedRequest<'_> {
    pub(super) async fn create(&mut self, body: &[u8]) -> Result<Forward, Status> {
        let format = Format::of(&self.request.headers)?;
        let sent = format.read_object(body, self.built_in())?;
        let admitted = self.admit(sent.clone(), Value::Null).await?;
        Ok(self.forward(body_unless_sent(&admitted, &sent, format)))
    }

    pub(super) async fn update(&mut self, body: &[u8]) -> Result<Forward, Status> {
        let format = Format::of(&self.request.headers)?;
        let sent = format.read_object(body, self.built_in())?;
        let Some(old) = self.stored().await? else { return self.create_by_update(sent).await };
        pin::check(&sent["metadata"], &old, &self.request.path)?;
        let pinned = !pin::is_stated(&sent["metadata"]);
        // A pin would turn the API server's refusal into a blind overwrite.
        if pinned && self.is_kubernetes() && self.api_type.as_ref().is_some_and(ApiType::is_custom) {
            let path = &self.request.path;
            return Err(invalid(format!(
                "{} {} is invalid: metadata.resourceVersion: Invalid value: 0: must be specified for an update",
                path.resource.qualified(),
                quote(&path.name)
            )));
        }
        let mut admitted = self.admit(sent.clone(), old.clone()).await?;
        pin::to(&mut admitted["metadata"], &old);
        Ok(Forward { pinned, ..self.forward(body_unless_sent(&admitted, &sent, format)) })
    }

    /// Some resources let a PUT create, and a Service does so even through its status. That is a CREATE of the
    /// subresource.
    async fn create_by_update(&mut self, sent: Value) -> Result<Forward, Status> {
        let missing = self.request.path.not_found();
        if self.honours_dry_runs().await? {
            self.check_put_creates(&sent).await?;
            self.gateway.authorize(&self.request, &self.user, "create").await?;
        } else {
            // This API cannot be asked. If it does not create, it answers an admitted PUT with 404.
            let expects_one = pin::is_stated(&sent["metadata"]) && !self.is_kubernetes();
            if expects_one || !self.request.path.subresource.is_empty() {
                return Err(missing);
            }
            let may_create = self.gateway.authorize(&self.request, &self.user, "create").await;
            may_create.map_err(|status| if status.code == 403 { missing } else { status })?;
        }
        // With a uid, a conflict is the caller's own: the object that they mean is gone.
        let pinned = sent["metadata"]["uid"].is_null();
        let mut admitted = self.admit(sent, Value::Null).await?;
        if self.is_kubernetes() {
            pin::to_absence(&mut admitted["metadata"]);
        }
        Ok(Forward { pinned, must_be_new: !self.is_kubernetes(), ..self.forward(Some(admitted.to_json())) })
    }

    /// The object to store. It is the one given, without defaults, unless a plugin changes it.
    pub(super) async fn admit(&mut self, object: Value, old: Value) -> Result<Value, Status> {
        let decision = self.decide(self.attributes_of_write(object, old)?, None).await?;
        if !is_mutated(&decision) {
            return Ok(decision.sent);
        }
        Ok(self.with_unknown_fields(&decision).unwrap_or(decision.request.object))
    }

    /// A create if there is no old object, and else an update.
    pub(super) fn attributes_of_write(&self, mut object: Value, old: Value) -> Result<Attributes, Status> {
        self.hold_to_path(&mut object)?;
        self.check_unknown_fields(&object)?;
        let (operation, kind) = if old.is_null() {
            (Operation::Create, "CreateOptions")
        } else {
            (Operation::Update, "UpdateOptions")
        };
        let mut attributes = Attributes { old_object: old, ..self.attributes(operation, object) };
        if !attributes.subresource.is_empty() && attributes.kind.is("policy", "Eviction") {
            // It may be posted at either of its versions.
            attributes.kind = Default::default();
        }
        let query = &self.request.query;
        let mut options = Value::object([("dryRun", query.all("dryRun").collect())]);
        for key in ["fieldManager", "fieldValidation"] {
            if let Some(value) = query.first(key).filter(|value| !value.is_empty()) {
                options[key] = value.into();
            }
        }
        self.set_options(&mut attributes, kind, options)?;
        Ok(attributes)
    }

    fn hold_to_path(&self, object: &mut Value) -> Result<(), Status> {
        let path = &self.request.path;
        if !object.namespace().is_empty() && path.namespace != object.namespace() {
            if !path.namespace.is_empty() {
                return Err(Status::bad_request(
                    "the namespace of the provided object does not match the namespace sent on the request",
                ));
            }
            object["metadata"].remove("namespace");
        }
        if self.request.action != Action::Create && path.name != object.name() {
            return Err(Status::bad_request(format!(
                "the name of the object ({}) does not match the name on the URL ({})",
                object.name(),
                path.name
            )));
        }
        Ok(())
    }

    /// Kubernetes drops a field that the chain does not see. Another API may store it, or ignore its case.
    fn check_unknown_fields(&self, object: &Value) -> Result<(), Status> {
        let Some(known) = self.api_type.as_ref().filter(|_| !self.is_kubernetes()) else { return Ok(()) };
        let unknown = known.unknown_fields(object);
        let all_count = known.is_custom() || unknown.len() >= LISTED_UNKNOWN_FIELDS;
        match unknown.iter().find(|field| all_count || may_pass_for_known(field)) {
            Some(field) => Err(Status::bad_request(format!("strict decoding error: {field}"))),
            None => Ok(()),
        }
    }

    /// The chain sees a custom resource pruned, but the API server is to warn of what it prunes, or refuse it.
    fn with_unknown_fields(&self, decision: &Decision) -> Option<Value> {
        let custom = self.api_type.as_ref().filter(|known| known.is_custom())?;
        custom.unknown_fields(&decision.sent).first()?;
        let whole = transplant(Some(custom), &decision.sent, &decision.entered, &decision.request.object);
        let mut pruned = whole.clone();
        custom.normalize(&mut pruned).ok()?;
        if !decision.request.namespace.is_empty() {
            pruned["metadata"]["namespace"] = decision.request.namespace.clone().into();
        }
        (pruned == decision.request.object).then_some(whole)
    }
}

fn may_pass_for_known(field: &UnknownField) -> bool {
    let name = field.path.rsplit('.').next().unwrap_or_default();
    !name.is_ascii() || field.nearest.as_ref().is_some_and(|known| known.eq_ignore_ascii_case(name))
}

/// YAML and protobuf always give way to the JSON that was judged, since the API might read them otherwise.
fn body_unless_sent(admitted: &Value, sent: &Value, format: Format) -> Option<String> {
    (format != Format::Json || admitted != sent).then(|| admitted.to_json())
}
