// Offers a register to each constant or address that a loop uses, or for size that a routine uses often. One that
// the allocator then refuses goes back into the steps, so nothing is lost.
#include <algorithm>
#include <map>

#include "backends/m68k/allocate/homes.hpp"
#include "backends/m68k/passes.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;

constexpr size_t kMostHolders = 24;  // loaded in one place; lighter constants stay in their steps

class Hoister {
public:
    explicit Hoister(Routine& code) : routine(code), constants(findConstants(code)) {}

    void run() {
        // A first walk, over copies of the steps, weighs the constants.
        walk([&](Step step) { offer(step); });
        choose();
        walk([&](Step& step) { offer(step); });
        for (const auto& [key, load] : loads) {
            std::vector<Step>& steps = routine.blocks[std::get<0>(key)].steps;
            const bool isEntry = std::get<0>(key) == 0 && routine.costs.favourSize();
            const auto next =
                isEntry ? std::ranges::find_if(steps, [&](const Step& step) { return isEnd(step, load.target.base); })
                        : steps.end() - 1;

            // It belongs to the line where it now stands, since the one that needs it may never run.
            const Span span = (next == steps.end() ? steps.back() : *next).span;
            steps.insert(next, load)->span = span;
        }
    }

private:
    using Key = std::tuple<uint32_t, assembler::SymbolId, int32_t>;  // the block that loads it, and the constant

    template <typename Visit>
    void walk(Visit visit) {
        for (uint32_t block = 0; block < routine.blocks.size(); ++block) {
            home = homeOf(block);
            frequency = routine.blocks[block].frequency;
            for (Step& step : routine.blocks[block].steps)
                if (home != kNone && step.transfer == kNone) visit(step);
        }
    }

    void choose() {
        std::vector<std::pair<Key, double>> ranking(weights.begin(), weights.end());
        std::ranges::stable_sort(ranking, std::greater(), &std::pair<Key, double>::second);
        std::map<uint32_t, size_t> counts;
        for (const auto& [key, weight] : ranking)
            if ((weight >= 2 || !routine.costs.favourSize()) && ++counts[std::get<0>(key)] <= kMostHolders)
                loads[key] = {};
        isWeighing = false;
    }
    // The load goes before its first use, and before anything that sets the flags for a branch.
    static bool isEnd(const Step& step, Register number) {
        return step.source.mentions(number) || step.target.mentions(number) || step.mnemonic == Cmp ||
               step.mnemonic == Btst || step.target.kind == Kind::None || step.transfer != kNone ||
               step.mnemonic == Jmp || step.target.kind == Kind::Ccr;
    }

    uint32_t homeOf(uint32_t block) const {
        if (routine.costs.favourSize()) return 0;
        uint32_t found = kNone;
        for (uint32_t loop = routine.blocks[block].loop; loop != kNone; loop = routine.loops[loop].parent)
            if (routine.loops[loop].preheader != kNone) found = routine.loops[loop].preheader;
        return found;
    }

    // kNoRegister if the constant was not chosen.
    Register holderOf(Place constant, Size size) {
        if (constant.isNumber()) constant.value = signExtended(constant.value, size);
        constant.isVolatile = false;
        const Key key{home, constant.symbol, constant.value};
        if (isWeighing) weights[key] += frequency;
        const auto found = loads.find(key);
        if (found == loads.end()) return kNoRegister;
        Step& load = found->second;
        if (load.mnemonic != Move)
            load = {.mnemonic = Move, .size = size, .source = constant, .target = in(routine.newRegister())};
        load.size = std::max(load.size, size);
        return load.target.base;
    }

    // Puts the constant's register into the place, which becomes of this kind.
    void use(Place& place, Kind kind, const Place& constant, Size size) {
        const Register holder = holderOf(constant, size);
        if (holder == kNoRegister) return;
        if (place.kind != kind) place = {.kind = kind, .isVolatile = place.isVolatile};
        place.base = holder;
    }

    bool isCheaper(const Step& changed, const Step& step) const {
        const std::optional<Price> before = priceOf(idealised(step));
        const std::optional<Price> after = priceOf(idealised(changed));
        return before && after &&
               routine.costs.of(1, after->cycles, after->bytes) < routine.costs.of(1, before->cycles, before->bytes);
    }

    bool isConstant(Register number) const {
        return isVirtual(number) && number < constants.size() && constants[number].kind == Kind::Immediate;
    }

    void offer(Step& step) {
        for (Place* place : {&step.source, &step.target}) {
            if (place->isMemory() && isConstant(place->base))
                use(*place, place->kind, constants[place->base], Size::Long);
            if (place->kind == Kind::Absolute && step.mnemonic != Lea)
                use(*place, Kind::Indirect, immediate(*place), Size::Long);
        }
        if (step.source.isRegister() && isConstant(step.source.base) && constants[step.source.base].isNumber() &&
            step.mnemonic != Move)
            use(step.source, Kind::Register, constants[step.source.base], step.size);
        // A test against -1 ends a loop that counts down, and becomes part of dbra.
        if (step.source.kind != Kind::Immediate ||
            (step.mnemonic == Cmp && step.source.isNumber(-1) && step.size == Size::Word))
            return;
        if (step.mnemonic == Move && step.target.isRegister() &&
            (step.source.isNumber() || isConstant(step.target.base)))
            return;
        Step changed = step;
        changed.source = in(kFirstVirtual);
        const bool isCount =
            step.mnemonic == Btst || step.mnemonic == Lsl || step.mnemonic == Lsr || step.mnemonic == Asr;
        if (!isCount && isCheaper(changed, step)) use(step.source, Kind::Register, step.source, step.size);
    }

    Routine& routine;
    const std::vector<Place> constants;
    uint32_t home = kNone;
    double frequency = 1;
    bool isWeighing = true;
    std::map<Key, double> weights;
    std::map<Key, Step> loads;
};

}  // namespace

void hoistConstants(Routine& routine) { Hoister(routine).run(); }

}  // namespace poly8::m68k
