// The values of a `when`: the one that it tests, and those before each `->`.
#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "frontend/program/tree.hpp"

namespace poly8::sema {

class Checker;

class Choices {
public:
    Choices(Checker& owner, const ast::Expression& tested);

    // An integer, or of a distinct type that is based on one.
    const Expression* value() const { return number; }

    // The values of one choice. None may occur twice in a `when`.
    std::vector<int64_t> add(const ast::Expressions& written);

    // For a `when` that has no `else`, if it tests an enum.
    void warnOfMissingMembers();

private:
    Expressions checkValues(const ast::Expression& written);

    Checker& checker;
    const Expression* original;  // before an enum has become its number
    const Expression* number;
    std::set<int64_t> taken;
    bool isFaulty = false;
};

}  // namespace poly8::sema
