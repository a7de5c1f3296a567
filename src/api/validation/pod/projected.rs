//! Volumes whose files the kubelet writes: from ConfigMaps, Secrets, the downward API, and projections of several.

use super::environment::{FIELDS_FOR_FILES, field_reference, resource_reference};
use crate::api::validation::table::{Table, optional, required, whole};
use crate::api::validation::{Field, Seen, Tightened, formats, selector};
use crate::object::syntax;

pub(super) const CERTIFICATE_PATHS: [&str; 3] = ["credentialBundlePath", "keyPath", "certificateChainPath"];
const PROJECTIONS: [&str; 6] =
    ["secret", "configMap", "downwardAPI", "serviceAccountToken", "clusterTrustBundle", "podCertificate"];

/// A ConfigMap's or a Secret's volume.
pub(super) const KEYS: Table = &[optional("defaultMode").rule(mode), optional("items").items(KEY_TO_PATH)];
pub(super) const DOWNWARD_API: Table = &[
    optional("defaultMode").rule(mode),
    optional("items")
        .rule(|files| files.items().iter().for_each(|file| downward_file(&files.parent().with(file)))),
];
pub(super) const PROJECTED: Table = &[optional("defaultMode").rule(mode), whole(projections)];

const KEY_TO_PATH: Table =
    &[required("key"), required("path").format(formats::volume_file), optional("mode").rule(mode)];

fn mode(mode: &Field) {
    if !(0..=0o777).contains(&mode.int()) {
        mode.invalid("must be a number between 0 and 0777 (octal), both inclusive");
    }
}

fn downward_file(file: &Field) {
    file.get("path").require().check(formats::volume_file);
    match (file.given("fieldRef"), file.given("resourceFieldRef")) {
        (Some(reference), other) => {
            field_reference(&reference, FIELDS_FOR_FILES);
            if other.is_some() {
                file.invalid_as(
                    "resource",
                    "fieldRef and resourceFieldRef can not be specified simultaneously",
                );
            }
        }
        (None, Some(reference)) => resource_reference(&reference, true),
        (None, None) => file.missing("one of fieldRef and resourceFieldRef is required"),
    }
    mode(&file.get("mode"));
}

fn projections<'v>(volume: &Field<'v, '_>) {
    let mut paths = Seen::default();
    let mut occupy = |path: &'v str, shown: &str| {
        if !path.is_empty() && !paths.insert(path) {
            volume.invalid_as(shown, "conflicting duplicate paths");
        }
    };
    for source in volume.get("sources").each() {
        let mut count = 0;
        for kind in PROJECTIONS {
            let projection = source.get(kind);
            if projection.is_null() {
                continue;
            }
            count += 1;
            let path_of = |holder: &'v crate::object::Value, name: &str| holder[name].text();
            match kind {
                "secret" | "configMap" => {
                    projection.get("name").require();
                    for item in projection.get("items").each() {
                        item.apply(KEY_TO_PATH);
                        occupy(path_of(item.value, "path"), projection["name"].text());
                    }
                }
                "downwardAPI" => {
                    for file in projection.items_of("items") {
                        downward_file(&projection.with(file));
                        occupy(path_of(file, "path"), path_of(file, "path"));
                    }
                }
                "serviceAccountToken" => token(&projection, volume),
                "clusterTrustBundle" => {
                    trust_bundle(&projection);
                    occupy(path_of(projection.value, "path"), projection["path"].text());
                }
                _ => {
                    certificate(&projection);
                    for name in CERTIFICATE_PATHS {
                        occupy(path_of(projection.value, name), projection[name].text());
                    }
                }
            }
        }
        if count > 1 {
            source.forbidden("may not specify more than 1 volume type per source");
        }
    }
}

fn token(token: &Field, volume: &Field) {
    let seconds = token.get("expirationSeconds");
    seconds.at_least(600, "may not specify a duration less than 10 minutes");
    seconds.at_most(1 << 32, "may not specify a duration larger than 2^32 seconds");
    let path = token.get("path").under(volume, "path").require();
    path.unless_stored(Tightened::TokenPath, || _ = path.check(formats::volume_file));
}

#[cold]
fn trust_bundle(bundle: &Field) {
    let selector = bundle.get("labelSelector");
    match (bundle.given("name"), bundle.given("signerName")) {
        (Some(_), Some(_)) => {
            bundle.invalid_struct(
                "core.v1.ClusterTrustBundleProjection",
                "only one of name and signerName may be used",
            );
        }
        (Some(name), None) => {
            name.require_that("must be a valid object name");
            // What precedes the last colon names the signer.
            for complaint in syntax::dns1123_subdomain(name.text().rsplit(':').next().unwrap_or_default()) {
                name.invalid(format_args!("not a valid clustertrustbundlename: {complaint}"));
            }
            if !selector.is_null() {
                selector.invalid_selector("labelSelector must be unset if name is specified");
            }
        }
        (None, Some(signer)) => {
            signer.require_that("must be a valid signer name");
            formats::signer_name(&signer);
            selector::labels(&selector);
        }
        (None, None) => bundle.missing("either name or signerName must be specified"),
    }
    bundle.get("path").require().check(formats::volume_file);
}

#[cold]
fn certificate(certificate: &Field) {
    let signer = certificate.get("signerName");
    formats::signer_name(&signer);
    let annotations = certificate.get("userAnnotations");
    for (key, _) in annotations.members() {
        let key = key.to_lowercase();
        if key.is_empty() {
            annotations.missing("");
        } else if annotations.passes(|| annotations.qualified_text(&key)) && !key.contains('/') {
            annotations.invalid_as(key, "must be a domain-prefixed key (such as \"acme.io/foo\")");
        }
    }
    let key_types = ["RSA3072", "RSA4096", "ECDSAP256", "ECDSAP384", "ECDSAP521", "ED25519"];
    certificate.get("keyType").or_empty().one_of(&key_types);
    let seconds = certificate.get("maxExpirationSeconds");
    seconds.at_least(3600, "if provided, maxExpirationSeconds must be >= 3600");
    let domain = signer.text().split('/').next().unwrap_or_default();
    let days = if domain == "kubernetes.io" || domain.ends_with(".kubernetes.io") { 1 } else { 91 };
    seconds
        .at_most(days * 86400, format_args!("if provided, maxExpirationSeconds must be <= {}", days * 86400));
    for name in CERTIFICATE_PATHS {
        certificate.get(name).check(formats::volume_file);
    }
    if certificate.count_given(&CERTIFICATE_PATHS) == 0 {
        certificate
            .missing("specify at least one of credentialBundlePath, keyPath, and certificateChainPath");
    }
}
