//! Text to a typed syntax tree.

/// Whether a REPL entry is only the start of something, and more lines should be read.
pub fn is_unfinished(_entry: &str) -> bool {
    todo!()
}
