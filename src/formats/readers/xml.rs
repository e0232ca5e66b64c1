//! What the two XML formats share: the document, and names and numbers with their places in it.

use std::borrow::Cow;
use std::ops::Range;

use roxmltree::{Document, Error, Node, ParsingOptions};

use super::scanner::{Dialect, Scanner, malformed};
use super::{Found, Read, too_many, xdsl, xmlbif};
use crate::diagnostic::{FileId, Span};
use crate::formats::draft::{Name, Numbers};

static CONTENT: Dialect = Dialect::new(b",", &[("<!--", "-->")]);

/// The whole document is held as a tree, which takes far more memory than its text.
const MOST_TAGS: usize = 1 << 25;

pub fn read<'a>(text: &'a str, file: FileId, found: &mut Found<'a>) -> Read<()> {
    // No tool declares entities, and a few of them can stand for gigabytes.
    if let Some(at) = memchr::memmem::find(text.as_bytes(), b"<!ENTITY") {
        let error =
            malformed("XML entity declarations are not read", Span::new(file, at..at + "<!ENTITY".len()));
        return Err(error.hint("write each entity's text where it is used").into());
    }
    if text.len() > MOST_TAGS
        && let Some(at) = memchr::memchr_iter(b'<', text.as_bytes()).nth(MOST_TAGS)
    {
        return Err(too_many(MOST_TAGS, "XML tag", Span::new(file, at..at + 1)));
    }
    let mended = mend(text);
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document = Document::parse_with_options(&mended, options).map_err(|error| {
        let (full, place) = (error.to_string(), format!(" at {}", error.pos()));
        let at = offset_of(&error, text);
        let span = Span::new(file, at..text.ceil_char_boundary(at + 1));
        let cause: String = full.replace(&place, "").chars().filter(|c| !c.is_control()).take(200).collect();
        malformed(format!("this is not well-formed XML: {cause}"), span)
    })?;
    let root = Element { node: document.root_element(), source: text, file };
    if root.is("smile") {
        xdsl::read(root, found)
    } else if root.is("BIF") || root.is("NETWORK") {
        xmlbif::read(root, found)
    } else {
        let message = format!("expected XMLBIF's `<BIF>` or XDSL's `<smile>`, but found `<{}>`", root.tag());
        Err(malformed(message, root.span()))
    }
}

/// Blanks what is not XML but tools write: JavaBayes's `<?XML VERSION ?>`, and aGrUM's `<!- comment ->`.
/// Every byte keeps its place.
fn mend(text: &str) -> Cow<'_, str> {
    let mut mended = Cow::Borrowed(text);
    let opening = text.trim_start().get(.."<?xml ".len()).unwrap_or_default();
    if opening.eq_ignore_ascii_case("<?xml ") && !text.starts_with("<?xml version") {
        let end = text.find("?>").map_or(0, |at| at + 2);
        mended.to_mut().replace_range(..end, &" ".repeat(end));
    }
    for start in memchr::memmem::find_iter(text.as_bytes(), b"<!- ") {
        let comment = text[start + 1..].split(['<', '>', '\n']).next().unwrap_or_default();
        let end = start + comment.len() + 2;
        if text.get(start..end).is_some_and(|comment| comment.ends_with("->") && !comment.ends_with("-->")) {
            mended.to_mut().replace_range(start..end, &" ".repeat(end - start));
        }
    }
    mended
}

fn offset_of(error: &Error, text: &str) -> usize {
    if matches!(error, Error::UnexpectedEndOfStream | Error::UnclosedRootNode) {
        return text.floor_char_boundary(text.trim_end().len().saturating_sub(1));
    }
    let position = error.pos();
    let line: usize = text.split_inclusive('\n').take(position.row as usize - 1).map(str::len).sum();
    line + text[line..].chars().take(position.col as usize - 1).map(char::len_utf8).sum::<usize>()
}

/// An element of the document. Tags and attributes match in any letter case and namespace.
#[derive(Clone, Copy)]
pub struct Element<'d, 'a> {
    node: Node<'d, 'd>,
    source: &'a str,
    file: FileId,
}

