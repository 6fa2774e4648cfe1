// Strength reduction of addresses. An address that moves with a loop's counter becomes a pointer of its own:
//
//                                                      p = phi(&words, next)
//     x = load [words + (i << 1)]          ->          x = load [p]
//     y = load [words + 2 + (i << 1)]                  y = load [p + 2]
//                                                      next = p + 2
//
// Accesses whose addresses differ only by a constant form a stream, and share one pointer. If one of them has the size
// of the stride, the increment is put right beside it, so that the two can become (a0)+ or -(a0). Then
// `move.w d1,d2; add.w d2,d2; move.w (a0,d2.w),d0` of 22 cycles becomes `move.w (a0)+,d0` of 8.
//
// A stream's factors say what the counter, and each value from outside the loop, is multiplied by in its address.
// linearAddressOf() finds them, and has shown that no part of the address wraps. The loop has one preheader and one
// latch; its `exit` is the test of a counter that every trip passes, if there is one. A search is a loop with another
// way out, which is guessed to end early.
//
// An access is a load or a store, and its address is symbol + offset + base + zext(index). The offset is its
// `immediate`, and a base or an index that it lacks is the constant 0.
#include <algorithm>
#include <cstdlib>

#include "backends/analysis/program/effects.hpp"
#include "backends/m68k/form/place.hpp"
#include "backends/m68k/prepare/linear_address.hpp"
#include "backends/opt/rewrite/blocks.hpp"
#include "backends/opt/rewrite/inserter.hpp"

namespace poly8::m68k {
namespace {

using ir::BlockId;
using ir::Op;
using ir::Type;
using ir::ValueId;
using opt::Inserter;

// For one loop. Of the seven address registers, this leaves two for other uses. Streams are taken in the order of their
// keys and not of their gains, and further ones stay indexed.
constexpr size_t kMostPointers = 5;

// For size: the counter and one invariant. With more, the code that starts the pointer outweighs what the loop saves.
constexpr size_t kMostFactorsForSize = 2;

// The cost model for speed, in cycles. The figures are rough: each is the time of a typical instruction of its kind.
// What a pointer gains on each trip:
constexpr double kGainPerOperation = 4;     // a shift or a sum of the index goes
constexpr double kGainOfAutoIncrement = 4;  // (a0)+ steps for nothing
constexpr double kLossOfIncrement = 4;      // or else an addq comes in
constexpr double kGainOfFreedCounter = 8;   // its increment and comparison give way to dbra; shared by all streams
constexpr double kGainPerAccess = 2;        // a simpler addressing mode; half of it if not every trip makes the access
// What it costs before the loop:
constexpr double kSetUpPerFactor = 12;  // each value is widened, scaled and added
constexpr double kSetUpOfCounter = 8;   // the counter's start takes so much more if it is unknown, and less if constant

// Guesses for a loop whose count is not known.
constexpr double kTripsToTheEnd = 16;
constexpr double kTripsOfASearch = 4;

// One access of a stream.
struct Member {
    ValueId id;
    int64_t offset;
};

struct StreamKey {
    ir::SymbolId symbol;
    Factors factors;

    auto operator<=>(const StreamKey&) const = default;
};

struct Stream {
    analysis::Induction counter;
    int64_t stride = 0;            // in bytes, for each trip
    std::vector<Member> accesses;  // in the order in which they run
    int operations = 0;            // the most that any of their addresses takes
};

class PointerMaker {
public:
    explicit PointerMaker(const LoopView& view) : view(view), function(view.function), known(view.known) {}

    void run() {
        const std::map<StreamKey, Stream> streams = findStreams();
        size_t made = 0;
        for (const auto& [key, stream] : streams) {
            if (made == kMostPointers) break;
            if (!pays(key, stream, streams.size())) continue;

            makePointer(key, stream);
            ++made;
        }
    }

private:
    std::map<StreamKey, Stream> findStreams() const {
        std::map<StreamKey, Stream> streams;
        for (const BlockId block : view.loop.blocks) {
            // An inner loop's accesses are left to that loop.
            if (known.loops.loopOf(block) != view.loop.id) continue;

            for (const ValueId id : function[block].code) {
                const ir::Instruction& access = function[id];
                if (!analysis::isAccess(access)) continue;
                const std::optional<LinearAddress> address = linearAddressOf(view, access);
                if (!address || isPointerAlready(access, *address)) continue;

                Stream& stream = streams[{access.symbol, address->factors}];
                stream.counter = address->counter;
                stream.stride = *address->counter.stride * address->factors.at(address->counter.phi);
                stream.accesses.push_back({id, address->offset});
                stream.operations = std::max(stream.operations, address->operations);
            }
        }
        return streams;
    }

