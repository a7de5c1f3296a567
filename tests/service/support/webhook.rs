//! An HTTPS server of scripted webhooks, with the scripts of tests/conformance/hooks.py.
//!
//! A script maps a webhook's name to its replies, one a call; the last one repeats. A reply's keys go into an
//! AdmissionResponse that allows the request, except for these:
//!
//! | key | meaning |
//! |---|---|
//! | `patch` | the operations, which are encoded |
//! | `body`, `httpStatus`, `headers` | sent as they are |
//! | `delay` | seconds to wait first |
//! | `after` | a webhook whose call to wait for first |
//! | `fault` | `hang`, `reset`, `trickle`, `endless` or `cut` |

use std::future::pending;
use std::io;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bytes::Bytes;
use futures::stream::{self, BoxStream, StreamExt};
use http::{HeaderMap, Request, Response};
use http_body_util::{BodyExt, StreamBody};
use hyper::body::{Frame, Incoming};
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::time::sleep;
use tokio_rustls::TlsAcceptor;
use tokio_util::task::AbortOnDropHandle;

use super::Credentials;

type Body = StreamBody<BoxStream<'static, io::Result<Frame<Bytes>>>>;

#[derive(Clone)]
pub struct Call {
    pub name: String,
    pub uri: String,
    pub headers: HeaderMap,
    pub body: Value,
}

#[derive(Default)]
struct Shared {
    script: Mutex<Value>,
    calls: Mutex<Vec<Call>>,
    opened: AtomicUsize,
    closed: AtomicUsize,
}

/// Stops listening when dropped.
pub struct WebhookServer {
    pub address: String,
    authority: String,
    shared: Arc<Shared>,
    _accepting: AbortOnDropHandle<()>,
}

impl WebhookServer {
    pub async fn start() -> Self {
        Self::start_with(&Credentials::new(), None).await
    }

    /// With `clients`, it demands a certificate from their authority.
    pub async fn start_with(own: &Credentials, clients: Option<&Credentials>) -> Self {
        let tls = TlsAcceptor::from(Arc::new(own.server_config(clients)));
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (address, shared) = (listener.local_addr().unwrap().to_string(), Arc::<Shared>::default());
        let accepting = AbortOnDropHandle::new(tokio::spawn(accept(listener, tls, shared.clone())));
        Self { address, authority: own.authority.clone(), shared, _accepting: accepting }
    }

    pub fn ca_bundle(&self) -> String {
        STANDARD.encode(&self.authority)
    }

    /// An entry of `webhooks` for all that is done to ConfigMaps, with these further fields.
    pub fn hook(&self, name: &str, fields: Value) -> Value {
        let mut hook = json!({
            "name": format!("{name}.example.com"), "admissionReviewVersions": ["v1"], "sideEffects": "None",
            "clientConfig": {"url": format!("https://{}/{name}", self.address), "caBundle": self.ca_bundle()},
            "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["*"], "resources": ["configmaps"]}],
            "timeoutSeconds": 30,
        });
        json_patch::merge(&mut hook, &fields);
        hook
    }

    /// Sets the replies, and forgets the calls so far.
    pub fn script(&self, script: Value) {
        *self.shared.script.lock().unwrap() = script;
        self.shared.calls.lock().unwrap().clear();
    }

    pub fn calls(&self) -> Vec<Call> {
        self.shared.calls.lock().unwrap().clone()
    }

    /// The number of calls of each webhook that had any.
    pub fn counts(&self) -> Value {
        self.calls().iter().map(|call| (call.name.clone(), self.shared.count(&call.name))).collect()
    }

    /// How many connections were accepted, and how many of them have ended.
    pub fn connections(&self) -> (usize, usize) {
        (self.shared.opened.load(SeqCst), self.shared.closed.load(SeqCst))
    }
}

/// `phase` is `Mutating` or `Validating`.
pub fn webhook_configuration(phase: &str, webhooks: &[Value]) -> Value {
    json!({
        "apiVersion": "admissionregistration.k8s.io/v1", "kind": format!("{phase}WebhookConfiguration"),
        "metadata": {"name": "hooks"}, "webhooks": webhooks,
    })
}

