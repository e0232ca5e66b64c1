//! Well-formed XML as a list of where its elements are. A tree would take several times the memory of the text.

use std::borrow::Cow;
use std::ops::Range;

use quick_xml::events::attributes::AttrError;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Error, Reader, XmlVersion, escape};

use super::scanner::malformed;
use super::{Read, too_many};
use crate::diagnostic::words::shortened;
use crate::diagnostic::{Diagnostic, FileId, Span};

const MOST_ELEMENTS: usize = 1 << 25;

const BARE_AMPERSAND: &str = "this `&` starts no known entity; the sign itself is written `&amp;`";
const BARE_LESS_THAN: &str = "a `<` starts no tag here; the sign itself is written `&lt;`";

/// The place of an element.
pub struct Outline {
    /// Its `<`.
    pub start: u32,
    /// The bytes between its tags.
    pub content: Range<u32>,
    /// The position in the list of the first element that comes after it and is not inside it.
    pub after: u32,
}

/// Every element, in the order of their opening tags. The first is the root, and holds the others.
pub fn outlines(text: &str, file: FileId) -> Read<Vec<Outline>> {
    let ill_formed = |at: usize, cause: &str| -> Box<Diagnostic> {
        let at = text.floor_char_boundary(at.min(text.trim_end().len().saturating_sub(1)));
        let cause = shortened(&cause.replace(char::is_control, ""), 200);
        let span = Span::new(file, at..text.ceil_char_boundary(at + 1));
        malformed(format!("this is not well-formed XML: {cause}"), span)
    };
    // The reader would skip a byte order mark without counting it.
    let unmarked = text.trim_start_matches('\u{feff}');
    let place = |reader: &Reader<_>| text.len() - unmarked.len() + reader.buffer_position() as usize;
    let mut reader = Reader::from_str(unmarked);
    reader.config_mut().expand_empty_elements = true;
    // A comment that is left open would otherwise hide all up to the end of the next.
    reader.config_mut().check_comments = true;
    let (mut outlines, mut open) = (Vec::<Outline>::new(), Vec::new());
    loop {
        let start = place(&reader);
        let event = reader.read_event().map_err(|error| match error {
            _ if text[start..].starts_with('&') => ill_formed(start, BARE_AMPERSAND),
            Error::Syntax(cause) => ill_formed(start, &cause.to_string()),
            Error::IllFormed(cause) => ill_formed(start, &cause.to_string()),
            other => ill_formed(start, &other.to_string()),
        })?;
        let end = place(&reader);
        match event {
            Event::Start(_) if open.is_empty() && !outlines.is_empty() => {
                return Err(ill_formed(start, "there is a second outermost element"));
            }
            Event::Start(_) if outlines.len() == MOST_ELEMENTS => {
                return Err(too_many(MOST_ELEMENTS, "XML element", Span::new(file, start..start + 1)));
            }
            Event::Start(tag) if let Some(at) = tag.find('<') => {
                return Err(ill_formed(
                    start + if tag[..at].contains('=') { 1 + at } else { 0 },
                    BARE_LESS_THAN,
                ));
            }
            Event::Start(tag) => {
                check_tag(&tag).map_err(|cause| ill_formed(start, cause))?;
                open.push(outlines.len());
                outlines.push(Outline { start: start as u32, content: end as u32..end as u32, after: 0 });
            }
            Event::End(_) => {
                let (closed, count) = (open.pop().expect("the reader matches the tags"), outlines.len());
                (outlines[closed].content.end, outlines[closed].after) = (start as u32, count as u32);
            }
            Event::GeneralRef(_) if escape::unescape(&text[start..end]).is_err() => {
                return Err(ill_formed(start, BARE_AMPERSAND));
            }
            Event::DocType(_) if !outlines.is_empty() => {
                return Err(ill_formed(start, "the DOCTYPE must come before the elements"));
            }
            Event::DocType(_) => refuse_entities(text, start..end, file)?,
            Event::Text(words) if open.is_empty() && !words.trim().is_empty() => {
                let at = end - words.trim_start().len();
                return Err(ill_formed(at, "there is text outside the outermost element"));
            }
            Event::Eof if outlines.is_empty() => return Err(ill_formed(end, "it has no element")),
            Event::Eof if open.is_empty() => return Ok(outlines),
            Event::Eof => return Err(ill_formed(end, "the file ends before its elements are closed")),
            _ => {}
        }
    }
}

/// No tool declares entities, and a few of them can stand for gigabytes.
fn refuse_entities(text: &str, doctype: Range<usize>, file: FileId) -> Read<()> {
    let mut at = doctype.start;
    while let Some(next) = text[at..doctype.end].find("<!") {
        at += next;
        if text[at..].starts_with("<!ENTITY") {
            let error =
                malformed("XML entity declarations are not read", Span::new(file, at..at + "<!ENTITY".len()));
            return Err(error.hint("write each entity's text where it is used").into());
        }
        let comment = text[at..doctype.end].strip_prefix("<!--");
        at += comment.map_or("<!".len(), |rest| "<!--".len() + rest.find("-->").unwrap_or(rest.len()));
    }
    Ok(())
}

fn check_tag(tag: &BytesStart) -> Result<(), &'static str> {
    let is_in_name =
        |character: char| character.is_alphanumeric() || matches!(character, '_' | '-' | '.' | ':');
    if !tag.starts_with(|first: char| first.is_alphabetic() || first == '_')
        || !tag.name().into_inner().chars().all(is_in_name)
    {
        return Err(BARE_LESS_THAN);
    }
    for attribute in tag.attributes() {
        let attribute = attribute.map_err(|error| match error {
            AttrError::Duplicated(..) => "this tag has an attribute twice",
            _ => "an attribute of this tag is not written as `key=\"value\"`",
        })?;
        attribute
            .normalized_value(XmlVersion::Implicit1_0)
            .map_err(|_| "an `&` in this tag starts no known entity; the sign itself is written `&amp;`")?;
    }
    Ok(())
}

/// The text directly in some well-formed `content`, with entities and CDATA undone.
pub fn decoded(content: &str) -> Cow<'_, str> {
    if memchr::memchr2(b'<', b'&', content.as_bytes()).is_none() {
        return content.into();
    }
    let (mut reader, mut text, mut depth) = (Reader::from_str(content), String::new(), 0);
    loop {
        match reader.read_event() {
            Ok(Event::Eof) | Err(_) => return text.into(),
            Ok(Event::Start(_)) => depth += 1,
            Ok(Event::End(_)) => depth -= 1,
            Ok(Event::Text(part)) if depth == 0 => text += &part,
            Ok(Event::CData(part)) if depth == 0 => text += &part,
            Ok(Event::GeneralRef(name)) if depth == 0 => {
                text.extend(escape::unescape(&format!("&{};", &*name)));
            }
            Ok(_) => {}
        }
    }
}

/// Blanks aGrUM's `<!- comment ->`, which is not XML. Every byte keeps its place.
pub fn mend(text: &str) -> Cow<'_, str> {
    let mut mended = Cow::Borrowed(text);
    for start in memchr::memmem::find_iter(text.as_bytes(), b"<!- ") {
        let comment = text[start + 1..].split(['<', '>', '\n']).next().unwrap_or_default();
        let end = start + comment.len() + 2;
        if text.get(start..end).is_some_and(|comment| comment.ends_with("->") && !comment.ends_with("-->")) {
            mended.to_mut().replace_range(start..end, &" ".repeat(end - start));
        }
    }
    mended
}
