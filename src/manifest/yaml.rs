//! Builds documents from YAML's events. An alias shares its anchor's data, and is charged as if it were a copy.

use std::collections::HashMap;

use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle, StrInput, Tag, options};
use smol_str::ToSmolStr;

use super::{Document, Extent, ManifestError, noun, scalar};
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
    parser: Parser<'a, StrInput<'a>>,
    /// The line of the latest event.
    line: usize,
    anchors: HashMap<usize, Node>,
    alias_bytes: usize,
    /// The children of every open container, so that each is allocated once.
    items: Vec<Value>,
    members: Vec<Member>,
    in_items: bool,
    item_lines: Vec<usize>,
}

/// Reads a document at a time. Nothing after an error is to be asked for.
pub(super) fn documents(text: &str, extent: Extent) -> impl Iterator<Item = Result<Document, ManifestError>> {
    let options = options! {
        emit_comments: false,
        flow_nesting_limit: MAX_DEPTH + 1,
        block_nesting_limit: MAX_DEPTH + 1,
    };
    let mut reader = Reader {
        parser: Parser::new_from_str_with_options(text, options),
        line: 1,
        anchors: HashMap::new(),
        alias_bytes: extent.alias_bytes,
        items: Vec::new(),
        members: Vec::new(),
        in_items: false,
        item_lines: Vec::new(),
    };
    std::iter::from_fn(move || reader.document().transpose()).take(extent.documents)
}

impl<'a> Reader<'a> {
    fn document(&mut self) -> Result<Option<Document>, ManifestError> {
        let mut latest = None;
        loop {
            match self.event()? {
                Event::StreamEnd => return Ok(None),
                Event::StreamStart | Event::DocumentStart(..) => self.anchors.clear(),
                Event::DocumentEnd if latest.is_some() => return Ok(latest),
                Event::DocumentEnd => {}
                root => {
                    let line = self.line;
                    let value = self.node(root, 0)?.value;
                    let item_lines = std::mem::take(&mut self.item_lines);
                    latest = (!value.is_null()).then_some(Document { value, line, item_lines });
                }
            }
        }
    }

    fn error(&self, cause: impl Into<String>) -> ManifestError {
        ManifestError::new(self.line, cause)
    }

    fn event(&mut self) -> Result<Event<'a>, ManifestError> {
        let Some(next) = self.parser.next_event() else { return Ok(Event::StreamEnd) };
        let (event, span) = next.map_err(|error| ManifestError::new(error.marker().line(), error.info()))?;
        self.line = span.start.line();
        Ok(event)
    }

    fn check_depth(&self, depth: usize) -> Result<(), ManifestError> {
        if depth > MAX_DEPTH {
            Err(self.error(format!("nested deeper than {MAX_DEPTH} levels")))
        } else {
            Ok(())
        }
    }

    /// Reads the value that starts with `event`, inside `depth` containers.
    fn node(&mut self, event: Event<'a>, depth: usize) -> Result<Node, ManifestError> {
        let (anchor, node) = match event {
            Event::Scalar(text, style, anchor, tag) => (anchor, self.scalar(&text, style, tag.as_deref())?),
            Event::SequenceStart(_, anchor, _) => (anchor, self.sequence(depth + 1)?),
            Event::MappingStart(_, anchor, _) => (anchor, self.mapping(depth + 1)?),
            Event::Alias(anchor) => return self.alias(anchor, depth),
            _ => return Err(self.error("expected a value")),
        };
        if anchor != 0 {
            self.anchors.insert(anchor, node.clone());
        }
        Ok(node)
    }

    fn scalar(&self, text: &str, style: ScalarStyle, tag: Option<&Tag>) -> Result<Node, ManifestError> {
        let value = match (tag.map(Tag::parts), style) {
            (None, ScalarStyle::Plain) => scalar::plain(text),
            (Some(("tag:yaml.org,2002:", tag)), _) => {
                scalar::tagged(tag, text).map_err(|cause| self.error(cause))?
            }
            _ => text.into(),
        };
        if matches!(value, Value::Float(number) if !number.is_finite()) {
            return Err(self.error("JSON has no .inf or .nan: put quotes around it for a string"));
        }
        Ok(Node { value, bytes: text.len() + 2, height: 0 })
    }

    fn alias(&mut self, anchor: usize, depth: usize) -> Result<Node, ManifestError> {
        let node =
            self.anchors.get(&anchor).ok_or_else(|| self.error("an alias lies inside its own anchor"))?;
        self.check_depth(depth + node.height)?;
        let left = self.alias_bytes.checked_sub(node.bytes).filter(|_| node.bytes <= MAX_OBJECT_BYTES);
        self.alias_bytes = left.ok_or_else(|| self.error("aliases expand to too much data"))?;
        Ok(node.clone())
    }

    fn sequence(&mut self, depth: usize) -> Result<Node, ManifestError> {
        self.check_depth(depth)?;
        let (start, mut node) = (self.items.len(), Node::container());
        loop {
            let event = self.event()?;
            if event == Event::SequenceEnd {
                return Ok(Node { value: Value::List(self.items.drain(start..).collect()), ..node });
            }
            if depth == 2 && self.in_items {
                self.item_lines.push(self.line);
            }
            let item = self.node(event, depth)?;
            node.contain(&item);
            self.items.push(item.value);
        }
    }

    fn mapping(&mut self, depth: usize) -> Result<Node, ManifestError> {
        self.check_depth(depth)?;
        let (start, mut node) = (self.members.len(), Node::container());
        loop {
            let event = self.event()?;
            if event == Event::MappingEnd {
                return Ok(Node { value: self.close_mapping(start)?.into(), ..node });
            }
            let (line, merges) = (self.line, event.scalar() == Some(("<<", ScalarStyle::Plain)));
            let key = self.node(event, depth)?;
            node.contain(&key);
            let key = key_text(key.value).map_err(|cause| ManifestError::new(line, cause))?;
            if depth == 1 {
                self.in_items = key == "items";
            }
            let event = self.event()?;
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
    fn close_mapping(&mut self, start: usize) -> Result<Map, ManifestError> {
        let members = self.members.get_mut(start..).unwrap_or_default();
        members.sort_by(|a, b| a.key.cmp(&b.key));
        for same in members.chunk_by(|a, b| a.key == b.key) {
            if let Some((key, line)) =
                same.iter().filter_map(|member| Some((&member.key, member.line?))).nth(1)
            {
                return Err(ManifestError::new(line, format!("duplicate key {key:?}")));
            }
        }
        Ok(self.members.drain(start..).map(|member| (member.key, member.value)).collect())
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
