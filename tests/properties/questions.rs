//! Random events, evidence and questions, as text.

use itertools::Itertools;

use super::Tape;
use super::generate::{Model, Variable};

fn finding(tape: &mut Tape, variable: &Variable) -> String {
    format!("{} = {}", variable.name, tape.pick(&variable.states))
}

/// An event on one variable, which can hold.
pub fn event_on(tape: &mut Tape, variable: &Variable) -> String {
    let Variable { name, states, .. } = variable;
    match tape.below(4) {
        2 if states.len() > 1 => format!("{name} != {}", tape.pick(states)),
        3 if states.len() > 2 => {
            format!(
                "{name} in {{{}}}",
                tape.distinct(2, states.len()).iter().map(|&at| &states[at]).join(", ")
            )
        }
        _ => finding(tape, variable),
    }
}

/// An event that mentions all of `variables`.
pub fn event(tape: &mut Tape, variables: &[&Variable]) -> String {
    let comparison = *tape.pick(&["=", "!=", "<", "<=", ">", ">="]);
    let list = |tape: &mut Tape| variables.iter().map(|variable| event_on(tape, variable)).join(", ");
    match (variables, tape.below(8)) {
        ([only], _) => event_on(tape, only),
        ([a, b], 5..) if a.integers().is_some() && b.integers().is_some() => {
            format!("{} + 1 {comparison} 2 * {}", a.name, b.name)
        }
        ([a, b], 5..) if a.states == b.states => format!("{} = {}", a.name, b.name),
        (_, 0) => format!("any({})", list(tape)),
        (_, 1) => format!("not all({})", list(tape)),
        (_, 2) => format!("count({}) {comparison} {}", list(tape), tape.between(1, variables.len() - 1)),
        (_, kind) => {
            // The two halves may share a variable.
            let middle = tape.between(1, variables.len() - 1);
            let start = if middle > 1 && tape.one_in(3) { middle - 1 } else { middle };
            let (left, right) = (event(tape, &variables[..middle]), event(tape, &variables[start..]));
            format!("({left}) {} ({right})", if kind % 2 == 0 { "or" } else { "and" })
        }
    }
}

impl Model {
    /// From `least` to `most` distinct variables, or all if there are fewer.
    pub fn some(&self, tape: &mut Tape, least: usize, most: usize) -> Vec<&Variable> {
        let count = tape.between(least, most);
        tape.distinct(count, self.0.len()).into_iter().map(|at| &self.0[at]).collect()
    }

    pub fn event(&self, tape: &mut Tape) -> String {
        let most = *tape.pick(&[1, 2, 3, 10]);
        let variables = self.some(tape, 1, most);
        event(tape, &variables)
    }

    /// Up to `most` items of every kind. They may repeat or conflict.
    pub fn evidence(&self, tape: &mut Tape, most: usize, smallest_likelihood: f64) -> Vec<String> {
        let mut set = Vec::new();
        let mut item = |tape: &mut Tape| {
            // Half of them are on the variables declared last, which tend to have the most ancestors.
            let start = if tape.one_in(2) { self.0.len() - 2 } else { 0 };
            let variable = tape.pick(&self.0[start..]);
            match tape.below(8) {
                4 if !set.contains(&variable.name) => {
                    set.push(variable.name.clone());
                    format!("do({})", finding(tape, variable))
                }
                5 => {
                    let likelihoods = variable.states.iter().enumerate().map(|(at, state)| {
                        let choices = [0.8, 0.1, 1.0, smallest_likelihood, if at == 0 { 0.5 } else { 0.0 }];
                        format!("{state}: {:?}", tape.pick(&choices))
                    });
                    format!("likelihood({}: [{}])", variable.name, likelihoods.format(", "))
                }
                6 | 7 => self.event(tape),
                _ => finding(tape, variable),
            }
        };
        (0..tape.below(most + 1)).map(|_| item(tape)).collect()
    }

    /// A `P(...)` of any form.
    pub fn probability(&self, tape: &mut Tape, evidence: &[String]) -> String {
        let variables = self.some(tape, 0, 3);
        let (left, right) = variables.split_at(tape.below(variables.len() + 1));
        let events = (0..tape.between(usize::from(left.is_empty()), 2)).map(|_| self.event(tape));
        let subject = names(left).into_iter().chain(events).join(", ");
        call("P", &subject, &[&names(right), evidence].concat())
    }
}

pub fn names(variables: &[&Variable]) -> Vec<String> {
    variables.iter().map(|variable| variable.name.clone()).collect()
}

/// `name(subject | conditions)`.
pub fn call(name: &str, subject: &str, conditions: &[String]) -> String {
    let bar = if subject.is_empty() || conditions.is_empty() { "" } else { " | " };
    format!("{name}({subject}{bar}{})", conditions.join(", "))
}
