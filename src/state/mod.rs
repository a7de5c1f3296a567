//! The cluster state that plugins read, and where it comes from.

pub(crate) mod cluster;
pub(crate) mod database;
mod draft;
mod embedded;
mod fields;
pub(crate) mod files;
mod handle;
pub(crate) mod kind;
pub(crate) mod lint;
pub(crate) mod listing;
mod live;
pub(crate) mod quota;
mod reader;
mod store;
mod stored;
mod table;
#[cfg(test)]
mod tests;
mod writer;

pub(crate) use draft::Draft;
pub(crate) use handle::{State, StaticDirectory};
pub use kind::Kind;
pub(crate) use live::{Live, LiveError, WriteError};
pub use reader::Reader;
pub use store::Store;
pub(crate) use store::{Change, Derived};
pub use stored::Stored;
pub(crate) use stored::{Compiled, CompiledForRelease, Origin};
pub(crate) use writer::Writer;
