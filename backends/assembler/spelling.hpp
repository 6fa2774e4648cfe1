// How symbols, expressions and lines are written, for another assembler or for a listing.
#pragma once

#include <string>
#include <vector>

#include "backends/assembler/assembler.hpp"
#include "backends/assembler/instruction_set.hpp"

namespace poly8::assembler {

class Speller {
public:
    // For a listing, names are the program's own, dotted and as short as the sub around them allows. For an
    // assembler they are flat and unique. Either way a label without a name is numbered within its sub.
    enum class Reader : uint8_t { Person, Assembler };

    Speller(const Assembled& program, Syntax dialect, Reader audience);

    std::string name(SymbolId symbol, SymbolId within = SymbolId::None) const;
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
    Reader reader;
    std::vector<std::string> names;  // by symbol
    std::vector<const PlacedSegment*> homes;
};

// The source lines that a run of lines came from, each time that it changes.
class SourceFollower {
public:
    explicit SourceFollower(const Sources& texts) : sources(texts) {}

    struct Quote {
        std::string_view file;
        uint32_t number = 0;
        std::string_view text;
    };

    std::optional<Quote> next(const Line& line);

private:
    const Sources& sources;
    FileId file = FileId::None;
    uint32_t number = 0;
};

}  // namespace poly8::assembler
