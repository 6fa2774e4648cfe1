// The pipeline: one program, from its main module to bytecode or machine code. It prints nothing and writes no file.
//
// A Compilation owns the result of every stage, because later ones point into earlier ones, and reports read them all.
// The caller loads a program, and advances it as far as it needs:
//
//     Compilation compilation({.target = "c64"});
//     if (compilation.loadText("demo.p8", text) && compilation.advanceTo(Stage::Generated))
//         use(*compilation.assembled);
#pragma once

#include <memory>
#include <optional>

#include "backends/assembler/assembler.hpp"
#include "backends/debug/code_map.hpp"
#include "backends/lower/lower.hpp"
#include "backends/opt/optimize.hpp"
#include "backends/stack/stack.hpp"
#include "driver/pipeline/compile_options.hpp"
#include "driver/pipeline/log.hpp"
#include "frontend/program/evaluator.hpp"
#include "frontend/syntax/ast.hpp"
#include "support/arena.hpp"
#include "support/pass_printer.hpp"
#include "vm/format/program.hpp"

namespace poly8::driver {

// In the order in which they are reached.
enum class Stage : uint8_t { Started, Parsed, Checked, Lowered, Optimized, Generated };

// A built-in machine, or else the one that the file `target` describes.
std::optional<Machine> loadMachine(const std::string& target, Sources& sources, Diagnostics& diagnostics);

class Compilation {
public:
    explicit Compilation(CompileOptions options, Log log = Log());

    // Each gives false once an error has been recorded. One of the first two comes first, and parses the program.
    bool loadFile(const std::string& path);
    bool loadText(std::string name, std::string_view text);
    bool advanceTo(Stage goal);

    CompileOptions options;
    Log log;
    Sources sources;
    Diagnostics diagnostics;
    Arena arena;
    Machine machine;
    Settings settings;  // `optimization` ends as the level that was used, which may not be the one asked for

    // The result of each stage.
    ast::Program syntax;
    std::unique_ptr<sema::Evaluator> evaluator;  // serves `checked`, which goes on checking the library
    std::unique_ptr<sema::Program> checked;
    lower::Lowered lowered;                         // optimized in place
    std::optional<vm::Program> bytecode;            // for the VM
    std::optional<assembler::Assembled> assembled;  // for the other machines
    stack::Usage stackUsage;                        // of `assembled`

    // The program after each run of `options.printedPass`, as far as the compilation got, even if it failed.
    std::string passOutput;

private:
    // Whether a smaller program might succeed where this one failed.
    enum class Attempt : uint8_t { Final, TooLarge };

    bool parse(FileId main);
    bool chooseMachine();
    void runStage(Stage next);
    void check();
    void lower(Diagnostics& into);
    void chooseFloats();
    void runBackEnd(Stage next);
    void runStageInto(Stage next, Diagnostics& into);
    bool spendsOnlySavings() const {
        return options.settings.optimization == Optimization::Thrifty && machine.is6502();
    }
    void generateToFit(Diagnostics& into);
    void generateWithinSavings(Diagnostics& into);
    Attempt tryAgain(Optimization level, opt::Growth growth, Diagnostics& into);
    Attempt generate(Diagnostics& into);
    Attempt assemble(assembler::Program program, Diagnostics& into);
    PassPrinter printer();

    Stage stage = Stage::Started;
    bool hasRomFloatsInReserve = false;
    uint32_t plainBytes = 0;  // for -O1: see saved_bytes.hpp
};

// Of a compilation that has reached Stage::Generated.
debug::CodeMap mapCode(const Compilation& compilation);

}  // namespace poly8::driver
