// What all parts of lowering share. It runs in two steps. First each sub that the roots reach is turned into IR with
// one abstract calling convention, and that reaches further subs. Then, with the whole program known, the passes of
// passes.hpp settle what depends on it: tail jumps, status flags, recursion and the real conventions.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "backends/assembler/language/summary.hpp"
#include "backends/ir/builder.hpp"
#include "backends/lower/body/alignment.hpp"
#include "backends/lower/body/flags.hpp"
#include "backends/lower/lower.hpp"

namespace poly8::lower {

using ir::BlockId;
using ir::FunctionId;
using ir::index;
using ir::Op;
using ir::SymbolId;
using ir::Type;
using ir::ValueId;

// A value that is known once the program is laid out: `part` of the address of `symbol` + `offset`, or just `offset`.
struct Static {
    SymbolId symbol = SymbolId::None;
    int64_t offset = 0;
    ir::AddressPart part = ir::AddressPart::Whole;
};

// A scalar that belongs to one sub.
struct Local {
    SymbolId symbol = SymbolId::None;
    Type type = Type::Void;
    bool isNamed = true;  // else lowering made it
};

// A routine in RAM that calls an address in another bank.
struct FarCall {
    SymbolId code = SymbolId::None;
    ir::Place address;
    ir::Place bank;
};

// A `for` loop with constant bounds. The values from `begin` up to `end` are its body's.
struct CountedLoop {
    SymbolId variable = SymbolId::None;
    size_t begin = 0;
    size_t end = 0;
    int64_t lowest = 0;
    int64_t highest = 0;
};

// What lowering knows about an IR function besides its code.
struct Routine {
    sema::Sub* sub = nullptr;  // null if lowering made it up
    bool isReached = false;
    bool isPortable = false;  // a library asmsub that is written in Prog8
    bool returnsInAssembly = false;
    FunctionId stub = FunctionId::None;  // of a portable asmsub: the entry that takes registers
    std::vector<BlockId> order;          // its blocks as they stand in the source
    std::vector<std::pair<const sema::Symbol*, BlockId>> labels;
    std::vector<ir::Item> tail;  // labelled data that follows its code
    std::vector<Local> locals;
    std::vector<ValueId> parameterStores;  // one for each Param
    std::vector<ValueId> tailCalls;        // each `goto` to a sub that is a Call so far
    std::vector<ValueId> wordProducts;
    std::vector<CountedLoop> countedLoops;
    FlagRecord flags;
    std::optional<FarCall> farCall;  // of an extsub with a bank
};

// Labels, assembly and data that stand together among a block's items.
struct Run {
    sema::Statements statements;
    bool isReached = false;
    std::vector<ir::Item> items;
};

struct BlockState {
    sema::Block* block = nullptr;
    ir::ScopeId scope = ir::ScopeId::None;
    std::deque<Run> runs;
};

struct Initializer {
    const sema::Variable* variable = nullptr;
    FunctionId function = FunctionId::None;
};

class Lowering {
public:
    Lowering(sema::Program& checked, Sources& texts, ir::Module& output, Diagnostics& faults, Alignment& learnt)
        : program(checked),
          sources(texts),
          module(output),
          machine(output.machine),
          settings(output.settings),
          diagnostics(faults),
          alignment(learnt) {}

    sema::Program& program;
    Sources& sources;
    ir::Module& module;
    const Machine& machine;
    const Settings& settings;
    Diagnostics& diagnostics;
    Alignment& alignment;

    std::deque<Routine> routines;  // by FunctionId
    std::deque<BlockState> blocks;
    std::vector<Initializer> initializers;
    std::vector<std::pair<const sema::Variable*, SymbolId>> variables;  // in the order of their first use
    std::unordered_map<const sema::Sub*, std::vector<sema::Extent>> extentsPassedOn;

    bool namesRegisters = false;  // some code uses one of cx16.r0 to r15

    bool onVm() const { return machine.cpu == Cpu::Vm; }
    Routine& routine(FunctionId id) { return routines[index(id)]; }

    // symbols.cpp
    Type typeOf(const sema::Type& scalar) const;
    std::vector<Type> carriedAs(const sema::Type& parameter) const;  // two types for an array parameter
    ir::ScopeId scopeOf(sema::Scope* scope);
    ir::Symbol describe(const sema::Symbol& symbol);
    SymbolId variable(const sema::Variable& declared);
    SymbolId lengthOf(const sema::Variable& slice);
    SymbolId label(const sema::Symbol& declared);
    SymbolId known(const sema::Symbol& symbol) const;  // None if nothing has asked for it
    SymbolId madeVariable(const std::string& name, uint32_t size, FunctionId owner = FunctionId::None);
    SymbolId breakpoint(FunctionId owner, Span where);
    SymbolId linkerSymbol(const std::string& name);
    SymbolId text(const std::string& characters);
    int64_t registersAddress();  // of cx16.r0
    std::optional<ir::Place> virtualRegister(std::string_view name, Type type);

