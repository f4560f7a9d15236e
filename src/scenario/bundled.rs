//! The examples that are compiled into the program.

use std::io;
use std::path::Path;

use include_dir::Dir;
use itertools::Itertools;

use super::source::{FILES, Source};
use crate::text::suggestion;

/// More examples than this are too many to name in an error.
const MAX_HINTS: usize = 7;
/// The examples in the order of a course. A topic without names has all that its folder holds.
#[rustfmt::skip]
const TOPICS: &[(Topic, &str)] = &[
    (Topic::Lessons, "lamport-clocks vector-clocks consistent-cut 2pc-blocks paxos-duel \
        raft-figure-8 raft-one-way-cut lease-and-freeze"),
    (Topic::FirstSteps, "ping-pong ping-pong-storm broadcast"),
    (Topic::Clocks, "internal-sync cristian sync-compared slow-connection berkeley"),
    (Topic::Multicast, "basic-multicast reliable-multicast"),
    (Topic::Ordering, "causal-broadcast total-order-multicast"),
    (Topic::Commit, "one-phase-commit 2pc two-phase-commit three-phase-commit"),
    (Topic::Election, "bully chang-roberts hirschberg-sinclair"),
    (Topic::Exclusion, "token-ring ricart-agrawala maekawa"),
    (Topic::Snapshot, "chandy-lamport"),
    (Topic::Waves, "echo depth-first ghs dijkstra-scholten"),
    (Topic::Routing, "distance-vector"),
    (Topic::Symmetry, "luby-mis cole-vishkin"),
    (Topic::Stabilisation, "self-stabilising-ring"),
    (Topic::Consensus, "floodset paxos raft"),
    (Topic::Replication, "quorum-register or-set"),
    (Topic::Membership, "swim"),
    (Topic::Lookup, "chord"),
    (Topic::Byzantine, "byzantine-generals pbft"),
    (Topic::Gossip, "gossip-average lossy-average newscast-churn size-estimate \
        load-balance small-world rumour hot-topology cyclon t-man kademlia \
        prober"),
    (Topic::Exercises, ""),
    (Topic::Homework, ""),
    (Topic::Benchmarks, "dummy relay relay-lua relay-python"),
];

/// What an example is about. It displays as an English heading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[allow(missing_docs)]
#[rustfmt::skip]
pub enum Topic {
    #[strum(to_string = "First steps")] FirstSteps,
    #[strum(to_string = "Mutual exclusion")] Exclusion,
    #[strum(to_string = "Waves and trees")] Waves,
    #[strum(to_string = "Symmetry breaking")] Symmetry,
    #[strum(to_string = "Gossip experiments")] Gossip,
    Lessons, Clocks, Multicast, Ordering, Commit, Election, Snapshot, Routing, Stabilisation,
    Consensus, Replication, Membership, Lookup, Byzantine, Exercises, Homework,
    /// For measuring the engine. They teach nothing, so the start screen leaves them out.
    Benchmarks,
}

/// A bundled scenario or experiment.
#[derive(Clone)]
pub struct Example {
    /// What to type in place of a path.
    pub name: &'static str,
    /// The heading that it is listed under.
    pub topic: Topic,
    /// Its file.
    pub source: Source,
}

/// Every bundled example, grouped by topic.
pub fn examples() -> impl Iterator<Item = Example> {
    let mut all = Vec::new();
    for &(topic, names) in TOPICS {
        let folder = FILES.get_dir(topic.to_string().to_lowercase()).map_or(&[][..], Dir::entries);
        let in_folder = folder.iter().filter_map(|file| file.path().to_str()?.strip_suffix(".ron"));
        for name in names.split_whitespace().chain(in_folder) {
            all.extend(example(name).map(|source| Example { name, topic, source }));
        }
    }
    all.into_iter()
}

/// The example called `name`, with or without its extension.
fn example(name: &str) -> Option<Source> {
    let bare = name.strip_suffix(".ron").or(name.strip_suffix(".cfg")).unwrap_or(name);
    ["ron", "cfg"]
        .iter()
        .find_map(|extension| Source::bundled(format!("{bare}.{extension}").as_ref()))
}

impl Source {
    /// The file at the path `name`, or else the bundled example of that name. Errors name it.
    pub fn find(name: &str) -> io::Result<Self> {
        let path = Path::new(name);
        if !path.is_file()
            && let Some(example) = example(name)
        {
            return Ok(example);
        }
        Self::read(path).map_err(|error| {
            if error.kind() != io::ErrorKind::NotFound || path.extension().is_some() {
                return error;
            }
            let nearby = ["ron", "cfg", "dat"].map(|extension| format!("{name}.{extension}"));
            let hint = match nearby.iter().find(|path| Path::new(path).is_file()) {
                Some(path) => format!("; did you mean `{path}`?"),
                None => hint(name),
            };
            io::Error::new(error.kind(), format!("{name}: no such file, example or command{hint}"))
        })
    }
}

/// The end of the error about `name`: the examples that mention it, or else the one spelt most like it.
fn hint(name: &str) -> String {
    let mentioning = |words: &str| {
        let plain = |text: &str| format!(" {}", text.to_lowercase().replace(['-', '/'], " "));
        let text = |it: &Example| plain(&format!("{} {} {}", it.name, it.topic, it.source.title()));
        let found = examples().filter(|it| text(it).contains(&plain(words))).collect_vec();
        let names = found.iter().map(|it| it.name).join("`, `");
        match found.len() {
            1 => Some(format!("; did you mean `{names}`?")),
            2..=MAX_HINTS => Some(format!("; there are `{names}`")),
            _ => None,
        }
    };
    let near = suggestion(name, examples().map(|example| example.name));
    let in_folder = || mentioning(name.split_once('/')?.0);
    let found = mentioning(name).or(Some(near).filter(|near| !near.is_empty())).or_else(in_folder);
    found.unwrap_or_else(|| "; `lanesim list examples` shows the examples".into())
}
