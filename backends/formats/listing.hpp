// The listing, NAME.list, and the pieces of it that the review page shares. Unlike the assembly text it is for people:
// it shows addresses, bytes and cycles, and operands have the program's own names. docs/listings.md shows one.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "backends/assembler/instruction_set.hpp"
#include "backends/formats/output_file.hpp"

namespace poly8::formats {

OutputFile listingFile(const Assembled& assembled, const Sources& sources);

// Spells what stands on a line. A name is as short as it can be in the sub that holds the line: `count` in
// `main.start`, `start.count` elsewhere in `main`. A label with no name is `_1`, `_2` and so on within its sub.
class Lister {
public:
    explicit Lister(const Assembled& listed);

    std::string instruction(const Line& line, std::string_view bytes) const;
    std::string expression(const Expression& value, const Line& line) const;
    std::string name(SymbolId symbol, const Line& line) const;

    // Those that stand straight before the line, without the label of its sub.
    std::vector<std::string> labelsBefore(const Line& line) const;

private:
    const Assembled& assembled;
    std::unordered_map<SymbolId, uint32_t> numbers;  // of the labels with no name
    std::unordered_map<const Line*, std::vector<SymbolId>> labels;
};

// "4", or "4-5" if it varies, with a "*" where a page crossing may cost a cycle.
std::string cyclesText(const assembler::Timing& timing);

}  // namespace poly8::formats
