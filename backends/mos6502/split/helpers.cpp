// Adds helpers and their tables to the module. A helper's assembly uses short names for its cells, its tables and the
// helper that it builds on. Each such name is an alias in the helper's own scope, so one text serves every pool.
//
// A *cell* is a static byte for temporaries. A *pool* is the cells that some routines share, and code that runs in an
// interrupt has its own: see frames.hpp. An *asmsub* is a function whose body is assembly.
#include "backends/mos6502/split/helpers.hpp"

#include <fmt/core.h>

#include "backends/mos6502/split/helper_sources.hpp"

namespace poly8::mos6502 {
namespace {

constexpr std::string_view kRegisterLetters = "AXY";
constexpr std::string_view kCellDigits = "0123456789ab";

// About what the quick form of one helper adds.
constexpr int kQuickExtraBytes = 40;

Register registerNamed(char letter) { return kRegisters[kRegisterLetters.find(letter)]; }

std::vector<ByteLocation> locationsOf(const std::string& letters, const std::vector<Address>& cells) {
    std::vector<ByteLocation> locations;
    for (const char letter : letters) {
        const size_t cell = kCellDigits.find(letter);
        locations.push_back(cell == std::string_view::npos ? inRegister(registerNamed(letter)) : inMemory(cells[cell]));
    }
    return locations;
}

}  // namespace

bool Helpers::areQuick() const {
    return module.settings.optimization == Optimization::Speed && module.settings.allowance.bytes >= kQuickExtraBytes;
}

const HelperRoutine& Helpers::routine(Helper helper, PoolId pool) {
    const auto [entry, isNew] = routines.try_emplace({helper, pool});
    HelperRoutine& made = entry->second;
    if (!isNew) return made;

    const HelperSource source = sourceOf(helper, areQuick());
    const std::string name = pool == kMainPool ? source.name : fmt::format("{}_{}", source.name, pool);
    ir::Function& function = module[module.addFunction({.name = name, .assemblyName = "prog8_" + name}, {})];

    // The piece touches only what it lists in `references`. An interrupt handler's guard finds the helper's cells
    // there.
    ir::Assembly piece{.text = source.text, .scope = function.scope, .unknownEffects = false};
    const auto addAlias = [&](const std::string& shortName, ir::SymbolId target) {
        piece.references.push_back(target);
        module.add(ir::Symbol{.kind = ir::SymbolKind::Alias,
                              .name = name + "." + shortName,
                              .assemblyName = shortName,
                              .scope = function.scope,
                              .target = target});
    };

    // A helper calls no compiled code, so like any leaf it takes the pool's first cells. Callers keep their values out
    // of `writtenCells` across the call. An inner helper uses no cells but these.
    for (uint32_t number = 0; number < source.cellCount; ++number) {
        made.cells.push_back(frames.single(pool, number));
        made.convention.writtenCells.insert(frames.numberOf(made.cells.back()).value_or(0));
        addAlias(fmt::format("t{}", number), made.cells.back().symbol);
    }
    if (source.inner) addAlias("inner", routine(*source.inner, pool).symbol);
    if (source.squareCount != 0) {
        addAlias("low", quarterSquares(Half::Low, source.squareCount));
        // A product of one byte does without the high table.
        if (source.results.size() > 1) addAlias("high", quarterSquares(Half::High, source.squareCount));
    }

    function.kind = ir::FunctionKind::Assembly;
    function.traits = ir::FromLibrary;
    function.assembly = {module.add(std::move(piece))};

    made.symbol = function.symbol;
    made.convention.parameters = locationsOf(source.parameters, made.cells);
    made.convention.results = locationsOf(source.results, made.cells);
    made.convention.clobbers = 0;
    for (const char letter : source.clobbers) made.convention.clobbers |= bitOf(registerNamed(letter));
    return made;
}

// A symbol's `region` has a bit for the pointers that may reach it. No pointer of the program reaches these tables.
ir::SymbolId Helpers::addTable(const std::string& name) {
    return module.add(ir::Symbol{
        .name = name, .assemblyName = "prog8_" + name, .traits = ir::ReadOnly | ir::NotZeroPage, .region = 0});
}

// The table grows to the most that any user asks for.
ir::SymbolId Helpers::quarterSquares(Half half, uint32_t count) {
    const bool isHigh = half == Half::High;
    ir::SymbolId& id = squares[static_cast<size_t>(half)];
    if (id == ir::SymbolId::None) id = addTable(isHigh ? "quarter_squares_high" : "quarter_squares_low");

    ir::Symbol& table = module[id];
    for (; table.size < count; ++table.size)
        table.initial.push_back(static_cast<uint8_t>(table.size * table.size / 4 >> (isHigh ? 8 : 0)));
    return id;
}

ir::SymbolId Helpers::powersOfTwo() {
    if (powers != ir::SymbolId::None) return powers;

    powers = addTable("powers_of_two");
    module[powers].initial = {1, 2, 4, 8, 16, 32, 64, 128};
    module[powers].size = 8;
    return powers;
}

}  // namespace poly8::mos6502
