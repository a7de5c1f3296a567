//! Keeps a Secret's values out of reports and logs: out of the object, its diffs, and messages that quote it.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use foldhash::HashMap;

use super::{Value, quote};

/// Where `kubectl apply` keeps a copy of the manifest.
pub(crate) const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
const MASK: &str = "***";
const VALUE_FIELDS: [&str; 2] = ["data", "stringData"];
/// A piece of a value of this many bytes is hidden too, since a message may cut a value short or escape it.
const FRAGMENT: usize = 12;
/// A shorter value is hidden only where it stands as a word, or `a` would riddle every message.
const SHORT: usize = 4;

pub(crate) fn is_secret(object: &Value) -> bool {
    object["kind"].text() == "Secret" && matches!(object["apiVersion"].text(), "v1" | "")
}

/// Replaces a Secret's values and last-applied annotation with `***`. Its keys stay, as does any other object.
pub(crate) fn mask(object: &mut Value) {
    if is_secret(object) {
        let same = object.clone();
        mask_against(object, &same, MASK);
    }
}

/// Masks two versions of an object so that a diff still shows which values changed, as `kubectl diff` does.
pub(crate) fn mask_change(before: &mut Value, after: &mut Value) {
    if is_secret(before) || is_secret(after) {
        let unmasked = before.clone();
        mask_against(before, after, "*** (before)");
        mask_against(after, &unmasked, "*** (after)");
    }
}

fn mask_against(secret: &mut Value, other: &Value, if_changed: &str) {
    let hide = |value: &mut Value, other: &Value| {
        *value = if other.is_null() || value == other { MASK } else { if_changed }.into();
    };
    for field in VALUE_FIELDS {
        match secret.member_mut(field) {
            Some(Value::Map(map)) => map.iter_mut().for_each(|(key, value)| hide(value, &other[field][key])),
            None | Some(Value::Null) => {}
            Some(malformed) => hide(malformed, &other[field]),
        }
    }
    if !last_applied(secret).is_null() {
        hide(&mut secret["metadata"]["annotations"][LAST_APPLIED], last_applied(other));
    }
}

fn last_applied(object: &Value) -> &Value {
    &object["metadata"]["annotations"][LAST_APPLIED]
}

/// The values of some Secrets, in each form in which a webhook or policy could quote them.
#[derive(Default)]
pub(crate) struct SecretValues(Vec<String>);

