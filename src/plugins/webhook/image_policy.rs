//! ImagePolicyWebhook asks one backend about the images of each Pod, and remembers the answers for a while.
//!
//! The backend also gets the Pod's annotations under `*.image-policy.k8s.io/`, by which an author can ask it to
//! break the glass.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use lru::LruCache;
use serde::Deserialize;
use tokio::time::Instant;

use super::call::{check_deadline, origin_of};
use super::reply::annotate_under;
use super::reply::{FieldType, read_review};
use crate::admission::{
    Attributes, Context, Operation, Outcome, Plugin, Status, Target, Validating, Verdict,
};
use crate::client::webhook::{CallOrigin, Client};
use crate::object::{Value, quote};
use crate::plugins::{LEFT_OUT, Registration, Setup, SetupError};

const API_VERSION: &str = "imagepolicy.k8s.io/v1alpha1";
const KIND: &str = "ImageReview";
const STATUS: FieldType = FieldType::Struct(&[
    ("allowed", FieldType::Bool),
    ("auditAnnotations", FieldType::Map(&FieldType::String)),
    ("reason", FieldType::String),
]);
const AUDIT_PREFIX: &str = "imagepolicywebhook.image-policy.k8s.io";
const TIMEOUT: Duration = Duration::from_secs(30);
const RETRIES: i32 = 4;
const CACHED_REVIEWS: NonZeroUsize = NonZeroUsize::MIN.saturating_add(1023);
/// A longer review and reply are not kept, which bounds the cache in bytes too.
const CACHED_BYTES: usize = 16 * 1024;

