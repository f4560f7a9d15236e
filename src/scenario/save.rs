//! Writing a scenario or a config to disk without losing anybody's work.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use super::document::Document;
use super::error::Error;
use super::graph_files;
use super::scripts::Needs;
use super::source::{Kind, Origin, Source};
use crate::cycles::Config;
use crate::files::{self, MAX_INPUT_MIB, folder_of, holds, same_file};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

impl Document {
    /// Its own file. A new, bundled or imported scenario has none.
    pub fn path(&self) -> Option<&Path> {
        self.source().filter(|source| source.kind() != Kind::VsSim).and_then(Source::on_disk)
    }

    /// Saves to `path`, which becomes its file. Another file, or its own if that has changed on
    /// disk, is replaced only with `overwrite`.
    ///
    /// The paths of its scripts and graph are made to work from there. Bundled ones are copied
    /// beside it.
    pub fn save_as(&mut self, path: &Path, overwrite: bool) -> Result<(), Error> {
        let (moved, needs) = self.moved_to(path)?;
        let bytes = self.encode(&moved.text());
        self.source = Some(save(self.source(), path, bytes, &needs, overwrite)?);
        self.registry = graph_files::with_reader(&self.registry, self.source());
        (self.saved, self.scenario) = (moved.scenario.clone(), moved.scenario);
        self.is_recovered = false;
        Ok(())
    }

    /// Finds what would stop [`save_as`](Self::save_as) even with `overwrite`, and writes nothing.
    pub fn check_save_as(&self, path: &Path) -> Result<(), Error> {
        check(self.source(), path, &self.moved_to(path)?.1, true)
    }

    /// The document as it must be at `path`, and the files that must be copied beside it.
    fn moved_to(&self, path: &Path) -> Result<(Self, Needs), Error> {
        let mut moved = self.clone();
        self.move_paths(&mut moved.scenario, path).map_err(|why| failed(path, why))?;
        let example = self.source().filter(|source| source.on_disk().is_none());
        Ok((moved, example.map(|it| it.with_modules(self.named_files())).unwrap_or_default()))
    }

    /// An unedited file keeps its bytes, and an edited one its byte order mark.
    fn encode(&self, text: &str) -> Arc<[u8]> {
        match self.source().filter(|source| source.kind() != Kind::VsSim) {
            Some(source) if files::as_text(&source.bytes).is_ok_and(|old| old == text) => {
                source.bytes.clone()
            }
            Some(source) if source.bytes.starts_with(BYTE_ORDER_MARK) => {
                [BYTE_ORDER_MARK, text.as_bytes()].concat().into()
            }
            _ => text.as_bytes().into(),
        }
    }
}

impl Source {
    /// Saves `config`, which was read from this file, to `path`, which this then stands for.
    ///
    /// Its scripts and data files are copied beside it. A file that is not this one as it was read
    /// is replaced only with `overwrite`.
    pub fn save_config(
        &mut self,
        config: &Config,
        path: &Path,
        overwrite: bool,
    ) -> Result<(), Error> {
        *self = save(Some(self), path, config.to_bytes().into(), &self.needs(config), overwrite)?;
        Ok(())
    }
}

/// Writes `bytes`, which came from `own`, to `path`, and what they need beside it.
fn save(
    own: Option<&Source>,
    path: &Path,
    bytes: Arc<[u8]>,
    needs: &Needs,
    overwrite: bool,
) -> Result<Source, Error> {
    check(own, path, needs, overwrite)?;
    if bytes.len() as u64 > MAX_INPUT_MIB << 20 {
        return Err(failed(path, format!("it would be over the limit of {MAX_INPUT_MIB} MiB")));
    }
    for (name, file) in needs {
        let copy = path.with_file_name(name);
        if !copy.exists() {
            let made = fs::create_dir_all(folder_of(&copy));
            made.and_then(|()| files::write(&copy, &file.bytes))
                .map_err(|why| failed(&copy, why))?;
        }
    }
    files::write(path, &bytes).map_err(|why| failed(path, why))?;
    Ok(Source { origin: Origin::File(path.into()), bytes })
}

fn check(own: Option<&Source>, path: &Path, needs: &Needs, overwrite: bool) -> Result<(), Error> {
    let own = own.filter(|own| own.on_disk().is_some_and(|own| same_file(own, path)));
    if Kind::of(path) == Kind::VsSim || own.is_some_and(|own| own.kind() == Kind::VsSim) {
        let why = "a VS-Sim file is never overwritten; choose a new name that ends in .ron";
        return Err(Error::new(path.display(), None, why));
    }
    files::check_writable(path).map_err(|why| failed(path, why))?;
    for (name, file) in needs {
        let copy = path.with_file_name(name);
        if same_file(&copy, path) || copy.exists() && !holds(&copy, &file.bytes) {
            let why =
                format!("it needs its own {} beside it; choose another folder", name.display());
            return Err(failed(path, why));
        }
    }
    match own {
        _ if overwrite || !path.is_file() => Ok(()),
        Some(own) if holds(path, &own.bytes) => Ok(()),
        Some(_) => Err(Error::ChangedOnDisk(path.into())),
        None => Err(Error::Exists(path.into())),
    }
}

fn failed(path: &Path, why: impl std::fmt::Display) -> Error {
    Error::new(path.display(), None, format!("cannot save: {why}"))
}
