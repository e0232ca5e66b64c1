//! Help while an entry is typed: more lines, colours and completion.

use std::borrow::Cow;
use std::sync::Arc;

use anstyle::{AnsiColor, Style};
use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::Hinter;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{Context, Helper};

use super::commands::{self, Argument, COMMANDS};
use super::is_command;
use crate::assist::{self, Class};
use crate::diagnostic::printable;
use crate::network::Network;
use crate::syntax;

/// Rustyline's helper, for the network as it is when the entry starts.
pub(super) struct Assistant {
    network: Arc<Network>,
    files: FilenameCompleter,
}

fn pair(text: String) -> Pair {
    let text = printable(&text).into_owned();
    Pair { display: text.clone(), replacement: text }
}

impl Assistant {
    pub fn new(network: Arc<Network>) -> Self {
        Self { network, files: FilenameCompleter::new() }
    }

    /// Completes the end of `typed` as if it followed `context`.
    fn complete_code(&self, context: &str, typed: &str, rest: &str) -> (usize, Vec<Pair>) {
        let found =
            assist::complete(&format!("{context}{typed}{rest}"), context.len() + typed.len(), &self.network);
        let wanted =
            found.candidates.into_iter().filter(|(_, class)| context.is_empty() || *class == Class::Variable);
        (found.replaces.start.saturating_sub(context.len()), wanted.map(|(text, _)| pair(text)).collect())
    }
}

impl Completer for Assistant {
    type Candidate = Pair;

    fn complete(&self, line: &str, cursor: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<Pair>)> {
        let (typed, rest) = line.split_at(cursor);
        if !is_command(typed) {
            return Ok(self.complete_code("", typed, rest));
        }
        let command = typed.trim_start();
        let Some((name, argument)) = command.split_once(' ') else {
            let names = COMMANDS.iter().map(|command| command.name).filter(|name| name.starts_with(command));
            return Ok((cursor - command.len(), names.map(|name| pair(name.into())).collect()));
        };
        Ok(match commands::find(name).map(|command| command.argument) {
            Ok(Argument::File) => self.files.complete_path(line, cursor)?,
            Ok(Argument::Variable | Argument::Variables) => {
                let (start, candidates) = self.complete_code("marginals(", argument, "");
                (cursor - argument.len() + start, candidates)
            }
            Ok(Argument::None) | Err(_) => (cursor, Vec::new()),
        })
    }
}

fn colour(class: Class) -> Style {
    match class {
        Class::Keyword => AnsiColor::Magenta.on_default(),
        Class::Function => AnsiColor::Blue.on_default().bold(),
        Class::Variable => Style::new().bold(),
        Class::State | Class::Text => AnsiColor::Green.on_default(),
        Class::Type => AnsiColor::Cyan.on_default(),
        Class::Constant | Class::Number => AnsiColor::Yellow.on_default(),
        Class::Comment => Style::new().dimmed(),
    }
}

impl Highlighter for Assistant {
    fn highlight<'l>(&self, line: &'l str, _cursor: usize) -> Cow<'l, str> {
        let classes = if is_command(line) {
            vec![(0..line.find(' ').unwrap_or(line.len()), Class::Keyword)]
        } else {
            assist::highlight(line, &self.network)
        };
        let (mut painted, mut end) = (String::new(), 0);
        for (range, class) in classes {
            let colour = colour(class);
            painted += &format!("{}{colour}{}{colour:#}", &line[end..range.start], &line[range.clone()]);
            end = range.end;
        }
        (painted + &line[end..]).into()
    }

    fn highlight_char(&self, _line: &str, _cursor: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor
    }
}

impl Validator for Assistant {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        let entry = context.input();
        // Two empty lines hand in what there is, to be told what it lacks.
        let goes_on = !is_command(entry) && !entry.ends_with("\n\n") && syntax::is_unfinished(entry);
        Ok(if goes_on { ValidationResult::Incomplete } else { ValidationResult::Valid(None) })
    }
}

impl Hinter for Assistant {
    type Hint = String;
}

impl Helper for Assistant {}
