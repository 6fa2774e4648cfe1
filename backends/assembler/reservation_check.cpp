// Compares the final segments with the reserved memory, and words an error for each way in which the two can meet.
//
// There are two lists of reservations, because the image's bytes may lie in ROM and variables may not. And there are
// two sorts of reservation. Most are memory that the machine or the library needs. The others, called views here, only
// say that the program reaches some address by number, as with `&ubyte lives = $c000` or `poke($c000, 1)`. The compiler
// keeps what it places itself off a view, but the programmer may well mean one to look into a block at $c000.
//
// The views are `Mapped` (a memory-mapped variable), `Numbered` (an access at a constant address) and `OpenEnded` (one
// whose end is unknown). A segment is `stored` if its bytes are in the file, and `isChosen` if the programmer gave its
// address. The "virtual registers" are Prog8's cx16.r0 to r15, which are cells of memory.
#include "backends/assembler/reservation_check.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backends/assembler/emitter.hpp"
#include "machine/image_layout.hpp"

namespace poly8::assembler {
namespace {

using Kind = Reservation::Kind;

std::string describe(const PlacedSegment& segment, AddressRange range) {
    return fmt::format("{} (${:04x}-${:04x})", segment.name, range.first, range.last);
}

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

    void checkChosen() {
        checkLoadAddress();
        if (settings.variables == Placement::FixedAddress) checkVariablesAddress();

        // Room that assembly only reserves at an address is like a memory-mapped variable, and may lie anywhere.
        for (const PlacedSegment& segment : assembled.segments)
            if (segment.isChosen && segment.stored && segment.size != 0) checkChosenSegment(segment);
    }

    // This stops at the first segment with an error, because moving that one moves all those after it.
    void checkTheRest() {
        const size_t errorsBefore = diagnostics.errorCount();
        const auto isSound = [&] { return diagnostics.errorCount() == errorsBefore; };

        for (const PlacedSegment& segment : assembled.segments) {
            if (segment.isChosen || segment.size == 0 || !isSound()) continue;
            const bool isCopied = segment.storedAt != segment.start;
            if (segment.stored) checkPlaced(segment, segment.storedRange(), forImage);
            if (!segment.stored || isCopied) checkPlaced(segment, segment.runRange(), forVariables);
        }

        if (isSound()) checkVisibleBesideBasic();
        if (isSound()) checkLoading();
    }

private:
    // ---- Reporting

    // The block that the segment stands for, or else the first of the user's lines in it.
    Span spanOf(const PlacedSegment& segment) const {
        const Segment* given = assembled.givenSegment(segment);
        if (given != nullptr && given->span.valid()) return given->span;

        const auto own =
            std::ranges::find_if(segment.lines, [&](const Line& line) { return sources.isUsers(line.span); });
        return own != segment.lines.end() ? own->span : programSpan();
    }

    // For an error about the program as a whole: the first thing that the user declares.
    Span programSpan() const {
        const auto own =
            std::ranges::find_if(program.symbols, [&](const Symbol& symbol) { return sources.isUsers(symbol.span); });
        return own != program.symbols.end() ? own->span : Span{};
    }

    void report(Span span, const std::string& what, const Reservation& reservation, const char* advice) {
        Diagnostic& error = diagnostics.error(span, fmt::format("{} would lie on {}", what, describe(reservation)));
        if (reservation.span.valid()) error.note(reservation.span, "which is asked for here");
        error.note({}, advice);
    }

    // ---- Addresses that the programmer chose

    // Only a start where there is no RAM is refused here. checkTheRest() judges the others by the bytes that lie there.
    void checkLoadAddress() {
        if (machine.rom) return;
        const auto met = std::ranges::find_if(forImage, [&](const Reservation& each) {
            return (each.kind == Kind::Device || each.kind == Kind::NoRam) && each.range.contains(settings.loadAddress);
        });
        if (met == forImage.end()) return;

        report(programSpan(), fmt::format("the program's start at ${:04x}", settings.loadAddress), *met,
               "choose another %address");
    }

    void checkVariablesAddress() {
        // The same RAM may appear at several addresses, and reservations name only one of them.
        const uint32_t address = machine.unmirrored(settings.variablesAddress);
        const std::string what = fmt::format("the variables at --varsaddress ${:04x}", settings.variablesAddress);
        if (address > highestAddress(machine)) {
            diagnostics.error(programSpan(), what + " would lie beyond the end of memory");
            return;
        }

        const auto met = std::ranges::find_if(
            forVariables, [&](const Reservation& each) { return !isView(each) && each.range.contains(address); });
        if (met == forVariables.end()) return;

        // A cartridge can bring RAM of its own, which the machine's description does not know of.
        const bool mayHaveUnlistedRam = met->kind == Kind::NoRam && settings.outputType == OutputType::Rom;
        report(programSpan(), what, *met,
               mayHaveUnlistedRam ? "choose an address in RAM, or list that RAM under 'ram_regions' in the description"
                                  : "choose an address in free RAM, or leave the option out");
    }

