//! Text in aligned columns, safe to send to a terminal.

use std::borrow::Cow;
use std::iter::repeat_n;

use anstyle::AnsiColor;

use super::Style;
pub use crate::diagnostic::printable;
use crate::diagnostic::words::width;

/// The length of the bar for a share of 1.
const FULL_BAR: f64 = 24.0;
/// A wider cell pushes its own row out of line and leaves the others alone.
const WIDEST_COLUMN: usize = 60;
/// The most characters of a heading that text shows.
const LONGEST_HEADING: usize = 400;

/// A very long list without its middle, cut between items where it can be.
pub fn clipped(text: &str) -> Cow<'_, str> {
    let Some((head_end, _)) = text.char_indices().nth(LONGEST_HEADING * 3 / 4) else { return text.into() };
    let Some((tail_start, _)) = text[head_end..].char_indices().nth_back(LONGEST_HEADING / 4) else {
        return text.into();
    };
    let (head, tail) = (&text[..head_end], &text[head_end + tail_start..]);
    let head = head.rsplit_once(", ").map_or(head, |(whole_items, _)| whole_items);
    let tail = tail.split_once(", ").map_or(tail, |(_, whole_items)| whole_items);
    format!("{head}, …, {tail}").into()
}

#[derive(Clone, Copy, Debug)]
enum Row {
    Header,
    /// With a bar of this many blocks.
    Body(u8),
}

/// Rows of cells, aligned on the left. All cells share one string, since there may be millions.
#[derive(Debug, Default)]
pub struct Grid {
    text: String,
    cell_ends: Vec<usize>,
    /// Each row's kind and number of cells.
    rows: Vec<(Row, usize)>,
    widths: Vec<usize>,
}

impl Grid {
    /// Adds a row that names the columns.
    pub fn header(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        self.push(Row::Header, cells);
    }

    /// Adds a row.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        self.push(Row::Body(0), cells);
    }

    /// Adds a row that ends in a bar, for a `share` from 0 to 1.
    pub fn row_with_bar(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>, share: f64) {
        self.push(Row::Body((share.min(1.0) * FULL_BAR).round() as u8), cells);
    }

    /// Makes a column wide enough for cells that are still to come.
    pub fn make_room(&mut self, column: usize, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        cells.into_iter().for_each(|cell| self.widen(column, &printable(cell.as_ref())));
    }

    fn widen(&mut self, column: usize, cell: &str) {
        if column >= self.widths.len() {
            self.widths.resize(column + 1, 0);
        }
        let width = width(cell);
        if width <= WIDEST_COLUMN {
            self.widths[column] = self.widths[column].max(width);
        }
    }

    /// Forgets the rows, and keeps the widths for those that follow.
    pub fn clear(&mut self) {
        *self = Self { widths: std::mem::take(&mut self.widths), ..Self::default() };
    }

    fn push(&mut self, row: Row, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        let mut count = 0;
        for cell in cells {
            let cell = printable(cell.as_ref());
            self.widen(count, &cell);
            self.text.push_str(&cell);
            self.cell_ends.push(self.text.len());
            count += 1;
        }
        self.rows.push((row, count));
    }

    /// The rows, each indented by `indent` spaces and ending in a newline.
    pub fn render(&self, indent: usize, style: Style) -> String {
        let (mut out, mut line) = (String::new(), String::new());
        let (mut ends, mut start) = (self.cell_ends.iter(), 0);
        for &(row, count) in &self.rows {
            line.clear();
            line.extend(repeat_n(' ', indent));
            for (&end, column) in ends.by_ref().take(count).zip(&self.widths) {
                let cell = &self.text[start..end];
                line.push_str(cell);
                line.extend(repeat_n(' ', column.saturating_sub(width(cell)) + 2));
                start = end;
            }
            match row {
                Row::Header => out += &style.paint(anstyle::Style::new().dimmed(), line.trim_end()),
                Row::Body(0) => out += line.trim_end(),
                Row::Body(blocks) => {
                    out += &line;
                    out += &style.paint(AnsiColor::Cyan.on_default(), &"█".repeat(blocks.into()));
                }
            }
            out.push('\n');
        }
        out
    }
}
