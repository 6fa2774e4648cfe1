// Finds the memory that a program uses at fixed addresses, and reserves it in the module's settings, so that the layout
// keeps code and variables off it. Prog8's compiler leaves that to the programmer, but our layout differs from its, so
// a program that happened to be safe there might not be here.
//
//     &ubyte[64] buffer = $0300           a memory-mapped variable
//     cx16.r0                             the virtual registers, if any is used
//     %import graphics                    what a module of the library takes, such as a bitmap
//     floats.MOVFM(...)                   the BASIC ROM, which must then stay visible
//     sys.memset($2000, 8000, 0)          what the program writes at a constant address: see fixed_writes.hpp
//     call($4000)                         code that it calls there
//
// On the C64, ROMs hide some of the RAM. Writes go to the RAM under a ROM and reads come from the ROM, until the
// program or its start-up code switches the ROM off through the *processor port* at address 1. docs/memory.md has the
// rules for users.
//
// The C64's two ROMs are BASIC and the KERNAL, its operating system. Start-up code may switch BASIC off, but leaves the
// KERNAL on. With `%option no_sysinit` it leaves both on, unless something of the program lies under BASIC.
//
// Terms:
// - An *extsub* is a routine at a fixed address. The *virtual registers* are sixteen words of RAM through which Prog8
//   passes values. A memory-mapped variable has a Fixed symbol if its address is a number.
// - A reservation's Kind says what lies there: NoRam, a ROM; Mapped, a memory-mapped variable; Numbered, memory that is
//   given as a number and has a known size; OpenEnded, the same where only the start is known.
// - A write is *exact* if the source says how many bytes it writes; otherwise its size is only the most.
// - Some machines, such as the NES, show the same RAM at several addresses. `unmirrored` gives the one of them that the
//   layout uses.
// - Each `refuse` function reports an error (refusals/fixed_addresses.cpp). Those that end in `On...` or `UnderKernal`
//   first test for themselves whether the memory is the one that they are named after.
//
// All this is a best effort. An address that is computed at run time is not seen, as docs/memory.md tells users.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "backends/lower/memory/address_estimates.hpp"
#include "backends/lower/passes.hpp"
#include "backends/lower/refusals/fixed_addresses.hpp"
#include "machine/reserved_memory.hpp"
#include "stdlib/names.hpp"

