// A whole program in IR: its functions, its data, the names that assembly knows them by, and their order in
// memory. Lowering makes one, the optimizer rewrites it in place, and a code generator consumes it.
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

// A block or sub, as assembly sees it: names are looked up from the inside out.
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
    // Code that the IR does not show may read or write it, or another sub names it: @shared, @dirty, named from
    // assembly. It is never promoted or overlaid, and its stores stay. An Address of it says the rest.
    Exposed = 1,
    Volatile = 2,    // a device or an interrupt handler may use it at any time: no access to it is Plain
    Keep = 4,        // emitted even if nothing refers to it
    Automatic = 8,   // a scalar parameter or local of `owner`
    ReadOnly = 16,   // provably never written, so it may stay in ROM. Set by the optimizer
    Slab = 32,       // from memory(): never cleared
    Uncleared = 64,  // needs no clearing at start-up: @dirty variables, and frames
    PreferZeroPage = 128,
    RequireZeroPage = 256,  // @requirezp, or used by assembly as (name),y
    NotZeroPage = 512,
    Breakpoint = 1024,  // the Label of a %breakpoint
    // Working storage, which means nothing once its users have returned: a parameter, an operand of the library's float
    // arithmetic. An interrupt handler that needs it too saves it, and does not share it. See Guard.
    Scratch = 2048,
    // A bool by which the library asks whether a handler runs the code that reads it. The optimizer fills it in.
    Contended = 4096,
};

enum class AddressPart : uint8_t { Whole, Low, High };  // Whole is pointer-sized; the others are a byte

// An address inside initial data.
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
    uint16_t traits = 0;
    bool removed = false;
    FunctionId function = FunctionId::None;  // for the kind Function
    FunctionId owner = FunctionId::None;     // the sub that declares it, if any
    SymbolId target = SymbolId::None;
    int64_t value = 0;
    uint32_t size = 0;
    uint32_t alignment = 1;
    std::vector<uint8_t> initial;  // `size` bytes in the machine's byte order, or empty for all zeros
    std::vector<Relocation> relocations;
    // Set by the 6502 generator: the Variable lives at this zero page address. Start-up code gives it its
    // initial value, or clears it unless it is Uncleared.
    std::optional<uint8_t> zeroPageAddress;
    bool staysInPlace = false;  // data in a block with an address or after a label: its bytes lie where its unit says
    Note whyWritable;           // set by the optimizer, for initial data that a ROM must copy to RAM
    std::string description;    // for listings: a specialization's bindings, "T = ubyte"
    uint32_t region =
        UINT32_MAX;  // set by the optimizer: one bit of Instruction::regions, or 0 if no pointer gets here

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

// One thing in a unit.
struct Item {
    enum class Kind : uint8_t { Symbol, Assembly, Bytes, Align, Jump };

    Kind kind = Kind::Symbol;
    SymbolId symbol = SymbolId::None;  // Symbol: a Function, Label or Variable. Jump: an entry of %jmptable
    AssemblyId assembly{};
    std::vector<uint8_t> bytes;  // %asmbinary, %tiles
    uint32_t alignment = 1;
    Span span;
};

// A Prog8 block: its items keep their order in memory. The layout skips removed symbols, places Variables
// without initial data elsewhere, and finds room for functions and Variables that no unit lists. Items other than
// Functions and Variables are never removed, and what they refer to is live.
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
    // Deques, so that references stay valid as they grow. Nothing is erased: see `removed`.
    std::deque<Symbol> symbols;
    std::deque<Function> functions;
    std::vector<Scope> scopes{Scope{}};
    std::vector<Assembly> assembly;
    std::vector<Unit> units;
    std::vector<Signature> signatures;
    std::vector<InlineSite> inlineSites;
    std::vector<Guard> guards;  // set by the optimizer
    // The roots, besides Keep symbols and units' items. They take and give nothing. Returning from one ends the
    // program with status 0.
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

    Type pointerType() const { return integerOfSize(machine.pointerSize); }
    uint32_t sizeOf(Type type) const { return type == Type::Float ? machine.floatSize() : bitsOf(type) / 8; }
    const Function& callee(const Instruction& call) const { return (*this)[(*this)[call.symbol].function]; }
    const Signature& signatureOf(const Instruction& call) const;  // of a Call or a CallIndirect
};

}  // namespace poly8::ir
