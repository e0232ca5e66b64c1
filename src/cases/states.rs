//! What a cell says about a variable: one of its states, or nothing.

use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::cell::unguarded;
use super::fields::{Fields, PADDING};
use crate::exact::UNOBSERVED;
use crate::network::{Domain, State};

/// What stands for an unobserved value, unless it is a state.
const MISSING: [&str; 4] = ["", "NA", "?", "*"];
const TRUE: [&str; 5] = ["true", "TRUE", "True", "1", "yes"];
const FALSE: [&str; 5] = ["false", "FALSE", "False", "0", "no"];
/// Beyond this, different integers may be one f64.
const LARGEST_EXACT: f64 = 1e15;

/// Why a cell names no state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Unreadable {
    Unknown,
    /// It could be any of these states, or [`UNOBSERVED`].
    Ambiguous(Vec<u32>),
}

/// A short cell as one integer: its bytes, with its length in the last.
type Key = u128;
/// No cell is this long.
const NO_KEY: Key = Key::MAX;
const KEY_MASKS: [Key; PADDING] = {
    let (mut masks, mut length) = ([0; PADDING], 1);
    while length < PADDING {
        masks[length] = masks[length - 1] << 8 | 0xff;
        length += 1;
    }
    masks
};

#[inline]
fn key(padded: &[u8; PADDING], length: usize) -> Option<Key> {
    Some(Key::from_le_bytes(*padded) & KEY_MASKS.get(length)? | (length as Key) << (Key::BITS - 8))
}

/// Reads the cells of the variables of one type.
#[derive(Debug)]
pub(super) struct StateReader {
    domain: Arc<Domain>,
    /// The usual short spellings, in an open-addressed table that is mostly empty. Which state a
    /// cell holds cannot be predicted, so finding it must take no branch that depends on that.
    slots: Vec<(Key, u32)>,
    /// The states by [`folded`] name.
    loose: OnceLock<FxHashMap<String, Vec<u32>>>,
}

impl StateReader {
    pub fn new(domain: Arc<Domain>) -> Self {
        let mut reader = Self { domain: Arc::clone(&domain), slots: Vec::new(), loose: OnceLock::new() };
        let truths = domain.truth(true).map(|_| TRUE.into_iter().chain(FALSE)).into_iter().flatten();
        let spellings = domain.names().iter().map(String::as_str).chain(MISSING).chain(truths);
        let entry = |text: &str| {
            let mut padded = [0; PADDING];
            padded.get_mut(..text.len())?.copy_from_slice(text.as_bytes());
            Some((key(&padded, text.len())?, reader.interpret(text).ok()?))
        };
        let entries = spellings.filter_map(entry).collect_vec();
        reader.slots = vec![(NO_KEY, 0); (4 * entries.len() + 1).next_power_of_two()];
        for (key, state) in entries {
            let slot = reader.slot(key);
            reader.slots[slot] = (key, state);
        }
        reader
    }

