//! MutatingAdmissionPolicy runs the policies that are due one by one, each on the last one's result.
//!
//! Any mutation that succeeds asks for a second pass of the chain, even if it changes nothing. That pass runs
//! the policies with `reinvocationPolicy: IfNeeded` again.

mod mutation;
mod pass;

use async_trait::async_trait;

use self::mutation::Mutations;
use self::pass::{FirstPass, Pass};
use super::dispatcher::Dispatcher;
use super::metrics::Metrics;
use crate::admission::{Attributes, Context, Mutating, Verdict};
use crate::plugins::Registration;

const NAME: &str = "MutatingAdmissionPolicy";

pub(in crate::plugins) fn registration() -> Registration {
    Registration::mutating(NAME, |setup| {
        Dispatcher::<Mutations>::new(
            setup,
            NAME,
            setup.gate(NAME),
            Metrics::new(&setup.shared.meter, "mutating"),
        )
    })
}

#[async_trait]
impl Mutating for Dispatcher<Mutations> {
    async fn admit(&self, request: &mut Attributes, context: &mut Context) -> Verdict {
        let Some(policies) = self.policies(request, context) else { return Ok(()) };
        // Boxed, so that a request without policies does not pay for the size of this future.
        Box::pin(async move {
            let agenda = self.agenda(&policies, request, context).await?;
            let earlier = (context.reinvocation().is_second_pass())
                .then(|| context.reinvocation().take::<FirstPass>().unwrap_or_default());
            Pass::new(&self.metrics, earlier, request).run(agenda, request, context).await
        })
        .await
    }
}
