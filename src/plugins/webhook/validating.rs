//! ValidatingAdmissionWebhook calls all matching webhooks at once, and waits for each. The first denial to
//! arrive is the one that the user is told.

use std::time::Instant;

use async_trait::async_trait;
use futures::StreamExt;
use futures::stream::FuturesUnordered;

use super::call::{check_deadline, origin_of};
use super::dispatcher::{Dispatcher, End, Passed, record_reply};
use crate::admission::{Attributes, Context, Validating, Verdict};
use crate::plugins::Registration;

pub(in crate::plugins) fn registration() -> Registration {
    Registration::validating("ValidatingAdmissionWebhook", Dispatcher::<false>::new)
}

#[async_trait]
impl Validating for Dispatcher<false> {
    async fn validate(&self, request: &Attributes, context: &mut Context) -> Verdict {
        let Some(hooks) = self.hooks(request, context) else { return Ok(()) };
        // Boxed, so that a request without webhooks does not pay for the size of this future.
        Box::pin(async move {
            let mut selector = self.selector(request, context).await;
            let mut calls = Vec::new();
            for (_, hook) in self.candidates(&hooks, &request.resource, context.explains()) {
                calls.extend(selector.select(hook, true, request, context).await?);
            }
            context.weigh(request, calls.len())?;
            let origin = &origin_of(context);
            let started = Instant::now();
            let mut replies = FuturesUnordered::new();
            for (index, call) in calls.into_iter().enumerate() {
                replies
                    .push(async move { (index, call.hook, self.caller.send(&call, request, origin).await) });
            }
            let mut verdict = Ok(());
            while let Some((index, hook, reply)) = replies.next().await {
                check_deadline(origin)?;
                let result =
                    reply.and_then(|reply| record_reply(hook, &reply, context)).map(|()| Passed::default());
                let end = End { hook, index, took: started.elapsed(), result };
                if let Some(status) = self.conclude(end, request, context) {
                    verdict = verdict.and_then(|()| context.deny(&hook.name, status));
                }
            }
            verdict
        })
        .await
    }
}
