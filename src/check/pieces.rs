//! A long list of checks, made on all cores with the same outcome as in turn.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::log::Log;

/// This much source text is worth handing to a thread.
const PIECE_BYTES: usize = 32 << 10;

/// Runs `check` on consecutive ranges of items, whose texts have these `lengths`, and joins what it gives.
///
/// What follows an error depends on it, so the first piece with one and all the later ones are checked again.
pub(super) fn check_all<T: Send>(
    lengths: impl Iterator<Item = usize>,
    log: &Log,
    check: impl Fn(Range<usize>, &Log) -> Vec<T> + Sync,
) -> Vec<T> {
    let (mut pieces, mut count, mut bytes) = (Vec::<Range<usize>>::new(), 0, PIECE_BYTES);
    for length in lengths {
        match pieces.last_mut() {
            Some(piece) if bytes < PIECE_BYTES => (piece.end, bytes) = (count + 1, bytes + length),
            _ => {
                pieces.push(count..count + 1);
                bytes = length;
            }
        }
        count += 1;
    }
    let Some(logs) = log.divide(pieces.len()).filter(|_| rayon::current_num_threads() > 1) else {
        return check(0..count, log);
    };
    let first_failed = AtomicUsize::new(usize::MAX);
    let attempt = |(piece, own): (Range<usize>, Log)| {
        let start = piece.start;
        let results = (start < first_failed.load(Ordering::Relaxed)).then(|| check(piece, &own))?;
        if own.has_errors() {
            first_failed.fetch_min(start, Ordering::Relaxed);
            return None;
        }
        Some((results, own))
    };
    let outcomes: Vec<_> = pieces.into_par_iter().zip(logs).map(attempt).collect();
    let mut checked = Vec::with_capacity(count);
    for (results, own) in outcomes.into_iter().map_while(|outcome| outcome) {
        log.absorb(own);
        checked.extend(results);
    }
    checked.extend(check(checked.len()..count, log));
    checked
}
