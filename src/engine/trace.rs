//! Reads a joint state back from a finished run, from the root down: the heaviest, or one drawn by weight.

use super::problem::{Goal, Var};
use super::program::{Program, TableId};
use super::run::{Runner, Slice};
use crate::wide::Wide;

/// A variable of a step, and its strides in the step's operands.
#[derive(Debug)]
struct Link {
    variable: Var,
    size: usize,
    strides: [usize; 2],
}

/// One step, seen from above: its result's variables are known, and those that it removed are to choose.
#[derive(Debug)]
struct Choice {
    operands: [TableId; 2],
    known: Vec<Link>,
    open: Vec<Link>,
}

/// The choices that fix a joint state.
#[derive(Debug)]
pub(super) struct Trace(Vec<Choice>);

impl Trace {
    pub fn new(program: &Program, goal: &Goal) -> Self {
        let stride = |table: TableId, variable: Var| {
            let scope = &program.tables[table].scope;
            let position = scope.iter().position(|&other| other == variable);
            position.map_or(0, |position| super::problem::entries(&scope[position + 1..], &program.sizes))
        };
        let choices = program.traced_steps(goal).map(|step| {
            let operands = [step.left, step.right];
            let links =
                program.variables_of(step.left, step.right).filter(|&variable| program.sizes[variable] > 1);
            let (known, open) = links
                .map(|variable| Link {
                    variable,
                    size: program.sizes[variable],
                    strides: operands.map(|table| stride(table, variable)),
                })
                .partition(|link| program.tables[step.out].scope.contains(&link.variable));
            Choice { operands, known, open }
        });
        Self(choices.collect())
    }

    /// Sets each traced or sliced variable in `states`. `pick` chooses among weights, of which one is not zero.
    pub fn follow(
        &self,
        runner: &Runner,
        slice: &Slice,
        states: &mut [usize],
        mut pick: impl FnMut(&[Wide]) -> usize,
    ) {
        slice.0.iter().for_each(|&(variable, state)| states[variable] = state);
        let mut weights = Vec::new();
        for Choice { operands, known, open } in &self.0 {
            let mut positions = [0, 1].map(|side| {
                known.iter().map(|link| states[link.variable] * link.strides[side]).sum::<usize>()
            });
            open.iter().for_each(|link| states[link.variable] = 0);
            weights.clear();
            loop {
                weights
                    .push(runner.entry(operands[0], positions[0]) * runner.entry(operands[1], positions[1]));
                if !advance(open, states, &mut positions) {
                    break;
                }
            }
            let mut picked = pick(&weights);
            for link in open.iter().rev() {
                (states[link.variable], picked) = (picked % link.size, picked / link.size);
            }
        }
    }
}

/// Moves to the next joint state, the last variable fastest; false after the last.
fn advance(open: &[Link], states: &mut [usize], positions: &mut [usize; 2]) -> bool {
    for link in open.iter().rev() {
        let state = &mut states[link.variable];
        if *state + 1 < link.size {
            *state += 1;
            (0..2).for_each(|side| positions[side] += link.strides[side]);
            return true;
        }
        (0..2).for_each(|side| positions[side] -= *state * link.strides[side]);
        *state = 0;
    }
    false
}

/// The first of the heaviest.
pub fn heaviest(weights: &[Wide]) -> usize {
    (1..weights.len()).fold(0, |best, next| if weights[next] > weights[best] { next } else { best })
}

/// The weight that a `point` in `[0, 1)` falls on when they share that range; never one of zero.
pub fn weighted(weights: impl Iterator<Item = f64>, mut point: f64) -> usize {
    let mut chosen = 0;
    for (position, weight) in weights.enumerate().filter(|&(_, weight)| weight > 0.0) {
        chosen = position;
        point -= weight;
        if point < 0.0 {
            break;
        }
    }
    chosen
}
