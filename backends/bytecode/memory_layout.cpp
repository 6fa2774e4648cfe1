// Units come first and keep their order, as on the real machines; variables without data follow, and slabs last.
// All of them go around reserved memory and the blocks with an address.
#include "backends/bytecode/memory_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <span>

#include "machine/reserved_memory.hpp"

namespace poly8::bytecode {
namespace {

using namespace ir;

constexpr size_t kLargestShown = 5;

class Layout {
public:
    Layout(const Module& module, vm::Program& program, Diagnostics& diagnostics)
        : module(module),
          program(program),
          diagnostics(diagnostics),
          addresses(module.symbols.size()),
          placed(module.symbols.size()),
          next(module.settings.loadAddress) {}

    std::optional<Addresses> run() {
        const size_t errors = diagnostics.errorCount();
        program.memorySize = module.machine.pointerSize == 2 ? 0x10000 : std::bit_ceil(module.machine.memtop);
        for (const Unit& unit : module.units)
            if (unit.address) placeFixedUnit(unit);
        findObstacles();
        placeZeroPage();
        for (const Unit& unit : module.units)
            if (!unit.address) placeUnit(unit);
        placeEach([](const Symbol& symbol) { return hasData(symbol) || isCode(symbol); });
        placeEach([](const Symbol& symbol) { return symbol.kind == SymbolKind::Variable && !symbol.is(Slab); });
        placeEach([](const Symbol& symbol) { return symbol.kind == SymbolKind::Variable; });
        checkRoom();
        if (diagnostics.errorCount() != errors) return std::nullopt;
        nameTheRest();
        fillData();
        return std::move(addresses);
    }

private:
    struct Extent {
        uint64_t start;
        uint64_t end;
        Span span;
    };

    static bool hasData(const Symbol& symbol) { return !symbol.initial.empty() || !symbol.relocations.empty(); }
    static bool isCode(const Symbol& symbol) {
        return symbol.kind == SymbolKind::Function || symbol.kind == SymbolKind::Label;
    }

    void align(uint32_t boundary) { next += (boundary - next % boundary) % boundary; }

    void findObstacles() {
        AddressRanges chosen;
        for (const Extent& block : extents)
            if (block.end > block.start)
                chosen.push_back({static_cast<uint32_t>(block.start), static_cast<uint32_t>(block.end - 1)});
        reserved = reservedMemory(module.machine, module.settings, Contents::Variables);
        boundOpenEndedRanges(reserved, chosen);
        obstacles = {{0, program.memorySize - 1}, reserved, chosen};
    }

    void place(size_t symbol, uint32_t size) {
        const uint32_t alignment = std::max(module.symbols[symbol].alignment, 1U);
        align(alignment);
        next = obstacles.firstFit(next, size, alignment);
        addresses[symbol] = next;
        placed[symbol] = true;
        next += size;
    }

    template <typename Predicate>
    void placeEach(Predicate wanted) {
        for (size_t at = 0; at < module.symbols.size(); ++at) {
            const Symbol& symbol = module.symbols[at];
            if (!placed[at] && !symbol.removed && wanted(symbol)) place(at, isCode(symbol) ? 1 : symbol.size);
        }
    }

    // It is no faster here, but programs rely on such an address fitting a byte.
    void placeZeroPage() {
        next = module.machine.virtualRegisters + 16 * module.machine.pointerSize;
        for (size_t at = 0; at < module.symbols.size(); ++at) {
            const Symbol& symbol = module.symbols[at];
            if (symbol.removed || symbol.kind != SymbolKind::Variable || !symbol.is(RequireZeroPage)) continue;
            place(at, symbol.size);
            if (next > 0x100)
                diagnostics.error(symbol.span, fmt::format("the zero page has no room for {}", symbol.name));
        }
        next = module.settings.loadAddress;
    }

    // Labels measure what lies between them, so a unit that has any stays in one piece. This is the most that it takes.
    uint64_t sizeInOnePiece(const Unit& unit) const {
        uint64_t size = 0;
        bool hasLandmark = false;
        for (const Item& item : unit.items) {
            const Symbol* symbol = item.kind == Item::Kind::Symbol ? &module[item.symbol] : nullptr;
            hasLandmark |= symbol == nullptr || symbol->kind == SymbolKind::Label;
            if (symbol == nullptr)
                size += item.bytes.size() + std::max(item.alignment, 1U) - 1;
            else if (!symbol->removed && (isCode(*symbol) || hasData(*symbol)))
                size += std::max(symbol->size, 1U) + std::max(symbol->alignment, 1U) - 1;
        }
        return hasLandmark ? size : 0;
    }

