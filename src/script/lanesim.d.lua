---@meta lanesim
-- The Lua API of lanesim, for the Lua language server. It only has to lie in the editor's folder.

-- Every script ------------------------------------------------------------------------------------

---A deep copy of plain data.
---@generic T
---@param value T
---@return T
function copy(value) end

-- Lane protocols ----------------------------------------------------------------------------------

---@alias Pid integer
---@alias Role "Client"|"Server"|"Peer"
---@alias Need "ring"|"connected"|"complete"|"fifo"|"rounds"
---@alias TimerId string
---@alias VariableValue boolean|number|string|integer[]
---Some of crash, pause, reboot, partition, loss, duplicate, delay, drift and freeze, with commas between.
---@alias Faults string|"all"|"none"

---@class (exact) Variable
---@field default VariableValue It gives the type too: 1 is a whole number, 1.0 any number.
---@field min? number
---@field max? number
---@field unit? string With "PID", the numbers must be PIDs of the scenario.
---@field about? string

---@class (exact) Declaration
---@field name string The name in scenarios, and the prefix of the variables.
---@field about? string What it does, in a line.
---@field started_by? Role "Client" or "Server" for a protocol between the two.
---@field needs? Need[]|string What a scenario must have for it.
---@field variables? table<string, Variable|VariableValue> What a scenario can set.
---@field state? table<string, any> Each field with its first value.
---@field stable? string[] The fields that survive a reboot.
---@field messages? table<string, string[]|string> Each kind with its fields, or the name of its one bare value.
---@field timers? table<string, string[]|string> Like `messages`.
---@field requests? table<string, string> Each with a description.
---@field outputs? table<string, string[]|string> What it hands its user. Like `messages`.
---@field main_fields? string[] The fields of the state that the states view shows first.
---@field keeps_history? boolean Whether `ctx:clock_history()` is needed.

---@class Protocol
---@field on_activate? fun(ctx: Context, state: any) A role was activated, or the process has rebooted.
---@field on_start? fun(ctx: Context, state: any) A Start event.
---@field on_recover? fun(ctx: Context, state: any) The process is back from a crash.
---@field on_round? fun(ctx: Context, state: any, round: integer) All that was sent in the last has arrived.
---@field on_link? fun(ctx: Context, state: any, neighbour: Pid, is_up: boolean) A link was cut or healed.
---@field on_message table<string, fun(ctx: Context, state: any, from: Pid, message: any)>
---@field on_timer table<string, fun(ctx: Context, state: any, timer: any)>
---@field on_request table<string, fun(ctx: Context, state: any, argument: string)>
---@field survives? fun(processes: integer, vars: table<string, any>): integer How many may crash for good.
---@field always fun(name: string, faults: Faults, test: fun(process: Process, view: View)) Holds after every event.
---@field finally fun(name: string, faults: Faults, test: fun(view: View)) Holds after the calm.

---Declares the file's protocol.
---@param declaration Declaration
---@return Protocol
function protocol(declaration) end

---@class (exact) JudgeDeclaration
---@field protocol string The name of the protocol that it judges.
---@field outputs? table<string, string[]|string> Those that it expects of the protocol.
---@field allows? ("crash"|"global_time"|"set_clocks"|"survives")[] What the protocol may do.
---@field about? string
---@field variables? table<string, Variable|VariableValue> Set as `judge.NAME`.
---@field state? table<string, any> What the application remembers on each process.
---@field stable? string[]
---@field timers? table<string, string[]|string>
---@field requests? table<string, string> Those that a scenario can make of the judge.
---@field main_fields? string[]

---@class Judge: Protocol
---@field on_output table<string, fun(ctx: Context, state: any, output: any)>

---Declares the file's judge, which plays the application of a protocol and holds its properties.
---@param declaration JudgeDeclaration
---@return Judge
function judge(declaration) end

---Reports a violation, or in a handler an error, unless the condition holds.
---@param condition any
---@param reason? string As for `string.format`.
---@param ... any
function expect(condition, reason, ...) end

---@class Envelope
---@field from Pid
---@field nth integer Which of the sender's messages it is.
---@field role Role The role that sent it.
---@field lamport integer
---@field vector? integer[]

