//! Long sums and counts.
//!
//! A chain of partial sums has factors that are quadratic in the range. Where only a threshold
//! matters, partial sums that can no longer change the outcome are merged. Where a wide range must
//! be told apart, three chains keep the sum modulo three small coprime numbers, which together fix it.

use super::expr::{Term, Window};
use super::{Lowering, Oversize};

/// Making, reducing and loading a factor's entry costs about this many of the engine's products.
const PRODUCTS_PER_ENTRY: f64 = 30.0;

/// A chain with fewer entries is never worth replacing.
const SMALL_CHAIN: f64 = 2e5;

fn width(window: Window) -> f64 {
    window.high as f64 - window.low as f64 + 1.0
}

fn plus(a: Window, b: Window) -> Window {
    Window { low: a.low.saturating_add(b.low), high: a.high.saturating_add(b.high) }
}

impl Lowering<'_, '_> {
    /// The sum of some terms. If `result` is given, its variable may be made the sum, in place of a hidden one.
    pub(super) fn sum(
        &mut self,
        terms: &[Term],
        window: Window,
        result: Option<Term>,
    ) -> Result<Term, Oversize> {
        // For each partial sum, the values that the terms after it cannot make alike.
        let mut windows = vec![window; terms.len()];
        for position in (1..terms.len()).rev() {
            let (next, span) = (windows[position], Window::spanning(&terms[position].values));
            windows[position - 1] =
                Window { low: next.low.saturating_sub(span.high), high: next.high.saturating_sub(span.low) };
        }

        let (mut span, mut states, mut chain_entries) = (Window { low: 0, high: 0 }, 1.0, 0.0);
        for (term, window) in terms.iter().zip(&windows) {
            span = plus(span, Window::spanning(&term.values));
            let kept = Window {
                low: span.low.clamp(window.low, window.high),
                high: span.high.clamp(window.low, window.high),
            };
            let products = states * term.values.len() as f64;
            states = width(kept).min(products);
            chain_entries += products * states;
        }

        // An even number and its two neighbours have no factor in common.
        let even = 2.0 * ((width(span).cbrt() + 1.0) / 2.0).floor();
        let even = if (even - 1.0) * even * (even + 1.0) < width(span) { even + 2.0 } else { even };
        let term_states: f64 = terms.iter().map(|term| term.values.len() as f64).sum();
        let products = even.powi(3) * (9.0 * even * term_states + width(span));
        if chain_entries > SMALL_CHAIN && products < chain_entries * PRODUCTS_PER_ENTRY {
            return self.sum_by_residues(terms, span, even as i64, result);
        }

        let mut so_far = self.constant(0);
        for (term, window) in terms.iter().zip(windows) {
            so_far =
                self.combine(&so_far, term, |a, b| a.saturating_add(b).clamp(window.low, window.high))?;
        }
        Ok(so_far)
    }

    fn sum_by_residues(
        &mut self,
        terms: &[Term],
        span: Window,
        even: i64,
        result: Option<Term>,
    ) -> Result<Term, Oversize> {
        let moduli = [even - 1, even, even + 1];
        let mut residues = moduli.map(|_| self.constant(0));
        for term in terms {
            for (residue, modulus) in residues.iter_mut().zip(moduli) {
                *residue = self.combine(residue, term, |a, b| (a + b.rem_euclid(modulus)) % modulus)?;
            }
        }
        let sum = result.unwrap_or_else(|| {
            let inputs = residues.each_ref().map(|residue| residue.variable);
            Term {
                variable: self.determined(width(span) as usize, &inputs),
                values: (span.low..=span.high).collect(),
            }
        });
        for (residue, modulus) in residues.iter().zip(moduli) {
            let scope = [sum.variable, residue.variable];
            let mut table = self.zeros(&scope)?;
            for (entry, (value, &wanted)) in
                table.iter_mut().zip(itertools::iproduct!(&sum.values, &residue.values))
            {
                *entry =
                    f64::from((span.low..=span.high).contains(value) && value.rem_euclid(modulus) == wanted);
            }
            self.push(&scope, table);
        }
        Ok(sum)
    }
}
