// Solves the constraint graph of the points-to analysis; address_flow.hpp defines its terms. Three kinds of facts
// spread through the graph, each to a fixed point:
//   - regions go forwards: which variables a value may point into;
//   - non-addresses go forwards: whether an address may also be a number or null;
//   - sinks go backwards: whether a value may get outside, be stored through, or be called.
// Regions come first and are then final, because a node that has none is a number by default. The other two depend on
// each other: a store through a number lets the stored value escape, and an escaped variable may be given a number.
//
// A *region* is a variable's bit in a points-to set. A *number* is a value that is not made from a variable's address.
// The *outside* is assembly, devices and unknown callers, and what reaches it *escapes*. The header lists the
// assumptions on which the results rest.
//
// There is a node for each value, and two for each symbol: its address and its contents. Each region has two as well,
// for what is *stored* into it through pointers and what is *loaded* from it. They spare each access an edge to every
// variable that it may reach. For example:
//
//     p = &a              address(a) -> p             p gets a's region, and so does each access through p
//     @(p) = &b           address(b) -> stored(a)     added by connectAccess(); stored(a) -> content(a) is there
//     q = @(p)            loaded(a) -> q              likewise; content(a) -> loaded(a) is there. q gets b's region
//     @($d000) = q        a store through a number    kOutside goes back from q to address(b), so b escapes
//
// An edge's Flow says only when its target may be a number. A Copy passes on a number, a term of a sum (PlusSmall,
// PlusAny) that is never an address is only an offset, and other arithmetic (Scrambled) makes a number of an address.
#include "backends/analysis/program/address_flow.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace poly8::analysis {
namespace {

// If variables have to share regions, those with initial data get this many, and the others get the rest. So a pointer
// to a string or a table is still never confused with one to a buffer.
constexpr uint32_t kInitialDataRegions = 6;

constexpr uint32_t kFirstRegion = 1;  // the number of its bit

}  // namespace

AddressFlow::AddressFlow(const Module& module, const CallGraph& graph)
    : module(module), functionNodes(module.functions.size()), regions(module.symbols.size()) {
    buildGraph(graph);
    connectedRegions.resize(pointerAccesses.size());

    // What points where. The third step adds edges for addresses that the program may rebuild by counting or comparing,
    // which it can judge only once the ordinary flows are known. The last two spread the regions that they add.
    assignRegions();
    spreadRegions();
    followExaminedAddresses();
    markDistances();

    // The starting facts of the other two kinds. `escaping` has the nodes that are handed to the outside directly.
    // followCalledVariables() lets the contents of a variable escape if it is run as code. It asks which variables are
    // written, so the stores are marked before it.
    findFirstNumbers();
    for (const uint32_t node : escaping) addSinks(node, kOutside);
    for (const Access& access : pointerAccesses)
        if (instructionOf(access).op == Op::Store) addSinks(access.node, kStoreAddress);
    followCalledVariables();

    // The marks only grow, and there are finitely many, so this ends.
    do {
        spreadNonAddresses();
    } while (followEscapes());
}

// Gives a region to each variable whose address flows anywhere.
void AddressFlow::assignRegions() {
    std::vector<SymbolId> addressTaken;
    for (uint32_t at = 0; at < module.symbols.size(); ++at) {
        const auto id = static_cast<SymbolId>(at);
        if (module[id].kind == SymbolKind::Variable && nodes[addressNode(id)].lastOut != kNone)
            addressTaken.push_back(id);
    }

    // Shared regions are dealt out in turn, so that variables which are declared together get different ones.
    uint32_t withData = 0;
    uint32_t withoutData = 0;
    for (uint32_t at = 0; at < addressTaken.size(); ++at) {
        const SymbolId id = addressTaken[at];
        uint32_t region = kFirstRegion;
        if (addressTaken.size() <= kRegionCount)
            region += at;
        else if (module[id].initial.empty())
            region += kInitialDataRegions + withoutData++ % (kRegionCount - kInitialDataRegions);
        else
            region += withData++ % kInitialDataRegions;
        regions[index(id)] = 1U << region;

        // Accesses through pointers meet the variable at its region's two nodes. The first edge is PlusSmall, though
        // nothing is added: a Copy from a node without addresses makes a number, and so a region into which nothing is
        // ever stored would count as a source of numbers.
        connect(storedNode(region), contentNode(id), Flow::PlusSmall);
        connect(contentNode(id), loadedNode(region));
        addRegions(addressNode(id), 1U << region);
    }
}

void AddressFlow::addRegions(uint32_t node, uint32_t more) {
    if ((more & ~nodes[node].regions) == 0) return;
    nodes[node].regions |= more;
    worklist.push_back(node);
}

// The worklist is taken in waves, so that a node which many addresses reach passes them on together.
void AddressFlow::spreadRegions() {
    while (!worklist.empty()) {
        std::vector<uint32_t> wave = std::exchange(worklist, {});
        std::ranges::sort(wave);
        wave.erase(std::unique(wave.begin(), wave.end()), wave.end());

        for (const uint32_t node : wave) {
            for (uint32_t at = nodes[node].lastOut; at != kNone; at = edges[at].previousOut)
                addRegions(edges[at].to, nodes[node].regions);
            if (nodes[node].access != kNone) connectAccess(nodes[node].access);
        }
    }
}