impl<'d, 'a> Element<'d, 'a> {
    pub fn tag(self) -> &'d str {
        self.node.tag_name().name()
    }

    pub fn is(self, tag: &str) -> bool {
        self.tag().eq_ignore_ascii_case(tag)
    }

    /// The place of its opening `<tag`.
    pub fn span(self) -> Span {
        let start = self.node.range().start;
        let length = self.source[start..].find([' ', '>', '/', '\t', '\n', '\r']).unwrap_or(1);
        Span::new(self.file, start..start + length)
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.node.children().filter(Node::is_element).map(move |node| Self { node, ..self })
    }

    pub fn descendants(self) -> impl Iterator<Item = Self> {
        self.node.descendants().filter(Node::is_element).map(move |node| Self { node, ..self })
    }

    /// Its children with this tag.
    pub fn all(self, tag: &str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.is(tag))
    }

    /// Its child with this tag, of which there may not be two.
    pub fn optional(self, tag: &str) -> Read<Option<Self>> {
        let mut matches = self.all(tag);
        match (matches.next(), matches.next()) {
            (_, Some(second)) => {
                Err(malformed(format!("this `<{}>` already has a `<{tag}>`", self.tag()), second.span()))
            }
            (only, None) => Ok(only),
        }
    }

    /// Its one child with this tag.
    pub fn required(self, tag: &str) -> Read<Self> {
        self.optional(tag)?
            .ok_or_else(|| malformed(format!("this `<{}>` has no `<{tag}>`", self.tag()), self.span()))
    }

    pub fn attribute(self, key: &str) -> Option<Name<'a>> {
        let attribute =
            self.node.attributes().find(|attribute| attribute.name().eq_ignore_ascii_case(key))?;
        let whole = attribute.range();
        let start = whole.start + self.source[whole.clone()].find(['"', '\''])? + 1;
        Some(self.name(attribute.value(), start..whole.end - 1))
    }

    /// Its text, without the blanks around it.
    pub fn text(self) -> Name<'a> {
        self.name(&self.decoded(), self.content())
    }

    /// The words of its text.
    pub fn words(self) -> Vec<Name<'a>> {
        let whole = self.text();
        match whole.text {
            Cow::Borrowed(text) => {
                let place = |word: &str| word.as_ptr().addr() - self.source.as_ptr().addr();
                text.split_whitespace()
                    .map(|word| self.name(word, place(word)..place(word) + word.len()))
                    .collect()
            }
            Cow::Owned(text) => text
                .split_whitespace()
                .map(|word| Name { text: word.to_owned().into(), span: whole.span })
                .collect(),
        }
    }

    /// The numbers that are its text.
    pub fn numbers(self) -> Read<Numbers> {
        let scan = |text: &str, start: usize| {
            let (mut scanner, mut numbers) =
                (Scanner::new(text, self.file, &CONTENT), Numbers::new(self.span()));
            scanner.at = start;
            scanner.numbers(&mut numbers, usize::MAX);
            if scanner.peek().is_none() { Ok(numbers) } else { Err(scanner.unexpected("a number")) }
        };
        // The source shows where each number is, but only the decoded text has CDATA and `&#10;` undone.
        let content = self.content();
        scan(&self.source[..content.end], content.start).or_else(|error| {
            let has_only_text = self.children().next().is_none();
            let mut numbers = scan(&self.decoded(), 0).ok().filter(|_| has_only_text).ok_or(error)?;
            numbers.places.fill(content.start as u32..content.end as u32);
            Ok(numbers)
        })
    }

    fn decoded(self) -> Cow<'d, str> {
        let mut parts = self.node.children().filter(Node::is_text).filter_map(|child| child.text());
        let first = Cow::Borrowed(parts.next().unwrap_or_default());
        parts.fold(first, |text, part| text + part)
    }

    /// The bytes between its tags.
    fn content(self) -> Range<usize> {
        let whole = self.node.range();
        let Some(first) = self.node.first_child() else { return whole.start..whole.start };
        first.range().start..self.source[..whole.end].rfind('<').unwrap_or(whole.end)
    }

    /// `decoded` as a name, borrowed from the source if the `bytes` spell it as it is.
    fn name(self, decoded: &str, bytes: Range<usize>) -> Name<'a> {
        let padded = &self.source[bytes.clone()];
        let (raw, start) = (padded.trim(), bytes.end - padded.trim_start().len());
        let text = if raw == decoded.trim() { raw.into() } else { decoded.trim().to_owned().into() };
        Name { text, span: Span::new(self.file, start..start + raw.len()) }
    }
}
