//! A large text, parsed on all cores.
//!
//! A `var` that starts a line ends whatever came before it, unless a loop is open or there is a
//! mistake. Either leaves an error in that piece, and the text is then parsed whole from there on.

use memchr::memmem;
use rayon::prelude::*;

use super::ast::{File, Line};
use super::parse_stream;
use super::stream::Stream;
use crate::diagnostic::{Diagnostic, FileId};

/// Enough to be worth handing to a thread.
const PIECE_BYTES: usize = 32 << 10;

pub(super) fn parse(text: &str, file: FileId) -> (File, Vec<Diagnostic>) {
    let parse =
        |start, end| parse_stream(Stream::new(&text[..end], file).starting_at(start).with_plain_rows());
    let next = |start: &usize| {
        let from = start + PIECE_BYTES;
        Some(from + 1 + memmem::find(text.as_bytes().get(from..)?, b"\nvar ")?)
    };
    let bounds: Vec<usize> = std::iter::successors(Some(0), next).chain([text.len()]).collect();
    if bounds.len() == 2 || rayon::current_num_threads() == 1 {
        return parse(0, text.len());
    }
    let pieces: Vec<_> = bounds.par_windows(2).map(|piece| parse(piece[0], piece[1])).collect();
    let mut whole = File::default();
    whole.items.reserve_exact(pieces.iter().map(|(tree, _)| tree.items.len()).sum());
    for (piece, &start) in pieces.into_iter().zip(&bounds) {
        let is_sound = piece.1.is_empty();
        let (tree, diagnostics) = if is_sound { piece } else { parse(start, text.len()) };
        // A parser that has given up leaves one broken line for the whole text.
        if matches!(tree.items[..], [Line::Broken(span, _)] if span.start == 0) {
            whole.items.clear();
        }
        whole.items.extend(tree.items);
        if !is_sound {
            return (whole, diagnostics);
        }
    }
    (whole, Vec::new())
}
