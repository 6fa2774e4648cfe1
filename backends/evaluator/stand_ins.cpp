// In doubles, the elementary functions are the host's, as on the VM: the library's are good for 32 bits at most.
#include "backends/evaluator/stand_ins.hpp"

#include <algorithm>
#include <cmath>

#include "backends/evaluator/stop.hpp"
#include "frontend/program/float_functions.hpp"
#include "stdlib/names.hpp"

namespace poly8::evaluator {
namespace {

using Arguments = std::span<const Value>;
using ir::Type;

constexpr std::string_view kElementaryFunctions[] = {"sin", "cos", "tan", "atan", "ln", "log2", "pow", "floor"};

// What one of those counts as.
constexpr int64_t kStepsOfFunction = 20;

StandIn elementaryFunction(const sema::Sub& sub, Memory& memory, Floats& floats) {
    const bool isOfFloats = sub.parent->name == library::kFloatsBlock && floats.areDoubles();
    if (!isOfFloats || std::ranges::count(kElementaryFunctions, sub.name) == 0) return {};

    return [&memory, &floats, name = sub.name](Arguments arguments) {
        memory.stepsLeft -= kStepsOfFunction;
        const double reals[] = {floats.decode(arguments.front()), floats.decode(arguments.back())};
        return floats.encode(sema::calculateFloatSub(name, reals, /*likeProg8=*/false).value_or(0));
    };
}

// (bool negative, word power, long fraction, ubyte rest): the float nearest to a binary fraction of 40 bits times a
// power of two.
Value composeFloat(Floats& floats, Arguments arguments) {
    constexpr int kFractionBits = 40;
    constexpr int64_t kFarOutOfRange = 300;  // for five-byte floats, though not for doubles

    const auto fraction = static_cast<double>(number(arguments[2]) << 8 | number(arguments[3]));
    const int64_t power = std::clamp(ir::signedValue(Type::I16, number(arguments[1])), -kFarOutOfRange, kFarOutOfRange);
    const double magnitude = std::ldexp(fraction, static_cast<int>(power) - kFractionBits);
    return floats.encode(arguments[0] != 0 ? -magnitude : magnitude);
}

// From 179, rotates left through a carry and exclusive-ors each character.
Value hashText(Memory& memory, Value text) {
    Value hash = 179;
    Value carry = 0;
    for (Location next = memory.locate(text);; next.offset++, memory.stepsLeft--) {
        const Value character = number(memory.load(next, Type::I8));
        if (character == 0) return hash;
        const Value rotated = hash << 1 | carry;
        carry = rotated >> 8;
        hash = (rotated ^ character) & UINT8_MAX;
    }
}

// (source, target, count). The two ranges may overlap.
Value copyBytes(Memory& memory, Arguments arguments) {
    std::vector<Value> bytes;
    for (Value at = 0; at < number(arguments[2]); at++)
        bytes.push_back(memory.load(memory.locate(memory.addresses.moved(arguments[0], at)), Type::I8));
    for (size_t at = 0; at < bytes.size(); at++)
        memory.store(memory.locate(memory.addresses.moved(arguments[1], at)), Type::I8, bytes[at]);
    memory.stepsLeft -= 2 * std::ssize(bytes);
    return 0;
}

// (target, count, value)
Value fillBytes(Memory& memory, Arguments arguments) {
    for (Value at = 0; at < number(arguments[1]); at++, memory.stepsLeft--)
        memory.store(memory.locate(memory.addresses.moved(arguments[0], at)), Type::I8, arguments[2]);
    return 0;
}

}  // namespace

StandIn findStandIn(const sema::Sub& sub, const Machine& machine, Memory& memory, Floats& floats) {
    if (!sub.isLibrary) return {};
    const auto is = [&](std::string_view name) { return lower::isLibraryMember(sub, name); };

    if (is(library::kHostCopy)) return [&](Arguments arguments) { return copyBytes(memory, arguments); };
    if (is(library::kHostFill)) return [&](Arguments arguments) { return fillBytes(memory, arguments); };
    if (is(library::kIsLaterSlice))
        return [](Arguments arguments) -> Value { return arguments[0] > arguments[1] ? 1 : 0; };
    if (!machine.is6502()) return elementaryFunction(sub, memory, floats);

    // The format has no NaN, so the library would go on with 0.
    if (is(library::kUndefinedFloat)) return [](Arguments) -> Value { stop("the result has no value"); };

    if (is(library::kComposeFloat)) return [&](Arguments arguments) { return composeFloat(floats, arguments); };
    if (is(library::kHashText)) return [&](Arguments arguments) { return hashText(memory, arguments[0]); };
    if (is(library::kSquareRootWord))
        return [](Arguments arguments) { return static_cast<Value>(std::sqrt(number(arguments[0]))); };

    // There the root of a negative number is 0.
    if (is(library::kFloatSquareRoot))
        return [&](Arguments arguments) { return floats.squareRoot(std::max(floats.decode(arguments[0]), 0.0)); };
    return elementaryFunction(sub, memory, floats);
}

}  // namespace poly8::evaluator
