//! The one layout of `.bbn` text.

use crate::diagnostic::{Diagnostic, FileId, Sources};

/// The file in the one layout, or its syntax errors.
pub fn format(_sources: &Sources, _file: FileId) -> Result<String, Vec<Diagnostic>> {
    todo!()
}
