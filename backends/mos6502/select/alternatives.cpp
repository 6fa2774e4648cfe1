#include "backends/mos6502/select/alternatives.hpp"

#include <cstdlib>

#include "support/internal_error.hpp"

namespace poly8::mos6502 {
namespace {

constexpr int kMaxRegisterSteps = 3;
constexpr int kMaxMemorySteps = 2;

bool isIndexed(const Routine& routine, Value value) {
    return routine.isMemory(value) && !routine.access(value).isStatic();
}

bool isIndirect(const Routine& routine, Value value) {
    return routine.isMemory(value) && routine.access(value).isIndirect();
}

// What an Add of a literal adds, if inc or dec could do it; else 0.
int stepOf(const Op& op) {
    if (op.code != Code::Add || op.carryOut != kNone || op.result == kNone || !isLiteral(op.b)) return 0;
    return isLiteral(op.carryIn) ? static_cast<int8_t>(op.b + op.carryIn) : 0;
}

// x + carry, or x - borrow: the top byte of a longer sum.
bool onlyCarries(const Op& op) {
    return op.code == Code::Add && op.carryOut == kNone && op.result != kNone && !isLiteral(op.carryIn) &&
           (op.b == 0 || op.b == 255);
}

class Lister {
public:
    Lister(const Routine& source, std::vector<Alternative>& output) : routine(source), list(output) {}

    // Loads `first` into the register, with `second` as an operand, for each choice of index registers.
    void through(Form form, Register where, Value first, Value second = kNone, bool swapped = false) {
        if (where != A && (isIndirect(routine, first) || isIndexed(routine, second))) return;
        for (const Register firstIndex : {X, Y}) {
            if (!suits(first, firstIndex) || (isIndexed(routine, first) && firstIndex == where)) continue;
            for (const Register secondIndex : {X, Y})
                if (suits(second, secondIndex)) list.push_back({form, where, swapped, firstIndex, secondIndex});
        }
    }

    void anyRegister(Form form, Value first, Value second = kNone, bool swapped = false) {
        for (const Register where : kRegisters) through(form, where, first, second, swapped);
    }

    void copy(const Op& op) {
        const bool stores = routine.isMemory(op.result);
        anyRegister(Form::Plain, op.a, stores ? op.result : kNone);
        if (op.result == kNone) return;
        if (!stores && !routine.isMemory(op.a)) anyRegister(Form::StoreAtOnce, op.a);
        if (routine.cmos && op.a == 0 && !isIndirect(routine, op.result)) list.push_back({Form::StoreZero});
    }

    void add(const Op& op) {
        commutative(op);
        const int steps = onlyCarries(op) ? 1 : std::abs(stepOf(op));
        if (steps == 0) return;
        if (steps <= kMaxMemorySteps) inPlace(op);
        if (steps > kMaxRegisterSteps || isIndexed(routine, op.result)) return;
        for (const Register where : kRegisters)
            if (where != A || routine.cmos) through(Form::Step, where, op.a);
    }

    void commutative(const Op& op) {
        through(Form::Plain, A, op.a, op.b);
        if (!isLiteral(op.b) && !routine.isMemory(op.result)) through(Form::Plain, A, op.b, op.a, true);
    }

    void subtract(const Op& op) {
        if (op.result == kNone && op.carryIn == 1)
            anyRegister(Form::Plain, op.a, op.b);
        else
            through(Form::Plain, A, op.a, op.b);
        if (routine.isVariable(op.b)) through(Form::Negated, A, op.b, op.a, true);
    }

    // sim65 mistakes the length of rol abs,x.
    void inPlace(const Op& op) {
        if (op.code == Code::RotateLeft && op.carryIn != 0 && isIndexed(routine, op.a)) return;
        if (routine.sameHome(op.a, op.result)) list.push_back({Form::InPlace});
    }

    void compare(const Op& op) {
        anyRegister(Form::Plain, op.a, op.b);
        if (!isLiteral(op.b)) anyRegister(Form::Plain, op.b, op.a, true);
    }

    // Each byte is changed in memory (A), or in X or Y.
    void word(const Op& op) {
        for (const Register low : kRegisters)
            for (const Register high : kRegisters)
                if ((low == A && high == A) || (low != high && routine.isVariable(op.a) && routine.isVariable(op.b)))
                    list.push_back({.firstIndex = low, .secondIndex = high});
    }

private:
    bool suits(Value operand, Register index) const {
        if (isIndirect(routine, operand)) return index == routine.pointerIndex(routine.access(operand));
        return index == X || isIndexed(routine, operand);
    }

