//! One distribution, in any of the ways that it can be written.

use itertools::Itertools;

use super::constant::{Element, Value};
use super::context::{Context, each};
use super::log::Limit;
use super::number::Number;
use super::row::{self, Axis, Origin};
use super::{names, types};
use crate::diagnostic::words::{nearest, number, significant};
use crate::diagnostic::{Diagnostic, Span};
use crate::network::State;
use crate::network::name::{integer, spell_state};
use crate::question::Operator;
use crate::syntax::ast::{Distribution, Expr, ExprKind};
use crate::syntax::{decimal_comma, needs_quotes};

/// A list's numbers by state, and the state that has `_`, if any, with its place.
struct Entries {
    numbers: Vec<(State, Number, Span)>,
    rest: Option<(State, Span)>,
}

impl Context<'_> {
    /// One number for each of `child`'s states. The caller checks their sum, as it knows the row's condition.
    pub fn distribution(self, child: Axis, distribution: &Distribution) -> Option<Vec<f64>> {
        let (expr, size) = (&distribution.value, child.domain.len());
        self.log.spend(Limit::Size, size * size_of::<f64>(), distribution.span)?;
        if distribution.is_weights {
            let mut weights = self.amounts(child, expr, "weight")?;
            // Scaled in two steps, so that the sum cannot overflow.
            if weights.iter().sum::<f64>().is_infinite() {
                let scale = |weight: f64| (weight / 2_f64.powi(32)).max(weight.min(f64::MIN_POSITIVE));
                weights.iter_mut().for_each(|weight| *weight = scale(*weight));
            }
            let sum: f64 = weights.iter().sum();
            if weights.iter().any(|&weight| weight > 0.0 && weight / sum == 0.0) {
                return self.fail(
                    Diagnostic::error("number-out-of-range", "these weights are too far apart to hold")
                        .label(expr.span, "the smallest is below 5e-324 of their sum")
                        .hint("write `0` if it cannot happen, or else a larger number"),
                );
            }
            return Some(weights.into_iter().map(|weight| weight / sum).collect());
        }
        let text = self.text(expr.span);
        let certain = |state| (0..size).map(|other| f64::from(other == state)).collect();
        if text == "uniform" {
            return Some(vec![1.0 / size as f64; size]);
        } else if self.is_state(child.domain, expr) {
            return match self.globals.constants.get(text) {
                Some((list, Some(Value::List(_)))) => self.ambiguous(child, expr.span, *list),
                // It would look like a chance.
                _ if matches!(expr.kind, ExprKind::Number) && integer(text).is_none() => {
                    self.fail(needs_quotes(text, expr.span))
                }
                _ => self.state(child, expr).map(certain),
            };
        }
        match (self.value(expr)?, child.domain.truth(true)) {
            (Value::List(elements), _) => self.probabilities(child, &elements, expr),
            (Value::Number(chance), Some(yes)) => {
                let mut row = vec![self.complement(&chance, child, expr.span)?; 2];
                row[yes] = chance.to_f64();
                Some(row)
            }
            (Value::Number(chance), None) if chance.to_integer().is_none() || text.contains(['.', '%']) => {
                self.fail(lone_chance(child, text, expr.span))
            }
            (Value::Name(name, span), truth) if span == expr.span => {
                self.unknown_word(child, &name, span, truth.is_some())
            }
            (value @ (Value::Name(..) | Value::Number(_)), _) => {
                self.state_of(child, &value, expr.span).map(certain)
            }
            _ => {
                self.misplaced(expr.span, "a distribution", "write a list of chances, `uniform`, or a state")
            }
        }
    }

    /// A name that is neither a state nor a constant.
    fn unknown_word<T>(self, child: Axis, name: &str, span: Span, takes_chance: bool) -> Option<T> {
        let as_state = names::unknown_state(name, span, child);
        if nearest(name, ["uniform"]).is_some() {
            self.fail(names::suggest(
                Diagnostic { hints: Vec::new(), fixes: Vec::new(), ..as_state },
                span,
                "uniform",
            ))
        } else if takes_chance && as_state.fixes.is_empty() {
            self.unknown_constant(name, span)
        } else {
            self.unknown(name, || as_state)
        }
    }

    /// One minus the chance of `true`.
    fn complement(self, chance: &Number, child: Axis, span: Span) -> Option<f64> {
        let (value, complement) =
            (chance.to_f64(), self.apply(&1.into(), Operator::Subtract, chance, span)?.to_f64());
        if value < 0.0 {
            return self.fail(row::negative(&format!("the chance of `{}`", child.name), value, span));
        } else if complement >= 0.0 {
            return Some(complement);
        }
        let message =
            format!("the chance of `{}` is {}, which is more than 1", child.name, significant(value, 15));
        let diagnostic = Diagnostic::error("chance-above-one", message).label(span, "above 1");
        let text = self.text(span);
        self.fail(if value <= 100.0 && text.parse::<f64>().is_ok() {
            diagnostic.hint(format!("if it is a percentage, write `{text}%`")).fix(
                "Write as a percentage",
                span.after(),
                "%",
            )
        } else {
            diagnostic.hint("a chance is from 0 to 1, or from `0%` to `100%`")
        })
    }

    fn probabilities(self, child: Axis, elements: &[Element], expr: &Expr) -> Option<Vec<f64>> {
        let Entries { numbers, rest } = self.entries(child, elements, expr)?;
        let mut row = self.by_state(child, &numbers, "chance")?;
        if let Some((state, span)) = rest {
            let subtract = |left: Number, (_, taken, _): &(_, Number, _)| {
                self.apply(&left, Operator::Subtract, taken, span)
            };
            let left = numbers.iter().try_fold(1.into(), subtract)?.to_f64();
            if !Origin::Language.tolerates(1.0 - left.min(0.0)) {
                let message = format!(
                    "nothing is left for `_`: the other chances of `{}` sum to {}",
                    child.name,
                    significant(1.0 - left, 9)
                );
                let diagnostic = Diagnostic::error("negative-probability", message)
                    .label(span, format!("would be {}", number(left)));
                let is_percent = row.iter().any(|&chance| chance > 1.0) && 1.0 - left <= 100.0;
                return self.fail(diagnostic.hint(if is_percent {
                    "if these are percentages, write `%` after each"
                } else {
                    "lower them so that they sum to 1 or less"
                }));
            }
            row[state] = left.max(0.0);
        } else if !Origin::Language.tolerates(row.iter().sum())
            && let Some(diagnostic) = self.decimal_comma(elements)
        {
            return self.fail(diagnostic);
        }
        Some(row)
    }

    /// A list of numbers that need not sum to 1, but are not all 0: each is a `noun`.
    pub fn amounts(self, child: Axis, expr: &Expr, noun: &str) -> Option<Vec<f64>> {
        let example = || {
            child.domain.names().iter().take(3).map(|state| format!("{}: ...", spell_state(state))).join(", ")
        };
        let Value::List(elements) = self.value(expr)? else {
            return self.misplaced(
                expr.span,
                &format!("a list of {noun}s"),
                format!("write `[{}]`", example()),
            );
        };
        let Entries { numbers, rest } = self.entries(child, &elements, expr)?;
        if let Some((_, span)) = rest {
            return self.misplaced(
                span,
                &format!("a {noun}"),
                format!("{noun}s need not sum to 1, so nothing is left: write a number"),
            );
        }
        let amounts = self.by_state(child, &numbers, noun)?;
        if amounts.iter().all(|&amount| amount == 0.0) {
            let diagnostic = Diagnostic::error("all-zero", format!("every {noun} of `{}` is 0", child.name));
            return self.fail(
                diagnostic
                    .label(expr.span, "rules out every state")
                    .hint("make at least one of them more than 0"),
            );
        }
        Some(amounts)
    }

    fn by_state(self, child: Axis, numbers: &[(State, Number, Span)], noun: &str) -> Option<Vec<f64>> {
        let mut row = vec![0.0; child.domain.len()];
        each(numbers, |(state, number, span)| {
            row[*state] = number.to_f64();
            let what =
                || format!("the {noun} of `{} = {}`", child.name, spell_state(&child.domain.names()[*state]));
            if row[*state] < 0.0 { self.fail(row::negative(&what(), row[*state], *span)) } else { Some(()) }
        })?;
        Some(row)
    }

    fn entries(self, child: Axis, elements: &[Element], expr: &Expr) -> Option<Entries> {
        let states = self.listed_for(child, elements, expr)?;
        let mut entries = Entries { numbers: Vec::with_capacity(elements.len()), rest: None };
        each(states.into_iter().zip(elements), |(state, element)| {
            if !matches!(element.value, Value::Rest) {
                entries.numbers.push((state, self.as_number(&element.value, element.span)?, element.span));
            } else if let Some((_, first)) = entries.rest.replace((state, element.span)) {
                let diagnostic = Diagnostic::error("two-blanks", "only one `_` can take what is left")
                    .label(element.span, "the second")
                    .label(first, "the first");
                return self.fail(diagnostic.hint("write a number in place of one of them"));
            }
            Some(())
        })?;
        Some(entries)
    }

    /// The state that each element of a list is for.
    fn listed_for(self, child: Axis, elements: &[Element], expr: &Expr) -> Option<Vec<State>> {
        if matches!(expr.kind, ExprKind::Set(_) | ExprKind::Tuple(_)) {
            let inner = &self.text(expr.span)[1..expr.span.range().len() - 1];
            return self.misplaced(
                expr.span,
                "a distribution",
                format!("numbers go in square brackets: `[{inner}]`"),
            );
        }
        let labels: Vec<_> = elements.iter().filter_map(|element| element.label.as_ref()).collect();
        let unlabelled = elements.iter().find(|element| element.label.is_none());
        let is_positional = labels.is_empty();
        let mistake = match unlabelled {
            _ if is_positional && elements.len() != child.domain.len() => {
                row::wrong_length(elements.len(), child, expr.span)
            }
            _ if is_positional && types::is_spelt_bool(child.domain) => {
                unnamed_truths(child, elements, expr.span)
            }
            _ if is_positional => return Some((0..elements.len()).collect()),
            Some(unlabelled) => Diagnostic::error(
                "mixed-labels",
                "some numbers of this list name their states, and some do not",
            )
            .label(unlabelled.span, "names no state")
            .hint("name the state of every number, as in `[low: 0.3, high: _]`, or of none"),
            None => {
                let states = each(&labels, |(name, span)| self.state_named(child, name, *span))?;
                let Some(&(first, again)) = names::repeats(&states).first() else { return Some(states) };
                names::duplicate_state(&labels[again].0, labels[first].1, labels[again].1)
            }
        };
        self.fail(self.decimal_comma(elements).unwrap_or(mistake))
    }

    /// The error for `[0,25, 0,75]`, where a 0 runs straight into the next number.
    fn decimal_comma(self, elements: &[Element]) -> Option<Diagnostic> {
        let is_whole = |element: &Element| self.text(element.span).bytes().all(|byte| byte.is_ascii_digit());
        let (zero, _) = elements.iter().tuple_windows().find(|(zero, next)| {
            self.text(zero.span) == "0" && is_whole(next) && !matches!(self.text(next.span), "0" | "1")
        })?;
        decimal_comma(&self.sources[zero.span.file].text, zero.span)
    }
}

fn unnamed_truths(child: Axis, elements: &[Element], span: Span) -> Diagnostic {
    let [first, second] = [0, 1].map(|at| &elements[at].value);
    let named = |states: [&str; 2]| format!("[{}: {first}, {}: {second}]", states[0], states[1]);
    let (usual, reversed) = (named(["true", "false"]), named(["false", "true"]));
    Diagnostic::error(
        "bool-list",
        format!("`{}` is a `bool`, so this list must say which number is for `true`", child.name),
    )
    .label(span, "books disagree on the order")
    .hint(format!("write `{usual}` or `{reversed}`"))
    .fix("Put `true` first", span, usual)
    .fix("Put `false` first", span, reversed)
}

fn lone_chance(child: Axis, text: &str, span: Span) -> Diagnostic {
    let diagnostic = Diagnostic::error(
        "lone-chance",
        format!("`{}` is not a `bool`, so one number is not enough", child.name),
    )
    .label(span, "the chance of which state?");
    match child.domain.names() {
        [first, second] => {
            diagnostic.hint(format!("write `[{}: {text}, {}: _]`", spell_state(first), spell_state(second)))
        }
        states => {
            diagnostic.hint(format!("write a list with a number for each of its {} states", states.len()))
        }
    }
}
