// The state that all parts of lowering share: the IR module that is being built, the map from the checked program's
// symbols to the module's, and the work list.
//
// Lowering has two phases. In the first, each sub that the roots reach is turned into IR under one abstract calling
// convention, in which all arguments are operands and all results are values; naming a further sub queues that too. In
// the second, the passes of passes.hpp do what needs the whole program, such as status flags, recursion and the real
// calling conventions.
//
// Three terms are used throughout:
//   - To *reach* something is to note that the program needs it, so that it is lowered and output.
//   - *Synthetic* variables, functions and assembly are made by lowering, and have no declaration in the source.
//   - A *pinned* function (ir::Pinned) is one whose insides assembly or other subs depend on. It keeps Prog8's calling
//     convention, and its variables stay in memory.
//
// From Prog8: an *asmsub* is a sub written in assembly, and an *extsub* a routine at a fixed address; both declare the
// registers of their parameters. The *virtual registers*, cx16.r0 to r15, are words of RAM. A *split* array holds all
// its elements' low bytes and then all their high bytes.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "backends/assembler/language/summary.hpp"
#include "backends/ir/builder.hpp"
#include "backends/lower/body/alignment.hpp"
#include "backends/lower/flags/status_flags.hpp"
#include "backends/lower/lower.hpp"
#include "backends/lower/structs/shapes.hpp"

namespace poly8::lower {

using ir::BlockId;
using ir::FunctionId;
using ir::index;
using ir::Op;
using ir::SymbolId;
using ir::Type;
using ir::ValueId;

// A value that is known once the program is laid out: `part` of the address of `symbol` + `offset`. Without a symbol it
// is just the number `offset`.
struct StaticValue {
    SymbolId symbol = SymbolId::None;
    int64_t offset = 0;
    ir::AddressPart part = ir::AddressPart::Whole;

    bool isNumber() const { return symbol == SymbolId::None; }
};

// A scalar or a struct that belongs to one sub, and that recursion or a switch of tasks may therefore have to save.
struct Local {
    SymbolId symbol = SymbolId::None;
    Type type = Type::Void;  // Void for a struct, or an array that is a field of one
    bool isSynthetic = false;
};

// One use of a variable that holds a struct in the course of a statement. Values are numbered as they are made, so
// that is a range of ValueIds.
struct Temporary {
    SymbolId symbol = SymbolId::None;
    size_t firstValue = 0;
    size_t endValue = 0;      // one past the last
    size_t loopEndValue = 0;  // it is read in a loop within the statement, which ends before this one
};

// The routines that save a large struct for a recursive call, and bring it back. See abi/level_stores.hpp.
struct LevelStore {
    FunctionId save = FunctionId::None;
    FunctionId restore = FunctionId::None;
};

// A trampoline in RAM that calls an address in another bank. See abi/far_calls.cpp.
struct FarCall {
    SymbolId code = SymbolId::None;
    ir::Place address;  // where the trampoline holds the address to call
    ir::Place bank;     // and the bank
};

// A `for` loop with constant bounds. Values are numbered as they are made, so its body is a range of ValueIds.
struct CountedLoop {
    SymbolId variable = SymbolId::None;
    size_t firstValue = 0;
    size_t endValue = 0;  // one past the last
    int64_t lowest = 0;   // the bounds of the variable
    int64_t highest = 0;
};

// A label in a sub's code, and the block that starts at it.
struct LabelledBlock {
    const sema::Symbol* label = nullptr;
    BlockId block = BlockId::None;
};

// What lowering knows about an IR function besides its code. The first phase leaves these notes for the second.
struct Routine {
    sema::Sub* sub = nullptr;  // null for a synthetic function
    bool isReached = false;    // else it was only declared, because one of its variables is used

    // The library may write an asmsub's body in Prog8, so that one source serves every CPU. Compiled code calls it like
    // any sub. Assembly enters through `stub`, which takes the declared registers and is made when first needed.
    bool isCompiledAsmsub = false;
    FunctionId stub = FunctionId::None;

