//! The distribution that samples are drawn from, and their weights.

use std::mem::take;

use rand::RngExt;
use rand_pcg::Pcg64;

use super::propagate::{Guide, guides};
use crate::monitor::{Interrupted, Monitor};
use crate::network::{Definition, Expr, Network, State, VarId};
use crate::query::textbook::{Scene, weight_in};
use crate::question::Claim;
use crate::wide::Wide;

/// The least chance of drawing a possible state of a variable with `size` states: EPIS-BN's cut-off,
/// which keeps a state that propagation underrates from having a huge weight.
fn cutoff(size: usize) -> f64 {
    match size {
        ..5 => 0.006,
        5..=8 => 0.001,
        _ => 0.0005,
    }
}

/// Cut-offs are lowered until they turn at most this many draws of one sample, on average: with
/// thousands of variables they would otherwise spoil every sample.
const MOST_TURNED_DRAWS: f64 = 4.0;

/// A state, as the proposal offers it.
#[derive(Clone, Copy)]
struct Choice {
    /// The chance of drawing it or an earlier state. It ends at 0 if no state agrees with the evidence.
    up_to: f64,
    /// What it multiplies the sample's weight by.
    weight: Wide,
}

/// How one variable is drawn.
struct Site {
    variable: VarId,
    is_cut: bool,
    /// The evidence on the variable itself.
    local: Vec<Wide>,
    guide: Guide,
    cutoff: f64,
    /// The choices for each row of a table, or the only row if it is cut; empty where they are worked out for each draw.
    rows: Vec<Choice>,
}

impl Site {
    /// Appends the choices where the model gives the variable these chances, and the evidence these likelihoods.
    fn offer(&self, chances: &[f64], likelihoods: &[Wide], choices: &mut Vec<Choice>) {
        let start = choices.len();
        // Until the last pass, a choice holds its own mass and its own share.
        let masses =
            chances.iter().zip(likelihoods).map(|(&chance, &likelihood)| Wide::from(chance) * likelihood);
        choices.extend(masses.map(|mass| Choice { up_to: 0.0, weight: mass }));
        let choices = &mut choices[start..];
        let total: Wide = choices.iter().map(|choice| choice.weight).sum();
        if total.is_zero() {
            return;
        }
        let mut all = 0.0;
        for choice in choices.iter_mut().filter(|choice| !choice.weight.is_zero()) {
            choice.up_to = (choice.weight / total).to_f64().max(self.cutoff);
            all += choice.up_to;
        }
        let mut up_to = 0.0;
        for ((choice, &chance), &local) in choices.iter_mut().zip(chances).zip(&self.local) {
            if choice.up_to > 0.0 {
                choice.weight = Wide::from(chance / choice.up_to * all) * local;
            }
            up_to += choice.up_to;
            choice.up_to = up_to / all;
        }
    }
}

pub(super) struct Proposal<'a> {
    network: &'a Network,
    /// Each after its parents.
    sites: Vec<Site>,
    /// The evidence that is not on one variable.
    events: Vec<&'a Expr>,
}

