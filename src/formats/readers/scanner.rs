//! The words, strings, numbers and comments that the text formats are made of.
//!
//! Nothing here recurses, so no depth of nesting can overflow the stack.

use std::borrow::Cow;
use std::ops::Range;

use super::Read;
use crate::diagnostic::{Diagnostic, FileId, Span};
use crate::formats::draft::{Name, Numbers};

/// What a byte is to a format.
#[derive(Clone, Copy, PartialEq)]
enum Class {
    Word,
    Blank,
    Mark,
    /// The first byte of a comment's opening, which is part of a word where the rest does not follow.
    Opening,
}

/// How one format divides its text.
pub struct Dialect {
    classes: [Class; 256],
    /// Each kind of comment's opening and closing; an empty closing is the end of the line.
    comments: &'static [(&'static str, &'static str)],
    has_escapes: bool,
}

/// The comments of C.
pub const SLASHES: &[(&str, &str)] = &[("//", ""), ("/*", "*/")];

impl Dialect {
    /// `marks` are the bytes that end a word, besides blanks and quotes.
    pub const fn new(marks: &[u8], comments: &'static [(&'static str, &'static str)]) -> Self {
        let mut classes = [Class::Word; 256];
        let mut at = 0;
        while at <= b' ' as usize {
            classes[at] = Class::Blank;
            at += 1;
        }
        classes[b'"' as usize] = Class::Mark;
        at = 0;
        while at < marks.len() {
            classes[marks[at] as usize] = Class::Mark;
            at += 1;
        }
        at = 0;
        while at < comments.len() {
            classes[comments[at].0.as_bytes()[0] as usize] = Class::Opening;
            at += 1;
        }
        Self { classes, comments, has_escapes: false }
    }

    /// The same, with backslash escapes in strings.
    pub const fn with_escapes(self) -> Self {
        Self { has_escapes: true, ..self }
    }
}