    bool returnsInAssembly = false;  // inline assembly in it may leave it, bypassing its Return instructions
    std::vector<BlockId> sourceOrder;
    std::vector<LabelledBlock> labels;
    std::vector<ir::Item> trailingData;  // labels and included files that follow its last statement
    std::vector<Local> locals;
    std::vector<Temporary> temporaries;
    std::vector<ValueId> parameterStores;  // for each Param, the Store that puts it in its variable
    std::vector<ValueId> tailCalls;        // the Calls that stand for `goto sub`; some will become jumps
    std::vector<ValueId> wordProducts;     // the 16-bit Muls that the source spells out
    std::vector<CountedLoop> countedLoops;

    FlagRecord flags;
    std::vector<ValueId> sourceSums;   // the Adds and Subs that the source spells out, which decimal mode changes
    bool switchesDecimalMode = false;  // it calls bcd.setbcd or bcd.clearbcd

    std::optional<CodeEffects> effects;  // of an asmsub, cached by its first call
    std::optional<FarCall> farCall;      // of an extsub with a bank
};

// Labels, assembly and data that stand together in a block, with no sub between them. Code may run from one into the
// next, and a label may mark any of them, so they are output all together or not at all.
struct ItemGroup {
    sema::Statements statements;
    bool isReached = false;
    std::vector<ir::Item> items;  // filled when it is reached
};

// A Prog8 block (not a basic block) of which something has been reached.
struct BlockState {
    sema::Block* block = nullptr;
    ir::ScopeId scope = ir::ScopeId::None;
    std::deque<ItemGroup> groups;
};

// The synthetic function that computes the first value of a block's variable at run time.
struct Initializer {
    const sema::Variable* variable = nullptr;
    FunctionId function = FunctionId::None;
};

struct LoweredVariable {
    const sema::Variable* declared = nullptr;
    SymbolId symbol = SymbolId::None;
};

// What may become of a sub's address once code that the IR does not show has it.
enum class AddressUse : uint8_t {
    Any,         // it may be stored anywhere, so the sub may become an interrupt handler
    OnlyCalled,  // it is only ever the target of an ordinary call
};

// Lowering for backends/evaluator, which runs the IR at compile time and asks for one sub at a time. A block then
// brings in nothing by itself, and failed checks and floats are instructions, as on the VM.
struct ForEvaluator {
    std::function<uint64_t(double)> bitsOfFloat;
    FunctionId squareRoot = FunctionId::None;  // of a float, if not the library's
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
          alignment(learnt),
          shapes(output.machine, output.settings) {}

    sema::Program& program;
    Sources& sources;
    ir::Module& module;
    const Machine& machine;
    const Settings& settings;
    Diagnostics& diagnostics;
    Alignment& alignment;  // outlives this object, since a wrong guess makes lowering start again
    Shapes shapes;

    // The deques keep references valid while reaching one thing adds others.
    std::deque<Routine> routines;  // by FunctionId
    std::deque<BlockState> blocks;
    std::vector<Initializer> initializers;
    std::vector<LoweredVariable> variables;                                            // in the order of first use
    std::unordered_map<const sema::Sub*, std::vector<sema::Extent>> inheritedExtents;  // the cache of extentsOf

    std::set<SymbolId> addressedBySource;  // by `&`, as opposed to being lent to a call for a `ref` or a `T[]`
    std::set<SymbolId> staysWhole;         // the structs whose fields must lie together; see structs/scatter.cpp

    std::map<SymbolId, LevelStore> levelStores;
    std::set<const sema::Expression*> checkedLists;  // by checkListCounts, which each column would otherwise repeat

    bool namesRegisters = false;  // some code uses one of cx16.r0 to r15

    std::unordered_map<const sema::Variable*, std::optional<double>> constantFloats;  // the cache of FloatRegrouping

