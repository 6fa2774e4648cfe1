#include "backends/assembler/reservation_check.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backends/assembler/emitter.hpp"
#include "machine/image_layout.hpp"

namespace poly8::assembler {
namespace {

using Kind = Reservation::Kind;

AddressRange runRange(const PlacedSegment& segment) { return {segment.start, segment.start + segment.size - 1}; }
AddressRange storedRange(const PlacedSegment& segment) {
    return {segment.storedAt, segment.storedAt + segment.size - 1};
}

std::string describe(const PlacedSegment& segment, AddressRange range) {
    return fmt::format("{} (${:04x}-${:04x})", segment.name, range.first, range.last);
}

// The program itself gives the address, and may mean what the programmer has put there.
bool isView(const Reservation& reservation) {
    return reservation.kind == Kind::Mapped || reservation.kind == Kind::Numbered ||
           reservation.kind == Kind::OpenEnded;
}

class ReservationChecker {
public:
    ReservationChecker(const Assembled& checked, const Sources& texts, Diagnostics& found)
        : assembled(checked),
          program(checked.program),
          machine(program.machine),
          settings(program.settings),
          sources(texts),
          diagnostics(found),
          forImage(reservedIn(checked, Contents::Image)),
          forVariables(reservedIn(checked, Contents::Variables)) {}

    // Room that assembly reserves at an address is like a memory-mapped variable, and may lie anywhere.
    void checkChosen() {
        checkLoadAddress();
        if (settings.variables == Placement::FixedAddress) checkVariablesAddress();
        for (const PlacedSegment& segment : assembled.segments) {
            if (!segment.isChosen || !segment.stored || segment.size == 0) continue;
            const auto met = std::ranges::find_if(forImage, [&](const Reservation& each) {
                return !isView(each) && each.range.overlaps(runRange(segment));
            });
            if (met == forImage.end()) continue;
            report(spanOf(segment), describe(segment, runRange(segment)), *met)
                .note({}, met->kind == Kind::Device || machine.rom
                              ? "give it another address"
                              : "give it another address; the program may copy data to there when it runs");
        }
    }

    void checkTheRest() {
        const size_t errors = diagnostics.errorCount();
        for (const PlacedSegment& segment : assembled.segments) {
            if (segment.isChosen || segment.size == 0 || diagnostics.errorCount() != errors) continue;
            const bool isCopied = segment.storedAt != segment.start;
            if (segment.stored) checkPlaced(segment, storedRange(segment), forImage);
            if (!segment.stored || isCopied) checkPlaced(segment, runRange(segment), forVariables);
        }
        if (diagnostics.errorCount() == errors) checkBasic();
        if (diagnostics.errorCount() == errors) checkLoading();
    }

private:
    // Where the programmer wrote it, or else the first thing that the program has.
    Span spanOf(const PlacedSegment& segment) const {
        const auto index = static_cast<size_t>(&segment - assembled.segments.data());
        if (index < program.segments.size() && program.segments[index].span.valid())
            return program.segments[index].span;
        const auto own = std::ranges::find_if(segment.lines, [&](const Line& line) { return isOwn(line.span); });
        return own != segment.lines.end() ? own->span : programSpan();
    }

    Span programSpan() const {
        const auto own =
            std::ranges::find_if(program.symbols, [&](const Symbol& symbol) { return isOwn(symbol.span); });
        return own != program.symbols.end() ? own->span : Span{};
    }

    bool isOwn(Span span) const { return span.valid() && !sources.file(span.file).isLibrary; }

    Diagnostic& report(Span span, const std::string& what, const Reservation& reservation) {
        Diagnostic& error = diagnostics.error(span, fmt::format("{} would lie on {}", what, describe(reservation)));
        if (reservation.span.valid()) error.note(reservation.span, "which is asked for here");
        return error;
    }

    void checkLoadAddress() {
        const auto met = std::ranges::find_if(forImage, [&](const Reservation& each) {
            return (each.kind == Kind::Device || each.kind == Kind::NoRam) && each.range.contains(settings.loadAddress);
        });
        if (met == forImage.end() || machine.rom) return;
        report(programSpan(), fmt::format("the program's start at ${:04x}", settings.loadAddress), *met)
            .note({}, "choose another %address");
    }

    void checkVariablesAddress() {
        const uint32_t address = machine.unmirrored(settings.variablesAddress);
        const auto met = std::ranges::find_if(
            forVariables, [&](const Reservation& each) { return !isView(each) && each.range.contains(address); });
        const std::string what = fmt::format("the variables at --varsaddress ${:04x}", settings.variablesAddress);
        if (machine.pointerSize == 2 && address > UINT16_MAX) {
            diagnostics.error(programSpan(), what + " would lie beyond the end of memory");
        } else if (met != forVariables.end()) {
            const bool mayLackRam = met->kind == Kind::NoRam && settings.outputType == OutputType::Rom;
            report(programSpan(), what, *met)
                .note({}, mayLackRam
                              ? "choose an address in RAM, or list that RAM under 'ram_regions' in the description"
                              : "choose an address in free RAM, or leave the option out");
        }
    }

