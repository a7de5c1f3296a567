//! Decodes bodies that Go encoded.
