//! Tests one plugin in a real engine, with state and objects written as YAML. `examples/memory_cap.rs` uses it.

use std::error::Error;
use std::fs;

use tempfile::TempDir;

use crate::admission::{Ask, Attributes, Decision, Operation, Phase};
use crate::engine::{Builder, Engine};
use crate::manifest;
use crate::object::{Value, document};
use crate::plugins::{Registration, Registry};

/// Whatever goes wrong in a test.
pub type Result<T = (), E = Box<dyn Error + Send + Sync>> = std::result::Result<T, E>;

/// Reads one object from YAML or JSON.
pub fn object(yaml: &str) -> Result<Value> {
    Ok(manifest::read_one(yaml.as_bytes())?)
}

/// An engine that runs one plugin alone.
pub struct PluginTest {
    engine: Engine,
    _files: TempDir,
}

impl PluginTest {
    /// `configuration` is the plugin's entry in an AdmissionConfiguration, and `state` what a `--state` file
    /// would hold. Either may be empty.
    pub async fn start(plugin: Registration, configuration: &str, state: &str) -> Result<Self> {
        let name = plugin.name.clone();
        let files = TempDir::new()?;
        let mut builder = Builder::new(Registry(vec![plugin])).only_plugins([name.as_str()]);
        if !configuration.is_empty() {
            let path = files.path().join("admission.json");
            let file = document!({
                "apiVersion": "apiserver.config.k8s.io/v1",
                "kind": "AdmissionConfiguration",
                "plugins": [{"name": name, "configuration": object(configuration)?}],
            });
            fs::write(&path, file.to_json())?;
            builder = builder.admission_control_config_file(path);
        }
        if !state.is_empty() {
            let path = files.path().join("state.yaml");
            fs::write(&path, state)?;
            builder = builder.state(path);
        }
        Ok(Self { engine: builder.build().await?, _files: files })
    }

    /// Decides the creation of an object.
    pub async fn create(&self, yaml: &str) -> Result<Decision> {
        self.decide(Attributes::new(Operation::Create, object(yaml)?)).await
    }

    /// Decides any request. Reinvocation can run a mutating plugin twice, so this runs it again on its own
    /// result, and fails if that changes anything more.
    pub async fn decide(&self, request: Attributes) -> Result<Decision> {
        let decision = self.engine.decide(request, Ask::default()).await?;
        if decision.allowed() {
            let admit = Ask { only: Some(Phase::Admit), ..Ask::default() };
            let again = self.engine.decide(decision.request.clone(), admit).await?;
            if !again.allowed() || again.request.object != decision.request.object {
                return Err("the plugin is not idempotent: it changes or refuses its own result".into());
            }
        }
        Ok(decision)
    }
}
