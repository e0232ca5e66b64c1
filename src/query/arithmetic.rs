//! Arithmetic over single probabilities.

use super::probability::complement;
use super::signed::Signed;
use super::{Body, Inquiry};
use crate::diagnostic::Diagnostic;
use crate::question::{Finding, Formula, Operator, Probability};
use crate::wide::Wide;

/// The value of a formula.
#[derive(Clone, Copy)]
pub(super) struct Value {
    pub number: Signed,
    /// The variance that sampling leaves in it, to first order; 0 if it is exact. Each probability
    /// has its own samples, so variances add.
    pub variance: Wide,
}

impl Value {
    /// This number, as a function of `operands` with these slopes.
    fn through<const N: usize>(number: Signed, operands: [(Self, Wide); N]) -> Self {
        let variance = operands.into_iter().map(|(operand, slope)| operand.variance * slope * slope).sum();
        Self { number, variance }
    }

    pub fn standard_error(self) -> Wide {
        Signed::exp(self.variance.ln() / 2.0).unwrap_or(Wide::ZERO)
    }
}

impl Inquiry<'_> {
    pub(super) fn number(&mut self, formula: &Formula) -> Result<Body, Diagnostic> {
        let value = self.evaluate(formula)?;
        if !value.number.fits() {
            return Err(self
                .out_of_range(formula)
                .note(format!("it is {}", value.number))
                .hint("ask for its logarithm, with `ln(...)` around it"));
        }
        let standard_error = (!self.runs.is_empty()).then(|| value.standard_error().to_f64());
        Ok(Body::Number { value: value.number.to_f64(), standard_error })
    }

    pub(super) fn evaluate(&mut self, formula: &Formula) -> Result<Value, Diagnostic> {
        match formula {
            Formula::Number(constant, _) => Ok(Value::through((*constant).into(), [])),
            Formula::Probability(asked) => self.value_of(asked),
            Formula::Negative(inner) => {
                self.evaluate(inner).map(|value| Value { number: -value.number, ..value })
            }
            Formula::Exp(inner) => {
                let power = self.evaluate(inner)?;
                let result = Signed::exp(power.number.to_f64()).ok_or_else(|| self.out_of_range(formula))?;
                Ok(Value::through(result.into(), [(power, result)]))
            }
            Formula::Ln(inner) => {
                let value = self.evaluate(inner)?;
                let Signed { is_negative, magnitude } = value.number;
                if is_negative || magnitude.is_zero() {
                    return Err(self.undefined("only a positive number has a logarithm", inner, value));
                }
                Ok(Value::through(magnitude.ln().into(), [(value, Wide::ONE / magnitude)]))
            }
            Formula::Binary(operator, left, right) => match (operator, &**left, &**right) {
                // Subtracting from 1 would lose the digits of a rare failure.
                (Operator::Subtract, Formula::Number(1.0, _), Formula::Probability(asked)) => {
                    let claim = complement(self.network, &asked.events);
                    let events = vec![Finding { claim, text: String::new(), span: self.span }];
                    self.value_of(&Probability { events, ..asked.clone() })
                }
                _ => self.combine(formula, *operator, left, right),
            },
        }
    }

    fn value_of(&mut self, asked: &Probability) -> Result<Value, Diagnostic> {
        let chance = self.chance(asked)?;
        let error = Wide::from(chance.standard_error.unwrap_or(0.0));
        Ok(Value { number: chance.p.into(), variance: error * error })
    }

    fn combine(
        &mut self,
        whole: &Formula,
        operator: Operator,
        left: &Formula,
        right: &Formula,
    ) -> Result<Value, Diagnostic> {
        let (first, second) = (self.evaluate(left)?, self.evaluate(right)?);
        let (a, b) = (first.number, second.number);
        let (number, slopes) = match operator {
            Operator::Add => (a + b, [Wide::ONE; 2]),
            Operator::Subtract => (a - b, [Wide::ONE; 2]),
            Operator::Multiply => (a * b, [b.magnitude, a.magnitude]),
            Operator::Divide if b.is_zero() => return Err(self.division_by_zero(right, second)),
            Operator::Divide => (a / b, [Wide::ONE / b.magnitude, (a / b / b).magnitude]),
            Operator::Power if a.is_zero() && b.is_negative => return Err(self.division_by_zero(left, first)),
            Operator::Power if b.is_zero() => (Wide::ONE.into(), [Wide::ZERO; 2]),
            Operator::Power if a.is_zero() => (a, [Wide::ONE, Wide::ZERO]),
            Operator::Power if a.is_negative && b.to_f64().fract() != 0.0 => {
                return Err(self.undefined("a negative number has no fractional power", left, first));
            }
            Operator::Power => {
                let number = power(a, b.to_f64()).ok_or_else(|| self.out_of_range(whole))?;
                let log = Signed::from(a.magnitude.ln());
                (number, [(number * b / a).magnitude, (number * log).magnitude])
            }
        };
        Ok(Value::through(number, [(first, slopes[0]), (second, slopes[1])]))
    }

    /// `` `P(A = a)` is 0.25 ``, with the digits asked for.
    pub(super) fn state_value(&self, formula: &Formula, value: Value, digits: usize) -> String {
        let text = super::refusal::clipped(&formula.heading(self.network, self.observed));
        if value.variance.is_zero() {
            format!("`{text}` is {:.digits$}", value.number)
        } else {
            format!("`{text}` is estimated at {} ± {:.2}", value.number, Signed::from(value.standard_error()))
        }
    }

    fn division_by_zero(&self, divisor: &Formula, value: Value) -> Diagnostic {
        Diagnostic::error("division-by-zero", "this divides by zero")
            .label(self.span, self.state_value(divisor, value, 6))
    }

    fn undefined(&self, rule: &str, operand: &Formula, value: Value) -> Diagnostic {
        Diagnostic::error("undefined-result", rule).label(self.span, self.state_value(operand, value, 6))
    }

    fn out_of_range(&self, formula: &Formula) -> Diagnostic {
        let text = super::refusal::clipped(&formula.heading(self.network, self.observed));
        Diagnostic::error(
            "result-out-of-range",
            format!("`{text}` is too large or too small to give as a number"),
        )
        .label(self.span, "")
    }
}

/// A power of a base that is not 0, if it is in range. The exponent of a negative base is whole.
fn power(base: Signed, exponent: f64) -> Option<Signed> {
    let plain = base.to_f64().powf(exponent);
    if base.fits() && plain.is_normal() {
        return Some(plain.into());
    }
    let magnitude = Signed::exp(base.magnitude.ln() * exponent)?;
    Some(Signed::new(base.is_negative && exponent % 2.0 != 0.0, magnitude))
}
