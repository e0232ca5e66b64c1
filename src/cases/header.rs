//! Finds a case file's header, under any title, and the delimiter that it uses.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::io;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::cell::unguarded;
use super::fields::Fields;
use super::records::{Block, Records};
use super::states::caseless;
use crate::network::{Network, VarId};

/// In order of preference.
const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// How many rows are searched for the header.
const MOST_TITLE_ROWS: usize = 50;

/// Looks variables up by the names that people give their columns.
pub(super) struct Names<'a> {
    pub network: &'a Network,
    caseless: OnceCell<FxHashMap<String, Vec<VarId>>>,
}

impl<'a> Names<'a> {
    pub fn new(network: &'a Network) -> Self {
        Self { network, caseless: OnceCell::new() }
    }

    /// The variable of exactly this name, or else all that differ from it only in letter case.
    pub fn find(&self, title: &str) -> Vec<VarId> {
        let network = self.network;
        let name = unguarded(title.trim()).unwrap_or(title.trim());
        let exact = network.find(unguarded(title).unwrap_or(title));
        if let Some(variable) = exact.or_else(|| network.find(&name.nfc().collect::<String>())) {
            return vec![variable];
        }
        let by_name = self.caseless.get_or_init(|| {
            network.ids().map(|id| (caseless(&network[id].name), id)).into_group_map().into_iter().collect()
        });
        by_name.get(&caseless(name)).cloned().unwrap_or_default()
    }
}

/// The row that names the columns.
pub(super) struct Header {
    /// Holds just that row, or nothing if the file is empty.
    pub row: Block,
    /// The delimiter of that row.
    pub delimiter: u8,
}

/// A row that might be the header.
struct Candidate {
    index: usize,
    width: usize,
    filled: usize,
    variables: Vec<(usize, VarId)>,
}

impl Candidate {
    fn of(index: usize, fields: &Fields, names: &Names) -> Self {
        let variable = |cell| Some((cell, *names.find(&fields.text(cell)).first()?));
        let filled = (0..fields.count()).filter(|&cell| !fields.is_blank(cell));
        Self {
            index,
            width: fields.count(),
            filled: filled.clone().count(),
            variables: filled.filter_map(variable).collect(),
        }
    }

    /// A title may mention a variable, but the header names more, or has more cells.
    fn merit(&self) -> (usize, usize) {
        if self.variables.is_empty() { (0, self.filled.min(2)) } else { (self.variables.len(), self.filled) }
    }

    /// Whether a later row is a case under this header. If so the search ends, since states may be
    /// spelt like variables.
    fn heads(&self, fields: &Fields, network: &Network) -> bool {
        let holds_state = |&(cell, variable): &(usize, VarId)| {
            let text = fields.text(cell);
            network[variable].domain.names().iter().any(|state| state.eq_ignore_ascii_case(text.trim()))
        };
        fields.count() == self.width && self.variables.iter().any(holds_state)
    }
}

fn best_row(rows: &Block, delimiter: u8, names: &Names) -> Option<Candidate> {
    let (mut fields, mut best) = (Fields::new(delimiter), None::<Candidate>);
    for (index, row) in rows.records().enumerate() {
        // A title's quotes need not be in order, and the header's are checked later.
        let _ = fields.split(row.bytes);
        if best.as_ref().is_some_and(|best| best.heads(&fields, names.network)) {
            break;
        }
        let candidate = Candidate::of(index, &fields, names);
        if best.as_ref().is_none_or(|best| candidate.merit() > best.merit()) {
            best = Some(candidate);
        }
    }
    best
}

/// Takes the header and any title above it from `records`, and sets their delimiter.
pub(super) fn take(records: &mut Records, delimiter: Option<u8>, names: &Names) -> io::Result<Header> {
    let mut found = Vec::new();
    for &delimiter in delimiter.as_ref().map_or(&DELIMITERS[..], std::slice::from_ref) {
        records.set_delimiter(delimiter);
        let Some(row) = best_row(&records.peek(MOST_TITLE_ROWS)?, delimiter, names) else { continue };
        let is_plain = row.index == 0 && row.variables.len() > 2;
        found.push((row, delimiter));
        if is_plain {
            break;
        }
    }
    let best = found.iter().min_by_key(|(row, _)| Reverse(row.merit()));
    let (index, delimiter) = best.map_or((0, DELIMITERS[0]), |(row, delimiter)| (row.index, *delimiter));
    records.set_delimiter(delimiter);
    let mut row = Block::default();
    for _ in 0..=index {
        records.take(1, &mut row)?;
    }
    Ok(Header { row, delimiter })
}

/// The delimiter of a file with no header: the one that splits most of its first rows into `width` cells.
pub(super) fn delimiter_for(width: usize, records: &mut Records) -> io::Result<u8> {
    let mut fits = Vec::new();
    for delimiter in DELIMITERS {
        records.set_delimiter(delimiter);
        let (rows, mut fields) = (records.peek(MOST_TITLE_ROWS)?, Fields::new(delimiter));
        let fitting = rows.records().filter(|row| fields.split(row.bytes).is_ok() && fields.count() == width);
        fits.push((fitting.count(), delimiter));
    }
    Ok(fits
        .into_iter()
        .min_by_key(|&(count, _)| Reverse(count))
        .map_or(DELIMITERS[0], |(_, delimiter)| delimiter))
}
