// Compiled programs against hardware that acts by itself: interrupts at any cycle, devices that count their
// accesses, banked memory, and callers that the compiler never sees.
#include <catch2/catch.hpp>

#include "driver/pipeline/compilation.hpp"
#include "simulator/simulator.hpp"

namespace poly8 {
namespace {

constexpr uint64_t kCycleLimit = 5'000'000;

struct Image {
    std::unique_ptr<driver::Compilation> compilation;

    void loadInto(simulator::Cpu6502& cpu) const {
        for (const assembler::PlacedSegment& segment : compilation->assembled->segments)
            std::ranges::copy(segment.bytes, cpu.memory.begin() + segment.storedAt);
    }

    std::string run(simulator::Cpu6502& cpu, std::function<bool(simulator::Cpu6502&)> beforeStep = {}) const {
        loadInto(cpu);
        StringConsole console;
        const simulator::SimulatorOptions options{.entry = static_cast<uint16_t>(compilation->assembled->entry()),
                                                  .cycleLimit = kCycleLimit,
                                                  .beforeStep = std::move(beforeStep)};
        const std::string fault = simulator::simulate(cpu, options, console).message;
        return console.output + fault;
    }
};

Image build(std::string_view text, Optimization level, bool checks = false) {
    Image image{std::make_unique<driver::Compilation>(driver::CompileOptions{
        .target = "c64", .settings = {.optimization = level, .checks = checks, .asserts = checks, .verify = true}})};
    driver::Compilation& compilation = *image.compilation;
    const bool isBuilt = compilation.loadText("program.p8", text) && compilation.advanceTo(driver::Stage::Generated);
    std::string messages;
    for (const Diagnostic& each : compilation.diagnostics.all()) messages += render(each, compilation.sources);
    INFO(messages);
    REQUIRE(isBuilt);
    return image;
}

// Runs with an interrupt `period` cycles after the end of the one before, through an entry and an exit at the
// addresses of the KERNAL's.
std::string runInterrupted(const Image& image, uint64_t period) {
    constexpr uint16_t kEntry = 0xff48;
    constexpr uint16_t kExit = 0xea31;
    simulator::Cpu6502 cpu(Cpu::Mos6502);
    const auto put = [&](uint16_t address, std::initializer_list<uint8_t> bytes) {
        std::ranges::copy(bytes, cpu.memory.begin() + address);
    };
    put(kEntry, {0x48, 0x8a, 0x48, 0x98, 0x48, 0x6c, 0x14, 0x03});  // push A, X and Y; jmp ($0314)
    put(kExit, {0x68, 0xa8, 0x68, 0xaa, 0x68, 0x40});               // pull them; rti
    put(0x0314, {kExit & 0xff, kExit >> 8});
    put(0xfffe, {kEntry & 0xff, kEntry >> 8});
    uint64_t due = period;
    return image.run(cpu, [&](simulator::Cpu6502& now) {
        if (now.interruptsOff) due = now.cycles + period;
        if (now.cycles >= due) now.irq();
        return true;
    });
}

// Both sides multiply, divide, follow pointers and keep locals. Each checks its own results, so no count of
// interrupts matters.
constexpr std::string_view kBusyHandler = R"(
%import textio
%zeropage basicsafe
main {
    ubyte[] digits = [3, 1, 4, 1, 5, 9, 2, 6]
    sub start() {
        INSTALL
        long sum
        for ubyte i in 1 to 12
            sum += mix(&digits, i)
        ticker.seen = 0
        while ticker.seen < 3 {
        }
        sys.restore_irq()
        txt.print_l(sum)
        txt.spc()
        txt.print_ub(ticker.mistakes)
    }
    sub mix(^^ubyte from, ubyte round) -> long {
        uword product = from[round & 7] * (round * $0065)
        long scaled = (product as long) * (round + 1000)
        return scaled / round + product % (round + 6)
    }
}
ticker {
    ubyte seen, mistakes, phase
    uword[] @nosplit factors = [251, 17, 113, 64]
    sub tick() -> bool {
        phase++
        if seen < 3
            seen++
        if not divides(&&factors[0], phase & 3, phase)
            mistakes = 1
        return false
    }
    sub through_vector() {
        void tick()
        goto cbm.IRQDFRT
    }
    sub divides(^^uword table, ubyte which, ubyte value) -> bool {
        uword factor = table[which]
        uword product = factor * value + 5
        return product / factor == value and product % factor == 5
    }
}
)";

std::string expectedOfBusyHandler() {
    constexpr std::array<int, 8> kDigits{3, 1, 4, 1, 5, 9, 2, 6};
    int sum = 0;
    for (int round = 1; round <= 12; ++round) {
        const int product = kDigits[round % 8] * round * 0x65;
        sum += (product * (round + 1000) / round) + (product % (round + 6));
    }
    return std::to_string(sum) + " 0";
}

// Notes each access to its page. Writing to the first byte chooses one of four banks for the last 128.
class Recorder final : public simulator::Device {
public:
    std::string log;