/// A position in a text. A copy of it is a place to come back to.
#[derive(Clone, Copy)]
pub struct Scanner<'a> {
    /// The whole text.
    pub text: &'a str,
    /// The next byte to read.
    pub at: usize,
    file: FileId,
    dialect: &'static Dialect,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, file: FileId, dialect: &'static Dialect) -> Self {
        Self { text, at: 0, file, dialect }
    }

    pub fn span(&self, bytes: Range<usize>) -> Span {
        Span::new(self.file, bytes)
    }

    /// Some of the text, as a name.
    pub fn slice(&self, span: Span) -> Name<'a> {
        Name { text: self.text[span.range()].into(), span }
    }

    /// Moves past blanks and comments, and gives the next byte.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            let byte = *self.text.as_bytes().get(self.at)?;
            match self.dialect.classes[usize::from(byte)] {
                Class::Blank => self.at += 1,
                Class::Opening => match self.comment_end(self.at) {
                    Some(end) => self.at = end,
                    None => return Some(byte),
                },
                Class::Word | Class::Mark => return Some(byte),
            }
        }
    }

    /// The end of the comment that opens at `at`, if one does.
    #[inline(never)]
    fn comment_end(&self, at: usize) -> Option<usize> {
        let rest = &self.text[at..];
        let (opening, closing) =
            self.dialect.comments.iter().find(|(opening, _)| rest.starts_with(opening))?;
        let body = &rest[opening.len()..];
        let length = match *closing {
            "" => memchr::memchr2(b'\n', b'\r', body.as_bytes()),
            _ => body.find(closing).map(|length| length + closing.len()),
        };
        Some(at + opening.len() + length.unwrap_or(body.len()))
    }

    /// Takes `mark` if it comes next.
    #[inline]
    pub fn eat(&mut self, mark: u8) -> bool {
        let found = self.peek() == Some(mark);
        self.at += usize::from(found);
        found
    }

    pub fn expect(&mut self, mark: u8) -> Read<()> {
        if self.eat(mark) { Ok(()) } else { Err(self.unexpected(&format!("`{}`", char::from(mark)))) }
    }

    #[inline]
    fn word_ends_at(&self, at: usize) -> bool {
        self.text.as_bytes().get(at).is_none_or(|&byte| match self.dialect.classes[usize::from(byte)] {
            Class::Word => false,
            Class::Blank | Class::Mark => true,
            Class::Opening => self.comment_end(at).is_some(),
        })
    }

    /// Takes a word without quotes, if one comes next.
    #[inline]
    pub fn word(&mut self) -> Option<Span> {
        self.peek()?;
        let start = self.at;
        while !self.word_ends_at(self.at) {
            self.at += 1;
        }
        (self.at > start).then(|| self.span(start..self.at))
    }

    /// Takes this word, in any letter case, if it comes next.
    pub fn keyword(&mut self, keyword: &str) -> Option<Span> {
        self.peek()?;
        let bytes = self.at..self.at + keyword.len();
        if !self.text.get(bytes.clone())?.eq_ignore_ascii_case(keyword) || !self.word_ends_at(bytes.end) {
            return None;
        }
        self.at = bytes.end;
        Some(self.span(bytes))
    }

    /// Takes a word or a string, if one comes next, and gives the place of what is inside any quotes.
    #[inline]
    pub fn token(&mut self) -> Read<Option<Span>> {
        if self.peek() == Some(b'"') { self.string().map(Some) } else { Ok(self.word()) }
    }

    fn string(&mut self) -> Read<Span> {
        let start = self.at + 1;
        let mut bytes = self.text.bytes().enumerate().skip(start);
        while let Some((at, byte)) = bytes.next() {
            if byte == b'"' {
                self.at = at + 1;
                return Ok(self.span(start..at));
            } else if byte == b'\\' && self.dialect.has_escapes {
                bytes.next();
            }
        }
        Err(malformed("this quote is never closed", self.span(start - 1..start)))
    }

    /// Takes a word or a string, which must come next. `what` says what it is for.
    pub fn name(&mut self, what: &str) -> Read<Name<'a>> {
        let is_quoted = self.peek() == Some(b'"');
        let span = self.token()?.ok_or_else(|| self.unexpected(what))?;
        let text = &self.text[span.range()];
        Ok(Name {
            text: if is_quoted && self.dialect.has_escapes { unescape(text) } else { text.into() },
            span,
        })
    }

    /// Takes a variable's name. Tools that ground relational models write `Likes(ann,bob)` without quotes.
    pub fn variable(&mut self) -> Read<Name<'a>> {
        let name = self.name("a variable's name")?;
        let rest = &self.text[self.at..];
        if self.at == name.span.end as usize
            && rest.starts_with('(')
            && let Some(length) = rest[1..].find(['(', ')', '\n', '\r', '{'])
            && rest[1 + length..].starts_with(')')
        {
            self.at += length + 2;
            return Ok(self.slice(self.span(name.span.start as usize..self.at)));
        }
        Ok(name)
    }

    /// Takes a whole number, which must come next.
    pub fn count(&mut self, what: &str) -> Read<(usize, Span)> {
        self.peek();
        let start = self.at;
        let digits = self.text.as_bytes()[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let end = start + digits;
        if digits == 0 || !(self.word_ends_at(end) || self.text[end..].starts_with(']')) {
            return Err(self.unexpected(what));
        }
        self.at = end;
        Ok((self.text[start..end].parse().unwrap_or(usize::MAX), self.span(start..end)))
    }

    /// Takes a number if one comes next, after any commas, and gives its first byte too.
    /// One that an f64 cannot hold is left, for [`Scanner::unexpected`] to explain.
    #[inline]
    pub fn number(&mut self) -> Option<(f64, usize)> {
        while self.peek()? == b',' {
            self.at += 1;
        }
        let start = self.at;
        let rest = &self.text.as_bytes()[start..];
        // Most of a large table is zeros.
        let zeros = match rest {
            [b'0', b'.', decimals @ ..] => 2 + decimals.iter().take_while(|&&digit| digit == b'0').count(),
            _ => 0,
        };
        if zeros > 0 && self.word_ends_at(start + zeros) {
            self.at += zeros;
            return Some((0.0, start));
        }
        let (value, length) = fast_float2::parse_partial::<f64, _>(rest).ok()?;
        if !self.word_ends_at(start + length)
            || (!value.is_normal() && is_out_of_range(value, &rest[..length]))
        {
            return None;
        }
        self.at += length;
        Some((value, start))
    }

    /// Takes as many numbers as come next, up to `most`.
    pub fn numbers(&mut self, numbers: &mut Numbers, most: usize) {
        for _ in 0..most {
            let Some((value, start)) = self.number() else { break };
            numbers.values.push(value);
            numbers.places.push(start as u32..self.at as u32);
        }
    }

    /// Takes numbers up to the end of a field, and gives the length of the runs between parentheses
    /// if they all agree. The parentheses say nothing else, and in real files do not always balance.
    pub fn nested_numbers(&mut self, field: Span) -> Read<(Numbers, Option<usize>)> {
        let mut numbers = Numbers::new(field);
        let (mut shortest, mut longest) = (usize::MAX, 0);
        loop {
            let before = numbers.values.len();
            self.numbers(&mut numbers, usize::MAX);
            let run = numbers.values.len() - before;
            if run > 0 {
                (shortest, longest) = (shortest.min(run), longest.max(run));
            }
            match self.peek() {
                Some(b'(' | b')') => self.at += 1,
                Some(b';' | b'}') => return Ok((numbers, (shortest == longest).then_some(longest))),
                _ => return Err(self.unexpected("a number or `;`")),
            }
        }
    }

    /// Takes the `;` after a field, which may be left out before a `}`.
    pub fn end_field(&mut self) -> Read<()> {
        if self.peek() == Some(b'}') { Ok(()) } else { self.expect(b';') }
    }

    /// Moves to the `;` or `}` that ends a field's value, or to just after the `}` of a value that is a block.
    pub fn skip_value(&mut self) -> Read<()> {
        let mut depth = 0_usize;
        loop {
            match self.peek() {
                None => return Err(self.unexpected(if depth > 0 { "`}`" } else { "`;`" })),
                Some(b';' | b'}') if depth == 0 => return Ok(()),
                Some(b'{') => depth += 1,
                Some(b'}') if depth == 1 => {
                    self.at += 1;
                    return Ok(());
                }
                Some(b'}') => depth -= 1,
                Some(_) if self.token()?.is_some() => continue,
                Some(_) => {}
            }
            self.at += 1;
        }
    }

    /// The error for finding what comes next in place of `expected`.
    #[cold]
    pub fn unexpected(mut self, expected: &str) -> Box<Diagnostic> {
        const MOST_SHOWN: usize = 40;
        if self.peek().is_none() {
            let last = self.text.trim_end().char_indices().next_back();
            let span = self.span(last.map_or(0..0, |(at, character)| at..at + character.len_utf8()));
            return malformed(format!("expected {expected}, but the file ends"), span);
        }
        let span = self.word().unwrap_or(self.span(self.at..self.at + 1));
        let found = &self.text[span.range()];
        let shown: String = found.chars().take(MOST_SHOWN).flat_map(visible).collect();
        if fast_float2::parse(found).is_ok_and(|value| is_out_of_range(value, found.as_bytes())) {
            return malformed(format!("`{shown}` is not a number that a table can hold"), span);
        }
        malformed(format!("expected {expected}, but found `{shown}`"), span)
    }
}

