// What the checker asks of whoever runs code at compile time. The answer needs lowering, which the front end cannot
// include, so the checker knows only this interface. backends/evaluator implements it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "frontend/program/program.hpp"
#include "support/diagnostics.hpp"

namespace poly8::sema {

// The steps that one constant may take, or all the items of one comprehension together. A step is about one
// arithmetic operation or jump.
constexpr int64_t kMostSteps = 50'000'000;

// How floats calculate: as the machine's own do at run time, or as IEEE doubles, for a case of `literal`.
enum class Floats : uint8_t { OfMachine, Doubles };

struct Evaluation {
    const Assignment& code;  // its target is a variable in memory, of a scalar or a struct, that nothing else names
    Scope& scope;            // where the code stands
    Floats floats = Floats::OfMachine;
    int64_t steps = kMostSteps;  // that it may take
};

// One scalar of a result.
struct Scalar {
    int64_t integer = 0;  // zero-extended; for an address, the offset into `target`
    double real = 0;
    const Variable* target = nullptr;  // what an address points into: constant data, or a string literal
    std::optional<std::string> text;   // for a `str` that points anywhere else: the characters there
};

struct Failure {
    enum class Kind : uint8_t {
        Reported,   // the code has a mistake of its own, which needs no second message
        Assertion,  // `assert` or `assert_eq`
        Limit,      // of steps, calls or memory
        Other,
    };

    Kind kind = Kind::Other;
    std::string reason;       // a clause, such as "it divides by zero"
    std::vector<Note> trace;  // the place of the failure, and then each call that led there
};

struct Outcome {
    std::vector<Scalar> scalars;  // of the target, in the order of its fields and elements
    std::optional<Failure> failure;
    std::vector<Diagnostic> warnings;
    int64_t steps = 0;  // that it took
};

class Evaluator {
public:
    virtual ~Evaluator() = default;

    // Has the subs that it reaches checked, which may ask for further evaluations before this one returns.
    virtual Outcome evaluate(Program& program, const Evaluation& evaluation) = 0;
};

}  // namespace poly8::sema
