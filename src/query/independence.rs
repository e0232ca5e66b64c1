//! `independent`: d-separation with its reasons, by breadth-first searches in linear time.

use std::collections::VecDeque;
use std::fmt::Write;
use std::iter::successors;

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use crate::network::name::spell_variable;
use crate::network::{Network, VarId};
use crate::question::Separation;

/// This many blocks come with a whole trail; more could take quadratic time.
const MOST_TRAILS: usize = 5;

/// d-separation, and why.
#[derive(Clone, Debug)]
pub enum Independence {
    /// The sets are not separated.
    Open {
        /// A shortest open trail, from the left set to the right.
        trail: Vec<VarId>,
        /// How it passes each variable between its ends.
        passages: Vec<Passage>,
    },
    /// The sets are separated. These are the places where the way from the left set to the right
    /// ends, nearest first; there are none if no trail joins them.
    Blocked(Vec<Block>),
}

/// How a trail passes a variable.
#[derive(Clone, Copy, Debug)]
pub struct Passage {
    /// The variable before it.
    pub from: VarId,
    /// The variable.
    pub variable: VarId,
    /// The variable after it.
    pub to: VarId,
    /// How the two arcs meet.
    pub connection: Connection,
    /// The variable itself if it is observed, or else the nearest observed descendant of a converging one.
    pub observed: Option<VarId>,
}

/// How two arcs meet at a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connection {
    /// One in and one out.
    Serial,
    /// Both out.
    Diverging,
    /// Both in.
    Converging,
}

/// A place where trails are blocked.
#[derive(Clone, Debug)]
pub struct Block {
    /// The place.
    pub passage: Passage,
    /// A trail from the left set to the right that is open up to there; only the first few blocks have one.
    pub trail: Option<Vec<VarId>>,
}

/// A variable, and whether the trail came to it along an arc that points at it.
#[derive(Clone, Copy)]
struct Arrival {
    variable: VarId,
    from_parent: bool,
    /// The arrival before, by its place in [`Walk::arrivals`].
    previous: Option<usize>,
}

/// The open trails that lead out of the left set.
struct Walk<'a> {
    network: &'a Network,
    /// For each variable, the nearest observed one among itself and its descendants.
    observed_below: Vec<Option<VarId>>,
    /// In order of distance.
    arrivals: Vec<Arrival>,
}

impl Independence {
    pub(super) fn of(network: &Network, sets: &Separation) -> Self {
        let mut observed_below = vec![None; network.len()];
        let mut pending: VecDeque<(VarId, VarId)> = sets.given.iter().map(|&given| (given, given)).collect();
        while let Some((variable, observed)) = pending.pop_front() {
            if observed_below[variable.index()].is_none() {
                observed_below[variable.index()] = Some(observed);
                pending.extend(network[variable].parents.iter().map(|&parent| (parent, observed)));
            }
        }
        let start = |&variable: &VarId| Arrival { variable, from_parent: false, previous: None };
        let mut walk = Walk { network, observed_below, arrivals: sets.left.iter().map(start).collect() };
        match walk.reach(&sets.right) {
            Some(end) => {
                let trail = walk.trail_to(end);
                let passages =
                    trail.iter().tuple_windows().map(|(&a, &b, &c)| walk.passage(a, b, c)).collect();
                Self::Open { trail, passages }
            }
            None => Self::Blocked(walk.blocks(&sets.right)),
        }
    }

    /// Whether the sets are d-separated.
    pub fn holds(&self) -> bool {
        matches!(self, Self::Blocked(_))
    }
}

