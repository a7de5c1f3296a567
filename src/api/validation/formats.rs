//! The forms of names and paths that only validation checks. As in [`syntax`], each returns its complaints.

use super::Field;
use crate::api::Behaviour;
use crate::object::syntax;

const SUBDOMAIN_PATTERN: &str = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*";
const TOO_LONG_FOR_DNS: &str = "must be no more than 253 characters";
const NOT_RELATIVE: &str = "must be a relative path";
const BACKSTEP: &str = "must not contain '..'";

/// The complaints whose condition holds.
#[inline]
fn complaints<const N: usize>(rules: [(bool, &str); N]) -> Vec<String> {
    if rules.iter().any(|(broken, _)| *broken) { word_complaints(&rules) } else { Vec::new() }
}

#[cold]
fn word_complaints(rules: &[(bool, &str)]) -> Vec<String> {
    rules.iter().filter(|(broken, _)| *broken).map(|(_, complaint)| (*complaint).to_owned()).collect()
}

/// Not empty, and made of letters, digits and `marks`.
fn is_made_of(text: &str, marks: &[u8]) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || marks.contains(&byte))
}

pub(super) fn port_name(text: &str) -> Vec<String> {
    if (1..=15).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return Vec::new();
    }
    let is_lower = !text.bytes().any(|byte| byte.is_ascii_uppercase());
    complaints([
        (text.len() > 15, "must be no more than 15 characters"),
        (
            !is_lower || !is_made_of(text, b"-"),
            "must contain only alpha-numeric characters (a-z, 0-9), and hyphens (-)",
        ),
        (!text.bytes().any(|byte| byte.is_ascii_lowercase()), "must contain at least one letter (a-z)"),
        (text.as_bytes().array_windows().any(|pair| pair == b"--"), "must not contain consecutive hyphens"),
        (text.starts_with('-') || text.ends_with('-'), "must not begin or end with a hyphen"),
    ])
}

/// A key of a ConfigMap or a Secret.
pub(super) fn config_key(text: &str) -> Vec<String> {
    complaints([
        (text.len() > 253, TOO_LONG_FOR_DNS),
        (
            !is_made_of(text, b"-._"),
            "a valid config key must consist of alphanumeric characters, '-', '_' or '.' (e.g. 'key.name',  or \
             'KEY_NAME',  or 'key-name', regex used for validation is '[-._a-zA-Z0-9]+')",
        ),
        (text == ".", "must not be '.'"),
        (text == "..", "must not be '..'"),
        (text != ".." && text.starts_with(".."), "must not start with '..'"),
    ])
}

pub(super) fn variable_name(text: &str) -> Vec<String> {
    complaints([(
        text.bytes().any(|byte| !matches!(byte, b' '..=b'~') || byte == b'='),
        "a valid environment variable name must consist only of printable ASCII characters other than '='",
    )])
}

pub(super) fn header_name(text: &str) -> Vec<String> {
    complaints([(
        !is_made_of(text, b"-"),
        "a valid HTTP header must consist of alphanumeric characters or '-' (e.g. 'X-Header-Name', regex used for \
         validation is '[-A-Za-z0-9]+')",
    )])
}

pub(super) fn percent(text: &str) -> Vec<String> {
    let digits = text.strip_suffix('%').unwrap_or_default();
    complaints([(
        digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()),
        "a valid percent string must be a numeric string followed by an ending '%' (e.g. '1%',  or '93%', regex \
         used for validation is '[0-9]+%')",
    )])
}

pub(super) fn wildcard_subdomain(text: &str) -> Vec<String> {
    let mut found = complaints([(text.len() > 253, TOO_LONG_FOR_DNS)]);
    if !text.strip_prefix("*.").is_some_and(syntax::is_subdomain) {
        found.push(format!(
            "a wildcard DNS-1123 subdomain must start with '*.', followed by a valid DNS subdomain, which must \
             consist of lower case alphanumeric characters, '-' or '.' and end with an alphanumeric character (e.g. \
             '*.example.com', regex used for validation is '\\*\\.{SUBDOMAIN_PATTERN}')"
        ));
    }
    found
}

