//! Events and functions as trees of small factors, with a hidden variable for each partial result.

use super::{Lowering, Oversize};
use crate::engine::Var;
use crate::network::{Expr, Fold, StateSet, VarId};

/// A function with up to this many entries in its table gets that table, and no hidden variables.
const SMALL_TABLE: f64 = 64.0;

/// An integer that is a function of one variable.
#[derive(Clone, Debug)]
pub(super) struct Term {
    pub variable: Var,
    /// One for each state.
    pub values: Vec<i64>,
}

/// The values that need telling apart: any beyond an end may be replaced by that end.
#[derive(Clone, Copy, Debug)]
pub(super) struct Window {
    pub low: i64,
    pub high: i64,
}

impl Window {
    pub const ALL: Self = Self { low: i64::MIN, high: i64::MAX };

    /// Enough to compare with any of `values`.
    fn around(values: &[i64]) -> Self {
        let Self { low, high } = Self::spanning(values);
        Self { low: low.saturating_sub(1), high: high.saturating_add(1) }
    }

    pub fn spanning(values: &[i64]) -> Self {
        Self {
            low: values.iter().copied().min().unwrap_or(0),
            high: values.iter().copied().max().unwrap_or(0),
        }
    }
}

impl Term {
    /// 1 in some states of a variable, and 0 in the others.
    pub fn membership(variable: Var, states: &StateSet) -> Self {
        Self { variable, values: (0..states.len()).map(|state| i64::from(states.contains(state))).collect() }
    }

    pub fn map(&self, function: impl Fn(i64) -> i64) -> Self {
        Self { variable: self.variable, values: self.values.iter().map(|&value| function(value)).collect() }
    }
}

impl Lowering<'_, '_> {
    /// Gives weight only to the states in which an event holds.
    pub(super) fn require(&mut self, event: &Expr) -> Result<(), Oversize> {
        let term = self.term(event, Window::ALL)?;
        self.push(&[term.variable], term.values.iter().map(|&holds| holds as f64).collect());
        Ok(())
    }

    /// Ties a variable to its expression.
    pub(super) fn function(&mut self, variable: VarId, expr: &Expr) -> Result<(), Oversize> {
        let (network, own) = (self.network, self.mapping.of(variable));
        if network.combinations(&network[variable].parents) * network.size(variable) as f64 <= SMALL_TABLE {
            self.push(&self.family(variable), network.expand(variable));
            return Ok(());
        }
        let term = match (expr, network[variable].domain.integers()) {
            (Expr::Fold(Fold::Sum | Fold::Count, operands), Some(values)) => {
                let terms = self.terms(operands, Window::ALL)?;
                self.sum(&terms, Window::ALL, Some(Term { variable: own, values: values.to_vec() }))?
            }
            _ => self.term(expr, Window::ALL)?,
        };
        if term.variable != own {
            // A value that is no state cannot occur, as the checker has proved, so it gets no weight.
            let states = term.values.iter().map(|&value| network.state_of_value(variable, value));
            self.select(&[term.variable, own], states)?;
        }
        Ok(())
    }

    pub(super) fn constant(&self, value: i64) -> Term {
        Term { variable: self.unit, values: vec![value] }
    }

    fn terms(&mut self, operands: &[Expr], window: Window) -> Result<Vec<Term>, Oversize> {
        operands.iter().map(|operand| self.term(operand, window)).collect()
    }

