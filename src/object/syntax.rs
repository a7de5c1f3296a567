//! Kubernetes' rules for names and labels. Each check returns its complaints; none means valid.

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

/// Whether `text` starts and ends with a `plain` character, and has only those and `marks` between.
fn is_word(text: &str, plain: fn(char) -> bool, marks: &[char]) -> bool {
    text.starts_with(plain) && text.ends_with(plain) && text.chars().all(|c| plain(c) || marks.contains(&c))
}

fn is_name(text: &str) -> bool {
    is_word(text, |c| c.is_ascii_alphanumeric(), &['-', '_', '.'])
}

fn is_dns_label(text: &str) -> bool {
    is_word(text, |c| c.is_ascii_lowercase() || c.is_ascii_digit(), &['-'])
}

fn is_subdomain(text: &str) -> bool {
    text.split('.').all(is_dns_label)
}

fn complaints(text: &str, limit: usize, well_formed: bool, rule: &str) -> Vec<String> {
    let too_long = (text.len() > limit).then(|| format!("must be no more than {limit} characters"));
    too_long.into_iter().chain((!well_formed).then(|| rule.to_owned())).collect()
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
    let rule = if is_subdomain(text) { "must not contain dots" } else { DNS_LABEL_RULE };
    complaints(text, LABEL_LIMIT, is_dns_label(text), rule)
}

/// Checks a name such as a Pod's.
pub(crate) fn dns1123_subdomain(text: &str) -> Vec<String> {
    complaints(text, SUBDOMAIN_LIMIT, is_subdomain(text), SUBDOMAIN_RULE)
}

/// Checks a name such as a Service's.
pub(crate) fn dns1035_label(text: &str) -> Vec<String> {
    let well_formed = is_dns_label(text) && text.starts_with(|c: char| c.is_ascii_lowercase());
    complaints(text, LABEL_LIMIT, well_formed, DNS_1035_RULE)
}

/// Checks the value of a label.
pub(crate) fn label_value(text: &str) -> Vec<String> {
    complaints(text, LABEL_LIMIT, text.is_empty() || is_name(text), LABEL_VALUE_RULE)
}

/// Checks the key of a label or an annotation: a name, perhaps after a subdomain and a slash.
pub(crate) fn qualified_name(text: &str) -> Vec<String> {
    let (prefix, name) = text.split_once('/').map_or((None, text), |(prefix, name)| (Some(prefix), name));
    if name.contains('/') {
        return vec![format!(
            "a qualified name {NAME_RULE} with an optional DNS subdomain prefix and '/' (e.g. 'example.com/MyName')"
        )];
    }
    let empty = || "must be non-empty".to_owned();
    let of_prefix = match prefix {
        Some("") => vec![empty()],
        Some(prefix) => dns1123_subdomain(prefix),
        None => Vec::new(),
    };
    let of_name = name.is_empty().then(empty).into_iter().chain(complaints(
        name,
        LABEL_LIMIT,
        is_name(name),
        NAME_RULE,
    ));
    (of_prefix.iter().map(|complaint| format!("prefix part {complaint}")))
        .chain(of_name.map(|complaint| format!("name part {complaint}")))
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
        fn accepts_what_the_quoted_expression_accepts(texts in prop::collection::vec("[aZ1._é-]{0,4}", 200)) {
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
