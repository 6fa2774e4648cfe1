// Turns one IR function into operations on bytes. The blocks are visited in reverse postorder, and each IR value gets
// the list of its bytes. A byte that the range analysis shows to be constant is a literal, and costs nothing from then
// on. This is also where everything is decided that needs the IR's view of whole numbers: addressing modes, the form of
// comparisons and switches, and which helper multiplies or divides.
//
// The members are spread over the split*.cpp files, as the comments below say.
#pragma once

#include <functional>
#include <optional>

#include "backends/analysis/function/range_analysis.hpp"
#include "backends/mos6502/context.hpp"
#include "backends/mos6502/split/byte_builder.hpp"

namespace poly8::mos6502 {

class Splitter {
public:
    Splitter(Context& shared, ir::FunctionId which);

    Routine run();

private:
    // An IR edge into a block with phis, or into a loop header. `block` ends in the Jump that takes it.
    struct Edge {
        BlockId block = kNoBlock;
        ir::BlockId from = ir::BlockId::None;
        ir::BlockId to = ir::BlockId::None;
    };

    // The computations that the splitter itself brings in, so that the IR's optimizer could not have shared them.
    enum class Computation : uint8_t { Sum, Pointer, Division, SignedDivision };
    struct Available {
        Bytes bytes;
        ir::BlockId from = ir::BlockId::None;  // they may be used in the blocks that this one dominates
    };

    // An address as the sum fixed + base + index.
    struct AddressTerms {
        Address fixed;
        Bytes base;          // two bytes, or none
        Bytes index;         // one byte or none; or two, if there is a base too
        int leastIndex = 0;  // of an index of one byte
        int mostIndex = 255;
    };

    // The constant offsets of all bytes that are accessed with one symbol, base and index.
    struct OffsetSpan {
        int32_t first = INT32_MAX;
        int32_t last = INT32_MIN;
    };

    struct Case {
        uint32_t value = 0;
        BlockId target = kNoBlock;
    };

    // split.cpp: blocks, values, and what the other files share
    size_t sizeOf(ir::ValueId id) const { return module.sizeOf(function[id].type); }
    Value nextValue() const { return static_cast<Value>(routine.values.size()); }
    analysis::Range rangeOf(ir::ValueId id) const;  // in the current block
    Bytes bytesOf(ir::ValueId id);
    Bytes refinedBytesOf(ir::ValueId id);  // with literals also for those that are constant in the current block
    Bytes operandBytes(const ir::Instruction& instruction, size_t firstOperand);
    float estimatedRuns() const;  // of the current block, in a run of the whole program
    bool isHot() const;
    bool isVeryHot() const;
    bool mayAddSquares() const;
    float priceOfBytes() const { return module.settings.allowance.price; }
    void define(ir::ValueId id, Bytes bytes, Value firstNew);
    void attributeNewValuesTo(ir::BlockId id) { definedIn.resize(routine.values.size(), id); }
    const Bytes* findAvailable(Computation computation, const Bytes& operands) const;
    void makeAvailable(Computation computation, const Bytes& operands, const Bytes& bytes, ir::BlockId from);
    Bytes addParameters(BlockId block, size_t count);
    Bytes buildDiamond(const std::function<void(BlockId, BlockId)>& branch, const std::function<Bytes()>& first,
                       const std::function<Bytes()>& second);
    void addBlocks();
    void splitBlock(ir::BlockId id);
    void splitInstruction(ir::ValueId id, std::span<const ir::ValueId> following);
    BlockId edgeTo(ir::BlockId target);
    void splitTerminator(ir::ValueId id);
    void passPhiOperands();

    // split_arithmetic.cpp
    Bytes compute(ir::ValueId id);
    Bytes bitwise(Code code, const ir::Instruction& instruction);
    Bytes addOrSubtract(const ir::Instruction& instruction);
    Bytes shift(const ir::Instruction& instruction);
    Bytes shiftInLoop(ir::Op op, const Bytes& bytes, Value count);

    // split_memory.cpp
    void findOffsetSpans();
    const Edge* preheaderFor(const Bytes& operands) const;
    ir::BlockId buildHoisted(const Bytes& operands, const std::function<void()>& build);
    Bytes addressSum(const Bytes& a, const Bytes& b);
    Bytes pointerOf(const Bytes& bytes);
    AddressTerms termsOf(const ir::Instruction& access);
    AliasInfo aliasInfoOf(ir::ValueId id) const;
    Access throughPointer(const Bytes& base, Value index);
    Access accessByBase(const ir::Instruction& access, const AddressTerms& terms, int byte, int size);
    Access accessByBaseAndIndex(const ir::Instruction& access, AddressTerms terms, int byte, int size);
    bool mustBeExact(ir::ValueId id, const AddressTerms& terms, int byte) const;
    Access exactAccess(const AddressTerms& terms, int byte);
    std::vector<Access> accessesOf(ir::ValueId id, size_t size);

