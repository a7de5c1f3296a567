//! Reads the manifests to check, each with the place that it comes from.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use super::progress::Progress;
use crate::manifest::{self, FileError, Manifest, scan};
use crate::object::{Text, Value};

pub(super) const STANDARD_INPUT: &str = "<stdin>";
/// `helm template` puts this above each object.
const HELM_SOURCE: &str = "Source: ";

pub(super) struct Input {
    pub(super) object: Value,
    pub(super) source: Source,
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
pub(super) fn read(paths: &[PathBuf], progress: &mut Progress) -> Result<Vec<Input>, Vec<FileError>> {
    let (mut inputs, mut errors) = (Vec::new(), Vec::new());
    for path in paths {
        let mut add = |parsed: Result<Vec<Input>, FileError>| {
            progress.show(format_args!("reading: {} objects", inputs.len()));
            match parsed {
                Ok(found) => inputs.extend(found),
                Err(error) => errors.push(error),
            }
        };
        if is_standard_input(path) {
            let name = Path::new(STANDARD_INPUT);
            add(scan::read_bounded(name, std::io::stdin().lock()).and_then(|bytes| parse(name, &bytes)));
            continue;
        }
        match scan::scan(path) {
            Ok(files) => {
                for file in files {
                    add(scan::read_bytes(&file.path).and_then(|bytes| parse(&file.path, &bytes)));
                }
            }
            Err(error) => errors.push(error),
        }
    }
    if inputs.is_empty() && errors.is_empty() {
        errors.extend(paths.iter().map(|path| match path {
            _ if is_standard_input(path) => FileError::new(Path::new(STANDARD_INPUT), "no object to check"),
            _ if path.is_dir() => FileError::new(path, "no object to check in any .yaml, .yml or .json file"),
            _ => FileError::new(path, "no object to check"),
        }));
    }
    if errors.is_empty() { Ok(inputs) } else { Err(errors) }
}

fn parse(path: &Path, bytes: &[u8]) -> Result<Vec<Input>, FileError> {
    let manifests = manifest::read(bytes).map_err(|error| FileError::at(path, error.line, error.cause))?;
    let file: Arc<str> = path.to_string_lossy().into();
    let place = |Manifest { object, line, fields, warnings }| {
        for warning in warnings {
            tracing::warn!(%file, "{warning}");
        }
        let template = fields.comments().filter_map(|it| it.strip_prefix(HELM_SOURCE)).last().map(Text::from);
        Input { object, source: Source { file: Some(file.clone()), line: Some(line), template } }
    };
    Ok(manifests.into_iter().map(place).collect())
}
