#include "backends/mos6502/select/cursor.hpp"

#include "backends/assembler/cpu/mos6502.hpp"

namespace poly8::mos6502 {
namespace {

bool modifies(Mnemonic mnemonic) {
    return mnemonic == Mnemonic::Inc || mnemonic == Mnemonic::Dec || mnemonic == Mnemonic::Asl ||
           mnemonic == Mnemonic::Lsr || mnemonic == Mnemonic::Rol || mnemonic == Mnemonic::Ror;
}

Line lineFor(const Routine& routine, Mnemonic mnemonic, Value operand, Register index) {
    const ValueInfo& info = routine.values[operand];
    Line line{.mnemonic = mnemonic, .mode = Mode::Immediate};
    if (info.kind == Kind::Literal) {
        line.address.offset = static_cast<int32_t>(operand);
    } else if (info.kind == Kind::Variable) {
        line.mode = Mode::Absolute;
        nameHome(routine, operand, line);
    } else if (info.kind != Kind::Memory) {
        line.address = info.address;
        line.part = info.kind == Kind::LowOf ? assembler::Part::Low : assembler::Part::High;
    } else if (const Access& access = routine.access(operand); access.isIndirect()) {
        line.mode = routine.pointerIndex(access) == X ? Mode::IndirectX : Mode::IndirectY;
        if (routine.cmos && access.index == 0) line.mode = Mode::ZeroPageIndirect;
        line.isVolatile = !access.extent.plain();
        nameHome(routine, access.low, line);
    } else {
        line.mode = access.isStatic() ? Mode::Absolute : index == X ? Mode::AbsoluteX : Mode::AbsoluteY;
        line.address = access.address;
        line.isVolatile = !access.extent.plain();
        if (!access.isStatic() && access.extent.object == ir::SymbolId::None) line.flags = assembler::kKeepMode;
    }
    return line;
}

}  // namespace

void nameHome(const Routine& routine, Value variable, Line& line) {
    const ValueInfo& info = routine.values[variable];
    info.homed ? void(line.address = info.address) : void(line.home = variable);
}

void Cursor::write(Line line) {
    if (output == nullptr) return;
    line.span = span;
    output->push_back(line);
}

void Cursor::accumulator(Mnemonic mnemonic) {
    cycles += 2;
    bytes += 1;
    if (output != nullptr) write({.mnemonic = mnemonic, .mode = Mode::Accumulator});
}

void Cursor::skip(Mnemonic branch, uint8_t lines) {
    cycles += 3;
    bytes += 2;
    if (output != nullptr) write({.mnemonic = branch, .mode = Mode::Relative, .skips = lines});
}

// Homes are costed as zero page, where the busy ones end up.
void Cursor::operate(Mnemonic mnemonic, Value operand, Register index) {
    const Kind kind = routine.kind(operand);
    bytes += 2;
    if (kind == Kind::Variable) {
        cycles += modifies(mnemonic) ? 5 : 3;
    } else if (kind != Kind::Memory) {
        cycles += 2;
    } else if (const Access& access = routine.access(operand); access.isIndirect()) {
        cycles += mnemonic == Mnemonic::Sta ? 6 : 5;
    } else {
        bytes += 1;
        cycles += modifies(mnemonic) ? 6 : 4;
        if (!access.isStatic() && (modifies(mnemonic) || mnemonic == Mnemonic::Sta)) ++cycles;
    }
    if (output != nullptr) write(lineFor(routine, mnemonic, operand, index));
}

void Cursor::storeHome(Register which, Value value) {
    cycles += 3;
    bytes += 2;
    if (output != nullptr) write(lineFor(routine, kStores[which], value, X));
}

void Cursor::save(Register which) {
    if (!state.isDirty(which)) return;
    const Value value = state.held[which];
    storeHome(which, value);
    for (const Register other : kRegisters)
        if (state.held[other] == value) state.dirty &= ~bitOf(other);
}

void Cursor::evict(Register which) {
    const Value value = state.held[which];
    const bool wasDirty = state.isDirty(which);
    state.drop(which);
    if (wasDirty && !state.holds(value)) storeHome(which, value);
}

void Cursor::toMemory(Value value) {
    for (const Register which : kRegisters)
        if (state.held[which] == value) save(which);
}

void Cursor::prepare(Value operand, Register index) {
    if (!routine.isMemory(operand)) return toMemory(operand);
    const Access& access = routine.access(operand);
    if (access.isIndirect()) {
        toMemory(access.low);
        toMemory(access.high);
        if (!routine.cmos || access.index != 0) load(routine.pointerIndex(access), access.index);
    } else if (!access.isStatic()) {
        load(index, access.index);
    }
}

void Cursor::transfer(Register from, Register to) {
    evict(to);
    implied(from == A ? (to == X ? Mnemonic::Tax : Mnemonic::Tay) : (from == X ? Mnemonic::Txa : Mnemonic::Tya));
    state.flagged = state.held[to] = state.held[from];
    if (state.isDirty(from)) state.dirty |= bitOf(to);
}

void Cursor::load(Register which, Value value, Register index) {
    const Value old = state.held[which];
    if (old == value) return;
    if (which == A) {
        if (state.held[X] == value) return transfer(X, A);
        if (state.held[Y] == value) return transfer(Y, A);
    } else {
        const Register other = which == X ? Y : X;
        if (state.held[other] == value && state.isDirty(other) && state.held[A] == kNone) transfer(other, A);
        if (state.held[A] == value) return transfer(A, which);
    }
    if (which != A && isLiteral(old) && isLiteral(value) &&
        (((old + 1) & 255) == value || ((value + 1) & 255) == old)) {
        implied(((old + 1) & 255) == value ? kIncrements[which] : kDecrements[which]);
    } else {
        prepare(value, index);
        evict(which);
        operate(kLoads[which], value, index);
    }
    state.flagged = state.held[which] = value;
}

void Cursor::test(Register which) {
    if (state.flagged == state.held[which]) return;
    operate(kCompares[which], 0);
    state.flagged = state.held[which];
    state.carry = Carry::Set;
}

void Cursor::setCarry(Carry wanted) {
    if (state.carry != wanted) implied(wanted == Carry::Set ? Mnemonic::Sec : Mnemonic::Clc);
    state.carry = wanted;
}

bool Cursor::names(Value operand, Value value) const {
    if (!routine.isMemory(operand)) return operand == value;
    const Access& access = routine.access(operand);
    return access.index == value || access.low == value || access.high == value;
}

void Cursor::retire(Value operand, Value still, Value also) {
    if (state.dirty == 0) return;
    for (const Register which : kRegisters) {
        const Value value = state.held[which];
        if (state.isDirty(which) && isFleeting(value) && names(operand, value) && !names(still, value) &&
            !(routine.isMemory(also) && names(also, value)))
            state.dirty &= ~bitOf(which);
    }
}

void Cursor::settle() {
    for (const Register which : kRegisters)
        if (isFleeting(state.held[which])) state.drop(which);
    if (isFleeting(state.flagged)) state.flagged = kNone;
}

void Cursor::define(Register which, Value result, Register index) {
    state.flagged = kNone;
    if (routine.isMemory(result)) {
        state.held[which] = result;
        prepare(result, index);
        operate(kStores[which], result, index);
    }
    settle();
    if (!routine.isVariable(result)) return;
    state.flagged = state.held[which] = result;
    state.dirty |= bitOf(which);
}

void Cursor::loadAll(const Registers& wanted) {
    const auto isPending = [&](Register which) { return wanted[which] != kNone && state.held[which] != wanted[which]; };
    const auto isSource = [&](Register which) {
        for (const Register other : kRegisters)
            if (other != which && isPending(other) && wanted[other] == state.held[which]) return true;
        return false;
    };
    constexpr std::array kOrder{X, Y, A};
    for (int round = 0; round < 3; ++round)
        for (const Register which : kOrder)
            if (isPending(which) && (round == 2 || !isSource(which))) load(which, wanted[which]);
}

void Cursor::reach(const State& target) {
    for (const Register which : kRegisters) {
        if (!state.isDirty(which)) continue;
        bool staysDirty = false;
        for (const Register other : kRegisters)
            staysDirty |= target.isDirty(other) && target.held[other] == state.held[which];
        if (!staysDirty) save(which);
    }
    loadAll(target.held);
    if (target.flagged != kNone)
        for (const Register which : kRegisters)
            if (target.held[which] == target.flagged) test(which);
    if (target.carry != Carry::Unknown) setCarry(target.carry);
}

}  // namespace poly8::mos6502
