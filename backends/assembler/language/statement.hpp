// Cuts assembly text into statements, and pairs each directive that opens a block with the one that closes it.
// Operands stay text, because their meaning depends on the values of the pass.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "backends/assembler/instruction_set.hpp"

namespace poly8::assembler {

// clang-format off
enum class Operation : uint8_t {
    None, Instruction, MacroCall, Equate, Assign, Update, Origin, Unknown, Unsupported, Ignored,
    // Data.
    Values, ReturnAddresses, Text, NullText, CountedText, ShiftText, ShiftLeftText, Fill, Space, Block68k, Align, Even,
    Cnop, Binary,
    // These open a block.
    If, IfZero, IfPlus, IfMinus, IfDefined, IfUndefined, Switch, For, ScopedFor, Repeat, ScopedRepeat, While,
    ScopedWhile, ScopedMacro, SegmentMacro, Function, Proc, Block, Namespace, Struct, Union, Section, Virtual, Logical, Weak, Comment,
    With, Page, Encode,
    // These divide or close one.
    ElseIf, Else, Case, End,
    ShortFunction, Break, BreakIf, Continue, ContinueIf, Instance, PlaceSection, Include, ScopedInclude, Error, ErrorIf, Warning,
    WarningIf, SetCpu, Encoding, DefineCharacters, DefineEscape,
};
// clang-format on

struct Statement {
    std::string_view text;  // all of it, without the comment
    std::string_view label;
    std::string_view word;  // the mnemonic, directive, macro name or assignment operator
    std::string_view operands;
    Operation operation = Operation::None;
    uint8_t size = 0;       // of each value of a data directive
    bool hasColon = false;  // after the label
    bool exact = true;      // `span` covers `text` byte for byte, which is not so after a macro's substitutions
    uint32_t next = 0;      // the statement that divides or closes the block that this one opens; 0 if there is none
    Span span;

    Span spanOf(std::string_view piece) const;
};

using Statements = std::vector<Statement>;

// The views point into `text`, and `span` begins where it does.
Statements readStatements(std::string_view text, Span span, Cpu cpu);
Statement readStatement(std::string_view line, Cpu cpu);
void pairBlocks(Statements& statements);

bool opensBlock(Operation operation);

inline bool isBlank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }
inline bool isDigit(char c) { return c >= '0' && c <= '9'; }
inline bool startsName(char c) { return ((c | ' ') >= 'a' && (c | ' ') <= 'z') || c == '_' || (c & 0x80) != 0; }
inline bool continuesName(char c) { return startsName(c) || isDigit(c); }

size_t dottedNameLength(std::string_view text);  // 0 if it does not start with a name
size_t quotedLength(std::string_view text);      // of the string that it starts with; all of it if unclosed
size_t closingBracket(std::string_view text);    // of the one that it starts with; npos if there is none

}  // namespace poly8::assembler
