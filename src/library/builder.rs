//! A network from a program's own data.
//!
//! The builder writes the `.bbn` text that it stands for and checks that, so a built model obeys
//! exactly the language's rules, and a mistake is shown on the line that it amounts to.

use std::fmt::{Display, Write};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Error, Model};
use crate::diagnostic::Diagnostic;
use crate::diagnostic::words::counted;
use crate::network::name::{spell_state, spell_variable};

/// Collects variables, in any order, for [`Builder::build`] to check.
///
/// ```
/// let model = bbnc::Builder::new()
///     .table("Rain", [true, false], &[], &[0.2, 0.8])
///     .table("Grass", ["wet", "dry"], &["Rain"], &[0.9, 0.1, 0.3, 0.7])
///     .noisy_or("Slip", [("Grass", "wet", 0.5)], 0.0)
///     .build()?;
/// let slipped = model.variable("Slip")?.is(true)?;
/// assert_eq!(model.prior().probability(&slipped)?.to_string(), "0.21");
/// # Ok::<(), bbnc::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Builder {
    declarations: Vec<Declaration>,
}

/// Names are as they are typed.
#[derive(Clone, Debug)]
struct Declaration {
    name: String,
    states: Vec<String>,
    definition: Definition,
}

#[derive(Clone, Debug)]
enum Definition {
    Table { parents: Vec<String>, values: Vec<f64> },
    NoisyOr { causes: Vec<(String, f64)> },
}

impl Builder {
    /// No variables yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a variable with a full table. `probabilities` has a row for each joint state of the
    /// parents, the last parent changing fastest, and in each row a number for each of the `states`.
    pub fn table(
        &mut self,
        name: &str,
        states: impl IntoIterator<Item = impl Display>,
        parents: &[&str],
        probabilities: &[f64],
    ) -> &mut Self {
        let parents = parents.iter().map(|parent| spell_variable(parent).into_owned()).collect();
        self.declare(name, states, Definition::Table { parents, values: probabilities.to_vec() })
    }

    /// Adds a true-or-false variable with independent causes, however many. A cause is a parent, the
    /// state in which it acts, and its chance of producing the effect; `leak` is the chance with no cause.
    pub fn noisy_or(
        &mut self,
        name: &str,
        causes: impl IntoIterator<Item = (impl AsRef<str>, impl Display, f64)>,
        leak: f64,
    ) -> &mut Self {
        let causes = causes.into_iter().map(|(parent, state, chance)| {
            (format!("{} = {}", spell_variable(parent.as_ref()), spell_state(&state.to_string())), chance)
        });
        self.declare(
            name,
            [true, false],
            Definition::NoisyOr { causes: causes.chain([("leak".into(), leak)]).collect() },
        )
    }

    fn declare(
        &mut self,
        name: &str,
        states: impl IntoIterator<Item = impl Display>,
        definition: Definition,
    ) -> &mut Self {
        let states = states.into_iter().map(|state| spell_state(&state.to_string()).into_owned()).collect();
        self.declarations.push(Declaration { name: spell_variable(name).into_owned(), states, definition });
        self
    }

    /// Checks the variables as a `.bbn` file's are checked.
    pub fn build(&self) -> Result<Model, Error> {
        let by_name: FxHashMap<&str, &[String]> =
            self.declarations.iter().map(|own| (&*own.name, &own.states[..])).collect();
        let mut text = String::new();
        for Declaration { name, states, definition } in &self.declarations {
            let _ = write!(text, "var {name}: {{{}}}", states.iter().format(", "));
            let _ = match definition {
                Definition::NoisyOr { causes } => {
                    let causes = causes.iter().format_with("", |(event, chance), put| {
                        put(&format_args!("    {event} => {chance:?}\n"))
                    });
                    writeln!(text, " ~ noisy_or {{\n{causes}}}")
                }
                Definition::Table { parents, values } if parents.is_empty() => {
                    writeln!(text, " ~ {values:?}")
                }
                Definition::Table { parents, values } => {
                    let rows =
                        rows(name, states.len(), parents, values, &by_name).map_err(Error::from_one)?;
                    writeln!(text, " given {} {{\n{rows}}}", parents.iter().format(", "))
                }
            };
        }
        Model::parse(&text)
    }
}

fn rows(
    name: &str,
    size: usize,
    parents: &[String],
    values: &[f64],
    by_name: &FxHashMap<&str, &[String]>,
) -> Result<String, Diagnostic> {
    let known: Option<Vec<&[String]>> =
        parents.iter().map(|parent| by_name.get(parent.as_str()).copied()).collect();
    // The checker will name the parent that is unknown, or the list of states that is empty.
    let Some(axes) = known.filter(|axes| size > 0 && axes.iter().all(|states| !states.is_empty())) else {
        return Ok("    _ => uniform\n".into());
    };
    let needed = axes.iter().fold(size, |product, states| product.saturating_mul(states.len()));
    if values.len() != needed {
        let message =
            format!("the table of `{name}` needs {}, but has {}", counted(needed, "number"), values.len());
        return Err(Diagnostic::error("table-size", message));
    }
    let mut text = String::new();
    for (labels, row) in axes.into_iter().multi_cartesian_product().zip(values.chunks_exact(size)) {
        let _ = writeln!(text, "    {} => {row:?}", labels.iter().format(", "));
    }
    Ok(text)
}
