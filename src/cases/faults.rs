//! What can be wrong with one case, and how that is put to the user.

use std::ops::Range;

use super::Complaint;
use super::columns::{Columns, Evidence};
use super::fields::{BadQuote, Fields};
use super::records::Record;
use super::states::Unreadable;
use crate::diagnostic::words::{counted, listed, nearest, shortened};
use crate::diagnostic::{Diagnostic, FileId, Source, Sources, Span};
use crate::exact::UNOBSERVED;
use crate::network::Network;
use crate::network::name::{spell_state, spell_variable};
use crate::query::Solver;
use crate::question::{Claim, Finding};

/// The most characters of a cell that a headline repeats.
const LONGEST_QUOTED_CELL: usize = 60;

/// Why a case has no answer.
#[derive(Clone, Debug)]
pub(super) enum Fault {
    Quote(BadQuote),
    /// It has more or fewer cells than the header.
    Width,
    /// The cell at this position is not UTF-8.
    Encoding(usize),
    /// The cell of this column of [`Columns::evidence`] names no state.
    State(usize, Unreadable),
    Impossible,
}

/// One record as a text that diagnostics can point into, since the file itself is not kept.
pub(super) struct Excerpt {
    pub sources: Sources,
    file: FileId,
    bytes: Vec<u8>,
    places: Vec<Range<usize>>,
}

impl Excerpt {
    /// `fields` holds the cells of `record`.
    pub fn new(model: &Sources, file_name: &str, record: Record, fields: &Fields) -> Self {
        let mut sources = model.clone();
        let source =
            Source { name: file_name.into(), path: None, text: String::from_utf8_lossy(record.bytes).into() };
        let file = sources.add_excerpt(source, record.line);
        Self {
            sources,
            file,
            bytes: record.bytes.into(),
            places: (0..fields.count()).map(|cell| fields.place(cell)).collect(),
        }
    }

    fn span(&self, bytes: Range<usize>) -> Span {
        // Bytes that are not UTF-8 take more room in the text.
        let is_intact = self.sources[self.file].text.len() == self.bytes.len();
        let offset = |at| if is_intact { at } else { String::from_utf8_lossy(&self.bytes[..at]).len() };
        Span::new(self.file, offset(bytes.start)..offset(bytes.end))
    }

    pub fn cell(&self, cell: usize) -> Span {
        self.span(self.places[cell].clone())
    }

    pub fn whole(&self) -> Span {
        self.span(0..self.bytes.len() - 1)
    }

    pub fn is_binary(&self) -> bool {
        self.bytes.contains(&0)
    }

    pub fn bad_quote(&self, quote: BadQuote) -> Diagnostic {
        let (cell, message) = match quote {
            BadQuote::Unclosed => (self.places.len() - 1, "this cell's quote is never closed"),
            BadQuote::Followed(cell) => (cell, "this cell goes on after its closing quote"),
        };
        Diagnostic::error("cell-quote", message)
            .label(self.cell(cell), "")
            .hint("put the whole cell in quotes, and double each quote inside it: `\"say \"\"yes\"\"\"`")
    }

    /// The error for a cell that is not UTF-8, if it is not.
    pub fn undecoded(&self, fields: &Fields, cell: usize) -> Option<Diagnostic> {
        str::from_utf8(fields.bytes(cell)).is_err().then(|| {
            Diagnostic::error("not-utf8", "this file is not in UTF-8, so this cell cannot be read")
                .label(self.cell(cell), "")
                .hint("save it from the spreadsheet as `CSV UTF-8`")
        })
    }
}

/// Puts the faults of one file's cases into words.
pub(super) struct Critic<'a> {
    pub solver: &'a Solver,
    pub sources: &'a Sources,
    pub file_name: &'a str,
    pub columns: &'a Columns,
}