namespace poly8::lower {
namespace {

using Kind = Reservation::Kind;

// A call of an address less than this many bytes after the load address is taken for one of the program's own launcher
// (the code that starts it, such as a BASIC `SYS` line) or jump table, and reserves nothing. The number is a heuristic.
constexpr uint32_t kLargestHeader = 256;

// The bytes of the widest scalar on any machine, which is the VM's float. A memory-mapped variable that is larger must
// be an array, and so says how much room is meant.
constexpr uint32_t kLargestScalar = 8;

// How compiled code uses memory, by name or by a constant address.
struct Uses {
    std::vector<bool> isLoaded;  // by SymbolId
    std::vector<bool> isStored;
    std::set<uint32_t> loadedAddresses;  // by the program's own code, as in `@($a000)`
    bool switchesRoms = false;           // the program takes charge of which ROMs are visible
};

// The address that a Load gives as a number, if it does. That is the sum of its base, its index and its immediate,
// where a missing part is the constant 0. A removed Load keeps its operands, so `isRemoved` screens out no dead code,
// and only guards the subscripts.
std::optional<uint32_t> constantLoadAddress(const ir::Function& function, const ir::Instruction& load) {
    const bool isRemoved = load.operands.empty();
    if (load.op != Op::Load || load.symbol != SymbolId::None || isRemoved) return std::nullopt;

    const ValueId base = load.operands[ir::kBase];
    const ValueId offset = load.operands[ir::kIndex];
    if (!function.isConstant(base) || !function.isConstant(offset)) return std::nullopt;
    return static_cast<uint32_t>(function.constantOf(base) + function.constantOf(offset) + load.immediate);
}

// Whether this is a call such as `c64.banks(%110)`. The machine's description lists by name the few subs that must run
// while BASIC is visible. On the C64, c64.banks is the only one but sys.exit with one parameter, and the only one
// that sets the port as it is told. The others are start-up, exit and far-call code, which do not put the program in
// charge.
bool callsRomSwitcher(const ir::Module& module, const ir::Instruction& call) {
    if (call.op != Op::Call) return false;
    const std::string& name = module[call.symbol].name;
    return std::ranges::count(module.machine.bankSwitchers, name) != 0 &&
           std::ranges::count(library::kExitSubs, name) == 0 && module.callee(call).signature.parameters.size() == 1;
}

bool writesProcessorPort(const ir::Module& module, const FixedWrite& write) {
    const bool isByNumber = write.symbol == SymbolId::None || module[write.symbol].kind == ir::SymbolKind::Fixed;
    return isByNumber && write.isExact && module.machine.processorPort == write.address;
}

// `values` also holds the instructions of dead code. They are not screened out, so a use that can never run counts too.
Uses findUses(const ir::Module& module, const std::vector<FixedWrite>& writes) {
    Uses uses{.isLoaded = std::vector<bool>(module.symbols.size()),
              .isStored = std::vector<bool>(module.symbols.size())};
    for (const FixedWrite& write : writes) uses.switchesRoms |= writesProcessorPort(module, write);

    for (const FunctionId id : module.functionIds()) {
        const ir::Function& function = module[id];
        for (const ir::Instruction& instruction : function.values) {
            if (instruction.symbol != SymbolId::None) {
                if (instruction.op == Op::Load) uses.isLoaded[index(instruction.symbol)] = true;
                if (instruction.op == Op::Store) uses.isStored[index(instruction.symbol)] = true;
            }
            if (function.is(ir::FromLibrary)) continue;

            uses.switchesRoms |= callsRomSwitcher(module, instruction);
            if (const auto address = constantLoadAddress(function, instruction)) uses.loadedAddresses.insert(*address);
        }
    }
    return uses;
}

// For messages: where the program first calls a sub, or else where that is declared.
Span firstUseOf(const ir::Module& module, const ir::Function& callee) {
    for (const FunctionId id : module.functionIds())
        for (const ir::Instruction& instruction : module[id].values)
            if (instruction.symbol == callee.symbol && !module[id].is(ir::FromLibrary)) return instruction.span;
    return module[callee.symbol].span;
}

class Reserver {
public:
    Reserver(Lowering& shared, Uses found)
        : lowering(shared),
          module(shared.module),
          machine(shared.machine),
          settings(module.settings),
          uses(std::move(found)) {}

    void run(const std::vector<FixedWrite>& writes) {
        // A program that switches the ROMs itself may use the RAM under them. `machine` is a read-only reference to
        // this same object, so from here on neither `named` below nor the layout counts the KERNAL as an obstacle.
        if (uses.switchesRoms) module.machine.systemRom.clear();

        // First what has a name, and so a known size. On the VM an extsub is a service of the host, and code has no
        // addresses in memory. The extsubs come first, since reserveMapped must know whether BASIC stays.
        if (!lowering.onVm())
            for (const FunctionId id : module.functionIds()) reserveForExtsub(id);
        reserveRegisters();
        for (const BlockState& state : lowering.blocks) reserveForModule(*state.block);

        // A variable that is mapped into another, as in `&ubyte b = &table + 1`, lies in memory that the layout owns.
        // No valid type has the size 0; that test only guards rangeOfFixed, which subtracts 1 from the size.
        for (const auto& [declared, id] : lowering.variables) {
            const bool isMappedByNumber =
                declared->role == sema::Variable::Role::Mapped && module[id].kind == ir::SymbolKind::Fixed;
            if (isMappedByNumber && module[id].size != 0) reserveMapped(*declared, id);
        }

        // This adds the machine's own reservations, such as its devices, and keeps those that variables must stay off.
        // Fewer hold for the program's image, which may for instance be loaded across the screen.
        named = reservedMemory(machine, settings, Contents::Variables);

        // Then what is given as a number, which may turn out to lie in one of those.
        for (const FixedWrite& write : writes) reserveWritten(write);
        for (const FunctionId id : module.functionIds())
            if (!module[id].is(ir::FromLibrary) && !lowering.onVm()) reserveCalledBy(module[id]);
    }

private:
    // ---- Memory that has a name

