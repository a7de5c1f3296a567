//! The `admitd` command with a plugin that caps each container's memory limit, by its namespace's tier.
//!
//!     cargo run --example memory_cap -- plugins
//!     cargo test --example memory_cap

use std::process::ExitCode;
use std::sync::Arc;

use admitd::admission::{Attributes, Context, Operation, Plugin, Status, Target, Validating, Verdict};
use admitd::authz::{Authorizer, Question};
use admitd::object::{Quantity, Selector, Value};
use admitd::plugins::{Place, Registration, Registry, RegistryError, Setup, SetupError, containers};
use admitd::state::{Kind, Reader};
use admitd::{Builder, async_trait};
use serde::Deserialize;

/// The plugin's entry in the AdmissionConfiguration: `tiers: [{namespaces: "tier=free", memory: 1Gi}]`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Configuration {
    tiers: Vec<Tier>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Tier {
    namespaces: String,
    memory: String,
}

struct MemoryCap {
    caps: Vec<(Selector, Quantity)>,
    namespaces: Reader,
    authorizer: Arc<dyn Authorizer>,
}

impl MemoryCap {
    fn new(setup: &Setup) -> Result<Self, SetupError> {
        let mut caps = Vec::new();
        for tier in setup.required_configuration::<Configuration>()?.tiers {
            let selector = tier.namespaces.parse::<Selector>().map_err(|error| setup.invalid(error))?;
            let memory = tier.memory.parse::<Quantity>().map_err(|error| setup.invalid(error))?;
            caps.push((selector, memory));
        }
        let namespaces =
            setup.reader_of(Kind::new("", "v1", "Namespace", "namespaces"), &["metadata.labels"]);
        Ok(Self { caps, namespaces, authorizer: setup.authorizer() })
    }

    /// RBAC can grant the verb `exceed-memory-cap` on pods.
    async fn may_exceed(&self, request: &Attributes, context: &Context) -> bool {
        let mut question = Question::new(&request.user, "exceed-memory-cap", &request.resource);
        question.namespace = request.namespace.clone();
        self.authorizer.authorize(context.store(), &question).await.allowed
    }
}

impl Plugin for MemoryCap {
    fn handles(&self, operation: Operation) -> bool {
        matches!(operation, Operation::Create | Operation::Update)
    }

    fn covers(&self, target: &Target) -> bool {
        target.resource.is("", "pods") && matches!(target.subresource, "" | "resize")
    }
}

#[async_trait]
impl Validating for MemoryCap {
    async fn validate(&self, request: &Attributes, context: &mut Context) -> Verdict {
        let Some(namespace) = self.namespaces.get(context.store(), "", &request.namespace) else {
            return Err(Status::forbidden(request, "its namespace is not known").into());
        };
        let labels = &namespace["metadata"]["labels"];
        let Some((_, cap)) = self.caps.iter().find(|(selector, _)| selector.matches(labels)) else {
            return Ok(());
        };
        let offenders: Vec<_> = containers(&request.object["spec"]).filter(|it| exceeds(it, cap)).collect();
        if offenders.is_empty() || self.may_exceed(request, context).await {
            return Ok(());
        }
        for container in offenders {
            let cause =
                format!("container {} needs a memory limit of at most {cap}", container["name"].text());
            // This stops at the first offender, unless the caller has asked for all of them.
            context.deny("", Status::forbidden(request, cause))?;
        }
        Ok(())
    }
}

fn exceeds(container: &Value, cap: &Quantity) -> bool {
    let limit = Quantity::from_value(&container["resources"]["limits"]["memory"]);
    !limit.is_ok_and(|limit| !limit.is_zero() && limit <= *cap)
}

fn registration() -> Registration {
    Registration::validating("MemoryCap", MemoryCap::new).off_by_default()
}

fn main() -> Result<ExitCode, RegistryError> {
    let mut registry = Registry::built_in();
    registry.add(Place::After("LimitRanger"), registration())?;
    Ok(admitd::cli::run(Builder::new(registry)))
}

#[cfg(test)]
mod tests {
    use admitd::testing::{PluginTest, Result, object};

    use super::*;

    const STATE: &str = "
{apiVersion: v1, kind: Namespace, metadata: {name: trial, labels: {tier: free}}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {tier: paid}}}";

    async fn start() -> Result<PluginTest> {
        PluginTest::start(registration(), "tiers: [{namespaces: tier=free, memory: 1Gi}]", STATE).await
    }

    fn pod(namespace: &str, limits: &str) -> String {
        format!(
            "apiVersion: v1
kind: Pod
metadata: {{name: web, namespace: {namespace}}}
spec: {{containers: [{{name: app, image: nginx, resources: {{limits: {{{limits}}}}}}}]}}"
        )
    }

    #[tokio::test]
    async fn limits_are_compared_as_quantities() -> Result {
        let test = start().await?;
        assert!(test.create(&pod("trial", "memory: 1024Mi")).await?.allowed());
        assert!(test.create(&pod("shop", "memory: 2G")).await?.allowed());
        for limits in ["memory: 2G", ""] {
            assert_eq!(
                test.create(&pod("trial", limits)).await?.denials[0].status.message,
                r#"pods "web" is forbidden: container app needs a memory limit of at most 1Gi"#
            );
        }
        Ok(())
    }

    #[tokio::test]
    async fn an_administrator_may_exceed_the_cap() -> Result {
        let mut request = Attributes::new(Operation::Create, object(&pod("trial", "memory: 2G"))?);
        request.user.groups.push("system:masters".into());
        assert!(start().await?.decide(request).await?.allowed());
        Ok(())
    }

    #[tokio::test]
    async fn a_cap_that_is_no_quantity_stops_the_start() {
        let started = PluginTest::start(registration(), "tiers: [{namespaces: a=b, memory: lots}]", "").await;
        assert!(started.err().unwrap().to_string().contains("quantities must match"));
    }
}
