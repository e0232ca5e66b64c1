//! What checking accumulates: diagnostics, names that are in doubt, the index, and the work done.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashSet;

use super::index::{Index, Occurrence};
use crate::diagnostic::words::grouped;
use crate::diagnostic::{Diagnostic, Span};
use crate::network::VarId;

/// After this many diagnostics, few of which are shown, no time goes into looking for near names.
const MOST_SUGGESTIONS: usize = 50;

/// Something that a short text can ask for too much of.
#[derive(Clone, Copy)]
pub(super) enum Limit {
    LoopSteps,
    Variables,
    Statements,
    /// Roughly the bytes that loops, slices, types and tables take when written out.
    Size,
}

impl Limit {
    const ALL: [Self; 4] = [Self::LoopSteps, Self::Variables, Self::Statements, Self::Size];

    pub const fn most(self) -> usize {
        match self {
            Self::LoopSteps => 10_000_000,
            Self::Variables => 2_000_000,
            Self::Statements => 1_000_000,
            Self::Size => 1_000_000_000,
        }
    }

    fn passed(self, span: Span) -> Diagnostic {
        let most = grouped(self.most() as u128);
        let message = match self {
            Self::LoopSteps => format!("the loops take more than {most} steps"),
            Self::Variables => format!("the model has more than {most} variables"),
            Self::Statements => format!("there are more than {most} statements"),
            Self::Size => format!("written out in full, the model takes more than {most} bytes"),
        };
        Diagnostic::error("too-large", message).label(span, "past the limit here").hint("use smaller ranges")
    }
}

#[derive(Default)]
pub(super) struct Log {
    diagnostics: RefCell<Vec<Diagnostic>>,
    reported: RefCell<FxHashSet<(&'static str, Option<Span>)>>,
    /// The lines in loops that have failed in some step, and are skipped in the later ones.
    failed: RefCell<FxHashSet<Span>>,
    /// The names that something with an error may have declared.
    doubtful: RefCell<FxHashSet<String>>,
    is_all_doubtful: Cell<bool>,
    spent: [Cell<usize>; 4],
    /// For a log that is one of several: what is not its to spend. Its errors are never shown.
    withheld: Option<[usize; 4]>,
    is_exhausted: Cell<bool>,
    /// Set when a check reads a loop's variable or names a variable, so may differ from step to step.
    pub varies: Cell<bool>,
    pub index: Option<RefCell<Index>>,
    /// A variable whose first mention is wanted, and that mention.
    pub sought: Option<(VarId, Cell<Option<Span>>)>,
}

impl Log {
    pub fn with_index() -> Self {
        Self { index: Some(RefCell::default()), ..Self::default() }
    }

    pub fn seeking(variable: VarId) -> Self {
        Self { sought: Some((variable, Cell::new(None))), ..Self::default() }
    }

    /// Logs for checks that run side by side, each with a share of what is left to spend. `None` if
    /// there is nothing to share out, or if the checks would need what this log knows.
    pub fn divide(&self, count: usize) -> Option<Vec<Self>> {
        if count < 2 || self.has_errors() || self.index.is_some() {
            return None;
        }
        let withheld = Some(Limit::ALL.map(|limit| limit.most() - self.left(limit) / count));
        Some((0..count).map(|_| Self { withheld, ..Self::default() }).collect())
    }

    /// Takes back a log from [`divide`](Self::divide) that has no errors.
    pub fn absorb(&self, part: Self) {
        self.spent.iter().zip(part.spent).for_each(|(spent, more)| spent.update(|spent| spent + more.get()));
        part.diagnostics.take().into_iter().for_each(|warning| self.report(warning));
    }

    pub fn has_found(&self, code: &str) -> bool {
        self.diagnostics.borrow().iter().any(|diagnostic| diagnostic.code == code)
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.borrow().iter().any(Diagnostic::is_error)
    }

    /// Keeps a diagnostic, unless an earlier step of a loop made the same mistake in the same place.
    pub fn report(&self, diagnostic: Diagnostic) {
        if self.withheld.is_some() && diagnostic.is_error() {
            self.is_exhausted.set(true);
        }
        if self.reported.borrow_mut().insert((diagnostic.code, diagnostic.span())) {
            self.diagnostics.borrow_mut().push(diagnostic);
        }
    }

    /// Keeps diagnostics that come from no loop.
    pub fn extend(&self, diagnostics: Vec<Diagnostic>) {
        self.diagnostics.borrow_mut().extend(diagnostics);
    }

    /// A failure in silence with no error behind it would be a wrong answer, so it is a crash instead.
    pub fn require_reported(&self, has_failed: bool) {
        assert!(!has_failed || self.has_errors(), "a check failed in silence");
    }

    pub fn wants_suggestions(&self) -> bool {
        self.withheld.is_none() && self.diagnostics.borrow().len() < MOST_SUGGESTIONS
    }

    /// Runs the check of a line, unless it has failed before.
    pub fn unless_failed<T>(&self, line: Span, check: impl FnOnce() -> Option<T>) -> Option<T> {
        if self.is_exhausted.get() || self.failed.borrow().contains(&line) {
            return None;
        }
        check().or_else(|| {
            self.failed.borrow_mut().insert(line);
            None
        })
    }

    pub fn doubt(&self, name: &str) {
        if !self.is_doubtful(name) {
            self.doubtful.borrow_mut().insert(name.into());
        }
    }

    /// Notes that any name at all may have been declared by something with an error.
    pub fn doubt_everything(&self) {
        self.is_all_doubtful.set(true);
    }

    pub fn is_doubtful(&self, name: &str) -> bool {
        self.doubtful.borrow().contains(name)
    }

    /// Whether an earlier error may be why a name, or its family, is unknown.
    pub fn excuses(&self, name: &str) -> bool {
        let family = name.split_once('[').map_or(name, |(family, _)| family);
        self.is_all_doubtful.get() || self.is_doubtful(name) || self.is_doubtful(family)
    }

    /// Counts work or memory against a limit. Once any limit is passed, everything fails.
    pub fn spend(&self, limit: Limit, amount: usize, span: Span) -> Option<()> {
        self.foresee(limit, amount, span)?;
        self.spent[limit as usize].update(|spent| spent + amount);
        Some(())
    }

    fn left(&self, limit: Limit) -> usize {
        limit.most()
            - self.withheld.map_or(0, |withheld| withheld[limit as usize])
            - self.spent[limit as usize].get()
    }

    /// Fails now if spending this much later would.
    pub fn foresee(&self, limit: Limit, amount: usize, span: Span) -> Option<()> {
        if amount > self.left(limit) && !self.is_exhausted.replace(true) {
            self.report(limit.passed(span));
            self.doubt_everything();
        }
        (!self.is_exhausted.get()).then_some(())
    }

    /// The diagnostics so far, in file order.
    pub fn take_diagnostics(&self) -> Vec<Diagnostic> {
        let mut diagnostics = self.diagnostics.take();
        diagnostics.sort_by_key(|diagnostic| diagnostic.span().map(Span::before));
        diagnostics
    }

    pub fn into_occurrences(self) -> Vec<Occurrence> {
        self.index.map(|index| index.into_inner().into_occurrences()).unwrap_or_default()
    }
}
