//! An API server in memory, on loopback, whose faults a test chooses.

use std::collections::{BTreeMap, HashMap};
use std::convert::Infallible;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::body::Body;
use axum::response::{IntoResponse, Response};
use futures::StreamExt;
use http::{Method, StatusCode, Uri};
use tokio::sync::{RwLock, mpsc};
use tokio_stream::wrappers::UnboundedReceiverStream;

use crate::object::{Value, document};
use crate::state::cluster::{Cluster, Connection};

/// Small, so that every list of a few objects has pages.
const PAGE: usize = 2;

#[derive(Clone, Default)]
pub(crate) struct Mock {
    pub(crate) url: String,
    server: Arc<Mutex<Server>>,
    /// Replies are held back while a test has this for writing.
    pub(crate) gate: Arc<RwLock<()>>,
}

#[derive(Default)]
pub(crate) struct Server {
    /// By resource, namespace and name.
    objects: BTreeMap<[String; 3], Value>,
    /// Each change with its resource. Its resourceVersion is its position, from 1.
    history: Vec<(String, String)>,
    watchers: Vec<(String, mpsc::UnboundedSender<String>)>,
    requests: Vec<String>,
    /// Watches from before this version get 410.
    pub(crate) oldest: usize,
    /// Whether open watches are told nothing, as when they lag.
    pub(crate) lags: bool,
    /// The code for requests that contain this text.
    pub(crate) refusal: Option<(&'static str, u16)>,
    /// For a resource, the only version that is served, if any.
    pub(crate) versions: HashMap<&'static str, Option<&'static str>>,
    pub(crate) reviews: Vec<Value>,
}

impl Mock {
    pub(crate) async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let mock = Self { url: format!("http://{}", listener.local_addr().unwrap()), ..Self::default() };
        let served = mock.clone();
        let answer = move |method: Method, uri: Uri, body: String| async move {
            served.server().requests.push(format!("{method} {uri}"));
            let _turn = served.gate.read().await;
            served.server().answer(&method, &uri, &body)
        };
        tokio::spawn(axum::serve(listener, axum::Router::new().fallback(answer)).into_future());
        mock
    }

    pub(crate) fn cluster(&self) -> Arc<Cluster> {
        let connection = Connection::new(kube::Config::new(self.url.parse().unwrap())).unwrap();
        Cluster::new(connection, &opentelemetry::global::meter("test"))
    }

    pub(crate) fn server(&self) -> MutexGuard<'_, Server> {
        self.server.lock().unwrap()
    }

    pub(crate) fn put(&self, resource: &str, object: Value) -> Value {
        self.server().change("MODIFIED", resource, object)
    }

    pub(crate) fn delete(&self, resource: &str, object: Value) {
        self.server().change("DELETED", resource, object);
    }

    /// Ends every watch, and refuses every request until `refusal` is cleared.
    pub(crate) fn go_down(&self) {
        let mut server = self.server();
        server.refusal = Some(("", 503));
        server.watchers.clear();
    }

    /// How many requests have contained this text.
    pub(crate) fn count(&self, text: &str) -> usize {
        self.server().requests.iter().filter(|request| request.contains(text)).count()
    }
}

impl Server {
    pub(crate) fn forget_history(&mut self) {
        self.oldest = self.history.len();
    }

