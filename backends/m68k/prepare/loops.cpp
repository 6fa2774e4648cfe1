// Fits counted loops to the 68000. Addresses that move with a counter become pointers, which (a0)+ steps for nothing.
// A counter that then only ends the loop gives way to one that runs down to -1, for dbra.
#include <algorithm>
#include <map>
#include <utility>

#include "backends/analysis/function/induction.hpp"
#include "backends/analysis/function/range_analysis.hpp"
#include "backends/analysis/function/uses.hpp"
#include "backends/ir/edit.hpp"
#include "backends/m68k/passes.hpp"
#include "backends/opt/rewrite/blocks.hpp"
#include "backends/opt/rewrite/inserter.hpp"
#include "backends/opt/simplify/dead_code.hpp"

namespace poly8::m68k {
namespace {

using analysis::Relation;
using ir::BlockId;
using ir::Op;
using ir::Type;
using ir::ValueId;
using opt::Inserter;

constexpr size_t kMostPointers = 5;  // in one loop; other accesses stay indexed
constexpr int kDeepestExpression = 6;
constexpr double kTripsOfASearch = 4;  // guessed, for a loop that has more ways out than its counter
constexpr double kTripsOfASweep = 16;

// constant + the sum of each value, zero-extended, times its factor. The values are invariants and one counter.
struct Sum {
    std::map<ValueId, int64_t> factors;
    int64_t constant = 0;
    int operations = 0;  // how many instructions in the loop work it out
};

struct Stream {
    analysis::Induction counter;
    std::vector<std::pair<ValueId, int64_t>> accesses;  // with their offsets
    int operations = 0;
};

struct Analyses {
    explicit Analyses(const ir::Module& module, const ir::Function& function)
        : dominators(function),
          loops(function, dominators),
          ranges(module, function, dominators, loops),
          users(function) {}

    analysis::Dominators dominators;
    analysis::Loops loops;
    analysis::Ranges ranges;
    analysis::Uses users;
};

class LoopRewriter {
public:
    LoopRewriter(ir::Module& whole, ir::Function& code, const Analyses& analyses, const analysis::Loop& which)
        : module(whole),
          function(code),
          known(analyses),
          loop(which),
          latch(which.latches.front()),
          exit(analysis::countedExit(code, analyses.dominators, analyses.loops, which)),
          forSize(whole.settings.optimization == Optimization::Size) {
        const std::vector<BlockId>& ways = function[loop.header].predecessors;
        if (ways.size() == 2 && loop.latches.size() == 1) preheader = ways[ways[0] == latch ? 1 : 0];
    }

    bool hasShape() const { return preheader != BlockId::None && function[preheader].successors.size() == 1; }

    void makePointers() {
        std::map<std::pair<ir::SymbolId, std::map<ValueId, int64_t>>, Stream> streams;
        for (const BlockId block : loop.blocks) {
            if (known.loops.loopOf(block) != loop.id) continue;
            for (const ValueId id : function[block].code) {
                const ir::Instruction& access = function[id];
                if (!analysis::isAccess(access)) continue;
                Sum sum{.constant = access.immediate};
                counter.reset();
                if (!add(sum, access.operands[ir::kBase], 1, block, 0) ||
                    !add(sum, access.operands[ir::kIndex], 1, block, 0) || !counter)
                    continue;
                // One that is a pointer already.
                if (sum.factors.size() == 1 && function[counter->phi].type == Type::I32 &&
                    sum.factors[counter->phi] == 1 && access.symbol == ir::SymbolId::None)
                    continue;
                Stream& stream = streams[{access.symbol, sum.factors}];
                stream.counter = *counter;
                stream.accesses.emplace_back(id, sum.constant);
                stream.operations = std::max(stream.operations, sum.operations);
            }
        }
        size_t made = 0;
        for (const auto& [key, stream] : streams)
            if (made < kMostPointers && pays(stream, key.second, streams.size()))
                made += makePointer(key.first, key.second, stream);
    }

