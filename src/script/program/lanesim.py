"""Protocols for lanesim, in Python.

lanesim carries this file and runs it itself: a protocol just writes `import lanesim`. A copy beside
the protocol serves only your editor. docs/python.md describes the API, and docs/wire.md the lines
that pass between lanesim and this file.
"""

from __future__ import annotations

import collections
import contextlib
import enum
import io
import json
import math
import os
import random
import re
import signal
import sys
import time
import types
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, NoReturn, TypeVar

__all__ = ["Context", "Envelope", "Process", "Protocol", "Timer", "View"]

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Json = dict[str, Any]
_Line = list[list[Any]]


class Timer(NamedTuple):
    """What `set_timer` returns and `cancel_timer` takes. Its number means nothing to a protocol."""

    number: int


class Envelope(NamedTuple):
    """What a message carries besides its fields."""

    sender: int
    nth: int
    role: str
    lamport: int
    vector: list[int] | None


class Protocol:
    """What a file declares, once. Its methods are the decorators for handlers and properties."""

    __slots__ = ("_state", "_memory", "_handlers", "_kinds", "_parts")

    def __init__(
        self,
        name: str,
        *,
        about: str = "",
        state: type | Mapping[str, object] | None = None,
        stable: Sequence[str] = (),
        variables: Mapping[str, object] | None = None,
        outputs: Mapping[str, Sequence[str]] | None = None,
        memory: type | Mapping[str, object] | None = None,
        started_by: str = "Peer",
        needs: Sequence[str] = (),
        main_fields: Sequence[str] = (),
        keeps_history: bool = False,
    ) -> None:
        if _Copy.declared is not None:
            raise _Mistake("a file makes one `Protocol`, at its top")
        _Copy.declared = self
        self._state, self._memory = _Fields("state", state), _Fields("memory", memory)
        self._handlers: dict[str, Callable[..., Any]] = {}
        self._kinds: dict[str, dict[str, _Kind]] = {"messages": {}, "timers": {}, "outputs": {}}
        for kind, fields in (outputs or {}).items():
            names = (fields,) if isinstance(fields, str) else tuple(fields)
            self._kinds["outputs"][kind] = _Kind(names, {})
        self._parts: _Json = {
            "name": name,
            "about": about,
            "stable": stable,
            "variables": variables or {},
            "started_by": started_by,
            "needs": needs,
            "main_fields": main_fields,
            "keeps_history": keeps_history,
            "requests": {},
            "handlers": [],
            "properties": [],
        }

    def on_activate(self, handler: _Function) -> _Function:
        """`handler(ctx, state)`: a role is activated, or the process has rebooted."""
        return self._optional("on_activate", handler, "ctx, state")

    def on_start(self, handler: _Function) -> _Function:
        """`handler(ctx, state)`: a Start event."""
        return self._optional("on_start", handler, "ctx, state")

    def on_recover(self, handler: _Function) -> _Function:
        """`handler(ctx, state)`: the process is back from a crash."""
        return self._optional("on_recover", handler, "ctx, state")

    def on_round(self, handler: _Function) -> _Function:
        """`handler(ctx, state, round)`: a round begins."""
        return self._optional("on_round", handler, "ctx, state, round")

    def on_link(self, handler: _Function) -> _Function:
        """`handler(ctx, state, neighbour, is_up)`: a link is cut or healed."""
        return self._optional("on_link", handler, "ctx, state, neighbour, is_up")

    def survives(self, count: _Function) -> _Function:
        """`count(processes, vars)` says how many processes may crash for good."""
        return self._optional("survives", count, "processes, vars")

    def on_message(self, kind: str) -> Callable[[_Function], _Function]:
        """`handler(ctx, state, sender, ...)`, whose further parameters are the message's fields."""
        return self._with_fields("messages", "on_message", kind, "ctx, state, sender")

    def on_timer(self, kind: str) -> Callable[[_Function], _Function]:
        """`handler(ctx, state, ...)`, whose further parameters are the timer's fields."""
        return self._with_fields("timers", "on_timer", kind, "ctx, state")

    def on_request(self, name: str, about: str = "") -> Callable[[_Function], _Function]:
        """`handler(ctx, state)`, perhaps with a third parameter for the text after the name."""
        _check_name("on_request", name)

        def define(handler: _Function) -> _Function:
            wanted = "ctx, state" if len(_kind_of(handler).names) == 2 else "ctx, state, argument"
            self._parts["requests"][name] = about
            return self._define(f"on_request.{name}", handler, wanted)

        return define

    def always(self, name: str, faults: str) -> Callable[[_Function], _Function]:
        """`test(process, view)` asserts what holds after every event, even under `faults`."""
        return self._property("always", name, faults, "process, view")

    def finally_(self, name: str, faults: str) -> Callable[[_Function], _Function]:
        """`test(view)` asserts what holds after the calm, even if `faults` came before it."""
        return self._property("finally", name, faults, "view")

    def _optional(self, name: str, handler: _Function, wanted: str) -> _Function:
        self._parts["handlers"].append(name)
        return self._define(name, handler, wanted)

    def _with_fields(
        self, part: str, group: str, kind: str, wanted: str
    ) -> Callable[[_Function], _Function]:
        _check_name(group, kind)

        def define(handler: _Function) -> _Function:
            names, defaults = _kind_of(handler)
            fields = names[len(wanted.split()) :]
            self._kinds[part][kind] = _Kind(fields, defaults)
            return self._define(f"{group}.{kind}", handler, ", ".join([wanted, *fields]))

        return define

    def _property(
        self, when: str, name: str, faults: str, wanted: str
    ) -> Callable[[_Function], _Function]:
        def define(test: _Function) -> _Function:
            self._parts["properties"].append({"name": name, "when": when, "faults": faults})
            return self._define(f"{when}.{name}", test, wanted)

        return define

    def _define(self, name: str, handler: _Function, wanted: str) -> _Function:
        if name in self._handlers:
            raise _Mistake(f"`{name}` is defined twice")
        if len(_kind_of(handler).names) != len(wanted.split()):
            raise _Mistake(f"`{name}` takes ({wanted})")
        self._handlers[name] = handler
        return handler


