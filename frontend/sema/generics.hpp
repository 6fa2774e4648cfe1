// What the checker asks about generics, overloads and operators. It does not know who answers.
#pragma once

#include <optional>
#include <vector>

#include "frontend/program/symbols.hpp"
#include "frontend/sema/body/open_values.hpp"
#include "support/diagnostics.hpp"

namespace poly8::sema {

struct GenericCall {
    Symbol* callee = nullptr;  // a GenericSub or an Overload
    Span span;
    std::vector<const Type*> typeArguments;  // if the call writes them
    Expressions arguments;  // not yet converted, and perhaps open; null for one that takes its parameter's type
    Receivers receivers;
};

// What inference says of a call, before anything is specialized.
struct CallPlan {
    std::vector<const Type*> parameters;  // the type of each that is an inferred variable; null for the others
    std::optional<Needs> result;          // if a receiver could choose the type of a result
};

class Generics {
public:
    virtual ~Generics() = default;

    // Called for every case of the program before anything is checked.
    virtual void declareCase(const ast::Sub& syntax, Block& block) = 0;
    // Checks the user's cases against their overloads and each other.
    virtual void checkCases() = 0;
    // Checks what can be checked of a GenericSub, a GenericStruct or an Overload without knowing its types.
    virtual void checkDeclaration(Symbol& generic) = 0;

    // Whether an argument that could take its parameter's type, such as a list, must give a type instead.
    virtual bool infersFrom(const GenericCall& call, size_t parameter) = 0;

    // These report their own errors.
    virtual std::optional<CallPlan> plan(const GenericCall& call) = 0;
    virtual Sub* specialize(const GenericCall& call) = 0;  // resolved
    virtual const Type* instantiate(Symbol& genericStruct, const std::vector<const Type*>& arguments, Span span) = 0;

    // Null, with no error, if the distinct type lacks the operator. `op` is Negate for the unary minus.
    virtual Sub* findOperator(Operator op, const Type* type, Span span) = 0;

    // Checks the bodies of the specializations that were asked for, and of those that they ask for.
    virtual void checkQueued() = 0;

    // If `subject` is part of a specialization, adds a note for each call that led there.
    virtual void explain(Diagnostic& diagnostic, const Symbol* subject) = 0;
};

}  // namespace poly8::sema
