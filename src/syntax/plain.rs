//! The fast path for what large models mostly are: tables of nothing but states and decimals.
//!
//! It takes a subset of what the grammar takes, and gives up on a whole table at the first surprise.

use std::io::Write;

use super::ast::{PlainForm, PlainName, PlainRow, PlainRows};
use crate::diagnostic::{FileId, Span};
use crate::network::name::RESERVED;

/// For each byte, whether a name may hold it with no quotes.
const IS_IN_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

/// The lists of the table at hand, which grow in the same memory for every table.
#[derive(Default)]
pub(super) struct Lists {
    rows: Vec<PlainRow>,
    names: Vec<PlainName>,
    values: Vec<f64>,
}

/// A list in just the memory that it needs. A long one is taken, since a copy would double it.
fn fitted<T: Copy>(list: &mut Vec<T>) -> Box<[T]> {
    const LONG: usize = 1 << 16;
    if list.len() < LONG { list.as_slice().into() } else { std::mem::take(list).into() }
}

/// The table that opens at byte `brace`, if it is plain.
pub(super) fn scan(text: &str, file: FileId, brace: usize, lists: &mut Lists) -> Option<PlainRows> {
    let Lists { rows, names, values } = lists;
    rows.clear();
    names.clear();
    values.clear();
    let mut scanner = Scanner { text, at: brace + 1, names, values };
    scanner.skip_between_rows();
    while scanner.peek() != b'}' {
        rows.push(scanner.row()?);
        scanner.skip_spaces();
        if !matches!(scanner.peek(), b'\n' | b'\r' | b';' | b'#' | b'}') {
            return None;
        }
        scanner.skip_between_rows();
    }
    let span = Span::new(file, brace..scanner.at + 1);
    Some(PlainRows { span, rows: fitted(rows), names: fitted(names), values: fitted(values) })
}

struct Scanner<'a> {
    text: &'a str,
    at: usize,
    names: &'a mut Vec<PlainName>,
    values: &'a mut Vec<f64>,
}

impl<'a> Scanner<'a> {
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    fn since(&self, start: usize) -> &'a [u8] {
        &self.text.as_bytes()[start..self.at]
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
        Some(PlainRow {
            start: start as u32,
            distribution: distribution as u32,
            end: self.at as u32,
            names: names as u32,
            values: (self.values.len() - values_before) as u32,
            form,
        })
    }

    fn lone(&mut self) -> Option<PlainForm> {
        let start = self.at;
        if let Some(chance) = self.number()
            && let Some(complement) = remainder([self.since(start)])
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
        let mut decimals = smallvec::SmallVec::<[&[u8]; 32]>::new();
        let mut blank = None;
        while self.peek() != b']' || self.values.len() == first_value {
            if is_named {
                self.label()?;
            }
            let start = self.at;
            let value = if blank.is_none() && self.take(b'_') { None } else { Some(self.number()?) };
            match value {
                Some(_) => decimals.push(self.since(start)),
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
            self.skip(|byte| IS_IN_WORD[usize::from(byte)]);
            if self.at == start || is_reserved(self.since(start)) {
                return None;
            }
        }
        self.names.push(PlainName { start: start as u32, end: self.at as u32, is_alternative });
        Some(())
    }

    #[inline(always)]
    fn number(&mut self) -> Option<f64> {
        let rest = self.rest();
        // Nearly every number is a 0, or starts as `0.5` does and so needs no second look.
        match rest {
            [b'0', b',' | b']', ..] => {
                self.at += 1;
                Some(0.0)
            }
            [b'0', b'.', b'0'..=b'9', ..]
                if let Ok((value, length)) = fast_float2::parse_partial::<f64, _>(rest)
                    && value.is_normal() =>
            {
                self.at += length;
                Some(value)
            }
            _ => self.any_number(),
        }
    }

    fn any_number(&mut self) -> Option<f64> {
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

/// Whether a word is reserved and is no state. None that is has a capital or a digit.
fn is_reserved(word: &[u8]) -> bool {
    word.iter().all(|&byte| byte >= b'_')
        && !matches!(word, b"true" | b"false")
        && RESERVED.iter().any(|reserved| reserved.as_bytes() == word)
}

/// A decimal as an integer, and the power of ten that divides it.
fn scaled(decimal: &[u8]) -> Option<(u128, u32)> {
    let (mut integer, mut places, mut is_fraction) = (0_u128, 0_i64, false);
    for (at, byte) in decimal.iter().copied().enumerate() {
        match byte {
            b'.' => is_fraction = true,
            b'e' | b'E' => {
                places = places.checked_sub(str::from_utf8(&decimal[at + 1..]).ok()?.parse().ok()?)?;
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
fn remainder<'a>(decimals: impl IntoIterator<Item = &'a [u8]>) -> Option<f64> {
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
