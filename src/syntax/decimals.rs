//! What the readers of every format need to know of decimals in a text.

/// The length of the `0.000` that `text` starts with, whatever follows it, or 0. Most of a large table is zeros.
#[inline(always)]
pub fn leading_zero(text: &[u8]) -> usize {
    match text {
        [b'0', b'.', decimals @ ..] => 2 + decimals.iter().take_while(|&&digit| digit == b'0').count(),
        _ => 0,
    }
}

/// Whether the `stride` bytes before `at` and the byte after them come again, as in a run of `, 0.0`.
#[inline]
pub fn repeats(text: &[u8], at: usize, stride: usize) -> bool {
    let Some(next) = text[at..].first_chunk::<16>() else { return false };
    let Some(last) = text[at - stride..].first_chunk::<16>() else { return false };
    (u128::from_le_bytes(*next) ^ u128::from_le_bytes(*last)).trailing_zeros() as usize / 8 > stride
}

/// Whether `value` is not finite, or is zero only because `text` is too small for an f64.
pub fn is_out_of_range(value: f64, text: &[u8]) -> bool {
    let mut significand = text.iter().take_while(|byte| !byte.eq_ignore_ascii_case(&b'e'));
    !value.is_finite() || (value == 0.0 && significand.any(|digit| (b'1'..=b'9').contains(digit)))
}
