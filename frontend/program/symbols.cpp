// A symbol's full name is the path of scopes from its block down to it.
#include "frontend/program/symbols.hpp"

namespace poly8::sema {

std::string qualifiedName(const Symbol& symbol) {
    if (symbol.parent == nullptr) return std::string(symbol.name);
    return qualifiedName(*symbol.parent) + "." + std::string(symbol.name);
}

}  // namespace poly8::sema
