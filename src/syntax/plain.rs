//! The fast path for what large models mostly are: tables of nothing but states and plain numbers.
//!
//! It takes a subset of what the grammar takes, and gives up on a whole table at the first surprise.

use std::io::Write;

use super::ast::PlainRows;
use crate::diagnostic::{FileId, Span};
use crate::network::name::RESERVED;

/// The table that opens at byte `brace`, if it is plain.
pub(super) fn scan(text: &str, file: FileId, brace: usize) -> Option<PlainRows> {
    let mut scanner = Scanner { bytes: text.as_bytes(), at: brace + 1 };
    let (mut states, mut values, mut rows) = (Vec::new(), Vec::new(), Vec::new());
    let mut shape = None;
    scanner.skip_between_rows();
    while scanner.peek() != b'}' {
        let (start, states_before, values_before) = (scanner.at, states.len(), values.len());
        scanner.separated(b'=', |scanner| scanner.state().map(|state| states.push(state)))?;
        scanner.expect(b'>')?;
        scanner.skip_spaces();
        let numbers = scanner.at;
        let is_chance = scanner.expect(b'[').is_none();
        if is_chance {
            let chance = scanner.number()?;
            values.extend([chance, complement(&text[numbers..scanner.at])?]);
        } else {
            scanner.separated(b']', |scanner| scanner.number().map(|value| values.push(value)))?;
        }
        rows.push([start, numbers, scanner.at].map(|byte| byte as u32));
        let this_shape = (states.len() - states_before, values.len() - values_before, is_chance);
        scanner.skip_spaces();
        if *shape.get_or_insert(this_shape) != this_shape || !b"\n\r;#}".contains(&scanner.peek()) {
            return None;
        }
        scanner.skip_between_rows();
    }
    let span = Span::new(file, brace..scanner.at + 1);
    shape.map(|(_, _, are_chances)| PlainRows { span, states, values, rows, are_chances })
}

struct Scanner<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl Scanner<'_> {
    fn peek(&self) -> u8 {
        self.bytes.get(self.at).copied().unwrap_or(0)
    }

    fn expect(&mut self, byte: u8) -> Option<()> {
        (self.peek() == byte).then(|| self.at += 1)
    }

    fn skip(&mut self, is_skipped: impl Fn(u8) -> bool) {
        while self.bytes.get(self.at).is_some_and(|&byte| is_skipped(byte)) {
            self.at += 1;
        }
    }

    fn skip_spaces(&mut self) {
        self.skip(|byte| byte == b' ' || byte == b'\t');
    }

    fn skip_between_rows(&mut self) {
        loop {
            self.skip(|byte| matches!(byte, b' ' | b'\t' | b'\n' | b'\r' | b';'));
            if self.peek() != b'#' {
                return;
            }
            self.skip(|byte| byte != b'\n' && byte != b'\r');
        }
    }

    /// Reads items with commas between them, and then `last`.
    fn separated(&mut self, last: u8, mut item: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        loop {
            self.skip_spaces();
            item(self)?;
            self.skip_spaces();
            if self.expect(b',').is_none() {
                return self.expect(last);
            }
        }
    }

    /// The bytes of a state's name, with any quotes.
    fn state(&mut self) -> Option<(u32, u32)> {
        let start = self.at;
        if self.expect(b'"').is_some() {
            self.skip(|byte| !matches!(byte, b'"' | b'\\' | b'\n' | b'\r'));
            self.expect(b'"')?;
        } else if self.peek().is_ascii_digit() {
            self.skip(|byte| byte.is_ascii_digit());
        } else {
            self.skip(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            if matches!(&self.bytes[start..self.at], b"" | b"_") || is_reserved(&self.bytes[start..self.at]) {
                return None;
            }
        }
        Some((start as u32, self.at as u32))
    }

    fn number(&mut self) -> Option<f64> {
        let rest = &self.bytes[self.at..];
        let (value, length) = fast_float2::parse_partial::<f64, _>(rest).ok()?;
        let number = &rest[..length];
        // That parser also takes signs, `inf`, `1.` and `1.e3`, and rounds what is too small to 0.
        let digits = number.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let is_decimal = match number[digits..] {
            [b'.', next, ..] => next.is_ascii_digit(),
            [b'.'] => false,
            _ => digits > 0,
        };
        let is_faithful = value.is_normal() || number.iter().all(|byte| matches!(byte, b'0' | b'.'));
        self.at += length;
        (is_decimal && is_faithful).then_some(value)
    }
}

/// Whether a word is reserved and is no state. Each that is starts with a small letter.
fn is_reserved(word: &[u8]) -> bool {
    word[0].is_ascii_lowercase()
        && !matches!(word, b"true" | b"false")
        && RESERVED.iter().any(|reserved| reserved.len() == word.len() && reserved.as_bytes() == word)
}

/// One minus a decimal from 0 to 1, rounded only once.
fn complement(decimal: &str) -> Option<f64> {
    let (mantissa, exponent) = decimal.split_once(['e', 'E']).unwrap_or((decimal, "0"));
    let places = mantissa.split_once('.').map_or(0, |(_, fraction)| fraction.len());
    let places = u32::try_from((places as i64).checked_sub(exponent.parse().ok()?)?).ok()?;
    let mut digits = mantissa.bytes().filter(u8::is_ascii_digit);
    let scaled =
        digits.try_fold(0_u128, |sum, digit| sum.checked_mul(10)?.checked_add((digit - b'0').into()))?;
    let one = 10_u128.checked_pow(places)?;
    let rest = one.checked_sub(scaled)?;
    if places <= 15 {
        return Some(rest as u64 as f64 / one as u64 as f64);
    }
    let mut text = [b' '; 48];
    write!(text.as_mut_slice(), "{rest}e-{places}").ok()?;
    fast_float2::parse(text.trim_ascii_end()).ok()
}
