// A module of IR that belongs to the evaluator, with the memory of its variables. Nothing in it reaches the program's
// own module, so code that runs only at compile time adds no bytes.
#pragma once

#include <deque>
#include <map>

#include "backends/evaluator/code.hpp"
#include "backends/evaluator/stand_ins.hpp"

namespace poly8::evaluator {

// What the copies and specializations of one sub have in common.
struct Declared {
    uint32_t activeCalls = 0;
    uint32_t enteredIn = 0;  // the last evaluation that called it
};

// A function that is ready to be called. It has either code or a stand-in.
struct Callee {
    const sema::Sub* sub = nullptr;  // null for the code of the evaluation itself
    const ir::Function* function = nullptr;
    Declared* declared = nullptr;
    Code code;
    StandIn standIn;
    std::vector<Object*> ownLocals;  // those that each recursive call has afresh, where its code does not save them
};

class Sandbox {
public:
    enum class Extent : uint8_t {
        OnDemand,  // a sub is checked and lowered when it is first called, so one that is not called costs nothing
        Whole,     // all that the first evaluation may call is lowered at once, and gets the passes that need all of it
    };

    Sandbox(sema::Program& checked, Sources& texts, const Machine& machine, const Settings& settings,
            sema::Floats kindOfFloats, Extent wanted);
    Sandbox(const Sandbox&) = delete;
    Sandbox& operator=(const Sandbox&) = delete;

    // These throw what stop.hpp has. The result of `prepare` lasts until it is next called.
    Callee& prepare(const sema::Evaluation& evaluation);
    Callee& callee(ir::SymbolId symbol) {
        const uint32_t number = ir::index(symbol);
        return number < ready.size() && ready[number] != nullptr ? *ready[number] : prepareCallee(symbol);
    }

    std::string nameOf(const sema::Sub& sub) const;  // in quotes, as the source has it

    const Extent extent;
    ir::Module module;
    Diagnostics diagnostics;
    lower::Alignment alignment;  // as for a 6502, since the interpreter takes a word from any address
    lower::Lowering lowering;
    Floats floats;
    Memory memory;
    std::vector<Diagnostic> warnings;  // not yet handed out

private:
    Callee& prepareCallee(ir::SymbolId symbol);
    void requireRunnable(ir::FunctionId id);
    bool tryToLower(ir::FunctionId id);
    void lowerWholeProgram();
    void runWholeProgramPasses();
    std::optional<Diagnostic> takeError();

    lower::ForEvaluator mode;
    size_t instructions = 0;
    bool isComplete = false;  // the passes have run, so no sub can be added

    ir::FunctionId rootFunction = ir::FunctionId::None;
    Callee root;
    std::deque<Callee> callees;
    std::vector<Callee*> ready;  // by symbol
    std::map<std::pair<FileId, uint32_t>, Declared> declarations;

    // For each sub that has been lowered, the first error of that. The passes have that of all.
    std::map<ir::FunctionId, std::optional<Diagnostic>> lowered;
    std::optional<Diagnostic> errorOfPasses;
};

}  // namespace poly8::evaluator
