//! Resource quantities such as `500m` and `1Gi`, with Kubernetes' arithmetic.

mod text;

use std::cmp::Ordering;
use std::ops::{Add, AddAssign, Mul, Neg, Sub};
use std::sync::LazyLock;

pub use text::QuantityError;
use text::Spelling;

/// A result keeps this many significant digits, which is nano-units up to 10^28, and rounds up past them.
const PRECISION: i64 = 37;

/// All that fit in 128 bits.
static POWERS_OF_TEN: LazyLock<Vec<i128>> =
    LazyLock::new(|| (0..).map_while(|n| 10_i128.checked_pow(n)).collect());

/// The family of suffixes that a quantity prints with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum QuantityFormat {
    /// `12M`
    #[default]
    Decimal,
    /// `12Mi`
    Binary,
    /// `12e6`
    Exponent,
}

/// An amount, such as `500m` or `1Gi`. Equality and order go by the number alone. `str::parse` reads `500m`.
#[derive(Clone, Copy, Default)]
pub struct Quantity {
    /// The number is `digits * 10^scale`.
    digits: i128,
    scale: i64,
    format: QuantityFormat,
    /// Whether Kubernetes would hold this as a big decimal, which CEL's `isInteger` reveals.
    wide: bool,
    spelling: Spelling,
}

impl Quantity {
    /// A whole number.
    pub(crate) fn new(value: i64, format: QuantityFormat) -> Self {
        Self { digits: value.into(), format, ..Self::default() }
    }

    /// Whether the number is 0.
    pub fn is_zero(&self) -> bool {
        self.digits == 0
    }

    /// -1, 0 or 1.
    pub(crate) fn sign(&self) -> i64 {
        self.digits.signum() as i64
    }

    /// The number, where Kubernetes counts it as an integer: `1k` is one, `1000m` and `1.5Gi` are not.
    pub(crate) fn as_i64(&self) -> Option<i64> {
        if self.wide || self.scale < 0 {
            return None;
        }
        self.digits_at(0)?.try_into().ok()
    }

    /// The number rounded up to a whole one. Past 64 bits the result is Kubernetes' own, and meaningless.
    pub fn value(&self) -> i64 {
        self.scaled_value(0)
    }

    /// As [`Self::value`], in thousandths.
    pub fn milli_value(&self) -> i64 {
        self.scaled_value(-3)
    }

    /// The number in thousandths, if it is exactly that and fits in 64 bits, as nearly all do.
    #[inline]
    pub(crate) fn exact_milli(&self) -> Option<i64> {
        self.narrow_digits_at(-3)
    }

    /// The same in units of `10^scale`.
    #[inline]
    fn narrow_digits_at(&self, scale: i64) -> Option<i64> {
        let factor = match self.scale - scale {
            0 => 1,
            3 => 1_000,
            6 => 1_000_000,
            _ => return None,
        };
        i64::try_from(self.digits).ok()?.checked_mul(factor)
    }

    fn scaled_value(&self, scale: i64) -> i64 {
        let digits = self.digits_at(scale).unwrap_or_default();
        let wraps = self.wide || matches!(self.scale - scale, 1 | 2 | 3 | 6 | 9);
        i64::try_from(digits).unwrap_or(if wraps { digits as i64 } else { 0 })
    }

    /// The float that CEL's `asApproximateFloat` gives, with Go's rounding errors.
    pub(crate) fn as_approximate_f64(&self) -> f64 {
        const UP: [f64; 10] = [1.0, 1e32, 1e64, 1e96, 1e128, 1e160, 1e192, 1e224, 1e256, 1e288];
        let size = self.scale.unsigned_abs();
        let coarse = UP.get((size / 32) as usize).copied().unwrap_or(f64::INFINITY);
        let power = coarse * 10_u128.pow((size % 32) as u32) as f64;
        self.digits as f64 * if self.scale < 0 { 1.0 / power } else { power }
    }

