//! Hugin's NET language, kept to what aGrUM reads too: it knows no `\"`, and only ASCII in a state.

use super::names::{Names, Rules};
use super::{Outcome, Output, printable};
use crate::network::advance;

const VARIABLES: Rules = Rules {
    reserved: &[
        "net",
        "node",
        "potential",
        "data",
        "experience",
        "class",
        "instance",
        "discrete",
        "continuous",
        "decision",
        "utility",
        "function",
        "temporal",
    ],
    ..Rules::IDENTIFIER
};

const STATES: Rules = Rules {
    is_allowed: |character| matches!(character, ' '..='~') && !"\"\\".contains(character),
    ..Rules::TEXT
};

fn string(text: &str) -> String {
    format!("\"{}\"", printable(text).replace('\\', "\\\\").replace('\n', "\\n").replace('"', "'"))
}

pub fn write(out: &mut Output) -> Outcome {
    let (network, names) = (out.network, Names::new(out, VARIABLES, STATES));
    out.push(&["net\n{\n}\n"]);
    for id in network.ids() {
        out.push(&["\nnode ", names.variable(id), "\n{\n    label = ", &string(&network[id].name), ";\n"]);
        out.push(&["    states = (\"", &names.states(id).join("\" \""), "\");\n"]);
        if let Some(description) = &network[id].description {
            out.push(&["    HR_Desc = ", &string(description), ";\n"]);
        }
        out.push(&["}\n"]);
    }
    for id in network.ids() {
        let parents = &network[id].parents;
        let bar = if parents.is_empty() { "" } else { " | " };
        out.push(&[
            "\npotential (",
            names.variable(id),
            bar,
            &names.joined(parents, " "),
            ")\n{\n    data =",
        ]);
        // Each parent has a pair of parentheses around the rows of all its states.
        let (mut states, mut opened) = (vec![0; parents.len()], parents.len());
        for row in out.table(id)?.chunks_exact(network.size(id)) {
            out.push(&["\n        ", &" ".repeat(parents.len() - opened), &"(".repeat(opened + 1)]);
            out.push_numbers(row, " ");
            opened = advance(&mut states, |at| network.size(parents[at]));
            out.push(&[&")".repeat(opened + 1)]);
        }
        out.push(&[";\n}\n"]);
    }
    Ok(())
}
