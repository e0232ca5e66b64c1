//! A full table as the few rows that a person would write: equal rows share a pattern.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::network::{State, advance};

/// Proving that patterns cover a table costs the square of their number, so more rows are left as they are.
const MOST_FOLDED_ROWS: usize = 2000;
/// Folding is not tried on a table with more rows times parents than this.
const MOST_LABELS: usize = 1 << 20;

/// The rows of a table that have the same numbers, for some states of each parent.
pub struct Fold {
    /// For each parent, in ascending order.
    pub states: Vec<Vec<State>>,
    /// One of those rows.
    pub row: usize,
}

/// Folds a table whose parents have `sizes` states and whose rows have `width` numbers.
/// No two folds overlap, except that the last may match everything and take what is left.
pub fn fold(table: &[f64], width: usize, sizes: &[usize]) -> Option<Vec<Fold>> {
    if table.len() / width * sizes.len() > MOST_LABELS {
        return None;
    }
    let mut groups: FxHashMap<Vec<u64>, Vec<Fold>> = FxHashMap::default();
    let mut states = vec![0; sizes.len()];
    for (row, numbers) in table.chunks_exact(width).enumerate() {
        let group = groups.entry(numbers.iter().map(|number| number.to_bits()).collect()).or_default();
        group.push(Fold { states: states.iter().map(|&state| vec![state]).collect(), row });
        if groups.len() > MOST_FOLDED_ROWS {
            return None;
        }
        advance(&mut states, |at| sizes[at]);
    }
    let mut groups: Vec<Vec<Fold>> =
        groups.into_values().map(merge).sorted_by_key(|group| (group.len(), group[0].row)).collect();
    let everything = sizes.iter().map(|&size| (0..size).collect()).collect();
    // A last row for all the rest hides its cases, so it must save several rows or be the usual case.
    let cases = |fold: &Fold| fold.states.iter().map(Vec::len).product::<usize>();
    let is_rest = |group: &mut Vec<Fold>| {
        group.len() > 2
            || (group.len() == 2 && 2 * group.iter().map(cases).sum::<usize>() >= table.len() / width)
    };
    let rest = groups.pop_if(is_rest).map(|group| Fold { states: everything, row: group[0].row });
    let folds = groups.into_iter().flatten().sorted_by_key(|fold| fold.row).chain(rest).collect_vec();
    (folds.len() <= MOST_FOLDED_ROWS).then_some(folds)
}

/// Joins, for each parent in turn, the folds that differ in that parent only.
fn merge(mut folds: Vec<Fold>) -> Vec<Fold> {
    for at in (0..folds[0].states.len()).rev() {
        let mut joined: FxHashMap<Vec<Vec<State>>, (Vec<State>, usize)> = FxHashMap::default();
        for Fold { mut states, row } in folds {
            let own = std::mem::take(&mut states[at]);
            let (all, first) = joined.entry(states).or_insert((Vec::new(), row));
            all.extend(own);
            *first = row.min(*first);
        }
        let restore = |(mut states, (mut own, row)): (Vec<Vec<State>>, (Vec<State>, usize))| {
            own.sort_unstable();
            states[at] = own;
            Fold { states, row }
        };
        folds = joined.into_iter().map(restore).collect();
    }
    folds.sort_by_key(|fold| fold.row);
    folds
}
