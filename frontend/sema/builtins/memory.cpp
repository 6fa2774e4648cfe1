// The rules for the functions on memory: the `peek` and `poke` families, `swap`, and `memory`, which reserves a block.
//
// Terms. A *place* is an expression that can be assigned to. `call.rowType()` is the type that the function reads or
// writes. `bitsArgument` converts an argument, and takes either sign of the type's width.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cctype>

#include "frontend/sema/builtins/rules.hpp"
#include "frontend/sema/constants/constant_expressions.hpp"
#include "frontend/sema/declarations/type_rules.hpp"
#include "frontend/sema/expressions/conversions.hpp"
#include "frontend/sema/expressions/places.hpp"

namespace poly8::sema::rules {
namespace {

// A block's name becomes part of a label, so any other character than a label's is written as its code: "a b" is
// `a__u20_b`. Blocks are told apart by their labels, so no two names may get the same one. That is why the first `_` of
// a name's own `__u` is written as a code too. Assembly names a block by its label, so the mark is one that names
// hardly ever hold.
std::string blockLabel(const ast::Expression& name) {
    std::string label;
    for (std::u32string_view rest = name.characters; !rest.empty(); rest.remove_prefix(1)) {
        const char32_t character = rest.front();
        const bool isPlain = character < 0x80 && (std::isalnum(static_cast<int>(character)) != 0 || character == '_');
        if (isPlain && !rest.starts_with(U"__u"))
            label += static_cast<char>(character);
        else
            label += fmt::format("__u{:x}_", static_cast<uint32_t>(character));
    }
    return label;
}

// The first call with a size decides it, and any later one must agree.
void reserve(const BuiltinCall& call, Variable& block) {
    Checker& checker = call.checker;
    const int64_t size =
        constantInRange(checker, *call.written[1], "a memory block's size", 1, highestWrittenAddress(checker))
            .value_or(1);

    // Prog8 writes 0 for no alignment.
    const int64_t asked = constantInRange(checker, *call.written[2], "an alignment", 0, kLargestAlignment).value_or(0);
    const auto alignment = static_cast<uint32_t>(std::max<int64_t>(asked, 1));
    if (!std::has_single_bit(alignment))
        checker.report().error(call.written[2]->span, "an alignment must be 0 or a power of two");

    // A block has the length 0 until a call gives it a size.
    if (block.type->length == 0) {
        block.type = call.types().array(call.types().ubyte(), static_cast<uint32_t>(size));
        block.alignment = alignment;
        block.span = call.span;
    } else if (block.type->length != size || block.alignment != alignment) {
        checker.report()
            .error(call.span, "the memory block " + inQuotes(block.name) + " has another size or alignment elsewhere")
            .note(block.span, "it is reserved here");
    }
}

}  // namespace

// `peekw(address)` is the place of the row's type at that address, as `@(address)` is that of a byte.
const Expression* peek(const BuiltinCall& call) {
    requireFloats(call.checker, call.rowType(), call.span);
    return memoryAt(call.checker, call.argument(0), call.rowType(), call.span);
}

// `pokew(address, value)` assigns to the place that `peekw(address)` reads. A rule must give an expression, so it gives
// a Binary with no operator, which the call's statement turns into an assignment.
const Expression* poke(const BuiltinCall& call) {
    const Expression* place = peek(call);
    const Expression* value = call.bitsArgument(1, call.rowType());
    return call.nodes().binary(Operator::None, call.types().none(), place, value);
}

// `pokemon(address, byte)` stores the byte, and gives the one that was there.
const Expression* pokemon(const BuiltinCall& call) {
    const Type* ubyte = call.types().ubyte();
    return call.make(ubyte, {call.addressArgument(0), call.bitsArgument(1, ubyte)});
}

// `swap(a, b)` takes two places, each of which could be assigned to the other, signs aside.
const Expression* swapPlaces(const BuiltinCall& call) {
    Checker& checker = call.checker;
    const Expression* one = checkTarget(checker, *call.written[0]);
    const Expression* other = checkTarget(checker, *call.written[1]);

    const bool convertBothWays = converts(checker, one, other->type) && converts(checker, other, one->type);
    const bool areIntegersOfOneSize =
        one->type->isInteger() && other->type->isInteger() && one->type->scalarSize == other->type->scalarSize;
    if (!convertBothWays && !areIntegersOfOneSize)
        return checker.fail(call.span, "'swap' cannot exchange " + name(*one->type) + " and " + name(*other->type));
    return call.make(call.types().none(), {one, other});
}

// `memory("name", size, alignment)` reserves a block and gives its address. `memory("name")` only gives the address,
// and may come first. The names are the same in the whole program.
const Expression* memoryBlock(const BuiltinCall& call) {
    Checker& checker = call.checker;
    const bool hasSize = call.written.size() == 3;
    if (!hasSize && call.written.size() != 1)
        return checker.fail(call.span, "memory() takes a name, a size and an alignment, or only a name");

    const ast::Expression& name = *call.written[0];
    if (name.kind != ast::ExpressionKind::String || name.characters.empty())
        return checker.fail(name.span, "the name of a memory block must be a string literal that is not empty");

    Variable& block = checker.literals().memoryBlock(blockLabel(name), call.span);
    if (hasSize) reserve(call, block);

    const Expression* place = call.nodes().variable(block, call.span);
    return call.nodes().node(ExpressionKind::AddressOf, call.types().address(), call.span, {place});
}

}  // namespace poly8::sema::rules
