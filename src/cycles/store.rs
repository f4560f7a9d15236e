//! What the nodes hold: one array per variable, rather than one object per node.

use std::any::Any;
use std::ops::{Index, IndexMut};

use super::error::Result;
use super::memory::reserve;
use super::network::Node;
use crate::memory::prefetch;

/// Something that a protocol keeps for every node. [`PerNode`] suits most.
pub trait Store: Any {
    /// Makes room for `slots` nodes in all, so that a lack of memory shows up front.
    fn reserve(&mut self, _slots: usize) -> Result {
        Ok(())
    }

    /// Gives a new node its first state. Its slot is the next unused one, or a dead node's.
    fn create(&mut self, node: Node) -> Result;

    /// Frees what a node held, now that it is dead.
    fn release(&mut self, _node: Node) {}

    /// Says that `nodes` will be needed soon: [`prefetch`] what they hold.
    fn prefetch(&self, _nodes: &[Node]) {}
}

/// What a protocol keeps once, for all its nodes.
pub(super) struct Common<T>(pub T);

impl<T: 'static> Store for Common<T> {
    fn create(&mut self, _: Node) -> Result {
        Ok(())
    }
}

/// The Java type of a field. It decides the arithmetic of the stock controls that set it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberType {
    /// `f64`.
    Double,
    /// `f32`.
    Float,
    /// `i32`.
    Int,
    /// `i64`.
    Long,
}

impl NumberType {
    pub(super) fn is_integer(self) -> bool {
        matches!(self, Self::Int | Self::Long)
    }
}

/// A number on every node, which stock initializers can set and stock observers can read.
pub trait Numbers: Store {
    /// The number on `node`.
    fn get(&self, node: Node) -> Result<f64>;

    /// Changes the number on `node`.
    fn set(&mut self, node: Node, value: f64) -> Result;

    /// The number that a new node has.
    fn initial(&self) -> f64;

    /// The type in which the numbers are kept.
    fn number_type(&self) -> NumberType {
        NumberType::Double
    }

    /// The number on `node`, without its fraction.
    fn get_integer(&self, node: Node) -> Result<i64> {
        self.get(node).map(|value| value as i64)
    }

    /// Changes the number on `node`. An integer field rounds nothing, and one of 32 bits wraps.
    fn set_integer(&mut self, node: Node, value: i64) -> Result {
        self.set(node, value as f64)
    }

    /// Fills `values` with the numbers on `nodes`.
    fn read(&self, nodes: &[Node], values: &mut [f64]) -> Result {
        self.prefetch(nodes);
        for (value, &node) in values.iter_mut().zip(nodes) {
            *value = self.get(node)?;
        }
        Ok(())
    }
}

/// A value for every node, indexed by [`Node`]. A new node gets a clone of the initial value.
#[derive(Default)]
pub struct PerNode<T> {
    initial: T,
    values: Vec<T>,
}

impl<T> PerNode<T> {
    /// A store in which every node starts with `initial`.
    pub fn new(initial: T) -> Self {
        Self { initial, values: Vec::new() }
    }

    pub(super) fn values_mut(&mut self) -> &mut [T] {
        &mut self.values
    }
}

impl<T: Clone + 'static> Store for PerNode<T> {
    fn reserve(&mut self, slots: usize) -> Result {
        let more = slots.saturating_sub(self.values.len());
        reserve(&mut self.values, more)
    }

    fn create(&mut self, node: Node) -> Result {
        match self.values.get_mut(node.slot()) {
            Some(value) => value.clone_from(&self.initial),
            None => self.values.push(self.initial.clone()),
        }
        Ok(())
    }

    fn prefetch(&self, nodes: &[Node]) {
        nodes.iter().for_each(|&node| prefetch(&self[node]));
    }
}

macro_rules! numbers {
    ($($plain:ty: $java:ident),*) => {$(
        impl Numbers for PerNode<$plain> {
            #[inline]
            fn get(&self, node: Node) -> Result<f64> {
                Ok(self[node] as f64)
            }

            fn set(&mut self, node: Node, value: f64) -> Result {
                self[node] = value as $plain;
                Ok(())
            }

            fn initial(&self) -> f64 {
                self.initial as f64
            }

            fn number_type(&self) -> NumberType {
                NumberType::$java
            }

            fn get_integer(&self, node: Node) -> Result<i64> {
                Ok(self[node] as i64)
            }

            fn set_integer(&mut self, node: Node, value: i64) -> Result {
                self[node] = value as $plain;
                Ok(())
            }
        }
    )*};
}

numbers!(f64: Double, f32: Float, i32: Int, i64: Long);

impl<T> Index<Node> for PerNode<T> {
    type Output = T;

    #[inline]
    fn index(&self, node: Node) -> &T {
        &self.values[node.slot()]
    }
}

impl<T> IndexMut<Node> for PerNode<T> {
    #[inline]
    fn index_mut(&mut self, node: Node) -> &mut T {
        &mut self.values[node.slot()]
    }
}
