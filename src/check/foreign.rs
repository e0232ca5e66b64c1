//! Other tools' files, through the same checks as `.bbn`.

use crate::diagnostic::{Diagnostic, FileId, Sources};
use crate::formats::Format;
use crate::network::Variable;

/// A foreign file's variables, fully checked and acyclic, with ids counted from 0. `None` after an error.
pub(super) fn variables(
    _sources: &Sources,
    _file: FileId,
    _format: Format,
    _diagnostics: &mut Vec<Diagnostic>,
) -> Option<Vec<Variable>> {
    todo!()
}