    const Routine& routine;
    std::vector<Alternative>& list;
};

// Leaves `first` in the register and `second` ready as an operand.
void loadOperands(Cursor& cursor, const Op& op, const Alternative& way, Value first, Value second) {
    const Routine& routine = cursor.routine;
    const bool sharesIndex = isIndexed(routine, first) && way.firstIndex == way.secondIndex;
    const bool displacesFirst = isIndexed(routine, second) && cursor.state.held[way.secondIndex] == first;
    if (!sharesIndex && !displacesFirst) cursor.prepare(second, way.secondIndex);
    cursor.load(way.where, first, way.firstIndex);
    cursor.retire(first, second, op.result);
    cursor.prepare(second, way.secondIndex);
    cursor.retire(first, kNone, op.result);
}

void noteCarry(Cursor& cursor, const Op& op) {
    cursor.state.carry = op.carryOut != kNone ? Carry::Live : op.carryAfter;
}

void takeCarry(Cursor& cursor, const Op& op) {
    if (isLiteral(op.carryIn)) cursor.setCarry(op.carryIn == 0 ? Carry::Clear : Carry::Set);
}

bool copy(Cursor& cursor, const Op& op, const Alternative& way) {
    State& state = cursor.state;
    if (way.form == Form::StoreZero) {
        if (cursor.routine.isMemory(op.result)) cursor.prepare(op.result, X);
        cursor.operate(Mnemonic::Stz, op.result);
        cursor.settle();
        return true;
    }
    if (cursor.routine.isMemory(op.result) || way.form == Form::StoreAtOnce) {
        if (way.form == Form::StoreAtOnce && cursor.isFleeting(op.a)) return false;
        loadOperands(cursor, op, way, op.a, way.form == Form::StoreAtOnce ? kNone : op.result);
        cursor.operate(kStores[way.where], op.result, way.secondIndex);
        cursor.settle();
        return true;
    }
    cursor.load(way.where, op.a, way.firstIndex);
    cursor.retire(op.a);
    cursor.evict(way.where);
    const Value flagged = state.flagged;
    cursor.define(way.where, op.result);
    if (flagged != op.a) state.flagged = flagged == op.result || cursor.isFleeting(flagged) ? kNone : flagged;
    return true;
}

// adc #k with the carry clear, adc #k-1 with it set, and sbc #~k in place of either, all give one sum and carry.
void addLiteral(Cursor& cursor, const Op& op) {
    Value addend = op.b;
    if (isLiteral(op.carryIn)) {
        const Value total = op.b + op.carryIn;
        const Carry known = cursor.state.carry;
        const bool set =
            total == 256 || (total != 0 && (known == Carry::Set || (known != Carry::Clear && total > 128)));
        cursor.setCarry(set ? Carry::Set : Carry::Clear);
        addend = set ? total - 1 : total;
    }
    addend >= 128 ? cursor.operate(Mnemonic::Sbc, addend ^ 255) : cursor.operate(Mnemonic::Adc, addend);
}

void signedSubtract(Cursor& cursor, Value operand, Register index) {
    cursor.operate(Mnemonic::Sbc, operand, index);
    cursor.skip(Mnemonic::Bvc, 1);
    cursor.operate(Mnemonic::Eor, 0x80);
}

Mnemonic rotation(const Op& op) {
    if (op.code == Code::RotateLeft) return op.carryIn == 0 ? Mnemonic::Asl : Mnemonic::Rol;
    return op.carryIn == 0 ? Mnemonic::Lsr : Mnemonic::Ror;
}

bool arithmetic(Cursor& cursor, const Op& op, const Alternative& way) {
    const Value first = way.swapped ? op.b : op.a;
    const Value second = way.swapped ? op.a : op.b;
    if (way.form == Form::Negated && cursor.state.held[A] != first) return false;
    loadOperands(cursor, op, way, first, second);
    if (op.code == Code::Subtract && op.result == kNone && op.carryIn == 1 && way.form == Form::Plain) {
        cursor.operate(kCompares[way.where], second, way.secondIndex);
        cursor.state.flagged = kNone;
        noteCarry(cursor, op);
        cursor.settle();
        return true;
    }
    cursor.evict(A);
    switch (op.code) {
        case Code::And: cursor.operate(Mnemonic::And, second, way.secondIndex); break;
        case Code::Or: cursor.operate(Mnemonic::Ora, second, way.secondIndex); break;
        case Code::Xor: cursor.operate(Mnemonic::Eor, second, way.secondIndex); break;
        case Code::Add:
            if (isLiteral(op.b)) {
                addLiteral(cursor, op);
                break;
            }
            takeCarry(cursor, op);
            cursor.operate(Mnemonic::Adc, second, way.secondIndex);
            break;
        case Code::Subtract:
            if (way.form == Form::Negated) cursor.operate(Mnemonic::Eor, 255);
            takeCarry(cursor, op);
            cursor.operate(way.form == Form::Negated ? Mnemonic::Adc : Mnemonic::Sbc, second, way.secondIndex);
            break;
        case Code::SignedSubtract:
            takeCarry(cursor, op);
            signedSubtract(cursor, second, way.secondIndex);
            break;
        case Code::RotateLeft:
        case Code::RotateRight:
            if (op.carryIn != 0) takeCarry(cursor, op);
            cursor.accumulator(rotation(op));
            break;
        case Code::SignFill:
            cursor.operate(Mnemonic::And, 0x80);
            cursor.skip(Mnemonic::Beq, 1);
            cursor.operate(Mnemonic::Lda, 255);
            break;
        default:
            cursor.operate(Mnemonic::Cmp, second, way.secondIndex);
            cursor.skip(Mnemonic::Bcc, 1);
            cursor.operate(Mnemonic::Sbc, second, way.secondIndex);
    }
    if (clobbersCarry(op)) noteCarry(cursor, op);
    cursor.define(A, op.result, way.firstIndex);
    if (op.code == Code::Reduce) cursor.state.flagged = kNone;
    return true;
}

// Writes inc or dec, on a register or on the operand's memory, as an Add asks.
void step(Cursor& cursor, const Op& op, const Alternative& way) {
    const int steps = onlyCarries(op) ? (op.b == 0 ? 1 : -1) : stepOf(op);
    if (onlyCarries(op)) cursor.skip(steps > 0 ? Mnemonic::Bcc : Mnemonic::Bcs, 1);
    const int before = cursor.cycles;
    const Mnemonic mnemonic = (steps > 0 ? kIncrements : kDecrements)[way.where];
    for (int i = 0; i < std::abs(steps); ++i) {
        if (way.form == Form::InPlace)
            cursor.operate(mnemonic, op.a);
        else
            way.where == A ? cursor.accumulator(mnemonic) : cursor.implied(mnemonic);
    }
    if (!onlyCarries(op)) return;
    cursor.cycles = before + (way.form == Form::InPlace ? 1 : 0);  // it is mostly skipped
    cursor.state.carry = Carry::Unknown;
}

bool stepRegister(Cursor& cursor, const Op& op, const Alternative& way) {
    cursor.load(way.where, op.a, way.firstIndex);
    cursor.retire(op.a);
    cursor.evict(way.where);
    step(cursor, op, way);
    cursor.define(way.where, op.result);
    if (onlyCarries(op)) cursor.state.flagged = kNone;
    return true;
}

bool inPlace(Cursor& cursor, const Op& op, const Alternative& way) {
    cursor.prepare(op.a, X);
    if (op.code == Code::Add) {
        step(cursor, op, way);
    } else {
        if (op.carryIn != 0) takeCarry(cursor, op);
        cursor.operate(rotation(op), op.a);
        noteCarry(cursor, op);
    }
    cursor.settle();
    cursor.state.flagged = cursor.routine.isVariable(op.result) && !onlyCarries(op) ? op.result : kNone;
    return true;
}

bool stepWord(Cursor& cursor, const Op& op, const Alternative& way) {
    State& state = cursor.state;
    const std::array bytes{std::pair{op.a, way.firstIndex}, std::pair{op.b, way.secondIndex}};
    for (const auto& [value, where] : bytes) {
        if (where != A && !state.holds(value)) return false;
        if (where == A) cursor.prepare(value, X);
    }
    cursor.loadAll({kNone,
                    way.firstIndex == X    ? op.a
                    : way.secondIndex == X ? op.b
                                           : kNone,
                    way.firstIndex == Y    ? op.a
                    : way.secondIndex == Y ? op.b
                                           : kNone});
    const auto& mnemonics = op.code == Code::IncrementWord ? kIncrements : kDecrements;
    const auto change = [&](Value value, Register where) {
        where == A ? cursor.operate(mnemonics[A], value) : cursor.implied(mnemonics[where]);
    };
    if (op.code == Code::IncrementWord) {
        change(op.a, way.firstIndex);
    } else if (state.flagged != op.a) {
        if (state.held[A] == op.a) cursor.evict(A);
        cursor.load(A, op.a);
    }
    cursor.skip(Mnemonic::Bne, 1);
    const int before = cursor.cycles;
    change(op.b, way.secondIndex);
    cursor.cycles = before;
    if (op.code == Code::DecrementWord) change(op.a, way.firstIndex);
    for (const Register which : kRegisters)
        if (state.held[which] == op.a || state.held[which] == op.b) state.drop(which);
    cursor.settle();
    for (const auto& [value, where] : bytes) {
        if (where == A) continue;
        state.held[where] = value;
        state.dirty |= bitOf(where);
    }
    state.flagged = op.code == Code::DecrementWord && cursor.routine.isVariable(op.a) ? op.a : kNone;
    return true;
}

void passArguments(Cursor& cursor, const Op& op, const Call& call) {
    for (const Passed& passed : call.stored) cursor.toMemory(passed.value);
    cursor.toMemory(call.low);
    cursor.toMemory(call.high);
    cursor.loadAll(call.arguments);
    takeCarry(cursor, op);
}

// Writes a jsr, a jmp or an rts.
void transferControl(Cursor& cursor, Mnemonic mnemonic, const Op& op) {
    const Call& call = cursor.routine.calls[op.call];
    Line line{.mnemonic = mnemonic,
              .mode = mnemonic == Mnemonic::Rts ? Mode::Implied : Mode::Absolute,
              .allowsTailCall = call.allowsTailCall,
              .passes = call.popsStatus       ? isa::kFlags
                        : op.carryIn != kNone ? isa::kCarry
                                              : isa::Resources{},
              .clobbers = call.clobbers,
              .address = call.target};
    for (const Register which : kRegisters)
        if (call.arguments[which] != kNone) line.passes |= bitOf(which);
    if (call.low != kNone) {
        line.mode = Mode::Indirect;
        nameHome(cursor.routine, call.low, line);
    }
    cursor.write(line);
}

// Volatile, since no instruction here seems to need it.
void switchDecimalMode(Cursor& cursor, Mnemonic mnemonic) {
    cursor.cycles += 2;
    cursor.bytes += 1;
    cursor.write({.mnemonic = mnemonic, .isVolatile = true});
}

bool call(Cursor& cursor, const Op& op) {
    const Call& call = cursor.routine.calls[op.call];
    State& state = cursor.state;
    passArguments(cursor, op, call);
    for (const Register which : kRegisters) {
        if ((call.clobbers & bitOf(which)) == 0) continue;
        cursor.isFleeting(state.held[which]) ? state.drop(which) : cursor.evict(which);
    }
    if (call.popsStatus) cursor.implied(Mnemonic::Plp, 4);
    if (call.setsDecimalMode) switchDecimalMode(cursor, Mnemonic::Sed);
    for (const ir::AssemblyId piece : call.assembly)
        cursor.write({.role = call.pasted ? Role::PastedAssembly : Role::Assembly,
                      .address = {.offset = static_cast<int32_t>(piece)}});
    if (op.code == Code::Call && !call.isAssembly) transferControl(cursor, Mnemonic::Jsr, op);
    if (call.clearsDecimalMode) switchDecimalMode(cursor, Mnemonic::Cld);
    if (call.pushesStatus) cursor.implied(Mnemonic::Php, 3);
    cursor.settle();
    for (const Register which : kRegisters) {
        if (call.results[which] == kNone) continue;
        state.held[which] = call.results[which];
        state.dirty |= bitOf(which);
    }
    state.flagged = kNone;
    noteCarry(cursor, op);
    return true;
}

bool leave(Cursor& cursor, const Op& op) {
    const Call& call = cursor.routine.calls[op.call];
    passArguments(cursor, op, call);
    if (call.popsStatus) cursor.implied(Mnemonic::Plp, 4);
    transferControl(cursor, op.code == Code::Return ? Mnemonic::Rts : Mnemonic::Jmp, op);
    cursor.state = {};
    return true;
}

// Sets N and Z by the operand.
bool test(Cursor& cursor, const Op& op, const Alternative& way) {
    if (cursor.state.flagged != op.a && way.form == Form::InPlace) {
        cursor.prepare(op.a, X);
        cursor.operate(Mnemonic::Bit, op.a);
        cursor.state.flagged = kNone;
    } else if (cursor.state.flagged != op.a) {
        cursor.load(way.where, op.a, way.firstIndex);
        cursor.test(way.where);
    }
    cursor.settle();
    return true;
}

bool compare(Cursor& cursor, const Op& op, const Alternative& way) {
    const Value second = way.swapped ? op.a : op.b;
    loadOperands(cursor, op, way, way.swapped ? op.b : op.a, second);
    cursor.operate(kCompares[way.where], second, way.secondIndex);
    cursor.state.flagged = kNone;
    cursor.state.carry = way.swapped ? Carry::OfSwappedCompare : Carry::OfCompare;
    cursor.settle();
    return true;
}

bool table(Cursor& cursor, const Op& op, const Alternative& way) {
    cursor.load(way.where, op.a);
    cursor.retire(op.a);
    if (cursor.routine.tableForm != TableForm::Indexed) cursor.evict(A);
    cursor.state.flagged = kNone;
    cursor.settle();
    return true;
}

bool dispatch(Cursor& cursor, const Op& op, const Alternative& way) {
    switch (op.code) {
        case Code::Copy: return copy(cursor, op, way);
        case Code::IncrementWord:
        case Code::DecrementWord: return stepWord(cursor, op, way);
        case Code::Flush: cursor.toMemory(op.a); break;
        case Code::Push:
            cursor.load(way.where, op.a);
            cursor.implied(std::array{Mnemonic::Pha, Mnemonic::Phx, Mnemonic::Phy}[way.where], 3);
            break;
        case Code::Pop:
            cursor.evict(way.where);
            cursor.implied(std::array{Mnemonic::Pla, Mnemonic::Plx, Mnemonic::Ply}[way.where], 4);
            cursor.define(way.where, op.result);
            return true;
        case Code::PushStatus: cursor.implied(Mnemonic::Php, 3); break;
        case Code::Enter:
        case Code::Call: return call(cursor, op);
        case Code::Return:
        case Code::Leave: return leave(cursor, op);
        case Code::BranchCompare: return op.b == 0 ? test(cursor, op, way) : compare(cursor, op, way);
        case Code::BranchSign: return test(cursor, op, way);
        case Code::Table: return table(cursor, op, way);
        case Code::Define:
        case Code::Jump:
        case Code::BranchCarry:
        case Code::Stop: break;
        case Code::Removed: internalError("a removed operation reached the selector", op.span);
        default:
            if (way.form == Form::InPlace) return inPlace(cursor, op, way);
            return way.form == Form::Step ? stepRegister(cursor, op, way) : arithmetic(cursor, op, way);
    }
    cursor.settle();
    return true;
}

}  // namespace

void listAlternatives(const Routine& routine, const Op& op, std::vector<Alternative>& list) {
    list.clear();
    Lister lister(routine, list);
    switch (op.code) {
        case Code::Copy: return lister.copy(op);
        case Code::And:
        case Code::Or:
        case Code::Xor: return lister.commutative(op);
        case Code::Add: return lister.add(op);
        case Code::Subtract: return lister.subtract(op);
        case Code::RotateLeft:
        case Code::RotateRight: lister.inPlace(op); [[fallthrough]];
        case Code::SignedSubtract:
        case Code::SignFill:
        case Code::Reduce: return lister.through(Form::Plain, A, op.a, op.b);
        case Code::IncrementWord:
        case Code::DecrementWord: return lister.word(op);
        case Code::Push:
        case Code::Pop: return routine.cmos ? lister.anyRegister(Form::Plain, op.a) : list.push_back({});
        case Code::BranchCompare: return lister.compare(op);
        case Code::BranchSign:
            if (routine.isVariable(op.a) || (routine.isMemory(op.a) && !isIndexed(routine, op.a)))
                list.push_back({Form::InPlace});
            return lister.anyRegister(Form::Plain, op.a);
        case Code::Table:
            list.push_back({.where = routine.tableForm == TableForm::Patched ? A : X});
            if (routine.tableForm == TableForm::Stack) list.push_back({.where = Y});
            return;
        default: list.push_back({});
    }
}

bool apply(Cursor& cursor, const Op& op, const Alternative& way) {
    if (way.park == A) return dispatch(cursor, op, way);
    const Value parked = cursor.state.held[A];
    cursor.transfer(A, way.park);
    return dispatch(cursor, op, way) && cursor.state.held[way.park] == parked && cursor.state.held[A] != parked;
}

}  // namespace poly8::mos6502
