// Without assertions, one leaves only the side effects of its arguments, so that the image does what the tested program
// did:
//
//     assert(pop_item() > 0 and n < 9)   ->   evaluate `pop_item() > 0 and n < 9`
//     assert(n < 9)                      ->   nothing
//
// Terms. A *memory-mapped* variable, `&ubyte border = $d020`, names an address and has no storage of its own. An
// Indirect is an access through an address. `pokemon` stores a byte and gives the old one.
#include "frontend/sema/constants/runnable_bodies.hpp"

#include <algorithm>
#include <unordered_set>

#include "frontend/sema/checker.hpp"
#include "frontend/sema/constants/compile_time.hpp"
#include "frontend/sema/declarations/subs.hpp"

namespace poly8::sema {
namespace {

// ---- The parts of a statement

// Calls `use` with the statement as its own struct, if that has bodies.
template <typename Use>
void asCompound(const Statement& statement, Use use) {
    switch (statement.kind) {
        case StatementKind::If: return use(statement.as<If>());
        case StatementKind::While: return use(statement.as<While>());
        case StatementKind::DoUntil: return use(statement.as<DoUntil>());
        case StatementKind::Repeat: return use(statement.as<Repeat>());
        case StatementKind::Unroll: return use(statement.as<Unroll>());
        case StatementKind::ForRange: return use(statement.as<ForRange>());
        case StatementKind::ForEach: return use(statement.as<ForEach>());
        case StatementKind::When: return use(statement.as<When>());
        case StatementKind::On: return use(statement.as<On>());
        case StatementKind::Defer: return use(statement.as<Defer>());
        default: return;
    }
}

template <typename Node, typename Use>
void forEachBody(Node& node, Use use) {
    if constexpr (requires { node.body; }) use(node.body);
    if constexpr (requires { node.otherwise; }) use(node.otherwise);
    if constexpr (requires { node.choices; })
        for (auto& choice : node.choices) use(choice.body);
}

template <typename Test>
bool anyStatement(const Statements& statements, Test test) {
    return std::ranges::any_of(statements, [&](const Statement* statement) {
        bool isFound = test(*statement);
        asCompound(*statement, [&](const auto& node) {
            forEachBody(node, [&](const Statements& body) { isFound = isFound || anyStatement(body, test); });
        });
        return isFound;
    });
}

Expressions joined(Expressions first, const Expressions& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

// Some may be null.
Expressions expressionsOf(const Statement& statement) {
    switch (statement.kind) {
        case StatementKind::Assignment: return {statement.as<Assignment>().target, statement.as<Assignment>().value};
        case StatementKind::Unpack: {
            const auto& unpack = statement.as<Unpack>();
            return joined(joined({unpack.source}, unpack.targets), unpack.values);
        }
        case StatementKind::Evaluate: return {statement.as<Evaluate>().expression};
        case StatementKind::If: return {statement.as<If>().condition};
        case StatementKind::While: return {statement.as<While>().condition};
        case StatementKind::DoUntil: return {statement.as<DoUntil>().condition};
        case StatementKind::Repeat: return {statement.as<Repeat>().count};
        case StatementKind::ForRange: {
            const auto& loop = statement.as<ForRange>();
            return {loop.variable, loop.first, loop.last, loop.step};
        }
        case StatementKind::ForEach: {
            const auto& loop = statement.as<ForEach>();
            return {loop.variable, loop.array, loop.value};
        }
        case StatementKind::When: return {statement.as<When>().value};
        case StatementKind::On: return {statement.as<On>().index};
        case StatementKind::Goto: return {statement.as<Goto>().address};
        case StatementKind::Return: return joined({statement.as<Return>().source}, statement.as<Return>().values);
        default: return {};
    }
}

// ---- Assertions

// A read of a device may clear a flag, or move on to the next byte. Memory behind a typed pointer is taken to be plain
// data; that is an assumption, and a device that is read through one inside an assertion is not read without it. Taking
// a mapped variable's address counts as a read, which only keeps more than is needed.
bool mayReadDevice(const Expression& value) {
    if (value.is(ExpressionKind::Variable)) return value.symbol->as<Variable>().role == Variable::Role::Mapped;
    return value.is(ExpressionKind::Indirect) && !value.operands[0]->type->is(TypeKind::Pointer);
}

// Only the builtin functions that give a value are listed, since no other can be part of an argument.
bool builtinHasEffects(Builtin builtin) {
    switch (builtin) {
        case Builtin::Pop:
        case Builtin::Pokemon:
        case Builtin::Call:
        case Builtin::CallFar:
        case Builtin::CallFar2: return true;
        default: return false;
    }
}

bool hasEffects(const Expression* value) {
    if (value->is(ExpressionKind::Call) || mayReadDevice(*value)) return true;
    if (value->is(ExpressionKind::Builtin) && builtinHasEffects(value->builtin)) return true;
    return std::ranges::any_of(value->operands, hasEffects);
}

// An argument is kept whole, since `and`, `or` and `if` decide which of its calls are made.
void appendEffects(Checker& checker, const Evaluate& assertion, Statements& code) {
    for (const Expression* argument : assertion.expression->operands) {
        if (!hasEffects(argument)) continue;
        auto& effect = checker.nodes().newStatement<Evaluate>(assertion.span);
        effect.expression = argument;
        code.push_back(&effect);
    }
}

// Every statement with bodies is copied, so the original stays as it is whatever is done to these.
Statements withoutAssertions(Checker& checker, const Statements& statements) {
    Statements kept;
    for (const Statement* statement : statements) {
        if (isAssertion(*statement)) {
            appendEffects(checker, statement->as<Evaluate>(), kept);
            continue;
        }
        asCompound(*statement, [&]<typename Node>(const Node& node) {
            Node& copy = *checker.arena().make<Node>(node);
            forEachBody(copy, [&](Statements& body) { body = withoutAssertions(checker, body); });
            statement = &copy;
        });
        kept.push_back(statement);
    }
    return kept;
}

// ---- Poison

// A mistake is reported where it is declared, and poisons its uses without a word. So a sub can be unfit to run
// although checking it has reported nothing.
class PoisonSearch {
public:
    bool finds(const Statements& body) {
        return anyStatement(body, [&](const Statement& statement) { return finds(expressionsOf(statement)); });
    }

    bool finds(const Expression& value) {
        if (finds(value.type) || finds(value.operands)) return true;
        if (value.is(ExpressionKind::Variable)) return finds(value.symbol->as<Variable>());
        return value.is(ExpressionKind::Call) && value.symbol->is(SymbolKind::Sub) && finds(value.symbol->as<Sub>());
    }

    // Only in its signature.
    bool finds(const Sub& sub) {
        return std::ranges::any_of(sub.parameters, [&](const Variable* each) { return finds(each->type); }) ||
               std::ranges::any_of(sub.results, [&](const SubResult& each) { return finds(each.type); });
    }

private:
    bool finds(const Expressions& values) {
        return std::ranges::any_of(values, [&](const Expression* each) { return each != nullptr && finds(*each); });
    }

    // Data is looked at one level deep: what it points to is another variable, in a chain of any length.
    static bool finds(const Variable& variable) {
        return std::ranges::any_of(variable.data, hasPoisonedPart) ||
               (variable.address != nullptr && variable.address->isError());
    }

    static bool hasPoisonedPart(const Expression* value) {
        return value->isError() || std::ranges::any_of(value->operands, hasPoisonedPart);
    }

    bool finds(const Type* type) {
        if (type->isError()) return true;
        if (type->isAnyArray()) return finds(type->element);
        if (!type->is(TypeKind::Struct) || !structs.insert(type).second) return false;
        return std::ranges::any_of(type->symbol->as<Struct>().fields,
                                   [&](const Field& field) { return finds(field.type); });
    }

    std::unordered_set<const Type*> structs;  // that have been searched
};

}  // namespace

bool isAssertion(const Statement& statement) {
    if (statement.kind != StatementKind::Evaluate) return false;
    const Expression& call = *statement.as<Evaluate>().expression;
    return call.is(ExpressionKind::Builtin) &&
           (call.builtin == Builtin::Assert || call.builtin == Builtin::AssertEqual);
}

void setAssertionsAside(Checker& checker, Sub& sub) {
    if (checker.settings().asserts || !anyStatement(sub.body, isAssertion)) return;
    checker.compileTime().assertedBodies[&sub] = std::exchange(sub.body, withoutAssertions(checker, sub.body));
}

const Statements* runnableBody(Checker& checker, Sub& sub) {
    const size_t failuresBefore = checker.report().failureCount();
    checker.resolve(sub);
    if (sub.resolution != Progress::Done) return nullptr;
    checkBody(checker, sub);
    if (sub.checking != Progress::Done) return nullptr;
    sub.isFaulty |= checker.report().failureCount() != failuresBefore;

    const auto asserted = checker.compileTime().assertedBodies.find(&sub);
    const Statements& body = asserted != checker.compileTime().assertedBodies.end() ? asserted->second : sub.body;
    if (checker.report().failureCount() != 0) {
        PoisonSearch search;
        sub.isFaulty |= search.finds(sub) || search.finds(body);
    }
    return sub.isFaulty ? nullptr : &body;
}

bool isSound(const Expression& value) { return !PoisonSearch().finds(value); }

}  // namespace poly8::sema
