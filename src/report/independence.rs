//! d-separation, and why, as text and JSON.

use itertools::Itertools;
use serde_json::{Value, json};

use super::Style;
use super::grid::{Grid, printable};
use crate::diagnostic::words::counted;
use crate::network::name::spell_variable;
use crate::network::{Network, VarId};
use crate::query::{Connection, Independence, Passage, spell_trail};

/// The most steps of an open trail that text names.
const MOST_STEPS: usize = 12;

/// The whole answer, starting with `heading` (ready to print) and ending in a newline.
pub(super) fn text(found: &Independence, heading: &str, network: &Network, style: Style) -> String {
    let spell = |trail: &[VarId]| printable(&spell_trail(network, trail)).into_owned();
    let mut out = format!("{heading} = {}\n", found.holds());
    let (shown, all, noun) = match found {
        Independence::Open { trail, passages } => {
            let kind = if passages.is_empty() { "an arc joins them" } else { "this trail is open" };
            out += &format!("  {kind}: {}\n", spell(trail));
            let mut grid = Grid::default();
            for passage in passages.iter().take(MOST_STEPS) {
                let step = spell(&[passage.from, passage.variable, passage.to]);
                grid.row([step, connection(passage).into(), reason(passage, network)]);
            }
            out += &grid.render(4, style);
            (MOST_STEPS, passages.len(), "more step")
        }
        Independence::Blocked(blocks) if blocks.is_empty() => return out + "  no trail joins them\n",
        Independence::Blocked(blocks) => {
            out += "  every trail is blocked, as here:\n";
            let with_trails = blocks.iter().filter_map(|block| Some((&block.passage, block.trail.as_ref()?)));
            for (passage, trail) in with_trails.clone() {
                let place = format!("{} at {}", connection(passage), spell(&[passage.variable]));
                out += &format!(
                    "    {}\n      {place}: {}\n",
                    spell(trail),
                    printable(&reason(passage, network))
                );
            }
            (with_trails.count(), blocks.len(), "more block")
        }
    };
    if all > shown {
        out += &format!("    … and {}, which `--format json` lists\n", counted(all - shown, noun));
    }
    out
}

fn connection(passage: &Passage) -> &'static str {
    match passage.connection {
        Connection::Serial => "serial",
        Connection::Diverging => "diverging",
        Connection::Converging => "converging",
    }
}

/// Why a trail passes here, or why it does not.
fn reason(passage: &Passage, network: &Network) -> String {
    let name = |variable: VarId| spell_variable(&network[variable].name);
    let own = name(passage.variable);
    match (passage.observed, passage.connection) {
        (Some(observed), _) if observed == passage.variable => format!("{own} is observed"),
        (Some(descendant), _) => format!("{}, a descendant of {own}, is observed", name(descendant)),
        (None, Connection::Converging) => format!("neither {own} nor any descendant is observed"),
        (None, _) => format!("{own} is not observed"),
    }
}

/// An object of the fields that follow `kind` and `query`. The caller rounds its numbers.
pub(super) fn json(found: &Independence, network: &Network) -> Value {
    let name = |variable: VarId| &network[variable].name;
    let step = |passage: &Passage| {
        json!({
            "variable": name(passage.variable),
            "between": [name(passage.from), name(passage.to)],
            "connection": connection(passage),
            "observed": passage.observed.map(name),
        })
    };
    match found {
        Independence::Open { trail, passages } => json!({
            "independent": false,
            "trail": trail.iter().copied().map(name).collect_vec(),
            "steps": passages.iter().map(step).collect_vec(),
        }),
        Independence::Blocked(blocks) => json!({
            "independent": true,
            "trail": null,
            "blocked_at": blocks.iter().map(|block| step(&block.passage)).collect_vec(),
        }),
    }
}