    // reach.cpp
    FunctionId declare(sema::Sub& sub);
    FunctionId reach(sema::Sub& sub);
    FunctionId makeFunction(const std::string& name, ir::Signature signature = {}, Span span = {});
    SymbolId entryOf(sema::Sub& sub);  // where assembly or an indirect call enters it
    // Of a sub, a label or a block, for code that the IR does not show. Unless that only calls it, a sub may become an
    // interrupt handler.
    SymbolId addressOf(sema::Symbol& symbol, bool isOnlyCalled = false);
    sema::Symbol* find(std::string_view block, std::string_view name);
    FunctionId helper(std::string_view block, std::string_view name, Span use);  // None, with an error, if missing
    BlockState& reachBlock(sema::Block& block);
    void reachRun(BlockState& state, Run& run);
    void reachInitializer(const sema::Variable& declared);
    void lowerReached();

    // static_data.cpp
    uint64_t floatBits(double value) const;
    Static evaluate(const sema::Expression& expression);
    void fill(SymbolId id, const sema::Variable& declared);

    // assembly.cpp
    ir::AssemblyId assembly(Span text, sema::Scope& scope, assembler::Summary* summary = nullptr);
    ir::AssemblyId madeAssembly(std::string text, ir::ScopeId scope);
    std::optional<ir::AssemblyId> assemblyOf(const sema::Statement& statement, sema::Scope& scope,
                                             assembler::Summary* summary = nullptr);
    void addItems(const sema::Statement& statement, sema::Scope& scope, std::vector<ir::Item>& items);
    FunctionId pastedAssembly(const std::string& name, const std::string& text, const ir::Signature& signature = {});
    assembler::Summary summarize(Span text);

    // mentions.cpp. Gives the symbol that a name in assembly stands for, or lies in; None if it is assembly's own.
    SymbolId mention(const assembler::Mention& use, sema::Scope* scope);
    SymbolId madeForAssembly(ir::Symbol symbol);

private:
    void remember(const sema::Symbol& symbol, SymbolId id);
    std::string uniqueName(ir::ScopeId scope, std::string_view wanted);
    SymbolId adopt(const sema::Variable& declared, SymbolId id, FunctionId owner);
    void placeMapped(ir::Symbol& symbol, const sema::Variable& declared);
    FunctionId makeStub(FunctionId body);
    void lowerAssemblySub(FunctionId id);

    std::vector<SymbolId> symbols;  // by sema::Symbol::id
    std::vector<FunctionId> waiting;
    std::vector<std::pair<const sema::Variable*, SymbolId>> unfilled;
    std::unordered_map<const sema::Symbol*, SymbolId> lengths;
    std::unordered_map<const sema::Block*, BlockState*> blockStates;
    std::unordered_map<std::string, SymbolId> sharedAcrossLayouts;
    std::set<const sema::Statement*> initialized;
    std::map<std::pair<ir::ScopeId, std::string>, uint32_t> madeNames;
    std::map<std::pair<ir::ScopeId, std::string>, SymbolId> shared;  // made once, and found again by name
};

// The block that a symbol stands in, or is. Null for literals and memory blocks.
sema::Block* blockOf(const sema::Symbol& symbol);

// Whether a library symbol is `block.name`.
bool isLibraryMember(const sema::Symbol& symbol, std::string_view block, std::string_view name);

// `p8v_count`, or `count` where there are no prefixes.
std::string assemblyName(const sema::Symbol& symbol);

// Any for a name that is no CPU register or flag.
ir::Location locationNamed(std::string_view name);

// Where Prog8 passes a byte or a word on the 6502.
constexpr ir::Location firstRegister(Type type) { return type == Type::I8 ? ir::Location::A : ir::Location::AY; }

// Prog8 passes one byte or word, or two bytes, in the 6502's registers. Empty for other parameters.
std::vector<ir::Location> argumentRegisters(const std::vector<ir::Slot>& parameters);

// A builder that adds its instructions in the middle of a finished block.
class Insertion : public ir::Builder {
public:
    Insertion(ir::Module& whole, ir::Function& edited, BlockId where, size_t position);
    Insertion(const Insertion&) = delete;
    Insertion& operator=(const Insertion&) = delete;
    ~Insertion();

private:
    std::vector<ValueId> rest;
};

size_t positionOf(const ir::Function& function, ValueId instruction);

// The first place after an instruction, or with None in the block, where an ordinary instruction may stand.
size_t positionAfter(const ir::Function& function, BlockId block, ValueId instruction);

}  // namespace poly8::lower
