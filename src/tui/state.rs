//! What outlives the program: the list of recent files, and copies of unsaved work.
//!
//! Each tab with unsaved changes has one recovery file, which it keeps locked. The system drops the
//! lock when the process dies, so a file that can be locked is one that nobody is looking after.

use std::fs::{self, DirBuilder, File};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::files;
use crate::lanes::Registry;
use crate::scenario::{Document, Error, Source};

const MAX_RECENT: usize = 8;
const RECOVERY_PREFIX: &str = "unsaved-";

/// The folder for these files, which only the user can read.
pub struct State(pub Option<PathBuf>);

/// The unsaved work of one tab. On disk it is a line of JSON, and then the bytes.
#[derive(Serialize, Deserialize)]
pub struct Draft {
    /// The file or example that it began as.
    pub origin: Option<PathBuf>,
    pub name: String,
    pub is_experiment: bool,
    /// The [`fingerprint`] of what its file held when that was last opened or saved.
    pub base: Option<u64>,
    /// The file as saving would write it.
    #[serde(skip)]
    pub bytes: Vec<u8>,
}

impl Draft {
    /// Reads it as a scenario.
    pub fn document(&self, registry: &Registry) -> Result<Document, Error> {
        let text = String::from_utf8_lossy(&self.bytes);
        let document = Document::recover(&text, self.origin.as_deref(), registry)?;
        let Some(Ok(mut file)) = self.untouched_file().map(|file| Document::open(file, registry))
        else {
            return Ok(document);
        };
        file.scenario = document.scenario;
        Ok(file)
    }

    /// The file that it began as, if nobody has changed that since.
    pub fn untouched_file(&self) -> Option<Source> {
        let path = self.origin.as_ref().filter(|path| path.is_absolute() && path.is_file())?;
        Source::read(path).ok().filter(|file| Some(fingerprint(file)) == self.base)
    }
}

/// It may differ from one build to the next, which costs no more than a question before saving.
pub fn fingerprint(file: &Source) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(&file.bytes)
}

/// A recovery file that this process holds. Dropping it leaves the file for the next start.
pub struct Backup {
    pub path: PathBuf,
    _lock: File,
}

impl Backup {
    pub fn discard(&self) {
        // At worst it is offered once more.
        let _ = fs::remove_file(&self.path);
    }
}

impl State {
    fn folder(&self) -> io::Result<&Path> {
        let folder = self.0.as_deref().ok_or_else(|| io::Error::other("no home folder"))?;
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        Ok(folder)
    }

    /// The files last opened or saved that still exist, the latest first.
    pub fn recent(&self) -> Vec<PathBuf> {
        let list = self.0.as_ref().and_then(|folder| files::read(&folder.join("recent.json")).ok());
        let paths: Vec<PathBuf> =
            serde_json::from_slice(&list.unwrap_or_default()).unwrap_or_default();
        paths.into_iter().filter(|path| path.is_file()).take(MAX_RECENT).collect()
    }

    pub fn add_recent(&self, path: &Path) -> io::Result<()> {
        let path = fs::canonicalize(path)?;
        let mut paths = self.recent();
        paths.retain(|known| *known != path);
        paths.insert(0, path);
        let folder = self.folder()?;
        let mut list = tempfile::NamedTempFile::new_in(folder)?;
        list.write_all(&serde_json::to_vec(&paths)?)?;
        list.persist(folder.join("recent.json"))?;
        Ok(())
    }

    /// Writes `draft` to a recovery file, in place of `old`.
    ///
    /// It need only survive this process, so no key waits for the disk to be synced.
    pub fn back_up(&self, draft: &Draft, old: Option<&Backup>) -> io::Result<Backup> {
        let folder = self.folder()?;
        let mut file = tempfile::Builder::new().prefix(".").rand_bytes(12).tempfile_in(folder)?;
        file.as_file().lock()?;
        file.write_all(&[&serde_json::to_vec(draft)?, &b"\n"[..], &draft.bytes].concat())?;
        let random = file.path().file_name().unwrap_or_default().to_string_lossy();
        let fresh = folder.join(format!("{RECOVERY_PREFIX}{}", &random[1..]));
        let path = old.map_or(fresh, |old| old.path.clone());
        Ok(Backup { _lock: file.persist(&path)?, path })
    }

    /// Takes over the recovery files that no running instance holds.
    pub fn orphans(&self) -> Vec<(Backup, Draft)> {
        let entries = self.0.iter().flat_map(fs::read_dir).flatten().flatten();
        let ours = entries
            .filter(|entry| entry.file_name().to_string_lossy().starts_with(RECOVERY_PREFIX));
        let orphans = ours.filter_map(|entry| adopt(entry.path()).ok());
        crate::sort::sorted(orphans, |(_, draft)| draft.name.clone())
    }
}

fn adopt(path: PathBuf) -> io::Result<(Backup, Draft)> {
    // NFS grants the lock only on a file that is open for writing.
    let file = File::options().read(true).write(true).open(&path)?;
    file.try_lock()?;
    if file.metadata()?.ino() != fs::metadata(&path)?.ino() {
        return Err(io::Error::other("its owner has just replaced it"));
    }
    let (mut reader, mut header) = (BufReader::new(&file), String::new());
    reader.read_line(&mut header)?;
    let mut draft: Draft = serde_json::from_str(&header)?;
    reader.read_to_end(&mut draft.bytes)?;
    Ok((Backup { path, _lock: file }, draft))
}
