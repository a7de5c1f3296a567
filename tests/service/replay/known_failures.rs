//! The recorded cases that admitd does not pass. docs/compatibility.md gives the reasons.

const DECODER_WORDS: &str = "/status/details/causes/0/message";

/// Each case's name, and the place at which it first differs.
const KNOWN: [(&str, &str); 8] = [
    ("a patch at v2 of v1", "/auditAnnotations/new/content/spec/metrics/0/resource"),
    ("a status at v1", "/auditAnnotations/new/content/status/currentMetrics/0/resource/current/averageValue"),
    ("a patch of the wrong type under Ignore", DECODER_WORDS),
    ("a whole float for replicas", DECODER_WORDS),
    ("a bad quantity in a patch", DECODER_WORDS),
    ("a patch that makes the object a list", DECODER_WORDS),
    ("a patch that removes the kind of a custom resource", DECODER_WORDS),
    ("a value of the wrong type", DECODER_WORDS),
];

/// Takes the known failures out of `faults`, and returns the names of those that were not there.
pub fn remove(faults: &mut Vec<String>) -> Vec<&'static str> {
    let mut mended = Vec::new();
    for (name, place) in KNOWN {
        let before = faults.len();
        faults.retain(|fault| !fault.contains(&format!(": \"{name}\": {place}: ")));
        if faults.len() == before {
            mended.push(name);
        }
    }
    mended
}
