//! Loopy belief propagation: roughly how well each state of each variable agrees with the evidence below it.

use std::borrow::Cow;

use itertools::Itertools;

use super::lookahead::Lookahead;
use super::term::{Beliefs, Term};
use crate::monitor::{Interrupted, Monitor};
use crate::network::{Definition, Expr, Layout, Network, State, VarId};
use crate::query::textbook::{Cursor, Scene, cell_of};
use crate::wide::Wide;

/// Sweeps down the network and up again. More only make a loopy network's messages overconfident.
const ROUNDS: usize = 2;

/// Up to this many joint states of its parents, a definition is tabulated, which makes its messages exact.
const MOST_TABULATED: f64 = 256.0;

/// A variable's definition, as a term and what each value of that term makes of the variable.
struct Family<'a> {
    variable: VarId,
    term: Term<'a>,
    /// The table whose row the term picks; empty if the term gives a state.
    rows: Cow<'a, [f64]>,
}

impl<'a> Family<'a> {
    fn new(network: &'a Network, variable: VarId) -> Self {
        let parents = &network[variable].parents;
        let (term, rows) = match &network[variable].definition {
            Definition::Table(table) if matches!(table.layout, Layout::Dense) => {
                (Term::dense_row(network, parents), Cow::from(&table.values))
            }
            _ if network.combinations(parents) <= MOST_TABULATED => {
                (Term::dense_row(network, parents), network.expand(variable).into())
            }
            Definition::Table(table) => {
                let Layout::Patterns(patterns) = &table.layout else {
                    unreachable!("dense tables are above")
                };
                (Term::first_match(network, parents, patterns), Cow::from(&table.values))
            }
            Definition::Function(expr) => (Term::value(network, expr), Cow::default()),
            Definition::Gate(gate) => (Term::strength(network, gate, network.size(variable)), Cow::default()),
        };
        Self { variable, term, rows }
    }

    /// The variable's states, with their chances, where the term has this value.
    fn outcomes(&self, network: &Network, value: i64) -> impl Iterator<Item = (State, Wide)> {
        let size = network.size(self.variable);
        let (row, state) = match &network[self.variable].definition {
            _ if !self.rows.is_empty() => (self.rows.chunks_exact(size).nth(value as usize), None),
            Definition::Gate(gate) => (None, Some(gate.rank(value as usize, size))),
            _ => (None, network.state_of_value(self.variable, value)),
        };
        let of_row = row.unwrap_or_default().iter().map(|&chance| Wide::from(chance)).enumerate();
        of_row.chain(state.map(|state| (state, Wide::ONE)))
    }
}

/// What steers the draw of one variable.
#[derive(Default)]
pub(super) struct Guide {
    /// The likelihood of each state, from the evidence at and below it but for that in `lookaheads`.
    pub likelihoods: Vec<Wide>,
    pub lookaheads: Vec<Lookahead>,
}

/// Each variable's guide, or `None` if the evidence is proved impossible.
/// It starts from `local`, the evidence on single variables; `events` concern several. `order` is
/// the evidence's variables and their ancestors, each after its parents.
pub(super) fn guides(
    network: &Network,
    scene: &Scene,
    order: &[VarId],
    local: Vec<Vec<Wide>>,
    events: &[&Expr],
    monitor: &Monitor,
) -> Result<Option<Vec<Guide>>, Interrupted> {
    let uncut = order.iter().filter(|variable| !scene.cut.contains(variable.index()));
    let mut families: Vec<Family> = uncut.map(|&variable| Family::new(network, variable)).collect();
    let mut events: Vec<Term> = events.iter().map(|event| Term::value(network, event)).collect();
    let causal = local.iter().map(|local| vec![Wide::ONE; local.len()]).collect();
    let mut beliefs = Beliefs { causal, diagnostic: local, is_truncated: false };
    let start_on = |beliefs: &mut Beliefs| {
        beliefs.is_truncated = false;
        monitor.check()
    };

    for _ in 0..ROUNDS {
        for family in &families {
            start_on(&mut beliefs)?;
            let mut chances = vec![Wide::ZERO; network.size(family.variable)];
            for (value, p) in family.term.spread(&mut beliefs) {
                family
                    .outcomes(network, value)
                    .for_each(|(state, q)| chances[state] = chances[state] + p * q);
            }
            beliefs.normalise(&mut chances);
            beliefs.causal[family.variable.index()] = chances;
        }
        for event in &mut events {
            start_on(&mut beliefs)?;
            event.send(vec![(1, Wide::ONE)], &mut beliefs);
        }
        for family in families.iter_mut().rev() {
            start_on(&mut beliefs)?;
            let mut likelihood = family.term.spread(&mut beliefs);
            let own = &beliefs.diagnostic[family.variable.index()];
            for (value, entry) in &mut likelihood {
                *entry = family.outcomes(network, *value).map(|(state, chance)| chance * own[state]).sum();
            }
            family.term.send(likelihood, &mut beliefs);
        }
    }
    let has_a_state = |variable: &VarId| {
        let mut states = beliefs.causal[variable.index()].iter().zip(&beliefs.diagnostic[variable.index()]);
        states.any(|(&causal, &diagnostic)| !(causal * diagnostic).is_zero())
    };
    if !order.iter().all(has_a_state) {
        return Ok(None);
    }
    let cursor = Cursor { network, monitor, world: vec![0; network.len()] };
    with_lookaheads(&families, order, beliefs, cursor).map(Some)
}

/// Replaces a tabulated family's messages to all but its first parent by lookaheads.
fn with_lookaheads(
    families: &[Family],
    order: &[VarId],
    mut beliefs: Beliefs,
    mut cursor: Cursor,
) -> Result<Vec<Guide>, Interrupted> {
    let network = cursor.network;
    let mut turn = vec![0; network.len()];
    order.iter().enumerate().for_each(|(at, variable)| turn[variable.index()] = at);
    let mut guides: Vec<Guide> = network.ids().map(|_| Guide::default()).collect();
    let mut replaced = Vec::new();
    for family in families.iter().filter(|family| !family.rows.is_empty()) {
        let mut messages = family.term.messages();
        if messages.len() < 2 {
            continue;
        }
        messages.sort_by_key(|(parent, _)| turn[parent.index()]);
        let own = &beliefs.diagnostic[family.variable.index()];
        let likelihoods =
            cursor.tabulate(&messages.iter().map(|&(parent, _)| parent).collect_vec(), |world| {
                let row = cell_of(network, &network[family.variable].parents, world);
                family.outcomes(network, row as i64).map(|(state, chance)| chance * own[state]).sum()
            })?;
        let parents =
            messages.iter().map(|&(parent, sent)| (parent, beliefs.apart_from(parent, sent).collect()));
        for (parent, lookahead) in Lookahead::all(&parents.collect_vec(), likelihoods) {
            guides[parent.index()].lookaheads.push(lookahead);
        }
        replaced.extend(messages.into_iter().skip(1));
    }
    replaced.into_iter().for_each(|(parent, sent)| beliefs.withdraw(parent, sent));
    guides
        .iter_mut()
        .zip(beliefs.diagnostic)
        .for_each(|(guide, likelihoods)| guide.likelihoods = likelihoods);
    Ok(guides)
}
