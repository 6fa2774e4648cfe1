// What the rule for a builtin function works with: the function's row in the table, and one call of it, whose arguments
// are still unchecked. The rule checks each argument in the way that the function needs, from left to right.
//
// Terms. An *open* value is one such as the generic call `factorial(6)`, whose integer type is still to be chosen by
// its *receiver*, the place that takes it; `finalize` tells it that type and gives the real node. A *poisoned*
// expression has the error type: its mistake has been reported, and must cause no second message.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "frontend/sema/checker.hpp"

namespace poly8::sema {

struct BuiltinCall;

// One rule serves a family, such as `peek`, `peekw` and `peekf`, and tells its members apart by the last two fields.
struct BuiltinRow {
    static constexpr size_t kAnyNumber = SIZE_MAX;

    std::string_view name;
    size_t argumentCount;
    const Expression* (*rule)(const BuiltinCall&);
    Builtin builtin = Builtin::Abs;  // of the node that `make` makes; of no account to a rule that makes none
    TypeKind type = TypeKind::Void;  // what the function reads, writes or gives, if that is fixed
};

// It may be copied, for a call that stays open and is finished later.
struct BuiltinCall {
    Checker& checker;
    const BuiltinRow& row;
    Span span;
    ast::Expressions written;  // the arguments, as many as the row says

    Types& types() const { return checker.types; }
    NodeFactory& nodes() const { return checker.nodes(); }
    const Type* rowType() const { return checker.types.get(row.type); }

    // "an argument of 'msb'", for a message.
    std::string role() const;

    // ---- Checking arguments

    // As it is, with nothing expected of it.
    const Expression* argument(size_t index) const;

    // All of them, perhaps still open; or finalized so that they adapt to each other, as the operands of `==` do.
    Expressions openArguments() const;
    Expressions adaptedArguments() const;

    // The first argument. If it is open, it is calculated in `size` bytes: `msb(factorial(6))` means the word 720.
    const Expression* widenedArgument(uint32_t size) const;
    const Expression* widened(const Expression* value, uint32_t size) const;

    // An argument that is converted to `type`. These functions only move its bits, so an integer of the same width may
    // have either sign: `mkword(b, 0)` takes a byte.
    const Expression* bitsArgument(size_t index, const Type* type) const;

    // An address, for which the name of a sub will do.
    const Expression* addressArgument(size_t index) const;

    // ---- Making the result

    // The row's Builtin node. It is poisoned if an operand is.
    const Expression* make(const Type* type, Expressions operands) const;

    // The result for the constant argument `from`. It is a literal if that is one, so `lsb(300)` adapts as 44 does.
    // Without a type, it has the smallest.
    const Expression* folded(int64_t value, const Type* type, const Expression* from) const;
    const Expression* folded(int64_t value, const Expression* from) const;
};

}  // namespace poly8::sema
