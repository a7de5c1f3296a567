//! Shows a change field by field, with values in YAML.

use std::fmt::Write;
use std::io;

use anstyle::Style;

use super::page::{GREEN, Page, RED};
use crate::manifest::to_yaml;
use crate::object::patch::{Operation, diff};
use crate::object::{Value, quote};

pub(in crate::check) fn write(
    page: &mut Page,
    depth: usize,
    before: &Value,
    after: &Value,
) -> io::Result<()> {
    // Each path counts list items as the operations before it leave them.
    let mut document = before.clone();
    for operation in diff(before, after) {
        let (pointer, new, removes) = match operation {
            Operation::Add { path, value } => (path, Some(value), false),
            Operation::Replace { path, value } => (path, Some(value), true),
            Operation::Remove { path } => (path, None, true),
        };
        let keys: Vec<_> =
            pointer.split('/').skip(1).map(|key| key.replace("~1", "/").replace("~0", "~")).collect();
        let mut path = String::new();
        if let Some(old) = exchange(&mut document, &keys, new.clone(), removes, &mut path) {
            write_field(page, depth, (RED, '-'), &path, &old)?;
        }
        new.iter().try_for_each(|new| write_field(page, depth, (GREEN, '+'), &path, new))?;
    }
    Ok(())
}

/// Takes out the value at `keys`, puts in another, or both. It spells the keys in `path` as Kubernetes does.
fn exchange(
    at: &mut Value,
    keys: &[String],
    new: Option<Value>,
    removes: bool,
    path: &mut String,
) -> Option<Value> {
    let (key, deeper) = keys.split_first()?;
    if let Value::List(items) = at {
        let index = key.parse().ok().filter(|index| *index <= items.len())?;
        _ = write!(path, "[{index}]");
        if !deeper.is_empty() {
            return exchange(items.make_mut().get_mut(index)?, deeper, new, removes, path);
        }
        let old = (removes && index < items.len()).then(|| items.remove(index));
        if let Some(new) = new {
            items.insert(index, new);
        }
        return old;
    }
    _ = match path.as_str() {
        _ if !key.chars().all(|it| it.is_alphanumeric() || it == '-' || it == '_') => {
            write!(path, "[{}]", quote(key))
        }
        "" => write!(path, "{key}"),
        _ => write!(path, ".{key}"),
    };
    match new {
        _ if !deeper.is_empty() => exchange(at.member_mut(key)?, deeper, new, removes, path),
        Some(new) => at.make_map().insert(key.as_str(), new),
        None => at.remove(key),
    }
}

fn write_field(
    page: &mut Page,
    depth: usize,
    (style, sign): (Style, char),
    path: &str,
    value: &Value,
) -> io::Result<()> {
    let yaml = to_yaml(value);
    if value.items().is_empty() && value.members().next().is_none() {
        return page.line(depth, &[(style, &format_args!("{sign} {path}: {}", yaml.trim_end()))]);
    }
    page.line(depth, &[(style, &format_args!("{sign} {path}:"))])?;
    yaml.lines().try_for_each(|line| page.line(depth, &[(style, &format_args!("{sign}   {line}"))]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::object::document;

    #[test]
    fn a_removed_item_is_shown_even_after_others_have_moved() {
        let before = document!({"list": ["a", "b", "c", "d", "e"], "map": {"a/b": 1, "gone": true}});
        let after = document!({"list": ["b", "d"], "map": {"a/b": 2, "new": {"x": "y"}}});
        let mut out = Vec::new();
        write(&mut Page::new(&mut out, false), 0, &before, &after).unwrap();
        let expected = [
            "- list[0]: a",
            "- list[1]: c",
            "- list[2]: e",
            "- map[\"a/b\"]: 1",
            "+ map[\"a/b\"]: 2",
            "- map.gone: true",
            "+ map.new:",
            "+   x: \"y\"",
        ];
        assert_eq!(String::from_utf8(out).unwrap().lines().collect::<Vec<_>>(), expected);
    }
}
