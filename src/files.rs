//! Reading and writing users' files. Errors give the cause; the caller adds the path.

mod temporary;
mod trust;

use std::borrow::Cow;
use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use directories::ProjectDirs;
use regex::bytes::Regex;
use rustix::fs::{Access, access};
use tempfile::NamedTempFile;

use self::temporary::Listed;
pub use self::temporary::{
    Entry, TemporaryFolder, discard_temporaries, discard_temporaries_on_signals,
};
pub use self::trust::Trust;

pub(crate) const MAX_INPUT_MIB: u64 = 64;
/// How much of a file is read to tell what it is.
const SAMPLE_BYTES: u64 = 1 << 16;
/// More symbolic links than a system follows.
const MAX_LINKS: usize = 64;
const FORMAT_EXTENSIONS: &str = "ron cfg lua py svg mmd mermaid json jsonl ndjson csv tsv \
    pdf png jpg jpeg gif webp bmp tif tiff eps ps svgz mp4 html htm xml tex tikz dot yaml yml \
    doc docx odt ppt pptx odp xls xlsx ods parquet gz bz2 xz zst zip";

/// The bytes of an input file, unless it is over the size limit.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let limit = MAX_INPUT_MIB << 20;
    let mut bytes = Vec::new();
    File::open(path)?.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        return Err(io::Error::other(format!("larger than the limit of {MAX_INPUT_MIB} MiB")));
    }
    Ok(bytes)
}

/// `bytes` as text: UTF-8, or UTF-16 if a byte order mark says so. The mark is left out.
pub fn as_text(bytes: &[u8]) -> io::Result<Cow<'_, str>> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\0') {
        return Err(io::Error::other("a binary file, not text"));
    }
    if malformed {
        let good = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        let line = good.split('\n').count();
        return Err(io::Error::other(format!("line {line} is not UTF-8; save the file as UTF-8")));
    }
    Ok(text)
}

/// [`as_text`], for a text that outlives its bytes.
pub fn decode(bytes: &[u8]) -> io::Result<String> {
    as_text(bytes).map(Cow::into_owned)
}

/// The end of the name of `path`, in lower case and without the dot.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Whether `extension` promises a format. Any other, such as `txt` or `3`, may hold anything.
pub fn names_format(extension: &str) -> bool {
    FORMAT_EXTENSIONS.split(' ').any(|known| known == extension)
}

/// The folder that `path` is in, which is never the empty path.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."))
}

/// Where lanesim keeps what it remembers for this user.
pub fn state_folder() -> Option<PathBuf> {
    let folders = ProjectDirs::from("", "", "lanesim")?;
    Some(folders.state_dir().unwrap_or(folders.data_local_dir()).to_owned())
}

/// Whether two paths lead to one file, by whatever links.
pub fn same_file(one: &Path, other: &Path) -> bool {
    let identity = |path| fs::metadata(path).ok().map(|file| (file.dev(), file.ino()));
    one == other || identity(one).is_some_and(|one| Some(one) == identity(other))
}

/// Whether the file at `path` can be read, and has just these `bytes`.
pub fn holds(path: &Path, bytes: &[u8]) -> bool {
    read(path).is_ok_and(|found| found == bytes)
}

/// What the file at `path` is, if it exists and is of a kind that people write: "a script".
pub fn handwritten(path: &Path) -> Option<&'static str> {
    let real = fs::canonicalize(path).ok().filter(|real| real.is_file())?;
    let mut start = Vec::new();
    // A file that cannot be read is still known by its name.
    let _ = File::open(path).and_then(|file| file.take(SAMPLE_BYTES).read_to_end(&mut start));
    // That leaves enough of UTF-16.
    start.retain(|byte| *byte != 0);
    let kinds = [
        ("ron", "a scenario", r"(?m-u)^\W*Scenario\s*\(\s*(/|\w+\s*:)"),
        ("cfg", "a config", r"(?m-u)^\W*(network\.size|simulation\.(cycles|endtime))[\s=:]"),
        ("lua", "a script", r"(?m-u)^local \w+ = protocol\b"),
        ("py", "a script", r"(?m-u)^(from|import) lanesim\b"),
        ("dat", "a .dat file", r"(?-u)^\xac\xed\x05"),
    ];
    let by_name = kinds.iter().find(|kind| [path, &real].iter().any(|it| extension(it) == kind.0));
    let by_content =
        || kinds.iter().find(|kind| Regex::new(kind.2).is_ok_and(|it| it.is_match(&start)));
    by_name.or_else(by_content).map(|kind| kind.1)
}