class _Call:
    """One call from lanesim. It collects actions, until a question or the end sends them off."""

    __slots__ = ("_copy", "_call", "_guesses", "_lines", "_actions", "_left", "_timers")

    def __init__(self, copy: _Copy, call: _Json, guesses: _Line | None) -> None:
        self._copy, self._call, self._guesses = copy, call, guesses
        self._lines: list[_Line] = []
        self._actions: _Line = []
        self._left: int = call["refuse"][0] if "refuse" in call else _MAX_ACTIONS
        self._timers = 0

    def _act(self, *action: object) -> None:
        self._left -= 1
        if self._left <= 0:
            endless = f"one call did {_MAX_ACTIONS} things; is this an endless loop?"
            raise _Stop(self._call["refuse"][1] if "refuse" in self._call else endless)
        self._actions.append([*action])

    def _ask(self, *question: object) -> Any:
        self._act(*question)
        line, self._actions = self._actions, []
        if self._guesses is None:
            return _wire.exchange(line, self._copy)
        self._lines.append(line)
        if self._guesses and self._guesses[0][0] == line[-1]:
            return self._guesses.pop(0)[1]
        self._guesses.clear()
        raise _Unguessed


class Context(_Call):
    """All that a handler can see and do. Times are in milliseconds."""

    __slots__ = ()

    @property
    def pid(self) -> int:
        """This process."""
        return int(self._call["pid"])

    @property
    def index(self) -> int:
        """Its place in `pids()` and in a vector time, from 0."""
        return int(self._ask("index"))

    @property
    def vars(self) -> Any:
        """Its values of the protocol's variables, as attributes."""
        return types.SimpleNamespace(**self._call["vars"])

    @property
    def random(self) -> random.Random:
        """Its own stream of random numbers: `ctx.random.randint(1, 6)`, `.choice(items)`, ..."""
        return _dice

    def chance(self, percent: float) -> bool:
        """True with a chance of `percent`."""
        return bool(self._ask("chance", percent))

    def variable(self, key: str) -> Any:
        """Any variable, such as "sim.seconds"."""
        return self._ask("variable", key)

    def pids(self) -> list[int]:
        """All PIDs, ascending."""
        return list(self._ask("pids"))

    def others(self) -> list[int]:
        """All PIDs but its own."""
        return list(self._ask("others"))

    def neighbours(self) -> list[int]:
        """Those that it is linked to. Without a graph, all others."""
        return list(self._ask("neighbours"))

    def random_other(self) -> int | None:
        """One of its neighbours, if it has any."""
        pid: int | None = self._ask("random_other")
        return pid

    def weight(self, neighbour: int) -> float | None:
        """The weight of the link to a neighbour; for any other, None."""
        weight: float | None = self._ask("weight", neighbour)
        return weight

    def successor(self) -> int:
        """The next process on the ring."""
        return int(self._ask("successor"))

    def predecessor(self) -> int:
        """The previous process on the ring."""
        return int(self._ask("predecessor"))

    def mark(self, neighbour: int) -> None:
        """Puts its mark on the link to a neighbour."""
        self._act("mark", neighbour)

    def unmark(self, neighbour: int) -> None:
        """Takes its mark off that link."""
        self._act("unmark", neighbour)

    def round(self) -> int:
        """The round, from 1. Without `sim.rounds`, 0."""
        return int(self._ask("round"))

    def role(self) -> str:
        """The role that this handler runs as: "Client", "Server" or "Peer"."""
        return str(self._ask("role"))

    def has_role(self, role: str) -> bool:
        """Whether a role is active."""
        return bool(self._ask("has_role", role))

    def send(self, to: int, kind: str, /, *values: object, **fields: object) -> None:
        """Sends a message to a neighbour or to itself."""
        self._act("send", to, kind, self._copy.pack("messages", kind, values, fields))

    def broadcast(self, kind: str, /, *values: object, **fields: object) -> None:
        """Sends a message to all its neighbours."""
        self._act("broadcast", kind, self._copy.pack("messages", kind, values, fields))

    def output(self, kind: str, /, *values: object, **fields: object) -> None:
        """Hands the protocol's user something, such as a grant or a delivery."""
        self._act("output", kind, self._copy.pack("outputs", kind, values, fields))

    def envelope(self) -> Envelope | None:
        """That of the message which is being handled."""
        it = self._ask("envelope")
        return Envelope(it.pop("from"), **it) if it else None

    def set_timer(self, after: float, kind: str, /, *values: object, **fields: object) -> Timer:
        """Sets a timer that fires once, on the local clock."""
        self._act("set_timer", after, kind, self._copy.pack("timers", kind, values, fields))
        self._timers -= 1
        return Timer(self._timers)

    def cancel_timer(self, timer: Timer | None) -> None:
        """Cancels a timer, unless it has fired or is None."""
        self._act("cancel_timer", self._copy.encode(timer))

    def cancel_timers(self) -> None:
        """Cancels all the timers of this role."""
        self._act("cancel_timers")

    def global_time(self) -> int:
        """Global time, which a real process could not know."""
        return int(self._ask("global_time"))

    def local_time(self) -> int:
        """The time on its own clock."""
        return int(self._ask("local_time"))

    def set_local_time(self, time: float) -> None:
        """Sets its clock."""
        self._act("set_local_time", time)

    def variance(self) -> float:
        """Its clock's drift: 0.1 runs 10 % fast."""
        return float(self._ask("variance"))

    def set_variance(self, variance: float) -> None:
        """Changes that drift."""
        self._act("set_variance", variance)

    def lamport(self) -> int:
        """Its Lamport time, which sending and receiving keep by themselves."""
        return int(self._ask("lamport"))

    def tick_lamport(self) -> None:
        """Adds 1 to it."""
        self._act("tick_lamport")

    def set_lamport(self, time: int) -> None:
        """Sets it."""
        self._act("set_lamport", time)

    def merge_lamport(self, time: int) -> None:
        """Raises it to at least `time`."""
        self._act("merge_lamport", time)

    def vector(self) -> list[int] | None:
        """Its vector time, unless `sim.vectortime` is off."""
        vector: list[int] | None = self._ask("vector")
        return vector

    def tick_vector(self) -> None:
        """Adds 1 to its own entry."""
        self._act("tick_vector")

    def set_vector(self, time: Iterable[int]) -> None:
        """Sets it."""
        self._act("set_vector", list(time))

    def merge_vector(self, time: Iterable[int]) -> None:
        """Raises each entry to at least that in `time`."""
        self._act("merge_vector", list(time))

    def clock_history(self) -> tuple[list[tuple[int, int]], list[tuple[int, list[int]]]]:
        """The Lamport and the vector times so far, each with the global time it was reached."""
        history = self._ask("clock_history")
        return [*map(tuple, history["lamport"])], [*map(tuple, history["vector"])]

    def log(self, *values: object) -> None:
        """Writes a line to the log, as `print` does."""
        # An object's address would differ from run to run.
        self._act("log", re.sub(r" at 0x[0-9a-f]+>", ">", " ".join(map(str, values))))

    def status(self, status: object = "") -> None:
        """Gives its lane a short label or, with none, takes that away."""
        self._act("status", str(status))

    def tally(self, name: str) -> None:
        """Counts a piece of real work, which summaries and `check` report."""
        self._act("tally", name)

    def crash(self) -> None:
        """Crashes it. Nothing that the handler sends after this goes out."""
        self._act("crash")

    def crash_for(self, duration: float) -> None:
        """Crashes it, and has it recover after `duration`."""
        self._act("crash_for", duration)

    def ever_crashed(self) -> bool:
        """Whether it has ever crashed or rebooted."""
        return bool(self._ask("ever_crashed"))


