// Lists the alternatives for an operation. This is where the gaps in the 6502's instruction set are known: only A does
// arithmetic, and X and Y have fewer addressing modes. Where two alternatives cost the same, the earlier one wins.
//
// An operand is a literal, a Variable (a virtual register, which may be in a real one or in memory), or a Memory value,
// which stands for an access with its addressing mode. The Values 0 to 255 are those literals, so `op.a == 0` asks for
// a constant.
#include "backends/mos6502/select/alternatives.hpp"

#include <cstdlib>

namespace poly8::mos6502 {
namespace {

// The most increments or decrements that are tried in place of an addition. Three inx take 6 cycles, and
// txa / clc / adc / tax 8. Two incs of memory take 10, as lda / clc / adc / sta does, but are shorter.
constexpr int kMaxRegisterSteps = 3;
constexpr int kMaxMemorySteps = 2;

bool isIndirect(const Routine& routine, Value value) {
    return routine.isMemory(value) && routine.access(value).isIndirect();
}

class Lister {
public:
    Lister(const Routine& source, std::vector<Alternative>& output) : routine(source), list(output) {}

    void listFor(const Op& op) {
        switch (op.code) {
            case Code::Copy: return listCopy(op);
            case Code::And:
            case Code::Or:
            case Code::Xor: return listCommutative(op);
            case Code::Add: return listAdd(op);
            case Code::Subtract: return listSubtract(op);
            case Code::RotateLeft:
            case Code::RotateRight: listInMemory(op); [[fallthrough]];
            case Code::SignedSubtract:
            case Code::SignFill:
            case Code::DivideStep: return listIn(A, {}, op.a, op.b);
            case Code::IncrementWord:
            case Code::DecrementWord: return listWordStep(op);
            case Code::Push:
            case Code::Pop: return listStack(op);
            case Code::BranchCompare: return listCompare(op);
            case Code::BranchSign: return listSignTest(op);
            case Code::JumpTable: return listJumpTable();
            default: list.push_back({});  // there is just one way
        }
    }

private:
    // Whether the operand can be addressed with that index register. One that needs none takes X, so that it does not
    // make two alternatives of one.
    bool canIndexBy(Value operand, Register index) const {
        if (isIndirect(routine, operand)) return index == routine.pointerIndex(routine.access(operand));
        return index == X || isIndexed(routine, operand);
    }

    // Lists `way` with `first` loaded into the register and `second` as the instruction's operand, once for each choice
    // of index registers that the CPU has instructions for.
    void listIn(Register where, Alternative way, Value first, Value second = kNone) {
        // There is no ldx (zp),y, and no cpx or stx with `absolute,index`.
        if (where != A && (isIndirect(routine, first) || isIndexed(routine, second))) return;

        way.where = where;
        for (const Register firstIndex : {X, Y}) {
            // There is ldx table,y but no ldx table,x.
            if (!canIndexBy(first, firstIndex) || (isIndexed(routine, first) && firstIndex == where)) continue;
            way.firstIndex = firstIndex;
            for (const Register secondIndex : {X, Y}) {
                way.secondIndex = secondIndex;
                if (canIndexBy(second, secondIndex)) list.push_back(way);
            }
        }
    }

    void listInEachRegister(Alternative way, Value first, Value second = kNone) {
        for (const Register where : kRegisters) listIn(where, way, first, second);
    }

    // lda source, with sta result if that is Memory; or likewise through X or Y.
    void listCopy(const Op& op) {
        const bool stores = routine.isMemory(op.result);
        listInEachRegister({}, op.a, stores ? op.result : kNone);

        // With no result it is a read for a device's sake, which only a load can do.
        if (op.result == kNone) return;

        // Copying one Variable to another may leave the result in memory, so that the source keeps its register. There
        // is no stz through a pointer.
        if (!stores && !routine.isMemory(op.a)) listInEachRegister({.form = Form::StoreAtOnce}, op.a);
        if (routine.is65C02 && op.a == 0 && !isIndirect(routine, op.result)) list.push_back({.form = Form::StoreZero});
    }