    /// Rounds away from zero to thousandths, as API defaulting does in every resource list.
    pub(crate) fn round_up_to_milli(self) -> Self {
        if self.scale >= -3 {
            return self;
        }
        let digits = self.digits_at(-3).unwrap_or_default();
        Self { digits, scale: -3, spelling: Spelling::default(), ..self }
    }

    /// Rounds away from zero to a whole number, as a quota counts bytes.
    pub(crate) fn round_up_to_whole(self) -> Self {
        let digits = self.digits_at(self.scale.max(0)).unwrap_or_default();
        let whole = Self { digits, scale: self.scale.max(0), spelling: Spelling::default(), ..self };
        if whole == self { self } else { whole }
    }

    /// The number in units of `10^scale`, rounded away from zero, unless that overflows.
    fn digits_at(&self, scale: i64) -> Option<i128> {
        if self.is_zero() || scale == self.scale {
            return Some(self.digits);
        }
        let factor =
            usize::try_from(scale.abs_diff(self.scale)).ok().and_then(|n| POWERS_OF_TEN.get(n).copied());
        if scale < self.scale {
            return self.digits.checked_mul(factor?);
        }
        let (whole, rest) = factor.map_or((0, self.digits), |f| (self.digits / f, self.digits % f));
        Some(whole + rest.signum())
    }

    /// How many places the number has before the point; zero has none at all.
    fn places(&self) -> Option<i64> {
        self.digits.unsigned_abs().checked_ilog10().map(|log| i64::from(log) + 1 + self.scale)
    }
}

impl From<i64> for Quantity {
    fn from(value: i64) -> Self {
        Self::new(value, QuantityFormat::Decimal)
    }
}

/// A sum prints in the format of its first term that is not zero.
impl Add for Quantity {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let format = if self.is_zero() { other.format } else { self.format };
        let (wide, spelling) = (self.wide || other.wide, Spelling::default());
        if !wide && (self.is_zero() || other.is_zero()) {
            return Self { format, spelling, ..if other.is_zero() { self } else { other } };
        }
        let finer = self.scale.min(other.scale);
        if let (Some(a), Some(b)) = (self.narrow_digits_at(finer), other.narrow_digits_at(finer))
            && let Some(sum) = a.checked_add(b)
        {
            return Self { digits: sum.into(), scale: finer, format, wide, spelling };
        }
        let finest = self.places().max(other.places()).map_or(i64::MIN, |places| places - PRECISION);
        let scale = finer.max(finest);
        let [a, b] = [self, other].map(|term| term.digits_at(scale).unwrap_or_default());
        let wide = wide || [a, b, a + b].iter().any(|n| i64::try_from(*n).is_err());
        Self { digits: a + b, scale, format, wide, spelling }
    }
}

impl AddAssign for Quantity {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Neg for Quantity {
    type Output = Self;

    fn neg(self) -> Self {
        Self { digits: -self.digits, spelling: Spelling::default(), ..self }
    }
}

impl Sub for Quantity {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul<i64> for Quantity {
    type Output = Self;

    fn mul(self, factor: i64) -> Self {
        let growth = i64::from(factor.unsigned_abs().checked_ilog10().unwrap_or_default()) + 1;
        let scale = self.places().map_or(self.scale, |places| self.scale.max(places + growth - PRECISION));
        let digits = self.digits_at(scale).unwrap_or_default() * i128::from(factor);
        let wide = self.wide || i64::try_from(digits).is_err();
        Self { digits, scale, format: self.format, wide, spelling: Spelling::default() }
    }
}

impl Ord for Quantity {
    fn cmp(&self, other: &Self) -> Ordering {
        let scale = self.scale.min(other.scale);
        if let (Some(a), Some(b)) = (self.narrow_digits_at(scale), other.narrow_digits_at(scale)) {
            return a.cmp(&b);
        }
        match (self.digits_at(scale), other.digits_at(scale)) {
            (Some(a), Some(b)) => a.cmp(&b),
            // Whichever overflows is the further from zero.
            (None, _) => self.digits.cmp(&0),
            (_, None) => 0.cmp(&other.digits),
        }
    }
}

impl PartialOrd for Quantity {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Quantity {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Quantity {}

#[cfg(test)]
mod tests;
