// Data that the program writes in an expression, without declaring it: strings, lists, struct instances and memory
// blocks. Each becomes a resolved Variable with a made-up name, so that later stages treat it like any other.
//
// The names appear in listings. They are chosen to change as little as possible when the program does, so that two
// listings can be compared: a string is named by a hash of its bytes, and the others are numbered within their scope.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "frontend/program/symbols.hpp"
#include "frontend/sema/node_factory.hpp"

namespace poly8::sema {

class LiteralPool {
public:
    LiteralPool(NodeFactory& factory, Types& all) : nodes(factory), types(all) {}

    // The one variable for all literals of these encoded characters, which come without a terminator.
    Variable& sharedString(std::string characters, Span span);

    // Each call makes a new variable, which belongs to `scope` without being one of its members.
    Variable& newList(const Type* array, Span span, Scope* scope);
    Variable& newInstance(const Type* structType, Span span, Scope* scope);
    Variable& newCopyOfString(const Variable& shared, Span span, Scope* scope);

    // If `value` is the address of an instance that nothing has named, it takes the name of the variable that starts
    // with it: in `^^Enemy boss = ["grum", 400]`, `instance_1` becomes `boss_instance_1`.
    void nameInstanceAfter(const Symbol& holder, const Expression& value);

    // The one block of this name. A new one has the length 0, until its caller gives it a size.
    Variable& memoryBlock(const std::string& name, Span span);

    // The blocks that were made since the last call.
    std::vector<const Variable*> takeNewMemoryBlocks() { return std::exchange(newMemoryBlocks, {}); }

private:
    Variable& newVariable(std::string name, Variable::Role role, const Type* type, Span span, Scope* parent);
    std::string numberedName(std::string_view stem, const Scope* scope);

    NodeFactory& nodes;
    Types& types;

    std::unordered_map<std::string_view, Variable*> strings;       // by made-up name
    std::unordered_map<std::string_view, Variable*> memoryBlocks;  // by name
    std::vector<const Variable*> newMemoryBlocks;
    std::unordered_map<const Scope*, uint32_t> lastNumbers;
};

}  // namespace poly8::sema
