//! What the library promises to those who write plugins and decorators.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use admitd::admission::{
    Ask, Attributes, Context, Decorator, Mutating, Operation, Plugin, Scope, Validating, Verdict,
};
use admitd::plugins::{Place, Registration, Registry};
use admitd::state::{Kind, Reader};
use admitd::testing::{PluginTest, Result, object};
use admitd::{Builder, async_trait};

const MAP: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: default}}";
const POD: &str = "{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: default}, spec: {}}";

/// A plugin that is one function.
struct Doing<F>(F);

impl<F: Send + Sync + 'static> Plugin for Doing<F> {
    fn handles(&self, _: Operation) -> bool {
        true
    }
}

#[async_trait]
impl<F: Fn(&mut Attributes, &mut Context) + Send + Sync + 'static> Mutating for Doing<F> {
    async fn admit(&self, request: &mut Attributes, context: &mut Context) -> Verdict {
        self.0(request, context);
        Ok(())
    }
}

/// A wrapper that forgets to pass on `covers`.
struct Forgetful(Arc<dyn Mutating>);

impl Plugin for Forgetful {
    fn handles(&self, operation: Operation) -> bool {
        self.0.handles(operation)
    }
}

#[async_trait]
impl Mutating for Forgetful {
    async fn admit(&self, request: &mut Attributes, context: &mut Context) -> Verdict {
        self.0.admit(request, context).await
    }
}

struct Forgetting;

impl Decorator for Forgetting {
    fn mutating(&self, _: Scope, inner: Arc<dyn Mutating>) -> Arc<dyn Mutating> {
        Arc::new(Forgetful(inner))
    }

    fn validating(&self, _: Scope, inner: Arc<dyn Validating>) -> Arc<dyn Validating> {
        inner
    }
}

#[tokio::test]
async fn a_decorator_cannot_make_a_plugin_act_on_other_resources() -> Result {
    let builder = Builder::new(Registry::built_in()).only_plugins(["Priority"]).decorator(Forgetting);
    let engine = builder.build().await?;
    let map = engine.decide(Attributes::new(Operation::Create, object(MAP)?), Ask::default()).await?;
    assert_eq!(map.request.object, object(MAP)?);
    let pod = engine.decide(Attributes::new(Operation::Create, object(POD)?), Ask::default()).await?;
    assert_eq!(pod.request.object["spec"]["priority"].as_i64(), Some(0));
    Ok(())
}

#[tokio::test]
async fn a_factory_captures_a_client_and_reads_the_builders_settings() -> Result {
    let client = Arc::new(Mutex::new(Vec::new()));
    let captured = client.clone();
    let plugin = Registration::mutating("Mine", move |setup| {
        captured.lock().unwrap().push((setup.gate("PodTopologyLabelsAdmission"), setup.is_shadow()));
        Ok(Doing(|_: &mut Attributes, _: &mut Context| {}))
    });
    let mut registry = Registry::built_in();
    registry.add(Place::Last, plugin.off_by_default())?;
    let builder = Builder::new(registry).enable_plugins(["Mine"]).disable_plugins(["NamespaceLifecycle"]);
    let engine = builder.feature_gate("PodTopologyLabelsAdmission", true).build().await?;
    assert_eq!(*client.lock().unwrap(), [(true, false)]);

    let homeless = Attributes::new(Operation::Create, object(&MAP.replace("default", "missing"))?);
    assert!(engine.decide(homeless, Ask::default()).await?.allowed());
    Ok(())
}

#[tokio::test]
async fn the_test_kit_notices_a_plugin_that_is_not_idempotent() -> Result {
    let plugin = Registration::mutating("Counter", |_| {
        let calls = AtomicUsize::new(0);
        Ok(Doing(move |request: &mut Attributes, _: &mut Context| {
            request.object["data"]["n"] = calls.fetch_add(1, Ordering::Relaxed).to_string().into();
        }))
    });
    let error = PluginTest::start(plugin, "", "").await?.create(MAP).await.unwrap_err();
    assert!(error.to_string().contains("not idempotent"), "{error}");
    Ok(())
}

#[tokio::test]
async fn a_field_that_a_reader_did_not_ask_for_is_missing_in_a_test_as_in_a_cluster() -> Result {
    let plugin = Registration::mutating("Reading", |setup| {
        let kind = Kind::new("", "v1", "Namespace", "namespaces");
        let reader: Reader = setup.reader_of(kind, &["metadata.labels"]);
        Ok(Doing(move |_: &mut Attributes, context: &mut Context| {
            let namespace = reader.get(context.store(), "", "shop").unwrap();
            let [label, annotation] = ["labels", "annotations"].map(|map| &namespace["metadata"][map]["a"]);
            context.warn(format!("{} {}", label.to_json(), annotation.to_json()));
        }))
    });
    let state =
        "{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {a: b}, annotations: {a: c}}}";
    assert_eq!(PluginTest::start(plugin, "", state).await?.create(MAP).await?.warnings, [r#""b" null"#]);
    Ok(())
}
