//! The roles and bindings that every kube-apiserver creates for itself, such as `cluster-admin` and `view`.

use std::sync::Arc;

use crate::object::Value;
use crate::state::{Derived, Kind, Origin, Store, Stored};

struct Bootstrap(Vec<Arc<Stored>>);

impl Derived for Bootstrap {
    const SOURCES: &'static [Kind] = &[];

    fn derive(store: &Store) -> Self {
        let objects = store.release().bootstrap_rbac().into_iter().filter_map(parse);
        Self(objects.map(|object| Stored::new(object, Origin::Implied)).collect())
    }
}

/// A line `KIND [NAMESPACE/]NAME` opens an object, and each indented line adds to it.
fn parse(block: &str) -> Option<Value> {
    let mut lines = block.lines().filter_map(|line| line.trim_start().split_once(' '));
    let (kind, name) = lines.next()?;
    let mut object = Value::object([("kind", kind.into()), ("metadata", identity(name))]);
    for (word, rest) in lines {
        extend(&mut object, word, rest);
    }
    Some(object)
}

/// The state's objects of a kind and the bootstrap ones that it does not replace, by namespace and name.
pub(super) fn with_state(store: &Store, kind: &Kind) -> Vec<Arc<Stored>> {
    let mut objects = store.all(&kind.key);
    let is_wanted = |object: &&Arc<Stored>| {
        kind.key.kind == object["kind"].text()
            && store.get(&kind.key, object.namespace(), object.name()).is_none()
    };
    objects.extend(store.derived::<Bootstrap>().0.iter().filter(is_wanted).cloned());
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
