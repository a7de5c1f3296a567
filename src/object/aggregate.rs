//! Several errors in one message, as Kubernetes joins them.

use foldhash::HashSet;

/// One message as it is, or the different ones as `[first, second]`. None for no error.
pub(crate) fn aggregate(errors: &[String]) -> Option<String> {
    let mut seen = HashSet::default();
    let distinct: Vec<&str> = errors.iter().map(String::as_str).filter(|error| seen.insert(*error)).collect();
    match distinct.as_slice() {
        [] => None,
        [only] => Some((*only).to_owned()),
        several => Some(format!("[{}]", several.join(", "))),
    }
}

#[cfg(test)]
mod tests {
    use super::aggregate;

    #[test]
    fn brackets_only_different_messages() {
        assert_eq!(aggregate(&[]), None);
        assert_eq!(aggregate(&["a", "a"].map(String::from)).unwrap(), "a");
        assert_eq!(aggregate(&["b", "a", "b"].map(String::from)).unwrap(), "[b, a]");
    }
}
