//! The terminal interface.
//!
//! A key becomes a command (`command`), which updates the `App` (`update`), which the `panels` then
//! draw. A tab is a `ScenarioTab` or an `ExperimentTab`. Only this file,
//! `input` and `terminal` touch the terminal, so tests drive all the rest with keys alone.

mod app;
mod check;
mod command;
mod config;
mod environment;
mod experiment;
mod hints;
mod input;
mod keymap;
mod keys;
mod labels;
mod log;
mod menu;
mod panels;
mod popup;
mod scenario;
mod state;
mod tab;
mod task;
mod terminal;
#[cfg(test)]
mod tests;
mod undo;
mod update;
mod work;

use std::io;
use std::time::{Duration, Instant};

use eyre::{Result, eyre};

use self::app::{App, Request};
pub(crate) use self::environment::Environment;
pub use self::environment::Options;
use self::input::{Input, Keyboard};
use self::terminal::Terminal;
use self::work::Pace;
use crate::Library;

/// The seconds from one frame to the next, unless a key comes between.
const FRAME_SECONDS: (f64, f64) = (0.04, 1.0);
/// A busy picture gets fewer frames, so that a slow line keeps up with it.
const BYTES_PER_SECOND: f64 = 7000.0;
/// How long the simulations may run before the loop looks for a key.
const SLICE: Duration = Duration::from_millis(3);
/// The same after a key that has had to wait for them already.
const SHORT_SLICE: Duration = Duration::from_millis(1);
/// A longer gap between two turns means that the program was stopped, and is not played.
const LONGEST_TURN: Duration = Duration::from_millis(1250);

/// Runs the interface until the user quits. A bad file is an error before the terminal is touched.
pub fn run(library: &Library, options: Options) -> Result<()> {
    let environment = Environment::detect(options.ascii);
    let mut app = App::new(library, environment, &options).map_err(|error| eyre!(error))?;
    let signal = main_loop(&mut app, &mut Terminal::open()?)?;
    // An unfinished export takes its temporary file along.
    app.exports.clear();
    // Freeing a long history record by record would only keep the user waiting.
    std::mem::forget(app);
    Ok(signal.map_or(Ok(()), signal_hook::low_level::emulate_default_handler)?)
}

/// Returns the signal that ended it, if one did.
fn main_loop(app: &mut App, terminal: &mut Terminal) -> io::Result<Option<i32>> {
    let (mut last_turn, mut next_frame) = (Instant::now(), Instant::now());
    let (mut pace, mut slice) = (Pace::Idle, SLICE);
    let keyboard = Keyboard::default();
    let listener = keyboard.clone();
    crate::script::interrupt_when(move || listener.asks_to_stop());
    loop {
        if let Some(signal) = terminal.obey_signals()? {
            return Ok(Some(signal));
        }
        match app.request.take() {
            Some(Request::Quit) => return Ok(None),
            Some(Request::Suspend) => terminal.suspend()?,
            Some(Request::Redraw) => terminal.take()?,
            None => {}
        }

        let now = Instant::now();
        let passed = if pace == Pace::Idle { Duration::ZERO } else { now - last_turn };
        (pace, last_turn, slice) = (app.tick(passed.min(LONGEST_TURN), now + slice), now, SLICE);
        if app.request.is_some() {
            continue;
        }
        if pace == Pace::Idle || now >= next_frame {
            let bytes = terminal.draw(|frame| panels::draw(app, frame))?;
            let gap = (bytes as f64 / BYTES_PER_SECOND).clamp(FRAME_SECONDS.0, FRAME_SECONDS.1);
            next_frame = now + Duration::from_secs_f64(gap);
        }

        let patience = match pace {
            Pace::Idle => None,
            Pace::Frames => Some(next_frame.saturating_duration_since(Instant::now())),
            Pace::Busy => Some(Duration::ZERO),
        };
        match keyboard.next(patience)? {
            Some(Input::Key(key)) => {
                app.press(key);
                // Each change compiles the pattern anew, so a burst of keys makes only one.
                if app.is_filtering() {
                    app.paste(&keyboard.typed_ahead()?);
                }
            }
            Some(Input::Paste(text)) => app.paste(&text),
            Some(Input::Other) => {}
            None => continue,
        }
        next_frame = last_turn;
        if pace != Pace::Idle {
            slice = SHORT_SLICE;
        }
    }
}
