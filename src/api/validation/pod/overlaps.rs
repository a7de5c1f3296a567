//! Warns of files of one volume that have the same path, or of which one is the other's directory.

use std::fmt::{self, Display};

use super::projected::CERTIFICATE_PATHS;
use crate::api::validation::Field;
use crate::object::{Value, quote};

/// A file is compared with no more earlier ones than this.
const MAX_COMPARED: usize = 100;

/// The sources of files, by their member, and as warnings name them.
const KINDS: &[(&str, &str)] = &[
    ("configMap", "ConfigMap"),
    ("secret", "Secret"),
    ("downwardAPI", "DownwardAPI"),
    ("projected", "Projected"),
    ("serviceAccountToken", "ServiceAccountToken"),
    ("clusterTrustBundle", "ClusterTrustBundle"),
    ("credentialBundlePath", "PodCertificate credential bundle"),
    ("keyPath", "PodCertificate key"),
    ("certificateChainPath", "PodCertificate chain"),
];

/// Where files come from: a member and its value. It shows as `ConfigMap "settings"`.
#[derive(Clone, Copy)]
struct Origin<'v>(&'v str, &'v Value);

impl Display for Origin<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self(member, source) = self;
        out.write_str(KINDS.iter().find(|(known, _)| known == member).map_or(member, |(_, kind)| kind))?;
        let name = ["name", "secretName", "signerName"].into_iter().find_map(|name| source[name].as_str());
        name.iter().try_for_each(|name| write!(out, " {}", quote(name)))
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

/// For a volume's `configMap`, `secret` or `downwardAPI`.
pub(super) fn warn_of_items(source: &Field) {
    let mut files = Vec::new();
    source["items"].items().iter().for_each(|item| add(&mut files, &item["path"], None));
    compare(source, &files);
}

/// For a volume's `projected`.
pub(super) fn warn_of_projections(projected: &Field) {
    let mut files = Vec::new();
    for projection in projected["sources"].items() {
        if projection.members().next().is_none() {
            warn(projected, &" has no sources provided");
        }
        for (kind, source) in projection.members() {
            let origin = Some(Origin(kind, source));
            source["items"].items().iter().for_each(|item| add(&mut files, &item["path"], origin));
            add(&mut files, &source["path"], origin);
            if kind == "podCertificate" {
                add_certificate(&mut files, source);
            }
        }
    }
    compare(projected, &files);
}

#[cold]
fn add_certificate<'v>(files: &mut Vec<File<'v>>, source: &'v Value) {
    for path in CERTIFICATE_PATHS {
        add(files, &source[path], Some(Origin(path, &Value::Null)));
    }
}

#[inline(never)]
fn add<'v>(files: &mut Vec<File<'v>>, path: &'v Value, origin: Option<Origin<'v>>) {
    if !path.is_null() {
        files.push(File(path.text().trim_end_matches('/'), origin));
    }
}

#[inline(never)]
fn compare(source: &Field, files: &[File]) {
    for (index, file) in files.iter().enumerate() {
        for earlier in files.iter().take(index.min(MAX_COMPARED)).filter(|earlier| overlap(earlier.0, file.0))
        {
            warn(source, &format_args!(": overlapping paths: {file} with {earlier}"));
        }
    }
}

#[cold]
fn warn(source: &Field, text: &dyn Display) {
    let (volume, origin) = (source.parent(), Origin(source.step_name(), source.value));
    volume.warn_in_full(&format_args!("volume {} ({origin}){text}", quote(volume["name"].text())));
}

fn overlap(a: &str, b: &str) -> bool {
    let (outer, inner) = if a.len() < b.len() { (a, b) } else { (b, a) };
    !outer.is_empty()
        && matches!(inner.as_bytes().get(outer.len()), None | Some(b'/'))
        && inner.starts_with(outer)
}
