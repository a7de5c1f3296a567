//! ConfigMap and Secret. No error shows a value of either.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::api::validation::{Field, Rules, formats};
use crate::object::Value;

pub(in crate::api::validation) const CONFIG_MAP: Rules = Rules { validate: config_map, ..Rules::BUILT_IN };
pub(in crate::api::validation) const SECRET: Rules = Rules { validate: secret, warn, ..Rules::BUILT_IN };

const MAX_BYTES: usize = 1024 * 1024;
const ACCOUNT_NAME: &str = "kubernetes.io/service-account.name";

fn config_map(map: &Field, old: &Value) {
    let (data, binary) = (map.get("data"), map.get("binaryData"));
    for (key, entry) in data.entries().chain(binary.entries()) {
        entry.check_text(key, formats::config_key);
    }
    for (key, entry) in data.entries().filter(|(key, _)| binary.member(key).is_some()) {
        entry.invalid_as(key, "duplicate of key present in binaryData");
    }
    if data.members().map(|(_, text)| text.text().len()).sum::<usize>() + decoded_size(&binary) > MAX_BYTES {
        map.nowhere().too_long(MAX_BYTES);
    }
    stays_immutable(map, old, &["data", "binaryData"]);
}

fn decoded_size(data: &Value) -> usize {
    data.members().map(|(_, encoded)| encoded.text().trim_end_matches('=').len() * 3 / 4).sum()
}

fn decode(encoded: &Value) -> Vec<u8> {
    BASE64_STANDARD.decode(encoded.text()).unwrap_or_default()
}

fn stays_immutable(object: &Field, old: &Value, contents: &[&str]) {
    if old["immutable"].is_true() {
        for name in ["immutable"].iter().chain(contents).filter(|name| object[**name] != old[**name]) {
            object.get(name).forbidden("field is immutable when `immutable` is set");
        }
    }
}

fn secret(secret: &Field, old: &Value) {
    let data = secret.get("data");
    data.entries().for_each(|(key, entry)| entry.check_text(key, formats::config_key));
    if decoded_size(&data) > MAX_BYTES {
        data.too_long(MAX_BYTES);
    }
    let need = |key: &str| {
        if data.member(key).is_none() {
            data.key(key).missing("");
        }
    };
    match secret["type"].text() {
        "kubernetes.io/service-account-token" => {
            _ = secret.at("metadata.annotations").key(ACCOUNT_NAME).require()
        }
        "kubernetes.io/dockercfg" => registry_logins(&data.key(".dockercfg")),
        "kubernetes.io/dockerconfigjson" => registry_logins(&data.key(".dockerconfigjson")),
        "kubernetes.io/basic-auth" if data.count_given(&["username", "password"]) == 0 => {
            ["username", "password"].into_iter().for_each(need);
        }
        "kubernetes.io/ssh-auth" => _ = data.key("ssh-privatekey").require(),
        "kubernetes.io/tls" => ["tls.crt", "tls.key"].into_iter().for_each(need),
        _ => {}
    }
    if !old.is_null() {
        secret.get("type").immutable(&old["type"]);
    }
    stays_immutable(secret, old, &["data"]);
}

/// Go's message quotes the character at fault, which is part of the secret.
fn registry_logins(entry: &Field) {
    if entry.is_null() {
        return entry.missing("");
    }
    type Logins = Option<std::collections::BTreeMap<String, serde::de::IgnoredAny>>;
    let detail = match serde_json::from_str::<Logins>(&String::from_utf8_lossy(&decode(entry))) {
        Ok(_) => return,
        Err(error) if error.is_eof() => "unexpected end of JSON input".to_owned(),
        Err(error) => {
            format!("not a JSON object: the fault is at line {}, column {}", error.line(), error.column())
        }
    };
    entry.invalid_as("<secret contents redacted>", detail);
}

/// Whether the key belongs to the certificate is not checked.
fn warn(secret: &Field, _: &Value) {
    if secret["type"].text() != "kubernetes.io/tls" {
        return;
    }
    for (key, input) in [("tls.crt", "certificate"), ("tls.key", "key")] {
        if !String::from_utf8_lossy(&decode(&secret["data"][key])).contains("-----BEGIN ") {
            return secret.warn_in_full(&format_args!("tls: failed to find any PEM data in {input} input"));
        }
    }
}
