//! Diagnostics as an ordinary Rust error.

use std::fmt;

use crate::diagnostic::{Diagnostic, Sources, render_text};

/// What went wrong. It prints as the report that `bbnc` would show, with every mistake found.
#[derive(Clone)]
pub struct Error {
    code: &'static str,
    message: String,
    report: String,
}

impl Error {
    /// `diagnostics` is not empty.
    pub(super) fn new(diagnostics: &[Diagnostic], sources: &Sources) -> Self {
        let first = diagnostics.iter().find(|diagnostic| diagnostic.is_error()).unwrap_or(&diagnostics[0]);
        let mut report = Vec::new();
        render_text(diagnostics, sources, false, &mut report).expect("memory can be written");
        Self {
            code: first.code,
            message: first.message.clone(),
            report: String::from_utf8_lossy(&report).trim_end().into(),
        }
    }

    /// For a diagnostic that points into no text.
    pub(super) fn from_one(diagnostic: Diagnostic) -> Self {
        Self::new(&[diagnostic], &Sources::default())
    }

    /// The first mistake's stable code, such as `row-sum` or `impossible-evidence`.
    pub fn code(&self) -> &'static str {
        self.code
    }

    /// The first mistake's headline.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.report)
    }
}

/// The report too, since this is what `main` and `unwrap` print.
impl fmt::Debug for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "\n{self}")
    }
}

impl std::error::Error for Error {}