class Process(NamedTuple):
    """One process, as a property sees it."""

    pid: int
    state: Any
    vars: Any
    roles: list[str]
    is_up: bool
    ever_crashed: bool


class View(_Call):
    """All processes at once, which only a property can see."""

    __slots__ = ("memory", "_members", "_read")

    def __init__(self, copy: _Copy, call: _Json, guesses: _Line | None) -> None:
        super().__init__(copy, call, guesses)
        self.memory: Any = copy.protocol._memory.holding(call["memory"])
        self._members: list[Process] | None = None
        self._read: dict[tuple[str, int], Any] = {}

    def members(self) -> list[Process]:
        """The processes that hold a role."""
        if self._members is None:
            self._members = [self._process(one) for one in self._ask("members")]
        return self._members[:]

    def live(self) -> list[Process]:
        """Those of them that are up."""
        return [one for one in self.members() if one.is_up]

    def member(self, pid: int) -> Process | None:
        """One of them."""
        one = self._ask("member", pid)
        return self._process(one) if one else None

    def pids(self) -> list[int]:
        """Every PID of the scenario."""
        return list(self._ask("pids"))

    def now(self) -> int:
        """Global time."""
        return int(self._ask("now"))

    def round(self) -> int:
        """The round, from 1. Without `sim.rounds`, 0."""
        return int(self._ask("round"))

    def neighbours(self, pid: int) -> list[int]:
        """Those that `pid` is linked to."""
        return list(self._ask("neighbours", pid))

    def successor(self, pid: int) -> int:
        """The process after `pid` on the ring."""
        return int(self._ask("successor", pid))

    def predecessor(self, pid: int) -> int:
        """The process before `pid` on the ring."""
        return int(self._ask("predecessor", pid))

    def weight(self, a: int, b: int) -> float | None:
        """The weight of a link, if there is one."""
        weight: float | None = self._ask("weight", a, b)
        return weight

    def is_cut(self, a: int, b: int) -> bool:
        """Whether a link is cut, in either direction."""
        return bool(self._ask("is_cut", a, b))

    def marked(self) -> list[tuple[int, int]]:
        """The marked links, each with its lower PID first."""
        return [(a, b) for a, b in self._ask("marked")]

    def messages(self, pid: int) -> int:
        """How many messages `pid` has sent."""
        return int(self._ask("messages", pid))

    def _process(self, one: _Json) -> Process:
        state = self._copy.protocol._state.fetching(lambda name: self._field(name, one["pid"]))
        return Process(**{**one, "state": state, "vars": types.SimpleNamespace(**one["vars"])})

    def _field(self, name: str, pid: int) -> Any:
        """Only what is read is fetched, so that lanesim can tell when a verdict still holds."""
        if (name, pid) not in self._read:
            if self._members is None:
                self._read[name, pid] = self._ask("field", name, pid)
            else:
                for one, value in zip(self._members, self._ask("fields", name)):
                    self._read[name, one.pid] = value
        return self._read[name, pid]