/// Whether `path` is a device, a pipe or an open descriptor such as `/dev/stderr`.
pub fn is_stream(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| !file.is_file() && !file.is_dir())
        || links(path).any(|link| same_file(folder_of(&link), Path::new("/dev/fd")))
}

/// `path`, and each that its symbolic links lead to in turn. The last need not exist.
fn links(path: &Path) -> impl Iterator<Item = PathBuf> {
    let next = |link: &PathBuf| Some(folder_of(link).join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MAX_LINKS)
}

/// Finds what would stop [`write_with`], without writing anything.
pub fn check_writable(path: &Path) -> io::Result<()> {
    if path.is_dir() || path.as_os_str().as_bytes().ends_with(b"/") {
        return Err(io::Error::other("a folder, not a file"));
    }
    if path.exists() {
        // A rename would ignore the file's own permissions.
        access(path, Access::WRITE_OK)?;
    }
    let real = links(path).last().unwrap_or_default();
    match folder_of(&real) {
        _ if is_stream(path) => Ok(()),
        folder if folder.is_dir() => Ok(access(folder, Access::WRITE_OK)?),
        _ => Err(io::Error::new(io::ErrorKind::NotFound, "no such folder")),
    }
}

/// Replaces the file at `path` with what `fill` writes. On any failure the old file stays whole.
///
/// A [stream](is_stream) is added to, not replaced.
pub fn write_with<T, E: From<io::Error>>(
    path: &Path,
    fill: impl FnOnce(&mut File) -> Result<T, E>,
) -> Result<T, E> {
    check_writable(path)?;
    if is_stream(path) {
        return fill(&mut File::options().append(true).open(path)?);
    }
    // Write through a symbolic link, not over it.
    let target = links(path).last().unwrap_or_default();
    let (mut temporary, _listed) = temporary_beside(&target)?;
    let result = fill(temporary.as_file_mut())?;
    temporary.as_file().sync_all()?;
    temporary.persist(&target).map_err(io::Error::from)?;
    Ok(result)
}

/// An empty file that can take the place of `target`, with its permissions.
fn temporary_beside(target: &Path) -> io::Result<(NamedTempFile, Listed)> {
    let old = fs::metadata(target).ok().map(|file| file.permissions());
    let temporary = tempfile::Builder::new()
        .prefix(".lanesim-")
        .permissions(old.clone().unwrap_or(Permissions::from_mode(0o666)))
        .tempfile_in(folder_of(target))
        // Its name would only confuse the message.
        .map_err(|error| io::Error::from(error.kind()))?;
    let listed = Listed::new(temporary.path())?;
    // The umask has narrowed them.
    old.map_or(Ok(()), |old| temporary.as_file().set_permissions(old))?;
    Ok((temporary, listed))
}

/// Replaces the file at `path` with `bytes`. On any failure the old file stays whole.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> io::Result<()> {
    write_with(path, |file| file.write_all(bytes.as_ref()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("lab.ron");
        write(&path, "old").unwrap();
        let full = write_with(&path, |file| -> io::Result<()> {
            file.write_all(b"half")?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert_eq!(full.unwrap_err().kind(), io::ErrorKind::StorageFull);
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_write_keeps_links_and_permissions() {
        let folder = tempfile::tempdir().unwrap();
        let (path, link) = (folder.path().join("lab.ron"), folder.path().join("link.ron"));
        std::os::unix::fs::symlink("lab.ron", &link).unwrap();
        write(&link, "old").unwrap();
        fs::set_permissions(&path, Permissions::from_mode(0o660)).unwrap();
        write(&link, "new").unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "new");
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o660);
    }

    #[test]
    fn text_is_decoded_or_refused_with_the_cause() {
        assert_eq!(decode(b"\xef\xbb\xbfa").unwrap(), "a");
        assert_eq!(decode(b"\xff\xfea\0").unwrap(), "a");
        assert_eq!(decode(b"\xfe\xff\xd8\x3e\xdd\x80").unwrap(), "🦀");
        for cut in [&b"\xff\xfea\0b"[..], b"\xfe\xff\xd8\x3e"] {
            assert!(decode(cut).unwrap_err().to_string().ends_with("save the file as UTF-8"));
        }
        assert!(decode(b"a\nGr\xfc\xdfe").unwrap_err().to_string().starts_with("line 2 "));
        assert!(decode(b"\x7fELF\0").unwrap_err().to_string().contains("binary"));
    }
}
