//! The fast path for what large models mostly are: tables of nothing but states and decimals.
//!
//! It takes a subset of what the grammar takes, and gives up on a whole table at the first surprise.

use std::io::Write;

use super::ast::{Joint, PlainForm, PlainName, PlainRow, PlainRows};
use super::decimals::repeats;
use super::scanner::Scanner;
use crate::diagnostic::{FileId, Span};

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
    lists.rows.clear();
    lists.names.clear();
    lists.values.clear();
    let scanner = &mut Scanner { text, at: brace + 1 };
    scanner.skip_between_lines();
    while scanner.peek() != b'}' {
        lists.row(scanner)?;
        scanner.skip_spaces();
        if !matches!(scanner.peek(), b'\n' | b'\r' | b';' | b'#' | b'}') {
            return None;
        }
        scanner.skip_between_lines();
    }
    let (span, Lists { rows, names, values }) = (Span::new(file, brace..scanner.at + 1), lists);
    Some(PlainRows { span, rows: fitted(rows), names: fitted(names), values: fitted(values) })
}

impl Lists {
    fn row(&mut self, scanner: &mut Scanner) -> Option<()> {
        let (start, names_before, values_before) = (scanner.at, self.names.len(), self.values.len());
        let mut joint = Joint::Apart;
        loop {
            self.name(scanner, joint)?;
            if scanner.take_dots() {
                self.name(scanner, Joint::Dots)?;
            }
            scanner.skip_spaces();
            joint = match scanner.peek() {
                b',' => Joint::Apart,
                b'|' => Joint::Bar,
                _ => break,
            };
            scanner.at += 1;
            scanner.skip_spaces();
        }
        scanner.expect(b'=').and(scanner.expect(b'>'))?;
        scanner.skip_spaces();
        let (distribution, names) = (scanner.at, self.names.len() - names_before);
        let form = if scanner.take(b'[') { self.list(scanner)? } else { self.lone(scanner)? };
        self.rows.push(PlainRow {
            start: start as u32,
            distribution: distribution as u32,
            end: scanner.at as u32,
            names: names as u32,
            values: (self.values.len() - values_before) as u32,
            form,
        });
        Some(())
    }

    fn lone(&mut self, scanner: &mut Scanner) -> Option<PlainForm> {
        let start = scanner.at;
        if matches!(scanner.peek(), b'.' | b'0'..=b'9')
            && let Some(chance) = scanner.number()
            && let Some(complement) = remainder([scanner.since(start)])
        {
            self.values.extend([chance, complement]);
            return Some(PlainForm::Chance);
        }
        scanner.at = start;
        self.name(scanner, Joint::Apart).map(|()| PlainForm::Word)
    }

    /// Reads on from a `[`.
    fn list(&mut self, scanner: &mut Scanner) -> Option<PlainForm> {
        scanner.skip_lines();
        let (start, first_name, first_value) = (*scanner, self.names.len(), self.values.len());
        let mut ahead = start;
        let is_named = ahead.word().is_some() && ahead.peek() == b':';
        if let Some(blank) = self.entries(scanner, is_named, |_| {})? {
            // Few lists have a `_`, so only those are read again for their digits.
            let mut decimals = smallvec::SmallVec::<[&[u8]; 32]>::new();
            self.names.truncate(first_name);
            self.values.truncate(first_value);
            self.entries(&mut { start }, is_named, |decimal| decimals.push(decimal))?;
            self.values[blank] = remainder(decimals)?;
        }
        Some(if is_named { PlainForm::Named } else { PlainForm::List })
    }

    /// Reads a list's entries and its `]`, and gives the place among the values of its `_`, if it has one.
    #[inline(always)]
    fn entries<'a>(
        &mut self,
        outer: &mut Scanner<'a>,
        is_named: bool,
        mut on_decimal: impl FnMut(&'a [u8]),
    ) -> Option<Option<usize>> {
        // A copy can stay in registers.
        let (mut scanner, mut blank) = (*outer, None);
        loop {
            if is_named {
                self.name(&mut scanner, Joint::Apart)?;
                scanner.expect(b':')?;
                scanner.skip_spaces();
            }
            let start = scanner.at;
            if blank.is_none() && scanner.take(b'_') {
                blank = Some(self.values.len());
                self.values.push(0.0);
            } else {
                let (value, decimal) = (scanner.number()?, scanner.since(start));
                // The same number again, after the same `, `, need not be read.
                let stride = decimal.len() + 2;
                let may_repeat = !is_named && scanner.rest().starts_with(b", ");
                loop {
                    self.values.push(value);
                    on_decimal(decimal);
                    if !may_repeat || !repeats(scanner.text.as_bytes(), scanner.at, stride) {
                        break;
                    }
                    scanner.at += stride;
                }
            }
            if matches!(scanner.rest(), [b',', b' ', b'0'..=b'9', ..]) {
                scanner.at += 2;
                continue;
            }
            let has_comma = scanner.take(b',');
            scanner.skip_lines();
            if scanner.take(b']') {
                *outer = scanner;
                return Some(blank);
            } else if !has_comma {
                return None;
            }
        }
    }

    #[inline(always)]
    fn name(&mut self, scanner: &mut Scanner, joint: Joint) -> Option<()> {
        let start = scanner.at as u32;
        scanner.word()?;
        self.names.push(PlainName { start, end: scanner.at as u32, joint });
        Some(())
    }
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
