//! Re-orders a small part of the graph by a randomised greedy rule, on bit sets.

use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use crate::engine::problem::Stage;

/// A set of a region's variables.
pub(super) type Members = u128;

/// The most variables in a region, its boundary included.
pub(super) const CAPACITY: usize = Members::BITS as usize;

/// A variable's fill is multiplied by a random number from 1 to as much as this. Much less finds worse orders.
const MOST_NOISE: f32 = 30.0;

/// Calls `visit` with each member, ascending. Half a set at a time is much the faster.
#[inline(always)]
pub(super) fn each_member(set: Members, mut visit: impl FnMut(usize)) {
    for (base, mut word) in [(0, set as u64), (64, (set >> 64) as u64)] {
        while word != 0 {
            visit(base + word.trailing_zeros() as usize);
            word &= word - 1;
        }
    }
}

/// Variables `0..free` are to be eliminated; the rest are the boundary, which stays.
pub(super) struct Region {
    pub free: usize,
    /// Each variable's neighbours and itself. Once a variable is eliminated, its entry stays as it was then.
    pub ties: [Members; CAPACITY],
    pub log_sizes: [f32; CAPACITY],
    pub stages: [Stage; CAPACITY],
    /// The free variables that have been eliminated.
    pub order: Vec<usize>,
}

impl Region {
    pub fn new() -> Self {
        let stages = [Stage::Summed; CAPACITY];
        Self { free: 0, ties: [0; CAPACITY], log_sizes: [0.0; CAPACITY], stages, order: Vec::new() }
    }

    /// Eliminates the free variables and gives the entries of their tables, unless those pass `most_entries`.
    /// Each pair of variables looked at adds one to `work`.
    #[inline(always)]
    pub fn eliminate(&mut self, most_entries: f64, random: &mut Pcg64Mcg, work: &mut u64) -> Option<f64> {
        let noise: f32 = random.random::<f32>() * MOST_NOISE;
        let size_bias: f32 = random.random::<f32>().powi(2);
        let (mut scores, mut log_tables, mut luck) =
            ([f32::INFINITY; CAPACITY], [0f32; CAPACITY], [0f32; CAPACITY]);
        luck[..self.free].fill_with(|| 1.0 + noise * random.random::<f32>());

        let mut remaining: Members = Members::MAX >> (CAPACITY - self.free);
        let (mut stale, mut entries) = (remaining, 0.0);
        self.order.clear();
        while remaining != 0 {
            each_member(
                stale,
                #[inline(always)]
                |variable| {
                    let around = self.ties[variable];
                    let (mut fill, mut log_table) = (0.0, 0.0);
                    each_member(
                        around,
                        #[inline(always)]
                        |neighbour| {
                            fill += (around & !self.ties[neighbour]).count_ones() as f32
                                * self.log_sizes[neighbour];
                            log_table += self.log_sizes[neighbour];
                        },
                    );
                    *work += u64::from(around.count_ones());
                    log_tables[variable] = log_table;
                    let score =
                        if fill == 0.0 { 0.0 } else { (fill + size_bias * log_table) * luck[variable] };
                    scores[variable] = score + 1e7 * self.stages[variable] as u8 as f32;
                },
            );
            // Scores are not negative, so their bits order as they do.
            let keys = scores[..self.free]
                .iter()
                .zip(0..)
                .map(|(score, variable)| score.to_bits() & !127 | variable);
            let chosen = (keys.min().unwrap_or(0) & 127) as usize;

            entries += f64::from(log_tables[chosen].exp2());
            if entries > most_entries {
                return None;
            }
            let around = self.ties[chosen] & !(1 << chosen);
            each_member(
                around,
                #[inline(always)]
                |neighbour| {
                    let ties = &mut self.ties[neighbour];
                    *ties = (*ties | around) & !(1 << chosen);
                },
            );
            *work += u64::from(around.count_ones()) + 8;
            self.order.push(chosen);
            scores[chosen] = f32::INFINITY;
            remaining &= !(1 << chosen);
            stale = around & remaining;
        }
        Some(entries)
    }
}
