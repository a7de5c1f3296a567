//! Kubernetes' rules for names and labels. Each check returns its complaints; none means valid.

/// One of the checks below, or another of their form.
pub(crate) type Check = fn(&str) -> Vec<String>;

const LABEL_LIMIT: usize = 63;
const SUBDOMAIN_LIMIT: usize = 253;

const NAME_RULE: &str = "must consist of alphanumeric characters, '-', '_' or '.', and must start and end with an \
    alphanumeric character (e.g. 'MyName',  or 'my.name',  or '123-abc', regex used for validation is \
    '([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]')";
const LABEL_VALUE_RULE: &str = "a valid label must be an empty string or consist of alphanumeric characters, '-', '_' \
    or '.', and must start and end with an alphanumeric character (e.g. 'MyValue',  or 'my_value',  or '12345', \
    regex used for validation is '(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])?')";
const DNS_LABEL_RULE: &str = "a lowercase RFC 1123 label must consist of lower case alphanumeric characters or '-', \
    and must start and end with an alphanumeric character (e.g. 'my-name',  or '123-abc', regex used for \
    validation is '[a-z0-9]([-a-z0-9]*[a-z0-9])?')";
const SUBDOMAIN_RULE: &str = "a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '-' \
    or '.', and must start and end with an alphanumeric character (e.g. 'example.com', regex used for validation \
    is '[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*')";
const DNS_1035_RULE: &str = "a DNS-1035 label must consist of lower case alphanumeric characters or '-', start with \
    an alphabetic character, and end with an alphanumeric character (e.g. 'my-name',  or 'abc-123', regex used \
    for validation is '[a-z]([-a-z0-9]*[a-z0-9])?')";

/// Whether `text` starts and ends with a `plain` byte, and has only those and `marks` between.
#[inline]
pub(crate) fn is_word(text: &str, plain: impl Fn(u8) -> bool, marks: &[u8]) -> bool {
    text.bytes().next().is_some_and(&plain)
        && text.bytes().next_back().is_some_and(&plain)
        && text.bytes().all(|byte| plain(byte) || marks.contains(&byte))
}

/// Classes of bytes, a bit each.
const LOWER_OR_DIGIT: u8 = 1;
const ALPHANUMERIC: u8 = 2;
const IN_DNS_LABEL: u8 = 4;
const IN_SUBDOMAIN: u8 = 8;
const IN_NAME: u8 = 16;

#[expect(clippy::indexing_slicing, reason = "the compiler runs this")]
const CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'a'..=b'z' | b'0'..=b'9' => {
                LOWER_OR_DIGIT | ALPHANUMERIC | IN_DNS_LABEL | IN_SUBDOMAIN | IN_NAME
            }
            b'A'..=b'Z' => ALPHANUMERIC | IN_NAME,
            b'-' => IN_DNS_LABEL | IN_SUBDOMAIN | IN_NAME,
            b'.' => IN_SUBDOMAIN | IN_NAME,
            b'_' => IN_NAME,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[inline]
fn class(byte: &u8) -> u8 {
    CLASSES.get(usize::from(*byte)).copied().unwrap_or_default()
}

#[inline]
fn has_ends(text: &[u8], ends: u8) -> bool {
    text.first().map_or(0, class) & text.last().map_or(0, class) & ends != 0
}

/// [`is_word`] by classes, for the names that every object has many of.
#[inline(never)]
fn has_form(text: &[u8], ends: u8, inside: u8) -> bool {
    has_ends(text, ends) && text.iter().fold(inside, |shared, byte| shared & class(byte)) != 0
}

fn is_name(text: &str) -> bool {
    has_form(text.as_bytes(), ALPHANUMERIC, IN_NAME)
}

fn is_dns_label(text: &str) -> bool {
    has_form(text.as_bytes(), LOWER_OR_DIGIT, IN_DNS_LABEL)
}

/// Of any length.
#[inline(never)]
pub(crate) fn is_subdomain(text: &str) -> bool {
    let text = text.as_bytes();
    let (mut of_all, mut of_pairs, mut previous) = (u8::MAX, u8::MAX, u8::MAX);
    for class in text.iter().map(class) {
        (of_all, of_pairs, previous) = (of_all & class, of_pairs & (previous | class), class);
    }
    of_all & IN_SUBDOMAIN != 0
        && has_ends(text, LOWER_OR_DIGIT)
        && (of_pairs & LOWER_OR_DIGIT != 0 || !has_bad_dot(text))
}

/// Of two marks in a row, only two dashes are allowed.
#[cold]
fn has_bad_dot(text: &[u8]) -> bool {
    text.array_windows().any(|pair| matches!(pair, b".." | b".-" | b"-."))
}

/// What a limit on the length is said to count. It always counts bytes.
const CHARACTERS: &str = "characters";
const BYTES: &str = "bytes";

#[inline]
fn complaints(text: &str, limit: (usize, &str), well_formed: bool, rule: &str) -> Vec<String> {
    if well_formed && text.len() <= limit.0 {
        Vec::new()
    } else {
        word_complaints(text, limit, well_formed, rule)
    }
}

#[cold]
fn word_complaints(text: &str, (limit, unit): (usize, &str), well_formed: bool, rule: &str) -> Vec<String> {
    let mut complaints = Vec::new();
    if text.len() > limit {
        complaints.push(format!("must be no more than {limit} {unit}"));
    }
    if !well_formed {
        complaints.push(rule.to_owned());
    }
    complaints
}

