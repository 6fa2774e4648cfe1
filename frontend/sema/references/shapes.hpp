// A `ref` has no run-time form of its own. Binding one takes its place apart into a *shape*, which is known now, and
// *operands*, which are evaluated once and kept in hidden variables:
//
//     actors[i + 1].at      has the shape   actors[#0].at      and the operand   i + 1
//
// Each use of the ref is then the shape with those variables filled in, an ordinary place. So lowering knows nothing of
// refs, and one to an element costs only its index. An array parameter that no address can describe is bound in the
// same way.
#pragma once

#include <string>

#include "frontend/program/symbols.hpp"

namespace poly8::sema {

class Checker;

struct Shape {
    const Expression* place = nullptr;  // with Result n where operand n belongs
    Expressions operands;               // in the order of evaluation
};

// For a local or a loop variable. Constants and array parameters stay in the shape.
Shape shapeInSameSub(Checker& checker, const Expression* place);

// For a parameter. Even a constant index is an operand, so that all elements of an array have one shape.
Shape shapeForCallee(Checker& checker, const Expression* place);

// `#0^^`, whose operand is the address of the place. That must have one.
Shape shapeByAddress(Checker& checker, const Expression* place);

// `#0`: the value itself is the operand.
Shape shapeOfValue(Checker& checker, const Expression* value);

// Equal for two shapes exactly if the same code serves both.
std::string keyOf(const Shape& shape);

// For a listing: `actors_at`. Empty if the shape names no variable.
std::string labelOf(const Shape& shape);

// A copy of the tree with `operands` in place of its Results, and with `span` as the position of every node.
const Expression* fillIn(Checker& checker, const Expression* place, const Expressions& operands, Span span);

// The `const ref` or the `const` data that forbids a store to the place. Null if nothing does.
const Symbol* readOnlyCause(const Expression& place);

// The ref through which the source reaches the place, with no pointer after it. Null if there is none.
const Symbol* referenceOf(const Expression& place);

}  // namespace poly8::sema
