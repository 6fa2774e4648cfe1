// Orders the operations between two calls so that a byte is used while it is still in A. Each one is placed when
// a later one asks for it, and is followed at once by the stores and operations that only waited for it. Those that
// a carry joins stay together. A load with one use becomes a Memory operand.
#include <bitset>
#include <numeric>
#include <span>

#include "backends/mos6502/passes.hpp"

namespace poly8::mos6502 {
namespace {

constexpr size_t kUsualRegion = 96;  // a longer run of operations is cut at the next place without a carry
constexpr size_t kMaxRegion = 192;
constexpr int kNoNode = -1;

using Set = std::bitset<kMaxRegion>;

bool isBarrier(const Op& op) { return op.code >= Code::Push; }

// Values that phis join, which coalescing will try to give one home.
std::vector<Value> findWebs(const Routine& routine) {
    std::vector<Value> webs(routine.values.size());
    std::iota(webs.begin(), webs.end(), 0);
    const auto find = [&](Value value) {
        while (webs[value] != value) value = webs[value] = webs[webs[value]];
        return value;
    };
    for (const Block& block : routine.blocks)
        for (size_t i = 0; i < block.arguments.size(); ++i)
            if (routine.isVariable(block.arguments[i]))
                webs[find(block.arguments[i])] = find(routine.blocks[block.successors[0]].parameters[i]);
    for (Value value = 0; value < webs.size(); ++value) webs[value] = find(value);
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
        std::vector<int> before;  // earlier accesses, then what gives its addresses, its b and its a
        std::vector<int> users;
        std::vector<Value> reads;
        int head = 0;        // of its carry chain
        int next = kNoNode;  // in that chain
        bool lazy = false;   // it waits until its one user is placed, and leaves the carry alone
        bool done = false;
        Set ancestors;  // with itself and all its chain
    };

    const Extent* extentOf(const Op& op) const;
    bool mustPrecede(const Op& first, const Op& second) const;
    void addNode(const Op& op);
    void scheduleRegion(std::span<const Op> ops);
    int ownerOf(int node) const;
    bool isFree(int node) const { return !nodes[node].done && (nodes[node].ancestors & open).none(); }
    bool feedsAnOperand(int load, int node) const;
    bool isReady(int node) const;
    void place(int node, bool readersFirst = true);
    void gather(int node);
    void placeOtherReaders(int node);
    void follow(int node);
    void regroup(int node);
    void emit(int node);
    bool changesInPlace(const Op& store);