/// Checks a name that goes into a URL's path, which is the least that any object's name must pass.
pub(crate) fn path_segment(text: &str) -> Vec<String> {
    if matches!(text, "." | "..") {
        return vec![format!("may not be '{text}'")];
    }
    let marks = ['/', '%'].into_iter().filter(|mark| text.contains(*mark));
    marks.map(|mark| format!("may not contain '{mark}'")).collect()
}

/// Checks a name such as a namespace's.
pub(crate) fn dns1123_label(text: &str) -> Vec<String> {
    let well_formed = is_dns_label(text);
    let rule = if !well_formed && is_subdomain(text) { "must not contain dots" } else { DNS_LABEL_RULE };
    complaints(text, (LABEL_LIMIT, CHARACTERS), well_formed, rule)
}

/// Checks a name such as a Pod's.
pub(crate) fn dns1123_subdomain(text: &str) -> Vec<String> {
    complaints(text, (SUBDOMAIN_LIMIT, CHARACTERS), is_subdomain(text), SUBDOMAIN_RULE)
}

/// Checks a name such as a Service's.
pub(crate) fn dns1035_label(text: &str) -> Vec<String> {
    let well_formed = is_dns_label(text) && text.starts_with(|c: char| c.is_ascii_lowercase());
    complaints(text, (LABEL_LIMIT, CHARACTERS), well_formed, DNS_1035_RULE)
}

/// Checks the value of a label.
pub(crate) fn label_value(text: &str) -> Vec<String> {
    complaints(text, (LABEL_LIMIT, CHARACTERS), text.is_empty() || is_name(text), LABEL_VALUE_RULE)
}

/// [`label_value`], as later releases word it.
pub(crate) fn label_value_in_bytes(text: &str) -> Vec<String> {
    complaints(text, (LABEL_LIMIT, BYTES), text.is_empty() || is_name(text), LABEL_VALUE_RULE)
}

/// Checks the key of a label or an annotation: a name, perhaps after a subdomain and a slash.
pub(crate) fn qualified_name(text: &str) -> Vec<String> {
    prefixed_name(text, "a qualified name", CHARACTERS)
}

/// [`qualified_name`], as later releases word it.
pub(crate) fn label_key(text: &str) -> Vec<String> {
    prefixed_name(text, "a valid label key", BYTES)
}

fn prefixed_name(text: &str, subject: &str, unit: &str) -> Vec<String> {
    let start = text.bytes().rposition(|byte| class(&byte) & IN_NAME == 0).map_or(0, |other| other + 1);
    let (prefix, name) = text.split_at(start);
    let prefix_passes = prefix.is_empty()
        || prefix
            .strip_suffix('/')
            .is_some_and(|prefix| prefix.len() <= SUBDOMAIN_LIMIT && is_subdomain(prefix));
    if prefix_passes && name.len() <= LABEL_LIMIT && has_ends(name.as_bytes(), ALPHANUMERIC) {
        Vec::new()
    } else {
        word_prefixed_name(text, subject, unit)
    }
}

#[cold]
fn word_prefixed_name(text: &str, subject: &str, unit: &str) -> Vec<String> {
    let (prefix, name) = text.split_once('/').map_or((None, text), |(prefix, name)| (Some(prefix), name));
    if name.contains('/') {
        return vec![format!(
            "{subject} {NAME_RULE} with an optional DNS subdomain prefix and '/' (e.g. 'example.com/MyName')"
        )];
    }
    let of_prefix = match prefix {
        Some("") => vec!["must be non-empty".to_owned()],
        Some(prefix) => complaints(prefix, (SUBDOMAIN_LIMIT, unit), is_subdomain(prefix), SUBDOMAIN_RULE),
        None => Vec::new(),
    };
    let mut of_name = complaints(name, (LABEL_LIMIT, unit), is_name(name), NAME_RULE);
    if name.is_empty() {
        of_name.insert(0, "must be non-empty".to_owned());
    }
    (of_prefix.iter().map(|complaint| format!("prefix part {complaint}")))
        .chain(of_name.iter().map(|complaint| format!("name part {complaint}")))
        .collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use regex::Regex;

    use super::*;
    use crate::object::seeded;

    #[test]
    fn lists_every_complaint_in_order() {
        assert_eq!(
            qualified_name("/"),
            [
                "prefix part must be non-empty",
                "name part must be non-empty",
                &format!("name part {NAME_RULE}")
            ]
        );
        assert!(qualified_name("a/b/c")[0].starts_with("a qualified name must consist"));
        assert_eq!(
            dns1123_label(&"a.b".repeat(22)),
            ["must be no more than 63 characters", "must not contain dots"]
        );
        assert!(qualified_name("example.com/My_name").is_empty());
    }

    proptest! {
        #![proptest_config(seeded(16))]

        #[test]
        fn accepts_what_the_quoted_expression_accepts(texts in prop::collection::vec("[aZ1._é-]{0,4}|[a1.-]{3,6}", 200)) {
            let checks = [dns1123_label, dns1123_subdomain, dns1035_label, label_value, qualified_name];
            let rules = [DNS_LABEL_RULE, SUBDOMAIN_RULE, DNS_1035_RULE, LABEL_VALUE_RULE, NAME_RULE];
            for (check, rule) in checks.iter().zip(rules) {
                let expression = Regex::new(&format!("^{}$", rule.rsplit('\'').nth(1).unwrap())).unwrap();
                for text in &texts {
                    prop_assert_eq!(check(text).is_empty(), expression.is_match(text), "{}", text);
                }
            }
        }
    }
}
