// Refuses three mistakes, each of which would give a caller garbage, or run whatever the layout has put next:
//
//     sub sign(byte x) -> byte {  if x < 0 return -1  }           it can reach its end without a result
//     asmsub beep() {  %asm {{  sta $d418  }}  }                  it has no `rts`
//     sub next() -> uword {  goto other  }                        where `other` returns a byte, or nothing
//
// Each is a mistake only if control can get there, and that depends on whether the subs that are called on the way ever
// return: a sub with a result may well end in `panic("...")`. So all the program's subs go into one graph of program
// points. Most points are reached if any point that leads to them is. The point after a call needs two: the point
// before it, and the callee's return. One walk of this and/or graph then answers for the whole program, in linear time.
//
// It works on the checked tree and not on the IR, so that subs which nothing calls are judged too.
//
// Conditions other than constants are taken to go both ways, and labels to be reached, which errs towards refusing.
// Assembly and included files get the benefit of the doubt, so a mistake in them may be missed.
//
// Terms: an *asmsub* (Form::Assembly) is a sub written in assembly, which an inline one pastes at each call. An
// *extsub* (Form::External) is a routine at a fixed address, and a Plain sub a compiled one. A Declaration in a sub is
// a label. A *specialization* is a generic sub's copy for one list of types.
#include "backends/lower/refusals/missing_returns.hpp"

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "backends/assembler/language/ending.hpp"
#include "backends/lower/statement_queries.hpp"
#include "stdlib/names.hpp"

namespace poly8::lower {
namespace {

using sema::ExpressionKind;
using sema::StatementKind;

// The library's bodies are checked only as they are reached, so its subs that never return are known by name.
bool isLibraryNoReturn(const sema::Sub& sub) {
    return std::ranges::count(library::kNoReturnMembers, sub.name) != 0 &&
           std::ranges::count(library::kNoReturnBlocks, sub.parent->name) != 0;
}

bool isConstantTrue(const sema::Expression& value) { return value.is(ExpressionKind::Integer) && value.integer != 0; }
bool isConstantFalse(const sema::Expression& value) { return value.is(ExpressionKind::Integer) && value.integer == 0; }

// Results of the same sizes travel in the same places, whatever their signs.
bool haveCompatibleResults(const sema::Sub& one, const sema::Sub& other) {
    const auto isFloat = [](const sema::SubResult& result) { return result.type->base()->is(sema::TypeKind::Float); };
    return std::ranges::equal(one.results, other.results, [&](const sema::SubResult& a, const sema::SubResult& b) {
        return a.type->scalarSize == b.type->scalarSize && isFloat(a) == isFloat(b);
    });
}

// An and/or graph, which finds the least set of points that can be reached from kAlways.
class PointGraph {
public:
    using Point = size_t;
    static constexpr Point kAlways = 0;
    static constexpr Point kNever = 1;

    // A point that is reached if any of those that are later linked to it is.
    Point newPoint() {
        nodes.emplace_back();
        return nodes.size() - 1;
    }

    void link(Point from, Point to) { nodes[from].successors.push_back(to); }

    Point either(Point one, Point other) {
        const Point point = newPoint();
        link(one, point);
        link(other, point);
        return point;
    }

    // A point that is reached only if both are. Nothing else may be linked to it later, since it merely counts to two,
    // and any two predecessors would then do.
    Point both(Point one, Point other) {
        const Point point = either(one, other);
        nodes[point].missing = 2;
        return point;
    }

    // Each point counts down as its predecessors are reached, and is itself reached, once, on getting to 0.
    void solve() {
        std::vector<Point> pending = {kAlways};
        while (!pending.empty()) {
            const Point point = pending.back();
            pending.pop_back();
            for (const Point next : nodes[point].successors)
                if (--nodes[next].missing == 0) pending.push_back(next);
        }
    }

    bool isReached(Point point) const { return nodes[point].missing <= 0; }

private:
    struct Node {
        int64_t missing = 1;  // how many more of the points that lead here must be reached
        std::vector<Point> successors;
    };