# Nothing below here is part of the API.

_MAX_ACTIONS = 100_000
_TICK_SECONDS = 0.05
_MODULE = "__protocol__"
_PLAIN = frozenset([int, str, bool, type(None)])
_FACTORIES = {kind.__name__: kind for kind in (int, float, bool, str, list, set, dict)}


class _Mistake(Exception):
    """A misuse of this API."""


class _Stop(BaseException):
    """Ends a call with an error, which `except Exception` does not catch."""


class _Unguessed(BaseException):
    """Ends a call of a batch, at a question whose answer has not come with it."""


class _Kind(NamedTuple):
    """The fields of a message, a timer or an output."""

    names: tuple[str, ...]
    defaults: _Json


def _kind_of(function: Any) -> _Kind:
    """A function's parameters."""
    while hasattr(function, "__wrapped__"):
        function = function.__wrapped__
    code = getattr(function, "__code__", None)
    # These flags stand for *args, **kwargs, `yield` and `async`.
    if code is None or code.co_flags & 0x2AC:
        raise _Mistake("a handler is a plain function, without *args, **kwargs, yield or async")
    defaults = zip(code.co_varnames[: code.co_argcount][::-1], (function.__defaults__ or ())[::-1])
    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    return _Kind(names, {**dict(defaults), **(function.__kwdefaults__ or {})})


def _check_name(decorator: str, name: object) -> None:
    if not isinstance(name, str):
        raise _Mistake(f'`{decorator}` needs a name, as in @protocol.{decorator}("Name")')


def _nearest(name: str, known: Iterable[str]) -> str:
    import difflib

    found = difflib.get_close_matches(name, [it for it in known if not it.startswith("_")], 1)
    return f"; did you mean `{found[0]}`?" if found else ""


