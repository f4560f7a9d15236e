//! Keeping a scenario's paths right, from whichever folder they start.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use super::document::Document;
use super::error::Error;
use super::scripts::Needs;
use super::source::Source;
use super::{graph_files, scripts};
use crate::files::{folder_of, same_file};
use crate::graph::Topology;
use crate::lanes::Scenario;
use crate::protocol::Settings;

impl Document {
    /// The folder on disk that its paths start from.
    pub(super) fn home(&self) -> &Path {
        self.source().and_then(Source::on_disk).map_or(Path::new("."), folder_of)
    }

    fn is_on_disk(&self, name: &str) -> bool {
        graph_files::bundled(self.source(), name).is_none()
    }

    /// Those of its [named files](Self::named_files) that are on disk, from the current folder.
    pub fn files_on_disk(&self) -> Vec<PathBuf> {
        let names = self.named_files().into_iter();
        names.filter(|name| self.is_on_disk(name)).map(|name| self.home().join(name)).collect()
    }

    /// The paths of its scripts, its judge and its graph, as it has them.
    pub fn named_files(&self) -> Vec<String> {
        self.scenario.script_files().cloned().chain(self.scenario.graph_path()).collect()
    }

    /// Makes the paths in `scenario`, which start from this one's folder, work from `path`.
    pub fn move_paths(&self, scenario: &mut Scenario, path: &Path) -> io::Result<()> {
        let (home, folder) = (self.home(), folder_of(path));
        for script in script_paths(scenario).filter(|name| self.is_on_disk(name)) {
            *script = rename(script, home, folder)?;
        }
        if let Some(name) = scenario.graph_path().filter(|name| self.is_on_disk(name)) {
            set_graph_path(scenario, rename(&name, home, folder)?);
        }
        Ok(())
    }

    /// For a folder of their own: the scenario as it must be there, and its scripts, judge,
    /// modules and graph.
    pub fn gather(&self) -> Result<(Scenario, Needs), Error> {
        let (mut scenario, mut needs) = (self.scenario.clone(), Needs::new());
        let failed = |why: String| Error::new(self.name(), None, why);
        let mut add = |file: Source| {
            let name = file.path().file_name().unwrap_or_default().display().to_string();
            if needs.get(Path::new(&name)).is_some_and(|other| other.bytes != file.bytes) {
                return Err(failed(format!("it needs two files called {name}; rename one")));
            }
            needs.extend(file.with_modules(vec![name.clone()]));
            needs.insert(name.clone().into(), file);
            Ok(name)
        };
        for path in script_paths(&mut scenario) {
            *path =
                add(scripts::read(self.source(), path).map_err(|why| failed(why.to_string()))?)?;
        }
        if let Some(path) = scenario.graph_path() {
            let graph = graph_files::find(self.source(), &path).map_err(failed)?;
            set_graph_path(&mut scenario, add(graph)?);
        }
        Ok((scenario, needs))
    }
}

fn script_paths(scenario: &mut Scenario) -> impl Iterator<Item = &mut String> {
    scenario.scripts.iter_mut().chain(Some(&mut scenario.judge).filter(|judge| !judge.is_empty()))
}

pub(super) fn set_graph_path(scenario: &mut Scenario, path: String) {
    if scenario.graph_path().as_ref() != Some(&path) {
        scenario.prefs.insert(Settings::TOPOLOGY.into(), Topology::File(path).to_string().into());
    }
}

/// How a scenario in `folder` must name what one in `home` calls `name`.
pub(super) fn rename(name: &str, home: &Path, folder: &Path) -> io::Result<String> {
    if Path::new(name).is_absolute() || same_file(home, folder) {
        return Ok(name.to_owned());
    }
    let old = home.join(name);
    // Canonical, since `..` out of a symbolic link does not lead back to where the link is.
    let home =
        fs::canonicalize(folder_of(&old)).or_else(|_| std::path::absolute(folder_of(&old)))?;
    let path = way(&fs::canonicalize(folder)?, &home).join(old.file_name().unwrap_or_default());
    path.into_os_string()
        .into_string()
        .map_err(|path| io::Error::other(format!("the path {} is not UTF-8", path.display())))
}

/// The relative path from one absolute folder to another.
fn way(from: &Path, to: &Path) -> PathBuf {
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(to.components().skip(shared)).collect()
}
