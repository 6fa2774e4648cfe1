// Decides the `%if`s of one sub while its names are being declared.
//
// A name may be used above its declaration, so a condition may need what the arm of a later `%if` declares. Each `%if`
// therefore waits until all that is outside the arms has been declared, and is then decided after those that it needs.
#pragma once

#include <functional>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "frontend/program/symbols.hpp"

namespace poly8::sema {

class Checker;

class PendingArms {
public:
    // What the sub's declarer does on request.
    struct Declare {
        std::function<void(const ast::Statements&)> arm;       // which calls `add` for each `%if` in it
        std::function<void(std::string_view)> early;           // a loop's variable or a ref, which otherwise come last
        std::function<void(const ast::Identifier&)> poisoned;  // a name of an arm whose condition is faulty
    };

    PendingArms(Checker& owner, Scope& sub, Declare requests)
        : checker(owner), scope(sub), declare(std::move(requests)) {}

    void add(const ast::Conditional& conditional);

    // Also those that are added on the way.
    void decideAll();

private:
    void decideOne(const ast::Conditional& conditional);
    void declareWhatIsNamedIn(Span text);

    Checker& checker;
    Scope& scope;
    Declare declare;

    std::vector<const ast::Conditional*> all;
    std::unordered_set<const ast::Conditional*> started;

    // By name, those that declare it in some arm and that no search has come to yet.
    std::unordered_map<std::string_view, std::vector<const ast::Conditional*>> declarers;
    std::unordered_set<const ast::Statement*> searched;
};

}  // namespace poly8::sema
