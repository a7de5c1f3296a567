//! List, map and object literals.

use super::Evaluation;
use crate::cel::fault::Fault;
use crate::cel::library::cost::{NEW_LIST, NEW_MAP, NEW_STRUCT};
use crate::cel::node::{Entry, Node};
use crate::cel::value::{Dict, Key, ListBuilder, Outcome, Val};
use crate::object::Text;

impl<'a> Evaluation<'a> {
    /// The value of an entry, unless it is optional and has none.
    fn entry<K>(&mut self, entry: &'a Entry<K>) -> Result<Option<Val<'a>>, Fault> {
        let value = self.eval(&entry.value)?;
        if !entry.optional {
            return Ok(Some(value));
        }
        match value.as_optional() {
            Some(inner) => Ok(inner.cloned()),
            None => Err(format!("cannot initialize optional entry from non-optional value {value}").into()),
        }
    }

    #[inline(never)]
    pub(super) fn list(&mut self, entries: &'a [Entry<()>]) -> Outcome<'a> {
        self.meter.charge(NEW_LIST)?;
        let mut list = ListBuilder::default();
        for entry in entries {
            if let Some(value) = self.entry(entry)? {
                list.push(value, &mut self.meter)?;
            }
        }
        list.finish()
    }

    fn put<K>(&mut self, dict: &mut Dict<'a>, key: Val<'a>, entry: &'a Entry<K>) -> Result<(), Fault> {
        let value = self.entry(entry)?;
        let key = Key::new(key, &mut self.meter)?;
        match value {
            Some(value) => dict.insert(key, value),
            None => dict.remove(&key),
        };
        Ok(())
    }

    #[inline(never)]
    pub(super) fn map(&mut self, entries: &'a [Entry<Node>]) -> Outcome<'a> {
        self.meter.charge(NEW_MAP)?;
        let mut dict = Dict::new();
        for entry in entries {
            let key = self.eval(&entry.key)?;
            self.put(&mut dict, key, entry)?;
        }
        Val::map(dict)
    }

    #[inline(never)]
    pub(super) fn structure(&mut self, name: &'a str, entries: &'a [Entry<Text>]) -> Outcome<'a> {
        self.meter.charge(NEW_STRUCT)?;
        let mut fields = Dict::new();
        for entry in entries {
            self.put(&mut fields, Val::Str(&entry.key), entry)?;
        }
        let is_misfit =
            |(field, value): &(&Key, &Val)| field.0.as_str() != Some("value") && value.as_str().is_none();
        if name == "JSONPatch"
            && let Some((Key(field), value)) = fields.iter().find(is_misfit)
        {
            return Err(
                format!("unexpected type {} for JSONPatchType '{field}' field", value.type_name()).into()
            );
        }
        Val::structure(name, fields)
    }
}
