//! Help with half-typed text, for the REPL and the language server.

use std::ops::Range;

use crate::network::Network;

/// What a stretch of text is, for colouring.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// A reserved word.
    Keyword,
    /// A built-in query or function.
    Function,
    /// A variable.
    Variable,
    /// A state.
    State,
    /// A type.
    Type,
    /// A constant or a loop's variable.
    Constant,
    /// A number.
    Number,
    /// A file's name.
    Text,
    /// A comment.
    Comment,
}

/// Classifies the bytes of `text`, in order. `network` holds what was declared elsewhere.
pub fn highlight(_text: &str, _network: &Network) -> Vec<(Range<usize>, Class)> {
    todo!()
}

/// What could be typed at some place.
#[derive(Clone, Debug, Default)]
pub struct Completions {
    /// The bytes that a candidate replaces.
    pub replaces: Range<usize>,
    /// Each as it is typed, best first.
    pub candidates: Vec<(String, Class)>,
}

/// What could be typed at byte `cursor` of `text`. `network` holds what was declared elsewhere.
pub fn complete(_text: &str, _cursor: usize, _network: &Network) -> Completions {
    todo!()
}
