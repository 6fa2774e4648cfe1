// Run-time checks and assertions. Each is a plain branch, so the optimizer removes those that cannot fail.
//
//     table[i]  with 10 elements          %1 = ult %i, 10
//                                         branch %1 -> passed, failed
//                                     failed:
//                                         trap Bounds, %i, 10
//
// The VM stops at a Trap by itself, with a trace. On a real CPU the failed block calls the library instead, which
// prints the place and ends the program.
#include <filesystem>

#include "backends/lower/body/body.hpp"
#include "backends/lower/refusals/storage_counts.hpp"
#include "backends/lower/statement_queries.hpp"
#include "stdlib/names.hpp"

namespace poly8::lower {

// Goes on if `holds`, and otherwise stops the program, reporting up to two values.
void Body::require(ValueId holds, ir::TrapKind kind, const Values& reported) {
    const BlockId passed = function.addBlock();
    const BlockId failed = function.addBlock();
    branch(holds, passed, failed);

    // Not startBlock, which would list the block in the source order. One that is missing from that list is placed
    // last, out of the way of the usual path.
    block = failed;

    // Both the Trap and the library's routine take every integer as a long.
    Values widened;
    for (const ValueId each : reported) widened.push_back(isFloat(each) ? each : resizeUnsigned(each, Type::I32));
    if (lowering.isInterpreted())
        emit(Op::Trap, Type::Void, widened, ir::index(kind));
    else
        callCheckFailure(kind, std::move(widened));

    startBlock(passed);
}

void Body::callCheckFailure(ir::TrapKind kind, Values reported) {
    // The routine always takes two longs, so floats are not shown.
    if (kind == ir::TrapKind::AssertEqFloat) reported.clear();
    reported.resize(2, constant(Type::I32, 0));

    // The file's name is without its folder, so that the image does not depend on how the path was typed.
    const Sources& sources = lowering.sources;
    const std::string file = std::filesystem::path(sources.file(span.file).name).filename().string();
    callHelper(kind == ir::TrapKind::AssertEqUnsigned ? library::kCheckFailUnsigned : library::kCheckFail,
               {constant(Type::I8, ir::index(kind)), address(lowering.internText(file)),
                constant(Type::I32, sources.position(span).line), reported[0], reported[1]},
               Type::Void);
    emit(Op::Unreachable, Type::Void);
}

// An index is unsigned, so one comparison covers both ends.
void Body::checkBounds(ValueId position, const Array& whole) {
    const Type type = typeOf(position);
    ValueId isInside = ValueId::None;
    if (function.isConstant(whole.length)) {
        // A string's terminator may be indexed too.
        const uint64_t limit = function.constantOf(whole.length) + (whole.type->isString ? 1 : 0);
        const bool coversType = limit > ir::maskOf(type);  // as 256 elements do for a byte
        const bool isKnownInside = function.isConstant(position) && function.constantOf(position) < limit;
        if (coversType || isKnownInside) return;
        isInside = binary(Op::ULt, position, constant(type, limit));
    } else {
        // An array parameter's length is a word.
        const Type common = wider(type, Type::I16);
        const ValueId widened = resizeUnsigned(position, common);
        isInside = binary(Op::ULt, widened, resizeUnsigned(whole.length, common));
    }

    // For a string, the length that is reported does not count the terminator.
    require(isInside, ir::TrapKind::Bounds, {position, whole.length});
}

void Body::checkDivisor(ValueId divisor) {
    const bool isKnownNonZero = function.isConstant(divisor) && !function.isConstant(divisor, 0);
    if (checks() && !isKnownNonZero) require(isNonZero(divisor), ir::TrapKind::DivisionByZero);
}

// The kind of trap tells how to print the two values. Integers are widened here, by their sign, since `require` would
// show -1 as 255.
void Body::assertEqual(const Expression& expression, const Values& operands) {
    const sema::Type& type = *expression.operands[0]->type->base();
    const ValueId areEqual = equal(operands[0], operands[1]);
    if (type.is(sema::TypeKind::Float)) return require(areEqual, ir::TrapKind::AssertEqFloat, operands);
    if (type.is(sema::TypeKind::Ulong)) return require(areEqual, ir::TrapKind::AssertEqUnsigned, operands);

    const ValueId actual = resize(operands[0], Type::I32, type.isSigned);
    const ValueId expected = resize(operands[1], Type::I32, type.isSigned);
    require(areEqual, type.is(sema::TypeKind::Bool) ? ir::TrapKind::AssertEqBool : ir::TrapKind::AssertEq,
            {actual, expected});
}

// ---- Counts that a tag ties to an address (docs/storage.md)

// Holds the counts among a call's arguments to the storage that they describe. checkCallCounts has refused the constant
// ones that are too large, and leaves those that are known only at run time. With `ubyte[8] buffer`:
//
//     sub fill(pointer at @holds(n), uword n)           fill(buffer, n) checks n <= 8, if checks are on
//     sub input(pointer at @capacity(n), uword n)       input(buffer, n) passes min(n, 8), in every build
void Body::limitCounts(const Expression& call, Values& passed) {
    const sema::Sub* callee = calledSub(call);
    if (callee == nullptr) return;

    for (const CountLimit& limit : checkCallCounts(lowering, *callee, call.operands)) {
        const bool isCapacity = limit.extent->kind == sema::Extent::Kind::Capacity;
        if (!isCapacity && !checks()) continue;

        // `extent->count` is the number of the count's parameter. An array parameter before it is passed as two values,
        // so the count's position among `passed` may be higher.
        size_t position = 0;
        for (size_t at = 0; at < *limit.extent->count; ++at)
            position += lowering.passedAs(*callee->parameters[at]->type).size();
        ValueId& count = passed[position];

        // `slice` is set where the storage is an array parameter, whose length is a word that is known only at run
        // time. The comparison is unsigned, so a negative count is too large.
        const Type type = limit.slice != nullptr ? wider(typeOf(count), Type::I16) : typeOf(count);
        const ValueId given = resizeUnsigned(count, type);
        const ValueId highest = highestCount(limit, type);
        const ValueId isTooLarge = binary(Op::ULt, highest, given);
        if (isCapacity) {
            count = resizeUnsigned(select(isTooLarge, highest, given), typeOf(count));
        } else {
            // It is reported like an index: that of the last element which the count covers.
            const ValueId fits = invert(isTooLarge);
            const ValueId lastIndex = binary(Op::Sub, given, constantLike(given, 1));
            require(fits, ir::TrapKind::Bounds, {lastIndex, highest});
        }
    }
}

// The largest count that fits: (room - extraBytes) / bytesPerCount. `extraBytes` is what the tag adds, as for the
// terminator in `@holds(n + 1)`. For an array parameter the room, and so the quotient, is computed at run time.
ValueId Body::highestCount(const CountLimit& limit, Type type) {
    // A limit beyond the count's type is cut to the type's largest value, which no count exceeds.
    if (limit.slice == nullptr) return constant(type, std::min<uint64_t>(limit.highestCount(), ir::maskOf(type)));

    const int64_t elementSize = limit.slice->type->element->scalarSize;
    const ValueId length = resizeUnsigned(array(*limit.slice).length, type);
    const bool countsElements = elementSize == limit.bytesPerCount && limit.extraBytes == 0;
    if (countsElements) return length;

    // The difference cannot wrap for an array that has an element: checkCallCounts leaves no limit whose extra bytes
    // are more than that.
    const ValueId room = binary(Op::Mul, length, constant(type, elementSize));
    const ValueId usable = binary(Op::Sub, room, constant(type, limit.extraBytes));
    return binary(Op::UDiv, usable, constant(type, limit.bytesPerCount));
}

}  // namespace poly8::lower
