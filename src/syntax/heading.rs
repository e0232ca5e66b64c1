//! The fast path for a whole declaration: `var`, a name, states, and decimals or [plain rows](super::plain).
//!
//! It gives the grammar's own tree, for a subset of what the grammar takes.

use super::ast::{Definition, Distribution, Expr, ExprKind, Item, ItemKind, Rows, Var};
use super::plain::{self, Lists};
use super::scanner::Scanner;
use crate::diagnostic::{FileId, Span};

/// The declaration whose `var` is at byte `start`, if it is plain and its line holds no more.
pub(super) fn scan(text: &str, file: FileId, start: usize, lists: &mut Lists) -> Option<Item> {
    let mut heading = Heading { scanner: Scanner { text, at: start }, file };
    heading.keyword(b"var")?;
    let name = heading.name()?;
    heading.scanner.expect(b':')?;
    heading.scanner.skip_spaces();
    let states = heading.states()?;
    heading.scanner.expect(b' ')?;
    let definition = if heading.scanner.take(b'~') { heading.prior()? } else { heading.table(lists)? };
    let (span, var) = (Span::new(file, start..heading.scanner.at), Var { name, states, definition });
    ends_line(heading.scanner).then(|| Item { kind: ItemKind::Var(var.into()), span })
}

/// Whether a line ends here, and the next does not carry it on, as `given` or a sign would.
fn ends_line(mut scanner: Scanner) -> bool {
    let is_break = matches!(scanner.rest(), [] | [b'\n' | b'\r', ..]);
    scanner.skip_between_lines();
    is_break && matches!(scanner.rest(), [] | [b'a'..=b'f' | b'h'..=b'z', ..])
}

struct Heading<'a> {
    scanner: Scanner<'a>,
    file: FileId,
}

impl Heading<'_> {
    fn keyword(&mut self, word: &[u8]) -> Option<()> {
        word.iter().chain(b" ").try_for_each(|&byte| self.scanner.expect(byte))
    }

    fn node(&self, kind: ExprKind, start: usize) -> Expr {
        Expr { kind, span: Span::new(self.file, start..self.scanner.at) }
    }

    fn prior(&mut self) -> Option<Definition> {
        self.scanner.skip_spaces();
        let start = self.scanner.at;
        let value = if self.scanner.take(b'[') {
            let numbers = self.commas(Self::number)?;
            self.scanner.expect(b']').map(|()| self.node(ExprKind::List(numbers), start))?
        } else if self.scanner.peek().is_ascii_digit() {
            self.number()?
        } else {
            self.state()?
        };
        Some(Definition::Prior(Distribution { is_weights: false, span: value.span, value }))
    }

    fn table(&mut self, lists: &mut Lists) -> Option<Definition> {
        self.keyword(b"given")?;
        let parents = self.commas(Self::name)?;
        self.scanner.skip_spaces();
        let brace = self.scanner.at;
        self.scanner.expect(b'{')?;
        let rows = plain::scan(self.scanner.text, self.file, brace, lists)?;
        self.scanner.at = rows.span.end as usize;
        Some(Definition::Table(parents, Rows::Plain(rows.into())))
    }

    fn number(&mut self) -> Option<Expr> {
        let start = self.scanner.at;
        self.scanner.number().map(|_| self.node(ExprKind::Number, start))
    }

    fn state(&mut self) -> Option<Expr> {
        let start = self.scanner.at;
        let kind = match self.scanner.word()? {
            b"_" => return None,
            b"true" => ExprKind::Truth(true),
            b"false" => ExprKind::Truth(false),
            [b'0'..=b'9', ..] => ExprKind::Number,
            _ => ExprKind::Name,
        };
        Some(self.node(kind, start))
    }

    fn name(&mut self) -> Option<Expr> {
        self.state().filter(|state| matches!(state.kind, ExprKind::Name))
    }

    /// A type's name, a range or a set.
    fn states(&mut self) -> Option<Expr> {
        let start = self.scanner.at;
        let kind = if self.scanner.take(b'{') {
            let states = self.commas(Self::state)?;
            self.scanner.expect(b'}').map(|()| ExprKind::Set(states))?
        } else {
            let first = self.state()?;
            if !self.scanner.take_dots() {
                return Some(first);
            }
            ExprKind::Range(first.into(), self.state()?.into())
        };
        Some(self.node(kind, start))
    }

    fn commas(&mut self, item: impl Fn(&mut Self) -> Option<Expr>) -> Option<Vec<Expr>> {
        let mut items = Vec::with_capacity(2);
        loop {
            items.push(item(self)?);
            if !self.scanner.take(b',') {
                return Some(items);
            }
            self.scanner.skip_lines();
        }
    }
}