impl SecretValues {
    /// Objects that are no Secrets add nothing.
    pub(crate) fn of<'a>(objects: impl IntoIterator<Item = &'a Value>) -> Self {
        let mut values = Self::default();
        for secret in objects.into_iter().filter(|object| is_secret(object)) {
            values.add_fields(secret);
            let annotation = last_applied(secret).text();
            match Value::parse(annotation) {
                Ok(earlier) => values.add_fields(&earlier),
                Err(_) => values.add(annotation),
            }
        }
        values.0.retain(|form| !form.is_empty());
        values.0.sort_unstable();
        values.0.dedup();
        values
    }

    fn add_fields(&mut self, secret: &Value) {
        for (_, value) in secret["data"].members() {
            self.0.push(value.text().into());
            let decoded = BASE64_STANDARD.decode(value.text().replace(['\r', '\n'], ""));
            self.add(&String::from_utf8_lossy(&decoded.unwrap_or_default()));
        }
        for (_, value) in secret["stringData"].members() {
            self.0.push(BASE64_STANDARD.encode(value.text()));
            self.add(value.text());
        }
    }

    fn add(&mut self, plain: &str) {
        let quoted = [quote(plain).to_string(), Value::from(plain).to_json()];
        let escaped = quoted.iter().filter_map(|text| text.strip_prefix('"')?.strip_suffix('"'));
        self.0.extend(escaped.chain([plain.trim()]).map(str::to_owned));
    }

    /// Replaces each quotation of a value with `***`.
    pub(crate) fn scrub(&self, text: &mut String) {
        if self.0.is_empty() || text.is_empty() {
            return;
        }
        let mut hidden = vec![false; text.len()];
        let mut hide = |start: usize, length: usize| {
            hidden.iter_mut().skip(start).take(length).for_each(|byte| *byte = true);
        };
        let mut fragments = HashMap::<&[u8], Vec<usize>>::default();
        for (start, fragment) in text.as_bytes().windows(FRAGMENT).enumerate() {
            fragments.entry(fragment).or_default().push(start);
        }
        for value in &self.0 {
            if value.len() >= FRAGMENT {
                let found = value.as_bytes().windows(FRAGMENT).filter_map(|piece| fragments.remove(piece));
                found.flatten().for_each(|start| hide(start, FRAGMENT));
                continue;
            }
            for (start, _) in text.match_indices(value.as_str()) {
                if value.len() >= SHORT || stands_alone(text, start, start + value.len()) {
                    hide(start, value.len());
                }
            }
        }
        let (mut clean, mut was_hidden) = (String::new(), false);
        for (at, character) in text.char_indices() {
            let is_hidden = hidden.get(at) == Some(&true);
            match (is_hidden, was_hidden) {
                (false, _) => clean.push(character),
                (true, false) => clean.push_str(MASK),
                (true, true) => {}
            }
            was_hidden = is_hidden;
        }
        *text = clean;
    }

    /// Scrubs every string of a document.
    pub(crate) fn scrub_all(&self, document: &mut Value) {
        match document {
            _ if self.0.is_empty() => {}
            Value::String(text) => {
                let mut clean = text.to_string();
                self.scrub(&mut clean);
                *text = clean.into();
            }
            Value::List(items) => items.make_mut().iter_mut().for_each(|item| self.scrub_all(item)),
            Value::Map(map) => map.iter_mut().for_each(|(_, member)| self.scrub_all(member)),
            _ => {}
        }
    }
}

fn stands_alone(text: &str, start: usize, end: usize) -> bool {
    let (before, after) = (text.get(..start).unwrap_or_default(), text.get(end..).unwrap_or_default());
    !before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::object::document;

    fn secret(data: Value) -> Value {
        document!({"apiVersion": "v1", "kind": "Secret", "stringData": data})
    }

    #[test]
    fn a_mask_keeps_keys_and_shows_which_values_changed() {
        let mut before = secret(document!({"same": "1", "changed": "2"}));
        let mut after = secret(document!({"same": "1", "changed": "3", "new": "4"}));
        after["metadata"]["annotations"][LAST_APPLIED] = "{}".into();
        mask_change(&mut before, &mut after);
        assert_eq!(before["stringData"], document!({"same": "***", "changed": "*** (before)"}));
        assert_eq!(after["stringData"], document!({"same": "***", "changed": "*** (after)", "new": "***"}));
        assert_eq!(after.annotation(LAST_APPLIED), Some("***"));

        let mut map = document!({"apiVersion": "v1", "kind": "ConfigMap", "data": {"a": "b"}});
        mask(&mut map);
        assert_eq!(map["data"]["a"].text(), "b");
    }

    #[test]
    fn a_quoted_value_is_found_in_each_form() {
        let mut object = secret(document!({"a": "p\"w\n", "b": "ab", "c": "0123456789abcdefghij"}));
        object["data"]["d"] = "aHVudGVyMg==".into();
        object["metadata"]["annotations"][LAST_APPLIED] = r#"{"stringData":{"old":"swordfish"}}"#.into();
        let values = SecretValues::of([&object]);
        for (said, shown) in [
            ("is hunter2, or aHVudGVyMg==", "is ***, or ***"),
            (r#"got "p\"w\n" as cCJ3Cg=="#, r#"got "***" as ***"#),
            ("about ab", "about ***"),
            ("cut: 0123456789abcd…", "cut: ***…"),
            ("was swordfish", "was ***"),
        ] {
            let mut text = said.to_owned();
            values.scrub(&mut text);
            assert_eq!(text, shown);
        }
    }
}
