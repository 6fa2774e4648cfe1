// What the assembler takes in: a tree of symbols, and the code and data of a whole program, without addresses.
//
//     Program   has segments, which are runs of addresses such as "code" and "BSS"
//     Segment   has chunks, one for each sub or variable
//     Chunk     has items: instructions, labels, data and pieces of inline assembly
//
// Generated code arrives as structured instructions. Inline assembly arrives as text, which the assembler turns into
// the same instructions. backends/link builds a Program, and assemble() in assembler.hpp gives it addresses and bytes.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "machine/machine.hpp"
#include "machine/settings.hpp"
#include "support/source.hpp"

namespace poly8::assembler {

// An index into Program::symbols, but for the last two values.
enum class SymbolId : uint32_t {
    Root = 0,               // the outermost scope
    Here = UINT32_MAX - 1,  // in an expression: the address of the instruction
    None = UINT32_MAX,
};

// Whether the id is that of an entry in Program::symbols.
inline bool isRealSymbol(SymbolId id) { return id != SymbolId::Here && id != SymbolId::None; }

// On the 6502: `table`, its low byte `<table`, or its high byte `>table`.
enum class Part : uint8_t { Whole, Low, High };

// part(symbol - minus + addend), as in `>(last - first + 1)`. Either symbol may be None, which counts as zero. This is
// all that a code generator needs. Anything more complex in inline assembly is evaluated to a plain number.
struct Expression {
    SymbolId symbol = SymbolId::None;
    int32_t addend = 0;
    Part part = Part::Whole;
    SymbolId minus = SymbolId::None;

