//! Decides what each column of a case file is: evidence, text to copy, or a mistake.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::faults::Excerpt;
use super::fields::Fields;
use super::header::Names;
use super::records::Block;
use super::score::ScoreOptions;
use super::states::{StateReader, caseless};
use crate::diagnostic::Diagnostic;
use crate::diagnostic::words::{listed, nearest};
use crate::exact::UNOBSERVED;
use crate::network::{Network, VarId};

/// Looking for misspellings compares each unknown column with each variable, up to this many pairs.
const MOST_COMPARISONS: usize = 5_000_000;

/// Shorter names are often one letter apart by chance, like `date` and `rate`.
const SHORTEST_TELLING_NAME: usize = 6;

/// A column of findings.
pub(super) struct Evidence {
    pub cell: usize,
    pub variable: VarId,
    pub states: Arc<StateReader>,
}

/// What the cells of each row are for.
pub(super) struct Columns {
    pub delimiter: u8,
    /// Each column's name. Rows have one cell for each.
    pub titles: Vec<String>,
    pub evidence: Vec<Evidence>,
    pub copied: Vec<usize>,
}

/// The header's cells, with the first cases to judge its columns by.
pub(super) struct Survey<'a> {
    pub names: &'a Names<'a>,
    pub header: &'a Fields,
    pub excerpt: &'a Excerpt,
    pub first_cases: &'a Block,
    pub delimiter: u8,
}