    std::vector<Node> nodes = {{.missing = 0}, {}};  // kAlways and kNever
};

using Point = PointGraph::Point;
constexpr Point kAlways = PointGraph::kAlways;
constexpr Point kNever = PointGraph::kNever;

// Builds the graph. Each `follow` function takes the point before a construct, and gives the point after it.
class ReturnChecker {
public:
    explicit ReturnChecker(Lowering& shared) : lowering(shared) {}

    void addSubsIn(const sema::Scope& scope) {
        for (const sema::Symbol* member : scope.members)
            if (member->is(sema::SymbolKind::Sub)) addWithNested(member->as<sema::Sub>());
    }

    void addWithNested(const sema::Sub& added) {
        if (added.isLibrary || added.form == sema::Sub::Form::External) return;
        addSub(added);
        addSubsIn(added);
    }

    void report() {
        graph.solve();
        for (Mistake& mistake : mistakes)
            if (graph.isReached(mistake.point)) lowering.diagnostics.error(mistake.span, std::move(mistake.message));
    }

private:
    struct Mistake {
        Point point = kNever;  // it is one only if this is reached
        Span span;
        std::string message;
    };

    struct Loop {
        Point latch = kNever;  // where `continue` goes
        Point exit = kNever;
    };

    // How a loop can end, other than by `break`.
    struct LoopExits {
        bool beforeFirstPass = false;
        bool afterPass = false;
    };

    // ---- Subs

    // The point that is reached if control can come back from a call of the sub or the label. It is made on first use,
    // and the sub's returns are linked to it when its body is followed, before or after. Code that is not followed (a
    // label, an extsub, most of the library) is taken to return.
    Point returnOf(const sema::Symbol& callee) {
        if (!callee.is(sema::SymbolKind::Sub)) return kAlways;
        const auto& called = callee.as<sema::Sub>();
        if (called.isLibrary) return isLibraryNoReturn(called) ? kNever : kAlways;
        if (called.form == sema::Sub::Form::External) return kAlways;

        const auto [entry, isNew] = returns.try_emplace(&callee);
        if (isNew) entry->second = graph.newPoint();
        return entry->second;
    }

    // As the source has it, and so without the suffix of a specialization.
    std::string quotedName(const sema::Sub& named) const {
        return "'" + std::string(lowering.sources.text(named.span)) + "'";
    }

    bool isLowered(const sema::Sub& candidate) const {
        const SymbolId symbol = lowering.existingSymbol(candidate);
        return symbol != SymbolId::None && lowering.routine(lowering.module[symbol].function).isReached;
    }

    void addSub(const sema::Sub& added) {
        sub = &added;

        // Programs put tables in asmsubs, only to give them a name. Those are never entered.
        const bool isAssembly = added.form == sema::Sub::Form::Assembly;
        const bool isTable = isAssembly && !added.body.empty() && isData(*added.body.front());
        const Point end = follow(added.body, isTable ? kNever : kAlways);
        graph.link(end, returnOf(added));

        // An inline asmsub is meant to run on. A module may hold asmsubs for several CPUs, which cannot all be read, so
        // only those count that the program needs.
        if (isAssembly && !added.isInline && isLowered(added))
            mistakes.push_back({end, added.span,
                                "the asmsub " + quotedName(added) +
                                    " can run on past its end; finish it with a return or a jump, or with the comment "
                                    "'; !notreached!' if it never gets there"});
        if (!isAssembly && !added.results.empty())
            mistakes.push_back(
                {end, added.span,
                 quotedName(added) + " has a result, but can reach its end without a 'return'; add one there"});
    }

    // ---- Statements

    Point follow(const sema::Statements& statements, Point point) {
        const auto takesNoRoom = [](const sema::Statement& statement) {
            return statement.kind == StatementKind::Declaration || statement.kind == StatementKind::Align;
        };

        size_t at = 0;
        while (at < statements.size()) {
            if (statements[at]->kind != StatementKind::Declaration) {
                point = follow(*statements[at++], point);
                continue;
            }

            // A row of labels may be entered from anywhere, unless it marks data. It marks the start of data that
            // follows it, or the end of data before it if it is the last thing in the list. So neither label here makes
            // the sub's end reachable:
            //
            //     return 1
            //     font:
            //     %asmbinary "font.bin"
            //     font_end:
            const bool followsData = at > 0 && isData(*statements[at - 1]);
            while (at < statements.size() && takesNoRoom(*statements[at])) ++at;
            const bool marksData = at < statements.size() ? isData(*statements[at]) : followsData;
            if (!marksData) point = kAlways;
        }
        return point;
    }

