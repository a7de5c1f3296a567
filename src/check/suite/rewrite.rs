//! `--update`: writes expectations into a suite's text, and leaves every other line as it is.

use std::fs;

use super::format::{Expect, SuiteFile, read_single};
use crate::manifest::{FileError, to_yaml};
use crate::object::{Value, document};

/// The order in which people read them.
const FIELDS: [&str; 7] = ["verdict", "by", "message", "errors", "warnings", "annotations", "mutated"];

/// `updates` are by the index of their case, in order.
pub(super) fn expectations(file: &SuiteFile, updates: &[(usize, Expect)]) -> Result<(), FileError> {
    if updates.is_empty() {
        return Ok(());
    }
    let failed =
        |cause: &dyn std::fmt::Display| FileError::new(&file.path, format_args!("not updated: {cause}"));
    let text = str::from_utf8(&file.bytes).map_err(|_| failed(&"save it as UTF-8"))?;
    let mut lines: Vec<String> = text.lines().map(String::from).collect();
    let mut wanted = file.manifest.object.clone();
    for (index, expect) in updates.iter().rev() {
        let mut expect = document!(expect);
        expect.make_map().retain(|_, value| !value.is_null());
        let Some(case) = wanted["cases"].items_mut().get_mut(*index) else { continue };
        let has_expect = case.member("expect").is_some();
        let start = file.line_of(*index, if has_expect { ".expect" } else { ".name" }) - 1;
        let margin =
            lines.get(start).map_or(0, |line| line.len() - line.trim_start_matches([' ', '-']).len());
        let end = block_end(&lines, start, if has_expect { margin + 1 } else { margin });
        let opening = lines.get(start).and_then(|line| line.get(..margin)).filter(|_| has_expect);
        let block = block(&expect, opening.unwrap_or(&" ".repeat(margin)));
        lines.splice(if has_expect { start } else { end }..end, block);
        case["expect"] = expect;
    }
    let line_break = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let updated = lines.join(line_break) + line_break;
    if !read_single(&file.path, updated.as_bytes()).is_ok_and(|read| read.object == wanted) {
        return Err(failed(&"write each case with a field a line, and with no anchor in its expect"));
    }
    // The suite is whole at every moment, and a link to it stays one.
    let replace = || {
        let target = fs::canonicalize(&file.path)?;
        let copy = target.with_added_extension("updated");
        fs::write(&copy, &updated)?;
        fs::set_permissions(&copy, fs::metadata(&target)?.permissions())?;
        fs::rename(&copy, &target)
    };
    replace().map_err(|error| failed(&error))
}

/// The index after the last line, from `start` on, that is indented by at least `margin`.
fn block_end(lines: &[String], start: usize, margin: usize) -> usize {
    let is_content = |line: &str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
    let content = lines.iter().enumerate().skip(start + 1).filter(|(_, line)| is_content(line));
    let inside = content.take_while(|(_, line)| line.len() - line.trim_start().len() >= margin);
    inside.last().map_or(start, |(index, _)| index) + 1
}

fn block(expect: &Value, opening: &str) -> Vec<String> {
    let mut lines = vec![format!("{opening}expect:")];
    for (field, value) in FIELDS.into_iter().filter_map(|field| Some((field, expect.member(field)?))) {
        let yaml = to_yaml(&Value::object([(field, value.clone())]));
        lines.extend(yaml.lines().map(|line| format!("{:1$}{line}", "", opening.len() + 2)));
    }
    lines
}
