// Finds the elements of arrays and slices, and the fields of structs, in each way that they can lie in memory.
//
//     table[i]              [main.table, index %i]
//     words[i]              [main.words, index %i] and [main.words+10, index %i]     a split array of 10 words
//     hero.timer            [main.hero+4]
//     actors[i].timer       [main.actors.timer, index %i]                            in Columns
//     actors[i].timer       [main.actors+12, index %i * 16]                          Padded or Packed
//
// structs/shapes.hpp describes the arrangements. In Columns a struct or an array has no one address, so until a scalar
// is reached the `offset` and the `index` of its place count rows, and not bytes.
//
// An index is no wider than the offsets into its array need, so for a small array it stays a byte, which the 6502 adds
// for free with X or Y. That it stays inside its array is not proved, but taken as the program's promise.
//
// Terms: a *split* array holds all its elements' low bytes and then all their high bytes, so that one byte indexes 256
// words. An access that is marked Aligned is known to be at an even address, so the 68000 need not split it into bytes.
#include "backends/lower/body/body.hpp"

namespace poly8::lower {
namespace {

using sema::ExpressionKind;
using sema::TypeKind;

constexpr uint32_t kByteValues = 1U << 8;
constexpr uint32_t kWordValues = 1U << 16;

// The narrowest type that holds every number below `count`.
Type typeBelow(uint64_t count, Type widest) {
    if (count <= kByteValues) return Type::I8;
    return count <= kWordValues ? Type::I16 : widest;
}

void markEven(ir::Place& place, bool isEven) {
    place.flags = isEven ? place.flags | ir::Aligned : place.flags & ~ir::Aligned;
}

}  // namespace

// ---- Arrays and slices

Body::Array Body::array(const Expression& place, Purpose purpose) {
    if (place.is(ExpressionKind::Slice)) return slice(place, purpose);

    const sema::Type& type = *place.type;
    if (!type.is(TypeKind::Slice)) return arrayAt(access(place, purpose), type);

    // An array parameter is two variables: the address of the caller's array, and its length.
    const auto& parameter = place.symbol->as<sema::Variable>();
    const ValueId first = load(module.pointerType(), placeOf(lowering.variable(parameter)));
    const uint8_t flags = lowering.alignment.isEvenPlace(place) ? ir::Aligned : 0;
    const ValueId length = load(Type::I16, placeOf(lowering.lengthOf(parameter)));
    return {.type = &type, .start = {.base = first, .flags = flags}, .length = length, .outer = {&type, length}};
}

Body::Array Body::arrayAt(const Access& memory, const sema::Type& type) {
    // The length is a word, unless the array is too long for that.
    const ValueId length = constant(type.length < kWordValues ? Type::I16 : Type::I32, type.length);
    Array whole{&type, memory.place, length, memory.spread, {&type, length}};
    whole.spread.rows *= type.length;
    if (whole.spread.arrangement != Arrangement::Columns) return whole;

    // An array that is a field has `length` rows for each row of its struct.
    whole.start.offset *= type.length;
    if (whole.start.index != ValueId::None) {
        const ValueId row = resizeUnsigned(whole.start.index, typeBelow(whole.spread.rows, Type::I32));
        whole.start.index = binary(Op::Mul, row, constantLike(row, type.length));
    }
    return whole;
}

Body::Array Body::slice(const Expression& expression, Purpose purpose) {
    const sema::Expressions& operands = expression.operands;
    const size_t sumsBefore = routine.sourceSums.size();

    Array part;
    if (operands[0]->type->isAnyArray()) {
        part = array(*operands[0], purpose);
    } else {
        part.start.base = value(*operands[0]);
        markEven(part.start, lowering.alignment.isEven(*operands[0]));
        part.outer.type = expression.type;
    }
    part.type = expression.type;
    if (operands.size() == 1) return part;

    const ValueId first = value(*operands[1]);
    if (!function.isConstant(first, 0)) part.first = positionIn(part, first);
    part.length = resizeUnsigned(value(*operands.back()), Type::I16);
    routine.sourceSums.resize(sumsBefore);  // like an index, these stay binary in decimal mode

    // An empty slice reads nothing, so its pointer may be null.
    const Expression& source = *operands[0];
    if (purpose == Purpose::Access && checks() && source.type->is(TypeKind::Pointer) && !sema::isStatic(source)) {
        const ValueId isEmpty = binary(Op::Eq, part.length, constant(Type::I16, 0));
        require(binary(Op::Or, isNonZero(part.start.base), isEmpty), ir::TrapKind::NullPointer);
    }
    return part;
}

// The sum is a long, so that it cannot wrap. A failure is reported like an index: that of the slice's last element, or
// of its start if it is empty.
void Body::checkSlice(ValueId count, ValueId first, ValueId length) {
    const ValueId start = resizeUnsigned(first, Type::I32);
    const ValueId end = binary(Op::Add, start, resizeUnsigned(count, Type::I32));
    const ValueId fits = binary(Op::ULe, end, resizeUnsigned(length, Type::I32));
    const ValueId last = binary(Op::Sub, end, resizeUnsigned(isNonZero(count), Type::I32));
    require(fits, ir::TrapKind::Bounds, {last, length});
}

// Turns a position in a slice into one in the array that it is a part of.
ValueId Body::positionIn(const Array& part, ValueId position) {
    if (part.first == ValueId::None) return position;

    const sema::Type& outer = *part.outer.type;
    const Type type = outer.is(TypeKind::Array) ? typeBelow(outer.length, Type::I32) : Type::I16;
    if (function.isConstant(part.first) && function.isConstant(position))
        return constant(Type::I32, function.constantOf(part.first) + function.constantOf(position));
    const ValueId first = resizeUnsigned(part.first, type);
    return binary(Op::Add, resizeUnsigned(position, type), first);
}

// The length in the narrowest type that can count the elements. In a byte, 256 is 0, which a counter comes back to.
ValueId Body::countOf(const Array& whole) {
    if (function.isConstant(whole.length)) {
        const uint64_t length = function.constantOf(whole.length);
        return length <= kByteValues ? constant(Type::I8, length) : whole.length;
    }
    const bool isShort = whole.outer.type->is(TypeKind::Array) && whole.outer.type->length <= kByteValues;
    return isShort ? resizeUnsigned(whole.length, Type::I8) : whole.length;
}

// ---- Elements

Body::Access Body::element(const Array& whole, ValueId position) {
    position = positionIn(whole, position);

    // The copy of a sub for a short array may have a constant index beyond it, in code that never runs. An access must
    // stay inside its symbol all the same.
    const sema::Type& outer = *whole.outer.type;
    const bool isBeyond = whole.type != &outer && outer.is(TypeKind::Array) && function.isConstant(position) &&
                          function.constantOf(position) >= outer.length;
    if (isBeyond) position = constant(Type::I8, 0);

    if (whole.spread.arrangement == Arrangement::Columns) return rowOf(whole, position);
    return outer.isSplit() ? splitElement(whole, position) : packedElement(whole, position);
}

Body::Access Body::packedElement(const Array& whole, ValueId position) {
    const sema::Type& type = *whole.outer.type;
    Access result{.type = lowering.typeOf(*type.element), .place = whole.start, .spread = whole.spread};
    ir::Place& place = result.place;
    const auto stride = static_cast<uint32_t>(lowering.shapes.strideOf(type, whole.spread.arrangement));

    // Even steps from an even start are even, whatever the index. Odd steps lose what was known of the start.
    markEven(place, stride % 2 == 0 && isEven(whole.start));

    const bool hasKnownLength = type.is(TypeKind::Array);
    if (function.isConstant(position)) {
        // In a large array the offset may have its top bit set, and is still not negative.
        if (hasKnownLength)
            place.offset += static_cast<int64_t>(function.constantOf(position) * stride);
        else
            addIndex(place, position, stride);
        return result;
    }

    // In an element of another array, one index serves for both, as the whole offset stays inside their variable.
    const Type pointer = module.pointerType();
    const bool isNested = whole.spread.rows > type.length && place.symbol != SymbolId::None;
    if (isNested && place.index != ValueId::None && place.base == ValueId::None) {
        const Type offsets = typeBelow(module[place.symbol].size, pointer);
        const ValueId outer = resizeUnsigned(place.index, offsets);
        const ValueId inner = binary(Op::Mul, resizeUnsigned(position, offsets), constant(offsets, stride));
        place.index = binary(Op::Add, outer, inner);
        return result;
    }

    // The index is widened only as far as its product with the stride needs, so for a small array it stays a byte.
    const Type offsets = hasKnownLength ? typeBelow(uint64_t{type.length} * stride, pointer) : pointer;
    if (stride != 1) position = resizeUnsigned(position, wider(offsets, typeOf(position)));
    addIndex(place, position, stride);
    return result;
}

Body::Access Body::splitElement(const Array& whole, ValueId position) {
    const sema::Type& type = *whole.outer.type;
    const bool isParameter = type.is(TypeKind::Slice);

    // The high bytes start as far after the low ones as the array is long.
    ir::Place low = whole.start;
    ir::Place high = whole.start;
    if (isParameter)
        high.base = binary(Op::Add, whole.start.base, whole.outer.length);
    else
        high.offset += type.length;

    // The flags LowLane and HighLane tell the optimizer that the two halves never overlap, whatever the indexes are. An
    // array that is mapped over another variable has no symbol here. It may lie across that one's halves, so it
    // promises nothing.
    if (isParameter || whole.start.symbol != SymbolId::None) {
        low.flags |= ir::LowLane;
        high.flags |= ir::HighLane;
    }

    addIndex(low, position);
    addIndex(high, position);
    return {lowering.typeOf(*type.element), low, {high}};
}

Body::Access Body::rowOf(const Array& whole, ValueId position) {
    Access row{.place = whole.start, .spread = whole.spread};
    const Type type = typeBelow(whole.spread.rows, Type::I32);
    if (function.isConstant(position))
        row.place.offset += static_cast<int64_t>(function.constantOf(position));
    else if (row.place.index != ValueId::None)
        row.place.index = binary(Op::Add, row.place.index, resizeUnsigned(position, type));
    else
        row.place.index = wider(type, typeOf(position)) == type ? position : resizeUnsigned(position, type);
    return inColumn(row, *whole.outer.type->element);
}

// Once a path through an array in Columns has come to a scalar, this gives the memory of its row.
Body::Access Body::inColumn(const Access& row, const sema::Type& type) {
    if (!type.isScalar()) return row;

    const uint32_t rows = row.spread.rows;
    Access result{lowering.typeOf(type), row.place};
    result.place.symbol = lowering.column(*row.spread.variable, row.spread.column);

    if (lowering.shapes.splitsColumnOf(type)) {
        // A column of words is just a split array. In one of longs each half of the symbol has two of their bytes.
        for (uint32_t number = 1; number < type.scalarSize; ++number) {
            ir::Place& byte = result.upperBytes.emplace_back(result.place);
            byte.offset += int64_t{number} * rows;
            byte.flags |= 2 * number < type.scalarSize ? ir::LowLane : ir::HighLane;
        }
        result.place.flags |= ir::LowLane;
        return result;
    }

    result.place.offset *= type.scalarSize;
    markEven(result.place, type.scalarSize % 2 == 0);
    if (type.scalarSize > 1 && result.place.index != ValueId::None) {
        const Type offsets = typeBelow(uint64_t{rows} * type.scalarSize, module.pointerType());
        const ValueId position = resizeUnsigned(result.place.index, offsets);
        result.place.index = binary(Op::Mul, position, constantLike(position, type.scalarSize));
    }
    return result;
}

// ---- Fields

Body::Access Body::field(const Access& whole, const sema::Type& holder, size_t number) {
    const sema::Type& type = partType(holder, number);
    Access result{.type = lowering.typeOf(type), .place = whole.place, .spread = whole.spread};
    if (whole.spread.arrangement == Arrangement::Columns) {
        result.spread.column += lowering.shapes.firstColumnOf(holder, number);
        return inColumn(result, type);
    }

    const uint32_t offset = lowering.shapes.offsetOf(holder, number, whole.spread.arrangement);
    result.place.offset += offset;
    markEven(result.place, offset % 2 == 0 && isEven(whole.place));
    return result;
}

}  // namespace poly8::lower
