// Open values: expressions whose integer type the place that receives them may still choose.
//
//     uword a = factorial(6)          ; only a literal binds T, so the receiver decides: T = uword
//     long b = factorial(10) + 1      ; the sum passes its receiver on: T = long
//     var c = factorial(5)            ; nothing is expected, so the literal decides: T = ubyte
//
// Expressions are checked from the leaves up, so such a call is met before its receiver is known. It cannot be
// specialized on a guess, because the generic might not even compile for a type that is then not chosen. Instead the
// checker makes a placeholder node, whose `open` field holds a constraint on the type and a continuation. Whoever knows
// the receiver *finalizes* the value: it runs the continuation, which does the rest of the checking and returns the
// real node. No open value stays in a checked tree. docs/generics.md lists what each place expects.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "frontend/program/tree.hpp"

namespace poly8::sema {

class Checker;

// What an open value asks of the integer type that it gets.
struct IntegerConstraint {
    int64_t lowest = 0;  // the type must hold both of these
    int64_t highest = 0;
    uint32_t size = 1;                // in bytes, at least
    bool onlySignIsOpen = false;      // the size is exact, as for an argument `w * w`
    const Type* preferred = nullptr;  // where nothing is expected, this is taken if it meets the rest
    bool excludesUlong = false;       // `lowest` cannot tell, since the negative long `$ffffffff` fits a ulong

    static IntegerConstraint ofLiteral(const Expression& literal);
    static IntegerConstraint wideningOf(const Type& integer);  // met by the types that it converts to without loss

    void add(const IntegerConstraint& other);           // so that both must be met
    bool isMetBy(const Type* type) const;               // false for null
    const Type* defaultType(const Types& types) const;  // where nothing is expected
};

// For each result of a value, the type that its receiver expects. A null or missing one expects nothing.
using Receivers = std::vector<const Type*>;

// The first receiver, or null.
inline const Type* firstOf(const Receivers& receivers) { return receivers.empty() ? nullptr : receivers[0]; }

struct OpenValue {
    IntegerConstraint constraint;  // of a value with one result
    std::function<const Expression*(const Receivers&)> finalize;
};

inline bool isOpen(const Expression* value) { return value->open != nullptr; }

// Makes the placeholder. `type` is the one that the value would have if nothing were expected of it.
const Expression* leaveOpen(Checker& checker, OpenValue open, const Type* type, Span span);

// A value that is not open is returned as it is. A receiver is only a hint: the result is not converted to it.
const Expression* finalize(Checker& checker, const Expression* value, Receivers receivers);

// For the operands of one operation, each of which adapts to the others. `receiver` counts only if none has a type of
// its own.
Expressions finalizeTogether(Checker& checker, Expressions operands, const Type* receiver = nullptr);

// Makes an expression of operands that are not open.
using Combiner = std::function<const Expression*(const Expressions&)>;

// For an operation whose result has the type of its operands, such as `+` or `min`. If some are open and the rest are
// literals, the result is open too, and `combine` runs when it is finalized. Otherwise it runs now.
const Expression* combineOrLeaveOpen(Checker& checker, const Expressions& operands, Span span, const Combiner& combine);

}  // namespace poly8::sema
