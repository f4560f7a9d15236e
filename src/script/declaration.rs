//! What a script says of itself in `protocol { ... }`, or a program in its first reply.

use std::collections::BTreeMap;
use std::sync::Arc;

use bitflags::Flags;
use itertools::Itertools;

use crate::lanes::{
    Definition, Faults, Member, Needs, Powers, Property, Protocol, Role, Verdict, View,
};
use crate::prefs::{self, Level, Prefs, Var, Vars};
use crate::require;
use crate::script::sandbox::{Data, Place, is_word};
use crate::text::{printable, suggestion};

/// Of fields, kinds and the like. Some work grows with the square of their number.
const MAX_NAMES: usize = 1000;
const PARTS: [&str; 13] = [
    "name",
    "about",
    "started_by",
    "needs",
    "variables",
    "state",
    "stable",
    "main_fields",
    "messages",
    "timers",
    "requests",
    "outputs",
    "keeps_history",
];
const JUDGE_PARTS: [&str; 10] = [
    "protocol",
    "about",
    "allows",
    "variables",
    "state",
    "stable",
    "main_fields",
    "timers",
    "requests",
    "outputs",
];
/// The handlers that a protocol need not define.
pub(super) const OPTIONAL: [&str; 6] =
    ["on_activate", "on_start", "on_recover", "on_round", "on_link", "survives"];

pub(super) struct Declaration {
    pub name: String,
    pub about: String,
    pub starter: Role,
    pub needs: Needs,
    pub variables: Vec<Var>,
    pub kinds: Kinds,
    /// The fields of its state that survive a reboot.
    pub stable: Vec<String>,
    /// Those among the [`OPTIONAL`] that it defines.
    pub handlers: Vec<String>,
    /// The protocol that it judges, and what it allows that one.
    pub judges: Option<(String, Powers)>,
    /// Each one's name and description.
    pub requests: Vec<(String, String)>,
    pub main_fields: Vec<String>,
    pub keeps_history: bool,
    pub properties: Vec<DeclaredProperty>,
    /// Where the script calls `protocol`.
    pub place: Option<Place>,
}

#[derive(Default)]
pub(super) struct Kinds {
    pub state: Arc<Kind>,
    pub messages: Vec<Arc<Kind>>,
    pub timers: Vec<Arc<Kind>>,
    /// Those that it makes or, as a judge, those that it is handed.
    pub outputs: Vec<Arc<Kind>>,
}

/// A kind of message or timer.
#[derive(Clone, Default)]
pub(super) struct Kind {
    pub name: String,
    /// `None` if it carries one bare value in place of a table of fields.
    pub fields: Option<Vec<String>>,
    /// The name of that bare value.
    pub bare: Option<String>,
    /// The name of its handler, such as `on_message.Ping`.
    pub handler: String,
}

impl Kind {
    /// Those of its fields, or that of its bare value.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.fields.iter().flatten().chain(&self.bare)
    }

    /// The error for a field that it lacks.
    pub fn stray(&self, field: &str) -> String {
        let hint = nearest_or_all(field, &self.names().collect_vec(), "; it has");
        format!("`{}` has no field `{field:.80}`{hint}", self.name)
    }

    /// The error for a `name` that none of the `known` has.
    pub fn unknown(noun: &str, name: &str, known: &mut dyn Iterator<Item = &Self>) -> String {
        let hint = nearest_or_all(name, &known.map(|kind| &kind.name).collect_vec(), "; those are");
        format!("`{name:.80}` is not among the {noun}s that the protocol declares{hint}")
    }
}

fn nearest_or_all(name: &str, known: &[&String], lead: &str) -> String {
    match suggestion(name, known) {
        nearest if !nearest.is_empty() || known.is_empty() => nearest,
        _ => format!("{lead} `{}`", known.iter().take(10).format("`, `")),
    }
}

/// A property, without its test.
pub(super) struct DeclaredProperty {
    pub name: String,
    pub faults: Faults,
    pub is_final: bool,
    pub place: Option<Place>,
}

