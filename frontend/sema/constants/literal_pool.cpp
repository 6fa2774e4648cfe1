// Strings are looked up by their made-up names, as in a hash table with linear probing: if other bytes have the name
// already, the next number is tried.
#include "frontend/sema/constants/literal_pool.hpp"

#include <fmt/core.h>

#include "support/hash.hpp"

namespace poly8::sema {
namespace {

constexpr std::string_view kInstanceStem = "instance_";

}  // namespace

Variable& LiteralPool::sharedString(std::string characters, Span span) {
    const Type* type = types.string(static_cast<uint32_t>(characters.size()));
    std::string bytes = std::move(characters) + '\0';

    for (uint32_t hash = hashBytes(bytes);; hash++) {
        std::string name = fmt::format("string_{:08x}", hash);
        const auto found = strings.find(name);
        if (found == strings.end()) {
            Variable& made = newVariable(std::move(name), Variable::Role::StringLiteral, type, span, nullptr);
            made.bytes = std::move(bytes);
            strings.emplace(made.name, &made);
            return made;
        }
        if (found->second->bytes == bytes) return *found->second;
    }
}

Variable& LiteralPool::newList(const Type* array, Span span, Scope* scope) {
    return newVariable(numberedName("list_", scope), Variable::Role::ArrayLiteral, array, span, scope);
}

Variable& LiteralPool::newInstance(const Type* structType, Span span, Scope* scope) {
    return newVariable(numberedName(kInstanceStem, scope), Variable::Role::StructInstance, structType, span, scope);
}

Variable& LiteralPool::newCopyOfString(const Variable& shared, Span span, Scope* scope) {
    Variable& copy = newVariable(numberedName("text_", scope), Variable::Role::StringLiteral, shared.type, span, scope);
    copy.bytes = shared.bytes;
    return copy;
}

void LiteralPool::nameInstanceAfter(const Symbol& holder, const Expression& value) {
    if (!value.is(ExpressionKind::AddressOf) || !value.operands[0]->is(ExpressionKind::Variable)) return;

    auto& instance = value.operands[0]->symbol->as<Variable>();
    if (instance.role == Variable::Role::StructInstance && instance.name.starts_with(kInstanceStem))
        instance.name = nodes.keep(std::string(holder.name) + "_" + std::string(instance.name));
}

Variable& LiteralPool::memoryBlock(const std::string& name, Span span) {
    if (const auto found = memoryBlocks.find(name); found != memoryBlocks.end()) return *found->second;

    const Type* unsized = types.array(types.ubyte(), 0);
    Variable& made = newVariable(name, Variable::Role::MemoryBlock, unsized, span, nullptr);
    memoryBlocks.emplace(made.name, &made);
    newMemoryBlocks.push_back(&made);
    return made;
}

Variable& LiteralPool::newVariable(std::string name, Variable::Role role, const Type* type, Span span, Scope* parent) {
    auto& variable = nodes.newSymbol<Variable>(nodes.keep(std::move(name)), span, parent);
    variable.role = role;
    variable.type = type;
    variable.resolution = Progress::Done;
    return variable;
}

// A number is skipped if the program has declared that very name. There is no scope in a directive's argument.
std::string LiteralPool::numberedName(std::string_view stem, const Scope* scope) {
    std::string name;
    do {
        name = std::string(stem) + std::to_string(++lastNumbers[scope]);
    } while (scope != nullptr && scope->byName.contains(name));
    return name;
}

}  // namespace poly8::sema
