//! The posteriors of many variables, from as few passes as pays.
//!
//! A variable with no finding below it depends only on its own ancestors and the findings'. One
//! pass for all such variables ties all their parents together, which can cost far more than a few
//! passes over a part each. So the lowest targets are halved for as long as that lowers the estimate.

use itertools::Itertools;

use super::{Cost, Exact, MOST_SECONDS, Marginals, Posed, Refusal};
use crate::engine::Goal;
use crate::lower::{Purpose, relevant};
use crate::monitor::Interrupted;
use crate::network::VarId;
use crate::question::Claim;
use crate::wide::Wide;

/// The most estimated seconds that trying splits may take, which bounds how long a refusal takes.
const MOST_TRIAL_SECONDS: f64 = 2.0;

/// A pass that costs less than this many times its set-up is left whole.
const WORTH_SPLITTING: f64 = 16.0;

/// A question that was worth trying to split, and its parts, kept so that it is not tried again.
#[derive(Debug)]
pub(super) struct Split {
    targets: Vec<VarId>,
    claims: Vec<Claim>,
    parts: Vec<Vec<VarId>>,
}

/// The targets of each pass.
enum Passes<'a> {
    Impossible,
    One(Box<Posed<'a>>),
    Several(Vec<Vec<VarId>>),
}

/// The search for a split.
struct Trial<'a> {
    exact: &'a Exact,
    claims: &'a [&'a Claim],
    /// The seconds of a pass for no target, below which no part can go.
    floor: f64,
    seconds_left: f64,
}

impl Trial<'_> {
    fn seconds(&mut self, targets: &[VarId]) -> Result<f64, Refusal> {
        let Some(posed) = self.exact.pose_marginals(targets, self.claims)? else { return Ok(0.0) };
        self.seconds_left -= posed.overhead_seconds;
        Ok(posed.overhead_seconds + posed.job.seconds())
    }

    /// The best parts found, each with its seconds, for `sinks` that take `whole` seconds together.
    fn split<'s>(&mut self, sinks: &'s [VarId], whole: f64) -> Result<Vec<(&'s [VarId], f64)>, Refusal> {
        if sinks.len() > 1 && whole > 4.0 * self.floor && self.seconds_left > 0.0 {
            // Halves of what is far beyond reach are too, and are slow to estimate.
            let pieces = sinks.chunks(sinks.len().div_ceil(if whole > MOST_SECONDS.powi(2) { 8 } else { 2 }));
            let estimates: Vec<f64> = pieces.clone().map(|piece| self.seconds(piece)).try_collect()?;
            // Halves may gain nothing and yet have quarters that do.
            if estimates.iter().sum::<f64>() < 0.9 * whole || whole > 2.0 * self.floor * sinks.len() as f64 {
                let parts = pieces.zip(estimates).map(|(piece, seconds)| self.split(piece, seconds));
                let parts: Vec<_> = parts.flatten_ok().try_collect()?;
                if parts.iter().map(|(_, seconds)| seconds).sum::<f64>() < 0.7 * whole {
                    return Ok(parts);
                }
            }
        }
        Ok(vec![(sinks, whole)])
    }
}

impl Exact {
    /// Each target's posterior, or `None` if the claims are impossible.
    pub fn marginals(&self, targets: &[VarId], claims: &[&Claim]) -> Result<Option<Marginals>, Refusal> {
        let (evidence, mut posteriors) = match self.passes(targets, claims)? {
            Passes::Impossible => return Ok(None),
            Passes::One(posed) => self.tables(&posed)?,
            Passes::Several(parts) => {
                let (mut evidence, mut by_variable) = (Wide::ZERO, vec![Vec::new(); self.network.len()]);
                for part in parts {
                    let Some(posed) = self.pose_marginals(&part, claims)? else { return Ok(None) };
                    let (total, weights) = self.tables(&posed)?;
                    part.iter()
                        .zip(weights)
                        .for_each(|(target, weights)| by_variable[target.index()] = weights);
                    evidence = total;
                }
                (
                    evidence,
                    targets.iter().map(|target| std::mem::take(&mut by_variable[target.index()])).collect(),
                )
            }
        };
        if evidence.is_zero() {
            return Ok(None);
        }
        for weights in &mut posteriors {
            let total: Wide = weights.iter().copied().sum();
            weights.iter_mut().for_each(|weight| *weight = *weight / total);
        }
        // With no claims the weight is 1, whatever rounding made of it.
        Ok(Some(Marginals { evidence: if claims.is_empty() { Wide::ONE } else { evidence }, posteriors }))
    }

