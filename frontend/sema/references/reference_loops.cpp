// The array's own indexes and a slice's bounds are evaluated once, before the loop. A `const ref` over anything but the
// places of an array, such as a range or elements of another type, is an ordinary loop with a hidden variable.
#include "frontend/sema/references/reference_loops.hpp"

#include "frontend/sema/checker.hpp"
#include "frontend/sema/expressions/binary_operations.hpp"
#include "frontend/sema/expressions/conversions.hpp"
#include "frontend/sema/expressions/expressions.hpp"
#include "frontend/sema/references/reference_table.hpp"
#include "frontend/sema/references/references.hpp"
#include "frontend/sema/references/slices.hpp"
#include "frontend/sema/statements/assignments.hpp"
#include "frontend/sema/statements/loops.hpp"
#include "frontend/sema/statements/statements.hpp"

namespace poly8::sema {
namespace {

// Whether the elements are places, unlike those of an array field of a call's result.
bool holdsPlaces(const Expression& array) {
    const Expression& root = rootOf(array);
    return array.type->isAnyArray() && (root.isPlace() || root.is(ExpressionKind::Slice));
}

// The narrowest type for every index. A string's loop also reads its terminator.
const Type* positionType(const Types& types, const Expression& array) {
    const bool isOfArray = array.is(ExpressionKind::Slice) && array.operands[0]->type->is(TypeKind::Array);
    const Type& type = isOfArray ? *array.operands[0]->type : *array.type;
    const bool isShort = type.is(TypeKind::Array) && type.length + (type.isString ? 1 : 0) <= UINT8_MAX + 1;
    return isShort ? types.ubyte() : types.uword();
}

void bindToCopy(Checker& checker, Variable& reference, const Type* type) {
    const Expression* copy = hiddenVariable(checker, std::string(reference.name) + "__value", type, reference.span);
    checker.references().copiedValues.insert(copy->symbol);
    checker.references().locals[&reference].copy = copy;
    nameThePlace(checker, reference, copy, ast::Passing::ConstReference);
}

void bindToElement(Checker& checker, Variable& reference, const Expression* over, ast::Passing passing) {
    LocalBinding& binding = checker.references().locals[&reference];
    binding.array = evaluateOnce(checker, reference, shapeInSameSub(checker, over), binding.code);
    binding.position = hiddenVariable(checker, std::string(reference.name) + "__index",
                                      positionType(checker.types, *over), reference.span);
    nameThePlace(checker, reference,
                 checker.nodes().node(ExpressionKind::Element, over->type->element, reference.span,
                                      {binding.array, binding.position}),
                 passing);
}

// position = 0   while text[position] != 0 { body } step { position++ }
void checkTextLoop(Checker& checker, const ast::For& written, const LocalBinding& binding, Statements& code) {
    NodeFactory& nodes = checker.nodes();
    const Span span = written.over->span;
    const Expression* position = binding.position;
    const Expression* character =
        nodes.node(ExpressionKind::Element, checker.types.ubyte(), span, {binding.array, position});
    code.push_back(makeAssignment(checker, position, nodes.literal(0, span), written.span));

    auto& loop = nodes.newStatement<While>(written.span);
    loop.condition = applyBinary(checker, Operator::NotEqual, character, nodes.literal(0, span), span);
    loop.body = checkLoopBody(checker, written.body);
    loop.step = {makeAssignment(
        checker, position, applyBinary(checker, Operator::Add, position, nodes.literal(1, span), span), written.span)};
    code.push_back(&loop);
}

// if length != 0   for position in 0 to length - 1 { body }
void checkIndexLoop(Checker& checker, const ast::For& written, const LocalBinding& binding, Direction direction,
                    Statements& code) {
    NodeFactory& nodes = checker.nodes();
    const Span span = written.over->span;
    const Type* type = binding.position->type;
    const Expression* length = lengthOf(checker, binding.array);

    auto& loop = nodes.newStatement<ForRange>(written.span);
    loop.variable = binding.position;
    loop.first = nodes.integer(0, type, span);
    loop.last = nodes.binary(Operator::Subtract, type, coerce(checker, length, type), nodes.integer(1, type, span));
    loop.step = nodes.integer(direction == Direction::Forward ? 1 : -1, checker.types.longInteger(), span);
    if (direction == Direction::Backward) std::swap(loop.first, loop.last);
    loop.body = checkLoopBody(checker, written.body);
    if (length->isConstant() && length->integer != 0) return code.push_back(&loop);

    auto& guard = nodes.newStatement<If>(written.span);
    guard.condition =
        nodes.binary(Operator::NotEqual, checker.types.boolean(), length, nodes.integer(0, length->type, span));
    guard.body = {&loop};
    code.push_back(&guard);
}

}  // namespace

void resolveLoopReference(Checker& checker, Variable& reference, const ast::For& written) {
    const bool isConst = written.passing == ast::Passing::ConstReference;
    const Type* declared = written.type != nullptr ? referencedType(checker, *written.type) : nullptr;
    const auto giveUp = [&](const Expression* poison) { nameThePlace(checker, reference, poison, written.passing); };

    const Expression* over = isRange(*written.over) ? nullptr : checkItems(checker, written, declared);
    if (over != nullptr && over->isError()) return giveUp(over);

    if (over == nullptr || !holdsPlaces(*over) || (isArrayLiteral(*written.over) && !isConst)) {
        if (isConst)
            return bindToCopy(checker, reference, declared != nullptr ? declared : loopVariableType(checker, written));
        return giveUp(checker.fail(
            written.over->span,
            "'for ref' needs an array variable, whose elements it can change; leave out 'ref' to get values"));
    }

    const Type* element = over->type->element;
    if (isConst && declared != nullptr && declared != element) return bindToCopy(checker, reference, declared);

    const Expression* any = checker.nodes().node(ExpressionKind::Element, element, over->span,
                                                 {over, checker.nodes().literal(0, over->span)});
    const Referent referent =
        checkReferent(checker, any, reference.name, declared != nullptr ? declared : element, written.passing);
    if (referent.expression->isError()) return giveUp(referent.expression);
    bindToElement(checker, reference, over, written.passing);
}

void checkReferenceLoop(Checker& checker, const ast::For& written, Statements& code) {
    Variable* reference = checker.names().referenceDeclaredBy(written);
    if (reference == nullptr) return;
    checker.resolve(*reference);
    if (checker.context().inDefer) checker.references().unboundUses.noteDeferredLoop(*reference);

    // The table may grow while the body is checked, but its entries do not move.
    const LocalBinding& binding = checker.references().locals[reference];
    if (binding.copy != nullptr) return checkLoopOfValues(checker, written, binding.copy, code);
    if (binding.array == nullptr) {
        checkLoopBody(checker, written.body);  // for its own mistakes
        return;
    }

    code.insert(code.end(), binding.code.begin(), binding.code.end());
    const Direction direction = checkDirection(checker, written);
    if (binding.array->type->isString && direction == Direction::Forward)
        checkTextLoop(checker, written, binding, code);
    else
        checkIndexLoop(checker, written, binding, direction, code);
}

}  // namespace poly8::sema
