// Warns of a store to a loop's copy of a struct that nothing reads, as in `for actor in actors  actor.x++`.
#pragma once

#include <map>
#include <vector>

#include "frontend/program/symbols.hpp"
#include "frontend/sema/reporter.hpp"
#include "frontend/sema/syntax_queries.hpp"

namespace poly8::sema {

class LostStores {
public:
    // These ignore any symbol but a struct that a `for` declares.
    void noteLoop(const Symbol& variable, const ast::For& loop);
    void noteUse(const Symbol& variable, PathView path);  // the path starts at the variable's own name

    void noteArgument(const Symbol& variable, Span argument, const Variable& reference);  // for a plain `ref`

    // Once every use has been seen.
    void warn(Reporter& report) const;

    struct Copy {
        const Type* type = nullptr;
        std::vector<const ast::For*> loops;
        std::vector<ast::Path> uses;
        std::map<uint32_t, const Variable*> references;  // by the position of their arguments
    };

private:
    std::map<uint32_t, Copy> copies;  // by the variable's id
};

}  // namespace poly8::sema
