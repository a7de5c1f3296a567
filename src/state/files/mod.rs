//! State from `--state` files and folders.

pub(crate) mod complete;
mod load;
mod reload;
#[cfg(test)]
mod tests;

pub(crate) use load::load;
pub(crate) use reload::Reloader;
