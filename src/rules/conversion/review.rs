//! The ConversionReview that a CRD's webhook is sent, and what its reply may change.

use crate::object::{GroupVersionKind, Value, document, quote, syntax};

const KIND: &str = "ConversionReview";
const MAX_ANNOTATION_BYTES: usize = 256 << 10;

pub(super) struct Review<'a> {
    /// `v1` or `v1beta1`.
    pub(super) version: &'a str,
    pub(super) uid: &'a str,
    pub(super) object: &'a Value,
    pub(super) to: &'a GroupVersionKind,
}

impl Review<'_> {
    fn api_version(&self) -> String {
        format!("apiextensions.k8s.io/{}", self.version)
    }

    pub(super) fn to_json(&self) -> String {
        let request = document!({"uid": self.uid, "desiredAPIVersion": self.to.api_version(), "objects": [self.object]});
        document!({"apiVersion": self.api_version(), "kind": KIND, "request": request}).to_json()
    }

    /// The converted object. The error continues the words "conversion webhook for KIND".
    pub(super) fn read(&self, body: &[u8]) -> Result<Value, String> {
        let reply = Value::parse(&String::from_utf8_lossy(body)).or(Err("failed: the reply is not JSON"))?;
        let mut converted = match self.objects(&reply).map_err(|cause| format!("failed: {cause}"))? {
            [converted] => converted.clone(),
            others => return Err(format!("returned {} objects, expected 1", others.len())),
        };
        let api_version = self.to.api_version();
        for (name, wanted, field) in
            [("groupVersion", &*api_version, "apiVersion"), ("kind", &self.to.kind, "kind")]
        {
            let found = converted[field].text();
            if found != wanted {
                return Err(format!(
                    "returned invalid object at index 0: invalid {name} (expected {wanted}, received {found:.256})"
                ));
            }
        }
        for (name, field) in [("name", "name"), ("namespace", "namespace"), ("UID", "uid")] {
            let [sent, found] = [self.object, &converted].map(|object| object["metadata"][field].text());
            if sent != found {
                return Err(format!(
                    "returned invalid object: must have the same {name}: {sent} != {found:.256}"
                ));
            }
        }
        let metadata = restored(&self.object["metadata"], &converted["metadata"]);
        converted["metadata"] = metadata.map_err(|cause| format!("returned invalid metadata: {cause}"))?;
        Ok(converted)
    }

    fn objects<'r>(&self, reply: &'r Value) -> Result<&'r [Value], String> {
        let response = &reply["response"];
        // A v1beta1 webhook need not repeat the type or the uid.
        let is_strict = self.version == "v1";
        if is_strict && (reply["apiVersion"].text() != self.api_version() || reply["kind"].text() != KIND) {
            let found = GroupVersionKind::of(reply).to_string();
            return Err(format!(
                "expected webhook response of {}, Kind={KIND}, got {found:.256}",
                self.api_version()
            ));
        }
        if response.is_null() {
            return Err("no response provided".into());
        }
        if is_strict && response["uid"].text() != self.uid {
            let found = quote(response["uid"].text()).to_string();
            return Err(format!("expected response.uid={}, got {found:.64}", quote(self.uid)));
        }
        match (response["result"]["status"].text(), response["result"]["message"].text()) {
            ("Success", _) => Ok(response["convertedObjects"].items()),
            (status, "") => Err(format!("response.result.status was '{status:.64}', not 'Success'")),
            (_, message) => Err(message.into()),
        }
    }
}

/// A webhook may change labels and annotations, and no other metadata.
fn restored(original: &Value, converted: &Value) -> Result<Value, String> {
    if converted.as_map().is_none() {
        return Err("missing metadata in converted object".into());
    }
    let mut metadata = original.clone();
    for field in ["labels", "annotations"] {
        let given = &converted[field];
        if given.is_null() {
            metadata.remove(field);
        } else if *given != original[field] {
            check(field, given).map_err(|cause| format!("metadata.{field}: {cause}"))?;
            metadata[field] = given.clone();
        }
    }
    Ok(metadata)
}

fn check(field: &str, entries: &Value) -> Result<(), String> {
    let mut bytes = 0;
    for (key, value) in entries.as_map().ok_or("must be an object")?.iter() {
        let value = value.as_str().ok_or_else(|| format!("{} must be a string", quote(key)))?;
        let faults = match field {
            "labels" => [syntax::qualified_name(key), syntax::label_value(value)].concat(),
            _ => syntax::qualified_name(&key.to_lowercase()),
        };
        if let Some(fault) = faults.first() {
            return Err(format!("Invalid value: {}: {fault}", quote(key)));
        }
        bytes += key.len() + value.len();
    }
    if field == "annotations" && bytes > MAX_ANNOTATION_BYTES {
        return Err(format!("Too long: may not be more than {MAX_ANNOTATION_BYTES} bytes"));
    }
    Ok(())
}
