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

// What a sub takes and gives, as the type `sub(ref word) -> bool` says it.
struct SubShape {
    std::vector<const Type*> parameters;
    std::vector<ast::Passing> passings;  // by parameter
    std::vector<const Type*> results;

    bool operator==(const SubShape&) const = default;
};

// The argument for a sub parameter.
struct SubArgument {
    Symbol* symbol = nullptr;       // a Sub, a GenericSub or an Overload
    std::optional<SubShape> shape;  // of a Sub; if that comes from another sub parameter, the parameter's own
    Span span;
};

struct GenericCall {
    Symbol* callee = nullptr;  // a GenericSub or an Overload
    Span span;
    std::vector<Binding> typeArguments;  // if the call writes them, as in `larger<long>(a, b)`

    // Checked but not yet converted, and perhaps open (see open_values.hpp). An argument that can only be checked once
    // its parameter's type is known, such as a list, is null, and so is that of a sub parameter.
    Expressions arguments;

    // These two go by parameter as well.
    std::vector<SubArgument> subs;                // without a symbol for any but a sub parameter
    std::vector<std::optional<int64_t>> lengths;  // for `T[N] values`, that of the array if it is a constant

    Receivers receivers;  // the types that are expected of the results
};

enum class OperandSide : uint8_t { Left, Right };

// Whether the sub is a `case literal(float value) -> TYPE`. It may be asked while the sub is being resolved.
inline bool isLiteralCase(const Sub& sub) {
    return sub.isSpecialization && sub.generic == nullptr && !sub.syntax->as<ast::Sub>().overload.empty();
}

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

    // Whether the rest of the call makes the parameter a struct, a distinct type or an enum, or an array of such. A
    // list or an if-expression then takes that type, and gives none.
    virtual bool expectsDeclaredType(const GenericCall& call, size_t parameter) = 0;

    // These report their own errors, and then return nothing, null and the error type. The Sub is resolved, and has
    // no sub parameters.
    virtual std::optional<CallPlan> plan(const GenericCall& call) = 0;
    virtual Sub* specialize(const GenericCall& call) = 0;
    virtual const Type* instantiate(Symbol& genericStruct, const std::vector<Binding>& arguments, Span span) = 0;

    // In a specialization, the name of a sub parameter has become a Sub type whose `substitute` is this number. The
    // result has a Sub and a shape.
    virtual SubArgument boundSub(uint32_t number) = 0;

    // The sub itself, or its copy for the split arrays among `arguments`. Null after an error.
    virtual Sub* copyForLayouts(Sub& sub, const Expressions& arguments, Span span) = 0;

    // ---- Operators and literals. Types must agree exactly, and where there is no case the result is null or empty,
    // with no error.

    // For the unary minus, `op` is Negate and `right` is null.
    virtual Sub* findOperator(Operator op, const Type* left, const Type* right, Span span) = 0;

    // The case of `==`, in a form that takes both operands by value even if it is written with `const ref`.
    virtual Sub* findEquality(const Type* type, Span span) = 0;

    // For each case of the operator that takes `type` on that side, the type of its other operand.
    virtual std::vector<const Type*> operandsBeside(Operator op, const Type* type, OperandSide side) = 0;

    virtual bool hasLiteralCase(const Type* type) = 0;
    virtual Sub* findLiteral(const Type* type, Span span) = 0;

    // ---- Afterwards

    // Checks the bodies of the specializations that were asked for, and of those that they ask for.
    virtual void checkQueued() = 0;

    // If `subject` is part of a specialization, adds a note for each call that led there.
    virtual void explain(Diagnostic& diagnostic, const Symbol* subject) = 0;
};

}  // namespace poly8::sema