    uint8_t read(uint16_t address) override {
        if (isBanked(address)) return banks[bank][address % kWindow];
        log += " r" + std::to_string(address & 0xff);
        return ++reads;
    }

    void write(uint16_t address, uint8_t value) override {
        if (isBanked(address)) {
            banks[bank][address % kWindow] = value;
            return;
        }
        log += " w" + std::to_string(address & 0xff) + "=" + std::to_string(value);
        if ((address & 0xff) == 0) bank = value % banks.size();
    }

private:
    static constexpr size_t kWindow = 128;
    static bool isBanked(uint16_t address) { return (address & kWindow) != 0; }

    std::array<std::array<uint8_t, kWindow>, 4> banks{};
    size_t bank = 0;
    uint8_t reads = 0;
};

Optimization anyLevel() { return GENERATE(Optimization::None, Optimization::Speed, Optimization::Size); }

}  // namespace

TEST_CASE("a handler and the code that it interrupts never disturb each other") {
    const std::string install = GENERATE(as<std::string>{}, "sys.set_irq(&ticker.tick)", R"(%asm {{
            sei
            lda  #<p8b_ticker.p8s_through_vector
            sta  $0314
            lda  #>p8b_ticker.p8s_through_vector
            sta  $0315
            cli
        }})");
    const Optimization level = anyLevel();
    std::string text(kBusyHandler);
    const Image image = build(text.replace(text.find("INSTALL"), 7, install), level);
    for (uint64_t period = 61; period < 1500; period += 13) {
        CAPTURE(install, level, period);
        REQUIRE(runInterrupted(image, period) == expectedOfBusyHandler());
    }
}

TEST_CASE("stores to what a handler reads keep their order, even in a loop that never reads them") {
    const Image image = build(R"(
%import textio
%zeropage basicsafe
main {
    ubyte first, second, distinct, last, disorder
    sub start() {
        sys.set_irq(&watch)
        for ubyte i in 1 to 250 {
            first = i
            second = i
        }
        sys.restore_irq()
        txt.print_bool(distinct > 5)
        txt.print_ub(disorder)
    }
    sub watch() -> bool {
        if first - second > 1
            disorder = 1
        if first != last
            distinct++
        last = first
        return false
    }
})",
                              anyLevel());
    for (uint64_t period = 20; period < 120; ++period) {
        CAPTURE(period);
        REQUIRE(runInterrupted(image, period) == "true0");
    }
}

TEST_CASE("a handler that enables interrupts shares its own globals with its next run") {
    const Image image = build(R"(
%import textio
%zeropage basicsafe
main {
    bool busy, done
    ubyte changes, torn
    uword beat = $00ff
    sub start() {
        sys.set_irqd()
        cbm.CINV = &tick
        sys.clear_irqd()
        while not done {
        }
        sys.set_irqd()
        txt.print_bool(changes > 5)
        txt.print_ub(torn)
    }
    sub tick() {
        if busy or done {
            beat ^= $ffff
        } else {
            busy = true
            uword last = beat
            sys.clear_irqd()
            repeat 200 {
                uword seen = beat
                if seen != $00ff and seen != $ff00
                    torn = 1
                if seen != last
                    changes++
                last = seen
            }
            sys.set_irqd()
            busy = false
            done = true
        }
        goto cbm.IRQDFRT
    }
})",
                              anyLevel());
    for (uint64_t period = 150; period < 200; ++period) {
        CAPTURE(period);
        REQUIRE(runInterrupted(image, period) == "true0");
    }
}