    Point follow(const sema::Statement& statement, Point point) {
        switch (statement.kind) {
            // Only a call that is a whole statement is looked at. One that gives a value is taken to return.
            case StatementKind::Evaluate: {
                const sema::Expression& call = *statement.as<sema::Evaluate>().expression;
                return call.is(ExpressionKind::Call) ? graph.both(point, returnOf(*call.symbol)) : point;
            }

            case StatementKind::If: return followIf(statement.as<sema::If>(), point);
            case StatementKind::When: return followWhen(statement.as<sema::When>(), point);
            case StatementKind::On: return followOn(statement.as<sema::On>(), point);

            case StatementKind::Goto: addJump(statement.as<sema::Goto>().target, point, statement.span); return kNever;
            case StatementKind::Return: graph.link(point, returnOf(*sub)); return kNever;
            case StatementKind::Break: graph.link(point, loops.back().exit); return kNever;
            case StatementKind::Continue: graph.link(point, loops.back().latch); return kNever;

            case StatementKind::Assembly: return followAssembly(statement.as<sema::Assembly>(), point);
            case StatementKind::Include:
                // On the VM a file is data that follows the sub. Elsewhere it may hold any code, which gets the benefit
                // of the doubt: it is taken to return.
                if (lowering.onVm()) return point;
                graph.link(point, returnOf(*sub));
                return kNever;

            // A `defer` is not looked into: its code runs only when the sub is being left anyway.
            default: return followIfLoop(statement, point);
        }
    }

    Point followIf(const sema::If& choice, Point point) {
        const Point afterThen = follow(choice.body, isConstantFalse(*choice.condition) ? kNever : point);
        const Point afterElse = follow(choice.otherwise, isConstantTrue(*choice.condition) ? kNever : point);
        return graph.either(afterThen, afterElse);
    }

    // With a constant value, only one arm can run.
    Point followWhen(const sema::When& when, Point point) {
        const bool isConstant = when.value->isConstant();
        bool isMatched = false;
        Point end = kNever;
        for (const sema::When::Choice& choice : when.choices) {
            const bool matches = isConstant && std::ranges::count(choice.values, when.value->integer) != 0;
            end = graph.either(end, follow(choice.body, isConstant && !matches ? kNever : point));
            isMatched |= matches;
        }
        return graph.either(end, follow(when.otherwise, isMatched ? kNever : point));
    }

    Point followOn(const sema::On& on, Point point) {
        Point end = follow(on.otherwise, point);
        for (const sema::Symbol* target : on.targets) {
            if (on.isCall)
                end = graph.either(end, graph.both(point, returnOf(*target)));
            else
                addJump(target, point, on.span);
        }
        return end;
    }

    // The target is null for an address.
    void addJump(const sema::Symbol* target, Point point, Span span) {
        // The sub's own labels count as reached anyway.
        if (target != nullptr && target->parent == sub && target->is(sema::SymbolKind::Label)) return;

        // When the target returns, it does so for this sub.
        const Point returned = target != nullptr ? graph.both(point, returnOf(*target)) : point;
        graph.link(returned, returnOf(*sub));

        // Then it must give this sub's results. Machine code may leave them in registers without declaring them.
        if (target == nullptr || !target->is(sema::SymbolKind::Sub) || sub->results.empty()) return;
        const auto& other = target->as<sema::Sub>();
        if (other.form == sema::Sub::Form::Plain && !haveCompatibleResults(*sub, other))
            mistakes.push_back({returned, span,
                                "'" + std::string(other.name) + "' does not give the results of " + quotedName(*sub) +
                                    "; call it instead of jumping to it, and then 'return' them"});
    }

    // ---- Assembly

    assembler::Ending endingOf(const sema::Assembly& assembly) const {
        // The VM refuses assembly if it is needed at all, and no second error should follow from it.
        if (lowering.onVm()) return {.runsOnFromStart = false};
        return assembler::endingOf(lowering.sources.text(assembly.text), lowering.machine.cpu);
    }

