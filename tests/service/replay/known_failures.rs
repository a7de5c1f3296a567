//! The recorded cases that admitd does not pass. docs/compatibility.md gives the reasons.

/// Each case's name, and the place at which it first differs.
const KNOWN: [(&str, &str); 2] = [
    ("a status at v1", "/auditAnnotations/new/content/status/currentMetrics/0/resource/current/averageValue"),
    ("a patch that removes the kind of a custom resource", "/status/details/causes/0/message"),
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
