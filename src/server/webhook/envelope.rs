//! Finds whom to answer in a review that cannot be read as a whole.
//!
//! The object in a review is its author's, who can make it too deep or too large. An HTTP error would let it in
//! under `failurePolicy: Ignore`, and a denial needs the review's version and uid.

use std::fmt;

use serde::Deserializer;
use serde::de::{DeserializeSeed, IgnoredAny, MapAccess, Visitor};

use crate::object::Value;

/// `apiVersion`, `kind` and `request.uid`, as far as they come before any damage. kube-apiserver writes them first.
pub(super) fn salvage(body: &[u8]) -> Value {
    let mut envelope = Value::object([]);
    let members = Members { found: &mut envelope, in_request: false };
    // The caller knows what is wrong with the body.
    members.deserialize(&mut serde_json::Deserializer::from_slice(body)).ok();
    envelope
}

/// Writes as it reads, so that an error loses nothing. serde_json skips a value of any depth without recursion.
struct Members<'a> {
    found: &'a mut Value,
    in_request: bool,
}

impl<'de> DeserializeSeed<'de> for Members<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<(), D::Error> {
        reader.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Members<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        while let Some(key) = members.next_key::<String>()? {
            match (self.in_request, key.as_str()) {
                (false, "apiVersion" | "kind") | (true, "uid") => {
                    self.found[key.as_str()] = members.next_value::<String>()?.into();
                }
                (false, "request") => {
                    members
                        .next_value_seed(Members { found: &mut self.found["request"], in_request: true })?;
                }
                _ => drop(members.next_value::<IgnoredAny>()?),
            }
        }
        Ok(())
    }
}
