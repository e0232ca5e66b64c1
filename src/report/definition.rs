//! A variable's definition as a table, with its rows as they were written.

use itertools::Itertools;

use super::Style;
use super::grid::{Grid, clipped, printable};
use crate::diagnostic::words::counted;
use crate::network::name::{spell_state, spell_variable};
use crate::network::{Definition, Layout, Network, State, Strongest, Table, VarId};

/// The most rows that are shown.
const MOST_ROWS: usize = 200;
/// With more parents than this, a row names those that it cares about, and they get no columns.
const MOST_PARENT_COLUMNS: usize = 10;

/// The parents that one of [`Network::written_rows`] cares about, each with the states that it accepts.
pub(super) fn row_conditions(network: &Network, variable: VarId, row: usize) -> Vec<(VarId, Vec<State>)> {
    let parents = &network[variable].parents;
    match &network[variable].definition {
        Definition::Table(Table { layout: Layout::Dense, .. }) => parents
            .iter()
            .zip(network.states_at(parents, row))
            .map(|(&id, state)| (id, vec![state]))
            .collect(),
        Definition::Table(Table { layout: Layout::Patterns(patterns), .. }) => {
            patterns[row].iter().map(|(at, states)| (parents[*at], states.ones().collect())).collect()
        }
        Definition::Gate(gate) => {
            gate.causes[row].when.iter().map(|(parent, states)| (*parent, states.ones().collect())).collect()
        }
        Definition::Function(_) => Vec::new(),
    }
}

fn alternatives(network: &Network, variable: VarId, states: &[State]) -> String {
    states.iter().map(|&state| spell_state(&network[variable].domain.names()[state])).join(" | ")
}

/// When a written row applies: `A = a, B = b | c`, `leak`, `otherwise`, or nothing if there are no parents.
pub(super) fn row_label(network: &Network, variable: VarId, row: usize) -> String {
    let conditions = row_conditions(network, variable, row);
    let spell = |(parent, states): &(VarId, Vec<State>)| {
        format!("{} = {}", spell_variable(&network[*parent].name), alternatives(network, *parent, states))
    };
    match &network[variable].definition {
        Definition::Gate(_) if conditions.is_empty() => "leak".into(),
        _ if conditions.is_empty() && !network[variable].parents.is_empty() => "otherwise".into(),
        _ => conditions.iter().map(spell).join(", "),
    }
}

/// A variable's description, states and definition.
pub fn definition(network: &Network, id: VarId, style: Style) -> String {
    let variable = &network[id];
    let description = variable.description.iter().flat_map(|text| text.lines());
    let mut out: String = description.map(|line| format!("# {}\n", printable(line))).collect();
    let states = variable.domain.names().iter().map(|state| spell_state(state)).collect_vec();
    let kind = if variable.domain.is_bool() { "bool".into() } else { format!("{{{}}}", states.join(", ")) };
    let parents = variable.parents.iter().map(|&parent| spell_variable(&network[parent].name)).collect_vec();
    let (form, label_column) = match &variable.definition {
        Definition::Function(expr) => (format!(" = {}", expr.spell(network)), None),
        Definition::Gate(gate) if gate.strongest == Strongest::First && states.len() == 2 => {
            (" ~ noisy_or".into(), Some("cause"))
        }
        Definition::Gate(_) => (" ~ noisy_max".into(), Some("cause")),
        Definition::Table(_) if parents.is_empty() => (String::new(), None),
        Definition::Table(_) => (
            format!(" given {}", parents.join(", ")),
            (parents.len() > MOST_PARENT_COLUMNS).then_some("when"),
        ),
    };
    out += &style.heading(&format!("{}: {}{form}", spell_variable(&variable.name), clipped(&kind)));
    out.push('\n');

    let rows = network.written_rows(id);
    let mut grid = Grid::default();
    if let ([row], Definition::Table(_), true) = (rows.as_slice(), &variable.definition, parents.is_empty()) {
        for (state, &p) in states.iter().zip(*row) {
            grid.row_with_bar([state, &*style.probability(p)], p);
        }
    } else if !rows.is_empty() {
        let left = label_column.map_or(parents, |title| vec![title.into()]);
        grid.header(left.into_iter().chain(["│".into()]).chain(states));
        for (row, chances) in rows.iter().enumerate().take(MOST_ROWS) {
            let left = match label_column {
                Some(_) => vec![row_label(network, id, row)],
                None => patterns(network, id, row),
            };
            grid.row(
                left.into_iter().chain(["│".into()]).chain(chances.iter().map(|&p| style.probability(p))),
            );
        }
    }
    out += &grid.render(2, style);
    if rows.len() > MOST_ROWS {
        out += &format!("  … and {}\n", counted(rows.len() - MOST_ROWS, "more row"));
    }
    out
}

/// A row's pattern for each parent.
fn patterns(network: &Network, variable: VarId, row: usize) -> Vec<String> {
    let conditions = row_conditions(network, variable, row);
    let pattern = |parent: &VarId| {
        let condition = conditions.iter().find(|(other, _)| other == parent);
        condition.map_or("_".into(), |(_, states)| alternatives(network, *parent, states))
    };
    network[variable].parents.iter().map(pattern).collect()
}
