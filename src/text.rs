//! Text that comes from users, on its way back to them.

use std::borrow::Cow;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// `text` with its control characters written as escapes, so that a terminal only shows them.
pub fn printable(text: &str) -> Cow<'_, str> {
    // The two ranges change the direction of what follows, which can disguise a line.
    let acts =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) || !text.contains(acts) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if acts(c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    Cow::Owned(shown)
}

/// `text` made printable and, if it is wider than `width`, cut to end in `mark`.
pub fn cut(text: &str, width: usize, mark: &str) -> String {
    let text = printable(text);
    if text.width() <= width {
        return text.into_owned();
    }
    let mut used = mark.width();
    let fits = |c: &char| {
        used += c.width().unwrap_or(0);
        used <= width
    };
    let mut start: String = text.chars().take_while(fits).collect();
    // An emoji can be wider than its characters are together.
    while start.width() + mark.width() > width && start.pop().is_some() {}
    start.extend(mark.chars().take(width));
    start
}

/// The quotes that word processors put in place of `"` and `'`.
pub const SMART_QUOTES: [char; 8] = ['“', '”', '„', '‘', '’', '‚', '«', '»'];

/// The end of an error about `text`, if a word processor or a locale has spoilt it. Else empty.
pub fn slip(text: &str) -> &'static str {
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let has_decimal_comma = text.trim().split_once(',').is_some_and(|(whole, fraction)| {
        is_digits(whole.trim_start_matches(['-', '+'])) && fraction.starts_with(char::is_numeric)
    });
    if text.contains(SMART_QUOTES) {
        "; it has smart quotes, where plain ones are needed"
    } else if text.contains(['−', '–', '—']) {
        "; it has a typographic dash, where a plain `-` is needed"
    } else if has_decimal_comma {
        "; a number has no decimal comma or thousands separator: write 0.5 or 1000"
    } else {
        ""
    }
}

/// Whether `text` starts with what a spreadsheet writes for a formula that has failed.
pub fn is_failed_cell(text: &str) -> bool {
    let errors = ["DIV/0!", "N/A", "NAME?", "NULL!", "NUM!", "REF!", "VALUE!", "SPILL!", "CALC!"];
    text.strip_prefix('#').is_some_and(|rest| errors.iter().any(|error| rest.starts_with(error)))
}

/// The end of an error about the unknown `name`: "; did you mean `x`?", with the nearest of
/// `known`. Empty if none is near.
pub fn suggestion<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> String {
    nearest(name, &mut known.into_iter().map(|other| other.as_ref().to_owned()))
}

#[inline(never)]
fn nearest(name: &str, known: &mut dyn Iterator<Item = String>) -> String {
    if name.contains(SMART_QUOTES) {
        return slip(name).to_owned();
    }
    // The comparison is quadratic, and no real name is longer.
    let name = name.chars().take(100).collect::<String>().to_lowercase();
    let near = known.filter_map(|other| Some((distance(&name, &other)?, other)));
    let nearest = near.min_by_key(|(distance, _)| *distance);
    nearest.map(|(_, name)| format!("; did you mean `{name}`?")).unwrap_or_default()
}

/// How far `typed`, in lower case, is from `known`, if it could be a slip for it.
fn distance(typed: &str, known: &str) -> Option<usize> {
    let lower = known.to_lowercase();
    // The parts that two keys share do not make the rest of them alike.
    let (one, other): (Vec<_>, Vec<_>) = (typed.split('.').collect(), lower.split('.').collect());
    let (mut one, mut other) = (&one[..], &other[..]);
    while one.len().min(other.len()) > 1 && one[0] == other[0] {
        (one, other) = (&one[1..], &other[1..]);
    }
    while one.len().min(other.len()) > 1 && one.last() == other.last() {
        (one, other) = (&one[..one.len() - 1], &other[..other.len() - 1]);
    }
    let (one, other) = (one.join("."), other.join("."));
    let (edits, long) = (strsim::osa_distance(&one, &other), one.len().max(other.len()));

    let is_typo = edits == 0 || edits < long && edits <= (long / 3).clamp(1, 3);
    let mut letters = other.chars();
    let is_contraction =
        one.len() >= 3 && edits <= 2 && one.chars().all(|c| letters.any(|it| it == c));
    let starts_word = |(at, _): (usize, &str)| {
        !lower[..at].ends_with(char::is_alphanumeric)
            || known.get(at..).is_some_and(|rest| rest.starts_with(char::is_uppercase))
    };
    let is_part =
        one.len() >= 3 && other.contains(&one) && lower.match_indices(&one).any(starts_word);
    let is_drawn_out = other.len() >= 3 && edits <= other.len() && one.starts_with(&other);
    // Only a single slip is likelier than a part of a name.
    if is_part && edits > 1 {
        return Some(3);
    }
    (is_typo || is_part || is_contraction || is_drawn_out).then_some(edits * 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cut_text_is_never_too_wide() {
        let hearts = |count| "\u{2764}\u{fe0f}".repeat(count);
        assert_eq!(cut(&hearts(9), 6, ".."), hearts(2) + "..");
        assert_eq!([0, 1, 2].map(|width| cut("abc", width, "…")), ["", "…", "a…"]);
    }

    #[test]
    fn escapes_stay_text() {
        assert_eq!(printable("a\x1b[2Jb\nü\u{9b}"), "a\\u{1b}[2Jb\\nü\\u{9b}");
        assert_eq!(printable("Grüße"), "Grüße");
    }

    #[test]
    fn the_nearest_name_is_suggested() {
        let known = ["sim.seconds", "sim.settle", "message.prob.outage"];
        assert_eq!(suggestion("sim.secnods", known), "; did you mean `sim.seconds`?");
        assert_eq!(suggestion("outage", known), "; did you mean `message.prob.outage`?");
        assert_eq!(suggestion("x", [""; 0]), "");
    }

    #[test]
    fn only_a_near_name_is_suggested() {
        let near = "lgo log, rnd round, PEER Peer, pingpong ping-pong, KOut WireKOut, a.kk a.k, \
            sim.process.number sim.process.num, contol.mix control.mix, raft.time raft.election_timeout";
        for (typed, known) in near.split(", ").filter_map(|pair| pair.split_once(' ')) {
            assert!(suggestion(typed, [known]).contains(known), "{typed}");
        }
        let far = "mine in, Alpha AvgBalance, y x, ing ping-pong, e election, mine.degree init.net.degree, \
            two-phase-commit.xyz two-phase-commit.pids, mine.timeout raft.timeout, Freeze Leave";
        for (typed, known) in far.split(", ").filter_map(|pair| pair.split_once(' ')) {
            assert_eq!(suggestion(typed, [known]), "", "{typed}");
        }
    }
}
