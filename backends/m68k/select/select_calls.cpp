// Calls, returns and pasted assembly. Values are copied to and from the real registers of a convention, so that the
// allocator sees which are taken. Flags are set last and read first, since every move changes them.
#include <algorithm>

#include "backends/m68k/select/selector.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;
using ir::Op;

Condition conditionOf(const Place& flag) {
    return flag.value == kCarryBits     ? Condition::Cs
           : flag.value == kOverflowBit ? Condition::Vs
           : flag.value == kZeroBit     ? Condition::Eq
                                        : Condition::Mi;
}

// An address register cannot be moved as a byte.
Size movedSize(const Port& port) {
    return port.place.isRegister() && isAddressRegister(port.place.base) ? std::max(port.size, Size::Word) : port.size;
}

Lanes lanesOfPort(const Port& port) {
    return port.place.kind == Kind::Ccr ? kFlags
           : port.place.isRegister()    ? lanesOf(port.place.base, movedSize(port))
                                        : 0;
}

}  // namespace

Step& Selector::transfer(Mnemonic mnemonic, const Place& target, Transfer what) {
    Step& step = emit(mnemonic, Size::None, {}, target);
    step.transfer = static_cast<uint32_t>(routine.transfers.size());
    routine.transfers.push_back(std::move(what));
    // Keeping an address across a call costs more than making it again.
    widened.clear();
    computed.clear();
    return step;
}

Lanes Selector::send(const std::vector<Port>& ports, std::span<const ValueId> values) {
    Register flags = kNoRegister;
    for (size_t at = 0; at < ports.size(); ++at) {
        const Place& place = ports[at].place;
        if (place.isMemory()) emit(Move, ports[at].size, operand(values[at]), place);
        if (place.kind != Kind::Ccr) continue;
        const Register bits = temporary(Move, Size::Byte, operand(values[at]));
        emit(Neg, Size::Byte, bits);
        emit(And, Size::Byte, number(place.value), in(bits));
        if (flags != kNoRegister) emit(Or, Size::Byte, in(flags), in(bits));
        flags = bits;
    }
    Lanes sent = 0;
    for (size_t at = 0; at < ports.size(); ++at) {
        if (ports[at].place.isRegister()) emit(Move, movedSize(ports[at]), operand(values[at]), ports[at].place);
        sent |= lanesOfPort(ports[at]);
    }
    if (flags != kNoRegister) emit(Move, Size::Word, in(flags), {.kind = Kind::Ccr});
    return sent;
}

void Selector::receive(const std::vector<std::pair<Port, ValueId>>& arrivals) {
    std::vector<Register> held(arrivals.size());
    for (size_t at = 0; at < arrivals.size(); ++at) {
        held[at] = routine.newRegister();
        if (arrivals[at].first.place.kind == Kind::Ccr)
            emit(Scc, Size::Byte, held[at]).condition = conditionOf(arrivals[at].first.place);
    }
    for (const bool fromRegister : {true, false}) {
        for (size_t at = 0; at < arrivals.size(); ++at) {
            const Port& port = arrivals[at].first;
            if (fromRegister ? port.place.isRegister() : port.place.isMemory())
                emit(Move, movedSize(port), port.place, in(held[at]));
        }
    }
    for (size_t at = 0; at < arrivals.size(); ++at) {
        if (arrivals[at].first.place.kind == Kind::Ccr) emit(Neg, Size::Byte, held[at]);
        define(arrivals[at].second, held[at], arrivals[at].first.size);
    }
}

