// Gives every symbol its address in the VM's memory. The VM needs no assembler, so this does the work that
// backends/link and the assembler share for a real CPU, and keeps the same order, on which programs may rely:
//
//   from the load address:  the data of the blocks in order, other data, variables without data, memory() slabs
//
// All of them go around reserved memory and the blocks with an address. Code is not in memory, but a sub gets one byte
// there, so that it has an address of its own for pointers to hold.
//
// Terms. A "unit" is a Prog8 block, and a "slab" the storage of a memory() call. The "virtual registers" are Prog8's
// cx16.r0 to r15, which are cells of memory and no registers of the VM. A `Fixed` symbol is a variable at an address
// that the program gives, and a `Linker` symbol is one that the layout defines.
#include "backends/bytecode/memory_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <span>

#include "machine/reserved_memory.hpp"

namespace poly8::bytecode {
namespace {

using namespace ir;

constexpr uint32_t kBytesOfSub = 1;
constexpr uint32_t kVirtualRegisterCount = 16;  // cx16.r0 to r15, which on the VM are as wide as a pointer

// How many of the largest variables, and of the reservations, the error for a full memory lists.
constexpr size_t kMostListed = 5;

bool hasData(const Symbol& symbol) { return !symbol.initial.empty() || !symbol.relocations.empty(); }
bool isCode(const Symbol& symbol) { return symbol.kind == SymbolKind::Function || symbol.kind == SymbolKind::Label; }
bool isVariable(const Symbol& symbol) { return symbol.kind == SymbolKind::Variable; }

// Where a block with an address lies. Addresses have 64 bits here, so that running past the memory cannot wrap.
struct FixedBlock {
    uint64_t start;
    uint64_t end;  // just after it
    Span span;
};

class Layout {
public:
    Layout(const Module& module, vm::Program& program, Diagnostics& diagnostics)
        : module(module),
          program(program),
          diagnostics(diagnostics),
          addresses(module.symbols.size()),
          isPlaced(module.symbols.size()) {}

    std::optional<Addresses> run() {
        // The interpreter wraps addresses by a mask, so the size must be a power of two.
        const size_t errorsBefore = diagnostics.errorCount();
        program.memorySize = module.machine.pointerSize == 2 ? 0x10000 : std::bit_ceil(module.machine.memtop);

        // The blocks with an address come first, since all else has to go around them.
        for (const Unit& unit : module.units)
            if (unit.address) placeFixedBlock(unit);
        findObstacles();
        placeZeroPage();

        next = module.settings.loadAddress;
        for (const Unit& unit : module.units)
            if (!unit.address) placeBlock(unit);
        placeRemaining([](const Symbol& symbol) { return hasData(symbol) || isCode(symbol); });
        placeRemaining([](const Symbol& symbol) { return isVariable(symbol) && !symbol.is(Slab); });
        placeRemaining(isVariable);

        const uint64_t limit = std::min(module.settings.memtop, program.memorySize);
        if (next > limit) reportOverflow(limit);
        checkFixedBlocks();
        if (diagnostics.errorCount() != errorsBefore) return std::nullopt;

        defineOtherSymbols();
        listVariablesAndData();
        return std::move(addresses);
    }

private:
    // ---- Placing

    void align(uint32_t boundary) { next += (boundary - next % boundary) % boundary; }

    void place(size_t symbol, uint32_t size) {
        const uint32_t alignment = std::max(module.symbols[symbol].alignment, 1U);
        align(alignment);
        next = obstacles.firstFit(next, size, alignment);

        addresses[symbol] = next;
        isPlaced[symbol] = true;
        next += size;
    }

    template <typename Predicate>
    void placeRemaining(Predicate isWanted) {
        for (size_t at = 0; at < module.symbols.size(); ++at) {
            const Symbol& symbol = module.symbols[at];
            if (isPlaced[at] || symbol.removed || !isWanted(symbol)) continue;
            place(at, isCode(symbol) ? kBytesOfSub : symbol.size);
        }
    }

    void placeFixedBlock(const Unit& unit) {
        next = *unit.address;
        placeBlock(unit);
        fixedBlocks.push_back({*unit.address, next, unit.span});
    }