    void countDown() {
        if (!exit || !exit->induction.stride) return;
        const Type type = function[exit->limit].type;
        const std::optional<uint64_t> trips = analysis::tripCountOf(function, *exit);
        const bool isDown = exit->induction.stride == -1 && function.isConstant(exit->limit, maskOf(type)) &&
                            exit->testsNext && type == Type::I16;
        if (isDown || (trips ? *trips > 0x10000 : !hasCountableTrips())) return;
        if (!onlyCounts() &&
            (forSize || !loop.innermost || exit->block != latch || isCrowded() || (!trips && !isSweep())))
            return;
        const ValueId start = trips ? function.constant(Type::I16, *trips - 1) : tripsLessOne();
        const ValueId left = opt::addPhi(function, loop.header, Type::I16);
        Inserter cursor = Inserter::atEnd(function, exit->block);
        const ValueId next = cursor.plus(left, -1);
        const bool firstStays = function[exit->block].successors[0] != exit->exit;
        const ValueId test =
            cursor.add(firstStays ? Op::Ne : Op::Eq, Type::I8, {next, function.constant(Type::I16, 0xffff)});
        function[function.terminator(exit->block)].operands[0] = test;
        connect(left, start, next);
    }

private:
    bool isInvariant(ValueId id) const { return !known.loops.contains(loop, function[id].block); }
    bool runsEveryTrip(BlockId block) const { return known.dominators.dominates(block, latch); }

    bool isSweep() const {
        return exit && std::ranges::all_of(loop.blocks, [&](BlockId block) {
                   return block == exit->block || std::ranges::all_of(function[block].successors, [&](BlockId next) {
                              return known.loops.contains(loop, next);
                          });
               });
    }

    // A further counter would take a register from something else.
    bool isCrowded() const {
        constexpr size_t kMostBlocks = 4;
        constexpr size_t kMostPhis = 5;
        return loop.blocks.size() > kMostBlocks || ir::phiCount(function, loop.header) > kMostPhis;
    }

    bool startsWithin(Relation relation) const {
        return known.ranges.decide({relation, exit->induction.start, exit->limit}, preheader).value_or(false);
    }

    bool neverWraps(const analysis::Induction& induction) const {
        const Type type = function[induction.phi].type;
        const auto most = static_cast<int64_t>(maskOf(type));
        const int64_t stride = *induction.stride;
        const analysis::Range before = known.ranges.onEdge(induction.phi, latch, loop.header);
        const analysis::Range after = known.ranges.onEdge(induction.next, latch, loop.header);
        if (type == Type::I32 || (before.min + stride >= 0 && before.max + stride <= most)) return true;
        if (stride > 0 ? after.min >= stride : after.max <= most + stride) return true;
        const analysis::Range start = known.ranges.at(induction.start, preheader);
        if (loop.tripCount) {
            const int64_t travel = stride * static_cast<int64_t>(*loop.tripCount - 1);
            if (start.min + travel >= 0 && start.max + travel <= most) return true;
        }
        if (!exit || exit->induction.phi != induction.phi || exit->relation != Relation::NotEqual ||
            std::abs(stride) != 1)
            return false;
        if (start.isConstant() && start.min == (stride > 0 ? 0 : most)) return true;
        return startsWithin(stride > 0 ? (exit->testsNext ? Relation::Below : Relation::BelowOrEqual)
                                       : (exit->testsNext ? Relation::Above : Relation::AboveOrEqual));
    }

