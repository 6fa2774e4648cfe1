// The pipeline: one program, from its main module to bytecode or machine code. It prints nothing and writes no file.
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
#include "backends/stack/stack.hpp"
#include "driver/pipeline/log.hpp"
#include "driver/pipeline/options.hpp"
#include "frontend/syntax/ast.hpp"
#include "support/arena.hpp"
#include "vm/format/program.hpp"

namespace poly8::driver {

enum class Stage : uint8_t { Started, Parsed, Checked, Lowered, Optimized, Generated };

// A built-in machine, or else the one that the file `target` describes.
std::optional<Machine> loadMachine(const std::string& target, Sources& sources, Diagnostics& diagnostics);

class Compilation {
public:
    explicit Compilation(CompileOptions options, Log log = Log());

    // Each gives false once an error has been recorded. One of the first two comes first.
    bool loadFile(const std::string& path);
    bool loadText(std::string name, std::string_view text);
    bool advanceTo(Stage goal);

    CompileOptions options;
    Log log;
    Sources sources;
    Diagnostics diagnostics;
    Arena arena;
    Machine machine;
    Settings settings;

    // The result of each stage.
    ast::Program syntax;
    std::unique_ptr<sema::Program> checked;
    lower::Lowered lowered;                         // optimized in place
    std::optional<vm::Program> bytecode;            // for the VM
    std::optional<assembler::Assembled> assembled;  // for the other machines
    stack::Usage stackUsage;                        // of `assembled`

private:
    bool parse(FileId main);
    bool chooseMachine();
    void check();
    void lower(Diagnostics& into);
    bool generate(Diagnostics& into);
    void generateToFit();

    Stage stage = Stage::Started;
};

debug::CodeMap mapCode(const Compilation& compilation);

}  // namespace poly8::driver
