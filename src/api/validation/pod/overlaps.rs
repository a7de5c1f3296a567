//! Warns of files of one volume that have the same path, or of which one is the other's directory.

use std::fmt::{self, Display};

use super::projected::CERTIFICATE_PATHS;
use crate::api::validation::Field;
use crate::object::{Value, quote};

/// A file is compared with no more earlier ones than this.
const MAX_COMPARED: usize = 100;

/// Where files come from, such as `ConfigMap "settings"`.
#[derive(Clone, Copy)]
struct Origin<'v>(&'static str, Option<&'v str>);

impl Display for Origin<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.0)?;
        self.1.iter().try_for_each(|name| write!(out, " {}", quote(name)))
    }
}

/// A path, with its origin if the volume has several.
struct File<'v>(&'v str, Option<Origin<'v>>);

impl Display for File<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        quote(self.0).fmt(out)?;
        self.1.iter().try_for_each(|origin| write!(out, " ({origin})"))
    }
}

pub(super) fn warn(volume: &Field) {
    let name = fmt::from_fn(|out| quote(volume["name"].text()).fmt(out));
    let mut files = Vec::new();
    let origin = if let Some((origin, source)) = keyed_source(volume, "secretName") {
        files.extend(source["items"].items().iter().map(|item| File(item["path"].text(), None)));
        origin
    } else {
        for source in volume["projected"]["sources"].items() {
            if source.members().next().is_none() {
                volume.warn_in_full(&format_args!("volume {name} (Projected) has no sources provided"));
            }
            add_projected(source, &mut files);
        }
        Origin("Projected", None)
    };
    files.iter_mut().for_each(|file| file.0 = file.0.trim_end_matches('/'));
    for (index, file) in files.iter().enumerate() {
        for earlier in files.iter().take(index.min(MAX_COMPARED)).filter(|earlier| overlap(earlier.0, file.0))
        {
            volume.warn_in_full(&format_args!(
                "volume {name} ({origin}): overlapping paths: {file} with {earlier}"
            ));
        }
    }
}

#[inline]
fn keyed_source<'v>(holder: &'v Value, secret_name: &str) -> Option<(Origin<'v>, &'v Value)> {
    let kinds = [
        ("configMap", "ConfigMap", "name"),
        ("secret", "Secret", secret_name),
        ("downwardAPI", "DownwardAPI", ""),
    ];
    kinds.into_iter().find_map(|(member, kind, name)| {
        let source = holder.member(member)?;
        Some((Origin(kind, source[name].as_str()), source))
    })
}

fn add_projected<'v>(source: &'v Value, files: &mut Vec<File<'v>>) {
    let mut add = |path: &'v Value, origin| files.extend(path.as_str().map(|path| File(path, Some(origin))));
    if let Some((origin, source)) = keyed_source(source, "name") {
        source["items"].items().iter().for_each(|item| add(&item["path"], origin));
    }
    add(&source["serviceAccountToken"]["path"], Origin("ServiceAccountToken", None));
    let bundle = &source["clusterTrustBundle"];
    add(
        &bundle["path"],
        Origin("ClusterTrustBundle", bundle["name"].as_str().or(bundle["signerName"].as_str())),
    );
    let parts = ["PodCertificate credential bundle", "PodCertificate key", "PodCertificate chain"];
    for (path, part) in CERTIFICATE_PATHS.into_iter().zip(parts) {
        add(&source["podCertificate"][path], Origin(part, None));
    }
}

fn overlap(a: &str, b: &str) -> bool {
    let holds =
        |outer: &str, inner: &str| inner.strip_prefix(outer).is_some_and(|rest| rest.starts_with('/'));
    !a.is_empty() && !b.is_empty() && (a == b || holds(a, b) || holds(b, a))
}
