//! `lanesim new --rust`: a crate that is the whole program, with a class of one's own.

use std::path::Path;

use eyre::{Result, ensure};
use itertools::Itertools;

const MANIFEST: &str = include_str!("template/Cargo.toml.in");
const MAIN: &str = include_str!("template/src/main.rs");
const CONFIG: &str = include_str!("template/NAME.cfg");
/// What the template calls the class.
const CLASS: &str = "MyProtocol";
/// The names that Cargo and Rust keep from a program.
const RESERVED: &str =
    "build deps examples incremental test std core alloc self super crate lanesim";

/// The crate's files, by their paths within it. `source` is where it gets lanesim from.
pub fn files(name: &str, source: Option<&str>) -> Result<[(String, String); 4]> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
    ensure!(
        name.starts_with(|c: char| c.is_ascii_alphabetic()) && name.chars().all(is_allowed),
        "`{name}` cannot name a crate: begin with a letter, and go on with letters, digits, - and _"
    );
    let words = name.split(['-', '_']).filter(|word| !word.is_empty());
    let class = words.map(|word| word[..1].to_uppercase() + &word[1..]).join("");
    let code = MAIN.lines().chain(CONFIG.lines()).filter(|it| !it.trim().starts_with(['/', '#']));
    let mut taken = code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric()));
    ensure!(
        !RESERVED.split(' ').contains(&&*name.to_lowercase())
            && (class == CLASS || !taken.contains(&&*class)),
        "`{name}` already means something in the crate; choose another name, such as my-{name}"
    );
    let named = |text: &str| text.replace("NAME", name).replace(CLASS, &class);
    let (head, tail) = MANIFEST.split_once("SOURCE").unwrap_or_default();
    Ok([
        (format!("{name}.cfg"), named(CONFIG)),
        ("src/main.rs".into(), named(MAIN)),
        ("Cargo.toml".into(), named(head) + &dependency(source)? + tail),
        (".gitignore".into(), "/target\n".into()),
    ])
}

/// The `path` or `git` of the dependency. Without `source`, what this program was built from.
fn dependency(source: Option<&str>) -> Result<String> {
    // A JSON string is a TOML string.
    let quoted = serde_json::to_string::<str>;
    if let Some(url) = source.and_then(git_url) {
        return Ok(match url.split_once('#') {
            Some((url, revision)) => format!("git = {}, rev = {}", quoted(url)?, quoted(revision)?),
            None => format!("git = {}", quoted(&url)?),
        });
    }
    let folder = Path::new(source.unwrap_or(env!("CARGO_MANIFEST_DIR")));
    let manifest = std::fs::read_to_string(folder.join("Cargo.toml")).unwrap_or_default();
    ensure!(
        manifest.lines().contains(r#"name = "lanesim""#),
        "lanesim's source is not in {}; give its folder or git URL after --lanesim",
        folder.display()
    );
    Ok(format!("path = {}", quoted(&folder.canonicalize()?.to_string_lossy())?))
}

/// `source` as Cargo takes it, if it is a URL. Git also takes `user@host:path`.
fn git_url(source: &str) -> Option<String> {
    match source.split_once(':')? {
        (_, rest) if rest.starts_with("//") => Some(source.into()),
        (host, path) if host.contains('@') && !host.contains('/') => {
            Some(format!("ssh://{host}/{}", path.trim_start_matches('/')))
        }
        _ => None,
    }
}
