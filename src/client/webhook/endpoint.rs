//! Where a server is, and whom to trust for it.

use kube::config::Cluster;
use rustls::pki_types::ServerName;
use url::Url;

use crate::client::kubeconfig::decode_bytes;
use crate::crypto::{Roots, Trust};
use crate::manifest::scan;
use crate::object::{Value, syntax};

const HTTPS_PORT: u16 = 443;

/// A port of a Service.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ServicePort {
    pub(crate) namespace: String,
    pub(crate) name: String,
    pub(crate) port: u16,
}

#[derive(Debug)]
pub(crate) struct Endpoint {
    pub(super) url: Url,
    pub(crate) service: Option<ServicePort>,
    /// What the certificate must be for.
    pub(super) server_name: ServerName<'static>,
    /// PEM; empty for the system's roots.
    ca_bundle: Vec<u8>,
    insecure: bool,
}

impl Endpoint {
    /// From a webhook's `clientConfig`. The error begins with the field.
    pub(crate) fn from_client_config(config: &Value) -> Result<Self, String> {
        let endpoint = match (config["url"].as_str(), &config["service"]) {
            (Some(url), Value::Null) => Self::at(url)
                .and_then(|endpoint| match endpoint.url.scheme() {
                    "https" => Ok(endpoint),
                    _ => Err("the scheme must be https".into()),
                })
                .map_err(|cause| format!("clientConfig.url: {cause}"))?,
            (None, service @ Value::Map(_)) => {
                Self::of_service(service).map_err(|fault| format!("clientConfig.service.{fault}"))?
            }
            _ => return Err("clientConfig: exactly one of url and service is required".into()),
        };
        let ca_bundle = decode_bytes(&config["caBundle"]).ok_or("clientConfig.caBundle: expected base64")?;
        Ok(Self { ca_bundle, ..endpoint })
    }

    fn of_service(service: &Value) -> Result<Self, String> {
        let label = |field: &str| match syntax::dns1123_label(service[field].text()).first() {
            None => Ok(service[field].text().to_owned()),
            Some(cause) => Err(format!("{field}: {cause}")),
        };
        let (name, namespace) = (label("name")?, label("namespace")?);
        let port = u16::try_from(service["port"].as_i64().unwrap_or(HTTPS_PORT.into())).ok();
        let port = port.filter(|port| *port > 0).ok_or("port: must be between 1 and 65535")?;
        let mut endpoint = Self::at(&format!("https://{name}.{namespace}.svc:{port}"))
            .map_err(|cause| format!("name: {cause}"))?;
        endpoint.url.set_path(&without_empty_segments(service["path"].text()));
        Ok(Self { service: Some(ServicePort { namespace, name, port }), ..endpoint })
    }

    pub(super) fn from_cluster(cluster: &Cluster) -> Result<Self, String> {
        let server = cluster.server.as_deref().unwrap_or_default();
        let mut endpoint = Self::at(server).map_err(|cause| format!("server: {cause}"))?;
        if cluster.proxy_url.is_some() {
            return Err("proxy-url: not supported".into());
        }
        if let Some(name) = &cluster.tls_server_name {
            endpoint.server_name =
                name.clone().try_into().map_err(|cause| format!("tls-server-name: {cause}"))?;
        }
        endpoint.ca_bundle = match (&cluster.certificate_authority_data, &cluster.certificate_authority) {
            (Some(data), _) => {
                decode_bytes(&data.as_str().into()).ok_or("certificate-authority-data: expected base64")?
            }
            (None, Some(path)) => scan::read_bytes(path.as_ref()).map_err(|error| error.to_string())?,
            (None, None) => Vec::new(),
        };
        endpoint.insecure = cluster.insecure_skip_tls_verify == Some(true);
        if endpoint.insecure && !endpoint.ca_bundle.is_empty() {
            return Err("insecure-skip-tls-verify: not allowed together with a certificate authority".into());
        }
        Ok(endpoint)
    }

    fn at(url: &str) -> Result<Self, String> {
        let mut url = Url::parse(url).map_err(|error| error.to_string())?;
        if !matches!(url.scheme(), "https" | "http") {
            return Err("the scheme must be https".into());
        }
        if !url.username().is_empty() || url.password().or(url.query()).or(url.fragment()).is_some() {
            return Err("may not have a user, a query or a fragment".into());
        }
        url.set_path(&without_empty_segments(url.path()));
        let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']).to_owned();
        let server_name = ServerName::try_from(host).map_err(|error| error.to_string())?;
        Ok(Self { url, service: None, server_name, ca_bundle: Vec::new(), insecure: false })
    }

    pub(super) fn trust(&self) -> Result<Trust, String> {
        if self.insecure {
            Ok(Trust::Anyone)
        } else if self.ca_bundle.is_empty() {
            Ok(Trust::Roots(Roots::system()))
        } else {
            let roots = Roots::from_pem(&self.ca_bundle);
            roots
                .map(Trust::Roots)
                .map_err(|error| format!("unable to load root certificates: the CA bundle {error}"))
        }
    }

    /// What a kubeconfig's user is named after.
    pub(crate) fn host_and_port(&self) -> String {
        format!("{}:{}", self.url.host_str().unwrap_or_default(), self.url.port().unwrap_or(HTTPS_PORT))
    }
}

/// Kubernetes calls `/mutate/` at `/mutate`.
fn without_empty_segments(path: &str) -> String {
    path.split('/').filter(|segment| !segment.is_empty()).flat_map(|segment| ["/", segment]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::object::document;

    #[test]
    fn a_service_is_reached_by_its_cluster_name() {
        let service = document!({"service": {"namespace": "shop", "name": "hook", "path": "/a b?c/"}});
        let endpoint = Endpoint::from_client_config(&service).unwrap();
        assert_eq!(endpoint.url.as_str(), "https://hook.shop.svc/a%20b%3Fc");
        assert_eq!(endpoint.host_and_port(), "hook.shop.svc:443");
        assert_eq!(endpoint.server_name.to_str(), "hook.shop.svc");
    }

    #[test]
    fn an_ipv6_address_is_a_server_name_without_its_brackets() {
        let endpoint = Endpoint::from_client_config(&document!({"url": "https://[::1]:8443"})).unwrap();
        assert_eq!((endpoint.url.as_str(), &*endpoint.server_name.to_str()), ("https://[::1]:8443/", "::1"));
    }

    #[test]
    fn names_the_field_of_a_bad_address() {
        for (config, start) in [
            (document!({"url": "http://a.test"}), "clientConfig.url: the scheme"),
            (document!({"url": "https://me@a.test"}), "clientConfig.url: may not"),
            (document!({"url": "https://a.test/?x"}), "clientConfig.url: may not"),
            (document!({"url": "https://a.test", "service": {}}), "clientConfig: exactly one"),
            (document!({"service": {"name": "a.test/", "namespace": "b"}}), "clientConfig.service.name:"),
            (
                document!({"service": {"name": "a", "namespace": "b", "port": 0}}),
                "clientConfig.service.port:",
            ),
        ] {
            let fault = Endpoint::from_client_config(&config).unwrap_err();
            assert!(fault.starts_with(start), "{fault}");
        }
    }
}
