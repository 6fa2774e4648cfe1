// The part of instruction selection that makes calls, returns and pasted assembly.
//
// Values are copied into the real registers of the callee's convention just before a call, and out of them just after:
//
//     move.w a,d0; move.l b,a0; jsr f; move.w d0,c
//
// So real registers are live only briefly, and the allocator sees which are taken. It removes a copy by giving the
// value that very register. Flags are set last and read first, since every move changes them.
//
// A port is where a parameter or a result is passed: a register, memory or a flag. A Transfer records what a call or a
// return reads, gives and clobbers. A lane is one of the three parts of a register (its low byte, the next byte, its
// upper word), or a group of flags. A function is pinned if assembly or other subs depend on its insides, and may jump
// into it. An asmsub is a sub written in assembly, an inline one is pasted at each call, and an External function is
// code at a fixed address. The static frame is the function's memory for spilled values, of which there is one for all
// its activations.
//
// A convention is fixed if its ports are decided before the function is compiled, and otherwise open. It `usesStack` if
// the callee may read its caller's stack or leave it changed. Of a Transfer, `reenters` says that this function may run
// again during the call, `maySave` lets the allocator push values around it, and `mayJump` lets it become a jump if a
// return follows.
#include <algorithm>

#include "backends/m68k/select/selector.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;
using ir::Op;

// The condition under which a port's flag is set. The place's `value` holds that flag's bits in the ccr.
Condition conditionOf(const Place& flag) {
    switch (flag.value) {
        case kCarryBits: return Condition::Cs;
        case kOverflowBit: return Condition::Vs;
        case kZeroBit: return Condition::Eq;
        default: return Condition::Mi;
    }
}

// An address register cannot be moved as a byte.
Size movedSize(const Port& port) {
    return port.place.inAddressRegister() ? std::max(port.size, Size::Word) : port.size;
}

Lanes lanesOfPort(const Port& port) {
    if (port.place.kind == Kind::Ccr) return kFlags;
    return port.place.isRegister() ? lanesOf(port.place.base, movedSize(port)) : 0;
}

}  // namespace

void Selector::emitTransfer(Mnemonic mnemonic, const Place& target, Transfer transfer) {
    emit(mnemonic, Size::None, {}, target).transfer = static_cast<uint32_t>(routine.transfers.size());
    routine.transfers.push_back(std::move(transfer));

    // These take a move or two to make again, which is less than saving their registers across a call.
    zeroExtensions.clear();
    sharedTemporaries.clear();
}

// Puts each value in its port, and gives the lanes that this sets.
Lanes Selector::send(const std::vector<Port>& ports, std::span<const ValueId> values) {
    // First all that may need a scratch register, while the real ones are still free. The flags are gathered in one
    // byte: neg turns a bool of 1 into all ones, and a mask leaves the flag's bits.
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

    if (flags != kNoRegister) emit(Move, Size::Word, in(flags), kCcr);
    return sent;
}

// Takes each value out of its port. The most perishable go first: flags, then real registers, then memory. Only then
// comes the work that changes flags or needs more registers.
void Selector::receive(const std::vector<Arrival>& arrivals) {
    std::vector<Register> held(arrivals.size());
    for (size_t at = 0; at < arrivals.size(); ++at) {
        const Place& place = arrivals[at].port.place;
        held[at] = routine.newRegister();
        if (place.kind == Kind::Ccr) emit(Scc, Size::Byte, held[at]).condition = conditionOf(place);
    }

    const auto fetch = [&](size_t at) {
        emit(Move, movedSize(arrivals[at].port), arrivals[at].port.place, in(held[at]));
    };
    for (size_t at = 0; at < arrivals.size(); ++at)
        if (arrivals[at].port.place.isRegister()) fetch(at);
    for (size_t at = 0; at < arrivals.size(); ++at)
        if (arrivals[at].port.place.isMemory()) fetch(at);

    for (size_t at = 0; at < arrivals.size(); ++at) {
        // scc gives all ones, and a bool is 1.
        if (arrivals[at].port.place.kind == Kind::Ccr) emit(Neg, Size::Byte, held[at]);
        define(arrivals[at].value, held[at], arrivals[at].port.size);
    }
}

// `code` is the entry block's.
void Selector::receiveParameters(const std::vector<ValueId>& code) {
    span = module[function.symbol].span;

    // Where the convention is open, the ports are virtual registers, and their allocation decides it.
    const Convention& own = linkage.convention(self);
    if (own.isFixed) {
        for (const Port& port : own.parameters) routine.receives |= lanesOfPort(port);
    } else {
        for (const ir::Slot& slot : function.signature.parameters)
            routine.parameters.push_back({in(routine.newRegister()), sizeOf(slot.type)});
        for (const ir::Slot& slot : function.signature.results)
            routine.results.push_back({in(routine.newRegister()), sizeOf(slot.type)});
    }

    const std::vector<Port>& ports = own.isFixed ? own.parameters : routine.parameters;
    std::vector<Arrival> arrivals;
    for (const ValueId id : code)
        if (function[id].op == Op::Param) arrivals.push_back({ports[static_cast<size_t>(function[id].immediate)], id});
    receive(arrivals);
}

