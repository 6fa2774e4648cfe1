// Finds the memory that a program uses by number, and reserves it in the module's settings, so that the layout keeps
// code and variables off it: memory-mapped variables, the virtual registers, what a module of the library takes, the
// BASIC ROM if the program calls it, and what the program writes or calls at a constant address.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "backends/lower/passes.hpp"
#include "backends/lower/stated_numbers.hpp"
#include "machine/reserved_memory.hpp"

namespace poly8::lower {
namespace {

using Kind = Reservation::Kind;

constexpr uint32_t kLargestHead = 256;  // of a program: its launcher or its jump table
constexpr uint32_t kLargestScalar = 8;  // a memory-mapped variable beyond this size says how much room is meant

// How the program's own subs use memory by name or by a constant address.
struct Uses {
    std::vector<bool> loaded;  // by SymbolId
    std::vector<bool> stored;
    std::set<uint32_t> loadedNumbers;
    bool switchesRoms = false;
};

class Survey {
public:
    explicit Survey(Lowering& shared)
        : lowering(shared), module(shared.module), machine(shared.machine), settings(module.settings) {}

    void run(const std::vector<Write>& writes) {
        findUses(writes);
        // A program that maps the ROMs itself may use the RAM under them.
        if (uses.switchesRoms) module.machine.systemRom.clear();
        reserveBasic();
        reserveRegisters();
        for (const BlockState& state : lowering.blocks) reserveForModule(*state.block);
        for (const auto& [declared, id] : lowering.variables)
            if (declared->role == sema::Variable::Role::Mapped && module[id].kind == ir::SymbolKind::Fixed &&
                module[id].size != 0)
                reserveMapped(*declared, id);

        named = reservedMemory(machine, settings, Contents::Variables);
        for (const Write& write : writes) reserveWritten(write);
        for (const FunctionId id : module.functionIds())
            if (!module[id].is(ir::FromLibrary) && !lowering.onVm()) reserveCalled(module[id]);
    }

private:
    AddressRange rangeOf(const ir::Symbol& fixed) const {
        const uint32_t first = machine.unmirrored(static_cast<uint32_t>(fixed.value));
        return {first, first + std::min(fixed.size - 1, UINT32_MAX - first)};
    }

    AddressRange registers() const {
        const auto first = static_cast<uint32_t>(lowering.registersAddress());
        return {first, first + kVirtualRegisterBytes - 1};
    }

    bool callsBankSwitcher(const ir::Function& function, const ir::Instruction& call) const {
        return call.op == Op::Call && !function.is(ir::FromLibrary) &&
               std::ranges::count(machine.bankSwitchers, module[call.symbol].name) != 0 &&
               module.callee(call).signature.parameters.size() == 1;
    }

    static std::optional<uint32_t> numberLoaded(const ir::Function& function, const ir::Instruction& load) {
        const auto isConstant = [&](ValueId operand) { return function.isConstant(operand); };
        if (load.op != Op::Load || load.symbol != SymbolId::None || load.operands.empty() ||
            function.is(ir::FromLibrary) || !std::ranges::all_of(load.operands, isConstant))
            return std::nullopt;
        return static_cast<uint32_t>(function.constantOf(load.operands[ir::kBase]) +
                                     function.constantOf(load.operands[ir::kIndex]) + load.immediate);
    }

    void findUses(const std::vector<Write>& writes) {
        uses.switchesRoms = std::ranges::any_of(writes, [&](const Write& write) {
            const bool isNumber = write.symbol == SymbolId::None || module[write.symbol].kind == ir::SymbolKind::Fixed;
            return isNumber && write.isExact && machine.processorPort == write.address;
        });

        uses.loaded.resize(module.symbols.size());
        uses.stored.resize(module.symbols.size());
        for (const FunctionId id : module.functionIds()) {
            for (const ir::Instruction& instruction : module[id].values) {
                uses.switchesRoms |= callsBankSwitcher(module[id], instruction);
                if (const std::optional<uint32_t> number = numberLoaded(module[id], instruction))
                    uses.loadedNumbers.insert(*number);
                if (instruction.symbol == SymbolId::None) continue;
                if (instruction.op == Op::Load) uses.loaded[index(instruction.symbol)] = true;
                if (instruction.op == Op::Store) uses.stored[index(instruction.symbol)] = true;
            }
        }
    }

