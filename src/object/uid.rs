//! The uids of objects, of calls, and of the process that makes them.

use uuid::Uuid;

use super::Text;

/// A random UUID.
pub(crate) fn new_uid() -> Text {
    Text::new(Uuid::new_v4().hyphenated().encode_lower(&mut Uuid::encode_buffer()))
}
