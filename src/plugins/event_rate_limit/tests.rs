//! What the recordings cannot show: refill, eviction, and faults in configuration.

use std::sync::Arc;
use std::time::Duration;

use super::*;
use crate::admission::{Ask, Rejection};
use crate::object::{Value, document};

fn limiter(limits: Value) -> Result<EventRateLimit, String> {
    let configuration = document!({"apiVersion": API_VERSION, "kind": "Configuration", "limits": limits});
    EventRateLimit::new(configuration.decode()?)
}

/// The message of the denial, or `""`.
async fn send(plugin: &EventRateLimit, namespace: &str) -> String {
    let request =
        Attributes { namespace: namespace.into(), ..Attributes::new(Operation::Create, document!({})) };
    match plugin.validate(&request, &mut Context::new(Arc::default(), None, Ask::default())).await {
        Ok(()) => String::new(),
        Err(Rejection::Denied(status)) => status.message,
        Err(Rejection::Undecided(cause)) => cause.to_string(),
    }
}

async fn admitted_of_ten(plugin: &EventRateLimit, namespace: &str) -> usize {
    let answers = futures::future::join_all((0..10).map(|_| send(plugin, namespace))).await;
    answers.iter().filter(|answer| answer.is_empty()).count()
}

#[tokio::test(start_paused = true)]
async fn a_bucket_refills_at_its_rate_up_to_its_burst() {
    let plugin = limiter(document!([{"type": "Server", "qps": 2, "burst": 3}])).unwrap();
    for (wait, admitted) in [(0, 3), (400, 0), (101, 1), (1000, 2), (60_000, 3)] {
        tokio::time::advance(Duration::from_millis(wait)).await;
        assert_eq!(admitted_of_ten(&plugin, "shop").await, admitted, "after {wait} ms");
    }
}

#[tokio::test(start_paused = true)]
async fn the_least_recently_used_key_starts_afresh() {
    let plugin = limiter(document!([{"type": "Namespace", "qps": 1, "burst": 1, "cacheSize": 2}])).unwrap();
    for (namespace, admitted) in [("a", 1), ("b", 1), ("a", 0), ("c", 1), ("a", 0), ("b", 1)] {
        assert_eq!(admitted_of_ten(&plugin, namespace).await, admitted, "in {namespace}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_refused_event_still_drains_the_other_limits() {
    let limits =
        document!([{"type": "Namespace", "qps": 1, "burst": 1}, {"type": "Server", "qps": 1, "burst": 2}]);
    let plugin = limiter(limits).unwrap();
    assert_eq!(send(&plugin, "a").await, "");
    assert_eq!(send(&plugin, "a").await, "Too many requests: limit reached on type Namespace for key a");
    assert_eq!(send(&plugin, "b").await, "Too many requests: limit reached on type Server for key ");
}

#[test]
fn a_fault_in_the_configuration_is_named() {
    for (limits, fault) in [
        (document!([]), "limits: must not be empty"),
        (document!([{"type": "Pod", "qps": 1, "burst": 1}]), "limits[0].type: unknown variant `Pod`"),
        (document!([{"type": "User", "qps": 0, "burst": 1}]), "limits[0].qps: must be positive"),
        (document!([{"type": "User", "qps": 1, "burst": -1}]), "limits[0].burst: must be positive"),
        (
            document!([{"type": "User", "qps": 1, "burst": 1, "cacheSize": -1}]),
            "limits[0].cacheSize: must not",
        ),
    ] {
        let found = limiter(limits).err().unwrap();
        assert!(found.starts_with(fault), "{found}");
    }
    assert!(limiter(document!([{"type": "Server", "qps": 1, "burst": 1, "cacheSize": -1}])).is_ok());
    assert!(limiter(document!([{"type": "User", "qps": 1, "burst": 1, "cacheSize": i32::MAX}])).is_ok());
}