    // Where a sub is called, or else declared.
    Span firstUse(const ir::Function& callee) const {
        for (const FunctionId id : module.functionIds())
            for (const ir::Instruction& instruction : module[id].values)
                if (instruction.symbol == callee.symbol && !module[id].is(ir::FromLibrary)) return instruction.span;
        return module[callee.symbol].span;
    }

    // The library's extsubs are in the machine's ROMs. The program's own may be in code that it loads under one.
    void reserveBasic() {
        for (const FunctionId id : module.functionIds()) {
            const ir::Function& function = module[id];
            if (function.kind != ir::FunctionKind::External || lowering.onVm() || lowering.routine(id).farCall)
                continue;
            const ir::Symbol& symbol = module[function.symbol];
            const auto address = static_cast<uint32_t>(symbol.value);
            const bool isLibrary = function.is(ir::FromLibrary);

            if (isLibrary && machine.rom && machine.rom->contains(address))
                lowering.diagnostics
                    .error(firstUse(function), fmt::format("'{}' is at ${:04x} in the machine's own ROM, which the "
                                                           "program's ROM hides",
                                                           symbol.name, address))
                    .note({}, "use the library's routine for it, or build a program that loads into RAM");

            const bool callsBasic = machine.processorPort && machine.basicRom && machine.basicRom->contains(address) &&
                                    (isLibrary || settings.noSysinit);
            if (!callsBasic || uses.switchesRoms || settings.keepsBasic) continue;
            settings.keepsBasic = true;
            settings.reserved.push_back(
                {Kind::NoRam, *machine.basicRom, "the BASIC ROM, which has '" + symbol.name + "'", firstUse(function)});
        }
    }

    void reserveRegisters() {
        const auto isRegister = [&](const ir::Symbol& symbol) {
            return symbol.kind == ir::SymbolKind::Fixed && registers().contains(static_cast<uint32_t>(symbol.value));
        };
        if (std::ranges::any_of(module.symbols, isRegister))
            settings.reserved.push_back({Kind::Registers, registers(), "cx16.r0 to r15"});
    }

    // A block of the library says with these two constants which memory it takes.
    void reserveForModule(sema::Block& block) {
        const auto constant = [&](std::string_view name) -> const sema::Constant* {
            const sema::Symbol* found = lowering.program.findMember(block, name);
            const bool isNumber = found != nullptr && found->is(sema::SymbolKind::Constant) &&
                                  found->as<sema::Constant>().value != nullptr &&
                                  found->as<sema::Constant>().value->is(sema::ExpressionKind::Integer);
            return isNumber ? &found->as<sema::Constant>() : nullptr;
        };
        for (const auto& [stem, what] : {std::pair("P8_BITMAP", "bitmap"), std::pair("P8_MEMORY", "memory")}) {
            const sema::Constant* first = constant(fmt::format("{}_FIRST", stem));
            const sema::Constant* last = constant(fmt::format("{}_LAST", stem));
            if (first == nullptr || last == nullptr || last->value->integer < first->value->integer) continue;
            settings.reserved.push_back(
                {Kind::Library,
                 {static_cast<uint32_t>(first->value->integer), static_cast<uint32_t>(last->value->integer)},
                 fmt::format("the {} of '{}'", what, block.name)});
        }
    }

