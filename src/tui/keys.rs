//! Keys, as terminals send them and as the config file names them.

use std::fmt;
use std::str::FromStr;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

/// The keys that are no character: a name, the code, and the name on screen. The config takes both.
const NAMED: [(&str, KeyCode, &str); 16] = [
    ("space", KeyCode::Char(' '), "space"),
    ("enter", KeyCode::Enter, "enter"),
    ("esc", KeyCode::Esc, "esc"),
    ("tab", KeyCode::Tab, "tab"),
    ("backtab", KeyCode::BackTab, "shift-tab"),
    ("backspace", KeyCode::Backspace, "backspace"),
    ("delete", KeyCode::Delete, "del"),
    ("insert", KeyCode::Insert, "ins"),
    ("left", KeyCode::Left, "←"),
    ("right", KeyCode::Right, "→"),
    ("up", KeyCode::Up, "↑"),
    ("down", KeyCode::Down, "↓"),
    ("home", KeyCode::Home, "home"),
    ("end", KeyCode::End, "end"),
    ("pageup", KeyCode::PageUp, "pgup"),
    ("pagedown", KeyCode::PageDown, "pgdn"),
];

/// One press of a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key {
    pub code: KeyCode,
    pub ctrl: bool,
}

impl Key {
    /// The presses that `event` stands for. A slow link delivers Esc and the next key together,
    /// which reads as Alt; nothing is bound to Alt, so they are taken apart again.
    pub fn presses(event: KeyEvent) -> impl Iterator<Item = Self> {
        let mut has_esc = event.modifiers.contains(KeyModifiers::ALT);
        let key = match (event.code, event.modifiers.contains(KeyModifiers::CONTROL)) {
            // This is how the Linux console sends Shift-Tab.
            (KeyCode::Tab, _) if std::mem::take(&mut has_esc) => KeyCode::BackTab.into(),
            (KeyCode::Char('h'), true) => KeyCode::Backspace.into(),
            (KeyCode::Char('j'), true) => KeyCode::Enter.into(),
            (code, ctrl) => Self { code, ctrl },
        };
        has_esc.then_some(KeyCode::Esc.into()).into_iter().chain([key])
    }

    /// The character that this key types.
    pub fn typed(self) -> Option<char> {
        self.code.as_char().filter(|_| !self.ctrl)
    }

    pub fn event(self) -> crossterm::event::Event {
        let modifiers = if self.ctrl { KeyModifiers::CONTROL } else { KeyModifiers::NONE };
        crossterm::event::Event::Key(KeyEvent::new(self.code, modifiers))
    }
}

impl From<KeyCode> for Key {
    fn from(code: KeyCode) -> Self {
        Self { code, ctrl: false }
    }
}

impl FromStr for Key {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let lower = name.to_lowercase();
        let (ctrl, bare) = lower.strip_prefix("ctrl-").map_or((false, &*lower), |key| (true, key));
        let named = NAMED.iter().find(|(known, _, shown)| [*known, shown].contains(&bare));
        let named = named.map(|(_, code, _)| *code);
        let character = if ctrl { bare } else { name }.parse().ok().map(KeyCode::Char);
        let function = bare.strip_prefix('f').and_then(|number| number.parse().ok());
        let code = named.or(character).or(function.map(KeyCode::F)).ok_or_else(|| {
            let nearest = crate::text::suggestion(bare, NAMED.map(|(known, ..)| known));
            format!("unknown key `{name}`{nearest}")
        })?;
        Ok(Self { code, ctrl })
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if self.ctrl { "ctrl-" } else { "" })?;
        match NAMED.iter().find(|(_, code, _)| *code == self.code) {
            Some((.., shown)) => f.write_str(shown),
            None => self.code.fmt(f),
        }
    }
}
