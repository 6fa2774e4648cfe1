// Turns one function's IR into steps. Control flow is in select.cpp, calls in select_calls.cpp, operands and addresses
// in select_operands.cpp, and the rest in select_arithmetic.cpp.
#pragma once

#include <map>
#include <span>

#include "backends/analysis/function/range_analysis.hpp"
#include "backends/m68k/linkage.hpp"

namespace poly8::m68k {

class Selector {
public:
    Selector(Linkage& shared, ir::FunctionId which);
    Routine run();

private:
    using ValueId = ir::ValueId;
    using Case = std::pair<uint32_t, uint32_t>;  // a value and its block

    // A register that holds part of an address: all of it counts, or its low word is sign-extended.
    struct Term {
        Register number = kNoRegister;
        bool isLong = true;
    };

    // select.cpp
    void addBlocks();
    void findPreheaders();
    uint32_t addBlock(double frequency, uint32_t loop);
    void selectBlock(ir::BlockId block);
    void select(ValueId id);
    uint32_t edgeTo(ir::BlockId target);
    void copyToPhis(ir::BlockId target);
    void end(Mnemonic mnemonic, std::vector<uint32_t> successors, Condition condition = Condition::T);
    void selectSwitch(const ir::Instruction& instruction);
    void selectCases(ValueId value, std::span<const Case> cases, uint32_t otherwise);
    bool selectTable(ValueId value, std::span<const Case> cases, uint32_t otherwise);
    void branchOff(Condition condition, uint32_t target);

    // select_calls.cpp
    void receiveParameters(const std::vector<ValueId>& code);
    void selectCall(std::span<const ValueId> code);
    void selectReturn(const ir::Instruction& instruction);
    Lanes send(const std::vector<Port>& ports, std::span<const ValueId> values);
    void receive(const std::vector<std::pair<Port, ValueId>>& arrivals);
    Step& transfer(Mnemonic mnemonic, const Place& target, Transfer what);
    void callHelper(Helper helper, const Place& left, const Place& right, Register result,
                    Register second = kNoRegister);

    // select_operands.cpp
    void deferOperands(ir::BlockId block);
    bool mayDefer(const std::vector<ValueId>& code, size_t from, size_t to) const;
    void findPointers();
    Step& emit(Mnemonic mnemonic, Size size, const Place& source, const Place& target);
    Step& emit(Mnemonic mnemonic, Size size, Register target) { return emit(mnemonic, size, {}, in(target)); }
    Register temporary(Mnemonic mnemonic, Size size, const Place& source);
    Size size(ValueId id) const { return sizeOf(function[id].type); }
    Size heldSize(ValueId id) const { return extensions[index(id)]; }
    Register registerOf(ValueId id);
    Place operand(ValueId id);  // once only, for a deferred load
    Register inRegister(ValueId id);
    void copy(ValueId id, Register target, Size wanted);  // zero-extends it to `wanted`
    void extend(const Place& source, Size from, Register target);
    Register extended(ValueId id, Size wanted);
    Register signExtension(ValueId id, Size wanted);
    void define(ValueId id, Register narrow, Size clean);
    std::optional<Register> asWord(ValueId wide, bool isSigned);
    Term termOf(ValueId wide);
    Place addressOf(const ir::Instruction& access);
    Place indexed(Place fixed, Term term, ValueId value);
    Register remembered(Mnemonic mnemonic, Size size, const Place& source);

    // select_arithmetic.cpp
    void selectValue(ValueId id);
    void selectBinary(ValueId id, Mnemonic mnemonic);
    void selectShift(ValueId id);
    void shiftByConstant(Mnemonic mnemonic, Size size, uint32_t count, Register target);
    void selectMultiply(ValueId id);
    void selectDivide(ValueId id);
    std::pair<Register, Register> divide(const ir::Instruction& instruction, bool isSigned);
    void selectHalves(ValueId id);
    Condition test(ValueId id);  // sets the flags, and gives the condition under which the value is not zero
    Condition compare(const ir::Instruction& comparison);
    Condition testBits(const ir::Instruction& conjunction);
    analysis::Range rangeOf(ValueId id) const { return ranges.at(id, source); }

    Linkage& linkage;
    const ir::Module& module;
    const ir::FunctionId self;
    const ir::Function& function;
    const analysis::Dominators dominators;
    const analysis::Loops loops;
    const analysis::Ranges ranges;
    std::vector<double> frequencies;
    Routine routine;

    // By index(ValueId).
    std::vector<uint32_t> useCounts;
    std::vector<Size> extensions;
    std::vector<Register> registers;
    std::vector<Register> phiInputs;
    std::vector<bool> deferred;  // its only user works it out
    std::vector<bool> pointers;

    ir::BlockId source = ir::BlockId::Entry;
    uint32_t current = 0;
    Span span;
    // What the current block has worked out already.
    std::map<ir::BlockId, uint32_t> edges;
    std::map<std::pair<ValueId, Size>, Register> widened;
    std::map<std::tuple<Mnemonic, Size, Kind, Register, assembler::SymbolId, int32_t>, Register> computed;
    std::map<std::tuple<bool, ValueId, ValueId>, std::pair<Register, Register>> divisions;
    std::map<ValueId, uint32_t> indexUses;
};

}  // namespace poly8::m68k
