//! The tables that tools/release/run generates. The oldest release's are whole, and each later one's hold only
//! the blocks that are new or changed, and `- LINE` for each block that is gone.

use foldhash::HashMap;

use super::KubernetesVersion;

/// A generated table. docs/releases.md has the format of each.
#[derive(Clone, Copy)]
pub(in crate::api) enum Generated {
    Gates,
    Plugins,
    Deprecated,
    Layouts,
    Rbac,
    Schema,
    Served,
}

pub(super) struct Files {
    gates: &'static str,
    plugins: &'static str,
    deprecated: &'static str,
    layouts: &'static str,
    rbac: &'static str,
    schema: &'static str,
    served: &'static str,
}

macro_rules! files {
    ($release:literal) => {
        Files {
            gates: include_str!(concat!("tables/", $release, "/gates.txt")),
            plugins: include_str!(concat!("tables/", $release, "/plugins.txt")),
            served: include_str!(concat!("tables/", $release, "/served.txt")),
            deprecated: include_str!(concat!("tables/", $release, "/deprecated.txt")),
            layouts: include_str!(concat!("tables/", $release, "/layouts.txt")),
            rbac: include_str!(concat!("tables/", $release, "/rbac.txt")),
            schema: include_str!(concat!("tables/", $release, "/schema.txt")),
        }
    };
}

/// Oldest first, and without a gap.
pub(super) const RELEASES: &[Files] = &[files!("1.34"), files!("1.35"), files!("1.36"), files!("1.37")];

impl Generated {
    /// The whole table of a release. A block keeps the place that it first had.
    pub(super) fn blocks(self, version: KubernetesVersion) -> Vec<&'static str> {
        let mut blocks: Vec<Option<&str>> = Vec::new();
        let mut places = HashMap::default();
        for block in self.changes(version) {
            let head = block.lines().next().unwrap_or_default();
            let (head, content) = match head.strip_prefix("- ") {
                Some(removed) => (removed, None),
                None => (head, Some(block)),
            };
            let place = *places.entry(head).or_insert(blocks.len());
            match blocks.get_mut(place) {
                Some(earlier) => *earlier = content,
                None => blocks.push(content),
            }
        }
        blocks.into_iter().flatten().collect()
    }

    /// The blocks of each file up to a release's, as they are written.
    pub(super) fn changes(self, version: KubernetesVersion) -> impl Iterator<Item = &'static str> {
        let files = RELEASES.iter().take(version.index() + 1).map(move |files| match self {
            Self::Gates => files.gates,
            Self::Plugins => files.plugins,
            Self::Served => files.served,
            Self::Deprecated => files.deprecated,
            Self::Layouts => files.layouts,
            Self::Rbac => files.rbac,
            Self::Schema => files.schema,
        });
        files.flat_map(split_blocks).filter(|block| !block.starts_with('#'))
    }
}

fn split_blocks(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut ends = text.match_indices('\n').map(|(end, _)| end);
        let end = ends.find(|end| text.as_bytes().get(end + 1) != Some(&b' '))?;
        let (block, rest) = text.split_at(end + 1);
        text = rest;
        Some(block.trim_end())
    })
}
