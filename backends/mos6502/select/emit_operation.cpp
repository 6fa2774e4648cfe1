// The instructions for one operation, done in one of its alternative ways, from whatever state the emitter is in.
//
// Each function follows the same steps: get the operands where the instruction needs them, free the register that it
// overwrites, make the instruction, and record what the registers and flags then hold. A terminator only sets the flags
// here. Its branches are written by layout, which knows what block comes next.
//
// A Variable is a virtual register of one byte, and its *home* is the byte of memory that holds it while no register
// does. A register is *dirty* if it holds a Variable that is not at its home. A value is *dying* if nothing uses it
// after the current operation. The Values 0 to 255 are those literals, so `op.b == 0` asks for a constant. A Memory
// value stands for one load or store with its addressing mode.
//
// The caller is the search of search.cpp, which tries each alternative (`way`) in each state and keeps the cheapest. A
// function gives false where its alternative is of no use in this state, and the search then discards it.
//
// What the steps ask of the Emitter:
//
// - makeAddressable() lets an instruction name the value: a dirty Variable is stored, and an index is loaded.
// - evict() frees a register, and first stores its value if that is dirty. drop() frees it without a store.
// - finishReading() says that an operand has been read. If it is dying, a later evict() then does not store it. So it
//   matters only where an eviction can follow within the operation.
// - forgetDying() drops the dying values from the registers and flags. In `v = v + 1` the old v counts as dying.
// - defineResult() does that too, and then records the result in a register and in N and Z, or stores a Memory result.
#include <cstdlib>

#include "backends/mos6502/select/alternatives.hpp"
#include "support/internal_error.hpp"

