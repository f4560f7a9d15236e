//! Writing a document to disk without losing anybody's work.

use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use super::document::Saved;
use super::{Document, Error, Kind, Origin, Source, scripts};
use crate::files::{self, MAX_INPUT_MIB};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

impl Document {
    /// The file that [`save`](Self::save) writes. A new, bundled or imported scenario has none.
    pub fn path(&self) -> Option<&Path> {
        self.source().filter(|source| source.kind() != Kind::VsSim).and_then(on_disk)
    }

    /// Saves to its own file. One that has changed on disk is replaced only with `overwrite`.
    pub fn save(&mut self, overwrite: bool) -> Result<(), Error> {
        let path = self.path().ok_or(Error::NoPath)?.to_owned();
        self.save_as(&path, overwrite)
    }

    /// Saves to `path`, which becomes its file. Another file is replaced only with `overwrite`.
    ///
    /// The paths of its scripts are made to work from there. Bundled scripts are copied beside it.
    pub fn save_as(&mut self, path: &Path, overwrite: bool) -> Result<(), Error> {
        let mut target = Source { origin: Origin::File(path.into()), bytes: Arc::default() };
        let failed = |why| Error::new(path.display(), None, format!("cannot save: {why}"));
        self.check_target(&target, overwrite)?;

        let mut moved = self.clone();
        for script in &mut moved.scenario.scripts {
            *script = self.move_script(script, folder_of(path)).map_err(failed)?;
        }
        let text = moved.text();
        target.bytes = self.encode(&text);
        if target.bytes.len() as u64 > MAX_INPUT_MIB << 20 {
            let why = format!("it would be over the limit of {} MiB", MAX_INPUT_MIB);
            return Err(failed(io::Error::other(why)));
        }
        files::write(path, &target.bytes).map_err(failed)?;

        self.scenario.scripts.clone_from(&moved.scenario.scripts);
        self.saved = Arc::new(Saved { text, scenario: moved.scenario, is_recovered: false });
        self.source = Some(target);
        Ok(())
    }

    fn check_target(&self, target: &Source, overwrite: bool) -> Result<(), Error> {
        let path = target.path();
        let own = self.source().filter(|own| on_disk(own).is_some_and(|own| same_file(own, path)));
        if own.into_iter().chain([target]).any(|file| file.kind() == Kind::VsSim) {
            let why = "a VS-Sim file is never overwritten; choose a new name that ends in .ron";
            return Err(Error::new(target, None, why));
        }
        match own {
            _ if overwrite || !path.is_file() => Ok(()),
            Some(own) if holds(path, &own.bytes) => Ok(()),
            Some(_) => Err(Error::ChangedOnDisk(path.into())),
            None => Err(Error::Exists(path.into())),
        }
    }

    /// An unedited file keeps its bytes, and an edited one its byte order mark.
    fn encode(&self, text: &str) -> Arc<[u8]> {
        match self.source().filter(|source| source.kind() != Kind::VsSim) {
            Some(source) if text == self.saved.text => source.bytes.clone(),
            Some(source) if source.bytes.starts_with(BYTE_ORDER_MARK) => {
                [BYTE_ORDER_MARK, text.as_bytes()].concat().into()
            }
            _ => text.as_bytes().into(),
        }
    }

    /// How a scenario in `folder` must name `script`.
    fn move_script(&self, script: &str, folder: &Path) -> io::Result<String> {
        let home = match self.source().map(|source| &source.origin) {
            Some(Origin::Bundled(_)) => {
                return copy_out(&scripts::read(self.source(), script)?, folder);
            }
            Some(Origin::File(path)) => folder_of(path),
            None => Path::new("."),
        };
        if Path::new(script).is_absolute() || same_file(home, folder) {
            return Ok(script.to_owned());
        }
        let old = home.join(script);
        // Canonical, since `..` out of a symbolic link does not lead back to where the link is.
        let home =
            fs::canonicalize(folder_of(&old)).or_else(|_| std::path::absolute(folder_of(&old)))?;
        let path = way(&fs::canonicalize(folder)?, &home).join(old.file_name().unwrap_or_default());
        path.into_os_string().into_string().map_err(|path| {
            io::Error::other(format!("the script's path {} is not UTF-8", path.display()))
        })
    }
}

/// Puts a bundled script into `folder`, and returns its name there.
fn copy_out(script: &Source, folder: &Path) -> io::Result<String> {
    let name = script.path().file_name().unwrap_or_default();
    let copy = folder.join(name);
    if !copy.exists() {
        files::write(&copy, &script.bytes)?;
    } else if !holds(&copy, &script.bytes) {
        let why = format!("its script would replace {}; choose another folder", copy.display());
        return Err(io::Error::other(why));
    }
    Ok(name.to_string_lossy().into_owned())
}

/// The relative path from one absolute folder to another.
fn way(from: &Path, to: &Path) -> PathBuf {
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(to.components().skip(shared)).collect()
}

fn on_disk(source: &Source) -> Option<&Path> {
    matches!(source.origin, Origin::File(_)).then(|| source.path())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn same_file(one: &Path, other: &Path) -> bool {
    let identity = |path| fs::metadata(path).ok().map(|file| (file.dev(), file.ino()));
    one == other || identity(one).is_some_and(|one| Some(one) == identity(other))
}

fn holds(path: &Path, bytes: &[u8]) -> bool {
    files::read(path).is_ok_and(|found| found == bytes)
}
