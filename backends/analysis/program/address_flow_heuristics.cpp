// The heuristics of the points-to analysis. They cover two ways in which a program can use a variable's address
// although no chain of assignments carries it there. If one is missed, the optimizer takes the variable for unread or
// constant.
//
// THE GRAPH. The analysis has built and solved a graph in which an edge says "this value may flow into that one". There
// are three kinds of node:
// - A *value node* is an SSA value, a parameter, a result, a call's target, or the address of one load or store.
// - Each symbol has an *address node* for `&a`, and one *content node* for all that it holds, in any field or element.
// - A *region* is a variable's bit in a points-to set. Each has two *region nodes*, for what is stored into it through
//   pointers and for what is loaded from it. So `@(p) = x; y = @(p)`, with p = &a, is the path
//
//       x -> region node (stored) -> content(a) -> region node (loaded) -> y
//
// A node that some variable's address flows into has that variable's region, and mayBeAddress() holds. Any other value
// is a *number*. An access through a number is taken to reach only memory that is no variable, and the variables that
// have *escaped*, which means that assembly, a device or an unknown caller may have their address.
//
// 1. REBUILT ADDRESSES. A program can *examine* an address, and make a number that equals it from what it has learnt:
//
//     q = 0;  while q < &a { q++ }        ; q ends as &a, but no edge leads from &a to q
//     @(q) = 1                            ; so this seems unable to change `a`
//
// The safe answer is to let every examined address escape. But ordinary programs compare and test pointers all the
// time, and their variables would all be given up. So followExaminedAddresses() takes three steps:
// - It grades each examination by how much it reveals (noteExamined), and walks back to the variables (sourcesOf). Here
//   the comparison *measures* `a`.
// - It finds the accesses whose pointers have no known origin (findUnknownPointers). Here that is `@(q)`.
// - It adds edges from those variables' addresses to those accesses (letPointTo). Then `@(q) = 1` may write `a`.
//
// 2. CALLED VARIABLES. A program can put an address into machine code of its own making, and call that:
//
//     code[0] = $ee;  code[1] = lsb(&a);  code[2] = msb(&a);  code[3] = $60       ; inc a / rts
//     call(&code)                                                                 ; no Store in the IR writes `a`
//
// followCalledVariables() lets the addresses in such a variable escape.
//
// These rules are heuristics, and prove nothing: a program that rebuilds an address in a way that they grade too low is
// compiled wrongly. A rule that fires needlessly only costs optimization.
#include <algorithm>
#include <utility>

#include "backends/analysis/program/address_flow.hpp"

