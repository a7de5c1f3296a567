//! Finds the PEM block that Go's `encoding/pem` finds. A reader that is stricter or laxer would judge another
//! block than the one that gets signed.

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};

const BEGIN: &str = "-----BEGIN ";
const END: &str = "-----END ";
const DASHES: &str = "-----";
const BASE64: GeneralPurpose =
    GeneralPurpose::new(&STANDARD, GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true));

/// The label and content of the first well-formed block.
pub(super) fn first_block(text: &str) -> Option<(&str, Vec<u8>)> {
    let (mut label, mut body, mut in_headers) = (None::<&str>, String::new(), false);
    for line in text.lines().map(|line| line.trim_end_matches([' ', '\t'])) {
        if let Some(end) = line.strip_prefix(END) {
            if let Some(label) = label.take().filter(|label| end.strip_suffix(DASHES) == Some(*label))
                && let Ok(content) = BASE64.decode(&body)
            {
                return Some((label, content));
            }
        } else if line.contains(BEGIN) {
            label = line.strip_prefix(BEGIN).and_then(|rest| rest.strip_suffix(DASHES));
            label = label.filter(|label| !label.contains(BEGIN));
            body.clear();
            in_headers = true;
        } else {
            in_headers &= line.contains(':');
            if !in_headers {
                body.extend(line.split([' ', '\t', '\r']));
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::first_block;

    #[test]
    fn a_malformed_block_is_passed_over() {
        let label_of_first = |body: &str| {
            let text = format!(
                "-----BEGIN A-----\n{body}\n-----END A-----\n-----BEGIN B-----\nYg==\n-----END B-----"
            );
            first_block(&text).unwrap().0.to_owned()
        };
        for good in ["YQ==", "Y Q\n=\t=", "YR==", "Note: x\n\nYQ=="] {
            assert_eq!(label_of_first(good), "A", "{good}");
        }
        for bad in ["YQ", "Y*==", "\nNote: x\nYQ==", "Note: -----BEGIN x\nYQ==", "YQ==\n-----END A----- x"] {
            assert_eq!(label_of_first(bad), "B", "{bad}");
        }
    }
}
