//! Names for calls, and for the process that makes them.

/// A random UUID.
pub(crate) fn new_uid() -> String {
    uuid::Builder::from_random_bytes(random_bytes()).into_uuid().to_string()
}

/// From the system, since two replicas that start alike must not draw the same.
fn random_bytes() -> [u8; 16] {
    let mut bytes = fastrand::u128(..).to_ne_bytes();
    // If the system has none, these are the next best.
    let _ = crate::crypto::provider().secure_random.fill(&mut bytes);
    bytes
}
