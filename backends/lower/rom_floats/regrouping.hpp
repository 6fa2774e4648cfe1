// Rearranges a float expression into the one that Prog8's optimizer makes of it. Float arithmetic obeys no laws of
// algebra in its last digits, so a program prints the same under both compilers only if they compute the same steps.
#pragma once

#include <algorithm>
#include <deque>
#include <optional>

#include "backends/lower/lowering.hpp"

namespace poly8::lower {

// The nodes that it makes last as long as it does. In a Binary one, `isReversed` says that the source has the operands
// in the other order.
class FloatRegrouping {
public:
    using Term = const sema::Expression*;

    // `target` is that of the assignment whose value is to be regrouped, if any.
    explicit FloatRegrouping(Lowering& lowering, Term target = nullptr) : lowering(lowering), target(target) {}

    // It goes down through the operators. Any other node, such as a call, is kept or else becomes a constant.
    Term regroup(const sema::Expression& expression);

    // Whether both are the same place or calculation, without a call.
    bool areSame(Term one, Term other) const;

private:
    std::optional<double> valueOf(const sema::Expression& leaf);
    std::optional<double> valueOf(const sema::Variable& variable);

    Term number(double value);
    Term negated(Term operand);
    Term node(sema::Operator op, Term left, Term right, bool isReversed = false);
    Term combine(sema::Operator op, Term left, Term right, bool isReversed = false);
    Term joinConstants(sema::Operator op, Term left, Term right);
    Term joinPairs(sema::Operator op, Term left, Term right);
    Term dropIdentity(sema::Operator op, Term left, Term right, bool isReversed);
    Term factor(sema::Operator op, Term left, Term right);
    Term resolved(Term term) const;

    Lowering& lowering;
    Term target;
    Term model = nullptr;  // gives new nodes their type and position
    std::deque<sema::Expression> nodes;
    int chain = 0;  // how many variables are having their values looked up
};

// Whether the expression, or any part of it, passes the test.
template <typename Test>
bool anyPart(const sema::Expression& expression, const Test& test) {
    return test(expression) ||
           std::ranges::any_of(expression.operands, [&](const sema::Expression* part) { return anyPart(*part, test); });
}

// Whether it calls anything but the library's float functions, and so may change what another operand reads.
bool hasSideEffects(const sema::Expression& expression);

// Whether Prog8 exchanges the operands of a sum, a product or a comparison, so as to have the simpler on the right.
bool simplerIsLeft(const sema::Expression& left, const sema::Expression& right);

}  // namespace poly8::lower
