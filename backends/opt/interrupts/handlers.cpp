#include "backends/opt/interrupts/handlers.hpp"

#include <algorithm>
#include <utility>

#include "backends/opt/interrupts/virtual_registers.hpp"

namespace poly8::opt {
namespace {

std::vector<SymbolId> jumpTableEntries(const Module& module) {
    std::vector<SymbolId> entries;
    for (const Unit& unit : module.units)
        for (const Item& item : unit.items)
            if (item.kind == Item::Kind::Jump) entries.push_back(item.symbol);
    return entries;
}

template <typename Action>
void forEachFixedStore(const Module& module, const Function& function, Action action) {
    for (const Instruction& store : function.values)
        if (store.op == Op::Store && store.block != BlockId::None)
            if (const auto address = fixedAddressOf(module, function, store)) action(*address, store.operands[kStored]);
}

bool isStartupVector(const Symbol& symbol) {
    return symbol.is(Keep) &&
           (symbol.name.starts_with("p8_sys_startup.nmi") || symbol.name.starts_with("p8_sys_startup.irq"));
}

// How an interrupt has got this far.
struct Way {
    int64_t vector = 0;
    bool isCertain = false;
    bool isRaw = true;
    bool isLibraryEntry = false;

    auto operator<=>(const Way&) const = default;
};

class Finder {
public:
    Finder(const Routes& routes, std::set<Entry> explained)
        : routes(routes),
          module(routes.module),
          addresses(routes.addresses),
          isCalled(routes.size()),
          entered(std::move(explained)) {}

    // The surer evidence comes first, so that the weaker adds no second vector to what is already explained.
    Handlers run() {
        findCalled();
        findInstallers();
        for (const FunctionId id : module.functionIds())
            if (isStartupVector(module[module[id].symbol])) follow({module[id].symbol}, newWay(true));
        followStoredAddresses();
        followAssemblyLabels();
        followEscapedAddresses(true);
        followInterruptEndings();
        followBlindWays();
        if (hasOwnDispatcher() && !callsBlindly) followEscapedAddresses(false);
        followJumpTables();

        for (const auto& [function, gate] : gates) found.gates.push_back(gate);
        findCallbacks();
        found.entered = std::move(entered);
        return std::move(found);
    }

private:
    Way newWay(bool isCertain) { return {.vector = --lastVector, .isCertain = isCertain}; }

    // What the main program is seen to call.
    void findCalled() {
        std::vector<Routes::Node> open;
        if (module.entry != FunctionId::None) open.push_back(Routes::nodeOf(module.entry));
        for (const TestEntry& test : module.tests) open.push_back(Routes::nodeOf(test.function));
        while (!open.empty()) {
            const Routes::Node node = open.back();
            open.pop_back();
            callsBlindly |= node == routes.unknownNode();
            if (node == routes.unknownNode() || isCalled[node]) continue;
            isCalled[node] = true;
            open.insert(open.end(), routes.next(node).begin(), routes.next(node).end());

            const FunctionId function = routes.functionOf(node);
            if (const auto piece = routes.pieceOf(node); piece && routes.jumpsIndirectly(*piece))
                for (const Entry& entry : routes.targetsOf(*piece)) calledByAddress.insert(entry);
            if (function == FunctionId::None) continue;
            for (const Instruction& instruction : module[function].values)
                if (instruction.op != Op::Call && instruction.block != BlockId::None)
                    for (const Entry& entry : routes.targetsOf(function, instruction)) calledByAddress.insert(entry);
        }
    }

    // Code that installs a handler masks interrupts meanwhile, by a sei of its own or by a call.
    void findInstallers() {
        const auto masks = [&](AssemblyId piece) { return module[piece].flow.masksInterrupts; };
        std::vector<bool> doesMask(module.functions.size());
        for (const FunctionId id : module.functionIds()) {
            doesMask[index(id)] = !module[id].is(FromLibrary) &&
                                  hasAssembly({module[id].symbol}, [](auto& flow) { return flow.masksInterrupts; });
            if (!doesMask[index(id)]) continue;
            masksAnywhere = true;
            forEachFixedStore(module, module[id], [&](int64_t address, ValueId value) {
                if (registersAt(module, address, 1) != 0) return;
                for (const SymbolId symbol : addresses.inValue(id, value)) installed.insert(routes.entryAt(symbol));
            });
        }
        for (const auto& [piece, owner] : addresses.pieces()) {
            if (!module[piece].flow.isProgramsOwn) continue;
            if (!masks(piece) && (owner == FunctionId::None || !doesMask[index(owner)])) continue;
            masksAnywhere = true;
            for (const SymbolId symbol : addresses.heldBy(piece)) installed.insert(routes.entryAt(symbol));
            for (const std::string& label : module[piece].flow.takenLabels)
                for (const Entry& entry : routes.entriesAt(label, piece)) installed.insert(entry);
        }
    }

