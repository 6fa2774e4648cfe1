// Prog8's `-float2bytes` and `-bytes2float`.
#include <fmt/core.h>

#include <charconv>

#include "driver/commands/commands.hpp"
#include "driver/pipeline/compilation.hpp"
#include "driver/reports/report.hpp"
#include "machine/float_format.hpp"
#include "support/text.hpp"

namespace poly8::driver {
namespace {

uint32_t shiftOfByte(const Machine& machine, size_t index) {
    return 8 * (machine.bigEndian() ? machine.floatSize() - 1 - index : index);
}

bool printBytes(const Machine& machine, std::string_view number) {
    double value = 0;
    const auto [end, error] = std::from_chars(number.begin(), number.end(), value);
    if (error != std::errc() || end != number.end()) return false;
    std::string bytes;
    for (size_t index = 0; index < machine.floatSize(); ++index)
        bytes += fmt::format("{}{}", index == 0 ? "" : ",",
                             floatBits(machine, value) >> shiftOfByte(machine, index) & UINT8_MAX);
    fmt::print("{} in bytes on '{}': {}\n", value, machine.name, bytes);
    return true;
}

bool printFloat(const Machine& machine, std::string_view list) {
    const std::vector<std::string_view> bytes = split(list, ',');
    if (bytes.size() != machine.floatSize()) return false;
    uint64_t bits = 0;
    for (size_t index = 0; index < bytes.size(); ++index) {
        const auto byte = parseNumber(bytes[index]);
        if (!byte || *byte > UINT8_MAX) return false;
        bits |= uint64_t{*byte} << shiftOfByte(machine, index);
    }
    fmt::print("floating point value on '{}': {}\n", machine.name, floatValue(machine, bits));
    return true;
}

}  // namespace

int convertFloat(const Options& options) {
    Sources sources;
    Diagnostics diagnostics;
    return reporting(diagnostics, sources, options.report, [&] {
        const auto machine = loadMachine(options.compile.target, sources, diagnostics);
        if (!machine) return kFailure;
        const bool toBytes = options.command == Command::FloatToBytes;
        if (toBytes ? printBytes(*machine, options.argument) : printFloat(*machine, options.argument)) return kSuccess;
        diagnostics.error({}, toBytes ? fmt::format("'{}' is not a number", options.argument)
                                      : fmt::format("a float on {} is {} bytes, written with commas between them",
                                                    machine->name, machine->floatSize()));
        return kWrongCommandLine;
    });
}

}  // namespace poly8::driver