    bool onVm() const { return machine.cpu == Cpu::Vm; }
    const ForEvaluator* forEvaluator = nullptr;
    bool isInterpreted() const { return onVm() || forEvaluator != nullptr; }
    const sema::Statements& bodyOf(sema::Sub& sub) {
        return forEvaluator != nullptr ? *program.bodyToRun(sub) : sub.body;
    }
    bool isInLibrary(Span span) const { return sources.file(span.file).isLibrary; }
    Routine& routine(FunctionId id) { return routines[index(id)]; }

    // ---- symbols.cpp: types, variables and labels. Each symbol is made, and reached, when it is first asked for.

    Type typeOf(const sema::Type& scalar) const;  // Void for what is no scalar
    // An array parameter is an address and a length, a small struct its scalars, and a large one nothing.
    std::vector<Type> passedAs(const sema::Type& type);
    std::string uniqueName(ir::ScopeId scope, std::string_view wanted);
    ir::ScopeId scopeOf(sema::Scope* scope);
    ir::Symbol draftSymbol(const sema::Symbol& symbol);         // with its names, scope and owner; not yet added
    SymbolId existingSymbol(const sema::Symbol& symbol) const;  // None if nothing has asked for it
    SymbolId variable(const sema::Variable& declared);
    SymbolId lengthOf(const sema::Variable& slice);  // the variable that holds an array parameter's length
    SymbolId label(const sema::Symbol& declared);
    SymbolId syntheticVariable(const std::string& name, uint32_t size, FunctionId owner = FunctionId::None);
    SymbolId breakpoint(FunctionId owner, Span where);
    SymbolId internSymbol(ir::Symbol symbol);  // adds it, unless this has added one of its scope and assembly name
    SymbolId internText(const std::string& characters);
    SymbolId linkerSymbol(const std::string& name);
    int64_t registersAddress();  // of cx16.r0
    // The memory that a register name such as "R3" stands for. Null for a name of any other kind.
    std::optional<ir::Place> virtualRegister(std::string_view name, Type type);

    // ---- structs/storage.cpp

    SymbolId column(const sema::Variable& declared, uint32_t number);  // in place of `variable`, for Columns
    SymbolId workingStorage(const std::string& name, uint32_t size, FunctionId owner = FunctionId::None);
    SymbolId mailbox(const std::string& purpose, const sema::Type& type, size_t number);
    bool isMailbox(SymbolId symbol) const { return mailboxSymbols.contains(symbol); }
    SymbolId argumentMemory(const sema::Sub& callee, size_t number);  // where the caller puts a large argument

    // ---- functions.cpp

    FunctionId declare(sema::Sub& sub);  // makes its function, without reaching it
    FunctionId syntheticFunction(const std::string& name, ir::Signature signature = {}, Span span = {});
    SymbolId entryOf(sema::Sub& sub);  // reaches it, and gives the place where assembly or an indirect call enters
    // Reaches a sub, a label or a block, whose address goes to code that the IR does not show.
    SymbolId addressOf(sema::Symbol& symbol, AddressUse use = AddressUse::Any);

    // ---- reachability.cpp. A qualified name is `block.member`, as in stdlib/names.hpp.

    FunctionId reach(sema::Sub& sub);
    sema::Symbol* lookUp(std::string_view qualifiedName);                   // null if the program has no such member
    const sema::Symbol* usedLibraryMember(std::string_view qualifiedName);  // null unless something has asked for it
    FunctionId reachHelper(std::string_view qualifiedName, Span use);       // None, with an error, if it is missing
    BlockState& reachBlock(sema::Block& block);
    void reachGroup(BlockState& state, ItemGroup& group);
    void reachInitializer(const sema::Variable& declared);
    void lowerReached();  // empties the work list

    // ---- static_values.cpp and initial_data.cpp

    uint64_t bitsOfFloat(double value) const;
    StaticValue evaluate(const sema::Expression& expression);
    void fillInitialData(SymbolId id, const sema::Variable& declared);
    SymbolId constantData(const sema::Expression& list);  // read-only memory that holds a static Compound

    // ---- inline_assembly.cpp

