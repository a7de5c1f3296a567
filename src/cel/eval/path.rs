//! Fields, indexes and optionals.

use super::{Evaluation, truth};
use crate::cel::fault::Fault;
use crate::cel::node::{Node, Path, Root, StepKey, TypedInput};
use crate::cel::value::{Members, Opaque, Outcome, Val};
use crate::object::Value;

/// Where a path leads. An optional is boxed only if it has to become a value.
enum Found<'a> {
    Plain(Val<'a>),
    Present(Val<'a>),
    Absent,
}

/// How far the fields of a path lead in a document.
struct Followed<'a> {
    member: Option<&'a Value>,
    /// With a step that found nothing.
    taken: usize,
    /// Whether one of those steps is.
    is_optional: bool,
}

impl<'a> Followed<'a> {
    #[inline(always)]
    fn after(taken: usize, path: &Path, member: Option<&'a Value>) -> Self {
        Self { member, taken, is_optional: taken > path.required }
    }
}

impl<'a> Found<'a> {
    #[inline]
    fn of(value: Val<'a>) -> Self {
        match value {
            Val::None => Self::Absent,
            Val::Some(_, inner) => Self::Present((*inner).clone()),
            value => Self::Plain(value),
        }
    }

    #[inline]
    fn into_value(self) -> Outcome<'a> {
        match self {
            Self::Plain(value) => Ok(value),
            Self::Present(value) => Val::some(value),
            Self::Absent => Ok(Val::None),
        }
    }
}