/// A DNS label that may have underscores within it.
pub(super) fn is_loose_label(text: &str) -> bool {
    syntax::is_word(text, |byte| byte.is_ascii_lowercase() || byte.is_ascii_digit(), b"-_")
}

pub(super) fn search_domain(text: &str) -> Vec<String> {
    let well_formed = text.split('.').all(|label| is_loose_label(label.strip_prefix('_').unwrap_or(label)));
    complaints([
        (text.len() > 253, TOO_LONG_FOR_DNS),
        (
            !well_formed,
            "a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '_', '-' or '.', \
             and must start and end with an alphanumeric character (e.g. 'example.com', regex used for validation \
             is '_?[a-z0-9]([-_a-z0-9]*[a-z0-9])?(\\._?[a-z0-9]([-_a-z0-9]*[a-z0-9])?)*')",
        ),
    ])
}

fn has_backstep(text: &str) -> bool {
    text.as_bytes().split(|byte| *byte == b'/').any(|part| part == b"..")
}

pub(super) fn no_backsteps(text: &str) -> Vec<String> {
    complaints([(has_backstep(text), BACKSTEP)])
}

/// A path that stays below its directory.
pub(super) fn descending_path(text: &str) -> Vec<String> {
    complaints([(text.starts_with('/'), NOT_RELATIVE), (has_backstep(text), BACKSTEP)])
}

/// A file of a volume. The kubelet keeps names that start with two dots for itself.
pub(super) fn volume_file(text: &str) -> Vec<String> {
    complaints([
        (text.starts_with('/'), NOT_RELATIVE),
        (has_backstep(text), BACKSTEP),
        (text.starts_with("..") && !text.starts_with("../"), "must not start with '..'"),
    ])
}

pub(super) fn unpadded(text: &str) -> Vec<String> {
    complaints([(
        text.starts_with(char::is_whitespace) || text.ends_with(char::is_whitespace),
        "must not have leading or trailing whitespace",
    )])
}

/// Such as `example.com/controller`.
pub(super) fn domain_prefixed_path(field: &Field) {
    let Some(text) = field.require().as_str().map(|_| field.text()) else { return };
    let Some((host, path)) = text.split_once('/').filter(|(host, path)| !host.is_empty() && !path.is_empty())
    else {
        return field.invalid("must be a domain-prefixed path (such as \"acme.io/foo\")");
    };
    field.check_text(host, syntax::dns1123_subdomain);
    if !is_made_of(path, b"/-._~%!$&'()*+,;=:") {
        field.invalid_as(
            path,
            r"Invalid path (regex used for validation is '[A-Za-z0-9/\-._~%!$&'()*+,;=:]+')",
        );
    }
}

/// The name of a CSI driver, in which case does not count.
pub(super) fn driver_name(field: &Field) {
    if field.require().max_bytes(63).is_null() && field.has(Behaviour::EmptyDriverNamesAreOnlyMissing) {
        return;
    }
    syntax::dns1123_subdomain(&field.text().to_lowercase())
        .iter()
        .for_each(|complaint| field.invalid(complaint));
}

/// Such as `example.com/signer`.
pub(super) fn signer_name(field: &Field) {
    if field.require().is_null() {
        return;
    }
    let Some((domain, path)) = field.text().split_once('/').filter(|(_, path)| !path.contains('/')) else {
        return field
            .invalid("must be a fully qualified domain and path of the form 'example.com/signer-name'");
    };
    if domain.len() > 253 {
        field.too_long(253);
    }
    let first_fault = |text: &str, what: &str, check: syntax::Check| {
        if let Some(label) = text.split('.').find(|label| !check(label).is_empty()) {
            for complaint in check(label) {
                field.invalid_as(text, format_args!("validating {what} \"{label}\": {complaint}"));
            }
        }
    };
    first_fault(domain, "label", syntax::dns1123_label);
    if !domain.contains('.') {
        field.invalid_as(domain, "should be a domain with at least two segments separated by dots");
    }
    first_fault(path, "label", syntax::dns1123_subdomain);
    field.max_bytes(571);
}
