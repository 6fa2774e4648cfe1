// Moving bytes between registers and homes, and what each instruction costs.
//
// The costs are those of the NMOS 6502, with two assumptions, since addresses are not known yet: a Variable's home is
// in zero page, where the busy ones do end up, and any other memory is not. Page crossings are not counted, nor is the
// cycle that the 65C02 saves in `sta (zp)` and in an indexed shift. A wrong cost can only lead to slower code.
//
// A Variable is a virtual register of one byte, and its *home* is the byte of memory that holds it while no register
// does. A register is *dirty* if it holds a Variable that is not at its home. A value is *dying* if nothing uses it
// after the current operation. The Values 0 to 255 are those literals, so `access.index == 0` asks for a constant. A
// Memory value stands for one load or store with its addressing mode. kNone, which an empty register holds, has an
// entry in every table by Value, and is never dying.
#include "backends/mos6502/select/emitter.hpp"

#include "backends/assembler/cpu/mos6502.hpp"

namespace poly8::mos6502 {
namespace {

// The cycles of an instruction that reads its operand, by addressing mode.
constexpr int kImmediateCycles = 2;
constexpr int kZeroPageCycles = 3;
constexpr int kAbsoluteCycles = 4;
constexpr int kIndirectCycles = 5;
// One that changes memory takes two more. An indexed one that writes always spends a cycle on the page's carry.
constexpr int kReadModifyWriteCycles = 2;
constexpr int kIndexedWriteCycles = 1;

constexpr int kTakenBranchCycles = 3;

bool isReadModifyWrite(Mnemonic mnemonic) {
    return mnemonic == Mnemonic::Inc || mnemonic == Mnemonic::Dec || mnemonic == Mnemonic::Asl ||
           mnemonic == Mnemonic::Lsr || mnemonic == Mnemonic::Rol || mnemonic == Mnemonic::Ror;
}

void setOperandToMemory(const Routine& routine, const Access& access, Register index, Line& line) {
    // An access that is not plain may reach a device or an interrupt handler's data, so the peephole pass must keep it.
    line.isVolatile = !access.alias.isPlain();
    if (access.isIndirect()) {
        // (zp,x) is used only with X at 0, where it means just "through the pointer". It serves for a store to a device
        // that must not see the read which `sta (zp),y` makes first.
        line.mode = routine.pointerIndex(access) == X ? Mode::IndirectX : Mode::IndirectY;
        if (routine.is65C02 && access.index == 0) line.mode = Mode::ZeroPageIndirect;
        setOperandToHome(routine, access.low, line);
        return;
    }

    line.mode = Mode::Absolute;
    line.address = access.address;
    if (access.isAbsolute()) return;

    // `zp,x` wraps round within zero page. That is harmless only where the access is known to stay inside a variable,
    // its `object`. Otherwise the assembler is told not to shorten the instruction, even if the base lies in zero page.
    line.mode = index == X ? Mode::AbsoluteX : Mode::AbsoluteY;
    if (access.alias.object == ir::SymbolId::None) line.flags = assembler::kKeepMode;
}

Line lineFor(const Routine& routine, Mnemonic mnemonic, Value operand, Register index) {
    const ValueInfo& info = routine.values[operand];
    Line line{.mnemonic = mnemonic, .mode = Mode::Immediate};
    if (info.kind == Kind::Literal) {
        line.address.offset = static_cast<int32_t>(operand);
    } else if (info.kind == Kind::Variable) {
        line.mode = Mode::Absolute;
        setOperandToHome(routine, operand, line);
    } else if (info.kind == Kind::Memory) {
        setOperandToMemory(routine, routine.access(operand), index, line);
    } else {
        line.address = info.address;
        line.part = info.kind == Kind::LowOf ? assembler::Part::Low : assembler::Part::High;
    }
    return line;
}

}  // namespace

void setOperandToHome(const Routine& routine, Value variable, Line& line) {
    const ValueInfo& info = routine.values[variable];
    if (info.hasHome)
        line.address = info.address;
    else
        line.variable = variable;
}

void Emitter::write(Line line) {
    if (output == nullptr) return;
    line.span = span;
    output->push_back(line);
}

void Emitter::onAccumulator(Mnemonic mnemonic) {
    cycles += 2;
    bytes += 1;
    if (output != nullptr) write({.mnemonic = mnemonic, .mode = Mode::Accumulator});
}

void Emitter::skipNextIf(Mnemonic branch) {
    cycles += kTakenBranchCycles;
    bytes += 2;
    if (output != nullptr) write({.mnemonic = branch, .mode = Mode::Relative, .skips = 1});
}

void Emitter::operate(Mnemonic mnemonic, Value operand, Register index) {
    const Kind kind = routine.kind(operand);
    bytes += 2;

    // Two bytes are an opcode and a zero page address or an immediate. An absolute address adds one below. `sta (zp,x)`
    // takes the same 6 cycles as `sta (zp),y`, and no load uses that mode.
    if (kind == Kind::Variable) {
        cycles += kZeroPageCycles + (isReadModifyWrite(mnemonic) ? kReadModifyWriteCycles : 0);
    } else if (kind != Kind::Memory) {
        cycles += kImmediateCycles;
    } else if (const Access& access = routine.access(operand); access.isIndirect()) {
        cycles += kIndirectCycles + (mnemonic == Mnemonic::Sta ? kIndexedWriteCycles : 0);
    } else {
        const bool modifies = isReadModifyWrite(mnemonic);
        bytes += 1;
        cycles += kAbsoluteCycles + (modifies ? kReadModifyWriteCycles : 0);
        if (!access.isAbsolute() && (modifies || mnemonic == Mnemonic::Sta)) cycles += kIndexedWriteCycles;
    }

    if (output != nullptr) write(lineFor(routine, mnemonic, operand, index));
}

void Emitter::storeAtHome(Register which, Value value) {
    cycles += kZeroPageCycles;
    bytes += 2;
    if (output != nullptr) write(lineFor(routine, kStores[which], value, X));
}

// The register keeps its value, and every register with that value becomes clean.
void Emitter::writeBack(Register which) {
    if (!state.isDirty(which)) return;
    const Value value = state.held[which];
    storeAtHome(which, value);
    for (const Register other : kRegisters)
        if (state.held[other] == value) state.dirty &= ~bitOf(other);
}

void Emitter::evict(Register which) {
    const Value value = state.held[which];
    const bool wasDirty = state.isDirty(which);
    state.drop(which);

    // Another register with the same value is dirty too, and so takes over the duty to store it.
    if (wasDirty && !state.holds(value)) storeAtHome(which, value);
}

void Emitter::ensureAtHome(Value value) {
    for (const Register which : kRegisters)
        if (state.held[which] == value) writeBack(which);
}

// No instruction takes a register as its operand, so a Variable must be at its home. A Memory value needs its pointer
// at home and its index loaded.
void Emitter::makeAddressable(Value operand, Register index) {
    if (!routine.isMemory(operand)) return ensureAtHome(operand);

    const Access& access = routine.access(operand);
    if (access.isIndirect()) {
        ensureAtHome(access.low);
        ensureAtHome(access.high);
        const bool hasPlainIndirect = routine.is65C02 && access.index == 0;  // lda (pointer)
        if (!hasPlainIndirect) load(routine.pointerIndex(access), access.index);
    } else if (!access.isAbsolute()) {
        load(index, access.index);
    }
}

// One of the two must be A.
void Emitter::transfer(Register from, Register to) {
    evict(to);
    implied(from == A ? kTransfersFromA[to] : kTransfersToA[from]);
    state.held[to] = state.held[from];
    state.inFlags = state.held[to];
    if (state.isDirty(from)) state.dirty |= bitOf(to);
}

// Gets the value from another register, if that can be done.
inline bool Emitter::tryTransfer(Register to, Value value) {
    if (to == A) {
        if (state.held[X] != value && state.held[Y] != value) return false;
        transfer(state.held[X] == value ? X : Y, A);
        return true;
    }

    // There is no txy. If A is free, txa / tay beats stx / ldy. A clean value is just loaded from its home.
    const Register other = to == X ? Y : X;
    if (state.held[other] == value && state.isDirty(other) && state.held[A] == kNone) transfer(other, A);
    if (state.held[A] != value) return false;
    transfer(A, to);
    return true;
}

void Emitter::load(Register which, Value value, Register index) {
    const Value old = state.held[which];
    if (old == value || tryTransfer(which, value)) return;

    // ldy #0 ... ldy #1  ->  ldy #0 ... iny, which is a byte shorter
    const bool canStep = which != A && isLiteral(old) && isLiteral(value);
    if (canStep && ((old + 1) & 255) == value) {
        implied(kIncrements[which]);
    } else if (canStep && ((value + 1) & 255) == old) {
        implied(kDecrements[which]);
    } else {
        makeAddressable(value, index);
        evict(which);
        operate(kLoads[which], value, index);
    }

    state.held[which] = value;
    state.inFlags = value;
}

// cmp #0, which also sets the carry.
void Emitter::setFlagsBy(Register which) {
    if (state.inFlags == state.held[which]) return;
    operate(kCompares[which], 0);
    state.inFlags = state.held[which];
    state.carry = CarryFlag::Set;
}

void Emitter::setCarry(CarryFlag wanted) {
    if (state.carry != wanted) implied(wanted == CarryFlag::Set ? Mnemonic::Sec : Mnemonic::Clc);
    state.carry = wanted;
}

// Whether the operand is the value, or has it in its address.
bool Emitter::mentions(Value operand, Value value) const {
    if (!routine.isMemory(operand)) return operand == value;
    const Access& access = routine.access(operand);
    return access.index == value || access.low == value || access.high == value;
}

// Calling the register clean is what keeps evict() from storing it.
void Emitter::finishReading(Value operand, Value unreadOperand, Value result) {
    if (state.dirty == 0) return;
    for (const Register which : kRegisters) {
        const Value value = state.held[which];
        if (!state.isDirty(which) || !isDying(value) || !mentions(operand, value)) continue;

        const bool isStillNeeded =
            mentions(unreadOperand, value) || (routine.isMemory(result) && mentions(result, value));
        if (!isStillNeeded) state.dirty &= ~bitOf(which);
    }
}

void Emitter::forgetDying() {
    for (const Register which : kRegisters)
        if (isDying(state.held[which])) state.drop(which);
    if (isDying(state.inFlags)) state.inFlags = kNone;
}

void Emitter::defineResult(Register which, Value result, Register index) {
    state.inFlags = kNone;
    if (routine.isMemory(result)) {
        // The caller has evicted the register, so it is clean and looks free, and loading the index might route a txa /
        // tay through it. Marking it as holding the result prevents that. A Memory value is always dying, so the mark
        // goes again below. The index is never `which` itself: only A is stored with one.
        state.held[which] = result;
        makeAddressable(result, index);
        operate(kStores[which], result, index);
    }

    // This comes first, since in `v = v + 1` it is the result's own old value that dies.
    forgetDying();
    if (!routine.isVariable(result)) return;
    state.setDirty(which, result);
    state.inFlags = result;
}

// A parallel move. A register waits while another still wants the value that it holds. Two rounds resolve every chain
// of three registers. What is left then is a cycle, which the last round breaks, since load() stores what it evicts.
void Emitter::loadAll(const Registers& wanted) {
    const auto isPending = [&](Register which) { return wanted[which] != kNone && state.held[which] != wanted[which]; };
    const auto isSource = [&](Register which) {
        for (const Register other : kRegisters)
            if (other != which && isPending(other) && wanted[other] == state.held[which]) return true;
        return false;
    };

    // A comes last, because the moves between X and Y go through it.
    constexpr std::array kOrder{X, Y, A};
    constexpr int kLastRound = 2;
    for (int round = 0; round <= kLastRound; ++round)
        for (const Register which : kOrder)
            if (isPending(which) && (round == kLastRound || !isSource(which))) load(which, wanted[which]);
}

// The steps go in this order because a load changes N and Z, and a cmp the carry. The target's `inFlags` is always in
// one of its registers, since select.cpp makes no other entry state.
void Emitter::convertTo(const CpuState& target) {
    // The target takes every Variable to be at its home, but for those that it has dirty.
    for (const Register which : kRegisters) {
        if (!state.isDirty(which)) continue;
        bool staysDirty = false;
        for (const Register other : kRegisters)
            staysDirty |= target.isDirty(other) && target.held[other] == state.held[which];
        if (!staysDirty) writeBack(which);
    }

    loadAll(target.held);
    if (target.inFlags != kNone)
        for (const Register which : kRegisters)
            if (target.held[which] == target.inFlags) setFlagsBy(which);
    if (target.carry != CarryFlag::Unknown) setCarry(target.carry);
}

}  // namespace poly8::mos6502
