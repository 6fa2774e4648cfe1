// Each register is tried in each class, in each step that mentions it, while the step's other registers are taken to be
// where they suit it best. If the 68000 has that instruction, its price counts. If not, the price is that of going
// through a temporary register. For `and.w #15,x`:
//
//     data register      and.w #15,d0                                  8 cycles
//     address register   move.w a0,d1; and.w #15,d1; move.w d1,a0      16
//     memory             and.w #15,frame                               20
//
// A step is one two-address instruction, `target = target OP source`, and a Place is one of its operands. A mention is
// one use or definition of a register in a step. A spill place is the slot in the frame, or the constant, that stands
// for a spilled register. An address is near if it fits a signed word. A sample register is a real one that suits its
// position, put in only to price the step. A port is where a parameter or a result is passed. A mention `kills` its
// register if the old value does not matter.
//
// The costs only steer the choice of registers. `isLegal` binds: a register that may not have further temporaries gets
// only a class for which it is true.
#include "backends/m68k/allocate/class_costs.hpp"

#include "backends/m68k/allocate/legal_form.hpp"
#include "backends/m68k/allocate/spill_places.hpp"
#include "backends/m68k/form/mentions.hpp"
#include "backends/m68k/form/translate.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;

// d0 and a0 stand for the register that is being tried. withSampleRegisters() uses neither for the step's other
// registers, so a copy is not mistaken for a move of a register onto itself.
constexpr Register kTrialData = 0;
constexpr Register kTrialAddress = kA0;

// A move of a word between a register and a short address.
constexpr Price kMemoryMove{.cycles = 12, .bytes = 4};

// (base,i.w)  ->  movea.w i,t; table(t), when the base is a near address and is rematerialized. The movea takes 4
// cycles, and the simpler mode gives 2 back.
constexpr Price kIndexAsBase{.cycles = 2, .bytes = 2};

class CostFinder {
public:
    CostFinder(const Routine& routine, const Interference& graph, const std::vector<Place>& spillPlaces)
        : routine(routine), graph(graph), spillPlaces(spillPlaces), found(routine.registerCount) {}

    std::vector<ClassCosts> run() {
        for (const Block& block : routine.blocks)
            for (const Step& step : block.steps) addStep(step, block.frequency);

        // The caller pays for a parameter or a result that is in memory, once for each call.
        forEachPort(routine, [&](const Port& port) {
            if (port.place.isRegister()) found[port.place.base].costs[Spilled] += routine.costs.of(kMemoryMove);
        });
        return std::move(found);
    }

private:
    void addStep(const Step& step, double frequency) {
        const Mentions mentions = mentionsOf(step);
        for (const Mention& mention : mentions) {
            // A step that mentions a register twice still counts once for it.
            const Register number = mention.number;
            if (!isVirtual(number) || std::ranges::find(mentions, number, &Mention::number) != &mention) continue;

            ClassCosts& each = found[number];
            for (const StorageClass storage : {InData, InAddress, Spilled}) {
                const std::optional<Price> direct = directPrice(step, number, storage);
                if (!direct) each.isLegal[storage] = false;
                const Price price = direct ? *direct : priceThroughTemporary(step, number, storage);
                each.costs[storage] += routine.costs.of(price, frequency);
            }

            // Colouring takes this off the cost of the partner's register, since the copy vanishes there.
            if (step.isCopy()) {
                const Register partner = step.source.base == number ? step.target.base : step.source.base;
                each.hints.push_back({partner, routine.costs.of(kRegisterMove, frequency)});
            }
        }
    }

    // A register that has no spill place yet is priced at the address of a symbol. Any will do, since all are taken to
    // be short, and Root is one that always exists.
    Place spillPlaceOf(Register number, Size size) const {
        const Place& known = spillPlaces[number];
        return partOf(known.kind == Kind::None ? absolute(assembler::SymbolId::Root) : known, graph.nodes[number].width,
                      size);
    }

    bool isConstant(Register number) const { return spillPlaces[number].kind == Kind::Immediate; }

    // Puts the register in its class in `tried`, which is the operand `given` with sample registers. False if no
    // operand can express that.
    bool tryIn(Place& tried, const Place& given, Size size, Register number, StorageClass storage) const {
        if (!given.mentions(number)) return true;

        // An index may be of either class, so only a base needs changing.
        if (storage != Spilled) {
            if (given.base == number) tried.base = storage == InData ? kTrialData : kTrialAddress;
            return true;
        }

        if (given.isRegister()) {
            tried = spillPlaceOf(number, size);
            return true;
        }

        // The 68000 cannot address through memory. But if the base is spilled to a constant, 4(base) becomes table+4.
        if (given.kind != Kind::Indirect || !isConstant(number)) return false;
        tried = atConstantBase(given, spillPlaces[number]);
        return true;
    }

    // Null if one instruction cannot do it.
    std::optional<Price> directPrice(const Step& step, Register number, StorageClass storage) const {
        Step tried = withSampleRegisters(step);
        if (!tryIn(tried.source, step.source, step.size, number, storage)) return std::nullopt;
        if (!tryIn(tried.target, step.target, step.size, number, storage)) return std::nullopt;

        // Spilling deletes a move between the register and its own spill place, and the load of its constant.
        if (storage == Spilled && step.mnemonic == Move) {
            const bool loadsConstant = isConstant(number) && step.target.is(number);
            if (tried.source == tried.target || loadsConstant) return Price{};
        }

        // `add.w` in an address register changes all 32 bits, so it is illegal if the register's value is wider than a
        // word. If the target is another register, the width 0 says that nothing there needs keeping.
        const uint32_t targetWidth = step.target.is(number) ? graph.nodes[number].width : 0;
        const std::optional<LegalForm> legal = legalFormOf(tried, targetWidth);
        return legal ? std::optional(legal->price) : std::nullopt;
    }

    // The step on a temporary register, with a move before it if it reads, and one after it if it writes.
    Price priceThroughTemporary(const Step& step, Register number, StorageClass storage) const {
        bool reads = false;
        bool writes = false;
        for (const Mention& mention : mentionsOf(step)) {
            if (mention.number != number) continue;
            reads |= !mention.kills;
            writes |= mention.written != Size::None;
        }
        const uint32_t moves = (reads ? 1 : 0) + (writes ? 1 : 0);
        const Price move = storage == Spilled ? priceOfReload(step, number) : kRegisterMove;

        // If the step is illegal for another operand's sake, all classes pay alike, and any guess will do.
        const Price itself = priceOf(withSampleRegisters(step)).value_or(kMemoryMove);
        return {itself.cycles + moves * move.cycles, itself.bytes + moves * move.bytes};
    }

    Price priceOfReload(const Step& step, Register number) const {
        // A near constant that serves as a base is not loaded at all: it becomes the displacement.
        const Place& access = step.source.isMemory() ? step.source : step.target;
        if (spillPlaces[number].isNear && access.base == number) return kIndexAsBase;

        const Size size = sizeOfBytes(graph.nodes[number].width);
        const Register into = spillPlaces[number].isAddressConstant() ? kTrialAddress : kTrialData;
        return *priceOf({Move, size, spillPlaceOf(number, size), in(into)});
    }

    const Routine& routine;
    const Interference& graph;
    const std::vector<Place>& spillPlaces;
    std::vector<ClassCosts> found;
};

}  // namespace

std::vector<ClassCosts> findClassCosts(const Routine& routine, const Interference& graph,
                                       const std::vector<Place>& spillPlaces) {
    return CostFinder(routine, graph, spillPlaces).run();
}

}  // namespace poly8::m68k
