//! The fields of one line in a list of edges.

use itertools::Itertools;

use crate::text::is_failed_cell;

/// The characters of `line` that are in no quotes or brackets, with their places.
pub(super) fn outside(line: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut quote, mut depth, mut before) = (None, 0_usize, ' ');
    line.char_indices().filter(move |&(_, c)| {
        let previous = std::mem::replace(&mut before, c);
        match (quote, c) {
            (Some(_), '\\') if previous == '\\' => before = ' ',
            (Some(open), _) if c == open && previous != '\\' => quote = None,
            (Some(_), _) => {}
            // The one in O'Hare opens nothing.
            (None, '"' | '\'') if !previous.is_alphanumeric() => quote = Some(c),
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}') => depth = depth.saturating_sub(1),
            (None, _) => return depth == 0,
        }
        false
    })
}

pub(super) fn without_comment(line: &str) -> &str {
    let is_comment = |&(at, c): &(usize, char)| {
        let (before, rest) = line.split_at(at);
        // Spreadsheets in other languages have other words for `#N/A`.
        let is_cell = || {
            before.trim_start().ends_with([',', ';', '|', '\t'])
                && rest[1..].starts_with(|c: char| c.is_ascii_uppercase())
        };
        c == '#' && !is_failed_cell(rest) && !is_cell()
            || rest.starts_with("//") && !before.ends_with(':')
    };
    let text = line[..outside(line).find(is_comment).map_or(line.len(), |(at, _)| at)].trim();
    if text.starts_with('%') { "" } else { text }
}

pub(super) fn fields(line: &str, separator: Option<char>) -> Vec<&str> {
    let separates = |c: char| separator.map_or(c.is_whitespace(), |sign| c == sign);
    let gaps = outside(line).filter(|&(_, c)| separates(c)).map(|(at, c)| (at, at + c.len_utf8()));
    let gaps = [(0, 0)].into_iter().chain(gaps).chain([(line.len(), line.len())]);
    let fields = gaps.tuple_windows().map(|((_, start), (end, _))| line[start..end].trim());
    fields.filter(|field| separator.is_some() || !field.is_empty()).collect()
}

pub(super) fn unquoted(field: &str) -> &str {
    let within = |quote| field.strip_prefix(quote)?.strip_suffix(quote);
    within('"').or(within('\'')).unwrap_or(field)
}

pub(super) fn is_number(field: &str) -> bool {
    unquoted(field).parse::<f64>().is_ok()
}
