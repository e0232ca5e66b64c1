//! Text to a typed syntax tree. Nothing here knows what a name refers to.
//!
//! This is the parser's facade: LALRPOP's types go no further.

pub mod ast;
pub(crate) mod decimals;
mod heading;
mod lexer;
mod mistake;
mod pieces;
mod plain;
mod scanner;
mod stray;
mod stream;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, clippy::pedantic, unused)]
    grammar,
    "/bbn.rs"
);

pub use lexer::{Lexer, Token, name, unquoted};
pub use mistake::decimal_comma;
pub use stray::{needs_quotes, reserved_word, too_deep};
pub use stream::MOST_NESTING;

use itertools::Itertools;

use crate::diagnostic::{Diagnostic, FileId, Source, Sources, Span};
use mistake::Mistakes;
use stream::Stream;

/// The tree of a text, and its syntax errors in order. Each error leaves a `Broken` node.
pub fn parse(sources: &Sources, file: FileId) -> (ast::File, Vec<Diagnostic>) {
    pieces::parse(&sources[file].text, file)
}

/// The tree of rows that were read as [`ast::PlainRows`], for finding what is wrong with them.
pub fn parse_rows(sources: &Sources, rows: &ast::PlainRows) -> ast::Block<ast::Row> {
    let Span { file, start, end } = rows.span;
    let stream = Stream::new(&sources[file].text[..end as usize], file).starting_at(start as usize);
    match grammar::TableParser::new().parse(file, &mut Mistakes::default(), stream) {
        Ok(block) => block,
        Err(_) => unreachable!("plain rows are rows"),
    }
}

/// A comma-separated list of evidence.
pub fn parse_evidence(sources: &Sources, file: FileId) -> Result<Vec<ast::Expr>, Vec<Diagnostic>> {
    let text = &sources[file].text;
    let mut stream = Stream::new(text, file);
    match grammar::EvidenceParser::new().parse(file, &mut Mistakes::default(), &mut stream) {
        Ok(evidence) if stream.diagnostics.is_empty() => Ok(evidence),
        Ok(_) => Err(stream.diagnostics),
        Err(error) => {
            let mut mistakes = Mistakes::default();
            mistakes.add_last(text, error);
            Err(mistake::diagnostics(text, file, &mistakes))
        }
    }
}

fn parse_stream(mut stream: Stream) -> (ast::File, Vec<Diagnostic>) {
    let (items, mistakes) = lines(&mut stream);
    let mut diagnostics = mistake::diagnostics(stream.text, stream.file, &mistakes);
    diagnostics.append(&mut stream.diagnostics);
    diagnostics.sort_by_key(Diagnostic::span);
    (ast::File { items }, diagnostics)
}

fn lines(stream: &mut Stream) -> (Vec<ast::Line<ast::Item>>, Mistakes) {
    let (text, file) = (stream.text, stream.file);
    let mut mistakes = Mistakes::default();
    let items = match grammar::FileParser::new().parse(file, &mut mistakes, &mut *stream) {
        Ok(parsed) => {
            let scanned = std::mem::take(&mut stream.plain_declarations).into_iter().map(ast::Line::One);
            let start = |line: &ast::Line<ast::Item>| line.span(|item| item.span).start;
            scanned.merge_by(parsed, |scanned, parsed| start(scanned) < start(parsed)).collect()
        }
        Err(error) => {
            mistakes.add_last(text, error);
            vec![ast::Line::Broken(Span::new(file, 0..text.len()), Vec::new())]
        }
    };
    (items, mistakes)
}

/// Whether a REPL entry is only the start of something, and more lines should be read.
pub fn is_unfinished(entry: &str) -> bool {
    let file = Sources::default().add(Source { name: String::new(), path: None, text: String::new() });
    let mut stream = Stream::new(entry, file).with_plain_rows();
    let (_, mistakes) = lines(&mut stream);
    stream.ends_inside_brackets || mistakes.could_go_on(entry)
}
