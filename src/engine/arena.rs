//! One block of memory for all of a run's tables, and each table's place in it.

use std::io;
use std::ops::Range;

use memmap2::MmapMut;

use super::program::{Step, TableId};

/// Smaller tables are reused by exact length, which needs no search.
const SMALL: usize = 64;

/// Below this many bytes, clearing one huge page costs more than faulting in small ones.
const HUGE_PAGES_FROM: usize = 1 << 19;
const HUGE_PAGE: usize = 1 << 21;

/// Where each table starts, such that tables that are needed at the same time do not overlap.
#[derive(Debug)]
pub(super) struct Placement {
    pub starts: Vec<usize>,
    /// The entries that the block needs.
    pub len: usize,
}

impl Placement {
    /// A table takes its place at the first step that has it, and gives it up after the last, unless it is `lasting`.
    pub fn new(lens: &[usize], steps: &[Step], lasting: impl IntoIterator<Item = TableId>) -> Self {
        let mut last_uses = vec![0; lens.len()];
        for (index, step) in steps.iter().enumerate() {
            [step.left, step.right, step.out].into_iter().for_each(|table| last_uses[table] = index);
        }
        lasting.into_iter().for_each(|table| last_uses[table] = usize::MAX);

        let mut space = Space { len: 0, gaps: Vec::new(), small_gaps: vec![Vec::new(); SMALL] };
        let mut starts = vec![usize::MAX; lens.len()];
        for (index, step) in steps.iter().enumerate() {
            for table in [step.left, step.right, step.out] {
                if starts[table] == usize::MAX {
                    starts[table] = space.take(lens[table]);
                }
            }
            for table in [step.left, step.right, step.out] {
                if last_uses[table] == index {
                    last_uses[table] = usize::MAX;
                    space.give_back(starts[table], lens[table]);
                }
            }
        }
        Self { starts, len: space.len }
    }
}

struct Space {
    len: usize,
    /// Ascending, and never adjacent.
    gaps: Vec<Range<usize>>,
    small_gaps: Vec<Vec<usize>>,
}

impl Space {
    fn take(&mut self, len: usize) -> usize {
        if let Some(start) = self.small_gaps.get_mut(len).and_then(Vec::pop) {
            return start;
        }
        // Only the last few gaps are looked at, which keeps placement linear.
        let recent = self.gaps.len().saturating_sub(64)..self.gaps.len();
        let fitting =
            recent.filter(|&gap| self.gaps[gap].len() >= len).min_by_key(|&gap| self.gaps[gap].len());
        let Some(gap) = fitting else {
            let start = self.gaps.pop_if(|last| last.end == self.len).map_or(self.len, |last| last.start);
            self.len = start.saturating_add(len);
            return start;
        };
        let start = self.gaps[gap].start;
        self.gaps[gap].start += len;
        if self.gaps[gap].is_empty() {
            self.gaps.remove(gap);
        }
        start
    }

    fn give_back(&mut self, start: usize, len: usize) {
        if len < SMALL {
            return self.small_gaps[len].push(start);
        }
        let mut freed = start..start.saturating_add(len);
        let mut at = self.gaps.partition_point(|gap| gap.start < start);
        if self.gaps.get(at).is_some_and(|next| next.start == freed.end) {
            freed.end = self.gaps.remove(at).end;
        }
        if at > 0 && self.gaps[at - 1].end == start {
            at -= 1;
            freed.start = self.gaps.remove(at).start;
        }
        self.gaps.insert(at, freed);
    }
}

/// Memory that runs can reuse. Pages are taken from the system only as they are touched.
#[derive(Debug, Default)]
pub(super) struct Arena(Option<MmapMut>);

impl Arena {
    /// Makes room for `bytes`. What it held may be lost.
    pub fn reserve(&mut self, bytes: usize) -> io::Result<()> {
        if self.bytes() < bytes {
            self.0 = None;
            let is_large = bytes >= HUGE_PAGES_FROM;
            let map = MmapMut::map_anon(bytes.next_multiple_of(if is_large { HUGE_PAGE } else { 1 << 16 }))?;
            // Faulting in small pages takes longer than most steps do. This is only advice, so it may fail.
            #[cfg(target_os = "linux")]
            if is_large {
                let _ = map.advise(memmap2::Advice::HugePage);
            }
            self.0 = Some(map);
        }
        Ok(())
    }

    pub fn bytes(&self) -> usize {
        self.0.as_deref().map_or(0, <[u8]>::len)
    }

    pub fn numbers<T: bytemuck::Pod>(&self) -> &[T] {
        self.0.as_deref().map(bytemuck::cast_slice).unwrap_or_default()
    }

    pub fn numbers_mut<T: bytemuck::Pod>(&mut self) -> &mut [T] {
        self.0.as_deref_mut().map(bytemuck::cast_slice_mut).unwrap_or_default()
    }
}
