// Offers a virtual register to the constants and addresses that steps carry in extension words:
//
//                                             move.l #1000,v20       once, in the preheader
//                                             move.l #total,v21
//     loop: add.l  #1000,v16     ->     loop: add.l  v20,v16         saves 8 cycles and 4 bytes
//           move.w v17,total                  move.w v17,(v21)       saves 4 cycles and 2 bytes, or twice that
//
// For speed, a constant is loaded before the outermost loop that uses it. For size, it is loaded once for the routine.
// Either place dominates all the uses, since the pass is not run on a routine that assembly may jump into.
//
// Whether a register can be spared is not decided here. If the allocator gives such a register none, it rematerializes:
// the constant goes back into the steps and the load is dropped. So offering too many costs only compile time.
//
// A step is one two-address instruction, `target = target OP source`, and a Place is one of its operands. A step has a
// `transfer` if it is a call, a return or a jump out of the routine, which use registers that their operands do not
// show. A holder is the virtual register that this pass gives to a constant. `constants` has, for each older register
// that only ever holds one immediate, that immediate. A block's frequency is its estimated runs for one call; for size,
// every block has about 1.
//
// A step that has the trait CountsBits is a shift or a btst, whose source is a count. Ccr is the flags as an operand.
// priceOf() gives a step's cycles and bytes, or null if the 68000 lacks it.
#include <algorithm>
#include <map>

#include "backends/m68k/allocate/spill_places.hpp"
#include "backends/m68k/form/translate.hpp"
#include "backends/m68k/passes.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;

// How many constants are loaded in one block; the less used ones stay in their steps. They are all live at once, so
// without a limit the interference graph would grow with their square. There are only 15 registers to be had.
constexpr size_t kMostHoisted = 24;

// For size, a block weighs about 1. The load is as long as the one use that it shortens, so there must be two.
constexpr double kLeastWeightForSize = 2;

struct Candidate {
    uint32_t loadBlock;
    assembler::SymbolId symbol;
    int32_t value;

    auto operator<=>(const Candidate&) const = default;
};

// Whether a load of `holder` that goes into the entry block must come before this step.
bool mustFollowLoad(const Step& step, Register holder) {
    const bool usesIt = step.source.mentions(holder) || step.target.mentions(holder);

    // The load changes the flags, so it cannot come between these and the step that reads them.
    const bool setsFlagsForLater = step.mnemonic == Cmp || step.mnemonic == Btst || step.target.kind == Kind::Ccr;

    // A load after a call could come between the call and the flags or registers that it gives.
    const bool callsOrEnds = step.transfer != kNone || hasTrait(step.mnemonic, EndsBlock);
    return usesIt || setsFlagsForLater || callsOrEnds;
}

// The same walk runs twice, so that both times it finds the same uses. The first only adds up each candidate's weight.
// The second rewrites the uses of those that were chosen.
class Hoister {
public:
    explicit Hoister(Routine& routine) : routine(routine), constants(findConstants(routine)) {}

    void run() {
        visitSteps();
        choose();
        isWeighing = false;
        visitSteps();
        for (const auto& [candidate, load] : loads) insertLoad(routine.blocks[candidate.loadBlock].steps, load);
    }

private:
    void visitSteps() {
        for (uint32_t block = 0; block < routine.blocks.size(); ++block) {
            loadBlock = loadBlockFor(block);
            if (loadBlock == kNone) continue;

            // A call is left alone, because it becomes a bsr, which needs no register. A return or a jump out runs only
            // once.
            frequency = routine.blocks[block].frequency;
            for (Step& step : routine.blocks[block].steps) {
                if (step.transfer != kNone) continue;
                visitAddress(step.source, step.mnemonic);
                visitAddress(step.target, step.mnemonic);
                visitSource(step);
            }
        }
    }

    // Where the constants of this block would be loaded, or kNone if they stay.
    uint32_t loadBlockFor(uint32_t block) const {
        if (routine.costs.favoursSize()) return kEntryBlock;

        uint32_t outermost = kNone;
        for (uint32_t loop = routine.blocks[block].loop; loop != kNone; loop = routine.loops[loop].parent)
            if (routine.loops[loop].preheader != kNone) outermost = routine.loops[loop].preheader;
        return outermost;
    }

    void visitAddress(Place& place, Mnemonic mnemonic) {
        // Selection loads an array's address anew in each block that indexes it: `move.l #table,t; ... (t,i.w)`. With
        // the holder in place of t, that load is dead.
        if (place.isMemory() && holdsConstant(place.base)) {
            const Register holder = holderOf(constants[place.base], Size::Long);
            if (holder != kNoRegister) place.base = holder;
        }

        // total  ->  (holder). A lea is itself the load of an address, and would gain nothing.
        if (place.kind == Kind::Absolute && mnemonic != Lea) {
            const Register holder = holderOf(immediate(place), Size::Long);
            if (holder != kNoRegister) place = {.kind = Kind::Indirect, .isVolatile = place.isVolatile, .base = holder};
        }
    }

