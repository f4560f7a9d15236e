//! The user's config file: colours, pane sizes, keys and labels. Nothing in it changes a result.

use std::io;
use std::path::PathBuf;

use super::command::TABLE;
use super::environment::Environment;
use super::keymap::Keymap;
use super::labels::{Catalogue, Label, Language, Named, Outcome, Phrase, say};
use super::work::Pref;
use crate::diagram::{Look, Palette};
use crate::files;
use crate::prefs::{Level, Prefs, Value, Var, Vars};
use crate::scenario::syntax::{Flaw, Kind, Node, Tree, line_of};
use crate::text::suggestion;

const EMPTY_FILE: &str = "{\n}\n";

/// The `div.*` variables.
pub struct Sizes {
    /// The share of the height that the log gets, in percent. At 0 it gets what the lanes leave.
    pub log: u16,
    /// The inspector's share of the width, in percent.
    pub inspector: u16,
}

impl Sizes {
    fn read(vars: &mut Vars) -> Self {
        let log = vars.int("div.log", 0).min(0).max(80).unit("%");
        let log = log.about("Height of the log; 0 is automatic") as u16;
        let inspector = vars.int("div.inspector", 33).min(20).max(70).unit("%");
        Self { log, inspector: inspector.about("Width of the inspector") as u16 }
    }
}

/// The `col.*` and `div.*` variables.
pub fn variables() -> Vec<Var> {
    Vars::declared("", Level::View, &Prefs::new(), |vars| (Palette::read(vars), Sizes::read(vars)))
}

/// All that `lang.*` can reword.
pub fn labels() -> impl Iterator<Item = Phrase> {
    TABLE.iter().map(|row| row.label).chain(Phrase::of_catalogue())
}

pub struct Config {
    pub keymap: Keymap,
    pub look: Look,
    pub sizes: Sizes,
    /// The colours and sizes that the user has set.
    values: Prefs,
    file: Option<PathBuf>,
}

/// All that a file says.
#[derive(Default)]
struct Choices {
    keymap: Keymap,
    catalogue: Catalogue,
    values: Prefs,
}

impl Config {
    /// Reads the user's file, and makes its labels the ones in use. A broken file gives the
    /// defaults and a warning.
    pub fn load(environment: &Environment) -> (Self, Option<String>) {
        let file = environment.config_file.clone();
        let defaults =
            || Choices { catalogue: Catalogue::new(environment.language), ..Default::default() };
        let read = read_text(&file)
            .and_then(|text| defaults().read(&text).map_err(|flaw| place(&text, flaw)));
        let problem = read.as_ref().err().cloned();
        let Choices { keymap, catalogue, values } = read.unwrap_or_else(|_| defaults());
        catalogue.install();
        let warning =
            problem.zip(file.as_ref()).map(|(why, path)| say!(BrokenConfig, path.display(), why));
        let mut vars = Vars::reading("", &values);
        let look = Look {
            palette: Palette::read(&mut vars),
            ascii: environment.ascii,
            colour: !environment.monochrome,
            words: |word| Label::of(Named::Word(word)).to_string(),
        };
        (Self { keymap, look, sizes: Sizes::read(&mut vars), values, file }, warning)
    }

    pub fn prefs(&self) -> impl Iterator<Item = Pref> {
        variables().into_iter().map(|var| Pref::new(var.clone(), self.values.get(&var.key)))
    }

    /// Changes a colour or a size for now; `None` is the default.
    pub fn set(&mut self, var: &Var, text: Option<&str>) -> Outcome {
        let value = text.map_or(Ok(var.default.clone()), |text| var.parse(text))?;
        self.values.insert(var.key.clone(), value);
        self.values.retain(|key, value| *key != var.key || *value != var.default);
        let mut vars = Vars::reading("", &self.values);
        (self.look.palette, self.sizes) = (Palette::read(&mut vars), Sizes::read(&mut vars));
        Ok(())
    }

