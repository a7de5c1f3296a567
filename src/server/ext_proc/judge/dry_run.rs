//! What only the API server can tell, which admitd asks with a dry run as the caller: the result of a strategic merge
//! patch or a server-side apply, and whether a PUT creates.

use http::header::USER_AGENT;
use http::{Method, StatusCode};

use super::{AuthorizedRequest, Forward, is_mutated, pin, placeholders};
use crate::admission::{Attributes, Phase, Status};
use crate::api::transplant;
use crate::object::Value;
use crate::server::ext_proc::access::credentials;
use crate::server::ext_proc::request::{JSON, PatchType};
use crate::server::refusal::{try_again, unsupported_media_type};

/// How often to try for a dry run and a read that see the same version.
const ATTEMPTS: usize = 5;

impl AuthorizedRequest<'_> {
    pub(super) async fn strategic_patch(&mut self, patch: Value) -> Result<Forward, Status> {
        let (result, old) = self.result_of(PatchType::Strategic, &patch).await?;
        let admitted = self.admit(result.clone(), old.clone()).await?;
        let pinned = !pin::is_stated(&patch["metadata"]);
        if admitted == result {
            return Ok(self.forward_patch(PatchType::Strategic, patch, &old, pinned));
        }
        Ok(Forward { pinned, ..self.forward_result(admitted, &old) })
    }

    /// An apply must stay one, or its manager's next apply would conflict with this write. So mutations are
    /// written into the applied document, and validators see what the API server makes of that.
    pub(super) async fn apply(&mut self, mut document: Value) -> Result<Forward, Status> {
        let pinned = !pin::is_stated(&document["metadata"]);
        let (result, old) = self.result_of(PatchType::Apply, &document).await?;
        let admitted =
            self.decide(self.attributes_of_write(result, old.clone())?, Some(Phase::Admit)).await?;
        let mut object = admitted.request.object.clone();
        if is_mutated(&admitted) {
            let api_type = self.api_type.as_ref();
            let mutate =
                |target: &Value| transplant(api_type, target, &admitted.entered, &admitted.request.object);
            document = mutate(&document);
            object = self.dry_run(PatchType::Apply, &document, &old).await?.ok_or_else(keeps_changing)?;
            if mutate(&object) != object {
                let cause = "admission changes the object in a way that a server-side apply cannot express, such \
                             as removing a field of another manager; use an update or another kind of patch";
                return Err(self.request.path.conflict(cause));
            }
        }
        self.decide(Attributes { object, ..admitted.request }, Some(Phase::Validate)).await?;
        Ok(self.forward_patch(PatchType::Apply, document, &old, pinned))
    }

    /// The patch's result, and the object that it came from: null if the patch creates one.
    async fn result_of(&self, kind: PatchType, patch: &Value) -> Result<(Value, Value), Status> {
        if !self.honours_dry_runs().await? {
            return Err(unsupported_media_type(format!(
                "admitd cannot judge {} for this API; send a JSON patch or a merge patch",
                kind.content_type()
            )));
        }
        for _ in 0..ATTEMPTS {
            let old = self.stored().await?.unwrap_or_default();
            if let Some(result) = self.dry_run(kind, patch, &old).await? {
                return Ok((result, old));
            }
        }
        Err(keeps_changing())
    }

    /// A server that ignores `dryRun` would perform the write, and an aggregated API can be any server.
    pub(super) async fn honours_dry_runs(&self) -> Result<bool, Status> {
        if !self.is_kubernetes() || self.api_type.is_some() {
            return Ok(self.is_kubernetes());
        }
        let resource = &self.request.path.resource;
        let target =
            format!("/apis/apiregistration.k8s.io/v1/apiservices/{}.{}", resource.version, resource.group);
        let registered = self.gateway.upstream.read(&target, &self.request).await?;
        Ok(registered.is_none_or(|api| api["spec"]["service"].is_null()))
    }

    /// Where a PUT cannot create, kube-apiserver answers 404 before admission. No discovery document says where.
    pub(super) async fn check_put_creates(&self, object: &Value) -> Result<(), Status> {
        let target = format!("{}?dryRun=All", self.request.path);
        let upstream = &self.gateway.upstream;
        let reply =
            upstream.send(Method::PUT, &target, credentials(&self.request), JSON, object.to_json()).await?;
        // Any other refusal may be of something that the chain will mend.
        if reply.code == StatusCode::NOT_FOUND { reply.into_document().map(drop) } else { Ok(()) }
    }

    /// Nothing if the stored object is no longer `old`.
    async fn dry_run(&self, kind: PatchType, patch: &Value, old: &Value) -> Result<Option<Value>, Status> {
        let request = &self.request;
        let query = request.query.only(&["fieldManager", "fieldValidation", "force"]).with("dryRun", "All");
        let mut headers = credentials(request);
        // Without a fieldManager, this names the manager.
        headers.extend(request.headers_where(|name| name == USER_AGENT));
        let target = format!("{}{query}", request.path);
        let upstream = &self.gateway.upstream;
        let reply =
            upstream.send(Method::PATCH, &target, headers, kind.content_type(), kind.write(patch)).await?;
        let creates = reply.code == StatusCode::CREATED;
        let mut result = reply.into_document()?;
        let same_version = result["metadata"]["resourceVersion"] == old["metadata"]["resourceVersion"];
        if creates != old.is_null() || !creates && !same_version {
            return Ok(None);
        }
        placeholders::strip(&mut result, old, patch);
        Ok(Some(result))
    }
}

fn keeps_changing() -> Status {
    try_again("the object keeps changing while admitd judges the patch; please try again")
}
