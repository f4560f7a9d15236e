//! The order in which VS-Sim writes a simulation into its object stream.

use rustc_hash::FxHashMap;

use super::java::{Handle, Object, Result, Stream};
use crate::lanes::{Millis, Pid, Role};
use crate::prefs::{Prefs, Value};

/// No key or class name that matters is longer.
const MAX_NAME_CHARS: usize = 100;

/// A simulation in VS-Sim's own terms.
pub(super) struct File {
    pub prefs: Prefs,
    pub processes: Vec<Process>,
    /// Those that the user programmed, without any that a run made up.
    pub tasks: Vec<Task>,
}

pub(super) struct Process {
    pub pid: Pid,
    pub prefs: Prefs,
    /// Each protocol's variables, by its class.
    pub protocols: FxHashMap<String, Prefs>,
}

pub(super) struct Task {
    pub pid: Pid,
    pub time: Millis,
    pub is_global: bool,
    pub job: Job,
}

/// In the order in which VS-Sim does those of one millisecond.
#[derive(Clone, PartialEq, PartialOrd)]
pub(super) enum Job {
    Recover,
    Crash,
    Switch { class: String, role: Role, on: bool },
    Start { label: String, class: String },
}

impl File {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let mut reader = Reader { stream: Stream::new(bytes)?, budget: bytes.len() };
        let prefs = reader.prefs()?;
        reader.padding(2)?;
        let _pid_counter = reader.int()?;
        let processes = (0..reader.int()?).map(|_| reader.process());
        let mut processes = processes.collect::<Result<Vec<_>>>()?;
        reader.padding(1)?;
        let tasks = (0..reader.int()?).map(|_| reader.task(&mut processes));
        let tasks = tasks.filter_map(Result::transpose).collect::<Result<_>>()?;
        reader.padding(3)?;
        Ok(Self { prefs, processes, tasks })
    }
}

struct Reader<'a> {
    stream: Stream<'a>,
    /// How many more values may be copied. A few bytes can refer to a huge map again and again.
    budget: usize,
}

impl Reader<'_> {
    fn process(&mut self) -> Result<Process> {
        let prefs = self.prefs()?;
        self.padding(1)?;
        let pid = u32::try_from(self.int()?).ok().filter(|pid| *pid > 0);
        let pid = Pid(pid.ok_or_else(|| self.stream.damaged("a PID below 1"))?);
        let mut protocols = FxHashMap::default();
        for _ in 0..self.int()? {
            protocols.insert(self.class()?, self.protocol()?.0);
        }
        self.padding(1)?;
        Ok(Process { pid, prefs, protocols })
    }

    fn task(&mut self, processes: &mut [Process]) -> Result<Option<Task>> {
        self.padding(1)?;
        let process = usize::try_from(self.int()?).ok().and_then(|index| processes.get_mut(index));
        let process = process.ok_or_else(|| self.stream.damaged("a task of no process"))?;
        let (class, _event_id) = (self.class()?, self.int()?);
        let job = match class.as_str() {
            "VSProcessCrashEvent" => self.event().map(|_| Job::Crash)?,
            "VSProcessRecoverEvent" => self.event().map(|_| Job::Recover)?,
            "VSProtocolEvent" => self.switch()?,
            _ if class.ends_with("Protocol") || process.protocols.contains_key(&class) => {
                let (variables, label) = self.protocol()?;
                process.protocols.insert(class.clone(), variables);
                Job::Start { label, class }
            }
            _ => return Err(format!("the event class `{class}` is not one of VS-Sim's own")),
        };
        let (_task_number, time) = (self.int()?, self.int()?.max(0));
        let (is_global, is_programmed) = (self.flag()?, self.flag()?);
        self.padding(1)?;
        Ok(is_programmed.then_some(Task { pid: process.pid, time, is_global, job }))
    }

    fn switch(&mut self) -> Result<Job> {
        self.event()?;
        self.padding(3)?;
        let (class, is_client, on) = (self.class()?, self.flag()?, self.flag()?);
        self.padding(1)?;
        Ok(Job::Switch { class, role: if is_client { Role::Client } else { Role::Server }, on })
    }

    fn protocol(&mut self) -> Result<(Prefs, String)> {
        let event = self.event()?;
        // The one in the middle says which role starts it, which its class says too.
        self.padding(3)?;
        Ok(event)
    }

    /// Its variables and its label.
    fn event(&mut self) -> Result<(Prefs, String)> {
        let prefs = self.prefs()?;
        self.padding(1)?;
        let (_id, label, _class) = (self.int()?, self.stream.next()?, self.stream.next()?);
        self.padding(1)?;
        Ok((prefs, self.name(label).unwrap_or_default()))
    }

    /// The booleans, numbers and lists of ten maps. Texts and colours are of no use here.
    fn prefs(&mut self) -> Result<Prefs> {
        self.padding(1)?;
        let mut prefs = Prefs::new();
        for _ in 0..10 {
            let map = self.stream.next()?;
            let Object::Map(entries) = self.stream.get(map) else {
                return Err(self.stream.damaged("no map of values"));
            };
            for [key, value] in entries.clone().as_chunks().0 {
                if let (Some(value), Some(key)) = (self.value(*value)?, self.name(*key)) {
                    prefs.insert(key, value);
                }
            }
        }
        self.padding(1)?;
        Ok(prefs)
    }

    fn value(&mut self, handle: Handle) -> Result<Option<Value>> {
        let mut cost = 1;
        let value = match *self.stream.get(handle) {
            Object::Bool(flag) => Some(Value::Bool(flag)),
            Object::Int(number) => Some(Value::Int(number)),
            // By way of its digits, so that 0.1 does not turn into 0.10000000149.
            Object::Float(number) => number.to_string().parse().ok().map(Value::Float),
            Object::Vector { array, len } => {
                cost = len.saturating_add(1);
                self.list(array, len).map(Value::List)
            }
            _ => None,
        };
        let left = self.budget.checked_sub(cost);
        self.budget = left.ok_or_else(|| self.stream.damaged("more values than bytes"))?;
        Ok(value)
    }

    fn list(&self, array: Handle, len: usize) -> Option<Vec<i64>> {
        let Object::Array(items) = self.stream.get(array) else { return None };
        items.get(..len)?.iter().map(|item| self.number(*item)).collect()
    }

    fn number(&self, handle: Handle) -> Option<i64> {
        let Object::Int(number) = self.stream.get(handle) else { return None };
        Some(*number)
    }

    fn name(&self, handle: Handle) -> Option<String> {
        let Object::Text(text) = self.stream.get(handle) else { return None };
        Some(text.chars().take(MAX_NAME_CHARS).collect())
    }

    /// A class's name, without its package.
    fn class(&mut self) -> Result<String> {
        let handle = self.stream.next()?;
        let name = self.name(handle).ok_or_else(|| self.stream.damaged("no class name"))?;
        Ok(name.rsplit('.').next().unwrap_or_default().to_owned())
    }

    fn int(&mut self) -> Result<i64> {
        let handle = self.stream.next()?;
        self.number(handle).ok_or_else(|| self.stream.damaged("no number"))
    }

    fn flag(&mut self) -> Result<bool> {
        let handle = self.stream.next()?;
        match self.stream.get(handle) {
            Object::Bool(flag) => Ok(*flag),
            _ => Err(self.stream.damaged("no boolean")),
        }
    }

    /// The booleans that VS-Sim puts around each section.
    fn padding(&mut self, count: usize) -> Result<()> {
        (0..count).try_for_each(|_| self.flag().map(drop))
    }
}
