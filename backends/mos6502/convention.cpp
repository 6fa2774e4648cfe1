// Makes the conventions that are fixed by a signature, and describes any convention for listings.
//
// A *slot* is one parameter or result. Its Location is the register, pair of registers or flag that its declaration
// names, or Any if the code generator may choose. A *cell* is a static byte for temporaries, from the function's *pool*
// of them: see frames.hpp. Parameters and results are located separately, so they may share registers and cells.
#include "backends/mos6502/convention.hpp"

namespace poly8::mos6502 {
namespace {

using ir::Location;

// Empty for Location::Any.
std::vector<ByteLocation> declaredBytes(Location location) {
    switch (location) {
        case Location::A: return {inRegister(A)};
        case Location::X: return {inRegister(X)};
        case Location::Y: return {inRegister(Y)};
        case Location::AX: return {inRegister(A), inRegister(X)};
        case Location::AY: return {inRegister(A), inRegister(Y)};
        case Location::XY: return {inRegister(X), inRegister(Y)};
        case Location::Any: return {};
        default: return {inFlag(location)};
    }
}

std::vector<ByteLocation> locateBytes(const ir::Module& module, const std::vector<ir::Slot>& slots, Frames& frames,
                                      PoolId pool) {
    // Taken from the back. A register that any slot names, even a later one, is not free.
    std::vector<Register> freeRegisters{Y, X, A};
    for (const ir::Slot& slot : slots)
        for (const ByteLocation& byte : declaredBytes(slot.location))
            if (byte.in == ByteLocation::In::Register) std::erase(freeRegisters, byte.which);

    std::vector<ByteLocation> all;
    size_t cellCount = 0;
    for (const ir::Slot& slot : slots) {
        const size_t size = module.sizeOf(slot.type);
        if (slot.location != Location::Any) {
            // One location for each byte of the type, whatever the declaration's width.
            std::vector<ByteLocation> declared = declaredBytes(slot.location);
            declared.resize(size);
            all.insert(all.end(), declared.begin(), declared.end());
        } else if (size <= freeRegisters.size()) {
            for (size_t byte = 0; byte < size; ++byte) {
                all.push_back(inRegister(freeRegisters.back()));
                freeRegisters.pop_back();
            }
        } else {
            for (size_t byte = 0; byte < size; ++byte) all.push_back(inMemory(frames.single(pool, cellCount++)));
        }
    }
    return all;
}

std::string nameOfFlag(Location flag) {
    switch (flag) {
        case Location::Zero: return "zero flag";
        case Location::Negative: return "negative flag";
        case Location::Overflow: return "overflow flag";
        default: return "carry";
    }
}

std::string nameOf(const ir::Module& module, const ByteLocation& location) {
    switch (location.in) {
        case ByteLocation::In::Nothing: return "nothing";
        case ByteLocation::In::Register: return {"AXY"[location.which]};
        case ByteLocation::In::Flag: return nameOfFlag(location.flag);
        case ByteLocation::In::Memory: break;
    }

    // Only for a listing's comment. Any byte but a symbol's first is shown as "+1".
    return module[location.address.symbol].name + (location.address.offset == 0 ? "" : "+1");
}

}  // namespace

Convention fixedConvention(const ir::Module& module, const ir::Signature& signature, Frames& frames, PoolId pool) {
    return {.parameters = locateBytes(module, signature.parameters, frames, pool),
            .results = locateBytes(module, signature.results, frames, pool),
            .isFixed = true};
}

std::string describe(const ir::Module& module, const Convention& convention) {
    std::vector<ByteLocation> kept;
    for (const Register which : kRegisters)
        if ((convention.clobbers & bitOf(which)) == 0) kept.push_back(inRegister(which));

    std::string text;
    const auto addClause = [&](const char* verb, const std::vector<ByteLocation>& locations) {
        if (locations.empty()) return;
        if (!text.empty()) text += "; ";
        for (size_t i = 0; i < locations.size(); ++i) text += (i == 0 ? verb : ", ") + nameOf(module, locations[i]);
    };
    addClause("takes ", convention.parameters);
    addClause("gives ", convention.results);
    addClause("keeps ", kept);
    return text;
}

}  // namespace poly8::mos6502
