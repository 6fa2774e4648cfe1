// Runs passes for the schedule and for a CPU's hooks, and does what each run needs around it: it prints the IR for
// `--emit NAME`, checks it for `--verify`, and keeps the analyses that several passes share.
//
// A `name` is one of passNames() or of CpuPasses::names().
#pragma once

#include <optional>
#include <string_view>

#include "backends/analysis/program/call_graph.hpp"
#include "backends/opt/context.hpp"
#include "backends/opt/loops/canonical_loops.hpp"
#include "backends/opt/simplify/simplify_function.hpp"
#include "support/pass_printer.hpp"

namespace poly8::opt {

class PassRunner {
public:
    using FunctionPass = bool (*)(const Context&, Function&);
    using LoopPass = bool (*)(const Context&, Function&, const CanonicalLoops&);

    PassRunner(Module& module, Growth growth, PassPrinter printer);
    PassRunner(const PassRunner&) = delete;
    PassRunner& operator=(const PassRunner&) = delete;

    // Calls `action` with each function that passes may rewrite freely: those of the kind Code that are not Pinned.
    template <typename Action>
    void forEachFunction(Action action) {
        for (const FunctionId id : module.functionIds()) {
            loops.reset();
            if (module[id].kind == FunctionKind::Code && !module[id].is(Pinned)) action(module[id]);
        }
        loops.reset();
    }

    // Both say whether the pass changed anything. A LoopPass is run only inside forEachFunction(), and is skipped if
    // the function has no loop.
    bool run(std::string_view name, FunctionPass pass, Function& function);
    bool run(std::string_view name, LoopPass pass, Function& function);

    // The pass "simplify", which cleans up after most others.
    void simplify(Function& function, Effort effort = Effort::Quick);

    // The pass "prune": removes what the program no longer reaches, and builds the call graph anew.
    void prune();
    const CallGraph& callGraph() const { return *graph; }  // as of the last prune()

    // For a pass with other arguments, which the caller has just run itself: on one function, or on the module.
    // Both hand `changed` back.
    bool finished(std::string_view name, const Function& function, bool changed = true);
    bool finished(std::string_view name, bool changed = true) const;

    Module& module;
    const Policy policy;
    Context context;

private:
    PassPrinter printer;
    std::optional<CallGraph> graph;
    std::optional<CanonicalLoops> loops;  // of the function in hand, until a pass changes it
};

}  // namespace poly8::opt
