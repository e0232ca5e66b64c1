//! Source files to a network and checked statements.

mod coverage;
mod cycle;
mod foreign;
mod gaps;
mod names;
mod row;
mod table;

use std::io;
use std::path::Path;
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, FileId, Source, Sources};
use crate::network::Network;
use crate::question::{Finding, Statement};

/// Where the files that `use` names come from: the disk, or an editor's buffers.
pub trait Loader {
    /// Reads and decodes a file. The source's `path` is the same however the file is reached.
    fn load(&self, path: &Path) -> io::Result<Source>;
}

/// A valid network, with the declarations that later entries can use and replace. Cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct Model {
    network: Arc<Network>,
}

impl Model {
    /// The network.
    pub fn network(&self) -> &Arc<Network> {
        &self.network
    }
}

/// What checking found.
#[derive(Debug)]
pub struct Checked {
    /// `None` if any diagnostic is an error.
    pub model: Option<Model>,
    /// In order, with loops unrolled; empty if any diagnostic is an error.
    pub statements: Vec<Statement>,
    /// In file order.
    pub diagnostics: Vec<Diagnostic>,
}

/// Checks a model file, in the format that its path names, or else as `.bbn`.
pub fn model(_sources: &mut Sources, _file: FileId, _loader: &dyn Loader) -> Checked {
    todo!()
}

/// Checks a REPL entry or a `-q` argument on top of `base`. A question needs no `query`, and a
/// declaration replaces an earlier one of its name. With no declarations, the result shares `base`'s network.
pub fn entry(_sources: &mut Sources, _file: FileId, _loader: &dyn Loader, _base: &Model) -> Checked {
    todo!()
}

/// Checks a comma-separated list of evidence, as `--given` takes it.
pub fn evidence(_sources: &Sources, _file: FileId, _base: &Model) -> Result<Vec<Finding>, Vec<Diagnostic>> {
    todo!()
}
