//! Reads the manifests to check, each with the place that it comes from.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;

use super::progress::ProgressLine;
use crate::manifest::{self, FieldLines, FileError, Manifest, ManifestError, scan};
use crate::object::{Text, Value};

pub(super) const STANDARD_INPUT: &str = "<stdin>";
/// `helm template` puts this above each object.
const HELM_SOURCE: &str = "Source: ";
/// So many files are read side by side, between two updates of the progress line.
const FILES_AT_ONCE: usize = 256;

pub(super) struct Input {
    pub(super) object: Value,
    pub(super) source: Source,
    /// Which of the paths it was found under.
    pub(super) argument: usize,
    pub(super) fields: FieldLines,
    pub(super) warnings: Vec<ManifestError>,
    /// Why it is not meant for a cluster, if it is not.
    pub(super) foreign: Option<&'static str>,
}

impl Input {
    pub(super) fn new(object: Value, source: Source) -> Self {
        Self {
            object,
            source,
            argument: 0,
            fields: FieldLines::default(),
            warnings: Vec::new(),
            foreign: None,
        }
    }
}

/// Where an object is written; nowhere for one that was read from the cluster.
#[derive(Clone, Default, Serialize)]
pub(super) struct Source {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) file: Option<Arc<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) line: Option<usize>,
    /// The Helm template that it was rendered from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) template: Option<Text>,
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.file.as_deref().unwrap_or("cluster"))?;
        self.line.iter().try_for_each(|line| write!(formatter, ":{line}"))?;
        self.template.iter().try_for_each(|template| write!(formatter, " ({template})"))
    }
}

pub(super) fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

/// Every object in order, or every file that cannot be read.
pub(super) fn read(paths: &[PathBuf], progress: &mut ProgressLine) -> Result<Vec<Input>, Vec<FileError>> {
    let mut inputs = Vec::new();
    let mut errors = Vec::new();
    for (argument, path) in paths.iter().enumerate() {
        let mut add = |found: Result<Vec<Input>, FileError>| {
            match found {
                Ok(found) => inputs.extend(found),
                Err(error) => errors.push(error),
            }
            progress.show(format_args!("reading: {} objects", inputs.len()));
        };
        if is_standard_input(path) {
            let name = Path::new(STANDARD_INPUT);
            let bytes = scan::read_bounded(name, std::io::stdin().lock());
            add(bytes.and_then(|bytes| parse(name, &bytes, argument)));
            continue;
        }
        let read_file = |file: &Path| parse(file, &scan::read_bytes(file)?, argument);
        match scan::scan(path) {
            Ok(files) => {
                for batch in files.chunks(FILES_AT_ONCE) {
                    let found: Vec<_> = batch.par_iter().map(|file| read_file(&file.path)).collect();
                    found.into_iter().for_each(&mut add);
                }
            }
            Err(error) => add(Err(error)),
        }
    }
    if inputs.iter().all(|input| input.foreign.is_some()) && errors.is_empty() {
        let mut cause = "no object to check".to_owned();
        if let Some(foreign) = inputs.iter().find_map(|input| input.foreign) {
            cause = format!("{cause}, as {foreign}");
        }
        errors.extend(paths.iter().map(|path| match path {
            _ if is_standard_input(path) => FileError::new(Path::new(STANDARD_INPUT), &cause),
            _ if path.is_dir() && inputs.is_empty() => {
                FileError::new(path, format_args!("{cause} in any .yaml, .yml or .json file"))
            }
            _ => FileError::new(path, &cause),
        }));
    }
    if errors.is_empty() { Ok(inputs) } else { Err(errors) }
}

fn parse(path: &Path, bytes: &[u8], argument: usize) -> Result<Vec<Input>, FileError> {
    let manifests = manifest::read(bytes).map_err(|error| FileError::at(path, error.line, error.cause))?;
    let file: Arc<str> = path.to_string_lossy().into();
    let input = |manifest: Manifest| {
        let foreign = manifest.why_foreign(path);
        let Manifest { object, line, fields, warnings } = manifest;
        let template = fields.comments().filter_map(|it| it.strip_prefix(HELM_SOURCE)).last().map(Text::from);
        let source = Source { file: Some(file.clone()), line: Some(line), template };
        Input { object, source, argument, fields, warnings, foreign }
    };
    Ok(manifests.into_iter().map(input).collect())
}
