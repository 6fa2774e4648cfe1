// The IR's float operations, with the results that the machine's library gives.
//
// Both libraries (stdlib/mos6502 and stdlib/m68k, prog8_float.p8) round every sum, product and quotient correctly, so
// the host can find the same bits without running them; the 6502's is assembly, and could not be run. Everything above
// these operations, such as `floats.sin`, is the library's own code, and is interpreted.
#pragma once

#include <deque>

#include "backends/evaluator/addresses.hpp"
#include "frontend/program/evaluator.hpp"
#include "machine/machine.hpp"

namespace poly8::evaluator {

class Floats {
public:
    Floats(const Machine& target, sema::Floats kind) : machine(target), isNumbered(kind == sema::Floats::Doubles) {}

    // Whether the host's functions serve as they are.
    bool areDoubles() const { return isNumbered || machine.cpu == Cpu::Vm; }

    double decode(Value bits) const;
    Value encode(double value);          // rounded to the format, and valid until `forgetResults`
    Value encodeConstant(double value);  // valid for good
    void forgetResults() { results.clear(); }

    Value calculate(ir::Op op, Value left, Value right);
    Value squareRoot(double value);  // correctly rounded

private:
    Value rounded(double nearest, double excess);

    const Machine& machine;

    // A double does not fit in the bytes that the machine has for a float. So for a case of `literal`, a float is the
    // number of an entry in one of these.
    bool isNumbered;
    std::deque<double> constants{0.0};
    std::deque<double> results;
};

}  // namespace poly8::evaluator
