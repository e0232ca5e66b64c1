//! Text to a typed syntax tree. Nothing here knows what a name refers to.

pub mod ast;
mod lexer;

pub use lexer::{Lexer, Token, name, unquoted};

use crate::diagnostic::{Diagnostic, FileId, Sources};

/// The tree of a text, and its syntax errors in order. Each error leaves a `Broken` node.
pub fn parse(_sources: &Sources, _file: FileId) -> (ast::File, Vec<Diagnostic>) {
    todo!()
}

/// Whether a REPL entry is only the start of something, and more lines should be read.
pub fn is_unfinished(_entry: &str) -> bool {
    todo!()
}
