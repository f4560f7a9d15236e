//! The files that `WireFromFile` reads: PeerSim's lines of indices, and those of other programs.

use std::path::Path;

use itertools::Itertools;

use super::files::DataFile;
use crate::cycles::memory::{filled, reserve};
use crate::cycles::{Error, Result, Sim};
use crate::graph::{DirectedEdges, Flaw};

/// The links among the indices that the network has. Warns of all that may be a misreading.
pub(super) fn read(path: &Path, limit: Option<usize>, sim: &mut Sim) -> Result<Vec<[u32; 2]>> {
    let (file, size) = (DataFile::read(path)?, sim.network.size());
    let mut warn = |text: &str| sim.warn(format!("{}: {text}", file.name));
    let is_indices = |(_, line)| words(line, limit).all(|word| word.parse::<i64>().is_ok());
    let mut links = if file.lines().next().is_none_or(is_indices) {
        // PeerSim's own format has one line for each node, and a list of edges usually more.
        let widths = file.lines().map(|(_, line)| words(line, None).count());
        if let (None, Ok(width @ 3..)) = (limit, widths.clone().all_equal_value())
            && (width == 3 || widths.count() > size)
        {
            warn(&format!(
                "every line has {width} numbers, and all are taken as nodes; \
                 if the third is a weight, set `k 1`, and if not, `k {}`",
                width - 1
            ));
        }
        indices(&file, limit)?
    } else {
        let edges =
            DirectedEdges::parse(&file.text).map_err(|Flaw { line, message }| match line {
                Some(line) => file.error(line, message),
                None => Error::new(message).at(&file.name),
            })?;
        if edges.has_values {
            warn("its weights, delays and losses are left out, as an overlay's links have none");
        }
        edges.pairs
    };
    let advice = match links.as_flattened().iter().minmax().into_option() {
        Some((1, _)) => "; the file seems to count from 1, but indices start at 0".into(),
        Some((0, &last)) if last < u32::MAX && last as usize + 1 != size => {
            format!("; the file fits `network.size {}`", last + 1)
        }
        _ => String::new(),
    };
    let listed = links.len();
    links.retain(|ends| ends.iter().all(|&end| (end as usize) < size));
    if links.len() < listed {
        let (skipped, last) = (listed - links.len(), size - 1);
        warn(&format!(
            "skipped {skipped} of {listed} links, for an index outside 0 to {last}{advice}"
        ));
    }
    let mut is_alone = filled(true, size)?;
    links.as_flattened().iter().for_each(|&end| is_alone[end as usize] = false);
    if let Some(first) = is_alone.iter().position(|&it| it) {
        let count = is_alone.iter().filter(|&&it| it).count();
        warn(&format!("{count} of the {size} nodes are in no link, such as index {first}{advice}"));
    }
    Ok(links)
}

fn words(line: &str, limit: Option<usize>) -> impl Iterator<Item = &str> {
    line.split_whitespace().take(limit.map_or(usize::MAX, |links| links + 1))
}

/// Lines of `from to to ...`.
fn indices(file: &DataFile, limit: Option<usize>) -> Result<Vec<[u32; 2]>> {
    let mut links = Vec::new();
    for (number, line) in file.lines() {
        let mut from = None;
        for (nth, word) in words(line, limit).enumerate() {
            let what = if nth == 2 {
                "a node index; if it is a weight, set `k 1`"
            } else {
                "a node index"
            };
            let index = file.number::<i64>(number, word, what)?.try_into().unwrap_or(u32::MAX);
            reserve(&mut links, 1)?;
            links.extend(from.map(|from| [from, index]));
            from = from.or(Some(index));
        }
    }
    Ok(links)
}
