//! MutatingAdmissionWebhook calls the matching webhooks one by one, and applies each patch before the next.
//!
//! A change asks for a second pass of the chain. In it, a webhook with `reinvocationPolicy: IfNeeded` is called
//! again if anything has changed the object since its first call.

use std::sync::Arc;
use std::time::Instant;

use async_trait::async_trait;
use serde::Serialize;

use super::call::{Call, check_deadline, origin_of};
use super::dispatcher::{Dispatcher, End, Passed, annotation_key, record_reply};
use super::failure::Failure;
use super::hook::{Hook, Hooks};
use super::reply::{JSON_PATCH, Reply};
use crate::admission::{Attributes, Context, Mutating, Verdict};
use crate::api::{ApiType, not_an_object};
use crate::object::patch::{self, Patch};
use crate::object::{Value, quote};
use crate::plugins::Registration;

pub(in crate::plugins) fn registration() -> Registration {
    Registration::mutating("MutatingAdmissionWebhook", Dispatcher::<true>::new)
}

/// What the first pass leaves for the second. Webhooks are known by their positions.
struct FirstPass {
    /// Both passes see the same webhooks, even if a configuration changes between them.
    hooks: Arc<Hooks<true>>,
    output: Value,
    /// Reinvocable webhooks that have seen the object as it is.
    up_to_date: Vec<usize>,
    outdated: Vec<usize>,
}

impl FirstPass {
    fn note_change(&mut self) {
        self.outdated.append(&mut self.up_to_date);
    }
}

#[async_trait]
impl Mutating for Dispatcher<true> {
    async fn admit(&self, request: &mut Attributes, context: &mut Context) -> Verdict {
        let progress = if context.reinvocation().is_second_pass() {
            context.reinvocation().take()
        } else {
            let start = |hooks| FirstPass {
                hooks,
                output: Value::Null,
                up_to_date: Vec::new(),
                outdated: Vec::new(),
            };
            self.hooks(request, context).map(start)
        };
        let Some(progress) = progress else { return Ok(()) };
        // Boxed, so that a request without webhooks does not pay for the size of this future.
        Box::pin(self.pass(progress, request, context)).await
    }
}

impl Dispatcher<true> {
    async fn pass(
        &self,
        mut progress: FirstPass,
        request: &mut Attributes,
        context: &mut Context,
    ) -> Verdict {
        let second_pass = context.reinvocation().is_second_pass();
        if second_pass && progress.output != request.object {
            progress.note_change();
        }
        let hooks = progress.hooks.clone();
        let origin = origin_of(context);
        let mut selector = self.selector(request, context).await;
        for (index, hook) in self.candidates(&hooks, &request.resource, context.explains()) {
            let due = !second_pass || progress.outdated.contains(&index);
            let Some(call) = selector.select(hook, due, request, context).await? else { continue };
            context.weigh(request, 1)?;
            let started = Instant::now();
            let reply = self.caller.send(&call, request, &origin).await;
            check_deadline(&origin)?;
            let patched = reply.and_then(|reply| {
                record_reply(hook, &reply, context)?;
                Patched::by(&reply, &call, request, context)
            });
            let patched = match patched {
                Ok(Some(patched)) => {
                    let object = selector
                        .conversions
                        .convert_back(&call.matched, request, patched.object, context)
                        .await;
                    object.map(|object| Some(Patched { object, ..patched })).map_err(Failure::internal)
                }
                other => other,
            };
            let mutated = matches!(&patched, Ok(Some(patched)) if patched.mutated);
            Audit { mutated: Some(mutated), ..Audit::of(hook) }.annotate("mutation", index, context);
            if mutated {
                progress.note_change();
                context.reinvocation().request();
            }
            if hook.reinvocable {
                progress.up_to_date.push(index);
            }
            let adopt = |patched: Patched| patched.adopt(hook, index, request, context);
            let result = patched.map(|patched| patched.map(adopt).unwrap_or_default());
            let end = End { hook, index, took: started.elapsed(), result };
            if let Some(status) = self.conclude(end, request, context) {
                context.deny(&hook.name, status)?;
            }
        }
        progress.output = request.object.clone();
        context.reinvocation().keep(progress);
        Ok(())
    }
}

/// The object after a webhook's patch, normalised.
struct Patched {
    patch: Patch,
    object: Value,
    /// Kubernetes compares before it applies defaults, so this can be true of an object that ends up the same.
    mutated: bool,
    dropped_fields: Vec<String>,
}

impl Patched {
    fn by(
        reply: &Reply,
        call: &Call,
        request: &Attributes,
        context: &Context,
    ) -> Result<Option<Self>, Failure> {
        if reply.patch.is_empty() {
            return Ok(None);
        }
        let patch = Patch::parse(&reply.patch).map_err(|cause| {
            Failure::bad_reply(503, format_args!("received undecodable patch in webhook response: {cause}"))
        })?;
        if patch.is_empty() {
            return Ok(None);
        }
        if request.object.is_null() {
            return Err(Failure::internal(format_args!(
                "admission webhook {} attempted to modify the object, which is not supported for this operation",
                quote(&call.hook.name)
            )));
        }
        if !reply.is_json_patch {
            let given = quote(reply.response["patchType"].text()).to_string();
            return Err(Failure::bad_reply(400, format_args!("unsupported patch type {given:.64}")));
        }
        let (before, _) = call.objects.as_ref().map_err(Failure::internal)?;
        let mut object = patch::apply(before, &patch).map_err(Failure::internal)?;
        if object.as_map().is_none() {
            return Err(Failure::internal(not_an_object(&object)));
        }
        let api_type = call.matched.api_type(context);
        // A built-in kind gets its type back; any other has only what the patch leaves.
        let retyped = ["apiVersion", "kind"].iter().any(|field| object[field] != before[field]);
        if retyped && api_type.is_none_or(ApiType::is_custom) {
            return Err(Failure::internal("a patch must leave an object of the same apiVersion and kind"));
        }
        let (mutated, dropped_fields) = match api_type {
            Some(api_type) => (
                !api_type.decodes_alike(before, &object),
                api_type.decode_patched(&mut object, before).map_err(Failure::internal)?,
            ),
            None => (object != *before, Vec::new()),
        };
        Ok(Some(Self { patch, object, mutated, dropped_fields }))
    }

    fn adopt(self, hook: &Hook, index: usize, request: &mut Attributes, context: &mut Context) -> Passed {
        // Kubernetes holds this annotation back by audit level, which a decision does not have.
        if !request.resource.is("", "secrets") {
            let audit = Audit {
                patch: Some(self.patch.operations()),
                patch_type: Some(JSON_PATCH),
                ..Audit::of(hook)
            };
            audit.annotate("patch", index, context);
        }
        let detail = match self.dropped_fields.as_slice() {
            [] => String::new(),
            fields => format!("dropped unknown fields: {}", fields.join(", ")),
        };
        let before = std::mem::replace(&mut request.object, self.object.clone());
        Passed { detail, change: Some((before, self.object)) }
    }
}

/// The value of an audit annotation.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Audit<'a> {
    configuration: &'a str,
    webhook: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    mutated: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    patch: Option<&'a [Value]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    patch_type: Option<&'a str>,
}

impl<'a> Audit<'a> {
    fn of(hook: &'a Hook) -> Self {
        Self {
            configuration: &hook.configuration,
            webhook: &hook.name,
            mutated: None,
            patch: None,
            patch_type: None,
        }
    }

    fn annotate(&self, family: &str, index: usize, context: &mut Context) {
        let key = annotation_key(family, index, context);
        context.annotate(key, serde_json::to_string(self).unwrap_or_default());
    }
}
