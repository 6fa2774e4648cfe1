// A ref can reach its callee in three ways:
//
//     by shape     the copy names the place, and takes only its indexes. It is the fastest, and the only way for an
//                  element of a split array or an array of structs
//     by address   one copy serves all places that have one
//     by value     for a `const ref` to what is no place
#include "frontend/sema/references/arguments.hpp"

#include <algorithm>

#include "frontend/sema/checker.hpp"
#include "frontend/sema/expressions/conversions.hpp"
#include "frontend/sema/expressions/places.hpp"
#include "frontend/sema/references/copies.hpp"
#include "frontend/sema/references/reference_table.hpp"
#include "frontend/sema/references/references.hpp"
#include "frontend/sema/references/slices.hpp"

namespace poly8::sema {
namespace {

enum class Way : uint8_t { Shape, Address, Either };

bool isSplitElement(const Expression& place) {
    return place.is(ExpressionKind::Element) && place.operands[0]->type->isSplit();
}

// For a place that has an address.
Way wayToPass(const Checker& checker, const Expression& place) {
    const Expression& root = rootOf(place);
    if (!root.is(ExpressionKind::Variable) || root.type->is(TypeKind::Slice))
        return checker.settings().checks && root.is(ExpressionKind::Indirect) ? Way::Either : Way::Address;

    // The compiler's own packed literals are too many to get a copy each. The parts of a `const` struct would be
    // constants in the copy, and constants have stricter rules.
    const auto& variable = root.symbol->as<Variable>();
    if (variable.parent == nullptr || variable.role == Variable::Role::ArrayLiteral) return Way::Address;
    if (variable.isConstant && !root.type->is(TypeKind::Array)) return Way::Address;

    // An index would be multiplied by the size of a packed struct at every access.
    if (root.type->is(TypeKind::Array)) return root.type->element->isScalar() ? Way::Either : Way::Address;

    // The variable of a reentrant sub belongs to one call, and lowering refuses a recursion that gets its address. A
    // scalar that goes by address can leave memory again once the callee is inlined.
    for (const Scope* scope = variable.parent; scope->is(SymbolKind::Sub); scope = scope->parent)
        if (scope->as<Sub>().isReentrant || root.type->isScalar()) return Way::Address;
    return Way::Either;
}

// An address and a length describe any part of a packed array, but only the whole of a split one, whose high bytes lie
// as far after the low ones as it is long.
bool isDescribedByAddress(const Expression& array) {
    const bool isPart = array.is(ExpressionKind::Slice) && array.operands.size() > 1;
    return hasAddress(array) && !(isPart && array.type->isSplit());
}

class Binder {
public:
    Binder(Checker& owner, Sub& callee, Expressions given, Span where)
        : checker(owner), sub(callee), arguments(std::move(given)), call(where), bindings(arguments.size()) {}

    BoundCall run() {
        for (size_t i = 0; i < arguments.size(); i++) arguments[i] = bind(i, arguments[i]);
        if (anyPoisoned(arguments)) return {};

        if (!negotiable.empty() && !affordsCopy(checker, sub, bindings))
            for (const size_t i : negotiable) bindings[i].shape = shapeByAddress(checker, arguments[i]);

        BoundCall bound{&sub};
        for (size_t i = 0; i < arguments.size(); i++) {
            const std::optional<Shape>& shape = bindings[i].shape;
            if (shape)
                bound.operands.insert(bound.operands.end(), shape->operands.begin(), shape->operands.end());
            else
                bound.operands.push_back(arguments[i]);
        }
        if (std::ranges::any_of(bindings, [](const ParameterBinding& each) { return each.shape.has_value(); }))
            bound.callee = copyFor(checker, sub, bindings, call);

        if (bound.callee != nullptr && !readOnlyArrays.empty()) checkWithoutStores();
        return bound;
    }

private:
    // Gives the converted argument.
    const Expression* bind(size_t position, const Expression* argument) {
        const Type* type = sub.parameters[position]->type;
        if (argument->isError() || type->isError()) return checker.nodes().poison(argument->span);

        const bool areArrays = type->is(TypeKind::Slice) && argument->type->isAnyArray();
        if (areArrays && type->element == argument->type->element) return bindArray(position, argument);
        if (!areArrays && isWrittenSlice(checker, argument)) return refuseSlice(checker, argument->span);
        if (sub.parameters[position]->role == Variable::Role::Reference) return bindRef(position, argument);
        return convert(checker, argument, type);
    }

    const Expression* bindRef(size_t position, const Expression* argument) {
        const Variable& parameter = *sub.parameters[position];
        const Referent referent =
            checkReferent(checker, argument, parameter.name, parameter.type, passingOf(sub, position));
        const Expression* place = referent.expression;
        if (place->isError()) return place;

        // Nothing can change a copy, so a copy of it serves as well, and may go into a recursion.
        const Expression& root = rootOf(*place);
        const bool isInCopy =
            root.is(ExpressionKind::Variable) && checker.references().copiedValues.contains(root.symbol);
        if (!referent.isPlace || isInCopy || checker.references().valueArguments.contains(argument)) {
            bindings[position].shape = shapeOfValue(checker, place);
            return place;
        }

        if (root.is(ExpressionKind::Variable))
            checker.references().lostStores.noteArgument(*root.symbol, argument->span, parameter);
        if (passingOf(sub, position) == ast::Passing::Reference) noteStoreThrough(*place);

        const Way way = hasAddress(*place) && !isSplitElement(*place) ? wayToPass(checker, *place) : Way::Shape;
        if (way == Way::Either) negotiable.push_back(position);
        bindings[position].shape =
            way == Way::Address ? shapeByAddress(checker, place) : shapeForCallee(checker, place);
        return place;
    }

    const Expression* bindArray(size_t position, const Expression* array) {
        const bool onlyReads = passingOf(sub, position) == ast::Passing::ConstReference;
        const Symbol* cause = onlyReads ? sub.parameters[position] : readOnlyCause(*array);
        if (!array->is(ExpressionKind::Slice)) {
            const Type* type = checker.types.slice(array->type->element, array->type->layout);
            array = checker.nodes().node(ExpressionKind::Slice, type, array->span, {array});
        }

        // The layouts differ only where the sub was not specialized for this argument.
        if (!isDescribedByAddress(*array) || array->type != sub.parameters[position]->type) {
            bindings[position] = {shapeForCallee(checker, array), cause};
            return array;
        }

        markAddressTaken(*array);
        if (cause != nullptr) readOnlyArrays.emplace_back(position, cause);
        return array;
    }

    // Constant data needs no code of its own, only the proof that the sub does not store to it. That comes from a copy
    // that is checked and never called.
    void checkWithoutStores() {
        ParameterBindings readOnly = bindings;
        for (const auto& [position, cause] : readOnlyArrays)
            readOnly[position] = {shapeOfValue(checker, arguments[position]), cause};
        copyFor(checker, sub, readOnly, call);
    }

    Checker& checker;
    Sub& sub;
    Expressions arguments;
    Span call;
    ParameterBindings bindings;
    std::vector<size_t> negotiable;  // the refs that go by shape, and could go by address
    std::vector<std::pair<size_t, const Symbol*>> readOnlyArrays;
};

}  // namespace

BoundCall bindArguments(Checker& checker, Sub& sub, const Expressions& arguments, Span call) {
    return Binder(checker, sub, arguments, call).run();
}

const Expression* asValue(Checker& checker, const Expression* argument) {
    if (!argument->isPlace()) return argument;
    return *checker.references().valueArguments.insert(checker.nodes().copy(argument)).first;
}

}  // namespace poly8::sema