    // Start-up code normally switches BASIC off, to gain the RAM under it. Not so if the program calls it.
    void reserveForExtsub(FunctionId id) {
        const ir::Function& function = module[id];

        // An address in another bank says nothing about this one.
        const bool isInOtherBank = lowering.routine(id).farCall.has_value();
        if (function.kind != ir::FunctionKind::External || isInOtherBank) return;
        const ir::Symbol& symbol = module[function.symbol];
        const auto address = static_cast<uint32_t>(symbol.value);

        // The library's extsubs are all in the machine's own ROMs. `machine.rom` is the cartridge that holds the
        // program, which hides what lies at its addresses.
        const bool isLibrary = function.is(ir::FromLibrary);
        if (isLibrary && machine.rom && machine.rom->contains(address))
            refuseHiddenRomRoutine(lowering, symbol, firstUseOf(module, function));

        // One of the program's own at BASIC's addresses may be in code that it loads into the RAM there. That cannot be
        // meant under no_sysinit, where BASIC stays on. A program that switches the ROMs turns BASIC on when it needs
        // it. And if `keepsBasic` is set, an earlier extsub has made the reservation.
        const bool isWhereBasicIs = machine.processorPort && machine.basicRom && machine.basicRom->contains(address);
        const bool callsBasic = isWhereBasicIs && (isLibrary || settings.noSysinit);
        if (!callsBasic || uses.switchesRoms || settings.keepsBasic) return;

        settings.keepsBasic = true;
        settings.reserved.push_back({Kind::NoRam, *machine.basicRom, "the BASIC ROM, which has '" + symbol.name + "'",
                                     firstUseOf(module, function)});
    }

    // Using one register reserves all sixteen, since they are one block of memory.
    void reserveRegisters() {
        const AddressRange registers = virtualRegisterRange(lowering);
        const auto isRegister = [&](const ir::Symbol& symbol) {
            return symbol.kind == ir::SymbolKind::Fixed && registers.contains(static_cast<uint32_t>(symbol.value));
        };
        if (std::ranges::any_of(module.symbols, isRegister))
            settings.reserved.push_back({Kind::Registers, registers, "cx16.r0 to r15"});
    }

    std::optional<int64_t> integerConstant(sema::Block& block, std::string_view name) {
        const sema::Symbol* found = lowering.program.findMember(block, name);
        if (found == nullptr || !found->is(sema::SymbolKind::Constant)) return std::nullopt;

        const sema::Expression* value = found->as<sema::Constant>().value;
        if (value == nullptr || !value->is(sema::ExpressionKind::Integer)) return std::nullopt;
        return value->integer;
    }

    // A block of the library says with a pair of constants which memory it takes. A pair that is missing, or whose last
    // address lies below its first, claims nothing.
    void reserveForModule(sema::Block& block) {
        for (const library::MemoryClaim& claim : library::kMemoryClaims) {
            const std::optional<int64_t> first = integerConstant(block, claim.first);
            const std::optional<int64_t> last = integerConstant(block, claim.last);
            if (!first || !last || *last < *first) continue;

            settings.reserved.push_back({Kind::Library,
                                         {static_cast<uint32_t>(*first), static_cast<uint32_t>(*last)},
                                         fmt::format("the {} of '{}'", claim.purpose, block.name)});
        }
    }

    // Zero page is handed out by the 6502's code generator, which has a list of its own to keep off.
    void reserveZeroPagePart(AddressRange range) {
        if (range.first <= UINT8_MAX)
            settings.zeroPageReserved.push_back({range.first, std::min<uint32_t>(range.last, UINT8_MAX)});
    }

    bool isNamedByAssembly(SymbolId id) const {
        return std::ranges::any_of(
            module.assembly, [&](const ir::Assembly& piece) { return std::ranges::count(piece.references, id) != 0; });
    }