// Adds the edges for each region that an access has newly been found to reach:
//     x = @(p)    loaded(region) -> x
//     @(p) = x    x -> stored(region)
// The source of a new edge may be off the worklist already, so its regions are passed on here.
void AddressFlow::connectAccess(uint32_t number) {
    const Access& access = pointerAccesses[number];
    const Instruction& instruction = instructionOf(access);
    const uint32_t fresh = nodes[access.node].regions & ~connectedRegions[number];
    connectedRegions[number] |= fresh;

    for (uint32_t left = fresh; left != 0; left &= left - 1) {
        const auto region = static_cast<uint32_t>(std::countr_zero(left));
        if (instruction.op == Op::Load) {
            const uint32_t result = nodeOf(access.function, access.instruction);
            connect(loadedNode(region), result);
            addRegions(result, nodes[loadedNode(region)].regions);
        } else {
            const ValueId stored = instruction.operands[kStored];
            connectValue(access.function, stored, storedNode(region));
            addRegions(storedNode(region), nodes[nodeOf(access.function, stored)].regions);
        }
    }
}

// The distance `&b - &a` leads from one variable to the other, so `a[&b - &a]` leaves `a`. The optimizer recognizes
// such an index by its having two regions. If a and b share a region it has only one, so it gets a neighbouring one
// too.
void AddressFlow::markDistances() {
    // With no more variables than bits, each has its own, and a distance has two already.
    const auto withRegion = std::ranges::count_if(regions, [](uint32_t region) { return region != 0; });
    if (withRegion <= kRegionCount) return;

    for (uint32_t node = 0; node < nodes.size(); ++node) {
        const bool isDistance = nodes[node].subtrahend != kNone && mayBeAddress(nodes[node].subtrahend);
        const uint32_t own = nodes[node].regions;
        if (!isDistance || !std::has_single_bit(own)) continue;

        // The extra region is the bit below, or the one above for the first, since bit 0 is taken. Which variables it
        // stands for does not matter: a larger points-to set is always safe.
        const bool isFirst = own == 1U << kFirstRegion;
        addRegions(node, isFirst ? own << 1 : own >> 1);
    }
    spreadRegions();
}

// Marks the nodes that get a number along one edge, and puts them on the worklist. See Flow.
void AddressFlow::findFirstNumbers() {
    for (const Edge& edge : edges) {
        const bool copiesNumber = edge.flow == Flow::Copy && !mayBeAddress(edge.from);
        const bool scramblesAddress = edge.flow == Flow::Scrambled && mayBeAddress(edge.from);
        if (copiesNumber || scramblesAddress) nodes[edge.to].nonAddresses |= kNumber;
    }

    for (uint32_t node = 0; node < nodes.size(); ++node)
        if (mayBeAddress(node) && nodes[node].nonAddresses != 0) worklist.push_back(node);
}

// Only a node that may be an address passes the news on. Any other is an offset in the sums that it goes into, and its
// copies have been marked by findFirstNumbers().
void AddressFlow::addNonAddresses(uint32_t node, uint8_t more) {
    if ((more & ~nodes[node].nonAddresses) == 0) return;
    nodes[node].nonAddresses |= more;
    if (mayBeAddress(node)) worklist.push_back(node);
}

void AddressFlow::spreadNonAddresses() {
    // A number that is stored through a pointer must reach the variables, even if no address is ever stored with it.
    // Such a node is not put on the worklist by addNonAddresses(), so all of them are put there in each round.
    for (uint32_t region = kFirstRegion; region <= kRegionCount; ++region) worklist.push_back(storedNode(region));

    while (!worklist.empty()) {
        const uint32_t node = worklist.back();
        worklist.pop_back();
        const uint8_t held = nodes[node].nonAddresses;
        if (held == 0) continue;

        // Null plus a small offset, such as a field of a null pointer, stays null.
        // Null plus a wider term is that term, which may be any number.
        for (uint32_t at = nodes[node].lastOut; at != kNone; at = edges[at].previousOut)
            addNonAddresses(edges[at].to, edges[at].flow == Flow::PlusAny ? uint8_t{kNumber} : held);
    }
}

// Marks the node, and all that flows into it.
void AddressFlow::addSinks(uint32_t node, uint8_t more) {
    if ((more & ~nodes[node].sinks) == 0) return;

    std::vector<uint32_t> pending{node};
    while (!pending.empty()) {
        Node& next = nodes[pending.back()];
        pending.pop_back();
        if ((more & ~next.sinks) == 0) continue;

        next.sinks |= more;
        for (uint32_t at = next.lastIn; at != kNone; at = edges[at].previousIn) pending.push_back(edges[at].from);
    }
}

// Adds what the outside can do with what it has, and returns whether that has shown anything new.
bool AddressFlow::followEscapes() {
    bool moreEscapes = false;
    const auto letEscape = [&](uint32_t node) {
        moreEscapes |= (nodes[node].sinks & kOutside) == 0;
        addSinks(node, kOutside);
    };

    // A pointer that may be a number may point outside. What is stored there escapes, and what is loaded is a number.
    for (const Access& access : pointerAccesses) {
        if (!mayBeNumber(access)) continue;
        const Instruction& instruction = instructionOf(access);
        if (instruction.op == Op::Store)
            letEscape(nodeOf(access.function, instruction.operands[kStored]));
        else
            addNonAddresses(nodeOf(access.function, access.instruction), kNumber);
    }

    // The outside can read the addresses in a variable that has escaped, and write numbers into it.
    for (uint32_t at = 0; at < module.symbols.size(); ++at) {
        const auto id = static_cast<SymbolId>(at);
        if (!escapes(id)) continue;
        letEscape(contentNode(id));
        addNonAddresses(contentNode(id), kNumber);
    }
    return moreEscapes || !worklist.empty();
}

}  // namespace poly8::analysis
