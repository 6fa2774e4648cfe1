// "Replace all uses with", in a batch. The IR keeps no lists of uses, so replacing one value takes a walk over the
// whole function. A pass therefore collects its replacements here, and applies them all in one walk at its end.
#pragma once

#include <vector>

#include "backends/opt/names.hpp"

namespace poly8::opt {

class Replacements {
public:
    explicit Replacements(Function& function) : function(function) {}

    // Also marks `old` as removed. Its users still name it until apply().
    void replace(ValueId old, ValueId with);

    // What stands for the value after the replacements so far: the value itself, if it has none.
    ValueId resolve(ValueId value) const;

    // Rewrites the operands, and sweeps all removed instructions out of their blocks. If there was no replacement it
    // does neither, and returns false.
    bool apply();

private:
    Function& function;
    std::vector<ValueId> table;  // by index(ValueId); None, or no entry, for a value that stays
};

}  // namespace poly8::opt
