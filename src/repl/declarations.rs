//! A run of piped `var` entries, checked together.
//!
//! Each entry that declares something checks the whole model again, which for a long run would take
//! quadratic time. Entries are joined only where that has the same outcome as taking them in turn.

use std::io;

use super::{Change, Repl};
use crate::diagnostic::Diagnostic;

/// A run this long is not being typed, so it is worth waiting for its next entry.
pub(super) const LONGEST_TYPED: usize = 16;

impl Repl<'_> {
    /// Has the effect of entering each in turn.
    pub(super) fn declare_all(&mut self, entries: &[String]) -> io::Result<()> {
        match entries {
            [] => Ok(()),
            [entry] => self.change(entry, |repl| repl.evaluate(entry)),
            // Finding the entry of each warning in a long run would check the model again for each.
            _ if let Some(warnings) = self.declare_together(entries, entries.len() >= LONGEST_TYPED) => {
                self.report(&warnings);
                Ok(())
            }
            _ => {
                let (first, second) = entries.split_at(entries.len() / 2);
                self.declare_all(first)?;
                self.declare_all(second)
            }
        }
    }

    /// Changes nothing unless each entry just adds a variable, whose parents come before it. Gives the warnings.
    pub(super) fn declare_together(&mut self, entries: &[String], may_warn: bool) -> Option<Vec<Diagnostic>> {
        let (before, known) = (self.session.snapshot(), self.session.network().len());
        let name = format!("entries {} to {}", self.entries + 1, self.entries + entries.len());
        let script = self.session.declare(&name, &entries.join("\n\n"));
        let network = self.session.network();
        let is_same = script
            .as_ref()
            .is_ok_and(|script| script.statements.is_empty() && (may_warn || script.warnings.is_empty()))
            && network.len() == known + entries.len()
            && network
                .ids()
                .all(|id| network[id].parents.iter().all(|parent| parent.index() < known.max(id.index())));
        if is_same {
            self.entries += entries.len();
            self.remember(Change {
                entries: entries.to_vec(),
                before: before.into(),
                file: self.file.clone(),
            });
        } else {
            self.session.restore(before);
        }
        script.ok().filter(|_| is_same).map(|script| script.warnings)
    }
}
