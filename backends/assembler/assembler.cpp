// Runs passes over the program until one changes nothing, and then checks the result.
#include "backends/assembler/assembler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "backends/assembler/language/interpreter.hpp"
#include "backends/assembler/layout_check.hpp"
#include "support/lookalikes.hpp"

namespace poly8::assembler {
namespace {

constexpr uint32_t kMaxPasses = 200;

class Assembler {
public:
    Assembler(Program& assembling, const Sources& sources, const FileReader& files)
        : program(assembling),
          symbols(program),
          emitter(program, symbols),
          interpreter(program, symbols, emitter, sources, files) {}

    // False if it had to give up.
    bool run(Diagnostics& diagnostics) {
        try {
            for (uint32_t pass = 0; pass < kMaxPasses; ++pass)
                if (!runPass()) return true;
            diagnostics.error(symbols.firstChanged(),
                              fmt::format("the assembly's addresses still change after {} passes; look for a size or a "
                                          "condition that depends on a label after it",
                                          kMaxPasses));
        } catch (LimitReached& limit) {
            Diagnostic& error = diagnostics.error(emitter.span, std::move(limit.message));
            if (!emitter.expansions.empty()) error.notes = {emitter.expansions.front()};
        }
        return false;
    }

    void takeResult(Assembled& assembled) {
        assembled.segments = std::move(emitter.segments);
        assembled.values.resize(program.symbols.size());
        for (size_t index = 0; index < program.symbols.size(); ++index) {
            const auto id = static_cast<SymbolId>(index);
            if (const OperandValue value = symbols.valueOf(id); value.known && !symbols[id].variable)
                assembled.values[index] = value.value;
        }
    }

    // A loop or a macro would repeat each fault, so there is one for each place.
    void report(bool followsOthers, const Sources& sources, Diagnostics& diagnostics) {
        std::set<std::tuple<FileId, uint32_t, InlineSiteId>> places;
        for (Fault& fault : emitter.faults) {
            Diagnostic& found = fault.diagnostic;
            if (fault.followsOthers != followsOthers ||
                !places.emplace(found.span.file, found.span.begin, found.span.inlinedAt).second)
                continue;
            const bool isError = found.severity == Severity::Error;
            if (isError && found.span.valid() && reportLookalike(found.span, sources, diagnostics)) continue;
            (isError ? diagnostics.error(found.span, found.message) : diagnostics.warning(found.span, found.message))
                .notes = found.notes;
        }
    }

private:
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
        const Symbol& symbol = program[label.symbol];
        if (symbol.kind == SymbolKind::Label) symbols[symbol.scope].lastLabel = label.symbol;
    }

    Program& program;
    SymbolTable symbols;
    Emitter emitter;
    Interpreter interpreter;
};

}  // namespace

uint32_t Assembled::entry() const { return static_cast<uint32_t>(value(address(program.entry), 0)); }

int64_t Assembled::value(const Expression& expression, uint32_t here) const {
    const auto term = [&](SymbolId id) {
        return id == SymbolId::None ? 0 : id == SymbolId::Here ? here : value(id).value_or(0);
    };
    const auto sum = static_cast<int64_t>(static_cast<uint64_t>(term(expression.symbol)) - term(expression.minus) +
                                          expression.addend);
    return expression.part == Part::Whole ? sum : (expression.part == Part::Low ? sum : sum >> 8) & 0xff;
}

std::string Assembled::qualifiedName(SymbolId symbol) const {
    std::string name;
    for (; symbol != SymbolId::None; symbol = program[symbol].scope) {
        const std::string& part = program[symbol].shownName;
        if (!part.empty()) name.insert(0, name.empty() || name.starts_with('.') ? part : part + ".");
    }
    return name;
}

std::optional<uint32_t> Assembled::addressOf(std::string_view qualified) const {
    for (size_t index = 0; index < values.size(); ++index) {
        const std::string& last = program.symbols[index].shownName;
        if (last.empty() || !qualified.ends_with(last) || qualifiedName(static_cast<SymbolId>(index)) != qualified)
            continue;
        if (const std::optional<int64_t> found = values[index]) return static_cast<uint32_t>(*found);
    }
    return std::nullopt;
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
    Assembled assembled;
    assembled.program = std::move(program);
    Assembler assembler(assembled.program, sources, files);
    const size_t errors = diagnostics.errorCount();
    const auto failed = [&] { return diagnostics.errorCount() != errors; };
    if (!assembler.run(diagnostics)) return std::nullopt;
    assembler.takeResult(assembled);
    // Each of these would only echo a fault found before it.
    assembler.report(false, sources, diagnostics);
    if (failed()) return std::nullopt;
    checkLayout(assembled, sources, diagnostics);
    if (onlyMisplaced != nullptr) *onlyMisplaced = failed();
    if (!failed()) assembler.report(true, sources, diagnostics);
    if (!failed()) checkStores(assembled, diagnostics);
    if (failed()) return std::nullopt;
    return assembled;
}

}  // namespace poly8::assembler
