// Joins a module's data, scopes and assembly with the code that a generator made for its functions, into one program
// for the assembler. Both CPUs' generators use it in the same way:
//
//   Builder builder(module);
//   builder.setCode(function, code);      for each function, with builder.symbol(id) for what the code refers to
//   return builder.finish(frame);         with the start-up code and the vectors
//
// The generator may add symbols to the module until it finishes.
#pragma once

#include <bitset>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "backends/assembler/program.hpp"
#include "backends/ir/module.hpp"

namespace poly8::link {

// The zero page bytes that variables may use: not the scratch bytes, the virtual registers or reserved ones.
std::bitset<256> freeZeroPage(const Machine& machine, const Settings& settings);

// Whether start-up code must clear the variable, if it has no initial value.
bool needsClearing(const ir::Symbol& variable);

// For start-up code: assembly that sets `first` and `beyond`, once for each stretch of the cleared variables between
// reserved ranges. A stretch may be empty, and `beyond` then lies before `first`.
std::vector<std::string> clearedStretches(const Machine& machine, const Settings& settings);

// The code and data that stand around a program, and depend on its CPU. It has nothing to do with a stack frame.
struct Frame {
    assembler::Code head;     // first in the image: a launcher, a header, vectors
    assembler::Code startup;  // begins at prog8_entrypoint, and has Module::entry straight after it
    std::function<assembler::Instruction(assembler::SymbolId)> jump;  // an entry of %jmptable, of fixed size
    assembler::Code tail;                                             // last in a ROM, at `tailAddress`
    uint32_t tailAddress = 0;
    bool runsIntoEntry = true;   // otherwise `startup` calls Module::entry, which may then lie anywhere
    assembler::Code firstSteps;  // what must run before a jump to `startup` that may lead under the BASIC ROM

    // The library's sub for the program's end, if `startup` runs into it, or if nothing needs it.
    ir::SymbolId adjacentExit = ir::SymbolId::None;
    ir::SymbolId unusedExit = ir::SymbolId::None;
};

class Builder {
public:
    explicit Builder(const ir::Module& source);

    // The assembler's symbols for a symbol and a scope of the IR. Each is made when it is first asked for.
    assembler::SymbolId symbol(ir::SymbolId id);
    assembler::SymbolId scope(ir::ScopeId id);

    // One that the layout defines: prog8_program_start and _end, prog8_entrypoint, prog8_bss_start and _end (what
    // start-up must clear), prog8_data_start and _end (what it must copy, in a ROM) and prog8_data_source. On the
    // 68000 they are all even. Any other name gives a new label for the caller to place.
    assembler::SymbolId linkerSymbol(const std::string& name);

    // A sub of p8_sys_startup or sys that assembler::startupNames lists, such as "p8_sys_startup.init_system".
    // None if the program does not have it.
    assembler::SymbolId startupSymbol(std::string_view dottedName);

    // What a custom launcher reaches as p8b_main.p8s_start: a label to place before the code that prepares memory.
    assembler::SymbolId customEntry();

    // A label inside a function or routine. Place it with an assembler::Label item.
    assembler::SymbolId newLabel(assembler::SymbolId owner);

    // For an Asm instruction. With `pasted`, for the body of an inline asmsub, whose labels are then its own.
    assembler::Item assembly(ir::AssemblyId id, bool pasted = false);

    // Every function of the kind Code needs this; its own label is added for it. Asmsubs need nothing. `heading` is
    // for listings, such as "count: in X"; sizes, bindings, callers and variables' addresses are added to it.
    void setCode(ir::FunctionId function, assembler::Code code, std::vector<std::string> heading = {});

    // A helper of the generator's own, such as "multiply_8". Its code may be InlineAssembly with the routine as its
    // scope. The name is not visible to a program's assembly.
    assembler::SymbolId addRoutine(const std::string& name);
    void setCode(assembler::SymbolId routine, assembler::Code code);
    const std::vector<assembler::SymbolId>& addedRoutines() const { return routines; }

    // The code given for a function or routine, which start-up code may take over. Null if there is none.
    assembler::Chunk* codeOf(assembler::SymbolId function);

    // Arranges all of it in memory. The builder is of no use afterwards.
    assembler::Program finish(Frame frame);

    const ir::Module& module() const { return input; }
    assembler::Program& program() { return output; }

private:
    assembler::SymbolId makeSymbol(const ir::Symbol& given);
    assembler::SymbolId makeScope(ir::ScopeId id);
    assembler::SymbolId declare(assembler::Symbol symbol);
    std::string prefixOfNamesIn(assembler::SymbolId id) const;
    std::string shownNameOf(const ir::Symbol& given, const assembler::Symbol& made) const;
    std::optional<assembler::Expression> definitionOf(const ir::Symbol& given);
    void defineSymbols();

    const ir::Module& input;
    assembler::Program output;
    std::vector<assembler::SymbolId> symbols;                                          // by ir::SymbolId
    std::vector<assembler::SymbolId> scopes;                                           // by ir::ScopeId
    std::map<std::pair<assembler::SymbolId, std::string>, assembler::SymbolId> named;  // by scope and name
    std::map<ir::ScopeId, ir::FunctionId> functionOfScope;
    std::vector<assembler::SymbolId> routines;
    std::map<assembler::SymbolId, assembler::Chunk> bodies;  // by function or routine
};

// Finishes a 6502 program with its launcher, start-up code, vectors and P8ZP_SCRATCH_ symbols.
assembler::Program finishMos6502(Builder& builder);

}  // namespace poly8::link
