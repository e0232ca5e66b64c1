//! Exact arithmetic on constants, so that `1 - 0.7 - 0.3` is 0 and `1 - (1 - 1e-20)` is not.
//!
//! What is irrational becomes a nearby fraction, which near 1 keeps the digits of its distance from 1.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;

use num_bigint::BigInt;
use num_rational::{BigRational, Ratio};
use num_traits::{CheckedAdd, CheckedDiv, CheckedMul, CheckedSub, One, Signed, ToPrimitive, Zero};

use crate::question::Operator;

/// A longer fraction is rounded. This many bits hold any `f64`, and one minus it, exactly.
const MOST_BITS: u64 = 2400;
/// Later digits of a literal are dropped.
const MOST_DIGITS: usize = 700;

/// A fraction that is 0 or within the range of an `f64`.
#[derive(Clone, Debug)]
pub(super) enum Number {
    /// Nearly every number that is typed; it needs no allocation.
    Small(Ratio<i64>),
    Big(Box<BigRational>),
}

/// Why there is no number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fault {
    DivisionByZero,
    TooLarge,
    TooSmall,
    NotReal,
}

type Outcome = Result<Number, Fault>;

impl From<i64> for Number {
    fn from(integer: i64) -> Self {
        Self::Small(integer.into())
    }
}

