//! A Mermaid sequence diagram.
//!
//! Its arrows take no time, so each stands where its flight ended, and its label has both times.

use std::fmt::{self, Write as _};
use std::io::{self, Write};

use super::picture::Picture;
use crate::diagram::{Label, Stamps, View};
use crate::history::{History, shorten};
use crate::lanes::{Action, Clocks, Message, Pid, Record, Time, What};

/// Mermaid's own `maxTextSize`.
const MAX_BYTES: usize = 50_000;
const LABEL_WIDTH: usize = 48;

impl Picture<'_> {
    pub fn write_mermaid(self, out: &mut dyn Write) -> io::Result<()> {
        let (history, view, title) = (self.history, self.view, self.typeset_title());
        let mut script = Script { history, view, text: "sequenceDiagram\n".to_owned() };
        if !title.trim().is_empty() {
            script.line(format_args!("title {}", label(&title, 120)))?;
        }
        for pid in (0..history.lanes()).map(|place| history.pid_at(place)) {
            let name = history.setup().names().get(&pid);
            let alias = name.map(|name| format!(" as {}", label(name, LABEL_WIDTH)));
            script.line(format_args!("participant {pid}{}", alias.unwrap_or_default()))?;
        }
        if view.reaches_forgotten(history) {
            script.note(None, history.kept_since(), "earlier events are not kept")?;
        }
        let indices = view.records_in_sight(history);
        for (index, record) in history.records(indices.clone()) {
            if !view.hides(history, index) {
                script.record(record)?;
            }
        }
        let edge = history.cursor_after(indices.end.saturating_sub(1));
        let last = if indices.end < view.cursor.records { edge } else { view.cursor };
        for copy in history.in_flight(last, MAX_BYTES).iter().rev() {
            let send = history.send_of(copy.id.message).filter(|send| !view.hides(history, *send));
            if let Some(message) = send.and_then(|send| history.message_of(send)) {
                script.arrow(message, "--)", copy.id.to, "in flight")?;
            }
        }
        out.write_all(script.text.as_bytes())
    }
}

struct Script<'a> {
    history: &'a History,
    view: &'a View,
    text: String,
}

impl Script<'_> {
    fn record(&mut self, record: &Record) -> io::Result<()> {
        let time = record.time;
        match (&record.what, &record.clocks) {
            (What::Receive { message, .. }, Some(clocks)) => {
                self.arrow(message, "->>", clocks.pid, &format!("received {time}"))
            }
            (What::Lose { message, cause, .. }, Some(clocks)) => {
                self.arrow(message, "--x", clocks.pid, &format!("lost {time} ({cause})"))
            }
            (What::Send(_) | What::Timer(_) | What::Log(_) | What::Tick, _) => Ok(()),
            (what, _) if let (Some(Action::Activate(..)), Time(0)) = (what.action(), time) => {
                Ok(())
            }
            (What::Act(action), _) if let Action::Caption(text) = &**action => self.caption(text),
            (What::Status, Some(Clocks { status: Some(status), .. })) => {
                self.note(record.pid(), time, status)
            }
            (What::Calm, _) => self.note(None, time, "calm"),
            (What::Clock { was, .. }, Some(clocks)) if clocks.local != *was => {
                self.note(record.pid(), time, &format!("clock {:+}ms", clocks.local - *was))
            }
            (what, _) => {
                let mut text = String::new();
                record.write_what(&mut text).map_err(io::Error::other)?;
                let pid = record.pid().filter(|_| !matches!(what, What::Violation(_)));
                self.note(pid, time, &text)
            }
        }
    }

    fn arrow(&mut self, message: &Message, shape: &str, to: Pid, end: &str) -> io::Result<()> {
        let envelope = &message.envelope;
        let stamp = match (self.view.stamps, &envelope.vector) {
            (Stamps::Off, _) => String::new(),
            (Stamps::Blank, _) => " (?)".to_owned(),
            (Stamps::Vector, Some(vector)) => format!(" ({})", itertools::join(vector.iter(), ",")),
            _ => format!(" L{}", envelope.lamport),
        };
        let payload =
            label(&(shorten(Label::of_message(message), LABEL_WIDTH) + &stamp), 2 * LABEL_WIDTH);
        let (from, sent) = (envelope.id.from, message.sent);
        self.line(format_args!("{from}{shape}{to}: {payload}<br/>sent {sent}, {end}"))
    }

    /// A note over one process, or over all.
    fn note(&mut self, pid: Option<Pid>, time: Time, text: &str) -> io::Result<()> {
        self.note_over(pid, format_args!("{time} {}", label(text, 2 * LABEL_WIDTH)))
    }

    /// Left out with blank stamps, since it might tell what belongs in them.
    fn caption(&mut self, text: &str) -> io::Result<()> {
        if text.trim().is_empty() || self.view.stamps == Stamps::Blank {
            return Ok(());
        }
        let lines = textwrap::wrap(text, LABEL_WIDTH).into_iter();
        let lines = lines.map(|line| label(&line, 2 * LABEL_WIDTH));
        self.note_over(None, format_args!("{}", itertools::join(lines, "<br/>")))
    }

    fn note_over(&mut self, pid: Option<Pid>, text: fmt::Arguments) -> io::Result<()> {
        let [first, last] = [0, self.history.lanes() - 1].map(|place| self.history.pid_at(place));
        let over = pid.map_or(format!("{first},{last}"), |pid| pid.to_string());
        self.line(format_args!("Note over {over}: {text}"))
    }

    fn line(&mut self, line: fmt::Arguments) -> io::Result<()> {
        writeln!(self.text, "    {line}").map_err(io::Error::other)?;
        if self.text.len() <= MAX_BYTES {
            return Ok(());
        }
        Err(io::Error::other(format!(
            "the diagram is over Mermaid's limit of {MAX_BYTES} characters; choose a shorter \
             time (--from, --to), hide kinds of message (--hide), or use svg"
        )))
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
