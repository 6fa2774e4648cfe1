// The rules for the functions that take integers apart and put them together: `lsb`, `lsw`, `msb`, `msw`, `lmh`,
// `mkword`, `mklong`, `mklong2`, `setlsb`, `setmsb`, and the rotations. They work on bits, so an address will do for an
// integer.
//
// Terms:
// - An *open* value is one such as the generic call `factorial(6)`, whose integer type is still to be chosen by its
//   *receiver*, the place that takes it; `finalize` tells it that type and gives the real node.
// - A *literal* is a constant whose type the program did not choose, so it can take that of its neighbour;
//   `Literal::No` marks all else.
// - A *place* is an expression that can be assigned to.
// - `isDeclaredLong` marks a use of a `const long`, which calculates in the smallest type for its value; `asDeclared`
//   makes it a long again.
// - `call.rowType()` is the type in the function's row of the table: the part that it takes, or the whole that it
//   makes. `bitsArgument` takes either sign of a width.
#include "frontend/sema/builtins/rules.hpp"
#include "frontend/sema/expressions/conversions.hpp"
#include "frontend/sema/expressions/places.hpp"

namespace poly8::sema::rules {
namespace {

// The first argument, calculated in `size` bytes if it is open. A sub's or a label's name stands for its address.
const Expression* integerArgument(const BuiltinCall& call, uint32_t size) {
    const bool namesCode = call.checker.names().namesCode(*call.written[0]);
    return toInteger(call.checker, namesCode ? call.addressArgument(0) : call.widenedArgument(size), call.role());
}

// The first argument, which the function changes.
const Expression* placeArgument(const BuiltinCall& call) {
    const Expression* place = checkTarget(call.checker, *call.written[0]);
    if (place->isError() || place->type->isInteger() || place->type->isAnyPointer()) return place;
    return call.checker.fail(place->span, call.role() + " must be an integer, not " + name(*place->type));
}

}  // namespace

// lsb(x)  ->  x as ubyte, and likewise `lsw`. Unlike the cast, it may cut a constant short: `lsb(300)` is 44.
const Expression* lowPart(const BuiltinCall& call) {
    const Type* part = call.rowType();
    const Expression* value = integerArgument(call, part->scalarSize);
    if (value->isError()) return value;
    if (value->isConstant()) return call.folded(value->integer, part, value);
    return call.nodes().conversion(value, part, call.span);
}

// `msb` gives the highest byte, also of a long, and `msw` the highest word. So the result depends on the argument's
// width, and a `const long` must count as the long that it was declared to be.
const Expression* highPart(const BuiltinCall& call) {
    Checker& checker = call.checker;
    const Type* part = call.rowType();
    // An open argument is calculated in twice the part's size, or there would be nothing above the part.
    const Expression* value = asDeclared(checker, integerArgument(call, 2 * part->scalarSize));
    if (value->isError()) return value;

    // A value that is no wider than the part has none above it: `msb` of any byte is 0, even of a negative one. It is
    // extended with zeros, and not dropped, since it may have effects.
    if (value->type->scalarSize <= part->scalarSize) {
        // It is made unsigned first, since widening goes by the operand's sign.
        value = coerce(checker, value, call.types().unsignedInteger(value->type->scalarSize));
        value = coerce(checker, value, call.types().unsignedInteger(2 * part->scalarSize));
    }
    if (!value->isConstant()) return call.make(part, {value});

    const uint32_t bitsBelow = 8 * (value->type->scalarSize - part->scalarSize);
    return call.folded(wrap(value->integer >> bitsBelow, *part), value);
}

// `low, middle, high = lmh(x)`, as for an address of 24 bits.
const Expression* threeBytes(const BuiltinCall& call) {
    const Type* wide = call.types().longInteger();
    return call.make(call.types().none(), {coerce(call.checker, integerArgument(call, wide->scalarSize), wide)});
}

// `mkword(high, low)` and its kin take equal parts, the highest first. A folded result has the full type, and is no
// literal: `mkword(0, 1)` is a uword.
const Expression* joinParts(const BuiltinCall& call) {
    const Type* whole = call.rowType();
    const Type* part = call.types().unsignedInteger(whole->scalarSize / call.written.size());

    Expressions parts;
    for (size_t i = 0; i < call.written.size(); i++) parts.push_back(call.bitsArgument(i, part));
    if (!allIntegerConstants(parts)) return call.make(whole, std::move(parts));

    int64_t value = 0;
    for (const Expression* each : parts) value = value << (8 * part->scalarSize) | each->integer;
    return call.nodes().integer(value, whole, call.span);
}

// `setlsb(place, byte)` and `setmsb(place, byte)`.
const Expression* setByte(const BuiltinCall& call) {
    const Expression* place = placeArgument(call);
    if (place->type->scalarSize == 1) return call.checker.fail(place->span, call.role() + " must be a word or a long");
    return call.make(call.types().none(), {place, call.bitsArgument(1, call.types().ubyte())});
}

// `rol(place)` and its kin rotate in place, and give nothing.
const Expression* rotate(const BuiltinCall& call) { return call.make(call.types().none(), {placeArgument(call)}); }

}  // namespace poly8::sema::rules
