//! `lua-peer PROCESSES SECONDS` relays messages in Python, and prints how many were delivered.

use anysystem::python::PyProcessFactory;
use anysystem::{Message, System};

fn main() {
    let number = |nth| std::env::args().nth(nth).and_then(|text| text.parse::<u32>().ok());
    let (processes, seconds) = number(1).zip(number(2)).expect("two numbers");
    let factory = PyProcessFactory::new(concat!(env!("CARGO_MANIFEST_DIR"), "/relay.py"), "Relay");
    let mut system = System::new(1);
    system.network().set_delays(0.5, 2.0);
    let names: Vec<_> = (0..processes).map(|index| index.to_string()).collect();
    for (index, name) in names.iter().enumerate() {
        system.add_node(name);
        system.add_process(name, Box::new(factory.build((index, processes), 1)), name);
    }
    for name in &names {
        system.send_local_message(name, Message::new("Start", "{}"));
    }
    system.step_for_duration(seconds.into());
    println!("{}", names.iter().map(|name| system.received_message_count(name)).sum::<u64>());
}
