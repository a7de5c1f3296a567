//! EventRateLimit: answers 429 to core Events that come faster than a configured limit allows.

mod buckets;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::num::NonZeroUsize;

use async_trait::async_trait;
use serde::Deserialize;

use self::buckets::Buckets;
use super::Registration;
use crate::admission::{Attributes, Context, Operation, Plugin, Status, Target, Validating, Verdict};
use crate::object::aggregate;

const API_VERSION: &str = "eventratelimit.admission.k8s.io/v1alpha1";
const DEFAULT_CACHE_SIZE: NonZeroUsize = NonZeroUsize::new(4096).unwrap();

pub(super) fn registration() -> Registration {
    Registration::validating("EventRateLimit", |setup| {
        EventRateLimit::new(setup.required_configuration()?).map_err(|cause| setup.invalid(cause))
    })
    .off_by_default()
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Configuration {
    api_version: String,
    kind: String,
    limits: Vec<Limit>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Limit {
    r#type: LimitType,
    qps: i32,
    burst: i32,
    cache_size: Option<i32>,
}

/// What has a bucket of its own. Messages use these names.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
enum LimitType {
    Server,
    Namespace,
    User,
    SourceAndObject,
}

impl LimitType {
    fn key(self, request: &Attributes) -> Cow<'_, str> {
        match self {
            Self::Server => "".into(),
            Self::Namespace => request.namespace.as_str().into(),
            Self::User => request.user.username.as_str().into(),
            Self::SourceAndObject => {
                let source = ["component", "host"].map(|field| request.object["source"][field].text());
                let object = ["kind", "namespace", "name", "uid", "apiVersion"]
                    .map(|field| request.object["involvedObject"][field].text());
                source.into_iter().chain(object).collect()
            }
        }
    }
}

impl Limit {
    fn buckets(&self) -> Result<Buckets, String> {
        let positive = |field, value: i32| match value {
            1.. => Ok(f64::from(value)),
            _ => Err(format!("{field}: must be positive, but is {value}")),
        };
        let capacity = match self.cache_size.unwrap_or(0) {
            _ if self.r#type == LimitType::Server => NonZeroUsize::MIN,
            size => {
                let size = usize::try_from(size)
                    .map_err(|_| format!("cacheSize: must not be negative, but is {size}"))?;
                NonZeroUsize::new(size).unwrap_or(DEFAULT_CACHE_SIZE)
            }
        };
        Ok(Buckets::new(positive("qps", self.qps)?, positive("burst", self.burst)?, capacity))
    }
}

struct EventRateLimit {
    limits: Vec<(LimitType, Buckets)>,
}

impl EventRateLimit {
    fn new(configuration: Configuration) -> Result<Self, String> {
        if configuration.api_version != API_VERSION || configuration.kind != "Configuration" {
            return Err(format!("expected apiVersion {API_VERSION} and kind Configuration"));
        }
        if configuration.limits.is_empty() {
            return Err("limits: must not be empty".into());
        }
        let limits = configuration.limits.iter().enumerate().map(|(index, limit)| {
            Ok((limit.r#type, limit.buckets().map_err(|cause| format!("limits[{index}].{cause}"))?))
        });
        Ok(Self { limits: limits.collect::<Result<_, String>>()? })
    }
}

impl Plugin for EventRateLimit {
    fn handles(&self, operation: Operation) -> bool {
        matches!(operation, Operation::Create | Operation::Update)
    }

    /// As in kube-apiserver, the Events of `events.k8s.io` are not limited.
    fn covers(&self, target: &Target) -> bool {
        target.is("", "events")
    }
}

#[async_trait]
impl Validating for EventRateLimit {
    async fn validate(&self, request: &Attributes, context: &mut Context) -> Verdict {
        if request.dry_run || !context.denials().is_empty() {
            return Ok(());
        }
        // An Event takes a token from each bucket that has one, even if another refuses it.
        let reached = self.limits.iter().filter_map(|(scope, buckets)| {
            let key = scope.key(request);
            (!buckets.take(&key)).then(|| format!("limit reached on type {scope:?} for key {key}"))
        });
        match aggregate(&reached.collect::<Vec<_>>()) {
            Some(limits) => {
                Err(Status::new(429, "TooManyRequests", format!("Too many requests: {limits}")).into())
            }
            None => Ok(()),
        }
    }
}
