// Prog8's `-float2bytes` and `-bytes2float`, which convert between a number and the bytes that a machine stores for it,
// in the order of memory. They are for those who write floats in assembly, or read one in a debugger.
#include <fmt/core.h>

#include <charconv>

#include "driver/commands/commands.hpp"
#include "driver/pipeline/compilation.hpp"
#include "machine/float_format.hpp"
#include "support/text.hpp"

namespace poly8::driver {
namespace {

// Where the byte with that index in memory lies in a float's bits.
uint32_t shiftOfByte(const Machine& machine, size_t index) {
    return 8 * (machine.bigEndian() ? machine.floatSize() - 1 - index : index);
}

int printBytes(const Machine& machine, std::string_view number, Diagnostics& diagnostics) {
    double value = 0;
    const auto [end, error] = std::from_chars(number.begin(), number.end(), value);
    if (error != std::errc() || end != number.end()) {
        diagnostics.error({}, fmt::format("'{}' is not a number", number));
        return kWrongCommandLine;
    }

    const uint64_t bits = floatBits(machine, value);
    std::string bytes;
    for (size_t index = 0; index < machine.floatSize(); ++index)
        bytes += fmt::format("{}{}", index == 0 ? "" : ",", bits >> shiftOfByte(machine, index) & UINT8_MAX);
    fmt::print("{} in bytes on '{}': {}\n", value, machine.name, bytes);
    return kSuccess;
}

// Null unless the list is one float's bytes, with commas between them.
std::optional<uint64_t> parseBits(const Machine& machine, std::string_view list) {
    const std::vector<std::string_view> bytes = split(list, ',');
    if (bytes.size() != machine.floatSize()) return std::nullopt;

    uint64_t bits = 0;
    for (size_t index = 0; index < bytes.size(); ++index) {
        const auto byte = parseNumber(bytes[index]);
        if (!byte || *byte > UINT8_MAX) return std::nullopt;
        bits |= uint64_t{*byte} << shiftOfByte(machine, index);
    }
    return bits;
}

int printFloat(const Machine& machine, std::string_view list, Diagnostics& diagnostics) {
    const std::optional<uint64_t> bits = parseBits(machine, list);
    if (!bits) {
        diagnostics.error({}, fmt::format("a float on {} is {} bytes, written with commas between them", machine.name,
                                          machine.floatSize()));
        return kWrongCommandLine;
    }
    fmt::print("floating point value on '{}': {}\n", machine.name, floatValue(machine, *bits));
    return kSuccess;
}

}  // namespace

int convertFloat(const Options& options) {
    Sources sources;
    Diagnostics diagnostics;
    return reporting(diagnostics, sources, options.report, [&] {
        const auto machine = loadMachine(options.compile.target, sources, diagnostics);
        if (!machine) return kFailure;
        const auto convert = options.command == Command::FloatToBytes ? printBytes : printFloat;
        return convert(*machine, options.argument, diagnostics);
    });
}

}  // namespace poly8::driver
