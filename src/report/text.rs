//! Answers for people to read.

use std::borrow::Cow;

use itertools::Itertools;

use super::definition::row_label;
use super::grid::{Grid, clipped};
use super::number::{ROUNDING_NOISE, significant};
use super::{Style, explanation, independence};
use crate::diagnostic::words::grouped;
use crate::network::name::{spell_state, spell_variable};
use crate::network::{Definition, Network, State, VarId};
use crate::query::{Answer, Body, Chance, Influence, ProbabilityTable};

/// The most entries of a ranking that text shows.
const MOST_RANKED: usize = 15;
/// A conditional table gives each state a column, as a textbook does, up to this many states.
const MOST_STATE_COLUMNS: usize = 8;

/// An answer as lines of text. An assertion has none.
pub fn text(answer: &Answer, network: &Network, style: Style) -> String {
    text_with_changes(answer, network, style, &|_, _| None)
}

/// As [`text`], but marginals show how far they have moved from the probabilities that `before` gives.
pub fn text_with_changes(
    answer: &Answer,
    network: &Network,
    style: Style,
    before: &dyn Fn(VarId, State) -> Option<f64>,
) -> String {
    let page = Page { network, style };
    let heading = style.heading(&answer.heading);
    let below = |grid: Grid| format!("{heading}\n{}", grid.render(2, style));
    let mut out = match &answer.body {
        Body::Probability(chance) => format!("{heading} {} {}\n", sign(answer), page.chance(*chance)),
        Body::Number { value, standard_error } => {
            format!("{heading} {} {}\n", sign(answer), with_error(style.number(*value), *standard_error))
        }
        Body::Table(table) => below(page.table(table)),
        Body::Marginals { posteriors, .. } => below(page.marginals(posteriors, before)),
        Body::Assignment { states, p } => {
            format!("{}  with probability {}\n", below(page.assignment(states)), style.probability(*p))
        }
        Body::Independence(found) => independence::text(found, &heading, network, style),
        Body::Blanket { parents, children, spouses } => below(page.blanket([parents, children, spouses])),
        Body::Information { entropy, ranking } => format!(
            "{}{}  out of an entropy of {} bits\n",
            below(page.information(*entropy, ranking)),
            unranked(ranking.len()),
            style.number(*entropy)
        ),
        Body::Sensitivity { p, ranking } => format!(
            "{heading}\n  the probability is {}\n{}{}",
            style.probability(*p),
            page.sensitivity(ranking).render(2, style),
            unranked(ranking.len())
        ),
        Body::Explanation(steps) => explanation::text(steps, &heading, network, style),
        Body::Assertion { .. } => return String::new(),
    };
    if let Some(sampling) = answer.sampling {
        out += &format!(
            "  approximate: {} samples, worth {} independent ones; ± is one standard error\n",
            grouped(sampling.samples as u128),
            grouped(sampling.effective_samples.round() as u128)
        );
    }
    out
}

fn sign(answer: &Answer) -> char {
    if answer.sampling.is_some() { '≈' } else { '=' }
}

fn with_error(value: String, standard_error: Option<f64>) -> String {
    match standard_error {
        Some(error) => format!("{value} ± {}", significant(error, 2)),
        None => value,
    }
}

fn unranked(count: usize) -> String {
    match count.saturating_sub(MOST_RANKED) {
        0 => String::new(),
        rest => format!("  … and {} more, which `--format json` lists\n", grouped(rest as u128)),
    }
}

#[derive(Clone, Copy)]
struct Page<'a> {
    network: &'a Network,
    style: Style,
}