    // Whether any assembly at the entry, or in the compiled function there, passes the test.
    template <typename Test>
    bool hasAssembly(const Entry& entry, Test test) const {
        const auto passes = [&](AssemblyId piece) { return test(module[piece].flow); };
        if (entry.piece && passes(*entry.piece)) return true;
        const FunctionId id = entry.runsOn ? addresses.pieces().at(*entry.piece) : functionAt(module, entry.symbol);
        if (id == FunctionId::None) return false;
        return std::ranges::any_of(module[id].assembly, passes) ||
               std::ranges::any_of(module[id].values, [&](const Instruction& instruction) {
                   return instruction.block != BlockId::None &&
                          std::ranges::any_of(routes.pastedBy(instruction), passes);
               });
    }

    bool endsInterrupt(const Entry& entry) const {
        return hasAssembly(entry, [](const AssemblyFlow& flow) { return flow.endsInterrupt; });
    }

    // A handler that no dispatcher calls ends the interrupt itself, or jumps to the system's code for that.
    bool endsLikeHandler(const Entry& entry) const {
        if (endsInterrupt(entry)) return true;
        if (calledByAddress.contains(entry)) return false;
        if (hasAssembly(entry, [](const AssemblyFlow& flow) { return flow.jumpsOut; })) return true;
        const FunctionId id = functionAt(module, entry.symbol);
        return id != FunctionId::None && std::ranges::any_of(module[id].values, [](const Instruction& instruction) {
                   return instruction.op == Op::Goto && instruction.block != BlockId::None;
               });
    }

    // An entry of a jump table may end like a handler too, so for an address that merely escapes that is not enough.
    bool looksLikeHandler(const Entry& entry) const {
        return endsInterrupt(entry) ||
               (endsLikeHandler(entry) && (installed.contains(entry) || (masksAnywhere && !callsBlindly)));
    }

    // The bytes of one vector count as one.
    Way wayThrough(int64_t address, bool isCertain) {
        if (address == CodeAddresses::kInSystem) return newWay(isCertain);
        return {.vector = address / module.machine.pointerSize, .isCertain = isCertain};
    }

    // An address that is stored elsewhere than in a known vector may as well be a hook for ordinary calls.
    void followStoredAddresses() {
        const auto isVector = [&](int64_t address) { return contains(module.machine.interruptVectors, address); };
        for (const FunctionId id : module.functionIds())
            forEachFixedStore(module, module[id], [&](int64_t address, ValueId value) {
                if (!isVector(address) || !module[id].isConstant(value)) return;
                if (const auto entry = routes.entryAtAddress(module[id][value].immediate))
                    follow(*entry, wayThrough(address, true));
            });

        for (const auto& [address, stored] : addresses.storedAtFixedPlaces())
            for (const SymbolId symbol : stored) {
                if (symbol == SymbolId::None) continue;
                const Entry entry = routes.entryAt(symbol);
                const FunctionId function = functionAt(module, symbol);
                const bool isDispatcher = function != FunctionId::None && module[function].is(FromLibrary);
                const bool isKnown = address != CodeAddresses::kInSystem && isVector(address);
                if (isKnown || ((isDispatcher || isCertain(entry)) && endsLikeHandler(entry)))
                    follow(entry, wayThrough(address, true));
                else if (!calledByAddress.contains(entry))
                    follow(entry, wayThrough(address, false));
            }
    }

    void followAssemblyLabels() {
        for (const auto& [piece, owner] : addresses.pieces()) {
            const AssemblyFlow& installer = module[piece].flow;
            if (!installer.isProgramsOwn) continue;
            for (const std::string& label : installer.takenLabels)
                for (const Entry& entry : routes.entriesAt(label, piece))
                    if (!isEntered(entry) && looksLikeHandler(entry)) follow(entry, newWay(isCertain(entry)));
        }
    }

