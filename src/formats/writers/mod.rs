//! A network to the text of a file, with an account of what the format could not hold.

mod bbn;
mod bif;
mod names;
mod net;
mod uai;
mod xdsl;
mod xmlbif;

use std::borrow::Cow;

use super::{Format, Written};
use crate::diagnostic::Diagnostic;
use crate::diagnostic::words::{counted, grouped, listed, number};
use crate::network::{Definition, Layout, Network, VarId};

/// A gate that a format could only hold with its states reversed is written as a table up to this size.
const SMALL_TABLE_ENTRIES: f64 = 1024.0;
/// The most numbers that one function, gate or table with wildcards is expanded to.
const MOST_EXPANDED_ENTRIES: usize = 1 << 21;
/// The same for a whole network.
const MOST_EXPANDED_IN_ALL: usize = 1 << 25;

/// Writes a network, or says why this format cannot hold it.
pub fn write(network: &Network, format: Format) -> Result<Written, Diagnostic> {
    let mut out = Output {
        network,
        format,
        text: String::new(),
        warnings: Vec::new(),
        expanded: Vec::new(),
        entries: 0,
    };
    let writer = match format {
        Format::Bbn => bbn::write,
        Format::Dne | Format::Dsc => {
            let error =
                Diagnostic::error("cannot-write", format!("{} can be read, but not written", format.title()));
            return Err(error.hint(
                "write `.net`, which Netica and GeNIe open, or `.bbn`, `.bif`, `.xml`, `.xdsl` or `.uai`",
            ));
        }
        _ if network.is_empty() => {
            return Err(Diagnostic::error("cannot-write", "the model has no variables"));
        }
        Format::Bif => bif::write,
        Format::XmlBif => xmlbif::write,
        Format::Net => net::write,
        Format::Xdsl => xdsl::write,
        Format::Uai => uai::write,
    };
    writer(&mut out).map_err(|error| *error)?;
    let expanded = std::mem::take(&mut out.expanded);
    out.leave_behind("functions and gates were written as full tables", &expanded);
    Ok(Written { text: out.text, warnings: out.warnings })
}

type Outcome<T = ()> = Result<T, Box<Diagnostic>>;

/// A file that is being written.
struct Output<'n> {
    network: &'n Network,
    format: Format,
    text: String,
    warnings: Vec<Diagnostic>,
    /// The functions and gates that became tables.
    expanded: Vec<VarId>,
    /// The numbers that expanding has made so far.
    entries: usize,
}

impl<'n> Output<'n> {
    /// Appends each piece of text.
    fn push(&mut self, pieces: &[&str]) {
        pieces.iter().for_each(|piece| self.text.push_str(piece));
    }

    /// Appends numbers, each in the fewest digits that read back as the same f64.
    fn push_numbers(&mut self, numbers: &[f64], separator: &str) {
        let mut buffer = zmij::Buffer::new();
        for (at, &number) in numbers.iter().enumerate() {
            self.push(&[if at == 0 { "" } else { separator }, buffer.format_finite(number.abs())]);
        }
    }

    /// The size of a variable's full table.
    fn entries_of(&self, id: VarId) -> f64 {
        self.network.combinations(&self.network[id].parents) * self.network.size(id) as f64
    }

    /// A variable's full table, the last parent fastest, unless it would be too large.
    fn table(&mut self, id: VarId) -> Outcome<Cow<'n, [f64]>> {
        let variable = &self.network[id];
        match &variable.definition {
            Definition::Table(table) if matches!(table.layout, Layout::Dense) => {
                return Ok((&table.values).into());
            }
            Definition::Table(_) => {}
            Definition::Function(_) | Definition::Gate(_) => self.expanded.push(id),
        }
        let entries = self.entries_of(id);
        self.entries = self.entries.saturating_add(entries as usize);
        let limit = match self.entries {
            _ if entries > MOST_EXPANDED_ENTRIES as f64 => {
                format!("{} for one table", grouped(MOST_EXPANDED_ENTRIES as u128))
            }
            ..=MOST_EXPANDED_IN_ALL => return Ok(self.network.expand(id).into()),
            _ => format!("{} for all such tables together", grouped(MOST_EXPANDED_IN_ALL as u128)),
        };
        let size = match entries {
            ..1e15 => grouped(entries as u128),
            f64::INFINITY => "over 1e308".into(),
            _ => number(entries),
        };
        let message =
            format!("in {}, `{}` would be a table of {size} numbers", self.format.title(), variable.name);
        Err(Diagnostic::error("table-too-large", message)
            .label(variable.span, format!("it has {}", counted(variable.parents.len(), "parent")))
            .note(format!("the limit is {limit}"))
            .hint("split it into several variables with fewer parents; `.bbn` holds it as it is, and `.xdsl` most gates")
            .into())
    }

    /// Says once what became of some variables, if there are any.
    fn leave_behind(&mut self, what: &str, variables: &[VarId]) {
        if !variables.is_empty() {
            let names = listed(variables.iter().map(|&id| &self.network[id].name), "and");
            self.warnings.push(Diagnostic::warning("left-behind", format!("{what}: {names}")));
        }
    }

    /// For a format with no place for descriptions.
    fn leave_descriptions(&mut self) {
        let described: Vec<VarId> =
            self.network.ids().filter(|&id| self.network[id].description.is_some()).collect();
        self.leave_behind(&format!("{} has no place for descriptions", self.format.title()), &described);
    }
}

/// Text with no control characters but line feeds, and none that XML forbids.
fn printable(text: &str) -> String {
    text.replace(|character| character != '\n' && !names::is_printable(character), " ")
}