    void visitSource(Step& step) {
        const Place constant = constantWorthHoisting(step);
        if (constant.kind == Kind::None) return;

        const Register holder = holderOf(constant, step.size);
        if (holder != kNoRegister) step.source = in(holder);
    }

    // The constant in the step's source, if a register would serve better. Otherwise of the kind None.
    Place constantWorthHoisting(const Step& step) const {
        // A number that selection has put in a register just before the step, such as a long shift's count. A Move from
        // it is left alone: coalescing removes that copy, but could not if the source were a holder, which lives on.
        if (step.source.isRegister()) {
            const bool isNumber = holdsConstant(step.source.base) && constants[step.source.base].isNumber();
            return isNumber && step.mnemonic != Move ? constants[step.source.base] : Place{};
        }
        if (step.source.kind != Kind::Immediate) return {};

        // The test that ends a loop which counts down. It must stay as it is to become part of a dbra.
        const bool endsCountDown = step.mnemonic == Cmp && step.source.isNumber(-1) && step.size == Size::Word;
        // A move into a register would only become a copy. That is worth it for an address that starts a pointer, but
        // not for a number, which is mostly a moveq, nor for the `move.l #table,t` that visitAddress() makes dead.
        const bool isLoadAlready = step.mnemonic == Move && step.target.isRegister() &&
                                   (step.source.isNumber() || holdsConstant(step.target.base));
        // priceOf cannot know the count in a register, and takes it for 0, so such a step would wrongly look cheaper.
        const bool isCount = hasTrait(step.mnemonic, CountsBits);
        if (endsCountDown || isLoadAlready || isCount) return {};

        return isCheaperFromRegister(step) ? step.source : Place{};
    }

    bool isCheaperFromRegister(const Step& step) const {
        Step changed = step;

        // Any virtual register will do, since withSampleRegisters() puts a real one of a suitable class in its place.
        changed.source = in(kFirstVirtual);
        const std::optional<Price> before = priceOf(withSampleRegisters(step));
        const std::optional<Price> after = priceOf(withSampleRegisters(changed));
        return before && after && routine.costs.of(*after) < routine.costs.of(*before);
    }

    // The holders are newer than `constants`, and do not count.
    bool holdsConstant(Register number) const {
        return isVirtual(number) && number < constants.size() && constants[number].kind == Kind::Immediate;
    }

    // The register for one use of the constant at this size. kNoRegister while weighing, and if it was not chosen.
    Register holderOf(Place constant, Size size) {
        // A byte of 255 and a word of 65535 are both -1, so they share a register that one moveq loads.
        if (constant.isNumber()) constant.value = signExtended(constant.value, size);

        // It is the access that may be volatile, and not the load of its address.
        constant.isVolatile = false;

        const Candidate candidate{loadBlock, constant.symbol, constant.value};
        if (isWeighing) weights[candidate] += frequency;
        const auto found = loads.find(candidate);
        if (found == loads.end()) return kNoRegister;

        // choose() has left an empty step for each constant. The first use makes the load, and the widest one decides
        // its size: the value is sign-extended, so its low part serves the narrower uses.
        Step& load = found->second;
        if (load.mnemonic != Move)
            load = {.mnemonic = Move, .size = size, .source = constant, .target = in(routine.newRegister())};
        load.size = std::max(load.size, size);
        return load.target.base;
    }

    void choose() {
        using Weighed = std::pair<Candidate, double>;
        std::vector<Weighed> heaviestFirst(weights.begin(), weights.end());
        std::ranges::stable_sort(heaviestFirst, std::greater(), &Weighed::second);

        std::map<uint32_t, size_t> countByBlock;
        for (const auto& [candidate, weight] : heaviestFirst) {
            if (routine.costs.favoursSize() && weight < kLeastWeightForSize) continue;

            size_t& count = countByBlock[candidate.loadBlock];
            if (count < kMostHoisted) loads[candidate] = {};
            ++count;
        }
    }

    // As late in the block as it can be, which keeps its live range short. In a preheader that is before the jump into
    // the loop. For size, the entry block may have uses of its own.
    void insertLoad(std::vector<Step>& steps, Step load) const {
        auto next = steps.end() - 1;
        if (routine.costs.favoursSize())
            next =
                std::ranges::find_if(steps, [&](const Step& step) { return mustFollowLoad(step, load.target.base); });

        // Profiles and coverage charge it to the line where it stands, since the line that needs it may never run.
        load.span = next->span;
        steps.insert(next, load);
    }

    Routine& routine;
    const std::vector<Place> constants;  // by Register
    bool isWeighing = true;
    std::map<Candidate, double> weights;  // how often its uses run
    std::map<Candidate, Step> loads;      // of the chosen ones

    // Of the block that is being visited.
    uint32_t loadBlock = kNone;
    double frequency = 1;
};

}  // namespace

void hoistConstants(Routine& routine) { Hoister(routine).run(); }

}  // namespace poly8::m68k