    void checkChosenSegment(const PlacedSegment& segment) {
        const auto met = std::ranges::find_if(forImage, [&](const Reservation& each) {
            return !isView(each) && each.range.overlaps(segment.runRange());
        });
        if (met == forImage.end()) return;

        const bool copyingCouldHelp = met->kind != Kind::Device && !machine.rom;
        report(spanOf(segment), describe(segment, segment.runRange()), *met,
               copyingCouldHelp ? "give it another address; the program may copy data to there when it runs"
                                : "give it another address");
    }

    // ---- Addresses that the layout chose

    // Whether the line may lie on the reservation after all.
    bool mayShare(const Reservation& reservation, const Line& line) const {
        if (!isView(reservation) && reservation.kind != Kind::Registers) return false;

        // The head is the program's header or launcher, which backends/link makes the second chunk of the first
        // segment. Its address is fixed, so it may keep room for the virtual registers, or be looked at through a view.
        constexpr size_t kHeadChunk = 1;
        const std::vector<Chunk>& opening = program.segments.front().chunks;
        if (opening.size() > kHeadChunk && line.chunk == &opening[kHeadChunk]) return true;

        // In banked RAM the reservation is taken to be in another bank.
        return machine.bankedRam && machine.bankedRam->overlaps(reservation.range);
    }

    // `range` is where the segment runs, or where it is stored.
    void checkPlaced(const PlacedSegment& segment, AddressRange range, const std::vector<Reservation>& reservations) {
        for (const Reservation& reservation : reservations) {
            if (!reservation.range.overlaps(range)) continue;

            // A line's own address is the one where it runs, so its place in `range` comes from its offset.
            const auto conflicts = [&](const Line& line) {
                const uint32_t first = range.first + line.offset;
                return line.size != 0 && reservation.range.overlaps({first, first + line.size - 1}) &&
                       !mayShare(reservation, line);
            };
            if (std::ranges::none_of(segment.lines, conflicts)) continue;

            // The error blames whichever of the two the programmer can move more easily.
            const std::string what = "the program's " + describe(segment, range);
            if (isView(reservation)) {
                diagnostics.error(reservation.span, fmt::format("{} would lie on {}", describe(reservation), what))
                    .note({}, "give it another address, or declare an ordinary variable");
            } else {
                report(spanOf(segment), what, reservation,
                       segment.stored ? "choose another %address" : "move the variables with --varsaddress");
            }
            return;
        }
    }

    // A program may use the RAM under the BASIC ROM, but SYS starts a .prg with that ROM visible, and the library shows
    // it again at times. The code that runs then must lie elsewhere. This holds only where a processor port switches
    // the ROM, as on the C64; on other machines BASIC has a command that chooses the banks for SYS.
    void checkVisibleBesideBasic() {
        if (!machine.basicRom || !machine.processorPort || settings.outputType != OutputType::Prg) return;
        const AddressRange basic = *machine.basicRom;
        const auto isHidden = [&](const Line& line) {
            const bool runsBesideBasic = line.address == settings.loadAddress || line.chunk->runsBesideBasic;
            return runsBesideBasic && line.size != 0 && basic.contains(line.address);
        };

        for (const PlacedSegment& segment : assembled.segments) {
            const auto hidden = std::ranges::find_if(segment.lines, isHidden);
            if (hidden == segment.lines.end()) continue;
            report(spanOf(segment), fmt::format("start-up code at ${:04x}", hidden->address),
                   {Kind::NoRam, basic, "the BASIC ROM"},
                   "start the program lower, or use '%output raw' if your own loader banks BASIC out");
            return;
        }
    }

    // ---- Loading the file

    // Zeros do harm to a device's registers and to the system's variables. On the screen they only show.
    bool isHarmedByLoading(const Reservation& reservation) const {
        if (reservation.kind == Kind::System) return !contains(machine.screen, reservation.range.first);
        return reservation.kind == Kind::Device;
    }

    // A flat file is one run of bytes from the lowest segment to the highest, so loading it fills the gaps with zeros.
    void checkLoading() {
        if (machine.rom) return;
        const ImageLayout layout = imageLayout(machine, settings);
        if (!isFlat(layout)) return;

        // Nothing may come before the start if the file has no load address, if it opens with a line of BASIC, or if
        // it is a library, whose callers expect its jump table first.
        const bool mustBeginAtStart = layout == ImageLayout::Flat || settings.launcher == Launcher::Basic ||
                                      settings.outputType == OutputType::Library;

        const std::vector<const PlacedSegment*> stored = storedSegments(assembled);
        for (const PlacedSegment* segment : stored) {
            const std::string what = describe(*segment, segment->storedRange());
            if (mustBeginAtStart && segment->storedAt < settings.loadAddress) {
                const std::string message =
                    fmt::format("{} lies below the start of the program, ${:04x}, where its file must begin", what,
                                settings.loadAddress);
                diagnostics.error(spanOf(*segment), message)
                    .note({}, "give it a higher address; the program may copy data down when it runs");
                return;
            }

            const AddressRange loadedBefore{stored.front()->storedAt, segment->storedAt};
            const auto crossed = std::ranges::find_if(forImage, [&](const Reservation& each) {
                return isHarmedByLoading(each) && each.range.overlaps(loadedBefore);
            });
            if (crossed == forImage.end()) continue;

            const std::string message =
                fmt::format("to reach {}, the file would load across {}", what, describe(*crossed));
            diagnostics.error(spanOf(*segment), message)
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
