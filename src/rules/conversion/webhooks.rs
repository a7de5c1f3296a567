//! The conversion webhooks of the state's CRDs.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use http::uri::Authority;

use crate::client::webhook::{Client, Endpoint, ServicePort};
use crate::object::Value;
use crate::state::kind::{CUSTOM_RESOURCE_DEFINITION, GroupKind};
use crate::state::{Derived, Kind, Store};

/// Where to reach a Service, if not by cluster DNS.
pub(crate) type Route = dyn Fn(&ServicePort) -> Option<Authority> + Send + Sync;

pub(super) struct Webhooks(pub(super) HashMap<GroupKind, Arc<Webhook>>);

pub(super) struct Webhook {
    /// The CRD's `spec.conversion.webhook`.
    source: Value,
    /// Made for the first call.
    client: OnceLock<Result<Client, String>>,
}

impl Derived for Webhooks {
    const SOURCES: &'static [Kind] = &[CUSTOM_RESOURCE_DEFINITION];

    fn derive(store: &Store) -> Self {
        let definitions = store.all(&CUSTOM_RESOURCE_DEFINITION.key);
        let specs = definitions.iter().map(|definition| &definition["spec"]);
        // A snapshot may name the strategy, but not the webhook.
        let webhooks = specs
            .filter(|spec| {
                spec["conversion"]["strategy"].text() == "Webhook" && !spec["conversion"]["webhook"].is_null()
            })
            .map(|spec| {
                let kind =
                    GroupKind { group: spec["group"].to_text(), kind: spec["names"]["kind"].to_text() };
                (
                    kind,
                    Arc::new(Webhook {
                        source: spec["conversion"]["webhook"].clone(),
                        client: OnceLock::new(),
                    }),
                )
            });
        Self(webhooks.collect())
    }
}

impl Webhook {
    pub(super) fn review_version(&self) -> Option<&str> {
        let mut versions = self.source["conversionReviewVersions"].items().iter().map(Value::text);
        versions.find(|version| matches!(*version, "v1" | "v1beta1"))
    }

    pub(super) fn client(&self, route: &Route) -> Result<&Client, &String> {
        let open = || {
            let endpoint = Endpoint::from_client_config(&self.source["clientConfig"])?;
            Client::new(&endpoint, endpoint.service.as_ref().and_then(route).as_ref(), None)
        };
        self.client.get_or_init(open).as_ref()
    }
}
