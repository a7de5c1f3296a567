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
    /// The elements that count for `exists_one`.
    hits: usize,
    list: ListBuilder<'a>,
    dict: Dict<'a>,
    error: Option<Fault>,
}

impl<'a> Evaluation<'a> {
    #[inline(never)]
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

    /// Binds the variables to each element in turn, for as long as `turn` says to go on.
    #[inline(always)]
    fn for_each(
        &mut self,
        plan: &'a Loop,
        mut turn: impl FnMut(&mut Self) -> Result<bool, Fault>,
    ) -> Result<(), Fault> {
        let range = self.eval(&plan.range)?;
        let Some(items) = range.as_list().filter(|_| !plan.pairs) else {
            return self.for_each_pair(&range, plan.pairs, &mut turn);
        };
        for item in items {
            self.locals.push(item);
            let goes_on = turn(self);
            self.locals.pop().into_iter().for_each(Val::discard);
            if !goes_on? {
                break;
            }
        }
        range.discard();
        Ok(())
    }

    /// The same for a map, or for a list whose indexes are wanted.
    #[inline(never)]
    fn for_each_pair(
        &mut self,
        range: &Val<'a>,
        binds_both: bool,
        turn: &mut dyn FnMut(&mut Self) -> Result<bool, Fault>,
    ) -> Result<(), Fault> {
        let (items, members) = (range.as_list(), range.as_map());
        if items.is_none() && members.is_none() {
            return Err(not_a_range(range, binds_both));
        }
        let items = items.into_iter().flatten().enumerate().map(|(index, item)| (index.into(), item));
        let outer = self.locals.len();
        for (first, second) in items.chain(members.into_iter().flat_map(Members::entries)) {
            self.locals.push(first);
            if binds_both {
                self.locals.push(second);
            }
            let goes_on = turn(self);
            self.locals.truncate(outer);
            if !goes_on? {
                break;
            }
        }
        Ok(())
    }

    /// `all` or `exists`.
    #[inline(never)]
    pub(super) fn quantifier(&mut self, plan: &'a Loop) -> Result<bool, Fault> {
        let decisive = plan.kind == LoopKind::Exists;
        let condition = if decisive { 3 } else { 2 };
        let (mut is_settled, mut error) = (false, None);
        self.for_each(plan, |this| {
            this.meter.charge(condition + u64::from(!is_settled))?;
            if is_settled {
                return Ok(false);
            }
            match this.test(&plan.body) {
                Ok(value) => is_settled = value == decisive,
                Err(fault) => this.defer(fault, &mut error)?,
            }
            Ok(true)
        })?;
        self.meter.charge(1)?;
        if is_settled { Ok(decisive) } else { error.map_or(Ok(!decisive), Err) }
    }

    /// Any other.
    #[inline(never)]
    pub(super) fn comprehension(&mut self, plan: &'a Loop) -> Outcome<'a> {
        let mut gathered = Gathered::default();
        let slot = self.locals.len() - self.frame;
        self.for_each(plan, |this| {
            if let Err(fault) = this.gather(plan, slot, &mut gathered) {
                this.defer(fault, &mut gathered.error)?;
            }
            Ok(true)
        })?;
        self.meter.charge(if plan.kind == LoopKind::ExistsOne { 2 } else { 1 })?;
        gathered.finish(plan.kind)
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
            (_, Some(error)) => Err(error),
            (LoopKind::List, None) => self.list.finish(),
            (LoopKind::MapValues | LoopKind::MapEntries, None) => Val::map(self.dict),
            (LoopKind::All | LoopKind::Exists | LoopKind::ExistsOne, None) => Ok(Val::Bool(self.hits == 1)),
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
