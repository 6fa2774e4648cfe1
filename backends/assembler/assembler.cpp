// The assembler's main loop, which iterates to a fixed point.
//
// An instruction's size depends on addresses (zero page or not, a near or a far branch), and addresses depend on sizes.
// Inline assembly adds conditions and loops that may depend on both. So each pass emits the whole program afresh, and
// takes for every forward reference the value from the pass before. A pass that changes no value has used the right
// ones throughout, so its output is the result and its errors are the real ones.
//
// Three objects share the work: the SymbolTable holds the values, the Emitter places bytes, and the Interpreter runs
// inline assembly.
#include "backends/assembler/assembler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "backends/assembler/language/interpreter.hpp"
#include "backends/assembler/layout_check.hpp"
#include "support/lookalikes.hpp"

namespace poly8::assembler {
namespace {

// The emitter makes its own choices converge, but assembly can contradict itself, as in `.fill end - * + 1` before the
// label `end`. After this many passes that is an error.
constexpr uint32_t kMaxPasses = 200;

class Assembler {
public:
    Assembler(Program& assembling, const Sources& texts, const FileReader& files, Diagnostics& found)
        : program(assembling),
          sources(texts),
          diagnostics(found),
          symbols(program),
          emitter(program, symbols),
          interpreter(program, symbols, emitter, sources, files) {}

    // False, with an error recorded, if it had to give up.
    bool runToFixedPoint() {
        try {
            for (uint32_t pass = 0; pass < kMaxPasses; ++pass) {
                const bool changed = runPass();
                if (!changed) return true;
            }
            diagnostics.error(symbols.firstChanged(),
                              fmt::format("the assembly's addresses still change after {} passes; look for a size or a "
                                          "condition that depends on a label after it",
                                          kMaxPasses));
        } catch (LimitReached& limit) {
            // Of a runaway recursion's many calls, the outermost is the one that the user can act on.
            Diagnostic& error = diagnostics.error(emitter.span, std::move(limit.message));
            if (!emitter.expansions.empty()) error.notes = {emitter.expansions.front()};
        }
        return false;
    }

    void takeResult(Assembled& assembled) {
        assembled.segments = std::move(emitter.segments);

        // A variable of the assembler, as in `n := n + 1`, has no one value.
        assembled.values.resize(program.symbols.size());
        for (size_t index = 0; index < program.symbols.size(); ++index) {
            const auto id = static_cast<SymbolId>(index);
            const OperandValue value = symbols.valueOf(id);
            if (value.known && !symbols[id].variable) assembled.values[index] = value.value;
        }
    }

    // Reports the last pass's faults of these kinds, in the order in which it met them.
    void report(std::initializer_list<FaultKind> kinds) {
        std::set<std::tuple<FileId, uint32_t, InlineSiteId>> places;
        for (const Fault& fault : emitter.faults) {
            if (std::ranges::find(kinds, fault.kind) == kinds.end()) continue;

            // A loop or a macro repeats its faults, so only the first at each place is shown.
            const bool isFirst = places.emplace(fault.span.file, fault.span.begin, fault.span.inlinedAt).second;
            if (isFirst) report(fault);
        }
    }

private:
    void report(const Fault& fault) {
        if (fault.kind == FaultKind::Warning) {
            diagnostics.warning(fault.span, fault.message).notes = fault.notes;
            return;
        }

        // A curly quote or a non-breaking space in the faulty text is the true cause, and gets the message instead.
        if (fault.span.valid() && reportLookalike(fault.span, sources, diagnostics)) return;
        diagnostics.error(fault.span, fault.message).notes = fault.notes;
    }

    // True if anything differs from the pass before.
    bool runPass() {
        symbols.beginPass();
        emitter.beginPass();
        interpreter.beginPass();

        for (size_t index = 0; index < program.segments.size(); ++index) {
            emitter.beginSegment(index);
            for (const Chunk& chunk : program.segments[index].chunks) {
                emitter.beginChunk(chunk);
                for (const Item& item : chunk.items) emit(item);
            }
            emitter.endSegment(index);
        }

        emitter.endPass();
        return symbols.endPass();
    }

    void emit(const Item& item) {
        emitter.span = item.span;
        try {
            std::visit([this](const auto& content) { this->emit(content); }, item.content);
        } catch (AssemblyError& error) {
            emitter.fault(item.span, std::move(error.message));
        }
    }

