#include "backends/mos6502/convention.hpp"

namespace poly8::mos6502 {
namespace {

using ir::Location;

std::vector<Spot> spotsAt(Location location) {
    switch (location) {
        case Location::A: return {inRegister(A)};
        case Location::X: return {inRegister(X)};
        case Location::Y: return {inRegister(Y)};
        case Location::AX: return {inRegister(A), inRegister(X)};
        case Location::AY: return {inRegister(A), inRegister(Y)};
        case Location::XY: return {inRegister(X), inRegister(Y)};
        case Location::Any: return {};
        default: return {{.in = Spot::In::Flag, .flag = location}};
    }
}

std::vector<Spot> spotsOf(const ir::Module& module, const std::vector<ir::Slot>& slots, Frames& frames, PoolId pool) {
    std::vector<Register> free{Y, X, A};
    for (const ir::Slot& slot : slots)
        for (const Spot& spot : spotsAt(slot.location))
            if (spot.in == Spot::In::Register) std::erase(free, spot.which);
    std::vector<Spot> all;
    size_t cells = 0;
    for (const ir::Slot& slot : slots) {
        std::vector<Spot> own = spotsAt(slot.location);
        const size_t size = module.sizeOf(slot.type);
        const bool fits = size <= free.size();
        while (slot.location == Location::Any && own.size() < size) {
            own.push_back(fits ? inRegister(free.back()) : inMemory(frames.single(pool, cells++)));
            if (fits) free.pop_back();
        }
        own.resize(size);
        all.insert(all.end(), own.begin(), own.end());
    }
    return all;
}

std::string nameOf(const ir::Module& module, const Spot& spot) {
    constexpr std::array kFlags{"carry", "zero flag", "negative flag", "overflow flag"};
    switch (spot.in) {
        case Spot::In::Nothing: return "nothing";
        case Spot::In::Register: return {"AXY"[spot.which]};
        case Spot::In::Flag: return kFlags[ir::index(spot.flag) - ir::index(Location::Carry)];
        case Spot::In::Memory: break;
    }
    return module[spot.address.symbol].name + (spot.address.offset == 0 ? "" : "+1");
}

}  // namespace

Convention fixedConvention(const ir::Module& module, const ir::Signature& signature, Frames& frames, PoolId pool) {
    return {.parameters = spotsOf(module, signature.parameters, frames, pool),
            .results = spotsOf(module, signature.results, frames, pool),
            .isFixed = true};
}

std::string describe(const ir::Module& module, const Convention& convention) {
    std::vector<Spot> kept;
    for (const Register which : kRegisters)
        if ((convention.clobbers & bitOf(which)) == 0) kept.push_back(inRegister(which));
    std::string text;
    const auto list = [&](const char* verb, const std::vector<Spot>& spots) {
        for (size_t i = 0; i < spots.size(); ++i)
            text += (i > 0 ? ", " : std::string(text.empty() ? "" : "; ") + verb) + nameOf(module, spots[i]);
    };
    list("takes ", convention.parameters);
    list("gives ", convention.results);
    list("keeps ", kept);
    return text;
}

}  // namespace poly8::mos6502
