// Only a store whose pointer may be made from the address of `const` data is guarded, and only against that data:
//
//     store [base %p], %v       ->      call prog8_guard(%p, "game.p8", 12)
//                                       store [base %p], %v
//
// A call needs no new blocks in the function, and all stores with the same suspects share one guard.
#include "backends/lower/memory/constant_guards.hpp"

#include <filesystem>

#include "backends/analysis/program/address_flow.hpp"
#include "backends/ir/edit.hpp"
#include "backends/lower/insertion.hpp"
#include "stdlib/names.hpp"

namespace poly8::lower {
namespace {

// The checker refuses a store by name, so one that names the data has come of `@(&table)`.
std::vector<SymbolId> reachableConstants(const ir::Module& module) {
    if (std::ranges::none_of(module.symbols, [](const ir::Symbol& each) { return each.is(ir::DeclaredConst); }))
        return {};

    std::set<SymbolId> found;
    const auto note = [&](SymbolId id) {
        if (id != SymbolId::None && module[id].is(ir::DeclaredConst)) found.insert(id);
    };
    for (const ir::Function& function : module.functions)
        for (const ir::Instruction& each : function.values)
            if (each.op == Op::Address || each.op == Op::Store) note(each.symbol);
    for (const ir::Symbol& symbol : module.symbols)
        for (const ir::Relocation& each : symbol.relocations) note(each.symbol);
    return {found.begin(), found.end()};
}

// The function and all that it calls.
std::set<FunctionId> callTree(const ir::Module& module, FunctionId root) {
    std::set<FunctionId> found = {root};
    for (std::vector<FunctionId> pending = {root}; !pending.empty();) {
        const ir::Function& function = module[pending.back()];
        pending.pop_back();
        for (const ir::Instruction& each : function.values)
            if (each.op == Op::Call && ir::isInCode(each) && found.insert(module[each.symbol].function).second)
                pending.push_back(module[each.symbol].function);
    }
    return found;
}

class GuardMaker {
public:
    explicit GuardMaker(Lowering& owner)
        : lowering(owner),
          module(owner.module),
          report(owner.onVm() ? FunctionId::None : owner.reachHelper(library::kCheckFailConst, {})) {
        if (report != FunctionId::None) reporting = callTree(module, report);
    }

    void guard(FunctionId id, ValueId access, const std::vector<SymbolId>& suspects) {
        // A guard in the code that reports would call itself.
        if (suspects.empty() || reporting.contains(id)) return;

        const auto [entry, isNew] = guards.try_emplace(suspects);
        if (isNew) entry->second = makeGuard(suspects);

        const ir::Instruction store = module[id][access];
        Insertion at = Insertion::before(module, module[id], access);
        const Type pointer = module.pointerType();
        const ValueId start = store.symbol != SymbolId::None ? at.address(store.symbol, store.immediate)
                                                             : at.constant(pointer, store.immediate);
        const ValueId offset =
            at.binary(Op::Add, store.operands[ir::kBase], at.resize(store.operands[ir::kIndex], pointer, false));

        std::vector<ValueId> arguments = {at.binary(Op::Add, start, offset)};
        if (report != FunctionId::None) {
            const Span span = store.span.valid() ? store.span : module[suspects[0]].span;
            const std::string file = std::filesystem::path(lowering.sources.file(span.file).name).filename().string();
            arguments.push_back(at.address(lowering.internText(file)));
            arguments.push_back(at.constant(Type::I32, lowering.sources.position(span).line));
        }
        at.call(entry->second, std::move(arguments));
    }

private:
    // For each suspect:  if address - &table <u sizeof(table)  fail(&table)
    FunctionId makeGuard(const std::vector<SymbolId>& suspects) {
        const Type pointer = module.pointerType();
        ir::Signature signature{{{pointer}}, {}};
        if (report != FunctionId::None) signature.parameters = {{pointer}, {pointer}, {Type::I32}};
        const FunctionId id = lowering.syntheticFunction("prog8_guard", signature);

        // Without a position, its code would have no chain of calls once it is inlined. A trace leaves this one out.
        ir::Builder code(module, module[id]);
        code.span = module[suspects[0]].span;
        std::vector<ValueId> parameters;
        for (size_t number = 0; number < signature.parameters.size(); ++number)
            parameters.push_back(code.param(number));

        const BlockId failed = code.function.addBlock();
        std::vector<std::pair<BlockId, ValueId>> hits;
        for (const SymbolId suspect : suspects) {
            const ValueId start = code.address(suspect);
            const ValueId distance = code.binary(Op::Sub, parameters[0], start);
            const BlockId next = code.function.addBlock();
            hits.emplace_back(code.block, start);
            code.branch(code.binary(Op::ULt, distance, code.constant(pointer, module[suspect].size)), failed, next);
            code.block = next;
        }
        code.emit(Op::Return, Type::Void);

        code.block = failed;
        const ValueId hit = code.resize(code.phi(pointer, hits), Type::I32, false);
        const uint32_t kind = ir::index(ir::TrapKind::ConstStore);
        if (report == FunctionId::None) {
            code.emit(Op::Trap, Type::Void, {hit}, kind);
        } else {
            code.call(report,
                      {code.constant(Type::I8, kind), parameters[1], parameters[2], hit, code.constant(Type::I32, 0)});
            code.emit(Op::Unreachable, Type::Void);
        }
        return id;
    }

