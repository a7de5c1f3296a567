//! PATCH. admitd applies JSON and merge patches itself, and so judges what in-process admission would see.
//!
//! A patch stays a PATCH, since its caller may have no other permission.

use super::{AuthorizedRequest, Forward, pin};
use crate::admission::Status;
use crate::api::ApiType;
use crate::object::Value;
use crate::object::patch::{self, ApplyError, Patch};
use crate::server::ext_proc::request::{Format, PatchType};
use crate::server::refusal::{invalid, too_large};

impl AuthorizedRequest<'_> {
    pub(super) async fn patch(&mut self, body: &[u8]) -> Result<Forward, Status> {
        match PatchType::of(&self.request.headers)? {
            PatchType::Json => self.json_patch(body).await,
            PatchType::Merge => self.merge_patch(Format::Json.read_object(body, self.built_in())?).await,
            PatchType::Strategic => {
                let changes = Format::Json.read_object(body, self.built_in())?;
                match self.api_type.clone().filter(|api_type| !self.is_kubernetes() && !api_type.is_custom())
                {
                    Some(api_type) => self.own_strategic_patch(&api_type, &changes).await,
                    None => self.strategic_patch(changes).await,
                }
            }
            PatchType::Apply => self.apply(Format::Yaml.read_object(body, self.built_in())?).await,
        }
    }

    /// Libraries disagree on the edges of JSON Patch, so the result is forwarded, never the operations.
    async fn json_patch(&mut self, body: &[u8]) -> Result<Forward, Status> {
        let operations = Patch::parse(body).map_err(|error| Status::bad_request(error.to_string()))?;
        let old = self.stored().await?.ok_or_else(|| self.request.path.not_found())?;
        // The cause would tell a caller who may only patch more about the object than kube-apiserver does.
        let patched = patch::apply(&old, &operations).map_err(|error| match error {
            ApplyError::TestFailed { .. } | ApplyError::Inapplicable(_) => invalid(
                "the server rejected our request due to an error in our request: the patch does not apply",
            ),
            _ => too_large(error),
        })?;
        pin::check(&patched["metadata"], &old, &self.request.path)?;
        let admitted = self.admit(patched, old.clone()).await?;
        let mut paths = operations.operations().iter().map(|operation| operation["path"].text());
        let pinned = !paths.any(|path| path == "/metadata/resourceVersion");
        Ok(Forward { pinned, ..self.forward_result(admitted, &old) })
    }

    async fn merge_patch(&mut self, changes: Value) -> Result<Forward, Status> {
        let old = self.stored().await?.ok_or_else(|| self.request.path.not_found())?;
        pin::check(&changes["metadata"], &old, &self.request.path)?;
        let mut patched = old.clone();
        patch::merge(&mut patched, &changes);
        let admitted = self.admit(patched.clone(), old.clone()).await?;
        let pinned = !pin::is_stated(&changes["metadata"]);
        if admitted == patched && !has_null_in_list(&changes, false) {
            return Ok(self.forward_patch(PatchType::Merge, changes, &old, pinned));
        }
        Ok(Forward { pinned, ..self.forward_result(admitted, &old) })
    }

    /// For an API without dry runs. It need not know strategic patches, since it gets the result.
    async fn own_strategic_patch(&mut self, api_type: &ApiType, changes: &Value) -> Result<Forward, Status> {
        let old = self.stored().await?.ok_or_else(|| self.request.path.not_found())?;
        pin::check(&changes["metadata"], &old, &self.request.path)?;
        let patched =
            api_type.patched(&old, changes).map_err(|error| Status::bad_request(error.to_string()))?;
        let admitted = self.admit(patched, old.clone()).await?;
        Ok(Forward { pinned: !pin::is_stated(&changes["metadata"]), ..self.forward_result(admitted, &old) })
    }

    /// A patch that is shaped like the object, pinned to `old`, or with none to the object's absence.
    pub(super) fn forward_patch(
        &self,
        kind: PatchType,
        mut patch: Value,
        old: &Value,
        pinned: bool,
    ) -> Forward {
        match old {
            Value::Null => pin::to_absence(&mut patch["metadata"]),
            _ => pin::to(&mut patch["metadata"], old),
        }
        Forward { content_type: Some(kind.content_type()), pinned, ..self.forward(Some(kind.write(&patch))) }
    }

    /// A JSON patch that replaces the whole object.
    pub(super) fn forward_result(&self, mut result: Value, old: &Value) -> Forward {
        pin::to(&mut result["metadata"], old);
        let replace = Value::object([("op", "replace".into()), ("path", "".into()), ("value", result)]);
        let body = Value::from(vec![replace]).to_json();
        Forward { content_type: Some(PatchType::Json.content_type()), ..self.forward(Some(body)) }
    }
}

/// RFC 7386 keeps such a null, and kube-apiserver's library drops it.
fn has_null_in_list(value: &Value, in_list: bool) -> bool {
    in_list && value.is_null()
        || value.items().iter().any(|item| has_null_in_list(item, true))
        || value.members().any(|(_, member)| has_null_in_list(member, in_list))
}