impl<'a> Proposal<'a> {
    /// `None` if the claims are proved impossible.
    pub fn new(
        network: &'a Network,
        scene: &Scene,
        claims: &[&'a Claim],
        monitor: &Monitor,
    ) -> Result<Option<Self>, Interrupted> {
        let mut local = vec![Vec::new(); network.len()];
        scene.relevant.ones().for_each(|at| local[at] = vec![Wide::ONE; network.size(VarId::new(at))]);
        let (mut events, mut world) = (Vec::new(), vec![0; network.len()]);
        for claim in claims {
            match (claim.variables().as_slice(), claim) {
                ([variable], _) => {
                    for (state, entry) in local[variable.index()].iter_mut().enumerate() {
                        world[variable.index()] = state;
                        *entry = *entry * weight_in(network, claim, &world).into();
                    }
                }
                (_, Claim::Event(event)) => events.push(event),
                _ => unreachable!("only an event concerns other than one variable"),
            }
        }

        let informed = Scene::new(network, &[], claims).relevant;
        let order = network.topological_order().iter().copied();
        let guided: Vec<VarId> =
            order.clone().filter(|variable| informed.contains(variable.index())).collect();
        let Some(mut guides) = guides(network, scene, &guided, local.clone(), &events, monitor)? else {
            return Ok(None);
        };
        let free = guided.iter().filter(|variable| scene.known[variable.index()].is_none());
        let turned: f64 =
            free.map(|&variable| network.size(variable)).map(|size| cutoff(size) * (size - 1) as f64).sum();
        let scale = MOST_TURNED_DRAWS / turned.max(MOST_TURNED_DRAWS);

        let sites = order.filter(|variable| scene.relevant.contains(variable.index())).map(|variable| {
            let (at, size) = (variable.index(), network.size(variable));
            let mut site = Site {
                variable,
                is_cut: scene.cut.contains(at),
                local: take(&mut local[at]),
                guide: take(&mut guides[at]),
                cutoff: if informed.contains(at) { scale * cutoff(size) } else { 0.0 },
                rows: Vec::new(),
            };
            if scene.known[at].is_some() {
                site.guide.lookaheads.clear();
            }
            let (mut rows, likelihoods) = (Vec::new(), &site.guide.likelihoods);
            if site.is_cut {
                site.offer(&vec![1.0; size], likelihoods, &mut rows);
            } else if let (Definition::Table(table), []) =
                (&network[variable].definition, &site.guide.lookaheads[..])
            {
                table
                    .values
                    .chunks_exact(size)
                    .for_each(|chances| site.offer(chances, likelihoods, &mut rows));
            }
            site.rows = rows;
            site
        });
        Ok(Some(Self { network, sites: sites.collect(), events }))
    }

    /// How many variables each sample draws.
    pub fn variables(&self) -> usize {
        self.sites.len()
    }

    pub fn draws(&self, random: Pcg64) -> Draws<'_> {
        Draws {
            proposal: self,
            random,
            world: vec![0; self.network.len()],
            chances: Vec::new(),
            likelihoods: Vec::new(),
            choices: Vec::new(),
        }
    }
}

/// A stream of samples.
pub(super) struct Draws<'a> {
    proposal: &'a Proposal<'a>,
    random: Pcg64,
    world: Vec<State>,
    chances: Vec<f64>,
    likelihoods: Vec<Wide>,
    choices: Vec<Choice>,
}

impl Draws<'_> {
    /// A world with its weight, or `None` for one that the evidence rules out.
    pub fn next_world(&mut self) -> Option<(&[State], Wide)> {
        let Proposal { network, sites, events } = self.proposal;
        let mut weight = Wide::ONE;
        for site in sites {
            let (size, state_of) = (site.local.len(), |parent: VarId| self.world[parent.index()]);
            let choices = match &network[site.variable].definition {
                _ if site.is_cut => &site.rows,
                Definition::Table(table) if !site.rows.is_empty() => {
                    &site.rows[network.row_of(site.variable, table, &state_of) * size..][..size]
                }
                _ => {
                    self.chances.resize(size, 0.0);
                    network.distribution(site.variable, &state_of, &mut self.chances);
                    self.choices.clear();
                    self.likelihoods.clone_from(&site.guide.likelihoods);
                    for lookahead in &site.guide.lookaheads {
                        lookahead.apply(network, &self.world, &mut self.likelihoods);
                    }
                    site.offer(&self.chances, &self.likelihoods, &mut self.choices);
                    &self.choices
                }
            };
            let point: f64 = self.random.random();
            let state = choices.partition_point(|choice| choice.up_to <= point);
            weight = weight * choices.get(state)?.weight;
            self.world[site.variable.index()] = state;
        }
        let holds = |event: &&Expr| event.evaluate(network, &|variable| self.world[variable.index()]) != 0;
        events.iter().all(holds).then_some((&self.world, weight))
    }
}