---A handler's view of its own process, and its way to act.
---@class Context
---@field pid Pid
---@field index integer The place in `pids()`, and so the entry in a vector time.
---@field vars table<string, any> This process's values of the protocol's variables.
---@field pids fun(ctx: Context): Pid[] Every PID, ascending.
---@field others fun(ctx: Context): Pid[] Every PID but this one.
---@field listed_or_others fun(ctx: Context, listed: Pid[]): Pid[] The list or, if it is empty, all others.
---@field random_other fun(ctx: Context): Pid? One of the neighbours.
---@field neighbours fun(ctx: Context): Pid[] Ascending. Without a graph, all others.
---@field weight fun(ctx: Context, neighbour: Pid): number? Of the link, if there is one.
---@field successor fun(ctx: Context): Pid The next process on the ring.
---@field predecessor fun(ctx: Context): Pid
---@field mark fun(ctx: Context, neighbour: Pid) A link is marked while either end has marked it.
---@field unmark fun(ctx: Context, neighbour: Pid) Takes this end's mark off.
---@field round fun(ctx: Context): integer From 1. Without `sim.rounds`, 0.
---@field role fun(ctx: Context): Role The role that this handler runs as.
---@field has_role fun(ctx: Context, role: Role): boolean
---@field send fun(ctx: Context, to: Pid, kind: string, fields?: any) Sends a copy to a neighbour, or to itself.
---@field broadcast fun(ctx: Context, kind: string, fields?: any) Sends a copy to every neighbour.
---@field output fun(ctx: Context, kind: string, fields?: any) Hands the protocol's user a copy.
---@field request fun(ctx: Context, format: string, ...: any) As a judge, asks the protocol on this process.
---@field envelope fun(ctx: Context): Envelope? More about the message that is being handled.
---@field set_timer fun(ctx: Context, after_ms: integer, kind: string, fields?: any): TimerId Fires once.
---@field cancel_timer fun(ctx: Context, id: TimerId|false|nil)
---@field cancel_timers fun(ctx: Context) Cancels all that this role has set.
---@field global_time fun(ctx: Context): integer In ms. A real process could not know it.
---@field local_time fun(ctx: Context): integer In ms.
---@field set_local_time fun(ctx: Context, ms: integer)
---@field variance fun(ctx: Context): number 0.1 runs 10 % fast.
---@field set_variance fun(ctx: Context, variance: number)
---@field lamport fun(ctx: Context): integer
---@field tick_lamport fun(ctx: Context)
---@field set_lamport fun(ctx: Context, time: integer)
---@field merge_lamport fun(ctx: Context, time: integer)
---@field vector fun(ctx: Context): integer[]? Nil if `sim.vectortime` is off.
---@field tick_vector fun(ctx: Context)
---@field set_vector fun(ctx: Context, time: integer[])
---@field merge_vector fun(ctx: Context, time: integer[])
---@field clock_history fun(ctx: Context): {time: integer, value: integer}[], {time: integer, value: integer[]}[]
---@field log fun(ctx: Context, format: any, ...: any) Writes a line to the log.
---@field status fun(ctx: Context, format?: any, ...: any) Labels the lane; nothing clears it.
---@field tally fun(ctx: Context, name: string) Counts a piece of real work, which `check` reports.
---@field chance fun(ctx: Context, percent: number): boolean
---@field variable fun(ctx: Context, key: string): any Any variable, by its whole key.
---@field crash fun(ctx: Context)
---@field crash_for fun(ctx: Context, ms: integer)
---@field ever_crashed fun(ctx: Context): boolean

---One process, as a property sees it.
---@class Process
---@field pid Pid
---@field state any Read-only.
---@field vars table<string, any>
---@field roles table<Role, boolean>
---@field is_up boolean
---@field ever_crashed boolean

