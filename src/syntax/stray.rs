//! Words for text that is no part of the language, much of it the habit of another one.

use super::lexer::unescaped;
use super::stream::MOST_NESTING;
use crate::diagnostic::{Diagnostic, Span};
use crate::network::name::quoted;

fn part(span: Span, offset: usize, length: usize) -> Span {
    let start = span.start as usize + offset;
    Span::new(span.file, start..start + length)
}

pub(super) fn comment(text: &str, span: Span) -> Diagnostic {
    let diagnostic =
        Diagnostic::error("comment-style", format!("a comment starts with `#`, not `{}`", &text[..2]))
            .label(part(span, 0, 2), "not a comment");
    if text.starts_with("//") {
        diagnostic.hint("write `#` in its place").fix("Change to `#`", part(span, 0, 2), "#")
    } else {
        diagnostic.hint("start each line of the comment with `#`")
    }
}

pub(super) fn arrow(span: Span) -> Diagnostic {
    Diagnostic::error("wrong-arrow", "a row is written with `=>`, not `->`")
        .label(span, "the wrong arrow")
        .hint("write `=>`")
        .fix("Change to `=>`", span, "=>")
}

/// A `word` that starts a declaration or a statement, straight after the brace that ends another.
pub(super) fn crowded_line(word: &str, span: Span) -> Diagnostic {
    Diagnostic::error("syntax", format!("expected the end of the line, but found `{word}`"))
        .label(span, "not expected here")
        .hint("start a new line here, or put `;` before it")
        .fix("Insert `;`", span, format!("; {word}"))
}

/// The first backslash of a quoted name that starts no escape.
pub(super) fn bad_escape(text: &str, span: Span) -> Option<Diagnostic> {
    let backslash = part(span, unescaped(text).err()?, 1);
    let diagnostic =
        Diagnostic::error("bad-escape", "a backslash in quotes must be followed by `\"` or `\\`")
            .label(backslash, "starts no escape")
            .hint("write `\\\\` for a backslash; in a file's path, `/` works on every system");
    Some(diagnostic.fix("Double the backslash", backslash, "\\\\"))
}

/// The bracket at byte `opened_at`, which should have been closed at `here`.
pub(super) fn unclosed(text: &str, opened_at: usize, here: Span) -> Diagnostic {
    let (opener, closer) = match text.as_bytes().get(opened_at) {
        Some(b'(') => ('(', ")"),
        Some(b'[') => ('[', "]"),
        _ => ('{', "}"),
    };
    Diagnostic::error("unclosed-bracket", format!("this `{opener}` is never closed"))
        .label(Span::new(here.file, opened_at..text.ceil_char_boundary(opened_at + 1)), "opened here")
        .label(here, format!("expected `{closer}` by here"))
        .hint(format!("add the missing `{closer}`"))
        .fix(format!("Insert `{closer}`"), here, closer)
}

pub(super) fn unclosed_quote(span: Span) -> Diagnostic {
    Diagnostic::error("unclosed-quote", "a name in quotes is never closed")
        .label(part(span, 0, 1), "this quote has no partner on its line")
        .hint("put a `\"` on each side of the name")
}

/// Nesting that is past the limit.
pub fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::error("too-deep", format!("this is nested more than {MOST_NESTING} deep"))
        .label(span, "past the limit here")
        .hint("give a part of it a name of its own, with `let` or `var`")
}

/// A reserved word where a name is needed.
pub fn reserved_word(word: &str, span: Span) -> Diagnostic {
    Diagnostic::error("reserved-word", format!("`{word}` is a reserved word"))
        .label(span, "cannot be a name as it stands")
        .hint(format!("to use it as a name, write it in quotes: `{}`", quoted(word)))
        .fix("Add quotes", span, quoted(word))
}

/// Text that was meant as a name, but is one only in quotes.
pub fn needs_quotes(name: &str, span: Span) -> Diagnostic {
    let quoted = quoted(name);
    Diagnostic::error("name-needs-quotes", format!("`{name}` is a name only in quotes"))
        .label(span, "not a plain name")
        .note("a plain name is letters, digits and `_`, and does not start with a digit")
        .hint(format!("write `{quoted}`"))
        .fix("Add quotes", span, quoted)
}

/// A stray token; `rest` is the source from its start.
pub(super) fn token(rest: &str, span: Span) -> Diagnostic {
    let text = &rest[..span.range().len()];
    if text.starts_with(['“', '”', '„', '‘', '’', '«', '\'', '`']) {
        return wrong_quotes(rest, span);
    }
    if text.starts_with(|first: char| first.is_ascii_digit()) {
        return needs_quotes(text, span);
    }
    let shown = match text.chars().next() {
        Some(first) if !first.is_ascii_graphic() && !first.is_alphanumeric() => {
            format!("`{text}` (U+{:04X})", first as u32)
        }
        _ => format!("`{text}`"),
    };
    let diagnostic = Diagnostic::error("stray-character", format!("{shown} has no meaning in a model"))
        .label(span, "not part of the language");
    let meant = match text {
        "&&" | "&" | "∧" => "and",
        "||" | "∨" => "or",
        "!" | "¬" => "not ",
        "**" => "^",
        "<>" | "≠" => "!=",
        ":=" => "=",
        "..." | "..=" | "…" => "..",
        "≤" => "<=",
        "≥" => ">=",
        "−" | "–" | "—" => "-",
        "×" | "·" => "*",
        "÷" => "/",
        "⇒" | "→" => "=>",
        "∣" => "|",
        "->" => {
            return diagnostic.hint("an arc is declared at its child, as in `var B: bool given A { ... }`");
        }
        "%" => return diagnostic.hint("write a percentage with no space, as in `25%`"),
        "." => {
            return diagnostic
                .hint("a number has a digit after its point, as in `1.0`; a name with a dot goes in quotes");
        }
        _ => return diagnostic.hint("remove it, or put the name that holds it in double quotes"),
    };
    diagnostic.hint(format!("write `{}`", meant.trim())).fix(
        format!("Change to `{}`", meant.trim()),
        span,
        meant,
    )
}

fn wrong_quotes(rest: &str, span: Span) -> Diagnostic {
    let opener = span.range().len();
    let closer = rest[opener..].char_indices().take(200).find(|(_, next)| "“”‘’»'`\"\n\r".contains(*next));
    let diagnostic = Diagnostic::error("wrong-quotes", "a name goes in straight double quotes");
    match closer.filter(|(_, closer)| !closer.is_control()) {
        Some((length, closer)) => {
            let (whole, name) =
                (part(span, 0, opener + length + closer.len_utf8()), quoted(&rest[opener..][..length]));
            diagnostic.label(whole, "another kind of quote").hint(format!("write `{name}`")).fix(
                "Straighten the quotes",
                whole,
                name,
            )
        }
        None => diagnostic.label(span, "another kind of quote").hint("write `\"`"),
    }
}
