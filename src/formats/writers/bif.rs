//! BIF as bnlearn writes it: no quotes, which pgmpy discards, and labelled rows, whose order no reader can mistake.

use super::names::{Names, Rules, is_printable};
use super::{Outcome, Output};
use crate::network::advance;

const VARIABLES: Rules = Rules {
    is_allowed: |character| character.is_alphanumeric() || "_-.".contains(character),
    starts_with_letter: false,
    reserved: &["network", "variable", "probability", "property", "type", "discrete", "table", "default"],
    // pgmpy matches variables in any letter case.
    folds_case: true,
};

const STATES: Rules = Rules {
    is_allowed: |character| {
        is_printable(character) && !character.is_whitespace() && !"{}(),;|\"*".contains(character)
    },
    ..Rules::TEXT
};

pub fn write(out: &mut Output) -> Outcome {
    let (network, names) = (out.network, Names::new(out, VARIABLES, STATES));
    out.leave_descriptions();
    out.push(&["network unknown {\n}\n"]);
    for id in network.ids() {
        let (size, states) = (network.size(id).to_string(), names.states(id).join(", "));
        out.push(&[
            "variable ",
            names.variable(id),
            " {\n  type discrete [ ",
            &size,
            " ] { ",
            &states,
            " };\n}\n",
        ]);
    }
    for id in network.ids() {
        let parents = &network[id].parents;
        let bar = if parents.is_empty() { "" } else { " | " };
        out.push(&["probability ( ", names.variable(id), bar, &names.joined(parents, ", "), " ) {\n"]);
        let mut states = vec![0; parents.len()];
        for row in out.table(id)?.chunks_exact(network.size(id)) {
            for (at, (&parent, &state)) in parents.iter().zip(&states).enumerate() {
                out.push(&[if at == 0 { "  (" } else { ", " }, &names.states(parent)[state]]);
            }
            out.push(&[if parents.is_empty() { "  table " } else { ") " }]);
            out.push_numbers(row, ", ");
            out.push(&[";\n"]);
            advance(&mut states, |at| network.size(parents[at]));
        }
        out.push(&["}\n"]);
    }
    Ok(())
}
