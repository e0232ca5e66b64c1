//! Everything that the check of one expression can see. The checks are methods of [`Context`],
//! each in the file of its part of the language.

use std::borrow::Cow;

use super::globals::Globals;
use super::log::Log;
use super::reference::Roster;
use super::scope::Scope;
use crate::diagnostic::{Diagnostic, Sources, Span};
use crate::syntax;

#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub sources: &'a Sources,
    pub log: &'a Log,
    pub globals: &'a Globals,
    /// `None` until every variable has been declared.
    pub roster: Option<&'a Roster<'a>>,
    pub scope: &'a Scope,
}

impl<'a> Context<'a> {
    pub fn new(sources: &'a Sources, log: &'a Log, globals: &'a Globals) -> Self {
        Self { sources, log, globals, roster: None, scope: const { &Scope::OUTERMOST } }
    }

    pub fn with_roster(self, roster: &'a Roster<'a>) -> Self {
        Self { roster: Some(roster), ..self }
    }

    pub fn with_scope(self, scope: &'a Scope) -> Self {
        Self { scope, ..self }
    }

    pub fn text(self, span: Span) -> &'a str {
        self.sources.text(span)
    }

    /// The name that is spelt at `span`.
    #[inline]
    pub fn name(self, span: Span) -> Cow<'a, str> {
        syntax::name(self.text(span))
    }

    /// Logs a diagnostic, with the values of the loops around it.
    pub fn report(self, diagnostic: Diagnostic) {
        self.log.report(match self.scope.loop_values() {
            Some(values) => diagnostic.note(format!("in the loop, where {values}")),
            None => diagnostic,
        });
    }

    pub fn fail<T>(self, diagnostic: Diagnostic) -> Option<T> {
        self.report(diagnostic);
        None
    }

    /// Fails on a name that is not declared, in silence if an earlier error may be why.
    pub fn unknown<T>(self, name: &str, diagnostic: impl FnOnce() -> Diagnostic) -> Option<T> {
        if self.log.excuses(name) { None } else { self.fail(diagnostic()) }
    }

    /// Fails on something that is not the kind of thing that its place needs.
    pub fn misplaced<T>(self, span: Span, wanted: &str, hint: impl Into<String>) -> Option<T> {
        let text = self.text(span);
        let found =
            if text.len() > 40 || text.contains(['\n', '\r']) { "this".into() } else { format!("`{text}`") };
        let diagnostic = Diagnostic::error("wrong-kind", format!("{found} is not {wanted}"));
        self.fail(diagnostic.label(span, format!("expected {wanted}")).hint(hint))
    }

    /// Runs one of the checks that every format shares.
    pub fn reporting<T>(self, check: impl FnOnce(&mut Vec<Diagnostic>) -> T) -> T {
        let mut diagnostics = Vec::new();
        let result = check(&mut diagnostics);
        diagnostics.into_iter().for_each(|diagnostic| self.report(diagnostic));
        result
    }

    /// Runs a check, and says whether it would give the same in every step of the loops around it.
    pub fn watching<T>(self, check: impl FnOnce() -> T) -> (T, bool) {
        self.log.varies.set(false);
        (check(), !self.log.varies.get())
    }
}

/// Checks every item, and not only those up to the first that fails.
pub(super) fn each<I, T>(
    items: impl IntoIterator<Item = I>,
    check: impl FnMut(I) -> Option<T>,
) -> Option<Vec<T>> {
    let mut is_sound = true;
    let checked =
        items.into_iter().map(check).inspect(|result| is_sound &= result.is_some()).flatten().collect();
    is_sound.then_some(checked)
}

/// As [`each`], where an item may stand for several.
pub(super) fn each_flat<I, Several: IntoIterator>(
    items: impl IntoIterator<Item = I>,
    check: impl FnMut(I) -> Option<Several>,
) -> Option<Vec<Several::Item>> {
    let (mut checked, mut is_sound) = (Vec::new(), true);
    for result in items.into_iter().map(check) {
        match result {
            Some(several) => checked.extend(several),
            None => is_sound = false,
        }
    }
    is_sound.then_some(checked)
}
