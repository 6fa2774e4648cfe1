// A statement is `[label[:]] [word [operands]] [; comment]`.
//
// Most assemblers know a label by its starting in the first column. Assembly inside a Prog8 program is indented as a
// whole, so here a first word is a label if it is no mnemonic or directive. That takes a macro's name for a label too,
// since macros are not known until the text is run; the interpreter puts that right.
#include "backends/assembler/language/statement.hpp"

#include <algorithm>

#include "backends/assembler/language/directives.hpp"
#include "support/text.hpp"

namespace poly8::assembler {
namespace {

std::string_view withoutComment(std::string_view line) {
    for (size_t at = 0; at < line.size(); ++at) {
        if (line[at] == ';') return trim(line.substr(0, at));
        if (isQuote(line[at])) at += quotedLength(line.substr(at)) - 1;
    }
    return trim(line);
}

// Such as `loop`, `.byte`, `move.w` or `#copy`. In a macro's body it may hold parameters: `ld\1`, `skip\@`.
std::string_view firstWord(std::string_view text) {
    size_t length = text.starts_with('#') ? 1 : 0;
    for (; length < text.size(); ++length) {
        const char c = text[length];
        const bool isOfParameter = c == '\\' || (c == '@' && length > 0 && text[length - 1] == '\\');
        if (!continuesName(c) && c != '.' && !isOfParameter) break;
    }
    return text.substr(0, length);
}

// The length of the `=`, `:=`, `+=` or the like that the text starts with, or 0.
size_t assignmentLength(std::string_view text) {
    if (text.starts_with('=')) return 1;
    for (const std::string_view spelling :
         {":=", "+=", "-=", "*=", "/=", "%=", "|=", "&=", "^=", "<<=", ">>=", "**=", "..=", "::="})
        if (text.starts_with(spelling)) return spelling.size();
    return 0;
}

Operation assignmentOf(const Statement& statement) {
    if (statement.label == "*") return Operation::Origin;
    if (statement.word == "=") return Operation::Equate;
    return statement.word.starts_with(':') ? Operation::Assign : Operation::Update;
}

// Whether the word says what to do. `#copy` is a macro's call. In 64tass so is `.copy`, if it is no directive, but in
// Motorola syntax that is a local label.
bool isOperationWord(std::string_view word, Cpu cpu) {
    if (word.starts_with('#') || (word.starts_with('.') && cpu != Cpu::M68000)) return true;
    return instructionSet(cpu).isMnemonic(word) || findDirective(word, cpu) != nullptr;
}

// Sets the statement's label, if it has one, and gives the text after that.
std::string_view readLabel(Statement& statement, Cpu cpu) {
    // `+` and `-` are anonymous labels, and the `*` of `* = $c000` is read as a label too.
    const std::string_view text = statement.text;
    const bool isSign = text.starts_with('+') || text.starts_with('-') || text.starts_with('*');
    std::string_view word = isSign ? text.substr(0, 1) : firstWord(text);

    // In `list..=[1]` the dots belong to the operator.
    if (word.ends_with("..")) word.remove_suffix(2);
    if (word.empty()) return text;

    std::string_view after = text.substr(word.size());
    statement.hasColon = after.starts_with(':') && assignmentLength(after) == 0;
    if (statement.hasColon) after.remove_prefix(1);
    after = trim(after);

    // Even a mnemonic is a name in `inc: rts` and in `dec = 10`.
    const bool isSurelyName = isSign || statement.hasColon || after.starts_with('=') || after.starts_with(":=");
    if (!isSurelyName && isOperationWord(word, cpu)) return text;

    statement.label = word;
    return after;
}

// Whether the operation starts another arm in a block of this family.
bool divides(Operation operation, Operation family) {
    if (family == Operation::If) return operation == Operation::Else || operation == Operation::ElseIf;
    if (family == Operation::Switch) return operation == Operation::Else || operation == Operation::Case;
    return false;
}

// The span of a view into a text that starts where `whole` does.
Span subspan(Span whole, std::string_view text, std::string_view piece) {
    const uint32_t begin = whole.begin + static_cast<uint32_t>(piece.data() - text.data());
    return {whole.file, begin, begin + static_cast<uint32_t>(piece.size()), whole.inlinedAt};
}

}  // namespace

Span Statement::spanOf(std::string_view piece) const {
    if (!exact || !span.valid() || piece.empty() || !isViewInto(piece, text)) return span;
    return subspan(span, text, piece);
}

Statement readStatement(std::string_view line, Cpu cpu) {
    // In Motorola syntax a line that starts with `*` is a comment.
    Statement statement{.text = withoutComment(line)};
    if (cpu == Cpu::M68000 && statement.text.starts_with('*')) statement.text = {};

    const std::string_view rest = readLabel(statement, cpu);
    if (rest.empty()) return statement;

    const size_t assignment = statement.label.empty() ? 0 : assignmentLength(rest);
    statement.word = assignment != 0 ? rest.substr(0, assignment) : firstWord(rest);
    statement.operands = trim(rest.substr(statement.word.size()));

    if (assignment != 0) {
        statement.operation = assignmentOf(statement);
    } else if (const Directive* directive = findDirective(statement.word, cpu)) {
        statement.operation = directive->operation;
        statement.size = directive->size;
        statement.closes = directive->closes;
    } else if (instructionSet(cpu).isMnemonic(statement.word)) {
        statement.operation = Operation::Instruction;
    } else {
        statement.operation = statement.word.empty() ? Operation::Unknown : Operation::MacroCall;
    }
    return statement;
}

// A block that is never closed, and an `.else` or `.endif` that belongs to none, are left unpaired for the interpreter
// to report.
void pairBlocks(Statements& statements) {
    struct OpenBlock {
        Operation family;
        uint32_t lastLink;  // of its chain: the opener, or the latest divider
    };
    std::vector<OpenBlock> open;

    for (uint32_t at = 0; at < statements.size(); ++at) {
        const Statement& statement = statements[at];
        const Operation operation = statement.operation;
        const Operation inside = open.empty() ? Operation::None : open.back().family;

        // Inside `.comment` only another `.comment` opens a block, so that half an `.if` can be commented out.
        const bool isCommentedOut = inside == Operation::Comment && operation != Operation::Comment;
        if (operation == Operation::End && statement.closes == inside) {
            statements[open.back().lastLink].next = at;
            open.pop_back();
        } else if (opensBlock(operation) && !isCommentedOut) {
            open.push_back({familyOf(operation), at});
        } else if (divides(operation, inside)) {
            statements[open.back().lastLink].next = at;
            open.back().lastLink = at;
        }
    }
}

Statements readStatements(std::string_view text, Span span, Cpu cpu) {
    // Text that the compiler has made up has no span, or a shorter one, which then stands for each of its lines.
    const bool exact = span.valid() && span.end - span.begin >= text.size();

    Statements statements;
    for (size_t start = 0; start < text.size();) {
        const size_t end = std::min(text.find('\n', start), text.size());
        Statement statement = readStatement(text.substr(start, end - start), cpu);
        start = end + 1;
        if (statement.text.empty()) continue;

        statement.exact = exact;
        statement.span = exact ? subspan(span, text, statement.text) : span;
        statements.push_back(statement);
    }

    pairBlocks(statements);
    return statements;
}

}  // namespace poly8::assembler
