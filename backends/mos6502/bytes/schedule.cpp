// Orders the operations of each block for an accumulator machine: a byte should be used while it is still in A, so that
// it never needs a store and a load. The routine is in SSA form, as it was split from the IR: all bytes of one IR
// instruction come before the next instruction, which is the worst order for that.
//
//     l = copy [p]                                 s, c = add [p], [q], clc        lda p / clc / adc q
//     h = copy [p+1]                               [r] = copy s                    sta r
//     ... two loads of q ...               ->      t = add [p+1], [q+1], c         lda p+1 / adc q+1
//     s, c = add l, ql, clc                        [r+1] = copy t                  sta r+1
//     t = add h, qh, c
//     ... two stores to r ...
//
// A block is cut into *regions* at its barriers (calls, the stack, the terminator). Each region is a dependence graph,
// which is scheduled on demand, depth first. To *place* an operation is to place first whatever it needs, then to emit
// it, and then to emit at once the stores and operations that were only waiting for it.
//
// Two things are placed as a unit:
//
// - A *chain* is a run of operations that carries join. Nothing that clobbers the carry may come between its members,
//   so the inputs of all of them are placed before the first.
// - A *deferred* operation has one use, and leaves the carry alone. It is emitted right before that use, even inside a
//   chain, and a deferred load becomes a Memory operand. Deferred operations form expression trees, and the *owner* of
//   one is the root of its tree: the first user on the way up that is not deferred.
//
// Every order that respects the graph is correct, provided that nothing clobbers a carry on its way to its use. The
// rest is heuristics. Two facts about the input are relied on:
//
// - The members of a chain stand next to each other, as ByteBuilder makes them, and a chain has only a few. Only a
//   barrier may stand further from the operation that gives it a carry, and nothing between those two clobbers it.
// - Only a Copy names memory, so each access is a node of its own.
//
// Terms. A Variable is a virtual register of one byte, and its *home* is the byte of memory that holds it while no
// register does. An operation has the operands `a` and `b`, and the selector prefers `a` in the accumulator. The Values
// 0 to 255 are those literals, so `op.b == 0` asks for a constant, and a `carryIn` of 0 is a clc. An absent operand is
// kNone, which has an entry in every table by Value. Blocks have parameters in place of phis, and a Jump passes the
// block's `arguments` to them. An access is *plain* if it reaches only RAM that no device or interrupt handler shares,
// and else *volatile*.
#include <bitset>
#include <span>

#include "backends/mos6502/bytes/passes.hpp"
#include "backends/mos6502/bytes/union_find.hpp"

namespace poly8::mos6502 {
namespace {

// In operations. The work in a region is quadratic, so a longer run is cut at the next place where no carry waits. Such
// a cut only loses the chances to reorder across it. A cut while a carry waits would not be safe, but kMaxRegion, the
// size of a NodeSet, is never reached: the longest wait is the 48 operations that branch_on_flags.cpp allows.
constexpr size_t kUsualRegion = 96;
constexpr size_t kMaxRegion = 192;

// A node is an operation of the region, numbered in the old order. kNoNode is less than every node.
using NodeId = int;
constexpr NodeId kNoNode = -1;
using NodeSet = std::bitset<kMaxRegion>;

// Whether placing an operation first places the other readers of the value that it replaces.
enum class OldReaders : bool { Leave, PlaceFirst };

bool isBarrier(const Op& op) { return has(op.code, Barrier); }

// Whether two stores write bytes of one value. That is one Store of the IR, but two for an element of a split array,
// which keeps its low bytes and its high bytes in two separate lanes of one symbol.
bool storeOneValue(const AliasInfo& lower, const AliasInfo& higher) {
    const bool areBothLanes = (lower.flags & ir::LowLane) != 0 && (higher.flags & ir::HighLane) != 0;
    const bool indexOneArray =
        lower.origin == higher.origin && lower.base == higher.base && lower.index == higher.index;
    return lower.source == higher.source || (areBothLanes && indexOneArray);
}

// By Value: the representative of its *web*, which is the values that block parameters join. Coalescing will try to
// give a web one home. The representative is always a parameter, so an operation's result is its own representative
// just when it is passed to none.
std::vector<Value> findWebs(const Routine& routine) {
    UnionFind sets(routine.values.size());
    for (const Block& block : routine.blocks) {
        for (size_t i = 0; i < block.arguments.size(); ++i) {
            if (!routine.isVariable(block.arguments[i])) continue;
            const Value parameter = sets.find(routine.blocks[block.successors[0]].parameters[i]);
            sets.mergeInto(sets.find(block.arguments[i]), parameter);
        }
    }

    std::vector<Value> webs(routine.values.size());
    for (Value value = 0; value < webs.size(); ++value) webs[value] = sets.find(value);
    return webs;
}

class Scheduler {
public:
    explicit Scheduler(Routine& source)
        : routine(source), uses(countUses(source)), webs(findWebs(source)), definer(source.values.size(), kNoNode) {}

