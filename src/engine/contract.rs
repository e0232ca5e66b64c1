//! Runs one step: packs what its tiling needs packed, orders the loops and calls the kernel.

use std::ops::Range;

use super::kernel::{Kernel, Nest};
use super::number::Number;
use super::program::Combine;
use super::tiling::{Access, Axes, Axis, LEFT, OUT, RIGHT, Tiling, table_len};

/// A longer sum is split in parts of about this many terms, which then fit in the cache and can go to
/// different threads. The split depends only on the step, so the result does not depend on the threads.
const TERMS_PER_PART: usize = 48;

/// A step that fits in the cache whole is not split.
const WORTH_SPLITTING: usize = 1 << 15;

/// Where a step's tables are in the memory.
#[derive(Clone, Debug)]
pub(super) struct Places {
    /// The result's start, then the operands'.
    pub starts: [usize; 3],
    /// An entry that holds 1.
    pub one: usize,
    /// Room for packed copies.
    pub scratch: Range<usize>,
}

/// Overwrites the result with the products of the operands, combined over the axes that it lacks.
pub(super) fn contract<T: Number>(
    kernel: &mut Kernel,
    memory: &mut [T],
    places: Places,
    mut axes: Axes,
    combine: Combine,
) {
    let Places { mut starts, one, mut scratch } = places;
    let tiling = if T::HAS_LANES { Tiling::choose(&axes, scratch.len()) } else { Tiling::scalar() };
    let is_large = axes.iter().map(|axis| axis.len).product::<usize>() >= WORTH_SPLITTING;
    if tiling.width == 1 && !is_large {
        let nest = Nest { starts, axes: &axes, width: 1, lanes: 1, right_is_constant: true };
        return kernel.run(memory, &nest, combine);
    }

    let copy = |to: usize, from: usize| Places { starts: [to, from, one], one, scratch: 0..0 };
    for role in [LEFT, RIGHT] {
        if tiling.access[role] == Access::Packed {
            let (before, len) = repack(&mut axes, role, &tiling.inner, |_| false);
            let copied = before.iter().zip(&axes).filter(|(_, after)| after.strides[role] != 0);
            let copied = copied.map(|(before, after)| Axis {
                len: after.len,
                strides: [after.strides[role], before.strides[role], 0],
            });
            contract(kernel, memory, copy(scratch.start, starts[role]), copied.collect(), Combine::Sum);
            starts[role] = scratch.start;
            scratch.start += len;
        }
    }

    // The largest table is read or written in its own order, and the others follow.
    let lead = [RIGHT, OUT, LEFT]
        .into_iter()
        .max_by_key(|&role| table_len(&axes, role) * if role == OUT { 1 } else { 4 });
    let lead = lead.unwrap_or(LEFT);
    let split = if is_large { split_sum(&axes, &tiling, lead, scratch.len()) } else { Vec::new() };
    let mut unpacking = None;
    if tiling.access[OUT] == Access::Packed || !split.is_empty() {
        let (before, _) = repack(&mut axes, OUT, &tiling.inner, |position| split.contains(&position));
        let copied = before.iter().zip(&axes).filter(|(_, after)| after.strides[OUT] != 0);
        let copied = copied.map(|(before, after)| Axis {
            len: after.len,
            strides: [before.strides[OUT], after.strides[OUT], 0],
        });
        unpacking = Some((copy(starts[OUT], scratch.start), copied.collect()));
        starts[OUT] = scratch.start;
    }

    let outer = (0..axes.len()).filter(|position| !tiling.inner.contains(position));
    let mut outer: Axes = outer.map(|position| axes[position]).collect();
    outer.sort_unstable_by_key(|axis| (axis.strides[lead], axis.strides));
    if tiling.access[LEFT] == Access::Constant {
        starts.swap(LEFT, RIGHT);
        outer.iter_mut().for_each(|axis| axis.strides.swap(LEFT, RIGHT));
    }
    let right_is_constant = tiling.width == 1 || tiling.access.contains(&Access::Constant);
    kernel.run(
        memory,
        &Nest { starts, axes: &outer, width: tiling.width, lanes: tiling.lanes, right_is_constant },
        combine,
    );

    if let Some((places, axes)) = unpacking {
        contract(kernel, memory, places, axes, combine);
    }
}

/// Gives a table a layout with the `inner` axes fastest, then its own others and the `extra` ones.
/// Returns the axes as they were, and the new table's entries.
fn repack(axes: &mut Axes, role: usize, inner: &[usize], extra: impl Fn(usize) -> bool) -> (Axes, usize) {
    let before = axes.clone();
    let others =
        (0..axes.len()).filter(|&at| !inner.contains(&at) && (before[at].strides[role] != 0 || extra(at)));
    let mut others: smallvec::SmallVec<[usize; 16]> = others.collect();
    others.sort_by_key(|&at| (extra(at), before[at].strides[role]));
    let mut stride = 1;
    for &at in inner.iter().chain(&others) {
        axes[at].strides[role] = stride;
        stride *= axes[at].len;
    }
    (before, stride)
}

/// The slowest combined axes, to be kept in a packed result and combined afterwards.
fn split_sum(axes: &[Axis], tiling: &Tiling, lead: usize, scratch: usize) -> Vec<usize> {
    let is_outer = |position: &usize| !tiling.inner.contains(position);
    let (mut combined, kept): (Vec<usize>, Vec<usize>) =
        (0..axes.len()).filter(is_outer).partition(|&position| axes[position].strides[OUT] == 0);
    let span = |positions: &[usize]| positions.iter().map(|&position| axes[position].len).product::<usize>();
    let (mut terms, mut packed) = (span(&combined), span(&kept) * tiling.width);
    combined
        .sort_by_key(|&position| std::cmp::Reverse((axes[position].strides[lead], axes[position].strides)));
    combined.retain(|&position| {
        let len = axes[position].len;
        let is_split = terms / len >= TERMS_PER_PART && packed * len <= scratch;
        if is_split {
            (terms, packed) = (terms / len, packed * len);
        }
        is_split
    });
    combined
}
