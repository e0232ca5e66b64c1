//! The two number types that tables hold, and the guard that keeps the fast one in range.
//!
//! Each table of `f64` has one power of two as its scale, and bounds on its non-zero entries. A step
//! runs only if the bounds prove that no product can underflow or overflow. If they cannot, even once
//! the operands are measured and rescaled, the whole run is repeated in [`Wide`].

use std::ops::{Add, Mul};

use crate::wide::{Wide, power_of_two};

/// Powers of two within this are normal `f64`s.
pub(super) const SAFE_EXPONENT: i64 = 1020;

/// What is known of a table's magnitudes.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Scale {
    /// The true entries are the stored ones times two to this power.
    pub exponent: i64,
    /// Every stored entry that is not zero is at least two to this power...
    pub low: i64,
    /// ... and at most two to this.
    pub high: i64,
}

impl Scale {
    /// The scale of sums of `terms` products, if an `f64` is sure to hold them.
    pub fn times(self, other: Self, terms: usize) -> Option<Self> {
        let carry = i64::from(terms.next_power_of_two().trailing_zeros());
        let (low, high) = (self.low + other.low, self.high + other.high + carry);
        (low >= -SAFE_EXPONENT && high <= SAFE_EXPONENT).then_some(Self {
            exponent: self.exponent + other.exponent,
            low,
            high,
        })
    }
}

/// What the kernels compute in.
pub(super) trait Number:
    bytemuck::Pod + Send + Sync + From<f64> + Add<Output = Self> + Mul<Output = Self> + PartialOrd
{
    /// Whether it is the fast type, which fits in vector lanes and can leave its range.
    const HAS_LANES: bool;

    /// The tightest bounds on some entries.
    fn measure(values: &[Self]) -> Scale;

    /// Rescales entries so that the largest is as far above 1 as the smallest is below.
    fn centre(values: &mut [Self], scale: &mut Scale) {
        let Scale { low, high, .. } = Self::measure(values);
        let shift = (-(low + high) / 2).clamp(-SAFE_EXPONENT, SAFE_EXPONENT);
        let factor = Self::from(power_of_two(shift));
        values.iter_mut().for_each(|value| *value = *value * factor);
        *scale = Scale { exponent: scale.exponent - shift, low: low + shift, high: high + shift };
    }
}

impl Number for f64 {
    const HAS_LANES: bool = true;

    fn measure(values: &[Self]) -> Scale {
        // Such numbers order as their bits do, and subtracting 1 sends zero to the far end.
        let (least, most) = pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                values
                    .iter()
                    .map(|value| value.abs().to_bits() as i64)
                    .fold((i64::MAX, 0), |(least, most), bits| {
                        (least.min((bits - 1) & i64::MAX), most.max(bits))
                    })
            },
        );
        if most == 0 {
            return Scale::default();
        }
        let exponent = |bits: i64| Wide::from(f64::from_bits(bits as u64)).exponent();
        Scale { exponent: 0, low: exponent(least + 1), high: exponent(most) + 1 }
    }
}

impl Number for Wide {
    const HAS_LANES: bool = false;

    fn measure(_: &[Self]) -> Scale {
        Scale::default()
    }
}
