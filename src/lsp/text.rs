//! A text with its lines, to turn the protocol's positions, in UTF-16 units, into bytes and back.

use std::ops::Range;

use gen_lsp_types::{self as lsp, Position};
use line_index::{LineIndex, TextSize, WideEncoding, WideLineCol};

pub struct Text {
    string: String,
    lines: LineIndex,
}

impl Text {
    pub fn new(string: String) -> Self {
        // The index knows only LF. To the protocol and the lexer, a bare CR ends a line too.
        let lines = if string.contains('\r') {
            LineIndex::new(&string.replace("\r\n", " \n").replace('\r', "\n"))
        } else {
            LineIndex::new(&string)
        };
        Self { string, lines }
    }

    pub fn as_str(&self) -> &str {
        &self.string
    }

    /// The text with the part in `range` replaced.
    pub fn edited(&self, range: lsp::Range, replacement: &str) -> Self {
        let Range { start, end } = self.bytes(range);
        Self::new([&self.string[..start], replacement, &self.string[end..]].concat())
    }

    /// The byte at a position. One beyond its line is that line's end, as the protocol says.
    pub fn offset(&self, Position { line, character }: Position) -> usize {
        let Some(bytes) = self.lines.line(line) else { return self.string.len() };
        let content = self.string[bytes].trim_end_matches(['\r', '\n']);
        let column = self.lines.to_utf8(WideEncoding::Utf16, WideLineCol { line, col: character });
        usize::from(bytes.start())
            + content.floor_char_boundary(column.map_or(usize::MAX, |at| at.col as usize))
    }

    pub fn bytes(&self, range: lsp::Range) -> Range<usize> {
        let start = self.offset(range.start);
        start..self.offset(range.end).max(start)
    }

    pub fn position(&self, byte: usize) -> Position {
        let place = self.lines.line_col(TextSize::new(self.string.floor_char_boundary(byte) as u32));
        let place = self.lines.to_wide(WideEncoding::Utf16, place).expect("the place is in the text");
        Position::new(place.line, place.col)
    }

    pub fn range(&self, bytes: Range<usize>) -> lsp::Range {
        lsp::Range::new(self.position(bytes.start), self.position(bytes.end))
    }

    pub fn edit(&self, bytes: Range<usize>, replacement: impl Into<String>) -> lsp::TextEdit {
        lsp::TextEdit::new(self.range(bytes), replacement.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_utf16_units_and_every_kind_of_line_end() {
        let text = Text::new("é🌧x\r\ny\rz\n".into());
        for (byte, line, character) in [(2, 0, 1), (6, 0, 3), (7, 0, 4), (9, 1, 0), (11, 2, 0), (13, 3, 0)] {
            assert_eq!(text.position(byte), Position::new(line, character));
            assert_eq!(text.offset(Position::new(line, character)), byte);
        }
        let beyond = [(0, 99), (0, u32::MAX), (0, 2), (9, 0)].map(|(a, b)| text.offset(Position::new(a, b)));
        assert_eq!(beyond, [7, 7, 2, 13]);
    }
}