    void findObstacles() {
        AddressRanges taken;
        for (const FixedBlock& block : fixedBlocks)
            if (block.end > block.start)
                taken.push_back({static_cast<uint32_t>(block.start), static_cast<uint32_t>(block.end - 1)});

        reserved = reservedMemory(module.machine, module.settings, Contents::Variables);

        // A reservation whose size is unknown runs to the end of memory, unless a block with an address cuts it short.
        boundOpenEndedRanges(reserved, taken);
        obstacles = {{0, program.memorySize - 1}, reserved, taken};
    }

    // Zero page is no faster here, so it gets only the variables that require it: programs rely on such an address
    // fitting a byte.
    void placeZeroPage() {
        next = module.machine.virtualRegisters + kVirtualRegisterCount * module.machine.pointerSize;
        for (size_t at = 0; at < module.symbols.size(); ++at) {
            const Symbol& symbol = module.symbols[at];
            if (symbol.removed || !isVariable(symbol) || !symbol.is(RequireZeroPage)) continue;

            place(at, symbol.size);
            if (next > kZeroPage.last + 1)
                diagnostics.error(symbol.span, fmt::format("the zero page has no room for {}", symbol.name));
        }
    }

    // Labels and included bytes are used to measure what lies between them, so a block that has any must not be split
    // by an obstacle. This is the most that it can take, with the worst padding, or 0 if it may be split.
    uint64_t sizeInOnePiece(const Unit& unit) const {
        uint64_t size = 0;
        bool mustStayWhole = false;
        for (const Item& item : unit.items) {
            if (item.kind != Item::Kind::Symbol) {
                mustStayWhole = true;
                size += item.bytes.size() + std::max(item.alignment, 1U) - 1;
                continue;
            }

            const Symbol& symbol = module[item.symbol];
            if (symbol.kind == SymbolKind::Label) mustStayWhole = true;
            if (!symbol.removed && (isCode(symbol) || hasData(symbol)))
                size += std::max(symbol.size, kBytesOfSub) + std::max(symbol.alignment, 1U) - 1;
        }
        return mustStayWhole ? size : 0;
    }

    void placeBlock(const Unit& unit) {
        next = obstacles.firstFit(next, sizeInOnePiece(unit));
        for (const Item& item : unit.items) {
            switch (item.kind) {
                case Item::Kind::Symbol: placeSymbolOfBlock(item.symbol); break;
                case Item::Kind::Align: align(std::max(item.alignment, 1U)); break;
                case Item::Kind::Bytes:
                    program.data.push_back({static_cast<uint32_t>(next), {item.bytes.begin(), item.bytes.end()}});
                    next += item.bytes.size();
                    break;
                case Item::Kind::Assembly:
                case Item::Kind::Jump:
                    diagnostics.error(item.span, "the virtual machine runs no assembly and has no jump tables");
                    break;
            }
        }
    }

    // A label here takes no room, since it names the data after it. A variable without data is left for later.
    void placeSymbolOfBlock(SymbolId id) {
        const Symbol& symbol = module[id];
        if (symbol.removed || isPlaced[index(id)]) return;

        if (symbol.kind == SymbolKind::Function)
            place(index(id), kBytesOfSub);
        else if (symbol.kind == SymbolKind::Label || hasData(symbol))
            place(index(id), symbol.size);
    }

    // ---- Errors

    // The VM has no devices or system, so its virtual registers are all that a block can lie on by mistake.
    void checkFixedBlocks() {
        for (size_t at = 0; at < fixedBlocks.size(); ++at) {
            const FixedBlock& block = fixedBlocks[at];
            if (block.end > program.memorySize) diagnostics.error(block.span, "this block ends outside the memory");

            for (const Reservation& each : reserved) {
                const bool overlaps = block.start <= each.range.last && each.range.first < block.end;
                if (each.kind != Reservation::Kind::Registers || !overlaps) continue;
                diagnostics.error(block.span, "this block would lie on " + describe(each))
                    .note({}, "give it another address");
            }

            for (const FixedBlock& other : std::span(fixedBlocks).subspan(at + 1)) {
                const bool overlaps = std::max(block.start, other.start) < std::min(block.end, other.end);
                if (!overlaps) continue;
                diagnostics.error(block.span, fmt::format("this block, at ${:04x}-${:04x}, overlaps ${:04x}-${:04x}",
                                                          block.start, block.end - 1, other.start, other.end - 1));
            }
        }
    }

