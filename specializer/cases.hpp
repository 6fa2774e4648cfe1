// The table of the program's cases. An overload declares a signature with one type variable, and each of its cases
// implements it for one type, or for a family of types. That type is the case's "subject":
//
//     overload show(T value) generic(T)
//     case show(ubyte value) { ... }                   ; the subject is ubyte
//     case show(U[] values) generic(U) { ... }         ; U[]: a generic case, for every array
//     case +(hour a, hour b) -> hour { ... }           ; hour and hour: an operator needs no overload
//     case literal(float value) -> hour { ... }        ; hour
//
// No two cases of an overload may match one type. So finding the case for a type needs no ranking, and a new case never
// changes what working code does, unless it takes the place of one of the two fall-backs. An enum without a case has
// that of its integer type. And an overload of the library may give way to an operator, with a case that serves each
// type that has the operator and no other case:
//
//     case before(T left, T right) -> bool generic(T) { return left < right }
#pragma once

#include <deque>
#include <map>
#include <unordered_map>

#include "specializer/signature.hpp"

namespace poly8::specializer {

struct Case {
    sema::Block* block = nullptr;   // where it is written
    Signature signature;            // marked faulty if the case was refused for any reason
    std::vector<Pattern> subjects;  // two for a binary operator, and otherwise one

    // What it implements: one of the two, or `literal` if it has neither.
    sema::Symbol* overload = nullptr;
    ast::Operator op = ast::Operator::None;

    const ast::Sub& syntax() const { return *signature.syntax; }
};

// The types that a case is wanted for. `second` is null but for a binary operator.
using Subjects = std::pair<const Type*, const Type*>;

struct Choice {
    const Case* chosen = nullptr;  // null if there is none
    Bindings bindings;             // of the case's own variables: U = word, where `U[]` is chosen for a word[]
    Subjects subjects;             // what it matches: the integer type, for an enum that falls back on that
};

// Of the generic subs and the overloads whose declarations have been checked.
using Signatures = std::unordered_map<const sema::Symbol*, Signature>;

class Cases {
public:
    Cases(CheckerServices& owner, const Signatures& declared) : checker(owner), signatures(declared) {}

    // Only notes the case, since the names in it cannot be looked up until all are declared.
    void declare(const ast::Sub& syntax, sema::Block& block);

    // Every case, read and checked against its overload and the other cases.
    const std::deque<Case>& all();

    // A missing case is not reported, and what the case itself requires is not looked at: see requirements.hpp.
    Choice find(const sema::Symbol& overload, const Type* type);
    Choice findOperator(ast::Operator op, Subjects operands);
    Choice findLiteral(const Type* type) { return findOperator(ast::Operator::None, {type, nullptr}); }

    // See Generics.
    std::vector<const Type*> operandsBeside(ast::Operator op, const Type* type, sema::OperandSide side);

    // Whether the overload or one of its cases had an error, which may be why a case is missing.
    bool hasErrors(const sema::Symbol& overload);

    // The message for a type that `find` has no case for.
    std::string describeMissing(const sema::Symbol& overload, const Type* type);

private:
    // The accepted cases of one overload or operator. Each but the fall-back is in `all`, and in one of the next two.
    struct Family {
        std::vector<const Case*> all;
        std::map<Subjects, const Case*> concrete;
        std::vector<const Case*> generic;
        const Case* fallBack = nullptr;
        bool hasFaultyCase = false;

        Choice find(Subjects subjects) const;
    };

    void readPending();

    // These return false for a case that is refused.
    bool addToOverload(Case& added);
    bool addToFamily(Family& family, Case& added);

    bool hasOperator(ast::Operator op, const Type* type);

    CheckerServices& checker;
    const Signatures& signatures;
    std::deque<Case> cases;  // a deque, because the tables point into it
    size_t firstUnread = 0;
    std::unordered_map<const sema::Symbol*, Family> families;
    std::map<ast::Operator, Family> operators;  // `literal` is under None
};

}  // namespace poly8::specializer
