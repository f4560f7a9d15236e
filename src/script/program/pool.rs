//! A program that has declared itself, with the children and the memo that all its runs share.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, RwLock, RwLockReadGuard, RwLockWriteGuard};

use rustc_hash::FxHashMap;

use super::child::{Child, Trouble};
use super::declared::Declared;
use super::launch::Launch;
use super::memo::Memo;
use super::reply::{Action, Ending, Reply};
use crate::prefs::ProgramLimits as Limits;
use crate::script::declaration::Kinds;

const VERSION: u32 = 1;
/// So many calls of each handler are all made twice. After that, ever fewer are.
const ALL_REPEATED: u64 = 32;
const UNPOISONED: &str = "nothing panics while it holds the lock";

pub(super) struct Program {
    pub launch: Launch,
    pub declared: Declared,
    /// The line that says so, which every child must repeat.
    declaration: Box<str>,
    pub takes_batches: AtomicBool,
    memo: RwLock<Memo>,
    idle: Mutex<Vec<Child>>,
    usages: Mutex<FxHashMap<String, Usage>>,
}

/// What the calls of one handler have been like.
#[derive(Default)]
pub(super) struct Usage {
    /// How many have reached the program.
    pub calls: u64,
    /// The number of the next one that is to be made twice.
    next_repeated: u64,
    /// What the latest call that had any questions asked.
    pub questions: Arc<[Action]>,
}

impl Usage {
    /// Counts a call, and says whether it is to be made twice.
    pub fn count(&mut self) -> bool {
        self.calls += 1;
        let is_due = self.calls >= self.next_repeated;
        if is_due {
            self.next_repeated =
                self.calls + self.calls / 8 * u64::from(self.calls >= ALL_REPEATED);
        }
        is_due
    }

    /// Counts a call for a batch, unless it is the one that must be made twice, and so by itself.
    pub fn count_in_batch(&mut self) -> bool {
        let is_past_first_calls = self.calls >= ALL_REPEATED;
        self.calls += u64::from(is_past_first_calls);
        is_past_first_calls && self.calls != self.next_repeated
    }
}

impl Program {
    pub fn start(launch: Launch) -> Result<Self, String> {
        let at_start = |trouble| explain(&launch, trouble, "at its start");
        let (child, text) = spawn(&launch, Limits::default()).map_err(at_start)?;
        let reply = Reply::read(&text, &Kinds::default()).map_err(Trouble::Fault);
        let declared = match reply.map_err(at_start)?.ending {
            Some(Ending::Declare(object)) => Declared::read(&object),
            Some(Ending::Fail { reason, file, line }) => {
                return Err(launch.locate_at(file.as_deref(), line, &reason));
            }
            _ => Err(format!("the first reply must end with `declare`, unlike `{text:.80}`")),
        };
        let declared = declared.map_err(|why| launch.locate(&why))?;
        Ok(Self {
            takes_batches: declared.offers("batches").into(),
            launch,
            declared,
            declaration: text.into(),
            memo: RwLock::default(),
            idle: vec![child].into(),
            usages: Mutex::default(),
        })
    }

    pub fn read(&self, reply: &str) -> Result<Reply, Trouble> {
        Reply::read(reply, &self.declared.declaration.kinds).map_err(Trouble::Fault)
    }

    /// A child that nobody else is using, ready for a call.
    pub fn take_child(&self, limits: Limits) -> Result<Child, Trouble> {
        let next = || self.idle.lock().expect(UNPOISONED).pop();
        while let Some(mut child) = next() {
            if child.limits == limits && child.is_alive() {
                child.begin_call();
                return Ok(child);
            }
        }
        self.new_child(limits)
    }

    /// One that has never been called.
    pub fn new_child(&self, limits: Limits) -> Result<Child, Trouble> {
        let (mut child, text) = spawn(&self.launch, limits)?;
        child.begin_call();
        if text == *self.declaration {
            return Ok(child);
        }
        Err(match self.read(&text)?.ending {
            Some(Ending::Fail { reason, .. }) => Trouble::Fault(format!("did not start: {reason}")),
            _ => two_answers(&self.declaration, &text),
        })
    }

    /// Takes back a child whose call has ended.
    pub fn give_back(&self, child: Child) {
        self.idle.lock().expect(UNPOISONED).push(child);
    }

    pub fn memo(&self) -> RwLockReadGuard<'_, Memo> {
        self.memo.read().expect(UNPOISONED)
    }

    pub fn memo_mut(&self) -> RwLockWriteGuard<'_, Memo> {
        self.memo.write().expect(UNPOISONED)
    }

    pub fn usage<R>(&self, handler: &str, visit: impl FnOnce(&mut Usage) -> R) -> R {
        let mut usages = self.usages.lock().expect(UNPOISONED);
        match usages.get_mut(handler) {
            Some(usage) => visit(usage),
            None => visit(usages.entry(handler.to_owned()).or_default()),
        }
    }
}

/// A new child, and the line in which it declares itself.
fn spawn(launch: &Launch, limits: Limits) -> Result<(Child, String), Trouble> {
    // An interpreter's start is no call of the protocol's, and may be slower than a low limit.
    let patient = Limits { millis: limits.millis.max(Limits::default().millis), ..limits };
    let mut child = Child::start(launch.command(), patient)?;
    let Limits { millis, .. } = limits;
    let call = format!(r#"{{"call":"declare","version":{VERSION},"limit":{millis}}}"#);
    let text = child.exchange(&[&*launch.preamble, &call].concat())?;
    child.limits = limits;
    Ok((child, text))
}

pub(super) fn explain(launch: &Launch, trouble: Trouble, when: &str) -> String {
    match trouble {
        Trouble::Interrupted => launch.locate("interrupted"),
        Trouble::Fault(fault) => launch.locate(&format!("{when}, the program {fault}")),
    }
}

/// Shows why the second line is an error, or else both from just before where they part.
pub(super) fn two_answers(first: &str, second: &str) -> Trouble {
    let ending = Reply::read(second, &Kinds::default()).ok().and_then(|reply| reply.ending);
    if let Some(Ending::Fail { reason, file: Some(_), .. }) = ending {
        return Trouble::Fault(format!("can give two answers to one input: {reason}"));
    }
    let shared = first.chars().zip(second.chars()).take_while(|(one, other)| one == other).count();
    let skipped = shared.saturating_sub(30);
    let [first, second] = [first, second].map(|line| {
        let part: String = line.chars().skip(skipped).take(70).collect();
        let dots = |is_cut| if is_cut { "..." } else { "" };
        format!("{}{part}{}", dots(skipped > 0), dots(line.chars().count() > skipped + 70))
    });
    Trouble::Fault(format!(
        "gave two answers to one input: `{first}` and `{second}`. It may depend only on its state \
         and on what lanesim tells it, not on `random`, `time` or a global"
    ))
}
