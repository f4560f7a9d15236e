//! Setting a clock from a server's, after Cristian, "Probabilistic Clock Synchronization" (1989).
//!
//! The client measures the round trip, and assumes that the answer took half of it. Answers are not
//! matched to requests, so on a slow link an old answer makes the round trip look short.

use serde::Serialize;

use crate::lanes::{Context, Definition, LocalTime, Pid, Protocol, Role};

pub fn definition() -> Definition {
    Definition::new("cristian", "Sets a clock, measuring the round trip", |_| Cristian)
        .started_by(Role::Client)
}

struct Cristian;

#[derive(Debug, Default, Serialize)]
struct State {
    asked_at: Option<LocalTime>,
}

#[derive(Clone, Debug, Serialize)]
enum Message {
    AskTime,
    Time(LocalTime),
}

impl Protocol for Cristian {
    type State = State;
    type Message = Message;
    type Timer = ();

    fn on_start(&self, state: &mut State, ctx: &mut Context<Self>) {
        state.asked_at = Some(ctx.local_time());
        ctx.broadcast(Message::AskTime);
    }

    fn on_message(&self, state: &mut State, ctx: &mut Context<Self>, _: Pid, message: Message) {
        match message {
            Message::AskTime => ctx.broadcast(Message::Time(ctx.local_time())),
            Message::Time(server_time) => {
                if let Some(asked_at) = state.asked_at.take() {
                    let round_trip = ctx.local_time() - asked_at;
                    ctx.log(format_args!("the round trip took {round_trip}ms"));
                    ctx.set_local_time(server_time + round_trip.div_euclid(2));
                }
            }
        }
    }
}