    void reserveMapped(const sema::Variable& declared, SymbolId id) {
        const ir::Symbol& symbol = module[id];
        const AddressRange range = rangeOf(symbol);
        if (range.first <= UINT8_MAX && symbol.is(ir::Volatile))
            settings.zeroPageReserved.push_back({range.first, std::min<uint32_t>(range.last, UINT8_MAX)});
        // The library's are devices, the system's variables and the registers, which are reserved already.
        if (declared.isLibrary || blockOf(declared)->name == "cx16") return;
        checkScratch(declared, range);
        checkRegisters(declared, id, range);

        const bool isUnderBasic = machine.basicRom && machine.basicRom->overlaps(range);
        const bool isLoaded = uses.loaded[index(id)];
        const bool isStored = uses.stored[index(id)];
        if (isUnderBasic && settings.keepsBasic && isLoaded && isStored)
            lowering.diagnostics
                .error(symbol.span, fmt::format("'{}' lies under the BASIC ROM, which the program calls", symbol.name))
                .note({}, "give it another address, or switch the ROM yourself with c64.banks");

        if (isLoaded && isStored) checkUnderKernal(range.first, "'" + symbol.name + "'", symbol.span);

        // Some are only windows on what is there anyway.
        const bool viewsBasic = isUnderBasic && settings.noSysinit && isLoaded && !isStored;
        const bool viewsStack = machine.is6502() && range.first >= kStackPage.first && range.last <= kStackPage.last &&
                                (range.size() == kStackPage.size() || (isLoaded && !isStored));
        const bool viewsProgram =
            range.contains(settings.loadAddress) && isLoaded && !isStored && !declared.isAddressTaken;
        if (!viewsBasic && !viewsStack && !viewsProgram)
            settings.reserved.push_back({Kind::Mapped, range, "'" + symbol.name + "'", symbol.span});
    }

    // For memory that is written and read back. A program with a loader of its own may find the ROM switched already.
    void checkUnderKernal(uint32_t address, const std::string& name, Span span) {
        const bool hasOwnLoader = settings.outputType == OutputType::Raw || settings.outputType == OutputType::Library;
        if (!machine.processorPort || !contains(machine.systemRom, address) || uses.switchesRoms || hasOwnLoader)
            return;
        lowering.diagnostics.error(span, name + " lies under the KERNAL's ROM, which is what a read there gives")
            .note({}, "use another address, or switch the ROM yourself with c64.banks");
    }

    // Generated code and the library overwrite the scratch bytes at any time.
    void checkScratch(const sema::Variable& declared, AddressRange range) {
        if (!machine.is6502() || declared.name.starts_with("P8ZP_SCRATCH")) return;
        const ZeroPage& page = machine.zeroPage;
        const std::tuple<const char*, uint32_t, uint32_t> scratch[] = {{"B1", page.scratchB1, 1},
                                                                       {"REG", page.scratchReg, 1},
                                                                       {"W1", page.scratchW1, 2},
                                                                       {"W2", page.scratchW2, 2},
                                                                       {"PTR", page.scratchPtr, 2}};
        for (const auto& [name, first, size] : scratch) {
            if (!range.overlaps({first, first + size - 1})) continue;
            lowering.diagnostics
                .error(declared.span,
                       fmt::format("'{}' lies on P8ZP_SCRATCH_{} (${:02x}), which compiled code overwrites",
                                   declared.name, name, first))
                .note({}, "give it another address, or declare an ordinary variable with @requirezp");
            return;
        }
    }

    // A variable may share a virtual register on purpose, and then its address names the register. Where the KERNAL
    // has them in zero page, their numbers are as well known as their names.
    void checkRegisters(const sema::Variable& declared, SymbolId id, AddressRange range) {
        const std::string_view written = lowering.sources.text(declared.address->span);
        const bool isMeant = written.find('&') != std::string_view::npos || written.starts_with("cx16.") ||
                             (machine.hasKernal && machine.virtualRegisters <= UINT8_MAX);
        if (isMeant || !range.overlaps(registers())) return;
        for (const auto& [other, otherId] : lowering.variables) {
            const ir::Symbol& used = module[otherId];
            const bool isRegister = used.kind == ir::SymbolKind::Fixed &&
                                    (other->role == sema::Variable::Role::Parameter || blockOf(*other)->name == "cx16");
            if (!isRegister || !rangeOf(used).overlaps(range)) continue;
            lowering.diagnostics
                .error(declared.span,
                       fmt::format("'{}' lies on '{}' (${:02x}), which the program or its library uses too",
                                   module[id].name, used.name, used.value))
                .note({},
                      fmt::format("give it an address outside ${:02x}-${:02x}, or write its address as &cx16.r{} if "
                                  "it is to share that register",
                                  registers().first, registers().last, (used.value - registers().first) / 2));
            return;
        }
    }

