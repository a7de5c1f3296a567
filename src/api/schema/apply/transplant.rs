//! Repeats in one document the changes that were made to another.

use foldhash::HashMap;

use super::place::{Form, Place};
use crate::api::schema::ApiType;
use crate::api::schema::node::Node;
use crate::object::{Text, Value};

/// Does to `document` what turned `before` into `after`, and leaves the rest of it alone.
///
/// The document may be partial, as an applied one is. It gains only what changed, with the keys that lead there;
/// a part that merges as a whole is copied whole. Doing it twice changes nothing more.
pub(crate) fn transplant(
    api_type: Option<&ApiType>,
    document: &Value,
    before: &Value,
    after: &Value,
) -> Value {
    carry(Place::root(api_type.map_or(Node::Free, ApiType::node)), document, before, after)
}

fn carry(place: Place, document: &Value, before: &Value, after: &Value) -> Value {
    match (place.form(after), after) {
        _ if before == after => document.clone(),
        (Form::Map { atomic: false }, Value::Map(_)) => members(place, document, before, after),
        (Form::AssociativeList(keys), Value::List(_)) => {
            items(place.item(), keys, [document, before, after]).unwrap_or_else(|| after.clone())
        }
        _ => after.clone(),
    }
}

fn members(place: Place, document: &Value, before: &Value, after: &Value) -> Value {
    let kept =
        document.members().filter(|(key, _)| after.member(key).is_some() || before.member(key).is_none());
    let changed =
        after.members().filter(|(key, value)| before[key.as_str()] != **value).map(|(key, value)| {
            let place = place.member(key).unwrap_or(Place::root(Node::Free));
            (key.clone(), carry(place, &document[key.as_str()], &before[key.as_str()], value))
        });
    Value::Map(kept.map(|(key, value)| (key.clone(), value.clone())).chain(changed).collect())
}

/// A list's items, which no two share an identity.
struct Keyed<'a> {
    order: Vec<String>,
    items: HashMap<String, &'a Value>,
}

impl<'a> Keyed<'a> {
    fn new(item: Place, keys: &[Text], list: &'a Value) -> Option<Self> {
        let order =
            list.items().iter().map(|value| item.identity(keys, value).ok()).collect::<Option<Vec<_>>>()?;
        let items: HashMap<_, _> = order.iter().cloned().zip(list.items()).collect();
        (items.len() == order.len()).then_some(Self { order, items })
    }

    fn shared_with(&self, other: &Self) -> impl Iterator<Item = &String> {
        self.order.iter().filter(|identity| other.items.contains_key(*identity))
    }
}

/// Nothing if items cannot be told apart, or have changed places.
fn items(item: Place, keys: &[Text], lists: [&Value; 3]) -> Option<Value> {
    let [document, before, after] = lists.map(|list| Keyed::new(item, keys, list));
    let (document, before, after) = (document?, before?, after?);
    if !before.shared_with(&after).eq(after.shared_with(&before)) {
        return None;
    }
    let absent = Value::Null;
    let earlier = |identity| before.items.get(identity).copied().unwrap_or(&absent);
    // What the document gains goes after the nearest item that it has.
    let mut gained: HashMap<Option<&String>, Vec<Value>> = HashMap::default();
    let mut anchor = None;
    for (identity, value) in after.order.iter().zip(lists[2].items()) {
        if document.items.contains_key(identity) {
            anchor = Some(identity);
        } else if earlier(identity) != value {
            let key_fields = keys.iter().filter_map(|key| Some((key.clone(), value.member(key)?.clone())));
            let stub = Value::Map(key_fields.collect());
            gained.entry(anchor).or_default().push(carry(item, &stub, earlier(identity), value));
        }
    }
    let mut result = gained.remove(&None).unwrap_or_default();
    for (identity, own) in document.order.iter().zip(lists[0].items()) {
        match after.items.get(identity) {
            Some(value) => result.push(carry(item, own, earlier(identity), value)),
            None if before.items.contains_key(identity) => {}
            None => result.push(own.clone()),
        }
        result.extend(gained.remove(&Some(identity)).unwrap_or_default());
    }
    Some(result.into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::Release;
    use crate::object::{GroupVersionKind, document};

    fn in_pod_spec(document: Value, before: Value, after: Value) -> Value {
        let pod = Release::for_tests().catalog().by_kind(&GroupVersionKind::new("", "v1", "Pod"));
        let [document, before, after] = [document, before, after].map(|spec| Value::object([("spec", spec)]));
        let once = transplant(pod, &document, &before, &after);
        assert_eq!(transplant(pod, &once, &before, &after), once);
        once["spec"].clone()
    }

    #[test]
    fn carries_changes_and_removals_but_no_defaults() {
        let result = in_pod_spec(
            document!({"hostname": "h", "subdomain": "s"}),
            document!({"hostname": "h", "subdomain": "s", "dnsPolicy": "Default"}),
            document!({"hostname": "h", "dnsPolicy": "Default", "nodeName": "n"}),
        );
        assert_eq!(result, document!({"hostname": "h", "nodeName": "n"}));
    }

    #[test]
    fn finds_list_items_by_their_keys() {
        let result = in_pod_spec(
            document!({"containers": [{"name": "a"}, {"name": "gone"}]}),
            document!({"containers": [{"name": "a"}, {"name": "gone"}, {"name": "b", "image": "b"}, {"name": "c"}]}),
            document!({"containers": [
                {"name": "first"}, {"name": "a", "tty": true}, {"name": "b", "image": "b", "tty": true}, {"name": "c"},
            ]}),
        );
        let expected = document!([{"name": "first"}, {"name": "a", "tty": true}, {"name": "b", "tty": true}]);
        assert_eq!(result["containers"], expected);
    }

    #[test]
    fn copies_whole_what_is_atomic_or_reordered() {
        let after = document!({"tolerations": [{"key": "a"}, {"key": "b"}], "containers": [{"name": "b"}, {"name": "a"}]});
        let before = document!({"tolerations": [{"key": "a"}], "containers": [{"name": "a"}, {"name": "b"}]});
        assert_eq!(in_pod_spec(document!({}), before, after.clone()), after);
    }
}
