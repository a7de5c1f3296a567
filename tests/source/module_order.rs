//! A module uses only those above it in the table of docs/architecture.md.

use std::collections::BTreeSet;
use std::path::Path;

use regex::Regex;

fn documented_order() -> Vec<&'static str> {
    let row = Regex::new(r"(?m)^\| (\w+)(/|\.rs) \|").unwrap();
    let rows = row.captures_iter(include_str!("../../docs/architecture.md"));
    rows.map(|row| row.get(1).unwrap().as_str()).collect()
}

/// The names directly below the crate's root that a file's paths lead to.
fn used_by(file: &Path, text: &str) -> BTreeSet<String> {
    let depth = file.iter().count() - usize::from(file.ends_with("mod.rs"));
    let root = format!(r"(?:\bcrate::|(?:super::){{{depth}}})(?:(\w+)|\{{([^;]*)\}};)");
    let (root, first_name) = (Regex::new(&root).unwrap(), Regex::new(r"(?:^|,)\s*(\w+)").unwrap());
    let mut used = BTreeSet::new();
    for path in root.captures_iter(text) {
        let names = path.get(1).or(path.get(2)).unwrap().as_str();
        used.extend(first_name.captures_iter(names).map(|name| name[1].to_owned()));
    }
    used
}

#[test]
fn a_module_uses_only_those_above_it() {
    let order = documented_order();
    let mut faults = Vec::new();
    for (file, text) in crate::code("") {
        let stem = file.with_extension("");
        let module = stem.iter().next().unwrap().to_str().unwrap();
        if ["lib", "main"].contains(&module) {
            continue;
        }
        let Some(rank) = order.iter().position(|known| *known == module) else {
            faults.push(format!("docs/architecture.md lacks {module}"));
            continue;
        };
        for used in used_by(&file, &text) {
            if !order.iter().take(rank + 1).any(|allowed| *allowed == used) {
                faults.push(format!("{} uses {used}", file.display()));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn every_spelling_of_a_path_is_seen() {
    let text =
        "use crate::a::B; use crate::{c, d::E}; crate::f::g(); use super::super::h; use super::sibling;";
    assert_eq!(Vec::from_iter(used_by(Path::new("x/y.rs"), text)), ["a", "c", "d", "f", "h"]);
    assert_eq!(Vec::from_iter(used_by(Path::new("x/mod.rs"), "use super::i;")), ["i"]);
}
