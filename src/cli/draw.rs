//! `bbnc draw`.

use std::path::PathBuf;

use super::app::{App, Outcome};

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  bbnc draw model.bbn -o model.svg --given 'JohnCalls = true'")]
pub(super) struct Arguments {
    /// The model
    model: PathBuf,
    /// An .svg, .html or .dot file
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Evidence, as it is written right of a query's bar
    #[arg(long, value_name = "EVIDENCE")]
    given: Vec<String>,
    /// Draw only the neighbourhood of this variable
    #[arg(long, value_name = "VAR")]
    around: Option<String>,
}

pub(super) fn run(app: &mut App, arguments: &Arguments) -> Outcome {
    app.load_declarations(&arguments.model)?;
    let _findings = app.given(&arguments.given)?;
    let _centre = arguments.around.as_deref().map(|name| app.variable(name)).transpose()?;
    app.write(&arguments.output, todo!())
}
