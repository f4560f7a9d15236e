"""The task is in mutex.md. Keep the name, the requests and the outputs.

lanesim runs this file, as in `lanesim check FILE.ron`; `python3` by itself cannot.
"""

from lanesim import Context, Protocol


class State:
    """Every field of what one process remembers, with its first value."""


mutex = Protocol(
    "mutex",
    about="Lets one process at a time have a lock",
    state=State,
    outputs={"Granted": []},
)


@mutex.on_request("acquire", "Asks for the lock")
def acquire(ctx: Context, state: State) -> None:
    """Once this process may have the lock, call ctx.output("Granted")."""


@mutex.on_request("release", "Gives it back")
def release(ctx: Context, state: State) -> None:
    """Let the next one in."""


# A handler declares its message, and its parameters after `sender` are the message's fields:
#
#     ctx.broadcast("Hello", round=1)  # to each of ctx.others(); len(ctx.pids()) counts all
#
#     @mutex.on_message("Hello")
#     def hello(ctx: Context, state: State, sender: int, round: int) -> None:
#         ctx.send(sender, "Hello", round=round + 1)
#
# Timers go likewise, with ctx.set_timer(500, "Retry") and @mutex.on_timer("Retry").
