//! What a child with several parents says about one of them, once the others before it have been drawn.
//!
//! EPIS-BN guides each parent as if nothing were known of the others. Where one cause explains another
//! away, or the child is nearly a function of them, most of its samples then go to waste.

use crate::network::{Network, State, VarId};
use crate::query::textbook::cell_of;
use crate::wide::Wide;

/// A child's message to a parent, for each joint state of the parents that are drawn earlier.
pub(super) struct Lookahead {
    earlier: Vec<VarId>,
    /// Over `earlier`, then the parent itself, the last fastest.
    likelihoods: Vec<Wide>,
}

impl Lookahead {
    /// One for each of `parents` but the first. They are in the order of drawing, each with its chances
    /// but for this child, and `likelihoods` is over their joint states.
    pub fn all(parents: &[(VarId, Vec<Wide>)], mut likelihoods: Vec<Wide>) -> Vec<(VarId, Self)> {
        let mut all = Vec::new();
        for (at, (parent, chances)) in parents.iter().enumerate().skip(1).rev() {
            let expected =
                |row: &[Wide]| row.iter().zip(chances).map(|(&likelihood, &p)| likelihood * p).sum();
            let summed_out = likelihoods.chunks_exact(chances.len()).map(expected).collect();
            all.push((
                *parent,
                Self { earlier: parents[..at].iter().map(|(id, _)| *id).collect(), likelihoods },
            ));
            likelihoods = summed_out;
        }
        all
    }

    /// Multiplies the likelihood of each of the parent's states by this message.
    pub fn apply(&self, network: &Network, world: &[State], guide: &mut [Wide]) {
        let row = &self.likelihoods[cell_of(network, &self.earlier, world) * guide.len()..];
        guide.iter_mut().zip(row).for_each(|(entry, &likelihood)| *entry = *entry * likelihood);
    }
}
