//! The cluster state that plugins read, and where it comes from.

pub(crate) mod cluster;
mod embedded;
pub(crate) mod files;
mod handle;
pub(crate) mod kind;
mod live;
pub(crate) mod quota;
mod reader;
mod store;
mod stored;
mod table;

pub(crate) use handle::State;
pub use kind::Kind;
pub(crate) use live::{Live, LiveError, WriteError};
pub use reader::Reader;
pub(crate) use store::Derived;
pub use store::Store;
pub use stored::Stored;
pub(crate) use stored::{Compiled, CompiledForRelease, Origin};
