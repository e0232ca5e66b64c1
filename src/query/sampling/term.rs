//! Messages through one definition or event, which is never expanded.
//!
//! A table picks a row, a gate a strength and an expression a value. Each is an integer that is
//! folded together from its parents one at a time, so messages pass along the fold.

use itertools::{Itertools, izip};

use crate::network::{Expr, Fold, Gate, Network, Patterns, State, VarId};
use crate::wide::Wide;

/// A fold keeps only this many of its likeliest values.
const MOST_VALUES: usize = 256;

/// No entry of a message is this far below the largest, unless it is 0: loops would square the gap without end.
const SMALLEST_ENTRY: f64 = 1e-300;

/// A number for each value of an integer, by ascending value.
pub(super) type Spread = Vec<(i64, Wide)>;

/// What propagation has found about each variable. A 0 in either list proves a state impossible.
pub(super) struct Beliefs {
    /// Pearl's π: the chance of each state, from the evidence above it.
    pub causal: Vec<Vec<Wide>>,
    /// Pearl's λ: the likelihood of each state, from the evidence at and below it.
    pub diagnostic: Vec<Vec<Wide>>,
    /// Whether the term at hand has dropped unlikely values, so that its zeros prove nothing.
    pub is_truncated: bool,
}

impl Beliefs {
    /// The chance of each state of a variable, from all the evidence but the message `sent` to it.
    pub fn apart_from(&self, variable: VarId, sent: &[Wide]) -> impl Iterator<Item = Wide> {
        let states = izip!(&self.causal[variable.index()], &self.diagnostic[variable.index()], sent);
        states.map(
            |(&causal, &diagnostic, &sent)| if sent.is_zero() { sent } else { causal * diagnostic / sent },
        )
    }

    /// Takes back a message to a variable. What it proved impossible stays so.
    pub fn withdraw(&mut self, variable: VarId, sent: &[Wide]) {
        for (total, &sent) in self.diagnostic[variable.index()].iter_mut().zip(sent) {
            *total = if sent.is_zero() { sent } else { *total / sent };
        }
    }

    /// Scales a message of the term at hand to a sum of about 1.
    pub fn normalise(&self, message: &mut [Wide]) {
        let total: Wide = message.iter().copied().sum();
        for entry in message.iter_mut().filter(|entry| self.is_truncated || !entry.is_zero()) {
            let share = if total.is_zero() { 1.0 } else { (*entry / total).to_f64() };
            *entry = share.max(SMALLEST_ENTRY).into();
        }
    }
}

/// A random integer. Its operands are taken to be independent, even if they name the same variable.
pub(super) enum Term<'a> {
    Constant(Spread),
    /// One mention of a variable, with the value in each of its states and the last message to it.
    Mention {
        variable: VarId,
        outcomes: Vec<Spread>,
        sent: Vec<Wide>,
    },
    Fold {
        combine: Box<dyn Fn(i64, i64) -> i64 + 'a>,
        operands: Vec<Self>,
        most_values: usize,
    },
}

fn certain(value: i64) -> Spread {
    vec![(value, Wide::ONE)]
}

/// The entry for `value`, or 0.
fn entry(spread: &Spread, value: i64) -> Wide {
    spread.binary_search_by_key(&value, |&(value, _)| value).map_or(Wide::ZERO, |at| spread[at].1)
}

/// Adds up the entries of each value.
fn gather(entries: impl Iterator<Item = (i64, Wide)>) -> Spread {
    let sorted = entries.filter(|(_, chance)| !chance.is_zero()).sorted_by_key(|&(value, _)| value);
    sorted.coalesce(|a, b| if a.0 == b.0 { Ok((a.0, a.1 + b.1)) } else { Err((a, b)) }).collect()
}

impl<'a> Term<'a> {
    fn mention(network: &Network, variable: VarId, outcome: impl Fn(State) -> Spread) -> Self {
        let size = network.size(variable);
        Self::Mention { variable, outcomes: (0..size).map(outcome).collect(), sent: vec![Wide::ONE; size] }
    }

    fn fold(operands: impl IntoIterator<Item = Self>, combine: impl Fn(i64, i64) -> i64 + 'a) -> Self {
        Self::Fold {
            combine: Box::new(combine),
            operands: operands.into_iter().collect(),
            most_values: MOST_VALUES,
        }
    }

    /// The row of a table with one for each joint state of `parents`.
    pub fn dense_row(network: &Network, parents: &[VarId]) -> Self {
        let mut stride = network.combinations(parents) as usize;
        let offsets = parents.iter().map(|&parent| {
            stride /= network.size(parent);
            Self::mention(network, parent, |state| certain((state * stride) as i64))
        });
        let operands = [Self::Constant(certain(0))].into_iter().chain(offsets).collect();
        Self::Fold { combine: Box::new(|row, offset| row + offset), operands, most_values: usize::MAX }
    }

    /// The first row that matches, or the number of rows.
    pub fn first_match(network: &Network, parents: &[VarId], patterns: &Patterns) -> Self {
        let rows = patterns.iter().zip(0..).map(|(pattern, row)| {
            let tests = pattern.iter().map(|(at, states)| {
                let outcome =
                    |state| certain(if states.contains(state) { row } else { patterns.len() as i64 });
                Self::mention(network, parents[*at], outcome)
            });
            Self::fold(tests.chain([Self::Constant(certain(row))]), i64::max)
        });
        Self::fold(rows, i64::min)
    }

