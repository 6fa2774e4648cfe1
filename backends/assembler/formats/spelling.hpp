// How symbols, expressions and lines are written for another assembler.
#pragma once

#include <string>
#include <vector>

#include "backends/assembler/assembler.hpp"
#include "backends/assembler/instruction_set.hpp"

namespace poly8::assembler {

// <(table+2), for an expression that has a symbol.
std::string spellSum(const Expression& expression, const std::function<std::string(SymbolId)>& name);

// Names are the program's own, made flat and unique. A label without a name is numbered within its sub.
class Speller {
public:
    Speller(const Assembled& program, Syntax dialect);

    std::string name(SymbolId symbol) const;
    std::string number(int64_t value) const;
    std::string expression(const Expression& expression, const Line& line) const;
    std::string instruction(const Line& line, const PlacedSegment& segment) const;

    // The segment in which a Label line gives the symbol its value, if one does.
    const PlacedSegment* segmentOf(SymbolId symbol) const { return homes[static_cast<size_t>(symbol)]; }

private:
    void numberLabels();
    void flatten();
    bool isWritable(const Expression& expression) const;

    const Assembled& assembled;
    Syntax syntax;
    std::vector<std::string> names;  // by symbol
    std::vector<const PlacedSegment*> homes;
};

// The source lines that a run of lines came from, each time that it changes.
class SourceFollower {
public:
    explicit SourceFollower(const Sources& texts) : sources(texts) {}

    std::optional<std::string_view> next(const Line& line);

private:
    const Sources& sources;
    FileId file = FileId::None;
    uint32_t number = 0;
};

}  // namespace poly8::assembler