    /// Writes the value of `var` into the user's file, and leaves the rest of that as it is.
    pub fn keep(&self, var: &Var) -> Outcome {
        let path = self.file.as_ref().ok_or("no home folder")?;
        let text = read_text(&self.file)?;
        let value = self.values.get(&var.key).unwrap_or(&var.default);
        let patched = patch(&text, &var.key, value).map_err(|flaw| place(&text, flaw))?;
        let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
        folder.and_then(|()| files::write(path, patched)).map_err(|error| error.to_string())
    }
}

fn read_text(file: &Option<PathBuf>) -> Outcome<String> {
    use io::ErrorKind::{NotADirectory, NotFound};
    let bytes = match file.as_deref().map(files::read) {
        Some(Err(error)) if matches!(error.kind(), NotFound | NotADirectory) => Ok(Vec::new()),
        bytes => bytes.unwrap_or(Ok(Vec::new())),
    };
    let text = bytes.and_then(|bytes| files::decode(&bytes)).map_err(|error| error.to_string())?;
    Ok(if text.trim().is_empty() { EMPTY_FILE.to_owned() } else { text })
}

fn place(text: &str, flaw: Flaw) -> String {
    format!("line {}: {}", line_of(text, flaw.at), flaw.message)
}

fn map<'a>(tree: &'a Tree) -> Result<Node<'a>, Flaw> {
    let root = tree.root();
    if root.kind() == Kind::Map { Ok(root) } else { Err(root.expected("`{ \"key\": value }`")) }
}

fn patch(text: &str, key: &str, value: &Value) -> Result<String, Flaw> {
    let tree = Tree::parse(text)?;
    let root = map(&tree)?;
    let value = if let Value::Int(_) = value { value.to_string() } else { format!("\"{value}\"") };
    let inside = root.range().start + 1;
    let (range, new) = match root.get(key) {
        Some(old) => (old.range(), value),
        None => (inside..inside, format!("\n    \"{key}\": {value},")),
    };
    Ok([&text[..range.start], &new, &text[range.end..]].concat())
}

impl Choices {
    fn read(mut self, text: &str) -> Result<Self, Flaw> {
        let tree = Tree::parse(text)?;
        let root = map(&tree)?;
        let mut seen = std::collections::HashSet::new();
        for entry in root.items() {
            let (key, value) = entry.pair().ok_or_else(|| entry.expected("`\"key\": value`"))?;
            let key = key.string()?;
            let value =
                if value.kind() == Kind::Word { value.text().into() } else { value.string()? };
            self.choose(&key, &value).map_err(|why| entry.flaw(why))?;
            if !seen.insert(key.clone()) {
                return Err(entry.flaw(format!("`{key}` is given twice")));
            }
        }
        Ok(self)
    }

    fn choose(&mut self, key: &str, value: &str) -> Outcome {
        let unknown = || format!("unknown key `{key}`{}", suggestion(key, keys()));
        if key == "lang" {
            self.catalogue.language = match value.to_lowercase().as_str() {
                "en" => Language::English,
                "de" => Language::German,
                _ => return Err(format!("`lang` must be \"en\" or \"de\", not {value:?}")),
            };
        } else if let Some(name) = key.strip_prefix("lang.") {
            let label = labels().find(|label| label.name() == name).ok_or_else(unknown)?;
            self.catalogue.reword(label, value);
        } else if let Some(name) = key.strip_prefix("keyevent.") {
            let row = TABLE.iter().find(|row| row.label.name() == name).ok_or_else(unknown)?;
            self.keymap.bind(row.command, value)?;
        } else {
            let var = variables().into_iter().find(|var| var.key == key).ok_or_else(unknown)?;
            self.values
                .insert(key.into(), var.parse(value).map_err(|why| format!("`{key}` {why}"))?);
        }
        Ok(())
    }
}

/// Every key that the file can have.
fn keys() -> Vec<String> {
    let mut keys = vec!["lang".to_owned()];
    keys.extend(variables().into_iter().map(|var| var.key));
    keys.extend(TABLE.iter().map(|row| format!("keyevent.{}", row.label.name())));
    keys.extend(labels().map(|label| format!("lang.{}", label.name())));
    keys
}
