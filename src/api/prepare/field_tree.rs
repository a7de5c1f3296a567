//! Many paths into an object, merged so that one walk tells whether any of them leads to a value.

use crate::object::Value;
use crate::object::key::HashedKey;

#[derive(Default)]
pub(super) struct FieldTree {
    ends_here: bool,
    members: Vec<(HashedKey, FieldTree)>,
    /// For every item or entry.
    each: Option<Box<FieldTree>>,
}

impl FieldTree {
    /// Each step has the members that it leads to; none stands for every item or entry.
    pub(super) fn add(&mut self, path: &[Vec<&'static str>]) {
        let Some((names, rest)) = path.split_first() else {
            self.ends_here = true;
            return;
        };
        if names.is_empty() {
            self.each.get_or_insert_default().add(rest);
        }
        for name in names {
            let known = self.members.iter().position(|(member, _)| **member == **name);
            let mut member = known.map(|index| self.members.remove(index).1).unwrap_or_default();
            member.add(rest);
            self.members.push(((*name).into(), member));
        }
    }

    pub(super) fn is_set_in(&self, value: &Value) -> bool {
        match value {
            Value::Null => false,
            _ if self.ends_here => true,
            Value::List(items) => self.is_set_in_any(items.iter()),
            Value::Map(map) => {
                let in_member =
                    |(name, tree): &(_, Self)| map.get_hashed(name).is_some_and(|it| tree.is_set_in(it));
                self.members.iter().any(in_member) || self.is_set_in_any(map.iter().map(|(_, entry)| entry))
            }
            _ => false,
        }
    }

    fn is_set_in_any<'a>(&self, mut children: impl Iterator<Item = &'a Value>) -> bool {
        self.each.as_ref().is_some_and(|each| children.any(|child| each.is_set_in(child)))
    }
}
