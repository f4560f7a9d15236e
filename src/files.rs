//! Reading and writing users' files. Errors give the cause; the caller adds the path.

use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

pub(crate) const MAX_INPUT_MIB: u64 = 64;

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

/// `bytes` as text, without a byte order mark.
pub fn decode(bytes: &[u8]) -> io::Result<String> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\0') {
        return Err(io::Error::other("a binary file, not text"));
    }
    if malformed {
        let good = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        let line = good.split('\n').count();
        return Err(io::Error::other(format!("line {line} is not UTF-8; save the file as UTF-8")));
    }
    Ok(text.into_owned())
}

/// Replaces the file at `path` with what `fill` writes. On any failure the old file stays whole.
pub fn write_with<T, E: From<io::Error>>(
    path: &Path,
    fill: impl FnOnce(&mut File) -> Result<T, E>,
) -> Result<T, E> {
    let old = fs::metadata(path).ok();
    if old.is_some() {
        // A rename would ignore the file's own permissions, and replace a device or a pipe.
        let mut file = File::options().write(true).open(path)?;
        if !file.metadata()?.is_file() {
            return fill(&mut file);
        }
    }
    // Write through a symbolic link, not over it.
    let target = if old.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
    let folder = target.parent().unwrap_or(&target);
    let permissions = old.as_ref().map_or(Permissions::from_mode(0o666), fs::Metadata::permissions);
    let mut draft = tempfile::Builder::new()
        .prefix(".lanesim-")
        .permissions(permissions.clone())
        .tempfile_in(folder)
        // The draft's name would only confuse the message.
        .map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => io::Error::new(error.kind(), "no such folder"),
            kind => kind.into(),
        })?;
    if old.is_some() {
        draft.as_file().set_permissions(permissions)?;
    }
    let result = fill(draft.as_file_mut())?;
    draft.as_file().sync_all()?;
    draft.persist(&target).map_err(io::Error::from)?;
    Ok(result)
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
        write(&path, "old").unwrap();
        fs::set_permissions(&path, Permissions::from_mode(0o660)).unwrap();
        std::os::unix::fs::symlink(&path, &link).unwrap();
        write(&link, "new").unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "new");
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o660);
    }

    #[test]
    fn text_is_decoded_or_refused_with_the_cause() {
        assert_eq!(decode(b"\xef\xbb\xbfa").unwrap(), "a");
        assert_eq!(decode(b"\xff\xfea\0").unwrap(), "a");
        assert!(decode(b"a\nGr\xfc\xdfe").unwrap_err().to_string().starts_with("line 2 "));
        assert!(decode(b"\x7fELF\0").unwrap_err().to_string().contains("binary"));
    }
}
