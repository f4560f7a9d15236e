//! A protocol's messages while copies of them are in flight.

use std::hint::cold_path;
use std::rc::Rc;

use super::{Envelope, Message, MessageId, Pid, Role};

/// What a message counts towards the limit on pending events, besides its vector and its weight.
/// A run must stop at the same event with or without a trace, so this allows for one.
const LETTER_BYTES: usize = 256;

/// One message, which all its copies share.
pub(super) struct Letter<M> {
    pub envelope: Envelope,
    pub traced: Option<Rc<Message>>,
    pub in_flight: u32,
    /// No copy has a number as high as this. In a spare letter, this is the next spare one.
    pub copies: u32,
    /// The last copy to arrive takes it.
    pub payload: Option<M>,
}

/// What a message counts towards the limit on pending events.
#[inline]
pub(super) fn letter_bytes(envelope: &Envelope, weight: usize) -> u64 {
    let vector_bytes = envelope.vector.as_ref().map_or(0, |vector| {
        cold_path();
        size_of_val(&**vector) + 32
    });
    (LETTER_BYTES + vector_bytes + weight) as u64
}

/// Letters are filled in and read where they lie: moving them took a third of a run's time.
pub(super) struct Mailroom<M> {
    pub protocol: usize,
    pub name: Rc<str>,
    pub letters: Vec<Letter<M>>,
    /// The first letter that is not in use, if it is one at all.
    spare: u32,
}

impl<M> Mailroom<M> {
    pub fn new() -> Self {
        Self { protocol: 0, name: Rc::default(), letters: Vec::new(), spare: u32::MAX }
    }

    /// The number of a letter that is not in use.
    #[inline]
    pub fn blank(&mut self) -> usize {
        let number = self.spare as usize;
        match self.letters.get(number) {
            Some(letter) => self.spare = letter.copies,
            None => return self.grow(),
        }
        number
    }

    #[inline]
    pub fn recycle(&mut self, number: usize) {
        let letter = &mut self.letters[number];
        if letter.envelope.vector.is_some() || letter.traced.is_some() {
            cold_path();
            (letter.envelope.vector, letter.traced) = (None, None);
        }
        letter.copies = std::mem::replace(&mut self.spare, number as u32);
    }

    #[cold]
    fn grow(&mut self) -> usize {
        let id = MessageId { from: Pid(0), nth: 0 };
        let envelope = Envelope { id, role: Role::Peer, lamport: 0, vector: None };
        self.letters.push(Letter {
            envelope,
            traced: None,
            in_flight: 0,
            copies: 0,
            payload: None,
        });
        self.letters.len() - 1
    }
}