class _Fields:
    """The declared fields of a state or a memory, and the class that holds them."""

    def __init__(self, noun: str, declared: type | Mapping[str, object] | None) -> None:
        base = declared if isinstance(declared, type) else type(noun, (), dict(declared or {}))
        if hasattr(base, "__slots__"):
            raise _Mistake(f"the class of the {noun} cannot have slots, nor be a named tuple")
        sample, first = base(), {}
        for owner in base.__mro__[-2::-1]:
            for name, value in vars(owner).items():
                is_method = callable(value) or hasattr(type(value), "__get__")
                if not is_method and not name.startswith(("__", "_abc_")):
                    first[name] = value
        first.update(vars(sample))
        for name in getattr(base, "__annotations__", {}):
            if name not in first:
                raise _Mistake(f"the field `{name}` of the {noun} needs a first value")

        def assign(self: object, name: str, value: object) -> None:
            if name not in first and not isinstance(getattr(base, name, None), property):
                nearest = _nearest(name, first)
                raise _Mistake(f"the declared {noun} has no field `{name}`{nearest}")
            object.__setattr__(self, name, value)

        def fetched(name: str) -> property:
            return property(lambda self: self.__fetch__(name))

        self.first: _Json = first
        self.plain = type(base.__name__, (base,), {"__setattr__": assign})
        self.lazy = type(base.__name__, (base,), {name: fetched(name) for name in first})

    def holding(self, values: _Json) -> Any:
        made: Any = object.__new__(self.plain)
        object.__setattr__(made, "__dict__", values)
        return made

    def fetching(self, fetch: Callable[[str], Any]) -> Any:
        made: Any = object.__new__(self.lazy)
        object.__setattr__(made, "__fetch__", fetch)
        return made


def _ascending(items: Iterable[Any]) -> list[Any]:
    """The items of a set, in an order that depends on nothing else."""
    listed = list(items)
    if {*map(type, listed)} in ({int}, {str}):
        return sorted(listed)
    listed.sort(key=lambda item: json.dumps(_Copy.running.encode(item)))
    try:
        return sorted(listed)
    except TypeError:
        return listed


class _Set(set[Any]):
    """A set from a state or a message, which is gone through in ascending order."""

    def __iter__(self) -> Iterator[Any]:
        return iter(_ascending(super().__iter__()))

    def __repr__(self) -> str:
        return "{" + ", ".join(map(repr, self)) + "}" if self else "set()"

    def pop(self) -> Any:
        for item in self:
            self.remove(item)
            return item
        return super().pop()