namespace poly8::mos6502 {
namespace {

// Leaves `first` in the alternative's register, and `second` addressable.
void loadOperands(Emitter& emitter, const Op& op, const Alternative& way, Value first, Value second) {
    // It is best to see to `second` before the load, which may overwrite the register that has it or its index. That is
    // pointless if loading `first` takes the same index register, and harmful if `first` is in that register now.
    const Routine& routine = emitter.routine;
    const bool sharesIndex = isIndexed(routine, first) && way.firstIndex == way.secondIndex;
    const bool displacesFirst = isIndexed(routine, second) && emitter.state.held[way.secondIndex] == first;
    if (!sharesIndex && !displacesFirst) emitter.makeAddressable(second, way.secondIndex);

    emitter.load(way.where, first, way.firstIndex);

    // Loading the index of `second` may evict what `first` was addressed by, and the caller will evict `first` itself.
    // Neither needs a store if it is dying, unless `second` or the address of a Memory result uses it too.
    emitter.finishReading(first, second, op.result);

    // This makes no code if it was done above, and the load has not undone it. Once `second` is addressable, what the
    // two operands share needs no store for its sake either, such as the i of `i + t[i]`.
    emitter.makeAddressable(second, way.secondIndex);
    emitter.finishReading(first, kNone, op.result);
}

// clc or sec, for a literal carry. A Carry value is in the flag already.
void provideCarryIn(Emitter& emitter, const Op& op) {
    if (isLiteral(op.carryIn)) emitter.setCarry(op.carryIn == 0 ? CarryFlag::Clear : CarryFlag::Set);
}

// A carry that a later operation takes is Live. Otherwise `carryAfter` is Clear or Set if the operands' bounds decide
// the flag, which may save a clc or a sec, and else Unknown.
void noteCarryOut(Emitter& emitter, const Op& op) {
    emitter.state.carry = op.carryOut != kNone ? CarryFlag::Live : op.carryAfter;
}

// ---- Copies

// lda source / sta result, or stz result. With the form StoreAtOnce the result is a Variable, which goes straight to
// its home, so that the register can stay the source's.
bool emitStore(Emitter& emitter, const Op& op, const Alternative& way) {
    if (way.form == Form::StoreZero) {
        if (emitter.routine.isMemory(op.result)) emitter.makeAddressable(op.result, X);
        emitter.operate(Mnemonic::Stz, op.result);
    } else {
        // A dying source has no more use for its register. The Plain form then hands that to the result with no
        // instruction, which is never worse.
        const bool toHome = way.form == Form::StoreAtOnce;
        if (toHome && emitter.isDying(op.a)) return false;
        loadOperands(emitter, op, way, op.a, toHome ? kNone : op.result);
        emitter.operate(kStores[way.where], op.result, way.secondIndex);
    }
    emitter.forgetDying();
    return true;
}

// lda source, and the register then counts as the result. If the source is there already, this is only a renaming, but
// a source that lives on is stored first.
bool emitCopy(Emitter& emitter, const Op& op, const Alternative& way) {
    if (way.form != Form::Plain || emitter.routine.isMemory(op.result)) return emitStore(emitter, op, way);

    emitter.load(way.where, op.a, way.firstIndex);
    emitter.finishReading(op.a);
    emitter.evict(way.where);
    const Value wasInFlags = emitter.state.inFlags;
    emitter.defineResult(way.where, op.result);

    // defineResult() has taken N and Z to describe the result. That is so only if they described the source, as they do
    // after a load. Otherwise they still describe what they did before, unless that value is gone.
    if (wasInFlags != op.a) {
        const bool isGone = wasInFlags == op.result || emitter.isDying(wasInFlags);
        emitter.state.inFlags = isGone ? kNone : wasInFlags;
    }
    return true;
}

// ---- Arithmetic in A

// clc / adc #k and sec / adc #k-1 give the same sum and carry, so whichever carry is there already can be used. And adc
// #k is the same as sbc #~k, which reads better for a negative k: sec / sbc #1. Where the carry is not known, a total
// above 128 counts as such a negative k.
void emitAddLiteral(Emitter& emitter, const Op& op) {
    Value addend = op.b;
    if (isLiteral(op.carryIn)) {
        const Value total = op.b + op.carryIn;
        const CarryFlag known = emitter.state.carry;
        const bool prefersSet = known == CarryFlag::Set || (known != CarryFlag::Clear && total > 128);

        // A total of 256 can only be added with the carry set, and one of 0 only with it clear.
        const bool usesSet = total == 256 || (total != 0 && prefersSet);
        emitter.setCarry(usesSet ? CarryFlag::Set : CarryFlag::Clear);
        addend = usesSet ? total - 1 : total;
    }

    if (addend >= 128)
        emitter.operate(Mnemonic::Sbc, addend ^ 255);
    else
        emitter.operate(Mnemonic::Adc, addend);
}

// With a carry of 0 it is a shift, which needs no clc.
Mnemonic prepareRotation(Emitter& emitter, const Op& op) {
    const bool isLeft = op.code == Code::RotateLeft;
    if (op.carryIn == 0) return isLeft ? Mnemonic::Asl : Mnemonic::Lsr;
    provideCarryIn(emitter, op);
    return isLeft ? Mnemonic::Rol : Mnemonic::Ror;
}

// The first operand is in A, and `second` is addressable.
void emitOnAccumulator(Emitter& emitter, const Op& op, const Alternative& way, Value second) {
    const auto withSecond = [&](Mnemonic mnemonic) { emitter.operate(mnemonic, second, way.secondIndex); };
    switch (op.code) {
        case Code::And: return withSecond(Mnemonic::And);
        case Code::Or: return withSecond(Mnemonic::Ora);
        case Code::Xor: return withSecond(Mnemonic::Eor);

        case Code::Add:
            // No swapped alternative is listed for a literal b, so op.b is `second` here.
            if (isLiteral(op.b)) return emitAddLiteral(emitter, op);
            provideCarryIn(emitter, op);
            return withSecond(Mnemonic::Adc);

        // sbc b is adc ~b, so with b in A, eor #$ff / adc a gives the same difference and carry.
        case Code::Subtract:
            if (way.form == Form::AddComplement) emitter.operate(Mnemonic::Eor, 255);
            provideCarryIn(emitter, op);
            return withSecond(way.form == Form::AddComplement ? Mnemonic::Adc : Mnemonic::Sbc);

        // sbc b / bvc + / eor #$80: after an overflow the difference has the wrong sign.
        case Code::SignedSubtract:
            provideCarryIn(emitter, op);
            withSecond(Mnemonic::Sbc);
            emitter.skipNextIf(Mnemonic::Bvc);
            return emitter.operate(Mnemonic::Eor, 0x80);

        case Code::RotateLeft:
        case Code::RotateRight: return emitter.onAccumulator(prepareRotation(emitter, op));

        // and #$80 / beq + / lda #$ff, none of which touches the carry
        case Code::SignFill:
            emitter.operate(Mnemonic::And, 0x80);
            emitter.skipNextIf(Mnemonic::Beq);
            return emitter.operate(Mnemonic::Lda, 255);

        // cmp b / bcc + / sbc b. The sbc finds the carry set, and leaves it so.
        case Code::DivideStep:
            withSecond(Mnemonic::Cmp);
            emitter.skipNextIf(Mnemonic::Bcc);
            return withSecond(Mnemonic::Sbc);

        default: internalError("the selector has no instruction for an operation", op.span);
    }
}

bool emitArithmetic(Emitter& emitter, const Op& op, const Alternative& way) {
    const Value first = way.isSwapped ? op.b : op.a;
    const Value second = way.isSwapped ? op.a : op.b;

    // The extra eor pays only where it saves storing b.
    if (way.form == Form::AddComplement && emitter.state.held[A] != first) return false;
    loadOperands(emitter, op, way, first, second);

    // cmp b, which needs no sec and keeps its register
    if (isComparison(op) && way.form == Form::Plain) {
        emitter.operate(kCompares[way.where], second, way.secondIndex);
        emitter.state.inFlags = kNone;
        noteCarryOut(emitter, op);
        emitter.forgetDying();
        return true;
    }

    emitter.evict(A);
    emitOnAccumulator(emitter, op, way, second);
    if (clobbersCarry(op)) noteCarryOut(emitter, op);

    // A Memory result is the very place that `first` was loaded from, as in t[i] += 3, so its index is still in that
    // register. Other operations have no indexed result, or store it themselves.
    emitter.defineResult(A, op.result, way.firstIndex);

    // If the sbc was skipped, the flags are the cmp's.
    if (op.code == Code::DivideStep) emitter.state.inFlags = kNone;
    return true;
}

// ---- Increments and decrements

// As many inc or dec as the Add asks for, of the register or of memory. For x + carry it is bcc + / inc, and for
// x - borrow bcs + / dec.
void emitSteps(Emitter& emitter, const Op& op, const Alternative& way) {
    const int steps = stepCount(op);
    const bool isConditional = addsOnlyCarry(op);
    if (isConditional) emitter.skipNextIf(steps > 0 ? Mnemonic::Bcc : Mnemonic::Bcs);

    const int cyclesBefore = emitter.cycles;
    const Mnemonic mnemonic = (steps > 0 ? kIncrements : kDecrements)[way.where];
    for (int i = 0; i < std::abs(steps); ++i) {
        if (way.form == Form::InMemory)
            emitter.operate(mnemonic, op.a);
        else if (way.where == A)
            emitter.onAccumulator(mnemonic);
        else
            emitter.implied(mnemonic);
    }
    if (!isConditional) return;

    // The step is mostly skipped, and the branch was counted as taken. One cycle stands for the slow inc of memory in
    // the other cases.
    emitter.cycles = cyclesBefore + (way.form == Form::InMemory ? 1 : 0);
    emitter.state.carry = CarryFlag::Unknown;
}

// ldx a / inx. Unlike an addition, it leaves a known carry as it is.
bool emitStepRegister(Emitter& emitter, const Op& op, const Alternative& way) {
    emitter.load(way.where, op.a, way.firstIndex);
    emitter.finishReading(op.a);
    emitter.evict(way.where);
    emitSteps(emitter, op, way);
    emitter.defineResult(way.where, op.result);

    // A step that may be skipped leaves nothing known of N and Z.
    if (addsOnlyCarry(op)) emitter.state.inFlags = kNone;
    return true;
}

// inc a, or asl a, of memory. Only X can index these.
bool emitInMemory(Emitter& emitter, const Op& op, const Alternative& way) {
    emitter.makeAddressable(op.a, X);
    if (op.code == Code::Add) {
        emitSteps(emitter, op, way);
    } else {
        emitter.operate(prepareRotation(emitter, op), op.a);
        noteCarryOut(emitter, op);
    }

    // The operand and the result are one byte of memory, so the old value is dying, and any register that has it is
    // dropped here. The result is in no register, but the flags tell of it, as in dec count / bne.
    emitter.forgetDying();
    const bool setsFlags = emitter.routine.isVariable(op.result) && !addsOnlyCarry(op);
    emitter.state.inFlags = setsFlags ? op.result : kNone;
    return true;
}

// Up:    inc low / bne + / inc high / +
// Down:  lda low / bne + / dec high / + dec low
bool emitWordStep(Emitter& emitter, const Op& op, const Alternative& way) {
    struct Byte {
        Value value;
        Register where;  // A for its memory
    };
    const Byte low{op.a, way.lowByte};
    const Byte high{op.b, way.highByte};
    const bool goesUp = op.code == Code::IncrementWord;
    CpuState& state = emitter.state;

    // A byte is stepped in a register only if it is in one already. Loading it for this would gain nothing.
    // If both bytes are elements of arrays, fuse_in_place.cpp has seen to it that one index in X serves both.
    Registers wanted = kNoRegisters;
    for (const Byte& byte : {low, high}) {
        if (byte.where == A) {
            emitter.makeAddressable(byte.value, X);
            continue;
        }
        if (!state.holds(byte.value)) return false;
        wanted[byte.where] = byte.value;
    }
    emitter.loadAll(wanted);

    const MnemonicByRegister& mnemonics = goesUp ? kIncrements : kDecrements;
    const auto step = [&](const Byte& byte) {
        if (byte.where == A)
            emitter.operate(mnemonics[A], byte.value);
        else
            emitter.implied(mnemonics[byte.where]);
    };

    // Going down, the low byte is tested for 0 before its step. If A has it already, A is evicted to force a load,
    // which sets Z.
    if (goesUp) {
        step(low);
    } else if (state.inFlags != low.value) {
        if (state.held[A] == low.value) emitter.evict(A);
        emitter.load(A, low.value);
    }

    // The high byte's step runs once in 256 times, so only its bytes count.
    emitter.skipNextIf(Mnemonic::Bne);
    const int cyclesBefore = emitter.cycles;
    step(high);
    emitter.cycles = cyclesBefore;
    if (!goesUp) step(low);

    // Any register that had one of the bytes has its old value, unless it was stepped itself. Those are entered again
    // below. The old values are dying, so forgetDying() alone would drop them too, as in emitInMemory().
    for (const Register which : kRegisters)
        if (state.held[which] == low.value || state.held[which] == high.value) state.drop(which);
    emitter.forgetDying();
    for (const Byte& byte : {low, high})
        if (byte.where != A) state.setDirty(byte.where, byte.value);

    // Going down, the low byte's step comes last on both paths. Going up, the flags may be either byte's.
    state.inFlags = !goesUp && emitter.routine.isVariable(low.value) ? low.value : kNone;
    return true;
}

// ---- Calls and returns. The jsr, jmp or rts costs the same in every state, so it is not counted. A plp, php, sed or
// cld is counted like any instruction, which makes no difference to the choice.

// Memory comes first, while the registers still hold what must be stored. Each argument in memory is a Variable whose
// home is the place where the callee expects it, and so is a computed target's pointer. A Carry that is passed survives
// the loads.
void passArguments(Emitter& emitter, const Op& op, const Call& call) {
    for (const PassedInMemory& passed : call.memoryArguments) emitter.ensureAtHome(passed.value);
    emitter.ensureAtHome(call.low);
    emitter.ensureAtHome(call.high);
    emitter.loadAll(call.arguments);
    provideCarryIn(emitter, op);
}

// A jsr, a jmp or an rts, marked with what it hands over, so that the peephole pass keeps the code that sets that up.
void writeControlTransfer(Emitter& emitter, Mnemonic mnemonic, const Op& op) {
    const Call& call = emitter.routine.calls[op.call];
    Line line{.mnemonic = mnemonic,
              .mode = mnemonic == Mnemonic::Rts ? Mode::Implied : Mode::Absolute,
              .allowsTailCall = call.allowsTailCall,
              .clobbers = call.clobbers,
              .address = call.target};

    if (op.carryIn != kNone) line.passes = isa::kCarry;
    if (call.popsStatus) line.passes = isa::kFlags;
    for (const Register which : kRegisters)
        if (call.arguments[which] != kNone) line.passes |= bitOf(which);

    // There is no jsr (pointer). Layout makes it a jsr to a jmp (pointer).
    if (call.low != kNone) {
        line.mode = Mode::Indirect;
        setOperandToHome(emitter.routine, call.low, line);
    }
    emitter.write(line);
}

// sed or cld. It is volatile, because the code that it is meant for is the callee's, which the peephole pass cannot
// see.
void switchDecimalMode(Emitter& emitter, Mnemonic mnemonic) {
    emitter.cycles += 2;
    emitter.bytes += 1;
    emitter.write({.mnemonic = mnemonic, .isVolatile = true});
}

// [plp] [sed] jsr [cld] [php]. An Enter is the same without the jsr: it only says what the registers hold.
//
// The plp and the php pass flags other than the carry, as a status byte that a Push before the call and a Pop after it
// move through the stack. The sed and the cld are for assembly that the program runs in decimal mode.
bool emitCall(Emitter& emitter, const Op& op) {
    const Call& call = emitter.routine.calls[op.call];
    CpuState& state = emitter.state;
    passArguments(emitter, op, call);

    // The registers that the callee leaves alone keep their values, even dirty ones. The others are stored first,
    // unless this call is their last use. Stores change no flag, so they may follow the passing of the carry.
    for (const Register which : kRegisters) {
        if ((call.clobbers & bitOf(which)) == 0) continue;
        if (emitter.isDying(state.held[which]))
            state.drop(which);
        else
            emitter.evict(which);
    }

    if (call.popsStatus) emitter.implied(Mnemonic::Plp, kPullCycles);
    if (call.setsDecimalMode) switchDecimalMode(emitter, Mnemonic::Sed);

    // A call has either pieces of assembly (`isAssembly`) or a jsr, never both. The pieces are an %asm block, or the
    // body of an inline asmsub. Such a body is *pasted* at each call, so its labels must be local to the copy.
    for (const ir::AssemblyId piece : call.assembly)
        emitter.write({.role = call.isPasted ? Role::PastedAssembly : Role::Assembly,
                       .address = {.offset = static_cast<int32_t>(piece)}});
    if (op.code == Code::Call && !call.isAssembly) writeControlTransfer(emitter, Mnemonic::Jsr, op);
    if (call.clearsDecimalMode) switchDecimalMode(emitter, Mnemonic::Cld);
    if (call.pushesStatus) emitter.implied(Mnemonic::Php, kPushCycles);

    emitter.forgetDying();
    for (const Register which : kRegisters)
        if (call.results[which] != kNone) state.setDirty(which, call.results[which]);
    state.inFlags = kNone;
    noteCarryOut(emitter, op);
    return true;
}

// rts, or a jmp out of the routine. All paths end in the empty state, so the search keeps only the cheapest.
bool emitExit(Emitter& emitter, const Op& op) {
    const Call& call = emitter.routine.calls[op.call];
    passArguments(emitter, op, call);
    if (call.popsStatus) emitter.implied(Mnemonic::Plp, kPullCycles);
    writeControlTransfer(emitter, op.code == Code::Return ? Mnemonic::Rts : Mnemonic::Jmp, op);
    emitter.state = {};
    return true;
}

// ---- Branches

// For a test of the sign, or for zero. Sets N and Z by the operand: with nothing if they tell of it already, and else
// by a load, a cmp #0 or a bit. Only a sign test has the last alternative.
bool emitTest(Emitter& emitter, const Op& op, const Alternative& way) {
    if (emitter.state.inFlags != op.a) {
        if (way.form == Form::BitInstruction) {
            // This sets only N by the operand. Z depends on A too.
            emitter.makeAddressable(op.a, X);
            emitter.operate(Mnemonic::Bit, op.a);
            emitter.state.inFlags = kNone;
        } else {
            emitter.load(way.where, op.a, way.firstIndex);
            emitter.setFlagsBy(way.where);
        }
    }
    emitter.forgetDying();
    return true;
}

// lda a / cmp b. Which way round it was done tells each successor what the carry is.
bool emitCompare(Emitter& emitter, const Op& op, const Alternative& way) {
    const Value first = way.isSwapped ? op.b : op.a;
    const Value second = way.isSwapped ? op.a : op.b;
    loadOperands(emitter, op, way, first, second);
    emitter.operate(kCompares[way.where], second, way.secondIndex);

    emitter.state.inFlags = kNone;
    emitter.state.carry = way.isSwapped ? CarryFlag::OfSwappedCompare : CarryFlag::OfCompare;
    emitter.forgetDying();
    return true;
}

// Loads the index. The jump that layout adds overwrites A, N and Z, with an lda or an ora, unless it is a jmp
// (table,x). That form keeps A. It would keep N and Z too, but they are forgotten for all forms alike, so a case that
// tests the index again sets them anew.
bool emitTableIndex(Emitter& emitter, const Op& op, const Alternative& way) {
    emitter.load(way.where, op.a);
    emitter.finishReading(op.a);
    if (emitter.routine.tableForm != TableForm::Indexed) emitter.evict(A);
    emitter.state.inFlags = kNone;
    emitter.forgetDying();
    return true;
}

bool dispatch(Emitter& emitter, const Op& op, const Alternative& way) {
    switch (op.code) {
        case Code::Copy: return emitCopy(emitter, op, way);
        case Code::IncrementWord:
        case Code::DecrementWord: return emitWordStep(emitter, op, way);
        case Code::Enter:
        case Code::Call: return emitCall(emitter, op);
        case Code::Return:
        case Code::JumpOut: return emitExit(emitter, op);
        // Nothing is less than 0, so against 0 layout writes only a beq or a bne, and needs no carry.
        case Code::BranchCompare: return op.b == 0 ? emitTest(emitter, op, way) : emitCompare(emitter, op, way);
        case Code::BranchSign: return emitTest(emitter, op, way);
        case Code::JumpTable: return emitTableIndex(emitter, op, way);

        // A Flush is a store to the Variable's own home.
        case Code::Flush: emitter.ensureAtHome(op.a); break;
        case Code::PushStatus: emitter.implied(Mnemonic::Php, kPushCycles); break;
        case Code::Push:
            emitter.load(way.where, op.a);
            emitter.implied(kPushes[way.where], kPushCycles);
            break;
        case Code::Pop:
            emitter.evict(way.where);
            emitter.implied(kPulls[way.where], kPullCycles);
            emitter.defineResult(way.where, op.result);
            return true;

        // These need no instruction here. A DefineAtHome says that its Variable is in memory already, which is what
        // every state assumes of one that no register holds.
        case Code::DefineAtHome:
        case Code::Jump:
        case Code::BranchCarry:
        case Code::Unreachable: break;

        default:
            if (way.form == Form::InMemory) return emitInMemory(emitter, op, way);
            if (way.form == Form::StepRegister) return emitStepRegister(emitter, op, way);
            return emitArithmetic(emitter, op, way);
    }
    emitter.forgetDying();
    return true;
}

}  // namespace

bool emitOperation(Emitter& emitter, const Op& op, const Alternative& way) {
    // "Moving A to A" stands for no move.
    if (way.moveATo == A) return dispatch(emitter, op, way);

    // Otherwise `moveATo` is X or Y, and a tax or a tay comes first, so that A's value need not be stored. That was of
    // use only if the value stays there, and A does lose it.
    const Value moved = emitter.state.held[A];
    emitter.transfer(A, way.moveATo);
    return dispatch(emitter, op, way) && emitter.state.held[way.moveATo] == moved && emitter.state.held[A] != moved;
}

}  // namespace poly8::mos6502
