//! From a RON text to a scenario.

use regex::Regex;
use serde::Deserialize;

use super::error::Error;
use super::source::{Kind, Source};
use super::syntax::{Flaw, Tree, blank, excerpt, line_of};
use crate::files;
use crate::lanes::Scenario;

/// The version of the file format.
pub(super) const VERSION: u64 = 1;

impl Source {
    /// The title of its scenario or experiment, or nothing. This runs no script.
    pub fn title(&self) -> String {
        let of_scenario = || {
            let text = files::as_text(&self.bytes).ok()?;
            Some(Tree::parse(&text).ok()?.root().get("title")?.string().ok()?.into_owned())
        };
        let title = match self.kind() {
            Kind::Experiment => self.config().ok().map(|config| config.title()),
            _ => of_scenario(),
        };
        title.unwrap_or_default()
    }
}

/// The scenario in the file `name`, with its values as they are written.
pub(super) fn scenario(name: &str, bytes: &[u8]) -> Result<Scenario, Error> {
    let text = files::as_text(bytes).map_err(|why| Error::new(name, None, why))?;
    parse(&text).map_err(|flaw| Error::new(name, Some(line_of(&text, flaw.at)), flaw.message))
}

fn parse(text: &str) -> Result<Scenario, Flaw> {
    let start = blank(text).len();
    if !["Scenario", "(", "#!"].iter().any(|opening| text[start..].starts_with(opening)) {
        let found = match &text[start..] {
            "" => "an empty file".to_owned(),
            rest => format!("`{}`", excerpt(rest)),
        };
        let message = format!("expected `Scenario(version: {VERSION}, ...)`, found {found}");
        return Err(newer_syntax(text).unwrap_or(Flaw { at: start, message }));
    }
    let tree = Tree::parse(text).map_err(|flaw| newer_syntax(text).unwrap_or(flaw))?;
    let (root, version) = (tree.root(), tree.root().get("version"));
    if let Some(version) = version {
        check_version(u64::deserialize(version)?, version.range().start)?;
    }
    let scenario = Scenario::deserialize(root)?;
    version.map(|_| scenario).ok_or_else(|| root.flaw(format!("`version: {VERSION}` is missing")))
}

fn check_version(version: u64, at: usize) -> Result<(), Flaw> {
    let message = match version {
        VERSION => return Ok(()),
        0 => format!("there is no version 0; write `version: {VERSION}`"),
        _ => format!("version {version} needs a newer lanesim; this one reads version {VERSION}"),
    };
    Err(Flaw { at, message })
}

/// Finds a newer version in a text that cannot be parsed, as that would be the reason.
fn newer_syntax(text: &str) -> Option<Flaw> {
    let field = Regex::new(r"(?m)(?:^|[(,])[ \t]*version[ \t]*:[ \t]*([0-9]+)").ok()?;
    let version = field.captures(text)?.get(1)?;
    check_version(version.as_str().parse().ok()?, version.start()).err()
}
