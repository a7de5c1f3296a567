//! The roles and bindings that every kube-apiserver creates for itself, such as `cluster-admin` and `view`.

use std::sync::{Arc, LazyLock};

use crate::object::Value;
use crate::state::{Kind, Origin, Store, Stored};

/// A line `KIND [NAMESPACE/]NAME` opens an object, and each indented line adds to it.
const TABLE: &str = include_str!("../../api/release/tables/1.34/rbac.txt");

static OBJECTS: LazyLock<Vec<Arc<Stored>>> = LazyLock::new(|| {
    let mut objects: Vec<Value> = Vec::new();
    for line in TABLE.lines().filter(|line| !line.starts_with('#')) {
        let Some((word, rest)) = line.trim_start().split_once(' ') else { continue };
        match objects.last_mut().filter(|_| line.starts_with(' ')) {
            Some(object) => extend(object, word, rest),
            None => objects.push(Value::object([("kind", word.into()), ("metadata", identity(rest))])),
        }
    }
    objects.into_iter().map(|object| Stored::new(object, Origin::Implied)).collect()
});

/// The state's objects of a kind and the bootstrap ones that it does not replace, by namespace and name.
pub(super) fn with_state(store: &Store, kind: &Kind) -> Vec<Arc<Stored>> {
    let mut objects = store.all(&kind.key);
    let is_wanted = |object: &&Arc<Stored>| {
        kind.key.kind == object["kind"].text()
            && store.get(&kind.key, object.namespace(), object.name()).is_none()
    };
    objects.extend(OBJECTS.iter().filter(is_wanted).cloned());
    objects.sort_by(|a, b| (a.namespace(), a.name()).cmp(&(b.namespace(), b.name())));
    objects
}

fn extend(object: &mut Value, word: &str, rest: &str) {
    let pairs = || rest.split(' ').filter_map(|pair| pair.split_once('='));
    let reference = || {
        let (kind, name) = rest.split_once(' ').unwrap_or_default();
        let mut reference = identity(name);
        reference["kind"] = kind.into();
        reference
    };
    match word {
        "labels" => object["metadata"]["labels"] = Value::Map(pairs().collect()),
        "selects" => {
            let selector = Value::object([("matchLabels", Value::Map(pairs().collect()))]);
            object["aggregationRule"]["clusterRoleSelectors"].make_list().push(selector);
        }
        "rule" => {
            let fields = pairs().map(|(field, entries)| (field, Value::from_iter(entries.split(','))));
            object["rules"].make_list().push(Value::Map(fields.collect()));
        }
        "of" => object["roleRef"] = reference(),
        _ => object["subjects"].make_list().push(reference()),
    }
}

fn identity(text: &str) -> Value {
    match text.split_once('/') {
        Some((namespace, name)) => Value::object([("name", name.into()), ("namespace", namespace.into())]),
        None => Value::object([("name", text.into())]),
    }
}