    void reserveMapped(const sema::Variable& declared, SymbolId id) {
        // One that is not Volatile lies in the virtual registers, which the code generator knows of.
        const ir::Symbol& symbol = module[id];
        const AddressRange range = rangeOfFixed(machine, symbol);
        if (symbol.is(ir::Volatile)) reserveZeroPagePart(range);

        // The library's are devices, the system's variables and the registers, all of which are reserved already.
        if (declared.isLibrary || blockOf(declared)->name == library::kRegistersBlock) return;
        const bool mayBeRead = uses.isLoaded[index(id)] || declared.isAddressTaken || isNamedByAssembly(id);
        refuseOnScratchBytes(lowering, declared, range, !mayBeRead && declared.type->isScalar());
        refuseOnUsedRegister(lowering, declared, id, range);

        // What is both written and read serves as a variable, which does not work under a ROM that is visible.
        const std::string name = "'" + symbol.name + "'";
        const bool isUnderBasic = machine.basicRom && machine.basicRom->overlaps(range);
        const bool isReadBack = uses.isLoaded[index(id)] && uses.isStored[index(id)];
        if (isReadBack && isUnderBasic && settings.keepsBasic) refuseUnderBasic(lowering, name, symbol.span);
        if (isReadBack && !uses.switchesRoms) refuseUnderKernal(lowering, range, name, symbol.span);

        // Some variables only look at what is there anyway, and get no reservation:
        //
        // - BASIC under no_sysinit. From a Mapped reservation there the assembler concludes that something lies under
        //   BASIC, and start-up code then switches that ROM off after all. Where `keepsBasic` is set it draws no such
        //   conclusion, so that case needs no exception.
        // - The CPU's stack, with which a reservation would clash. A variable that covers the whole page can only mean
        //   the stack, even if it is written.
        // - The program's own first bytes, which a reservation would drive away from the load address.
        //
        // "Only read" goes by name, and misses a store through the variable's address. That would overwrite the program
        // in the third case, which therefore also tests isAddressTaken. The first two trust the name, as a heuristic.
        const bool isOnlyRead = uses.isLoaded[index(id)] && !uses.isStored[index(id)];
        const bool isInStackPage = machine.is6502() && range.first >= kStackPage.first && range.last <= kStackPage.last;
        const bool viewsBasic = isUnderBasic && settings.noSysinit && isOnlyRead;
        const bool viewsStack = isInStackPage && (isOnlyRead || range.size() == kStackPage.size());
        const bool viewsProgram = range.contains(settings.loadAddress) && isOnlyRead && !declared.isAddressTaken;
        if (!viewsBasic && !viewsStack && !viewsProgram)
            settings.reserved.push_back({Kind::Mapped, range, name, symbol.span});
    }

    // ---- Memory that is given as a number

    void reserveWritten(const FixedWrite& write) {
        // A symbol's memory is the layout's own, or has been reserved as a mapped variable.
        if (write.symbol != SymbolId::None) return;
        const uint32_t first = machine.unmirrored(write.address);

        // `size` is at least 1, and may be "any size", so the range is cut at the end of the address space.
        const AddressRange range{first, first + std::min(write.size - 1, highestAddress(machine) - first)};

        // An inexact write such as `sta $10,x` would take all the rest of zero page.
        if (write.isExact) reserveZeroPagePart(range);

        Kind kind = write.isExact ? Kind::Numbered : Kind::OpenEnded;

        // Memory that is written and read back serves as a variable, unless the program switches the ROMs itself.
        if (write.isExact && !uses.switchesRoms) {
            for (const AddressRange rom : machine.systemRom)
                if (const auto loaded = firstLoadedIn(range, rom))
                    refuseUnderKernal(lowering, {*loaded, *loaded}, fmt::format("${:04x}", *loaded), write.span);

            // Under BASIC it counts as a mapped variable, for which start-up code switches that ROM off if it can.
            if (const auto loaded = machine.basicRom ? firstLoadedIn(range, *machine.basicRom) : std::nullopt) {
                if (settings.keepsBasic) refuseUnderBasic(lowering, fmt::format("${:04x}", *loaded), write.span);
                kind = Kind::Mapped;
            }
        }
        reserveNumbered(kind, range, "the memory that this writes", write.span);
    }

