//! `P(...)`: one probability, or a joint or conditional table.

use super::{Body, Chance, Inquiry, Method, ProbabilityTable, claims};
use crate::diagnostic::Diagnostic;
use crate::network::{Expr, Fold, Network};
use crate::question::{Claim, Finding, Probability};
use crate::wide::Wide;

/// The most numbers that a table in an answer may hold.
const MOST_CELLS: f64 = (1 << 22) as f64;

impl Inquiry<'_> {
    pub(super) fn probability(&mut self, asked: &Probability) -> Result<Body, Diagnostic> {
        if asked.variables.is_empty() && asked.given.is_empty() {
            return Ok(Body::Probability(self.chance(asked)?));
        }
        let size = self.network.combinations(&asked.given) * self.network.combinations(&asked.variables);
        if size > MOST_CELLS {
            return Err(self.table_too_large(asked, MOST_CELLS));
        }
        let cells = self.cells(asked)?;
        Ok(Body::Table(ProbabilityTable {
            variables: asked.variables.clone(),
            given: asked.given.clone(),
            cells,
        }))
    }

    /// A probability that tabulates nothing.
    pub(super) fn chance(&mut self, asked: &Probability) -> Result<Chance, Diagnostic> {
        Ok(self.cells(asked)?[0].expect("the only condition is the evidence, which is possible"))
    }

    fn cells(&mut self, asked: &Probability) -> Result<Vec<Option<Chance>>, Diagnostic> {
        if self.method == Method::Sample {
            return self.estimate_cells(asked);
        }
        let evidence = self.evidence(&asked.evidence);
        let (weights, conditions) = self.weigh(asked, &claims(&evidence))?;
        if conditions.iter().all(|condition| condition.is_zero()) {
            return Err(self.impossible(&evidence));
        }
        let rows = weights.chunks_exact(weights.len() / conditions.len()).zip(conditions);
        let shares = rows.flat_map(|(row, condition)| {
            row.iter().map(move |&weight| (!condition.is_zero()).then(|| Chance::share(weight, condition)))
        });
        Ok(shares.collect())
    }

    /// The weight of each cell, and of each row's condition.
    fn weigh(&self, asked: &Probability, evidence: &[&Claim]) -> Result<(Vec<Wide>, Vec<Wide>), Diagnostic> {
        let tabulated = [&asked.given[..], &asked.variables].concat();
        self.exactly(|method| match asked.events.as_slice() {
            [] => {
                let weights = method.joint(&tabulated, evidence)?;
                let rows = weights.chunks_exact(self.network.combinations(&asked.variables) as usize);
                let conditions = rows.map(|row| row.iter().copied().sum()).collect();
                Ok((weights, conditions))
            }
            // The commonest question takes one pass, not two.
            [Finding { claim: Claim::Is(variable, state), .. }]
                if tabulated.is_empty() && !evidence.is_empty() =>
            {
                let weights = method.joint(&[*variable], evidence)?;
                Ok((vec![weights[*state]], vec![weights.into_iter().sum()]))
            }
            events => {
                let all: Vec<&Claim> =
                    events.iter().map(|event| &event.claim).chain(evidence.iter().copied()).collect();
                let conditions = match asked.given.as_slice() {
                    [] => vec![method.weight(evidence)?],
                    given => method.joint(given, evidence)?,
                };
                Ok((method.joint(&tabulated, &all)?, conditions))
            }
        })
    }
}

/// The claim that `events` do not all hold.
pub(super) fn complement(network: &Network, events: &[Finding]) -> Claim {
    let mut operands: Vec<Expr> = events
        .iter()
        .map(|event| match &event.claim {
            Claim::Is(variable, state) => Expr::Is(*variable, network[*variable].domain.set_of([*state])),
            Claim::Event(event) => event.clone(),
            Claim::Likelihood(..) | Claim::Do(..) => unreachable!("only events stand left of the bar"),
        })
        .collect();
    let all = if operands.len() == 1 { operands.remove(0) } else { Expr::Fold(Fold::All, operands) };
    Claim::Event(Expr::Not(Box::new(all)))
}