    // Adds factor * value, if the value is linear in one counter and no part of it wraps.
    bool add(Sum& sum, ValueId id, int64_t factor, BlockId block, int depth) {
        const ir::Instruction& instruction = function[id];
        if (depth > kDeepestExpression || std::abs(factor) > INT16_MAX) return false;
        if (instruction.op == Op::Const) {
            sum.constant += factor * instruction.immediate;
            return true;
        }
        if (isInvariant(id) || (instruction.op == Op::Phi && takeCounter(id))) {
            sum.factors[id] += factor;
            return true;
        }
        const auto operand = [&](size_t number, int64_t times) {
            return add(sum, instruction.operands[number], factor * times, block, depth + 1);
        };
        const auto range = [&](size_t number) { return known.ranges.at(instruction.operands[number], block); };
        const auto stays = [&](int64_t least, int64_t most) {
            return instruction.type == Type::I32 ||
                   (least >= 0 && most <= static_cast<int64_t>(maskOf(instruction.type)));
        };
        if (instruction.op == Op::ZExt) return operand(0, 1);
        if (instruction.op == Op::SExt) return range(0).isNonNegative() && operand(0, 1);
        if (instruction.op == Op::Trunc)
            return function[instruction.operands[0]].type == Type::I16 && range(0).fitsUnsigned(instruction.type) &&
                   operand(0, 1);
        if (instruction.operands.size() != 2 || !isInteger(instruction.type) || analysis::isAccess(instruction))
            return false;
        ++sum.operations;
        if (function.isConstant(instruction.operands[1])) {
            const auto constant = static_cast<int64_t>(function.constantOf(instruction.operands[1]));
            const int64_t step = ir::signedValue(instruction.type, static_cast<uint64_t>(constant));
            if (instruction.op == Op::Add && stays(range(0).min + step, range(0).max + step)) {
                sum.constant += factor * step;
                return operand(0, 1);
            }
            const int64_t times = instruction.op == Op::Shl && constant < 16 ? int64_t{1} << constant
                                  : instruction.op == Op::Mul                ? constant
                                                                             : 0;
            if (times > 0 && times <= INT16_MAX) return stays(0, range(0).max * times) && operand(0, times);
        }
        if (instruction.op == Op::Add) return stays(0, range(0).max + range(1).max) && operand(0, 1) && operand(1, 1);
        return instruction.op == Op::Sub && stays(range(0).min - range(1).max, 0) && operand(0, 1) && operand(1, -1);
    }

    bool takeCounter(ValueId phi) {
        if (counter) return counter->phi == phi;
        const std::optional<analysis::Induction> induction = analysis::inductionOf(function, known.loops, loop, phi);
        if (induction && induction->stride && neverWraps(*induction)) counter = induction;
        return counter.has_value();
    }

    int64_t sizeOfAccess(ValueId id) const { return module.sizeOf(analysis::accessType(function, function[id])); }

    // The access that can step the pointer itself: the last one upwards, as (a0)+, and the first downwards, as -(a0).
    const std::pair<ValueId, int64_t>* stepperOf(const Stream& stream, int64_t stride) const {
        const std::pair<ValueId, int64_t>* found = nullptr;
        for (const auto& access : stream.accesses)
            if (runsEveryTrip(function[access.first].block) && sizeOfAccess(access.first) == std::abs(stride) &&
                (stride > 0 || found == nullptr))
                found = &access;
        return found;
    }

    // Whether nothing needs the counter once its accesses have pointers.
    bool onlyIndexes(ValueId id, int depth = 0) const {
        return std::ranges::all_of(known.users.of(id), [&](ValueId user) {
            const ir::Instruction& instruction = function[user];
            if (!known.loops.contains(loop, instruction.block) || depth > kDeepestExpression) return false;
            if (analysis::isAccess(instruction))
                return instruction.op == Op::Load || instruction.operands[ir::kStored] != id;
            if (instruction.op == Op::Phi) return instruction.block == loop.header;
            if (has(instruction.op, ir::Compares))
                return exit && instruction.block == exit->block && exit->induction.stride;
            const bool isLinear = instruction.op == Op::Add || instruction.op == Op::Shl ||
                                  instruction.op == Op::ZExt || instruction.op == Op::Mul;
            return isLinear && onlyIndexes(user, depth + 1);
        });
    }

    bool pays(const Stream& stream, const std::map<ValueId, int64_t>& factors, size_t streamCount) const {
        const int64_t stride = *stream.counter.stride * factors.at(stream.counter.phi);
        const bool stepsItself = stepperOf(stream, stride) != nullptr;
        const bool freesCounter = streamCount <= kMostPointers && onlyIndexes(stream.counter.phi);
        const bool startIsKnown = function.isConstant(stream.counter.start);
        if (stride == 0 || !fitsWord(stride)) return false;
        if (forSize) return stepsItself && freesCounter && startIsKnown && factors.size() <= 2;
        double gain = 4.0 * stream.operations + (stepsItself ? 4 : -4) +
                      (freesCounter ? 8.0 / static_cast<double>(streamCount) : 0);
        for (const auto& access : stream.accesses) gain += runsEveryTrip(function[access.first].block) ? 2 : 1;
        const double trips = loop.tripCount && isSweep() ? static_cast<double>(*loop.tripCount)
                             : isSweep()                 ? kTripsOfASweep
                                                         : kTripsOfASearch;
        return gain * trips > 12.0 * static_cast<double>(factors.size()) + (startIsKnown ? -8 : 8);
    }

