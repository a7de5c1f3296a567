//! Runs the CEL of policies and webhooks for a request, and their shared `matchConditions`.
//!
//! A plugin keeps one [`Evaluator`], and takes a [`Runner`] from it for each request. The runner takes a
//! [`Job`] to its end: it fetches the authorizer's answers, and moves heavy work off the async workers.

mod activation;
mod conditions;
mod expression;
mod runner;
mod threads;

pub(crate) use activation::{Activation, Stage, VersionedAttributes, without_type};
pub(crate) use conditions::{Conditions, Met};
pub(crate) use expression::{Expression, Fault, FaultKind, Interrupt};
pub(crate) use runner::{Evaluator, Job, Runner, Services};
pub(crate) use threads::on_a_thread;