    // The counter is itself the pointer, give or take a constant, as in `@(p + 1); p++`, so a new one would only copy
    // it.
    bool isPointerAlready(const ir::Instruction& access, const LinearAddress& address) const {
        const ValueId counter = address.counter.phi;
        return access.symbol == ir::SymbolId::None && function[counter].type == Type::I32 &&
               address.factors == Factors{{counter, 1}};
    }

    bool runsEveryTrip(const Member& access) const {
        return known.dominators.dominates(function[access.id].block, view.latch);
    }

    // The stepper is the access that can move the pointer itself: upwards the last one, as (a0)+, and downwards the
    // first one, as -(a0). It must run on every trip, and have the size of the stride, since that is how far the CPU
    // moves the pointer. Null if there is none.
    const Member* findStepper(const Stream& stream) const {
        const Member* found = nullptr;
        for (const Member& access : stream.accesses) {
            const int64_t bytes = view.module.sizeOf(analysis::accessType(function, function[access.id]));
            if (!runsEveryTrip(access) || bytes != std::abs(stream.stride)) continue;

            if (stream.stride < 0) return &access;
            found = &access;
        }
        return found;
    }

    // Whether the value is used only for addresses, for the next trip and for the loop's test, so that pointers and a
    // dbra leave no use for it. This is an estimate, and only steers the cost model.
    bool onlyIndexes(ValueId id, int depth) const {
        return std::ranges::all_of(known.users.of(id), [&](ValueId userId) {
            const ir::Instruction& user = function[userId];
            if (!view.contains(user.block) || depth > kDeepestExpression) return false;

            // To be stored is a real use, and so is a phi of any block but the header. A comparison in the exit's block
            // is taken for the loop's test, which dbra replaces if the stride is constant.
            if (analysis::isAccess(user)) return user.op == Op::Load || user.operands[ir::kStored] != id;
            if (user.op == Op::Phi) return user.block == view.loop.header;
            if (has(user.op, ir::Compares))
                return view.exit && user.block == view.exit->block && view.exit->induction.stride.has_value();

            // The usual parts of an index expression. They go if their own users do.
            const bool isLinear = user.op == Op::Add || user.op == Op::Shl || user.op == Op::ZExt || user.op == Op::Mul;
            return isLinear && onlyIndexes(userId, depth + 1);
        });
    }

    double expectedTrips() const {
        if (!view.runsToItsEnd()) return kTripsOfASearch;
        return view.loop.tripCount ? static_cast<double>(*view.loop.tripCount) : kTripsToTheEnd;
    }

    bool pays(const StreamKey& key, const Stream& stream, size_t streamCount) const {
        // Terms may cancel, and leave no stride at all. One beyond a word would need a long immediate on every trip.
        if (stream.stride == 0 || !fitsWord(stream.stride)) return false;

        // The counter goes only if every stream gets a pointer. For size, a pointer pays only in the best case: it
        // steps for nothing, replaces the counter, and starts at an address that takes little code.
        const bool autoIncrements = findStepper(stream) != nullptr;
        const bool freesCounter = streamCount <= kMostPointers && onlyIndexes(stream.counter.phi, 0);
        const bool startIsConstant = function.isConstant(stream.counter.start);
        if (view.forSize())
            return autoIncrements && freesCounter && startIsConstant && key.factors.size() <= kMostFactorsForSize;

        double gain =
            kGainPerOperation * stream.operations + (autoIncrements ? kGainOfAutoIncrement : -kLossOfIncrement);
        if (freesCounter) gain += kGainOfFreedCounter / static_cast<double>(streamCount);
        for (const Member& access : stream.accesses)
            gain += runsEveryTrip(access) ? kGainPerAccess : kGainPerAccess / 2;

        const double setUp = kSetUpPerFactor * static_cast<double>(key.factors.size()) +
                             (startIsConstant ? -kSetUpOfCounter : kSetUpOfCounter);
        return gain * expectedTrips() > setUp;
    }

    // Adds the code for value * factor, as a long; the value is unsigned. A product that is known to be below $8000 is
    // made as a word and then sign-extended. That saves the helper for long products, and adda.w does the extension at
    // no cost.
    ValueId addScaled(Inserter& inserter, ValueId value, int64_t factor) const {
        const bool fitsSignedWord = factor > 0 && known.ranges.at(value, view.preheader).max * factor <= INT16_MAX;
        if (factor != 1) {
            const Type type = fitsSignedWord ? Type::I16 : Type::I32;
            value = inserter.resize(value, type);
            value = inserter.binary(Op::Mul, value, function.constant(type, static_cast<uint64_t>(factor)));
        }

        if (function[value].type == Type::I32) return value;
        if (!fitsSignedWord) return inserter.resize(value, Type::I32);
        return inserter.add(Op::SExt, Type::I32, {inserter.resize(value, Type::I16)});
    }

