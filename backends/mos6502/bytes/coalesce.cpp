// Aggressive coalescing, out of SSA form. An *affinity* is a pair of Variables that would gain by being one. The
// affinities are tried in order, and a pair is merged unless its live ranges interfere. There are three kinds:
//
// - The two sides of a copy. The copy then goes.
// - A Variable and the memory that it is loaded from or stored to, or a cell in which a call passes it. That memory
//   becomes the Variable's home, and no frame cell is needed. On this CPU memory is nearly as good as a register:
//
//       v = copy [count] / w = add v, #1 / [count] = copy w  ->  v = athome / v = add v, #1 / flush v      inc count
//
// - The operand and the result of a step or a shift, which the 6502 can do in place.
//
// The second kind needs care. The selector may store a Variable to its home at any time from its definition on, and may
// read it there at any time until its last use. So throughout its live range nothing else may write that memory, and
// nothing may read the old contents that such an early store would destroy.
//
// Those two conditions are proved, from the accesses' alias information and the effects of callees. The one assumption
// is the IR's: an access that names a variable stays inside it. Memory that a device or an interrupt handler shares is
// not *plain*, and is never a home.
//
// Terms. A Variable is a virtual register of one byte, and its *home* is the byte of memory that holds it while no
// register does. A frame *cell* is a static byte for temporaries, which routines share: see frames.hpp. A Memory value
// stands for one load or store. The Values 0 to 255 are those literals, and kNone, an absent operand, has an entry in
// every table by Value. A pointer is two Variables, its *halves*, which need neighbouring homes in zero page. A
// *helper* is a multiplication or division routine. It touches only cells, and a call of it has no IR `source`.
//
// An access's AliasInfo has its address as the IR saw it: the symbol `origin` + `base` + `index` + `offset`. For a
// symbol that is declared at an address, `origin` is None and `offset` is that address. `object` is the variable that
// the access stays inside, or None. `source` is the IR's load or store. In the example, `athome` says that v is at its
// home already, and `flush` stores v there unless it is.
#include <map>

#include "backends/mos6502/bytes/passes.hpp"
#include "backends/mos6502/bytes/union_find.hpp"
#include "backends/mos6502/context.hpp"
#include "backends/mos6502/forms/live_ranges.hpp"

namespace poly8::mos6502 {
namespace {

// The operations that one check of a home may look at. Beyond them the memory is taken to be in use.
constexpr int kMaxSteps = 400;

// In bytes: a float on this CPU. A larger variable is unlikely to get into zero page, so each access to it costs a byte
// and a cycle more than one to a frame cell.
constexpr uint32_t kLargestScalar = 5;

// A Variable moves into such slow memory only if it is used at most this many times as often as the load or store that
// this saves, which takes about four cycles.
constexpr float kMaxUsesInSlowMemory = 4;

// An interrupt handler's *guard* is a pair of calls, which save and restore the storage that it shares with the code
// that it interrupts. Outside them, a callee's parameters and the saved variables belong to that code. So no Variable
// may live in them across either call.
bool isGuardCall(const ir::Module& module, const ir::Function& function, ir::ValueId call) {
    if (!function.is(ir::InInterrupt) || call == ir::ValueId::None || function[call].op != ir::Op::Call) return false;
    const ir::FunctionId callee = module[function[call].symbol].function;
    return std::ranges::any_of(module.guards, [&](const ir::Guard& guard) {
        return std::ranges::count(guard.savers, callee) + std::ranges::count(guard.restorers, callee) != 0;
    });
}

// Names a byte of the program's memory. Unlike Access::address, it is the same for all symbols that are declared at one
// fixed address, for which AliasInfo has the bare number.
Address placeOf(const AliasInfo& alias) { return {alias.origin, alias.offset}; }

class Coalescer {
public:
    Coalescer(const Context& shared, ir::FunctionId id, Routine& source);

