"""The task is in kv-store.md. Keep the name, the requests and the outputs.

lanesim runs this file, as in `lanesim check FILE.ron`; `python3` by itself cannot.
"""

from lanesim import Context, Protocol


class State:
    """Every field of what one process remembers, with its first value."""


store = Protocol(
    "kv-store",
    about="Keeps copies of a store that behave like a single one",
    state=State,
    outputs={"Stored": [], "Found": ["value"]},
)


@store.on_request("put", "put KEY VALUE sets it")
def put(ctx: Context, state: State, argument: str) -> None:
    """`argument.split()` gives the key and the value. Once it is safe: ctx.output("Stored")."""


@store.on_request("get", "get KEY reads it")
def get(ctx: Context, state: State, key: str) -> None:
    """Once it is sure, call ctx.output("Found", value=value)."""


# A handler declares its message, and its parameters after `sender` are the message's fields:
#
#     ctx.broadcast("Hello", round=1)  # to each of ctx.others(); len(ctx.pids()) counts all
#
#     @store.on_message("Hello")
#     def hello(ctx: Context, state: State, sender: int, round: int) -> None:
#         ctx.send(sender, "Hello", round=round + 1)
#
# Timers go likewise, with ctx.set_timer(500, "Retry") and @store.on_timer("Retry").
