//! The file format of a suite. docs/test.md describes it, and docs/test-suite.schema.json is its schema.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::manifest::{self, FileError, Manifest, TEST_SUITE_VERSION, scan};
use crate::object::Value;

pub(super) struct SuiteFile {
    pub(super) path: PathBuf,
    pub(super) bytes: Vec<u8>,
    pub(super) manifest: Manifest,
    pub(super) suite: Suite,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Suite {
    api_version: String,
    kind: String,
    /// Each a path or an object.
    #[serde(default)]
    pub(super) state: Vec<Value>,
    #[serde(default)]
    pub(super) flags: Vec<String>,
    pub(super) cases: Vec<Case>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Case {
    pub(super) name: String,
    pub(super) operation: Option<String>,
    /// A path or an object, as is the old one.
    pub(super) object: Value,
    pub(super) old_object: Value,
    /// Laid over the object, or without one over the old object.
    pub(super) patch: Value,
    pub(super) request: Request,
    pub(super) user: Option<User>,
    pub(super) state: Vec<Value>,
    pub(super) expect: Option<Expect>,
}

/// What the objects do not tell.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Request {
    /// Such as `pods/exec` or `apps/v1/deployments/scale`.
    pub(super) resource: String,
    pub(super) namespace: String,
    pub(super) name: String,
    pub(super) options: Value,
    pub(super) dry_run: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct User {
    pub(super) username: String,
    #[serde(default)]
    pub(super) uid: String,
    #[serde(default)]
    pub(super) groups: Vec<String>,
    #[serde(default)]
    pub(super) extra: BTreeMap<String, Vec<String>>,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Expect {
    pub(super) verdict: Verdict,
    pub(super) by: Option<String>,
    pub(super) message: Option<String>,
    /// Unlike the others, this is checked even if it is not written.
    pub(super) errors: Option<Vec<String>>,
    pub(super) warnings: Option<Vec<String>>,
    pub(super) annotations: Option<BTreeMap<String, String>>,
    /// Some of the fields of the admitted object, or whether a policy or webhook changes it at all.
    pub(super) mutated: Option<Value>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Verdict {
    Admitted,
    Denied,
}

impl SuiteFile {
    pub(super) fn read(path: &Path) -> Result<Self, FileError> {
        let bytes = scan::read_bytes(path)?;
        let manifest = read_single(path, &bytes)?;
        if let Some(slip) = manifest.warnings.first() {
            return Err(FileError::at(path, slip.line, &slip.cause));
        }
        let not_a_suite = || {
            FileError::new(path, format!("a suite has apiVersion: {TEST_SUITE_VERSION} and kind: TestSuite"))
        };
        let tree = serde_json::to_value(&manifest.object).map_err(|error| FileError::new(path, error))?;
        let suite: Suite = serde_path_to_error::deserialize(tree).map_err(|error| {
            if manifest.object["kind"].text() != "TestSuite" {
                return not_a_suite();
            }
            FileError::at(
                path,
                manifest.fields.line_of(&error.path().to_string()).unwrap_or(manifest.line),
                error,
            )
        })?;
        if suite.api_version != TEST_SUITE_VERSION || suite.kind != "TestSuite" {
            return Err(not_a_suite());
        }
        let file = Self { path: path.into(), bytes, manifest, suite };
        match file.suite.cases.iter().position(|case| case.name.is_empty()) {
            Some(index) => Err(FileError::at(path, file.line_of(index, ""), "a case needs a name")),
            None => Ok(file),
        }
    }

    /// The line of a field of a case, such as `.expect`.
    pub(super) fn line_of(&self, case: usize, field: &str) -> usize {
        self.manifest.fields.line_of(&format!("cases[{case}]{field}")).unwrap_or(self.manifest.line)
    }

    /// Paths start at the suite's folder.
    pub(super) fn resolve(&self, path: impl AsRef<Path>) -> PathBuf {
        self.path.parent().unwrap_or(Path::new("")).join(path)
    }
}

pub(super) fn read_single(path: &Path, bytes: &[u8]) -> Result<Manifest, FileError> {
    let manifests = manifest::read(bytes).map_err(|error| FileError::at(path, error.line, error.cause))?;
    let count = manifests.len();
    let [manifest] = <[Manifest; 1]>::try_from(manifests)
        .map_err(|_| FileError::new(path, format!("expected one object, found {count}")))?;
    Ok(manifest)
}

#[cfg(test)]
mod tests {
    use serde::de::DeserializeOwned;

    use super::*;

    /// The fields of a struct, as serde lists them when it meets another.
    fn fields<T: DeserializeOwned>() -> Vec<String> {
        let error = serde_json::from_str::<T>(r#"{"?": 0}"#).err().unwrap().to_string();
        let mut fields: Vec<_> = error.split('`').skip(3).step_by(2).map(String::from).collect();
        fields.sort();
        fields
    }

    #[test]
    fn the_schema_has_the_fields_of_the_format() {
        let schema = Value::parse(include_str!("../../../docs/test-suite.schema.json")).unwrap();
        let properties =
            |of: &Value| Vec::from_iter(of["properties"].members().map(|(name, _)| name.to_string()));
        assert_eq!(properties(&schema), fields::<Suite>());
        let definitions = &schema["definitions"];
        assert_eq!(properties(&definitions["case"]), fields::<Case>());
        assert_eq!(properties(&definitions["request"]), fields::<Request>());
        assert_eq!(properties(&definitions["user"]), fields::<User>());
        assert_eq!(properties(&definitions["expect"]), fields::<Expect>());
    }
}
