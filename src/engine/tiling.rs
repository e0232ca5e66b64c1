//! Decides how the loops of one step nest, from the layouts of its three tables.
//!
//! The innermost loop runs over vector lanes, so it needs axes that are contiguous in a table or
//! absent from it. A table that is neither is first copied into such a layout, as matrix libraries
//! pack their operands, when that is estimated to pay.

use smallvec::SmallVec;

use super::program::{Program, Step};

/// The positions of a step's tables in [`Axis::strides`].
pub(super) const OUT: usize = 0;
pub(super) const LEFT: usize = 1;
pub(super) const RIGHT: usize = 2;

/// With fewer products than this, choosing a tiling costs more than it saves.
const WORTH_TILING: usize = 192;

/// A longer inner loop gains nothing, and pushes what it would reuse out of the cache.
const WIDEST: usize = 128;

/// The numbers of lanes that the kernel comes in, and the cycles that a term takes at each.
const LANES: [(usize, f32); 6] = [(16, 3.6), (12, 2.9), (8, 2.2), (4, 1.7), (2, 1.6), (1, 1.5)];
const CYCLES_PER_ROW: f32 = 3.0;
const CYCLES_PER_PACKED_ENTRY: f32 = 2.5;
const CYCLES_PER_PACKING: f32 = 400.0;

/// One variable of a step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Axis {
    pub len: usize,
    /// In each table; 0 where the table lacks the variable.
    pub strides: [usize; 3],
}

pub(super) type Axes = SmallVec<[Axis; 8]>;

/// The axes of a step: the result's from the fastest, then those that are combined.
pub(super) fn axes_of(program: &Program, step: &Step) -> Axes {
    let mut variables: SmallVec<[usize; 8]> = SmallVec::new();
    let mut axes = Axes::new();
    for (role, table) in [step.out, step.left, step.right].into_iter().enumerate() {
        let mut stride = 1;
        for &variable in program.tables[table].scope.iter().rev() {
            let len = program.sizes[variable];
            if len > 1 {
                let at = variables.iter().position(|&known| known == variable).unwrap_or_else(|| {
                    variables.push(variable);
                    axes.push(Axis { len, strides: [0; 3] });
                    axes.len() - 1
                });
                axes[at].strides[role] = stride;
                stride *= len;
            }
        }
    }
    axes
}

/// The entries of one of the tables.
pub(super) fn table_len(axes: &[Axis], role: usize) -> usize {
    axes.iter().filter(|axis| axis.strides[role] != 0).map(|axis| axis.len).product()
}

/// How the inner loop meets a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Access {
    Contiguous,
    /// The table has none of the inner axes.
    Constant,
    /// Through a copy that has all the inner axes, contiguous.
    Packed,
}

/// The choice of inner axes.
#[derive(Clone, Debug)]
pub(super) struct Tiling {
    /// Positions among the axes, fastest first.
    pub inner: SmallVec<[usize; 8]>,
    /// The entries that they span.
    pub width: usize,
    /// How many of those entries are computed at once.
    pub lanes: usize,
    /// The result's is never [`Access::Constant`], nor are both operands'.
    pub access: [Access; 3],
}

impl Tiling {
    pub fn scalar() -> Self {
        Self { inner: SmallVec::new(), width: 1, lanes: 1, access: [Access::Contiguous; 3] }
    }

    /// The quickest tiling whose packed copies fit in `scratch` entries.
    pub fn choose(axes: &[Axis], scratch: usize) -> Self {
        let work: usize = axes.iter().map(|axis| axis.len).product();
        let mut best = Self::scalar();
        if work < WORTH_TILING {
            return best;
        }
        let lens = [OUT, LEFT, RIGHT].map(|role| table_len(axes, role));
        let mut least_cycles = work as f32 * LANES[LANES.len() - 1].1 + lens[OUT] as f32 * CYCLES_PER_ROW;
        for anchor in [OUT, LEFT, RIGHT] {
            let (mut inner, mut width) = (SmallVec::new(), 1);
            // For each table, the entries that its inner axes span, and whether they are in step so far.
            let (mut spans, mut in_step) = ([1; 3], [true; 3]);
            while let Some(next) =
                axes.iter().position(|axis| axis.strides[anchor] == width).filter(|_| width < WIDEST)
            {
                for role in [OUT, LEFT, RIGHT] {
                    in_step[role] &= axes[next].strides[role] == width;
                    spans[role] *= if axes[next].strides[role] == 0 { 1 } else { axes[next].len };
                }
                inner.push(next);
                width *= axes[next].len;

                let mut access = [OUT, LEFT, RIGHT].map(|role| match (in_step[role], spans[role]) {
                    (true, _) => Access::Contiguous,
                    (_, 1) if role != OUT => Access::Constant,
                    _ => Access::Packed,
                });
                if access[LEFT] == Access::Constant && access[RIGHT] == Access::Constant {
                    access[if lens[LEFT] < lens[RIGHT] { LEFT } else { RIGHT }] = Access::Packed;
                }
                let rows = |role: usize| lens[role] / spans[role];
                let copies = [OUT, LEFT, RIGHT].into_iter().filter(|&role| access[role] == Access::Packed);
                let packed: usize = copies.clone().map(|role| rows(role) * width).sum();
                let loads = if access.contains(&Access::Constant) { 1.0 } else { 1.25 };
                let (lanes, loop_cycles) =
                    quickest_lanes(width, (work / width) as f32 * loads, rows(OUT) as f32);
                let cycles = loop_cycles
                    + packed as f32 * CYCLES_PER_PACKED_ENTRY
                    + copies.count() as f32 * CYCLES_PER_PACKING;
                if packed <= scratch && cycles < least_cycles {
                    least_cycles = cycles;
                    best = Self { inner: inner.clone(), width, lanes, access };
                }
            }
        }
        best
    }
}

/// The number of lanes that covers `width` quickest, and the cycles that it takes.
fn quickest_lanes(width: usize, terms: f32, rows: f32) -> (usize, f32) {
    let fitting = LANES.iter().filter(|&&(lanes, _)| lanes <= width);
    let costs = fitting.map(|&(lanes, cycles)| {
        (lanes, width.div_ceil(lanes) as f32 * (terms * cycles + rows * cycles / 2.0) + rows * CYCLES_PER_ROW)
    });
    costs.min_by(|a, b| a.1.total_cmp(&b.1)).expect("one lane always fits")
}