/// The error for text that breaks its format's own rules.
pub fn malformed(message: impl Into<String>, span: Span) -> Box<Diagnostic> {
    Diagnostic::error("malformed-file", message).label(span, "").into()
}

fn visible(character: char) -> Vec<char> {
    if character.is_control() { character.escape_default().collect() } else { vec![character] }
}

/// Whether `value` is not finite, or is zero only because `text` is too small for an f64.
fn is_out_of_range(value: f64, text: &[u8]) -> bool {
    let mut significand = text.iter().take_while(|byte| !byte.eq_ignore_ascii_case(&b'e'));
    !value.is_finite() || (value == 0.0 && significand.any(|digit| (b'1'..=b'9').contains(digit)))
}

/// Undoes `\"`, `\\`, `\n`, `\t` and a backslash that continues the line. Any other backslash is itself.
fn unescape(text: &str) -> Cow<'_, str> {
    if !text.contains('\\') {
        return text.into();
    }
    let (mut plain, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('\\') {
        plain.push_str(before);
        let (replacement, next) = match after.as_bytes().first() {
            Some(b'"' | b'\\') => after.split_at(1),
            Some(b'n') => ("\n", &after[1..]),
            Some(b't') => ("\t", &after[1..]),
            Some(b'\n' | b'\r') => ("", after.trim_start()),
            _ => ("\\", after),
        };
        plain.push_str(replacement);
        rest = next;
    }
    (plain + rest).into()
}
