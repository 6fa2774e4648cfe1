// A depth-first walk over a sub's statements. Nested subs are symbols and not statements, so it does not enter them.
#include "backends/lower/statement_queries.hpp"

#include <algorithm>

namespace poly8::lower {
namespace {

using sema::StatementKind;

// The lists that the source nests in a statement. A While's `step` is left out, since the checker writes it.
std::vector<const sema::Statements*> nestedLists(const sema::Statement& node) {
    switch (node.kind) {
        case StatementKind::If: return {&node.as<sema::If>().body, &node.as<sema::If>().otherwise};
        case StatementKind::While: return {&node.as<sema::While>().body};
        case StatementKind::DoUntil: return {&node.as<sema::DoUntil>().body};
        case StatementKind::Repeat: return {&node.as<sema::Repeat>().body};
        case StatementKind::Unroll: return {&node.as<sema::Unroll>().body};
        case StatementKind::ForRange: return {&node.as<sema::ForRange>().body};
        case StatementKind::ForEach: return {&node.as<sema::ForEach>().body};
        case StatementKind::On: return {&node.as<sema::On>().otherwise};
        case StatementKind::Defer: return {&node.as<sema::Defer>().body};
        case StatementKind::When: {
            std::vector<const sema::Statements*> lists;
            for (const sema::When::Choice& choice : node.as<sema::When>().choices) lists.push_back(&choice.body);
            lists.push_back(&node.as<sema::When>().otherwise);
            return lists;
        }
        default: return {};
    }
}

}  // namespace

bool anyStatement(const sema::Statements& statements, const std::function<bool(const sema::Statement&)>& test) {
    for (const sema::Statement* node : statements) {
        if (test(*node)) return true;
        for (const sema::Statements* list : nestedLists(*node))
            if (anyStatement(*list, test)) return true;
    }
    return false;
}

void forEachStatement(const sema::Statements& statements, const std::function<void(const sema::Statement&)>& visit) {
    for (const sema::Statement* node : statements) {
        visit(*node);
        for (const sema::Statements* list : nestedLists(*node)) forEachStatement(*list, visit);
    }
}

bool hasSideEntry(const sema::Statements& statements) {
    return anyStatement(statements, [](const sema::Statement& node) {
        switch (node.kind) {
            case StatementKind::Declaration:
            // These four all become Asm instructions.
            case StatementKind::Assembly:
            case StatementKind::Include:
            case StatementKind::Align:
            case StatementKind::Breakpoint: return true;
            default: return false;
        }
    });
}

bool isIncludedData(const sema::Statement& statement) {
    return statement.kind == StatementKind::Include &&
           statement.as<sema::Include>().format != sema::Include::Format::Assembly;
}

}  // namespace poly8::lower
