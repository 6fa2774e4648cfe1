// The checked, concrete program, which is all that lowering sees of the front end. It has types (types.hpp), symbols
// (symbols.hpp) and the trees of expressions and statements (tree.hpp), but no generics.
//
// The user's code has been checked whole when a Program is handed out. The library has not: a compile should pay only
// for what it reaches, so lowering calls `check` for each symbol before it looks inside.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/program/symbols.hpp"

namespace poly8::sema {

class Program {
public:
    explicit Program(const Machine& machine) : types(machine) {}
    virtual ~Program() = default;

    // Resolves a symbol. Of a sub it also checks the body and resolves the members, though it leaves the bodies of
    // nested subs alone; of a block it checks the items. Cheap when repeated. False, with errors recorded, if the
    // symbol is faulty.
    virtual bool check(Symbol& symbol) = 0;

    // For running the sub at compile time: checks it now, and gives its body, with the assertions in every build. Null
    // if it is faulty, or if it is still being checked and so has led to this request.
    virtual const Statements* bodyToRun(Sub& sub) = 0;

    // Null if there is none. The result is resolved, an alias gives its target, and `private` is no obstacle.
    virtual Block* findBlock(std::string_view name) = 0;
    virtual Symbol* findMember(Scope& scope, std::string_view name) = 0;

    Types types;
    std::vector<Block*> blocks;         // `main` first, then in the order of the modules
    std::vector<Sub*> specializations;  // of generics, and the cases of overloads; grows as the library is checked
    Sub* start = nullptr;               // `main.start`; null only where it is optional, as in a file of tests

    // Whether the condition of a `%if` holds in a sub. One that is faulty, or in an arm that is not taken, is absent.
    std::map<std::pair<const Scope*, const ast::Conditional*>, bool> conditions;
};

// The user's part of the program as text, with specializations and conversions written out. `--emit ast` prints it.
std::string print(const Program& program, const Sources& sources);

}  // namespace poly8::sema