    /// The slot that holds `key`, or the empty one where it would go.
    #[inline]
    fn slot(&self, key: Key) -> usize {
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
        let mixed = (key as u64 ^ ((key >> 64) as u64).rotate_left(29)).wrapping_mul(GOLDEN_RATIO);
        let mut slot = (mixed >> (u64::BITS - self.slots.len().trailing_zeros())) as usize;
        while self.slots[slot].0 != key && self.slots[slot].0 != NO_KEY {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        slot
    }

    /// The state in a cell, or [`UNOBSERVED`].
    #[inline]
    pub fn read(&self, fields: &Fields, cell: usize) -> Result<u32, Unreadable> {
        let (padded, length) = fields.padded(cell);
        if let Some(key) = key(padded, length)
            && let (found, state) = self.slots[self.slot(key)]
            && found == key
        {
            return Ok(state);
        }
        self.interpret(&fields.text(cell))
    }

    /// As [`Self::read`], for any spelling.
    #[inline(never)]
    pub fn interpret(&self, cell: &str) -> Result<u32, Unreadable> {
        let exact = |name: &str| {
            unguarded(name).and_then(|name| self.domain.find(name)).or_else(|| self.domain.find(name))
        };
        let trimmed = cell.trim();
        if let Some(state) = exact(cell).or_else(|| exact(trimmed)) {
            return Ok(state as u32);
        }
        if trimmed.is_empty() {
            return Ok(UNOBSERVED);
        }
        let typed = folded(unguarded(trimmed).unwrap_or(trimmed));
        let mut readings = self.loosely(&typed).to_vec();
        if MISSING.iter().any(|missing| missing.eq_ignore_ascii_case(trimmed)) {
            readings.push(UNOBSERVED);
        }
        if let Some((whole, thousands)) = trimmed.split_once('.')
            && thousands.len() == 3
            && !whole.ends_with('0')
            && !readings.is_empty()
        {
            // `1.000` is a thousand in much of the world.
            readings.extend(self.loosely(&format!("{whole}{thousands}")));
        }
        match readings[..] {
            [state] => Ok(state),
            [] => self.truth(&typed).map(|state| state as u32).ok_or(Unreadable::Unknown),
            _ => Err(Unreadable::Ambiguous(readings)),
        }
    }

    fn loosely(&self, folded_name: &str) -> &[u32] {
        let by_name = self.loose.get_or_init(|| {
            let mut by_name = FxHashMap::<_, Vec<_>>::default();
            for (name, state) in self.domain.names().iter().zip(0..) {
                by_name.entry(folded(name)).or_default().push(state);
            }
            by_name
        });
        by_name.get(folded_name).map_or(&[], Vec::as_slice)
    }

    fn truth(&self, typed: &str) -> Option<State> {
        let value = TRUE.contains(&typed);
        self.domain.truth(value).filter(|_| value || FALSE.contains(&typed))
    }
}

/// A name without its letter case, stray spaces or accidents of Unicode.
pub(super) fn caseless(name: &str) -> String {
    name.trim().to_lowercase().nfc().collect()
}

/// As [`caseless`], and with a number in one spelling, so that `1.0` and `1,0` are `1`.
fn folded(name: &str) -> String {
    let name = caseless(name);
    // Before three digits, a comma may as well mark thousands.
    let has_decimal_comma = name.split_once(',').is_some_and(|(_, decimals)| decimals.len() != 3);
    let number = if has_decimal_comma { name.replace(',', ".").parse() } else { name.parse::<f64>() };
    number
        .ok()
        .filter(|number| number.abs() < LARGEST_EXACT)
        .map_or(name, |number| (number + 0.0).to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(states: &[&str], cell: &str) -> Result<u32, Unreadable> {
        let domain = Domain::new(states.iter().map(|&name| name.into()).collect(), None);
        let mut fields = Fields::new(b'\t');
        fields.split(format!("{cell}\t\n").as_bytes()).unwrap();
        StateReader::new(Arc::new(domain)).read(&fields, 0)
    }

    #[test]
    fn reads_cells_as_people_type_them() {
        for cell in ["true", " TRUE ", "1", "1.0", "1,0", "Yes"] {
            assert_eq!(read(&["false", "true"], cell), Ok(1), "{cell}");
        }
        assert_eq!(read(&["2", "0", "1"], "0.00"), Ok(1));
        assert_eq!(read(&["a", "A"], "A"), Ok(1));
        assert_eq!(read(&["EU", "NA"], "NA"), Ok(1));
        assert_eq!(read(&["EU", "NA"], "?"), Ok(UNOBSERVED));
        assert_eq!(read(&["x", "café"], "CAFE\u{301}"), Ok(1));
        assert_eq!(read(&["a_rather_long_name_1", "a_rather_long_name_2"], "a_rather_long_name_2"), Ok(1));
        assert_eq!(read(&["'=x", "=x"], "'=x"), Ok(1));
        assert_eq!(read(&["'=x", "=x"], "''=x"), Ok(0));
    }

    #[test]
    fn never_guesses() {
        assert_eq!(read(&["low", "high"], "1"), Err(Unreadable::Unknown));
        assert_eq!(read(&["1", "2"], "1,000"), Err(Unreadable::Unknown));
        assert_eq!(read(&["ab", "AB"], "Ab"), Err(Unreadable::Ambiguous(vec![0, 1])));
        assert_eq!(read(&["1", "1000"], "1.000"), Err(Unreadable::Ambiguous(vec![0, 1])));
        assert_eq!(read(&["Na", "K"], "NA"), Err(Unreadable::Ambiguous(vec![0, UNOBSERVED])));
    }
}
