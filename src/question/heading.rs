//! A question as its answer's heading, which repeats all the evidence that it used.

use std::borrow::Cow;

use itertools::Itertools;

use super::{Assertion, Finding, Formula, Operator, Probability, Question, Separation};
use crate::network::name::spell_variable;
use crate::network::{Network, VarId};

fn names<'a>(network: &'a Network, variables: &'a [VarId]) -> impl Iterator<Item = Cow<'a, str>> {
    variables.iter().map(|&variable| spell_variable(&network[variable].name))
}

/// The question's own findings, then those of `observe` that it does not repeat.
fn texts<'a>(own: &'a [Finding], observed: &'a [Finding]) -> impl Iterator<Item = Cow<'a, str>> {
    let stated: rustc_hash::FxHashSet<&str> = if observed.is_empty() {
        Default::default()
    } else {
        own.iter().map(|finding| &*finding.text).collect()
    };
    // Each soft finding is a report of its own, so equal ones all count.
    let is_new = move |finding: &&Finding| {
        matches!(finding.claim, super::Claim::Likelihood(..)) || !stated.contains(&*finding.text)
    };
    own.iter().chain(observed.iter().filter(is_new)).map(|finding| Cow::from(&finding.text))
}

fn call<'a>(name: &str, subject: &str, mut conditions: impl Iterator<Item = Cow<'a, str>>) -> String {
    let conditions = conditions.join(", ");
    let bar = if subject.is_empty() || conditions.is_empty() { "" } else { " | " };
    format!("{name}({subject}{bar}{conditions})")
}

impl Probability {
    /// As typed, with the `observed` findings added.
    pub fn heading(&self, network: &Network, observed: &[Finding]) -> String {
        call("P", &self.subject, names(network, &self.given).chain(texts(&self.evidence, observed)))
    }
}

impl Separation {
    /// As typed.
    pub fn heading(&self, network: &Network) -> String {
        let set = |variables: &[VarId]| {
            let members = names(network, variables).join(", ");
            if variables.len() == 1 { members } else { format!("{{{members}}}") }
        };
        call(
            "independent",
            &format!("{}, {}", set(&self.left), set(&self.right)),
            names(network, &self.given),
        )
    }
}

impl Formula {
    /// As typed, with the `observed` findings added to each probability.
    pub fn heading(&self, network: &Network, observed: &[Finding]) -> String {
        let operand = |formula: &Self, least_precedence: u8| {
            let text = formula.heading(network, observed);
            if formula.precedence() < least_precedence { format!("({text})") } else { text }
        };
        let own = self.precedence();
        match self {
            Self::Number(_, text) => text.clone(),
            Self::Probability(probability) => probability.heading(network, observed),
            Self::Negative(inner) => format!("-{}", operand(inner, own + 1)),
            Self::Exp(inner) => format!("exp({})", operand(inner, 0)),
            Self::Ln(inner) => format!("ln({})", operand(inner, 0)),
            Self::Binary(operator, left, right) => {
                let (symbol, left_precedence) =
                    (operator.symbol(), own + u8::from(*operator == Operator::Power));
                format!("{} {symbol} {}", operand(left, left_precedence), operand(right, own + 1))
            }
        }
    }

    fn precedence(&self) -> u8 {
        match self {
            Self::Binary(Operator::Add | Operator::Subtract, ..) => 1,
            Self::Binary(Operator::Multiply | Operator::Divide, ..) => 2,
            Self::Negative(_) => 3,
            Self::Binary(Operator::Power, ..) => 4,
            Self::Number(..) | Self::Probability(_) | Self::Exp(_) | Self::Ln(_) => 5,
        }
    }
}

impl Question {
    /// As typed, with the `observed` findings added wherever they count.
    pub fn heading(&self, network: &Network, observed: &[Finding]) -> String {
        let about = |name: &str, variables: &[VarId], evidence: &[Finding]| {
            call(name, &names(network, variables).join(", "), texts(evidence, observed))
        };
        match self {
            Self::Probability(probability) => probability.heading(network, observed),
            Self::Number(formula) => formula.heading(network, observed),
            Self::Marginals { targets: None, evidence } => call("marginals", "*", texts(evidence, observed)),
            Self::Marginals { targets: Some(targets), evidence } => about("marginals", targets, evidence),
            Self::MostProbable { targets: None, evidence } => about("mpe", &[], evidence),
            Self::MostProbable { targets: Some(targets), evidence } => about("map", targets, evidence),
            Self::Independent(separation) => separation.heading(network),
            Self::Blanket(variable) => format!("blanket({})", spell_variable(&network[*variable].name)),
            Self::Information { target, evidence } => about("information", &[*target], evidence),
            Self::Sensitivity(probability) => {
                call("sensitivity", &probability.subject, texts(&probability.evidence, observed))
            }
        }
    }
}

impl Assertion {
    /// As typed, without the word `assert` and with the `observed` findings added.
    pub fn heading(&self, network: &Network, observed: &[Finding]) -> String {
        match self {
            Self::Compare { left, comparison, right, within } => {
                let [left, right] = [left, right].map(|side| side.heading(network, observed));
                let within = within.as_ref().map(|(_, text)| format!(" within {text}")).unwrap_or_default();
                format!("{left} {} {right}{within}", comparison.symbol())
            }
            Self::Independent { separation, expected } => {
                format!("{}{}", if *expected { "" } else { "not " }, separation.heading(network))
            }
        }
    }
}
