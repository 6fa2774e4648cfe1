// The VM's code generator.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "backends/ir/module.hpp"
#include "support/diagnostics.hpp"
#include "vm/format/program.hpp"

namespace poly8::bytecode {

// Null, with errors recorded, if the program's data does not fit the machine.
std::optional<vm::Program> generate(const ir::Module& module, const Sources& sources, Diagnostics& diagnostics);

struct TextOptions {
    bool sourceLines = true;
    bool numbered = false;  // a listing: each instruction with its number
};

// The program as assembly text, with labels and registers numbered within each sub.
std::string assemblyText(const vm::Program& program, const Sources& sources, TextOptions options = {});

// Each of the program's instructions as that text spells it.
std::vector<std::string> instructionTexts(const vm::Program& program);

}  // namespace poly8::bytecode
