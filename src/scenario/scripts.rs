//! Finding a scenario's scripts.

use std::path::Path;
use std::{fs, io};

use super::{Origin, Source};

/// The script that `scenario` calls `name`.
///
/// A scenario may be a stranger's, so it cannot name a device, a pipe or a file that is not Lua,
/// whose lines an error message would show.
pub(super) fn read(scenario: Option<&Source>, name: &str) -> io::Result<Source> {
    let path = match scenario {
        Some(bundled @ Source { origin: Origin::Bundled(_), .. }) => return bundled.sibling(name),
        Some(file) => file.path().with_file_name(name),
        None => name.into(),
    };
    let is_lua = |path: &Path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("lua"));
    let is_disguised = fs::canonicalize(&path).is_ok_and(|real| !real.is_file() || !is_lua(&real));
    if !is_lua(&path) || is_disguised {
        return Err(io::Error::other(format!("{name}: not a regular file that ends in .lua")));
    }
    Source::read(&path)
}
