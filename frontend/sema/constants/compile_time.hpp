// What the checker remembers for the sake of code that runs at compile time. The rules that use it are in
// evaluation.hpp, runnable_bodies.hpp and comprehensions.hpp.
#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>
#include <utility>

#include "frontend/program/evaluator.hpp"

namespace poly8::sema {

struct CompileTime {
    // ---- Evaluations

    int depth = 0;             // of those under way: one has a sub checked, whose constants start others
    bool hasHitLimit = false;  // so that a program of many endless calls is refused as quickly as one

    // By type: the variable that receives the results of that type.
    std::unordered_map<const Type*, Variable*> results;

    // In a build without assertions: the body as it was written, of each sub that has any.
    std::unordered_map<const Sub*, Statements> assertedBodies;

    // ---- Comprehensions

    std::unordered_map<const ast::Expression*, const ast::Expression*> lists;  // what each stands for; null if faulty

    // A comprehension's name is a different constant in each item. The copies of the name are told apart by where their
    // characters are stored.
    std::unordered_map<const char*, Constant*> boundNames;

    // For each outermost comprehension, by its file and the end of its text.
    struct Allowance {
        uint32_t begin = 0;
        int64_t steps = kMostSteps;  // that its items may still take
        int64_t items = 0;           // so far, with those of the comprehensions in it
    };
    std::map<std::pair<FileId, uint32_t>, Allowance> allowances;

    // Null outside any comprehension.
    Allowance* allowanceAt(Span span) {
        const auto found = allowances.lower_bound({span.file, span.end});
        const bool contains =
            found != allowances.end() && found->first.first == span.file && found->second.begin <= span.begin;
        return contains ? &found->second : nullptr;
    }
};

}  // namespace poly8::sema
