// Picks the sandbox for each evaluation.
//
// Nearly all share one, so a sub is lowered once. But running a sub may have another checked, whose constants start an
// evaluation inside the first, so each depth has its own. And code that recurses or reads the status flags needs
// lowering's passes over a whole program, after which nothing can be added. It is started again, in a sandbox that is
// kept for the sub that the constant calls.
#include "backends/evaluator/evaluator.hpp"

#include <map>
#include <tuple>

#include "backends/evaluator/interpreter.hpp"

namespace poly8::evaluator {
namespace {

class IrEvaluator final : public sema::Evaluator {
public:
    IrEvaluator(Sources& texts, const Machine& target, const Settings& chosen)
        : sources(texts), machine(target), settings(chosen) {}

    sema::Outcome evaluate(sema::Program& program, const sema::Evaluation& evaluation) override {
        const Key shared{depth, evaluation.floats, Sandbox::Extent::OnDemand, nullptr};
        const Key own{depth, evaluation.floats, Sandbox::Extent::Whole, evaluation.code.value->symbol};

        depth++;
        std::optional<sema::Outcome> outcome = runIn(sandboxes.contains(own) ? own : shared, program, evaluation);

        // A new whole sandbox lacks only the subs that could not be checked yet, so this repeats only if running the
        // code has changed that.
        while (!outcome) {
            sandboxes.erase(own);
            outcome = runIn(own, program, evaluation);
        }
        depth--;
        return *std::move(outcome);
    }

private:
    using Key = std::tuple<int, sema::Floats, Sandbox::Extent, const sema::Symbol*>;

    std::optional<sema::Outcome> runIn(const Key& key, sema::Program& program, const sema::Evaluation& evaluation) {
        Sandbox& sandbox =
            sandboxes
                .try_emplace(key, program, sources, machine, settings, evaluation.floats, get<Sandbox::Extent>(key))
                .first->second;
        return interpret(sandbox, evaluation);
    }

    Sources& sources;
    const Machine& machine;
    const Settings& settings;
    std::map<Key, Sandbox> sandboxes;
    int depth = 0;
};

}  // namespace

std::unique_ptr<sema::Evaluator> makeEvaluator(Sources& sources, const Machine& machine, const Settings& settings) {
    return std::make_unique<IrEvaluator>(sources, machine, settings);
}

}  // namespace poly8::evaluator
