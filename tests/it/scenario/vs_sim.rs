//! Writes files as VS-Sim does, for the tests of the import.

use std::collections::HashMap;

pub type Values = Vec<(&'static str, Java)>;

#[derive(Clone)]
pub enum Java {
    Bool(bool),
    Int(i32),
    Long(i64),
    Float(f32),
    Ints(&'static [i32]),
}

#[derive(Default)]
pub struct Simulation {
    pub prefs: Values,
    pub processes: Vec<Process>,
    pub tasks: Vec<Task>,
}

pub struct Process {
    pub pid: i32,
    pub prefs: Values,
    pub protocols: Vec<(&'static str, Values)>,
}

pub struct Task {
    pub process: i32,
    pub time: i64,
    pub is_global: bool,
    pub is_programmed: bool,
    pub job: Job,
}

pub enum Job {
    Crash,
    Recover,
    Switch { protocol: &'static str, is_client: bool, on: bool },
    Start(&'static str, Values),
}

pub fn task(process: i32, time: i64, job: Job) -> Task {
    Task { process, time, is_global: false, is_programmed: true, job }
}

/// Three processes, of which the second runs a two-phase commit that waits for `pids`.
pub fn commit(pids: &'static [i32]) -> Simulation {
    let protocol = "TwoPhaseCommit";
    let switch = |index| task(index, 0, Job::Switch { protocol, is_client: index != 1, on: true });
    let start = task(1, 0, Job::Start(protocol, vec![("pids", Java::Ints(pids))]));
    Simulation {
        prefs: Vec::new(),
        processes: (1..=3).map(|pid| Process { pid, prefs: vec![], protocols: vec![] }).collect(),
        tasks: [start].into_iter().chain((0..3).map(switch)).collect(),
    }
}

/// Has something of everything.
pub fn sample() -> Simulation {
    use Java::*;
    let mut it = commit(&[1, 3]);
    it.prefs = vec![
        ("sim.seconds", Int(20)),
        ("sim.process.num", Int(6)),
        ("sim.message.own.recv", Bool(true)),
        ("sim.messages.relevant", Bool(true)),
        ("message.prob.outage", Int(99)),
        ("div.window.xsize", Int(1024)),
    ];
    for (process, variance) in it.processes.iter_mut().zip([0.1, 0.0, -0.3]) {
        process.prefs = vec![
            ("process.clock.variance", Float(variance)),
            ("process.localtime", Long(15_000)),
            ("message.prob.outage", Int(10)),
        ];
        process.protocols = vec![
            ("TwoPhaseCommit", vec![("ackProb", Int(1))]),
            ("TwoPhaseCommit", vec![("ackProb", Int(80)), ("pids", Ints(&[3]))]),
            ("ReliableMulticast", vec![("timeout", Long(7))]),
        ];
    }
    it.tasks.extend([
        Task { is_global: true, ..task(2, 4000, Job::Recover) },
        task(2, 3000, Job::Crash),
        Task { is_programmed: false, ..task(0, 500, Job::Crash) },
        task(0, 9000, Job::Switch { protocol: "TwoPhaseCommit", is_client: true, on: false }),
    ]);
    it
}

impl Simulation {
    pub fn bytes(&self) -> Vec<u8> {
        let mut out = Stream::new();
        out.prefs(&self.prefs).flags(&[false; 2]).int(9).int(self.processes.len() as i32);
        for Process { pid, prefs, protocols } in &self.processes {
            out.prefs(prefs).flags(&[false]).int(*pid).int(protocols.len() as i32);
            for (name, values) in protocols {
                out.text(&class_of(name)).event(values).flags(&[false; 3]);
            }
            out.flags(&[false]);
        }
        out.flags(&[false]).int(self.tasks.len() as i32);
        self.tasks.iter().for_each(|task| out.task(task));
        out.flags(&[false; 3]);
        out.bytes
    }
}

fn class_of(protocol: &str) -> String {
    format!("protocols.implementations.VS{protocol}Protocol")
}

/// A Java object stream.
pub struct Stream {
    pub bytes: Vec<u8>,
    next_handle: u32,
    handles: HashMap<String, u32>,
}

impl Stream {
    pub fn new() -> Self {
        Self { bytes: vec![0xac, 0xed, 0, 5], next_handle: 0x7e_0000, handles: HashMap::new() }
    }

    fn task(&mut self, task: &Task) {
        self.flags(&[false]).int(task.process);
        let class = match task.job {
            Job::Crash => "events.implementations.VSProcessCrashEvent",
            Job::Recover => "events.implementations.VSProcessRecoverEvent",
            Job::Switch { .. } => "events.internal.VSProtocolEvent",
            Job::Start(protocol, _) => &class_of(protocol),
        };
        self.text(class).int(7);
        match &task.job {
            Job::Crash | Job::Recover => self.event(&[]),
            Job::Start(_, values) => self.event(values).flags(&[false; 3]),
            Job::Switch { protocol, is_client, on } => {
                self.event(&[]).flags(&[false; 3]).text(&class_of(protocol));
                self.flags(&[*is_client, *on, false])
            }
        };
        self.int(1).value(&Java::Long(task.time));
        self.flags(&[task.is_global, task.is_programmed, false]);
    }

    fn event(&mut self, values: &[(&str, Java)]) -> &mut Self {
        self.prefs(values).flags(&[false]).int(7).put(&[0x70]).text("class").flags(&[false])
    }

    fn prefs(&mut self, values: &[(&str, Java)]) -> &mut Self {
        self.flags(&[false]);
        for map in 0..10 {
            let home = |value: &Java| match value {
                Java::Bool(_) => 0,
                Java::Float(_) => 3,
                Java::Int(_) => 4,
                Java::Long(_) => 5,
                Java::Ints(_) => 8,
            };
            self.open_map();
            for (key, value) in values.iter().filter(|(_, value)| home(value) == map) {
                self.text(key).value(value);
            }
            self.put(&[0x78]);
        }
        self.flags(&[false])
    }

    pub fn open_map(&mut self) -> &mut Self {
        self.object(0x73, "java.util.HashMap", 3, b"FI").put(&[0; 8]).put(&[0x77, 8]).put(&[0; 8])
    }

    pub fn flags(&mut self, flags: &[bool]) -> &mut Self {
        flags.iter().fold(self, |out, flag| out.value(&Java::Bool(*flag)))
    }

    fn int(&mut self, number: i32) -> &mut Self {
        self.value(&Java::Int(number))
    }

    fn value(&mut self, value: &Java) -> &mut Self {
        let (class, field, bytes): (_, _, &[u8]) = match value {
            Java::Bool(flag) => ("java.lang.Boolean", b"Z", &[u8::from(*flag)]),
            Java::Int(number) => ("java.lang.Integer", b"I", &number.to_be_bytes()),
            Java::Long(number) => ("java.lang.Long", b"J", &number.to_be_bytes()),
            Java::Float(number) => ("java.lang.Float", b"F", &number.to_be_bytes()),
            Java::Ints(numbers) => {
                let len = numbers.len() as u32;
                self.object(0x73, "java.util.Vector", 3, b"II[")
                    .put(&[0; 4])
                    .put(&len.to_be_bytes());
                // The array has room to spare, which is null.
                self.object(0x75, "[Ljava.lang.Object;", 2, b"").put(&(len + 1).to_be_bytes());
                return numbers
                    .iter()
                    .fold(self, |out, number| out.int(*number))
                    .put(&[0x70, 0x78]);
            }
        };
        self.object(0x73, class, 2, field).put(bytes)
    }

    pub fn object(&mut self, mark: u8, class: &str, flags: u8, fields: &[u8]) -> &mut Self {
        if self.put(&[mark]).introduce(0x72, class) {
            self.put(&[0; 8]).put(&[flags, 0, fields.len() as u8]);
            for code in fields {
                self.put(&[*code, 0, 1, b'x']);
                if *code == b'[' {
                    self.text("[Ljava/lang/Object;");
                }
            }
            self.put(&[0x78, 0x70]);
        }
        self.next_handle += 1;
        self
    }

    fn text(&mut self, text: &str) -> &mut Self {
        self.introduce(0x74, text);
        self
    }

    /// Writes a name the first time, and returns true. After that it writes a reference.
    fn introduce(&mut self, mark: u8, name: &str) -> bool {
        if let Some(&handle) = self.handles.get(name) {
            self.put(&[0x71]).put(&handle.to_be_bytes());
            return false;
        }
        self.handles.insert(name.to_owned(), self.next_handle);
        self.next_handle += 1;
        self.put(&[mark]).put(&(name.len() as u16).to_be_bytes()).put(name.as_bytes());
        true
    }

    pub fn put(&mut self, bytes: &[u8]) -> &mut Self {
        self.bytes.extend(bytes);
        self
    }
}
