use itertools::iproduct;

use super::*;
use crate::diagram::{ENGLISH, Network};

#[test]
fn every_cut_shows_however_many_stand() {
    let pairs = iproduct!(1..=9, 1..=9).filter(|(from, to)| from != to);
    let cuts = pairs.map(|(from, to)| at(100, &[], Action::Cut(Pid(from), Pid(to))));
    let history = record(&puppets(&["sim.process.num=9"], cuts));
    let network = Network::new(&history, &view_at(&history, 500), ENGLISH);
    assert_eq!(network.links.iter().filter(|link| link.is_cut == [true; 2]).count(), 36);
}

#[test]
fn a_mark_shows_however_many_have_come_and_gone() {
    let moves = (2..=50).map(|pid| tell(pid, 1, &format!("point {pid}")));
    let history = record(&puppets(&["sim.process.num=50"], moves));
    let network = Network::new(&history, &view_at(&history, 500), ENGLISH);
    let marks = network.links.iter().filter_map(|link| link.pointing);
    assert!(marks.eq([[network.nodes[0].at, network.nodes[49].at]]));
}

#[test]
fn a_mark_points_away_from_the_end_that_set_it() {
    let history = record(&example("echo", &[]));
    let network = Network::new(&history, &view_at(&history, 8000), ENGLISH);
    let tails = network.links.iter().filter_map(|link| Some(link.pointing?[0])).collect::<Vec<_>>();
    let roots = network.nodes.iter().filter(|node| !tails.contains(&node.at));
    assert!(roots.map(|node| node.pid).eq([Pid(1)]));
}