    /// What all marginals with no evidence would take.
    pub fn cost(&self) -> Result<Cost, Interrupted> {
        match self.summed_cost(&self.network.ids().collect::<Vec<_>>()) {
            Ok(cost) | Err(Refusal::TooCostly(cost)) => Ok(cost),
            Err(Refusal::Interrupted) => Err(Interrupted),
        }
    }

    fn summed_cost(&self, targets: &[VarId]) -> Result<Cost, Refusal> {
        let mut sum =
            Cost { operations: 0.0, seconds: 0.0, bytes: 0.0, largest_table: 0.0, blame: Vec::new() };
        let mut add = |posed: Posed| -> Result<(), Refusal> {
            let cost = Cost::of(self.engine.estimate(&posed.job)?, &posed.mapping);
            (sum.operations, sum.seconds) = (sum.operations + cost.operations, sum.seconds + cost.seconds);
            sum.bytes = sum.bytes.max(cost.bytes);
            if cost.largest_table > sum.largest_table {
                (sum.largest_table, sum.blame) = (cost.largest_table, cost.blame);
            }
            if sum.seconds > MOST_SECONDS { Err(Refusal::TooCostly(sum.clone())) } else { Ok(()) }
        };
        match self.passes(targets, &[])? {
            Passes::Impossible => {}
            Passes::One(posed) => add(*posed)?,
            Passes::Several(parts) => {
                parts.iter().try_for_each(|part| self.pose_marginals(part, &[])?.map_or(Ok(()), &mut add))?;
            }
        }
        Ok(sum)
    }

    /// One target needs no backward pass.
    pub(super) fn marginals_goal(variables: Vec<crate::engine::Var>) -> Goal {
        if variables.len() == 1 { Goal::Joint(variables) } else { Goal::Marginals(variables) }
    }

    pub(super) fn pose_marginals<'a>(
        &'a self,
        targets: &[VarId],
        claims: &[&'a Claim],
    ) -> Result<Option<Posed<'a>>, Refusal> {
        self.pose(targets, claims, Purpose::Weights, |_, mapping| {
            Self::marginals_goal(mapping.all_of(targets))
        })
    }

    fn passes<'a>(&'a self, targets: &[VarId], claims: &[&'a Claim]) -> Result<Passes<'a>, Refusal> {
        let Some(whole) = self.pose_marginals(targets, claims)? else { return Ok(Passes::Impossible) };
        if whole.job.seconds() < WORTH_SPLITTING * whole.overhead_seconds {
            return Ok(Passes::One(Box::new(whole)));
        }
        let last_split = || self.last_split.lock().expect("no thread panics");
        let is_same =
            |split: &&Split| split.targets == targets && split.claims.iter().eq(claims.iter().copied());
        let remembered = last_split().as_ref().filter(is_same).map(|split| split.parts.clone());
        let parts = remembered.map_or_else(|| self.split(targets, claims, &whole), Ok)?;
        let claims = claims.iter().copied().cloned().collect();
        *last_split() = Some(Split { targets: targets.to_vec(), claims, parts: parts.clone() });
        Ok(if parts.len() > 1 { Passes::Several(parts) } else { Passes::One(Box::new(whole)) })
    }

    /// Shares the targets out among passes, the costliest first so that a refusal comes soon.
    fn split(&self, targets: &[VarId], claims: &[&Claim], whole: &Posed) -> Result<Vec<Vec<VarId>>, Refusal> {
        let network = &*self.network;
        let (above_findings, lowered) = (relevant(network, &[], claims), relevant(network, targets, claims));
        let is_sink = |target: &VarId| {
            !above_findings.contains(target.index())
                && !network.children(*target).iter().any(|child| lowered.contains(child.index()))
        };
        let sinks: Vec<VarId> = targets.iter().copied().filter(is_sink).collect();
        if sinks.len() < 2 {
            return Ok(Vec::new());
        }
        let seconds = whole.overhead_seconds + whole.job.seconds();
        let mut trial =
            Trial { exact: self, claims, floor: 0.0, seconds_left: MOST_TRIAL_SECONDS.min(seconds / 8.0) };
        trial.floor = trial.seconds(&[])?.max(whole.overhead_seconds / 4.0);
        let mut parts = trial.split(&sinks, seconds)?;
        parts.sort_by(|a, b| b.1.total_cmp(&a.1));

        let mut waiting = targets.to_vec();
        let mut shares: Vec<Vec<VarId>> = Vec::new();
        for (sinks, _) in parts {
            let covered = relevant(network, sinks, claims);
            shares.push(waiting.extract_if(.., |target| covered.contains(target.index())).collect());
        }
        // What is left has children, but only behind arcs that an intervention has cut.
        shares.extend((!waiting.is_empty()).then_some(waiting));
        Ok(shares)
    }
}
