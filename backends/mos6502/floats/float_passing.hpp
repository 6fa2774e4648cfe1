// A step of keepFloatsInMemory(): takes the floats out of a function's signature, and passes them in variables.
#pragma once

#include <map>
#include <vector>

#include "backends/analysis/program/call_graph.hpp"
#include "backends/mos6502/floats/float_places.hpp"

namespace poly8::mos6502::prepare {

bool canChangeSignature(const Module& module, const CallGraph& graph, FunctionId id);

// For a function that is not recursive, and whose calls are all Call instructions. It changes those too.
class FloatPassing {
public:
    FloatPassing(Module& module, const CallGraph& graph, FunctionId id);

    // Returns the variables that it has made for them. Those keep their values while the function runs.
    std::vector<SymbolId> passArguments();

    // For a function whose only result is a float. Callers load it from the place where it already is, or else from
    // `spare`. True if `spare` is used.
    bool passResult(FloatPlace spare);

private:
    struct CallSite {
        Function* caller;
        ValueId call;
    };

    std::map<ValueId, ValueId> openingStores() const;
    void moveArgumentTo(FloatPlace place, int64_t number);
    std::optional<FloatPlace> commonPlaceOf(const std::vector<ValueId>& returns) const;

    Module& module;
    FunctionId id;
    Function& function;
    std::vector<CallSite> sites;
};

}  // namespace poly8::mos6502::prepare
