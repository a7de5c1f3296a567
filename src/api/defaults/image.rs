//! The pull policy that an image reference implies.

use std::sync::LazyLock;

use regex::Regex;

/// The longest repository name, without its registry.
const MAX_PATH_LENGTH: usize = 255;

/// A repository with an optional registry, by the grammar of container image references.
static REPOSITORY: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let label = "[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?";
    let component = "[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*";
    let registry = format!(r"(?:{label}(?:\.{label})*|\[[a-fA-F0-9:]+\])(?::[0-9]+)?");
    Regex::new(&format!("^(?:{registry}/)?{component}(?:/{component})*$")).ok()
});

/// `Always` for a well-formed reference whose tag is, or defaults to, `latest`.
pub(super) fn pull_policy(image: &str) -> &'static str {
    let (rest, digest) = image.split_once('@').map_or((image, None), |(rest, digest)| (rest, Some(digest)));
    let latest = match rest.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')) {
        Some((name, tag)) => tag == "latest" && digest.is_none_or(is_digest) && is_repository(name),
        None => digest.is_none() && !is_hex(rest, 64) && is_repository(rest),
    };
    if latest { "Always" } else { "IfNotPresent" }
}

fn is_repository(name: &str) -> bool {
    let is_registry =
        |first: &str| first == "localhost" || first.contains(|c: char| matches!(c, '.' | ':' | 'A'..='Z'));
    let path_length = match name.split_once('/') {
        None => "library/".len() + name.len(),
        Some((first, path)) if is_registry(first) => path.len(),
        Some(_) => name.len(),
    };
    path_length <= MAX_PATH_LENGTH && REPOSITORY.as_ref().is_some_and(|grammar| grammar.is_match(name))
}

fn is_digest(digest: &str) -> bool {
    match digest.split_once(':') {
        Some(("sha256", hex)) => is_hex(hex, 64),
        Some(("sha384", hex)) => is_hex(hex, 96),
        Some(("sha512", hex)) => is_hex(hex, 128),
        _ => false,
    }
}

fn is_hex(text: &str, length: usize) -> bool {
    text.len() == length && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}
