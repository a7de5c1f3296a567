//! The minor versions of Kubernetes that admitd can decide as.

use std::fmt;
use std::str::FromStr;

use super::tables::RELEASES;

const OLDEST_MINOR: u32 = 34;

/// A minor version of Kubernetes that admitd has been recorded against. The default is 1.34.
///
/// ```
/// let version: admitd::KubernetesVersion = "1.36".parse()?;
/// assert!(version < admitd::KubernetesVersion::LATEST);
/// # Ok::<(), admitd::UnknownVersion>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct KubernetesVersion {
    minor: u32,
}

/// A text that names no version that admitd knows.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown Kubernetes version {0:?}; the valid ones are {valid} and latest", valid = valid_versions())]
pub struct UnknownVersion(String);

fn valid_versions() -> String {
    KubernetesVersion::all().map(|version| version.to_string()).collect::<Vec<_>>().join(", ")
}

impl KubernetesVersion {
    /// The newest that this build of admitd knows.
    pub const LATEST: Self = Self { minor: OLDEST_MINOR + RELEASES.len() as u32 - 1 };

    /// Every known version, oldest first.
    pub fn all() -> impl Iterator<Item = Self> {
        (OLDEST_MINOR..=Self::LATEST.minor).map(|minor| Self { minor })
    }

    /// 36 for 1.36.
    pub fn minor(self) -> u32 {
        self.minor
    }

    /// The known version that is nearest to this one.
    pub(crate) fn nearest(major: u32, minor: u32) -> Self {
        Self::all().find(|known| (1, known.minor) >= (major, minor)).unwrap_or(Self::LATEST)
    }

    /// How many known versions are older.
    pub(super) fn index(self) -> usize {
        (self.minor - OLDEST_MINOR) as usize
    }
}

impl Default for KubernetesVersion {
    fn default() -> Self {
        Self { minor: OLDEST_MINOR }
    }
}

/// Takes `latest`, `1.36`, and the forms in which clusters state a version, such as `v1.36.2-eks-1`.
impl FromStr for KubernetesVersion {
    type Err = UnknownVersion;

    fn from_str(text: &str) -> Result<Self, UnknownVersion> {
        if text == "latest" {
            return Ok(Self::LATEST);
        }
        let mut numbers = text.strip_prefix('v').unwrap_or(text).splitn(3, '.');
        let (major, minor) = (numbers.next(), numbers.next());
        let is_patch = numbers.all(|patch| patch.starts_with(|first: char| first.is_ascii_digit()));
        Self::all()
            .find(|known| major == Some("1") && minor == Some(&known.minor.to_string()) && is_patch)
            .ok_or_else(|| UnknownVersion(text.into()))
    }
}

impl fmt::Display for KubernetesVersion {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "1.{}", self.minor)
    }
}
