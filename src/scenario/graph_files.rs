//! Finding the graph file that a scenario names in `sim.topology`.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::error::Error;
use super::source::Source;
use crate::files;
use crate::graph::GraphFile;
use crate::lanes::Registry;

/// What tells a graph's file from others, outside the scenario's folder and the current one.
const EXTENSIONS: [&str; 8] = ["dot", "gv", "edges", "edgelist", "el", "txt", "csv", "tsv"];

/// `registry`, reading the graphs that `scenario` names: each once, however many runs are made.
pub(super) fn with_reader(registry: &Registry, scenario: Option<&Source>) -> Registry {
    let scenario = scenario.cloned();
    let known = Mutex::new(FxHashMap::<String, Arc<GraphFile>>::default());
    let mut registry = registry.clone();
    registry.read_graph = Some(Arc::new(move |name: &str| {
        let mut known = known.lock().unwrap_or_else(PoisonError::into_inner);
        if !known.contains_key(name) {
            known.insert(name.to_owned(), parse(&find(scenario.as_ref(), name)?)?.into());
        }
        Ok(known[name].clone())
    }));
    registry
}

/// The bundled file that an example calls `name`, if there is one.
pub(super) fn bundled(scenario: Option<&Source>, name: &str) -> Option<Source> {
    scenario.filter(|it| it.on_disk().is_none())?.sibling(name).ok()
}

/// A scenario may be a stranger's, so it cannot name a device, a pipe, or just any file of its
/// reader's, whose words would be shown as names or in an error.
pub(super) fn find(scenario: Option<&Source>, name: &str) -> Result<Source, String> {
    if let Some(file) = bundled(scenario, name) {
        return Ok(file);
    }
    let unreadable = |why| format!("cannot read the graph {why}");
    let home = scenario.and_then(Source::on_disk).and_then(Path::parent).unwrap_or(Path::new(""));
    let path = home.join(name);
    if let Ok(real) = fs::canonicalize(&path) {
        let holds = |folder: PathBuf| fs::canonicalize(folder).is_ok_and(|it| real.starts_with(it));
        let is_near = holds(".".into()) || holds(Path::new(".").join(home));
        if !real.is_file() {
            return Err(unreadable(format!("{name}: not a regular file")));
        } else if !is_near && !EXTENSIONS.contains(&&*files::extension(&real)) {
            return Err(unreadable(format!(
                "{name}: outside the scenario's folder and the current one, its name must end in .{}",
                EXTENSIONS.join(", .")
            )));
        }
    }
    Source::read(&path).map_err(|why| unreadable(why.to_string()))
}

fn parse(file: &Source) -> Result<GraphFile, String> {
    let text = files::as_text(&file.bytes).map_err(|why| format!("{file}: {why}"))?;
    GraphFile::parse(&text).map_err(|flaw| Error::new(file, flaw.line, flaw.message).to_string())
}
