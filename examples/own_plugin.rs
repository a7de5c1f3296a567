//! The `admitd` command with one more plugin, which copies a namespace's `team` label to each new Pod.
//!
//!     cargo run --example own_plugin -- plugins
//!     cargo run --example own_plugin -- serve --state examples/state

use std::process::ExitCode;

use admitd::admission::{Attributes, Context, Mutating, Operation, Plugin, Status, Target, Verdict};
use admitd::plugins::{Place, Registration, Registry, RegistryError, Setup, SetupError};
use admitd::state::{Kind, Reader};
use admitd::{Builder, async_trait};

struct TeamLabel {
    namespaces: Reader,
}

impl TeamLabel {
    /// Asking for a reader makes admitd load that kind, from files or from a cluster.
    fn new(setup: &Setup) -> Result<Self, SetupError> {
        let kind = Kind::new("", "v1", "Namespace", "namespaces");
        Ok(Self { namespaces: setup.reader_of(kind, &["metadata.labels"]) })
    }
}

impl Plugin for TeamLabel {
    fn handles(&self, operation: Operation) -> bool {
        operation == Operation::Create
    }

    fn covers(&self, target: &Target) -> bool {
        target.is("", "pods")
    }
}

#[async_trait]
impl Mutating for TeamLabel {
    async fn admit(&self, request: &mut Attributes, context: &mut Context) -> Verdict {
        let namespace = self.namespaces.get(context.store(), "", &request.namespace);
        let team = namespace.and_then(|found| found["metadata"]["labels"].member("team").cloned());
        request.object["metadata"]["labels"]["team"] =
            team.ok_or_else(|| Status::forbidden(request, "its namespace has no team label"))?;
        Ok(())
    }
}

fn registry() -> Result<Registry, RegistryError> {
    let mut registry = Registry::built_in();
    registry.add(Place::After("NamespaceLifecycle"), Registration::mutating("TeamLabel", TeamLabel::new))?;
    Ok(registry)
}

fn main() -> Result<ExitCode, RegistryError> {
    Ok(admitd::cli::run(Builder::new(registry()?)))
}

#[tokio::test]
async fn labels_pods_and_refuses_those_of_no_team() -> Result<(), Box<dyn std::error::Error>> {
    use admitd::{admission::Ask, object::Value};

    let state = concat!("--state=", env!("CARGO_MANIFEST_DIR"), "/examples/state");
    let engine =
        Builder::new(registry()?).flags([state, "--only-admission-plugins=TeamLabel"])?.build().await?;
    let mut pod = Value::parse(r#"{"apiVersion":"v1","kind":"Pod","metadata":{"name":"web"}}"#)?;

    let decision = engine.decide(Attributes::new(Operation::Create, pod.clone()), Ask::default()).await?;
    assert_eq!(
        decision.denials[0].status.message,
        r#"pods "web" is forbidden: its namespace has no team label"#
    );

    pod["metadata"]["namespace"] = "shop".into();
    let decision = engine.decide(Attributes::new(Operation::Create, pod), Ask::default()).await?;
    assert_eq!(decision.request.object["metadata"]["labels"]["team"].text(), "payments");
    Ok(())
}