impl Walk<'_> {
    /// Extends the open trails until one arrives at a goal. A shortest one visits no variable twice.
    fn reach(&mut self, goals: &[VarId]) -> Option<usize> {
        let mut is_goal = FixedBitSet::with_capacity(self.network.len());
        is_goal.extend(goals.iter().map(|goal| goal.index()));
        let place = |variable: VarId, from_parent: bool| 2 * variable.index() + usize::from(from_parent);
        let mut seen = FixedBitSet::with_capacity(2 * self.network.len());
        seen.extend(
            self.arrivals.iter().flat_map(|start| [false, true].map(|way| place(start.variable, way))),
        );
        let mut at = 0;
        while let Some(&Arrival { variable, from_parent, .. }) = self.arrivals.get(at) {
            if is_goal.contains(variable.index()) {
                return Some(at);
            }
            let below = self.observed_below[variable.index()];
            let goes_down = below != Some(variable);
            let goes_up = if from_parent { below.is_some() } else { goes_down };
            let parents =
                self.network[variable].parents.iter().filter(|_| goes_up).map(|&next| (next, false));
            let children =
                self.network.children(variable).iter().filter(|_| goes_down).map(|&next| (next, true));
            for (variable, from_parent) in parents.chain(children) {
                if !seen.put(place(variable, from_parent)) {
                    self.arrivals.push(Arrival { variable, from_parent, previous: Some(at) });
                }
            }
            at += 1;
        }
        None
    }

    /// Where an open trail stops next to a variable from which the goals can be reached.
    fn blocks(&self, goals: &[VarId]) -> Vec<Block> {
        let network = self.network;
        let neighbours = |variable: VarId| network[variable].parents.iter().chain(network.children(variable));
        let mut first_arrival = vec![None; network.len()];
        for (at, arrival) in self.arrivals.iter().enumerate().rev() {
            first_arrival[arrival.variable.index()] = Some(at);
        }
        // Search back from the goals, whatever the arrows, up to what the walk reached.
        let mut onward: Vec<Option<VarId>> = vec![None; network.len()];
        let mut seen = FixedBitSet::with_capacity(network.len());
        seen.extend(goals.iter().map(|goal| goal.index()));
        let (mut pending, mut stops) = (goals.iter().copied().collect::<VecDeque<_>>(), Vec::new());
        while let Some(variable) = pending.pop_front() {
            for &neighbour in neighbours(variable).filter(|neighbour| !seen.put(neighbour.index())) {
                onward[neighbour.index()] = Some(variable);
                match first_arrival[neighbour.index()] {
                    Some(at) => stops.push((at, variable)),
                    None => pending.push_back(neighbour),
                }
            }
        }
        stops.sort_unstable();
        let block = |(count, (at, next)): (usize, (usize, VarId))| {
            let Arrival { variable, previous, .. } = self.arrivals[at];
            let from = self.arrivals[previous.expect("nothing stops a trail at its start")].variable;
            let rest = successors(Some(next), |variable| onward[variable.index()]);
            let trail = (count < MOST_TRAILS).then(|| self.trail_to(at).into_iter().chain(rest).collect());
            Block { passage: self.passage(from, variable, next), trail }
        };
        stops.into_iter().enumerate().map(block).collect()
    }

    fn trail_to(&self, end: usize) -> Vec<VarId> {
        let places = successors(Some(end), |&at| self.arrivals[at].previous);
        let mut trail = places.map(|at| self.arrivals[at].variable).collect_vec();
        trail.reverse();
        trail
    }

    fn passage(&self, from: VarId, variable: VarId, to: VarId) -> Passage {
        let connection = match [from, to].map(|end| self.network[variable].parents.contains(&end)) {
            [true, true] => Connection::Converging,
            [false, false] => Connection::Diverging,
            _ => Connection::Serial,
        };
        let observed = self.observed_below[variable.index()]
            .filter(|&observed| observed == variable || connection == Connection::Converging);
        Passage { from, variable, to, connection, observed }
    }
}

/// `A → B ← C`, with the middle of a long trail left out.
pub fn spell_trail(network: &Network, trail: &[VarId]) -> String {
    const MOST_AT_EACH_END: usize = 6;
    if trail.len() > 2 * MOST_AT_EACH_END + 1 {
        let (head, tail) = (&trail[..MOST_AT_EACH_END], &trail[trail.len() - MOST_AT_EACH_END..]);
        return format!("{} … {}", spell_trail(network, head), spell_trail(network, tail));
    }
    let mut text = spell_variable(&network[trail[0]].name).into_owned();
    for (from, &to) in trail.iter().tuple_windows() {
        let arrow = if network[to].parents.contains(from) { '→' } else { '←' };
        let _ = write!(text, " {arrow} {}", spell_variable(&network[to].name));
    }
    text
}
