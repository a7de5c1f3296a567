//! Cuts a YAML file at its `---` lines, which kubectl does before it parses anything.

use super::{ManifestError, Section};

/// Whose rules a file is read by.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    /// Nothing but a comment may follow `---`, and a section holds one document.
    Kubectl,
    /// Also the rest of what YAML allows between documents: directives, `...`, and content after `---`.
    Yaml,
}

pub(super) fn split(whole: Section, dialect: Dialect) -> Result<Vec<Section>, ManifestError> {
    let mut sections = Vec::new();
    let mut add = |range, line| {
        let text: &str = whole.text.get(range).unwrap_or_default();
        // Files that were joined with `cat` each bring their byte-order mark.
        sections.push(Section { text: text.trim_start_matches('\u{feff}'), line });
    };
    let mut start = 0;
    let mut start_line = whole.line;
    let mut offset = 0;
    let mut follows_directive = false;
    for (line, text) in (whole.line..).zip(whole.text.split_inclusive('\n')) {
        let is_bare = |rest: &str| rest.trim().is_empty() || rest.trim().starts_with('#');
        let separates = match (text.split_at_checked(3), dialect) {
            (Some(("---", rest)), Dialect::Kubectl) if !is_bare(rest) => {
                return Err(ManifestError::new(line, "kubectl takes nothing but a comment after ---"));
            }
            (Some(("---", rest)), _) => is_bare(rest) && !follows_directive,
            (Some(("...", rest)), Dialect::Yaml) => rest.trim().is_empty(),
            _ => false,
        };
        if separates {
            add(start..offset, start_line);
            start = offset + text.len();
            start_line = line + 1;
        }
        offset += text.len();
        follows_directive = dialect == Dialect::Yaml && text.starts_with('%');
    }
    add(start..offset, start_line);
    Ok(sections)
}
