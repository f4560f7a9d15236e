//! A file's bytes, from the disk or from the bundle.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use include_dir::{Dir, include_dir};

use crate::cycles;
use crate::files::{self, Entry};

/// The files that are compiled into the program.
pub(super) static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/scenarios");

/// The bytes of a file, and where they are from. It displays as the name for messages.
#[derive(Clone, Debug)]
pub struct Source {
    /// Where it is.
    pub origin: Origin,
    /// What it held when it was read.
    pub bytes: Arc<[u8]>,
}

/// Where a [`Source`] is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// On disk.
    File(PathBuf),
    /// In the program, at this path within `scenarios/`.
    Bundled(&'static Path),
}

/// What a [`Source`] holds, going by its extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A scenario: `.ron`.
    Scenario,
    /// A simulation saved by VS-Sim: `.dat`.
    VsSim,
    /// An experiment in PeerSim's config language: anything else.
    Experiment,
}

impl Source {
    /// The file at `path`. Errors name it.
    pub fn read(path: &Path) -> io::Result<Self> {
        let named =
            |error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", path.display()));
        let bytes = files::read(path).map_err(named)?;
        Ok(Self { origin: Origin::File(path.to_owned()), bytes: bytes.into() })
    }

    /// The file at `relative` from this one's folder, on disk or in the bundle as this one is.
    pub fn sibling(&self, relative: &str) -> io::Result<Self> {
        let path = self.folder().join(relative);
        match self.origin {
            Origin::File(_) => Self::read(&path),
            Origin::Bundled(_) => Self::bundled(&path).ok_or_else(|| {
                io::Error::new(io::ErrorKind::NotFound, format!("{relative}: no such bundled file"))
            }),
        }
    }

    /// Reads it as an experiment's config.
    pub fn config(&self) -> cycles::Result<cycles::Config> {
        let what = match &*files::extension(self.path()) {
            "lua" | "py" => {
                let own = self.scenario_beside().map(|it| format!(", such as {}", it.display()));
                let own = own.unwrap_or_default();
                format!("a script: open the scenario or config that names it{own}")
            }
            "dot" | "gv" => format!("a graph: give a scenario --set 'sim.topology=file {self}'"),
            "java" => {
                "Java, which lanesim cannot read: port it, as docs/from-peersim.md shows".into()
            }
            _ if self.bytes.trim_ascii_start().starts_with(b"Scenario(") => {
                "a scenario: end its name in .ron".into()
            }
            _ => {
                let folder = self.on_disk().and_then(Path::parent);
                return cycles::Config::parse(&self.to_string(), folder, &self.bytes);
            }
        };
        Err(cycles::Error::new(format!("{self} is {what}")))
    }

    /// A scenario in its folder that names it. A counterexample does too, but has a longer name.
    fn scenario_beside(&self) -> Option<PathBuf> {
        let quoted = format!("\"{}\"", self.path().file_name()?.display());
        let names_it = |path: &PathBuf| {
            let text = || files::decode(&files::read(path).ok()?).ok();
            Kind::of(path) == Kind::Scenario
                && path.is_file()
                && text().is_some_and(|text| text.contains(&quoted))
        };
        let entries = files::folder_of(self.path()).read_dir().ok()?.flatten();
        let paths = entries.map(|entry| self.folder().join(entry.file_name()));
        paths.filter(names_it).min_by_key(|path| path.as_os_str().len())
    }

    /// The bundled file at `path` within `scenarios/`.
    pub(crate) fn bundled(path: &Path) -> Option<Self> {
        let file = FILES.get_file(path)?;
        Some(Self { origin: Origin::Bundled(file.path()), bytes: file.contents().into() })
    }

    /// `bytes` in place of the file at `path`, which is bundled or else on disk.
    pub(crate) fn recovered(path: &Path, bytes: &[u8]) -> Self {
        let origin = Self::bundled(path).map_or(Origin::File(path.into()), |file| file.origin);
        Self { origin, bytes: bytes.into() }
    }

    /// Its path, on disk or within the bundle.
    pub fn path(&self) -> &Path {
        match &self.origin {
            Origin::File(path) => path,
            Origin::Bundled(path) => path,
        }
    }

    /// What it holds.
    pub fn kind(&self) -> Kind {
        Kind::of(self.path())
    }

    /// Its path, unless it is bundled.
    pub fn on_disk(&self) -> Option<&Path> {
        matches!(self.origin, Origin::File(_)).then(|| self.path())
    }

    /// The folder that the paths in it start from.
    pub(super) fn folder(&self) -> &Path {
        self.path().parent().unwrap_or(Path::new(""))
    }

    /// A copy of it, to be called `name`.
    pub(crate) fn entry<'a>(&'a self, name: &'a Path) -> Entry<'a> {
        let metadata = self.on_disk().and_then(|path| path.metadata().ok());
        let is_executable = metadata.is_some_and(|file| file.mode() & 0o100 != 0);
        Entry { name, bytes: &self.bytes, is_executable }
    }
}

impl Kind {
    /// What a file of this name holds.
    pub fn of(path: &Path) -> Self {
        match &*files::extension(path) {
            "ron" => Self::Scenario,
            "dat" => Self::VsSim,
            _ => Self::Experiment,
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.path().display().fmt(f)
    }
}
