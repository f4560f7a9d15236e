"""The task is in consensus.md. Keep the name, the requests and the outputs.

lanesim runs this file, as in `lanesim check FILE.ron`; `python3` by itself cannot.
"""

from lanesim import Context, Protocol


class State:
    """Every field of what one process remembers, with its first value."""


consensus = Protocol(
    "consensus",
    about="Has all processes decide on one proposed value",
    state=State,
    outputs={"Decided": ["value"]},
)


@consensus.on_request("propose", "propose VALUE offers it")
def propose(ctx: Context, state: State, value: str) -> None:
    """On every process, once, call ctx.output("Decided", value=chosen)."""


# A handler declares its message, and its parameters after `sender` are the message's fields:
#
#     ctx.broadcast("Hello", round=1)  # to each of ctx.others(); len(ctx.pids()) counts all
#
#     @consensus.on_message("Hello")
#     def hello(ctx: Context, state: State, sender: int, round: int) -> None:
#         ctx.send(sender, "Hello", round=round + 1)
#
# Timers go likewise, with ctx.set_timer(500, "Retry") and @consensus.on_timer("Retry").
