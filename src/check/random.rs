//! Replaces what is random in a decision, so that two runs give the same report.

use super::judgement::ANY_SUFFIX;
use crate::admission::Decision;
use crate::object::Value;

/// How much of `generateName` a name keeps.
const MAX_PREFIX_LENGTH: usize = 58;
const TOKEN_VOLUME: &str = "kube-api-access-";

/// Validators see a random name in place of `generateName`, and quote it.
pub(super) fn settle_generated_name(decision: &mut Decision) {
    let object = &decision.request.object;
    if !object.name().is_empty() {
        return;
    }
    let prefix = object["metadata"]["generateName"].text().chars().take(MAX_PREFIX_LENGTH);
    let opening: String = "\"".chars().chain(prefix).collect();
    let settle = |text: &mut String| {
        let Some(start) = text.find(&opening).map(|at| at + opening.len()) else { return };
        let end = start + ANY_SUFFIX.len();
        let is_random =
            text.get(start..end).is_some_and(|it| it.bytes().all(|byte| byte.is_ascii_alphanumeric()));
        if opening.len() > 1 && is_random && text.as_bytes().get(end) == Some(&b'"') {
            text.replace_range(start..end, ANY_SUFFIX);
        }
    };
    decision.denials.iter_mut().for_each(|denial| settle(&mut denial.status.message));
    decision.steps.iter_mut().for_each(|step| settle(&mut step.detail));
}

/// The ServiceAccount plugin gives its volume a random name.
pub(super) fn settle_token_volume(pod: &mut Value) {
    let settle = |list: Option<&mut Value>| {
        for item in list.map(Value::items_mut).unwrap_or_default() {
            if item["name"].text().starts_with(TOKEN_VOLUME) {
                item["name"] = [TOKEN_VOLUME, ANY_SUFFIX].concat().into();
            }
        }
    };
    let Some(spec) = pod.member_mut("spec") else { return };
    settle(spec.member_mut("volumes"));
    for list in ["initContainers", "containers", "ephemeralContainers"] {
        for container in spec.member_mut(list).map(Value::items_mut).unwrap_or_default() {
            settle(container.member_mut("volumeMounts"));
        }
    }
}