    // split_multiply.cpp
    Bytes multiply(const ir::Instruction& instruction);
    std::optional<Bytes> multiplyByConstant(const Bytes& bytes, uint64_t factor);
    Bytes multiplyUnsigned(const Bytes& a, const Bytes& b);
    Bytes multiplyByPartialProducts(const Bytes& a, const Bytes& b);
    Bytes square(Value value, const analysis::Range& range);

    // split_divide.cpp
    Bytes divide(const ir::Instruction& instruction);
    Bytes divideUnsigned(const Bytes& a, const Bytes& b);
    Bytes divideInLine(const Bytes& bytes, Value divisor);
    Bytes divideByPowerOfTwo(const Bytes& bytes, uint32_t bits);
    Bytes divideSignedByPowerOfTwo(const Bytes& bytes, uint32_t bits);

    // split_compare.cpp
    Value compare(const ir::Instruction& comparison);
    BlockId addContinuation();
    void branch(ir::ValueId condition, BlockId ifTrue, BlockId ifFalse);
    void branchEqual(ir::ValueId left, ir::ValueId right, BlockId ifTrue, BlockId ifFalse);
    void branchLess(ir::ValueId left, ir::ValueId right, Signedness signedness, BlockId ifTrue, BlockId ifFalse);
    void branchLessUnsigned(Bytes a, Bytes b, BlockId ifTrue, BlockId ifFalse);
    void branchLessThanSignedConstant(Bytes a, const Bytes& b, bool isNegative, BlockId ifTrue, BlockId ifFalse);

    // split_switch.cpp
    void splitSwitch(const ir::Instruction& instruction, const std::vector<BlockId>& targets);
    void switchOn(Bytes bytes, const std::vector<Case>& cases, BlockId otherwise);
    void switchOnByte(Value value, std::span<const Case> cases, BlockId otherwise);
    void jumpThroughTable(Value value, std::span<const Case> cases, BlockId otherwise);

    // split_calls.cpp
    std::optional<Access> programVariableAt(const ByteLocation& location) const;
    void passBytes(const std::vector<ByteLocation>& locations, const Bytes& bytes, Op& op, Call& call);
    void passFlag(ir::Location flag, Value byte, Op& op, Call& call);
    Bytes appendAndReceive(const std::vector<ByteLocation>& locations, Op op, Call call);
    void setTarget(ir::ValueId target, Call& call);
    void takeParameters();
    Convention describeCallee(ir::ValueId id, Call& call);
    void splitCall(ir::ValueId id, std::span<const ir::ValueId> following);
    Bytes callHelper(Helper helper, const Bytes& a, const Bytes& b);
    void splitReturn(const ir::Instruction& instruction);

    Context& context;
    ir::Module& module;
    ir::FunctionId functionId;
    const ir::Function& function;
    analysis::Dominators dominators;
    analysis::Loops loops;
    std::optional<analysis::Ranges> ranges;  // none at -O0
    std::vector<double> frequencies;         // by IR block
    // Nothing is reused across a call or in another block, and nothing is hoisted. In a pinned function, which has
    // assembly or labels, control may enter from outside with nothing computed. In a recursive one, each byte that
    // lives across a call must be pushed and pulled.
    bool keepsLiveRangesShort;

    Routine routine;
    ByteBuilder builder;
    ir::BlockId current = ir::BlockId::Entry;
    std::vector<Bytes> values;           // by IR value
    std::vector<ir::BlockId> definedIn;  // by Value: tells which are invariant in a loop; see attributeNewValuesTo()
    std::vector<Edge> edges;
    std::map<ir::BlockId, BlockId> edgeTargets;  // by successor of the current block: where a branch to it must go
    std::map<ir::BlockId, Edge> preheaders;      // by header, for the loops that have one way in
    std::map<ir::BlockId, int> hoistCounts;      // by header
    std::map<std::pair<Computation, Bytes>, Available> available;
    std::map<std::tuple<ir::SymbolId, ir::ValueId, ir::ValueId>, OffsetSpan> offsetSpans;
};

}  // namespace poly8::mos6502
