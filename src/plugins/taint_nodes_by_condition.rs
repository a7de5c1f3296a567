//! TaintNodesByCondition: keeps Pods off a new Node until the node controller has found it ready.

use async_trait::async_trait;

use super::Registration;
use crate::admission::{Attributes, Context, Mutating, Operation, Plugin, Target, Verdict};
use crate::object::Value;

const KEY: &str = "node.kubernetes.io/not-ready";
const EFFECT: &str = "NoSchedule";

pub(super) fn registration() -> Registration {
    Registration::mutating("TaintNodesByCondition", |_| Ok(TaintNodesByCondition))
}

struct TaintNodesByCondition;

impl Plugin for TaintNodesByCondition {
    fn handles(&self, operation: Operation) -> bool {
        operation == Operation::Create
    }

    fn covers(&self, target: &Target) -> bool {
        target.is("", "nodes")
    }
}

#[async_trait]
impl Mutating for TaintNodesByCondition {
    async fn admit(&self, request: &mut Attributes, _: &mut Context) -> Verdict {
        let is_ours = |taint: &Value| taint["key"].text() == KEY && taint["effect"].text() == EFFECT;
        if !request.object["spec"]["taints"].items().iter().any(is_ours) {
            let taint = Value::object([("effect", EFFECT.into()), ("key", KEY.into())]);
            request.object["spec"]["taints"].make_list().push(taint);
        }
        Ok(())
    }
}
