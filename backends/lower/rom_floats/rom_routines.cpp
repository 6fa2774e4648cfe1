// Both kinds of float code are in the library of a machine that has the ROM, and one checked program serves for either.
// So the choice can be undone by lowering again, without parsing or checking again.
#include "backends/lower/rom_floats/rom_routines.hpp"

#include <algorithm>

#include "stdlib/names.hpp"

namespace poly8::lower {

sema::Sub* romSubstituteFor(Lowering& lowering, const sema::Sub& sub) {
    if (!lowering.settings.romFloats || !sub.isLibrary || sub.parent->name != library::kFloatsBlock) return nullptr;

    sema::Symbol* found = lowering.lookUp(std::string(library::kRomMathBlock) + "." + std::string(sub.name));
    return found != nullptr && found->is(sema::SymbolKind::Sub) ? &found->as<sema::Sub>() : nullptr;
}

bool onlyComputes(const sema::Sub& sub) {
    return sub.isLibrary && sub.parent->name == library::kRomMathBlock &&
           std::ranges::count(library::kRomTextSubs, sub.name) == 0;
}

void reachFloatMovers(Lowering& lowering) {
    if (!lowering.settings.romFloats) return;

    ir::Module& module = lowering.module;
    const auto hasFloats = [](const ir::Function& function) {
        const auto passes = [](const std::vector<ir::Slot>& slots) {
            return std::ranges::count(slots, Type::Float, &ir::Slot::type) != 0;
        };
        return std::ranges::count(function.values, Type::Float, &ir::Instruction::type) != 0 ||
               passes(function.signature.parameters) || passes(function.signature.results);
    };
    module.settings.romFloats = std::ranges::any_of(module.functions, hasFloats);
    if (!module.settings.romFloats) return;

    for (const char* name : {library::kLoadFac1, library::kStoreFac1, library::kLoadFac2}) {
        const FunctionId mover = lowering.reachHelper(name, {});
        if (mover != FunctionId::None) module[module[mover].symbol].traits |= ir::Keep;
    }
    lowering.lowerReached();
}

}  // namespace poly8::lower
