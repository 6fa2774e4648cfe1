// Instruction selection: turns one function's SSA form into two-address steps over virtual registers.
//
// It goes through each block in order, and gives each IR value a virtual register of its own. `c = a + b` becomes
// `move a,c; add b,c`. It makes copies freely and leaves them to coalescing. It also uses operands that the CPU may not
// take, such as memory as the source of an eor; the allocator routes those through registers.
//
// Three decisions are taken ahead of that walk:
//
// - A value is *folded* if it is computed as part of its only user, and not where it stands. A load then becomes a
//   memory operand, and a comparison stays in the flags. (select_operands.cpp)
// - A byte or word may be *held* at a wider size: its register is zero above the value. (extension.hpp)
// - A value is a *pointer* if it ends up as the base of an address. It gets the kind of arithmetic that suits an
//   address register. (select_addresses.cpp)
//
// In the examples in these files, names such as `a` and `t` stand for virtual registers.
#pragma once

#include <map>
#include <span>

#include "backends/analysis/function/range_analysis.hpp"
#include "backends/m68k/linkage.hpp"

namespace poly8::m68k {

class Selector {
public:
    Selector(Linkage& linkage, ir::FunctionId self);
    Routine run();

private:
    using ValueId = ir::ValueId;

    enum class Sign : uint8_t { Unsigned, Signed };

    struct Case {
        uint32_t value;
        uint32_t block;
    };

    // A register that holds one addend of an address.
    struct Term {
        Register number = kNoRegister;
        bool isLong = true;             // otherwise the addend is its low word, sign-extended
        ValueId value = ValueId::None;  // what it was made from
    };

    // A parameter, or a result of a call, and the value that it becomes.
    struct Arrival {
        Port port;
        ValueId value;
    };

    struct Division {
        Register quotient = kNoRegister;
        Register remainder = kNoRegister;  // kNoRegister if it is in the upper word of `quotient`
    };

    // select.cpp: blocks, edges and phis.
    void addBlocks();
    void findPreheaders();
    uint32_t addBlock(double frequency, uint32_t loop);
    void selectBlock(ir::BlockId block);
    void selectInstruction(ValueId id);
    void selectBranch(const ir::Instruction& branch);
    uint32_t edgeTo(ir::BlockId target);
    void copyToPhis(ir::BlockId target);
    void jumpTo(uint32_t block);
    void branchTo(Condition condition, uint32_t taken, uint32_t otherwise);

    // select_switch.cpp
    void selectSwitch(const ir::Instruction& instruction);
    void selectCases(ValueId value, std::span<const Case> cases, uint32_t otherwise);
    void selectChain(Register subject, Size size, std::span<const Case> cases, uint32_t otherwise);
    bool selectTable(ValueId value, std::span<const Case> cases, uint32_t otherwise);
    void branchOff(Condition condition, uint32_t target);

    // select_calls.cpp
    void receiveParameters(const std::vector<ValueId>& code);
    void selectCall(std::span<const ValueId> code);
    void selectReturn(const ir::Instruction& instruction);
    void selectGoto(ValueId address);
    Lanes send(const std::vector<Port>& ports, std::span<const ValueId> values);
    void receive(const std::vector<Arrival>& arrivals);
    void emitTransfer(Mnemonic mnemonic, const Place& target, Transfer transfer);
    void callHelper(Helper helper, const Place& left, const Place& right, Register result,
                    Register remainder = kNoRegister);

    // select_operands.cpp: values as operands.
    void findFolded(ir::BlockId block);
    bool mayFoldLoad(const std::vector<ValueId>& code, size_t from, size_t to) const;
    Register registerOf(ValueId id);  // its own, which it need not be in yet
    // A constant, the value's register, or the memory of a folded load. That may be asked for only once.
    Place operand(ValueId id);
    Register inRegister(ValueId id);
    void copy(ValueId id, Register target, Size wanted);  // zero-extends it to `wanted`
    void zeroExtend(const Place& source, Size from, Register target);
    Register zeroExtended(ValueId id, Size wanted);
    Register signExtendedTo(ValueId id, Size wanted);
    Register asWord(ValueId wide);
    void define(ValueId id, Register computedIn, Size zeroUpTo);