    // Adds the code for the stream's address on the first trip, plus `offset`, to the preheader.
    ValueId addStart(const StreamKey& key, const analysis::Induction& counter, int64_t offset) const {
        Inserter inserter = Inserter::atEnd(function, view.preheader);

        // What looks like a pointer goes first, since the left operand of a sum is the one in an address register.
        std::vector<ValueId> terms;
        for (const auto& [id, factor] : key.factors) {
            const ValueId value = id == counter.phi ? counter.start : id;
            if (function.isConstant(value)) {
                offset += factor * function[value].immediate;
                continue;
            }

            const bool isPointer = function[value].type == Type::I32 && factor == 1;
            const ValueId term = addScaled(inserter, value, factor);
            terms.insert(isPointer ? terms.begin() : terms.end(), term);
        }

        // `#table+6` costs no more than `#table`.
        if (key.symbol != ir::SymbolId::None) {
            terms.insert(terms.begin(), function.address(Type::I32, key.symbol, offset));
            offset = 0;
        }
        if (terms.empty()) return function.constant(Type::I32, static_cast<uint64_t>(offset));

        ValueId total = terms[0];
        for (size_t at = 1; at < terms.size(); ++at) total = inserter.binary(Op::Add, total, terms[at]);
        return offset == 0 ? total : inserter.plus(total, offset);
    }

    // The instruction before which the pointer moves: just after an (a0)+, just before a -(a0), or else at the end of
    // the trip.
    ValueId placeOfIncrement(const Stream& stream, const Member* stepper) const {
        if (stepper == nullptr) return function.terminator(view.latch);
        if (stream.stride < 0) return stepper->id;

        const std::vector<ValueId>& code = function[function[stepper->id].block].code;

        // An access is never its block's last instruction.
        return *std::next(std::ranges::find(code, stepper->id));
    }

    // Whether every trip that reaches `second` has passed `first`.
    bool dominates(ValueId first, ValueId second) const {
        const BlockId block = function[first].block;
        if (block != function[second].block) return known.dominators.dominates(block, function[second].block);

        const std::vector<ValueId>& code = function[block].code;
        return std::ranges::find(code, first) < std::ranges::find(code, second);
    }

    void makePointer(const StreamKey& key, const Stream& stream) const {
        // `origin` is the offset that the pointer stands for at the start of a trip. The stepper must end up without a
        // displacement, and -(a0) starts one stride above what it reaches.
        const Member* stepper = findStepper(stream);
        int64_t origin = stream.accesses[0].offset;
        if (stepper != nullptr) origin = stepper->offset - std::min<int64_t>(stream.stride, 0);

        const ValueId start = addStart(key, stream.counter, origin);
        const ValueId pointer = opt::addPhi(function, view.loop.header, Type::I32);
        const ValueId next = Inserter::before(function, placeOfIncrement(stream, stepper)).plus(pointer, stream.stride);
        view.connect(pointer, start, next);

        // The accesses no longer name their symbol, so alias analysis must learn that they still reach it. It sorts
        // variables into regions, one bit each, and a pointer access has the mask of those that it may reach. A
        // symbol's region is 0 if no pointer reaches it. The new pointer does, so the symbol gets all bits: any pointer
        // may then reach it, which is safe.
        ir::Symbol* symbol = key.symbol == ir::SymbolId::None ? nullptr : &view.module[key.symbol];
        if (symbol != nullptr && symbol->region == 0) symbol->region = UINT32_MAX;

        // Accesses after the increment use the new pointer, so that the old and the new one can share a register. One
        // that the increment does not dominate keeps the old pointer, which is right wherever it stands.
        const ValueId noIndex = function.constant(Type::I8, 0);
        for (const Member& each : stream.accesses) {
            const bool isAfterIncrement = dominates(next, each.id);
            ir::Instruction& access = function[each.id];
            if (symbol != nullptr) access.regions = symbol->region;
            access.symbol = ir::SymbolId::None;
            access.immediate = static_cast<int32_t>(each.offset - origin - (isAfterIncrement ? stream.stride : 0));
            access.operands[ir::kBase] = isAfterIncrement ? next : pointer;
            access.operands[ir::kIndex] = noIndex;
        }
    }

    const LoopView& view;
    ir::Function& function;
    const LoopAnalyses& known;
};

}  // namespace

void makePointers(const LoopView& view) { PointerMaker(view).run(); }

}  // namespace poly8::m68k
