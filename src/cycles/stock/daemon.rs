//! Controls that run in the middle of a cycle.

use std::cell::RefCell;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use crate::cycles::component::{AnyControl, Named, protocol};
use crate::cycles::error::fail;
use crate::cycles::{Params, Protocol, Registry, Result};

pub(super) fn register(registry: &mut Registry) {
    let about =
        "Runs its own `control.NAME`s between the turns, heeding no schedule or stop of theirs";
    registry.protocol("peersim.cdsim.DaemonProtocol", about, daemon);
}

fn daemon(p: &mut Params) -> impl Protocol + use<> {
    let step = p.count("cstep").or(1).min(1).about("Turns from one run to the next");
    let controls = Rc::<RefCell<Vec<Named<dyn AnyControl>>>>::default();
    // They may name any protocol, also a later one.
    let (shared, prefix) = (controls.clone(), format!("{}.control", p.name));
    let later = &mut p.builder.after_protocols;
    later.push(Box::new(move |builder| _ = shared.replace(builder.controls(&prefix))));
    protocol(move |_, sim| {
        if sim.has_events {
            fail!("needs `simulation.cycles`; under the event engine, give its controls a `step`");
        }
        if !sim.visit.is_multiple_of(step) {
            return Ok(());
        }
        let (name, stopped) = (sim.name.clone(), sim.stopped);
        sim.is_in_turn = true;
        for control in controls.borrow_mut().iter_mut() {
            finish(control.run(sim))?;
        }
        (sim.name, sim.stopped, sim.is_in_turn) = (name, stopped, false);
        sim.charge(sim.network.size());
        Ok(())
    })
}

/// A turn cannot pause, so a control within it runs on through its pauses.
fn finish(task: impl Future<Output = Result>) -> Result {
    let mut task = std::pin::pin!(task);
    loop {
        if let Poll::Ready(result) = task.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return result;
        }
    }
}