class _Copy:
    """One run of the protocol's file, with the classes that this has defined."""

    # What the file that is being run has declared, and the copy whose call is running.
    declared: Protocol | None = None
    running: _Copy

    def __init__(self, code: types.CodeType) -> None:
        for name in _own_modules():
            del sys.modules[name]
        module = sys.modules[_MODULE] = types.ModuleType(_MODULE)
        module.__file__ = os.path.abspath(code.co_filename)
        _Copy.declared = None
        exec(code, vars(module))
        if _Copy.declared is None:
            raise _Mistake("the file makes no `Protocol`; `lanesim new NAME --python` writes one")
        self.protocol: Protocol = _Copy.declared
        self.modules: dict[str, types.ModuleType] = _own_modules()
        self.classes: dict[str, Any] = {}
        for owner in self.modules.values():
            self.learn_classes(owner)
        self.decode: Callable[[str], Any] = json.JSONDecoder(object_hook=self.revive).decode
        _Copy.running = self

    def learn_classes(self, owner: object) -> None:
        for kind in vars(owner).values():
            is_own = isinstance(kind, type) and kind.__module__ in self.modules
            if is_own and self.classes.setdefault(kind.__name__, kind) is kind:
                inner = [it for it in vars(kind).values() if isinstance(it, type)]
                self.classes.update({it.__name__: it for it in inner})

    def globals(self) -> _Json:
        """The data that its handlers could change outside their state, by name."""
        _Copy.running, found = self, {}
        for module in self.modules.values():
            for name, value in vars(module).items():
                parts = {name: value}
                if isinstance(value, types.FunctionType):
                    parts = {name: [value.__defaults__, {**vars(value), "__wrapped__": None}]}
                elif isinstance(value, type) and value.__module__ in self.modules:
                    parts = {
                        f"{name}.{key}": it for key, it in vars(value).items() if key[0] != "_"
                    }
                for key, part in parts.items() if name[:2] != "__" else ():
                    with contextlib.suppress(Exception):
                        found[key] = self.encode(part)
        return found

    def declaration(self) -> _Json:
        protocol = self.protocol
        parts = {**protocol._parts, "offers": ["again", "refuse", "batches"]}
        for part, kinds in protocol._kinds.items():
            parts[part] = {name: kind.names for name, kind in kinds.items()}
        parts["state"] = self.encode_fields(protocol._state.first)
        parts["memory"] = self.encode_fields(protocol._memory.first)
        return parts

    def answer(self, call: _Json, guesses: _Line | None) -> list[_Line]:
        """The lines of one call that have not been sent yet."""
        name = call["call"]
        is_property = "memory" in call
        handler = self.protocol._handlers[f"{name}.{call['name']}" if is_property else name]
        current = _wire.call = (View if is_property else Context)(self, call, guesses)
        _wire.ticks = 0
        try:
            if isinstance(current, View):
                ending = self.test(handler, current, call)
            elif name == "survives":
                variables = types.SimpleNamespace(**call["vars"])
                ending = ["survives", handler(call["processes"], variables)]
            else:
                state = self.protocol._state.holding(call["state"])
                if "from" in call:
                    handler(current, state, call["from"], **call["fields"])
                else:
                    given = [call[it] for it in _ARGUMENTS if it in call]
                    if "argument" in call and len(_kind_of(handler).names) == 2:
                        given = []
                    handler(current, state, *given, **call.get("fields", {}))
                ending = ["state", self.encode_fields(state.__dict__)]
            if _log.unfinished:
                _log.write("\n")
        except _Unguessed:
            _log.unfinished = ""
            return current._lines
        except BaseException as error:
            _log.unfinished = ""
            ending = _failure(error, handler)
        current._actions.append(ending)
        current._lines.append(current._actions)
        return current._lines

    def test(self, test: Callable[..., Any], view: View, call: _Json) -> list[Any]:
        try:
            result = test(view._process(call["process"]), view) if "process" in call else test(view)
        except AssertionError as error:
            _, _, file, line = _failure(error, test)
            return ["violated", str(error) or f"the assert at {file}:{line} failed"]
        if result is not None:
            raise _Mistake("a property returned a value; say what must hold with `assert`")
        return ["holds", self.encode_fields(view.memory.__dict__)]

    def pack(self, part: str, name: str, values: tuple[object, ...], fields: _Json) -> _Json:
        """The fields of a message, a timer or an output. lanesim refuses unknown names."""
        kind = self.protocol._kinds[part].get(name)
        if kind is None and part != "outputs":
            advice = f"; name its kind first, and give that an `on_{part[:-1]}` handler"
            hint = _nearest(str(name), self.protocol._kinds[part]) or advice
            raise _Mistake(f"`{name}` is not among the {part} that the protocol declares{hint}")
        if kind and (values or len(fields) != len(kind.names)):
            given = dict(zip(kind.names, values))
            if len(given) < len(values) or given.keys() & fields.keys():
                raise _Mistake(f"too many values for `{name}`, which has {list(kind.names)}")
            defaults = {it: kind.defaults[it] for it in kind.names if it in kind.defaults}
            fields = {**defaults, **given, **fields}
            if fields.keys() < set(kind.names):
                missing = next(it for it in kind.names if it not in fields)
                raise _Mistake(f"`{name}` needs its field `{missing}`")
        return self.encode_fields(fields)

    def encode_fields(self, fields: _Json) -> _Json:
        if _PLAIN.issuperset(map(type, fields.values())):
            return fields
        try:
            return dict(zip(fields, self.encode_all(fields.values())))
        except RecursionError:
            raise _Mistake("a value contains itself, or nests too deeply to be kept") from None

    def encode_all(self, items: Iterable[Any]) -> list[Any]:
        # Most lists are short, and a comprehension is slow to begin.
        encoded = []
        for item in items:
            encoded.append(item if type(item) in _PLAIN else self.encode(item))
        return encoded

    def encode_pairs(self, mapping: Mapping[Any, Any]) -> list[tuple[Any, Any]]:
        return [*zip(self.encode_all(mapping), self.encode_all(mapping.values()))]

    def encode(self, value: Any) -> Any:
        """`value` as JSON. What that lacks has a tag, but for the commonest: tuples and dicts."""
        kind = type(value)
        if kind in _PLAIN:
            return value
        if kind is list:
            return self.encode_all(value)
        if kind is tuple:
            return {"$items": self.encode_all(value)}
        if kind is _Set or kind is set or kind is frozenset:
            tag = "frozenset" if kind is frozenset else "set"
            return {"$": tag, "$items": self.encode_all(_ascending(value))}
        if kind is dict:
            for key in value:
                if type(key) is not str or key[:1] == "$":
                    return {"$pairs": self.encode_pairs(value)}
            return dict(zip(value, self.encode_all(value.values())))
        if kind in (collections.defaultdict, collections.Counter, collections.OrderedDict):
            tagged = {"$": kind.__name__, "$pairs": self.encode_pairs(value)}
            factory = getattr(value, "default_factory", None)
            if factory is None:
                return tagged
            if factory not in _FACTORIES.values() and factory not in self.classes.values():
                known = ", ".join(_FACTORIES)
                raise _Mistake(f"a defaultdict that is kept needs {known} or a class of yours")
            return {**tagged, "$default": factory.__name__}
        if kind is float:
            return value if math.isfinite(value) else {"$": "float", "$value": repr(value)}
        if kind is Timer:
            return {"$timer": value.number}
        if kind is collections.deque:
            return {"$": "deque", "$items": self.encode_all(value), "$limit": value.maxlen}
        if kind is bytes:
            return {"$": "bytes", "$value": value.hex()}
        return self.encode_object(value)

    def encode_object(self, value: Any) -> _Json:
        kind = type(value)
        if self.classes.get(kind.__name__) is kind:
            if isinstance(value, enum.Enum):
                return {"$": kind.__name__, "$value": self.encode(_enum_key(value))}
            if isinstance(value, tuple) and hasattr(value, "_asdict"):
                return {"$": kind.__name__, **self.encode_fields(value._asdict())}
            if kind.__new__ is object.__new__:
                slots = [it for base in kind.__mro__ for it in vars(base).get("__slots__", ())]
                names = [*slots, *getattr(value, "__dict__", ())]
                fields = {name: getattr(value, name) for name in names if name[:2] != "__"}
                return {"$": kind.__name__, **self.encode_fields(fields)}
        raise _Mistake(
            f"a value of the type `{kind.__name__}` cannot be kept or sent; use numbers, strings, "
            "lists, tuples, sets, dicts, or classes from the top of your file"
        )

    def revive(self, it: _Json) -> Any:
        """The inverse of `encode`, for an object whose parts have been revived."""
        if "$" not in it:
            if "$items" in it:
                return tuple(it["$items"])
            if "$pairs" in it:
                return dict(it["$pairs"])
            return Timer(it["$timer"]) if "$timer" in it else it
        tag = it.pop("$")
        if "$items" in it:
            if tag == "deque":
                return collections.deque(it["$items"], it["$limit"])
            return (_Set if tag == "set" else frozenset)(it["$items"])
        if "$pairs" in it:
            pairs, default = dict(it["$pairs"]), it.get("$default", "")
            if tag == "defaultdict":
                factory = _FACTORIES.get(default, self.classes.get(default))
                return collections.defaultdict(factory, pairs)
            return getattr(collections, tag)(pairs)
        if tag in ("float", "bytes"):
            return float(it["$value"]) if tag == "float" else bytes.fromhex(it["$value"])
        kind = self.classes[tag]
        if "$value" in it:
            return kind[it["$value"]] if isinstance(it["$value"], str) else kind(it["$value"])
        if issubclass(kind, tuple):
            return tuple.__new__(kind, it.values())
        made = object.__new__(kind)
        for name, value in it.items():
            object.__setattr__(made, name, value)
        return made


