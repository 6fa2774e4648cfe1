// What the checker asks about generics, overloads and operators. The specializer answers, but the checker knows only
// this interface; the calls in the other direction are in services.hpp.
//
// The checker never sees a type variable. For `larger(a, 3)` it passes the checked arguments, and gets back an ordinary
// Sub: a specialization, which is the generic's copy for those types. Its body is checked later, like any other. An
// overload is answered with its case for the type: `case fmt.show(^^Enemy enemy) { ... }`.
#pragma once

#include <optional>
#include <vector>

#include "frontend/program/symbols.hpp"
#include "frontend/sema/expressions/open_values.hpp"
#include "support/diagnostics.hpp"

namespace poly8::sema {

struct GenericCall {
    Symbol* callee = nullptr;  // a GenericSub or an Overload
    Span span;
    std::vector<const Type*> typeArguments;  // if the call writes them, as in `larger<long>(a, b)`

    // Checked but not yet converted, and perhaps open (see open_values.hpp). An argument that can only be checked once
    // its parameter's type is known, such as a list, is null.
    Expressions arguments;

    Receivers receivers;  // the types that are expected of the results
};

// What inference says of a call, before anything is specialized.
struct CallPlan {
    std::vector<const Type*> parameters;      // for a parameter `T x`, the type inferred for T; null for the others
    std::optional<IntegerConstraint> result;  // if a receiver could choose the type of a result: what it must meet
};

class Generics {
public:
    virtual ~Generics() = default;

    // ---- Declarations

    // Called for every case of the program before anything is checked.
    virtual void declareCase(const ast::Sub& syntax, Block& block) = 0;

    // Checks the user's cases against their overloads and each other.
    virtual void checkCases() = 0;

    // Checks what can be checked of a GenericSub, a GenericStruct or an Overload without knowing its types.
    virtual void checkDeclaration(Symbol& generic) = 0;

    // ---- Uses

    // Whether an argument that could take its parameter's type, such as a list, must be checked first and give a type
    // instead: `[1, 2]` for `T[] values`.
    virtual bool infersFrom(const GenericCall& call, size_t parameter) = 0;

    // These report their own errors, and then return nothing, null and the error type. The Sub is resolved.
    virtual std::optional<CallPlan> plan(const GenericCall& call) = 0;
    virtual Sub* specialize(const GenericCall& call) = 0;
    virtual const Type* instantiate(Symbol& genericStruct, const std::vector<const Type*>& arguments, Span span) = 0;

    // The case of an operator for a distinct type; null, with no error, if there is none. `op` is Negate for the unary
    // minus.
    virtual Sub* findOperator(Operator op, const Type* type, Span span) = 0;

    // ---- Afterwards

    // Checks the bodies of the specializations that were asked for, and of those that they ask for.
    virtual void checkQueued() = 0;

    // If `subject` is part of a specialization, adds a note for each call that led there.
    virtual void explain(Diagnostic& diagnostic, const Symbol* subject) = 0;
};

}  // namespace poly8::sema
