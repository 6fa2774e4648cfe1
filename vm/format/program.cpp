// Validates a program. For speed, the interpreter checks no register number and no jump target, and a trace indexes the
// side tables as it finds them. So every index that a file supplies is checked here, once, before the program runs.
#include "vm/format/program.hpp"

#include <algorithm>
#include <bit>

namespace poly8::vm {
namespace {

// In bytes. It bounds what a file can make the VM allocate.
constexpr uint32_t kLargestMemory = 1U << 24;

// The registers and the jump target, which the opcode's shape points out.
bool indicesFit(const Program& program, const Instruction& instruction) {
    const std::string_view shape = shapeOf(instruction.opcode);
    for (size_t at = 0; at < shape.size(); ++at) {
        const uint32_t field = instruction.fields[at];
        const bool isRegister = shape[at] == 'r' || shape[at] == 'w';
        const bool isTarget = shape[at] == 't';
        if (isRegister && field >= program.registers.size()) return false;
        if (isTarget && field >= program.code.size()) return false;
    }
    return true;
}

// The plain numbers, where a wrong one would be an undefined shift in the host or lead out of a table.
bool numbersFit(const Program& program, size_t at) {
    const Instruction& instruction = program.code[at];
    const auto [a, b, c, d] = instruction.fields;
    switch (instruction.opcode) {
        case Opcode::Concat: return d < 32;         // the shift's count
        case Opcode::MulAdd: return d >> 16 <= 32;  // the result's width in bits
        case Opcode::Push:
        case Opcode::Pop: return d <= sizeof(double);  // the bytes of one register
        case Opcode::Service: return !serviceName(d).empty();
        case Opcode::Trap: return d < kFaultCount;
        case Opcode::Table: return c < program.code.size() - at - 1;  // its c + 1 rows lie within the code
        default: return true;
    }
}

bool isValid(const Program& program, size_t at) {
    const Instruction& instruction = program.code[at];
    if (static_cast<size_t>(instruction.opcode) >= std::size(kOpcodes)) return false;
    if (instruction.location != kNone && instruction.location >= program.locations.size()) return false;
    return indicesFit(program, instruction) && numbersFit(program, at);
}

bool isValidLocation(const Program& program, size_t at) {
    const Location& location = program.locations[at];
    const bool hasNames = std::max(location.file, location.sub) < program.names.size();

    // Since a caller comes earlier, a chain of inlined calls cannot be a cycle.
    const bool chainEnds = location.caller == kNone || location.caller < at;
    return hasNames && chainEnds;
}

}  // namespace

std::string_view serviceName(uint32_t number) {
    switch (number) {
#define SERVICE(name, value, group) \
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

    // Nothing runs after a Trap, so with one at the end, every other instruction has a next one.
    if (program.code.back().opcode != Opcode::Trap) return "code that runs past its end";

    for (const Segment& segment : program.data)
        if (segment.address + segment.bytes.size() > program.memorySize) return "data outside its memory";

    // A store finds them by binary search.
    const auto overlaps = [](const ConstantData& one, const ConstantData& next) {
        return uint64_t{one.address} + one.size > next.address;
    };
    if (std::ranges::adjacent_find(program.constants, overlaps) != program.constants.end())
        return "unsorted const data";

    // A call through a pointer finds its instruction by binary search.
    if (!std::ranges::is_sorted(program.codeAddresses, {}, &CodeAddress::address)) return "unsorted code addresses";
    for (const CodeAddress& each : program.codeAddresses)
        if (each.instruction >= program.code.size()) return "an address outside its code";

    for (size_t at = 0; at < program.locations.size(); ++at)
        if (!isValidLocation(program, at)) return "a faulty source location";
    return {};
}

}  // namespace poly8::vm