    void emit(const Instruction& instruction) { emitter.instruction(instruction, program.machine.cpu); }
    void emit(const Datum& datum) { emitter.datum(datum); }
    void emit(const Bytes& bytes) { emitter.bytes(bytes.bytes); }
    void emit(const Reserve& reserve) { emitter.reserve(reserve.size); }
    void emit(const Align& align) { emitter.align(align.boundary); }
    void emit(const InlineAssembly& assembly) { interpreter.run(assembly, emitter.span); }

    void emit(const Label& label) {
        emitter.label(label.symbol);

        // A label written in Prog8 owns the `_name` labels after it, just as one written in assembly does.
        const Symbol& symbol = program[label.symbol];
        if (symbol.kind == SymbolKind::Label) symbols[symbol.scope].lastLabel = label.symbol;
    }

    Program& program;
    const Sources& sources;
    Diagnostics& diagnostics;
    SymbolTable symbols;
    Emitter emitter;
    Interpreter interpreter;
};

}  // namespace

uint32_t Assembled::entry() const { return static_cast<uint32_t>(value(address(program.entry), 0)); }

int64_t Assembled::value(const Expression& expression, uint32_t here) const {
    const auto term = [&](SymbolId id) -> int64_t {
        if (id == SymbolId::None) return 0;
        if (id == SymbolId::Here) return here;
        return value(id).value_or(0);
    };
    return expressionValue(expression, term(expression.symbol), term(expression.minus));
}

std::string Assembled::qualifiedName(SymbolId symbol) const {
    std::string name;
    for (; symbol != SymbolId::None; symbol = program[symbol].scope) {
        const std::string& part = program[symbol].shownName;
        if (part.empty()) continue;

        // A local label in Motorola syntax, such as `.loop`, brings its own dot.
        const bool needsDot = !name.empty() && !name.starts_with('.');
        name.insert(0, needsDot ? part + "." : part);
    }
    return name;
}

std::optional<uint32_t> Assembled::addressOf(std::string_view qualified) const {
    for (size_t index = 0; index < values.size(); ++index) {
        // Building a qualified name is costly, and the last part rules out nearly every symbol.
        const std::string& lastPart = program.symbols[index].shownName;
        if (lastPart.empty() || !qualified.ends_with(lastPart)) continue;
        if (qualifiedName(static_cast<SymbolId>(index)) != qualified) continue;

        if (const std::optional<int64_t> found = values[index]) return static_cast<uint32_t>(*found);
    }
    return std::nullopt;
}

const Segment* Assembled::givenSegment(const PlacedSegment& segment) const {
    const auto index = static_cast<size_t>(&segment - segments.data());
    return index < program.segments.size() ? &program.segments[index] : nullptr;
}

std::vector<const PlacedSegment*> storedSegments(const Assembled& assembled) {
    std::vector<const PlacedSegment*> stored;
    for (const PlacedSegment& segment : assembled.segments)
        if (segment.stored && segment.size != 0) stored.push_back(&segment);
    std::ranges::stable_sort(stored, {}, &PlacedSegment::storedAt);
    return stored;
}

std::optional<Assembled> assemble(Program program, const Sources& sources, Diagnostics& diagnostics,
                                  const FileReader& files, bool* onlyMisplaced) {
    const size_t errorsBefore = diagnostics.errorCount();
    const auto failed = [&] { return diagnostics.errorCount() != errorsBefore; };

    Assembled assembled;
    assembled.program = std::move(program);
    Assembler assembler(assembled.program, sources, files, diagnostics);
    if (!assembler.runToFixedPoint()) return std::nullopt;
    assembler.takeResult(assembled);

    // Errors are reported from cause to effect, and only the first stage that has any. A mistyped line spoils the
    // layout, and a program that outgrows its memory has many operands that are "not an address".
    assembler.report({FaultKind::Error, FaultKind::Warning});
    if (failed()) return std::nullopt;

    checkLayout(assembled, sources, diagnostics);

    // This tells the caller that the code itself assembled, and only its layout was refused.
    if (onlyMisplaced != nullptr) *onlyMisplaced = failed();
    if (failed()) return std::nullopt;

    assembler.report({FaultKind::FollowOnError});
    if (failed()) return std::nullopt;

    checkStores(assembled, diagnostics);
    if (failed()) return std::nullopt;
    return assembled;
}

}  // namespace poly8::assembler