---All of a protocol's processes at once.
---@class View
---@field now fun(view: View): integer Global time in ms.
---@field pids fun(view: View): Pid[] Every PID of the scenario.
---@field members fun(view: View): Process[] Those that hold a role, crashed or not.
---@field live fun(view: View): Process[] The members that are up.
---@field member fun(view: View, pid: Pid): Process?
---@field neighbours fun(view: View, pid: Pid): Pid[]
---@field weight fun(view: View, a: Pid, b: Pid): number? Of the link, if there is one.
---@field is_cut fun(view: View, a: Pid, b: Pid): boolean In either direction.
---@field successor fun(view: View, pid: Pid): Pid
---@field predecessor fun(view: View, pid: Pid): Pid
---@field marked fun(view: View): [Pid, Pid][] The marked links, each with its lower PID first.
---@field messages fun(view: View, pid: Pid): integer How many it has sent, one for each receiver.
---@field round fun(view: View): integer

-- Components of experiments -----------------------------------------------------------------------

---A node's id. No other node ever gets it.
---@alias Node integer

---@class Component
---@field step? fun(node: Node) A protocol's turn on a node that is up.
---@field receive? fun(node: Node, message: any) A message for a protocol, on a node that is up.
---@field run? fun(): boolean? The job of a control or an initializer. A control ends the experiment with `true`.
---@field initialize? fun(node: Node) Prepares a newcomer.

---The file's component, on which to define what it does.
---@return Component
function component() end

---Keys of the config. One without a default is required.
---@class Config
---@field int fun(self: Config, key: string, default?: integer, about?: string): integer
---@field float fun(self: Config, key: string, default?: number, about?: string): number
---@field text fun(self: Config, key: string, default?: string, about?: string): string
---@field flag fun(self: Config, key: string, about?: string): boolean On whenever the key is there.
---@field has fun(self: Config, key: string): boolean
config = nil

---The component's own keys, and what it keeps on the nodes.
---@class Params: Config
---@field name fun(self: Params): string Such as `control.observer`.
---@field reject fun(self: Params, key: string, reason: string) Refuses the experiment.
---@field own_field fun(self: Params, name: string, first: number|boolean): table<Node, any> Stock components see it too.
---@field own_store fun(self: Params, name: string, first: any): table<Node, any> Any Lua value on each node.
---@field own_links fun(self: Params): OwnLinks
---@field field fun(self: Params, key: string, name: string, about?: string): table<Node, any> Of the protocol in `key`.
---@field store fun(self: Params, key: string, name: string, about?: string): table<Node, any> Likewise.
---@field links fun(self: Params, key: string, about?: string): Links Likewise.
---@field own_view fun(self: Params, capacity: integer, data?: table<string, number|boolean>): NeighbourView
---@field view fun(self: Params, key: string, about?: string): NeighbourView Of the protocol in `key`.
---@field distance fun(self: Params, coordinates: Coordinate|Coordinate[], wrap?: number): Distance Euclid's.
---@field xor_distance fun(self: Params, key: Coordinate): Distance
---@field transport fun(self: Params, key: string, about?: string): Transport The protocol in `key`.
---@field inbox fun(self: Params, key: string, about?: string): Inbox The address of the protocol in `key`.
params = nil

---@class Links
---@field neighbours fun(self: Links, node: Node): Node[] Some may be down or dead.
---@field degree fun(self: Links, node: Node): integer
---@field random_neighbour fun(self: Links, node: Node): Node?
---@field link fun(self: Links, node: Node, peer: Node) Unless it is linked already, or dead.

---@class OwnLinks: Links
---@field unlink fun(self: OwnLinks, node: Node, peer: Node): boolean
---@field clear fun(self: OwnLinks, node: Node)

---A copy of some entries of a view, which never changes.
---@class Entries
---@operator len: integer

---@class Distance

---The list of a node, some entries, or nodes with the first values as their data.
---@alias List Node|Entries|Node[]
---The name of a field of the entries, or a field of the nodes.
---@alias Coordinate string|table<Node, any>
---Lowest first. A store or table holds a number by node.
---@alias Ranking Coordinate|Distance|fun(peer: Node, target: any): number

