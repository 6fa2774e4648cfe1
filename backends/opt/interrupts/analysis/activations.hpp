// Tells which functions work on one call's locals. The source shows one sub where the IR may have several functions:
//
//     sub think() {                  think           owns `path`
//         ubyte[8] path
//         plan(path[0])              plan__path      a copy that names `path` for its `ref`, and only `think` calls
//     }
//     sub sort(T[] values) ...       sort__packed and sort__split are *twins*, which share their static variables
#pragma once

#include <map>
#include <set>

#include "backends/analysis/program/call_graph.hpp"
#include "backends/opt/context.hpp"

namespace poly8::opt {

class Activations {
public:
    Activations(const Module& whole, const CallGraph& calls) : module(whole), graph(calls) {}

    // Whether they were made from one declaration, or are the same.
    bool areTwins(FunctionId one, FunctionId other) const;

    // Whether the scope is that of the sub or of a twin, or lies in one of those.
    bool liesWithin(ScopeId scope, FunctionId sub);

    // Whether `inner` runs as a part of a call of `sub`: it is nested in it, or can be called only through it.
    bool runsWithin(FunctionId inner, FunctionId sub);

    const std::vector<FunctionId>& twinsOf(FunctionId sub);

private:
    const Module& module;
    const CallGraph& graph;
    std::map<FunctionId, std::vector<FunctionId>> twins;
    std::map<FunctionId, std::set<FunctionId>> reachedWithout;
};

}  // namespace poly8::opt
