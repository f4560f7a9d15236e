//! The keys that wait for the loop. Lua that runs long lets them be read too, and so be stopped.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io;
use std::rc::Rc;
use std::time::{Duration, Instant};

use crossterm::event::{self, Event, KeyCode};

use super::keys::Key;

/// How long a key that asks to stop waits for the loop, before a script is interrupted for it.
const PATIENCE: Duration = Duration::from_millis(300);

/// What wakes the loop.
pub enum Input {
    Key(Key),
    Paste(String),
    /// A signal, or a new size.
    Other,
}

/// Each input comes with the time at which it was read.
#[derive(Clone, Default)]
pub struct Keyboard(Rc<RefCell<VecDeque<(Instant, Input)>>>);

impl Keyboard {
    /// The next input, if it comes within `patience`. With none, it waits for ever.
    pub fn next(&self, patience: Option<Duration>) -> io::Result<Option<Input>> {
        if self.0.borrow().is_empty() && patience.map_or(Ok(true), has_event)? {
            self.read()?;
        }
        Ok(self.0.borrow_mut().pop_front().map(|(_, input)| input))
    }

    /// The characters that are waiting already, up to the next other key.
    pub fn typed_ahead(&self) -> io::Result<String> {
        self.read_all()?;
        let typed = |input: &Input| if let Input::Key(key) = input { key.typed() } else { None };
        let mut waiting = self.0.borrow_mut();
        let text: String = waiting.iter().map_while(|(_, input)| typed(input)).collect();
        waiting.drain(..text.chars().count());
        Ok(text)
    }

    /// Whether `q`, Ctrl-C or Esc has waited too long.
    pub fn asks_to_stop(&self) -> bool {
        use KeyCode::{Char, Esc};
        let is_overdue = |(since, input): &(Instant, Input)| {
            let Input::Key(Key { code, ctrl }) = input else { return false };
            matches!((code, ctrl), (Char('q'), false) | (Char('c'), true) | (Esc, _))
                && since.elapsed() > PATIENCE
        };
        self.read_all().is_err() || self.0.borrow().iter().any(is_overdue)
    }

    fn read_all(&self) -> io::Result<()> {
        while has_event(Duration::ZERO)? {
            self.read()?;
        }
        Ok(())
    }

    fn read(&self) -> io::Result<()> {
        let add = |input| self.0.borrow_mut().push_back((Instant::now(), input));
        match event::read()? {
            Event::Key(event) => Key::presses(event).map(Input::Key).for_each(add),
            Event::Paste(text) => add(Input::Paste(text)),
            _ => add(Input::Other),
        }
        Ok(())
    }
}

fn has_event(patience: Duration) -> io::Result<bool> {
    // crossterm spins through a fraction of a millisecond, and given no time does not look at all.
    event::poll(Duration::from_millis(patience.as_millis() as u64) + Duration::from_micros(30))
}