pub(in crate::plugins) fn registration() -> Registration {
    Registration::validating("ImagePolicyWebhook", ImagePolicy::new).off_by_default()
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Configuration {
    image_policy: Backend,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Backend {
    kube_config_file: PathBuf,
    #[serde(rename = "allowTTL")]
    allow_ttl: Option<i64>,
    #[serde(rename = "denyTTL")]
    deny_ttl: Option<i64>,
    retry_backoff: Option<i64>,
    default_allow: Option<bool>,
}

struct ImagePolicy {
    client: Client,
    allow_ttl: Duration,
    deny_ttl: Duration,
    retry_backoff: Duration,
    default_allow: bool,
    leave_out: bool,
    /// Each review's status, and when it expires.
    cache: Mutex<LruCache<Bytes, (Value, Instant)>>,
}

impl ImagePolicy {
    fn new(setup: &Setup) -> Result<Self, SetupError> {
        let backend = setup.required_configuration::<Configuration>()?.image_policy;
        let amount =
            |field: &str, given: Option<i64>, default: u64, most: i64| match given.unwrap_or_default() {
                -1 => Ok(0),
                0 => Ok(default),
                amount if (1..=most).contains(&amount) => Ok(amount.unsigned_abs()),
                _ => Err(setup
                    .invalid(format_args!("imagePolicy.{field}: must be from 1 to {most}, or -1 for none"))),
            };
        Ok(Self {
            allow_ttl: Duration::from_secs(amount("allowTTL", backend.allow_ttl, 300, 1800)?),
            deny_ttl: Duration::from_secs(amount("denyTTL", backend.deny_ttl, 30, 1800)?),
            retry_backoff: Duration::from_millis(amount(
                "retryBackoff",
                backend.retry_backoff,
                500,
                300_000,
            )?),
            client: Client::from_kubeconfig(&backend.kube_config_file)
                .map_err(|cause| setup.invalid(format_args!("imagePolicy.kubeConfigFile: {cause}")))?,
            default_allow: backend.default_allow.unwrap_or_default(),
            leave_out: setup.shared.settings.leave_out_webhooks,
            cache: Mutex::new(LruCache::new(CACHED_REVIEWS)),
        })
    }

    /// The review's status, from the cache or the backend.
    async fn ask(&self, review: Bytes, origin: &CallOrigin) -> Result<Value, String> {
        if let Some((status, _)) = self.cache().get(&review).filter(|(_, expiry)| Instant::now() < *expiry) {
            return Ok(status.clone());
        }
        let mut retries = 0..RETRIES;
        let body = loop {
            match (self.client.post(review.clone(), TIMEOUT, origin).await, retries.next()) {
                (Ok(body), _) => break body,
                (Err(error), Some(retry)) if error.is_transient() => {
                    let factor = 1.5_f64.powi(retry) * (1.0 + 0.2 * fastrand::f64());
                    tokio::time::sleep(self.retry_backoff.mul_f64(factor)).await;
                }
                (Err(error), _) => return Err(format!("Post {}: {error}", quote(self.client.url()))),
            }
        };
        let reply = read_review(&body, (API_VERSION, KIND), ("status", &STATUS));
        let status =
            reply.map_err(|cause| format!("received invalid webhook response: {cause}"))?["status"].clone();
        let ttl = if status["allowed"].is_true() { self.allow_ttl } else { self.deny_ttl };
        if !ttl.is_zero() && review.len() + body.len() <= CACHED_BYTES {
            self.cache().put(review, (status.clone(), Instant::now() + ttl));
        }
        Ok(status)
    }

    fn cache(&self) -> MutexGuard<'_, LruCache<Bytes, (Value, Instant)>> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Plugin for ImagePolicy {
    fn handles(&self, operation: Operation) -> bool {
        matches!(operation, Operation::Create | Operation::Update)
    }

    fn covers(&self, target: &Target) -> bool {
        target.resource.is("", "pods") && matches!(target.subresource, "" | "ephemeralcontainers")
    }
}

#[async_trait]
impl Validating for ImagePolicy {
    async fn validate(&self, request: &Attributes, context: &mut Context) -> Verdict {
        if self.leave_out {
            context.step("", Outcome::Skipped, LEFT_OUT);
            return Ok(());
        }
        let origin = origin_of(context);
        let started = Instant::now();
        let answer = self.ask(review(request).to_json().into(), &origin).await;
        check_deadline(&origin)?;
        let cause = match answer {
            Ok(status) => {
                annotate_under(AUDIT_PREFIX, &status["auditAnnotations"], context);
                match status["reason"].text() {
                    _ if status["allowed"].is_true() => return Ok(()),
                    "" => "one or more images rejected by webhook backend".into(),
                    reason => format!("image policy webhook backend denied one or more images: {reason}"),
                }
            }
            Err(cause) => {
                tracing::warn!(failed_open = self.default_allow, cause, "image policy call failed");
                if self.default_allow {
                    context.annotate(format!("{AUDIT_PREFIX}/failed-open"), "true");
                    if let Some(step) = context.step("", Outcome::FailedOpen, cause) {
                        step.duration = started.elapsed();
                    }
                    return Ok(());
                }
                cause
            }
        };
        Err(Status::forbidden(request, cause).into())
    }
}

fn review(request: &Attributes) -> Value {
    let pod = &request.object;
    let lists: &[&str] = match request.subresource.as_str() {
        "" => &["containers", "initContainers"],
        _ => &["ephemeralContainers"],
    };
    let containers = lists.iter().flat_map(|list| pod["spec"][list].items());
    let mut spec = Value::object([("namespace", request.namespace.clone().into())]);
    for container in containers {
        let image = container.member("image").map(|image| ("image", image.clone()));
        spec["containers"].make_list().push(Value::Map(image.into_iter().collect()));
    }
    for (key, value) in pod["metadata"]["annotations"].members() {
        if key.contains(".image-policy.k8s.io/") {
            spec["annotations"][key] = value.clone();
        }
    }
    Value::object([
        ("apiVersion", API_VERSION.into()),
        ("kind", KIND.into()),
        ("metadata", Value::object([])),
        ("spec", spec),
        ("status", Value::object([("allowed", false.into())])),
    ])
}