    // lda a / op b, or lda b / op a. A literal is always best as the operand. A Memory result is stored with the index
    // of the operand that was loaded, which must therefore be a.
    void listCommutative(const Op& op) {
        listIn(A, {}, op.a, op.b);
        if (!isLiteral(op.b) && !routine.isMemory(op.result)) listIn(A, {.isSwapped = true}, op.b, op.a);
    }

    // clc / adc, or else inc memory, inx, iny, or the 65C02's inc a.
    void listAdd(const Op& op) {
        listCommutative(op);

        const int steps = std::abs(stepCount(op));
        if (steps == 0) return;
        if (steps <= kMaxMemorySteps) listInMemory(op);

        // A Memory result would have to be stored from X or Y, which have no `absolute,index` store. Only the 65C02 can
        // step A.
        if (steps > kMaxRegisterSteps || isIndexed(routine, op.result)) return;
        for (const Register where : kRegisters)
            if (where != A || routine.is65C02) listIn(where, {.form = Form::StepRegister}, op.a);
    }

    // sec / sbc, or a cmp, cpx or cpy. If b is in A, eor #$ff / sec / adc a saves storing it.
    void listSubtract(const Op& op) {
        if (isComparison(op))
            listInEachRegister({}, op.a, op.b);
        else
            listIn(A, {}, op.a, op.b);
        if (routine.isVariable(op.b)) listIn(A, {.form = Form::AddComplement, .isSwapped = true}, op.b, op.a);
    }

    // inc, dec, asl, lsr, rol or ror of memory, if the operand and the result are the same byte.
    void listInMemory(const Op& op) {
        // rol absolute,x is correct on the CPU, and is avoided only because cc65's simulator sim65, against which the
        // tests check the code, mistakes its length. With a carry of 0 the instruction is an asl.
        if (op.code == Code::RotateLeft && op.carryIn != 0 && isIndexed(routine, op.a)) return;
        if (routine.sameHome(op.a, op.result)) list.push_back({.form = Form::InMemory});
    }

    // inc low / bne / inc high, where each byte may instead be in X or in Y: inx / bne / iny. A stands for memory here.
    // Only a Variable can be in a register, since a Memory operand would have to be stored again.
    void listWordStep(const Op& op) {
        const bool mayUseRegisters = routine.isVariable(op.a) && routine.isVariable(op.b);
        for (const Register low : kRegisters) {
            for (const Register high : kRegisters) {
                const bool bothInMemory = low == A && high == A;
                if (bothInMemory || (mayUseRegisters && low != high))
                    list.push_back({.lowByte = low, .highByte = high});
            }
        }
    }

    // Only the 65C02 can push and pull X and Y.
    void listStack(const Op& op) {
        if (routine.is65C02)
            listInEachRegister({}, op.a);
        else
            list.push_back({});
    }

    // cmp, cpx or cpy, either way round. A literal is always best as the operand.
    void listCompare(const Op& op) {
        listInEachRegister({}, op.a, op.b);
        if (!isLiteral(op.b)) listInEachRegister({.isSwapped = true}, op.b, op.a);
    }

    // bit, which has no indexed mode on the 6502, or a load into any register.
    void listSignTest(const Op& op) {
        if (routine.isVariable(op.a) || (routine.isMemory(op.a) && !isIndexed(routine, op.a)))
            list.push_back({.form = Form::BitInstruction});
        listInEachRegister({}, op.a);
    }

    // The register that each form of jump table wants its index in. The Patched form computes with it in A, the 65C02's
    // Indexed form is jmp (table,x), and the Stack form loads from two tables by X or by Y. See finish/layout.cpp.
    void listJumpTable() {
        list.push_back({.where = routine.tableForm == TableForm::Patched ? A : X});
        if (routine.tableForm == TableForm::Stack) list.push_back({.where = Y});
    }

    const Routine& routine;
    std::vector<Alternative>& list;
};

}  // namespace

void listAlternatives(const Routine& routine, const Op& op, std::vector<Alternative>& list) {
    list.clear();
    Lister(routine, list).listFor(op);
}

}  // namespace poly8::mos6502
