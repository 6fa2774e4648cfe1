// A statement is `[label[:]] [word [operands]] [; comment]`. A first word that is no mnemonic or directive is a
// label, whatever its column, because assembly inside a Prog8 program is indented as a whole.
#include "backends/assembler/language/statement.hpp"

#include <algorithm>
#include <span>

#include "support/text.hpp"

namespace poly8::assembler {
namespace {

using enum Operation;

struct Directive {
    std::string_view name;
    Operation operation;
    uint8_t size = 0;  // for End: the operation whose block it closes
};

constexpr uint8_t closes(Operation opener) { return static_cast<uint8_t>(opener); }

// clang-format off
constexpr Directive kTass64[] = {
    {"byte", Values, 1}, {"word", Values, 2}, {"if", If}, {"endif", End, closes(If)}, {"else", Else},
    {"char", Values, 1}, {"sint", Values, 2}, {"addr", Values, 2}, {"long", Values, 3}, {"lint", Values, 3},
    {"dword", Values, 4}, {"dint", Values, 4}, {"rta", ReturnAddresses, 2}, {"text", Text}, {"null", NullText},
    {"ptext", CountedText}, {"shift", ShiftText}, {"shiftl", ShiftLeftText}, {"fill", Fill}, {"align", Align},
    {"binary", Binary}, {"ifne", If}, {"ifeq", IfZero}, {"ifpl", IfPlus}, {"ifmi", IfMinus}, {"elsif", ElseIf},
    {"elif", ElseIf}, {"fi", End, closes(If)}, {"switch", Switch}, {"case", Case}, {"default", Else},
    {"endswitch", End, closes(Switch)}, {"for", For}, {"bfor", ScopedFor}, {"rept", Repeat}, {"brept", ScopedRepeat},
    {"while", While}, {"bwhile", ScopedWhile}, {"next", End, closes(For)}, {"endfor", End, closes(For)},
    {"endrept", End, closes(For)}, {"endwhile", End, closes(For)}, {"break", Break}, {"breakif", BreakIf},
    {"continue", Continue}, {"continueif", ContinueIf}, {"macro", ScopedMacro}, {"segment", SegmentMacro},
    {"endm", End, closes(ScopedMacro)}, {"endmacro", End, closes(ScopedMacro)}, {"endsegment", End, closes(ScopedMacro)},
    {"proc", Proc}, {"pend", End, closes(Proc)}, {"endproc", End, closes(Proc)}, {"block", Block},
    {"bend", End, closes(Block)}, {"endblock", End, closes(Block)}, {"namespace", Namespace},
    {"endn", End, closes(Namespace)}, {"endnamespace", End, closes(Namespace)}, {"struct", Struct},
    {"ends", End, closes(Struct)}, {"endstruct", End, closes(Struct)}, {"union", Union}, {"endu", End, closes(Union)},
    {"endunion", End, closes(Union)}, {"dstruct", Instance}, {"dunion", Instance}, {"section", Section},
    {"send", End, closes(Section)}, {"endsection", End, closes(Section)}, {"dsection", PlaceSection},
    {"virtual", Virtual}, {"endv", End, closes(Virtual)}, {"endvirtual", End, closes(Virtual)}, {"logical", Logical},
    {"here", End, closes(Logical)}, {"endlogical", End, closes(Logical)}, {"weak", Weak},
    {"endweak", End, closes(Weak)}, {"comment", Comment}, {"endc", End, closes(Comment)},
    {"endcomment", End, closes(Comment)}, {"page", Page}, {"endp", End, closes(Page)}, {"endpage", End, closes(Page)},
    {"encode", Encode}, {"endencode", End, closes(Encode)}, {"include", Include}, {"binclude", ScopedInclude},
    {"error", Error}, {"cerror", ErrorIf}, {"warn", Warning}, {"cwarn", WarningIf}, {"cpu", SetCpu}, {"enc", Encoding},
    {"cdef", DefineCharacters}, {"edef", DefineEscape}, {"var", Assign}, {"proff", Ignored}, {"pron", Ignored},
    {"hidemac", Ignored}, {"showmac", Ignored}, {"as", Ignored}, {"xs", Ignored}, {"function", Function},
    {"endf", End, closes(Function)}, {"endfunction", End, closes(Function)}, {"sfunction", ShortFunction},
    {"with", With}, {"endwith", End, closes(With)}, {"goto", Unsupported}, {"lbl", Unsupported},
    {"offs", Unsupported}, {"eor", Unsupported}, {"tdef", Unsupported}, {"seed", Ignored}, {"al", Unsupported},
    {"xl", Unsupported}, {"dpage", Unsupported}, {"databank", Unsupported}, {"option", Unsupported},
    {"assert", Unsupported}, {"check", Unsupported}, {"autsiz", Ignored}, {"mansiz", Ignored},
};

constexpr Directive kMotorola[] = {
    {"dc.b", Text, 1}, {"dc.w", Values, 2}, {"dc.l", Values, 4}, {"dc", Values, 2}, {"ds.b", Space, 1},
    {"ds.w", Space, 2}, {"ds.l", Space, 4}, {"ds", Space, 2}, {"dcb.b", Block68k, 1}, {"dcb.w", Block68k, 2},
    {"dcb.l", Block68k, 4}, {"dcb", Block68k, 2}, {"blk.b", Block68k, 1}, {"blk.w", Block68k, 2},
    {"blk.l", Block68k, 4}, {"even", Even}, {"cnop", Cnop}, {"align", Align, 2}, {"equ", Equate}, {"set", Assign},
    {"incbin", Binary}, {"include", Include}, {"if", If}, {"ifne", If}, {"ifeq", IfZero}, {"ifge", IfPlus},
    {"iflt", IfMinus}, {"ifd", IfDefined}, {"ifnd", IfUndefined}, {"else", Else}, {"endif", End, closes(If)},
    {"endc", End, closes(If)}, {"rept", Repeat}, {"endr", End, closes(For)}, {"macro", SegmentMacro},
    {"endm", End, closes(ScopedMacro)}, {"fail", Error}, {"xdef", Ignored}, {"xref", Ignored}, {"public", Ignored},
    {"section", Unsupported}, {"org", Unsupported},
};
// clang-format on

const Directive* findDirective(std::string_view word, Cpu cpu) {
    const bool motorola = cpu == Cpu::M68000;
    if (!motorola && !word.starts_with('.')) return nullptr;
    const std::string name = lowercase(motorola ? word : word.substr(1));
    const std::span<const Directive> table = motorola ? std::span<const Directive>(kMotorola) : kTass64;
    const auto found = std::ranges::find(table, name, &Directive::name);
    return found == table.end() ? nullptr : &*found;
}

std::string_view withoutComment(std::string_view line) {
    for (size_t at = 0; at < line.size(); ++at) {
        if (line[at] == ';') return trim(line.substr(0, at));
        if (line[at] == '"' || line[at] == '\'') at += quotedLength(line.substr(at)) - 1;
    }
    return trim(line);
}

// A name that may start with `.` or `#`. In a macro's body it may also hold parameters.
std::string_view firstWord(std::string_view text) {
    size_t length = text.starts_with('#') ? 1 : 0;
    while (length < text.size() && (continuesName(text[length]) || text[length] == '.' || text[length] == '\\' ||
                                    (text[length] == '@' && length > 0 && text[length - 1] == '\\')))
        ++length;
    return text.substr(0, length);
}

// The length of `=`, `:=`, `+=`, `<<=` and so on.
size_t assignmentLength(std::string_view text) {
    if (text.starts_with('=')) return 1;
    for (const std::string_view spelling :
         {":=", "+=", "-=", "*=", "/=", "%=", "|=", "&=", "^=", "<<=", ">>=", "**=", "..=", "::="})
        if (text.starts_with(spelling)) return spelling.size();
    return 0;
}

bool isOperation(std::string_view word, Cpu cpu) {
    if (word.starts_with('#') || (word.starts_with('.') && cpu != Cpu::M68000)) return true;
    return instructionSet(cpu).isMnemonic(word) || findDirective(word, cpu) != nullptr;
}

// Takes the label off `rest`, if it has one.
void readLabel(std::string_view& rest, Statement& statement, Cpu cpu) {
    const bool isSign = rest.starts_with('+') || rest.starts_with('-') || rest.starts_with('*');
    std::string_view word = isSign ? rest.substr(0, 1) : firstWord(rest);
    if (word.ends_with("..")) word.remove_suffix(2);
    if (word.empty()) return;
    std::string_view after = rest.substr(word.size());
    statement.hasColon = after.starts_with(':') && assignmentLength(after) == 0;
    if (statement.hasColon) after.remove_prefix(1);
    after = trim(after);
    if (!isSign && !statement.hasColon && !after.starts_with('=') && !after.starts_with(":=") && isOperation(word, cpu))
        return;
    statement.label = word;
    rest = after;
}

Operation family(Operation opener) {
    if (opener >= If && opener <= IfUndefined) return If;
    if (opener >= For && opener <= ScopedWhile) return For;
    return opener == SegmentMacro ? ScopedMacro : opener;
}

}  // namespace

size_t dottedNameLength(std::string_view text) {
    if (text.empty() || !startsName(text[0])) return 0;
    size_t length = 1;
    while (length < text.size() && (continuesName(text[length]) ||
                                    (text[length] == '.' && length + 1 < text.size() && startsName(text[length + 1]))))
        ++length;
    return length;
}

size_t quotedLength(std::string_view text) {
    const size_t end = text.find(text[0], 1);
    return end == std::string_view::npos ? text.size() : end + 1;
}

size_t closingBracket(std::string_view text) {
    int depth = 0;
    for (size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (c == '"' || c == '\'') at += quotedLength(text.substr(at)) - 1;
        if (c == '(' || c == '[') ++depth;
        if ((c == ')' || c == ']') && --depth == 0) return at;
    }
    return std::string_view::npos;
}

std::vector<std::string_view> splitOperands(std::string_view text) {
    std::vector<std::string_view> pieces;
    if (text.empty()) return pieces;
    int depth = 0;
    size_t start = 0;
    for (size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (c == '"' || c == '\'') at += quotedLength(text.substr(at)) - 1;
        if (c == '(' || c == '[') ++depth;
        if (c == ')' || c == ']') --depth;
        if (c == ',' && depth == 0) {
            pieces.push_back(trim(text.substr(start, at - start)));
            start = at + 1;
        }
    }
    pieces.push_back(trim(text.substr(start)));
    return pieces;
}

Span Statement::spanOf(std::string_view piece) const {
    const std::less<> before;
    if (!exact || !span.valid() || piece.empty() || before(piece.data(), text.data()) ||
        before(text.data() + text.size(), piece.data() + piece.size()))
        return span;
    const auto begin = span.begin + static_cast<uint32_t>(piece.data() - text.data());
    return {span.file, begin, begin + static_cast<uint32_t>(piece.size()), span.inlinedAt};
}

bool opensBlock(Operation operation) { return operation >= If && operation <= Encode; }

Statement readStatement(std::string_view line, Cpu cpu) {
    Statement statement;
    std::string_view rest = withoutComment(line);
    if (cpu == Cpu::M68000 && rest.starts_with('*')) rest = {};
    statement.text = rest;
    readLabel(rest, statement, cpu);
    if (rest.empty()) return statement;

    const size_t assignment = statement.label.empty() ? 0 : assignmentLength(rest);
    statement.word = assignment != 0 ? rest.substr(0, assignment) : firstWord(rest);
    statement.operands = trim(rest.substr(statement.word.size()));
    if (assignment != 0) {
        const bool isOrigin = statement.label == "*";
        statement.operation = isOrigin ? Origin : assignment == 1 ? Equate : statement.word[0] == ':' ? Assign : Update;
    } else if (const Directive* directive = findDirective(statement.word, cpu)) {
        statement.operation = directive->operation;
        statement.size = directive->size;
    } else if (instructionSet(cpu).isMnemonic(statement.word)) {
        statement.operation = Operation::Instruction;
    } else {
        statement.operation = statement.word.empty() ? Unknown : MacroCall;
    }
    return statement;
}

void pairBlocks(Statements& statements) {
    struct Open {
        Operation kind;
        uint32_t last;  // the opener, or the latest divider
    };
    std::vector<Open> open;
    for (uint32_t at = 0; at < statements.size(); ++at) {
        const Statement& statement = statements[at];
        const Operation inside = open.empty() ? None : open.back().kind;
        const Operation operation = statement.operation;
        if (operation == End && statement.size == closes(inside)) {
            statements[open.back().last].next = at;
            open.pop_back();
        } else if (inside == Comment && operation != Comment) {
            continue;
        } else if (opensBlock(operation)) {
            open.push_back({family(operation), at});
        } else if ((inside == If && (operation == Else || operation == ElseIf)) ||
                   (inside == Switch && (operation == Else || operation == Case))) {
            statements[open.back().last].next = at;
            open.back().last = at;
        }
    }
}

Statements readStatements(std::string_view text, Span span, Cpu cpu) {
    Statements statements;
    const bool exact = span.valid() && span.end - span.begin >= text.size();
    for (size_t start = 0; start < text.size();) {
        const size_t end = std::min(text.find('\n', start), text.size());
        Statement statement = readStatement(text.substr(start, end - start), cpu);
        start = end + 1;
        if (statement.text.empty()) continue;
        const auto begin = span.begin + static_cast<uint32_t>(statement.text.data() - text.data());
        statement.exact = exact;
        statement.span =
            exact ? Span{span.file, begin, begin + static_cast<uint32_t>(statement.text.size()), span.inlinedAt} : span;
        statements.push_back(statement);
    }
    pairBlocks(statements);
    return statements;
}

}  // namespace poly8::assembler
