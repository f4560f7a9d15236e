//! Neighbour lists that carry data.

mod layout;
mod lists;
mod methods;
mod ranking;

use std::rc::Rc;

use self::layout::{Layout, MAX_FIELDS};
use self::lists::Lists;
pub(super) use self::lists::Shared;
use super::lent::Running;
use crate::cycles::{Params, Views};
use crate::script::sandbox::{Api, Error, Result, Slot};

const MAX_CAPACITY: usize = 100_000;

/// Gives the protocol that is being built views whose entries have `data`, and offers their methods.
pub(super) fn offer(
    api: &Api<Running>,
    shared: &Rc<Shared>,
    p: &mut Params,
    [capacity, data]: [Slot; 2],
) -> Result<()> {
    let capacity = capacity.count()?;
    if !(1..=MAX_CAPACITY).contains(&capacity) {
        return Err(Error::runtime(format!("a view holds 1 to {MAX_CAPACITY} entries")));
    }
    let layout = Layout::read(data)?;
    // The code is compiled for each size, so there are only a few.
    let offer = match layout.0.len() {
        ..=1 => offer_sized::<1>,
        2..=3 => offer_sized::<3>,
        _ => offer_sized::<MAX_FIELDS>,
    };
    offer(api, shared, p, capacity, layout)
}

fn offer_sized<const N: usize>(
    api: &Api<Running>,
    shared: &Rc<Shared>,
    p: &mut Params,
    capacity: usize,
    layout: Layout,
) -> Result<()> {
    let first: [i64; N] = layout.first();
    let views = p.own_links(Views::new(capacity, move |_| first));
    methods::offer(api, Lists::new(views, layout, shared))
}
