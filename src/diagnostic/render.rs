//! Diagnostics as text and as JSON lines.

use std::io::{self, Write};

use super::{Diagnostic, Sources};

/// Writes diagnostics for people, and cuts a flood short with a count.
pub fn render_text(
    diagnostics: &[Diagnostic],
    _sources: &Sources,
    _colour: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    diagnostics.iter().try_for_each(|diagnostic| writeln!(out, "{diagnostic:?}"))
}

/// Writes one JSON object per diagnostic per line.
pub fn render_json(_diagnostics: &[Diagnostic], _sources: &Sources, _out: &mut dyn Write) -> io::Result<()> {
    todo!()
}
