//! Asking for a path, with completion.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use tui_input::Input;

use crate::tui::app::{Prompt, Then, then};
use crate::tui::command::Command;
use crate::tui::labels::{Label, say};

const MAX_LISTED: usize = 40;

pub fn prompt(title: Command, proposal: &Path, act: Then<PathBuf>) -> Prompt {
    let checked = then(move |app, text: String| match expand(text.trim()) {
        path if path.as_os_str().is_empty() || path.is_dir() => Err(say!(NeedsFileName)),
        path => act(app, path),
    });
    let prompt = Prompt::new(title, proposal.display(), checked).hint(Label::TabCompletes);
    Prompt { is_path: true, ..prompt }
}

fn expand(text: &str) -> PathBuf {
    let home = text.strip_prefix("~/").zip(std::env::home_dir());
    home.map_or_else(|| text.into(), |(rest, home)| home.join(rest))
}

/// Types on as far as all the files that fit agree, and lists those.
pub fn complete(prompt: &mut Prompt) {
    let typed = prompt.input.value().to_owned();
    let (folder, start) = typed.split_at(typed.rfind('/').map_or(0, |slash| slash + 1));
    let entries = fs::read_dir(Path::new(".").join(expand(folder))).into_iter().flatten().flatten();
    let fitting = entries.filter_map(|entry| {
        let name = entry.file_name().into_string().ok()?;
        let fits = name.starts_with(start) && (!start.is_empty() || !name.starts_with('.'));
        fits.then(|| name + if entry.path().is_dir() { "/" } else { "" })
    });
    let names = crate::sort::sorted(fitting, String::clone);
    (prompt.is_proposal, prompt.error) = (false, None);
    let (Some(first), Some(last)) = (names.first(), names.last()) else {
        return prompt.hint = say!(NoSuchFiles);
    };
    let shared = first.chars().zip(last.chars()).map_while(|(a, b)| (a == b).then_some(a));
    prompt.input = Input::new(folder.chars().chain(shared).collect());
    let more = (names.len() > MAX_LISTED).then_some("…");
    prompt.hint = names.iter().take(MAX_LISTED).map(String::as_str).chain(more).join("  ");
}

/// `path` with `extension`, unless it has one or names something that exists.
pub fn with_extension(path: PathBuf, extension: &str) -> PathBuf {
    if path.extension().is_some() || path.exists() { path } else { path.with_extension(extension) }
}