    // The lowest address in both ranges that the program loads by number. The loaded addresses are not unmirrored,
    // which does not matter, since the machine with ROMs over its RAM has no mirrors.
    std::optional<uint32_t> firstLoadedIn(AddressRange written, AddressRange rom) const {
        const auto loaded = uses.loadedAddresses.lower_bound(std::max(written.first, rom.first));
        if (loaded == uses.loadedAddresses.end() || *loaded > std::min(written.last, rom.last)) return std::nullopt;
        return *loaded;
    }

    // Code that the program calls by number is loaded apart from it, and its size is not known.
    void reserveCalledBy(const ir::Function& function) {
        for (const ir::Block& block : function.blocks) {
            for (const ValueId value : block.code) {
                const std::optional<uint32_t> target = constantCallTarget(module, function, function[value]);
                if (!target) continue;

                // The difference is unsigned. For a target below the load address it wraps to a large number, so one
                // comparison tests both ends.
                const bool isInOwnHeader = *target - settings.loadAddress < kLargestHeader;
                if (isInOwnHeader) continue;
                reserveNumbered(Kind::OpenEnded, {machine.unmirrored(*target), highestAddress(machine)},
                                "the code that this calls", function[value].span);
            }
        }
    }

    void reserveNumbered(Kind kind, AddressRange range, std::string name, Span span) {
        // In banked RAM the program's variables are taken to be in another bank.
        if (machine.bankedRam && machine.bankedRam->contains(range.first)) return;

        // Nothing is added if named memory accounts for it. A write of unknown size is taken to stay inside the named
        // memory in which it starts, unless that is a mapped scalar, which programs use just to name a first byte.
        const auto accountsForIt = [&](const Reservation& each) {
            if (!each.range.contains(range.first)) return false;
            if (kind != Kind::OpenEnded) return each.range.contains(range.last);
            return each.kind != Kind::Mapped || each.range.size() > kLargestScalar;
        };
        if (std::ranges::any_of(named, accountsForIt)) return;

        if (kind == Kind::OpenEnded) range.last = std::min(range.last, endOfOpenRange(range.first));
        if (added.emplace(kind, range.first, range.last).second)
            settings.reserved.push_back({kind, range, std::move(name), span});
    }

    // What has no stated size ends before the next address at which something else is known to start, or its memory
    // ends. `memtop` is the first address above the program's memory.
    uint32_t endOfOpenRange(uint32_t first) const {
        std::vector<uint64_t> boundaries{settings.loadAddress, settings.memtop, uint64_t{highestAddress(machine)} + 1};

        // These are the three areas that the layout fills: the memory after the program, and wherever the settings put
        // the variables and the *slabs*, the blocks that memory() reserves. By default all three are the same.
        for (const Placement placement : {Placement::AfterProgram, settings.variables, settings.slabs}) {
            const AddressRange memory = variablesMemory(machine, settings, placement);
            boundaries.insert(boundaries.end(), {memory.first, uint64_t{memory.last} + 1});
        }
        for (const Reservation& each : named) boundaries.push_back(each.range.first);

        // Where a 68000's program is in ROM, the stack and most variables come down from the top of RAM, so no boundary
        // lies below them. As a heuristic, they keep half of what is above the start.
        if (machine.cpu == Cpu::M68000 && machine.ram && machine.ram->contains(first))
            boundaries.push_back(uint64_t{first} + 1 + (machine.ram->last - first) / 2);

        // The end of the address space always stays, so there is a minimum.
        std::erase_if(boundaries, [&](uint64_t boundary) { return boundary <= first; });
        return static_cast<uint32_t>(std::ranges::min(boundaries) - 1);
    }

    Lowering& lowering;
    ir::Module& module;
    const Machine& machine;
    Settings& settings;
    const Uses uses;

    // All that is reserved, the machine's own included, but for what is given as a number.
    std::vector<Reservation> named;
    std::set<std::tuple<Kind, uint32_t, uint32_t>> added;  // by reserveNumbered, which adds each range once
};

}  // namespace

bool switchesRoms(const ir::Module& module, const std::vector<FixedWrite>& writes) {
    return findUses(module, writes).switchesRoms;
}

void reserveFixedMemory(Lowering& lowering, const std::vector<FixedWrite>& writes) {
    Reserver(lowering, findUses(lowering.module, writes)).run(writes);
}

}  // namespace poly8::lower
