//! Builds documents from YAML's events. An alias shares its anchor's data, and is charged as if it were a copy.

use std::collections::HashMap;

use libyaml_safer::{EventData, ScalarStyle};
use smol_str::ToSmolStr;

use super::events::Events;
use super::{Document, ManifestError, Section, noun, scalar};
use crate::object::{MAX_DEPTH, MAX_OBJECT_BYTES, Map, Text, Value};

/// A finished value, with what it would take to write out.
#[derive(Clone)]
struct Node {
    value: Value,
    bytes: usize,
    height: usize,
}

impl Node {
    fn container() -> Self {
        Self { value: Value::Null, bytes: 2, height: 1 }
    }

    fn contain(&mut self, child: &Self) {
        self.bytes = self.bytes.saturating_add(child.bytes);
        self.height = self.height.max(child.height + 1);
    }
}

struct Member {
    key: Text,
    value: Value,
    /// Where the key is written. One that `<<` brought in has no line, and may repeat.
    line: Option<usize>,
}

struct Reader<'a> {
    events: Events<'a>,
    anchors: HashMap<String, Node>,
    alias_bytes: &'a mut usize,
    /// The children of every open container, so that each is allocated once.
    items: Vec<Value>,
    members: Vec<Member>,
    in_items: bool,
    item_lines: Vec<usize>,
    warnings: Vec<ManifestError>,
}

/// The first document that is not empty. What follows it is not read.
pub(super) fn first(section: Section, alias_bytes: &mut usize) -> Result<Option<Document>, ManifestError> {
    let mut reader = Reader::new(section, alias_bytes)?;
    reader.events.keeps_open_end = true;
    reader.document()
}

/// The same, with a warning if more follows, which kubectl passes over.
pub(super) fn only(section: Section, alias_bytes: &mut usize) -> Result<Option<Document>, ManifestError> {
    let mut reader = Reader::new(section, alias_bytes)?;
    let Some(mut document) = reader.document()? else { return Ok(None) };
    let ignored_from = match reader.document() {
        Ok(next) => next.map(|next| next.line),
        Err(error) => Some(error.line),
    };
    if let Some(line) = ignored_from {
        let cause = "the document has ended, and kubectl ignores all from here to the next ---";
        document.warnings.push(ManifestError::new(line, cause));
    }
    Ok(Some(document))
}

/// Every document that is not empty.
pub(super) fn all(section: Section, alias_bytes: &mut usize) -> Result<Vec<Document>, ManifestError> {
    let mut reader = Reader::new(section, alias_bytes)?;
    std::iter::from_fn(|| reader.document().transpose()).collect()
}

pub(super) fn check_depth(depth: usize, line: usize) -> Result<(), ManifestError> {
    if depth > MAX_DEPTH {
        return Err(ManifestError::new(line, format!("nested deeper than {MAX_DEPTH} levels")));
    }
    Ok(())
}

impl<'a> Reader<'a> {
    fn new(section: Section<'a>, alias_bytes: &'a mut usize) -> Result<Self, ManifestError> {
        Ok(Self {
            events: Events::new(section)?,
            anchors: HashMap::new(),
            alias_bytes,
            items: Vec::new(),
            members: Vec::new(),
            in_items: false,
            item_lines: Vec::new(),
            warnings: Vec::new(),
        })
    }

    /// Nothing is to be asked for after an error or after the end.
    fn document(&mut self) -> Result<Option<Document>, ManifestError> {
        let mut latest = None;
        loop {
            match self.events.next()? {
                EventData::StreamEnd => return Ok(None),
                EventData::StreamStart { .. } | EventData::DocumentStart { .. } => self.anchors.clear(),
                EventData::DocumentEnd { .. } if latest.is_some() => return Ok(latest),
                EventData::DocumentEnd { .. } => {}
                root => {
                    let line = self.events.line;
                    let value = self.node(root, 0)?.value;
                    if !value.is_null() {
                        let item_lines = std::mem::take(&mut self.item_lines);
                        let warnings = std::mem::take(&mut self.warnings);
                        latest = Some(Document { value, line, item_lines, warnings });
                    }
                }
            }
        }
    }

    fn error(&self, cause: impl Into<String>) -> ManifestError {
        ManifestError::new(self.events.line, cause)
    }

    /// Reads the value that starts with `event`, inside `depth` containers.
    fn node(&mut self, event: EventData, depth: usize) -> Result<Node, ManifestError> {
        let (anchor, node) = match event {
            EventData::Scalar { anchor, tag, value, style, .. } => (anchor, self.scalar(&value, style, tag)?),
            EventData::SequenceStart { anchor, .. } => (anchor, self.sequence(depth + 1)?),
            EventData::MappingStart { anchor, .. } => (anchor, self.mapping(depth + 1)?),
            EventData::Alias { anchor } => return self.alias(&anchor, depth),
            _ => return Err(self.error("expected a value")),
        };
        if let Some(anchor) = anchor {
            self.anchors.insert(anchor, node.clone());
        }
        Ok(node)
    }

