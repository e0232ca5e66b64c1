//! An expression as it would be typed on one line and outside any loop, for headings.

use std::fmt::Write;

use itertools::Itertools;

use super::constant::Value;
use super::context::Context;
use crate::diagnostic::Span;
use crate::network::name::{is_identifier, quoted, spell_state, spell_variable};

use crate::syntax::ast::{Expr, ExprKind};

impl Context<'_> {
    /// `expr` has been checked.
    pub fn spell(self, expr: &Expr) -> String {
        let joined = |parts: &[Expr], separator| parts.iter().map(|part| self.spell(part)).join(separator);
        let pair = |left, separator: &str, right| self.spell(left) + separator + &self.spell(right);
        match &expr.kind {
            ExprKind::Number | ExprKind::Truth(_) | ExprKind::Rest | ExprKind::Star => {
                self.text(expr.span).into()
            }
            ExprKind::Name => match self.local(expr.span, false).and_then(|binding| binding.value.as_ref()) {
                Some(Value::Name(name, Span::NOWHERE)) => spell_variable(name).into_owned(),
                Some(Value::Name(name, _)) if name.parse::<bool>().is_err() => spell_name(name),
                Some(value) => value.to_string(),
                None => spell_name(&self.name(expr.span)),
            },
            ExprKind::Member(family, indices) => {
                let family = spell_name(&self.declared_name(*family));
                format!("{family}[{}]", indices.iter().map(|index| self.spell_index(index)).join(", "))
            }
            ExprKind::Call(call) => {
                let bar = if call.conditions.is_empty() { "" } else { " | " };
                format!(
                    "{}({}{bar}{})",
                    self.name(call.name),
                    joined(&call.arguments, ", "),
                    joined(&call.conditions, ", ")
                )
            }
            ExprKind::List(parts) => format!("[{}]", joined(parts, ", ")),
            ExprKind::Set(parts) => format!("{{{}}}", joined(parts, ", ")),
            ExprKind::Tuple(parts) => format!("({})", joined(parts, ", ")),
            ExprKind::Group(inner) => format!("({})", self.spell(inner)),
            ExprKind::Labelled(label, value) => pair(label, ": ", value),
            ExprKind::Range(low, high) => pair(low, "..", high),
            ExprKind::Negative(inner) => format!("-{}", self.spell_operand(inner)),
            ExprKind::Arithmetic(first, rest) => {
                rest.iter().fold(self.spell_operand(first), |mut text, (operator, operand)| {
                    let _ = write!(text, " {} {}", operator.symbol(), self.spell_operand(operand));
                    text
                })
            }
            ExprKind::Compare(comparison, left, right) => {
                pair(left, &format!(" {} ", comparison.symbol()), right)
            }
            ExprKind::In(left, set) => pair(left, " in ", set),
            ExprKind::Not(inner) => format!("not {}", self.spell(inner)),
            ExprKind::And(parts) => joined(parts, " and "),
            ExprKind::Or(parts) => joined(parts, " or "),
        }
    }

    /// An operand of arithmetic, where a loop's negative value needs parentheses.
    pub fn spell_operand(self, expr: &Expr) -> String {
        let text = self.spell(expr);
        if matches!(expr.kind, ExprKind::Name) && text.starts_with('-') { format!("({text})") } else { text }
    }

    /// An index is shown by its value: `Rain[2]`, not `Rain[3 - 1]`.
    fn spell_index(self, index: &Expr) -> String {
        match &index.kind {
            ExprKind::Range(low, high) => format!("{}..{}", self.spell_index(low), self.spell_index(high)),
            _ if self.is_constant(index) => {
                self.index(index).map(|name| spell_state(&name).into_owned()).unwrap_or_default()
            }
            _ => self.spell(index),
        }
    }
}

/// A name that is valid as a variable, a state and an index.
fn spell_name(name: &str) -> String {
    if is_identifier(name) { name.into() } else { quoted(name) }
}
