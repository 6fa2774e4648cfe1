// How symbols, numbers, expressions and instructions are written for another assembler.
//
// poly8's symbols form a tree of scopes, and many have no name. The three assemblers have three different ideas of
// scope, so the text uses none: each symbol gets one flat name that all of them accept, `main.start.count` becoming
// `main_start_count`.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "backends/assembler/instruction_set.hpp"
#include "backends/formats/output_file.hpp"

namespace poly8::formats {

using assembler::Syntax;

// False for None, and for Here, the address of the instruction.
inline bool isSymbol(SymbolId id) { return id != SymbolId::None && id != SymbolId::Here; }

// `table+2`, `end-start` or `<(table+2)`, for an expression that has a symbol.
std::string spellSum(const Expression& expression, const std::function<std::string(SymbolId)>& name);

class Speller {
public:
    Speller(const Assembled& program, Syntax dialect);

    std::string name(SymbolId symbol) const;
    std::string number(int64_t value) const;

    // With its symbols if the dialect can compute it, and otherwise as its value at that line.
    std::string expression(const Expression& expression, const Line& line) const;
    std::string instruction(const Line& line, const PlacedSegment& segment) const;

    // The segment in which a Label line gives the symbol its value. Null if none does.
    const PlacedSegment* segmentOf(SymbolId symbol) const { return segments[static_cast<size_t>(symbol)]; }

private:
    void giveQualifiedNames();
    void flattenNames();
    bool canCompute(const Expression& expression) const;

    const Assembled& assembled;
    Syntax syntax;

    // By symbol.
    std::vector<std::string> names;
    std::vector<const PlacedSegment*> segments;
};

}  // namespace poly8::formats
