//! The exact computations that every question is built from: lower, plan, run.

use std::sync::Arc;

use crate::monitor::{Interrupted, Monitor};
use crate::network::{Network, State, VarId};
use crate::question::Claim;
use crate::wide::Wide;

/// In a case for a [`Scorer`], a variable that was not observed.
pub const UNOBSERVED: u32 = u32::MAX;

/// What a computation may use.
#[derive(Clone, Debug, Default)]
pub struct Budget {
    /// Bytes for tables; `None` for a safe share of what the process may use.
    pub memory: Option<u64>,
    /// Stops the work, and hears of its progress.
    pub monitor: Monitor,
}

/// What a computation would take.
#[derive(Clone, Debug)]
pub struct Cost {
    /// Multiply-adds.
    pub operations: f64,
    /// A rough time on one core.
    pub seconds: f64,
    /// Bytes of tables held at once.
    pub bytes: f64,
    /// Entries of the largest product of tables.
    pub largest_table: f64,
    /// The variables of that product, most connected first: observing some of them cuts the cost.
    pub blame: Vec<VarId>,
}

/// Why a computation gave no result.
#[derive(Clone, Debug)]
pub enum Refusal {
    /// It is beyond any reasonable time within the memory allowed.
    TooCostly(Cost),
    /// The monitor stopped it.
    Interrupted,
}

impl From<Interrupted> for Refusal {
    fn from(_: Interrupted) -> Self {
        Self::Interrupted
    }
}

/// Posteriors of single variables.
#[derive(Clone, Debug)]
pub struct Marginals {
    /// The weight of the claims.
    pub evidence: Wide,
    /// For each target, one probability per state.
    pub posteriors: Vec<Vec<Wide>>,
}

/// How the weight of some claims depends on the model's numbers.
#[derive(Clone, Debug)]
pub struct Gradient {
    /// The weight of the claims.
    pub weight: Wide,
    /// For each variable, the weight's partial derivative in each number of
    /// [`Network::written_rows`], row after row. Empty where the claims do not depend on the variable.
    /// A row's derivatives may all be off by one constant, which no change that keeps its sum at 1 can see.
    pub partials: Vec<Vec<Wide>>,
}

/// Exact inference on one network. It remembers its plans, so a repeated question is not planned again.
///
/// The weight of some claims is the probability that their events all hold, times their
/// likelihoods, once their interventions have cut the network. Claims may repeat or conflict.
#[derive(Debug)]
pub struct Exact {
    network: Arc<Network>,
    _budget: Budget,
}

impl Exact {
    /// Does no work yet.
    pub fn new(network: Arc<Network>, budget: Budget) -> Self {
        Self { network, _budget: budget }
    }

    /// The network.
    pub fn network(&self) -> &Arc<Network> {
        &self.network
    }

    /// The weight of the claims together with each joint state of distinct `variables`, the last
    /// fastest. With no variables it is one number. The caller bounds the size of the table.
    pub fn joint(&self, _variables: &[VarId], _claims: &[&Claim]) -> Result<Vec<Wide>, Refusal> {
        todo!()
    }

    /// Each target's posterior, or `None` if the claims are impossible.
    pub fn marginals(&self, _targets: &[VarId], _claims: &[&Claim]) -> Result<Option<Marginals>, Refusal> {
        todo!()
    }

    /// The joint state of `targets` that has the most weight together with the claims, and that
    /// weight; `None` if the claims are impossible.
    pub fn maximise(
        &self,
        _targets: &[VarId],
        _claims: &[&Claim],
    ) -> Result<Option<(Vec<State>, Wide)>, Refusal> {
        todo!()
    }

    /// The derivatives of the claims' weight, right also where the weight or a number is 0.
    pub fn gradient(&self, _claims: &[&Claim]) -> Result<Gradient, Refusal> {
        todo!()
    }

    /// Prepares to draw from the posterior; `None` if the claims are impossible.
    pub fn sampler(&self, _claims: &[&Claim]) -> Result<Option<Sampler>, Refusal> {
        todo!()
    }

    /// Prepares to score about `expected_cases` cases like `first_cases`. A case holds one state,
    /// or [`UNOBSERVED`], for each of the distinct `columns`.
    pub fn scorer(
        &self,
        _columns: &[VarId],
        _targets: &[VarId],
        _first_cases: &[u32],
        _expected_cases: usize,
    ) -> Result<Scorer, Refusal> {
        todo!()
    }

    /// What all marginals with no evidence would take.
    pub fn cost(&self) -> Result<Cost, Interrupted> {
        todo!()
    }
}

/// Draws independent cases from a posterior, exactly. Threads may share it.
#[derive(Debug)]
pub struct Sampler;

impl Sampler {
    /// Fills `cases` with as many cases as it holds, each one state per variable in declaration order.
    pub fn draw(&self, _random: &mut rand_pcg::Pcg64, _cases: &mut [State]) {
        todo!()
    }
}

/// Gives the posteriors of many cases. Threads may share it, each scoring its own batch.
#[derive(Debug)]
pub struct Scorer;

impl Scorer {
    /// The most cases that a batch should hold for the threads to stay evenly busy: from 1 on a
    /// costly network to thousands on a small one.
    pub fn batch_size(&self) -> usize {
        todo!()
    }

    /// Fills `answers` with a row per case: each state of each target, then the log of the evidence,
    /// which is minus infinity (and the rest of the row meaningless) for an impossible case.
    pub fn score(&self, _cases: &[u32], _answers: &mut [f64]) -> Result<(), Refusal> {
        todo!()
    }
}