    void placeUnit(const Unit& unit) {
        next = obstacles.firstFit(next, sizeInOnePiece(unit));
        for (const Item& item : unit.items) {
            if (item.kind == Item::Kind::Align) {
                align(std::max(item.alignment, 1U));
            } else if (item.kind == Item::Kind::Bytes) {
                program.data.push_back({static_cast<uint32_t>(next), {item.bytes.begin(), item.bytes.end()}});
                next += item.bytes.size();
            } else if (item.kind != Item::Kind::Symbol) {
                diagnostics.error(item.span, "the virtual machine runs no assembly and has no jump tables");
            } else if (const Symbol& symbol = module[item.symbol]; symbol.removed || placed[index(item.symbol)]) {
                continue;
            } else if (symbol.kind == SymbolKind::Function) {
                place(index(item.symbol), 1);
            } else if (symbol.kind == SymbolKind::Label || hasData(symbol)) {
                place(index(item.symbol), symbol.size);
            }
        }
    }

    void placeFixedUnit(const Unit& unit) {
        next = *unit.address;
        placeUnit(unit);
        extents.push_back({*unit.address, next, unit.span});
    }

    void checkRoom() {
        const uint64_t limit = std::min(module.settings.memtop, program.memorySize);
        if (next > limit) reportOverflow(limit);
        for (size_t at = 0; at < extents.size(); ++at) {
            const Extent& block = extents[at];
            if (block.end > program.memorySize) diagnostics.error(block.span, "this block ends outside the memory");
            for (const Reservation& each : reserved)
                if (each.kind == Reservation::Kind::Registers && block.start <= each.range.last &&
                    each.range.first < block.end)
                    diagnostics.error(block.span, "this block would lie on " + describe(each))
                        .note({}, "give it another address");
            for (const Extent& other : std::span(extents).subspan(at + 1))
                if (std::max(block.start, other.start) < std::min(block.end, other.end))
                    diagnostics.error(
                        block.span, fmt::format("this block, at ${:04x}-${:04x}, overlaps ${:04x}-${:04x}", block.start,
                                                block.end - 1, other.start, other.end - 1));
        }
    }

    void reportOverflow(uint64_t limit) {
        std::vector<const Symbol*> variables;
        for (const Symbol& symbol : module.symbols)
            if (!symbol.removed && symbol.kind == SymbolKind::Variable) variables.push_back(&symbol);
        std::ranges::stable_sort(variables, std::greater(), &Symbol::size);
        variables.resize(std::min(variables.size(), kLargestShown));
        Diagnostic& error = diagnostics.error(
            variables.empty() ? Span{} : variables[0]->span,
            fmt::format("the program is too large for its memory: it needs {} bytes, which is {} too many",
                        next - module.settings.loadAddress, next - limit));
        for (const Symbol* symbol : variables)
            error.note(symbol->span, fmt::format("{} takes {} bytes", symbol->name, symbol->size));
        for (const Reservation& each : std::span(reserved).first(std::min(reserved.size(), kLargestShown)))
            if (each.span.valid()) error.note(each.span, "the program has to go around " + describe(each));
    }

    void nameTheRest() {
        for (size_t at = 0; at < module.symbols.size(); ++at) {
            const Symbol& symbol = module.symbols[at];
            if (symbol.kind == SymbolKind::Linker)
                addresses[at] = symbol.assemblyName.ends_with("start") ? module.settings.loadAddress : next;
            if (symbol.kind == SymbolKind::Fixed || symbol.kind == SymbolKind::Constant) addresses[at] = symbol.value;
        }
        for (size_t at = 0; at < module.symbols.size(); ++at)
            if (const Symbol& symbol = module.symbols[at]; symbol.kind == SymbolKind::Alias)
                addresses[at] = addresses[index(symbol.target)] + symbol.value;
    }

    void fillData() {
        for (size_t at = 0; at < module.symbols.size(); ++at) {
            const Symbol& symbol = module.symbols[at];
            if (symbol.removed || (symbol.kind != SymbolKind::Variable && symbol.kind != SymbolKind::Fixed)) continue;
            program.variables.push_back({symbol.name, addresses[at], symbol.size});
            if (!hasData(symbol)) continue;
            std::string bytes(symbol.initial.begin(), symbol.initial.end());
            bytes.resize(symbol.size);
            for (const Relocation& each : symbol.relocations) {
                const uint32_t value =
                    (addresses[index(each.symbol)] + each.addend) >> (each.part == AddressPart::High ? 8 : 0);
                const uint32_t size = each.part == AddressPart::Whole ? module.machine.pointerSize : 1;
                for (uint32_t byte = 0; byte < size; ++byte)
                    bytes.at(each.offset + byte) = static_cast<char>(value >> 8 * byte);
            }
            program.data.push_back({addresses[at], std::move(bytes)});
        }
        std::ranges::stable_sort(program.variables, {}, &vm::Variable::address);
    }

    const Module& module;
    vm::Program& program;
    Diagnostics& diagnostics;
    Addresses addresses;
    std::vector<bool> placed;
    std::vector<Extent> extents;  // of the blocks with an address
    std::vector<Reservation> reserved;
    Obstacles obstacles;  // none until those blocks are placed
    uint64_t next;
};

}  // namespace

std::optional<Addresses> layOutMemory(const ir::Module& module, vm::Program& program, Diagnostics& diagnostics) {
    return Layout(module, program, diagnostics).run();
}

}  // namespace poly8::bytecode
