//! A line in a script.

use std::ffi::c_int;

use mlua::ffi;

/// Lua's messages have no more of a chunk's name.
const MAX_NAME_BYTES: usize = 59;

/// A line in a script or in one of its modules.
#[derive(Clone)]
pub(crate) struct Place {
    /// From the script's folder. A whole path could reach the trace through `pcall`, and a run
    /// would change when its files are moved.
    pub(super) file: String,
    pub(super) line: u32,
}

impl Place {
    /// The line of the innermost call that is in a script.
    pub(super) unsafe fn reached(state: *mut ffi::lua_State) -> Option<Self> {
        // Finding a level takes as many steps as its number.
        const LEVELS: c_int = 1000;
        // SAFETY: the caller passes a live state. All zeros is a valid `lua_Debug`, and
        // `lua_getinfo` gives `source` with its length.
        unsafe {
            let mut frame: ffi::lua_Debug = std::mem::zeroed();
            for level in 0..LEVELS {
                if ffi::lua_getstack(state, level, &mut frame) == 0 {
                    break;
                }
                ffi::lua_getinfo(state, c"Sl".as_ptr(), &mut frame);
                let source = std::slice::from_raw_parts(frame.source.cast(), frame.srclen);
                if let Some(place) = Self::in_chunk(source, frame.currentline.unsigned_abs()) {
                    return Some(place);
                }
            }
        }
        None
    }

    /// `None` unless the chunk is a user's.
    pub(super) fn in_chunk(name: &[u8], line: u32) -> Option<Self> {
        let file = str::from_utf8(name).ok()?.strip_prefix('=')?;
        // Those of Rust and C, and the sandbox's own, which have no names.
        (!["[C]", "?"].contains(&file)).then(|| Self { file: file.into(), line })
    }

    /// Parts an error's reason from the places in `files` that Lua has put before it.
    pub(super) fn split_off<'a>(mut message: &'a str, files: &[&str]) -> (Option<Self>, &'a str) {
        let mut innermost = None;
        while let Some((place, rest)) = files.iter().find_map(|file| Self::strip(message, file)) {
            (innermost, message) = (Some(place), rest);
        }
        (innermost, message)
    }

    fn strip<'a>(message: &'a str, file: &str) -> Option<(Self, &'a str)> {
        let shown = String::from_utf8_lossy(&file.as_bytes()[..file.len().min(MAX_NAME_BYTES)]);
        let (line, rest) = message.strip_prefix(&*shown)?.strip_prefix(':')?.split_once(": ")?;
        Some((Self { file: file.into(), line: line.parse().ok()? }, rest))
    }
}
