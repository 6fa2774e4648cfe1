// Nearly every float value is a load by now, of a variable or of FAC1. It *lasts* if nothing may change that place on
// the way to its users, and each of them then loads it anew. Any other is stored in a slot at once:
//
//     t = fac1;  fac1 = z;  sin();  subtract(t)    ->    slot0 = fac1;  fac1 = z;  sin();  subtract(slot0)
//
// Slots are static, so a call that may enter the function again would overwrite them. A value that must outlive such a
// call is left to the code generator as five bytes, like those that come from the stack or from one of several phis.
#include "backends/mos6502/floats/rom_float_spills.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "backends/analysis/function/uses.hpp"
#include "backends/ir/edit.hpp"
#include "backends/opt/rewrite/inserter.hpp"

namespace poly8::mos6502::prepare {
namespace {

// The instructions that are looked at between a load and one user. If there are more, anything may happen there.
constexpr size_t kLongestSearch = 400;

// The first slots pass five bytes on to the ROM: one for an accumulator each, and one for an operand in memory.
enum TransferSlot : uint32_t { ForFac1, ForFac2, ForAddress, FirstSpillSlot };

class Spiller {
public:
    Spiller(const FloatModel& rom, FunctionId id)
        : rom(rom),
          function(rom.module()[id]),
          slots(rom.module(), id),
          mayReenter(rom.graph.isRecursive(id) || rom.hasTasks),
          uses(function) {}

    void run() {
        std::vector<ValueId> loads;
        for (const BlockId block : function.blockIds())
            for (const ValueId id : function[block].code)
                if (function[id].op == Op::Load && function[id].type == Type::Float) loads.push_back(id);

        // All is decided before any code is added, while the positions hold.
        numberPositions();
        for (const ValueId load : loads) hoistStoreOf(load);
        for (const ValueId load : loads) chooseHome(load);

        for (const ValueId load : loads) addSpill(load);
        for (const BlockId block : function.blockIds())
            for (const ValueId user : std::vector(function[block].code))
                if (!spillStores.contains(user)) addReloads(user);

        const std::vector<uint32_t> counts = useCounts(function);
        for (const ValueId load : loads)
            if (counts[index(load)] == 0) markRemoved(function, load);
        sweep(function);
    }

private:
    void numberPositions() {
        positions.resize(function.values.size());
        for (const Block& block : function.blocks)
            for (size_t at = 0; at < block.code.size(); ++at) positions[index(block.code[at])] = at;
    }

    // Whether an instruction on some path from the load to the user passes the test.
    template <typename Test>
    bool anyBetween(ValueId load, ValueId user, Test test) const {
        std::vector<std::pair<BlockId, size_t>> pending{{function[user].block, positions[index(user)]}};
        std::set<BlockId> seen;
        size_t steps = 0;
        while (!pending.empty()) {
            auto [block, at] = pending.back();
            pending.pop_back();

            const std::vector<ValueId>& code = function[block].code;
            for (; at != 0 && code[at - 1] != load; --at)
                if (++steps > kLongestSearch || test(function[code[at - 1]])) return true;
            if (at != 0) continue;

            for (const BlockId from : function[block].predecessors)
                if (seen.insert(from).second) pending.emplace_back(from, function[from].code.size());
        }
        return false;
    }

    // t = fac1;  ...;  argument = t    ->    argument = fac1;  ...
    //
    // The arguments of a call are all computed before any is stored. This spares each a stay in a slot.
    void hoistStoreOf(ValueId load) {
        if (uses.of(load).size() != 1) return;
        const ValueId store = uses.of(load)[0];
        const Instruction& access = function[store];
        const bool storesToVariable =
            access.op == Op::Store && floatPlaceOf(rom.module(), function, access) && !isAccumulator(access);
        if (!storesToVariable || access.block != function[load].block) return;

        const auto isInTheWay = [&](const Instruction& other) {
            return rom.mayChange(function, other, access) || rom.mayRead(function, other, access);
        };
        if (anyBetween(load, store, isInTheWay)) return;

        std::vector<ValueId>& code = function[access.block].code;
        for (size_t at = positions[index(store)]; code[at - 1] != load; --at) {
            std::swap(code[at - 1], code[at]);
            std::swap(positions[index(code[at - 1])], positions[index(code[at])]);
        }
    }

    bool isAccumulator(const Instruction& access) const {
        return access.symbol == rom.fac1.symbol || access.symbol == rom.fac2.symbol;
    }