    Routine& routine;
    std::vector<uint32_t> uses;
    std::vector<Value> webs;
    std::vector<int> definer;  // by value, within the region
    std::vector<Node> nodes;
    std::vector<Op> output;
    Set open;  // being placed, or held back
};

const Extent* Scheduler::extentOf(const Op& op) const {
    if (op.code != Code::Copy) return nullptr;
    const Value memory = routine.isMemory(op.a) ? op.a : op.result;
    return routine.isMemory(memory) ? &routine.access(memory).extent : nullptr;
}

// The low byte of a copy may be stored before the high byte is loaded, even between devices.
bool Scheduler::mustPrecede(const Op& first, const Op& second) const {
    const Extent& earlier = *extentOf(first);
    const Extent& later = *extentOf(second);
    const bool firstStores = isStore(routine, first);
    const bool secondStores = isStore(routine, second);
    if ((firstStores || secondStores) && mayOverlap(earlier, later)) return true;
    return !earlier.plain() && !later.plain() && (firstStores || !secondStores || earlier.byte <= later.byte);
}

void Scheduler::addNode(const Op& op) {
    const auto self = static_cast<int>(nodes.size());
    Node node{.op = op, .head = self};
    if (extentOf(op) != nullptr)
        for (int other = 0; other < self; ++other)
            if (extentOf(nodes[other].op) != nullptr && mustPrecede(nodes[other].op, op)) node.before.push_back(other);
    forEachUse(routine, op, [&](Value value) {
        if (routine.isVariable(value)) node.reads.insert(node.reads.begin(), value);
    });
    for (const Value value : node.reads) {
        if (definer[value] == kNoNode) continue;
        node.before.push_back(definer[value]);
        nodes[definer[value]].users.push_back(self);
    }
    node.ancestors.set(self);
    for (const int other : node.before) node.ancestors |= nodes[other].ancestors;
    if (const int giver = definer[op.carryIn]; giver != kNoNode && !isBarrier(op)) {
        nodes[giver].next = self;
        node.head = nodes[giver].head;
        node.ancestors |= nodes[giver].ancestors;
        for (int member = node.head; member != self; member = nodes[member].next)
            nodes[member].ancestors = node.ancestors;
    }
    forEachDefinition(routine, op, [&](Value value) { definer[value] = self; });
    nodes.push_back(std::move(node));
}

int Scheduler::ownerOf(int node) const {
    while (nodes[node].lazy) node = nodes[node].users[0];
    return node;
}

// Whether the load comes with one of the node's lazy operands, as in `x[i] = x[i] | bit`.
bool Scheduler::feedsAnOperand(int load, int node) const {
    for (int at = load; nodes[at].lazy; at = nodes[at].users[0])
        if (nodes[at].users[0] == node) return at != load;
    return false;
}

bool Scheduler::isReady(int node) const {
    return std::ranges::all_of(nodes[node].before, [&](int other) {
        if (nodes[other].done || nodes[other].head == nodes[node].head) return true;
        return feedsAnOperand(other, node) || (nodes[other].lazy && nodes[other].users[0] == node && isReady(other));
    });
}

// Places all that the node needs, but for what waits for its chain.
void Scheduler::gather(int node) {
    const int head = nodes[ownerOf(node)].head;
    for (const int other : nodes[node].before) {
        if (nodes[other].done || nodes[other].head == nodes[node].head) continue;
        const int owner = ownerOf(other);
        if (nodes[other].lazy && nodes[other].users[0] == node) {
            gather(other);
        } else if (nodes[other].lazy && nodes[owner].head == head) {
            if (!open[owner]) place(other);
        } else {
            place(isFree(owner) && !isBarrier(nodes[owner].op) ? owner : other);
        }
    }
}

// A value that is to take over the home of another should wait until that one has been read.
void Scheduler::placeOtherReaders(int node) {
    const Op& op = nodes[node].op;
    if (!routine.isVariable(op.result)) return;
    const bool steps = op.code == Code::Add && isLiteral(op.b) && (op.b <= 1 || op.b == 255);
    const auto isReplaced = [&](Value value) {
        return (steps && value == op.a) || (webs[value] == webs[op.result] && definer[value] < node);
    };
    for (int other = 0; other < static_cast<int>(nodes.size()); ++other) {
        if (nodes[other].done || std::ranges::none_of(nodes[other].reads, isReplaced)) continue;
        const Op& reader = nodes[other].op;
        if (steps && reader.code == Code::Add && isLiteral(reader.b) && webs[op.result] == op.result && other > node)
            continue;
        const int owner = ownerOf(other);
        if (isFree(owner) && !isBarrier(nodes[owner].op))
            place(owner);
        else if (isFree(other) && isLoad(routine, reader) && webs[op.result] == webs[op.a])
            place(other);
    }
}

void Scheduler::place(int node, bool readersFirst) {
    if (nodes[node].done) return;
    std::vector<int> chain;
    for (int member = nodes[node].head; member != kNoNode; member = nodes[member].next) chain.push_back(member);
    for (const int member : chain) open.set(member);
    if (readersFirst)
        for (const int member : chain) placeOtherReaders(member);
    for (auto member = chain.rbegin(); member != chain.rend(); ++member) gather(*member);
    for (const int member : chain) {
        emit(member);
        open.reset(member);
        follow(member);
    }
}

void Scheduler::follow(int node) {
    const bool carryWaits = nodes[node].op.carryOut != kNone;
    for (const bool stores : {true, false})
        for (const int user : nodes[node].users) {
            const int owner = ownerOf(user);
            const Op& op = nodes[owner].op;
            if (nodes[user].done || isBarrier(op) || isStore(routine, nodes[user].op) != stores) continue;
            if (!stores && uses[nodes[node].op.result] > 1) continue;
            bool ready = true;
            for (int member = nodes[owner].head; member != kNoNode; member = nodes[member].next)
                ready &= isReady(member);
            if (ready && !clobbersCarry(op) && (carryWaits || (stores && open[owner]))) emit(owner);
            if (ready && !carryWaits && isFree(owner)) place(owner, !isStore(routine, op));
        }
}

// lda x / op / sta x  ->  one operation on x, where the 6502 may have an instruction for it.
bool Scheduler::changesInPlace(const Op& store) {
    if (output.empty() || output.back().result != store.a || !routine.isVariable(store.a) || uses[store.a] != 1)
        return false;
    Op& last = output.back();
    const bool fits = last.code == Code::RotateLeft || last.code == Code::RotateRight ||
                      (last.code == Code::Add && isLiteral(last.b));
    if (!fits || !routine.isMemory(last.a)) return false;
    const Access& access = routine.access(last.a);
    if (access.isIndirect() || access.isExact || !access.samePlace(routine.access(store.result))) return false;
    // A device must see one read and one write, which a skipped or repeated inc would not give it.
    const bool isDevice = !access.extent.plain() && access.extent.object == ir::SymbolId::None;
    const bool isOneStep = last.carryIn == 0 && last.carryOut == kNone && (last.b == 1 || last.b == 255);
    if (isDevice && last.code == Code::Add && !isOneStep) return false;
    last.result = last.a;
    return true;
}

// (a ^ b) ^ c  ->  (c ^ a) ^ b, where c is the byte that was just computed, and a and b need no computing.
void Scheduler::regroup(int node) {
    Op& outer = nodes[node].op;
    if (outer.code < Code::And || outer.code > Code::Xor || output.empty()) return;
    const Value fresh = output.back().result;
    if (!routine.isVariable(fresh) || (outer.a != fresh && outer.b != fresh)) return;
    const int pending = definer[outer.a == fresh ? outer.b : outer.a];
    if (pending == kNoNode || nodes[pending].done || nodes[pending].op.code != outer.code) return;
    Node& inner = nodes[pending];
    if (std::ranges::any_of(inner.before,
                            [&](int other) { return !nodes[other].done && !isLoad(routine, nodes[other].op); }))
        return;
    std::erase(inner.before, definer[inner.op.b]);
    outer.a = inner.op.result;
    outer.b = inner.op.b;
    inner.op.b = std::exchange(inner.op.a, fresh);
}

// Whatever the node still needs is lazy.
void Scheduler::emit(int node) {
    if (nodes[node].done) return;
    regroup(node);
    Op op = nodes[node].op;
    const bool takesMemory = op.code <= Code::SignFill || op.code == Code::BranchCompare || op.code == Code::BranchSign;
    const auto folds = [&](Value operand) {
        const int load = definer[operand];
        return takesMemory && load != kNoNode && nodes[load].lazy && !nodes[load].done &&
               isLoad(routine, nodes[load].op);
    };
    const auto needs = [&](int other) {
        if (nodes[other].head != nodes[node].head && !feedsAnOperand(other, node)) emit(other);
    };
    for (const Value operand : {op.a, op.b})
        if (folds(operand))
            for (const int other : nodes[definer[operand]].before) emit(other);
    for (const int other : nodes[node].before)
        if (!((other == definer[op.a] && folds(op.a)) || (other == definer[op.b] && folds(op.b)))) needs(other);
    for (Value* operand : {&op.a, &op.b}) {
        if (!folds(*operand)) continue;
        Node& load = nodes[definer[*operand]];
        load.done = true;
        *operand = load.op.a;
    }
    nodes[node].done = true;
    if (!isStore(routine, op) || !changesInPlace(op)) output.push_back(op);
}

void Scheduler::scheduleRegion(std::span<const Op> ops) {
    nodes.clear();
    for (const Op& op : ops) addNode(op);
    for (Node& node : nodes)
        node.lazy = node.users.size() == 1 && routine.isVariable(node.op.result) && uses[node.op.result] == 1 &&
                    !clobbersCarry(node.op);
    const auto count = static_cast<int>(nodes.size()) - (isBarrier(ops.back()) ? 1 : 0);
    if (count > 0 && routine.kind(ops[0].carryIn) == Kind::Carry) place(0, false);
    // What sets the flags for the barrier comes last.
    const Op& barrier = ops.back();
    const bool takesCarry = routine.kind(barrier.carryIn) == Kind::Carry;
    int last = !isBarrier(barrier) ? kNoNode : definer[takesCarry ? barrier.carryIn : barrier.a];
    if (last != kNoNode && (nodes[last].lazy || nodes[last].done)) last = kNoNode;
    if (last != kNoNode)
        for (int member = nodes[last].head; member != kNoNode; member = nodes[member].next) open.set(member);
    const auto isRoot = [&](int node) { return nodes[node].users.empty() && nodes[node].next == kNoNode; };
    for (int node = 0; node < count; ++node)
        if (isRoot(node) && isFree(node)) place(node);
    for (int node = 0; node < count && takesCarry; ++node)
        if (clobbersCarry(nodes[node].op) && isFree(node)) place(node);
    open.reset();
    if (takesCarry && last != kNoNode) place(last);
    for (int node = 0; node < count; ++node)
        if (isRoot(node)) place(node);
    if (isBarrier(barrier)) place(count, false);
    for (const Op& op : ops) forEachDefinition(routine, op, [&](Value value) { definer[value] = kNoNode; });
}

void Scheduler::run(Block& block) {
    output.clear();
    const std::span<const Op> ops(block.ops);
    bool carryWaits = false;
    for (size_t first = 0, at = 0; at < ops.size(); ++at) {
        if (clobbersCarry(ops[at])) carryWaits = ops[at].carryOut != kNone;
        const size_t size = at + 1 - first;
        if (!isBarrier(ops[at]) && (size < kUsualRegion || carryWaits) && size < kMaxRegion) continue;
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
