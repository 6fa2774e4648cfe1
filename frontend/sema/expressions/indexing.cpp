// What an index may be depends on the base:
//
//     an array             Unsigned. Where addresses have 16 bits it is a ubyte, or a uword for more than 256 elements.
//                          A constant must lie inside the array, and a negative one counts from the end: `table[-1]`.
//     an array parameter   Unsigned, up to a uword. A negative constant counts from the end, at run time.
//     a pointer            Any integer, of either sign. It counts in elements, and for an untyped address in bytes.
//
// The first two give an Element, and the last an Indirect. An array with two dimensions is stored flat, and its two
// indexes become one.
//
// Terms:
// - An *Indirect* is the node for the memory at operands[0] plus the offset `integer`, plus operands[1] times `stride`
//   if it has an index.
// - A *Slice* is an array parameter: the address and the length of the caller's array.
// - An *open* value is one such as the generic call `factorial(6)`, whose integer type is still to be chosen by its
//   *receiver*, the place that takes it; `finalize` tells it that type and gives the real node.
// - `convert` is the implicit conversion, which may refuse; `converts` asks whether it would succeed; `coerce` converts
//   with no check.
// - The *library* is the set of modules that comes with the compiler; all other code is the user's.
#include "frontend/sema/expressions/indexing.hpp"

#include <algorithm>
#include <cstdlib>

#include "frontend/program/numbers.hpp"
#include "frontend/sema/checker.hpp"
#include "frontend/sema/constants/constant_data.hpp"
#include "frontend/sema/declarations/structs.hpp"
#include "frontend/sema/expressions/conversions.hpp"
#include "frontend/sema/expressions/expressions.hpp"
#include "frontend/sema/expressions/places.hpp"