    // With `needsEnding`, only those that end as a handler does. A plain sub can be one only behind a dispatcher.
    void followEscapedAddresses(bool needsEnding) {
        for (const SymbolId symbol : addresses.lost()) {
            const Entry entry = routes.entryAt(symbol);
            const FunctionId id = functionAt(module, symbol);
            if (isEntered(entry)) continue;
            if (id != FunctionId::None && module[id].is(FromLibrary) && !endsInterrupt(entry)) continue;
            if (needsEnding ? looksLikeHandler(entry) : !calledByAddress.contains(entry))
                follow(entry, newWay(needsEnding && isCertain(entry)));
        }
    }

    // An rti shows a handler even where no address does: the vector may be a number.
    void followInterruptEndings() {
        for (const auto& [piece, owner] : addresses.pieces()) {
            const AssemblyFlow& flow = module[piece].flow;
            if (!flow.isProgramsOwn || !flow.endsInterrupt || found.dispatchers.contains(piece)) continue;
            const bool isWholeSub = owner != FunctionId::None && !isCalled[Routes::nodeOf(owner)];
            if (isCalled[routes.nodeOf(piece)] && flow.codeLabels.empty()) continue;  // it only jumps that way
            follow(isWholeSub ? Entry{module[owner].symbol} : Entry{.piece = piece}, newWay(true));
        }
    }

    // Other code may call a program's jump table by its address.
    void followJumpTables() {
        const std::vector<SymbolId> entries = jumpTableEntries(module);
        for (const SymbolId symbol : entries) {
            const FunctionId function = functionAt(module, symbol);
            if (module.settings.outputType != OutputType::Library && function != FunctionId::None)
                inJumpTables.insert(function);
            else if (entries.size() > 1)
                follow(routes.entryAt(symbol), {.vector = --lastVector, .isLibraryEntry = true});
        }
    }

    bool hasOwnDispatcher() const {
        return std::ranges::any_of(found.dispatchers, [&](AssemblyId id) { return module[id].flow.isProgramsOwn; });
    }

    bool isCertain(const Entry& entry) const { return endsInterrupt(entry) || installed.contains(entry); }
    bool isEntered(const Entry& entry) const { return entered.contains(entry); }

    void follow(const Entry& first, const Way& way) {
        for (open = {{first, way}}; !open.empty();) {
            const auto [entry, how] = open.back();
            open.pop_back();
            if (!visited.emplace(entry, how).second) continue;
            entered.insert(entry);
            if (const FunctionId id = functionAt(module, entry.symbol); id != FunctionId::None)
                found.functionsBehind[how.vector].insert(id);
            if (entry.isUnknown())
                blindWays.push_back(how);
            else if (entry.piece)
                enterAssembly(*entry.piece, entry.runsOn, how);
            else
                enterFunction(entry.symbol, how);
        }
    }

    // A dispatcher that jumps to an address of unknown origin may reach whatever is still unexplained.
    void followBlindWays() {
        std::vector<Entry> entries;
        for (const SymbolId symbol : addresses.lost()) {
            const FunctionId id = functionAt(module, symbol);
            const Entry entry = routes.entryAt(symbol);
            if (id != FunctionId::None && !module[id].is(FromLibrary) && !calledByAddress.contains(entry) &&
                !isEntered(entry))
                entries.push_back(entry);
        }
        for (Way way : std::exchange(blindWays, {})) {
            way.isCertain = false;
            for (const Entry& entry : entries) follow(entry, way);
        }
    }

    void enterAssembly(AssemblyId piece, bool runsOn, Way way) {
        const AssemblyFlow& flow = module[piece].flow;
        if (!flow.hasCode) return;
        found.dispatchers.insert(piece);
        const FunctionId owner = addresses.pieces().at(piece);
        if (runsOn && flow.fallsThrough && owner != FunctionId::None && module[owner].kind == FunctionKind::Code) {
            gates[owner].pieces.insert(piece);
            enterGate(owner, way);
        }

        if (!flow.isProgramsOwn) way.isRaw = false;

        // Where the main program makes such jumps too, the lost addresses are taken to be for those.
        for (const Entry& target : routes.targetsOf(piece))
            if (!target.isUnknown() || !flow.isProgramsOwn || !callsBlindly) open.emplace_back(target, way);
    }

