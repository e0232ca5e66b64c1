//! Improves an order by re-ordering random subtrees of its elimination tree.
//!
//! A variable's parent in that tree is the first of its neighbours to go after it. Any connected
//! part of the tree can be re-ordered alone: what hangs below it and what lies above are unchanged.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::region::{Attempt, CAPACITY, Members, Region, each_member};
use super::{Elimination, table_entries};
use crate::engine::problem::{Goal, Shape, Stage, Var};
use crate::monitor::{Interrupted, Monitor};

/// What one unit of [`Attempt::work`] takes.
const NANOSECONDS_PER_WORK: f64 = 2.0;

const OUTSIDE: u8 = u8::MAX;

#[derive(Clone, Default)]
struct Node {
    separator: Vec<Var>,
    parent: Option<Var>,
    children: Vec<Var>,
    entries: f64,
}

/// An order being improved.
#[derive(Clone)]
pub struct Search {
    sizes: Vec<usize>,
    stages: Vec<Stage>,
    /// The start of the order, which is left alone.
    settled: Vec<(Var, Vec<Var>)>,
    settled_entries: f64,
    /// The other variables.
    open: Vec<Var>,
    /// The graph once the settled variables are gone.
    neighbours: Vec<Vec<Var>>,
    nodes: Vec<Node>,
    /// Running totals of each open variable's chance to seed a region.
    odds: Vec<f64>,
    random: Pcg64Mcg,
    /// The region's variables, and each variable's position among them.
    members: Vec<Var>,
    positions: Vec<u8>,
    region: Box<Region>,
    attempt: Attempt,
}

impl Search {
    pub fn new(shape: &Shape, stages: &[Stage], start: &Elimination) -> Self {
        let count = shape.sizes.len();
        let open = start.order[start.settled..].to_vec();
        let mut ranks = vec![0; count];
        (1..).zip(&open).for_each(|(rank, &variable)| ranks[variable] = rank);

        let mut neighbours = vec![Vec::new(); count];
        let kept = if let Goal::Joint(kept) = &shape.goal { kept.as_slice() } else { &[] };
        let cliques =
            shape.scopes.iter().chain(&start.separators[..start.settled]).map(|scope| scope.as_slice());
        for clique in cliques.chain([kept]) {
            let members = clique.iter().copied().filter(|&variable| ranks[variable] > 0);
            members.clone().for_each(|variable| neighbours[variable].extend(members.clone()));
        }
        for list in &mut neighbours {
            list.sort_unstable();
            list.dedup();
        }

        let mut nodes = vec![Node::default(); count];
        for (&variable, separator) in open.iter().zip(&start.separators[start.settled..]) {
            nodes[variable].separator = separator.to_vec();
            nodes[variable].parent = separator.iter().copied().min_by_key(|&neighbour| ranks[neighbour]);
            if let Some(parent) = nodes[variable].parent {
                nodes[parent].children.push(variable);
            }
        }
        let settled = start.order.iter().zip(&start.separators).take(start.settled);
        let mut search = Self {
            sizes: Vec::new(),
            stages: stages.to_vec(),
            settled: settled.map(|(&variable, separator)| (variable, separator.to_vec())).collect(),
            settled_entries: 0.0,
            open,
            neighbours,
            nodes,
            odds: Vec::new(),
            random: Pcg64Mcg::seed_from_u64(0.0_f64 as u64),
            members: Vec::new(),
            positions: vec![OUTSIDE; count],
            region: Box::new(Region::new()),
            attempt: Attempt::default(),
        };
        search.resize(&shape.sizes);
        search
    }

    /// Goes on with other numbers of states, as when variables have been sliced.
    pub fn resize(&mut self, sizes: &[usize]) {
        self.sizes = sizes.to_vec();
        self.settled_entries =
            self.settled.iter().map(|(variable, separator)| table_entries(*variable, separator, sizes)).sum();
        for &variable in &self.open {
            self.nodes[variable].entries = table_entries(variable, &self.nodes[variable].separator, sizes);
        }
    }

    fn open_entries(&self) -> f64 {
        self.open.iter().map(|&variable| self.nodes[variable].entries).sum()
    }