    bool operator==(const Expression&) const = default;
};

inline Expression number(int32_t value) { return {.addend = value}; }
inline Expression address(SymbolId symbol, int32_t addend = 0) { return {symbol, addend}; }
inline Expression lowByte(SymbolId symbol, int32_t addend = 0) { return {symbol, addend, Part::Low}; }
inline Expression highByte(SymbolId symbol, int32_t addend = 0) { return {symbol, addend, Part::High}; }
inline Expression distance(SymbolId from, SymbolId to) { return {.symbol = to, .minus = from}; }

// The expression's value, given those of its two symbols.
inline int64_t expressionValue(const Expression& expression, int64_t symbolValue, int64_t minusValue) {
    // Assembly can define any constant of 64 bits, so the sum is unsigned: it may wrap, but not overflow.
    const auto sum = static_cast<int64_t>(static_cast<uint64_t>(symbolValue) - minusValue + expression.addend);
    if (expression.part == Part::Low) return sum & 0xff;
    if (expression.part == Part::High) return (sum >> 8) & 0xff;
    return sum;
}

enum class SymbolKind : uint8_t {
    Scope,  // a block or a struct type
    Sub,
    Variable,
    Constant,
    Label,  // written by the programmer
    Local,  // made by a code generator, or `+`, `-` and `_name`
};

// A symbol gets its value from `definition`, or else from a Label item. Every symbol is also a scope, so that assembly
// can reach a sub's variable as `p8s_start.p8v_count`.
struct Symbol {
    std::string name;                 // as inline assembly spells it, "p8v_count"; empty if it cannot be named
    std::string shownName;            // as the program spells it, "count"; an empty one is numbered within its scope
    SymbolId scope = SymbolId::Root;  // the symbol that it is a member of
    SymbolKind kind = SymbolKind::Label;
    std::optional<Expression> definition;
    uint32_t size = 0;  // of a variable or a struct type
    Span span;
};

// Operand and Instruction serve every CPU, so their small fields are plain numbers. cpu/mos6502.hpp and
// cpu/m68k_instruction.hpp say what the numbers mean, and have the functions that build instructions.
struct Operand {
    uint8_t mode = 0;       // the addressing mode
    uint8_t base = 0;       // a 68000's register
    uint8_t index = 0;      // a 68000's index register
    Expression expression;  // the address, displacement or immediate value
};

struct Instruction {
    uint8_t operation = 0;  // the mnemonic
    uint8_t width = 0;      // a 68000's size: .b, .w or .l
    uint8_t condition = 0;  // a 68000's condition, or a 65C02's bit number
    uint8_t flags = 0;      // which other forms the assembler may choose for it
    std::array<Operand, 2> operands;
};

// Gives the symbol the current address.
struct Label {
    SymbolId symbol;
};

// One value of 1 to 4 bytes, in the machine's byte order.
struct Datum {
    Expression value;
    uint8_t size = 1;
};

// Bytes that depend on no symbol, such as a string.
struct Bytes {
    std::string bytes;
};

// Zeros, or unused room in a segment that is not stored.
struct Reserve {
    uint32_t size = 0;
};

// Padding up to the next address that is a multiple of `boundary`.
struct Align {
    uint32_t boundary = 1;
};

// Assembly as the programmer wrote it. The item's span begins where the text does, so that errors point into it.
struct InlineAssembly {
    std::string text;
    SymbolId scope = SymbolId::Root;  // where its names are looked up and its labels defined
    bool isolated = false;            // its labels are its own: for text that is pasted more than once
};

struct Item {
    std::variant<Instruction, Label, Datum, Bytes, Reserve, Align, InlineAssembly> content;
    Span span;  // the source that it comes from, if any
};

using Code = std::vector<Item>;

// One sub, variable or piece of assembly. It is the unit of size reports and of headings in listings, and the layout
// never parts it to step over reserved memory.
struct Chunk {
    SymbolId owner = SymbolId::None;  // None for start-up code and padding
    Code items;
    std::vector<std::string> heading;  // lines that describe it in a listing
    bool staysAdjacent = false;        // no gap may come before it: the chunk before may run or be indexed into it
    bool runsBesideBasic = false;      // it runs while the BASIC ROM is visible, so it cannot lie under it
};

// A run of addresses. It starts where the segment `follows` ends, or else at `start`. Segments name each other by their
// index in Program::segments, and only ever name earlier ones.
//
// A segment with `storedAfter` is a copied one: its bytes lie at one address in the image, and start-up code copies
// them to the address where they are used, as a ROM must do with variables that have initial values. If both addresses
// are in one region, the copy starts where the stored bytes end.
struct Segment {
    std::string name;  // `.section NAME` adds to a segment that has no chunks
    std::optional<uint32_t> start;
    std::optional<size_t> follows;
    std::optional<size_t> storedAfter;   // its bytes lie after that segment's, and start-up code copies them
    bool stored = true;                  // its bytes are in the image
    std::optional<size_t> region;        // the index in Program::regions of the memory that it must fit in
    SymbolId storedAt = SymbolId::None;  // gets the address at which its bytes lie
    std::vector<Chunk> chunks;
    Span span;
    bool isChosen = false;              // the programmer gave it its address
    bool goesAround = false;            // its chunks step over reserved memory and over chosen segments
    std::optional<size_t> alsoFollows;  // it starts after this segment too
};

// A memory of the machine that segments fill.
struct Region {
    std::string name;  // "ROM", "RAM", "golden RAM"
    AddressRange range;
    bool readOnly = false;
};

struct Program {
    Machine machine;
    Settings settings;
    std::vector<Symbol> symbols{Symbol{.scope = SymbolId::None, .kind = SymbolKind::Scope}};
    std::vector<Segment> segments;
    std::vector<Region> regions;
    SymbolId entry = SymbolId::None;  // where the machine starts running

    // These play no part in assembling. They are carried along for reports, label files and messages.
    uint32_t zeroPageUsed = 0;
    uint32_t zeroPageAvailable = 0;
    std::vector<SymbolId> breakpoints;
    std::map<SymbolId, Note> whyInRam;  // why a variable is copied from ROM, where it might have stayed

    SymbolId add(Symbol symbol) {
        symbols.push_back(std::move(symbol));
        return static_cast<SymbolId>(symbols.size() - 1);
    }
    Symbol& operator[](SymbolId id) { return symbols[static_cast<size_t>(id)]; }
    const Symbol& operator[](SymbolId id) const { return symbols[static_cast<size_t>(id)]; }
};

// Reads the files that `.include` and `.binary` name, relative to the file `from`. Null if there is no such file.
struct FileReader {
    std::function<std::optional<FileId>(std::string_view path, FileId from)> text;
    std::function<std::optional<std::string>(std::string_view path, FileId from)> binary;
};

}  // namespace poly8::assembler
