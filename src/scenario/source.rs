//! Finding the file that a user names.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use super::bundled;
use crate::text::suggestion;
use crate::{cycles, files};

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
    /// The file at the path `name`, or else the bundled example of that name. Errors name it.
    pub fn find(name: &str) -> io::Result<Self> {
        let path = Path::new(name);
        if !path.is_file()
            && let Some(example) = bundled::example(name)
        {
            return Ok(example);
        }
        Self::read(path).map_err(|error| {
            if error.kind() != io::ErrorKind::NotFound || name.contains(['/', '.']) {
                return error;
            }
            let nearby = ["ron", "cfg", "dat"].map(|extension| format!("{name}.{extension}"));
            let hint = match nearby.iter().find(|path| Path::new(path).is_file()) {
                Some(path) => suggestion(name, [path]),
                None => suggestion(name, bundled::examples().map(|example| example.name)),
            };
            io::Error::new(error.kind(), format!("{name}: no such file or example{hint}"))
        })
    }

    /// The file at `path`. Errors name it.
    pub fn read(path: &Path) -> io::Result<Self> {
        let named =
            |error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", path.display()));
        let bytes = files::read(path).map_err(named)?;
        Ok(Self { origin: Origin::File(path.to_owned()), bytes: bytes.into() })
    }

    /// The file at `relative` from this one's folder, on disk or in the bundle as this one is.
    pub fn sibling(&self, relative: &str) -> io::Result<Self> {
        let path = self.path().parent().unwrap_or(Path::new("")).join(relative);
        match self.origin {
            Origin::File(_) => Self::read(&path),
            Origin::Bundled(_) => bundled::file(&path).ok_or_else(|| {
                io::Error::new(io::ErrorKind::NotFound, format!("{relative}: no such bundled file"))
            }),
        }
    }

    /// Reads it as an experiment's config.
    pub fn config(&self) -> cycles::Result<cycles::Config> {
        let folder = self.path().parent().filter(|_| matches!(self.origin, Origin::File(_)));
        cycles::Config::parse(&self.to_string(), folder, &self.bytes)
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
        match self.path().extension() {
            Some(extension) if extension.eq_ignore_ascii_case("ron") => Kind::Scenario,
            Some(extension) if extension.eq_ignore_ascii_case("dat") => Kind::VsSim,
            _ => Kind::Experiment,
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.path().display().fmt(f)
    }
}
