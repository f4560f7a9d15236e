//! One edge to a line: two nodes, and then nothing, a weight or a Python dict.

use itertools::Itertools;

use super::attributes::{Attribute, Links, MAX_KEYS};
use super::draft::{Draft, Flaw, check_limit, excerpt};
use super::fields::{fields, is_number, outside, unquoted, without_comment};
use super::first_line::{FirstLine, Header};
use crate::text::{SMART_QUOTES, is_failed_cell, slip};

const HEADER_ADVICE: &str = "name the columns in a first line, as in `source target weight delay`";

/// A line's number, and its text without any comment.
type Row<'a> = (usize, &'a str);
type Values<'a> = Vec<(&'a str, &'a str)>;

pub(super) fn read(text: &str) -> Result<Draft<'_>, Flaw> {
    let rows = (1..).zip(text.lines().map(without_comment));
    let is_empty = |line: &str| line.chars().all(|c| c.is_whitespace() || ",;".contains(c));
    let rows = rows.filter(|(_, line)| !is_empty(line)).collect_vec();
    let is_in_all = |sign| rows.iter().all(|(_, line)| outside(line).any(|(_, c)| c == sign));
    let has_decimal_commas = rows.iter().all(|(_, line)| {
        let words = line.split_whitespace().collect_tuple();
        words.is_some_and(|(a, b, weight)| {
            !slip(weight).is_empty() && ![a, b].concat().contains(',')
        })
    });
    match [';', '|', ','].into_iter().find(|&sign| is_in_all(sign)) {
        Some(sign) if sign != ',' || !has_decimal_commas => read_rows(&rows, Some(sign)),
        // Between tabs, a name may have spaces.
        _ if is_in_all('\t') => read_rows(&rows, None).or_else(|_| read_rows(&rows, Some('\t'))),
        _ => read_rows(&rows, None),
    }
}

/// Without a `separator`, white space separates the fields.
fn read_rows<'a>(rows: &[Row<'a>], separator: Option<char>) -> Result<Draft<'a>, Flaw> {
    let (mut draft, mut links) = (Draft::default(), Links::default());
    let [(line, first), rest @ ..] = rows else { return Ok(draft) };
    let later = rest.iter().map(|(_, text)| fields(text, separator));
    let first = fields(first, separator);
    check_limit(first.len(), MAX_KEYS, "there are more columns", *line)?;
    let first = FirstLine::of(&first, later);
    let (header, rows) = match first.map_err(|why| Flaw::at(*line, why))? {
        FirstLine::Edge => (None, rows),
        FirstLine::Counts => (None, rest),
        FirstLine::Header(header) => (Some(header), rest),
    };
    for &(line, text) in rows {
        let row = fields(text, separator);
        let ends = ends(&row, header.as_ref()).map_err(|why| Flaw::at(line, why))?;
        let values = values(&row, header.as_ref()).map_err(|why| Flaw::at(line, why))?;
        let attributes = values.into_iter().map(|(key, it)| Attribute::new(key, it, line));
        let link = links.read(attributes.collect_vec().iter())?;
        let ends = ends.map(|end| draft.node(unquoted(end).into()));
        draft.edge(ends, link, line)?;
    }
    Ok(draft)
}

fn ends<'a>(row: &[&'a str], header: Option<&Header>) -> Result<[&'a str; 2], String> {
    let found = || excerpt(&row.join(" "));
    let ends = header.map_or([0, 1], |it| it.ends).map(|at| row.get(at).copied().unwrap_or(""));
    if ends.iter().any(|end| unquoted(end).is_empty() || end.starts_with('{')) {
        return Err(format!("expected two nodes, as in `1 2`, found `{}`", found()));
    }
    if let Some(end) = ends.iter().find(|end| end.starts_with(SMART_QUOTES) || is_failed_cell(end))
    {
        return Err(format!("`{}` is not a name{}", excerpt(end), slip(end)));
    }
    if ends.iter().any(|end| end.starts_with(['"', '\'']) && unquoted(end) == *end) {
        return Err(format!("a name in `{}` has no closing quote", found()));
    }
    Ok(ends)
}

/// What a row has besides its ends, with the keys.
fn values<'a>(row: &[&'a str], header: Option<&'a Header>) -> Result<Values<'a>, String> {
    let found = || excerpt(&row.join(" "));
    match (header, &row[2..]) {
        (Some(header), _) if row.iter().skip(header.names.len()).any(|it| !it.is_empty()) => {
            Err(format!("`{}` has more columns than the first line names", found()))
        }
        (Some(Header { ends, names }), _) => {
            let cell = |at: usize| (&*names[at], row.get(at).map_or("", |it| unquoted(it)));
            Ok((0..names.len()).filter(|at| !ends.contains(at)).map(cell).collect())
        }
        (None, []) => Ok(Vec::new()),
        (None, [dict]) if dict.starts_with('{') => from_dict(dict),
        (None, [_, more @ ..]) if more.iter().any(|it| is_number(it) || it.starts_with('{')) => {
            Err(format!("`{}` has more than two nodes and a weight; {HEADER_ADVICE}", found()))
        }
        (None, [word, ..]) if word.starts_with(char::is_alphabetic) => Err(format!(
            "a weight is a number, not `{}`; put a name with spaces in quotes, or {HEADER_ADVICE}",
            excerpt(word)
        )),
        (None, [weight, ..]) => Ok(vec![("weight", unquoted(weight))]),
    }
}

/// Such as `{'weight': 7, 'delay': (10, 20), 'colour': 'red'}`.
fn from_dict(dict: &str) -> Result<Values<'_>, String> {
    let wrong = || {
        format!("expected a dict such as {{'weight': 7}}, found `{}`{}", excerpt(dict), slip(dict))
    };
    let mut values = Vec::new();
    let entries = fields(dict[1..].strip_suffix('}').ok_or_else(wrong)?, Some(','));
    for entry in entries.into_iter().filter(|entry| !entry.is_empty()) {
        let (colon, _) = outside(entry).find(|&(_, c)| c == ':').ok_or_else(wrong)?;
        let (key, value) = (entry[..colon].trim(), entry[colon + 1..].trim());
        if key.contains(SMART_QUOTES) {
            return Err(wrong());
        }
        // NumPy's numbers are written as `np.float64(7.0)`.
        let call = value.strip_prefix("np.").and_then(|it| it.strip_suffix(')')?.split_once('('));
        let value = call.map_or(value, |(_, number)| number);
        values.push((unquoted(key), if value == "None" { "" } else { unquoted(value) }));
    }
    Ok(values)
}
