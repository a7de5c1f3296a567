//! Reads a kubeconfig, and the bytes in it.

use std::path::Path;

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use kube::config::{Context, Kubeconfig, KubeconfigError};

use crate::object::Value;

const BASE64: GeneralPurpose =
    GeneralPurpose::new(&STANDARD, GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true));

/// The file, and its current context, which is empty if there is none. The error does not name the file.
pub(crate) fn read_kubeconfig(path: &Path) -> Result<(Kubeconfig, Context), String> {
    let mut file = Kubeconfig::read_from(path).map_err(|error| match error {
        // The YAML reader's own message quotes the file, which holds credentials.
        KubeconfigError::Parse(error) => match error.location() {
            Some(at) => format!("not a kubeconfig: fault at line {}, column {}", at.line(), at.column()),
            None => "not a kubeconfig".into(),
        },
        KubeconfigError::ReadConfig(error, _) => error.to_string(),
        other => other.to_string(),
    })?;
    let users = file.auth_infos.iter_mut().filter_map(|named| named.auth_info.as_mut());
    let of_users =
        users.flat_map(|user| [&mut user.token_file, &mut user.client_certificate, &mut user.client_key]);
    let clusters = file.clusters.iter_mut().filter_map(|named| named.cluster.as_mut());
    for path in of_users.chain(clusters.map(|cluster| &mut cluster.certificate_authority)) {
        // An empty path means none, but kube has resolved it to the file's folder.
        path.take_if(|path| path.is_empty() || path.ends_with('/'));
    }
    let current = file.current_context.as_deref().unwrap_or_default();
    let named = file.contexts.iter().find(|named| named.name == current);
    let context = named.and_then(|named| named.context.clone()).unwrap_or_default();
    Ok((file, context))
}

/// Go reads bytes from base64, with line breaks if need be, or from an array of numbers, which kube-rs sends.
pub(crate) fn decode_bytes(value: &Value) -> Option<Vec<u8>> {
    match value {
        Value::Null => Some(Vec::new()),
        Value::String(text) => {
            BASE64.decode(text).or_else(|_| BASE64.decode(text.replace(['\r', '\n'], ""))).ok()
        }
        Value::List(items) => items.iter().map(|item| item.as_i64()?.try_into().ok()).collect(),
        _ => None,
    }
}
