//! Comprehensions.
//!
//! Kubernetes expands each into a fold over a hidden accumulator, and charges for every read of it and
//! every operator around it. These loops have no such variable, but charge the same.

use super::Evaluation;
use crate::cel::fault::Fault;
use crate::cel::library::cost::NEW_LIST;
use crate::cel::node::{Loop, LoopKind, Node};
use crate::cel::value::{Dict, Key, ListBuilder, Members, Outcome, Val};

/// What a loop has gathered so far.
#[derive(Default)]
struct Gathered<'a> {
    /// The elements that settle `all` or `exists`, or that count for `exists_one`.
    hits: usize,
    list: ListBuilder<'a>,
    dict: Dict<'a>,
    error: Option<Fault>,
}

impl<'a> Evaluation<'a> {
    pub(super) fn bind(&mut self, [value, body]: &'a [Node; 2]) -> Outcome<'a> {
        // Kubernetes runs the body even if the value has failed, and that may end in a worse fault.
        let mut error = None;
        let value = self.operand(value, &mut error)?;
        self.locals.push(value);
        let result = self.eval(body);
        self.locals.pop();
        match (result, error) {
            (Err(fault), Some(first)) => self.meter.absorb(fault).and(Err(first)),
            (result, _) => result,
        }
    }

    pub(super) fn comprehension(&mut self, plan: &'a Loop) -> Outcome<'a> {
        let range = self.eval(&plan.range)?;
        let mut gathered = Gathered::default();
        if let Some(items) = range.as_list() {
            for (index, item) in items.enumerate() {
                let (first, second) = if plan.pairs { (index.into(), item) } else { (item, Val::Null) };
                if !self.turn(plan, first, second, &mut gathered)? {
                    break;
                }
            }
        } else {
            for (key, value) in range.as_map().ok_or_else(|| not_a_range(&range, plan.pairs))?.entries() {
                if !self.turn(plan, key, value, &mut gathered)? {
                    break;
                }
            }
        }
        self.meter.charge(if plan.kind == LoopKind::ExistsOne { 2 } else { 1 })?;
        gathered.finish(plan.kind)
    }

    /// Visits one element, and says whether to go on.
    #[inline]
    fn turn(
        &mut self,
        plan: &'a Loop,
        first: Val<'a>,
        second: Val<'a>,
        gathered: &mut Gathered<'a>,
    ) -> Result<bool, Fault> {
        let is_quantifier = matches!(plan.kind, LoopKind::All | LoopKind::Exists);
        if is_quantifier {
            let condition = if plan.kind == LoopKind::All { 2 } else { 3 };
            self.meter.charge(condition + u64::from(gathered.hits == 0))?;
            if gathered.hits > 0 {
                return Ok(false);
            }
        }
        let outer = self.locals.len();
        self.locals.push(first);
        if plan.pairs {
            self.locals.push(second);
        }
        let result = if is_quantifier {
            self.quantify(plan, gathered)
        } else {
            self.gather(plan, outer - self.frame, gathered)
        };
        self.locals.truncate(outer);
        if let Err(fault) = result {
            self.defer(fault, &mut gathered.error)?;
        }
        Ok(true)
    }

    #[inline]
    fn quantify(&mut self, plan: &'a Loop, gathered: &mut Gathered<'a>) -> Result<(), Fault> {
        if self.test(&plan.body)? == (plan.kind == LoopKind::Exists) {
            gathered.hits += 1;
        }
        Ok(())
    }

    fn gather(&mut self, plan: &'a Loop, slot: usize, gathered: &mut Gathered<'a>) -> Result<(), Fault> {
        self.meter.work(1)?;
        if let Some(filter) = &plan.filter {
            // A filter's error replaces any earlier one.
            let passes = self.test(filter);
            if passes.is_err() {
                gathered.error = None;
            }
            if !passes? {
                return Ok(());
            }
        }
        match plan.kind {
            LoopKind::List => {
                self.meter.charge(2 + if plan.body.constant().is_some() { 0 } else { NEW_LIST })?;
                let value = self.eval(&plan.body)?;
                gathered.list.push(value, &mut self.meter)
            }
            LoopKind::MapValues if gathered.error.is_some() => self.meter.charge(1),
            LoopKind::MapValues => {
                self.meter.charge(3)?;
                let value = self.eval(&plan.body)?;
                self.insert(&mut gathered.dict, self.local(slot), value)
            }
            LoopKind::MapEntries => {
                self.meter.charge(2)?;
                let entries = self.eval(&plan.body)?;
                let mut entries = entries.as_map().ok_or_else(Fault::no_overload)?.entries();
                entries.try_for_each(|(key, value)| self.insert(&mut gathered.dict, key, value))
            }
            LoopKind::All | LoopKind::Exists | LoopKind::ExistsOne => {
                gathered.hits += 1;
                self.meter.charge(2)
            }
        }
    }

    fn insert(&mut self, dict: &mut Dict<'a>, key: Val<'a>, value: Val<'a>) -> Result<(), Fault> {
        if Members::Built(dict).get(&key).is_some() {
            return Err(format!("insert failed: key {key} already exists").into());
        }
        dict.insert(Key::new(key, &mut self.meter)?, value);
        Ok(())
    }
}

impl<'a> Gathered<'a> {
    fn finish(self, kind: LoopKind) -> Outcome<'a> {
        match (kind, self.error) {
            (LoopKind::All | LoopKind::Exists, _) if self.hits > 0 => Ok(Val::Bool(kind == LoopKind::Exists)),
            (_, Some(error)) => Err(error),
            (LoopKind::All | LoopKind::Exists, None) => Ok(Val::Bool(kind == LoopKind::All)),
            (LoopKind::ExistsOne, None) => Ok(Val::Bool(self.hits == 1)),
            (LoopKind::List, None) => self.list.finish(),
            (LoopKind::MapValues | LoopKind::MapEntries, None) => Val::map(self.dict),
        }
    }
}

#[cold]
fn not_a_range(range: &Val, pairs: bool) -> Fault {
    let kind = range.kind();
    match pairs {
        true => format!("unsupported comprehension range type: types.{kind:?}").into(),
        false => format!("got 'types.{kind:?}', expected iterable type").into(),
    }
}
