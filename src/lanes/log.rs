//! Records as lines of the log.

use std::borrow::Cow;
use std::fmt::{self, Write};

use super::event::ActionKind;
use super::trace::{Clocks, Loss, Message, Record, What};
use crate::text::printable;

const TIME_WIDTH: usize = 7;

impl Record {
    /// Appends the log line to `line`: global time, PID, what happened, and the process's clocks.
    ///
    /// The line has no control characters, whatever the protocol wrote.
    pub fn write_line(&self, line: &mut String) {
        let start = line.len();
        // Only a broken `Debug` in a payload can fail, and then the rest is still worth showing.
        let _ = self.write_raw(line);
        if let Cow::Owned(safe) = printable(&line[start..]) {
            line.replace_range(start.., &safe);
        }
    }

    // Filters and exports format millions of lines, so the common parts avoid `write!`.
    fn write_raw(&self, line: &mut String) -> fmt::Result {
        let mut digits = itoa::Buffer::new();
        let seconds = digits.format(self.time.0 / 1000);
        line.extend(std::iter::repeat_n(' ', TIME_WIDTH.saturating_sub(seconds.len() + 5)));
        line.extend([seconds, "."]);
        line.extend([&digits.format(1000 + self.time.0 % 1000)[1..], "s "]);
        match self.pid() {
            Some(pid) => push(line, "P", pid.0),
            None => line.push_str("--"),
        }
        line.push(' ');
        self.write_what(line)?;
        if let (What::Send(_) | What::Receive { .. }, Some(name)) = (&self.what, self.what.name()) {
            line.extend(["  (event ", name, ")"]);
        }
        if let Some(clocks) = &self.clocks {
            write_clocks(clocks, line);
        }
        Ok(())
    }

    /// Appends only what happened. Unlike a whole line, this may hold control characters.
    pub fn write_what(&self, line: &mut String) -> fmt::Result {
        match &self.what {
            What::Send(message) => {
                write_id("send  #", message, line);
                match message.to {
                    Some(to) => push(line, " to P", to.0),
                    None => line.push_str(" to all"),
                }
                write_payload(message, line)
            }
            What::Receive { message, copy, handled } => {
                write_arrival("recv  #", message, *copy, line)?;
                line.write_str(if *handled { "" } else { "  (not handled)" })
            }
            What::Lose { message, copy, cause, .. } => {
                write_arrival("lost  #", message, *copy, line)?;
                write!(line, "  ({cause})")
            }
            What::Act(action) => write!(line, "{action}"),
            What::Timer(timer) => write!(line, "timer {timer:?}"),
            What::Clock { was, variance } => {
                let local = self.clocks.as_ref().map_or(*was, |clocks| clocks.local);
                write!(line, "clock {was} to {local} ({:+}ms), variance {variance}", local - *was)
            }
            What::Status => {
                let status = self.clocks.as_ref().and_then(|clocks| clocks.status.as_deref());
                write!(line, "status {}", status.unwrap_or("cleared"))
            }
            What::Output(output) => write!(line, "output {output:?}"),
            What::Log(text) => write!(line, "log   {text}"),
            What::Warning(text) => write!(line, "warning: {text}"),
            What::Calm => line.write_str("calm  links are healed, and no more faults come"),
            What::Round(round) => write!(line, "round {round}"),
            What::Link { neighbour, is_up: true } => write!(line, "link  to {neighbour} is up"),
            What::Link { neighbour, .. } => write!(line, "link  to {neighbour} is down"),
            What::Marked { neighbour, is_marked: true } => {
                write!(line, "mark  link to {neighbour}")
            }
            What::Marked { neighbour, .. } => write!(line, "unmark link to {neighbour}"),
            What::Tick => line.write_str("tick"),
            What::Thaw => line.write_str("thaw"),
            What::Violation(violation) => write!(line, "VIOLATED {violation}"),
        }
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut line = String::new();
        self.write_line(&mut line);
        f.write_str(&line)
    }
}

impl What {
    /// One word for the kind of record, for programs that read a trace.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Send(_) => "send",
            Self::Receive { .. } => "recv",
            Self::Lose { .. } => "lost",
            Self::Timer(_) => "timer",
            Self::Clock { .. } => "clock",
            Self::Status => "status",
            Self::Output(_) => "output",
            Self::Log(_) => "log",
            Self::Warning(_) => "warning",
            Self::Calm => "calm",
            Self::Round(_) => "round",
            Self::Link { .. } => "link",
            Self::Marked { .. } => "marked",
            Self::Tick => "tick",
            Self::Thaw => "thaw",
            Self::Violation(_) => "violation",
            Self::Act(action) => ActionKind::from(&**action).into(),
        }
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Outage => "outage",
            Self::Dropped => "dropped",
            Self::Cut => "link cut",
            Self::Crashed => "receiver down",
            Self::Gone => "receiver gone",
        })
    }
}

fn push(line: &mut String, label: &str, number: impl itoa::Integer) {
    line.push_str(label);
    line.push_str(itoa::Buffer::new().format(number));
}

fn write_id(label: &str, message: &Message, line: &mut String) {
    push(line, label, message.envelope.id.from.0);
    push(line, ".", message.envelope.id.nth);
}

fn write_arrival(label: &str, message: &Message, copy: u32, line: &mut String) -> fmt::Result {
    write_id(label, message, line);
    push(line, " from P", message.envelope.id.from.0);
    write_payload(message, line)?;
    line.write_str(if copy > 0 { "  (duplicate)" } else { "" })
}

fn write_payload(message: &Message, line: &mut String) -> fmt::Result {
    line.push_str("  ");
    if message.among_others {
        line.extend([&message.protocol, ": "]);
    }
    write!(line, "{:?}", message.payload)
}

fn write_clocks(clocks: &Clocks, line: &mut String) {
    push(line, "  [", clocks.local.0);
    push(line, "ms L", clocks.lamport);
    if let Some(vector) = &clocks.vector {
        for (index, entry) in vector.iter().enumerate() {
            push(line, if index == 0 { " (" } else { "," }, *entry);
        }
        line.push(')');
    }
    if let Some(status) = &clocks.status {
        line.extend([" ", status]);
    }
    line.push(']');
}
