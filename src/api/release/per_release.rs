//! A value for each release, made when it is first needed.

use std::sync::OnceLock;

use super::Release;
use super::tables::RELEASES;

/// It tells releases by their version alone, so it suits whatever lives under one value of `--feature-gates`.
pub(crate) struct PerRelease<T>([OnceLock<T>; RELEASES.len()]);

impl<T> PerRelease<T> {
    #[expect(clippy::indexing_slicing, reason = "there is a version only for each of the releases")]
    pub(crate) fn get_or_init(&self, release: &Release, make: impl FnOnce() -> T) -> &T {
        self.0[release.version.index()].get_or_init(make)
    }
}

impl<T> Default for PerRelease<T> {
    fn default() -> Self {
        Self([const { OnceLock::new() }; RELEASES.len()])
    }
}