impl<'a> Evaluation<'a> {
    /// Kept apart from `path`, since a bare variable needs none of its registers.
    #[inline]
    pub(super) fn variable_or_path(&mut self, path: &'a Path) -> Outcome<'a> {
        match (&path.root, path.steps.as_slice()) {
            (Root::Local(slot), []) => self.meter.charge(path.cost).map(|()| self.local(*slot)),
            (Root::Variable(index), []) => {
                self.meter.charge(path.cost + 1).and_then(|()| self.variable(*index))
            }
            _ => self.path(path),
        }
    }

    #[inline(never)]
    pub(super) fn path(&mut self, path: &'a Path) -> Outcome<'a> {
        if path.is_test {
            return self.has(path).map(Val::Bool);
        }
        match self.follow(path) {
            Some(Followed { member: Some(member), taken, is_optional: false }) => {
                self.settle(path, taken).map(|()| member.into())
            }
            _ => self.any_path(path),
        }
    }

    #[inline(never)]
    pub(super) fn has(&mut self, path: &'a Path) -> Result<bool, Fault> {
        match self.follow(path) {
            Some(Followed { member, taken, is_optional: false }) if taken == path.steps.len() => {
                self.settle(path, taken).map(|()| member.is_some())
            }
            _ => truth(self.any_path(path)),
        }
    }

    #[inline(never)]
    fn any_path(&mut self, path: &'a Path) -> Outcome<'a> {
        self.meter.charge(path.cost)?;
        let start = self.root(&path.root)?;
        if path.steps.is_empty() {
            return Ok(start);
        }
        match self.walk(start, path)? {
            Found::Present(_) if path.is_test => Ok(Val::Bool(true)),
            Found::Absent if path.is_test => Ok(Val::Bool(false)),
            found => found.into_value(),
        }
    }

    /// The short way for the usual path, which is nothing but fields of a document.
    #[inline(always)]
    fn follow(&self, path: &'a Path) -> Option<Followed<'a>> {
        let mut map = match &path.root {
            Root::Input(slot) => self.inputs.document(*slot).as_map()?,
            Root::Local(slot) => match self.locals.get(self.frame + slot)? {
                Val::DocumentMap(map) => *map,
                _ => return None,
            },
            _ => return None,
        };
        let (last, before) = path.fields.split_last()?;
        for (index, name) in before.iter().enumerate() {
            match map.get_hashed(name) {
                Some(member) => map = member.as_map()?,
                None => return Some(Followed::after(index + 1, path, None)),
            }
        }
        Some(Followed::after(path.fields.len(), path, map.get_hashed(last)))
    }

    #[inline]
    fn settle(&mut self, path: &Path, steps: usize) -> Result<(), Fault> {
        self.meter.charge(path.cost + steps as u64)
    }

    #[inline]
    fn root(&mut self, root: &'a Root) -> Outcome<'a> {
        match root {
            Root::Input(slot) => Ok(self.inputs.document(*slot).into()),
            Root::Typed(input) => self.typed_input(input),
            Root::Local(slot) => Ok(self.local(*slot)),
            Root::LazyLocal(slot) => self.lazy_local(*slot),
            Root::Variables(visible) => Ok(Val::Variables(*visible)),
            Root::Variable(index) => self.meter.charge(1).and_then(|()| self.variable(*index)),
            Root::Authorizer | Root::RequestResource => {
                self.authorizer(matches!(root, Root::RequestResource))
            }
            Root::Choice(parts) => self.choose(parts),
            Root::Node(node) => self.eval(node),
        }
    }

    fn typed_input(&self, input: &'a TypedInput) -> Outcome<'a> {
        let document = self.inputs.document(input.slot);
        let value = (!document.is_null()).then(|| Val::typed(document, Some(&input.of)));
        if input.optional {
            return Val::optional(value);
        }
        value.ok_or_else(|| format!("no such attribute(s): {}", input.name).into())
    }

    /// What a path leads to, even one of `has`.
    pub(super) fn target(&mut self, path: &'a Path) -> Option<Val<'a>> {
        let start = self.root(&path.root).ok()?;
        path.steps.iter().try_fold(start, |from, step| self.step(&from, &step.key, true).ok()?)
    }

    #[inline]
    pub(super) fn local(&self, slot: usize) -> Val<'a> {
        self.locals.get(self.frame + slot).map(Val::copied).unwrap_or_default()
    }

    fn lazy_local(&mut self, slot: usize) -> Outcome<'a> {
        if let Some(Val::Uint(cost)) = self.locals.get_mut(self.frame + slot + 1).map(std::mem::take) {
            self.meter.charge_idle(cost)?;
        }
        Ok(self.local(slot))
    }

    fn authorizer(&self, request_resource: bool) -> Outcome<'a> {
        match (self.inputs.has_authorizer(), request_resource) {
            (true, false) => Ok(Opaque::Authorizer(None).into()),
            (true, true) => Ok(Opaque::ResourceCheck(None, Box::new(self.inputs.request_resource())).into()),
            (false, false) => Err("no such attribute(s): authorizer".into()),
            (false, true) => Err("no such attribute(s): authorizer.requestResource".into()),
        }
    }

    fn choose(&mut self, [condition, yes, no]: &'a [Node; 3]) -> Outcome<'a> {
        let branch = if self.test(condition)? { yes } else { no };
        self.eval(branch)
    }

    /// Each step costs 1, except an optional one that finds nothing.
    fn walk(&mut self, start: Val<'a>, path: &'a Path) -> Result<Found<'a>, Fault> {
        let (mut current, mut optional) = match Found::of(start) {
            Found::Plain(value) => (value, false),
            Found::Present(value) => (value, true),
            Found::Absent => return Ok(Found::Absent),
        };
        for (taken, step) in path.steps.iter().enumerate() {
            optional |= step.optional;
            let lenient = optional || (path.is_test && taken + 1 == path.steps.len());
            let next = match (&current, &step.key) {
                (Val::DocumentMap(map), StepKey::Field(name)) => match map.get_hashed(name) {
                    None if !lenient => Err(missing(&current, &Val::Str(name))),
                    member => Ok(member.map(Val::from)),
                },
                (_, key) => self.step(&current, key, lenient),
            };
            self.meter.charge(u64::from(!optional || matches!(next, Ok(Some(_)))))?;
            let Some(next) = next? else { return Ok(Found::Absent) };
            current = next;
        }
        Ok(if optional || path.is_test { Found::Present(current) } else { Found::Plain(current) })
    }

    /// Finding nothing is an error unless the step is `lenient`.
    fn step(&mut self, from: &Val<'a>, key: &'a StepKey, lenient: bool) -> Result<Option<Val<'a>>, Fault> {
        let key = match key {
            StepKey::Field(name) => Val::Str(name),
            StepKey::Computed(node) => self.eval(node)?,
        };
        match self.member(from, &key)? {
            None if !lenient => Err(missing(from, &key)),
            member => Ok(member),
        }
    }

    fn member(&mut self, from: &Val<'a>, key: &Val<'a>) -> Result<Option<Val<'a>>, Fault> {
        if !key.is_index() {
            return Err(format!("invalid qualifier type: {}", key.type_name()).into());
        }
        self.meter.scan(key.as_str().map_or(0, str::len))?;
        if let Some(mut items) = from.as_list() {
            return match key.as_whole().map(i64::try_from) {
                Some(Ok(index)) => Ok(usize::try_from(index).ok().and_then(|index| items.nth(index))),
                _ if key.as_double().is_some() => {
                    Err(format!("unsupported index value {key} in list").into())
                }
                _ => Err(format!("unsupported index type '{}' in list", key.type_name()).into()),
            };
        }
        match from {
            Val::Struct(_, object) => Ok(Members::Built(&object.1).get(key)),
            Val::Variables(visible) => {
                let index = key.as_str().and_then(|name| self.variables.position(name, *visible));
                index.map(|index| self.variable(index)).transpose()
            }
            _ => Ok(from.as_map().and_then(|members| members.get(key))),
        }
    }

    /// Evaluates what should be an optional.
    fn unwrapped(&mut self, node: &'a Node) -> Result<Found<'a>, Fault> {
        let found = match node {
            Node::Path(path) if !path.is_test && !path.steps.is_empty() => {
                self.meter.charge(path.cost)?;
                let start = self.root(&path.root)?;
                self.walk(start, path)?
            }
            _ => Found::Plain(self.eval(node)?),
        };
        Ok(if let Found::Plain(value) = found { Found::of(value) } else { found })
    }

    #[inline(never)]
    pub(super) fn fallback(&mut self, unwraps: bool, operands: &'a [Node; 2]) -> Outcome<'a> {
        if let [Node::Path(path), second] = operands
            && !path.is_test
            && let Some(Followed { member, taken, is_optional: true }) = self.follow(path)
        {
            let Some(member) = member else {
                self.settle(path, taken - 1)?;
                return self.eval(second);
            };
            self.settle(path, taken)?;
            return if unwraps { Ok(member.into()) } else { Val::some(member.into()) };
        }
        self.any_fallback(unwraps, operands)
    }

    #[inline(never)]
    fn any_fallback(&mut self, unwraps: bool, [first, second]: &'a [Node; 2]) -> Outcome<'a> {
        match self.unwrapped(first)? {
            Found::Present(value) if unwraps => Ok(value),
            Found::Absent => self.eval(second),
            found => found.into_value(),
        }
    }

    #[inline(never)]
    pub(super) fn map_optional(&mut self, wraps: bool, [target, body]: &'a [Node; 2]) -> Outcome<'a> {
        let before = self.meter.cost();
        let found = self.unwrapped(target);
        self.meter.charge(1)?;
        let value = match found? {
            Found::Present(value) => value,
            Found::Absent => return self.meter.charge(1).map(|()| Val::None),
            Found::Plain(value) => {
                return Err(Fault::no_overload_of(format_args!("hasValue({})", value.type_name())));
            }
        };
        let outer = self.locals.len();
        self.locals.extend([value, Val::Uint(self.meter.cost() - before)]);
        let result = self.eval(body);
        self.locals.truncate(outer);
        self.meter.charge(wraps.into())?;
        if wraps { Val::some(result?) } else { result }
    }
}

#[cold]
fn missing(from: &Val, key: &Val) -> Fault {
    format!("{}: {key}", if from.as_list().is_some() { "index out of bounds" } else { "no such key" }).into()
}
