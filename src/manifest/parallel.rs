//! Reads a long stream of YAML documents on all cores.

use rayon::prelude::*;

use super::{ALIAS_GROWTH, Extent, Manifest, flatten, yaml};

pub(super) const PIECE_BYTES: usize = 64 * 1024;

/// The objects, unless the text is one piece or has a fault. A reading from the start then finds the first.
pub(super) fn read(text: &str) -> Option<Vec<Manifest>> {
    let pieces = pieces(text);
    if pieces.len() < 2 {
        return None;
    }
    let read: Option<Vec<_>> =
        pieces.into_par_iter().map(|(lines_above, piece)| read_piece(lines_above, piece)).collect();
    Some(read?.into_iter().flatten().collect())
}

/// Whole documents, each run of them with the number of lines above it.
fn pieces(text: &str) -> Vec<(usize, &str)> {
    let (mut pieces, mut rest, mut lines_above) = (Vec::new(), text, 0);
    while !rest.is_empty() {
        // No value may hold such a line, so it starts a document wherever it stands.
        let starts_document = |at: &usize| matches!(rest.as_bytes().get(at + 3), Some(b'\n' | b'\r' | b' '));
        let mut markers = rest.match_indices("\n---").map(|(at, _)| at + 1).filter(starts_document);
        let (piece, after) = rest.split_at(markers.find(|at| *at >= PIECE_BYTES).unwrap_or(rest.len()));
        pieces.push((lines_above, piece));
        lines_above += piece.matches('\n').count();
        lines_above += piece.split('\r').skip(1).filter(|after| !after.starts_with('\n')).count();
        rest = after;
    }
    pieces
}

fn read_piece(lines_above: usize, piece: &str) -> Option<Vec<Manifest>> {
    let extent = Extent { documents: usize::MAX, alias_bytes: piece.len().saturating_mul(ALIAS_GROWTH) };
    let mut manifests = Vec::new();
    let mut keep = |found: Manifest| manifests.push(Manifest { line: lines_above + found.line, ..found });
    yaml::documents(piece, extent).try_for_each(|document| flatten(document?, &mut keep)).ok()?;
    Some(manifests)
}
