//! The pairs of variables that share a table.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

use crate::engine::problem::Var;

/// Among this many variables, a bit for each pair is quicker to clear and to read than a hash set.
pub(super) const FEW: usize = 2048;

/// Among more, those in at least this many tables are worth bits, since they come to be densely tied.
const HUB_USES: u32 = 8;
const MOST_HUBS: usize = 8192;

const NO_ROW: u16 = u16::MAX;

/// A matrix of bits among some variables, and a set of all other pairs.
#[derive(Default)]
pub(super) struct Ties {
    /// Each variable's row and column.
    rows: Vec<u16>,
    side: usize,
    bits: FixedBitSet,
    others: FxHashSet<(u32, u32)>,
}

impl Ties {
    /// No ties yet among the `variables` of some scopes. Each is below `count`.
    pub fn for_scopes<'a>(variables: &[Var], mentions: impl Iterator<Item = &'a Var>, count: usize) -> Self {
        if variables.len() <= FEW {
            return Self::with_matrix(variables, count);
        }
        let mut uses = vec![0_u32; count];
        mentions.for_each(|&variable| uses[variable] += 1);
        let mut hubs: Vec<Var> = variables.iter().copied().filter(|&hub| uses[hub] >= HUB_USES).collect();
        hubs.sort_by_key(|&hub| std::cmp::Reverse(uses[hub]));
        Self::with_matrix(&hubs[..hubs.len().min(MOST_HUBS)], count)
    }

    /// No ties yet, and bits for those among `variables`.
    pub fn with_matrix(variables: &[Var], count: usize) -> Self {
        let (mut rows, side) = (vec![NO_ROW; count], variables.len());
        (0..).zip(variables).for_each(|(row, &variable)| rows[variable] = row);
        Self { rows, side, bits: FixedBitSet::with_capacity(side * side), others: FxHashSet::default() }
    }

    #[inline]
    fn bit(&self, a: Var, b: Var) -> Option<usize> {
        let (row, column) = (self.rows[a], self.rows[b]);
        (row != NO_ROW && column != NO_ROW).then(|| usize::from(row) * self.side + usize::from(column))
    }

    #[inline]
    pub fn contains(&self, a: Var, b: Var) -> bool {
        self.bit(a, b).map_or_else(|| self.others.contains(&pair(a, b)), |bit| self.bits.contains(bit))
    }

    pub fn insert(&mut self, a: Var, b: Var) {
        match self.bit(a, b).zip(self.bit(b, a)) {
            Some(bits) => self.bits.extend(<[usize; 2]>::from(bits)),
            None => drop(self.others.insert(pair(a, b))),
        }
    }
}

fn pair(a: Var, b: Var) -> (u32, u32) {
    (a.min(b) as u32, a.max(b) as u32)
}