---Neighbours that carry data, up to a capacity. Positions count from 1.
---@class NeighbourView
---@field neighbours fun(self: NeighbourView, list: List): Node[] Some may be down or dead.
---@field degree fun(self: NeighbourView, list: List): integer
---@field random_neighbour fun(self: NeighbourView, list: List): Node?
---@field peer fun(self: NeighbourView, list: List, position: integer): Node?
---@field position fun(self: NeighbourView, list: List, peer: Node): integer?
---@field get fun(self: NeighbourView, list: List, position: integer, field: string): any
---@field lowest fun(self: NeighbourView, list: List, by: Ranking, target?: any): Node?, integer?
---@field highest fun(self: NeighbourView, list: List, by: Ranking, target?: any): Node?, integer?
---@field entry fun(self: NeighbourView, peer: Node, data?: table): Entries
---@field entries fun(self: NeighbourView, list: List, count?: integer): Entries The first so many.
---@field best fun(self: NeighbourView, list: List, count: integer, by: Ranking, target?: any): Entries
---@field join fun(self: NeighbourView, ...: List): Entries Each peer once.
---@field sample fun(self: NeighbourView, node: Node, count: integer): Entries They move to the front.
---@field link fun(self: NeighbourView, node: Node, peer: Node, data?: table): boolean
---@field unlink fun(self: NeighbourView, node: Node, peer: Node): boolean
---@field set fun(self: NeighbourView, node: Node, position: integer, field: string, value: number|boolean)
---@field age fun(self: NeighbourView, node: Node, field?: string) Adds 1 to `age` in each entry.
---@field shuffle fun(self: NeighbourView, node: Node)
---@field rank fun(self: NeighbourView, node: Node, by: Ranking, target?: any)
---@field truncate fun(self: NeighbourView, node: Node, count: integer)
---@field clear fun(self: NeighbourView, node: Node)
---@field merge fun(self: NeighbourView, node: Node, list: List, by?: Ranking, target?: any) Keeps the best of both.
---@field replace fun(self: NeighbourView, node: Node, count: integer, ...: List) In place of the first `count`.
---@field touch fun(self: NeighbourView, node: Node, peer: Node, k: integer, by: Ranking, target?: any, data?: table): Node?

---@alias Inbox string

---@class Transport
---@field send fun(self: Transport, from: Node, to: Node, message: any, inbox?: Inbox) The message is not copied.
---@field latency fun(self: Transport, from: Node, to: Node): integer A random one draws anew.

---The running experiment.
---@class Sim
---@field size fun(self: Sim): integer
---@field nodes fun(self: Sim): Node[] In the order in which a cycle visits them.
---@field node fun(self: Sim, index: integer): Node? From 1.
---@field index fun(self: Sim, node: Node): integer? From 1.
---@field random_node fun(self: Sim): Node?
---@field is_up fun(self: Sim, node: Node): boolean
---@field is_dead fun(self: Sim, node: Node): boolean
---@field set_up fun(self: Sim, node: Node, up: boolean)
---@field add_node fun(self: Sim): Node Only in a control.
---@field remove_node fun(self: Sim, node: Node) Only in a control.
---@field cycle fun(self: Sim): integer From 0.
---@field time fun(self: Sim): integer Under the cycle engine, the cycle.
---@field end_time fun(self: Sim): integer The first time that is never reached.
---@field schedule fun(self: Sim, delay: integer, node: Node, message: any, inbox?: Inbox)
---@field is_final fun(self: Sim): boolean Whether this is a control's `FINAL` run.
---@field stop fun(self: Sim) Ends the experiment.
---@field coin fun(self: Sim): boolean Java's `nextBoolean()`.
---@field random_int fun(self: Sim): integer Java's `nextInt()`.
---@field random_long fun(self: Sim, below?: integer): integer Java's `nextLong()`, or PeerSim's `nextLong(n)`.
---@field random_float fun(self: Sim): number Java's `nextFloat()`.
---@field random_bytes fun(self: Sim, count: integer): string Java's `nextBytes()`.
---@field gaussian fun(self: Sim): number Java's `nextGaussian()`.
---@field poisson fun(self: Sim, mean: number): integer PeerSim's `nextPoisson(mean)`.
---@field record fun(self: Sim, statistic: string, value: number) A figure for the CSV and the charts.
---@field record_stats fun(self: Sim, numbers: number[]): string Records them, and returns PeerSim's summary.
---@field java_float fun(self: Sim, number: number): string As Java prints it.
sim = nil
