//! The order in which Helm installs or upgrades a chart that has hooks.

use super::input::Input;
use super::plan::Action;
use crate::object::Value;

const HOOK: &str = "helm.sh/hook";
const WEIGHT: &str = "helm.sh/hook-weight";
const DELETE_POLICY: &str = "helm.sh/hook-delete-policy";
const RELEASE_NAME: &str = "meta.helm.sh/release-name";

pub(super) fn is_hook(object: &Value) -> bool {
    object.annotation(HOOK).is_some()
}

/// Whether Helm installed a stored object.
pub(super) fn manages(object: &Value) -> bool {
    object.annotation(RELEASE_NAME).is_some()
}

/// Whether Helm deletes a hook once all of its event have succeeded.
pub(super) fn is_deleted(hook: &Value) -> bool {
    lists(hook, DELETE_POLICY, "hook-succeeded")
}

fn lists(object: &Value, annotation: &str, word: &str) -> bool {
    let mut words = object.annotation(annotation).unwrap_or_default().split(',');
    words.any(|it| it.trim().eq_ignore_ascii_case(word))
}

/// `inputs` are one chart's, each with its index.
pub(super) fn plan(inputs: &[(usize, &Input)], is_upgrade: bool) -> Vec<Action> {
    let verb = if is_upgrade { "upgrade" } else { "install" };
    let hooks_of = |event: String| {
        let mut hooks: Vec<_> = inputs.iter().filter(|(_, it)| lists(&it.object, HOOK, &event)).collect();
        hooks.sort_by_key(|(_, Input { object, .. })| {
            (
                object.annotation(WEIGHT).and_then(|weight| weight.parse::<i64>().ok()).unwrap_or(0),
                object.name(),
            )
        });
        Vec::from_iter(hooks.into_iter().map(|(index, _)| *index))
    };
    let before = hooks_of(format!("pre-{verb}"));
    let after = hooks_of(format!("post-{verb}"));

    // The chart's crds/ come ahead of all hooks, and so does what was put in front of Helm's output.
    let first_rendered = inputs.iter().position(|(_, input)| input.source.template.is_some()).unwrap_or(0);
    let mut actions = Vec::new();
    let mut main = Vec::new();
    for (position, (index, input)) in inputs.iter().enumerate() {
        let is_in_crds = input.source.template.as_ref().is_some_and(|it| is_crds_file(it));
        match input.object.annotation(HOOK) {
            None if is_in_crds || position < first_rendered => actions.push(Action::Apply(*index)),
            None => main.push(Action::Apply(*index)),
            Some(_)
                if ["pre", "post"].iter().any(|it| lists(&input.object, HOOK, &format!("{it}-{verb}"))) => {}
            Some(events) => {
                let cause = format!("helm {verb} does not run a hook for {events}");
                actions.push(Action::Skip(*index, cause));
            }
        }
    }
    for (hooks, rest) in [(before, main), (after, Vec::new())] {
        actions.extend(hooks.into_iter().map(Action::RunHook));
        actions.push(Action::EndHooks);
        actions.extend(rest);
        actions.push(Action::Retry);
    }
    actions
}

fn is_crds_file(template: &str) -> bool {
    template.split('/').find(|folder| matches!(*folder, "crds" | "templates")) == Some("crds")
}
