//! Assembly errors, decorators, and the engine's promises.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use tokio::time::Instant;

use super::*;
use crate::admission::*;
use crate::object::document;
use crate::plugins::{Place, Registration, Registry, RegistryError};

/// Does what the request's `do` field says.
struct Obedient;

impl Plugin for Obedient {
    fn handles(&self, _: Operation) -> bool {
        true
    }
}

#[async_trait]
impl Mutating for Obedient {
    async fn admit(&self, request: &mut Attributes, _: &mut Context) -> Verdict {
        match request.object["data"]["do"].text() {
            "panic" => panic!("as asked"),
            "hang" => std::future::pending().await,
            "move" => request.object["metadata"]["namespace"] = "kube-system".into(),
            _ => {}
        }
        Ok(())
    }
}

#[async_trait]
impl Validating for Obedient {
    async fn validate(&self, request: &Attributes, context: &mut Context) -> Verdict {
        context.warn(format!("{} has a uid: {}", request.name, !request.object["metadata"]["uid"].is_null()));
        Ok(())
    }
}

fn obedient(name: &str) -> Registration {
    Registration::both(name, |_| Ok(Obedient))
}

fn builder() -> Builder {
    let mut registry = Registry::default();
    registry.add(Place::Last, obedient("Obedient")).unwrap();
    Builder::new(registry)
}

fn request(action: &str) -> Attributes {
    let object = document!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"generateName": "c-"}, "data": {"do": action}});
    Attributes::new(Operation::Create, object)
}

fn within(seconds: u64) -> Ask {
    Ask { deadline: Some(Instant::now() + Duration::from_secs(seconds)), ..Ask::default() }
}

