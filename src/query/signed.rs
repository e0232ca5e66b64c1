//! [`Wide`] numbers with a sign, so that differences and ratios of tiny probabilities keep their digits.

use std::f64::consts::LN_2;
use std::fmt;
use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::diagnostic::words::significant;
use crate::wide::Wide;

/// A difference below this share of its operands is what rounding alone leaves, and counts as 0.
const ROUNDING: f64 = 16.0 * f64::EPSILON;

/// Powers of two beyond this are out of range: within it, no product in a formula overflows an exponent.
const MOST_BINARY_DIGITS: f64 = 1e12;

#[derive(Clone, Copy, Debug)]
pub(super) struct Signed {
    /// Never true of 0.
    pub is_negative: bool,
    pub magnitude: Wide,
}

impl Signed {
    pub fn new(is_negative: bool, magnitude: Wide) -> Self {
        Self { is_negative: is_negative && !magnitude.is_zero(), magnitude }
    }

    /// `left - right`, or 0 if that is within `noise` as a share of the larger.
    pub fn difference(left: Wide, right: Wide, noise: f64) -> Self {
        let (large, small) = if left < right { (right, left) } else { (left, right) };
        if large.is_zero() {
            return Wide::ZERO.into();
        }
        // Scaling by a power of two is exact, so this rounds as an f64's subtraction does.
        let scale = Wide::scaled(1.0, (large.ln() / LN_2) as i64);
        let (large, small) = ((large / scale).to_f64(), (small / scale).to_f64());
        let gap = if large - small <= noise * large { 0.0 } else { large - small };
        Self::new(left < right, Wide::from(gap) * scale)
    }

    /// `e^power`, if that is in range.
    pub fn exp(power: f64) -> Option<Wide> {
        let binary_digits = (power / LN_2).trunc();
        match binary_digits.abs() {
            ..1000.0 => Some(power.exp().into()),
            ..MOST_BINARY_DIGITS => {
                Some(Wide::scaled(binary_digits.mul_add(-LN_2, power).exp(), binary_digits as i64))
            }
            _ => None,
        }
    }

    pub fn is_zero(self) -> bool {
        self.magnitude.is_zero()
    }

    /// The nearest f64, which may be 0 or infinite.
    pub fn to_f64(self) -> f64 {
        if self.is_negative { -self.magnitude.to_f64() } else { self.magnitude.to_f64() }
    }

    /// Whether an f64 holds it with all its digits.
    pub fn fits(self) -> bool {
        self.is_zero() || self.to_f64().is_normal()
    }
}

impl From<Wide> for Signed {
    fn from(magnitude: Wide) -> Self {
        Self::new(false, magnitude)
    }
}

impl From<f64> for Signed {
    fn from(value: f64) -> Self {
        Self::new(value < 0.0, value.abs().into())
    }
}

impl Neg for Signed {
    type Output = Self;

    fn neg(self) -> Self {
        Self::new(!self.is_negative, self.magnitude)
    }
}

impl Add for Signed {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        match (self.is_negative, other.is_negative) {
            (false, true) => Self::difference(self.magnitude, other.magnitude, ROUNDING),
            (true, false) => Self::difference(other.magnitude, self.magnitude, ROUNDING),
            _ => Self::new(self.is_negative, self.magnitude + other.magnitude),
        }
    }
}

impl Sub for Signed {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.add(-other)
    }
}

impl Mul for Signed {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self::new(self.is_negative != other.is_negative, self.magnitude * other.magnitude)
    }
}

impl Div for Signed {
    type Output = Self;

    /// The divisor must not be 0.
    fn div(self, other: Self) -> Self {
        Self::new(self.is_negative != other.is_negative, self.magnitude / other.magnitude)
    }
}

/// For messages. The precision counts significant digits, and is 6 unless given.
impl fmt::Display for Signed {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = out.precision().unwrap_or(6);
        if self.fits() {
            return out.write_str(&significant(self.to_f64(), digits));
        }
        let (leading, power) = self.magnitude.to_decimal();
        let (leading, power) =
            if significant(leading, digits) == "10" { (1.0, power + 1) } else { (leading, power) };
        write!(out, "{}e{power}", significant(if self.is_negative { -leading } else { leading }, digits))
    }
}
