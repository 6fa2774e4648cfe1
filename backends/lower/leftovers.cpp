// Assembly in an ordinary sub may read what Prog8's own code generator would have left in the 6502's registers: the
// sub's arguments, the value just assigned, the results of the call before, the carry. Those that it does read are
// passed to an empty inline asmsub in front of it, which puts them there at every optimization level.
#include "backends/isa/mos6502.hpp"
#include "backends/lower/body.hpp"

namespace poly8::lower {
namespace {

using ir::Location;

isa::Resources resourcesOf(Location location) {
    switch (location) {
        case Location::A: return isa::kA;
        case Location::X: return isa::kX;
        case Location::Y: return isa::kY;
        case Location::AX: return isa::kA | isa::kX;
        case Location::AY: return isa::kA | isa::kY;
        case Location::XY: return isa::kX | isa::kY;
        default: return 0;
    }
}

}  // namespace

std::vector<Location> argumentRegisters(const std::vector<ir::Slot>& parameters) {
    if (parameters.size() == 1 && parameters[0].type <= Type::I16) return {firstRegister(parameters[0].type)};
    if (parameters.size() == 2 && parameters[0].type == Type::I8 && parameters[1].type == Type::I8)
        return {Location::A, Location::Y};
    return {};
}

// Real assembly leaves its own registers, and nothing comes between it and the next.
void Body::leaveInRegisters(const Expression& source, const Values& given) {
    const bool callsSub = source.is(sema::ExpressionKind::Call) && source.symbol->is(sema::SymbolKind::Sub);
    if (callsSub && source.symbol->as<sema::Sub>().form != sema::Sub::Form::Plain) {
        auto& sub = source.symbol->as<sema::Sub>();
        if (!lowering.routine(lowering.declare(sub)).isPortable) return;
        for (size_t at = 0; at < given.size(); ++at)
            leftovers.emplace_back(locationNamed(sub.results[at].registerName), given[at]);
    } else if (!given.empty() && typeOf(given[0]) <= Type::I16) {
        leftovers.emplace_back(firstRegister(typeOf(given[0])), given[0]);
    }
}

void Body::passLeftovers(const Leftovers& left, uint32_t wanted) {
    if (!lowering.machine.is6502()) return;
    ir::Signature signature;
    Values passed;
    std::string name = "registers";
    const auto pass = [&](Location location, ValueId held) {
        signature.parameters.push_back({typeOf(held), location});
        passed.push_back(held);
        name += "_" + std::to_string(index(location));
    };
    for (const auto& [location, held] : left)
        if ((resourcesOf(location) & wanted) != 0) pass(location, held);
    const uint32_t carry = routine.flags.last(block, StatusFlag::Carry);
    if ((wanted & isa::kCarry) != 0 && carry != kNoDefinition && setsFlagsInProg8(routine.flags.definitions[carry]))
        pass(Location::Carry, readFlag(StatusFlag::Carry, false));
    if (!passed.empty()) call(lowering.pastedAssembly(name, "", signature), passed);
}

// Whether the definition is a statement since the last assembly, or a call of compiled code.
bool Body::setsFlagsInProg8(const FlagDefinition& definition) const {
    if (definition.kind != FlagDefinition::Kind::Call) return true;
    const ir::Instruction& source = function[definition.result];
    return source.op == Op::Call && module.callee(source).kind == ir::FunctionKind::Code;
}

}  // namespace poly8::lower
