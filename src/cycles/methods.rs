//! Named methods of protocols, and the control that calls them.

use std::cell::RefCell;
use std::rc::Rc;

use super::component::{NodeInitializer, initializer};
use super::error::Result;
use super::links::Links;
use super::network::Node;
use super::params::Params;
use super::sim::Sim;
use super::state::{Handle, ProtocolId};
use crate::text::suggestion;

type Method = Rc<dyn Fn(Node, &mut Sim) -> Result>;
type Methods = RefCell<Vec<(ProtocolId, String, Method)>>;

impl Params<'_> {
    /// Gives the protocol that is being built a method, which a `MethodInvoker` can call on a node.
    pub fn own_method(&mut self, name: &str, method: impl Fn(Node, &mut Sim) -> Result + 'static) {
        let owner = self.this_protocol();
        self.common::<Methods>().borrow_mut().push((owner, name.into(), Rc::new(method)));
    }
}

/// Offers `links`, with the two methods that PeerSim's neighbour lists have.
pub(super) fn stock_links<S: Links>(links: S, p: &mut Params) -> Handle<S> {
    let links = p.own_links(links);
    p.own_method("pack", |_, _| Ok(()));
    p.own_method("onKill", move |node, sim| {
        sim.state[links].release(node);
        Ok(())
    });
    links
}

/// Calls a method on one protocol, or on each that has it.
pub(super) fn invoker(p: &mut Params) -> impl NodeInitializer + use<> {
    let name = p.text("method").about("Method to call; stock links have `pack` and `onKill`");
    let about = "Protocol to call it on";
    let only = p.text("protocol").shown("all that have it").optional(about);
    let only = only.map(|_| p.protocol("protocol", about));
    let mut offered = p.common::<Methods>().borrow().clone();
    offered.retain(|(owner, ..)| only.is_none_or(|only| only == *owner));
    let nearest = suggestion(&name, offered.iter().map(|(_, name, _)| name));
    offered.retain(|(_, other, _)| *other == name);
    if offered.is_empty() {
        p.reject("method", format!("there is no method `{name}`{nearest}"));
    }
    initializer(move |node, sim| offered.iter().try_for_each(|(.., method)| method(node, sim)))
}
