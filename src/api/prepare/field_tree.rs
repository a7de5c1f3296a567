//! Many paths into an object, merged so that one walk tells whether any of them leads to a value.

use crate::object::Value;

#[derive(Default)]
pub(super) struct FieldTree {
    ends_here: bool,
    members: Vec<(&'static str, FieldTree)>,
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
            let known = self.members.iter().position(|(member, _)| member == name);
            let mut member = known.map(|index| self.members.remove(index).1).unwrap_or_default();
            member.add(rest);
            self.members.push((name, member));
        }
    }

    pub(super) fn is_set_in(&self, value: &Value) -> bool {
        let in_any_child = |each: &Self| {
            value.items().iter().any(|item| each.is_set_in(item))
                || value.members().any(|(_, entry)| each.is_set_in(entry))
        };
        !value.is_null()
            && (self.ends_here
                || self.each.as_deref().is_some_and(in_any_child)
                || (self.members.iter())
                    .any(|(name, tree)| value.member(name).is_some_and(|member| tree.is_set_in(member))))
    }
}
