//! A request's steps, within a bound on the memory that their changes and details keep alive.

use super::Step;
use crate::object::MAX_GROWN_BYTES;

const MAX_BYTES: usize = 2 * MAX_GROWN_BYTES;
const TOO_LARGE: &str = "(left out, since the explanation has grown too large)";

#[derive(Default)]
pub(super) struct Steps {
    list: Vec<Step>,
    /// What the steps before the last one hold. Its writer may still be filling that one in.
    bytes: usize,
}

impl Steps {
    pub(super) fn len(&self) -> usize {
        self.list.len()
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    pub(super) fn push(&mut self, step: Step) -> &mut Step {
        self.settle_last();
        self.list.push_mut(step)
    }

    pub(super) fn into_list(mut self) -> Vec<Step> {
        self.settle_last();
        self.list
    }

    /// A step that does not fit keeps its name and its outcome.
    fn settle_last(&mut self) {
        let Some(step) = self.list.last_mut() else { return };
        let bytes = self.bytes + step.heap();
        if bytes <= MAX_BYTES {
            self.bytes = bytes;
        } else {
            step.change = None;
            step.detail = TOO_LARGE.into();
        }
    }
}

impl Step {
    /// About the memory that the step keeps alive, beside the object before it.
    pub(super) fn heap(&self) -> usize {
        self.detail.len() + self.change.as_ref().map_or(0, |(before, after)| after.heap_beyond(before))
    }
}