    Lowering& lowering;
    ir::Module& module;
    FunctionId report;  // None on the VM, which has an instruction for it
    std::set<FunctionId> reporting;
    std::map<std::vector<SymbolId>, FunctionId> guards;  // by their suspects
};

}  // namespace

void reachConstantGuards(Lowering& lowering) {
    if (!lowering.settings.checks) return;

    const auto markData = [&] {
        for (const LoweredVariable& variable : lowering.variables)
            if (variable.declared->isConstant) lowering.module[variable.symbol].traits |= ir::DeclaredConst;
    };
    markData();
    if (lowering.onVm() || reachableConstants(lowering.module).empty()) return;

    lowering.reachHelper(library::kCheckFailConst, {});
    lowering.lowerReached();
    markData();
}

ConstantGuards::ConstantGuards(Lowering& owner) : lowering(owner), reachable(reachableConstants(owner.module)) {
    if (reachable.empty()) return;

    for (const FunctionId id : lowering.module.functionIds()) {
        ir::Function& function = lowering.module[id];
        for (const BlockId block : function.blockIds())
            for (const ValueId value : std::vector(function[block].code))
                if (function[value].op == Op::Call) markDestination(function, value, id);
    }
}

void ConstantGuards::markDestination(ir::Function& function, ValueId call, FunctionId id) {
    using library::MemoryWriter;
    ir::Module& module = lowering.module;
    const auto* writer =
        std::ranges::find(library::kMemoryWriters, module[function[call].symbol].name, &MemoryWriter::name);
    if (writer == std::end(library::kMemoryWriters) || !module.callee(function[call]).is(ir::FromLibrary)) return;

    const std::vector<ValueId> arguments = function[call].operands;
    Insertion at = Insertion::before(module, function, call);
    const Type pointer = module.pointerType();
    ValueId destination = at.resize(arguments.at(writer->destination), pointer, false);

    // With a count of 0 nothing is written, and the destination becomes 0, where no such data lies.
    if (writer->count != MemoryWriter::kNoCount) {
        const ValueId count = arguments.at(writer->count);
        const ValueId writes = at.resize(at.binary(Op::Ne, count, at.constant(at.typeOf(count), 0)), pointer, false);
        destination = at.binary(Op::And, destination, at.binary(Op::Sub, at.constant(pointer, 0), writes));
    }
    markers.emplace(id, at.load(Type::I8, {.base = destination}));
}

void ConstantGuards::insert() {
    if (reachable.empty()) return;
    ir::Module& module = lowering.module;

    // All is decided before the first change, which the analysis would not follow.
    std::map<std::pair<FunctionId, ValueId>, std::vector<SymbolId>> suspects;
    const analysis::CallGraph graph(module);
    const analysis::AddressFlow flow(module, graph);
    for (const analysis::AddressFlow::Access& access : flow.accesses()) {
        const std::pair place(access.function, access.instruction);
        const bool writes = module[access.function][access.instruction].op == Op::Store || markers.contains(place);
        if (!writes || access.isNamed) continue;
        for (const SymbolId data : reachable)
            if ((flow.regionsOf(access) & flow.regionOf(data)) != 0) suspects[place].push_back(data);
    }
    for (const FunctionId id : module.functionIds())
        for (const BlockId block : module[id].blockIds())
            for (const ValueId value : module[id][block].code) {
                const ir::Instruction& each = module[id][value];
                if (each.op == Op::Store && each.symbol != SymbolId::None && module[each.symbol].is(ir::DeclaredConst))
                    suspects[{id, value}] = {each.symbol};
            }

    GuardMaker maker(lowering);
    for (const auto& [place, data] : suspects) maker.guard(place.first, place.second, data);

    std::set<FunctionId> marked;
    for (const auto& [id, marker] : markers) {
        ir::markRemoved(module[id], marker);
        marked.insert(id);
    }
    for (const FunctionId id : marked) ir::sweep(module[id]);
}

}  // namespace poly8::lower