impl Critic<'_> {
    pub fn explain(&self, record: Record, fault: &Fault) -> Complaint {
        let mut fields = Fields::new(self.columns.delimiter);
        // A bad quote is the fault itself.
        let _ = fields.split(record.bytes);
        let excerpt = Excerpt::new(self.sources, self.file_name, record, &fields);
        let diagnostic = match fault {
            Fault::Quote(quote) => Some(excerpt.bad_quote(*quote)),
            Fault::Width => Some(self.width(&excerpt, &fields)),
            Fault::Encoding(cell) => excerpt.undecoded(&fields, *cell),
            Fault::State(column, why) => {
                let column = &self.columns.evidence[*column];
                excerpt.undecoded(&fields, column.cell).or_else(|| {
                    Some(self.state(column, &fields.text(column.cell), why, excerpt.cell(column.cell)))
                })
            }
            Fault::Impossible => Some(self.impossible(&excerpt, &fields)),
        };
        Complaint { diagnostics: diagnostic.into_iter().collect(), sources: excerpt.sources }
    }

    fn network(&self) -> &Network {
        self.solver.exact().network()
    }

    fn width(&self, excerpt: &Excerpt, fields: &Fields) -> Diagnostic {
        let (titles, found) = (&self.columns.titles, fields.count());
        let message =
            format!("this case has {}, but the header has {}", counted(found, "cell"), titles.len());
        let error = Diagnostic::error("cell-count", message);
        if found < titles.len() {
            error
                .label(excerpt.whole(), format!("nothing for {}", listed(&titles[found..], "or")))
                .hint("keep an empty cell for each value that is unobserved")
        } else {
            error
                .label(excerpt.cell(titles.len()).to(excerpt.cell(found - 1)), "under no column")
                .hint("put quotes round a cell that holds the delimiter")
        }
    }

    fn state(&self, column: &Evidence, cell: &str, why: &Unreadable, span: Span) -> Diagnostic {
        let variable = &self.network()[column.variable];
        let (name, states, cell) = (&variable.name, variable.domain.names(), cell.trim());
        let shown = shortened(cell, LONGEST_QUOTED_CELL);
        match why {
            Unreadable::Unknown => {
                Diagnostic::error("unknown-state", format!("`{shown}` is not a state of `{name}`"))
                    .label(span, format!("expected {}", listed(states, "or")))
                    .hint(match nearest(cell, states.iter().map(String::as_str)) {
                        Some(near) => format!("did you mean `{near}`?"),
                        None => "leave the cell empty if the value is unobserved".into(),
                    })
            }
            Unreadable::Ambiguous(readings) => {
                let meant = readings.iter().filter_map(|&state| states.get(state as usize));
                let or_nothing = if readings.contains(&UNOBSERVED) { ", or unobserved" } else { "" };
                let message = format!("`{shown}` could be {} of `{name}`{or_nothing}", listed(meant, "or"));
                Diagnostic::error("ambiguous-cell", message)
                    .label(span, "")
                    .hint("spell the state as the model does, or leave the cell empty")
            }
        }
    }

    fn impossible(&self, excerpt: &Excerpt, fields: &Fields) -> Diagnostic {
        let finding = |column: &Evidence| {
            let state =
                column.states.read(fields, column.cell).ok().filter(|&state| state != UNOBSERVED)? as usize;
            let variable = &self.network()[column.variable];
            let text = format!(
                "{} = {}",
                spell_variable(&variable.name),
                spell_state(&variable.domain.names()[state])
            );
            Some(Finding { claim: Claim::Is(column.variable, state), text, span: excerpt.cell(column.cell) })
        };
        let findings: Vec<Finding> = self.columns.evidence.iter().filter_map(finding).collect();
        // The solver names the findings that conflict, unless finding them is too costly.
        self.solver.require_possible(&findings, excerpt.whole()).err().unwrap_or_else(|| {
            Diagnostic::error("impossible-evidence", "this case is impossible in the model")
                .label(excerpt.whole(), "")
        })
    }
}
