// Builds the graph in one backward walk over each block, as Chaitin does: what a step writes interferes with all that
// is live after the step. The exception is a copy's source, which holds the same value and so may share the register.
//
// A step is one two-address instruction, `target = target OP source`, and a Place is one of its operands. A mention is
// one use or definition of a register in a step. A Transfer records what a call or a return reads, gives and clobbers.
// A mention `kills` its register if nothing of the old value matters afterwards. `parameters` has virtual registers
// only if this allocation is to choose where they are passed.
//
// The result has a Node for each register. Its `neighbours` may not share its real register, and `forbidden` has the
// real registers that it may not take. `calls` are those that it lives across. Its `width` is how many of its bytes any
// step uses. Real registers occur already, for arguments and results.
#include "backends/m68k/allocate/interference.hpp"

#include <algorithm>

#include "backends/m68k/form/mentions.hpp"

namespace poly8::m68k {
namespace {

// How many registers may be live at one point. Beyond it, some are spilled without being weighed. Each definition adds
// an edge for every live register, so this keeps the graph's size linear in the routine's. Only 15 could stay anyway.
constexpr size_t kMostLive = 64;

// A sparse set (Briggs and Torczon): no operation takes time in proportion to the number of registers.
class LiveSet {
public:
    explicit LiveSet(Register count) : positions(count, kNone) {}

    const std::vector<Register>& members() const { return list; }

    void insert(Register number) {
        if (positions[number] != kNone) return;

        positions[number] = static_cast<uint32_t>(list.size());
        list.push_back(number);
    }

    // The last member fills the gap.
    void erase(Register number) {
        if (positions[number] == kNone) return;

        list[positions[number]] = list.back();
        positions[list.back()] = positions[number];
        list.pop_back();
        positions[number] = kNone;
    }

    void clear() {
        while (!list.empty()) erase(list.back());
    }

private:
    std::vector<Register> list;
    std::vector<uint32_t> positions;  // by Register: where it is in the list
};

class GraphBuilder {
public:
    explicit GraphBuilder(const Routine& routine)
        : routine(routine),
          graph{std::vector<Node>(routine.registerCount), findLiveIn(routine)},
          live(routine.registerCount),
          lastSeen(routine.registerCount) {}

    Interference run() {
        findWidths();
        for (uint32_t block = 0; block < routine.blocks.size(); ++block) walkBlock(block);

        // Edges were added without looking whether they were there.
        for (Node& node : graph.nodes) {
            std::ranges::sort(node.neighbours);
            node.neighbours.erase(std::ranges::unique(node.neighbours).begin(), node.neighbours.end());
        }
        return std::move(graph);
    }

private:
    void findWidths() {
        for (const Block& block : routine.blocks) {
            for (const Step& step : block.steps) {
                forEachMention(routine, step, [&](const Mention& mention) {
                    widen(mention.number, mention.read);
                    widen(mention.number, mention.written);
                });
            }
        }

        // Callers store all of a parameter that is in memory, even if only its low part is used.
        for (const Port& parameter : routine.parameters)
            if (isUsed(parameter)) widen(parameter.place.base, parameter.size);
    }

    void widen(Register number, Size size) {
        uint8_t& width = graph.nodes[number].width;
        width = std::max(width, static_cast<uint8_t>(bytesOf(size)));
    }

    bool isUsed(const Port& parameter) const {
        return parameter.place.isRegister() && graph.nodes[parameter.place.base].isUsed();
    }

    void walkBlock(uint32_t block) {
        // No real register is live out of a block: selection sets each just before the call or return that reads it.
        live.clear();
        liveReal = 0;
        for (const uint32_t next : routine.blocks[block].successors)
            for (const Register number : graph.liveIn[next]) makeLive(number);

        const std::vector<Step>& steps = routine.blocks[block].steps;
        for (auto step = steps.rbegin(); step != steps.rend(); ++step) stepBack(*step, block);

        // The caller defines all parameters at once, so they interfere with each other and with all that is live at the
        // entry. That includes one that is dead there, because its first mention overwrites it: the caller still writes
        // its register.
        if (block != kEntryBlock) return;
        for (const Port& parameter : routine.parameters)
            if (isUsed(parameter)) makeLive(parameter.place.base);
        for (const Register number : live.members()) define(number, kNoRegister);
    }

