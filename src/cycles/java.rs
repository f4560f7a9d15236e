//! Habits of Java that show in PeerSim's output.

use std::fmt;

/// Displays a number as Java does: `1.0`, `2.5E-4`, `1.0E7`, `Infinity`.
#[derive(Clone, Copy, Debug)]
pub struct JavaFloat(pub f64);

impl fmt::Display for JavaFloat {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let number = self.0;
        if number.is_infinite() {
            return f.write_str(if number > 0.0 { "Infinity" } else { "-Infinity" });
        }
        let is_plain = number == 0.0 || number.is_nan() || (1e-3..1e7).contains(&number.abs());
        let shortest = if is_plain { format!("{number:?}") } else { format!("{number:E}") };
        let Some((_, fraction)) = shortest.split_once('.') else {
            return f.write_str(&shortest.replace('E', ".0E"));
        };
        // Exactly between two shortest forms, Rust takes the upper one and Java the even one, as
        // Rust does when it is given the number of digits.
        if shortest.len() > 16 {
            let digits = fraction.bytes().take_while(u8::is_ascii_digit).count();
            let even =
                if is_plain { format!("{number:.digits$}") } else { format!("{number:.digits$E}") };
            if even.parse() == Ok(number) {
                return f.write_str(&even);
            }
        }
        f.write_str(&shortest)
    }
}

/// The order in which a `Hashtable` lists distinct integer keys that were put in in this order.
pub(super) fn hashtable_order<T>(entries: Vec<(i32, T)>) -> Vec<(i32, T)> {
    // A table lists its last bucket first, and in a bucket the latest arrival first.
    let list = |entries: &mut Vec<(i32, T)>, buckets: usize| {
        entries.sort_by_key(|(key, _)| (key & i32::MAX) as usize % buckets);
        entries.reverse();
    };
    let (mut arrivals, mut buckets) = (Vec::new(), 11);
    for entry in entries {
        if arrivals.len() >= (buckets as f32 * 0.75) as usize {
            // Growing moves the entries over in the order in which they would be listed.
            list(&mut arrivals, buckets);
            buckets = 2 * buckets + 1;
        }
        arrivals.push(entry);
    }
    list(&mut arrivals, buckets);
    arrivals
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_print_as_in_java() {
        let texts = "1.0 -0.0 0.001 9.99E-4 9999999.0 1.0E7 -2.5E-10 NaN Infinity -Infinity \
            0.011720657348632812";
        for text in texts.split(' ') {
            assert_eq!(JavaFloat(text.parse().unwrap()).to_string(), text);
        }
    }
}
