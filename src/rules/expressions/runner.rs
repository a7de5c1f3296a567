//! Takes synchronous evaluations to their end without holding up an async worker.

use std::sync::Arc;

use opentelemetry::metrics::Meter;
use tokio::time::Instant;

use super::activation::Memory;
use super::conditions::ConditionMetrics;
use super::threads::on_a_thread;
use super::{Activation, Interrupt, VersionedAttributes};
use crate::admission::{Attributes, Context, Undecided};
use crate::authz::{self, Authorizer};
use crate::cel::{Answer, Pace, Question, ResourceOrPath, ServiceAccount};
use crate::object::UserInfo;
use crate::object::secret::is_secret;
use crate::state::{Store, Stored};

/// Some expressions and what is made of their values. It has no side effect, since it may start again.
pub(crate) trait Job: Send + Sync + 'static {
    type Output: Send + 'static;

    fn run(&self, activation: &Activation) -> Result<Self::Output, Interrupt>;

    /// Adds to the output what a reader of the explanation needs. It is not called where a Secret takes part.
    fn explain(&self, _: &Activation, _: &mut Self::Output) {}
}

/// What an evaluator is made from.
pub(crate) trait Services {
    fn authorizer(&self) -> Arc<dyn Authorizer>;

    fn meter(&self) -> &Meter;
}

/// What a plugin needs to evaluate expressions.
pub(crate) struct Evaluator {
    authorizer: Arc<dyn Authorizer>,
    pub(super) metrics: ConditionMetrics,
}

impl Evaluator {
    /// `kind` and `step` are the `kind` and `type` labels of the metrics of match conditions.
    pub(crate) fn new(services: &impl Services, kind: &'static str, step: &'static str) -> Self {
        Self {
            authorizer: services.authorizer(),
            metrics: ConditionMetrics::new(services.meter(), kind, step),
        }
    }

    pub(crate) fn runner(&self, context: &Context) -> Runner<'_> {
        let deadline = context.deadline();
        Runner {
            evaluator: self,
            store: context.store().clone(),
            deadline,
            pace: Pace::trial(deadline.map(Instant::into_std)),
            memory: Memory::default(),
            explains: context.explains(),
        }
    }
}

/// Runs the jobs of one request, which share the authorizer's answers and an allowance of work.
pub(crate) struct Runner<'a> {
    pub(super) evaluator: &'a Evaluator,
    store: Arc<Store>,
    deadline: Option<Instant>,
    pace: Pace,
    memory: Memory,
    explains: bool,
}

impl Runner<'_> {
    /// Gives `namespaceObject` its value.
    pub(crate) fn set_namespace(&mut self, namespace: &Arc<Stored>) {
        self.memory.namespace.get_or_insert_with(|| namespace.clone());
    }

    pub(crate) async fn run<J: Job>(
        &mut self,
        job: &Arc<J>,
        request: &Attributes,
        versioned: &VersionedAttributes,
    ) -> Result<J::Output, Undecided> {
        let mut output = match self.try_here(&**job, request, versioned) {
            Ok(output) if !self.pace.is_overdue() && !self.explains => return Ok(output),
            Ok(output) => output,
            // Boxed, so that the usual way does not pay for the size of this future.
            Err(interrupt) => Box::pin(self.resume(interrupt, job, request, versioned)).await?,
        };
        if self.explains
            && request.resource.resource != "secrets"
            && ![&request.object, &request.old_object, &versioned.params].into_iter().any(is_secret)
        {
            let pace = Pace::trial(self.deadline.map(Instant::into_std));
            job.explain(&Activation { request, versioned, memory: &self.memory, pace: &pace }, &mut output);
        }
        // An expression that met the deadline has failed, and no failure policy may make a decision of that.
        match self.deadline {
            Some(deadline) if Instant::now() >= deadline => Err(Undecided::DeadlineExceeded),
            _ => Ok(output),
        }
    }

    fn try_here<J: Job>(
        &self,
        job: &J,
        request: &Attributes,
        versioned: &VersionedAttributes,
    ) -> Result<J::Output, Interrupt> {
        job.run(&Activation { request, versioned, memory: &self.memory, pace: &self.pace })
    }

    /// The cost of a check bounds the number of questions, and so of rounds.
    async fn resume<J: Job>(
        &mut self,
        mut interrupt: Interrupt,
        job: &Arc<J>,
        request: &Attributes,
        versioned: &VersionedAttributes,
    ) -> Result<J::Output, Undecided> {
        let mut heavy = false;
        loop {
            match interrupt {
                Interrupt::TooHeavy => heavy = true,
                Interrupt::Unanswered(question) => self.ask(*question, &request.user).await,
            }
            let attempt = match heavy {
                true => self.try_apart(job.clone(), request.clone(), versioned.clone()).await?,
                false => self.try_here(&**job, request, versioned),
            };
            match attempt {
                Ok(output) => return Ok(output),
                Err(next) => interrupt = next,
            }
        }
    }

    async fn try_apart<J: Job>(
        &mut self,
        job: Arc<J>,
        request: Attributes,
        versioned: VersionedAttributes,
    ) -> Result<Result<J::Output, Interrupt>, Undecided> {
        let memory = std::mem::take(&mut self.memory);
        let work = move |pace: &Pace| {
            let activation = Activation { request: &request, versioned: &versioned, memory: &memory, pace };
            (job.run(&activation), memory)
        };
        let (attempt, memory) = on_a_thread(self.deadline, work).await?;
        // Other requests have had the worker meanwhile.
        self.pace = Pace::trial(self.deadline.map(Instant::into_std));
        self.memory = memory;
        Ok(attempt)
    }

    async fn ask(&mut self, question: Question, user: &UserInfo) {
        let review = access_review(question.clone(), user);
        let authz::Answer { allowed, reason, error } =
            self.evaluator.authorizer.authorize(&self.store, &review).await;
        let answer = Answer { allowed, reason: reason.into(), error: error.map(Into::into) };
        self.memory.answers.insert(question, answer);
    }
}

fn access_review(question: Question, user: &UserInfo) -> authz::Question {
    let user = match question.service_account {
        None => user.clone(),
        Some(ServiceAccount { namespace, name }) => UserInfo {
            username: format!("system:serviceaccount:{namespace}:{name}"),
            groups: vec!["system:serviceaccounts".into(), format!("system:serviceaccounts:{namespace}")],
            ..UserInfo::default()
        },
    };
    let review = authz::Question { user, verb: question.verb, ..authz::Question::default() };
    match question.subject {
        ResourceOrPath::Path(path) => authz::Question { path, ..review },
        ResourceOrPath::Resource(check) => authz::Question {
            group: check.group,
            version: "*".into(),
            resource: check.resource,
            subresource: check.subresource,
            namespace: check.namespace,
            name: check.name,
            field_selector: check.field_selector,
            label_selector: check.label_selector,
            ..review
        },
    }
}