impl Declaration {
    /// In `data` the state is only the list of its fields, whose first values can be anything.
    pub fn read(data: &Data, is_judge: bool, place: Option<Place>) -> Result<Self, String> {
        let parts = match is_judge {
            true => Fields::of("judge", Some(data))?.among(&JUDGE_PARTS)?,
            false => Fields::of("protocol", Some(data))?.among(&PARTS)?,
        };
        let name = if is_judge { "judge".to_owned() } else { parts.text("name")? };
        check_name(&name)?;
        let state = words("state", parts.get("state"))?;
        let some_fields = |part, purpose| {
            let fields = words(part, parts.get(part))?;
            let Some(stray) = fields.iter().find(|field| !state.contains(field)) else {
                return Ok(fields);
            };
            Err(format!(
                "the state has no field `{stray}` to {purpose}{}",
                suggestion(stray, &state)
            ))
        };
        let (stable, main_fields) =
            (some_fields("stable", "be stable")?, some_fields("main_fields", "show")?);
        let variables = Fields::of("variables", parts.get("variables"))?.fields.into_iter();
        let requests = Fields::of("requests", parts.get("requests"))?;
        let request = |name: &&str| Ok((name.to_string(), requests.text(name)?));
        Ok(Self {
            about: parts.text("about")?,
            starter: match parts.text("started_by")?.as_str() {
                "" => Role::Peer,
                other => role(other)?,
            },
            needs: flags(&parts, "needs", "need")?,
            variables: variables
                .map(|(key, data)| variable(&name, key, data))
                .collect::<Result<_, _>>()?,
            kinds: Kinds {
                state: Kind { name: "State".into(), fields: Some(state), ..Kind::default() }.into(),
                messages: kinds(&parts, "messages", "on_message")?,
                timers: kinds(&parts, "timers", "on_timer")?,
                outputs: kinds(&parts, "outputs", "on_output")?,
            },
            judges: is_judge.then(|| judged(&parts)).transpose()?,
            requests: requests.fields.keys().map(request).collect::<Result<_, String>>()?,
            keeps_history: matches!(parts.get("keeps_history"), Some(Data::Bool(true))),
            stable,
            main_fields,
            handlers: Vec::new(),
            properties: Vec::new(),
            name,
            place,
        })
    }

    pub fn defines(&self, handler: &str) -> bool {
        self.handlers.iter().any(|name| name == handler)
    }

    /// `prepare` is that of [`Definition::per_run`].
    pub fn definition<P: Protocol, C: Fn(&mut Vars) -> P + 'static>(
        &self,
        prepare: impl Fn(&Prefs) -> Result<C, String> + Send + Sync + 'static,
    ) -> Definition {
        self.complete(Definition::per_run(&self.name, &self.about, self.variables.clone(), prepare))
    }

    fn complete(&self, mut definition: Definition) -> Definition {
        for (name, description) in &self.requests {
            definition = definition.request(name, description);
        }
        if self.keeps_history {
            definition = definition.keeps_history();
        }
        definition.watches_links = self.defines("on_link");
        if self.defines("on_round") {
            definition = definition.needs(Needs::ROUNDS);
        }
        if let Some((protocol, allows)) = &self.judges {
            definition = definition.judge_of(protocol, *allows);
        }
        definition.needs(self.needs).started_by(self.starter).main_fields(&self.main_fields)
    }

    /// The values that its variables have in `vars`, by their names without the protocol's.
    pub fn values(&self, vars: &mut Vars) -> Vec<(&str, prefs::Value)> {
        let names = self.variables.iter().map(|var| (&var.key[self.name.len() + 1..], var));
        names.map(|(name, var)| (name, vars.declare(name, var.default.clone()).about(""))).collect()
    }

    /// `test` is given a property's place and, unless that is final, the process that has acted.
    pub fn properties<P: Protocol>(
        &self,
        test: impl Fn(usize, Option<&Member<P>>, &View<P>) -> Verdict + Clone + 'static,
    ) -> Vec<Property<P>> {
        let property = |(place, claim): (usize, &DeclaredProperty)| {
            let (test, name, faults) = (test.clone(), claim.name.clone(), claim.faults);
            if claim.is_final {
                Property::finally(name, faults, move |view| test(place, None, view))
            } else {
                Property::always(name, faults, move |one, view| test(place, Some(one), view))
            }
        };
        self.properties.iter().enumerate().map(property).collect()
    }

    /// Adds a property.
    pub fn add_property(&mut self, claim: DeclaredProperty) -> Result<(), String> {
        let name = printable(&claim.name).into_owned();
        let is_new = self.properties.iter().all(|known| known.name != name);
        require!(is_new, "there are two properties called `{name}`");
        require!(self.properties.len() < MAX_NAMES, "there are more than {MAX_NAMES} properties");
        self.properties.push(DeclaredProperty { name, ..claim });
        Ok(())
    }

    /// The handlers that the script must define.
    pub fn required_handlers(&self) -> impl Iterator<Item = String> {
        let Kinds { messages, timers, outputs, .. } = &self.kinds;
        let outputs = outputs.iter().filter(|_| self.judges.is_some());
        let kinds = messages.iter().chain(timers).chain(outputs).map(|kind| kind.handler.clone());
        kinds.chain(self.requests.iter().map(|(name, _)| format!("on_request.{name}")))
    }
}