    /// Searches while the nanoseconds spent are fewer than `allowance(entries that could be saved)`.
    pub fn improve(&mut self, allowance: impl Fn(f64) -> f64, monitor: &Monitor) -> Result<(), Interrupted> {
        let arch = pulp::Arch::new();
        self.attempt.work = 0;
        while (self.attempt.work as f64) * NANOSECONDS_PER_WORK < allowance(self.open_entries()) {
            monitor.check()?;
            self.odds.clear();
            self.odds.extend(self.open.iter().scan(0.0, |total, &variable| {
                *total += self.nodes[variable].entries.powf(0.5_f64);
                Some(*total)
            }));
            self.attempt.work += 2 * self.open.len() as u64;
            for _ in 0..8 + self.open.len() / 64 {
                // Counting bits is one instruction on any recent processor, but not in the portable build.
                arch.dispatch(
                    #[inline(always)]
                    || self.try_region(),
                );
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn try_region(&mut self) {
        let top = self.choose_members();
        let free = self.members.len();
        self.attempt.work += 100 + 30 * free as u64;
        if free < 2 {
            return;
        }
        let entries: f64 = self.members.iter().map(|&member| self.nodes[member].entries).sum();
        self.members.extend(&self.nodes[top].separator);
        (0..).zip(&self.members).for_each(|(position, &member)| self.positions[member] = position);
        self.load_region(free);
        // Slightly worse orders are taken too, to get off plateaus.
        let tolerance = 1.0001 + 0.02_f64 * self.random.random::<f64>();
        if self.region.eliminate(entries * tolerance, &mut self.random, &mut self.attempt) {
            self.adopt_region(top);
        }
        self.members.iter().for_each(|&member| self.positions[member] = OUTSIDE);
    }

    /// Grows a connected part of the tree from a costly variable, mostly through costly ones. Returns its top.
    fn choose_members(&mut self) -> Var {
        let point = self.random.random::<f64>() * self.odds[self.odds.len() - 1];
        let mut top = self.open[self.odds.partition_point(|&total| total < point)];
        let wanted = (8.0_f64 * 10.0_f64.powf(self.random.random::<f64>())) as usize;
        self.members.clear();
        self.members.push(top);
        let mut frontier: Vec<Var> =
            self.nodes[top].children.iter().copied().chain(self.nodes[top].parent).collect();
        while self.members.len() < wanted && !frontier.is_empty() {
            let picks =
                (0..2.0_f64 as usize).map(|_| self.random.random_range(0..frontier.len()));
            let pick = picks
                .max_by(|&a, &b| self.nodes[frontier[a]].entries.total_cmp(&self.nodes[frontier[b]].entries));
            let next = frontier.swap_remove(pick.unwrap_or(0));
            let new_top = if self.nodes[top].parent == Some(next) { next } else { top };
            if self.members.len() + 1 + self.nodes[new_top].separator.len() > CAPACITY {
                break;
            }
            self.members.push(next);
            frontier.extend(self.nodes[next].children.iter().filter(|&&child| child != top));
            if new_top != top {
                frontier.extend(self.nodes[next].parent);
                top = new_top;
            }
        }
        top
    }

    #[inline(always)]
    fn load_region(&mut self, free: usize) {
        let set_of = |variables: &[Var]| -> Members {
            let positions = variables.iter().map(|&variable| self.positions[variable]);
            positions.filter(|&position| position != OUTSIDE).fold(0, |set, position| set | 1 << position)
        };
        let region = &mut *self.region;
        region.free = free;
        let boundary = set_of(&self.members[free..]);
        for (position, &member) in self.members.iter().enumerate() {
            let own: Members = if position < free { 1 << position } else { boundary };
            region.ties[position] = own | set_of(&self.neighbours[member]);
            region.log_sizes[position] = (self.sizes[member] as f32).log2();
            region.stages[position] = self.stages[member];
            self.attempt.work += self.neighbours[member].len() as u64;
        }
        for &child in self.members[..free].iter().flat_map(|&member| &self.nodes[member].children) {
            if self.positions[child] == OUTSIDE {
                let tied = set_of(&self.nodes[child].separator);
                each_member(tied, |position| region.ties[position] |= tied);
                self.attempt.work += 2 * self.nodes[child].separator.len() as u64;
            }
        }
    }

    fn adopt_region(&mut self, old_top: Var) {
        let free = self.region.free;
        let mut ranks = [usize::MAX; CAPACITY];
        (0..).zip(&self.attempt.order).for_each(|(rank, &position)| ranks[position] = rank);

        let above = self.nodes[old_top].parent;
        let mut orphans = self.members[..free].to_vec();
        for (position, &member) in self.members[..free].iter().enumerate() {
            let node = &mut self.nodes[member];
            orphans.extend(node.children.drain(..).filter(|&child| self.positions[child] == OUTSIDE));
            node.separator.clear();
            each_member(self.region.ties[position] & !(1 << position), |other| {
                node.separator.push(self.members[other])
            });
            node.entries = table_entries(member, &node.separator, &self.sizes);
        }
        if let Some(above) = above {
            self.nodes[above].children.retain(|&child| child != old_top);
        }
        for orphan in orphans {
            let separator = &self.nodes[orphan].separator;
            self.attempt.work += 3 * separator.len() as u64;
            let first = separator.iter().map(|&other| ranks[self.positions[other] as usize]).min();
            let inside =
                first.and_then(|rank| self.attempt.order.get(rank)).map(|&position| self.members[position]);
            self.nodes[orphan].parent = inside.or(above);
            if let Some(parent) = inside.or(above) {
                self.nodes[parent].children.push(orphan);
            }
        }
    }

    /// The order as it stands: each subtree is finished before the next, so few tables wait at once.
    pub fn elimination(&self) -> Elimination {
        let mut pending: Vec<Var> =
            self.open.iter().copied().filter(|&root| self.nodes[root].parent.is_none()).collect();
        let mut top_down = Vec::with_capacity(self.open.len());
        while let Some(variable) = pending.pop() {
            top_down.push((variable, &self.nodes[variable].separator));
            pending.extend(&self.nodes[variable].children);
        }
        let settled = self.settled.iter().map(|(variable, separator)| (*variable, separator));
        let steps = settled.chain(top_down.into_iter().rev());
        let (order, separators) =
            steps.map(|(variable, separator)| (variable, separator.as_slice().into())).unzip();
        let entries = self.settled_entries + self.open_entries();
        Elimination { order, separators, settled: self.settled.len(), entries, is_hopeless: false }
    }
}
