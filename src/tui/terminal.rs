//! Taking the terminal over, and giving it back however the program ends.

use std::cell::Cell;
use std::io::{self, BufWriter, IsTerminal, Read, Write};
use std::mem::ManuallyDrop;
use std::os::unix::net::UnixStream;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use crossterm::event::{DisableBracketedPaste, EnableBracketedPaste};
use crossterm::terminal::{self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute};
use ratatui::Frame;
use ratatui::backend::CrosstermBackend;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{self, Signal};
use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGWINCH};
use signal_hook::{flag, low_level};

const FATAL_SIGNALS: [i32; 4] = [SIGTERM, SIGHUP, SIGINT, SIGQUIT];
/// How long the loop gets to end by itself, before the watchdog ends the process.
const GRACE: Duration = Duration::from_millis(1200);
/// How long the watchdog leaves keys to the loop.
const READING: Duration = Duration::from_millis(50);
/// Room for a frame, so that it goes out in one write.
const FRAME_BYTES: usize = 1 << 16;

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

/// What signals have asked for.
#[derive(Clone, Default)]
struct Requests {
    /// The signal to die of, or 0.
    end: Arc<AtomicUsize>,
    stop: Arc<AtomicBool>,
    resume: Arc<AtomicBool>,
}

/// Standard output, counting the bytes that go through it.
struct Metered(Rc<Cell<usize>>);

impl Write for Metered {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        io::stdout().write(bytes).inspect(|count| self.0.update(|sent| sent + count))
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}

/// The terminal, in raw mode until this is dropped.
pub struct Terminal {
    // Its own drop prints to stderr, which panics once the terminal is gone.
    screen: ManuallyDrop<ratatui::Terminal<CrosstermBackend<BufWriter<Metered>>>>,
    sent: Rc<Cell<usize>>,
    requests: Requests,
}

impl Terminal {
    pub fn open() -> io::Result<Self> {
        if !io::stdout().is_terminal() {
            return Err(io::Error::other(
                "the interface needs a terminal; `lanesim run FILE` prints a run instead",
            ));
        }
        let requests = listen()?;
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            give_back();
            report(panic);
        }));
        let sent = Rc::new(Cell::new(0));
        let out = BufWriter::with_capacity(FRAME_BYTES, Metered(sent.clone()));
        let backend = CrosstermBackend::new(out);
        let mut terminal =
            Self { screen: ManuallyDrop::new(ratatui::Terminal::new(backend)?), sent, requests };
        terminal.take()?;
        // From here on crossterm listens for the SIGWINCH with which the watchdog wakes the loop.
        crossterm::event::poll(Duration::ZERO)?;
        Ok(terminal)
    }

    /// Sends a frame, and returns how many bytes that took.
    pub fn draw(&mut self, view: impl FnOnce(&mut Frame)) -> io::Result<usize> {
        self.screen.draw(view)?;
        Ok(self.sent.take())
    }

    /// Starts from a blank screen, so that the next frame is sent whole.
    pub fn take(&mut self) -> io::Result<()> {
        terminal::enable_raw_mode()?;
        if !IS_TAKEN.swap(true, SeqCst) {
            execute!(io::stdout(), EnterAlternateScreen, EnableBracketedPaste)?;
        }
        // `clear` would ask the terminal where its cursor is, and wait for the answer.
        let size = self.screen.size()?;
        self.screen.resize(size.into())
    }

    /// Hands the terminal to the shell until the user brings the program back.
    pub fn suspend(&mut self) -> io::Result<()> {
        // Under `ssh -t host lanesim` there is no such shell, and stopping would hang the session.
        if process::getsid(None)? == process::getpgrp() {
            return Ok(());
        }
        give_back();
        process::kill_current_process_group(Signal::STOP)?;
        self.take()
    }

    /// Does what signals have asked for. Returns the signal that ends the program, if one came.
    pub fn obey_signals(&mut self) -> io::Result<Option<i32>> {
        if self.requests.stop.swap(false, SeqCst) {
            self.suspend()?;
        }
        if self.requests.resume.swap(false, SeqCst) {
            // The shell has reset the modes, which crossterm would not notice.
            terminal::disable_raw_mode()?;
            self.take()?;
        }
        Ok(Some(self.requests.end.load(SeqCst) as i32).filter(|signal| *signal != 0))
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        give_back();
    }
}

fn give_back() {
    if IS_TAKEN.swap(false, SeqCst) {
        // The clearing is for consoles without a second screen. Failure means the terminal is gone.
        let (clear, home) = (Clear(ClearType::All), cursor::MoveTo(0, 0));
        let _ = execute!(io::stdout(), DisableBracketedPaste, clear, home);
        let _ = execute!(io::stdout(), LeaveAlternateScreen, cursor::Show);
        let _ = terminal::disable_raw_mode();
    }
}

fn listen() -> io::Result<Requests> {
    let requests = Requests::default();
    for signal in FATAL_SIGNALS {
        flag::register_usize(signal, requests.end.clone(), signal as usize)?;
    }
    flag::register(SIGTSTP, requests.stop.clone())?;
    flag::register(SIGCONT, requests.resume.clone())?;
    let (signals, writer) = UnixStream::pair()?;
    for signal in FATAL_SIGNALS.into_iter().chain([SIGTSTP, SIGCONT]) {
        low_level::pipe::register(signal, writer.try_clone()?)?;
    }
    let end = requests.end.clone();
    std::thread::Builder::new().name("watchdog".into()).spawn(move || watch(signals, &end))?;
    Ok(requests)
}

/// Sleeps until a signal comes or the terminal goes away, and wakes the loop for it.
///
/// On a dead terminal crossterm spins for ever (its issue 793), so the process is ended from here.
/// Nothing is lost by that: the loop writes the recovery files before it waits for a key.
fn watch(mut signals: UnixStream, end: &AtomicUsize) {
    let terminal = io::stdout();
    loop {
        // FreeBSD wakes only those for a hang-up who wait to read or to write.
        let mut sources =
            [PollFd::new(&terminal, PollFlags::IN), PollFd::new(&signals, PollFlags::IN)];
        let _ = poll(&mut sources, None);
        let [line, signal] = sources.map(|source| source.revents());
        let is_gone = line.intersects(PollFlags::HUP | PollFlags::ERR | PollFlags::NVAL);
        if is_gone {
            end.store(SIGHUP as usize, SeqCst);
        } else if signal.is_empty() {
            std::thread::sleep(READING);
            continue;
        } else {
            let _ = signals.read(&mut [0; 16]);
        }
        let _ = low_level::raise(SIGWINCH);
        if let signal @ 1.. = end.load(SeqCst) {
            std::thread::sleep(if is_gone { GRACE / 4 } else { GRACE });
            if !is_gone {
                give_back();
            }
            crate::files::discard_temporaries();
            let _ = low_level::emulate_default_handler(signal as i32);
        }
    }
}
