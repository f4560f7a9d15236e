//! Finding the files that a student has handed in.

use std::path::Path;
use std::{fs, io};

use crate::files::{MAX_INPUT_MIB, extension};
use crate::scenario::{Needs, Source};

const MAX_FILES: usize = 1000;

/// The files of the submission at `path`, under the names that they are graded by. `script` is the
/// name of the skeleton, and gets the extension of the submission.
///
/// A file stands alone, or it could `require` the work of others. A folder brings its modules. No
/// symbolic link is followed, as one from an archive could lead to any file of the lecturer's.
pub(super) fn read(path: &Path, script: &mut String) -> io::Result<Needs> {
    let refuse = |why: &str| Err(io::Error::other(why));
    let named = |extension: &str| Path::new(script).with_extension(extension);
    let names = ["lua", "py", &extension(script.as_ref())].map(named);
    let (kind, mut files) = (fs::symlink_metadata(path.components().as_path())?, Needs::new());
    let main = if kind.is_dir() {
        add_modules(path, Path::new(""), &extension(script.as_ref()), &mut files)?;
        let [lua, python, _] = names.each_ref().map(|name| name.display());
        let lacks = io::Error::other(format!(
            "the folder has no {lua} or {python}; to grade each file in it, name {}",
            path.join("*").display()
        ));
        names.iter().find(|name| files.contains_key(*name)).ok_or(lacks)?.clone()
    } else if kind.is_file() {
        let (file, name) = (Source::read(path)?, named(&extension(path)));
        let is_program = file.bytes.starts_with(b"#!") || file.bytes.starts_with(b"\x7fELF");
        if !names.contains(&name) && !is_program {
            return refuse("its name ends in neither .lua nor .py, and it is no other program");
        }
        files.insert(name.clone(), file);
        name
    } else {
        return refuse("not a regular file, but a symbolic link, a pipe or a device");
    };
    *script = main.display().to_string();
    Ok(files)
}

/// Adds the source files in the folder `below` of `home`, but for hidden ones.
fn add_modules(home: &Path, below: &Path, language: &str, files: &mut Needs) -> io::Result<()> {
    for entry in fs::read_dir(home.join(below))? {
        let entry = entry?;
        let (name, kind) = (below.join(entry.file_name()), entry.file_type()?);
        if entry.file_name().as_encoded_bytes().starts_with(b".") {
            continue;
        } else if kind.is_dir() {
            add_modules(home, &name, language, files)?;
        } else if kind.is_file() && ["lua", "py", language].contains(&&*extension(&name)) {
            files.insert(name, Source::read(&entry.path())?);
        }
        let bytes: usize = files.values().map(|file| file.bytes.len()).sum();
        if files.len() > MAX_FILES || bytes as u64 > MAX_INPUT_MIB << 20 {
            let limits =
                format!("over {MAX_FILES} source files, or over {MAX_INPUT_MIB} MiB of them");
            return Err(io::Error::other(limits));
        }
    }
    Ok(())
}
