//! Has graphlay place the boxes, with as much effort as the size of the graph allows.

use graphlay::{BranchStyle, CrossPlacement, Direction, Effort, EffortBudget, GraphBuilder, Layout};
use graphlay::{LayoutError, LayoutOptions, Node, PortSides, RankConstraint, Size};
use itertools::Itertools;

pub const BOX_GAP: f64 = 22.0;
const LANE_GAP: f64 = 12.0;

/// The most segments that are laid out. An arc has one in each gap between layers that it spans.
const MOST_SEGMENTS: usize = 25_000;
/// The most segments for each effort. The search for fewer crossings grows with their square or worse.
const EFFORTS: [(usize, Effort); 4] =
    [(100, Effort::Thorough), (300, Effort::Balanced), (2_500, Effort::Fast), (MOST_SEGMENTS, ONE_PASS)];
const ONE_PASS: Effort = Effort::Custom(EffortBudget {
    order_seeds: 1,
    order_sweeps: 4,
    exhaustive_layer_max: 1,
    sifting_rounds: 0,
    pullin_rounds: 0,
    kick_patience: 1,
});
/// With more arcs than this, graphlay's search for the best layers can take many seconds.
const MOST_ARCS_RANKED: usize = 1_500;

/// The arcs have more than [`MOST_SEGMENTS`] segments.
#[derive(Debug)]
pub struct TooTangled;

/// A layout down the page, in which every arc runs straight through the middle of each layer that it passes.
pub fn place(sizes: &[Size], arcs: &[(usize, usize)]) -> Result<Layout, TooTangled> {
    let layers = (arcs.len() > MOST_ARCS_RANKED).then(|| quick_layers(sizes.len(), arcs));
    let mut graph = GraphBuilder::new();
    let add = |(index, &size): (usize, &Size)| {
        let rank =
            layers.as_ref().map_or(RankConstraint::Free, |layers| RankConstraint::Fixed(layers[index]));
        graph.add_node(Node { size, rank, ..Node::default() })
    };
    let ids = sizes.iter().enumerate().map(add).collect_vec();
    for &(tail, head) in arcs {
        graph.connect(ids[tail], ids[head]);
    }
    let graph = graph.build();
    // The segments are known only once there are layers, and graphlay stops there if it finds too many.
    for (most_segments, effort) in EFFORTS.into_iter().filter(|tier| arcs.len() <= tier.0) {
        let mut options = options(effort, sizes.len());
        options.limits.max_dummies = Some(most_segments - arcs.len());
        match graphlay::layout(&graph, &options) {
            Err(LayoutError::TooLarge { .. }) => {}
            layout => return Ok(layout.expect("the sizes are positive and the options valid")),
        }
    }
    Err(TooTangled)
}

/// Each box just below its lowest parent or, if it has none, just above its highest child.
fn quick_layers(count: usize, arcs: &[(usize, usize)]) -> Vec<i32> {
    let mut depths = vec![0; count];
    let mut is_settled = false;
    while !std::mem::replace(&mut is_settled, true) {
        for &(tail, head) in arcs {
            is_settled &= depths[head] > depths[tail];
            depths[head] = depths[head].max(depths[tail] + 1);
        }
    }
    let from_roots = arcs.iter().filter(|&&(tail, _)| depths[tail] == 0);
    for (root, highest_child) in
        from_roots.map(|&(tail, head)| (tail, depths[head])).into_grouping_map().min()
    {
        depths[root] = highest_child - 1;
    }
    depths
}

fn options(effort: Effort, box_count: usize) -> LayoutOptions {
    let mut options =
        LayoutOptions { direction: Direction::TopBottom, effort, ..LayoutOptions::layered_default() };
    options.spacing.node_gap = BOX_GAP;
    options.spacing.dummy_gap = LANE_GAP;
    options.spacing.isolated_gap = BOX_GAP;
    options.spacing.isolated_max_columns = box_count.isqrt() + 1;
    // A network has no main path to spend width on.
    options.coords.branch_style = BranchStyle::Free;
    options.coords.branch_bands = false;
    options.tuning.coords.main_path_room = 0;
    options.tuning.coords.flatten_room = 0;
    // Only the lanes of the routes are used, so their bends and ends need no repair.
    options.routing.port_sides = PortSides::FacingOnly;
    options.tuning.routing.step_flatten = 0.0;
    options.tuning.routing.overlap_repair_rounds = 0;
    options.tuning.routing.port_relax_rounds = 0;
    if effort == ONE_PASS {
        options.coords.placement = CrossPlacement::BrandesKoepf;
        options.tuning.order.kick_rounds = 0;
        options.tuning.order.chain_lane_rounds = 0;
        options.tuning.order.balance_rounds = 0;
    }
    options
}