    void run();

private:
    struct Site {
        BlockId block;
        uint32_t position;
    };

    // The Variables that have been merged into one.
    struct Group {
        LiveRange range;
        std::vector<uint32_t> definitions;  // the numbers of operations
        float useFrequency = 0;
        Value memory = kNone;  // if its home is a variable of the program: a Memory value that names that
        bool isParameter = false;
        bool isPassed = false;  // a parameter or a result, whose home the callers use
    };

    // Earlier kinds are tried first, since a merge can rule out later ones. Copies between Variables lead: all that
    // they join then move into memory together, or not at all, and no copy is left between one that moved and one that
    // did not.
    enum class Priority : uint8_t { Copy, Home, InPlace };
    struct Affinity {
        Priority priority;
        float frequency;
        Value first;
        Value second;
    };

    Value find(Value value) { return merged.find(value); }
    Op& opAt(uint32_t number) { return routine.blocks[sites[number].block].ops[sites[number].position]; }
    const AliasInfo& aliasInfoOf(Value memory) const { return routine.access(memory).alias; }

    // Collecting affinities.
    bool namesExactly(Value operand, const AliasInfo& byte) const;
    bool canBeHome(Value operand) const;
    Value variableLivingAt(Value memory);
    void addAffinities(const Op& op, float frequency);
    void survey(uint32_t number);

    // Checking a home.
    bool mayObserve(const Op& op, const AliasInfo& byte) const;
    bool isDeadFrom(Site start, const AliasInfo& byte, int& steps);
    bool overwritesHome(uint32_t number, Value value, Value home);
    bool canMoveInto(Value value, Value home);
    Value otherHalfOfHome(Value home, bool isHighHalf);

    // Merging.
    bool canMerge(Value value, Value into);
    bool isSlowHome(Value home) const;
    void merge(Value value, Value into);
    void tryToMerge(const Affinity& affinity);
    void rewrite(Op& op);