    void reserveWritten(const Write& write) {
        if (write.symbol != SymbolId::None) return;
        const uint32_t first = machine.unmirrored(write.address);
        const AddressRange range{first, first + std::min(write.size - 1, highestAddress(machine) - first)};
        if (write.isExact && first <= UINT8_MAX)
            settings.zeroPageReserved.push_back({first, std::min<uint32_t>(range.last, UINT8_MAX)});

        // What is read back serves as a variable, for which start-up puts BASIC's ROM aside.
        const auto loaded = uses.loadedNumbers.lower_bound(first);
        const bool isReadBack = write.isExact && loaded != uses.loadedNumbers.end() && range.contains(*loaded);
        if (isReadBack) checkUnderKernal(*loaded, fmt::format("${:04x}", *loaded), write.span);
        if (isReadBack && !uses.switchesRoms && machine.basicRom && machine.basicRom->contains(*loaded))
            return reserveNumbered(Kind::Mapped, range, "the memory that this writes", write.span);

        reserveNumbered(write.isExact ? Kind::Numbered : Kind::OpenEnded, range, "the memory that this writes",
                        write.span);
    }

    // Code that the program calls by number is loaded apart from it, unless that is its own launcher or jump table.
    void reserveCalled(const ir::Function& function) {
        for (const ir::Block& block : function.blocks) {
            for (const ValueId value : block.code) {
                const std::optional<uint32_t> target = numberCalled(module, function, function[value]);
                if (target && *target - settings.loadAddress >= kLargestHead)
                    reserveNumbered(Kind::OpenEnded, {machine.unmirrored(*target), highestAddress(machine)},
                                    "the code that this calls", function[value].span);
            }
        }
    }

    // In banked RAM the variables are taken to be in another bank.
    void reserveNumbered(Kind kind, AddressRange range, std::string name, Span span) {
        const auto holdsStart = [&](const Reservation& each) {
            const bool tellsSize = each.kind != Kind::Mapped || each.range.size() > kLargestScalar;
            return each.range.contains(range.first) &&
                   (kind == Kind::OpenEnded ? tellsSize : each.range.contains(range.last));
        };
        if (machine.bankedRam && machine.bankedRam->contains(range.first)) return;
        if (std::ranges::any_of(named, holdsStart)) return;
        if (kind == Kind::OpenEnded) range.last = std::min(range.last, endOfStretch(range.first));
        if (seen.emplace(kind, range.first, range.last).second)
            settings.reserved.push_back({kind, range, std::move(name), span});
    }

    // What has no stated size ends where something else is given its start, or where its memory does.
    uint32_t endOfStretch(uint32_t first) const {
        std::vector<uint64_t> starts{settings.loadAddress, settings.memtop, uint64_t{highestAddress(machine)} + 1};
        for (const Placement placement : {Placement::AfterProgram, settings.variables, settings.slabs}) {
            const AddressRange memory = variablesMemory(machine, settings, placement);
            starts.insert(starts.end(), {memory.first, uint64_t{memory.last} + 1});
        }
        for (const Reservation& each : named) starts.push_back(each.range.first);

        // In a 68000's ROM the stack and most variables come down from the top of RAM, so they keep half.
        if (machine.cpu == Cpu::M68000 && machine.ram && machine.ram->contains(first))
            starts.push_back(uint64_t{first} + 1 + (machine.ram->last - first) / 2);
        std::erase_if(starts, [&](uint64_t start) { return start <= first; });
        return static_cast<uint32_t>(std::ranges::min(starts) - 1);
    }

    Lowering& lowering;
    ir::Module& module;
    const Machine& machine;
    Settings& settings;
    Uses uses;
    std::vector<Reservation> named;  // all that is reserved but for what the program gives as a number
    std::set<std::tuple<Kind, uint32_t, uint32_t>> seen;
};

}  // namespace

void reserveFixedMemory(Lowering& lowering, const std::vector<Write>& writes) { Survey(lowering).run(writes); }

}  // namespace poly8::lower