TEST_CASE("a handler at a label shares its own globals, however it enables interrupts") {
    const std::string unmask =
        GENERATE("sys.clear_irqd()", "let_in()", "jump_away()", "void call(&main.elsewhere.inside)");
    CAPTURE(unmask);
    const Image image = build(R"(
%import textio
%zeropage basicsafe
main {
    bool busy, done
    ubyte changes, torn
    uword beat = $00ff
    sub start() {
        sys.set_irq(&main.holder.entry)
        while not done {
        }
        sys.set_irqd()
        txt.print_bool(changes > 5)
        txt.print_ub(torn)
    }
    sub let_in() { sys.clear_irqd() }
    sub jump_away() { goto main.elsewhere.inside }
    sub elsewhere() {
        return
inside:
        sys.clear_irqd()
    }
    sub holder() -> bool {
        return true
entry:
        if busy or done {
            beat ^= $ffff
            return true
        }
        busy = true
        uword last = beat
        )" + unmask + R"(
        repeat 200 {
            uword seen = beat
            if seen != $00ff and seen != $ff00
                torn = 1
            if seen != last
                changes++
            last = seen
        }
        sys.set_irqd()
        busy = false
        done = true
        return true
    }
})",
                              anyLevel());
    for (uint64_t period = 150; period < 200; ++period) {
        CAPTURE(period);
        REQUIRE(runInterrupted(image, period) == "true0");
    }
}

TEST_CASE("accesses to a device keep their count and their order") {
    const Image image = build(R"(
%import textio
%zeropage basicsafe
main {
    &ubyte data = $de01
    &uword wide = $de02
    &ubyte[4] ports = $de04
    sub start() {
        data = 7
        data = 7
        ubyte unused = data
        @($de08) = data - data
        wide = $0201
        for ubyte i in 0 to 1
            ports[i] = 9
        repeat 2
            data = 0
        setmsb(wide, 5)
        through($de09)
    }
    sub through(uword port) {
        @(port) = 1
        @(port) = 2
        txt.print_ub(@(port))
    }
})",
                              anyLevel());
    simulator::Cpu6502 cpu(Cpu::Mos6502);
    Recorder device;
    cpu.attach(device, 0xde, 0xde);
    CHECK(image.run(cpu) == "4");
    CHECK(device.log == " w1=7 w1=7 r1 r1 r1 w8=255 w2=1 w3=2 w4=9 w5=9 w1=0 w1=0 w3=5 w9=1 w9=2 r9");
}

TEST_CASE("a device's word is read whole before a later statement writes to a device") {
    const auto accessesOf = [](const std::string& statement) {
        const Image image = build(R"(
%zeropage basicsafe
main {
    &uword timer = $de00
    &ubyte control = $de02
    &uword wide = $de04
    uword @shared result
    sub start() {
        uword t = timer
        )" + statement + R"(
        result = t
    }
})",
                                  anyLevel());
        simulator::Cpu6502 cpu(Cpu::Mos6502);
        Recorder device;
        cpu.attach(device, 0xde, 0xde);
        CHECK(image.run(cpu).empty());
        return device.log;
    };
    CHECK(accessesOf("control = 17") == " r0 r1 w2=17");
    CHECK(accessesOf("wide = $0201") == " r0 r1 w4=1 w5=2");
    CHECK_THAT(accessesOf("control = lsb(t)"), Catch::StartsWith(" r0 r1 w2="));
}

TEST_CASE("no access to banked memory moves across a switch of banks") {
    const Image image = build(R"(
%import textio
%zeropage basicsafe
main {
    &ubyte bank = $de00
    &uword[4] @nosplit window = $de80
    sub start() {
        ^^uword same = $de82
        for ubyte i in 0 to 3 {
            bank = i
            window[1] = i * $0064
        }
        uword sum
        for i in 0 to 3 {
            bank = i
            sum += same^^
        }
        txt.print_uw(sum)
    }
})",
                              anyLevel());
    simulator::Cpu6502 cpu(Cpu::Mos6502);
    Recorder device;
    cpu.attach(device, 0xde, 0xde);
    CHECK(image.run(cpu) == "600");
}

