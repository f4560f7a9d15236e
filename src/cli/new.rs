//! `lanesim new`: files of one's own to start from.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use eyre::{Result, bail, ensure};
use itertools::Itertools;

use super::new_crate;
use super::status::{shell_word, tell};
use crate::files::{decode, extension, same_file};
use crate::scenario::{Document, Kind, Origin, Source, examples};
use crate::text::printable;
use crate::{Library, script};

const SCRIPT: &str = include_str!("../script/template/NAME.lua");
const PYTHON: &str = include_str!("../script/template/NAME.py");
const SCENARIO: &str = include_str!("../script/template/NAME.ron");

#[derive(clap::Args)]
pub struct Args {
    /// Write NAME.ron and NAME.lua, perhaps into a folder: lab/mine
    name: PathBuf,
    /// Copy this example, exercise or homework to NAME.ron; its scripts keep their names
    #[arg(long, value_name = "EXAMPLE")]
    from: Option<String>,
    /// Write NAME.py, or with --from a homework's skeleton in Python
    #[arg(long)]
    python: bool,
    /// Also write lanesim.d.lua or lanesim.py, for an editor to complete the API
    #[arg(long)]
    editor: bool,
    /// Write the folder NAME: a crate with an experiment's protocol in Rust, its config and a test
    #[arg(long, conflicts_with_all = ["from", "editor", "python"])]
    rust: bool,
    /// Where the crate gets lanesim from: a folder, or a git URL with perhaps #REVISION
    /// [default: the folder that this program was built from]
    #[arg(long, value_name = "PATH|URL", requires = "rust")]
    lanesim: Option<String>,
}

/// A file's name and its content.
type NewFile = (PathBuf, Source);

pub fn run(args: &Args, library: &Library) -> Result<()> {
    let name = args.name.file_name().unwrap_or_default().to_string_lossy();
    let bare =
        [".lua", ".py", ".ron", ".cfg"].iter().find_map(|extension| name.strip_suffix(extension));
    let name = bare.unwrap_or(&name);
    ensure!(!name.is_empty(), "`{}` does not end in a name", args.name.display());
    let homework = format!("homework/{name}");
    if args.from.is_none() && examples().any(|it| it.name == homework) {
        let advice = format!("for the assignment, write `lanesim new hw --from {homework}`");
        ensure!(args.name != homework, "{homework} is no name for new files; {advice}");
        tell("note", format_args!("this is the general template; {advice} in another folder"));
    }
    let example = args.from.as_deref().map(Source::find).transpose()?;
    let is_ours = example.as_ref().is_none_or(|it| it.on_disk().is_none());
    let folder = args.name.parent().unwrap_or(Path::new(""));
    let mut new_files = match example {
        None if args.rust => {
            let files = new_crate::files(name, args.lanesim.as_deref())?;
            files.iter().map(|(path, text)| built_in(&format!("{name}/{path}"), text)).collect()
        }
        None => template(name, args.python)?,
        Some(example) => {
            let example = if args.python { in_python(example, library)? } else { example };
            copy_of(example, folder, name, library)?
        }
    };
    let programs = new_files.iter().map(|(name, _)| folder.join(name));
    let programs = programs.filter(|path| extension(path) == "py").collect_vec();
    let (annotations, text) = match programs.is_empty() {
        true => ("lanesim.d.lua", script::ANNOTATIONS),
        false => ("lanesim.py", script::PYTHON),
    };
    if args.editor && !folder.join(annotations).exists() {
        new_files.push(built_in(annotations, text));
    }
    let paths = write_all(folder, &new_files)?;
    // Only these files, as a stranger's may lie in the same folder. At worst the user is asked.
    for program in programs.iter().filter(|_| is_ours) {
        let _ = library.protocols.trust.remember(program);
    }
    let (first, all) =
        (shell_word(&paths[0]), paths.iter().map(|path| path.display()).format(", "));
    let next = if args.rust {
        let folder = shell_word(&folder.join(name));
        format!("Watch it with `cd {folder} && cargo run --release -- {name}.cfg`")
    } else if let Some(task) = paths.iter().find(|path| extension(path) == "md") {
        let script = task.with_extension(if args.python { "py" } else { "lua" });
        format!(
            "Read {}, edit {}, and run `lanesim check {first}`",
            task.display(),
            script.display()
        )
    } else {
        format!("Watch it with `lanesim {first}`")
    };
    let text = format!("Wrote {all}. {next}.");
    // The files are there, even if nobody reads this.
    let _ = writeln!(io::stdout(), "{}", printable(&text));
    Ok(())
}

