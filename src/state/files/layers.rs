//! Loads state that is not followed, from files and from objects that have been read already.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::load::Loader;
use crate::manifest::scan::{read_bytes, scan};
use crate::manifest::{FileError, Manifest};
use crate::state::handle::State;
use crate::state::store::Store;

#[derive(Clone)]
pub(crate) enum Layer<'a> {
    /// A file or a folder.
    Path(PathBuf),
    /// An object, and the file that it is written in.
    Object(&'a Path, Manifest),
}

/// Each layer replaces the objects of those before it. Also returns the warnings.
pub(crate) fn load_layers(
    state: &Arc<State>,
    layers: &[Layer],
) -> Result<(Arc<Store>, Vec<String>), FileError> {
    let mut loader = Loader::new(state, state.store());
    for (source, layer) in layers.iter().enumerate() {
        match layer {
            Layer::Path(root) => {
                for file in scan(root)? {
                    loader.read(source, &file.path, &read_bytes(&file.path)?)?;
                }
            }
            Layer::Object(file, manifest) => {
                let file = loader.open(source, file);
                loader.take(&file, manifest.clone())?;
            }
        }
    }
    let (store, warnings) = loader.finish(&[])?;
    Ok((store, warnings.iter().map(|warning| format!("{}: {}", warning.at, warning.message)).collect()))
}
