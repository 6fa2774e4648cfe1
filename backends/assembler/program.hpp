// What the assembler takes in: a tree of symbols, and segments of items. Generated code arrives as structured
// instructions, and inline assembly as text that is turned into the same instructions.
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

enum class SymbolId : uint32_t {
    Root = 0,               // the outermost scope
    Here = UINT32_MAX - 1,  // in an expression: the address of the instruction
    None = UINT32_MAX,
};

enum class Part : uint8_t { Whole, Low, High };

// part(symbol - minus + addend). Either symbol may be None.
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

enum class SymbolKind : uint8_t {
    Scope,  // a block or a struct type
    Sub,
    Variable,
    Constant,
    Label,  // written by the programmer
    Local,  // made by a code generator, or `+`, `-` and `_name`
};

// Every symbol is also a scope. It gets its value from `definition`, or else from a Label item.
struct Symbol {
    std::string name;       // as inline assembly spells it, "p8v_count"; empty if it cannot be named
    std::string shownName;  // as the program spells it, "count"; an empty one is numbered within its scope
    SymbolId scope = SymbolId::Root;
    SymbolKind kind = SymbolKind::Label;
    std::optional<Expression> definition;
    uint32_t size = 0;  // of a variable or a struct type
    Span span;
};

// The meaning of the small fields is the CPU's own: see mos6502.hpp and m68k_*.hpp.
struct Operand {
    uint8_t mode = 0;
    uint8_t base = 0;
    uint8_t index = 0;
    Expression expression;
};

struct Instruction {
    uint8_t operation = 0;
    uint8_t width = 0;
    uint8_t condition = 0;
    uint8_t flags = 0;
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

struct Bytes {
    std::string bytes;
};

// Zeros, or unused room in a segment that is not stored.
struct Reserve {
    uint32_t size = 0;
};

struct Align {
    uint32_t boundary = 1;
};

// The item's span begins where the text does, so that errors point into it.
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

// One sub, variable or piece of assembly: the unit of size reports and of headings in listings.
struct Chunk {
    SymbolId owner = SymbolId::None;
    Code items;
    std::vector<std::string> heading;  // lines that describe it
    bool staysAdjacent = false;        // no gap may come before it: the chunk before may run or be indexed into it
    bool runsBesideBasic = false;      // it runs while the BASIC ROM is visible, so it cannot lie under it
};

// A run of addresses. It starts at `start`, or else where the segment `follows` ends. If it is also stored after
// that segment, it starts where its own stored bytes end.
struct Segment {
    std::string name;  // `.section NAME` adds to a segment that has no chunks
    std::optional<uint32_t> start;
    std::optional<size_t> follows;
    std::optional<size_t> storedAfter;   // its bytes lie after that segment's, and start-up code copies them
    bool stored = true;                  // its bytes are in the image
    std::optional<size_t> region;        // the one that it must fit in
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
    uint32_t zeroPageUsed = 0;
    uint32_t zeroPageAvailable = 0;
    std::vector<SymbolId> breakpoints;
    std::map<SymbolId, Note> whyInRam;  // for data that start-up code copies from a ROM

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