    const Context& context;
    const ir::Function& function;
    Routine& routine;
    FlowGraph flow;
    std::vector<Site> sites;        // by the number of an operation, as in live_ranges.hpp
    std::vector<uint32_t> writers;  // the numbers of the calls and stores
    std::vector<Affinity> affinities;
    UnionFind merged;
    std::vector<Group> groups;              // by Value, for the representatives
    std::map<Address, Value> programHomes;  // by placeOf(): the Variable that stands for a byte of the program's memory
    std::map<Address, Value> cellHomes;     // the Variables that leaveSsa() made for the cells that calls use
    std::map<Value, Value> halvesByConstant;  // the half of a pointer that was first set to each constant
};

Coalescer::Coalescer(const Context& shared, ir::FunctionId id, Routine& source)
    : context(shared),
      function(shared.module[id]),
      routine(source),
      flow(source),
      merged(source.values.size()),
      groups(source.values.size()) {
    std::vector<LiveRange> ranges = findLiveRanges(routine, flow, Liveness(routine, flow));
    for (Value value = kFirstNonLiteral; value < routine.values.size(); ++value) {
        groups[value].range = std::move(ranges[value]);
        if (routine.values[value].hasHome) cellHomes[routine.values[value].address] = value;
    }

    // A parameter that is never live is not passed at all, so callers need not compute it.
    for (Value& parameter : routine.parameters) {
        if (groups[parameter].range.empty()) {
            parameter = kNone;
            continue;
        }
        groups[parameter].isParameter = true;
        groups[parameter].isPassed = true;
    }
    for (const Value result : routine.results) groups[result].isPassed = true;

    for (const BlockId block : flow.order)
        for (uint32_t position = 0; position < routine.blocks[block].ops.size(); ++position)
            sites.push_back({block, position});
}

// Whether the operand is surely that byte of memory. AliasInfo has the IR's form of the address, and the Access the
// CPU's. Both must be constant, since a table lookup that the generator made up has an index only in the second.
bool Coalescer::namesExactly(Value operand, const AliasInfo& byte) const {
    if (!routine.isMemory(operand)) return false;
    const AliasInfo& own = aliasInfoOf(operand);
    const bool isConstant =
        own.base == ir::ValueId::None && own.index == ir::ValueId::None && routine.access(operand).isAbsolute();
    return isConstant && placeOf(own) == placeOf(byte);
}

// A home is ordinary RAM at a constant address. The IR's instruction, `source`, is needed for asking what calls do to
// it. At -O0 every variable is loaded and stored just where the program says.
bool Coalescer::canBeHome(Value operand) const {
    if (!context.optimizes || !routine.isMemory(operand)) return false;
    const AliasInfo& alias = aliasInfoOf(operand);
    return alias.isPlain() && alias.source != ir::ValueId::None && namesExactly(operand, alias);
}

// A Variable that stands for the byte of memory. It is live nowhere, until others are merged into it.
Value Coalescer::variableLivingAt(Value memory) {
    const auto [entry, isNew] = programHomes.try_emplace(placeOf(aliasInfoOf(memory)));
    if (!isNew) return entry->second;

    entry->second = routine.addValue({.hasHome = true, .address = routine.access(memory).address});
    merged.addValue();
    groups.push_back({.memory = memory});
    return entry->second;
}

void Coalescer::addAffinities(const Op& op, float frequency) {
    const auto add = [&](Priority priority, Value first, Value second) {
        if (routine.isVariable(first) && routine.isVariable(second))
            affinities.push_back({priority, frequency, first, second});
    };

    if (op.code == Code::Copy) {
        // So far only the Variables that stand for a call's cells have homes.
        const bool isForCall = routine.values[op.result].hasHome || routine.values[op.a].hasHome;
        add(isForCall ? Priority::Home : Priority::Copy, op.result, op.a);

        // Pointers with the same constant half can share one pair of cells, so that storing the half again changes
        // nothing, and the peephole pass may drop it. If the constant was first met in a low half and is now a high
        // one, or the other way round, tryToMerge() refuses the pair, and that sharing is missed.
        const bool isConstant = !routine.isVariable(op.a) && !routine.isMemory(op.a);
        if (isConstant && routine.values[op.result].otherHalf != kNone)
            add(Priority::Home, op.result, halvesByConstant.try_emplace(op.a, op.result).first->second);

        if (canBeHome(op.a) && routine.isVariable(op.result)) add(Priority::Home, op.result, variableLivingAt(op.a));
        if (canBeHome(op.result) && routine.isVariable(op.a)) add(Priority::Home, op.a, variableLivingAt(op.result));
    }

    // Up to two incs or decs beat an addition, but give no carry. A step by one is taken even with a carry, since
    // fuse_in_place.cpp may join it with the high byte's into inc / bne / inc.
    const bool addsLiteral = op.code == Code::Add && isLiteral(op.b);
    const bool isSmallStep = addsLiteral && op.carryOut == kNone && (op.b <= 2 || op.b >= 254);
    const bool mayStepWord = addsLiteral && isPlusOrMinusOne(op.b);
    if (isSmallStep || mayStepWord || isRotation(op)) add(Priority::InPlace, op.result, op.a);
}

void Coalescer::survey(uint32_t number) {
    const Op op = opAt(number);
    const float frequency = flow[sites[number].block].frequency;
    if (op.call != kNoCall || routine.isMemory(op.result)) writers.push_back(number);
    forEachDefinition(routine, op, [&](Value value) { groups[value].definitions.push_back(number); });
    forEachUse(routine, op, [&](Value value) { groups[value].useFrequency += frequency; });
    addAffinities(op, frequency);
}

// Whether the operation, or code that it leads to, may see what the byte holds. After an exit from the routine anything
// may. Any call that may touch the byte counts, even one that only writes it. Such a call sees nothing, and
// canMoveInto() refuses it separately if the value lives across it. So mayWrite() gains nothing and is only caution:
// the proof that the byte is dead does not then rest on the effects' telling a callee's reads from its writes.
bool Coalescer::mayObserve(const Op& op, const AliasInfo& byte) const {
    const auto mayRead = [&](Value operand) {
        return routine.isMemory(operand) && mayOverlap(aliasInfoOf(operand), byte);
    };
    if (mayRead(op.a) || mayRead(op.b) || has(op.code, Exits)) return true;

    const ir::ValueId call = op.code == Code::Call ? routine.calls[op.call].source : ir::ValueId::None;
    return call != ir::ValueId::None && (context.effects.mayRead(function[call], function[byte.source]) ||
                                         context.effects.mayWrite(function[call], function[byte.source]));
}

// Whether every path from the site stores to the byte before anything can see it. The search goes breadth first, and
// `pending` doubles as the set of the blocks that it has entered.
bool Coalescer::isDeadFrom(Site start, const AliasInfo& byte, int& steps) {
    std::vector<Site> pending{start};
    for (size_t next = 0; next < pending.size(); ++next) {
        const Block& block = routine.blocks[pending[next].block];
        bool isOverwritten = false;
        for (uint32_t position = pending[next].position; position < block.ops.size() && !isOverwritten; ++position) {
            const Op& op = block.ops[position];
            if (++steps > kMaxSteps || mayObserve(op, byte)) return false;
            isOverwritten = namesExactly(op.result, byte);
        }
        if (isOverwritten) continue;

        for (const BlockId successor : block.successors) {
            const auto entersSuccessor = [&](Site site) { return site.block == successor && site.position == 0; };
            if (std::ranges::none_of(pending, entersSuccessor)) pending.push_back({successor, 0});
        }
    }
    return true;
}

// Whether a call or a store may put anything but `value` itself into the home of `home`.
bool Coalescer::overwritesHome(uint32_t number, Value value, Value home) {
    const Op& op = opAt(number);
    const Call* call = op.call == kNoCall ? nullptr : &routine.calls[op.call];
    if (call != nullptr && isGuardCall(context.module, function, call->source)) return true;

    // A home that is no memory of the program is one that leaveSsa() made for a callee's cell, so numberOf() has an
    // answer, and the 0 is never taken. No store of the program reaches a cell.
    if (groups[home].memory == kNone) {
        const uint32_t cell = context.frames.numberOf(routine.values[home].address).value_or(0);
        return call != nullptr && call->writtenCells.contains(cell);
    }

    const AliasInfo& byte = aliasInfoOf(groups[home].memory);
    if (call != nullptr)
        return call->source != ir::ValueId::None &&
               context.effects.mayWrite(function[call->source], function[byte.source]);

    // Storing a member of either group is what the merge turns into a Flush. Their contents do not conflict, or the two
    // would have interfered.
    const bool storesValueItself =
        op.code == Code::Copy && namesExactly(op.result, byte) && (find(op.a) == value || find(op.a) == home);
    return !storesValueItself && mayOverlap(aliasInfoOf(op.result), byte);
}

// Whether `value` may take the home that `home` has. Both are representatives.
bool Coalescer::canMoveInto(Value value, Value home) {
    // The value must survive there: no call or store that it is live both before and after may overwrite the home. One
    // that defines it, or is its last use, does not count.
    int steps = 0;
    const auto leavesHomeAlone = [&](uint32_t number) {
        return ++steps <= kMaxSteps && !overwritesHome(number, value, home);
    };
    if (!allCrossed(groups[value].range, writers, leavesHomeAlone)) return false;

    // What a cell held before matters only to the Variables that live in it, and interference has covered those.
    if (groups[home].memory == kNone) return true;

    // Callers will store a parameter and load a result there. The convention tells them only a symbol and an offset,
    // and they take the symbol for a variable that no other symbol overlaps. That would be false of a fixed address.
    const AliasInfo byte = aliasInfoOf(groups[home].memory);
    const bool isVariable = byte.object != ir::SymbolId::None;
    if (groups[value].isPassed && !isVariable) return false;

    // Each definition may write the home at once, so the old contents must be dead there. The callers define a
    // parameter, before the entry. Read-only data may lie in ROM.
    const bool isWritable = !isVariable || !context.module[byte.object].is(ir::ReadOnly);
    if (groups[value].isParameter && !(isWritable && isDeadFrom({kEntryBlock, 0}, byte, steps))) return false;
    return std::ranges::all_of(groups[value].definitions, [&](uint32_t number) {
        const Op& op = opAt(number);

        // A load of that very byte, or a copy within the two groups, would write what the home holds already.
        const bool changesNothing =
            op.code == Code::Copy && (namesExactly(op.a, byte) || find(op.a) == value || find(op.a) == home);
        if (changesNothing) return true;
        return isWritable && isDeadFrom({sites[number].block, sites[number].position + 1}, byte, steps);
    });
}

// For a pointer whose given half is to live at `home`: the Variable for the byte beside that. kNone if the two bytes
// are no word that is likely to be in zero page.
Value Coalescer::otherHalfOfHome(Value home, bool isHighHalf) {
    const Address address = routine.values[home].address;

    // The word must be a whole symbol, with the halves the right way round, since zero page is given out by symbols.
    if (address.symbol == ir::SymbolId::None || address.offset != (isHighHalf ? 1 : 0)) return kNone;
    const ir::Symbol& symbol = context.module[address.symbol];
    if (symbol.size != 2) return kNone;

    // A callee's parameter that is a pair of cells.
    const int32_t toOther = isHighHalf ? -1 : 1;
    if (groups[home].memory == kNone) {
        const auto other = cellHomes.find(address + toOther);
        return other == cellHomes.end() ? kNone : other->second;
    }

    // A variable that is used as a pointer claims two bytes of zero page for itself, where pairs of cells are shared.
    // If it gets none, each access must copy it first. It may get none if the machine has few free bytes there
    // (`zeroPageIsTight`). finish/zero_page.cpp gives it none if it is @nozp, or has an alignment above 2, which would
    // cut the free space into pieces. A Fixed symbol, which is declared at an address, cannot move: both its bytes must
    // lie in zero page already.
    const bool mayGetZeroPage = !context.zeroPageIsTight && !symbol.is(ir::NotZeroPage) && symbol.alignment <= 2;
    const bool suits =
        symbol.kind == ir::SymbolKind::Fixed ? symbol.value < 255 : symbol.is(ir::RequireZeroPage) || mayGetZeroPage;
    if (!suits) return kNone;

    // The other byte may have been met under another symbol for the same address, and then does not pair up.
    const auto other = programHomes.find(placeOf(aliasInfoOf(groups[home].memory)) + toOther);
    if (other == programHomes.end() || routine.values[other->second].address != address + toOther) return kNone;
    return other->second;
}

// A Variable that has a home keeps it, so two of those never merge. tryToMerge() has put the one with a home second.
bool Coalescer::canMerge(Value value, Value into) {
    if (value == into) return true;
    if (routine.values[value].hasHome || interfere(groups[value].range, groups[into].range)) return false;
    return !routine.values[into].hasHome || canMoveInto(value, into);
}

// Whether the home is probably outside zero page: an element of an array or a struct, or a fixed address. A fixed
// address that does lie in zero page is misjudged, which only forgoes a merge.
bool Coalescer::isSlowHome(Value home) const {
    if (groups[home].memory == kNone) return false;
    const ir::SymbolId object = aliasInfoOf(groups[home].memory).object;
    return object == ir::SymbolId::None || context.module[object].size > kLargestScalar;
}

void Coalescer::merge(Value value, Value into) {
    if (value == into) return;

    Group& kept = groups[into];
    const Group gone = std::exchange(groups[value], {});
    mergeInto(kept.range, gone.range);
    kept.definitions.insert(kept.definitions.end(), gone.definitions.begin(), gone.definitions.end());
    kept.useFrequency += gone.useFrequency;
    kept.isParameter |= gone.isParameter;
    kept.isPassed |= gone.isPassed;
    merged.mergeInto(value, into);
}

void Coalescer::tryToMerge(const Affinity& affinity) {
    Value value = find(affinity.first);
    Value into = find(affinity.second);
    if (value == into) return;

    // The one with the stronger constraint must be the one that stays: a home, and else being half of a pointer.
    const bool isPairedAndOtherIsFree = routine.values[value].otherHalf != kNone && !routine.values[into].hasHome;
    if (routine.values[value].hasHome || isPairedAndOtherIsFree) std::swap(value, into);

    // The merge saves one load or store, and may make every other use dearer.
    if (groups[value].useFrequency > kMaxUsesInSlowMemory * affinity.frequency && isSlowHome(into)) return;

    const ValueInfo info = routine.values[value];
    if (info.otherHalf == kNone) {
        if (canMerge(value, into)) merge(value, into);
        return;
    }

    // The halves of a pointer must stay side by side, so they merge both or neither: with the two bytes of a word in
    // memory, or with the like halves of another pointer. After the swap above, `into` is one of those two kinds.
    const ValueInfo target = routine.values[into];

    // For a home, otherHalfOfHome() checks that it is the like half.
    if (!target.hasHome && target.isHighHalf != info.isHighHalf) return;
    const Value otherValue = find(info.otherHalf);
    const Value otherInto = target.hasHome ? otherHalfOfHome(into, info.isHighHalf) : find(target.otherHalf);
    if (otherInto == kNone || !canMerge(value, into) || !canMerge(otherValue, otherInto)) return;
    merge(otherValue, otherInto);
    merge(value, into);
}

// A load from a Variable's own home becomes a DefineAtHome, which needs no code. A store there becomes a Flush, which
// needs some only if the value is still in a register alone.
void Coalescer::rewrite(Op& op) {
    const auto rename = [&](Value& value) { value = find(value); };
    forEachUse(routine, op, rename);
    forEachDefinition(routine, op, rename);
    if (op.code != Code::Copy) return;

    const auto livesAt = [&](Value variable, Value memory) {
        return groups[variable].memory != kNone && namesExactly(memory, aliasInfoOf(groups[variable].memory));
    };
    if (op.a == op.result)
        op.code = Code::Removed;
    else if (livesAt(op.result, op.a))
        op = {.code = Code::DefineAtHome, .result = op.result, .span = op.span};
    else if (livesAt(op.a, op.result))
        op = {.code = Code::Flush, .a = op.a, .span = op.span};
}

void Coalescer::run() {
    for (uint32_t number = 0; number < sites.size(); ++number) survey(number);

    // Within a kind, the most frequent first.
    std::ranges::stable_sort(
        affinities, {}, [](const Affinity& affinity) { return std::pair(affinity.priority, -affinity.frequency); });
    for (const Affinity& affinity : affinities) tryToMerge(affinity);

    for (const BlockId id : flow.order) {
        for (Op& op : routine.blocks[id].ops) rewrite(op);
        eraseRemoved(routine.blocks[id]);
    }

    // `otherHalf` asks the frames for a pair of cells, which a pointer that has its homes does not need.
    for (ValueInfo& info : routine.values) info.otherHalf = info.hasHome ? kNone : find(info.otherHalf);
    for (Value& parameter : routine.parameters) parameter = find(parameter);
    for (Value& result : routine.results) result = find(result);
}

}  // namespace

void coalesce(const Context& context, ir::FunctionId function, Routine& routine) {
    Coalescer(context, function, routine).run();

    // The blocks on edges have mostly lost all their copies.
    simplifyBlocks(routine);
}

}  // namespace poly8::mos6502
