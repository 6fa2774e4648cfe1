// A slice of a slice is one of the array beneath, so a sub that calls itself with halves of its array has one shape for
// all of them.
#include "frontend/sema/references/slices.hpp"

#include <algorithm>

#include "frontend/program/numbers.hpp"
#include "frontend/sema/checker.hpp"
#include "frontend/sema/expressions/conversions.hpp"
#include "frontend/sema/expressions/expressions.hpp"
#include "frontend/sema/expressions/places.hpp"
#include "frontend/sema/references/reference_table.hpp"

namespace poly8::sema {
namespace {

constexpr std::string_view kSlice = "slice";

// The start or the count, as a uword. One that is negative at run time is then too large, and fails the check.
const Expression* checkAmount(Checker& checker, const ast::Expression& written, std::string_view role) {
    const Type* uword = checker.types.uword();
    const Expression* amount = toInteger(checker, checkValue(checker, written, uword), role);
    if (amount->isError()) return amount;

    if (amount->isConstant() && !fits(amount->integer, *uword))
        return checker.fail(written.span, std::string(role) + " cannot be " + std::to_string(amount->integer));
    if (!amount->isConstant() && amount->type->scalarSize > uword->scalarSize)
        return checker.fail(written.span,
                            std::string(role) + " cannot be a " + name(*amount->type) + "; cast it with 'as uword'");
    return coerce(checker, amount, uword);
}

const Expression* sliceAtPointer(Checker& checker, const Expression* pointer, const ast::Expression& count, Span span) {
    // A memory() block is known to be bytes.
    const Expression* target = pointer->is(ExpressionKind::AddressOf) ? pointer->operands[0] : nullptr;
    if (target != nullptr && target->is(ExpressionKind::Variable) &&
        target->symbol->as<Variable>().role == Variable::Role::MemoryBlock)
        pointer = coerce(checker, pointer, checker.types.text());

    if (!pointer->type->is(TypeKind::Pointer)) {
        const char* advice =
            pointer->type->isAnyArray() ? "write slice(array, first, count)" : "cast it, as in 'as ^^ubyte'";
        return checker.fail(pointer->span, "slice(p, count) needs a typed pointer, but " +
                                               checker.report().excerpt(pointer->span) + " has type " +
                                               name(*pointer->type) + "; " + advice);
    }

    const Type* element = dereference(checker, pointer, span)->type;
    const Expression* amount = checkAmount(checker, count, "a slice's count");
    if (amount->isError()) return amount;
    return checker.nodes().node(ExpressionKind::Slice, checker.types.slice(element), span,
                                {pointer, checker.nodes().integer(0, amount->type, span), amount});
}

// An array parameter's length counts as unknown even in a copy that knows it, so that an error does not depend on which
// copies there are.
bool isKnownToPassEnd(const Expression& array, const Expression& first, const Expression& count) {
    const int64_t least = (first.isConstant() ? first.integer : 0) + (count.isConstant() ? count.integer : 0);
    return array.type->is(TypeKind::Array) && least > array.type->length;
}

const Expression* sliceOfArray(Checker& checker, const Expression* array, const ast::Expressions& arguments,
                               Span span) {
    const std::string shown = checker.report().excerpt(array->span);
    if (!array->type->isAnyArray())
        return checker.fail(array->span,
                            shown + " has type " + name(*array->type) + ", which is no array" +
                                (array->type->is(TypeKind::Pointer) ? "; write slice(p + first, count)" : ""));

    const Expression* first = checkAmount(checker, *arguments[1], "a slice's start");
    const Expression* count = checkAmount(checker, *arguments[2], "a slice's count");
    if (first->isError() || count->isError()) return checker.nodes().poison(span);
    if (isKnownToPassEnd(*array, *first, *count))
        return checker.fail(
            span, "this slice passes the end of " + shown + ", which has " + counted(array->type->length, "element"));

    // The run-time check needs the start a second time.
    NodeFactory& nodes = checker.nodes();
    const Type* uword = checker.types.uword();
    const Expression* start = first;
    if (!first->isConstant()) {
        start = hiddenVariable(checker, "slice__first", uword, first->span);
        first = nodes.builtin(Builtin::Keep, uword, first->span, {start, first});
    }
    const Expression* length = lengthOf(checker, array);
    if (!allIntegerConstants({count, start, length}) || array->type->is(TypeKind::Slice))
        count = nodes.builtin(Builtin::Fitting, uword, span, {count, start, length});

    Expression* slice =
        nodes.node(ExpressionKind::Slice, checker.types.slice(array->type->element, array->type->layout), span,
                   {array, first, count});
    if (!array->is(ExpressionKind::Slice)) return slice;

    slice->readOnlyAs = array->readOnlyAs;
    slice->operands[0] = array->operands[0];
    if (array->operands.size() > 1)
        slice->operands[1] = nodes.binary(Operator::Add, uword, coerce(checker, array->operands[1], uword), first);
    return slice;
}

}  // namespace

// As with a builtin function, a variable or a constant of that name does not hide it.
bool isSliceCall(Checker& checker, const ast::Expression& written) {
    if (written.kind != ast::ExpressionKind::Call || !written.types.empty()) return false;
    const ast::Expression& callee = *written.operands[0];
    if (callee.kind != ast::ExpressionKind::Name || callee.text != kSlice) return false;

    const Symbol* own = checker.names().lookUp(kSlice);
    return own == nullptr || own->is(SymbolKind::Variable) || own->is(SymbolKind::Constant);
}

void allowSlice(Checker& checker, const ast::Expression& written) {
    if (isSliceCall(checker, written)) checker.references().allowedSlices.insert(&written);
}

const Expression* checkSlice(Checker& checker, const ast::Expression& written, const ast::Expressions& arguments) {
    const Span span = written.span;
    if (!checker.references().allowedSlices.contains(&written)) return refuseSlice(checker, span);
    if (arguments.size() != 2 && arguments.size() != 3)
        return checker.fail(span, "'slice' takes (array, first, count) or (pointer, count), not " +
                                      counted(arguments.size(), "argument"));

    const Expression* source = checkValue(checker, *arguments[0]);
    if (source->isError()) return checker.nodes().poison(span);

    const Expression* slice = arguments.size() == 2 ? sliceAtPointer(checker, source, *arguments[1], span)
                                                    : sliceOfArray(checker, source, arguments, span);
    checker.references().writtenSlices.insert(slice);
    return slice;
}

const Expression* checkStartOfSlice(Checker& checker, const ast::Expression& written) {
    const ast::Expression& callee = *written.operands[0];
    const bool isThatName = callee.kind == ast::ExpressionKind::Name && callee.text == "start_of";
    if (!isThatName || written.operands.size() != 2 || !checker.inLibrary(written.span)) return nullptr;

    const Type* address = checker.types.address();
    const Expression* array = checkValue(checker, *written.operands[1]);
    if (array->isError()) return array;

    // Without slices, two arrays are the same or apart.
    if (std::ranges::none_of(checker.syntax().modules, &ast::Module::callsSlice))
        return checker.nodes().integer(0, address, written.span);
    if (hasAddress(*array) && !array->type->isSplit())
        return checker.nodes().node(ExpressionKind::AddressOf, address, written.span, {array});

    const bool isPart = array->is(ExpressionKind::Slice) && array->operands.size() > 1;
    return isPart ? coerce(checker, array->operands[1], address) : checker.nodes().integer(0, address, written.span);
}

bool isWrittenSlice(Checker& checker, const Expression* value) {
    return value->is(ExpressionKind::Slice) && checker.references().writtenSlices.contains(value);
}

const Expression* refuseSlice(Checker& checker, Span span) {
    return checker.fail(span,
                        "a slice can only be the argument for a T[] parameter of a generic sub, or stand after 'in'");
}

const Expression* lengthOf(Checker& checker, const Expression* array) {
    const Type* uword = checker.types.uword();
    if (array->is(ExpressionKind::Slice))
        return array->operands.size() > 1 ? coerce(checker, array->operands[2], uword)
                                          : lengthOf(checker, array->operands[0]);
    if (array->type->is(TypeKind::Array)) return checker.nodes().integer(array->type->length, uword, array->span);
    return checker.nodes().builtin(Builtin::Length, uword, array->span, {array});
}

}  // namespace poly8::sema
