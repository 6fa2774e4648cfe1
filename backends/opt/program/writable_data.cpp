// Finds the line to blame when a ROM's initialized variable has to be copied to RAM.
//
// AddressFlow, the points-to analysis, says that the variable may be written, but not by what. So this collects a
// suspect of each kind, and reports the most direct that there is:
//
//     table[i] = 0            ; 1. a store that plainly has its address
//     @(pointer) = 0          ; 2. a store through a pointer that may lead into its region (its group of variables)
//     ubyte[] @shared table   ; 3. the declaration, if that or assembly exposes it
//     some_asmsub(&table)     ; 4. a place where its address leaves the analysis
//
// Only the message depends on this, so the search is shallow and may pick the wrong line.
//
// A variable *escapes* if assembly, a device or an unknown caller may have its address. It is Exposed if it is @shared
// or named by assembly, and ReadOnly if it is proved never to be written.
#include "backends/opt/program/writable_data.hpp"

#include <fmt/core.h>

#include <array>
#include <string>
#include <utility>

#include "backends/opt/regions.hpp"

namespace poly8::opt {
namespace {

// How many operations are followed back from a value, in search of the addresses that it is made from. Phis can form
// cycles, and this is what ends the search. An address that lies further back gets a vaguer reason.
constexpr int kDeepestSearch = 3;

void collectOrigins(const Function& function, ValueId value, int depth, std::vector<SymbolId>& origins) {
    const Instruction& instruction = function[value];
    if (instruction.op == Op::Address) origins.push_back(instruction.symbol);

    // Trunc and High take the two bytes of an address, as for an asmsub's registers or a split array.
    const Op op = instruction.op;
    const bool carriesAddress = op == Op::Add || op == Op::Phi || op == Op::Trunc || op == Op::High;
    if (!carriesAddress || depth == kDeepestSearch) return;
    for (const ValueId operand : instruction.operands) collectOrigins(function, operand, depth + 1, origins);
}

// The symbols whose addresses the value is plainly made from.
std::vector<SymbolId> originsOf(const Function& function, ValueId value) {
    std::vector<SymbolId> origins;
    collectOrigins(function, value, 0, origins);
    return origins;
}

bool isSet(const Note& note) { return !note.message.empty(); }

void keepFirst(Note& note, Span span, std::string message) {
    if (!isSet(note)) note = {span, std::move(message)};
}

class Explainer {
public:
    Explainer(Module& module, const AddressFlow& flow)
        : module(module), flow(flow), directStores(module.symbols.size()), escapes(module.symbols.size()) {}

    void run() {
        for (const FunctionId id : module.functionIds()) {
            const Function& function = module[id];
            for (const Block& block : function.blocks)
                for (const ValueId value : block.code) {
                    if (function[value].op == Op::Store) noteStore(function, function[value]);
                    if (function[value].op == Op::Call) noteCall(function, function[value]);
                }
        }
        for (const AddressFlow::Access& access : flow.accesses()) notePointerStore(access);

        // A variable without initial data is in RAM anyway, and a ReadOnly one stays in the ROM.
        for (uint32_t at = 0; at < module.symbols.size(); ++at) {
            const auto id = static_cast<SymbolId>(at);
            Symbol& symbol = module[id];
            const bool hasInitialData = symbol.kind == SymbolKind::Variable && !symbol.initial.empty();
            if (!hasInitialData || symbol.is(ReadOnly)) continue;
            if (flow.escapes(id) || flow.isWritten(id)) symbol.whyWritable = reasonFor(id);
        }
    }

private:
    // A line in the library would not help, so for inlined library code this gives the program's call of it.
    Span placeOf(const Instruction& instruction) const {
        Span span = instruction.span;
        InlineSiteId at = instruction.inlinedAt;
        while (at != InlineSiteId::None) {
            const InlineSite& site = module.inlineSites[index(at)];
            if (!module[module[site.callee].function].is(FromLibrary)) break;
            span = site.call;
            at = site.parent;
        }
        return span;
    }

    void noteStore(const Function& function, const Instruction& store) {
        std::vector<SymbolId> written = originsOf(function, store.operands[kBase]);
        if (store.symbol != SymbolId::None) written.push_back(store.symbol);
        for (const SymbolId symbol : written)
            keepFirst(directStores[index(symbol)], placeOf(store), "this stores to it");

        // Whether this place really lets the address out is not checked. The note is used only if the variable is
        // written or escapes, and nothing more direct is found.
        for (const SymbolId symbol : originsOf(function, store.operands[kStored]))
            keepFirst(escapes[index(symbol)], placeOf(store),
                      "its address is stored here, in memory that assembly or an unknown pointer may reach");
    }

    // An address that is given to assembly is sure to escape, while a stored one only may. So this replaces an earlier
    // note. A callee that is not of the kind Code is all assembly or in ROM, and a Pinned one contains some or jumps
    // out.
    void noteCall(const Function& function, const Instruction& call) {
        const Function& callee = module.callee(call);
        const bool hasAssembly = callee.kind != FunctionKind::Code || callee.is(Pinned);
        if (!hasAssembly) return;

        for (const ValueId argument : call.operands)
            for (const SymbolId symbol : originsOf(function, argument))
                escapes[index(symbol)] = {
                    placeOf(call),
                    fmt::format("its address goes to '{}', whose assembly may write to it", module[call.symbol].name)};
    }

    // A store whose pointer is plainly made from some variable is no suspect for the others in that region.
    void notePointerStore(const AddressFlow::Access& access) {
        const Function& function = module[access.function];
        const Instruction& store = function[access.instruction];
        if (store.op != Op::Store || !originsOf(function, store.operands[kBase]).empty()) return;

        forEachRegion(flow.regionsOf(access), [&](int region) {
            keepFirst(pointerStores[region], placeOf(store),
                      "this stores to an address that the compiler cannot tell apart from it");
        });
    }

    Note reasonFor(SymbolId id) const {
        if (isSet(directStores[index(id)])) return directStores[index(id)];

        if (flow.isWritten(id) && flow.regionOf(id) != 0) {
            const Note& store = pointerStores[regionNumber(flow.regionOf(id))];
            if (isSet(store)) return store;
        }

        const Symbol& symbol = module[id];
        if (symbol.is(Exposed)) return {symbol.span, "it is @shared, forced into the output, or named by assembly"};
        if (isSet(escapes[index(id)])) return escapes[index(id)];
        return {symbol.span, "its address reaches assembly, a device, or a pointer that is written through"};
    }

    Module& module;
    const AddressFlow& flow;
    std::vector<Note> directStores;               // by index(SymbolId)
    std::vector<Note> escapes;                    // likewise
    std::array<Note, kRegionBits> pointerStores;  // by region number
};

}  // namespace

void explainWritableData(Module& module, const AddressFlow& flow) { Explainer(module, flow).run(); }

}  // namespace poly8::opt
