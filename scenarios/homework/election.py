"""The task is in election.md. Keep the name, the requests and the outputs.

lanesim runs this file, as in `lanesim check FILE.ron`; `python3` by itself cannot.
"""

from lanesim import Context, Protocol


class State:
    """Every field of what one process remembers, with its first value."""


election = Protocol(
    "election",
    about="Has all processes that are up agree on one of them",
    state=State,
    outputs={"Leader": ["pid"]},
)


@election.on_request("elect", "Asks for an election")
def elect(ctx: Context, state: State) -> None:
    """On every process that is up, in the end, call ctx.output("Leader", pid=winner)."""


# A handler declares its message, and its parameters after `sender` are the message's fields:
#
#     ctx.broadcast("Hello", round=1)  # to each of ctx.others(); len(ctx.pids()) counts all
#
#     @election.on_message("Hello")
#     def hello(ctx: Context, state: State, sender: int, round: int) -> None:
#         ctx.send(sender, "Hello", round=round + 1)
#
# Timers go likewise, with ctx.set_timer(500, "Retry") and @election.on_timer("Retry").
