//! How a CRD converts between its versions.

use super::is_established;
use crate::api::validation::Field;
use crate::api::validation::admission::client;
use crate::object::Value;

pub(super) fn validate(spec: &Field, old: &Value) {
    let Some(conversion) = spec.given("conversion") else { return };
    let strategy = conversion.get("strategy");
    if strategy.text() != "None" && spec["preserveUnknownFields"].is_true() {
        strategy.invalid("must be None if spec.preserveUnknownFields is true");
    }
    strategy.require().one_of(&["None", "Webhook"]);

    let webhook = &conversion.value["webhook"];
    let config = conversion.get("webhookClientConfig").with(&webhook["clientConfig"]);
    let versions = conversion.get("conversionReviewVersions").with(&webhook["conversionReviewVersions"]);
    if strategy.text() != "Webhook" {
        for field in [config, versions] {
            field.forbid("should not be set when strategy is not set to Webhook");
        }
        return;
    }
    let old_webhook = &old["spec"]["conversion"]["webhook"];
    if config.is_null() {
        config.missing("required when strategy is set to Webhook");
    } else {
        client::validate(&config, ["namespace", "name"]);
    }
    // A placeholder may stand until an injector has filled it in, but a working bundle may not be broken.
    if is_established(old)
        && is_usable(&old_webhook["clientConfig"]["caBundle"])
        && !is_usable(&config["caBundle"])
    {
        config
            .get("caBundle")
            .invalid("unable to load root certificates: unable to parse bytes as PEM block");
    }
    versions.require();
    client::review_versions(&versions, client::knows_a_version(&old_webhook["conversionReviewVersions"]));
}

/// Whether a bundle is absent, or has a certificate.
fn is_usable(bundle: &Value) -> bool {
    use base64::Engine;
    let pem = base64::engine::general_purpose::STANDARD.decode(bundle.text()).unwrap_or_default();
    let mut blocks = x509_parser::pem::Pem::iter_from_buffer(&pem).map_while(Result::ok);
    pem.is_empty() || blocks.any(|block| block.label == "CERTIFICATE" && block.parse_x509().is_ok())
}
