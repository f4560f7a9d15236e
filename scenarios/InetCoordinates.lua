-- A place in the unit square for every node; -1 until it has one. Without a `step`, a protocol
-- only holds state.

params:own_field("x", -1.0)
params:own_field("y", -1.0)
