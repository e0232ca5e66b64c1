//! Which combinations of its parents' states a row of a table stands for.

use super::StateSet;

/// The parents that a row cares about, by ascending position, each with the states that it accepts.
pub type Pattern = Vec<(usize, StateSet)>;

/// The states that a pattern accepts of the parent at a position, or `None` if it accepts any.
pub fn accepted(pattern: &Pattern, parent: usize) -> Option<&StateSet> {
    pattern.binary_search_by_key(&parent, |(at, _)| *at).ok().map(|found| &pattern[found].1)
}

/// Lists what patterns match, and keeps its memory from one to the next.
#[derive(Debug, Default)]
pub struct Matcher {
    matched: Vec<usize>,
    prefixes: Vec<usize>,
}

impl Matcher {
    /// The matching combinations of parents of these `sizes`, numbered with the last parent fastest.
    pub fn combinations(&mut self, pattern: &Pattern, sizes: impl Iterator<Item = usize>) -> &[usize] {
        let Self { matched, prefixes } = self;
        matched.clear();
        matched.push(0);
        for (parent, size) in sizes.enumerate() {
            std::mem::swap(matched, prefixes);
            matched.clear();
            let add = |state| matched.extend(prefixes.iter().map(|prefix| prefix * size + state));
            match accepted(pattern, parent) {
                Some(states) => states.ones().for_each(add),
                None => (0..size).for_each(add),
            }
        }
        matched
    }
}
