//! Makes a document small, for keeping. Objects of one kind mostly repeat each other.

use super::{Map, Value};

impl Value {
    /// An equal value without spare capacity, which shares whatever it has in common with `like`.
    pub(crate) fn compacted(&self, like: &Self) -> Self {
        match self {
            _ if self == like => like.clone(),
            Self::List(items) => {
                let likes = like.items().iter().chain(std::iter::repeat(&Self::Null));
                items.iter().zip(likes).map(|(item, like)| item.compacted(like)).collect()
            }
            Self::Map(map) => {
                let likes = like.as_map().map_or(&[][..], Map::entries);
                let members = map.iter().map(|(key, value)| {
                    let place = likes.binary_search_by(|(other, _)| other.cmp(key));
                    match place.ok().and_then(|place| likes.get(place)) {
                        Some((key, like)) => (key.clone(), value.compacted(like)),
                        None => (key.clone(), value.compacted(&Self::Null)),
                    }
                });
                Self::Map(Map::from_sorted(members.collect()))
            }
            scalar => scalar.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::object::{Value, document};

    #[test]
    fn it_stays_equal_and_shares_what_is_the_same() {
        let namespace = |name: &str, more: &[&str]| document!({"labels": {"kubernetes.io/metadata.name": name}, "more": more, "status": {"phase": "Active"}});
        let (like, value) = (namespace("a", &["x"]), namespace("b", &["x", "y"]));
        let compacted = value.compacted(&like);
        assert_eq!(compacted, value);
        assert_eq!(value.compacted(&Value::Null), value);
        assert_eq!(like.compacted(&value), like);

        let first_key = |map: &Value| map.members().next().unwrap().0.as_ptr();
        assert_eq!(first_key(&compacted["status"]), first_key(&like["status"]));
        assert_eq!(first_key(&compacted["labels"]), first_key(&like["labels"]));
        assert_ne!(first_key(&value["labels"]), first_key(&like["labels"]));
    }
}
