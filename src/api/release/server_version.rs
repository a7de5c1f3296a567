//! The version that a cluster or a snapshot states.

use std::fmt;

use crate::object::Value;

/// A minor version, whether or not admitd knows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ServerVersion {
    pub(crate) major: u32,
    pub(crate) minor: u32,
}

impl ServerVersion {
    /// Reads the answer to `/version`.
    ///
    /// A server that emulates an older version has that one's gates and APIs. Vendors add to the numbers, as in `37+`.
    pub(crate) fn of(info: &Value) -> Option<Self> {
        let number =
            |text: &str| text.split(|character: char| !character.is_ascii_digit()).next()?.parse().ok();
        let pair = |major: &str, minor: &str| Some(Self { major: number(major)?, minor: number(minor)? });
        let built = || info["gitVersion"].text().strip_prefix('v')?.split_once('.');
        pair(info["emulationMajor"].text(), info["emulationMinor"].text())
            .or_else(|| pair(info["major"].text(), info["minor"].text()))
            .or_else(|| built().and_then(|(major, rest)| pair(major, rest)))
    }
}

impl fmt::Display for ServerVersion {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}.{}", self.major, self.minor)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::object::document;

    #[test]
    fn emulation_comes_first_and_vendors_suffixes_do_not_count() {
        let stated = |info| ServerVersion::of(&info).map(|version| version.to_string());
        let emulating =
            document!({"major": "1", "minor": "37", "emulationMajor": "1", "emulationMinor": "35"});
        assert_eq!(stated(emulating).unwrap(), "1.35");
        assert_eq!(stated(document!({"major": "1", "minor": "36+"})).unwrap(), "1.36");
        assert_eq!(stated(document!({"major": "", "gitVersion": "v1.33.2-gke.1"})).unwrap(), "1.33");
        assert_eq!(stated(document!({"kind": "Status"})), None);
    }
}
