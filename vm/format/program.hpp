// A program for the VM, as backends/bytecode makes it, a .p8vm file stores it and the interpreter runs it. It has
// instructions, the first contents of the registers and of memory, and side tables that lead back to the source.
//
// The VM is a register machine with no stack frames. All subs share one array of registers, which is as long as the
// program needs, and a recursive sub saves and restores its own around a call.
//
// Code is not in memory, and an instruction is known by its index in Program::code. So that a program can still keep a
// pointer to code, a sub or label whose address is taken has one byte of memory, which Program::codeAddresses maps to
// its instruction.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/constant_data.hpp"

namespace poly8::vm {

enum class Opcode : uint8_t {
#define OPCODE(name, text, shape) name,
#include "vm/format/opcodes.inc"
#undef OPCODE
};

struct OpcodeInfo {
    std::string_view text;   // its name in a listing
    std::string_view shape;  // a letter for each field: see opcodes.inc
};

inline constexpr OpcodeInfo kOpcodes[] = {
#define OPCODE(name, text, shape) {text, shape},
#include "vm/format/opcodes.inc"
#undef OPCODE
};

constexpr std::string_view shapeOf(Opcode opcode) { return kOpcodes[static_cast<size_t>(opcode)].shape; }

// What a program can ask of the computer that runs it, with the Service instruction.
enum class Service : uint32_t {
#define SERVICE(name, number, group) name = number,
#include "vm/format/services.inc"
#undef SERVICE
};

enum class ServiceGroup : uint8_t { System, Floats, Files, Graphics, Tasks };

constexpr ServiceGroup groupOf(Service service) {
    switch (service) {
#define SERVICE(name, number, group) \
    case Service::name: return ServiceGroup::group;
#include "vm/format/services.inc"
#undef SERVICE
    }
    return ServiceGroup::System;  // for a number that validate() refuses
}

std::string_view serviceName(uint32_t number);  // empty if there is no such service

// Why a Trap instruction stops the program. The numbers are part of the file format.
enum class Fault : uint8_t {
    Bounds,  // reports the index and the length
    NullPointer,
    DivisionByZero,
    Assert,
    AssertEq,  // these three report the actual value and the expected one
    AssertEqBool,
    AssertEqFloat,
    Unreachable,

    // Since version 2.
    AssertEqUnsigned,
    ConstStore,  // reports an address in the data
};
constexpr uint32_t kFaultCount = static_cast<uint32_t>(Fault::ConstStore) + 1;

// The first registers carry results, and the arguments of services and of subs called by address.
constexpr uint32_t kSharedRegisters = 32;

// In place of an index of Program::locations.
constexpr uint32_t kNone = UINT32_MAX;

struct Instruction {
    Opcode opcode = Opcode::Return;
    std::array<uint32_t, 4> fields{};  // a, b, c and d
    uint32_t location = kNone;         // in Program::locations
};

// A place in the source, for the trace of a fault and for profiles.
struct Location {
    uint32_t file = 0;  // in Program::names, as is `sub`
    uint32_t line = 0;
    uint32_t column = 0;
    uint32_t sub = 0;
    uint32_t caller = kNone;  // if the sub was inlined: the call, an earlier location
};

// Bytes that memory starts with. The rest of it starts as zeros.
struct Segment {
    uint32_t address = 0;
    std::string bytes;
};

// A call or a jump through a pointer that holds `address` goes to `instruction`.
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
    uint32_t memorySize = 0x10000;  // in bytes; a power of two, so that a mask keeps an address inside it
    uint32_t entry = 0;             // the first instruction to run
    std::vector<Instruction> code;
    std::vector<uint64_t> registers;  // their first values
    std::vector<Segment> data;
    std::vector<CodeAddress> codeAddresses;  // sorted by address
    std::vector<ConstantData> constants;     // sorted by address; a store to one is a fault. Since version 2

    // For messages and reports. They do not affect what the program does.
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
