// Compiles each function, and links them: one list of instructions, one file of registers, and the side tables.
#include "backends/bytecode/generate.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backends/analysis/program/call_graph.hpp"
#include "backends/bytecode/code.hpp"
#include "support/internal_error.hpp"

namespace poly8::bytecode {
namespace {

using namespace ir;

bool checkFunctions(const Module& module, Diagnostics& diagnostics) {
    const size_t errors = diagnostics.errorCount();
    for (const FunctionId id : module.functionIds()) {
        const Function& function = module[id];
        const Symbol& symbol = module[function.symbol];
        const auto isForHardware = [](const Instruction& each) {
            return each.block != BlockId::None && (each.op == Op::Asm || each.op == Op::Flag);
        };
        const auto found = std::ranges::find_if(function.values, isForHardware);
        if (found != function.values.end() || !function.assembly.empty())
            diagnostics.error(found != function.values.end() ? found->span : symbol.span,
                              "the virtual machine runs no assembly and has no processor flags");
        if (function.kind == FunctionKind::External && vm::serviceName(symbol.value).empty())
            diagnostics.error(symbol.span, fmt::format("the virtual machine has no routine at ${:04x}", symbol.value));
    }
    return diagnostics.errorCount() == errors;
}

// By FunctionId: whether another task may run before it returns.
std::vector<bool> findTaskSwitchers(const Module& module, const analysis::CallGraph& graph) {
    std::vector<FunctionId> pending = module.functionIds();
    std::erase_if(pending, [&](FunctionId id) {
        return module[id].kind != FunctionKind::External ||
               module[module[id].symbol].value != index(vm::Service::TaskSwitch);
    });
    std::vector<bool> switches(module.functions.size());
    while (!pending.empty()) {
        const FunctionId id = pending.back();
        pending.pop_back();
        if (switches[index(id)]) continue;
        switches[index(id)] = true;
        pending.insert(pending.end(), graph.callers(id).begin(), graph.callers(id).end());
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
        for (const Function& function : module.functions)
            registers = std::max({registers, function.signature.parameters.size(), function.signature.results.size()});
        for (const FunctionId id : module.functionIds())
            if (module[id].kind == FunctionKind::Code) compile(id);
        program.code.push_back({vm::Opcode::Trap, {0, 0, 0, index(vm::Fault::Unreachable)}});
        resolve();
        if (module.entry != FunctionId::None) program.entry = entries[index(module.entry)];
        for (const TestEntry& test : module.tests) program.testEntries.push_back(entries[index(test.function)]);
        std::ranges::sort(program.codeAddresses, {}, &vm::CodeAddress::address);
        if (const std::string flaw = vm::validate(program); !flaw.empty()) internalError("the bytecode has " + flaw);
    }

private:
    void compile(FunctionId id) {
        const Function& function = module[id];
        noteProgress(module[function.symbol].span);
        const auto place = [&](const Instruction& each) { return locate(each.span, each.inlinedAt, function.symbol); };
        const auto reenters = [&](const Instruction& call) {
            return graph.mayReenter(id, call) ||
                   (switchesTasks[index(id)] &&
                    (call.op != Op::Call || switchesTasks[index(module[call.symbol].function)]));
        };
        Code code = select(function, {module, addresses, constants, place, reenters});
        allocateRegisters(code);
        const auto first = static_cast<uint32_t>(program.code.size());
        const std::vector<uint32_t> starts = linearize(code, program.code);
        numberRegisters(first, code.registers);
        entries[index(id)] = first;
        program.subs.push_back({module[function.symbol].name, first});
        program.codeAddresses.push_back({addresses[index(function.symbol)], first});
        for (const BlockId block : function.blockIds())
            if (const SymbolId label = function[block].label; label != SymbolId::None)
                program.codeAddresses.push_back({addresses[index(label)], starts[index(block)]});
    }

    // Gives the registers that are still in use their places in the program's file.
    void numberRegisters(size_t firstInstruction, size_t count) {
        std::vector<uint32_t> numbers(count, vm::kNone);
        for (size_t at = firstInstruction; at < program.code.size(); ++at)
            forEachRegister(program.code[at], [&](uint32_t& field, bool) {
                if (!isLocal(field)) return;
                if (numbers[field] == vm::kNone) numbers[field] = registers++;
                field = numbers[field];
            });
    }

    void resolve() {
        program.firstConstant = registers;
        program.registers.resize(registers + constants.size());
        for (const auto& [value, number] : constants) program.registers[registers + number] = value;
        for (vm::Instruction& instruction : program.code) {
            if (instruction.opcode == vm::Opcode::Call) instruction.fields[3] = entries[instruction.fields[3]];
            forEachRegister(instruction, [&](uint32_t& field, bool) {
                field = (field & (kSharedRegister - 1)) + (field >= kConstantRegister ? registers : 0);
            });
        }
    }

    uint32_t nameNumber(const std::string& name) {
        const auto [entry, isNew] = names.try_emplace(name, program.names.size());
        if (isNew) program.names.push_back(name);
        return entry->second;
    }

    uint32_t locate(Span span, InlineSiteId site, SymbolId outermost) {
        const InlineSite* inlined = site == InlineSiteId::None ? nullptr : &module.inlineSites[index(site)];
        const auto key = std::tuple(span.file, span.begin, site, outermost);
        if (const auto found = locations.find(key); found != locations.end()) return found->second;
        const uint32_t caller = inlined == nullptr ? vm::kNone : locate(inlined->call, inlined->parent, outermost);
        if (!span.valid()) return caller;
        const Position position = sources.position(span);
        program.locations.push_back({nameNumber(sources.file(span.file).name), position.line, position.column,
                                     nameNumber(module[inlined == nullptr ? outermost : inlined->callee].name),
                                     caller});
        return locations[key] = program.locations.size() - 1;
    }

    const Module& module;
    const Sources& sources;
    const Addresses& addresses;
    vm::Program& program;
    analysis::CallGraph graph;
    std::vector<bool> switchesTasks;
    std::vector<uint32_t> entries;  // by FunctionId
    size_t registers = vm::kSharedRegisters;
    std::map<uint64_t, uint32_t> constants;
    std::map<std::string_view, uint32_t> names;
    std::map<std::tuple<FileId, uint32_t, InlineSiteId, SymbolId>, uint32_t> locations;
};

}  // namespace

std::optional<vm::Program> generate(const ir::Module& module, const Sources& sources, Diagnostics& diagnostics) {
    vm::Program program;
    if (!checkFunctions(module, diagnostics)) return std::nullopt;
    const std::optional<Addresses> addresses = layOutMemory(module, program, diagnostics);
    if (!addresses) return std::nullopt;
    Linker(module, sources, *addresses, program).run();
    return program;
}

}  // namespace poly8::bytecode