    void connect(ValueId phi, ValueId start, ValueId next) {
        function[phi].operands[ir::predecessorIndex(function, loop.header, preheader)] = start;
        function[phi].operands[ir::predecessorIndex(function, loop.header, latch)] = next;
    }

    ValueId startOf(ir::SymbolId symbol, const std::map<ValueId, int64_t>& factors,
                    const analysis::Induction& induction, int64_t offset) {
        Inserter cursor = Inserter::atEnd(function, preheader);
        std::vector<ValueId> terms;
        for (const auto& [value, factor] : factors) {
            ValueId term = value == induction.phi ? induction.start : value;
            if (function.isConstant(term)) {
                offset += factor * function[term].immediate;
                continue;
            }
            const bool isShort = factor > 0 && known.ranges.at(term, preheader).max * factor <= INT16_MAX;
            const bool isPointer = function[term].type == Type::I32 && factor == 1;
            if (factor != 1) {
                term = cursor.resize(term, isShort ? Type::I16 : Type::I32);
                term =
                    cursor.binary(Op::Mul, term, function.constant(function[term].type, static_cast<uint64_t>(factor)));
            }
            if (function[term].type != Type::I32)
                term = isShort ? cursor.add(Op::SExt, Type::I32, {cursor.resize(term, Type::I16)})
                               : cursor.resize(term, Type::I32);
            terms.insert(isPointer ? terms.begin() : terms.end(), term);
        }
        if (symbol != ir::SymbolId::None)
            terms.insert(terms.begin(), function.address(Type::I32, symbol, std::exchange(offset, 0)));
        if (terms.empty()) return function.constant(Type::I32, static_cast<uint64_t>(offset));
        ValueId total = terms[0];
        for (size_t at = 1; at < terms.size(); ++at) total = cursor.binary(Op::Add, total, terms[at]);
        return offset == 0 ? total : cursor.plus(total, offset);
    }

    // Between two blocks that a trip may both pass, by reverse postorder.
    bool precedes(ValueId first, ValueId second) const {
        const BlockId block = function[first].block;
        if (block != function[second].block)
            return known.dominators.position(block) < known.dominators.position(function[second].block);
        const std::vector<ValueId>& code = function[block].code;
        return std::ranges::find(code, first) < std::ranges::find(code, second);
    }

    size_t makePointer(ir::SymbolId symbol, const std::map<ValueId, int64_t>& factors, const Stream& stream) {
        const int64_t stride = *stream.counter.stride * factors.at(stream.counter.phi);
        const auto* stepper = stepperOf(stream, stride);
        const int64_t origin =
            stepper == nullptr ? stream.accesses[0].second : stepper->second - std::min<int64_t>(stride, 0);
        const ValueId start = startOf(symbol, factors, stream.counter, origin);
        const ValueId pointer = opt::addPhi(function, loop.header, Type::I32);
        ValueId before = function.terminator(latch);
        if (stepper != nullptr) {
            const std::vector<ValueId>& code = function[function[stepper->first].block].code;
            before = *(std::ranges::find(code, stepper->first) + (stride > 0 ? 1 : 0));
        }
        const ValueId next = Inserter::before(function, before).plus(pointer, stride);
        connect(pointer, start, next);
        const ValueId zero = function.constant(Type::I8, 0);
        // From now on a pointer does reach it.
        if (symbol != ir::SymbolId::None && module[symbol].region == 0) module[symbol].region = UINT32_MAX;
        for (const auto& [id, offset] : stream.accesses) {
            const bool isLater =
                known.dominators.dominates(function[next].block, function[id].block) && precedes(next, id);
            ir::Instruction& access = function[id];
            if (symbol != ir::SymbolId::None) access.regions = module[symbol].region;
            access.symbol = ir::SymbolId::None;
            access.immediate = static_cast<int32_t>(offset - origin - (isLater ? stride : 0));
            access.operands[ir::kBase] = isLater ? next : pointer;
            access.operands[ir::kIndex] = zero;
        }
        return 1;
    }