    /// The rank of a gate's effect, which has `size` states.
    pub fn strength(network: &Network, gate: &Gate, size: usize) -> Self {
        let causes = gate.causes.iter().map(|cause| {
            let chances = cause.distribution.iter().enumerate();
            let produced =
                gather(chances.map(|(state, &chance)| (gate.rank(state, size) as i64, chance.into())));
            match &cause.when {
                None => Self::Constant(produced),
                Some((parent, states)) => Self::mention(network, *parent, |state| {
                    if states.contains(state) { produced.clone() } else { certain(0) }
                }),
            }
        });
        Self::fold(causes.chain([Self::Constant(certain(0))]), i64::max)
    }

    /// The value of an expression.
    pub fn value(network: &Network, expr: &'a Expr) -> Self {
        let of = |operand: &'a Expr| Self::value(network, operand);
        let zero = || Self::Constant(certain(0));
        match expr {
            Expr::Truth(_) | Expr::Integer(_) => Self::Constant(certain(expr.evaluate(network, &|_| 0))),
            Expr::Value(variable) | Expr::Is(variable, _) => {
                Self::mention(network, *variable, |state| certain(expr.evaluate(network, &|_| state)))
            }
            Expr::SameState(left, right) => {
                let place_in_left = |variable: VarId| {
                    Self::mention(network, variable, |state| {
                        let found = network[*left].domain.find(&network[variable].domain.names()[state]);
                        certain(found.map_or(-1, |state| state as i64))
                    })
                };
                Self::fold([*left, *right].map(place_in_left), |a, b| i64::from(a == b))
            }
            Expr::Not(event) => Self::fold([of(event), zero()], |holds, _| 1 - holds),
            Expr::Negative(operand) => Self::fold([of(operand), zero()], |value, _| -value),
            Expr::Fold(fold, operands) => {
                Self::fold(operands.iter().map(of), |a, b| Fold::apply(*fold, a, b))
            }
            Expr::Compare(comparison, left, right) => {
                Self::fold([of(left), of(right)], |a, b| i64::from(comparison.holds(a, b)))
            }
            Expr::Among(operand, values) => {
                Self::fold([of(operand), zero()], |value, _| i64::from(values.binary_search(&value).is_ok()))
            }
        }
    }

    /// The last message to each variable that is itself an operand.
    pub fn messages(&self) -> Vec<(VarId, &[Wide])> {
        let Self::Fold { operands, .. } = self else { return Vec::new() };
        let messages = operands.iter().filter_map(|operand| match operand {
            Self::Mention { variable, sent, .. } => Some((*variable, &sent[..])),
            Self::Constant(_) | Self::Fold { .. } => None,
        });
        messages.collect()
    }

    /// The chance of each value, from all the evidence but that which has come through this term.
    pub fn spread(&self, beliefs: &mut Beliefs) -> Spread {
        match self {
            Self::Constant(spread) => spread.clone(),
            Self::Mention { variable, outcomes, sent } => {
                gather(beliefs.apart_from(*variable, sent).enumerate().flat_map(|(state, chance)| {
                    outcomes[state].iter().map(move |&(value, share)| (value, chance * share))
                }))
            }
            Self::Fold { .. } => self.stages(beliefs).pop().expect("has an operand").1,
        }
    }

    /// For each operand of a fold, its own spread and that of the fold up to it.
    fn stages(&self, beliefs: &mut Beliefs) -> Vec<(Spread, Spread)> {
        let Self::Fold { combine, operands, most_values } = self else { return Vec::new() };
        let mut stages: Vec<(Spread, Spread)> = Vec::new();
        for operand in operands {
            let own = operand.spread(beliefs);
            let mut so_far = match stages.last() {
                None => own.clone(),
                Some((_, before)) => gather(
                    before.iter().cartesian_product(&own).map(|(&(a, p), &(b, q))| (combine(a, b), p * q)),
                ),
            };
            if so_far.len() > *most_values {
                so_far.select_nth_unstable_by(*most_values, |a, b| b.1.partial_cmp(&a.1).expect("never NaN"));
                so_far = gather(so_far.into_iter().take(*most_values));
                beliefs.is_truncated = true;
            }
            stages.push((own, so_far));
        }
        stages
    }

    /// Passes the likelihood of each of its values on to the variables that it mentions.
    pub fn send(&mut self, mut likelihood: Spread, beliefs: &mut Beliefs) {
        let mut stages = self.stages(beliefs);
        match self {
            Self::Constant(_) => {}
            Self::Mention { variable, outcomes, sent } => {
                let expected =
                    |outcome: &Spread| outcome.iter().map(|&(value, p)| p * entry(&likelihood, value)).sum();
                let mut message = outcomes.iter().map(expected).collect_vec();
                beliefs.normalise(&mut message);
                beliefs.withdraw(*variable, sent);
                for (total, &new) in beliefs.diagnostic[variable.index()].iter_mut().zip(&message) {
                    *total = *total * new;
                }
                *sent = message;
            }
            Self::Fold { combine, operands, .. } => {
                for operand in operands.iter_mut().rev() {
                    let (own, _) = stages.pop().expect("a stage for each operand");
                    let Some((_, before)) = stages.last() else { return operand.send(likelihood, beliefs) };
                    let of_pair = |a: i64, b: i64| entry(&likelihood, combine(a, b));
                    let of_own =
                        own.iter().map(|&(b, _)| (b, before.iter().map(|&(a, p)| p * of_pair(a, b)).sum()));
                    operand.send(of_own.collect(), beliefs);
                    let of_before =
                        before.iter().map(|&(a, _)| (a, own.iter().map(|&(b, q)| q * of_pair(a, b)).sum()));
                    likelihood = of_before.collect();
                }
            }
        }
    }
}
