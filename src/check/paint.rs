//! The fast proof that a small table's rows are sound: each in turn paints the combinations that it matches.
//!
//! It reports nothing. What it cannot prove is left to the search in `coverage`, which finds what to blame.

use super::table::Shape;
use crate::network::{Matcher, Pattern};

/// With more combinations than this for each row, searching is quicker.
const MOST_CELLS_PER_ROW: usize = 256;

/// Whether the table is small, each row paints something new, and nothing is left bare.
pub(super) fn proves_sound(shape: &Shape, patterns: &[Pattern]) -> bool {
    let mut budget = patterns.len() * MOST_CELLS_PER_ROW;
    let Some(combinations) = shape.combinations().filter(|&count| count <= budget) else { return false };
    let mut is_painted = vec![false; combinations];
    let mut matcher = Matcher::default();
    for pattern in patterns {
        let cells = matcher.combinations(pattern, shape.parents.iter().map(|parent| parent.domain.len()));
        let Some(left) = budget.checked_sub(cells.len()) else { return false };
        budget = left;
        if cells.iter().all(|&cell| is_painted[cell]) {
            return false;
        }
        cells.iter().for_each(|&cell| is_painted[cell] = true);
    }
    !is_painted.contains(&false)
}
