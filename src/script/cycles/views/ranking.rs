//! What the entries of a view can be ranked by.

use std::cell::RefCell;
use std::rc::Rc;

use super::layout::Layout;
use crate::cycles::{Node, Sim};
use crate::script::cycles::fields::Field;
use crate::script::sandbox::{Error, Result, Scalar, Slot, charge};

const MAX_COORDINATES: usize = 16;

enum Coordinate {
    OfEntry(String),
    OfPeer(Rc<Field>),
}

enum Ranking {
    Value(Rc<Field>),
    /// Euclid's, perhaps in a space that wraps around.
    Distance(Vec<Coordinate>, Option<f64>),
    Xor(Coordinate),
}

/// Those that the scripts have declared. The runtime knows them by number.
#[derive(Default)]
pub(crate) struct Rankings(RefCell<Vec<Ranking>>);

/// Entries, with `data` of the same number of words for each peer.
#[derive(Clone, Copy)]
pub(super) struct Rows<'a> {
    pub layout: &'a Layout,
    pub peers: &'a [Node],
    pub data: &'a [i64],
    pub words: usize,
}

impl Rankings {
    fn add(&self, ranking: Ranking) -> usize {
        self.0.borrow_mut().push(ranking);
        self.0.borrow().len() - 1
    }

    pub fn add_field(&self, field: Rc<Field>) -> usize {
        self.add(Ranking::Value(field))
    }

    pub fn add_distance(&self, [coordinates, wrap]: [Slot; 2]) -> Result<usize> {
        let (coordinates, wrap) = (coordinates.table("coordinates")?, wrap.optional(Slot::number)?);
        if !(1..=MAX_COORDINATES).contains(&coordinates.len()) {
            return Err(Error::runtime(format!(
                "a distance has 1 to {MAX_COORDINATES} coordinates"
            )));
        } else if wrap.is_some_and(|wrap| !wrap.is_finite() || wrap <= 0.0) {
            return Err(Error::runtime("a space wraps around at a number above 0"));
        }
        let coordinates = (1..=coordinates.len() as i64)
            .map(|nth| coordinates.item(nth, |it| self.coordinate(it)));
        Ok(self.add(Ranking::Distance(coordinates.collect::<Result<_>>()?, wrap)))
    }

    pub fn add_xor(&self, key: Slot) -> Result<usize> {
        Ok(self.add(Ranking::Xor(self.coordinate(key)?)))
    }

    /// From the name of an entry's field, or the number of the ranking by a node's field.
    fn coordinate(&self, given: Slot) -> Result<Coordinate> {
        let Some(number) = given.whole() else {
            return Ok(Coordinate::OfEntry(given.label()?.into()));
        };
        match self.0.borrow().get(number as usize) {
            Some(Ranking::Value(field)) => Ok(Coordinate::OfPeer(field.clone())),
            _ => Err(Error::runtime("a coordinate is a field, or the name of an entry's")),
        }
    }

    /// Whether `by` is a distance by exclusive or.
    pub(super) fn is_xor(&self, by: Slot) -> bool {
        let number = by.whole().unwrap_or(-1) as usize;
        matches!(self.0.borrow().get(number), Some(Ranking::Xor(_)))
    }

