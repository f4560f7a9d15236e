//! Text that comes from users, on its way back to them.

use std::borrow::Cow;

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

/// The end of an error about the unknown `name`: "; did you mean `x`?", with the nearest of
/// `known`. Empty if there are none.
pub fn suggestion<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> String {
    // The comparison is quadratic, and no real name is longer.
    let name = name.chars().take(100).collect::<String>().to_lowercase();
    let distance = |other: &S| {
        let other = other.as_ref().to_lowercase();
        // Of the names that contain it, the first is the likeliest.
        if other.contains(&name) { 0 } else { strsim::osa_distance(&name, &other) }
    };
    let nearest = known.into_iter().min_by_key(distance);
    nearest.map(|name| format!("; did you mean `{}`?", name.as_ref())).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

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
}
