//! Loading and reloading state files.
