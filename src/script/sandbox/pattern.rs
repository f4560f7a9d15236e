//! Lua's string patterns, matched within the budget.
//!
//! Lua's own matcher can backtrack for years inside one instruction, where nothing can stop it.

use std::ops::Range;

use mlua::{Error, IntoLuaMulti, Lua, LuaString, MultiValue, Result, Value};

use super::charge;

const MAX_CAPTURES: usize = 32;
const MAX_DEPTH: usize = 200;

#[derive(Clone, Copy)]
enum Set<'a> {
    Any,
    Byte(u8),
    /// The letter after a `%`.
    Class(u8),
    /// What stands between the brackets.
    Bracket(&'a [u8]),
}

enum Item<'a> {
    One(Set<'a>),
    /// With its suffix: one of `*+-?`.
    Repeat(Set<'a>, u8),
    Open(usize),
    Close(usize),
    Position(usize),
    Same(usize),
    Balanced(u8, u8),
    Frontier(Set<'a>),
    End,
}

#[derive(Clone)]
enum Capture {
    Text(Range<usize>),
    Position(usize),
}

/// What is searched for, from which byte on, and where a match must not end.
type Query = (LuaString, LuaString, usize, bool, Option<usize>);

/// The first match: its first and last position, then its captures. Nothing if there is none.
///
/// With `anchors` a leading `^` ties the match to `from`.
pub(super) fn search(lua: &Lua, query: Query) -> Result<MultiValue> {
    let (text, pattern, from, anchors, not_ending) = query;
    let (text, pattern) = (text.as_bytes(), pattern.as_bytes());
    let anchored = pattern.strip_prefix(b"^").filter(|_| anchors);
    charge(pattern.len() * size_of::<Item>())?;
    let (items, count) = parse(anchored.unwrap_or(&pattern)).map_err(Error::runtime)?;
    let mut matcher = Matcher { text: &text, captures: vec![Capture::Position(0); count] };
    for start in (from..=text.len()).take(if anchored.is_some() { 1 } else { usize::MAX }) {
        let Some(end) = matcher.end(&items, start, 0)?.filter(|end| Some(*end) != not_ending)
        else {
            continue;
        };
        let mut results = (start + 1, end).into_lua_multi(lua)?;
        for capture in matcher.captures {
            results.push_back(match capture {
                Capture::Text(range) => Value::String(lua.create_string(&text[range])?),
                Capture::Position(at) => Value::Integer(at as i64 + 1),
            });
        }
        return Ok(results);
    }
    Ok(MultiValue::new())
}

/// The items of a pattern, and how many captures it has.
fn parse(mut rest: &[u8]) -> std::result::Result<(Vec<Item<'_>>, usize), &'static str> {
    let (mut items, mut open, mut count) = (Vec::new(), Vec::new(), 0);
    while !rest.is_empty() {
        let item;
        (item, rest) = match rest {
            [b'(', b')', rest @ ..] => (Item::Position(count), rest),
            [b'(', rest @ ..] => {
                open.push(count);
                (Item::Open(count), rest)
            }
            [b')', rest @ ..] => {
                (Item::Close(open.pop().ok_or("a pattern has a stray `)`")?), rest)
            }
            [b'$'] => (Item::End, &[][..]),
            [b'%', b'b', first, last, rest @ ..] => (Item::Balanced(*first, *last), rest),
            [b'%', b'b', ..] => return Err("`%b` in a pattern needs two characters"),
            [b'%', b'f', b'[', ..] => {
                parse_set(&rest[2..]).map(|(set, rest)| (Item::Frontier(set), rest))?
            }
            [b'%', b'f', ..] => return Err("`%f` in a pattern needs a `[`"),
            [b'%', digit @ b'0'..=b'9', rest @ ..] => {
                let number = usize::from(digit - b'0').checked_sub(1);
                let closed = number.filter(|number| *number < count && !open.contains(number));
                (Item::Same(closed.ok_or("a pattern repeats a capture that it lacks")?), rest)
            }
            _ => match parse_set(rest)? {
                (set, [suffix @ (b'*' | b'+' | b'-' | b'?'), rest @ ..]) => {
                    (Item::Repeat(set, *suffix), rest)
                }
                (set, rest) => (Item::One(set), rest),
            },
        };
        count += usize::from(matches!(item, Item::Open(_) | Item::Position(_)));
        items.push(item);
    }
    match open[..] {
        _ if count > MAX_CAPTURES => Err("a pattern has too many captures"),
        [] => Ok((items, count)),
        _ => Err("a pattern lacks a `)`"),
    }
}

fn parse_set(pattern: &[u8]) -> std::result::Result<(Set<'_>, &[u8]), &'static str> {
    match pattern {
        [b'.', rest @ ..] => Ok((Set::Any, rest)),
        [b'%', class, rest @ ..] => Ok((Set::Class(*class), rest)),
        [] | [b'%'] => Err("a pattern ends with `%`"),
        [b'[', rest @ ..] => {
            let first = usize::from(rest.first() == Some(&b'^'));
            let mut at = first;
            loop {
                match rest.get(at).ok_or("a pattern lacks a `]`")? {
                    b']' if at > first => return Ok((Set::Bracket(&rest[..at]), &rest[at + 1..])),
                    b'%' => at += 2,
                    _ => at += 1,
                }
            }
        }
        [byte, rest @ ..] => Ok((Set::Byte(*byte), rest)),
    }
}

impl Set<'_> {
    fn has(self, byte: u8) -> Result<bool> {
        charge(if let Self::Bracket(members) = self { members.len() } else { 1 })?;
        Ok(match self {
            Self::Any => true,
            Self::Byte(own) => own == byte,
            Self::Class(letter) => in_class(letter, byte),
            Self::Bracket([b'^', members @ ..]) => !in_bracket(members, byte),
            Self::Bracket(members) => in_bracket(members, byte),
        })
    }
}

fn in_class(letter: u8, byte: u8) -> bool {
    let is_in = match letter.to_ascii_lowercase() {
        b'a' => byte.is_ascii_alphabetic(),
        b'c' => byte.is_ascii_control(),
        b'd' => byte.is_ascii_digit(),
        b'g' => byte.is_ascii_graphic(),
        b'l' => byte.is_ascii_lowercase(),
        b'p' => byte.is_ascii_punctuation(),
        b's' => matches!(byte, b' ' | b'\t'..=b'\r'),
        b'u' => byte.is_ascii_uppercase(),
        b'w' => byte.is_ascii_alphanumeric(),
        b'x' => byte.is_ascii_hexdigit(),
        _ => return letter == byte,
    };
    is_in == letter.is_ascii_lowercase()
}

fn in_bracket(mut members: &[u8], byte: u8) -> bool {
    let mut is_in = false;
    while !is_in {
        (is_in, members) = match members {
            [b'%', letter, rest @ ..] => (in_class(*letter, byte), rest),
            [low, b'-', high, rest @ ..] => ((*low..=*high).contains(&byte), rest),
            [own, rest @ ..] => (*own == byte, rest),
            [] => return false,
        };
    }
    true
}

struct Matcher<'a> {
    text: &'a [u8],
    /// They need no undoing: the path that matches passes every bracket, and so sets them all.
    captures: Vec<Capture>,
}

impl Matcher<'_> {
    /// Where `items` end if they match at `at`.
    fn end(&mut self, items: &[Item], mut at: usize, depth: usize) -> Result<Option<usize>> {
        if depth > MAX_DEPTH {
            return Err(Error::runtime("a pattern is too complex"));
        }
        for (place, item) in items.iter().enumerate() {
            if let Item::Repeat(set, suffix) = *item {
                return self.repeat(set, suffix, &items[place + 1..], at, depth + 1);
            }
            let Some(length) = self.length(item, at)? else { return Ok(None) };
            at += length;
        }
        Ok(Some(at))
    }

    fn repeat(
        &mut self,
        set: Set,
        suffix: u8,
        rest: &[Item],
        at: usize,
        depth: usize,
    ) -> Result<Option<usize>> {
        let mut far = at;
        while (suffix != b'?' || far == at) && suffix != b'-' && self.has_at(set, far)? {
            far += 1;
        }
        for next in (at + usize::from(suffix == b'+')..=far).rev() {
            if let Some(end) = self.end(rest, next, depth)? {
                return Ok(Some(end));
            }
        }
        while suffix == b'-' && self.has_at(set, far)? {
            far += 1;
            if let Some(end) = self.end(rest, far, depth)? {
                return Ok(Some(end));
            }
        }
        Ok(None)
    }

    /// How many bytes an item without a choice takes at `at`, if it matches.
    fn length(&mut self, item: &Item, at: usize) -> Result<Option<usize>> {
        charge(1)?;
        let rest = &self.text[at..];
        let mut capture = |number: usize, capture| {
            self.captures[number] = capture;
            Some(0)
        };
        Ok(match *item {
            Item::Open(number) | Item::Position(number) => capture(number, Capture::Position(at)),
            Item::Close(number) => {
                let (Capture::Position(start) | Capture::Text(Range { start, .. })) =
                    self.captures[number];
                self.captures[number] = Capture::Text(start..at);
                Some(0)
            }
            Item::One(set) | Item::Repeat(set, _) => self.has_at(set, at)?.then_some(1),
            Item::End => rest.is_empty().then_some(0),
            Item::Same(number) => match self.captures[number].clone() {
                Capture::Text(range) => {
                    charge(range.len())?;
                    rest.starts_with(&self.text[range.clone()]).then_some(range.len())
                }
                Capture::Position(_) => None,
            },
            Item::Balanced(first, last) => balanced(rest, first, last)?,
            Item::Frontier(set) => {
                let before = self.text[..at].last().copied().unwrap_or(0);
                (!set.has(before)? && set.has(rest.first().copied().unwrap_or(0))?).then_some(0)
            }
        })
    }

    fn has_at(&self, set: Set, at: usize) -> Result<bool> {
        self.text.get(at).map_or(Ok(false), |byte| set.has(*byte))
    }
}

fn balanced(text: &[u8], first: u8, last: u8) -> Result<Option<usize>> {
    if text.first() != Some(&first) {
        return Ok(None);
    }
    let mut open = 1;
    let end = text[1..].iter().position(|byte| {
        open += if *byte == last { -1 } else { isize::from(*byte == first) };
        open == 0
    });
    charge(end.unwrap_or(text.len()))?;
    Ok(end.map(|end| end + 2))
}
