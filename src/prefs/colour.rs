//! Colours as users write them.

use std::fmt;
use std::str::FromStr;

use crate::text::suggestion;

const NAMES: [&str; 16] = [
    "black",
    "red",
    "green",
    "yellow",
    "blue",
    "magenta",
    "cyan",
    "grey",
    "dark-grey",
    "light-red",
    "light-green",
    "light-yellow",
    "light-blue",
    "light-magenta",
    "light-cyan",
    "white",
];

/// A terminal colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Colour {
    /// The terminal's own foreground or background, written `default`.
    #[default]
    Default,
    /// An entry of the terminal's palette. The first sixteen have names.
    Palette(u8),
    /// Written `#rrggbb`.
    Rgb(u8, u8, u8),
}

impl FromStr for Colour {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let name = text.trim().to_lowercase().replace([' ', '_'], "-").replace("gray", "grey");
        let hex = name.strip_prefix('#').filter(|digits| digits.len() == 6);
        if name == "default" {
            Ok(Self::Default)
        } else if let Some(index) = NAMES.iter().position(|known| *known == name) {
            Ok(Self::Palette(index as u8))
        } else if let Ok(index) = name.parse() {
            Ok(Self::Palette(index))
        } else if let Some(rgb) = hex.and_then(|digits| u32::from_str_radix(digits, 16).ok()) {
            let [_, red, green, blue] = rgb.to_be_bytes();
            Ok(Self::Rgb(red, green, blue))
        } else {
            Err(format!(
                "{text:?} is not a colour name, `default`, 0 to 255 or #rrggbb{}",
                suggestion(&name, NAMES)
            ))
        }
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Default => f.write_str("default"),
            Self::Palette(index) => match NAMES.get(usize::from(index)) {
                Some(name) => f.write_str(name),
                None => write!(f, "{index}"),
            },
            Self::Rgb(red, green, blue) => write!(f, "#{red:02x}{green:02x}{blue:02x}"),
        }
    }
}
