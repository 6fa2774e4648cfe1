// The functions keep lowering's abstract convention, in which arguments are operands and results are values. Of the
// passes that follow for a real program, only those for status flags and for recursion change what code calculates.
#include "backends/evaluator/sandbox.hpp"

#include <algorithm>

#include "backends/evaluator/stop.hpp"
#include "backends/lower/body/body.hpp"
#include "backends/lower/passes.hpp"
#include "backends/lower/refusals/undefined_flags.hpp"

namespace poly8::evaluator {
namespace {

using ir::FunctionId;
using Kind = sema::Failure::Kind;

// In all the subs of a sandbox. Past it no more are lowered, and there is an error.
constexpr size_t kMostInstructions = 500'000;

Settings withChecks(Settings settings) {
    settings.checks = settings.asserts = true;
    settings.romFloats = false;
    return settings;
}

// A mistake that only lowering sees.
void stopAt(const std::optional<Diagnostic>& error) {
    if (!error) return;
    sema::Failure failure{.reason = error->message, .trace = {{error->span, "this is refused"}}};
    failure.trace.insert(failure.trace.end(), error->notes.begin(), error->notes.end());
    throw Stop{std::move(failure)};
}

}  // namespace

Sandbox::Sandbox(sema::Program& checked, Sources& texts, const Machine& machine, const Settings& settings,
                 sema::Floats kindOfFloats, Extent wanted)
    : extent(wanted),
      module{.machine = machine, .settings = withChecks(settings)},
      alignment(Machine{}),
      lowering(checked, texts, module, diagnostics, alignment),
      floats(module.machine, kindOfFloats),
      memory(lowering) {
    lowering.forEvaluator = &mode;
    mode.bitsOfFloat = [this](double value) { return floats.encodeConstant(value); };
    rootFunction = lowering.syntheticFunction("constant");

    if (!floats.areDoubles()) return;
    mode.squareRoot = lowering.syntheticFunction("sqrt", {{{ir::Type::Float}}, {{ir::Type::Float}}});
    ready.resize(module.symbols.size());
    ready[index(module[mode.squareRoot].symbol)] =
        &callees.emplace_back(Callee{.standIn = [this](std::span<const Value> arguments) {
            return floats.squareRoot(floats.decode(arguments[0]));
        }});
}

std::string Sandbox::nameOf(const sema::Sub& sub) const {
    const std::string name = "'" + std::string(lowering.sources.text(sub.span)) + "'";
    return sub.bindings.empty() ? name : name + " with " + sub.bindings;
}

std::optional<Diagnostic> Sandbox::takeError() {
    Diagnostics found = std::exchange(diagnostics, {});
    const auto first = std::ranges::find(found.all(), Severity::Error, &Diagnostic::severity);
    return first != found.all().end() ? std::optional(*first) : std::nullopt;
}

// One function serves the code of every evaluation in turn.
Callee& Sandbox::prepare(const sema::Evaluation& evaluation) {
    ir::Function& function = module[rootFunction];
    function = {.symbol = function.symbol, .scope = function.scope};
    lowering.routine(rootFunction) = {.isReached = true};
    lower::Body(lowering, rootFunction, evaluation.scope).lowerInitializer(evaluation.code);
    stopAt(takeError());

    if (extent == Extent::Whole && !isComplete) lowerWholeProgram();
    stopAt(errorOfPasses);

    root = {.function = &function, .code = decode(function, memory)};
    return root;
}

// False if the sub has no code that could be run.
bool Sandbox::tryToLower(FunctionId id) {
    if (lowered.contains(id)) return true;
    sema::Sub* sub = lowering.routine(id).sub;
    if (sub == nullptr || module[id].kind != ir::FunctionKind::Code) return false;
    if (lowering.program.bodyToRun(*sub) == nullptr) return false;
    if (isComplete) throw NeedsWholeProgram{};

    if (instructions > kMostInstructions) stop("its code has more than 500,000 operations", Kind::Limit);

    lower::Body(lowering, id, *sub).lowerSub();
    instructions += module[id].values.size();
    lowered.emplace(id, takeError());
    return true;
}

void Sandbox::requireRunnable(FunctionId id) {
    const lower::Routine& routine = lowering.routine(id);
    if (routine.sub == nullptr) stop("it runs assembly");

    const std::string name = nameOf(*routine.sub);
    if (module[id].kind == ir::FunctionKind::External) stop("it calls " + name + ", which is outside the program");
    if (module[id].kind != ir::FunctionKind::Code) stop("it calls " + name + ", which is written in assembly");
    if (!tryToLower(id)) {
        if (routine.sub->isFaulty) stop({}, Kind::Reported);
        stop("it calls " + name + ", which itself needs this constant; move the constant or the calculation out of it");
    }

    stopAt(lowered.at(id));
    if (routine.switchesDecimalMode) stop(name + " uses decimal mode");
    if (!isComplete && !routine.flags.reads.empty()) throw NeedsWholeProgram{};
}

Callee& Sandbox::prepareCallee(ir::SymbolId symbol) {
    const FunctionId id = module[symbol].function;
    const lower::Routine& routine = lowering.routine(id);
    Callee made{.sub = routine.sub, .function = &module[id]};
    if (made.sub != nullptr) made.standIn = findStandIn(*made.sub, module.machine, memory, floats);

    if (!made.standIn) {
        requireRunnable(id);
        made.code = decode(module[id], memory);
        made.declared = &declarations[{made.sub->span.file, made.sub->span.begin}];

        // At run time these are the optimizer's to keep apart, by making values of them.
        for (const lower::Local& local : routine.locals) {
            if (!module[id].is(ir::Reentrant) || !module[local.symbol].is(ir::Automatic)) continue;
            Object* object = memory.locate(local.symbol).object;
            if (made.ownLocals.empty() || made.ownLocals.back() != object) made.ownLocals.push_back(object);
        }
    }

    ready.resize(module.symbols.size());
    return *(ready[index(symbol)] = &callees.emplace_back(std::move(made)));
}

// Lowering one function declares more, and may reach one that was only declared before.
void Sandbox::lowerWholeProgram() {
    for (size_t before = SIZE_MAX; before != lowered.size();) {
        before = lowered.size();
        for (uint32_t at = 0; at < module.functions.size(); ++at)
            if (lowering.routines[at].isReached) tryToLower(FunctionId{at});
    }

    // The passes expect every function to have a body. These are never run.
    for (ir::Function& function : module.functions)
        if (function.kind == ir::FunctionKind::Code && function.blocks.empty())
            ir::Builder(module, function).emit(ir::Op::Unreachable, ir::Type::Void);

    runWholeProgramPasses();
    isComplete = true;
}

void Sandbox::runWholeProgramPasses() {
    std::vector<ir::Signature> declared;
    for (const ir::Function& function : module.functions) declared.push_back(function.signature);

    lower::bindLabels(lowering);
    lower::refuseUndefinedFlags(lowering);
    lower::resolveFlags(lowering);
    lower::protectRecursion(lowering);

    // Flags travel in hidden parameters and results, of which the code of later evaluations must know nothing. The
    // interpreter needs no signatures.
    for (size_t at = 0; at < declared.size(); ++at) module.functions[at].signature = declared[at];

    const auto isWarning = [](const Diagnostic& each) { return each.severity == Severity::Warning; };
    std::ranges::copy_if(diagnostics.all(), std::back_inserter(warnings), isWarning);
    errorOfPasses = takeError();
}

}  // namespace poly8::evaluator