    // Takes the live sets from after the step to before it.
    void stepBack(const Step& step, uint32_t block) {
        if (step.transfer != kNone) crossTransfer(step.transfer, block);

        // Colouring ranks a short live range above a long one that gains as much.
        for (const Register number : live.members()) ++graph.nodes[number].length;

        const Register copied = step.isCopy() ? step.source.base : kNoRegister;
        forEachMention(routine, step, [&](const Mention& mention) {
            lastSeen[mention.number] = ++clock;
            if (mention.written != Size::None) define(mention.number, copied);
        });

        // Kills come before uses, so that a register stays live in `move (a),a`.
        forEachMention(routine, step, [&](const Mention& mention) {
            if (mention.kills) makeDead(mention.number);
        });
        forEachMention(routine, step, [&](const Mention& mention) {
            if (!mention.kills) makeLive(mention.number);
        });
    }

    // A value that lives across a call may be in a register that the call clobbers, at the price of a push and a pop.
    // But the pop would destroy a result, and nothing can be pushed around a callee that reaches into the stack
    // (`maySave` is false).
    void crossTransfer(uint32_t number, uint32_t block) {
        const Transfer& transfer = routine.transfers[number];
        const RegisterSet unusable = registersIn(transfer.gives) | (transfer.maySave ? 0 : transfer.clobbers);
        for (const Register crossing : live.members()) {
            graph.nodes[crossing].forbidden |= unusable;
            graph.nodes[crossing].calls.push_back({number, block});
        }

        // Before the call, only its arguments are in real registers.
        liveReal = registersIn(transfer.reads);
    }

    // `number` is written while the live sets are live. `copied` holds the same value, or is kNoRegister. A real
    // register is no node, so an edge to one is recorded in the other side's `forbidden`.
    void define(Register number, Register copied) {
        if (!isVirtual(number)) {
            for (const Register other : live.members())
                if (other != copied) graph.nodes[other].forbidden |= setOf(number);
            return;
        }

        // `move d0,x` lets x take d0, even if d0 lives on.
        const bool copiesReal = copied != kNoRegister && !isVirtual(copied);
        graph.nodes[number].forbidden |= copiesReal ? liveReal & ~setOf(copied) : liveReal;
        for (const Register other : live.members()) {
            if (other == number || other == copied) continue;
            graph.nodes[number].neighbours.push_back(other);
            graph.nodes[other].neighbours.push_back(number);
        }
    }

    void makeDead(Register number) {
        if (isVirtual(number))
            live.erase(number);
        else
            liveReal &= static_cast<RegisterSet>(~setOf(number));
    }

    void makeLive(Register number) {
        if (!isVirtual(number)) {
            liveReal |= setOf(number);
            return;
        }
        if (graph.nodes[number].isPrespilled) return;

        live.insert(number);
        if (live.members().size() <= kMostLive) return;

        // One too many is live, so one is prespilled: it leaves the graph for good, and will live in memory. The walk
        // goes backwards, so within a block the one seen longest ago is the one whose next use is furthest. Across
        // blocks that is only a guess.
        const Register furthest = std::ranges::min(live.members(), {}, [&](Register each) { return lastSeen[each]; });
        graph.nodes[furthest].isPrespilled = true;
        live.erase(furthest);
    }

    const Routine& routine;
    Interference graph;
    LiveSet live;  // virtual registers
    RegisterSet liveReal = 0;
    std::vector<uint32_t> lastSeen;  // by Register: the clock at its latest mention in the walk
    uint32_t clock = 0;
};

}  // namespace

Interference findInterference(const Routine& routine) { return GraphBuilder(routine).run(); }

}  // namespace poly8::m68k
