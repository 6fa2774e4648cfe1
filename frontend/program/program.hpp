// The checked, concrete program. The user's code is checked whole before this is handed out. The library is checked
// piece by piece, as `check` asks for it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "frontend/program/symbols.hpp"

namespace poly8::sema {

class Program {
public:
    explicit Program(const Machine& machine) : types(machine) {}
    virtual ~Program() = default;

    // Resolves a symbol, and checks a sub's body (with its members, but not its nested subs' bodies) or a block's
    // items. Cheap when repeated. False, with errors recorded, if it is faulty.
    virtual bool check(Symbol& symbol) = 0;

    // Null if there is none. The result is resolved, an alias gives its target, and `private` is no obstacle.
    virtual Block* findBlock(std::string_view name) = 0;
    virtual Symbol* findMember(Scope& scope, std::string_view name) = 0;

    Types types;
    std::vector<Block*> blocks;         // `main` first, then in the order of the modules
    std::vector<Sub*> specializations;  // and cases; grows as the library is checked
    Sub* start = nullptr;               // null if the program may lack one, and does
};

// The user's part of the program as text, with specializations and conversions written out.
std::string print(const Program& program, const Sources& sources);

}  // namespace poly8::sema
