"""The task is in reliable-broadcast.md. Keep the name, the requests and the outputs.

lanesim runs this file, as in `lanesim check FILE.ron`; `python3` by itself cannot.
"""

from lanesim import Context, Protocol


class State:
    """Every field of what one process remembers, with its first value."""


broadcast = Protocol(
    "reliable-broadcast",
    about="Brings each text to all processes that stay up, or to none",
    state=State,
    outputs={"Deliver": ["text"]},
)


@broadcast.on_request("broadcast", "broadcast TEXT sends it to all")
def send(ctx: Context, state: State, text: str) -> None:
    """On every process, in the end, call ctx.output("Deliver", text=text)."""


# A handler declares its message, and its parameters after `sender` are the message's fields:
#
#     ctx.broadcast("Hello", round=1)  # to each of ctx.others(); len(ctx.pids()) counts all
#
#     @broadcast.on_message("Hello")
#     def hello(ctx: Context, state: State, sender: int, round: int) -> None:
#         ctx.send(sender, "Hello", round=round + 1)
#
# Timers go likewise, with ctx.set_timer(500, "Retry") and @broadcast.on_timer("Retry").
