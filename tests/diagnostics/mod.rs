//! What the user is told about a bad model.

mod codes;
mod recovery;
mod rendering;
