//! Finding and loading the scripts and data that a scenario or a config names.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use regex::bytes::Regex;

use super::error::Error;
use super::source::{Origin, Source};
use super::syntax::Node;
use super::{graph_files, locate};
use crate::cycles::Config;
use crate::files::{self, Trust, extension, folder_of};
use crate::lanes::{Definition, Registry, Scenario};
use crate::script::{self, Folder, Launch, is_program, module_file};

/// Files that must go along with another, by their paths from its folder.
pub type Needs = BTreeMap<PathBuf, Source>;

impl Source {
    /// Reads it as a script: Lua, or a program, which is started if `trust` lets it.
    pub fn protocol(&self, trust: &Trust) -> Result<Definition, Error> {
        let (path, bytes) = (self.path(), &self.bytes);
        let folder = match self.origin {
            Origin::File(_) => Folder::Path(self.folder().into()),
            Origin::Bundled(_) => Folder::Bundled(self.folder().into(), Self::bundled_bytes),
        };
        let protocol = match self.origin {
            _ if !is_program(path) => {
                let text = files::as_text(bytes).map_err(|why| Error::new(self, None, why))?;
                script::protocol_in(folder, &self.to_string(), &text)
            }
            Origin::File(_) => Launch::file(path, bytes, trust).and_then(script::program),
            Origin::Bundled(_) => Launch::bundled(path, bytes).and_then(script::program),
        };
        protocol.map_err(Error::Script)
    }

    /// The content of a bundled file.
    pub(crate) fn bundled_bytes(path: &str) -> Option<Vec<u8>> {
        Some(Self::bundled(path.as_ref())?.bytes.to_vec())
    }

    /// The scripts and data files below its folder that `config`, read from this file, names.
    pub fn needs(&self, config: &Config) -> Needs {
        let name = |key: &str| match config.get(key)? {
            data if key.ends_with(".file") => Some(data.to_owned()),
            class => Some(format!("{}.lua", class.rsplit('.').next()?)),
        };
        self.with_modules(config.keys().filter_map(name).collect())
    }

    /// Those of the files `names` that lie below its folder, and the modules that they require.
    pub fn with_modules(&self, names: Vec<String>) -> Needs {
        let require = Regex::new(r#"\brequire\s*[(,]?\s*["']([\w./-]+)["']"#).expect("it is valid");
        let import = Regex::new(r"(?m)^\s*(?:from|import) +([\w.]+)").expect("it is valid");
        let mut needs = Needs::new();
        // Each with the folder of the script that began it, which is where modules are looked for.
        let begin = |name| (PathBuf::from(name), Path::new(name).parent().unwrap_or(Path::new("")));
        let mut wanted = Vec::from_iter(names.iter().map(begin));
        while let Some((name, home)) = wanted.pop() {
            let Some(file) = self.below(&name).filter(|_| !needs.contains_key(&name)) else {
                continue;
            };
            for found in require.captures_iter(&file.bytes).filter(|_| extension(&name) == "lua") {
                let module = module_file(&String::from_utf8_lossy(&found[1]));
                wanted.extend(module.map(|it| (home.join(it), home)));
            }
            for found in import.captures_iter(&file.bytes).filter(|_| extension(&name) == "py") {
                let module = String::from_utf8_lossy(&found[1]).replace('.', "/") + ".py";
                wanted.push((home.join(module), home));
            }
            needs.insert(name, file);
        }
        needs
    }

    /// The regular file at `name` below its folder. A stranger's file must not get others copied.
    fn below(&self, name: &Path) -> Option<Self> {
        if let Some(own) = self.on_disk() {
            let home = fs::canonicalize(folder_of(own)).ok()?;
            fs::canonicalize(home.join(name))
                .ok()
                .filter(|real| real.is_file() && real.starts_with(home))?;
        }
        let leads_down =
            name.components().all(|it| matches!(it, Component::Normal(_) | Component::CurDir));
        self.sibling(name.to_str()?).ok().filter(|_| leads_down)
    }
}

/// The protocols of `built_in`, and those of the scripts of `scenario`, which comes from `source`.
pub(super) fn load(
    scenario: &Scenario,
    source: Option<&Source>,
    built_in: &Registry,
) -> Result<Registry, Error> {
    let mut registry = graph_files::with_reader(built_in, source);
    // The name of each script's protocol.
    let mut names = Vec::<String>::new();
    for path in scenario.script_files() {
        let is_judge = names.len() == scenario.scripts.len();
        let find: &dyn Fn(Node) -> Option<Node> = &|root| match is_judge {
            true => root.entry("judge"),
            false => {
                root.get("scripts")?.items().find(|it| it.string().is_ok_and(|it| it == *path))
            }
        };
        let refuse = |why| locate::error(source, find, why);
        let file = read(source, path);
        let file = file.map_err(|why| refuse(format!("cannot read the script {why}")))?;
        if is_judge && is_program(file.path()) {
            return Err(refuse(format!("a judge is written in Lua, and {path} is not")));
        }
        let protocol = file.protocol(&registry.trust)?;
        let why = match (is_judge, &protocol.judges) {
            (true, None) => format!("{path} does not call `judge {{ ... }}`"),
            (false, Some(_)) => format!("{path} is a judge, not a protocol"),
            // Or a built-in protocol of that name would be judged in its place.
            (true, Some((name, _))) if !names.is_empty() && !names.contains(name) => {
                format!("the protocol must be called `{name}`, not `{}`", names.join("`, `"))
            }
            _ if let Some(other) = names.iter().position(|name| *name == protocol.name) => {
                format!("{} and {path} both declare `{}`", scenario.scripts[other], protocol.name)
            }
            _ => {
                names.push(protocol.name.clone());
                registry.add(protocol);
                continue;
            }
        };
        return Err(refuse(why));
    }
    Ok(registry)
}

/// The script that `scenario` calls `name`.
///
/// A scenario may be a stranger's, so it cannot name a device or a pipe, nor pass off as Lua a file
/// whose lines an error message would then show.
pub(super) fn read(scenario: Option<&Source>, name: &str) -> io::Result<Source> {
    let path = match scenario {
        Some(bundled @ Source { origin: Origin::Bundled(_), .. }) => return bundled.sibling(name),
        Some(file) => file.path().with_file_name(name),
        None => name.into(),
    };
    let is_unfit = |real: PathBuf| !real.is_file() || is_program(&real) && !is_program(&path);
    if fs::canonicalize(&path).is_ok_and(is_unfit) {
        let ending = if is_program(&path) { "" } else { " that ends in .lua" };
        return Err(io::Error::other(format!("{name}: not a regular file{ending}")));
    }
    Source::read(&path)
}
