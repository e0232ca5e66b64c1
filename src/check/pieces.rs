//! A long list of checks, made on all cores with the same outcome as in turn.

use std::ops::Range;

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
    let Some(logs) = log.divide(pieces.len()) else { return check(0..count, log) };
    let outcomes: Vec<_> =
        pieces.into_par_iter().zip(logs).map(|(piece, own)| (check(piece, &own), own)).collect();
    let mut checked = Vec::with_capacity(count);
    for (results, own) in outcomes.into_iter().take_while(|(_, own)| !own.has_errors()) {
        log.absorb(own);
        checked.extend(results);
    }
    checked.extend(check(checked.len()..count, log));
    checked
}
