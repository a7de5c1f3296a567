//! Reads kube-apiserver's AdmissionConfiguration file.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::manifest;
use crate::manifest::{FileError, scan};
use crate::object::Value;
use crate::plugins::Configuration;

const API_VERSIONS: [&str; 2] = ["apiserver.config.k8s.io/v1", "apiserver.k8s.io/v1alpha1"];
/// Two plugins predate the file. Theirs may stand in its place, and is known by its top-level key.
const BARE: [(&str, &str); 2] =
    [("imagePolicy", "ImagePolicyWebhook"), ("podNodeSelectorPluginConfig", "PodNodeSelector")];

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct AdmissionConfiguration {
    api_version: String,
    #[serde(rename = "kind")]
    _kind: String,
    plugins: Option<Vec<Entry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: String,
    path: Option<PathBuf>,
    #[serde(default)]
    configuration: Value,
}

/// Each plugin's configuration, or the file that holds it.
#[derive(Default)]
pub(super) struct Configurations(HashMap<String, Source>);

enum Source {
    Inline(Configuration),
    File(PathBuf),
}

impl Configurations {
    pub(super) fn read(path: &Path) -> Result<Self, FileError> {
        let document = read_document(path)?;
        let inline = |document| Source::Inline(Configuration { document, path: path.into() });
        if document["kind"].text() != "AdmissionConfiguration" {
            let bare = BARE.iter().filter(|(key, _)| document.member(key).is_some());
            let sources: HashMap<_, _> =
                bare.map(|(_, name)| (name.to_string(), inline(document.clone()))).collect();
            if sources.is_empty() {
                return Err(FileError::new(path, "kind: expected AdmissionConfiguration"));
            }
            return Ok(Self(sources));
        }
        let file: AdmissionConfiguration = document.decode().map_err(|cause| FileError::new(path, cause))?;
        if !API_VERSIONS.contains(&file.api_version.as_str()) {
            return Err(FileError::new(path, format_args!("apiVersion: expected {}", API_VERSIONS[0])));
        }
        let mut sources = HashMap::new();
        for entry in file.plugins.unwrap_or_default() {
            let source = match (entry.configuration, entry.path.filter(|path| !path.as_os_str().is_empty())) {
                (Value::Null, None) => continue,
                (Value::Null, Some(relative)) => Source::File(path.with_file_name("").join(relative)),
                (document, _) => inline(document),
            };
            sources.entry(entry.name).or_insert(source);
        }
        Ok(Self(sources))
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// A plugin's own file is opened only now, so that one for a plugin that is off may be absent.
    pub(super) fn of(&self, plugin: &str) -> Result<Option<Configuration>, FileError> {
        Ok(match self.0.get(plugin) {
            None => None,
            Some(Source::Inline(configuration)) => Some(configuration.clone()),
            Some(Source::File(path)) => {
                Some(Configuration { document: read_document(path)?, path: path.clone() })
            }
        }
        .filter(|configuration| !configuration.document.is_null()))
    }
}

fn read_document(path: &Path) -> Result<Value, FileError> {
    manifest::read_one(&scan::read_bytes(path)?).map_err(|error| FileError::at(path, error.line, error.cause))
}
