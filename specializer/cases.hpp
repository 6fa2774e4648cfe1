// The table of the program's cases. An overload declares a signature with one type variable, and each of its cases
// implements it for one type, or for a family of types. That type is the case's "subject":
//
//     overload show(T value) generic(T)
//     case show(ubyte value) { ... }                   ; the subject is ubyte
//     case show(U[] values) generic(U) { ... }         ; U[]: a generic case, for every array
//     case +(hour a, hour b) -> hour { ... }           ; hour: an operator needs no overload, but a distinct type
//
// No two cases of an overload may match one type. So finding the case for a type needs no ranking, and a new case never
// changes what working code does.
#pragma once

#include <deque>
#include <map>
#include <unordered_map>

#include "specializer/signature.hpp"

namespace poly8::specializer {

struct Case {
    sema::Block* block = nullptr;  // where it is written
    Signature signature;           // marked faulty if the case was refused for any reason
    Pattern subject;

    // What it implements: one of the two.
    sema::Symbol* overload = nullptr;
    ast::Operator op = ast::Operator::None;

    const ast::Sub& syntax() const { return *signature.syntax; }
};

struct Choice {
    const Case* chosen = nullptr;  // null if there is none
    Bindings bindings;             // of the case's own variables: U = word, where `U[]` is chosen for a word[]
};

// Of the generic subs and the overloads whose declarations have been checked.
using Signatures = std::unordered_map<const sema::Symbol*, Signature>;

// The signature of an overload, with the checks that only overloads need.
Signature readOverload(CheckerServices& checker, const ast::Sub& overload);

class Cases {
public:
    Cases(CheckerServices& owner, const Signatures& declared) : checker(owner), signatures(declared) {}

    // Only notes the case, since the names in it cannot be looked up until all are declared.
    void declare(const ast::Sub& syntax, sema::Block& block);

    // Every case, read and checked against its overload and the other cases.
    const std::deque<Case>& all();

    // A missing case is not reported, and what the case itself requires is not looked at: see requirements.hpp.
    Choice find(const sema::Symbol& overload, const Type* type);
    const Case* findOperator(ast::Operator op, const Type* type);

    // Whether the overload or one of its cases had an error, which may be why a case is missing.
    bool hasErrors(const sema::Symbol& overload);

    // The message for a type that `find` has no case for.
    std::string describeMissing(const sema::Symbol& overload, const Type* type);

private:
    // The accepted cases of one overload. Each is in `all`, and in one of the other two.
    struct Family {
        std::vector<const Case*> all;
        std::unordered_map<const Type*, const Case*> concrete;  // by subject
        std::vector<const Case*> generic;
        bool hasFaultyCase = false;
    };

    void readPending();

    // These return false for a case that is refused.
    bool addToOverload(Case& added);
    bool addToFamily(Family& family, Case& added);
    bool addToOperators(Case& added);

    CheckerServices& checker;
    const Signatures& signatures;
    std::deque<Case> cases;  // a deque, because the tables point into it
    size_t firstUnread = 0;
    std::unordered_map<const sema::Symbol*, Family> families;
    std::map<std::pair<ast::Operator, const Type*>, const Case*> operators;  // by operator and subject
};

}  // namespace poly8::specializer
