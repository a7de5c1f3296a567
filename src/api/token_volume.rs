//! The volume that gives a Pod its service account's token.

use std::sync::LazyLock;

use crate::object::{Value, document};

/// The odd seconds tell the API server that it may extend the token's life for clients that never reload it.
const EXPIRATION_SECONDS: i64 = 3607;

/// Its member `projected`, which every Pod that gets the volume shares.
pub(crate) static TOKEN_PROJECTION: LazyLock<Value> = LazyLock::new(|| {
    let namespace = document!({"apiVersion": "v1", "fieldPath": "metadata.namespace"});
    document!({"defaultMode": 0o644, "sources": [
        {"serviceAccountToken": {"path": "token", "expirationSeconds": EXPIRATION_SECONDS}},
        {"configMap": {"name": "kube-root-ca.crt", "items": [{"key": "ca.crt", "path": "ca.crt"}]}},
        {"downwardAPI": {"items": [{"path": "namespace", "fieldRef": namespace}]}},
    ]})
});