    // The error stands at the largest variable, where a change would gain most.
    void reportOverflow(uint64_t limit) {
        std::vector<const Symbol*> largest;
        for (const Symbol& symbol : module.symbols)
            if (!symbol.removed && isVariable(symbol)) largest.push_back(&symbol);
        std::ranges::stable_sort(largest, std::greater(), &Symbol::size);
        largest.resize(std::min(largest.size(), kMostListed));

        Diagnostic& error = diagnostics.error(
            largest.empty() ? Span{} : largest[0]->span,
            fmt::format("the program is too large for its memory: it needs {} bytes, which is {} too many",
                        next - module.settings.loadAddress, next - limit));
        for (const Symbol* symbol : largest)
            error.note(symbol->span, fmt::format("{} takes {} bytes", symbol->name, symbol->size));

        // A reservation with a position is the program's own, and so something that its author can change.
        for (const Reservation& each : std::span(reserved).first(std::min(reserved.size(), kMostListed)))
            if (each.span.valid()) error.note(each.span, "the program has to go around " + describe(each));
    }

    // ---- The results

    // Those that take no room.
    void defineOtherSymbols() {
        for (size_t at = 0; at < module.symbols.size(); ++at) {
            const Symbol& symbol = module.symbols[at];
            if (symbol.kind == SymbolKind::Fixed || symbol.kind == SymbolKind::Constant) addresses[at] = symbol.value;

            // There are two: prog8_program_start and prog8_program_end.
            if (symbol.kind == SymbolKind::Linker)
                addresses[at] = symbol.assemblyName.ends_with("start") ? module.settings.loadAddress : next;
        }

        // An alias may point into one of those.
        for (size_t at = 0; at < module.symbols.size(); ++at)
            if (const Symbol& symbol = module.symbols[at]; symbol.kind == SymbolKind::Alias)
                addresses[at] = addresses[index(symbol.target)] + symbol.value;
    }

    // The VM's memory starts as zeros, so a variable without data needs no more than its entry for listings.
    void listVariablesAndData() {
        for (size_t at = 0; at < module.symbols.size(); ++at) {
            const Symbol& symbol = module.symbols[at];
            if (symbol.removed || (!isVariable(symbol) && symbol.kind != SymbolKind::Fixed)) continue;

            program.variables.push_back({symbol.name, addresses[at], symbol.size});
            if (symbol.is(DeclaredConst)) program.constants.push_back({symbol.name, addresses[at], symbol.size});
            if (hasData(symbol)) program.data.push_back({addresses[at], relocatedBytesOf(symbol)});
        }
        std::ranges::stable_sort(program.variables, {}, &vm::Variable::address);
        std::ranges::stable_sort(program.constants, {}, &ConstantData::address);
    }

    // The initial values, with the addresses in them filled in, low byte first.
    std::string relocatedBytesOf(const Symbol& symbol) const {
        std::string bytes(symbol.initial.begin(), symbol.initial.end());
        bytes.resize(symbol.size);
        for (const Relocation& each : symbol.relocations) {
            const uint32_t address = addresses[index(each.symbol)] + each.addend;
            const uint32_t value = each.part == AddressPart::High ? address >> 8 : address;
            const uint32_t size = each.part == AddressPart::Whole ? module.machine.pointerSize : 1;
            for (uint32_t byte = 0; byte < size; ++byte)
                bytes.at(each.offset + byte) = static_cast<char>(value >> (8 * byte));
        }
        return bytes;
    }

    const Module& module;
    vm::Program& program;
    Diagnostics& diagnostics;
    Addresses addresses;
    std::vector<bool> isPlaced;  // by SymbolId
    std::vector<FixedBlock> fixedBlocks;
    std::vector<Reservation> reserved;
    Obstacles obstacles;  // none until the fixed blocks are placed
    uint64_t next = 0;    // the lowest address that the next thing may get
};

}  // namespace

std::optional<Addresses> layOutMemory(const ir::Module& module, vm::Program& program, Diagnostics& diagnostics) {
    return Layout(module, program, diagnostics).run();
}

}  // namespace poly8::bytecode
