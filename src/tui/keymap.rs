//! Which key gives which command.

use super::command::{Command, Row, Scope, TABLE};
use super::keys::Key;
use super::labels::Label;

/// The usual keys of `command`, if no config can take them away.
fn fixed_keys(command: Command) -> Vec<Key> {
    use Command::*;
    let is_fixed = matches!(command, Play | Filter | Prefs | Events | Help | Close | Quit);
    if is_fixed { own_keys(command.row()) } else { Vec::new() }
}

fn parse_keys(names: &str) -> Result<Vec<Key>, String> {
    names.split_whitespace().map(str::parse).collect()
}

fn own_keys(row: &Row) -> Vec<Key> {
    parse_keys(row.keys).expect("the table names real keys")
}

/// The keys of each command, in the table's order.
pub struct Keymap(Vec<Vec<Key>>);

impl Default for Keymap {
    fn default() -> Self {
        Self(TABLE.iter().map(own_keys).collect())
    }
}

impl Keymap {
    pub fn keys(&self, command: Command) -> &[Key] {
        &self.0[command as usize]
    }

    /// What to type for `command`: its first key, or else its name in help.
    pub fn name(&self, command: Command) -> String {
        match self.keys(command) {
            [first, ..] => first.to_string(),
            [] => format!("{} {}", self.name(Command::Help), command.row().label.name()),
        }
    }

    /// The same, and after a key a `word` for what it does.
    pub fn hint(&self, command: Command, word: Label) -> String {
        match self.keys(command) {
            [first, ..] => format!("{first} {word}"),
            [] => self.name(command),
        }
    }

    /// The first keys of `commands`, as one word: `←→`, or `1-4`.
    pub fn names(&self, commands: &[Command]) -> String {
        let keys = commands.iter().filter_map(|command| self.keys(*command).first());
        let names: String = keys.map(Key::to_string).collect();
        if names == "1234" { "1-4".into() } else { names }
    }

    pub fn command(&self, key: Key, scope: Scope) -> Option<Command> {
        let bound =
            |row: &&Row| row.scope.intersects(scope) && self.keys(row.command).contains(&key);
        TABLE.iter().find(bound).map(|row| row.command)
    }

    /// Gives `command` the keys in `names`, and takes them from any command that they would hide.
    pub fn bind(&mut self, command: Command, names: &str) -> Result<(), String> {
        let mut keys = parse_keys(names)?;
        let is_rival =
            |row: &&Row| row.command != command && row.scope.intersects(command.row().scope);
        for rival in TABLE.iter().filter(is_rival) {
            if let Some(key) = fixed_keys(rival.command).iter().find(|key| keys.contains(key)) {
                return Err(format!("`{key}` always belongs to `{}`", rival.label.name()));
            }
            self.0[rival.command as usize].retain(|key| !keys.contains(key));
        }
        let fixed = fixed_keys(command);
        keys.retain(|key| !fixed.contains(key));
        self.0[command as usize] = [fixed, keys].concat();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_hides_another() {
        let keymap = Keymap::default();
        for row in TABLE {
            for scope in (0..8).map(|bit| Scope::from_bits_retain(1 << bit)) {
                for key in keymap.keys(row.command).iter().filter(|_| row.scope.contains(scope)) {
                    assert_eq!(keymap.command(*key, scope), Some(row.command), "{key}");
                }
            }
        }
    }

    #[test]
    fn rebinding_moves_a_key_but_never_a_fixed_one() {
        let mut keymap = Keymap::default();
        let command =
            |keymap: &Keymap, key: &str| keymap.command(key.parse().unwrap(), Scope::LANES);
        keymap.bind(Command::Play, "z F5").unwrap();
        for key in ["space", "z", "f5"] {
            assert_eq!(command(&keymap, key), Some(Command::Play));
        }
        assert!(keymap.keys(Command::ZoomIn).is_empty());
        assert_eq!(keymap.bind(Command::Undo, "q").unwrap_err(), "`q` always belongs to `quit`");
    }
}
