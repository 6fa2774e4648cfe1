// Lowering has reached the three routines that move floats, and marked them to be kept, so they are found by name.
#include "backends/mos6502/floats/rom_float_model.hpp"

#include <algorithm>

#include "stdlib/names.hpp"
#include "support/internal_error.hpp"

namespace poly8::mos6502::prepare {
namespace {

SymbolId routineNamed(const Module& module, std::string_view name) {
    for (const FunctionId id : module.functionIds())
        if (module[module[id].symbol].name == name) return module[id].symbol;
    internalError("a routine that moves the ROM's floats is missing");
}

}  // namespace

FloatModel::FloatModel(const Context& context, const CallGraph& graph)
    : context(context),
      graph(graph),
      firstNewSymbol(context.module.symbols.size()),
      fac1(addFloatVariable(context.module, "fac1")),
      fac2(addFloatVariable(context.module, "fac2")),
      loadFac1(routineNamed(context.module, library::kLoadFac1)),
      storeFac1(routineNamed(context.module, library::kStoreFac1)),
      loadFac2(routineNamed(context.module, library::kLoadFac2)),
      hasTasks(std::ranges::any_of(context.module.functions,
                                   [](const Function& each) { return !each.removed && each.is(SwitchesTasks); })),
      constants(context.module) {}

bool FloatModel::runsOtherCode(const Instruction& instruction) const {
    return has(instruction.op, Calls) && !(instruction.op == Op::Call && module().callee(instruction).is(OnlyComputes));
}

bool FloatModel::mayChange(const Function& function, const Instruction& other, const Instruction& access) const {
    if (access.symbol == fac1.symbol) {
        if (other.op != Op::Call) return has(other.op, Calls) || (other.op == Op::Store && other.symbol == fac1.symbol);
        const std::string& name = module()[other.symbol].name;
        return name != library::kRomCompare && name != library::kRomSign;
    }

    if (access.symbol != SymbolId::None && module()[access.symbol].is(ReadOnly)) return false;
    const bool isNew = access.symbol != SymbolId::None && index(access.symbol) >= firstNewSymbol;
    return (isNew && runsOtherCode(other)) || context.mayWrite(function, other, access);
}

bool FloatModel::mayRead(const Function& function, const Instruction& other, const Instruction& access) const {
    const bool isNew = access.symbol != SymbolId::None && index(access.symbol) >= firstNewSymbol;
    return (isNew && runsOtherCode(other)) || context.mayRead(function, other, access);
}

bool FloatModel::takesAddress(const Instruction& user, size_t operand) const {
    return user.op == Op::Call && module().signatureOf(user).parameters[operand] == kFloatByAddress;
}

}  // namespace poly8::mos6502::prepare