    // select_addresses.cpp
    void findPointers();
    Place addressOf(const ir::Instruction& access);
    Term termOf(ValueId wide);
    Place addTerm(Place fixed, Term term);
    Place addTerms(const Place& fixed, Term first, Term second);
    Register sharedTemporary(Mnemonic mnemonic, Size size, const Place& source);

    // select_arithmetic.cpp
    void selectValue(ValueId id);
    void selectLoad(ValueId id);
    void selectBinary(ValueId id, Mnemonic mnemonic);
    void selectPointerSum(ValueId id, Mnemonic mnemonic);
    void selectWithConstant(ValueId id, Mnemonic mnemonic);
    void selectShift(ValueId id, Mnemonic mnemonic);
    void shiftByConstant(Mnemonic mnemonic, Size size, uint32_t count, Register target);
    void shiftAcrossWords(Mnemonic mnemonic, uint32_t count, Register target);
    void selectHigh(ValueId id);
    void selectConcat(ValueId id);

    // select_multiply.cpp
    void selectMultiply(ValueId id);
    void selectDivide(ValueId id, Sign sign);
    Division divideLongs(const ir::Instruction& instruction, Sign sign);
    Division divideWords(const ir::Instruction& instruction, Sign sign);

    // select_conditions.cpp. These set the flags, and give the condition under which the value is not zero.
    Condition test(ValueId id);
    Condition testBits(const ir::Instruction& conjunction);
    Condition compare(const ir::Instruction& comparison);

    // Adds a step to the current block. The reference lasts until the next one.
    Step& emit(Mnemonic mnemonic, Size size, const Place& source, const Place& target);
    Step& emit(Mnemonic mnemonic, Size size, Register target) { return emit(mnemonic, size, {}, in(target)); }
    // Emits a step whose target is a new register, and gives that.
    Register temporary(Mnemonic mnemonic, Size size, const Place& source);

    Size size(ValueId id) const { return sizeOf(function[id].type); }
    Size heldSize(ValueId id) const { return heldSizes[index(id)]; }
    bool isFolded(ValueId id) const { return folded[index(id)]; }
    bool isImmediate(ValueId id) const { return has(function[id].op, ir::Floating); }  // a number or an address
    analysis::Range rangeOf(ValueId id) const { return ranges.at(id, irBlock); }
    bool forSize() const { return routine.costs.favoursSize(); }

    Linkage& linkage;
    const ir::Module& module;
    const ir::FunctionId self;
    const ir::Function& function;
    const analysis::Dominators dominators;
    const analysis::Loops loops;
    const analysis::Ranges ranges;
    std::vector<double> frequencies;  // by index(BlockId)
    Routine routine;

    // By index(ValueId).
    std::vector<uint32_t> useCounts;
    std::vector<Size> heldSizes;
    std::vector<Register> registers;
    std::vector<Register> phiInputs;  // what a phi's predecessors write
    std::vector<bool> folded;
    std::vector<bool> pointers;

    ir::BlockId irBlock = ir::BlockId::Entry;  // the one that is being selected
    uint32_t current = kEntryBlock;            // where steps go. It differs from irBlock on edges and in switches
    Span span;

    // What irBlock has computed already, so that it is done once.
    std::map<ir::BlockId, uint32_t> edges;  // by successor: the block to branch to
    std::map<std::pair<ValueId, Size>, Register> zeroExtensions;
    std::map<std::tuple<Mnemonic, Size, Kind, Register, assembler::SymbolId, int32_t>, Register> sharedTemporaries;
    std::map<std::tuple<Sign, ValueId, ValueId>, Division> divisions;

    std::map<ValueId, uint32_t> indexUses;  // how many accesses in irBlock have the value as their variable part
};

}  // namespace poly8::m68k
