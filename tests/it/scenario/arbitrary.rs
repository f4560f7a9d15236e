//! Random scenarios.

use lanesim::graph::Link;
use lanesim::lanes::{Action, Edge, Event, Pid, Role, Scenario, When};
use lanesim::prefs::{Prefs, Value, Var};
use lanesim::protocols::registry;
use proptest::collection::{btree_map, vec};
use proptest::option;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::strategy::Union;

pub fn cases(count: u32) -> ProptestConfig {
    let asked = std::env::var("PROPTEST_CASES").ok().and_then(|count| count.parse().ok());
    ProptestConfig {
        cases: asked.unwrap_or(count),
        failure_persistence: None,
        ..Default::default()
    }
}

/// What scenarios are made of.
pub struct Parts {
    pids: BoxedStrategy<Vec<Pid>>,
    pid_pair: BoxedStrategy<(Pid, Pid)>,
    millis: BoxedStrategy<i64>,
    count: BoxedStrategy<u64>,
    role: BoxedStrategy<(String, Role)>,
    request: BoxedStrategy<(String, String)>,
    pub pref: BoxedStrategy<(String, Value)>,
}

pub fn text() -> BoxedStrategy<String> {
    let awkward = select(&['"', '\\', '/', '*', '\n', '\r', '\0', '\'', ',', ')', 'r', '#', ' ']);
    vec(prop_oneof![awkward, any::<char>()], 0..6).prop_map(String::from_iter).boxed()
}

pub fn variables() -> Vec<Var> {
    Scenario::default().variables(&registry())
}

impl Parts {
    /// Whatever the types can hold, valid or not.
    pub fn wild() -> Self {
        let pid = || prop_oneof![0..4_u32, any::<u32>()].prop_map(Pid);
        let fraction = proptest::num::f64::NORMAL.prop_filter("whole", |x| x.fract() != 0.0);
        let value = prop_oneof![
            any::<bool>().prop_map(Value::Bool),
            any::<i64>().prop_map(Value::Int),
            fraction.prop_map(Value::Float),
            text().prop_map(Value::Text),
            vec(any::<i64>(), 0..4).prop_map(Value::List),
        ];
        let typed = proptest::num::f64::POSITIVE.prop_map(Value::Float);
        let typed = (Just("sim.clock.speed".to_owned()), typed);
        Self {
            pids: vec(pid(), 0..4).boxed(),
            pid_pair: (pid(), pid()).boxed(),
            millis: prop_oneof![0..3_i64, any::<i64>()].boxed(),
            count: any::<u64>().boxed(),
            role: (text(), select(&Role::ALL)).boxed(),
            request: (text(), text()).boxed(),
            pref: prop_oneof![(prop_oneof![text(), "[a-c]"], value), typed].boxed(),
        }
    }

    /// Mostly valid for three processes, and fond of the ends of each range.
    pub fn plausible() -> Self {
        let all = || vec![Pid(1), Pid(2), Pid(3)];
        let (mut roles, mut requests) = (Vec::new(), Vec::new());
        for protocol in registry().iter() {
            let name = &protocol.name;
            roles.extend(protocol.roles.iter().map(|role| (name.clone(), *role)));
            for kind in &protocol.requests {
                let texts = ["", " 1", " -9223372036854775808", " x y"];
                requests.extend(texts.map(|text| (name.clone(), kind.name.clone() + text)));
            }
        }
        requests.push(("dummy".into(), "none".into()));
        let pair = subsequence(all(), 2).prop_shuffle().prop_map(|pair| (pair[0], pair[1]));
        Self {
            pids: subsequence(all(), 0..=3).boxed(),
            pid_pair: pair.boxed(),
            millis: prop_oneof![0..3_i64, 0..9000_i64, 0..9000_i64, Just(10_i64.pow(15))].boxed(),
            count: prop_oneof![4 => 1..4_u64, 1 => Just(u64::MAX)].boxed(),
            role: select(roles).boxed(),
            request: select(requests).boxed(),
            pref: Union::new(variables().into_iter().map(accepted)).boxed(),
        }
    }

