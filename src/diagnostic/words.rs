//! Pieces of English that many messages need.

use std::fmt::Display;

use unicode_width::UnicodeWidthStr;

/// `1 row`, `2 rows`, `1,000 entries`.
pub fn counted(count: usize, noun: &str) -> String {
    let number = grouped(count as u128);
    match noun.strip_suffix('y') {
        _ if count == 1 => format!("1 {noun}"),
        Some(stem) if !stem.ends_with(['a', 'e', 'o']) => format!("{number} {stem}ies"),
        _ => format!("{number} {noun}s"),
    }
}

/// `1,234,567`.
pub fn grouped(number: u128) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1000), number % 1000)
    }
}

/// `` `a`, `b` and `c` `` for the conjunction `and`. A long list ends with a count of the rest.
pub fn listed(names: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    const MOST_SHOWN: usize = 8;
    let mut names = names.into_iter();
    let mut shown: Vec<String> = names.by_ref().take(MOST_SHOWN).map(|name| format!("`{name}`")).collect();
    match names.count() {
        0 => {}
        rest => shown.push(format!("{} more", grouped(rest as u128))),
    }
    match shown.pop() {
        Some(last) if !shown.is_empty() => format!("{} {conjunction} {last}", shown.join(", ")),
        last => last.unwrap_or_default(),
    }
}

/// `text`, or its first `most` characters and an ellipsis.
pub fn shortened(text: &str, most: usize) -> String {
    text.char_indices().nth(most).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}

/// The columns that printable text takes.
pub fn width(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.width() }
}

/// The candidate that `typed` is most likely a slip for, if any is close. Letter case costs nothing.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let length = typed.chars().count();
    let most_slips = (length / 3).min(3);
    candidates
        .into_iter()
        .filter(|candidate| candidate.chars().count().abs_diff(length) <= most_slips)
        .map(|candidate| (strsim::osa_distance(&typed, &candidate.to_lowercase()), candidate))
        .filter(|&(slips, _)| slips <= most_slips)
        .min_by_key(|&(slips, _)| slips)
        .map(|(_, candidate)| candidate)
}

/// A number to six significant digits, without trailing zeros: `0.99`, `95`, `2e-6`.
pub fn number(value: f64) -> String {
    significant(value, 6)
}

/// The nearest number with so many significant digits.
pub fn rounded(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

/// A number to so many significant digits, without trailing zeros.
pub fn significant(value: f64, digits: usize) -> String {
    let rounded = rounded(value, digits);
    if rounded == 0.0 || (1e-4..1e15).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}

/// An error from the system without its number, as the end of a sentence. The commonest reads alike on every system.
pub fn reason(error: &std::io::Error) -> String {
    let text = error.to_string();
    match text.split_once(" (os error") {
        Some(_) if error.kind() == std::io::ErrorKind::NotFound => "no such file or directory".into(),
        Some((words, _)) => words.trim_end_matches('.').to_lowercase(),
        None => text,
    }
}