void Selector::selectReturn(const ir::Instruction& instruction) {
    const Convention& own = linkage.convention(self);
    if (own.isFixed) return emitTransfer(Rts, {}, {.reads = send(own.results, instruction.operands)});

    for (size_t at = 0; at < routine.results.size(); ++at)
        emit(Move, routine.results[at].size, operand(instruction.operands[at]), routine.results[at].place);
    emitTransfer(Rts, {}, {});
}

// The code that it jumps to returns to this function's caller, so what that code clobbers counts as this function's.
void Selector::selectGoto(ValueId address) {
    const Place target = isImmediate(address) ? linkage.address(function[address].symbol, function[address].immediate)
                                              : at(inRegister(address));
    emitTransfer(Jmp, target, {.clobbers = kAllRegisters});
}

// `code` starts with a Call, a CallIndirect or an Asm, and goes on with its Result and Flag instructions.
void Selector::selectCall(std::span<const ValueId> code) {
    const ir::Instruction& call = function[code[0]];
    std::span<const ValueId> arguments = call.operands;

    // Find the callee. Assembly, whether inline or the body of an inline asmsub, has no target. Inline assembly keeps
    // this default convention: it has no ports, clobbers every register, and may do anything to the stack.
    Convention convention{.usesStack = true};
    Transfer transfer{.reenters = linkage.graph.mayReenter(self, call)};
    Place target;
    if (call.op == Op::Asm) {
        transfer.assembly = {static_cast<ir::AssemblyId>(call.immediate)};
    } else if (call.op == Op::CallIndirect) {
        convention = Linkage::indirectConvention(module.signatureOf(call));
        target = at(inRegister(arguments[0]));
        arguments = arguments.subspan(1);
    } else {
        const ir::Function& callee = module.callee(call);
        convention = linkage.convention(module[call.symbol].function);
        // Another task may run this same function meanwhile.
        transfer.reenters |= callee.is(ir::SwitchesTasks);
        transfer.pasted = callee.kind == ir::FunctionKind::InlineAssembly;
        if (transfer.pasted)
            transfer.assembly = callee.assembly;
        else if (callee.kind == ir::FunctionKind::External)
            target = linkage.address(ir::SymbolId::None, module[call.symbol].value);
        else
            target = linkage.address(call.symbol, 0);
    }

    // A call that reenters runs this function, whose own clobbers are not known until it is compiled.
    transfer.reads = send(convention.parameters, arguments);
    transfer.clobbers = transfer.reenters ? kAllRegisters : convention.clobbers;

    // Values that live across a callee which uses the stack are kept in the static frame. But a call that reenters
    // would overwrite the frame, so around such a call they are pushed all the same, on the assumption that the callee
    // leaves the stack as it found it. That includes an inline asmsub. Across an Asm instruction no value lives.
    transfer.maySave = !convention.usesStack || (transfer.reenters && call.op != Op::Asm);

    // A tail call leaves one return address fewer on the stack. Assembly might count on it, and a failed assertion
    // reports the calls that led to it.
    transfer.mayJump = !convention.usesStack && !routine.pinned && !module.settings.asserts;

    // The callee writes all of its results, whether they are used or not.
    for (const Port& port : convention.results) transfer.gives |= lanesOfPort(port);
    std::vector<Arrival> arrivals;
    for (const ValueId id : code.subspan(1)) {
        const ir::Instruction& result = function[id];
        if (result.op != Op::Result && result.op != Op::Flag) break;

        // A Flag may read any flag after the call, also one that the signature does not list.
        const Port port = result.op == Op::Flag ? portAt({ir::Type::I8, static_cast<ir::Location>(result.immediate)})
                                                : convention.results[static_cast<size_t>(result.immediate)];
        arrivals.push_back({port, id});
        transfer.gives |= lanesOfPort(port);
    }

    emitTransfer(Jsr, target, std::move(transfer));
    receive(arrivals);
}

// Every helper takes d0 and d1, and gives d0. A 32-bit division gives its remainder in d1. A helper cannot fail an
// assertion or reenter, so only a pinned caller keeps it from becoming a tail call.
void Selector::callHelper(Helper helper, const Place& left, const Place& right, Register result, Register remainder) {
    constexpr Register kD0 = 0;
    constexpr Register kD1 = 1;
    const bool dividesByWord = helper == Helper::DivideUnsigned16 || helper == Helper::DivideSigned16;
    const Size rightSize = dividesByWord ? Size::Word : Size::Long;
    const bool hasRemainder = remainder != kNoRegister;

    emit(Move, Size::Long, left, in(kD0));
    emit(Move, rightSize, right, in(kD1));
    emitTransfer(Jsr, absolute(linkage.symbolOf(helper)),
                 {.reads = lanesOf(kD0) | lanesOf(kD1, rightSize),
                  .gives = lanesOf(kD0) | (hasRemainder ? lanesOf(kD1) : 0),
                  .clobbers = Linkage::clobbersOf(helper),
                  .mayJump = !routine.pinned});

    emit(Move, Size::Long, in(kD0), in(result));
    if (hasRemainder) emit(Move, Size::Long, in(kD1), in(remainder));
}

}  // namespace poly8::m68k
