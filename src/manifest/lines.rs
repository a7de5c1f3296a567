//! Finds the line on which a field is written. A document is read again for that, once, and only if asked.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use libyaml_safer::EventData;

use super::Section;
use super::events::Events;
use crate::object::MAX_DEPTH;

/// The lines of one object's fields.
#[derive(Clone, Debug, Default)]
pub(crate) struct FieldLines {
    document: Arc<Written>,
    /// The way to the object in its document, such as `items[3]`.
    prefix: String,
}

#[derive(Debug, Default)]
struct Written {
    text: String,
    line: usize,
    outline: OnceLock<Option<Outline>>,
}

/// A value's line, and its members by key or its items by index.
#[derive(Debug)]
struct Outline {
    line: usize,
    children: HashMap<String, Outline>,
}

impl FieldLines {
    pub(super) fn new(section: Section) -> Self {
        let document = Written { text: section.text.into(), line: section.line, outline: OnceLock::new() };
        Self { document: Arc::new(document), prefix: String::new() }
    }

    pub(super) fn of_item(&self, index: usize) -> Self {
        Self { document: self.document.clone(), prefix: format!("{}items[{index}].", self.prefix) }
    }

    /// The comments above the document, without their `#`.
    pub(crate) fn comments(&self) -> impl Iterator<Item = &str> {
        let lines = self.document.text.lines().filter(|line| !line.trim().is_empty());
        lines.map_while(|line| line.strip_prefix('#')).map(str::trim)
    }

    /// The line of a field such as `spec.containers[0].image`, or of the nearest thing around it that is written.
    pub(crate) fn line_of(&self, path: &str) -> Option<usize> {
        let Written { text, line, outline } = &*self.document;
        let mut outline = outline.get_or_init(|| Outline::of(Section { text, line: *line })).as_ref()?;
        let path = format!("{}{path}", self.prefix);
        let mut rest = path.as_str();
        while let Some((child, after)) = outline.enter(rest) {
            outline = child;
            rest = after;
        }
        Some(outline.line)
    }
}

impl Outline {
    fn of(section: Section) -> Option<Self> {
        let mut events = Events::new(section).ok()?;
        loop {
            match events.next().ok()? {
                EventData::StreamStart { .. } | EventData::DocumentStart { .. } => {}
                root @ EventData::MappingStart { .. } => return Self::read(&mut events, &root, 0),
                _ => return None,
            }
        }
    }

    fn read(events: &mut Events, start: &EventData, depth: usize) -> Option<Self> {
        let mut outline = Self { line: events.line, children: HashMap::new() };
        let is_map = match start {
            _ if depth > MAX_DEPTH => return None,
            EventData::MappingStart { .. } => true,
            EventData::SequenceStart { .. } => false,
            _ => return Some(outline),
        };
        loop {
            let event = events.next().ok()?;
            let line = events.line;
            let (key, event) = match event {
                EventData::MappingEnd | EventData::SequenceEnd => return Some(outline),
                item if !is_map => (outline.children.len().to_string(), item),
                EventData::Scalar { value, .. } | EventData::Alias { anchor: value } => {
                    (value, events.next().ok()?)
                }
                _ => return None,
            };
            outline.children.insert(key, Self { line, ..Self::read(events, &event, depth + 1)? });
        }
    }

    /// The child that a path starts with, and the rest of the path. A key may hold dots.
    fn enter<'a>(&self, path: &'a str) -> Option<(&Self, &'a str)> {
        if let Some(bracketed) = path.strip_prefix('[') {
            let (key, rest) = bracketed.split_once(']')?;
            return Some((self.children.get(key)?, rest));
        }
        let path = path.strip_prefix('.').unwrap_or(path);
        let ends = path.match_indices(['.', '[']).map(|(end, _)| end).chain([path.len()]);
        ends.map(|end| path.split_at(end)).find_map(|(key, rest)| Some((self.children.get(key)?, rest)))
    }
}