async fn accept(listener: TcpListener, tls: TlsAcceptor, shared: Arc<Shared>) {
    loop {
        let (stream, _) = listener.accept().await.unwrap();
        stream.set_nodelay(true).unwrap();
        // The server only closes a connection for a fault, and then with a reset.
        stream.set_zero_linger().unwrap();
        shared.opened.fetch_add(1, SeqCst);
        let (handshake, shared) = (tls.accept(stream), shared.clone());
        tokio::spawn(async move {
            if let Ok(stream) = handshake.await {
                let service = hyper::service::service_fn(|request| shared.answer(request));
                _ = hyper::server::conn::http1::Builder::new()
                    .serve_connection(TokioIo::new(stream), service)
                    .await;
            }
            shared.closed.fetch_add(1, SeqCst);
        });
    }
}

impl Shared {
    fn count(&self, name: &str) -> usize {
        self.calls.lock().unwrap().iter().filter(|call| call.name == name).count()
    }

    async fn answer(&self, request: Request<Incoming>) -> io::Result<Response<Body>> {
        let (head, body) = request.into_parts();
        let review: Value =
            serde_json::from_slice(&body.collect().await.map_err(io::Error::other)?.to_bytes())?;
        let name = head.uri.path().trim_matches('/').to_owned();
        let replies = self.script.lock().unwrap()[&name].as_array().cloned().unwrap_or_default();
        let reply = replies.get(self.count(&name)).or(replies.last()).cloned().unwrap_or(json!({}));
        let call = Call { name, uri: head.uri.to_string(), headers: head.headers, body: review.clone() };
        self.calls.lock().unwrap().push(call);

        if let Some(seconds) = reply["delay"].as_f64() {
            sleep(Duration::from_secs_f64(seconds)).await;
        }
        if let Some(other) = reply["after"].as_str() {
            while self.count(other) == 0 {
                sleep(Duration::from_millis(10)).await;
            }
        }
        let whole = Bytes::from(body_for(&review, &reply));
        let (start, spaces) =
            (stream::iter([Ok(whole.clone())]), |n| stream::repeat(Bytes::from(vec![b' '; n])));
        let chunks = match reply["fault"].as_str() {
            None => start.boxed(),
            Some("hang") => pending().await,
            Some("reset") => return Err(io::ErrorKind::ConnectionReset.into()),
            // These three send a whole review first, which must not count without the body's end.
            Some("trickle") => start.chain(spaces(1).then(|space| after_a_moment(Ok(space)))).boxed(),
            Some("endless") => start.chain(spaces(1 << 16).map(Ok)).boxed(),
            Some("cut") => {
                start.chain(stream::once(after_a_moment(Err(io::ErrorKind::Other.into())))).boxed()
            }
            Some(other) => panic!("no such fault: {other}"),
        };
        let status = reply["httpStatus"].as_u64().map_or(200, |status| u16::try_from(status).unwrap());
        let mut response = Response::builder().status(status).header("content-type", "application/json");
        for (name, value) in reply["headers"].as_object().into_iter().flatten() {
            response = response.header(name, value.as_str().unwrap());
        }
        Ok(response.body(StreamBody::new(chunks.map(|chunk| chunk.map(Frame::data)).boxed())).unwrap())
    }
}

async fn after_a_moment(chunk: io::Result<Bytes>) -> io::Result<Bytes> {
    sleep(Duration::from_millis(50)).await;
    chunk
}

fn body_for(review: &Value, reply: &Value) -> String {
    if let Some(body) = reply["body"].as_str() {
        return body.into();
    }
    let mut response = json!({"uid": review["request"]["uid"], "allowed": true});
    if let Some(patch) = reply.get("patch") {
        response["patch"] = STANDARD.encode(patch.to_string()).into();
        response["patchType"] = "JSONPatch".into();
    }
    for (key, value) in reply.as_object().unwrap() {
        if !["patch", "httpStatus", "headers", "delay", "after", "fault"].contains(&key.as_str()) {
            response[key] = value.clone();
        }
    }
    json!({"apiVersion": review["apiVersion"], "kind": "AdmissionReview", "response": response}).to_string()
}
