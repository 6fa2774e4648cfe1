// The pieces of a listing, which NAME.list and the review page share. Operands use the program's own names, as short
// as they can be within the sub at hand.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "backends/assembler/assembler.hpp"
#include "backends/assembler/instruction_set.hpp"

namespace poly8::assembler {

class Lister {
public:
    explicit Lister(const Assembled& listed);

    std::string instruction(const Line& line, std::string_view bytes) const;
    std::string expression(const Expression& value, const Line& line) const;
    std::string name(SymbolId symbol, const Line& line) const;

    // Those that stand straight before an instruction, without the label of its sub.
    std::vector<std::string> labelsBefore(const Line& line) const;

private:
    const Assembled& assembled;
    std::unordered_map<SymbolId, uint32_t> numbers;  // of the labels with no name, counted within their sub
    std::unordered_map<const Line*, std::vector<SymbolId>> labels;
};

// "4", or "4-5" if it varies, with a "*" where a page crossing may cost a cycle.
std::string cyclesText(const Timing& timing);

}  // namespace poly8::assembler