impl<'a> Page<'a> {
    fn name(self, variable: VarId) -> Cow<'a, str> {
        spell_variable(&self.network[variable].name)
    }

    fn state(self, variable: VarId, state: State) -> Cow<'a, str> {
        spell_state(&self.network[variable].domain.names()[state])
    }

    fn states_at(self, variables: &[VarId], index: usize) -> impl Iterator<Item = Cow<'a, str>> {
        let states = self.network.states_at(variables, index);
        variables.iter().zip(states).map(move |(&variable, state)| self.state(variable, state))
    }

    fn chance(self, chance: Chance) -> Cow<'a, str> {
        with_error(self.style.probability(chance.p), chance.standard_error).into()
    }

    fn cell(self, cell: Option<Chance>) -> Cow<'a, str> {
        cell.map_or("undefined".into(), |chance| self.chance(chance))
    }

    fn table(self, table: &ProbabilityTable) -> Grid {
        let ProbabilityTable { variables, given, cells } = table;
        let width = self.network.combinations(variables) as usize;
        let names = |variables: &[VarId]| variables.iter().map(|&variable| self.name(variable)).collect_vec();
        let rule = || (!given.is_empty()).then_some(Cow::from("│"));
        let mut grid = Grid::default();
        if variables.len() == 1 && !given.is_empty() && width <= MOST_STATE_COLUMNS {
            let states = (0..width).map(|state| self.state(variables[0], state));
            grid.header(names(given).into_iter().chain(rule()).chain(states));
            for (row, cells) in cells.chunks(width).enumerate() {
                grid.row(
                    self.states_at(given, row).chain(rule()).chain(cells.iter().map(|&cell| self.cell(cell))),
                );
            }
            return grid;
        }
        if variables.len() > 1 || !given.is_empty() {
            grid.header(names(given).into_iter().chain(rule()).chain(names(variables)));
        }
        for (index, &cell) in cells.iter().enumerate() {
            let states = self.states_at(given, index / width).chain(rule());
            let row = states.chain(self.states_at(variables, index % width)).chain([self.cell(cell)]);
            grid.row_with_bar(row, cell.map_or(0.0, |chance| chance.p.to_f64()));
        }
        grid
    }

    fn marginals(
        self,
        posteriors: &[(VarId, Vec<Chance>)],
        before: &dyn Fn(VarId, State) -> Option<f64>,
    ) -> Grid {
        let mut grid = Grid::default();
        for (variable, chances) in posteriors {
            for (state, &chance) in chances.iter().enumerate() {
                let name = if state == 0 { self.name(*variable) } else { "".into() };
                let p = chance.p.to_f64();
                let change = before(*variable, state).map(|before| self.change(before, p));
                grid.row_with_bar(
                    [name, self.state(*variable, state), self.chance(chance)].into_iter().chain(change),
                    p,
                );
            }
        }
        grid
    }

    fn change(self, before: f64, after: f64) -> Cow<'a, str> {
        match after - before {
            change if change.abs() <= ROUNDING_NOISE * before => "unchanged".into(),
            change => format!("{}{}", if change > 0.0 { "+" } else { "" }, self.style.number(change)).into(),
        }
    }

    fn assignment(self, states: &[(VarId, State)]) -> Grid {
        let mut grid = Grid::default();
        for &(variable, state) in states {
            grid.row([self.name(variable), self.state(variable, state)]);
        }
        grid
    }

    fn blanket(self, groups: [&Vec<VarId>; 3]) -> Grid {
        let mut grid = Grid::default();
        for (title, members) in ["parents", "children", "their other parents"].into_iter().zip(groups) {
            let names = members.iter().map(|&member| self.name(member)).join(", ");
            grid.row([title, &*clipped(if members.is_empty() { "(none)" } else { &names })]);
        }
        grid
    }

    fn information(self, entropy: f64, ranking: &[(VarId, f64)]) -> Grid {
        let mut grid = Grid::default();
        for &(variable, bits) in ranking.iter().take(MOST_RANKED) {
            let share = if entropy > 0.0 { bits / entropy } else { 0.0 };
            grid.row_with_bar(
                [self.name(variable), format!("{} bits", self.style.number(bits)).into()],
                share,
            );
        }
        grid
    }

    fn sensitivity(self, ranking: &[Influence]) -> Grid {
        let mut grid = Grid::default();
        let Some(largest) = ranking.first() else { return grid };
        grid.header(["number", "value", "derivative"]);
        for &Influence { variable, row, state, value, derivative } in ranking.iter().take(MOST_RANKED) {
            let effect = format!("{} = {}", self.name(variable), self.state(variable, state));
            let number = match (row_label(self.network, variable, row), &self.network[variable].definition) {
                (cause, Definition::Gate(_)) => format!("{cause} => {effect}"),
                (label, _) if label.is_empty() => format!("P({effect})"),
                (label, _) => format!("P({effect} | {})", clipped(&label)),
            };
            let cells = [number, self.style.probability(value), self.style.number(derivative)];
            grid.row_with_bar(cells, (derivative / largest.derivative).abs());
        }
        grid
    }
}
