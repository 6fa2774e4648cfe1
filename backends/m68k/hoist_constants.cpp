// Offers a register to each constant or address that a loop uses, or for size that a routine uses often. One that
// the allocator then refuses goes back into the steps, so nothing is lost.
#include <algorithm>
#include <map>

#include "backends/m68k/homes.hpp"
#include "backends/m68k/passes.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;

class Hoister {
public:
    explicit Hoister(Routine& code) : routine(code), constants(findConstants(code)) {}

    void run() {
        for (uint32_t block = 0; block < routine.blocks.size(); ++block) {
            home = homeOf(block);
            if (home == kNone) continue;
            for (Step& step : routine.blocks[block].steps)
                if (step.transfer == kNone) offer(step);
        }
        for (const auto& [key, load] : loads) {
            std::vector<Step>& steps = routine.blocks[std::get<0>(key)].steps;
            const bool isEntry = std::get<0>(key) == 0 && routine.costs.favourSize();
            steps.insert(
                isEntry ? std::ranges::find_if(steps, [&](const Step& step) { return isEnd(step, load.target.base); })
                        : steps.end() - 1,
                load);
        }
    }

private:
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

    Register holderOf(Place constant, Size size, Span span) {
        if (constant.isNumber()) constant.value = signExtended(constant.value, size);
        constant.isVolatile = false;
        const auto [entry, isNew] = loads.try_emplace({home, constant.symbol, constant.value});
        if (isNew)
            entry->second = {
                .mnemonic = Move, .size = size, .source = constant, .target = in(routine.newRegister()), .span = span};
        entry->second.size = std::max(entry->second.size, size);
        return entry->second.target.base;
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
                place->base = holderOf(constants[place->base], Size::Long, step.span);
            if (place->kind == Kind::Absolute && step.mnemonic != Lea)
                *place = {.kind = Kind::Indirect,
                          .isVolatile = place->isVolatile,
                          .base = holderOf(immediate(*place), Size::Long, step.span)};
        }
        if (step.source.isRegister() && isConstant(step.source.base) && constants[step.source.base].isNumber() &&
            step.mnemonic != Move)
            step.source.base = holderOf(constants[step.source.base], step.size, step.span);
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
        if (!isCount && isCheaper(changed, step)) step.source = in(holderOf(step.source, step.size, step.span));
    }

    Routine& routine;
    const std::vector<Place> constants;
    uint32_t home = kNone;
    std::map<std::tuple<uint32_t, assembler::SymbolId, int32_t>, Step> loads;
};

}  // namespace

void hoistConstants(Routine& routine) { Hoister(routine).run(); }

}  // namespace poly8::m68k
