// A whole program in IR: its functions, its data, the names that assembly knows them by, and their order in
// memory. Lowering makes one, the optimizer rewrites it in place, and a code generator consumes it.
//
// Everything that has an address or a name is a Symbol. No address is known yet, except those that the program states:
// "the layout" below is the later stage that chooses them. Prog8 programs may rely on the order of things in a block,
// so each block is kept as a Unit that lists them.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "backends/ir/assembly_flow.hpp"
#include "backends/ir/function.hpp"
#include "backends/ir/guard.hpp"
#include "machine/machine.hpp"
#include "machine/settings.hpp"

namespace poly8::ir {

// A Prog8 block or sub, as a scope for the names in assembly. They are looked up from the inside out.
struct Scope {
    std::string assemblyName;  // "p8b_main", "p8s_start"; empty for the root
    ScopeId parent = ScopeId::None;
};

enum class SymbolKind : uint8_t {
    Variable,  // `size` bytes that the layout places: scalars, arrays, strings, struct instances, slabs, frames
    Fixed,     // `size` bytes at the address `value`. It may overlap other Fixed symbols, but no Variable
    Function,
    Label,     // a place in a function's code, or between a unit's items
    Constant,  // for assembly only: a name for `value`
    Alias,     // for assembly only: a name for `target` + `value`, such as `p8v_table_msb`
    Linker,    // defined by the layout under its assemblyName: prog8_program_start, prog8_program_end
};

enum SymbolTrait : uint16_t {
    // Code that the IR does not show may read or write it, or another sub names it: it is @shared or @dirty, or named
    // from assembly. It never becomes an SSA value or shares its bytes, and stores to it stay. Taking its address in
    // the IR does not set this, since the Address instruction shows that.
    Exposed = 1,
    Volatile = 2,    // a device or an interrupt handler may use it at any time: no access to it is Plain
    Keep = 4,        // emitted even if nothing refers to it
    Automatic = 8,   // a scalar parameter or local of `owner`, and so a candidate to become SSA values
    ReadOnly = 16,   // provably never written, so it may stay in ROM. Set by the optimizer
    Slab = 32,       // raw storage from memory(), which is never cleared
    Uncleared = 64,  // needs no clearing at start-up: @dirty variables, and frames
    PreferZeroPage = 128,
    RequireZeroPage = 256,  // @requirezp, or used by assembly as (name),y
    NotZeroPage = 512,
    Breakpoint = 1024,  // the Label of a %breakpoint
    // Working storage, whose contents mean nothing once its users have returned: a parameter, or an operand of the
    // library's float arithmetic. An interrupt handler that uses it too is not sharing data with the program, so it
    // saves and restores it. See guard.hpp.
    Scratch = 2048,
    // A bool by which library code asks whether it ever runs in an interrupt. The optimizer fills in the answer, so
    // that the code's precautions fold away in other programs.
    Contended = 4096,
    // With the ROM's floats a store rounds, so a float variable stays in memory. This one, a parameter that stands for
    // FAC1, must not round, and so does become SSA values.
    Unrounded = 8192,
    DeclaredConst = 16384,  // `const` data in a program with run-time checks, which a store to it stops
};

enum class AddressPart : uint8_t { Whole, Low, High };  // Whole is pointer-sized; the others are a byte

// A place in initial data where the layout writes `symbol + addend`, or one byte of that.
struct Relocation {
    uint32_t offset = 0;
    SymbolId symbol = SymbolId::None;
    int32_t addend = 0;
    AddressPart part = AddressPart::Whole;
};

struct Symbol {
    SymbolKind kind = SymbolKind::Variable;
    std::string name;          // for people: "main.start.count", "main.identity__ubyte"
    std::string assemblyName;  // unique in its scope: "p8v_count"
    ScopeId scope = ScopeId::Root;
    Span span;
    uint16_t traits = 0;  // SymbolTrait
    bool removed = false;

    FunctionId function = FunctionId::None;  // for the kind Function
    FunctionId owner = FunctionId::None;     // the sub that declares it, if any
    SymbolId target = SymbolId::None;        // for the kind Alias
    int64_t value = 0;                       // an address, a number or an offset: see SymbolKind

    uint32_t size = 0;
    uint32_t alignment = 1;
    std::vector<uint8_t> initial;  // `size` bytes in the machine's byte order, or empty for all zeros
    std::vector<Relocation> relocations;