    /// Sets `keys` to one for each of `rows`, which is lowest for the one that ranks first.
    ///
    /// `by` is the name of a field, the number of a ranking, or a table of numbers by peer.
    pub(super) fn keys(
        &self,
        keys: &mut Vec<u64>,
        rows: Rows,
        [by, target]: [Slot; 2],
        sim: &Sim,
    ) -> Result<()> {
        charge(rows.peers.len() * 4)?;
        keys.clear();
        if let Some(name) = by.text() {
            let field = rows.layout.field(name)?;
            keys.extend(rows.column(field).map(key));
            return Ok(());
        } else if let Some(numbers) = by.as_table() {
            let number =
                |peer: &Node| numbers.item(sim.network.id(*peer) as i64, |it| it.numeric());
            return mixed_keys(keys, rows.peers.iter().map(number));
        }
        let rankings = self.0.borrow();
        let ranking = by.whole().and_then(|number| rankings.get(number as usize));
        keys.resize(rows.peers.len(), 0);
        match ranking.ok_or_else(|| by.expected("a field or a distance to rank by"))? {
            Ranking::Value(field) => {
                mixed_keys(keys, rows.peers.iter().map(|peer| field.get(*peer, sim)))
            }
            Ranking::Xor(coordinate) => {
                let target =
                    target.whole().ok_or_else(|| target.expected("a key as the target"))?;
                rows.update(keys, coordinate, sim, |_, own| {
                    let refusal = || Error::runtime("the key of a peer is no whole number");
                    Ok((own.whole().ok_or_else(refusal)? ^ target) as u64)
                })
            }
            Ranking::Distance(coordinates, wrap) => {
                for (coordinate, place) in coordinates.iter().zip(1..) {
                    let target = match target.as_table() {
                        Some(list) => list.item(place, |it| it.numeric())?,
                        None if coordinates.len() == 1 => target.numeric()?,
                        None => return Err(target.expected("a list of coordinates as the target")),
                    };
                    // The sum of squares is not negative, so its bits have the same order.
                    rows.update(keys, coordinate, sim, |sum, own| {
                        let gap = shorter_way((own.float() - target.float()).abs(), *wrap);
                        Ok((f64::from_bits(sum) + gap * gap).to_bits())
                    })?;
                }
                Ok(())
            }
        }
    }
}

impl Rows<'_> {
    #[inline]
    fn column(self, field: usize) -> impl Iterator<Item = Scalar> {
        self.data.chunks_exact(self.words).map(move |row| self.layout.decode(field, row[field]))
    }

    /// Changes each row's key with its coordinate.
    #[inline]
    fn update(
        self,
        keys: &mut [u64],
        coordinate: &Coordinate,
        sim: &Sim,
        change: impl Fn(u64, Scalar) -> Result<u64>,
    ) -> Result<()> {
        let update = |key: &mut u64, value| change(*key, value).map(|new| *key = new);
        match coordinate {
            Coordinate::OfEntry(name) => {
                let column = self.column(self.layout.field(name.as_bytes())?);
                keys.iter_mut().zip(column).try_for_each(|(key, value)| update(key, value))
            }
            Coordinate::OfPeer(field) => (keys.iter_mut().zip(self.peers))
                .try_for_each(|(key, peer)| update(key, field.get(*peer, sim)?)),
        }
    }
}

#[inline]
fn shorter_way(gap: f64, wrap: Option<f64>) -> f64 {
    let Some(wrap) = wrap else { return gap };
    let gap = if gap < wrap { gap } else { gap % wrap };
    gap.min(wrap - gap)
}

/// Sets `keys` to those of numbers, which count as floats unless all are integers.
fn mixed_keys(keys: &mut Vec<u64>, values: impl Iterator<Item = Result<Scalar>>) -> Result<()> {
    let values = values.collect::<Result<Vec<_>>>()?;
    let has_float = values.iter().any(|value| matches!(value, Scalar::Float(_)));
    keys.clear();
    keys.extend(
        values.iter().map(|it| key(if has_float { Scalar::Float(it.float()) } else { *it })),
    );
    Ok(())
}

/// Has the order of values of one type, with NaN last.
#[inline]
fn key(value: Scalar) -> u64 {
    const SIGN: u64 = 1 << 63;
    match value {
        Scalar::Bool(flag) => flag.into(),
        Scalar::Int(number) => number as u64 ^ SIGN,
        Scalar::Float(number) if number.is_nan() => u64::MAX,
        Scalar::Float(number) if number < 0.0 => !number.to_bits(),
        Scalar::Float(number) => number.to_bits() | SIGN,
    }
}