#[tokio::test]
async fn validators_see_the_prepared_object_and_the_caller_does_not() {
    let engine = builder().build().await.unwrap();
    let seen = regex::Regex::new(r"^c-\w{5} has a uid: true$").unwrap();
    for only in [None, Some(Phase::Validate)] {
        let decision = engine.decide(request(""), Ask { only, ..Ask::default() }).await.unwrap();
        assert!(seen.is_match(&decision.warnings[0]));
        assert_eq!(
            decision.request.object["metadata"],
            document!({"generateName": "c-", "namespace": "default"})
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_panic_or_a_deadline_is_no_decision() {
    let engine = builder().build().await.unwrap();
    assert!(matches!(engine.decide(request("panic"), Ask::default()).await, Err(Undecided::Internal(_))));
    assert_eq!(engine.decide(request("hang"), within(5)).await.unwrap_err(), Undecided::DeadlineExceeded);
    assert_eq!(engine.decide(request(""), within(0)).await.unwrap_err(), Undecided::DeadlineExceeded);
    assert!(engine.decide(request(""), within(5)).await.unwrap().allowed());
}

#[tokio::test]
async fn a_mutator_cannot_move_an_object_to_another_namespace() {
    let decision = builder().build().await.unwrap().decide(request("move"), Ask::default()).await.unwrap();
    assert_eq!(decision.denials[0].status.code, 400);
    assert!(decision.warnings.is_empty(), "no validator ran");
}

#[tokio::test(start_paused = true)]
async fn until_the_state_is_loaded_requests_wait_and_are_then_refused() {
    let assembly = builder().connect().await.unwrap();
    let engine = assembly.engine(&assembly.whole_chain()).unwrap();
    assert!(matches!(engine.handles(Operation::Create, None, ""), Err(Undecided::Unavailable(_))));
    for (deadline, waits) in [(60, 10_000), (2, 1950)] {
        let started = Instant::now();
        let decision = engine.decide(request(""), within(deadline)).await.unwrap();
        assert_eq!(
            decision.denials[0].status.message,
            r#"configmaps "c-" is forbidden: not yet ready to handle request"#
        );
        assert_eq!(started.elapsed().as_millis(), waits);
    }
    let load = async {
        tokio::time::sleep(Duration::from_secs(9)).await;
        assembly.follow_state().unwrap();
    };
    assert!(tokio::join!(engine.decide(request(""), Ask::default()), load).0.unwrap().allowed());
}

struct Tagging(&'static str, Arc<Mutex<Vec<String>>>);

struct Tagged<P: ?Sized> {
    inner: Arc<P>,
    tag: String,
    calls: Arc<Mutex<Vec<String>>>,
}

forward_plugin!(Tagged);

#[async_trait]
impl Mutating for Tagged<dyn Mutating> {
    async fn admit(&self, request: &mut Attributes, context: &mut Context) -> Verdict {
        self.calls.lock().unwrap().push(self.tag.clone());
        self.inner.admit(request, context).await
    }
}

impl Decorator for Tagging {
    fn mutating(&self, scope: Scope, inner: Arc<dyn Mutating>) -> Arc<dyn Mutating> {
        Arc::new(Tagged { inner, tag: format!("{} {scope:?}", self.0), calls: self.1.clone() })
    }

    fn validating(&self, _: Scope, inner: Arc<dyn Validating>) -> Arc<dyn Validating> {
        inner
    }
}

#[tokio::test]
async fn the_first_decorator_is_the_outermost() {
    let calls = Arc::<Mutex<Vec<String>>>::default();
    let builder = builder().decorator(Tagging("a", calls.clone())).decorator(Tagging("b", calls.clone()));
    builder.build().await.unwrap().decide(request(""), Ask::default()).await.unwrap();
    assert_eq!(
        *calls.lock().unwrap(),
        ["a Phase", "b Phase", r#"a Plugin("Obedient")"#, r#"b Plugin("Obedient")"#]
    );
}

#[test]
fn a_plugin_goes_where_its_author_says() {
    let mut registry = Registry::default();
    for (place, name) in [(Place::Last, "c"), (Place::Before("c"), "a"), (Place::After("a"), "b")] {
        registry.add(place, obedient(name)).unwrap();
    }
    assert_eq!(registry.0.iter().map(|plugin| plugin.name.as_str()).collect::<String>(), "abc");
    assert_eq!(registry.add(Place::Last, obedient("a")), Err(RegistryError::Duplicate("a".into())));
    assert_eq!(registry.add(Place::After("x"), obedient("d")), Err(RegistryError::NoSuchPlace("x".into())));
}

/// Starts a plugin that needs a configuration and fails with the one that it got, and returns the error.
async fn start_with(files: &[(&str, &str)]) -> String {
    #[derive(serde::Deserialize)]
    struct Settings {
        limit: u8,
    }
    let home = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, content)| std::fs::write(home.path().join(name), content).unwrap());
    let needy = Registration::validating::<Obedient>("Needy", |setup| {
        Err(setup.invalid(format_args!("got {}", setup.required_configuration::<Settings>()?.limit)))
    });
    let mut registry = Registry::default();
    registry.add(Place::Last, needy).unwrap();
    let flags = files
        .first()
        .map(|(name, _)| format!("--admission-control-config-file={}", home.path().join(name).display()));
    let error = Builder::new(registry).flags(flags).unwrap().build().await.err().unwrap();
    error.to_string().replace(&format!("{}/", home.path().display()), "")
}

#[tokio::test]
async fn a_plugin_gets_its_configuration_inline_or_from_a_relative_path() {
    let file = |entry| {
        format!(
            "apiVersion: apiserver.config.k8s.io/v1\nkind: AdmissionConfiguration\nplugins: [{{name: Needy, {entry}}}]"
        )
    };
    let invalid = |cause| format!("admission plugin Needy: invalid configuration: {cause}");
    assert_eq!(start_with(&[("a.yaml", &file("configuration: {limit: 1}"))]).await, invalid("a.yaml: got 1"));
    assert_eq!(
        start_with(&[("a.yaml", &file("path: b.yaml")), ("b.yaml", "limit: 2")]).await,
        invalid("b.yaml: got 2")
    );
    assert_eq!(
        start_with(&[("a.yaml", &file("configuration: {limit: many}"))]).await,
        invalid("a.yaml: limit: invalid type: string \"many\", expected u8")
    );
    assert!(
        start_with(&[("a.yaml", &file("path: gone.yaml"))])
            .await
            .starts_with("admission plugin Needy: gone.yaml: No such file")
    );
    assert!(
        start_with(&[("a.yaml", &file("config: {}"))])
            .await
            .starts_with("a.yaml: plugins[0].config: unknown field")
    );
    assert_eq!(start_with(&[("a.yaml", "kind: Pod")]).await, "a.yaml: kind: expected AdmissionConfiguration");
    assert_eq!(
        start_with(&[]).await,
        "admission plugin Needy: needs a configuration in --admission-control-config-file"
    );
}
