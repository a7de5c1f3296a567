//! Order, skipping and reinvocation.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;

use super::*;
use crate::object::{GroupVersionResource, Value, document};

type Calls = Arc<Mutex<Vec<String>>>;

/// A plugin whose name says what it does.
struct Scripted(&'static str, Calls);

impl Plugin for Scripted {
    fn handles(&self, operation: Operation) -> bool {
        (operation == Operation::Delete) == (self.0 == "deletes-only")
    }

    fn covers(&self, target: &Target) -> bool {
        self.0 != "secrets-only" || target.is("", "secrets")
    }
}

#[async_trait]
impl Mutating for Scripted {
    async fn admit(&self, request: &mut Attributes, context: &mut Context) -> Verdict {
        let kept = context.reinvocation().take::<&str>().map(|name| format!(" after {name}"));
        self.1.lock().unwrap().push(format!("{}{}", self.0, kept.unwrap_or_default()));
        context.reinvocation().keep(self.0);
        match self.0 {
            "ask-again" => context.reinvocation().request(),
            "label" => request.object["label"] = true.into(),
            name if name.starts_with("deny") => return Err(Status::forbidden(request, name).into()),
            _ => {}
        }
        Ok(())
    }
}

async fn run(names: &[&'static str], ask: Ask) -> (Vec<String>, Decision) {
    let calls = Calls::default();
    let plugins = names.iter().map(|name| {
        let plugin: Arc<dyn Mutating> = Arc::new(Scripted(name, calls.clone()));
        Link { name: (*name).into(), undecorated: plugin.clone(), plugin }
    });
    let chain = Reinvoker(Chain(plugins.collect()));
    let mut request = Attributes::new(Operation::Create, document!({"metadata": {"generateName": "web-"}}));
    request.resource = GroupVersionResource::new("apps", "v1", "deployments");
    let mut context = Context::new(Arc::default(), None, ask);
    let stopped_by = chain.admit(&mut request, &mut context).await.err().map(|rejection| match rejection {
        Rejection::Denied(status) => *status,
        Rejection::Undecided(cause) => panic!("{cause}"),
    });
    let calls = calls.lock().unwrap().clone();
    (calls, context.into_decision(request, Value::Null, Value::Null, stopped_by))
}

#[tokio::test]
async fn plugins_run_once_in_order_unless_the_request_is_not_theirs() {
    let (calls, decision) = run(&["b", "deletes-only", "secrets-only", "a"], Ask::default()).await;
    assert_eq!(calls, ["b", "a"]);
    assert!(decision.allowed() && decision.steps.is_empty());
}

#[tokio::test]
async fn the_first_denial_stops_the_chain_and_the_second_pass() {
    let (calls, decision) = run(&["ask-again", "deny-1", "deny-2"], Ask::default()).await;
    assert_eq!(calls, ["ask-again", "deny-1"]);
    let [denial] = &decision.denials[..] else { panic!("{decision:?}") };
    assert_eq!((denial.plugin.as_str(), denial.phase), ("deny-1", Phase::Admit));
    assert_eq!(denial.status.message, r#"deployments.apps "web-" is forbidden: deny-1"#);
    assert_eq!(denial.status.details, document!({"group": "apps", "kind": "deployments", "name": "web-"}));
}

#[tokio::test]
async fn there_is_a_second_pass_with_each_plugins_own_value_and_never_a_third() {
    let (calls, _) = run(&["a", "ask-again"], Ask::default()).await;
    assert_eq!(calls, ["a", "ask-again", "a after a", "ask-again after ask-again"]);
}

#[tokio::test]
async fn all_violations_are_each_reported_once() {
    let (_, decision) =
        run(&["deny-1", "ask-again", "deny-2"], Ask { all_violations: true, ..Ask::default() }).await;
    assert_eq!(
        decision.denials.iter().map(|denial| denial.plugin.as_str()).collect::<Vec<_>>(),
        ["deny-1", "deny-2"]
    );
}

#[tokio::test]
async fn steps_tell_what_each_plugin_did_in_each_round() {
    let (_, decision) =
        run(&["label", "secrets-only", "ask-again"], Ask { explain: true, ..Ask::default() }).await;
    let show = |step: &Step| {
        format!(
            "{} {} {:?} {}{}",
            step.round,
            step.plugin,
            step.outcome,
            step.detail,
            step.patch().unwrap_or_default()
        )
    };
    assert_eq!(
        decision.steps.iter().map(show).collect::<Vec<_>>(),
        [
            r#"0 label Mutated [{"op":"add","path":"/label","value":true}]"#,
            "0 secrets-only Skipped does not handle CREATE of deployments.apps",
            "0 ask-again Passed ",
            "1 label Passed ",
            "1 secrets-only Skipped does not handle CREATE of deployments.apps",
            "1 ask-again Passed ",
        ]
    );
}
