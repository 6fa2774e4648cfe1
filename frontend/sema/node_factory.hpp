// Makes the symbols, statements and expressions of the checked tree, in the compilation's arena. It applies no rule of
// typing: the caller has already converted the operands, and says which type the result has.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>

#include "frontend/program/symbols.hpp"
#include "frontend/sema/options.hpp"
#include "frontend/sema/reporter.hpp"
#include "support/arena.hpp"

namespace poly8::sema {

class NodeFactory {
public:
    NodeFactory(Arena& storage, const Types& all, const Machine& target, const ModuleOptions& modules, Reporter& errors)
        : arena(storage), types(all), machine(target), options(modules), reporter(errors) {}

    // ---- Symbols and statements

    // The symbol is not yet entered in its parent's members. `arguments` go to its constructor.
    template <typename Derived, typename... Arguments>
    Derived& newSymbol(std::string_view name, Span span, Scope* parent, Arguments... arguments) {
        Derived& symbol = *arena.make<Derived>(arguments...);
        initialize(symbol, name, span, parent);
        return symbol;
    }

    // A symbol's name is a view, usually of the source. This gives a made-up name as long a life.
    std::string_view keep(std::string name) { return keptNames.emplace_back(std::move(name)); }

    template <typename Node>
    Node& newStatement(Span span) {
        Node& statement = *arena.make<Node>();
        statement.span = span;
        return statement;
    }

    // ---- Expressions

    Expression* node(ExpressionKind kind, const Type* type, Span span, Expressions operands = {});

    // Nodes may be shared, so one is changed only in a copy. The operands are not copied.
    Expression* copy(const Expression* original) { return arena.make<Expression>(*original); }

    // Stands for something whose error has been reported.
    Expression* poison(Span span) { return node(ExpressionKind::Error, types.error(), span); }

    // A constant of this very type, into which the value is wrapped.
    Expression* integer(int64_t value, const Type* type, Span span);
    Expression* boolean(bool value, Span span) { return integer(value ? 1 : 0, types.boolean(), span); }

    // A constant that is typed as if the program had written it in decimal: it has the smallest type that holds it,
    // and adapts to the operand beside it.
    Expression* literal(int64_t value, Span span);

    // Reports an error if the machine's floats cannot hold the value.
    const Expression* real(double value, Span span, Literal looseness);

    const Expression* variable(Variable& symbol, Span span);
    const Expression* symbolAddress(Symbol* symbol, Span span);
    Expression* result(size_t index, const Type* type, Span span);
    Expression* conversion(const Expression* operand, const Type* to, Span span);  // even to the operand's own type
    Expression* unary(Operator op, const Expression* operand, Span span);          // of the operand's type
    const Expression* logicalNot(const Expression* operand, Span span);            // folds a constant

    // These two are poisoned if an operand is. `binary` folds two integers, wrapping as the run-time operation would,
    // and spans both operands.
    const Expression* builtin(Builtin which, const Type* type, Span span, Expressions operands);
    Expression* binary(Operator op, const Type* type, const Expression* left, const Expression* right);

private:
    void initialize(Symbol& symbol, std::string_view name, Span span, Scope* parent);

    Arena& arena;
    const Types& types;
    const Machine& machine;
    const ModuleOptions& options;
    Reporter& reporter;

    uint32_t symbolCount = 0;
    std::deque<std::string> keptNames;  // a deque never moves its elements
};

// Whether any of them has the error type.
bool anyPoisoned(const Expressions& expressions);

// Whether all are constants of the kind Integer.
bool allIntegerConstants(const Expressions& expressions);

}  // namespace poly8::sema
