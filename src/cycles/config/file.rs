//! A flat map from keys to texts, and the file that it came from.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use super::syntax::{self, Assignment};
use crate::cycles::error::{Error, Result, fail};
use crate::files;
use crate::sort::sorted;
use crate::text::suggestion;

/// The file as it was read. It is kept as bytes, so that comments in any encoding survive.
#[derive(Debug, Default)]
pub(super) struct Source {
    name: String,
    folder: Option<PathBuf>,
    pub bytes: Vec<u8>,
    pub assignments: Vec<Assignment>,
    /// For each key, which of the assignments wins.
    latest: BTreeMap<String, usize>,
}

/// A config file and the changes made to it since. It is cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct Config {
    pub(super) source: Arc<Source>,
    /// The new text of each changed key, or `None` if it was removed.
    pub(super) edits: IndexMap<String, Option<String>>,
    pub(super) trusted: bool,
}

impl Config {
    /// Reads the content of a file. Errors call it `name`; its scripts and data are in `folder`.
    pub fn parse(name: &str, folder: Option<&Path>, bytes: &[u8]) -> Result<Self> {
        // Only UTF-16 needs decoding, and only it may contain zeros. Anything else is binary.
        let bytes = match bytes.contains(&0) {
            true => files::decode(bytes).map_err(|why| Error::new(why).at(name))?.into_bytes(),
            false => bytes.to_vec(),
        };
        let assignments = syntax::parse(name, &bytes)?;
        let latest = assignments.iter().map(|it| it.key.clone()).zip(0..).collect();
        let (name, folder) = (name.into(), folder.map(Path::to_owned));
        let source = Arc::new(Source { name, folder, bytes, assignments, latest });
        Ok(Self { source, ..Self::default() })
    }

    /// What errors call the file.
    pub fn name(&self) -> &str {
        &self.source.name
    }

    /// The folder that the file is in, unless it is a bundled one.
    pub fn folder(&self) -> Option<&Path> {
        self.source.folder.as_deref()
    }

    /// The first line of the comment that opens the file. It may be empty.
    pub fn title(&self) -> String {
        syntax::opening_comment(&self.source.bytes).into_iter().next().unwrap_or_default()
    }

    /// The rest of that comment. Lines are joined, and an empty one starts a new paragraph.
    pub fn notes(&self) -> String {
        let lines = syntax::opening_comment(&self.source.bytes);
        let paragraphs = lines.get(1..).unwrap_or_default().split(String::is_empty);
        let paragraphs = paragraphs.filter(|lines| !lines.is_empty()).map(|lines| lines.join(" "));
        paragraphs.collect::<Vec<_>>().join("\n")
    }

    /// The text of `key`, not evaluated.
    pub fn get(&self, key: &str) -> Option<&str> {
        match self.edits.get(key) {
            Some(edit) => edit.as_deref(),
            None => self.assignment(key).map(|assignment| assignment.value.as_str()),
        }
    }

    /// Every key: those of the file in its order, then those added.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        let Source { assignments, latest, .. } = &*self.source;
        let winners = assignments.iter().zip(0..).filter(|(it, index)| latest[&it.key] == *index);
        let added = self.edits.keys().filter(|key| !latest.contains_key(*key));
        let keys = winners.map(|(assignment, _)| &assignment.key).chain(added);
        keys.map(String::as_str).filter(|key| self.get(key).is_some())
    }

    pub(super) fn assignment(&self, key: &str) -> Option<&Assignment> {
        self.source.latest.get(key).map(|&index| &self.source.assignments[index])
    }

    /// Where `key` is set, for the start of a message: `file.cfg:12: key`.
    ///
    /// A missing key is placed at the component that it belongs to.
    pub(in crate::cycles) fn place(&self, key: &str) -> String {
        let name = self.name();
        if self.edits.get(key).is_some_and(Option::is_some) {
            return format!("{name}: {key} (set to `{}`)", self.get(key).unwrap_or_default());
        }
        let mut owners =
            [key].into_iter().chain(key.rmatch_indices('.').map(|(dot, _)| &key[..dot]));
        match owners.find_map(|owner| self.assignment(owner)) {
            Some(assignment) => format!("{name}:{}: {key}", assignment.line),
            None => format!("{name}: {key}"),
        }
    }

    /// The keys `prefix.NAME`, sorted.
    pub(in crate::cycles) fn declared_under(&self, prefix: &str) -> Vec<String> {
        let start = format!("{prefix}.");
        let in_file = self.source.latest.range(start.clone()..).map(|(key, _)| key);
        let keys = in_file.take_while(|key| key.starts_with(&start)).chain(self.edits.keys());
        let is_member = |key: &&String| {
            let name = key.strip_prefix(&start).unwrap_or_default();
            !name.is_empty() && !name.contains('.') && self.get(key).is_some()
        };
        sorted(keys.filter(is_member), |key| *key).into_iter().dedup().cloned().collect()
    }

    /// The keys `prefix.NAME`, as `include.prefix` or else `order.prefix` arranges them.
    pub(in crate::cycles) fn members(&self, prefix: &str) -> Result<Vec<String>> {
        let declared = self.declared_under(prefix);
        let include = format!("include.{prefix}");
        let keeps_rest = self.get(&include).is_none();
        let list = if keeps_rest { format!("order.{prefix}") } else { include };
        let mut members = listed(self.get(&list).unwrap_or_default(), prefix, &declared)
            .map_err(|error| error.at(self.place(&list)))?;
        if keeps_rest {
            members.extend(declared);
        }
        Ok(members.into_iter().collect())
    }
}

fn listed(list: &str, prefix: &str, declared: &[String]) -> Result<IndexSet<String>> {
    let mut members = IndexSet::new();
    for name in list_items(list) {
        let key = format!("{prefix}.{name}");
        if declared.binary_search(&key).is_err() {
            let names = declared.iter().map(|key| &key[prefix.len() + 1..]);
            fail!("there is no `{key}`{}", suggestion(name, names));
        }
        if !members.insert(key) {
            fail!("lists `{name}` twice");
        }
    }
    Ok(members)
}

/// The names in a list, which any other characters separate.
pub fn list_items(list: &str) -> impl Iterator<Item = &str> {
    list.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|name| !name.is_empty())
}
