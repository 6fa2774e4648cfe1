// A place is a root (a variable, or the memory at a pointer) under some fields, indexes and slices. Each function here
// walks down that chain.
#include "frontend/sema/references/shapes.hpp"

#include <fmt/core.h>

#include "frontend/sema/checker.hpp"
#include "frontend/sema/expressions/conversions.hpp"
#include "frontend/sema/expressions/places.hpp"
#include "frontend/sema/references/slices.hpp"

namespace poly8::sema {
namespace {

// The place that this one is a field, an element or a slice of. Null for a root.
const Expression* wholeOf(const Expression& place) { return &rootOf(place) != &place ? place.operands[0] : nullptr; }

// A ubyte if that holds every number up to `highest`, so that the 6502 can keep it in an index register.
const Type* typeUpTo(const Types& types, uint32_t highest) {
    return highest <= UINT8_MAX ? types.ubyte() : types.uword();
}

// The indexes that an array has. A string's terminator has one too.
uint32_t indexCount(const Type& array) { return array.length + (array.isString ? 1 : 0); }

// An element whose index is checked where it is evaluated. An access checks its own index, but that is too late for one
// that is narrowed first, or only serves for an address.
const Expression* withCheckedIndex(Checker& checker, const Expression* element) {
    NodeFactory& nodes = checker.nodes();
    const Type* uword = checker.types.uword();
    const Expression* array = element->operands[0];
    const Expression* index = element->operands[1];
    const bool isSlice = array->type->is(TypeKind::Slice);
    if (index->isConstant() && !isSlice) return element;

    const Expression* count =
        isSlice ? lengthOf(checker, array) : nodes.integer(indexCount(*array->type), uword, index->span);
    Expression* checked = nodes.copy(element);
    checked->operands[1] = nodes.builtin(Builtin::Bounded, index->type, index->span, {index, count});
    return checked;
}

// slice(values, first, count)[i]  ->  values[first + i]. The slice is a parameter's or a loop's, whose operands are
// only hidden variables, so their order does not matter.
const Expression* withoutSlice(Checker& checker, const Expression* element) {
    const Expression* slice = element->operands[0];
    if (!slice->is(ExpressionKind::Slice) || wholeOf(*slice) == nullptr) return element;

    Expression* direct = checker.nodes().copy(element);
    direct->operands[0] = slice->operands[0];
    if (slice->operands.size() == 1) return direct;

    const Type* uword = checker.types.uword();
    direct->operands[1] = checker.nodes().binary(Operator::Add, uword, coerce(checker, slice->operands[1], uword),
                                                 coerce(checker, element->operands[1], uword));
    return direct;
}

class Separator {
public:
    enum class User : uint8_t { SameSub, Callee };

    Separator(Checker& owner, User given) : checker(owner), user(given) {}

    Shape run(const Expression* place) {
        const Expression* shape = separate(place);
        return {shape, std::move(operands)};
    }

private:
    const Expression* separate(const Expression* place) {
        if (place->is(ExpressionKind::Element) && user == User::Callee)
            place = withoutSlice(checker, withCheckedIndex(checker, place));

        // The callee cannot name its caller's array parameter, so it gets one of its own.
        if (place->is(ExpressionKind::Variable) && place->type->is(TypeKind::Slice) && user == User::Callee)
            return operand(checker.nodes().node(ExpressionKind::Slice, place->type, place->span, {place}));

        // What forbids a store is for the new ref to say.
        Expression* shape = checker.nodes().copy(place);
        shape->readOnlyAs = nullptr;
        shape->reference = nullptr;

        const Expression* whole = wholeOf(*place);
        for (size_t i = 0; i < shape->operands.size(); i++) {
            const Expression*& part = shape->operands[i];
            if (whole == nullptr)
                part = operand(part);
            else
                part = i == 0 ? separate(part) : operand(inCommonType(part, *place));
        }
        return shape;
    }

    // An index, or the start or the count of a slice, in the one type that all calls give it.
    const Expression* inCommonType(const Expression* number, const Expression& place) {
        if (user == User::SameSub) return number;

        const Type& array = *place.operands[0]->type;
        if (array.is(TypeKind::Slice)) return coerce(checker, number, checker.types.uword());
        const uint32_t highest = place.is(ExpressionKind::Element) ? indexCount(array) - 1 : array.length;
        return coerce(checker, number, typeUpTo(checker.types, highest));
    }

