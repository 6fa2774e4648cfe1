// A program for the VM: instructions over one static file of registers, the initial memory, and side tables that
// lead back to the source. Code is not in memory; a sub or label whose address is taken has a byte there.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace poly8::vm {

enum class Opcode : uint8_t {
#define OPCODE(name, text, shape) name,
#include "vm/format/opcodes.inc"
#undef OPCODE
};

struct OpcodeInfo {
    std::string_view text;
    std::string_view shape;
};

inline constexpr OpcodeInfo kOpcodes[] = {
#define OPCODE(name, text, shape) {text, shape},
#include "vm/format/opcodes.inc"
#undef OPCODE
};

constexpr std::string_view shapeOf(Opcode opcode) { return kOpcodes[static_cast<size_t>(opcode)].shape; }

enum class Service : uint32_t {
#define SERVICE(name, number) name = number,
#include "vm/format/services.inc"
#undef SERVICE
};

std::string_view serviceName(uint32_t number);  // empty if there is no such service

// Why a Trap instruction stops the program. Part of the file format.
enum class Fault : uint8_t {
    Bounds,
    NullPointer,
    DivisionByZero,
    Assert,
    AssertEq,
    AssertEqBool,
    AssertEqFloat,
    Unreachable
};

// The first registers carry results, and the arguments of services and of subs called by address.
constexpr uint32_t kSharedRegisters = 32;
constexpr uint32_t kNone = UINT32_MAX;

struct Instruction {
    Opcode opcode = Opcode::Return;
    std::array<uint32_t, 4> fields{};  // a, b, c and d
    uint32_t location = kNone;         // in Program::locations
};

struct Location {
    uint32_t file = 0;  // in Program::names, as is `sub`
    uint32_t line = 0;
    uint32_t column = 0;
    uint32_t sub = 0;
    uint32_t caller = kNone;  // if the sub was inlined: the call, an earlier location
};

struct Segment {
    uint32_t address = 0;
    std::string bytes;
};

struct CodeAddress {
    uint32_t address = 0;
    uint32_t instruction = 0;
};

struct Sub {
    std::string name;
    uint32_t first = 0;  // its code runs from this instruction to the next sub's
};

struct Variable {
    std::string name;
    uint32_t address = 0;
    uint32_t size = 0;
};

struct Program {
    uint32_t memorySize = 0x10000;  // a power of two
    uint32_t entry = 0;
    std::vector<Instruction> code;
    std::vector<uint64_t> registers;  // their first values
    std::vector<Segment> data;
    std::vector<CodeAddress> codeAddresses;  // sorted by address

    std::vector<std::string> names;
    std::vector<Location> locations;
    std::vector<Sub> subs;            // sorted by first instruction
    std::vector<Variable> variables;  // sorted by address

    // Not stored in files.
    std::vector<uint32_t> testEntries;  // the first instruction for each of the module's tests
    uint32_t firstConstant = 0;         // registers from here on are constants
};

// What is wrong with the program, or nothing. A program that passes cannot reach outside the VM.
std::string validate(const Program& program);

}  // namespace poly8::vm