    fn scalar(&self, text: &str, style: ScalarStyle, tag: Option<String>) -> Result<Node, ManifestError> {
        let value = match tag.as_deref().map(|tag| tag.strip_prefix("tag:yaml.org,2002:")) {
            None if style == ScalarStyle::Plain => scalar::plain(text),
            Some(Some(tag)) => scalar::tagged(tag, text).map_err(|cause| self.error(cause))?,
            _ => text.into(),
        };
        if matches!(value, Value::Float(number) if !number.is_finite()) {
            return Err(self.error("JSON has no .inf or .nan: put quotes around it for a string"));
        }
        Ok(Node { value, bytes: text.len() + 2, height: 0 })
    }

    fn alias(&mut self, anchor: &str, depth: usize) -> Result<Node, ManifestError> {
        let node = self.anchors.get(anchor);
        let node =
            node.ok_or_else(|| self.error("an alias must come after the whole value of its anchor"))?;
        check_depth(depth + node.height, self.events.line)?;
        let left = self.alias_bytes.checked_sub(node.bytes).filter(|_| node.bytes <= MAX_OBJECT_BYTES);
        *self.alias_bytes = left.ok_or_else(|| self.error("aliases expand to too much data"))?;
        Ok(node.clone())
    }

    fn sequence(&mut self, depth: usize) -> Result<Node, ManifestError> {
        check_depth(depth, self.events.line)?;
        let start = self.items.len();
        let mut node = Node::container();
        loop {
            let event = self.events.next()?;
            if matches!(event, EventData::SequenceEnd) {
                return Ok(Node { value: Value::List(self.items.drain(start..).collect()), ..node });
            }
            if depth == 2 && self.in_items {
                self.item_lines.push(self.events.line);
            }
            let item = self.node(event, depth)?;
            node.contain(&item);
            self.items.push(item.value);
        }
    }

    fn mapping(&mut self, depth: usize) -> Result<Node, ManifestError> {
        check_depth(depth, self.events.line)?;
        let start = self.members.len();
        let mut node = Node::container();
        loop {
            let event = self.events.next()?;
            if matches!(event, EventData::MappingEnd) {
                return Ok(Node { value: self.close_mapping(start).into(), ..node });
            }
            let line = self.events.line;
            let merges =
                matches!(&event, EventData::Scalar { value, plain_implicit: true, .. } if value == "<<");
            let key = self.node(event, depth)?;
            node.contain(&key);
            let key = key_text(key.value).map_err(|cause| ManifestError::new(line, cause))?;
            if depth == 1 {
                self.in_items = key == "items";
            }
            let event = self.events.next()?;
            let child = self.node(event, depth)?;
            node.contain(&child);
            if merges {
                self.merge(&child.value).map_err(|cause| ManifestError::new(line, cause))?;
            } else {
                self.members.push(Member { key, value: child.value, line: Some(line) });
            }
        }
    }

    /// Of several maps, the first wins.
    fn merge(&mut self, sources: &Value) -> Result<(), &'static str> {
        let sources = if let Value::List(maps) = sources { maps } else { std::slice::from_ref(sources) };
        for source in sources.iter().rev() {
            let members = source.as_map().ok_or("<< takes a map or a list of maps")?.iter();
            self.members.extend(members.map(|(key, value)| Member {
                key: key.clone(),
                value: value.clone(),
                line: None,
            }));
        }
        Ok(())
    }

    /// The last member with a key wins, so that `<<` overrides the keys above it, as in kubectl.
    fn close_mapping(&mut self, start: usize) -> Map {
        let members = self.members.get_mut(start..).unwrap_or_default();
        members.sort_by(|a, b| a.key.cmp(&b.key));
        for same in members.chunk_by(|a, b| a.key == b.key) {
            let mut written = same.iter().filter_map(|member| Some((&member.key, member.line?)));
            if let (Some((key, first)), Some((_, last))) = (written.next(), written.next_back()) {
                let cause = format!("duplicate key {key:?}, which overrides the one on line {first}");
                self.warnings.push(ManifestError::new(last, cause));
            }
        }
        self.members.drain(start..).map(|member| (member.key, member.value)).collect()
    }
}

fn key_text(key: Value) -> Result<Text, String> {
    match key {
        Value::String(text) => Ok(text),
        Value::Bool(key) => Ok(key.to_smolstr()),
        Value::Int(key) => Ok(key.to_smolstr()),
        Value::Uint(key) => Ok(key.to_smolstr()),
        Value::Float(key) => Ok((key as f32).to_smolstr()),
        Value::Map(_) => Err("a key cannot be a map: is this a template that was not rendered?".into()),
        other => Err(format!("a key cannot be a {}", noun(&other))),
    }
}
