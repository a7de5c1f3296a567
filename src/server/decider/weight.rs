//! What a decision takes in a backlog.

use crate::admission::{Attributes, Decision};
use crate::object::{Text, Value};

/// About the memory that a decision holds. A caller can make any part of it large.
pub(super) fn weight(Decision { request, denials, audit_annotations, sent, .. }: &Decision) -> usize {
    let Attributes { uid, kind, resource, subresource, namespace, name, user, .. } = request;
    let names = [uid, subresource, namespace, name, &kind.group, &kind.version, &kind.kind]
        .into_iter()
        .chain([&resource.group, &resource.version, &resource.resource]);
    let texts = [&user.username, &user.uid]
        .into_iter()
        .chain(&user.groups)
        .chain(user.extra.iter().flat_map(|(key, values)| values.iter().chain([key])))
        .chain(audit_annotations.values())
        .chain(denials.iter().map(|denial| &denial.status.message));
    names.map(Text::len).sum::<usize>()
        + texts.map(|text| size_of_val(text) + text.len()).sum::<usize>()
        + footprint(&request.object).max(footprint(sent))
        + footprint(&request.old_object)
        + footprint(&request.options)
}

/// About the memory that a document takes.
fn footprint(value: &Value) -> usize {
    let members = value.members().map(|(key, member)| size_of_val(key) + key.len() + footprint(member));
    size_of_val(value)
        + value.text().len()
        + value.items().iter().map(footprint).chain(members).sum::<usize>()
}