    bool lastsUntil(ValueId load, ValueId user) const {
        // A phi that is left takes bytes, at the end of another block.
        const Instruction& taker = function[user];
        const bool isStoredFromFac1 = taker.op == Op::Store && taker.symbol != rom.fac2.symbol;
        if (taker.op == Op::Phi || (function[load].symbol == rom.fac1.symbol && !isStoredFromFac1)) return false;

        // Putting FAC1 into FAC1 changes nothing.
        return !anyBetween(load, user, [&](const Instruction& other) {
            const bool storesIt = other.op == Op::Store && other.operands[kStored] == load && isAccumulator(other);
            return !storesIt && rom.mayChange(function, other, function[load]);
        });
    }

    void chooseHome(ValueId load) {
        const std::span<const ValueId> users = uses.of(load);
        if (std::ranges::all_of(users, [&](ValueId user) { return lastsUntil(load, user); })) {
            lasting.insert(load);
            return;
        }

        const auto needsBytes = [&](ValueId user) {
            const auto runsOtherCode = [&](const Instruction& other) { return rom.runsOtherCode(other); };
            return function[user].op == Op::Phi || (mayReenter && anyBetween(load, user, runsOtherCode));
        };
        if (std::ranges::none_of(users, needsBytes)) slotOf.emplace(load, takeSlot(load));
    }

    // Loads come in the order of the code. A value that stays in its block gives its slot back after its last user, and
    // any other has one to itself.
    FloatPlace takeSlot(ValueId load) {
        const BlockId block = function[load].block;
        size_t end = 0;
        for (const ValueId user : uses.of(load)) {
            if (function[user].block != block) return slots[slotCount++];
            end = std::max(end, positions[index(user)]);
        }

        const auto isFree = [&](const Tenancy& each) {
            return each.block != block || each.end < positions[index(load)];
        };
        auto chosen = std::ranges::find_if(tenancies, isFree);
        if (chosen == tenancies.end()) chosen = tenancies.insert(chosen, {.slot = slotCount++});
        *chosen = {chosen->slot, block, end};
        return slots[chosen->slot];
    }

    void addSpill(ValueId load) {
        const auto slot = slotOf.find(load);
        const bool becomesBytes =
            slot == slotOf.end() && !lasting.contains(load) && function[load].symbol == rom.fac1.symbol;
        if (slot == slotOf.end() && !becomesBytes) return;

        // The load stays for its users, and a copy of it serves the store. FAC1 gives bytes only by way of memory.
        const FloatPlace place = becomesBytes ? slots[ForFac1] : slot->second;
        Inserter inserter = Inserter::before(function, load);
        const ValueId copy = inserter.add(Instruction(function[load]));
        spillStores.insert(inserter.add(storeFloat(function, place, copy)));
        function[load].symbol = place.symbol;
        function[load].immediate = 0;
        function[load].flags = Plain;
        const std::vector<ValueId> direct = loadFloat(function, place).operands;
        function[load].operands = direct;
        if (!becomesBytes) lasting.insert(load);
    }

    void addReloads(ValueId user) {
        for (size_t at = 0; at < function[user].operands.size(); ++at) {
            const ValueId value = function[user].operands[at];
            if (function[value].type != Type::Float || function.isConstant(value)) continue;

            const bool goesToAccumulator = function[user].op == Op::Store && isAccumulator(function[user]);
            const bool needsMemory = goesToAccumulator || rom.takesAddress(function[user], at);
            if (!lasting.contains(value) && !needsMemory) continue;

            Inserter inserter = Inserter::before(function, user);
            Instruction reload = function[value];
            if (!lasting.contains(value)) {
                const TransferSlot role = function[user].symbol == rom.fac1.symbol ? ForFac1 : ForFac2;
                const FloatPlace place = slots[goesToAccumulator ? role : ForAddress];
                inserter.add(storeFloat(function, place, value));
                reload = loadFloat(function, place);
            }
            const ValueId added = inserter.add(std::move(reload));
            function[user].operands[at] = added;
        }
    }

    // Who has a slot last: a value of `block` that is needed up to the position `end`.
    struct Tenancy {
        uint32_t slot = 0;
        BlockId block = BlockId::None;
        size_t end = 0;
    };

    const FloatModel& rom;
    Function& function;
    FloatSlots slots;
    const bool mayReenter;
    const Uses uses;
    std::vector<size_t> positions;  // by value: where it stands in its block
    std::set<ValueId> lasting;
    std::map<ValueId, FloatPlace> slotOf;
    std::set<ValueId> spillStores;
    std::vector<Tenancy> tenancies;
    uint32_t slotCount = FirstSpillSlot;
};

}  // namespace

void spillRomFloats(const FloatModel& rom, FunctionId id) { Spiller(rom, id).run(); }

}  // namespace poly8::mos6502::prepare
