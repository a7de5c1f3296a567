//! Charges for a call, and hands it to the overload that its arguments fit.

use super::{Arguments, Check, Declaration, Function, Overload, Price, cost};
use crate::cel::environment::Libraries;
use crate::cel::fault::{Cause, Fault};
use crate::cel::meter::Meter;
use crate::cel::types::{Kind, Type};
use crate::cel::value::{Outcome, Val};

/// What is known at load about one call.
#[derive(Debug)]
pub(in crate::cel) struct Dispatch {
    name: &'static str,
    candidates: Vec<&'static Overload>,
    /// The implementation, where it checks the arguments itself.
    direct: Option<&'static Declaration>,
    price: Price,
    is_certain: bool,
    is_eager: bool,
}

impl Dispatch {
    /// `fitting` are the overloads that the static types allow.
    pub(in crate::cel) fn new(
        function: &'static Function,
        libraries: Libraries,
        fitting: &[&'static Overload],
        arity: usize,
    ) -> Self {
        let is_certain = fitting.len() == 1;
        let all = || {
            function.overloads_in(libraries).filter(|overload| overload.parameters.len() == arity).collect()
        };
        let candidates: Vec<_> = if is_certain { fitting.to_vec() } else { all() };
        let first = fitting.first().or(candidates.first()).map(|overload| overload.declaration);
        let priced = first.filter(|declaration| is_certain || !declaration.price_needs_certainty);
        let direct = first.filter(|declaration| declaration.check != Check::Signature);
        Self {
            name: function.name,
            candidates,
            direct,
            price: priced.map_or(Price::One, |declaration| declaration.price),
            is_certain,
            is_eager: (is_certain || direct.is_some()) && function.name != "format",
        }
    }

    pub(in crate::cel) fn is_certain(&self) -> bool {
        self.is_certain
    }

    /// Whether the second of two arguments is evaluated even when the first fails.
    pub(in crate::cel) fn is_eager(&self) -> bool {
        self.is_eager
    }

    pub(in crate::cel) fn stop_at_first_error(&mut self) {
        self.is_eager = false;
    }

    /// A call is charged even if an argument failed with an `error`. Where it can be, it is charged
    /// first, so that work beyond the limit never starts.
    #[inline(never)]
    pub(in crate::cel) fn invoke<'a>(
        &self,
        values: &[&Val<'a>],
        error: Option<Fault>,
        meter: &mut Meter,
    ) -> Outcome<'a> {
        let arguments = Arguments(values);
        let price = match self.price {
            Price::One => 1,
            Price::Idle(price) => meter.charge_idle(price).map(|()| 0)?,
            Price::Of(price) => price(arguments),
            Price::Metered(price) => price(arguments, meter)?,
            Price::After(price) => return self.run_then_charge(arguments, error, price, meter),
        };
        meter.charge(price)?;
        error.map_or_else(|| self.run(arguments, meter), Err)
    }

    #[inline(never)]
    fn run_then_charge<'a>(
        &self,
        arguments: Arguments<'_, 'a>,
        error: Option<Fault>,
        price: fn(u64) -> u64,
        meter: &mut Meter,
    ) -> Outcome<'a> {
        let result = error.map_or_else(|| self.run(arguments, meter), Err);
        meter.charge(price(result.as_ref().map_or(1, cost::size)))?;
        result
    }

    #[inline(always)]
    fn run<'a>(&self, arguments: Arguments<'_, 'a>, meter: &mut Meter) -> Outcome<'a> {
        meter.scan(arguments.0.iter().map(|value| value.text_bytes()).sum())?;
        if let Some(declaration) = self.direct {
            return (declaration.run)(arguments, meter)
                .map_err(|fault| self.named(fault, declaration, arguments));
        }
        let fits = |overload: &&&Overload| {
            overload.parameters.iter().zip(arguments.0).all(|(of, value)| admits(of, value))
        };
        match self.candidates.iter().find(fits) {
            Some(overload) => (overload.declaration.run)(arguments, meter),
            None => Err(self.no_overload(arguments)),
        }
    }

    #[cold]
    fn no_overload(&self, arguments: Arguments) -> Fault {
        let types: Vec<_> = arguments.0.iter().map(|value| value.type_name()).collect();
        Fault::no_overload_of(format_args!("{}({})", self.name, types.join(", ")))
    }

    #[cold]
    fn named(&self, fault: Fault, declaration: &Declaration, arguments: Arguments) -> Fault {
        let kind = arguments.get(0).kind();
        let takes_operand =
            |overload: &Overload| overload.parameters.first().and_then(Type::kind) == Some(kind);
        let is_known = matches!(kind, Kind::String | Kind::Timestamp | Kind::Duration)
            || super::function(self.name)
                .is_some_and(|function| function.overloads.iter().any(takes_operand));
        match &*fault.0 {
            Cause::Error(..) if declaration.check == Check::Operand && !is_known => {
                Fault::no_overload_of(self.name)
            }
            _ => fault,
        }
    }
}

/// A list is judged by its first element alone.
#[inline]
fn admits(of: &Type, value: &Val) -> bool {
    match of {
        Type::Of(Kind::List, element) => value.as_list().is_some_and(|mut items| {
            items.next().zip(element.first()).is_none_or(|(first, element)| admits(element, &first))
        }),
        Type::Of(kind, _) => *kind == value.kind(),
        _ => true,
    }
}
