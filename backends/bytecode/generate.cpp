// The VM's code generator, from a module of IR to a vm::Program. Memory is laid out first, so that all addresses are
// constants. Each function then goes through selection, register allocation and linearization (see code.hpp).
//
// This file links the results into one list of instructions, with side tables that lead back to the source, and one
// static file of registers:
//
//   shared registers | the first function's own | the second's | ... | constants
//
// Shared registers carry the arguments and results of all functions. The VM has no immediate operands, so each constant
// is a preset register. An "asmsub" is a sub whose body is assembly, and an "extsub" is a routine outside the program,
// at a fixed address.
#include "backends/bytecode/generate.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backends/analysis/program/call_graph.hpp"
#include "backends/bytecode/code.hpp"
#include "support/internal_error.hpp"

namespace poly8::bytecode {
namespace {

using namespace ir;

// Reports what only a real CPU could run. False if there is any.
bool checkFunctions(const Module& module, Diagnostics& diagnostics) {
    const size_t errorsBefore = diagnostics.errorCount();
    const auto needsHardware = [](const Instruction& each) {
        // An instruction without a block has been deleted. Op::Flag reads one of the CPU's status flags.
        return each.block != BlockId::None && (each.op == Op::Asm || each.op == Op::Flag);
    };

    for (const FunctionId id : module.functionIds()) {
        const Function& function = module[id];
        const Symbol& symbol = module[function.symbol];

        // One error for each sub is enough. An asmsub has no instruction to point at.
        const auto found = std::ranges::find_if(function.values, needsHardware);
        if (found != function.values.end() || !function.assembly.empty())
            diagnostics.error(found != function.values.end() ? found->span : symbol.span,
                              "the virtual machine runs no assembly and has no processor flags");

        // An extsub's address is the number of one of the host's services.
        if (function.kind == FunctionKind::External && vm::serviceName(symbol.value).empty())
            diagnostics.error(symbol.span, fmt::format("the virtual machine has no routine at ${:04x}", symbol.value));
    }
    return diagnostics.errorCount() == errorsBefore;
}

// By FunctionId: whether another task may run before it returns. That is so for the service that switches tasks, and
// for all that lead to a call of it.
std::vector<bool> findTaskSwitchers(const Module& module, const analysis::CallGraph& graph) {
    std::vector<FunctionId> worklist;
    for (const FunctionId id : module.functionIds()) {
        const bool isService = module[id].kind == FunctionKind::External;
        if (isService && module[module[id].symbol].value == index(vm::Service::TaskSwitch)) worklist.push_back(id);
    }

    std::vector<bool> switches(module.functions.size());
    while (!worklist.empty()) {
        const FunctionId id = worklist.back();
        worklist.pop_back();
        if (switches[index(id)]) continue;

        switches[index(id)] = true;
        worklist.insert(worklist.end(), graph.callers(id).begin(), graph.callers(id).end());
    }
    return switches;
}

class Linker {
public:
    Linker(const Module& module, const Sources& sources, const Addresses& addresses, vm::Program& program)
        : module(module),
          sources(sources),
          addresses(addresses),
          program(program),
          graph(module),
          switchesTasks(findTaskSwitchers(module, graph)),
          entries(module.functions.size()) {}

    void run() {
        // The shared registers must hold the longest list of arguments or results.
        for (const Function& function : module.functions)
            registerCount =
                std::max({registerCount, function.signature.parameters.size(), function.signature.results.size()});

        for (const FunctionId id : module.functionIds())
            if (module[id].kind == FunctionKind::Code) compile(id);

        // With a trap at the end, the interpreter need not check for running off the code.
        program.code.push_back({vm::Opcode::Trap, {0, 0, 0, index(vm::Fault::Unreachable)}});
        resolveCallsAndConstants();

        if (module.entry != FunctionId::None) program.entry = entries[index(module.entry)];
        for (const TestEntry& test : module.tests) program.testEntries.push_back(entries[index(test.function)]);
        std::ranges::sort(program.codeAddresses, {}, &vm::CodeAddress::address);

        // The interpreter trusts its program, so this one must pass the same test as one from a file.
        if (const std::string flaw = vm::validate(program); !flaw.empty()) internalError("the bytecode has " + flaw);
    }

private:
    void compile(FunctionId id) {
        const Function& function = module[id];
        noteProgress(module[function.symbol].span);

        const SelectionContext context{
            .module = module,
            .addresses = addresses,
            .constants = constants,
            .locate = [&](const Instruction& each) { return locationOf(each.span, each.inlinedAt, function.symbol); },
            .reenters = [&](const Instruction& call) { return mayReenter(id, call); }};
        Code code = select(function, context);
        allocateRegisters(code);

        const auto first = static_cast<uint32_t>(program.code.size());
        const std::vector<uint32_t> starts = linearize(code, program.code);
        numberRegisters(first, code.registers);
        entries[index(id)] = first;
        program.subs.push_back({module[function.symbol].name, first});

        // Code is not in memory. A jump through a pointer finds its instruction by this table.
        program.codeAddresses.push_back({addresses[index(function.symbol)], first});
        for (const BlockId block : function.blockIds())
            if (const SymbolId label = function[block].label; label != SymbolId::None)
                program.codeAddresses.push_back({addresses[index(label)], starts[index(block)]});
    }

