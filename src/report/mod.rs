//! Answers as text and JSON.

#[cfg(feature = "cli")]
pub(crate) mod console;
mod definition;
mod explanation;
pub mod grid;
mod independence;
mod info;
mod json;
pub mod number;
#[cfg(feature = "cli")]
mod progress;
mod text;

pub use definition::{DefinitionTable, definition, variables};
pub use info::Info;
pub use json::json;
pub use text::{text, text_with_changes};

use crate::wide::Wide;

/// Significant digits in text, unless told otherwise.
const TEXT_DIGITS: usize = 6;

/// How answers are shown.
#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    /// Significant digits; `None` for 6 in text and all in JSON.
    pub digits: Option<usize>,
    /// Whether text has terminal colours.
    pub colour: bool,
}

impl Style {
    /// A number as text.
    pub fn number(self, value: f64) -> String {
        // Adding 0 turns -0 into 0.
        number::significant(value + 0.0, self.digits.unwrap_or(TEXT_DIGITS))
    }

    /// A probability or a weight as text, however small.
    pub fn probability(self, p: impl Into<Wide>) -> String {
        number::probability(p.into(), self.digits.unwrap_or(TEXT_DIGITS))
    }

    /// A question as its answer's heading: safe for a terminal, and clipped if it is very long.
    pub fn heading(self, question: &str) -> String {
        self.paint(anstyle::Style::new().bold(), &grid::printable(&grid::clipped(question)))
    }

    /// `text` in a colour, if colours are on.
    pub(crate) fn paint(self, colour: anstyle::Style, text: &str) -> String {
        if self.colour { format!("{colour}{text}{colour:#}") } else { text.into() }
    }
}
