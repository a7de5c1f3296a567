//! A write to an ordinary REST API. Its plain body is wrapped as an object, judged, and unwrapped again.

mod etag;
mod merge;
mod wrap;

use http::header::IF_NONE_MATCH;

use self::wrap::Wrapper;
use super::{AuthorizedRequest, Forward};
use crate::admission::{Attributes, Operation, Status};
use crate::object::{Value, patch, quote};
use crate::server::ext_proc::request::{Action, Format, JSON, PatchType, require_media_type};
use crate::server::ext_proc::routes::Matched;
use crate::server::refusal::unavailable;

/// An object as the API serves it.
struct Stored {
    body: Value,
    /// Only that of the path which the write goes to can be its precondition.
    etag: Option<String>,
}

impl AuthorizedRequest<'_> {
    pub(super) async fn routed_write(&mut self, route: &Matched, body: &[u8]) -> Result<Forward, Status> {
        let state = self.gateway.engine().state();
        state.ready().await;
        let resource = &self.request.path.resource;
        self.api_type = state.store().catalog().by_resource(resource, "").cloned();
        // Without a schema, the API might read `Size` where the rules read `size`.
        let api_type = self.api_type.clone().ok_or_else(|| {
            let (name, version) = (resource.qualified(), &resource.version);
            Status::internal(format_args!("no CRD in the state defines {name} at version {version}"))
        })?;
        let mut wrapper = Wrapper::new(route, api_type, &self.request.path);
        let outcome = match self.request.action {
            Action::Create => self.routed_create(&mut wrapper, body).await,
            Action::Update => self.routed_update(&mut wrapper, body).await,
            Action::Patch => self.routed_patch(&mut wrapper, body).await,
            _ => self.routed_delete(&mut wrapper, body).await,
        };
        outcome.map_err(|status| wrapper.in_callers_terms(status))
    }

    async fn routed_create(&mut self, wrapper: &mut Wrapper<'_>, body: &[u8]) -> Result<Forward, Status> {
        let (_, sent) = self.read_plain(wrapper, body, &[JSON])?;
        // An API that overwrites would take this for an update, which has rules of its own.
        if self.read_stored(wrapper).await?.is_some() {
            let message = format!("{} exists already", quote(&wrapper.identity.name));
            return Err(Status::new(409, "AlreadyExists", message));
        }
        self.create_plain(wrapper, &sent).await
    }

    async fn create_plain(&mut self, wrapper: &Wrapper<'_>, sent: &Value) -> Result<Forward, Status> {
        // At a collection's path, the condition would be about the collection.
        let must_be_new = wrapper.stored_path().is_some_and(|path| path == wrapper.route.path);
        let admitted = self.admit_plain(wrapper, Operation::Create, wrapper.wrap(sent), Value::Null).await?;
        let pinned = must_be_new && !self.request.headers.contains_key(IF_NONE_MATCH);
        Ok(Forward { must_be_new, pinned, ..self.forward_unless_sent(&admitted, sent) })
    }

    async fn routed_update(&mut self, wrapper: &mut Wrapper<'_>, body: &[u8]) -> Result<Forward, Status> {
        let (_, sent) = self.read_plain(wrapper, body, &[JSON])?;
        let Some(stored) = self.read_stored(wrapper).await? else {
            let missing = self.request.path.not_found();
            if !wrapper.route.mapping.put_creates {
                return Err(missing);
            }
            etag::check_absent(&self.request.headers)?;
            let may_create = self.gateway.authorize(&self.request, &self.user, "create").await;
            may_create.map_err(|status| if status.code == 403 { missing } else { status })?;
            return self.create_plain(wrapper, &sent).await;
        };
        let pin = etag::pin(&self.request.headers, stored.etag)?;
        let old = wrapper.wrap(&stored.body);
        let admitted = self.admit_plain(wrapper, Operation::Update, wrapper.wrap(&sent), old).await?;
        Ok(pin.apply(self.forward_unless_sent(&admitted, &sent)))
    }

    async fn routed_patch(&mut self, wrapper: &mut Wrapper<'_>, body: &[u8]) -> Result<Forward, Status> {
        let (content_type, changes) =
            self.read_plain(wrapper, body, &[PatchType::Merge.content_type(), JSON])?;
        let stored = self.read_stored(wrapper).await?.ok_or_else(|| self.request.path.not_found())?;
        let pin = etag::pin(&self.request.headers, stored.etag)?;
        let before = wrapper.declared_part(wrapper.wrap(&stored.body))?;
        let mut patched = before.clone();
        patch::merge(&mut patched, &changes);
        let old = wrapper.wrap(&before);
        let admitted = self.admit_plain(wrapper, Operation::Update, wrapper.wrap(&patched), old).await?;
        let body = merge::patch_between(&before, &admitted, &changes).to_json();
        Ok(pin.apply(Forward { content_type: Some(content_type), ..self.forward(Some(body)) }))
    }

    async fn routed_delete(&mut self, wrapper: &mut Wrapper<'_>, body: &[u8]) -> Result<Forward, Status> {
        if !body.is_empty() {
            return Err(Status::bad_request("a delete cannot have a body"));
        }
        let stored = self.read_stored(wrapper).await?.ok_or_else(|| self.request.path.not_found())?;
        let pin = etag::pin(&self.request.headers, stored.etag)?;
        let old_object = wrapper.wrap(&stored.body);
        self.decide(Attributes { old_object, ..self.attributes(Operation::Delete, Value::Null) }, None)
            .await?;
        Ok(pin.apply(Forward { content_type: None, ..self.forward(None) }))
    }

    /// The body, with its content type. That is required, since an API may rely on it to tell a browser's form.
    fn read_plain(
        &self,
        wrapper: &mut Wrapper,
        body: &[u8],
        accepted: &[&'static str],
    ) -> Result<(&'static str, Value), Status> {
        let content_type = require_media_type(&self.request.headers, accepted)?;
        let sent = Format::Json.read_object(body, self.built_in())?;
        wrapper.identity.learn(&wrapper.route.mapping, &sent).map_err(Status::bad_request)?;
        wrapper.check_declared(&sent)?;
        Ok((content_type, sent))
    }

    /// Nothing if the API has no such object, or the route does not say where to look.
    async fn read_stored(&self, wrapper: &mut Wrapper<'_>) -> Result<Option<Stored>, Status> {
        let Some(path) = wrapper.stored_path() else { return Ok(None) };
        let Some(mut reply) = self.gateway.upstream.get(&path, &self.request).await? else { return Ok(None) };
        let etag = reply.etag.take().filter(|_| path == wrapper.route.path);
        let mapping = &wrapper.route.mapping;
        let mut body = reply.into_document()?;
        if let Some(field) = &mapping.stored_field {
            body = field.of(&body).clone();
            body.as_map().ok_or_else(|| unavailable(format!("the API's answer has no object at {field}")))?;
        }
        // The API may take `007` or `7.json` for `7`, and rules and quotas go by the name.
        let conflict = |cause| Status::new(409, "Conflict", format!("the stored object is another: {cause}"));
        wrapper.identity.learn(mapping, &body).map_err(conflict)?;
        wrapper
            .check_tells_namespace(&body)
            .map_err(|cause| unavailable(format!("in the stored object, {cause}")))?;
        Ok(Some(Stored { body, etag }))
    }

    /// The plain body to store, with the schema's defaults, since the rules saw those too.
    async fn admit_plain(
        &mut self,
        wrapper: &Wrapper<'_>,
        operation: Operation,
        object: Value,
        old_object: Value,
    ) -> Result<Value, Status> {
        wrapper.check_tells_namespace(wrapper.route.mapping.body.of(&object)).map_err(Status::bad_request)?;
        let decision =
            self.decide(Attributes { old_object, ..self.attributes(operation, object) }, None).await?;
        wrapper.unwrap(&decision.entered, &decision.request.object)
    }

    fn forward_unless_sent(&self, admitted: &Value, sent: &Value) -> Forward {
        self.forward((admitted != sent).then(|| admitted.to_json()))
    }
}