namespace poly8::sema {
namespace {

// An element whose address is only taken is not accessed, so a run-time index may lie just past its dimension, as in
// `&grid[rows][0]`, and gets no check. A constant index must lie inside for either use.
enum class Use : uint8_t { Access, AddressOnly };

// Whether a ubyte can index every element.
bool isReachedByByte(const Type& type) { return type.is(TypeKind::Array) && type.length <= UINT8_MAX + 1; }

// Checks what stands between the brackets of `written`. An open index is calculated in a uword, so that it does not
// wrap before the end of a long array. If a ubyte reaches all of `base`, nothing is expected of it, since a uword would
// be refused there on a machine with 16-bit addresses.
const Expression* checkIndexValue(Checker& checker, const ast::Expression& written, const Expression* base) {
    const Type* expected = isReachedByByte(*base->type) ? nullptr : checker.types.uword();
    const Expression* index = checkOpenValue(checker, *written.operands[1]);
    return toInteger(checker, finalize(checker, index, {expected}), "an index");
}

// ---- Arrays

bool isSignedVariable(const Expression& index) { return index.is(ExpressionKind::Variable) && index.type->isSigned; }

// With run-time checks, the program stops unless the index is below `count`. A constant has been checked already.
const Expression* bounded(Checker& checker, const Expression* index, uint32_t count, Use use) {
    if (index->isConstant() || use == Use::AddressOnly) return index;

    const Expression* bound = checker.nodes().integer(count, checker.types.uword(), index->span);
    return checker.nodes().builtin(Builtin::Bounded, index->type, index->span, {index, bound});
}

// A run-time index is read as unsigned, so a variable that holds -1 would select element 255, where the constant -1 is
// the last. A sum with a signed offset is let through, as in Prog8: it is signed by the rules of arithmetic, yet its
// bits are the index that is meant. The library is trusted to have no negative index.
const Expression* unsignedIndex(Checker& checker, const Expression* index) {
    const uint32_t size = index->type->scalarSize;
    if (isSignedVariable(*index) && !checker.inLibrary(index->span))
        return checker.fail(index->span, "an array's index cannot be a signed variable; declare " +
                                             checker.report().excerpt(index->span) + " unsigned, or cast it with 'as " +
                                             (size == 1 ? "ubyte'" : "uword'"));

    // No array is longer than a uword reaches. So a long loses its upper half.
    return coerce(checker, index, checker.types.unsignedInteger(std::min(size, 2U)));
}

// A string's terminator may be indexed too: `name[len(name)]`.
const Expression* constantArrayIndex(Checker& checker, const Expression* array, const Expression* index,
                                     uint32_t count) {
    const int64_t position = index->integer < 0 ? index->integer + count : index->integer;
    const int64_t end = count + (array->type->isString ? 1 : 0);
    if (0 <= position && position < end) return checker.nodes().literal(position, index->span);

    return checker.fail(index->span, "the index " + std::to_string(index->integer) + " is outside " +
                                         checker.report().excerpt(array->span) + ", which has " +
                                         counted(count, "element"));
}

// `count` is the size of the dimension that is indexed.
const Expression* arrayIndex(Checker& checker, const Expression* array, const Expression* index, uint32_t count,
                             Use use) {
    if (index->isError()) return index;
    if (index->isConstant()) return constantArrayIndex(checker, array, index, count);

    // This is Prog8's rule for the 6502, whose index registers have 8 bits. It does not bind an array in a struct,
    // which is no Variable node, nor the library.
    const bool isLimited =
        checker.has16BitAddresses() && array->is(ExpressionKind::Variable) && !checker.inLibrary(index->span);
    const bool needsByte = isReachedByByte(*array->type);
    if (isLimited && index->type->scalarSize > (needsByte ? 1 : 2))
        return checker.fail(index->span, std::string(needsByte ? "an array's index must be a ubyte"
                                                               : "a large array's index must be a ubyte or a uword") +
                                             " on this machine, not " + name(*index->type));

    // Lowering would check only the lower half of a wider index. A signed variable is left to be refused.
    const bool losesBits = index->type->scalarSize > 2 && !isSignedVariable(*index);
    if (losesBits) index = bounded(checker, index, count + (array->type->isString ? 1 : 0), use);
    return unsignedIndex(checker, index);
}

// The length of an array parameter is known only at run time.
const Expression* sliceIndex(Checker& checker, const Expression* slice, const Expression* index) {
    if (index->isError()) return index;
    if (!index->isConstant()) {
        if (index->type->scalarSize > 2) return checker.fail(index->span, "an array's index cannot be a long");
        return unsignedIndex(checker, index);
    }

    NodeFactory& nodes = checker.nodes();
    const Type* uword = checker.types.uword();
    if (!fits(std::abs(index->integer), *uword)) return checker.fail(index->span, "no array is this long");
    if (index->integer >= 0) return nodes.literal(index->integer, index->span);

    // values[-2]  ->  values[len(values) - 2]
    const Expression* length = nodes.builtin(Builtin::Length, uword, index->span, {slice});
    return nodes.binary(Operator::Subtract, uword, length, nodes.integer(-index->integer, uword, index->span));
}

const Expression* makeElement(Checker& checker, const Expression* array, const Expression* index, Span span) {
    if (index->isError()) return checker.nodes().poison(span);
    return checker.nodes().node(ExpressionKind::Element, array->type->element, span, {array, index});
}

// Lowering checks only the flat index, which may wrap, or land in another row. So each of the two is also checked
// against its own dimension.
const Expression* dimensionIndex(Checker& checker, const Expression* array, const Expression* written, uint32_t count,
                                 Use use) {
    return bounded(checker, arrayIndex(checker, array, written, count, use), count, use);
}

// grid[row][column]  ->  grid[row * columns + column], in the narrowest type that reaches the whole array
const Expression* selectCell(Checker& checker, const Expression* array, const Expression* row, const Expression* column,
                             Use use, Span span) {
    const uint32_t columns = array->type->columns;
    row = dimensionIndex(checker, array, row, array->type->length / columns, use);
    column = dimensionIndex(checker, array, column, columns, use);

    // An address may be that of the array's end, and `&grid[16][0]` of a 16 by 16 array has the index 256.
    const bool endNeedsWord = use == Use::AddressOnly && array->type->length > UINT8_MAX;
    const Type* type = isReachedByByte(*array->type) && !endNeedsWord ? checker.types.ubyte() : checker.types.uword();

    NodeFactory& nodes = checker.nodes();
    const Expression* rowStart =
        nodes.binary(Operator::Multiply, type, coerce(checker, row, type), nodes.integer(columns, type, row->span));
    const Expression* flat = nodes.binary(Operator::Add, type, rowStart, coerce(checker, column, type));
    return makeElement(checker, array, flat, span);
}

// ---- Pointers

// Prog8 programs keep addresses in uwords, and index those as they do numbers: `screen[40]`, `SCREEN[40]`.
bool canBeIndexedAsPointer(const Types& types, const Expression& base) {
    const Type* type = base.type;
    return type->isAnyPointer() || type == types.addressInteger() || (type->isInteger() && base.isConstant());
}

const Expression* refuseAsBase(Checker& checker, const Expression& base) {
    const std::string shown = checker.report().excerpt(base.span);
    if (base.type->is(TypeKind::Uword))
        return checker.fail(base.span, shown +
                                           " is a uword, which cannot hold an address on this machine; make it a "
                                           "'pointer', which can be indexed on all");
    return checker.fail(
        base.span, shown + " has type " + name(*base.type) + ", and only arrays, strings and pointers can be indexed");
}

// `p[i]` is `p^^` moved on by i elements. The index stays apart from the pointer, so that a code generator can use its
// CPU's indexed addressing.
const Expression* indexPointer(Checker& checker, const Expression* pointer, const Expression* index, Span span) {
    if (!canBeIndexedAsPointer(checker.types, *pointer)) return refuseAsBase(checker, *pointer);

    const Expression* first = pointer->type->is(TypeKind::Pointer)
                                  ? dereference(checker, pointer, span)
                                  : memoryAt(checker, pointer, checker.types.ubyte(), span);
    if (first->isError() || index->isError()) return checker.nodes().poison(span);

    Expression* place = checker.nodes().copy(first);
    const uint32_t stride = sizeOfType(checker, place->type);

    // A constant index joins the Indirect's offset, which is still 0.
    if (index->isConstant()) {
        place->integer = index->integer * stride;
        return place;
    }

    // Bits beyond the width of an address cannot matter.
    const bool isTooWide = index->type->scalarSize > checker.machine().pointerSize;
    place->operands.push_back(isTooWide ? coerce(checker, index, checker.types.addressInteger()) : index);
    place->stride = stride;
    return place;
}

// ---- Any base

// An array with two dimensions may take a single index too, which counts through all its rows.
const Expression* selectElement(Checker& checker, const Expression* base, const Expression* index, Use use, Span span) {
    if (base->isError()) return checker.nodes().poison(span);
    if (base->type->is(TypeKind::Array))
        return makeElement(checker, base, arrayIndex(checker, base, index, base->type->length, use), span);
    if (base->type->is(TypeKind::Slice)) return makeElement(checker, base, sliceIndex(checker, base, index), span);
    return indexPointer(checker, base, index, span);
}

// `base[i][j]` is a cell of an array with two dimensions, or else indexes the pointer `base[i]`.
const Expression* checkTwoIndexes(Checker& checker, const ast::Expression& written, Use use) {
    const ast::Expression& inner = *written.operands[0];
    const Expression* base = checkValue(checker, *inner.operands[0]);
    const Expression* first = checkIndexValue(checker, inner, base);
    if (base->type->columns != 0)
        return selectCell(checker, base, first, checkIndexValue(checker, written, base), use, written.span);

    // With `uword[4] words`, `words[i][j]` is far more likely a mistake than meant to index an address.
    const Expression* pointer = selectElement(checker, base, first, Use::Access, inner.span);
    if (!pointer->isError() && !pointer->type->isAnyPointer())
        return checker.fail(written.span,
                            checker.report().excerpt(base->span) + " has one dimension, so it takes one index");
    return selectElement(checker, pointer, checkIndexValue(checker, written, pointer), use, written.span);
}

// Only the first two of a row of indexes can belong to one array, since no element is an array.
const Expression* checkIndexed(Checker& checker, const ast::Expression& written, Use use) {
    const ast::Expression& inner = *written.operands[0];
    const bool isSecondIndex =
        inner.kind == ast::ExpressionKind::Index && inner.operands[0]->kind != ast::ExpressionKind::Index;
    if (isSecondIndex) return checkTwoIndexes(checker, written, use);

    const Expression* base = checkValue(checker, inner);
    return selectElement(checker, base, checkIndexValue(checker, written, base), use, written.span);
}

// &VRAM[n]  ->  VRAM + n, as a long. A `const long` may stand for an address in video memory, beyond those of the CPU,
// which no pointer could hold. Null if `base` is no such constant, or if the address is one of the CPU's, for which the
// ordinary rule gives a pointer.
const Expression* addressBeyondCpu(Checker& checker, const Expression* base, const Expression* index) {
    const Type* wide = checker.types.longInteger();
    const bool isLongConstant = base->isConstant() && (base->isDeclaredLong || base->type == wide);
    if (!isLongConstant || index->isError()) return nullptr;

    const Expression* sum =
        checker.nodes().binary(Operator::Add, wide, coerce(checker, base, wide), coerce(checker, index, wide));
    // A constant is an address of the CPU's if it converts to `pointer`. With a run-time index the sum is no constant,
    // and the base alone must decide.
    const Expression* knownPart = sum->isConstant() ? sum : base;
    return converts(checker, knownPart, checker.types.address()) ? nullptr : sum;
}

}  // namespace

const Expression* checkIndex(Checker& checker, const ast::Expression& written) {
    return foldConstantPart(checker, checkElement(checker, written));
}

const Expression* checkElement(Checker& checker, const ast::Expression& written) {
    return checkIndexed(checker, written, Use::Access);
}

const Expression* checkAddressOfElement(Checker& checker, const ast::Expression& written) {
    const ast::Expression& element = *written.operands[0];
    // With several indexes the base is no constant, so `addressBeyondCpu` cannot apply.
    if (element.operands[0]->kind == ast::ExpressionKind::Index)
        return addressOfPlace(checker, checkIndexed(checker, element, Use::AddressOnly), written.op, written.span);

    const Expression* base = checkValue(checker, *element.operands[0]);
    const Expression* index = checkIndexValue(checker, element, base);
    // Only the plain `&` can give a long: `&&` asks for a typed pointer, and `&<` and `&>` for a half of an array.
    if (written.op == Operator::Address)
        if (const Expression* sum = addressBeyondCpu(checker, base, index)) return sum;
    return addressOfPlace(checker, selectElement(checker, base, index, Use::AddressOnly, element.span), written.op,
                          written.span);
}

}  // namespace poly8::sema
