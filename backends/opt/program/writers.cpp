// AddressFlow says that a variable may be written, but not by what. This looks for the instruction to blame: at best
// one that plainly has the variable's address, and otherwise one whose pointer may lead there.
#include "backends/opt/program/writers.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <limits>

namespace poly8::opt {
namespace {

constexpr int kDeepestSearch = 3;  // through sums and phis, for the addresses that a value is made from

class Explainer {
public:
    Explainer(Module& explained, const AddressFlow& found)
        : module(explained), flow(found), stores(module.symbols.size()), leaks(module.symbols.size()) {}

    void run() {
        for (const FunctionId id : module.functionIds())
            for (const Block& block : module[id].blocks)
                for (const ValueId value : block.code) notePlainUse(module[id], module[id][value]);
        for (const AddressFlow::Access& access : flow.accesses()) notePointerStore(access);

        for (uint32_t at = 0; at < module.symbols.size(); ++at) {
            Symbol& symbol = module.symbols[at];
            if (symbol.kind == SymbolKind::Variable && !symbol.initial.empty() && !symbol.is(ReadOnly) &&
                (flow.escapes(static_cast<SymbolId>(at)) || flow.isWritten(static_cast<SymbolId>(at))))
                symbol.whyWritable = reasonFor(static_cast<SymbolId>(at));
        }
    }

private:
    static void addOrigins(const Function& function, ValueId value, int depth, std::vector<SymbolId>& origins) {
        const Instruction& made = function[value];
        if (made.op == Op::Address) origins.push_back(made.symbol);
        const bool passesOn = made.op == Op::Add || made.op == Op::Phi || made.op == Op::Trunc || made.op == Op::High;
        if (!passesOn || depth == kDeepestSearch) return;
        for (const ValueId operand : made.operands) addOrigins(function, operand, depth + 1, origins);
    }

    static std::vector<SymbolId> originsOf(const Function& function, ValueId value) {
        std::vector<SymbolId> origins;
        addOrigins(function, value, 0, origins);
        return origins;
    }

    // The program's own line, where library code was inlined into it.
    Span placeOf(const Instruction& instruction) const {
        Span span = instruction.span;
        for (InlineSiteId at = instruction.inlinedAt; at != InlineSiteId::None;) {
            const InlineSite& site = module.inlineSites[index(at)];
            if (!module[module[site.callee].function].is(FromLibrary)) break;
            span = site.call;
            at = site.parent;
        }
        return span;
    }

    static void offer(Note& reason, Span span, std::string message) {
        if (reason.message.empty()) reason = {span, std::move(message)};
    }

    void notePlainUse(const Function& function, const Instruction& use) {
        if (use.op == Op::Store) {
            if (use.symbol != SymbolId::None) offer(stores[index(use.symbol)], placeOf(use), "this stores to it");
            for (const SymbolId origin : originsOf(function, use.operands[kBase]))
                offer(stores[index(origin)], placeOf(use), "this stores to it");
            for (const SymbolId origin : originsOf(function, use.operands[kStored]))
                offer(leaks[index(origin)], placeOf(use),
                      "its address is stored here, in memory that assembly or an unknown pointer may reach");
        }
        if (use.op != Op::Call || (module.callee(use).kind == FunctionKind::Code && !module.callee(use).is(Pinned)))
            return;
        for (const ValueId argument : use.operands)
            for (const SymbolId origin : originsOf(function, argument))
                leaks[index(origin)] = {
                    placeOf(use),
                    fmt::format("its address goes to '{}', whose assembly may write to it", module[use.symbol].name)};
    }

    void notePointerStore(const AddressFlow::Access& access) {
        const Function& function = module[access.function];
        const Instruction& store = function[access.instruction];
        if (store.op != Op::Store || !originsOf(function, store.operands[kBase]).empty()) return;
        for (uint32_t regions = flow.regionsOf(access); regions != 0; regions &= regions - 1)
            offer(pointerStores[std::countr_zero(regions)], placeOf(store),
                  "this stores to an address that the compiler cannot tell apart from it");
    }

    Note reasonFor(SymbolId id) const {
        const Symbol& symbol = module[id];
        if (!stores[index(id)].message.empty()) return stores[index(id)];
        if (flow.isWritten(id) && flow.regionOf(id) != 0)
            if (const Note& store = pointerStores[std::countr_zero(flow.regionOf(id))]; !store.message.empty())
                return store;
        if (symbol.is(Exposed)) return {symbol.span, "it is @shared, forced into the output, or named by assembly"};
        if (!leaks[index(id)].message.empty()) return leaks[index(id)];
        return {symbol.span, "its address reaches assembly, a device, or a pointer that is written through"};
    }

    Module& module;
    const AddressFlow& flow;
    std::vector<Note> stores;  // by SymbolId
    std::vector<Note> leaks;
    std::array<Note, std::numeric_limits<uint32_t>::digits> pointerStores;  // by region
};

}  // namespace

void explainWritableData(Module& module, const AddressFlow& flow) { Explainer(module, flow).run(); }

}  // namespace poly8::opt