fn built_in(name: &str, text: &str) -> NewFile {
    (name.into(), Source { origin: Origin::Bundled("".as_ref()), bytes: text.as_bytes().into() })
}

fn template(name: &str, in_python: bool) -> Result<Vec<NewFile>> {
    script::check_name(name).map_err(io::Error::other)?;
    let (file, script) = if in_python { ("NAME.py", PYTHON) } else { ("NAME.lua", SCRIPT) };
    let named = |text: &str| text.replace("NAME", name);
    let files = [("NAME.ron", &*SCENARIO.replace("NAME.lua", file)), (file, script)];
    Ok(files.map(|(file, text)| built_in(&named(file), &named(text))).into())
}

/// The example with the Python file that lies beside its first script, in place of that.
fn in_python(example: Source, library: &Library) -> Result<Source> {
    let document = Document::open(example.clone(), &library.protocols).ok();
    let script = document.and_then(|it| it.scenario.scripts.into_iter().next()).unwrap_or_default();
    let python = Path::new(&script).with_extension("py").display().to_string();
    ensure!(example.sibling(&python).is_ok(), "{example} is not in Python; each homework/NAME is");
    let text = decode(&example.bytes)?.replacen(&format!("{script:?}"), &format!("{python:?}"), 1);
    Ok(Source { bytes: text.into_bytes().into(), ..example })
}

/// The example under the new name, and its scripts and graph under the names by which it knows them.
fn copy_of(example: Source, folder: &Path, name: &str, library: &Library) -> Result<Vec<NewFile>> {
    ensure!(example.kind() != Kind::VsSim, "`lanesim convert` makes a scenario of {example}");
    let (extension, needs) = if example.kind() == Kind::Scenario {
        let document = Document::open(example.clone(), &library.protocols)?;
        let mut names = Vec::from_iter(document.scenario.script_files().cloned());
        let on_disk = document.files_on_disk();
        let leads_to_it = |name: &str| on_disk.iter().any(|it| same_file(it, &folder.join(name)));
        let graph = document.scenario.graph_path().filter(|name| !leads_to_it(name));
        let above = graph.as_ref().filter(|name| name.contains("../"));
        if let Some(name) = names.iter().find(|name| name.contains('/')).or(above) {
            bail!("{example} has {name} in another folder; `lanesim convert` keeps such paths");
        }
        let task = names.first().map(|script| Path::new(script).with_extension("md"));
        names.extend(task.map(|path| path.display().to_string()).into_iter().chain(graph));
        ("ron", example.with_modules(names))
    } else {
        ("cfg", example.needs(&example.config()?))
    };
    Ok([(format!("{name}.{extension}").into(), example)].into_iter().chain(needs).collect())
}

/// Writes all the files or none, and never over another.
fn write_all(folder: &Path, new_files: &[NewFile]) -> Result<Vec<PathBuf>> {
    let paths = new_files.iter().map(|(name, _)| folder.join(name)).collect_vec();
    if let Some(path) = paths.iter().find(|path| path.exists()).map(|path| path.display()) {
        bail!(
            "nothing was written, because {path} exists; move it away, or work in another folder"
        );
    }
    for (index, (name, file)) in new_files.iter().enumerate() {
        if let Err(why) = file.entry(name).write_in(folder) {
            let ours = index + usize::from(why.kind() != io::ErrorKind::AlreadyExists);
            // If even this fails, the first error is still the one to tell.
            let _ = paths[..ours].iter().try_for_each(fs::remove_file);
            bail!("nothing was written, because of {}: {why}", paths[index].display());
        }
    }
    Ok(paths)
}
