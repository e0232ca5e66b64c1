//! Exact draws from a posterior, however rare the evidence.
//!
//! The findings' ancestors are read back from the engine's upward pass. Nothing is known below
//! them, so the other variables are drawn from their own definitions, parents first.

use std::sync::Arc;

use rand::RngExt;
use rand_pcg::Pcg64;

use super::{Exact, Posed, Refusal, refusal};
use crate::engine::{Draws, Goal, weighted};
use crate::lower::Purpose;
use crate::network::{Definition, Network, State, VarId};
use crate::question::Claim;

/// Draws independent cases from a posterior, exactly. Threads may share it.
#[derive(Debug)]
pub struct Sampler {
    network: Arc<Network>,
    draws: Draws,
    /// The variables that `draws` gives, in its order.
    above_findings: Vec<VarId>,
    /// The others, each after its parents.
    below_findings: Vec<VarId>,
}

impl Exact {
    /// Prepares to draw from the posterior; `None` if the claims are impossible.
    pub fn sampler(&self, claims: &[&Claim]) -> Result<Option<Sampler>, Refusal> {
        let Some(Posed { job, mapping, .. }) =
            self.pose(&[], claims, Purpose::Weights, |_, _| Goal::Draws)?
        else {
            return Ok(None);
        };
        let draws = self.engine.draws(job).map_err(|stop| refusal(stop, &mapping))?;
        let above_findings = mapping.declared().to_vec();
        let order = self.network.topological_order().iter().copied();
        let below_findings =
            order.filter(|variable| above_findings.binary_search(variable).is_err()).collect();
        Ok(draws.map(|draws| Sampler {
            network: Arc::clone(&self.network),
            draws,
            above_findings,
            below_findings,
        }))
    }
}

impl Sampler {
    /// Fills `cases` with as many cases as it holds, each one state per variable in declaration order.
    pub fn draw(&self, random: &mut Pcg64, cases: &mut [State]) {
        let (network, width) = (&*self.network, self.network.len().max(1));
        self.draws.draw(cases.len() / width, random, |index, states| {
            self.above_findings
                .iter()
                .zip(states)
                .for_each(|(variable, &state)| cases[index * width + variable.index()] = state);
        });
        let mut computed = Vec::new();
        for case in cases.chunks_exact_mut(width) {
            for &variable in &self.below_findings {
                let (size, state_of) = (network.size(variable), |parent: VarId| case[parent.index()]);
                let chances = if let Definition::Table(table) = &network[variable].definition {
                    &table.values[network.row_of(variable, table, &state_of) * size..][..size]
                } else {
                    computed.resize(size, 0.0);
                    network.distribution(variable, &state_of, &mut computed);
                    &computed
                };
                case[variable.index()] = weighted(chances.iter().copied(), random.random());
            }
        }
    }
}
