//! Numbers to so many significant digits.

use crate::diagnostic::words::rounded;
pub use crate::diagnostic::words::significant;
use crate::wide::Wide;

/// Probabilities that are relatively closer than this differ only by rounding.
pub(super) const ROUNDING_NOISE: f64 = 1e-13;

/// As [`significant`], but also beyond the range of an f64. What is nearly certain keeps its
/// zeros, `1.00000`, so that `1` means certain.
pub fn probability(p: Wide, digits: usize) -> String {
    let value = p.to_f64();
    if !value.is_normal() && !p.is_zero() {
        let (leading, power) = p.to_decimal();
        let reliable = 14usize.saturating_sub(power.unsigned_abs().max(1).ilog10() as usize).max(1);
        let leading = rounded(leading, digits.min(reliable));
        return if leading < 10.0 { format!("{leading}e{power}") } else { format!("1e{}", power + 1) };
    }
    let text = significant(value, digits);
    if text == "1" && value < 1.0 - ROUNDING_NOISE { format!("{:.*}", digits.max(2) - 1, 1.0) } else { text }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_significant_digits_at_any_size() {
        let shown =
            [0.284_171_835, 0.000_253_292_4, 5e-20, -0.1, 1_234_567.0, 0.0].map(|x| significant(x, 6));
        assert_eq!(shown, ["0.284172", "0.000253292", "5e-20", "-0.1", "1234570", "0"]);
    }

    #[test]
    fn prints_numbers_beyond_an_f64() {
        let square = |value: f64| Wide::from(value) * Wide::from(value);
        assert_eq!(probability(square(1e-200), 6), "1e-400");
        assert_eq!(probability(square(1e-200), 17), "1e-400");
        assert_eq!(probability(square(1.5e-160), 6), "2.25e-320");
        assert_eq!(probability(square(2e200), 3), "4e400");
    }

    #[test]
    fn tells_nearly_certain_from_certain() {
        let shown = [1.0, 1.0 - 1e-16, 1.0 - 1e-9].map(|p| probability(Wide::from(p), 6));
        assert_eq!(shown, ["1", "1", "1.00000"]);
    }
}