impl Number {
    /// The value of a number token.
    pub fn parse(literal: &str) -> Outcome {
        if let Ok(integer) = literal.parse::<i64>() {
            return Ok(integer.into());
        }
        let (decimal, shift) = literal.strip_suffix('%').map_or((literal, 0), |decimal| (decimal, 2));
        let (mantissa, exponent) = decimal.split_once(['e', 'E']).unwrap_or((decimal, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = [whole, fraction].concat();
        let digits = digits.trim_start_matches('0');
        if digits.is_empty() {
            return Ok(0.into());
        }
        let far = if exponent.starts_with('-') { i32::MIN } else { i32::MAX };
        let magnitude =
            i64::from(exponent.parse().unwrap_or(far)) - shift - fraction.len() as i64 + digits.len() as i64;
        if magnitude.abs() > 400 {
            return Err(if magnitude < 0 { Fault::TooSmall } else { Fault::TooLarge });
        }
        let digits = &digits[..digits.len().min(MOST_DIGITS)];
        let power = magnitude - digits.len() as i64;
        if let (Ok(numerator), -18..=0) = (digits.parse(), power) {
            return Ok(Self::Small(Ratio::new(numerator, 10_i64.pow(-power as u32))));
        }
        let numerator: BigInt = digits.parse().expect("only digits");
        Self::settle(BigRational::from(numerator) * BigRational::from(BigInt::from(10)).pow(power as i32))
    }

    fn big(&self) -> Cow<'_, BigRational> {
        match self {
            Self::Small(small) => {
                Cow::Owned(Ratio::new_raw((*small.numer()).into(), (*small.denom()).into()))
            }
            Self::Big(big) => Cow::Borrowed(big),
        }
    }

    /// Checks a result's range, and keeps it short.
    fn settle(exact: BigRational) -> Outcome {
        if let (Some(numerator), Some(denominator)) = (exact.numer().to_i64(), exact.denom().to_i64())
            && numerator != i64::MIN
        {
            return Ok(Self::Small(Ratio::new_raw(numerator, denominator)));
        }
        Self::in_range(exact.to_f64().unwrap_or(f64::INFINITY))?;
        let excess = exact.numer().bits().max(exact.denom().bits()).saturating_sub(MOST_BITS);
        let short =
            if excess == 0 { exact } else { Ratio::new(exact.numer() >> excess, exact.denom() >> excess) };
        Ok(Self::Big(Box::new(short)))
    }

    /// `value` is the rounding of something that is not 0.
    fn in_range(value: f64) -> Result<f64, Fault> {
        match value {
            0.0 => Err(Fault::TooSmall),
            _ if value.is_finite() => Ok(value),
            _ => Err(Fault::TooLarge),
        }
    }

    fn nonzero(value: f64) -> Outcome {
        Self::settle(BigRational::from_float(Self::in_range(value)?).expect("finite"))
    }

    /// The nearest `f64`.
    pub fn to_f64(&self) -> f64 {
        match self {
            Self::Small(small) => small.to_f64(),
            Self::Big(big) => big.to_f64(),
        }
        .expect("a fraction is never NaN")
    }

    pub fn to_integer(&self) -> Option<i64> {
        match self {
            Self::Small(small) => small.is_integer().then(|| *small.numer()),
            Self::Big(_) => None,
        }
    }

    /// How much work an operation on it is, beside that of reading one byte of source.
    pub fn cost(&self) -> usize {
        match self {
            Self::Small(_) => 0,
            Self::Big(big) => (big.numer().bits().max(big.denom().bits()) as usize).pow(2) / 64,
        }
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        self.big().cmp(&other.big())
    }

    pub fn apply(&self, operator: Operator, right: &Self) -> Outcome {
        fn checked<T: CheckedAdd + CheckedSub + CheckedMul + CheckedDiv>(
            operator: Operator,
            left: &T,
            right: &T,
        ) -> Option<T> {
            match operator {
                Operator::Add => left.checked_add(right),
                Operator::Subtract => left.checked_sub(right),
                Operator::Multiply => left.checked_mul(right),
                Operator::Divide => left.checked_div(right),
                Operator::Power => None,
            }
        }
        // Indices such as `t - 1` need no common denominator.
        if operator != Operator::Divide
            && let (Some(left), Some(right)) = (self.to_integer(), right.to_integer())
            && let Some(result) = checked(operator, &left, &right).filter(|&result| result != i64::MIN)
        {
            return Ok(result.into());
        }
        if let (Self::Small(left), Self::Small(right)) = (self, right)
            && let Some(result) = checked(operator, left, right).filter(|result| *result.numer() != i64::MIN)
        {
            return Ok(Self::Small(result));
        }
        if operator == Operator::Power {
            return self.power(right);
        }
        Self::settle(checked(operator, &*self.big(), &*right.big()).ok_or(Fault::DivisionByZero)?)
    }

    fn power(&self, exponent: &Self) -> Outcome {
        let (base, whole) = (self.big(), exponent.big());
        if base.is_zero() {
            return if whole.is_negative() {
                Err(Fault::DivisionByZero)
            } else {
                Ok(i64::from(whole.is_zero()).into())
            };
        }
        let bits = base.numer().bits().max(base.denom().bits());
        if let Some(times) =
            exponent.to_integer().filter(|times| times.unsigned_abs() <= 2 * MOST_BITS / bits)
        {
            return Self::settle(base.pow(times as i32));
        }
        if base.is_negative() {
            if !whole.is_integer() {
                return Err(Fault::NotReal);
            }
            let sign = Self::from(if whole.numer().bit(0) { -1 } else { 1 });
            return Self::settle(base.abs())?.power(exponent)?.apply(Operator::Multiply, &sign);
        }
        let (rounded, times) = (self.to_f64(), exponent.to_f64());
        let logarithm = self.ln()?.apply(Operator::Multiply, exponent)?;
        // `powf` is exact for such as `4 ^ 0.5`, but knows nothing of digits that rounding drops near 1.
        let is_near_one = (rounded - 1.0).abs() < 0.5 || logarithm.to_f64().abs() < 0.5;
        if is_near_one { logarithm.exp() } else { Self::nonzero(rounded.powf(times)) }
    }

    pub fn exp(&self) -> Outcome {
        match self.to_f64() {
            0.0 => Ok(1.into()),
            small if small.abs() < 0.5 => Self::nonzero(small.exp_m1())?.apply(Operator::Add, &1.into()),
            other => Self::nonzero(other.exp()),
        }
    }

    pub fn ln(&self) -> Outcome {
        match self.to_f64() {
            ..=0.0 => Err(Fault::NotReal),
            _ if self.big().is_one() => Ok(0.into()),
            0.5..2.0 => Self::nonzero(self.apply(Operator::Subtract, &1.into())?.to_f64().ln_1p()),
            other => Self::nonzero(other.ln()),
        }
    }
}

/// As it could be typed in any expression.
impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let value = self.to_f64();
        let decimal =
            if (1e-5..1e15).contains(&value.abs()) { value.to_string() } else { format!("{value:e}") };
        let is_exact =
            || Self::parse(decimal.trim_start_matches('-')).is_ok_and(|read| *read.big() == self.big().abs());
        match self {
            Self::Small(small) if small.is_integer() => write!(out, "{small}"),
            Self::Small(small) if *small.denom() < 1_000_000 && !is_exact() => write!(out, "({small})"),
            _ => out.write_str(&decimal),
        }
    }
}