    fn change(&mut self, r#type: &str, resource: &str, mut object: Value) -> Value {
        object["metadata"]["resourceVersion"] = (self.history.len() + 1).to_string().into();
        let key = [resource, object.namespace(), object.name()].map(str::to_owned);
        match r#type {
            "DELETED" => self.objects.remove(&key),
            _ => self.objects.insert(key, object.clone()),
        };
        let event = document!({"type": r#type, "object": object}).to_json() + "\n";
        for (_, watcher) in self.watchers.iter().filter(|(watched, _)| watched == resource && !self.lags) {
            let _ = watcher.send(event.clone());
        }
        self.history.push((resource.into(), event));
        object
    }

    fn answer(&mut self, method: &Method, uri: &Uri, body: &str) -> Response {
        if let Some((_, code)) = self.refusal.filter(|(text, _)| format!("{method} {uri}").contains(text)) {
            return status(code, "");
        }
        let query: HashMap<_, _> =
            url::form_urlencoded::parse(uri.query().unwrap_or("").as_bytes()).collect();
        let number = |name: &str| query.get(name).map_or(0, |text| text.parse::<usize>().unwrap());
        let segments: Vec<&str> = uri.path().split('/').skip(1).collect();
        let (version, rest) = match segments.as_slice() {
            ["api", version, rest @ ..] | ["apis", _, version, rest @ ..] => (*version, rest),
            _ => {
                let versions =
                    self.versions.values().flatten().map(|version| document!({"version": version}));
                return reply(&document!({"versions": versions.collect::<Value>()}));
            }
        };
        let (namespace, resource, name) = match rest {
            ["namespaces", namespace, resource, name @ ..] => (*namespace, *resource, name.first()),
            [resource, name @ ..] => ("", *resource, name.first()),
            [] => {
                let served = self.versions.iter().filter(|(_, served)| **served == Some(version));
                let resources: Value = served.map(|(name, _)| document!({"name": name})).collect();
                return reply(&document!({"resources": resources}));
            }
        };
        let stored = name.and_then(|name| self.objects.get(&[resource, namespace, name].map(str::to_owned)));
        let sent = Value::parse(body).unwrap_or_default();
        match (method.as_str(), name, stored) {
            _ if self.versions.get(resource).is_some_and(|served| *served != Some(version)) => {
                status(404, "")
            }
            ("POST", ..) => {
                let allowed = sent["spec"]["user"].text() == "root";
                self.reviews.push(sent["spec"].clone());
                reply(&document!({"status": {"allowed": allowed}}))
            }
            (_, Some(_), None) => status(404, "NotFound"),
            ("PUT", _, Some(old))
                if old["metadata"]["resourceVersion"] != sent["metadata"]["resourceVersion"] =>
            {
                status(409, "Conflict")
            }
            ("PUT", ..) => reply(&self.change("MODIFIED", resource, sent)),
            (_, _, Some(object)) => reply(object),
            _ if query.contains_key("watch") => self.watch(resource, number("resourceVersion")),
            _ => self.page(resource, namespace, number("continue")),
        }
    }

    fn page(&self, resource: &str, namespace: &str, start: usize) -> Response {
        let in_scope =
            |key: &[String; 3]| key[0] == resource && (namespace.is_empty() || key[1] == namespace);
        let rest: Vec<_> = self.objects.iter().filter(|(key, _)| in_scope(key)).skip(start).collect();
        let next = if rest.len() > PAGE { (start + PAGE).to_string() } else { String::new() };
        reply(&document!({
            "metadata": {"resourceVersion": self.history.len().to_string(), "continue": next},
            "items": rest.iter().take(PAGE).map(|(_, object)| object).collect::<Vec<_>>(),
        }))
    }

    fn watch(&mut self, resource: &str, from: usize) -> Response {
        if from < self.oldest {
            let expired = document!({"type": "ERROR", "object": {"code": 410, "message": "too old"}});
            return (expired.to_json() + "\n").into_response();
        }
        let (sender, events) = mpsc::unbounded_channel();
        for (_, event) in self.history[from..].iter().filter(|(changed, _)| changed == resource) {
            sender.send(event.clone()).unwrap();
        }
        self.watchers.push((resource.into(), sender));
        // An event need not arrive in one piece.
        let halves = |mut event: String| {
            let tail = event.split_off(event.len() / 2);
            futures::stream::iter([event, tail].map(Ok::<_, Infallible>))
        };
        Body::from_stream(UnboundedReceiverStream::new(events).flat_map(halves)).into_response()
    }
}

fn reply(body: &Value) -> Response {
    body.to_json().into_response()
}

fn status(code: u16, reason: &str) -> Response {
    let body =
        document!({"kind": "Status", "code": code, "reason": reason, "message": format!("mock {code}")});
    (StatusCode::from_u16(code).unwrap(), body.to_json()).into_response()
}