    const Expression* operand(const Expression* value) {
        if (user == User::SameSub && isStatic(*value)) return value;
        operands.push_back(value);
        return checker.nodes().result(operands.size() - 1, value->type, value->span);
    }

    Checker& checker;
    User user;
    Expressions operands;
};

const Expression* withCheckedIndexes(Checker& checker, const Expression* place) {
    const Expression* whole = wholeOf(*place);
    if (whole == nullptr) return place;

    Expression* made =
        checker.nodes().copy(place->is(ExpressionKind::Element) ? withCheckedIndex(checker, place) : place);
    made->operands[0] = withCheckedIndexes(checker, whole);
    return made;
}

// The copies of a sub share its static variables, so these have one key. Otherwise a sub that passes its own array to
// itself would be copied without end.
std::string keyOf(const Symbol& symbol) {
    if (symbol.is(SymbolKind::Sub) && symbol.as<Sub>().original != nullptr) return keyOf(*symbol.as<Sub>().original);
    if (symbol.parent == nullptr || !symbol.parent->is(SymbolKind::Sub)) return std::to_string(symbol.id);
    return fmt::format("{}.{}@{}", keyOf(*symbol.parent), symbol.name, symbol.span.begin);
}

void addKey(const Expression& node, std::string& key) {
    key += fmt::format("({} {} {} {} {}", static_cast<int>(node.kind), node.type->id, node.integer, node.stride,
                       node.symbol != nullptr ? keyOf(*node.symbol) : "");
    for (const Expression* part : node.operands) addKey(*part, key);
    key += ')';
}

std::string labelOf(const Expression& place) {
    if (place.is(ExpressionKind::Variable)) return std::string(place.symbol->name);

    const Expression* whole = wholeOf(place);
    const std::string start = whole != nullptr ? labelOf(*whole) : "";
    if (start.empty() || !place.is(ExpressionKind::Field)) return start;
    return start + "_" + std::string(whole->type->symbol->as<Struct>().fields[static_cast<size_t>(place.integer)].name);
}

}  // namespace

Shape shapeInSameSub(Checker& checker, const Expression* place) {
    return Separator(checker, Separator::User::SameSub).run(place);
}

Shape shapeForCallee(Checker& checker, const Expression* place) {
    return Separator(checker, Separator::User::Callee).run(place);
}

Shape shapeByAddress(Checker& checker, const Expression* place) {
    // The address lasts only for the call, so the copies of a sub need not share a scalar of theirs that it leads to.
    markAddressTaken(*place);
    if (place->is(ExpressionKind::Variable)) {
        auto& variable = place->symbol->as<Variable>();
        variable.isAssigned = true;
        variable.isAddressTaken |= variable.role == Variable::Role::Mapped;
    }

    NodeFactory& nodes = checker.nodes();
    const Type* pointer = checker.types.pointerTo(place->type);
    Expression* address =
        nodes.node(ExpressionKind::AddressOf, pointer, place->span, {withCheckedIndexes(checker, place)});
    address->op = Operator::TypedAddress;
    return {nodes.node(ExpressionKind::Indirect, place->type, place->span, {nodes.result(0, pointer, place->span)}),
            {address}};
}

Shape shapeOfValue(Checker& checker, const Expression* value) {
    return {checker.nodes().result(0, value->type, value->span), {value}};
}

std::string keyOf(const Shape& shape) {
    std::string key;
    addKey(*shape.place, key);
    return key;
}

std::string labelOf(const Shape& shape) { return labelOf(*shape.place); }

const Expression* fillIn(Checker& checker, const Expression* place, const Expressions& operands, Span span) {
    if (place->is(ExpressionKind::Result))
        return fillIn(checker, operands[static_cast<size_t>(place->integer)], {}, span);

    Expression* made = checker.nodes().copy(place);
    made->span = span;
    for (const Expression*& part : made->operands) part = fillIn(checker, part, operands, span);
    return made;
}

const Symbol* readOnlyCause(const Expression& place) {
    if (place.readOnlyAs != nullptr) return place.readOnlyAs;
    if (const Expression* whole = wholeOf(place)) return readOnlyCause(*whole);
    return place.is(ExpressionKind::Variable) && place.symbol->as<Variable>().isConstant ? place.symbol : nullptr;
}

const Symbol* referenceOf(const Expression& place) {
    const Expression* whole = wholeOf(place);
    return place.reference != nullptr || whole == nullptr ? place.reference : referenceOf(*whole);
}

}  // namespace poly8::sema