    void enterFunction(SymbolId symbol, const Way& way) {
        const FunctionId id = functionAt(module, symbol);
        if (id == FunctionId::None) return;
        for (const AssemblyId piece : module[id].assembly) open.emplace_back(Entry{.piece = piece}, way);
        if (module[id].kind != FunctionKind::Code) return;
        if (module[symbol].kind == SymbolKind::Label)
            gates[id].labels.insert(symbol);
        else
            gates[id].isAtStart = true;
        enterGate(id, way);
    }

    // A guard ends where control leaves its gate, so what the gate jumps to needs one of its own.
    void enterGate(FunctionId id, const Way& way) {
        Gate& gate = gates[id];
        gate.function = id;
        if (gate.vectors.empty()) gate.isLibraryEntry = way.isLibraryEntry;  // those are followed last
        gate.vectors.insert(way.vector);
        gate.isCertain |= way.isCertain;
        gate.isRaw |= way.isRaw;
        for (const BlockId block : gate.blocks(module))
            for (const ValueId value : module[id][block].code) {
                const Instruction& instruction = module[id][value];
                for (const AssemblyId piece : routes.pastedBy(instruction))
                    if (module[piece].flow.leaves()) open.emplace_back(Entry{.piece = piece}, way);
                if (instruction.op != Op::Goto) continue;
                for (const Entry& target : routes.targetsOf(id, instruction))
                    if (!target.isUnknown()) open.emplace_back(target, way);
            }
    }

    void findCallbacks() {
        std::vector<bool> isNamed(module.functions.size());
        for (const auto& [piece, owner] : addresses.pieces())
            for (const SymbolId symbol : module[piece].references)
                if (const FunctionId id = functionAt(module, symbol); id != FunctionId::None) isNamed[index(id)] = true;
        for (const FunctionId id : module.functionIds()) {
            const Function& function = module[id];
            const bool isHidden =
                function.is(Escapes) && !function.is(OnlyCalled) &&
                (isNamed[index(id)] || routes.flow.escapes(function.symbol) || module[function.symbol].is(Keep));
            if ((isHidden || inJumpTables.contains(id)) && !isEntered({function.symbol})) found.callbacks.push_back(id);
        }
    }

    const Routes& routes;
    const Module& module;
    const CodeAddresses& addresses;
    std::vector<bool> isCalled;  // by node
    std::set<Entry> calledByAddress;
    std::set<Entry> installed;  // stored, or in the hands of assembly, while interrupts are masked
    std::set<FunctionId> inJumpTables;
    bool callsBlindly = false;  // the main program calls an address that could not be followed
    bool masksAnywhere = false;

    std::vector<std::pair<Entry, Way>> open;
    std::set<std::pair<Entry, Way>> visited;
    std::set<Entry> entered;
    std::vector<Way> blindWays;
    int64_t lastVector = 0;
    std::map<FunctionId, Gate> gates;
    Handlers found;
};

}  // namespace

std::vector<BlockId> Gate::blocks(const Module& module) const {
    const Function& code = module[function];
    if (isAtStart) return code.blockIds();
    const auto runsOut = [&](ValueId value) {
        return code[value].op == Op::Asm && pieces.contains(static_cast<AssemblyId>(code[value].immediate));
    };
    std::vector<BlockId> reached;
    std::vector<bool> isReached(code.blocks.size());
    const auto reach = [&](BlockId block) {
        if (!isReached[index(block)]) reached.push_back(block);
        isReached[index(block)] = true;
    };
    for (const BlockId block : code.blockIds())
        if (labels.contains(code[block].label) || std::ranges::any_of(code[block].code, runsOut)) reach(block);
    for (size_t at = 0; at < reached.size(); ++at)
        for (const BlockId next : code[reached[at]].successors) reach(next);
    return reached;
}

bool mayHaveHandlers(const Module& module) {
    const auto mayBeEntered = [](const Function& function) {
        if (function.removed) return false;
        return (function.is(Escapes) && !function.is(OnlyCalled)) || (function.is(Pinned) && !function.is(FromLibrary));
    };
    return module.machine.cpu != Cpu::Vm &&
           (std::ranges::any_of(module.functions, mayBeEntered) || !jumpTableEntries(module).empty());
}

Handlers findHandlers(const Routes& routes, std::set<Entry> explained) {
    return Finder(routes, std::move(explained)).run();
}

}  // namespace poly8::opt