/// Says why `name` cannot be a protocol's, if it cannot.
pub fn check_name(name: &str) -> Result<(), String> {
    let is_allowed = |c: char| c.is_alphanumeric() || "-_".contains(c);
    require!(
        name.starts_with(char::is_alphanumeric) && name.chars().all(is_allowed),
        "a protocol needs a `name` of letters, digits, `-` and `_`, not {name:?}"
    );
    let is_reserved = ["sim", "process", "message", "col", "div"].contains(&name);
    require!(!is_reserved, "the name `{name}` belongs to the simulator's variables");
    Ok(())
}

/// The role called `name`.
pub(super) fn role(name: &str) -> Result<Role, String> {
    Role::ALL.into_iter().find(|role| role.to_string() == name).ok_or_else(|| {
        format!("unknown role `{name}`{}", suggestion(name, Role::ALL.map(|role| role.to_string())))
    })
}

/// The flags that `part` names: in a list, or in one text with commas as the faults of a property are.
fn flags<F: Flags>(parts: &Fields, part: &str, noun: &str) -> Result<F, String> {
    let words = match parts.get(part).and_then(Data::text) {
        Some(text) => text.split([',', ' ']).filter(|it| !it.is_empty()).map(Into::into).collect(),
        None => words(part, parts.get(part))?,
    };
    words.iter().try_fold(F::empty(), |all, word| {
        let known = F::FLAGS.iter().map(|flag| flag.name().to_lowercase());
        let unknown =
            || format!("unknown {noun} `{}`; there are {}", printable(word), known.format(", "));
        Ok(all.union(F::from_name(&word.to_uppercase()).ok_or_else(unknown)?))
    })
}

fn judged(parts: &Fields) -> Result<(String, Powers), String> {
    let protocol = parts.text("protocol")?;
    require!(!protocol.is_empty(), "a judge must name the `protocol` that it judges");
    require!(protocol != "judge", "the protocol that is judged cannot be called `judge`");
    Ok((protocol, flags(parts, "allows", "power")?))
}

fn kinds(parts: &Fields, part: &str, group: &str) -> Result<Vec<Arc<Kind>>, String> {
    let kind = |(name, fields): (&str, &Data)| {
        let bare = fields.text().map(str::to_owned);
        let fields = bare.is_none().then(|| words(name, Some(fields))).transpose()?;
        Ok(Kind { name: name.to_owned(), fields, bare, handler: format!("{group}.{name}") }.into())
    };
    Fields::of(part, parts.get(part))?.fields.into_iter().map(kind).collect()
}

pub(super) fn words(owner: &str, list: Option<&Data>) -> Result<Vec<String>, String> {
    let Some(list) = list else { return Ok(Vec::new()) };
    is_short(owner, list)?;
    let word = |item: &Data| item.text().filter(|text| is_word(text)).map(str::to_owned);
    let words = list.items().and_then(|items| items.map(word).collect());
    words.ok_or_else(|| format!("`{owner}` must list names, as in {{ \"round\" }}, not {list:?}"))
}

