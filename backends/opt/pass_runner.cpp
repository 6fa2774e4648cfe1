// Every run of a pass ends in finished(), which prints, verifies and drops the analyses that the pass has outdated.
// It begins with noteProgress(), so that an internal error can name the sub that was being optimized.
#include "backends/opt/pass_runner.hpp"

#include <string>

#include "backends/ir/text.hpp"
#include "backends/ir/verify.hpp"
#include "backends/opt/program/prune.hpp"
#include "support/internal_error.hpp"

namespace poly8::opt {
namespace {

// A comment of the IR's text form, so that what follows it can be read back.
std::string heading(std::string_view pass, const std::string& subject) {
    return "; after " + std::string(pass) + ", in " + subject + "\n";
}

}  // namespace

PassRunner::PassRunner(Module& module, Growth growth, PassPrinter printer)
    : module(module),
      policy(module, growth),
      context{.module = module, .policy = policy, .indexesAreInBounds = true},
      printer(printer) {}

bool PassRunner::run(std::string_view name, FunctionPass pass, Function& function) {
    noteProgress(module[function.symbol].span);
    return finished(name, function, pass(context, function));
}

bool PassRunner::run(std::string_view name, LoopPass pass, Function& function) {
    noteProgress(module[function.symbol].span);

    // The entry block has no predecessors, so a function of one block has no loop and needs no analysis.
    if (!loops && function.blocks.size() > 1) loops.emplace(module, function);
    if (!loops || loops->loops.all().empty()) return false;

    return finished(name, function, pass(context, function, *loops));
}

void PassRunner::simplify(Function& function, Effort effort) {
    noteProgress(module[function.symbol].span);
    simplifyFunction(context, function, effort);
    finished("simplify", function);
}

void PassRunner::prune() {
    finished("prune", pruneSymbols(module));
    graph.emplace(module);
}

bool PassRunner::finished(std::string_view name, const Function& function, bool changed) {
    printer.after(name, [&] { return heading(name, module[function.symbol].name) + print(module, function) + "\n"; });
    if (!changed) return false;

    loops.reset();
    if (module.settings.verify) verify(module, function, name);
    return true;
}

bool PassRunner::finished(std::string_view name, bool changed) const {
    printer.after(name, [&] { return heading(name, "the whole program") + print(module) + "\n"; });
    if (changed && module.settings.verify) verify(module, name);
    return changed;
}

}  // namespace poly8::opt
