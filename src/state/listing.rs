//! Lists the objects of every layer, a page at a time.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::kind::GroupKind;
use super::{Origin, Store, Stored};
use crate::object::Text;

/// An empty field matches all.
pub(crate) struct Filter {
    /// `KIND` or `KIND.GROUP`, in any case.
    pub(crate) kind: String,
    pub(crate) namespace: String,
    pub(crate) name: String,
    pub(crate) store_only: bool,
}

/// An object's place in the order of a list.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Position {
    group: Text,
    kind: Text,
    namespace: Text,
    name: Text,
    /// 0 for the top one.
    layer: usize,
}

pub(crate) struct Listed {
    pub(crate) position: Position,
    pub(crate) object: Arc<Stored>,
    pub(crate) is_hidden: bool,
}

impl Filter {
    fn takes_kind(&self, GroupKind { group, kind }: &GroupKind) -> bool {
        match self.kind.split_once('.') {
            Some((wanted, of)) => wanted.eq_ignore_ascii_case(kind) && of.eq_ignore_ascii_case(group),
            None => self.kind.is_empty() || self.kind.eq_ignore_ascii_case(kind),
        }
    }

    fn takes(&self, object: &Stored) -> bool {
        (self.name.is_empty() || self.name == object.name())
            && (!self.store_only || *object.origin() == Origin::Store)
    }
}

/// The first `limit` objects that come after a position.
pub(crate) fn page(store: &Store, filter: &Filter, after: &Position, limit: usize) -> Vec<Listed> {
    let mut page = Vec::new();
    let resumed = GroupKind { group: after.group.clone(), kind: after.kind.clone() };
    for kind in store.kinds().into_iter().filter(|kind| *kind >= resumed && filter.takes_kind(kind)) {
        let from = if kind == resumed { (after.namespace.as_str(), after.name.as_str()) } else { ("", "") };
        let mut found = Vec::new();
        for (depth, layer) in store.layers().enumerate() {
            let Some(table) = layer.own_table(&kind) else { continue };
            let only = Some(filter.namespace.as_str()).filter(|namespace| !namespace.is_empty());
            // One more, since the first may be the last of the page before.
            for object in table.first_from(from, only, limit + 1 - page.len(), |object| filter.takes(object))
            {
                let (namespace, name) = (object.namespace().into(), object.name().into());
                let GroupKind { group, kind } = kind.clone();
                found.push((Position { group, kind, namespace, name, layer: depth }, object));
            }
        }
        found.retain(|(position, _)| position > after);
        found.sort_by(|(a, _), (b, _)| a.cmp(b));
        found.truncate(limit - page.len());
        page.extend(found.into_iter().map(|(position, object)| {
            let mut above = store.layers().take(position.layer);
            let is_hidden =
                above.any(|layer| layer.get_own(&kind, &position.namespace, &position.name).is_some());
            Listed { position, object, is_hidden }
        }));
        if page.len() == limit {
            break;
        }
    }
    page
}