fn is_short(owner: &str, table: &Data) -> Result<(), String> {
    let count = table.entries().map_or(0, <[_]>::len);
    require!(count <= MAX_NAMES, "`{owner}` has more than {MAX_NAMES} entries");
    Ok(())
}

/// A variable is its default alone, or a table that says more.
fn variable(protocol: &str, name: &str, data: &Data) -> Result<Var, String> {
    let details = if data.entries().is_some() && data.items().is_none() {
        Fields::of(name, Some(data))?.among(&["default", "min", "max", "unit", "about"])?
    } else {
        Fields { owner: name, fields: [("default", data)].into() }
    };
    let default = details.get("default").and_then(value).ok_or_else(|| {
        format!("`{name}` needs a `default`: a boolean, number, string or list of whole numbers")
    })?;
    let (min, max) = (details.number("min")?, details.number("max")?);
    let (unit, about) = (details.text("unit")?, details.text("about")?);
    let declare = |vars: &mut Vars| {
        let mut declaration = vars.declare(name, default).unit(&unit);
        if let Some(min) = min {
            declaration = declaration.min(min);
        }
        if let Some(max) = max {
            declaration = declaration.max(max);
        }
        declaration.about(&about)
    };
    let var = Vars::declared(protocol, Level::Process, &Prefs::new(), declare).remove(0);
    var.accept(var.default.clone()).map_err(|why| format!("the default of `{name}` {why}"))?;
    Ok(var)
}

fn value(data: &Data) -> Option<prefs::Value> {
    let whole = |item: &Data| if let Data::Int(number) = item { Some(*number) } else { None };
    Some(match data {
        Data::Bool(flag) => (*flag).into(),
        Data::Int(number) => (*number).into(),
        Data::Float(number) => (*number).into(),
        Data::Text(_) => data.text()?.to_owned().into(),
        _ => data.items()?.map(whole).collect::<Option<Vec<_>>>()?.into(),
    })
}

/// A table whose keys are names.
struct Fields<'a> {
    owner: &'a str,
    fields: BTreeMap<&'a str, &'a Data>,
}

impl<'a> Fields<'a> {
    fn of(owner: &'a str, table: Option<&'a Data>) -> Result<Self, String> {
        table.map(|table| is_short(owner, table)).transpose()?;
        let field =
            |(key, value): &'a (Data, Data)| Some((key.text().filter(|key| is_word(key))?, value));
        let entries = table.map_or(Some(&[][..]), Data::entries);
        let fields = entries.and_then(|entries| entries.iter().map(field).collect());
        let is_kinds = ["messages", "timers", "outputs"].contains(&owner);
        let example = if is_kinds { r#", as in { Vote = { "term" }, Ping = {} }"# } else { "" };
        let fields =
            fields.ok_or(format!("`{owner}` must be a table of `name = ...` entries{example}"))?;
        Ok(Self { owner, fields })
    }

    fn among(self, known: &[&str]) -> Result<Self, String> {
        match self.fields.keys().find(|key| !known.contains(key)) {
            Some(key) => Err(format!("`{}` has no `{key}`{}", self.owner, suggestion(key, known))),
            None => Ok(self),
        }
    }

    fn get(&self, key: &str) -> Option<&'a Data> {
        self.fields.get(key).copied()
    }

    fn text(&self, key: &str) -> Result<String, String> {
        let text = self.get(key).map_or(Some(""), Data::text);
        Ok(printable(text.ok_or(format!("`{key}` of `{}` must be a string", self.owner))?).into())
    }

    fn number(&self, key: &str) -> Result<Option<f64>, String> {
        match self.get(key) {
            None => Ok(None),
            Some(Data::Int(number)) => Ok(Some(*number as f64)),
            Some(Data::Float(number)) => Ok(Some(*number)),
            Some(_) => Err(format!("`{key}` of `{}` must be a number", self.owner)),
        }
    }
}