    fn term(&mut self, expr: &Expr, window: Window) -> Result<Term, Oversize> {
        let network = self.network;
        Ok(match expr {
            Expr::Truth(holds) => self.constant(i64::from(*holds)),
            Expr::Integer(value) => self.constant(*value),
            Expr::Value(variable) => {
                let values = network[*variable].domain.integers().expect("checked to be an integer").to_vec();
                Term { variable: self.mapping.of(*variable), values }
            }
            Expr::Is(variable, states) => Term::membership(self.mapping.of(*variable), states),
            Expr::SameState(left, right) => {
                let [left, right] = [left, right].map(|&side| {
                    let in_left =
                        |name: &String| network[*left].domain.find(name).map_or(-1, |state| state as i64);
                    Term {
                        variable: self.mapping.of(side),
                        values: network[side].domain.names().iter().map(in_left).collect(),
                    }
                });
                self.combine(&left, &right, |left, right| i64::from(left == right))?
            }
            Expr::Not(event) => self.term(event, Window::ALL)?.map(|holds| 1 - holds),
            Expr::Negative(operand) => {
                let mirrored =
                    Window { low: window.high.saturating_neg(), high: window.low.saturating_neg() };
                self.term(operand, mirrored)?.map(|value| -value)
            }
            Expr::Fold(Fold::Sum | Fold::Count, operands) => {
                let terms = self.terms(operands, Window::ALL)?;
                self.sum(&terms, window, None)?
            }
            Expr::Fold(fold, operands) => {
                // The least or greatest of some values is beyond an end exactly if that of their replacements is.
                let window = if *fold == Fold::Product { Window::ALL } else { window };
                let mut so_far = self.term(&operands[0], window)?;
                for operand in &operands[1..] {
                    let next = self.term(operand, window)?;
                    so_far =
                        self.combine(&so_far, &next, |a, b| fold.apply(a, b).clamp(window.low, window.high))?;
                }
                so_far
            }
            Expr::Compare(comparison, left, right) => {
                let is_swapped = matches!(**left, Expr::Integer(_) | Expr::Value(_));
                let (simple, other) = if is_swapped { (left, right) } else { (right, left) };
                let simple = self.term(simple, Window::ALL)?;
                let other = self.term(other, Window::around(&simple.values))?;
                let (left, right) = if is_swapped { (simple, other) } else { (other, simple) };
                self.combine(&left, &right, |left, right| i64::from(comparison.holds(left, right)))?
            }
            Expr::Among(operand, values) => self
                .term(operand, Window::around(values))?
                .map(|value| i64::from(values.binary_search(&value).is_ok())),
        })
    }

    /// A function of two terms. It needs a hidden variable only if they depend on different ones.
    pub(super) fn combine(
        &mut self,
        left: &Term,
        right: &Term,
        function: impl Fn(i64, i64) -> i64,
    ) -> Result<Term, Oversize> {
        match (left.values.as_slice(), right.values.as_slice()) {
            (&[left], _) => return Ok(right.map(|right| function(left, right))),
            (_, &[right]) => return Ok(left.map(|left| function(left, right))),
            (lefts, rights) if left.variable == right.variable => {
                let values = lefts.iter().zip(rights).map(|(&left, &right)| function(left, right)).collect();
                return Ok(Term { variable: left.variable, values });
            }
            _ => self.afford(left.values.len() as f64 * right.values.len() as f64)?,
        }
        let results: Vec<i64> =
            itertools::iproduct!(&left.values, &right.values).map(|(&a, &b)| function(a, b)).collect();
        let mut values = results.clone();
        values.sort_unstable();
        values.dedup();
        let variable = self.determined(values.len(), &[left.variable, right.variable]);
        self.select(
            &[left.variable, right.variable, variable],
            results.iter().map(|result| values.binary_search(result).ok()),
        )?;
        Ok(Term { variable, values })
    }

    /// Adds a factor that, for each joint state of all but the last variable, allows one state of the last, or none.
    pub(super) fn select(
        &mut self,
        scope: &[Var],
        states: impl Iterator<Item = Option<usize>>,
    ) -> Result<(), Oversize> {
        let mut table = self.zeros(scope)?;
        for (row, state) in table.chunks_exact_mut(self.size(scope[scope.len() - 1])).zip(states) {
            state.into_iter().for_each(|state| row[state] = 1.0);
        }
        self.push(scope, table);
        Ok(())
    }
}