impl Survey<'_> {
    pub fn columns(&self, options: &ScoreOptions) -> Result<Columns, Vec<Diagnostic>> {
        let network = self.names.network;
        let titles = (0..self.width()).map(|cell| self.header.text(cell).trim().to_owned()).collect_vec();
        let targets: FxHashSet<VarId> = options.targets.iter().copied().collect();
        let mut columns =
            Columns { delimiter: self.delimiter, titles, evidence: Vec::new(), copied: Vec::new() };
        let (mut errors, mut unknown) = (Vec::new(), Vec::new());
        let (mut cell_of, mut readers) = (FxHashMap::default(), FxHashMap::default());
        for (cell, title) in columns.titles.iter().enumerate() {
            if options.keep.iter().any(|kept| caseless(kept) == caseless(title)) {
                columns.copied.push(cell);
                continue;
            }
            match self.names.find(&self.header.text(cell))[..] {
                [] => {
                    columns.copied.push(cell);
                    unknown.push(cell);
                }
                [variable] => match cell_of.insert(variable, cell) {
                    Some(first) => errors.push(self.repeated(variable, first, cell)),
                    None if targets.contains(&variable) => columns.copied.push(cell),
                    None => {
                        let domain = &network[variable].domain;
                        let new_reader = || Arc::new(StateReader::new(Arc::clone(domain)));
                        let states =
                            Arc::clone(readers.entry(Arc::as_ptr(domain)).or_insert_with(new_reader));
                        columns.evidence.push(Evidence { cell, variable, states });
                    }
                },
                ref several => errors.push(self.ambiguous(cell, title, several)),
            }
        }
        errors.extend(
            self.misspellings(&unknown, &columns.titles, |variable| !cell_of.contains_key(&variable)),
        );
        errors.extend(columns.copied.iter().find_map(|&cell| self.excerpt.undecoded(self.header, cell)));
        errors.extend(options.keep.iter().filter_map(|kept| self.absent(kept, &columns.titles)));
        if errors.is_empty() && cell_of.is_empty() {
            errors.push(self.no_header(network));
        }
        errors.sort_by_key(Diagnostic::span);
        if errors.is_empty() { Ok(columns) } else { Err(errors) }
    }

    /// The number of columns, without the empty ones that a delimiter at the end of each line makes.
    fn width(&self) -> usize {
        let last_filled =
            |fields: &Fields| (0..fields.count()).rfind(|&cell| !fields.is_blank(cell)).unwrap_or(0);
        let mut last = last_filled(self.header);
        if last + 1 < self.header.count() {
            self.each_first_case(|fields| last = last.max(last_filled(fields)));
        }
        self.header.count().min(last + 1)
    }

    fn each_first_case(&self, mut visit: impl FnMut(&Fields)) {
        let mut fields = Fields::new(self.delimiter);
        for case in self.first_cases.records() {
            if fields.split(case.bytes).is_ok() {
                visit(&fields);
            }
        }
    }

    /// A column is evidently a misspelt variable if its name is close to one that has no column,
    /// and either very close or over cells that are that variable's states.
    fn misspellings(
        &self,
        unknown: &[usize],
        titles: &[String],
        is_free: impl Fn(VarId) -> bool,
    ) -> Vec<Diagnostic> {
        let network = self.names.network;
        if unknown.is_empty() {
            return Vec::new();
        }
        let letters = |name: &str| caseless(name).replace(|c: char| !c.is_alphanumeric(), "");
        let free =
            network.ids().filter(|&id| is_free(id)).map(|id| (id, letters(&network[id].name))).collect_vec();
        let misspelling = |&cell: &usize| {
            let typed = Some(letters(&titles[cell])).filter(|typed| !typed.is_empty())?;
            let near = free.iter().filter(|(_, name)| nearest(&typed, [name.as_str()]).is_some());
            let mut closest = near.k_smallest_by_key(3, |(_, name)| strsim::osa_distance(&typed, name));
            let is_no_coincidence = |name: &str| {
                strsim::osa_distance(&typed, name)
                    <= usize::from(typed.chars().count() >= SHORTEST_TELLING_NAME)
            };
            let (meant, _) =
                closest.find(|(id, name)| is_no_coincidence(name) || self.holds_states(cell, *id))?;
            let (title, name) = (&titles[cell], &network[*meant].name);
            Some(
                Diagnostic::error(
                    "misspelt-column",
                    format!("the column `{title}` looks like the variable `{name}`"),
                )
                .label(self.excerpt.cell(cell), "no variable has this name")
                .hint(format!("rename it `{name}`, or pass `--keep` with its name if it is not evidence")),
            )
        };
        unknown.iter().take(MOST_COMPARISONS.div_ceil(free.len().max(1))).filter_map(misspelling).collect()
    }

    fn holds_states(&self, cell: usize, variable: VarId) -> bool {
        let reader = StateReader::new(Arc::clone(&self.names.network[variable].domain));
        let (mut states, mut others) = (0, 0);
        self.each_first_case(|fields| match reader.interpret(&fields.text(cell)) {
            Ok(UNOBSERVED) => {}
            Ok(_) => states += 1,
            Err(_) => others += 1,
        });
        states >= others
    }

    fn repeated(&self, variable: VarId, first: usize, second: usize) -> Diagnostic {
        let name = &self.names.network[variable].name;
        Diagnostic::error("duplicate-column", format!("two columns are named after `{name}`"))
            .label(self.excerpt.cell(second), "the second")
            .label(self.excerpt.cell(first), "the first")
            .hint("rename or remove one of them")
    }

    fn ambiguous(&self, cell: usize, title: &str, variables: &[VarId]) -> Diagnostic {
        let names = listed(variables.iter().map(|&id| &self.names.network[id].name), "or");
        Diagnostic::error("ambiguous-column", format!("the column `{title}` could be {names}"))
            .label(self.excerpt.cell(cell), "")
            .hint("spell it with the variable's own letter case")
    }

    fn absent(&self, kept: &str, titles: &[String]) -> Option<Diagnostic> {
        titles.iter().all(|title| caseless(title) != caseless(kept)).then(|| {
            Diagnostic::error(
                "unknown-column",
                format!("`--keep` names `{kept}`, but there is no such column"),
            )
            .label(self.excerpt.whole(), "the header")
        })
    }

    fn no_header(&self, network: &Network) -> Diagnostic {
        let variables = listed(network.variables().iter().map(|variable| &variable.name), "and");
        let error = Diagnostic::error("no-header", "no column is named after a variable of the model");
        if self.excerpt.is_binary() {
            return error
                .note("the file is not text, or is UTF-16 with no byte order mark")
                .hint("save it from the spreadsheet as `CSV UTF-8`");
        }
        error
            .label(self.excerpt.whole(), "taken as the header")
            .note(format!("the variables are {variables}"))
            .hint("if the file has no header, name its columns with `--columns A,B,C`")
            .hint("if its cells are not separated by `,`, `;`, `|` or tabs, pass `--delimiter`")
    }
}
