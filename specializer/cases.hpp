// The cases of overloads and of operators. No two cases of an overload can match one type, so finding the case for a
// type needs no ranking, and a new case never changes what working code does.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <unordered_map>

#include "specializer/cache.hpp"

namespace poly8::specializer {

struct Case {
    sema::Block* block = nullptr;
    Signature signature;
    sema::Symbol* overload = nullptr;  // null for an operator
    Pattern subject;                   // what it is a case for: the overload's variable, or the operands' type
    ast::Operator op = ast::Operator::None;

    const ast::Sub& syntax() const { return *signature.syntax; }
};

struct Choice {
    const Case* chosen = nullptr;  // null if there is none
    Bindings bindings;             // of the case's own variables
};

using Signatures = std::unordered_map<const sema::Symbol*, Signature>;

// The signature of an overload, with the checks that only overloads need.
Signature readShape(CheckerServices& checker, const ast::Sub& overload);

class Cases {
public:
    Cases(CheckerServices& owner, const Signatures& declared) : checker(owner), signatures(declared) {}

    void declare(const ast::Sub& syntax, sema::Block& block);

    // Every case, read and checked against its overload and the other cases.
    const std::deque<Case>& all();

    const Case* findOperator(ast::Operator op, const Type* type);

    Choice find(const sema::Symbol& overload, const Type* type);  // whatever the case requires

    // These report at `call` what is missing, the cases' own requirements included.
    Choice choose(sema::Symbol& overload, const Type* type, Span call);
    bool meetsRequirements(const Signature& signature, const Bindings& bindings, Span call);

private:
    struct Family {
        std::vector<const Case*> all;
        std::unordered_map<const Type*, const Case*> concrete;
        std::vector<const Case*> generative;
        bool hasFaultyCase = false;  // which silences the errors about missing ones
    };

    bool admit(Case& added);
    bool admitOperator(Case& added);
    bool fitsShape(Case& added, const Signature& shape);
    bool meets(const Requirement& requirement, const Type* type, Span call);
    void addRequirements(Diagnostic& error) const;
    const Case* findOverlap(const Family& family, const Case& added, const Type* concrete) const;
    void reportMissing(const sema::Symbol& overload, const Type* type, Span call);

    CheckerServices& checker;
    const Signatures& signatures;
    std::deque<Case> cases;
    size_t admitted = 0;
    std::unordered_map<const sema::Symbol*, Family> families;
    std::map<std::pair<ast::Operator, const Type*>, const Case*> operators;
    std::set<std::pair<const sema::Symbol*, const Type*>> met;  // or being checked, so that a cycle holds
    std::vector<const Note*> requiredBy;                        // the requirements being checked, outermost first
    Growth growth;                                              // along them
};

}  // namespace poly8::specializer