_ARGUMENTS = ("argument", "round", "neighbour", "is_up")


def _enum_key(member: enum.Enum) -> object:
    """Its name, which a combination of flags lacks."""
    return member.name if member.name in type(member).__members__ else member.value


def _is_own(names: Mapping[str, Any]) -> bool:
    """Whether these globals are the protocol's, or those of a module from its folder."""
    name, file = str(names.get("__name__")), str(names.get("__file__"))
    return name == _MODULE or file.startswith(os.path.join(_wire.folder, name.split(".")[0]))


def _own_modules() -> dict[str, types.ModuleType]:
    return {name: it for name, it in sys.modules.items() if _is_own(getattr(it, "__dict__", {}))}


def _failure(error: BaseException, handler: Any = None) -> list[Any]:
    """The ending for an exception, with the innermost line of the protocol's that led to it."""
    file, line = _wire.file, 0
    if hasattr(handler, "__code__"):
        file, line = handler.__code__.co_filename, handler.__code__.co_firstlineno
    trace = error.__traceback__
    while trace:
        if _is_own(trace.tb_frame.f_globals):
            file, line = trace.tb_frame.f_code.co_filename, trace.tb_lineno
        trace = trace.tb_next
    error.__traceback__ = None
    reason = f"{type(error).__name__}: {error}".removesuffix(": ")
    if isinstance(error, (_Mistake, _Stop)):
        reason = str(error)
    elif isinstance(error, MemoryError):
        reason = "the program has used up its memory (`sim.limit.program.memory`)"
    elif isinstance(error, SyntaxError) and error.filename and error.lineno:
        file, line, reason = error.filename, error.lineno, f"{type(error).__name__}: {error.msg}"
    elif re.search("keyword argument '(messages|timers|requests)'", reason):
        reason += "; in Python each handler declares its own kind, and its parameters the fields"
    elif isinstance(error, AttributeError) and getattr(error, "name", None):
        reason += _nearest(getattr(error, "name"), dir(getattr(error, "obj")))
    return ["fail", reason[:1000], file.removeprefix(_wire.folder + "/"), line]


class _Dice(random.Random):
    """Python's ways to draw, on numbers that come from lanesim."""

    def random(self) -> float:
        return float(_wire.call._ask("fraction"))

    def _randbelow(self, count: int) -> int:
        if count > 1 << 62:
            return self.getrandbits(count.bit_length() + 64) % count
        return int(_wire.call._ask("random", 0, count - 1)) if count > 0 else 0

    def getrandbits(self, count: int, /) -> int:
        bits = 0
        for done in range(0, count, 32):
            bits |= self._randbelow(1 << min(32, count - done)) << done
        return bits


def _forbid(module: types.ModuleType, name: str, advice: str) -> None:
    """Has a function of the standard library stop a protocol that calls it."""
    original = getattr(module, name)

    def guarded(*values: Any, **named: Any) -> Any:
        if _is_own(sys._getframe(1).f_globals):
            raise _Stop(f"`{module.__name__}.{name}` {advice}")
        return original(*values, **named)

    setattr(module, name, guarded)


