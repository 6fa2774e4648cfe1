// Each home is tried in each step that mentions the register, with the other registers where they suit the step. If
// the 68000 has no such instruction, the price is that of going through another register.
#include "backends/m68k/allocate/homes.hpp"

#include <algorithm>

namespace poly8::m68k {
namespace {

using enum Mnemonic;

constexpr Register kSomeData = 0;
constexpr Register kSomeAddress = kA0;

std::optional<Step> plainest(Step step, uint32_t targetWidth) {
    const bool toAddress = step.target.isRegister() && isAddressRegister(step.target.base);
    if (step.mnemonic == Move && step.target.isRegister() && !step.keepsUpper) {
        // The bytes above the size do not matter, so a wider move will do where it is the only or the shorter one.
        if (step.source.isNumber() && step.size != Size::Long) {
            const int32_t value = step.size == Size::Byte ? static_cast<int8_t>(step.source.value)
                                                          : static_cast<int16_t>(step.source.value);
            if (toAddress || value == static_cast<int8_t>(value)) {
                step.source = number(value);
                step.size = Size::Long;
            }
        }
        if (step.size == Size::Byte && step.source.isRegister() && (toAddress || isAddressRegister(step.source.base)))
            step.size = Size::Word;
    }
    // Word arithmetic changes all of an address register.
    if (toAddress && (step.mnemonic == Add || step.mnemonic == Sub) && step.size == Size::Word && targetWidth > 2)
        return std::nullopt;
    return step;
}

class Appraiser {
public:
    Appraiser(const Routine& code, const Interference& interference, const std::vector<Place>& standIns)
        : routine(code), graph(interference), origins(standIns), preferences(code.registerCount) {}

    std::vector<Preference> run() {
        for (const Block& block : routine.blocks) {
            frequency = block.frequency;
            for (const Step& step : block.steps) appraise(step);
        }
        // The other side of a call pays for a parameter or result that is in memory.
        for (const auto* ports : {&routine.parameters, &routine.results})
            for (const Port& port : *ports)
                if (port.place.isRegister())
                    preferences[port.place.base].costs[Elsewhere] += routine.costs.of(1, 12, 4);
        return std::move(preferences);
    }

private:
    double costOf(Price price) const { return routine.costs.of(frequency, price.cycles, price.bytes); }

    void appraise(const Step& step) {
        const Mentions mentions = mentionsOf(step);
        for (const Mention& mention : mentions) {
            const auto isSame = [&](const Mention& other) { return other.number == mention.number; };
            if (!isVirtual(mention.number) || std::ranges::find_if(mentions, isSame) != &mention) continue;
            Preference& preference = preferences[mention.number];
            for (const Home home : {Data, Address, Elsewhere}) {
                const std::optional<Price> price = priceAt(step, mention.number, home);
                preference.fits[home] = preference.fits[home] && price;
                preference.costs[home] += costOf(price ? *price : detour(step, mention.number, home));
            }
            if (step.isCopy())
                preference.copies.emplace_back(step.source.base == mention.number ? step.target.base : step.source.base,
                                               costOf({4, 2}));
        }
    }

    Place standIn(Register number, Size size) const {
        const Place& origin = origins[number];
        return partOf(origin.kind == Kind::None ? absolute(assembler::SymbolId::Root) : origin,
                      graph.nodes[number].width, size);
    }

    std::optional<Price> priceAt(const Step& step, Register number, Home home) const {
        Step tried = idealised(step);
        const bool isConstant = origins[number].kind == Kind::Immediate;
        for (const auto& [place, given] :
             {std::pair(&tried.source, &step.source), std::pair(&tried.target, &step.target)}) {
            if (!given->mentions(number)) continue;
            if (home == Elsewhere && !given->isRegister()) {
                if (given->kind != Kind::Indirect || !isConstant) return std::nullopt;
                *place = atConstant(*given, origins[number]);
                continue;
            }
            if (home == Elsewhere) *place = standIn(number, step.size);
            if (home != Elsewhere && given->base == number) place->base = home == Data ? kSomeData : kSomeAddress;
        }
        if (home == Elsewhere && step.mnemonic == Move &&
            (tried.source == tried.target || (isConstant && step.target.is(number))))
            return Price{};
        const auto settled = plainest(tried, step.target.is(number) ? graph.nodes[number].width : 0);
        return settled ? priceOf(*settled) : std::nullopt;
    }

    Price detour(const Step& step, Register number, Home home) const {
        Price price = priceOf(idealised(step)).value_or(Price{12, 4});
        Price move{4, 2};
        if (home == Elsewhere) {
            const Size size = sizeOfBytes(graph.nodes[number].width);
            const bool isAddress = origins[number].isAddress();
            move = *priceOf({Move, size, standIn(number, size), in(isAddress ? kSomeAddress : kSomeData)});
        }
        // The index goes in an address register instead, and the symbol becomes the displacement.
        if (home == Elsewhere && origins[number].isNear &&
            (step.source.isMemory() ? step.source : step.target).base == number)
            move = {2, 2};
        bool reads = false;
        bool writes = false;
        for (const Mention& mention : mentionsOf(step)) {
            reads |= mention.number == number && !mention.replaces;
            writes |= mention.number == number && mention.written != Size::None;
        }
        const uint32_t moves = (reads ? 1 : 0) + (writes ? 1 : 0);
        return {price.cycles + moves * move.cycles, price.bytes + moves * move.bytes};
    }

    const Routine& routine;
    const Interference& graph;
    const std::vector<Place>& origins;
    std::vector<Preference> preferences;
    double frequency = 1;
};

}  // namespace

std::vector<Preference> findPreferences(const Routine& routine, const Interference& graph,
                                        const std::vector<Place>& origins) {
    return Appraiser(routine, graph, origins).run();
}

std::vector<Place> findConstants(const Routine& routine) {
    std::vector<Place> constants(routine.registerCount);
    std::vector<bool> defined(routine.registerCount);
    for (const auto* ports : {&routine.parameters, &routine.results})
        for (const Port& port : *ports)
            if (port.place.isRegister()) defined[port.place.base] = true;
    for (const Block& block : routine.blocks) {
        for (const Step& step : block.steps) {
            for (const Mention& mention : mentionsOf(step)) {
                if (mention.written == Size::None) continue;
                const bool sets = step.mnemonic == Move && mention.replaces && step.source.kind == Kind::Immediate;
                constants[mention.number] = sets && !defined[mention.number] ? step.source : Place{};
                defined[mention.number] = true;
            }
        }
    }
    return constants;
}

std::optional<Step> settle(const Step& step, uint32_t targetWidth) {
    const std::optional<Step> plain = plainest(step, targetWidth);
    return plain && priceOf(*plain) ? plain : std::nullopt;
}

Place atConstant(const Place& place, const Place& constant) {
    return {.kind = Kind::Absolute,
            .isVolatile = place.isVolatile,
            .symbol = constant.symbol,
            .value = static_cast<int32_t>(int64_t{constant.value} + place.value)};
}

Place partOf(Place origin, uint32_t width, Size size) {
    if (origin.isMemory()) origin.value += static_cast<int32_t>(width - bytesOf(size));
    // Part of an address is no immediate: this makes the step impossible.
    if (origin.isAddress() && size != Size::Long) origin.kind = Kind::List;
    return origin;
}

}  // namespace poly8::m68k