    bool isData(const sema::Statement& statement) const {
        if (statement.kind == StatementKind::Assembly) return endingOf(statement.as<sema::Assembly>()).isOnlyData;
        return isIncludedData(statement);
    }

    Point followAssembly(const sema::Assembly& assembly, Point point) {
        // Its labels may be entered from anywhere, so its returns count even if its start is never reached. If it holds
        // data, the bytes are opaque and count as unknown effects, but only if control does run into them: a table
        // after the last `return` must not make the sub look as if it returned.
        const assembler::Summary summary = lowering.onVm() ? assembler::Summary{} : lowering.summarize(assembly.text);

        // Unknown effects, such as a jump out or a macro, may return for this sub.
        if (summary.returns || summary.unknownEffects) graph.link(summary.hasData ? point : kAlways, returnOf(*sub));

        // The end is reached from one of its labels, which may be entered from anywhere, or from its start, or not at
        // all.
        const assembler::Ending ending = endingOf(assembly);
        if (ending.runsOnFromLabel) return kAlways;
        return ending.runsOnFromStart ? point : kNever;
    }

    // ---- Loops

    // A statement that is no loop leads straight on.
    Point followIfLoop(const sema::Statement& statement, Point point) {
        switch (statement.kind) {
            case StatementKind::While: {
                const auto& loop = statement.as<sema::While>();
                const bool mayEnd = !isConstantTrue(*loop.condition);
                return followLoop(loop.body, point, {.beforeFirstPass = mayEnd, .afterPass = mayEnd});
            }
            case StatementKind::DoUntil: {
                const auto& loop = statement.as<sema::DoUntil>();
                return followLoop(loop.body, point, {.afterPass = !isConstantFalse(*loop.condition)});
            }
            case StatementKind::Repeat: {
                const auto& loop = statement.as<sema::Repeat>();
                if (loop.count == nullptr) return followLoop(loop.body, point, {});

                // isConstantTrue also holds for any constant count but 0.
                const bool mayBeZero = !isConstantTrue(*loop.count);
                return followLoop(loop.body, point, {.beforeFirstPass = mayBeZero, .afterPass = true});
            }
            case StatementKind::Unroll: {
                const auto& loop = statement.as<sema::Unroll>();
                return loop.count == 0 ? point : follow(loop.body, point);
            }
            case StatementKind::ForRange: {
                // The checker refuses a constant range that is empty.
                const auto& loop = statement.as<sema::ForRange>();
                const bool isConstant = loop.first->isConstant() && loop.last->isConstant() && loop.step->isConstant();
                return followLoop(loop.body, point, {.beforeFirstPass = !isConstant, .afterPass = true});
            }
            case StatementKind::ForEach: {
                const auto& loop = statement.as<sema::ForEach>();

                // A string ends at its terminator, and an array parameter's length is the caller's.
                const bool mayBeEmpty = loop.array->type->isString || loop.array->type->is(sema::TypeKind::Slice);
                return followLoop(loop.body, point, {.beforeFirstPass = mayBeEmpty, .afterPass = true});
            }
            default: return point;
        }
    }

    Point followLoop(const sema::Statements& body, Point point, LoopExits exits) {
        const Loop loop{graph.newPoint(), graph.newPoint()};
        loops.push_back(loop);

        // The body starts from the point before the loop, or from the latch. Its end leads to the latch.
        graph.link(follow(body, graph.either(point, loop.latch)), loop.latch);
        loops.pop_back();

        if (exits.beforeFirstPass) graph.link(point, loop.exit);
        if (exits.afterPass) graph.link(loop.latch, loop.exit);
        return loop.exit;
    }

    Lowering& lowering;
    PointGraph graph;
    std::unordered_map<const sema::Symbol*, Point> returns;  // see returnOf
    std::vector<Mistake> mistakes;
    const sema::Sub* sub = nullptr;  // whose statements are being followed
    std::vector<Loop> loops;
};

}  // namespace

void refuseMissingReturns(Lowering& lowering) {
    ReturnChecker checker(lowering);
    for (const sema::Block* block : lowering.program.blocks) checker.addSubsIn(*block);

    // A specialization is in no scope's members.
    for (const sema::Sub* specialization : lowering.program.specializations) checker.addWithNested(*specialization);
    checker.report();
}

}  // namespace poly8::lower
