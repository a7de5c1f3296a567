//! The flags of the webhook plugins.

use std::num::NonZeroU32;
use std::str::FromStr;

use http::uri::Authority;

use crate::client::webhook::ServicePort;
use crate::rules::conversion::Converter;

#[derive(Clone, Debug, clap::Args)]
pub(crate) struct WebhookSettings {
    /// Reach a webhook's Service at this address, not by cluster DNS (repeatable)
    #[arg(long, value_name = "NAMESPACE/NAME[:PORT]=HOST:PORT")]
    admission_webhook_service: Vec<Route>,

    /// Stop calling a webhook that gave no answer this many times in a row: its failurePolicy decides at once,
    /// until it answers a probe. Off unless given
    #[arg(long, value_name = "CALLS")]
    pub(super) admission_webhook_breaker_threshold: Option<NonZeroU32>,

    /// How often one request is let through to probe such a webhook
    #[arg(long, value_name = "SECONDS", default_value = "5")]
    #[arg(requires = "admission_webhook_breaker_threshold")]
    pub(super) admission_webhook_breaker_probe_seconds: NonZeroU32,
}

#[derive(Clone, Debug)]
struct Route {
    namespace: String,
    name: String,
    /// None for every port.
    port: Option<u16>,
    address: Authority,
}

impl FromStr for Route {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (service, address) = text.split_once('=').ok_or("expected NAMESPACE/NAME[:PORT]=HOST:PORT")?;
        let (service, port) = match service.split_once(':') {
            Some((service, port)) => {
                (service, Some(port.parse().or(Err("the Service's port is no port number"))?))
            }
            None => (service, None),
        };
        let (namespace, name) = (service.split_once('/'))
            .filter(|(namespace, name)| !namespace.is_empty() && !name.is_empty())
            .ok_or("expected NAMESPACE/NAME before the address")?;
        let address = (address.parse::<Authority>().ok())
            .filter(|address| address.port().is_some() && !address.host().is_empty())
            .ok_or("expected HOST:PORT as the address")?;
        Ok(Self { namespace: namespace.into(), name: name.into(), port, address })
    }
}

impl WebhookSettings {
    /// Conversion webhooks are reached by the same routes.
    pub(in crate::plugins) fn converter(&self, may_call: bool) -> Converter {
        let settings = self.clone();
        Converter { route: Box::new(move |service| settings.route(service).cloned()), may_call }
    }

    /// A route for the very port wins over one for the whole Service.
    pub(super) fn route(&self, service: &ServicePort) -> Option<&Authority> {
        (self.admission_webhook_service.iter())
            .filter(|route| route.namespace == service.namespace && route.name == service.name)
            .filter(|route| route.port.is_none_or(|port| port == service.port))
            .max_by_key(|route| route.port.is_some())
            .map(|route| &route.address)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_route_of_a_port_wins_over_that_of_its_service() {
        let routes = ["shop/hook:8443=[::1]:2", "shop/hook=localhost:1"];
        let settings = WebhookSettings {
            admission_webhook_service: routes.map(|route| route.parse().unwrap()).into(),
            admission_webhook_breaker_threshold: None,
            admission_webhook_breaker_probe_seconds: NonZeroU32::MIN,
        };
        let route = |namespace: &str, port| {
            let service = ServicePort { namespace: namespace.into(), name: "hook".into(), port };
            settings.route(&service).map(Authority::as_str)
        };
        assert_eq!(route("shop", 8443), Some("[::1]:2"));
        assert_eq!(route("shop", 443), Some("localhost:1"));
        assert_eq!(route("other", 443), None);
    }

    #[test]
    fn refuses_a_route_that_lacks_a_part() {
        for text in ["shop/hook", "hook=a:1", "/hook=a:1", "shop/hook=a", "shop/hook=:1", "shop/hook:x=a:1"] {
            assert!(text.parse::<Route>().is_err(), "{text}");
        }
    }
}
