//! Noticing that a scenario's scripts have been saved in another window.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::files::folder_of;
use crate::scenario::Document;

#[derive(Clone)]
pub struct Watch {
    /// The scripts, their modules and the graph's file, as they were at the last try to load them.
    files: Vec<(PathBuf, Option<(SystemTime, u64)>)>,
    /// Whether that try has succeeded.
    pub is_loaded: bool,
    /// Why it has not.
    pub error: Option<String>,
}

impl Watch {
    pub fn new(document: &Document, is_loaded: bool) -> Self {
        let mut paths = document.files_on_disk();
        let names = Vec::from_iter(document.scenario.script_files().cloned());
        // Only a bundled file has a relative path.
        let own = document.original().filter(|own| own.is_absolute() && !names.is_empty());
        if let (Some(own), Some(source)) = (own, document.source()) {
            paths.extend(source.with_modules(names).keys().map(|it| folder_of(&own).join(it)));
        }
        let files = paths.into_iter().map(|path| (path.clone(), version(&path))).collect();
        Self { files, is_loaded, error: None }
    }

    /// Follows a `document` that was saved, perhaps elsewhere. A change stays to be noticed.
    pub fn follow(&mut self, document: &Document) {
        if !self.has_changed() {
            self.files = Self::new(document, self.is_loaded).files;
        }
    }

    pub fn has_changed(&self) -> bool {
        self.files.iter().any(|(path, old)| version(path) != *old)
    }
}

fn version(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}