    bool onlyCounts() const {
        const analysis::Induction& induction = exit->induction;
        const ValueId test = function[function.terminator(exit->block)].operands[0];
        const auto counts = [&](ValueId user) {
            return user == induction.phi || user == induction.next || user == test;
        };
        return known.users.of(test).size() == 1 && std::ranges::all_of(known.users.of(induction.phi), counts) &&
               std::ranges::all_of(known.users.of(induction.next), counts);
    }

    bool hasCountableTrips() const {
        const int64_t stride = *exit->induction.stride;
        if (std::abs(stride) != 1) return false;
        if (function[exit->limit].type == Type::I32) {
            const bool startsLow = known.ranges.at(exit->induction.start, preheader).fitsUnsigned(Type::I16);
            if (!startsLow || !known.ranges.at(exit->limit, preheader).fitsUnsigned(Type::I16)) return false;
            if (exit->relation == Relation::NotEqual)
                return startsWithin(stride > 0 ? Relation::Below : Relation::Above);
        }
        if (exit->relation == Relation::NotEqual) return true;
        return analysis::isOrder(exit->relation) && analysis::isStrict(exit->relation) &&
               analysis::isUpperBound(exit->relation) == (stride > 0) && startsWithin(exit->relation);
    }

    ValueId tripsLessOne() {
        Inserter cursor = Inserter::atEnd(function, preheader);
        auto [from, to] = std::pair(exit->induction.start, exit->limit);
        if (*exit->induction.stride < 0) std::swap(from, to);
        const int64_t tested = exit->testsNext ? 1 : 0;
        ValueId distance = ValueId::None;
        if (function.isConstant(from))
            distance = cursor.plus(to, -function[from].immediate - tested);
        else if (function.isConstant(to))
            distance = cursor.binary(
                Op::Sub, function.constant(function[to].type, function.constantOf(to) - static_cast<uint64_t>(tested)),
                from);
        else
            distance = cursor.plus(cursor.binary(Op::Sub, to, from), -tested);
        return cursor.resize(distance, Type::I16);
    }

    ir::Module& module;
    ir::Function& function;
    const Analyses& known;
    const analysis::Loop& loop;
    const BlockId latch;
    BlockId preheader = BlockId::None;
    const std::optional<analysis::CountedExit> exit;
    const bool forSize;
    std::optional<analysis::Induction> counter;  // of the address that is being read
};

// Gives each loop one block that leads into it.
void addPreheaders(ir::Function& function) {
    const analysis::Dominators dominators(function);
    const analysis::Loops loops(function, dominators);
    for (const analysis::Loop& loop : loops.all()) {
        std::vector<BlockId> entries = function[loop.header].predecessors;
        std::erase_if(entries,
                      [&](BlockId block) { return std::ranges::find(loop.latches, block) != loop.latches.end(); });
        if (entries.size() != 1 || function[entries[0]].successors.size() != 1)
            opt::splitPredecessors(function, loop.header, entries);
    }
}

}  // namespace

void rewriteLoops(ir::Module& module, ir::Function& function) {
    if (analysis::Loops(function, analysis::Dominators(function)).all().empty()) return;
    addPreheaders(function);
    const opt::Policy policy(module, opt::Growth::None);
    for (const auto pass : {&LoopRewriter::makePointers, &LoopRewriter::countDown}) {
        const Analyses analyses(module, function);
        for (const analysis::Loop& loop : analyses.loops.all())
            if (LoopRewriter rewriter(module, function, analyses, loop); rewriter.hasShape()) (rewriter.*pass)();
        opt::removeDeadCode({module, policy}, function);
    }
}

}  // namespace poly8::m68k