    // Whether the caller may run again, and overwrite its registers, before the call returns: by recursion, or in
    // another task while this one is suspended.
    bool mayReenter(FunctionId caller, const Instruction& call) const {
        if (graph.mayReenter(caller, call)) return true;

        // All tasks share the caller's registers. The target of an indirect call is unknown, so it is taken to switch
        // tasks if anything that the caller calls does.
        if (!switchesTasks[index(caller)]) return false;
        return call.op != Op::Call || switchesTasks[index(module[call.symbol].function)];
    }

    // Gives the function's registers that are still in use their places in the program's file, without holes.
    void numberRegisters(size_t firstInstruction, size_t count) {
        std::vector<uint32_t> numbers(count, vm::kNone);
        for (size_t at = firstInstruction; at < program.code.size(); ++at)
            forEachRegister(program.code[at], [&](uint32_t& field, bool) {
                if (!isLocal(field)) return;
                if (numbers[field] == vm::kNone) numbers[field] = registerCount++;
                field = numbers[field];
            });
    }

    // Only when all functions are compiled is it known where each begins, and where the constants do.
    void resolveCallsAndConstants() {
        program.firstConstant = registerCount;
        program.registers.resize(registerCount + constants.size());
        for (const auto& [value, number] : constants) program.registers[program.firstConstant + number] = value;

        for (vm::Instruction& instruction : program.code) {
            if (instruction.opcode == vm::Opcode::Call)
                instruction.fields[kTarget] = entries[instruction.fields[kTarget]];

            // Shared registers open the file, so they only lose their mark.
            forEachRegister(instruction, [&](uint32_t& field, bool) {
                const uint32_t number = field & ~(kConstantRegister | kSharedRegister);
                field = (field & kConstantRegister) != 0 ? program.firstConstant + number : number;
            });
        }
    }

    // The name must outlive the linker, which keeps a view of it.
    uint32_t numberOfName(const std::string& name) {
        const auto [entry, isNew] = names.try_emplace(name, program.names.size());
        if (isNew) program.names.push_back(name);
        return entry->second;
    }

    // The index in the program's table of locations. An instruction that was inlined gets a chain of them, out to the
    // sub `outermost` that it has ended up in, so that a trace shows the calls of the source.
    uint32_t locationOf(Span span, InlineSiteId site, SymbolId outermost) {
        const auto key = std::tuple(span.file, span.begin, site, outermost);
        if (const auto found = locations.find(key); found != locations.end()) return found->second;

        SymbolId sub = outermost;
        uint32_t caller = vm::kNone;
        if (site != InlineSiteId::None) {
            const InlineSite& inlined = module.inlineSites[index(site)];
            sub = inlined.callee;
            caller = locationOf(inlined.call, inlined.parent, outermost);
        }

        // What the compiler has added has no position, and counts as a part of the call.
        if (!span.valid()) return caller;

        const Position position = sources.position(span);
        const auto number = static_cast<uint32_t>(program.locations.size());
        program.locations.push_back({.file = numberOfName(sources.file(span.file).name),
                                     .line = position.line,
                                     .column = position.column,
                                     .sub = numberOfName(module[sub].name),
                                     .caller = caller});
        locations[key] = number;
        return number;
    }

    const Module& module;
    const Sources& sources;
    const Addresses& addresses;
    vm::Program& program;
    analysis::CallGraph graph;
    std::vector<bool> switchesTasks;              // by FunctionId
    std::vector<uint32_t> entries;                // by FunctionId: its first instruction
    size_t registerCount = vm::kSharedRegisters;  // so far, without the constants
    std::map<uint64_t, uint32_t> constants;
    std::map<std::string_view, uint32_t> names;
    std::map<std::tuple<FileId, uint32_t, InlineSiteId, SymbolId>, uint32_t> locations;
};

}  // namespace

std::optional<vm::Program> generate(const ir::Module& module, const Sources& sources, Diagnostics& diagnostics) {
    if (!checkFunctions(module, diagnostics)) return std::nullopt;

    vm::Program program;
    const std::optional<Addresses> addresses = layOutMemory(module, program, diagnostics);
    if (!addresses) return std::nullopt;

    Linker(module, sources, *addresses, program).run();
    return program;
}

}  // namespace poly8::bytecode