TEST_CASE("an image that was built with checks reports a failure on its own screen") {
    const auto [statement, message] = GENERATE(table<std::string, std::string>({
        {"row[three] = 1", "index 3 is out of bounds for length 3"},
        {"nothing^^ = 1", "null pointer"},
        {"row[0] = three / row[1]", "division by zero"},
        {"assert(three == 4)", "assertion failed"},
        {"assert_eq(three - 5 as byte, 7)", "assertion failed: got -2, expected 7"},
        {"assert_eq(three == 3, false)", "assertion failed: got true, expected false"},
    }));
    const Image image =
        build("main {\n ubyte[3] row\n ubyte @shared three = 3\n ^^uword @shared nothing\n sub start() {\n" +
                  statement + "\n }\n}\n",
              anyLevel(), true);
    simulator::Cpu6502 cpu(Cpu::Mos6502);
    CHECK(image.run(cpu) == "\nprogram.p8:6: error: " + message + "\n");
}

TEST_CASE("a library is entered through its jump table, leaves the zero page alone, and can be started again") {
    const Image image = build(R"(
%address $9000
%output library
main {
    %jmptable (counter.add, counter.total)
    sub start() {
    }
}
counter {
    uword sum = 1000
    ubyte calls
    sub add(ubyte amount, ubyte times) {
        calls++
        sum += (amount as uword) * times
    }
    sub total() -> uword {
        return sum + calls
    }
})",
                              anyLevel());
    constexpr uint8_t kUntouched = 0x5a;
    simulator::Cpu6502 cpu(Cpu::Mos6502);
    cpu.memory.fill(kUntouched);
    image.loadInto(cpu);
    const auto call = [&](uint16_t entry, uint8_t a = 0, uint8_t y = 0) {
        constexpr uint16_t kCaller = 0x4000;
        cpu.pushWord(kCaller - 1);
        cpu.a = a;
        cpu.y = y;
        for (cpu.pc = entry; cpu.pc != kCaller;) REQUIRE((cpu.step() && cpu.cycles < kCycleLimit));
        return cpu.a | (cpu.y << 8);
    };
    call(0x9000);
    call(0x9003, 20, 30);
    call(0x9003, 1, 2);
    CHECK(call(0x9006) == 1604);
    call(0x9000);
    CHECK(call(0x9006) == 1000);

    const ZeroPage& zeroPage = image.compilation->machine.zeroPage;
    for (const uint8_t scratch : {zeroPage.scratchB1, zeroPage.scratchReg}) cpu.memory[scratch] = kUntouched;
    for (const uint8_t scratch : {zeroPage.scratchW1, zeroPage.scratchW2, zeroPage.scratchPtr})
        cpu.memory[scratch] = cpu.memory[scratch + 1] = kUntouched;
    CHECK(std::count(cpu.memory.begin(), cpu.memory.begin() + 256, kUntouched) == 256);
}

TEST_CASE("a second run starts a variable afresh, though only data has its address") {
    const Image image = build(R"(
%zeropage basicsafe
main {
    ubyte listed = 3
    ubyte pointed_at = 5
    uword[] table = [&listed]
    uword @shared address = &pointed_at
    sub start() {
        @(table[0]) += 10
        @(address) += 20
        @($c000) = listed
        @($c001) = pointed_at
    }
})",
                              anyLevel());
    simulator::Cpu6502 cpu(Cpu::Mos6502);
    image.loadInto(cpu);
    for (int run = 0; run < 2; ++run) {
        StringConsole console;
        const simulator::SimulatorOptions options{.entry = static_cast<uint16_t>(image.compilation->assembled->entry()),
                                                  .cycleLimit = kCycleLimit};
        REQUIRE(simulator::simulate(cpu, options, console).message.empty());
        CHECK(cpu.memory[0xc000] == 13);
        CHECK(cpu.memory[0xc001] == 25);
    }
}

}  // namespace poly8