    void run(Block& block);

private:
    struct Node {
        Op op;
        // What must come before it, in the order in which to place that: the accesses that it may conflict with, and
        // then what defines its operands, with `a` last so that `a` is the byte that is left in A.
        std::vector<NodeId> needs;
        std::vector<NodeId> users;  // of its result; a carry does not count
        std::vector<Value> reads;   // Variables
        // For a volatile load of a byte other than the lowest: the stores of a value that is computed from it.
        std::vector<AliasInfo> fedStores;
        NodeId chainHead = 0;  // itself, if it takes no carry
        NodeId nextInChain = kNoNode;
        bool isDeferred = false;
        bool isDone = false;
        NodeSet ancestors;  // all that it or its chain needs, however indirectly, with itself and its chain
    };

    // The graph.
    const AliasInfo* aliasInfoOf(const Op& op) const;
    std::vector<AliasInfo> findFedStores(const Op& load, std::span<const Op> following) const;
    bool mustPrecede(const Node& first, const Op& second) const;
    void addNode(const Op& op, std::span<const Op> following);
    void buildGraph(std::span<const Op> ops);

    // Questions.
    NodeId ownerOf(NodeId node) const;
    bool sameChain(NodeId first, NodeId second) const { return nodes[first].chainHead == nodes[second].chainHead; }
    bool isDeferredOperand(NodeId operand, NodeId user) const {
        return nodes[operand].isDeferred && nodes[operand].users[0] == user;
    }
    bool comesWithAnOperand(NodeId load, NodeId node) const;
    // Whether it can be placed now: it is still to do, and needs nothing that is blocked.
    bool canPlace(NodeId node) const { return !nodes[node].isDone && (nodes[node].ancestors & blocked).none(); }
    bool isReady(NodeId node) const;
    bool isChainReady(NodeId node) const;

    // Placing.
    void scheduleRegion(std::span<const Op> ops);
    NodeId findFlagSetter(const Op& last) const;
    void place(NodeId node, OldReaders oldReaders = OldReaders::PlaceFirst);
    void placeReadersOfOldValue(NodeId node);
    void placeInputs(NodeId node);
    void placeWaitingUsers(NodeId node);
    void placeIfReady(NodeId user, bool carryWaits);

    // Emitting.
    void emit(NodeId node);
    void reassociate(NodeId node);
    bool mergeIntoReadModifyWrite(const Op& store);

