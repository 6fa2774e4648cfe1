#include "vm/format/program.hpp"

#include <algorithm>
#include <bit>

namespace poly8::vm {
namespace {

constexpr uint32_t kLargestMemory = 1U << 24;

bool fieldsFit(const Program& program, const Instruction& instruction) {
    const std::string_view shape = shapeOf(instruction.opcode);
    for (size_t at = 0; at < shape.size(); ++at) {
        const uint32_t field = instruction.fields[at];
        if ((shape[at] == 'r' || shape[at] == 'w') && field >= program.registers.size()) return false;
        if (shape[at] == 't' && field >= program.code.size()) return false;
    }
    return true;
}

bool isValid(const Program& program, size_t at) {
    const Instruction& instruction = program.code[at];
    if (static_cast<size_t>(instruction.opcode) >= std::size(kOpcodes) || !fieldsFit(program, instruction))
        return false;
    if (instruction.location != kNone && instruction.location >= program.locations.size()) return false;
    const auto [a, b, c, d] = instruction.fields;
    switch (instruction.opcode) {
        case Opcode::Concat: return d < 32;
        case Opcode::MulAdd: return d >> 16 <= 32;
        case Opcode::Push:
        case Opcode::Pop: return d <= sizeof(double);
        case Opcode::Service: return !serviceName(d).empty();
        case Opcode::Trap: return d <= static_cast<uint32_t>(Fault::Unreachable);
        case Opcode::Table: return c < program.code.size() - at - 1;
        default: return true;
    }
}

}  // namespace

std::string_view serviceName(uint32_t number) {
    switch (number) {
#define SERVICE(name, value) \
    case value: return #name;
#include "vm/format/services.inc"
#undef SERVICE
        default: return {};
    }
}

std::string validate(const Program& program) {
    if (!std::has_single_bit(program.memorySize) || program.memorySize > kLargestMemory) return "a wrong memory size";
    if (program.registers.size() < kSharedRegisters) return "too few registers";
    if (program.entry >= program.code.size()) return "no entry point";
    for (size_t at = 0; at < program.code.size(); ++at)
        if (!isValid(program, at)) return "a faulty instruction, number " + std::to_string(at);
    if (program.code.back().opcode != Opcode::Trap) return "code that runs past its end";
    for (const Segment& segment : program.data)
        if (segment.address + segment.bytes.size() > program.memorySize) return "data outside its memory";
    if (!std::ranges::is_sorted(program.codeAddresses, {}, &CodeAddress::address)) return "unsorted code addresses";
    for (const CodeAddress& each : program.codeAddresses)
        if (each.instruction >= program.code.size()) return "an address outside its code";
    for (size_t at = 0; at < program.locations.size(); ++at) {
        const Location& location = program.locations[at];
        if (std::max(location.file, location.sub) >= program.names.size() ||
            (location.caller != kNone && location.caller >= at))
            return "a faulty source location";
    }
    return {};
}

}  // namespace poly8::vm
