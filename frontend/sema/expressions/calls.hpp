// Calls. The name of the callee decides what kind a call is: of a sub, of a label, of a builtin function
// (builtins.hpp), or of a generic or an overload (generic_calls.hpp).
//
// A call with exactly one result has that result's type. Any other has the type Void, and `resultsOf` tells what it
// gives.
#pragma once

#include <vector>

#include "frontend/program/symbols.hpp"
#include "frontend/sema/expressions/open_values.hpp"

namespace poly8::sema {

class Checker;

// For a call with any number of results, as in a statement or in `a, b = f()`.
const Expression* checkCall(Checker& checker, const ast::Expression& written, const Receivers& receivers = {});

// As `checkCall`, but the result may be open, and the caller must finalize it.
const Expression* checkOpenCall(Checker& checker, const ast::Expression& written);

// Converts checked arguments, one for each parameter, and makes the call. Where a constant is needed, it may be folded.
const Expression* makeCall(Checker& checker, Sub& named, Expressions arguments, Span span);

// The types of the values that an expression gives: one for all but calls.
std::vector<const Type*> resultsOf(const Checker& checker, const Expression& expression);

}  // namespace poly8::sema
