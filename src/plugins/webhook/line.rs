//! A webhook's connections, and what is known of its health.

use std::time::Duration;

use super::breaker::Breaker;
use super::settings::WebhookSettings;
use crate::client::webhook::{Client, Endpoint, Users};

pub(super) struct Line {
    pub(super) client: Client,
    pub(super) breaker: Option<Breaker>,
}

impl Line {
    pub(super) fn open(
        endpoint: &Endpoint,
        users: &Users,
        settings: &WebhookSettings,
    ) -> Result<Self, String> {
        let route = endpoint.service.as_ref().and_then(|service| settings.route(service));
        let interval = Duration::from_secs(settings.admission_webhook_breaker_probe_seconds.get().into());
        Ok(Self {
            client: Client::new(endpoint, route, users.for_server(&endpoint.host_and_port()))?,
            breaker: settings
                .admission_webhook_breaker_threshold
                .map(|threshold| Breaker::new(threshold, interval)),
        })
    }
}