    // A launcher may keep room for the virtual registers, and a memory-mapped variable may be a view of the head. In
    // banked RAM such a variable is taken to be in another bank.
    bool mayShare(const Reservation& reservation, const Line& line) const {
        if (!isView(reservation) && reservation.kind != Kind::Registers) return false;
        const std::vector<Chunk>& opening = program.segments.front().chunks;
        const bool isHead = opening.size() > 1 && line.chunk == &opening[1];
        return isHead || (machine.bankedRam && machine.bankedRam->overlaps(reservation.range));
    }

    void checkPlaced(const PlacedSegment& segment, AddressRange range, const std::vector<Reservation>& reservations) {
        for (const Reservation& reservation : reservations) {
            if (!reservation.range.overlaps(range)) continue;
            const auto meets = [&](const Line& line) {
                const uint32_t first = range.first + line.offset;
                return line.size != 0 && reservation.range.overlaps({first, first + line.size - 1}) &&
                       !mayShare(reservation, line);
            };
            if (std::ranges::none_of(segment.lines, meets)) continue;

            if (isView(reservation))
                diagnostics
                    .error(reservation.span, fmt::format("{} would lie on the program's {}", describe(reservation),
                                                         describe(segment, range)))
                    .note({}, "give it another address, or declare an ordinary variable");
            else
                report(spanOf(segment), "the program's " + describe(segment, range), reservation)
                    .note({}, segment.stored ? "choose another %address" : "move the variables with --varsaddress");
            return;
        }
    }

    // SYS starts a .prg with the BASIC ROM visible, and the library shows it again at times. Without a processor
    // port, BASIC has a command that chooses the banks for SYS.
    void checkBasic() {
        if (!machine.basicRom || !machine.processorPort || settings.outputType != OutputType::Prg) return;
        for (const PlacedSegment& segment : assembled.segments) {
            const auto hidden = std::ranges::find_if(segment.lines, [&](const Line& line) {
                return (line.address == settings.loadAddress || line.chunk->runsBesideBasic) && line.size != 0 &&
                       machine.basicRom->contains(line.address);
            });
            if (hidden == segment.lines.end()) continue;
            report(spanOf(segment), fmt::format("start-up code at ${:04x}", hidden->address),
                   {Kind::NoRam, *machine.basicRom, "the BASIC ROM"})
                .note({}, "start the program lower, or use '%output raw' if your own loader banks BASIC out");
            return;
        }
    }

    // Most files are one run of bytes, with zeros in the gaps.
    void checkLoading() {
        if (machine.rom) return;
        const ImageLayout layout = imageLayout(machine, settings);
        if (!isFlat(layout)) return;
        const bool startsAtItsHead = layout == ImageLayout::Flat || settings.launcher == Launcher::Basic ||
                                     settings.outputType == OutputType::Library;
        const std::vector<const PlacedSegment*> stored = storedSegments(assembled);
        for (const PlacedSegment* loaded : stored) {
            const PlacedSegment& segment = *loaded;
            const std::string what = describe(segment, storedRange(segment));
            if (segment.storedAt < settings.loadAddress && startsAtItsHead) {
                diagnostics
                    .error(spanOf(segment),
                           fmt::format("{} lies below the start of the program, ${:04x}, where its file "
                                       "must begin",
                                       what, settings.loadAddress))
                    .note({}, "give it a higher address; the program may copy data down when it runs");
                return;
            }
            const auto crossed = std::ranges::find_if(forImage, [&](const Reservation& each) {
                const bool isHarmed = each.kind == Kind::Device ||
                                      (each.kind == Kind::System && !contains(machine.screen, each.range.first));
                return isHarmed && each.range.overlaps({stored.front()->storedAt, segment.storedAt});
            });
            if (crossed == forImage.end()) continue;
            diagnostics
                .error(spanOf(segment),
                       fmt::format("to reach {}, the file would load across {}", what, describe(*crossed)))
                .note({}, "keep the program on one side; it may copy data to the other, or load a file there");
            return;
        }
    }

    const Assembled& assembled;
    const Program& program;
    const Machine& machine;
    const Settings& settings;
    const Sources& sources;
    Diagnostics& diagnostics;
    std::vector<Reservation> forImage;
    std::vector<Reservation> forVariables;
};

}  // namespace

std::vector<Reservation> reservedIn(const Assembled& assembled, Contents contents) {
    std::vector<Reservation> reserved = reservedMemory(assembled.program.machine, assembled.program.settings, contents);
    boundOpenEndedRanges(reserved, chosenRanges(assembled.segments));
    return reserved;
}

void checkChosenAddresses(const Assembled& assembled, const Sources& sources, Diagnostics& diagnostics) {
    ReservationChecker(assembled, sources, diagnostics).checkChosen();
}

void checkReservations(const Assembled& assembled, const Sources& sources, Diagnostics& diagnostics) {
    ReservationChecker(assembled, sources, diagnostics).checkTheRest();
}

}  // namespace poly8::assembler