    Routine& routine;
    std::vector<uint32_t> uses;   // by Value, in the whole routine
    std::vector<Value> webs;      // by Value
    std::vector<NodeId> definer;  // by Value; kNoNode for those from outside the region
    std::vector<Node> nodes;
    // The nodes whose placing has begun and is not finished, and those that are held back for the barrier. Placing
    // anything that needs one of them would go round in a circle, or release it too soon.
    NodeSet blocked;
    std::vector<Op> output;
};

// Null unless it is a load or a store. Before scheduling no other operation names memory.
const AliasInfo* Scheduler::aliasInfoOf(const Op& op) const {
    if (op.code != Code::Copy) return nullptr;
    const Value memory = routine.isMemory(op.a) ? op.a : op.result;
    return routine.isMemory(memory) ? &routine.access(memory).alias : nullptr;
}

// Follows the loaded byte forwards through the rest of the region, to the stores that it reaches as data.
std::vector<AliasInfo> Scheduler::findFedStores(const Op& load, std::span<const Op> following) const {
    if (!routine.isVariable(load.result)) return {};
    std::vector<Value> derived{load.result};
    const auto isDerived = [&](Value value) { return std::ranges::find(derived, value) != derived.end(); };

    std::vector<AliasInfo> stores;
    for (const Op& op : following) {
        if (isStore(routine, op) && isDerived(op.a)) stores.push_back(*aliasInfoOf(op));

        bool readsDerived = false;
        forEachUse(routine, op, [&](Value value) { readsDerived = readsDerived || isDerived(value); });
        if (readsDerived) forEachDefinition(routine, op, [&](Value value) { derived.push_back(value); });
    }
    return stores;
}

// For two accesses, in their old order.
bool Scheduler::mustPrecede(const Node& first, const Op& second) const {
    const AliasInfo& earlier = *aliasInfoOf(first.op);
    const AliasInfo& later = *aliasInfoOf(second);
    const bool firstStores = isStore(routine, first.op);
    const bool secondStores = isStore(routine, second);
    if ((firstStores || secondStores) && mayOverlap(earlier, later)) return true;
    if (earlier.isPlain() || later.isPlain()) return false;

    // Volatile accesses keep their order, with one exception: `wide = timer + 1` may be done a byte at a time, so the
    // low byte of `wide` may be stored before the high byte of `timer` is loaded. AliasInfo::byte is the byte's
    // position in the IR's load or store. That holds only within one assignment, which shows in the loaded byte going
    // into the stored value. In `t = timer / control = 1`, all of the timer is read first.
    const bool isOneAssignment =
        std::ranges::any_of(first.fedStores, [&](const AliasInfo& fed) { return storeOneValue(later, fed); });
    const bool goesByteByByte = isOneAssignment && secondStores && earlier.byte > later.byte;
    return !goesByteByByte;
}

// `following` is the rest of the region.
void Scheduler::addNode(const Op& op, std::span<const Op> following) {
    const auto self = static_cast<NodeId>(nodes.size());
    Node node{.op = op, .chainHead = self};
    if (const AliasInfo* alias = aliasInfoOf(op)) {
        for (NodeId other = 0; other < self; ++other)
            if (aliasInfoOf(nodes[other].op) != nullptr && mustPrecede(nodes[other], op)) node.needs.push_back(other);
        if (isLoad(routine, op) && !alias->isPlain() && alias->byte > 0) node.fedStores = findFedStores(op, following);
    }

    // Reversed, because `a` is visited first and must be placed last.
    forEachUse(routine, op, [&](Value value) {
        if (routine.isVariable(value)) node.reads.insert(node.reads.begin(), value);
    });
    for (const Value value : node.reads) {
        if (definer[value] == kNoNode) continue;
        node.needs.push_back(definer[value]);
        nodes[definer[value]].users.push_back(self);
    }

    node.ancestors.set(self);
    for (const NodeId other : node.needs) node.ancestors |= nodes[other].ancestors;

    // A chain is placed whole, so its members share their ancestors. No other node has copied a member's set before it
    // is complete, since none stands between two members. A barrier joins no chain: see scheduleRegion().
    if (const NodeId giver = definer[op.carryIn]; giver != kNoNode && !isBarrier(op)) {
        nodes[giver].nextInChain = self;
        node.chainHead = nodes[giver].chainHead;
        node.ancestors |= nodes[giver].ancestors;
        for (NodeId member = node.chainHead; member != self; member = nodes[member].nextInChain)
            nodes[member].ancestors = node.ancestors;
    }

    forEachDefinition(routine, op, [&](Value value) { definer[value] = self; });
    nodes.push_back(std::move(node));
}

void Scheduler::buildGraph(std::span<const Op> ops) {
    nodes.clear();
    for (size_t at = 0; at < ops.size(); ++at) addNode(ops[at], ops.subspan(at + 1));

    // `users` counts the uses in this region, and `uses` those in the whole routine. A value that is needed later too
    // must be computed into a register, and cannot be folded away.
    for (Node& node : nodes) {
        const bool hasOneUseHere =
            node.users.size() == 1 && routine.isVariable(node.op.result) && uses[node.op.result] == 1;
        node.isDeferred = hasOneUseHere && !clobbersCarry(node.op);
    }
}

NodeId Scheduler::ownerOf(NodeId node) const {
    while (nodes[node].isDeferred) node = nodes[node].users[0];
    return node;
}

// Whether the load lies further down in the tree of one of the node's deferred operands. In `x[i] = x[i] | bit` the
// store needs the load, because they conflict. But the load will come anyway, as an operand of the Or, and emitting it
// for the store's sake would keep it from being folded.
bool Scheduler::comesWithAnOperand(NodeId load, NodeId node) const {
    for (NodeId at = load; nodes[at].isDeferred; at = nodes[at].users[0])
        if (nodes[at].users[0] == node) return at != load;
    return false;
}

// Whether nothing is missing for the node but its own chain and its own deferred operands.
bool Scheduler::isReady(NodeId node) const {
    return std::ranges::all_of(nodes[node].needs, [&](NodeId other) {
        if (nodes[other].isDone || sameChain(other, node) || comesWithAnOperand(other, node)) return true;
        return isDeferredOperand(other, node) && isReady(other);
    });
}

bool Scheduler::isChainReady(NodeId node) const {
    for (NodeId member = nodes[node].chainHead; member != kNoNode; member = nodes[member].nextInChain)
        if (!isReady(member)) return false;
    return true;
}

// Places whatever the node needs, other than its own chain and its deferred operands, so that isReady() holds.
void Scheduler::placeInputs(NodeId node) {
    const NodeId ownChain = nodes[ownerOf(node)].chainHead;
    for (const NodeId other : nodes[node].needs) {
        if (nodes[other].isDone || sameChain(other, node)) continue;

        const NodeId owner = ownerOf(other);
        if (isDeferredOperand(other, node)) {
            // It waits for emit(), but its own inputs do not.
            placeInputs(other);
        } else if (nodes[other].isDeferred && nodes[owner].chainHead == ownChain) {
            // A conflicting load that is an operand elsewhere in the same tree or chain. If that chain is being placed,
            // emit() gets to the load. If it is not, `node` is a deferred operation that was asked for alone, ahead of
            // its tree. Placing the tree would lead back to `node`, so the load goes alone too.
            if (!blocked[owner]) place(other);
        } else {
            // Part of another tree. Placing that whole tree keeps the part foldable, and out of a register. The part
            // goes alone if its tree needs something that is blocked, or ends in the barrier, which must come last.
            const bool takesWholeTree = canPlace(owner) && !isBarrier(nodes[owner].op);
            place(takesWholeTree ? owner : other);
        }
    }
}

// A result should replace another value in its register or home where it is a step of that value, as in `i + 1`, or is
// in the same web. Coalescing can merge the two only if the old one is dead by then. So its other readers go first:
//
//     j = i + 1 / [t,i] = x  ->  [t,i] = x / j = i + 1         sta t,x / inx
void Scheduler::placeReadersOfOldValue(NodeId node) {
    const Op& op = nodes[node].op;
    if (!routine.isVariable(op.result)) return;

    // An addend of 0 is the high byte of a word's step, which only takes the carry. Within the web, only an older value
    // is replaced: one that an earlier node defines, or one from before the region, whose definer is kNoNode.
    const bool isStep = op.code == Code::Add && (op.b == 0 || isPlusOrMinusOne(op.b));
    const auto isReplaced = [&](Value value) {
        return (isStep && value == op.a) || (webs[value] == webs[op.result] && definer[value] < node);
    };
    const bool isPassedToParameter = webs[op.result] != op.result;

    for (NodeId other = 0; other < static_cast<NodeId>(nodes.size()); ++other) {
        if (nodes[other].isDone || std::ranges::none_of(nodes[other].reads, isReplaced)) continue;

        // Of i + 1 and i + 2, neither has the better claim to replace i, so they keep their order. But the one that is
        // passed to a parameter, as round a loop, is the new i, and goes last.
        const Op& reader = nodes[other].op;
        const bool isLaterStep = other > node && reader.code == Code::Add && isLiteral(reader.b);
        if (isStep && isLaterStep && !isPassedToParameter) continue;

        // The reader's whole tree goes first if it can. A load whose tree cannot be placed yet goes alone, and so is
        // not folded. That is worth it only for a variable that is updated from itself, which would else need a copy in
        // each round of its loop. An example is the i of `x = t[i] / i = i + 1`.
        const NodeId owner = ownerOf(other);
        if (canPlace(owner) && !isBarrier(nodes[owner].op))
            place(owner);
        else if (canPlace(other) && isLoad(routine, reader) && webs[op.result] == webs[op.a])
            place(other);
    }
}

// Places the node's whole chain.
void Scheduler::place(NodeId node, OldReaders oldReaders) {
    if (nodes[node].isDone) return;

    std::vector<NodeId> chain;
    for (NodeId member = nodes[node].chainHead; member != kNoNode; member = nodes[member].nextInChain)
        chain.push_back(member);
    for (const NodeId member : chain) blocked.set(member);

    if (oldReaders == OldReaders::PlaceFirst)
        for (const NodeId member : chain) placeReadersOfOldValue(member);

    // Backwards, so that the input of the first member is computed last, and is still in A.
    for (auto member = chain.rbegin(); member != chain.rend(); ++member) placeInputs(*member);

    for (const NodeId member : chain) {
        emit(member);
        blocked.reset(member);
        placeWaitingUsers(member);
    }
}

// The user reads the byte that has just been computed. If that is all that its tree was waiting for, it follows at
// once.
void Scheduler::placeIfReady(NodeId user, bool carryWaits) {
    const NodeId owner = ownerOf(user);
    const Op& op = nodes[owner].op;
    if (isBarrier(op) || !isChainReady(owner)) return;

    // place() cannot be used in two cases. In the middle of a chain it might bring in something that clobbers the
    // carry. And a store that is blocked is being placed already: it is what asked for this byte. Then the tree is
    // emitted directly, which is safe if its root leaves the carry alone, since deferred operations all do.
    const bool isAskingStore = isStore(routine, nodes[user].op) && blocked[owner];
    if (!clobbersCarry(op) && (carryWaits || isAskingStore)) emit(owner);

    if (!carryWaits && canPlace(owner)) place(owner);
}

// The node's result is in A now. Its stores come first, since they leave it there. Any other user overwrites A, and so
// follows only if it is the result's only use.
void Scheduler::placeWaitingUsers(NodeId node) {
    const bool carryWaits = nodes[node].op.carryOut != kNone;
    for (const NodeId user : nodes[node].users)
        if (!nodes[user].isDone && isStore(routine, nodes[user].op)) placeIfReady(user, carryWaits);

    if (uses[nodes[node].op.result] > 1) return;
    for (const NodeId user : nodes[node].users)
        if (!nodes[user].isDone && !isStore(routine, nodes[user].op)) placeIfReady(user, carryWaits);
}

// v = op [x] / [x] = v  ->  [x] = op [x], which the selector can make an inc, a dec or a shift of memory. The operation
// must be the last that was emitted, so that nothing comes between its read and the write. The store must be the only
// use of v, which no register gets any more. False if the store is still needed.
bool Scheduler::mergeIntoReadModifyWrite(const Op& store) {
    if (output.empty() || output.back().result != store.a) return false;
    if (!routine.isVariable(store.a) || uses[store.a] != 1) return false;

    Op& last = output.back();

    // Only the shifts, inc and dec work on memory. For a larger literal the selector loads, adds and stores instead.
    const bool hasMemoryForm = isRotation(last) || (last.code == Code::Add && isLiteral(last.b));
    if (!hasMemoryForm || !routine.isMemory(last.a)) return false;

    // There is no inc (zp),y. And an *exact* access is one to a device that minds being read: it must be a single bus
    // cycle, whereas inc and the shifts make three. See stray_reads.hpp.
    const Access& access = routine.access(last.a);
    if (access.isIndirect() || access.isExact || !access.samePlace(routine.access(store.result))) return false;

    // Any other device may be changed by one read-modify-write instruction, as in `inc $d020`, extra bus cycle
    // included. But adding 2 would be two incs, which show it the value in between, and adding a carry an inc that may
    // be skipped. A volatile access to a variable (`object`) is only shared with an interrupt handler, and is allowed
    // both.
    const bool mayBeDevice = !access.alias.isPlain() && access.alias.object == ir::SymbolId::None;
    const bool isOneInstruction = last.carryIn == 0 && last.carryOut == kNone && isPlusOrMinusOne(last.b);
    if (mayBeDevice && last.code == Code::Add && !isOneInstruction) return false;

    last.result = last.a;
    return true;
}

// (p ^ q) ^ c  ->  (c ^ p) ^ q, where c is the byte that was just computed, and p and q are at hand or in memory. Then
// c stays in A, and is not stored while p ^ q is computed. Likewise for And and Or.
void Scheduler::reassociate(NodeId node) {
    Op& outer = nodes[node].op;
    if (!has(outer.code, Bitwise) || output.empty()) return;
    const Value inA = output.back().result;
    if (!routine.isVariable(inA) || (outer.a != inA && outer.b != inA)) return;

    // An operand that is not done yet is deferred, so nothing else sees its result change.
    const NodeId pending = definer[outer.a == inA ? outer.b : outer.a];
    if (pending == kNoNode || nodes[pending].isDone || nodes[pending].op.code != outer.code) return;
    Node& inner = nodes[pending];

    // If p or q had to be computed first, that would push c out of A all the same.
    const auto needsComputing = [&](NodeId other) { return !nodes[other].isDone && !isLoad(routine, nodes[other].op); };
    if (std::ranges::any_of(inner.needs, needsComputing)) return;

    // q moves to the outer operation, and its load must not be emitted for the inner one. It need not join the outer
    // one's `needs`: it is either done or deferred, and emit() finds a deferred load through the operand, and folds it.
    std::erase(inner.needs, definer[inner.op.b]);
    outer.a = inner.op.result;
    outer.b = inner.op.b;
    inner.op.b = inner.op.a;
    inner.op.a = inA;
}

// Appends the node to the output, after its deferred operands. Nothing else that it needs may be missing.
void Scheduler::emit(NodeId node) {
    if (nodes[node].isDone) return;
    reassociate(node);
    Op op = nodes[node].op;

    // Asked anew each time, since emitting one input may force out a load that could have been folded.
    const auto canFold = [&](Value operand) {
        const NodeId load = definer[operand];
        return has(op.code, FoldsLoads) && load != kNoNode && nodes[load].isDeferred && !nodes[load].isDone &&
               isLoad(routine, nodes[load].op);
    };

    // First what the folded loads need, such as their indexes, and then the operands, which end up in A.
    for (const Value operand : {op.a, op.b})
        if (canFold(operand))
            for (const NodeId other : nodes[definer[operand]].needs) emit(other);
    for (const NodeId other : nodes[node].needs) {
        const bool isFolded = (other == definer[op.a] && canFold(op.a)) || (other == definer[op.b] && canFold(op.b));
        if (!isFolded && !sameChain(other, node) && !comesWithAnOperand(other, node)) emit(other);
    }

    // v = copy [x] / op v  ->  op [x]
    for (Value* operand : {&op.a, &op.b}) {
        if (!canFold(*operand)) continue;
        Node& load = nodes[definer[*operand]];
        load.isDone = true;
        *operand = load.op.a;
    }

    nodes[node].isDone = true;
    if (isStore(routine, op) && mergeIntoReadModifyWrite(op)) return;
    output.push_back(op);
}

// The node that gives the region's barrier its carry, or else its first operand. kNoNode if there is none to hold back:
// a deferred one comes right before the barrier anyway.
NodeId Scheduler::findFlagSetter(const Op& last) const {
    if (!isBarrier(last)) return kNoNode;
    const NodeId setter = definer[routine.isCarry(last.carryIn) ? last.carryIn : last.a];
    return setter == kNoNode || nodes[setter].isDeferred || nodes[setter].isDone ? kNoNode : setter;
}

void Scheduler::scheduleRegion(std::span<const Op> ops) {
    buildGraph(ops);
    const Op& last = ops.back();
    const NodeId bodySize = static_cast<NodeId>(nodes.size()) - (isBarrier(last) ? 1 : 0);
    const bool lastTakesCarry = routine.isCarry(last.carryIn);

    // What sets the flags for the barrier is held back, so that a branch needs no test of its own: dex / bne.
    const NodeId flagSetter = findFlagSetter(last);
    if (flagSetter != kNoNode)
        for (NodeId member = nodes[flagSetter].chainHead; member != kNoNode; member = nodes[member].nextInChain)
            blocked.set(member);

    // A carry from before the region is a call's result, and the operation that takes it follows the call at once. It
    // must stay first, even before the readers of an old value, any of which might clobber the carry. Its
    // waiting users follow it at once, so the flag setter must be blocked by now.
    if (bodySize > 0 && routine.isCarry(ops[0].carryIn)) place(0, OldReaders::Leave);

    // The sinks are what nothing in the region asks for: stores, and values for later. They go in their old order.
    const auto isSink = [&](NodeId node) { return nodes[node].users.empty() && nodes[node].nextInChain == kNoNode; };
    for (NodeId node = 0; node < bodySize; ++node)
        if (isSink(node) && canPlace(node)) place(node);

    // Holding back the setter of N and Z only saves a test. A carry cannot be made again, so all that would clobber it
    // must come before its giver.
    if (lastTakesCarry)
        for (NodeId node = 0; node < bodySize; ++node)
            if (clobbersCarry(nodes[node].op) && canPlace(node)) place(node);

    // Only the held-back chain is still blocked. A carry's giver goes now, and what remains leaves the carry alone. A
    // setter of N and Z goes when something asks for it, at the latest the barrier.
    blocked.reset();
    if (lastTakesCarry && flagSetter != kNoNode) place(flagSetter);

    for (NodeId node = 0; node < bodySize; ++node)
        if (isSink(node)) place(node);
    if (isBarrier(last)) place(bodySize);

    // To the next region these values come from outside.
    for (const Op& op : ops) forEachDefinition(routine, op, [&](Value value) { definer[value] = kNoNode; });
}

// The terminator is a barrier, so it ends the last region.
void Scheduler::run(Block& block) {
    output.clear();
    const std::span<const Op> ops(block.ops);
    bool carryWaits = false;
    for (size_t first = 0, at = 0; at < ops.size(); ++at) {
        if (clobbersCarry(ops[at])) carryWaits = ops[at].carryOut != kNone;

        const size_t size = at + 1 - first;
        const bool endsRegion = isBarrier(ops[at]) || size >= (carryWaits ? kMaxRegion : kUsualRegion);
        if (!endsRegion) continue;
        scheduleRegion(ops.subspan(first, size));
        first = at + 1;
    }
    block.ops = output;
}

}  // namespace

void schedule(Routine& routine) {
    Scheduler scheduler(routine);
    for (Block& block : routine.blocks) scheduler.run(block);
}

}  // namespace poly8::mos6502
