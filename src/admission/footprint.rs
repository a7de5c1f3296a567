//! Follows how large a request has grown: refuses it past the limit, and charges the budget for what it holds.

use super::{Attributes, Budget, Decision, Share, Step, Undecided};
use crate::object::{MAX_DEFAULTED_BYTES, MAX_GROWN_BYTES, UserInfo, Value};

/// Documents with no more JSON than this between them take too little memory to be worth weighing.
const ORDINARY_JSON_BYTES: usize = 16 << 10;
/// A difference of this size between two documents is not worth weighing either.
const SLIGHT_JSON_BYTES: usize = 4 << 10;

pub(crate) struct Footprint {
    pub(super) share: Share,
    /// The object as the first plugin saw it, and the size of its JSON and of the old object's.
    entered: Value,
    entered_json: usize,
    old_json: usize,
    /// The memory that the request held by then; 0 for an ordinary one.
    entered_heap: usize,
}

impl Footprint {
    pub(super) fn new(budget: Option<&'static Budget>) -> Self {
        Self { share: Share::of(budget), entered: Value::Null, entered_json: 0, old_json: 0, entered_heap: 0 }
    }

    /// Weighs a request that has got its defaults. `sent` is its object without them, of `sent_json` bytes.
    pub(crate) fn enter(
        &mut self,
        request: &Attributes,
        sent: &Value,
        sent_json: Option<usize>,
    ) -> Result<(), Undecided> {
        let size = |field, object: &Value| match object.json_size() {
            Ok(size) if size <= MAX_DEFAULTED_BYTES => Ok(size),
            _ => Err(Undecided::invalid(
                field,
                format!("its defaults make it larger than {MAX_DEFAULTED_BYTES} bytes"),
            )),
        };
        self.entered = request.object.clone();
        // Mostly the two share all but a few objects, which need not be counted twice.
        let sent_apart;
        if let Some(bytes) = sent_json
            && bytes + 2 * SLIGHT_JSON_BYTES <= ORDINARY_JSON_BYTES
            && request.object.adds_at_most(SLIGHT_JSON_BYTES, sent)
        {
            self.entered_json = bytes + SLIGHT_JSON_BYTES;
            sent_apart = None;
        } else {
            self.entered_json = size("object", &request.object)?;
            sent_apart = (!sent.adds_at_most(SLIGHT_JSON_BYTES, &request.object)).then_some(sent);
        }
        self.old_json = size("old_object", &request.old_object)?;
        let others = sent_apart.into_iter().chain([&request.options]).chain(&request.context);
        let others: usize = others.map(|value| value.json_size().unwrap_or(MAX_GROWN_BYTES)).sum();
        let json = self.entered_json + self.old_json + others;
        if json + user_heap(&request.user) > ORDINARY_JSON_BYTES {
            self.entered_heap = request.heap_beyond(sent) + sent.heap_beyond(&Value::Null);
        }
        self.share.grow_to(self.entered_heap)
    }

    pub(crate) fn is_large(&self) -> bool {
        self.entered_heap > 0
    }

    /// Weighs the request as it now is, with `more` bytes beside it, and with `bodies` copies of its JSON.
    pub(super) fn weigh(
        &mut self,
        request: &Attributes,
        more: usize,
        bodies: usize,
    ) -> Result<(), Undecided> {
        let object = &request.object;
        let is_ordinary = bodies == 0 && self.entered_json + SLIGHT_JSON_BYTES <= ORDINARY_JSON_BYTES;
        if is_ordinary && object.adds_at_most(SLIGHT_JSON_BYTES, &self.entered) {
            return self.share.grow_to(self.entered_heap + more);
        }
        let json = if *object == self.entered { self.entered_json } else { object.json_size()? };
        let mut heap = self.entered_heap + more + bodies * (json + self.old_json);
        if json > ORDINARY_JSON_BYTES {
            heap += object.heap_beyond(&self.entered);
        }
        self.share.grow_to(heap)
    }
}

impl Attributes {
    /// About the memory that the request holds, without what its object shares with `base`.
    pub(crate) fn heap_beyond(&self, base: &Value) -> usize {
        let Self { uid, kind, resource, subresource, namespace, name, .. } = self;
        let names = [uid, subresource, namespace, name, &kind.group, &kind.version, &kind.kind]
            .into_iter()
            .chain([&resource.group, &resource.version, &resource.resource]);
        names.map(|name| name.len()).sum::<usize>()
            + user_heap(&self.user)
            + self.object.heap_beyond(base)
            + self.old_object.heap_beyond(&Value::Null)
            + self.options.heap_beyond(&Value::Null)
            + self.context.iter().map(|object| object.heap_beyond(&Value::Null)).sum::<usize>()
    }
}

impl Decision {
    /// About the memory that the decision holds. A caller can make any part of it large.
    pub(crate) fn heap(&self) -> usize {
        let messages = self.denials.iter().map(|denial| &denial.status.message);
        let texts = messages.chain(&self.warnings).chain(self.audit_annotations.values());
        self.sent.heap_beyond(&Value::Null)
            + self.entered.heap_beyond(&self.sent)
            + self.request.heap_beyond(&self.entered)
            + self.steps.iter().map(|step| size_of::<Step>() + step.heap()).sum::<usize>()
            + texts.map(|text| size_of_val(text) + text.len()).sum::<usize>()
    }
}

fn user_heap(user: &UserInfo) -> usize {
    let extra = user.extra.iter().flat_map(|(key, values)| values.iter().chain([key]));
    let texts = [&user.username, &user.uid].into_iter().chain(&user.groups).chain(extra);
    texts.map(|text| size_of_val(text) + text.len()).sum()
}
