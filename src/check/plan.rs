//! Decides in which order the inputs are applied.

use std::collections::HashMap;

use super::helm;
use super::input::Input;
use crate::object::GroupVersionKind;

/// A number is the index of an input.
pub(super) enum Action {
    Apply(usize),
    /// Create a Helm hook, and wait until it has run.
    RunHook(usize),
    /// All hooks of an event have run.
    EndHooks,
    /// Let controllers that were refused try again.
    Retry,
    Skip(usize, String),
}

/// What one path holds comes in order, as for kubectl, unless it is a chart with hooks.
/// `is_upgrade` has an entry for each such path.
pub(super) fn actions(inputs: &[Input], is_upgrade: &HashMap<usize, bool>) -> Vec<Action> {
    let mut actions = Vec::new();
    let mut objects = Vec::new();
    for (index, input) in inputs.iter().enumerate() {
        match input.foreign {
            Some(cause) => actions.push(Action::Skip(index, cause.into())),
            None => objects.push((index, input)),
        }
    }
    for of_path in objects.chunk_by(|(_, a), (_, b)| a.argument == b.argument) {
        match of_path.first().and_then(|(_, first)| is_upgrade.get(&first.argument)) {
            Some(is_upgrade) => actions.extend(helm::plan(of_path, *is_upgrade)),
            None => actions.extend(of_path.iter().map(|(index, _)| Action::Apply(*index))),
        }
    }
    actions.push(Action::Retry);
    actions
}

/// The first input that defines each Namespace, among those that will be applied.
pub(super) fn namespaces<'a>(inputs: &'a [Input], actions: &[Action]) -> HashMap<&'a str, usize> {
    let mut found = HashMap::new();
    for action in actions {
        if let Action::Apply(index) | Action::RunHook(index) = action
            && let Some(Input { object, .. }) = inputs.get(*index)
            && GroupVersionKind::of(object).is("", "Namespace")
        {
            found.entry(object.name()).or_insert(*index);
        }
    }
    found
}