def _forbid_luck_and_time() -> None:
    fault = "gives two answers to one input; use"
    for name in random.__all__:
        if name.islower():
            _forbid(random, name, f"{fault} `ctx.random`, which the scenario's seed decides")
    _forbid(os, "urandom", f"{fault} `ctx.random`")
    for name in ("time", "monotonic", "perf_counter", "process_time"):
        for variant in (name, f"{name}_ns"):
            _forbid(time, variant, f"{fault} `ctx.local_time()`")
    _forbid(time, "sleep", "lets no simulated time pass; use `ctx.set_timer`")


class _Log(io.TextIOBase):
    """Standard output, whose lines go to the log while a handler runs."""

    unfinished = ""

    def write(self, text: str, /) -> int:
        call = getattr(_wire, "call", None)
        if isinstance(call, Context) and "pid" in call._call:
            *lines, self.unfinished = (self.unfinished + text).split("\n")
            for line in lines:
                call.log(line)
        return len(text)


class _Wire:
    """The lines to and from lanesim."""

    file = folder = ""
    call: _Call
    ticks, limit = 0, 0

    def serve(self) -> NoReturn:
        sys.modules["lanesim"] = sys.modules[__name__]
        # What else writes to standard output, such as a subprocess, must not get among the lines.
        self.source, self.sink = sys.stdin.buffer, open(os.dup(1), "wb")
        os.dup2(2, 1)
        sys.stdin, sys.stdout, sys.stderr = io.StringIO(), _log, _log
        self.dump = json.JSONEncoder(
            check_circular=False, allow_nan=False, separators=(",", ":"), default=_unfit
        ).encode
        code, copy = self.load()
        while True:
            text = self.read()
            call = copy.decode(text) if '"$' in text else json.loads(text)
            if isinstance(call, list):
                self.write([copy.answer(one[0], one[1:]) for one in call])
            elif "again" in call:
                self.answer_afresh(code, copy, text)
            else:
                self.write(copy.answer(call, None)[0])

    def load(self) -> tuple[types.CodeType, _Copy]:
        script, self.limit = json.loads(self.read()), json.loads(self.read())["limit"]
        self.file, self.folder = script["file"], os.getcwd()
        if self.folder == "/":
            self.folder = os.devnull
        # Last, so that a file called queue.py or random.py does not break the standard library.
        sys.path.append(self.folder)
        _forbid_luck_and_time()
        signal.signal(signal.SIGPROF, self.tick)
        signal.setitimer(signal.ITIMER_PROF, _TICK_SECONDS, _TICK_SECONDS)
        try:
            code = compile(script["text"], self.file, "exec", dont_inherit=True, optimize=0)
            copy = _Copy(code)
            self.write([["declare", copy.declaration()]])
        except BaseException as error:
            self.write([_failure(error)])
            sys.exit()
        return code, copy

    def answer_afresh(self, code: types.CodeType, usual: _Copy, text: str) -> None:
        """Answers with a new run of the file, whose globals no handler has touched."""
        self.call, self.ticks = _Call(usual, {}, []), 0
        try:
            copy = _Copy(code)
            now, first = usual.globals(), copy.globals()
            for name in {**now, **first}:
                if now.get(name, ...) != first.get(name, ...):
                    raise _Mistake(f"the global `{name}` has changed; move it into the state")
            line = copy.answer(copy.decode(text), None)[0]
        except BaseException as error:
            line = [_failure(error)]
        sys.modules.update(usual.modules)
        _Copy.running = usual
        self.write(line)

    def exchange(self, line: _Line, copy: _Copy) -> Any:
        self.write(line)
        return copy.decode(self.read())

    def read(self) -> str:
        line = self.source.readline()
        if not line:
            os._exit(0)
        return line.decode()

    def write(self, line: object) -> None:
        try:
            text = f"{self.dump(line)}\n".encode()
        except (TypeError, ValueError, MemoryError) as error:
            text = f"{self.dump([_failure(error)])}\n".encode()
        self.sink.write(text)
        self.sink.flush()

    def tick(self, _: int, frame: types.FrameType | None) -> None:
        """Stops a call at its limit of processor time, but never in the middle of a question."""
        self.ticks += 1
        while frame and self.ticks * _TICK_SECONDS * 1000 > self.limit:
            if frame.f_code is _Wire.exchange.__code__:
                return
            if _is_own(frame.f_globals):
                raise _Stop(
                    f"one call took more than the limit of {self.limit} ms "
                    "(`sim.limit.program.time`); is this an endless loop?"
                )
            frame = frame.f_back


def _unfit(value: object) -> str:
    """Stands in for an argument that JSON cannot hold, which lanesim then refuses."""
    return f"a {type(value).__name__}"


_wire, _log, _dice = _Wire(), _Log(), _Dice()

if __name__ == "__main__":
    _wire.serve()