void Selector::receiveParameters(const std::vector<ValueId>& code) {
    span = module[function.symbol].span;
    const Convention& own = linkage.convention(self);
    if (!own.isSettled) {
        for (const ir::Slot& slot : function.signature.parameters)
            routine.parameters.push_back({in(routine.newRegister()), sizeOf(slot.type)});
        for (const ir::Slot& slot : function.signature.results)
            routine.results.push_back({in(routine.newRegister()), sizeOf(slot.type)});
    }
    std::vector<std::pair<Port, ValueId>> arrivals;
    for (const ValueId id : code)
        if (function[id].op == Op::Param)
            arrivals.emplace_back(
                (own.isSettled ? own.parameters : routine.parameters)[static_cast<size_t>(function[id].immediate)], id);
    receive(arrivals);
}

void Selector::selectReturn(const ir::Instruction& instruction) {
    const Convention& own = linkage.convention(self);
    for (size_t at = 0; at < routine.results.size(); ++at)
        emit(Move, routine.results[at].size, operand(instruction.operands[at]), routine.results[at].place);
    transfer(Rts, {}, {.reads = own.isSettled ? send(own.results, instruction.operands) : 0});
}

// `code` starts with the call.
void Selector::selectCall(std::span<const ValueId> code) {
    const ir::Instruction& call = function[code[0]];
    std::span<const ValueId> arguments = call.operands;
    Convention convention{.usesStack = true};
    Transfer what{.reenters = linkage.graph.mayReenter(self, call)};
    Place target;
    if (call.op == Op::Asm) {
        what.assembly = {static_cast<ir::AssemblyId>(call.immediate)};
    } else if (call.op == Op::CallIndirect) {
        convention = linkage.convention(module.signatureOf(call));
        target = at(inRegister(arguments[0]));
        arguments = arguments.subspan(1);
    } else {
        convention = linkage.convention(module[call.symbol].function);
        const ir::Function& callee = module.callee(call);
        what.reenters |= callee.is(ir::SwitchesTasks);
        what.pasted = callee.kind == ir::FunctionKind::InlineAssembly;
        if (what.pasted)
            what.assembly = callee.assembly;
        else
            target = callee.kind == ir::FunctionKind::External
                         ? linkage.address(ir::SymbolId::None, module[call.symbol].value)
                         : linkage.address(call.symbol, 0);
    }
    what.reads = send(convention.parameters, arguments);
    what.clobbers = what.reenters ? kAllRegisters : convention.clobbers;
    what.maySave = !convention.usesStack || (what.reenters && target.kind != Kind::None);
    // A failed assertion reports the calls that led to it.
    what.mayJump = !convention.usesStack && !routine.pinned && !module.settings.asserts;
    for (const Port& port : convention.results) what.gives |= lanesOfPort(port);

    std::vector<std::pair<Port, ValueId>> arrivals;
    for (const ValueId id : code.subspan(1)) {
        const ir::Instruction& result = function[id];
        if (result.op != Op::Result && result.op != Op::Flag) break;
        arrivals.emplace_back(result.op == Op::Flag
                                  ? portAt({ir::Type::I8, static_cast<ir::Location>(result.immediate)})
                                  : convention.results[static_cast<size_t>(result.immediate)],
                              id);
        what.gives |= lanesOfPort(arrivals.back().first);
    }
    transfer(Jsr, target, std::move(what));
    receive(arrivals);
}

void Selector::callHelper(Helper helper, const Place& left, const Place& right, Register result, Register second) {
    const bool isShort = helper == Helper::DivideUnsigned16 || helper == Helper::DivideSigned16;
    const Size rightSize = isShort ? Size::Word : Size::Long;
    emit(Move, Size::Long, left, in(0));
    emit(Move, rightSize, right, in(1));
    transfer(Jsr, absolute(linkage.symbolOf(helper)),
             {.reads = lanesOf(0) | lanesOf(1, rightSize),
              .gives = lanesOf(0) | (second == kNoRegister ? 0 : lanesOf(1)),
              .clobbers = Linkage::clobbersOf(helper),
              .mayJump = !routine.pinned});
    emit(Move, Size::Long, in(0), in(result));
    if (second != kNoRegister) emit(Move, Size::Long, in(1), in(second));
}

}  // namespace poly8::m68k
