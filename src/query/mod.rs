//! One file per kind of question, each a thin layer over exact inference.

mod answer;

use std::sync::Arc;

pub use answer::{Answer, Body, Chance, Influence, ProbabilityTable, Sampling};

use crate::diagnostic::{Diagnostic, Span};
use crate::exact::{Budget, Exact, Refusal};
use crate::network::Network;
use crate::question::{Assertion, Finding, Probability, Question};

/// d-separation, and why.
#[derive(Clone, Debug)]
pub struct Independence;

/// A calculation, step by step.
#[derive(Clone, Debug)]
pub struct Explanation;

/// How to compute answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// The exact engine.
    #[default]
    Auto,
    /// Sum over every world.
    Enumerate,
    /// Textbook variable elimination.
    Eliminate,
    /// Importance sampling, which is approximate.
    Sample,
}

/// How questions are answered.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The method.
    pub method: Method,
    /// What exact inference may use.
    pub budget: Budget,
    /// How many samples [`Method::Sample`] draws.
    pub samples: usize,
    /// The seed of those samples.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { method: Method::Auto, budget: Budget::default(), samples: 100_000, seed: 0 }
    }
}

/// Answers questions about one network. In each method, `observed` is the evidence of earlier
/// `observe` statements, and `span` is the statement that a failure is reported at.
#[derive(Debug)]
pub struct Solver {
    exact: Exact,
}

impl Solver {
    /// Does no work yet.
    pub fn new(network: Arc<Network>, settings: Settings) -> Self {
        Self { exact: Exact::new(network, settings.budget) }
    }

    /// The exact computations, for scoring and sampling cases.
    pub fn exact(&self) -> &Exact {
        &self.exact
    }

    /// Answers a question.
    pub fn answer(
        &self,
        _question: &Question,
        _observed: &[Finding],
        _span: Span,
    ) -> Result<Answer, Diagnostic> {
        todo!()
    }

    /// Works a probability step by step.
    pub fn explain(
        &self,
        _asked: &Probability,
        _observed: &[Finding],
        _span: Span,
    ) -> Result<Answer, Diagnostic> {
        todo!()
    }

    /// Tests an assertion. If it does not hold, the diagnostic beside the answer shows the actual value.
    pub fn test(
        &self,
        _assertion: &Assertion,
        _observed: &[Finding],
        _span: Span,
    ) -> Result<(Answer, Option<Diagnostic>), Diagnostic> {
        todo!()
    }

    /// Fails, naming a minimal set of findings that conflict, if the findings are impossible.
    pub fn require_possible(&self, _findings: &[Finding], _span: Span) -> Result<(), Diagnostic> {
        todo!()
    }

    /// Puts a refusal into words.
    pub fn refused(&self, _refusal: &Refusal, _span: Span) -> Diagnostic {
        todo!()
    }
}
