//! A program in a pseudo-terminal, and the screen that it draws. The benchmark uses this too.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::BorrowedFd;
use std::path::Path;
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, ExitStatus, MasterPty, PtySize, native_pty_system};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

/// Only a test that has failed waits this long.
const PATIENCE: Duration = Duration::from_secs(30);

/// `program` in a UTF-8 terminal, working in `home`, which is also where its own files go.
pub fn command(program: impl AsRef<std::ffi::OsStr>, args: &[&str], home: &Path) -> CommandBuilder {
    let mut command = CommandBuilder::new(program);
    command.args(args);
    command.cwd(home);
    command.env_clear();
    command.env("PATH", std::env::var_os("PATH").unwrap_or_default());
    command.env("SHELL", "/bin/sh");
    command.env("HOME", home);
    command.env("TERM", "xterm-256color");
    command.env("LANG", "C.UTF-8");
    command
}

pub fn blank_screen(cols: u16, rows: u16) -> vt100::Parser {
    vt100::Parser::new(rows.try_into().unwrap(), cols.try_into().unwrap(), 0)
}

pub struct Pty {
    /// None once the line is dead.
    pub line: Option<(Box<dyn MasterPty + Send>, File)>,
    pub child: Box<dyn Child + Send + Sync>,
    pub parser: vt100::Parser,
    /// All that the program has written.
    pub output: Vec<u8>,
}

impl Pty {
    pub fn spawn(command: CommandBuilder, cols: u16, rows: u16) -> Self {
        let pair =
            native_pty_system().openpty(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        // SAFETY: the master is open until after the descriptor has been duplicated.
        let master = unsafe { BorrowedFd::borrow_raw(pair.master.as_raw_fd().unwrap()) };
        let file = File::from(master.try_clone_to_owned().unwrap());
        let child = pair.slave.spawn_command(command).unwrap();
        let parser = blank_screen(cols, rows);
        Self { line: Some((pair.master, file)), child, parser, output: Vec::new() }
    }

    pub fn send(&mut self, keys: &str) -> &mut Self {
        self.line.as_mut().unwrap().1.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Takes in what the program writes next. Returns false if nothing came within `patience`.
    pub fn read(&mut self, patience: Duration) -> bool {
        let Some((_, file)) = &mut self.line else { return false };
        let mut bytes = [0; 1 << 14];
        let patience = Timespec::try_from(patience).unwrap();
        let is_ready = poll(&mut [PollFd::new(file, PollFlags::IN)], Some(&patience)) == Ok(1);
        let count = if is_ready { file.read(&mut bytes).unwrap_or(0) } else { 0 };
        self.parser.process(&bytes[..count]);
        self.output.extend(&bytes[..count]);
        count > 0
    }

    pub fn screen(&self) -> String {
        self.parser.screen().contents()
    }

    #[track_caller]
    pub fn until(&mut self, what: &str, mut holds: impl FnMut(&mut Self) -> bool) -> &mut Self {
        let start = Instant::now();
        while !holds(self) {
            assert!(start.elapsed() < PATIENCE, "waited in vain for {what}:\n{}", self.screen());
            if !self.read(Duration::from_millis(5)) {
                std::thread::sleep(Duration::from_micros(200));
            }
        }
        self
    }

    #[track_caller]
    pub fn sees(&mut self, text: &str) -> &mut Self {
        self.until(text, |pty| pty.screen().contains(text))
    }

    /// Waits for the program to end, and reads its last words.
    #[track_caller]
    pub fn status(&mut self) -> ExitStatus {
        self.until("the end", |pty| pty.child.try_wait().unwrap().is_some());
        while self.read(Duration::ZERO) {}
        self.child.wait().unwrap()
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            let _ = self.child.kill();
        }
    }
}
