//! An order as its elimination tree.
//!
//! A variable's parent is the first of its neighbours to go after it. Any connected part of the
//! tree can be re-ordered alone: what hangs below it and what lies above are unchanged.

use super::{Elimination, table_entries};
use crate::engine::problem::{Goal, Shape, Stage, Var};

#[derive(Clone, Default)]
pub(super) struct Node {
    /// The variable's neighbours when it goes.
    pub separator: Vec<Var>,
    pub parent: Option<Var>,
    pub children: Vec<Var>,
    /// Of the table over the variable and its separator.
    pub entries: f64,
}

pub(super) struct Tree {
    pub sizes: Vec<usize>,
    pub log_sizes: Vec<f32>,
    pub stages: Vec<Stage>,
    /// The start of the order, which is left alone.
    settled: Vec<(Var, Vec<Var>)>,
    /// The other variables.
    pub open: Vec<Var>,
    /// The graph once the settled variables are gone.
    pub neighbours: Vec<Vec<Var>>,
    /// By variable; only the open ones have a meaning.
    pub nodes: Vec<Node>,
}

impl Tree {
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
        let settled = settled.map(|(&variable, separator)| (variable, separator.to_vec())).collect();
        let (sizes, log_sizes) = Default::default();
        let mut tree = Self { sizes, log_sizes, stages: stages.to_vec(), settled, open, neighbours, nodes };
        tree.resize(&shape.sizes);
        tree
    }

    pub fn resize(&mut self, sizes: &[usize]) {
        self.sizes = sizes.to_vec();
        self.log_sizes = sizes.iter().map(|&size| (size as f32).log2()).collect();
        for &variable in &self.open {
            self.nodes[variable].entries = table_entries(variable, &self.nodes[variable].separator, sizes);
        }
    }

    pub fn entries_of(&self, variables: &[Var]) -> f64 {
        variables.iter().map(|&variable| self.nodes[variable].entries).sum()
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
        let entries =
            steps.clone().map(|(variable, separator)| table_entries(variable, separator, &self.sizes)).sum();
        let (order, separators) =
            steps.map(|(variable, separator)| (variable, separator.as_slice().into())).unzip();
        Elimination { order, separators, settled: self.settled.len(), entries, is_hopeless: false }
    }
}