    assembler::Summary summarize(Span text);
    // The assembly that %asm, %asminclude, %asmbinary, %tiles or %align stands for inside a sub. Null after an error.
    // `summary` is filled only for the first two.
    std::optional<ir::AssemblyId> assemblyOf(const sema::Statement& statement, sema::Scope& scope,
                                             assembler::Summary* summary = nullptr);
    // The same statements, labels and jump tables where they stand outside any code.
    void addItems(const sema::Statement& statement, sema::Scope& scope, std::vector<ir::Item>& items);
    ir::AssemblyId syntheticAssembly(std::string text, ir::ScopeId scope);
    // An inline asmsub with this text. There is one for each name.
    FunctionId syntheticAsmsub(const std::string& name, const std::string& text, const ir::Signature& signature = {});

    // ---- assembly_references.cpp

    // The symbol that a name in assembly stands for, or lies in. None if it is one of assembly's own labels.
    SymbolId resolveAssemblyName(const assembler::Mention& use, sema::Scope* scope);

private:
    using ScopedName = std::pair<ir::ScopeId, std::string>;

    void remember(const sema::Symbol& symbol, SymbolId id);
    void chooseStorage(ir::Symbol& symbol, const sema::Variable& declared, Type type);
    void placeMapped(ir::Symbol& symbol, const sema::Variable& declared);
    SymbolId shareWithOtherLayout(const sema::Variable& declared, SymbolId id, FunctionId owner);
    FunctionId makeStub(FunctionId body);
    SymbolId addressOfBlock(sema::Block& block);
    bool lowerFunction(FunctionId id);
    void lowerAssemblySub(FunctionId id);
    ir::AssemblyId sourceAssembly(Span text, sema::Scope& scope, assembler::Summary* result);

    // The work list.
    std::vector<FunctionId> functionsToLower;
    std::vector<LoweredVariable> variablesToFill;

    std::vector<SymbolId> symbols;  // by sema::Symbol::id
    std::unordered_map<const sema::Symbol*, SymbolId> lengths;
    std::unordered_map<const sema::Block*, BlockState*> blockStates;
    std::unordered_map<std::string, SymbolId> sharedAcrossLayouts;  // see keyAcrossLayouts
    std::map<std::pair<const sema::Variable*, uint32_t>, SymbolId> columns;
    std::map<SymbolId, uint32_t> columnNumbers;
    std::map<std::tuple<std::string, uint32_t, size_t>, SymbolId> mailboxes;
    std::set<SymbolId> mailboxSymbols;
    std::unordered_map<const sema::Expression*, SymbolId> constantLists;
    std::set<const sema::Statement*> reachedInitializers;
    std::map<ScopedName, uint32_t> nameCounts;  // how often uniqueName was asked for each
    std::map<ScopedName, SymbolId> internedSymbols;
    std::map<std::string, SymbolId> internedTexts;
    std::map<std::string, FunctionId> syntheticAsmsubs;
};

// ---- symbols.cpp

// The block that a symbol stands in, or is. Null for literals and memory blocks.
sema::Block* blockOf(const sema::Symbol& symbol);

// Whether the symbol is the library's `block.member`.
bool isLibraryMember(const sema::Symbol& symbol, std::string_view qualifiedName);

// Whether the checker made up the variable's name: it is a literal, a struct instance or a memory() block.
bool isAnonymous(const sema::Variable& variable);

// Equal for the variables that the copies of one sub share, and empty for any other.
std::string keyAcrossLayouts(const sema::Variable& variable);

// The variable that a symbol is, or that holds the data of a constant. Else null.
const sema::Variable* variableOf(const sema::Symbol& symbol);

// `p8v_count`, or `count` where there are no prefixes.
std::string assemblyName(const sema::Symbol& symbol);

// `count`, for `main.start.count`.
inline std::string shortName(const ir::Symbol& symbol) { return symbol.name.substr(symbol.name.rfind('.') + 1); }

}  // namespace poly8::lower
