//! Type inference: which types fit together, and what the unknown ones turn out to be.

use crate::cel::types::{Kind, Type};

/// Types can double at each level of an expression, so the steps over them are counted.
const MAX_STEPS: usize = 2_000_000;

#[derive(Default)]
pub(super) struct Unifier {
    /// What each variable stands for so far.
    bindings: Vec<Option<Type>>,
    /// Earlier bindings, for undoing a failed attempt.
    trail: Vec<(usize, Option<Type>)>,
    steps: usize,
}

impl Unifier {
    pub(super) fn is_exhausted(&self) -> bool {
        self.steps > MAX_STEPS
    }

    fn step(&mut self) -> bool {
        self.steps += 1;
        !self.is_exhausted()
    }

    pub(super) fn fresh(&mut self) -> Type {
        self.bindings.push(None);
        Type::Var(self.bindings.len() - 1)
    }

    /// The result type of a signature for these arguments, if they fit it.
    pub(super) fn apply(&mut self, arguments: &[Type], parameters: &[Type], result: &Type) -> Option<Type> {
        let variables = [self.fresh(), self.fresh()];
        let parameters: Vec<_> = parameters.iter().map(|parameter| instance(parameter, &variables)).collect();
        self.attempt(arguments, &parameters).then(|| self.resolve(&instance(result, &variables)))
    }

    pub(super) fn unify(&mut self, a: &Type, b: &Type) -> bool {
        self.attempt(std::slice::from_ref(a), std::slice::from_ref(b))
    }

    /// The type that covers both.
    pub(super) fn join(&mut self, a: &Type, b: &Type) -> Type {
        if self.unify(a, b) { self.wider(a, b) } else { Type::Dyn }
    }

    fn attempt(&mut self, a: &[Type], b: &[Type]) -> bool {
        let fits = self.all_fit(a, b);
        while let Some((variable, earlier)) = self.trail.pop() {
            if let (false, Some(binding)) = (fits, self.bindings.get_mut(variable)) {
                *binding = earlier;
            }
        }
        fits
    }

    fn all_fit(&mut self, a: &[Type], b: &[Type]) -> bool {
        a.len() == b.len() && a.iter().zip(b).all(|(a, b)| self.fits(a, b))
    }

    fn fits(&mut self, a: &Type, b: &Type) -> bool {
        if !self.step() {
            return true;
        }
        if let Type::Var(variable) = *b {
            let was_bound = self.binding(variable).is_some();
            let fits = self.constrain(variable, a);
            if fits || was_bound {
                return fits;
            }
        }
        match (a, b) {
            (Type::Var(variable), _) => self.constrain(*variable, b),
            (Type::Dyn, _) | (_, Type::Dyn) => true,
            (Type::Of(Kind::Null, _), other) | (other, Type::Of(Kind::Null, _)) => is_nullable(other),
            (Type::Of(Kind::Type, _), Type::Of(Kind::Type, _)) => true,
            (Type::Of(kind, a), Type::Of(other, b)) => kind == other && self.all_fit(a, b),
            _ => a == b,
        }
    }

    /// Binds a variable to a type, or widens what it is bound to.
    fn constrain(&mut self, variable: usize, to: &Type) -> bool {
        if *to == Type::Var(variable) {
            return true;
        }
        let (widened, was_bound) = match self.binding(variable) {
            Some(bound) if !self.fits(to, &bound) => return false,
            Some(bound) => (self.wider(to, &bound), true),
            None => (to.clone(), false),
        };
        if self.mentions(&widened, variable) {
            return was_bound;
        }
        if let Some(binding) = self.bindings.get_mut(variable) {
            self.trail.push((variable, binding.replace(widened)));
        }
        true
    }

    fn binding(&self, variable: usize) -> Option<Type> {
        self.bindings.get(variable).cloned().flatten()
    }

    fn mentions(&mut self, within: &Type, variable: usize) -> bool {
        match *within {
            _ if !self.step() => true,
            Type::Var(other) => {
                other == variable || self.binding(other).is_some_and(|bound| self.mentions(&bound, variable))
            }
            _ => within.parameters().iter().any(|parameter| self.mentions(parameter, variable)),
        }
    }

    fn wider(&mut self, a: &Type, b: &Type) -> Type {
        if self.covers(a, b) { a.clone() } else { b.clone() }
    }

    fn covers(&mut self, a: &Type, b: &Type) -> bool {
        match (a, b) {
            _ if !self.step() => true,
            (Type::Dyn | Type::Var(_), _) | (Type::Of(Kind::Type, _), Type::Of(Kind::Type, _)) => true,
            (Type::Of(kind, a), Type::Of(other, b)) => {
                kind == other && a.iter().zip(b).all(|(a, b)| self.covers(a, b))
            }
            _ => a == b,
        }
    }

    /// A type with what is known so far filled in.
    pub(super) fn resolve(&mut self, of: &Type) -> Type {
        self.substitute(of, false)
    }

    /// As [`Self::resolve`], with `dyn` for what is still unknown.
    pub(super) fn finish(&mut self, of: &Type) -> Type {
        self.substitute(of, true)
    }

    fn substitute(&mut self, of: &Type, finally: bool) -> Type {
        match of {
            _ if !self.step() => Type::Dyn,
            Type::Var(variable) => match self.binding(*variable) {
                Some(bound) => self.substitute(&bound, finally),
                None if finally => Type::Dyn,
                None => of.clone(),
            },
            Type::Of(kind, parameters) => Type::Of(
                *kind,
                parameters.iter().map(|parameter| self.substitute(parameter, finally)).collect(),
            ),
            _ => of.clone(),
        }
    }
}

/// A declared type with new variables in place of `A` and `B`.
fn instance(declared: &Type, variables: &[Type]) -> Type {
    match declared {
        Type::Var(index) => variables.get(*index).cloned().unwrap_or(Type::Dyn),
        Type::Of(kind, parameters) => {
            Type::Of(*kind, parameters.iter().map(|inner| instance(inner, variables)).collect())
        }
        _ => declared.clone(),
    }
}

fn is_nullable(of: &Type) -> bool {
    use Kind::*;
    !matches!(of.kind(), None | Some(Bool | Int | Uint | Double | String | Bytes | List | Map | Type))
}
