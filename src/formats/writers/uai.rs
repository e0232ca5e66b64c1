//! The UAI competitions' format, in which variables and states have only positions.

use itertools::Itertools;

use super::{Outcome, Output};
use crate::network::VarId;

pub fn write(out: &mut Output) -> Outcome {
    let network = out.network;
    let is_named = |&id: &VarId| {
        let mut states = network[id].domain.names().iter().enumerate();
        network[id].name != format!("v{}", id.index()) || states.any(|(at, state)| *state != format!("s{at}"))
    };
    let named: Vec<VarId> = network.ids().filter(is_named).collect();
    out.leave_behind("UAI has no names, so variables and their states are numbered from 0 in order", &named);
    out.leave_descriptions();

    let (count, sizes) = (network.len().to_string(), network.ids().map(|id| network.size(id)).join(" "));
    out.push(&["BAYES\n", &count, "\n", &sizes, "\n", &count, "\n"]);
    for id in network.ids() {
        let parents = &network[id].parents;
        let scope = parents.iter().chain([&id]).map(|member| member.index()).join(" ");
        out.push(&[&(parents.len() + 1).to_string(), " ", &scope, "\n"]);
    }
    for id in network.ids() {
        let table = out.table(id)?;
        out.push(&["\n", &table.len().to_string(), "\n"]);
        for row in table.chunks_exact(network.size(id)) {
            out.push_numbers(row, " ");
            out.push(&["\n"]);
        }
    }
    Ok(())
}
