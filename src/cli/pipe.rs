//! Writing to a reader that may go away, as `head` does.

use std::io::{self, BufWriter, Write};
use std::time::Duration;

use eyre::Result;

use super::status::tell;
use crate::cycles::Config;
use crate::files;
use crate::lanes::{Setup, Simulation};
use crate::scenario::Source;

const BUFFER_BYTES: usize = 1 << 16;
/// Most errors come at once, so even work that is not judged gets this long.
const GRACE: Duration = Duration::from_millis(500);

/// The work that goes on unread once the reader has gone.
#[derive(Clone, Copy)]
pub enum Unread<'a> {
    /// A result that is already known.
    Text,
    Scenario(&'a Setup),
    Experiment(&'a Source, &'a Config),
}

impl Unread<'_> {
    /// Whether more than the output depends on its end: a property, a script or a file.
    fn must_finish(self) -> bool {
        match self {
            Self::Text => true,
            Self::Scenario(setup) => {
                !setup.scenario().scripts.is_empty()
                    || Simulation::new(setup).map_or(true, |run| !run.claims().is_empty())
            }
            Self::Experiment(source, config) => {
                !source.needs(config).is_empty() || config.keys().any(|key| key.ends_with(".outf"))
            }
        }
    }
}

/// Has `fill` write to standard output.
pub fn print<T>(fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    write(&mut io::stdout().lock(), Unread::Text, fill)
}

/// Has `fill` write to `out`, through a buffer. A closed pipe is no error.
pub fn write<T>(
    out: &mut dyn Write,
    unread: Unread,
    fill: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, Pipe { out: Some(out), unread });
    let result = fill(&mut out)?;
    out.flush()?;
    Ok(result)
}

struct Pipe<'a> {
    /// `None` once the reader has gone.
    out: Option<&'a mut dyn Write>,
    unread: Unread<'a>,
}

impl Pipe<'_> {
    fn attempt(&mut self, act: &dyn Fn(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        match self.out.as_mut().map_or(Ok(()), |out| act(out)) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => self.out = None,
            other => return other,
        }
        let must_finish = self.unread.must_finish();
        let wait = move || {
            std::thread::sleep(GRACE);
            if !must_finish {
                files::discard_temporaries();
                std::process::exit(0);
            }
            tell("note", "the output was closed; running on to the end, to tell how it ends");
        };
        std::thread::Builder::new().spawn(wait).map(drop)
    }
}

impl Write for Pipe<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.attempt(&|out| out.write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt(&|out| out.flush())
    }
}
