//! The few lines of a source that a diagnostic shows, made short and safe for a terminal.

use std::borrow::Cow;
use std::ops::Range;

use itertools::Itertools;

use super::Lines;

/// A line of more bytes than this is clipped around its labels.
const LONGEST_LINE: usize = 160;
/// The bytes of a clipped line that are kept on each side of a label.
const CONTEXT: usize = 30;
/// The bytes of a clipped line that are kept under a label.
const LONGEST_LABEL: usize = 70;

/// Controls, line separators and changes of writing direction, which a terminal would obey.
fn is_unsafe(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` with a visible mark in place of each character that a terminal would obey.
pub fn printable(text: &str) -> Cow<'_, str> {
    if text.contains(is_unsafe) { text.replace(is_unsafe, "\u{fffd}").into() } else { text.into() }
}

/// A stand-in for a source, with only the labelled lines, and a blank line for each gap.
pub(super) struct Excerpt {
    pub text: String,
    /// For each line of `text`, which line of the source it is, counted from 1.
    pub line_numbers: Vec<usize>,
    /// Where each label is in `text`. None is empty, and none crosses a line end.
    pub places: Vec<Range<usize>>,
}

impl Excerpt {
    /// `labels` are in order of their starts.
    pub fn new(source: &str, lines: &Lines, labels: &[Range<usize>]) -> Self {
        let mut excerpt = Self { text: String::new(), line_numbers: Vec::new(), places: Vec::new() };
        for ((line, bytes), labels) in &labels.iter().chunk_by(|label| lines.around(label.start)) {
            if excerpt.line_numbers.last().is_some_and(|&previous| previous < line) {
                excerpt.text.push('\n');
                excerpt.line_numbers.push(line);
            }
            excerpt.line_numbers.push(line + 1);
            let text = &source[bytes.clone()];
            let within = |byte: usize| text.floor_char_boundary(byte.saturating_sub(bytes.start));
            excerpt.add_line(text, labels.map(|label| within(label.start)..within(label.end)).collect());
            excerpt.text.push('\n');
        }
        excerpt
    }

    fn add_line(&mut self, line: &str, labels: Vec<Range<usize>>) {
        let kept = kept_parts(line, &labels);
        // The start of each kept character, in the line and in the excerpt.
        let mut moved = Vec::new();
        let mut copied = 0;
        for part in kept {
            if part.start > copied {
                self.text.push('…');
            }
            for (at, character) in line[part.clone()].char_indices() {
                moved.push((part.start + at, self.text.len()));
                self.text.push(if character != '\t' && is_unsafe(character) {
                    '\u{fffd}'
                } else {
                    character
                });
            }
            copied = part.end;
        }
        // A label at the end of the line needs something to stand under.
        moved.push((copied, self.text.len()));
        self.text.push(if copied < line.len() { '…' } else { ' ' });
        let place =
            |byte: usize| moved[moved.partition_point(|&(from, _)| from < byte).min(moved.len() - 1)].1;
        for label in labels {
            let start = place(label.start);
            self.places.push(start..place(label.end).max(self.text.ceil_char_boundary(start + 1)));
        }
    }
}

fn kept_parts(line: &str, labels: &[Range<usize>]) -> Vec<Range<usize>> {
    let around = |label: &Range<usize>| {
        if line.len() <= LONGEST_LINE {
            return 0..line.len();
        }
        let end = (label.end + CONTEXT).min(label.start + LONGEST_LABEL);
        line.floor_char_boundary(label.start.saturating_sub(CONTEXT))..line.ceil_char_boundary(end)
    };
    let join = |first: Range<usize>, next: Range<usize>| {
        if next.start <= first.end { Ok(first.start..first.end.max(next.end)) } else { Err((first, next)) }
    };
    labels.iter().map(around).coalesce(join).collect()
}
