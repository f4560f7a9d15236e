//! A Mermaid sequence diagram.
//!
//! Its arrows take no time, so each stands where it arrived or was lost, and its label has both times.

use std::io::{self, Write};

use itertools::{Itertools, chain};

use super::picture::Picture;
use crate::diagram::{Label, Stamps};
use crate::history::{shorten, text_of};
use crate::lanes::{Action, Clocks, Message, Pid, Record, Time, What};
use crate::sort::sorted;

/// Mermaid's own `maxTextSize`.
const MAX_BYTES: usize = 50_000;
const LABEL_WIDTH: usize = 48;

impl Picture<'_> {
    pub fn write_mermaid(self, out: &mut dyn Write) -> io::Result<()> {
        let (history, view, title) = (self.history, self.view, self.typeset_title());
        let title = (!title.trim().is_empty()).then(|| format!("title {}", label(&title, 120)));
        let participants = (0..history.lanes()).map(|place| history.pid_at(place)).map(|pid| {
            let alias = history
                .setup()
                .names()
                .get(&pid)
                .map(|name| format!(" as {}", label(name, LABEL_WIDTH)));
            format!("participant {pid}{}", alias.unwrap_or_default())
        });
        let forgotten = view
            .reaches_forgotten(history)
            .then(|| self.note(None, history.kept_since(), "earlier events are not kept"));
        let indices = view.records_in_sight(history);
        let shown =
            history.records(indices.clone()).filter(|(index, _)| !view.hides(history, *index));
        let records = shown.filter_map(|(_, record)| self.line(record));
        let edge = history.cursor_after(indices.end.saturating_sub(1));
        let last = if indices.end < view.cursor.records { edge } else { view.cursor };
        let shows = view.shows(history);
        let in_flight = history.in_flight(last, &shows).take(MAX_BYTES);
        let in_flight = sorted(in_flight, |packet| (history.send_of(packet.id.message), packet.id));
        let in_flight = in_flight.into_iter().filter_map(|packet| {
            let send = history.send_of(packet.id.message)?;
            Some(self.arrow(history.message_of(send)?, "--)", packet.id.to, "in flight"))
        });
        let mut text = "sequenceDiagram\n".to_owned();
        for line in chain!(title, participants, forgotten, records, in_flight) {
            text.extend(["    ", &line, "\n"]);
            if text.len() > MAX_BYTES {
                return Err(io::Error::other(format!(
                    "the diagram is over Mermaid's limit of {MAX_BYTES} characters; choose a \
                     shorter time (--from, --to), hide kinds of message (--hide), or use svg"
                )));
            }
        }
        out.write_all(text.as_bytes())
    }

    /// None for a record that is left out.
    fn line(self, record: &Record) -> Option<String> {
        let time = record.time;
        Some(match (&record.what, &record.clocks) {
            (What::Receive { message, .. }, Some(clocks)) => {
                self.arrow(message, "->>", clocks.pid, &format!("received {time}"))
            }
            (What::Lose { message, cause, .. }, Some(clocks)) => {
                self.arrow(message, "--x", clocks.pid, &format!("lost {time} ({cause})"))
            }
            (What::Send(_) | What::Timer(_) | What::Log(_) | What::Tick, _) => return None,
            (what, _) if let (Some(Action::Activate(..)), Time(0)) = (what.action(), time) => {
                return None;
            }
            (what, _) if let Some(Action::Caption(text)) = what.action() => self.caption(text)?,
            (What::Status, Some(Clocks { status: Some(status), .. })) => {
                self.note(record.pid(), time, status)
            }
            (What::Calm, _) => self.note(None, time, "calm"),
            (What::Clock { was, .. }, Some(clocks)) if clocks.local != *was => {
                self.note(record.pid(), time, &format!("clock {:+}ms", clocks.local - *was))
            }
            (what, _) => {
                let pid = record.pid().filter(|_| !matches!(what, What::Violation(_)));
                self.note(pid, time, &text_of(record))
            }
        })
    }

    fn arrow(self, message: &Message, shape: &str, to: Pid, end: &str) -> String {
        let envelope = &message.envelope;
        let stamp = match (self.view.stamps, &envelope.vector) {
            (Stamps::Off, _) => String::new(),
            (Stamps::Blank, _) => " (?)".to_owned(),
            (Stamps::Vector, Some(vector)) => format!(" ({})", vector.iter().format(",")),
            _ => format!(" L{}", envelope.lamport),
        };
        let payload =
            label(&(shorten(Label::of_message(message), LABEL_WIDTH) + &stamp), 2 * LABEL_WIDTH);
        let (from, sent) = (envelope.id.from, message.sent);
        format!("{from}{shape}{to}: {payload}<br/>sent {sent}, {end}")
    }

    fn note(self, pid: Option<Pid>, time: Time, text: &str) -> String {
        self.note_over(pid, &format!("{time} {}", label(text, 2 * LABEL_WIDTH)))
    }

    /// Left out with blank stamps, since it might tell what belongs in them.
    fn caption(self, text: &str) -> Option<String> {
        let is_shown = !text.trim().is_empty() && self.view.stamps != Stamps::Blank;
        let mut lines =
            textwrap::wrap(text, LABEL_WIDTH).into_iter().map(|line| label(&line, 2 * LABEL_WIDTH));
        is_shown.then(|| self.note_over(None, &lines.join("<br/>")))
    }

    /// A note over one process, or over all.
    fn note_over(self, pid: Option<Pid>, text: &str) -> String {
        let [first, last] = [0, self.history.lanes() - 1].map(|place| self.history.pid_at(place));
        let over = pid.map_or(format!("{first},{last}"), |pid| pid.to_string());
        format!("Note over {over}: {text}")
    }
}

/// Text in which all that Mermaid could take for syntax is an entity code.
fn label(text: &str, width: usize) -> String {
    let text = itertools::join(shorten(text, width).split_whitespace(), " ");
    // At the start of a label, `wrap:` and `nowrap:` are directives.
    let is_directive =
        ["wrap:", "nowrap:"].iter().any(|word| text.to_lowercase().starts_with(word));
    // Before it parses, Mermaid takes `style a:#f;` for CSS. A colon before a space is safe.
    let escape = |(place, c): (usize, char)| match c {
        ':' if place > 0 && !is_directive && text[place..].starts_with(": ") => c.to_string(),
        _ if c.is_alphanumeric() || " .,()+-=/|?!".contains(c) => c.to_string(),
        _ => format!("#{};", c as u32),
    };
    text.char_indices().map(escape).collect()
}
