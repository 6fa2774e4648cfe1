// Turns one IR function into operations on bytes. The members are spread over the split*.cpp files.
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
    // An IR edge that has a block of its own, or ends in a Jump.
    struct Edge {
        BlockId block = kNoBlock;
        ir::BlockId from = ir::BlockId::None;
        ir::BlockId to = ir::BlockId::None;
    };
    // Bytes that can be used again in the blocks that `scope` dominates.
    struct Remembered {
        Bytes bytes;
        ir::BlockId scope = ir::BlockId::None;
    };
    enum class Topic : uint8_t { Sum, Pointer, Division, SignedDivision };
    // An address as a sum.
    struct Terms {
        Address fixed;
        Bytes base;   // two bytes, or none
        Bytes index;  // one or two bytes, or none
        int leastIndex = 0;
        int mostIndex = 255;
    };
    struct Spread {
        int32_t first = INT32_MAX;
        int32_t last = INT32_MIN;
    };
    using Case = std::pair<uint32_t, BlockId>;

    // split.cpp
    size_t sizeOf(ir::ValueId id) const { return module.sizeOf(function[id].type); }
    analysis::Range rangeOf(ir::ValueId id) const;  // in the current block
    Bytes bytesOf(ir::ValueId id);
    Bytes sharpBytesOf(ir::ValueId id);  // with literals for those that are known in the current block
    float runs() const;                  // of the current block, in the whole program
    bool isHot() const;
    bool isVeryHot() const;
    void addBlocks();
    void splitBlock(ir::BlockId id);
    void define(ir::ValueId id, Bytes bytes, Value firstNew);
    Bytes compute(ir::ValueId id);
    Bytes addOrSubtract(const ir::Instruction& instruction);
    Bytes shift(const ir::Instruction& instruction);
    Bytes shiftInLoop(ir::Op op, const Bytes& bytes, Value count);
    Bytes addParameters(BlockId block, size_t count);
    Bytes choose(const std::function<void(BlockId, BlockId)>& branch, const std::function<Bytes()>& first,
                 const std::function<Bytes()>& second);
    void passPhis();
    const Bytes* recall(Topic topic, const Bytes& key) const;
    Bytes remember(Topic topic, const Bytes& key, Bytes bytes, ir::BlockId scope);

    // split_memory.cpp
    void findSpreads();
    const Edge* hoistingEdge(const Bytes& operands) const;
    ir::BlockId hoisted(const Bytes& operands, const std::function<void()>& build);
    Bytes sum(const Bytes& a, const Bytes& b);
    Bytes pointer(const Bytes& bytes);
    Terms termsOf(const ir::Instruction& access);
    Extent extentOf(ir::ValueId id) const;
    Access through(const Bytes& base, Value index);
    Access withoutIndex(const ir::Instruction& access, const Terms& terms, int byte, int size);
    Access withIndex(const ir::Instruction& access, Terms terms, int byte, int size);
    bool mustBeExact(ir::ValueId id, const Terms& terms, int byte) const;
    Access exactly(const Terms& terms, int byte);
    std::vector<Access> accessesOf(ir::ValueId id, size_t size);

    // split_multiply.cpp
    Bytes callHelper(Helper helper, const Bytes& a, const Bytes& b);
    Bytes multiply(const ir::Instruction& instruction);
    std::optional<Bytes> multiplyByConstant(const Bytes& bytes, uint64_t factor);
    Bytes multiplyUnsigned(const Bytes& a, const Bytes& b);
    Bytes square(Value value, const analysis::Range& range);
    Bytes divide(const ir::Instruction& instruction);
    Bytes divideUnsigned(const Bytes& a, const Bytes& b);
    Bytes divideByByte(const Bytes& bytes, Value divisor);
    Bytes divideSignedByPowerOfTwo(const Bytes& bytes, uint32_t bits);

    // split_control.cpp
    BlockId edgeTo(ir::BlockId target);
    BlockId continuation();
    Value compare(const ir::Instruction& comparison);
    void branch(ir::ValueId condition, BlockId ifTrue, BlockId ifFalse);
    void branchEqual(ir::ValueId left, ir::ValueId right, BlockId ifTrue, BlockId ifFalse);
    void branchBelow(Bytes a, Bytes b, BlockId ifTrue, BlockId ifFalse);
    void branchLess(ir::ValueId left, ir::ValueId right, bool isSigned, BlockId ifTrue, BlockId ifFalse);
    void switchOn(Bytes bytes, const std::vector<Case>& cases, BlockId otherwise);
    void switchOnByte(Value value, std::span<const Case> cases, BlockId otherwise);
    void jumpThroughTable(Value value, std::span<const Case> cases, BlockId otherwise);
    void terminate(ir::ValueId id);

    // split_calls.cpp
    Bytes operandBytes(const ir::Instruction& instruction, size_t first);
    std::optional<Access> variableAt(const Spot& spot) const;
    void send(const std::vector<Spot>& spots, const Bytes& bytes, Op& op, Call& call);
    Bytes receive(const std::vector<Spot>& spots, Op op, Call call);
    void aim(ir::ValueId target, Call& call);
    void takeParameters();
    void call(ir::ValueId id, std::span<const ir::ValueId> following);
    Convention describeCall(ir::ValueId id, Call& call);
    void giveResults(const ir::Instruction& instruction);

    Context& context;
    ir::Module& module;
    ir::FunctionId functionId;
    const ir::Function& function;
    analysis::Dominators dominators;
    analysis::Loops loops;
    std::optional<analysis::Ranges> ranges;
    std::vector<double> frequencies;
    bool keepsValuesShort;  // nothing is carried across a call or into another block for the generator's own gain

    Routine routine;
    ByteBuilder builder;
    ir::BlockId current = ir::BlockId::Entry;
    std::vector<Bytes> values;           // by IR value
    std::vector<ir::BlockId> definedIn;  // by Value
    std::vector<Edge> edges;
    std::map<ir::BlockId, BlockId> leaving;   // the current block's edges
    std::map<ir::BlockId, Edge> loopEntries;  // by header, for loops with one way in
    std::map<ir::BlockId, int> hoistCounts;
    std::map<std::pair<Topic, Bytes>, Remembered> remembered;
    std::map<std::tuple<ir::SymbolId, ir::ValueId, ir::ValueId>, Spread> spreads;
};

}  // namespace poly8::mos6502
