// Cuts assembly text into statements, and pairs each directive that opens a block with the one that closes it.
//
//     loop:  lda  table,x   ; comment
//     label  word operands
//
// Operands stay text, because their meaning depends on the values of the pass. Reading never fails: a line that makes
// no sense is an error only if it is run, so the false arm of an `.if` may hold anything.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "backends/assembler/instruction_set.hpp"
#include "backends/assembler/language/operation.hpp"
#include "backends/assembler/language/scanning.hpp"

namespace poly8::assembler {

struct Statement {
    std::string_view text;  // all of it, without the comment
    std::string_view label;
    std::string_view word;  // the mnemonic, directive, macro name or assignment operator
    std::string_view operands;
    Operation operation = Operation::None;
    uint8_t size = 0;                    // in bytes, of each value of a data directive
    Operation closes = Operation::None;  // of an End: the family of the blocks that it closes
    bool hasColon = false;               // after the label
    bool exact = true;  // `span` covers `text` byte for byte, which is not so after a macro's substitutions

    // A block's statements form a chain: `.if` points to its `.else`, and that to the `.endif`. This is the index of
    // the next one, or 0 if there is none.
    uint32_t next = 0;

    Span span;

    // The place in the source of a view into `text`. For any other piece it is the whole statement's.
    Span spanOf(std::string_view piece) const;
};

using Statements = std::vector<Statement>;

// The statements of a piece of assembly, an included file or a macro's expansion.
struct SourceText {
    std::deque<std::string> expandedLines;  // what an expansion's statements point into; the others point at the source
    Statements statements;
};

// The statements of all lines that are not empty, with their blocks paired. The views point into `text`, and `span`
// begins where it does.
Statements readStatements(std::string_view text, Span span, Cpu cpu);

// The two halves of that. The first leaves `span` to the caller, and the second sets `next`.
Statement readStatement(std::string_view line, Cpu cpu);
void pairBlocks(Statements& statements);

}  // namespace poly8::assembler
