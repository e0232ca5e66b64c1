//! The fast path for what large models mostly are: tables of nothing but states and decimals.
//!
//! It takes a subset of what the grammar takes, and gives up on a whole table at the first surprise.

use std::io::Write;

use super::ast::{PlainForm, PlainName, PlainRow, PlainRows};
use crate::diagnostic::{FileId, Span};
use crate::network::name::RESERVED;

/// The table that opens at byte `brace`, if it is plain.
pub(super) fn scan(text: &str, file: FileId, brace: usize) -> Option<PlainRows> {
    let mut scanner = Scanner { text, at: brace + 1, names: Vec::new(), values: Vec::new() };
    let mut rows = Vec::new();
    scanner.skip_between_rows();
    while scanner.peek() != b'}' {
        rows.push(scanner.row()?);
        scanner.skip_spaces();
        if !matches!(scanner.peek(), b'\n' | b'\r' | b';' | b'#' | b'}') {
            return None;
        }
        scanner.skip_between_rows();
    }
    let Scanner { at, names, values, .. } = scanner;
    Some(PlainRows { span: Span::new(file, brace..at + 1), rows, names, values })
}

struct Scanner<'a> {
    text: &'a str,
    at: usize,
    names: Vec<PlainName>,
    values: Vec<f64>,
}

impl<'a> Scanner<'a> {
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    fn peek(&self) -> u8 {
        self.text.as_bytes().get(self.at).copied().unwrap_or(0)
    }

    fn take(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == byte;
        self.at += usize::from(is_next);
        is_next
    }

    fn expect(&mut self, byte: u8) -> Option<()> {
        self.take(byte).then_some(())
    }

    fn skip(&mut self, is_skipped: impl Fn(u8) -> bool) {
        self.at += self.rest().iter().take_while(|&&byte| is_skipped(byte)).count();
    }

    fn skip_spaces(&mut self) {
        self.skip(|byte| byte == b' ' || byte == b'\t');
    }

    /// Skips what a list may hold between its items.
    fn skip_lines(&mut self) {
        self.skip(|byte| matches!(byte, b' ' | b'\t' | b'\n' | b'\r'));
    }

    fn skip_between_rows(&mut self) {
        loop {
            self.skip_lines();
            if self.take(b'#') {
                self.skip(|byte| byte != b'\n' && byte != b'\r');
            } else if !self.take(b';') {
                return;
            }
        }
    }

    fn row(&mut self) -> Option<PlainRow> {
        let (start, names_before, values_before) = (self.at, self.names.len(), self.values.len());
        let mut is_alternative = false;
        loop {
            self.name(is_alternative)?;
            self.skip_spaces();
            is_alternative = self.take(b'|');
            if !is_alternative && !self.take(b',') {
                break;
            }
            self.skip_spaces();
        }
        self.expect(b'=').and(self.expect(b'>'))?;
        self.skip_spaces();
        let (distribution, names) = (self.at, self.names.len() - names_before);
        let form = if self.take(b'[') { self.list()? } else { self.lone()? };
        let [start, distribution, end, names, values] =
            [start, distribution, self.at, names, self.values.len() - values_before]
                .map(|number| number as u32);
        Some(PlainRow { start, distribution, end, names, values, form })
    }

    fn lone(&mut self) -> Option<PlainForm> {
        let start = self.at;
        if let Some(chance) = self.number()
            && let Some(complement) = remainder([&self.text[start..self.at]])
        {
            self.values.extend([chance, complement]);
            return Some(PlainForm::Chance);
        }
        self.at = start;
        self.name(false).map(|()| PlainForm::Word)
    }

    /// Reads on from a `[`.
    fn list(&mut self) -> Option<PlainForm> {
        self.skip_lines();
        let (start, first_value) = (self.at, self.values.len());
        let is_named = self.label().is_some();
        self.at = start;
        self.names.truncate(self.names.len() - usize::from(is_named));
        let mut decimals = smallvec::SmallVec::<[&str; 32]>::new();
        let mut blank = None;
        while self.peek() != b']' || self.values.len() == first_value {
            if is_named {
                self.label()?;
            }
            let start = self.at;
            let value = if blank.is_none() && self.take(b'_') { None } else { Some(self.number()?) };
            match value {
                Some(_) => decimals.push(&self.text[start..self.at]),
                None => blank = Some(self.values.len()),
            }
            self.values.push(value.unwrap_or_default());
            if !self.take(b',') {
                self.skip_lines();
                break;
            }
            self.skip_lines();
        }
        if let Some(blank) = blank {
            self.values[blank] = remainder(decimals)?;
        }
        self.expect(b']').map(|()| if is_named { PlainForm::Named } else { PlainForm::List })
    }

    /// Reads `state: `, and keeps the name only if it is all there.
    fn label(&mut self) -> Option<()> {
        self.name(false)?;
        if !self.take(b':') {
            return self.names.pop().and(None);
        }
        self.skip_spaces();
        Some(())
    }

    fn name(&mut self, is_alternative: bool) -> Option<()> {
        let start = self.at;
        if self.take(b'"') {
            self.skip(|byte| !matches!(byte, b'"' | b'\\' | b'\n' | b'\r'));
            self.expect(b'"')?;
        } else if self.peek().is_ascii_digit() {
            self.skip(|byte| byte.is_ascii_digit());
        } else {
            self.skip(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            if self.at == start || is_reserved(&self.text[start..self.at]) {
                return None;
            }
        }
        self.names.push(PlainName { start: start as u32, end: self.at as u32, is_alternative });
        Some(())
    }

    fn number(&mut self) -> Option<f64> {
        let rest = self.rest();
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
fn is_reserved(word: &str) -> bool {
    word.as_bytes()[0].is_ascii_lowercase() && !matches!(word, "true" | "false") && RESERVED.contains(&word)
}

/// A decimal as an integer, and the power of ten that divides it.
fn scaled(decimal: &str) -> Option<(u128, u32)> {
    let (mut integer, mut places, mut is_fraction) = (0_u128, 0_i64, false);
    for (at, byte) in decimal.bytes().enumerate() {
        match byte {
            b'.' => is_fraction = true,
            b'e' | b'E' => {
                places = places.checked_sub(decimal[at + 1..].parse().ok()?)?;
                break;
            }
            _ => {
                integer = integer.checked_mul(10)?.checked_add((byte - b'0').into())?;
                places += i64::from(is_fraction);
            }
        }
    }
    Some((integer, places.try_into().ok()?))
}

/// One minus some decimals, rounded only once, unless that is negative or they have too many places.
fn remainder<'a>(decimals: impl IntoIterator<Item = &'a str>) -> Option<f64> {
    let (mut rest, mut places) = (1_u128, 0);
    for decimal in decimals {
        let (taken, its_places) = scaled(decimal)?;
        let most = places.max(its_places);
        let widen = |integer: u128, places| integer.checked_mul(10_u128.checked_pow(most - places)?);
        (rest, places) = (widen(rest, places)?.checked_sub(widen(taken, its_places)?)?, most);
    }
    if places <= 15 {
        return Some(rest as u64 as f64 / 10_u64.pow(places) as f64);
    }
    let mut text = [b' '; 48];
    write!(text.as_mut_slice(), "{rest}e-{places}").ok()?;
    fast_float2::parse(text.trim_ascii_end()).ok()
}