    pub fn prefs(&self) -> impl Strategy<Value = Prefs> + use<> {
        vec(self.pref.clone(), 0..5).prop_map(Prefs::from_iter)
    }

    pub fn action(&self) -> BoxedStrategy<Action> {
        use Action::*;
        let target = || (self.pid_pair.clone(), self.count.clone());
        Union::new([
            select(vec![Crash, Recover, Reboot, Join, Leave, Heal]).boxed(),
            self.role.clone().prop_map(|(name, role)| Activate(name, role)).boxed(),
            self.role.clone().prop_map(|(name, role)| Deactivate(name, role)).boxed(),
            self.role.clone().prop_map(|(name, _)| Start(name)).boxed(),
            self.millis.clone().prop_map(|millis| Freeze(millis.max(1))).boxed(),
            self.request.clone().prop_map(|(name, text)| Request(name, text)).boxed(),
            self.pref.clone().prop_map(|(key, value)| Set(key, value)).boxed(),
            vec(self.pids.clone(), 0..3).prop_map(Partition).boxed(),
            self.pid_pair.clone().prop_map(|(from, to)| Cut(from, to)).boxed(),
            (self.count.clone(), self.pids.clone())
                .prop_map(|(nth, to)| CrashSending { nth, to })
                .boxed(),
            target().prop_map(|((from, to), nth)| Drop { from, nth, to }).boxed(),
            target().prop_map(|((from, to), nth)| Duplicate { from, nth, to }).boxed(),
            (target(), self.millis.clone())
                .prop_map(|(((from, to), nth), by)| Delay { from, nth, to, by })
                .boxed(),
        ])
        .boxed()
    }

    pub fn event(&self) -> BoxedStrategy<Event> {
        let at = prop_oneof![
            3 => self.millis.clone().prop_map(When::Local),
            3 => self.millis.clone().prop_map(When::Global),
            1 => self.count.clone().prop_map(When::Lamport),
            1 => vec(self.count.clone(), 3).prop_map(When::Vector),
        ];
        let [every, until] = [0.3, 0.1].map(|odds| option::weighted(odds, self.millis.clone()));
        (at, every, until, self.pids.clone(), self.action(), any::<bool>())
            .prop_map(|(at, every, until, on, action, steered)| Event {
                at,
                every,
                until,
                on,
                action,
                steered,
            })
            .boxed()
    }

    pub fn scenario(&self) -> BoxedStrategy<Scenario> {
        let processes =
            btree_map(self.pid_pair.clone().prop_map(|pair| pair.0), self.prefs(), 0..3);
        let seed = prop_oneof![Just(1), any::<u64>()];
        (text(), text(), seed, self.pids.clone(), self.prefs(), processes, vec(self.event(), 0..9))
            .prop_map(|(title, notes, seed, pids, prefs, processes, events)| Scenario {
                edges: pids.windows(2).zip(seed % 6..).map(edge).collect(),
                names: pids.iter().skip(1).map(|pid| (*pid, format!("\"{pid}'s\""))).collect(),
                title,
                notes,
                seed,
                pids,
                judge: String::new(),
                scripts: Vec::new(),
                prefs,
                processes: processes.into(),
                events: events.into(),
            })
            .boxed()
    }
}

/// Each `form` of writing one.
fn edge((ends, form): (&[Pid], u64)) -> Edge {
    let mut link = Link::PLAIN;
    let forms = [
        ("", ""),
        ("weight", "-0.25"),
        ("weight", "7"),
        ("delay", "5"),
        ("delay", "0..9"),
        ("loss", "1e-9"),
    ];
    let (key, text) = forms[form as usize % forms.len()];
    link.set(key, text).unwrap();
    Edge { ends: (ends[0], ends[1]), link }
}

fn accepted(var: Var) -> impl Strategy<Value = (String, Value)> {
    let texts = "true|false|0|1|2|3|50|100|700|-1|-0.999999|0.3|1e-300|1e15|1e300|\
                 9223372036854775807|-9223372036854775808|[1,2,3]|[3,3]|[]";
    let mut values: Vec<_> = texts.split('|').filter_map(|text| var.parse(text).ok()).collect();
    values.push(var.default);
    (Just(var.key), select(values))
}