    // Set by the 6502 generator: the Variable lives at this zero page address. Start-up code gives it its
    // initial value, or clears it unless it is Uncleared.
    std::optional<uint8_t> zeroPageAddress;
    // Its bytes must lie where its unit lists it, even in a ROM: it follows a label, or its block has an address.
    bool staysInPlace = false;
    Note whyWritable;         // set by the optimizer: why a ROM must copy this initial data to RAM
    std::string description;  // for listings: a specialization's bindings, "T = ubyte"
    // Set by the optimizer: the bit by which Instruction::regions says that a pointer may reach it, or 0 if none does.
    // See analysis/program/address_flow.hpp.
    uint32_t region = UINT32_MAX;

    bool is(uint16_t anyTrait) const { return (traits & anyTrait) != 0; }
};

// A piece of the user's or the library's assembly. The assembler parses `text` again when it lays it out.
struct Assembly {
    std::string text;
    Span span;                         // where `text` stands in its file, byte for byte
    ScopeId scope = ScopeId::Root;     // its names are looked up, and its labels defined, here
    std::vector<SymbolId> references;  // what it names, or whose scope defines a label that it names
    bool unknownEffects = true;        // else it reads and writes only `references`, and calls nothing else
    AssemblyFlow flow;
};

// One thing in a Unit.
struct Item {
    enum class Kind : uint8_t { Symbol, Assembly, Bytes, Align, Jump };

    Kind kind = Kind::Symbol;
    SymbolId symbol = SymbolId::None;  // Symbol: a Function, Label or Variable. Jump: an entry of %jmptable
    AssemblyId assembly{};
    std::vector<uint8_t> bytes;  // %asmbinary, %tiles
    uint32_t alignment = 1;
    Span span;
};

// A Prog8 block, whose items keep their order in memory. The layout skips removed symbols, places Variables without
// initial data elsewhere, and finds room for the functions and Variables that no unit lists. Items other than
// Functions and Variables are never removed, and keep alive what they refer to.
struct Unit {
    ScopeId scope = ScopeId::Root;
    std::optional<uint32_t> address;
    std::vector<Item> items;
    Span span;
};

// An instruction that was inlined came from `callee`, through a call at `call`, itself inlined at `parent`.
struct InlineSite {
    SymbolId callee = SymbolId::None;
    Span call;
    InlineSiteId parent = InlineSiteId::None;
};

// For `poly8 test`: a function that initializes the blocks and then runs one test.
struct TestEntry {
    std::string name;
    Span span;
    FunctionId function = FunctionId::None;
};

struct Module {
    Machine machine;
    Settings settings;

    // Deques, so that references stay valid as they grow. Entries are marked `removed` and never erased, so ids do too.
    std::deque<Symbol> symbols;
    std::deque<Function> functions;
    std::vector<Scope> scopes{Scope{}};
    std::vector<Assembly> assembly;
    std::vector<Unit> units;
    std::vector<Signature> signatures;  // of indirect calls
    std::vector<InlineSite> inlineSites;
    std::vector<Guard> guards;  // set by the optimizer

    // Where the program starts. With Keep symbols and units' items, these are the roots of what is reachable. They have
    // no parameters or results, and returning from one ends the program with status 0.
    FunctionId entry = FunctionId::None;
    std::vector<TestEntry> tests;

    Symbol& operator[](SymbolId id) { return symbols[index(id)]; }
    const Symbol& operator[](SymbolId id) const { return symbols[index(id)]; }
    Function& operator[](FunctionId id) { return functions[index(id)]; }
    const Function& operator[](FunctionId id) const { return functions[index(id)]; }
    const Scope& operator[](ScopeId id) const { return scopes[index(id)]; }
    const Assembly& operator[](AssemblyId id) const { return assembly[index(id)]; }

    SymbolId add(Symbol symbol);
    ScopeId add(Scope scope);
    AssemblyId add(Assembly piece);
    // Adds the symbol as a Function, with a scope of its assemblyName and a function that has no blocks yet.
    FunctionId addFunction(Symbol symbol, Signature signature);
    std::vector<FunctionId> functionIds() const;  // those not removed, in order

    // The symbol that an Alias points into, or any other symbol itself. The Alias's offset is dropped.
    SymbolId resolveAlias(SymbolId id) const { return (*this)[id].kind == SymbolKind::Alias ? (*this)[id].target : id; }

    Type pointerType() const { return integerOfSize(machine.pointerSize); }
    uint32_t sizeOf(Type type) const { return type == Type::Float ? machine.floatSize() : bitsOf(type) / 8; }
    const Function& callee(const Instruction& call) const { return (*this)[(*this)[call.symbol].function]; }
    const Signature& signatureOf(const Instruction& call) const;  // of a Call or a CallIndirect
};

}  // namespace poly8::ir