namespace poly8::analysis {
namespace {

// In bytes: the widest integer. A larger variable is an array or a struct, whose one content node mixes its parts.
constexpr uint32_t kLargestScalar = 4;

// Whether the operation can bring out any digit of its operand, as `p >> 4`, `p % 10`, or `p & bit` with a moving bit
// do.
//
// An And with a constant is left out, as it mostly tests an alignment. So are Or and Xor, which do not isolate digits,
// and Trunc and High, by which every split array stores its pointers. The results of all these keep the operand's
// regions, so what the program goes on to do with them is graded in its turn: `lsb(p) >> 4` does take p apart.
bool takesApart(const Function& function, const Instruction& instruction) {
    if (instruction.op == Op::And) return !function.isConstant(instruction.operands[1]);
    return has(instruction.op, Shifts | MultipliesOrDivides);
}

// x - 1, or x + -1.
bool isDecrement(const Function& function, const Instruction& instruction) {
    if (instruction.op == Op::Sub) return function.isConstant(instruction.operands[1], 1);
    return instruction.op == Op::Add && function.isConstant(instruction.operands[1], maskOf(instruction.type));
}

// Whether the value is a counter that goes down. A loop may test it after the step (`n - 1 != 0`) or before (`n != 0`,
// where n is the phi that takes n - 1).
bool countsDown(const Function& function, const Instruction& value) {
    const auto isDecremented = [&](ValueId operand) { return isDecrement(function, function[operand]); };
    return isDecrement(function, value) || (value.op == Op::Phi && std::ranges::any_of(value.operands, isDecremented));
}

std::vector<uint32_t> joined(std::vector<uint32_t> first, const std::vector<uint32_t>& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

}  // namespace

// The nodes of the values that the program examines, by how much that can tell it about an address p:
//
//     tested          if p > $4000        if p & 1 != 0       p--
//     measured        while q < p         repeat p            when p { ... }      digits[lsb(p)]
//     takenApart      p >> 8              p / 10              p & bit
struct AddressFlow::Examined {
    std::vector<uint32_t> tested;      // a bit or two: compared with a constant, masked, branched on or decremented
    std::vector<uint32_t> measured;    // the whole number: compared with a variable, counted down to 0, or looked up
    std::vector<uint32_t> takenApart;  // its digits: shifted, multiplied or divided
};

// The variables whose addresses flow into the given nodes, found by walking the edges backwards. `how` says what memory
// the walk may pass through. From the node of x, it finds `a` in these cases:
//
//     Through::Scalars        g = &a;        x = g            only scalar variables
//     Through::Tables         t[i] = &a;     x = t[j]         also arrays and structs that are accessed by name
//     Through::Pointers       p.next = &a;   x = p.count      also whatever is accessed through a pointer
//
// Fields and elements are not told apart, so the count in the last line seems to be the pointer beside it. Each level
// therefore finds all that the one before does and more, but more of it wrongly.
std::vector<SymbolId> AddressFlow::sourcesOf(std::vector<uint32_t> pending, Through how) const {
    std::vector<SymbolId> sources;
    std::vector<bool> seen(nodes.size());
    while (!pending.empty()) {
        const uint32_t node = pending.back();
        pending.pop_back();
        if (seen[node] || !mayBeAddress(node)) continue;
        seen[node] = true;

        // Value nodes are always passed. A node that is of neither kind is a symbol's address or its contents.
        if (isRegionNode(node)) {
            if (how != Through::Pointers) continue;
        } else if (!isValueNode(node)) {
            const SymbolId symbol = symbolAt(node);
            if (node == addressNode(symbol)) sources.push_back(symbol);
            const bool isTable = node == contentNode(symbol) && module[symbol].size > kLargestScalar;
            if (isTable && how == Through::Scalars) continue;
        }

        // `subtrahend` is the node of b if this one is a - b. The distance between two addresses, such as the length
        // `end - start` of a string, does not tell where either lies, so the walk stops at one.
        const uint32_t subtrahend = nodes[node].subtrahend;
        if (subtrahend != kNone && mayBeAddress(subtrahend)) continue;
        for (uint32_t at = nodes[node].lastIn; at != kNone; at = edges[at].previousIn)
            pending.push_back(edges[at].from);
    }
    return sources;
}

// By node: whether it is one of the given nodes, or made from one by copies and sums, and so points where that does. An
// edge is Scrambled if it stands for any other arithmetic, such as `p ^ n`, whose result may point anywhere.
std::vector<bool> AddressFlow::descendants(std::vector<uint32_t> pending) const {
    std::vector<bool> reached(nodes.size());
    while (!pending.empty()) {
        const uint32_t node = pending.back();
        pending.pop_back();
        if (reached[node]) continue;
        reached[node] = true;

        for (uint32_t at = nodes[node].lastOut; at != kNone; at = edges[at].previousOut)
            if (edges[at].flow != Flow::Scrambled) pending.push_back(edges[at].to);
    }
    return reached;
}

// If the instruction examines an address, adds its operands to the list that fits.
void AddressFlow::noteExamined(FunctionId id, const Instruction& instruction, Examined& examined) const {
    const Function& function = module[id];
    const std::vector<ValueId>& operands = instruction.operands;
    const Op op = instruction.op;
    const auto isAddress = [&](ValueId operand) { return mayBeAddress(nodeOf(id, operand)); };
    if (std::ranges::none_of(operands, isAddress)) return;

    // The two everyday comparisons are exempt: `p != 0`, and `p < end` between two addresses. Neither tells where
    // anything lies. It is enough that both sides *may* be addresses, so a counter that is kept in one variable with
    // real pointers goes unnoticed. Halves are not exempt: `lsb(p) == 0` does tell something.
    //
    // A test for null is not harmless if it ends a count. `repeat p { q++ }` makes as many trips as the address says.
    const bool compares = has(op, Compares);
    if (compares && function[operands[0]].type == module.pointerType()) {
        const bool testsForNull = (op == Op::Eq || op == Op::Ne) && function.isConstant(operands[1], 0);
        if (testsForNull && countsDown(function, function[operands[0]]))
            examined.measured.push_back(nodeOf(id, operands[0]));
        if (testsForNull || std::ranges::all_of(operands, isAddress)) return;
    }

    const auto isConstant = [&](ValueId operand) { return function.isConstant(operand); };
    const bool comparesWithVariable = compares && std::ranges::none_of(operands, isConstant);

    // A Switch, or an index into a named table as in `digits[lsb(p)]`, can map each address to anything, and so reveals
    // all of it. A load through a pointer is the ordinary use of an address, and reveals nothing. No Store counts: its
    // operand is usually just a pointer being saved (`g = p`), which the graph follows. The price is that a program
    // which marks `t[lsb(p)] = 1` and then searches for the mark goes unnoticed.
    const bool looksUp = op == Op::Switch || (op == Op::Load && instruction.symbol != SymbolId::None);
    const bool masks = op == Op::And || op == Op::Xor || op == Op::Or;
    const auto addOperandsTo = [&](std::vector<uint32_t>& list) {
        for (const ValueId operand : operands) list.push_back(nodeOf(id, operand));
    };

    // A decrement stands in for the counts whose test the rule above cannot see: the counter is reloaded from memory,
    // or the loop branches on a CPU flag. It gets the lowest grade, since it may only be a pointer that walks
    // backwards. An increment gets none, because nearly every pointer into a buffer has one.
    if (takesApart(function, instruction))
        addOperandsTo(examined.takenApart);
    else if (looksUp || comparesWithVariable)
        addOperandsTo(examined.measured);
    else if (compares || masks || op == Op::Branch || isDecrement(function, instruction))
        addOperandsTo(examined.tested);
}

// By node: whether it is the address of an access that could go through a rebuilt address. A rebuilt address is a value
// of unknown origin: it is made neither from a variable's address nor from an origin that `isExempt` (by node) accepts.
//
//     Unknown::Always         q = count();                    @(q) = 1
//     Unknown::Sometimes      q = count();  if c { q = &b }   @(q) = 1        and the first kind too
std::vector<bool> AddressFlow::findUnknownPointers(const std::vector<bool>& isExempt, Unknown when) const {
    const auto isUnknown = [&](uint32_t node) { return !mayBeAddress(node) && !isExempt[node]; };

    // A pointer is sometimes unknown if an unknown value is copied to where addresses go too. Only a value or a scalar
    // variable counts as such a place: a struct that has both numbers and pointers does not really mix them. Nor does a
    // region node, which stands for whole variables. Any other node is a symbol's, and is judged by that symbol's size.
    const auto isScalar = [&](uint32_t node) {
        return isValueNode(node) || (!isRegionNode(node) && module[symbolAt(node)].size <= kLargestScalar);
    };
    std::vector<uint32_t> mixed;
    if (when == Unknown::Sometimes) {
        for (const Edge& edge : edges) {
            const bool copiesUnknownValue = edge.flow == Flow::Copy && isValueNode(edge.from) && isUnknown(edge.from);
            if (copiesUnknownValue && isScalar(edge.to) && mayBeAddress(edge.to)) mixed.push_back(edge.to);
        }
    }
    const std::vector<bool> isMixed = descendants(mixed);

    std::vector<bool> found(nodes.size());
    for (const Access& access : pointerAccesses) {
        // `@($0400 + i)`, with a byte for i, stays in a place that the program has stated.
        const Function& function = module[access.function];
        const std::vector<ValueId>& operands = instructionOf(access).operands;
        const bool staysNearConstant =
            function.isConstant(operands[kBase]) && function[operands[kIndex]].type == Type::I8;

        // `isNamed` is an access such as `t[i]`, which is on this list only because i is wider than a byte. Its node is
        // the offset from t, and being a number is normal for that. It leaves t only as in `t[&b - &t]`, and then the
        // ordinary edges have already brought b's region to the node.
        if (access.isNamed || staysNearConstant) continue;

        found[access.node] = isUnknown(access.node) || isMixed[access.node];
    }
    return found;
}

// Lets each of the accesses that `pointers` marks reach each of the variables. One node between them saves an edge for
// every pair:
//
//     address(a), address(b), ...  ->  rebuilt  ->  each access
//
// The second edges are Scrambled, the kind that passes regions on and also marks its target as a possible number.
// Without that mark, an access that gained a region would no longer seem able to reach a device.
void AddressFlow::letPointTo(const std::vector<bool>& pointers, const std::vector<SymbolId>& variables) {
    if (variables.empty()) return;

    const uint32_t rebuilt = addNodes(1);
    for (const Access& access : pointerAccesses)
        if (pointers[access.node]) connect(rebuilt, access.node, Flow::Scrambled);
    for (const SymbolId variable : variables) {
        connect(addressNode(variable), rebuilt);

        // spreadRegions() passes on only the regions that a node has newly gained. The address node got its own before
        // this edge existed, so the first step is taken here.
        addRegions(rebuilt, regionOf(variable));
    }
}

void AddressFlow::followExaminedAddresses() {
    Examined examined;
    for (const FunctionId id : module.functionIds())
        for (const Block& block : module[id].blocks)
            for (const ValueId value : block.code) noteExamined(id, module[id][value], examined);

    // With the digits of an address a program can do anything, such as print them or hand them to a device, so the
    // variable escapes. That is the dearest verdict, and is given only on the surest walk, through scalars.
    for (const SymbolId variable : sourcesOf(examined.takenApart, Through::Scalars))
        escaping.push_back(addressNode(variable));

    // These pointers have a known origin, and so are not suspected:
    // - One that is made from the address of a function, a label or a Fixed symbol (memory at a stated address).
    // - Less surely, one that is made from a *large* constant, which is one that does not fit a byte. `q = $0400` is
    //   nearly always meant as that place, but `q = $0400; while q < p { q++ }` still ends at p.
    //
    // A constant that is or-ed in (`isMask`) is no origin, because that is how an address is copied bit by bit:
    //
    //     if p & $0400 != 0 { q |= $0400 }
    std::vector<uint32_t> origins;
    for (uint32_t at = 0; at < module.symbols.size(); ++at)
        if (module.symbols[at].kind != SymbolKind::Variable) origins.push_back(addressNode(static_cast<SymbolId>(at)));
    const std::vector<bool> isFromSymbol = descendants(origins);
    for (const LargeConstant& constant : largeConstants)
        if (!constant.isMask) origins.push_back(constant.node);
    const std::vector<bool> isFromSymbolOrConstant = descendants(origins);

    // Three sets of accesses, each within the one before. All sets are found before letPointTo() changes the graph,
    // after which the pointers would seem to be addresses.
    const std::vector<bool> evenFromConstants = findUnknownPointers(isFromSymbol, Unknown::Sometimes);
    const std::vector<bool> sometimesUnknown = findUnknownPointers(isFromSymbolOrConstant, Unknown::Sometimes);
    const std::vector<bool> alwaysUnknown = findUnknownPointers(isFromSymbolOrConstant, Unknown::Always);

    // Four sets of variables. Two things can make it doubtful that a variable's address is really rebuilt: the
    // examination is slight (`tested`), or the walk back went through memory in which numbers and pointers are mixed
    // up. `measured` has neither doubt, `tested` has the first, `inTables` has the second, and `anywhere` may have
    // both.
    const std::vector<uint32_t> closelyExamined = joined(examined.takenApart, examined.measured);
    const std::vector<SymbolId> measured = sourcesOf(examined.measured, Through::Scalars);
    const std::vector<SymbolId> tested = sourcesOf(examined.tested, Through::Scalars);
    const std::vector<SymbolId> inTables = sourcesOf(closelyExamined, Through::Tables);
    const std::vector<SymbolId> anywhere = sourcesOf(joined(closelyExamined, examined.tested), Through::Pointers);

    // The fewer the doubts about a variable, the wider the set of accesses that is taken to reach it:
    //
    //     no doubt      while q < &a                any pointer that may be a number, even one that starts at $0400
    //     one doubt     if &a > $4000               those of them that do not start from a large constant
    //                   while q < t[i]
    //     the rest      if node.count > 3           only those that are never a variable's address
    //
    // The ranking is a judgement, and follows from no theorem. Giving the last row the first row's accesses would let
    // each write to the screen through a pointer seem to change every struct that has a count and a link.
    letPointTo(evenFromConstants, measured);
    letPointTo(sometimesUnknown, tested);
    letPointTo(sometimesUnknown, inTables);
    letPointTo(alwaysUnknown, anywhere);
    spreadRegions();
}

// By symbol: whether the target of a call is loaded from it, by name as in `call(steps[n])`, or through a pointer as in
// `call(state.step)`. followCalledVariables() must have spread kCallTarget already.
std::vector<bool> AddressFlow::findCallTables() const {
    const auto isCalled = [&](FunctionId id, ValueId value) {
        return (nodes[nodeOf(id, value)].sinks & kCallTarget) != 0;
    };
    std::vector<bool> isTable(module.symbols.size());

    // The pointer may itself come from a named array, as in `state = states[n]`, so the walk passes through tables. It
    // does not pass through pointers: what is found here is excused from being code, so finding too much is the unsafe
    // side.
    std::vector<uint32_t> tablePointers;
    for (const Access& access : pointerAccesses)
        if (isCalled(access.function, access.instruction)) tablePointers.push_back(access.node);
    for (const SymbolId table : sourcesOf(tablePointers, Through::Tables)) isTable[index(table)] = true;

    for (const FunctionId id : module.functionIds()) {
        for (const Block& block : module[id].blocks) {
            for (const ValueId value : block.code) {
                const Instruction& load = module[id][value];
                const bool isNamedLoad = load.op == Op::Load && load.symbol != SymbolId::None;
                if (isNamedLoad && isCalled(id, value)) isTable[index(load.symbol)] = true;
            }
        }
    }
    return isTable;
}

// A variable that is called holds machine code, which may do anything with the addresses in it. So its contents escape.
//
// A node's *sinks* say where its value may end up: kCallTarget as the target of a call or jump, and kOutside where it
// escapes. addSinks() marks a node and all that flows into it, so kOutside on a content node reaches every address that
// is stored in that variable. `callTargets` has a node for each indirect call or jump.
void AddressFlow::followCalledVariables() {
    for (const uint32_t target : callTargets) addSinks(target, kCallTarget);

    // Only a variable's address has a region. That of a sub has none, so most programs are done here.
    if (std::ranges::none_of(callTargets, [&](uint32_t target) { return mayBeAddress(target); })) return;

    // The plain case: the variable's address gets to the call through values and scalars.
    for (const SymbolId code : sourcesOf(callTargets, Through::Scalars)) addSinks(contentNode(code), kOutside);

    // The doubtful case: the target is loaded from a table or a struct. With `call(state.step)`, the `&buffer` in
    // `state.data` seems to be called too, and so does the `&other` in `state.next`. Two tests thin these out:
    // - A variable from which targets are loaded, as `other` is, is a table and no code.
    // - Code gets an address either by being written, or from initial data that has single bytes of one, as in `[$ee,
    //   lsb(&a), msb(&a), $60]`. Constant data with whole addresses is taken for a table of pointers.
    const std::vector<bool> isCallTable = findCallTables();
    const auto isOneByte = [](const Relocation& relocation) { return relocation.part != AddressPart::Whole; };
    for (uint32_t at = 0; at < module.symbols.size(); ++at) {
        const auto id = static_cast<SymbolId>(at);
        const bool mayBeCalled =
            module[id].kind == SymbolKind::Variable && (nodes[addressNode(id)].sinks & kCallTarget) != 0;
        if (!mayBeCalled || isCallTable[at]) continue;

        if (isWritten(id) || std::ranges::any_of(module[id].relocations, isOneByte))
            addSinks(contentNode(id), kOutside);
    }
}

}  // namespace poly8::analysis
