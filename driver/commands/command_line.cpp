// The only file that sees CLI11, whose headers are slow to compile.
//
// The verb is recognized by hand, and a parser is then set up with that verb's options alone, which keeps a process's
// start short. Each option is a callback that changes an Options. The man page and the shells' completions are made
// from the help that CLI11 prints, so an option that is added here appears in those too.
#include "driver/commands/command_line.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "driver/commands/emit.hpp"
#include "frontend/syntax/definitions.hpp"
#include "support/host/folders.hpp"
#include "support/text.hpp"

namespace poly8::driver {
namespace {

// In VM steps or cycles, which is 100 seconds of a C64's time. A test that runs longer fails, so that an endless loop
// does not hang the whole run. `--max-steps` changes it.
constexpr uint64_t kTestStepLimit = 100'000'000;

constexpr const char* kVersion = "poly8 " POLY8_VERSION;

struct Verb {
    std::string_view name;
    Command command;
    std::string_view purpose;
};

template <typename T>
struct Choice {
    std::string name;
    T value;
};

constexpr Verb kVerbs[] = {
    {"build", Command::Build, "Compile a program to an image and its assembly text"},
    {"run", Command::Run, "Compile a program and run it, or run a .p8vm file"},
    {"check", Command::Check, "Report a program's errors, and write nothing"},
    {"test", Command::Test, "Run every sub named test_*"},
    {"profile", Command::Profile, "Run a program and show its cost by sub and by line"},
    {"new", Command::New, "Make a starter project with a test"},
};

// Options of Prog8's compiler that have no meaning here. They are accepted, so that Makefiles which use them work.
constexpr const char* kIgnoredFlags[] = {"daemon",  "newcodegen", "expericodegen",
                                         "vmtrace", "warnshadow", "ignorefootguns"};

// The completions read the verbs and the targets from this text.
std::string overview() {
    std::string text =
        "poly8 compiles Prog8, with generics, for 6502 and 68000 machines and its own VM.\n\nUsage: poly8 VERB FILE "
        "[OPTIONS]\n\n";
    for (const Verb& verb : kVerbs) text += fmt::format("  {:<9}{}\n", verb.name, verb.purpose);
    text += "\nTargets:";
    for (const std::string& name : builtInMachineNames()) text += fmt::format(" {},", name);
    return text +
           " or a .properties file\n\n'poly8 VERB --help' lists a verb's options.\n"
           "With no verb poly8 takes Prog8's command line, which 'poly8 -help' lists.\n";
}

// One of the `describe` functions declares the options, and `read` then parses. The callbacks point into this object.
class Reader {
public:
    Reader(std::string_view name, std::string_view purpose) : app(std::string(purpose), std::string(name)) {}

    std::variant<Options, int> read(std::vector<std::string> arguments) {
        try {
            // CLI11 takes its arguments from the back of the vector.
            std::ranges::reverse(arguments);
            app.parse(arguments);
            if (checkWhole) checkWhole();
            return std::move(options);
        } catch (const CLI::Success& done) {
            return app.exit(done);
        } catch (const CLI::ParseError& error) {
            fmt::print(stderr, "poly8: error: {}\n'{} --help' lists the options.\n", error.what(), app.get_name());
            return kWrongCommandLine;
        }
    }

    void describeVerb(Command command) {
        options.command = command;
        if (command == Command::New) {
            app.add_option("FOLDER", options.argument, "A folder that does not exist yet, or is empty")->required();
            addTarget();
            return;
        }

        const bool takesMany = command == Command::Test;
        fileOption = app.add_option("FILE", options.paths,
                                    takesMany ? "Modules with tests, or folders that hold some" : "The main module");
        fileOption->required();
        if (!takesMany) fileOption->expected(1)->allow_extra_args(false);

        // The other verbs default to the VM, but an image for a machine that nobody chose would be of no use.
        addTarget()->required(command == Command::Build);
        addCommon();

        switch (command) {
            case Command::Build: return describeBuild();
            case Command::Run: return describeRun();
            case Command::Test: return describeTest();
            case Command::Profile: return describeProfile();
            default: return describeCheck();
        }
    }

    // Here options choose the command, which is a build unless one does.
    void describeProg8() {
        // Whoever swaps the compiler in a Makefile must not find that a program has outgrown its memory.
        options.compile.settings.optimization = Optimization::Thrifty;
        options.compile.settings.floats = FloatChoice::RomIfPossible;

        app.add_option("FILE", options.paths, "Main modules, each a program of its own");
        app.set_version_flag("--version", kVersion);
        CLI::Option* target = addTarget();
        addCommon();
        addOutputs();
        addPlacement();

        flag("--asmlist", options.listing, "Write NAME.list");
        action("--emu", "Start the machine's emulator, or the VM", [this] { options.emulator = 0; });
        action("--emu2", "Start the machine's other emulator", [this] { options.emulator = 1; });
        action("--check,--noasm", "Report errors, and write nothing", [this] { options.command = Command::Check; });
        action("--noopt", "The same as -O0", [this] { options.compile.settings.optimization = Optimization::None; });
        action("--quietasm", "Print no memory summary", [this] { options.summary = false; });
        action("--printast1,--printast2", "Print the checked program", [this] { options.emit = Emit::Ast; });
        action("--dumpsymbols", "Print declarations and signatures", [this] { options.emit = Emit::Symbols; });
        action("--vm", "Run a .p8vm file", [this] { options.command = Command::Run; });
        flag("--plaintext", options.report.plain, "Use no colour");
        flag("--timings", options.verbose, "Print the time of each phase");
        flag("--traceimports", options.traceImports, "Print where each module came from");
        flag("--warnimplicitcasts", options.compile.settings.warnImplicitCasts, "Warn of each silent widening");

        tool("--libsearch", "PATTERN", Command::SearchLibrary, "Search the library for a regular expression");
        tool("--libdump", "FOLDER", Command::DumpLibrary, "Write the library's sources to a folder");
        tool("--float2bytes", "NUMBER", Command::FloatToBytes, "Print a float's bytes on the target");
        tool("--bytes2float", "BYTES", Command::BytesToFloat, "Print the float that bytes stand for on the target");

        // An option with an empty group is left out of the help.
        for (const char* name : kIgnoredFlags)
            action(fmt::format("--{}", name), "", [this, name] { ignored.emplace_back(name); })->group("");
        text("--compareir", "FILE", "", [this](const std::string&) { ignored.emplace_back("compareir"); })->group("");

        checkWhole = [this, target] { checkProg8(*target); };
    }

private:
    // What is required depends on the command, which is known only when all options have been read.
    void checkProg8(const CLI::Option& target) const {
        const bool compiles = options.command == Command::Build || options.command == Command::Check;
        if ((compiles || options.command == Command::Run) && options.paths.empty()) throw CLI::RequiredError("FILE");
        if (compiles && target.count() == 0) throw CLI::RequiredError("-target");

        if (options.report.quiet) return;
        for (const std::string& name : ignored) fmt::print(stderr, "poly8: note: -{} has no effect in poly8\n", name);
    }

    // ---- Kinds of option. `kind` is what the help calls an option's value.

    void flag(const std::string& name, bool& value, const std::string& help) {
        action(name, help, [&value] { value = true; });
    }

    CLI::Option* action(const std::string& name, const std::string& help, std::function<void()> effect) {
        return app.add_flag_callback(name, std::move(effect), help);
    }

    // An option that is given twice takes effect twice: a list grows, and of single values the later counts.
    CLI::Option* text(const std::string& name, const std::string& kind, const std::string& help,
                      std::function<void(const std::string&)> effect) {
        const auto each = [effect = std::move(effect)](const CLI::results_t& values) {
            std::ranges::for_each(values, effect);
            return true;
        };
        return app.add_option(name, each, help)->type_name(kind)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    }

    CLI::Option* text(const std::string& name, const std::string& kind, std::string& value, const std::string& help) {
        return text(name, kind, help, [&value](const std::string& given) { value = given; });
    }

    // If its value is forgotten, as in `poly8 test --junit a.p8 b.p8`, such an option takes a source for its output.
    void outputFile(const std::string& name, const std::string& kind, std::string& value, const std::string& help) {
        text(name, kind, value, help)->each([](const std::string& given) {
            if (given.ends_with(".p8"))
                throw CLI::ValidationError(
                    fmt::format("'{}' names a source file, and this option writes to it", given));
        });
    }

    void number(const std::string& name, const std::string& help, std::function<void(uint32_t)> effect) {
        text(name, "N", help, [name, effect = std::move(effect)](const std::string& given) {
            const auto value = parseNumber(given);
            if (!value) throw CLI::ValidationError(fmt::format("{} takes a whole number, not '{}'", name, given));
            effect(*value);
        });
    }

    // The help shows the names as `a|b|c`, and the completions offer what they find in that form.
    template <typename T>
    void choice(const std::string& name, const std::string& help, T& value, std::vector<Choice<T>> choices) {
        std::string names;
        for (const auto& each : choices) names += (names.empty() ? "" : "|") + each.name;
        text(name, names, help, [=, &value](const std::string& given) {
            const auto found = std::ranges::find(choices, given, &Choice<T>::name);
            if (found == choices.end())
                throw CLI::ValidationError(fmt::format("{} takes {}, not '{}'", name, names, given));
            value = found->value;
        });
    }

    // An option that is a command of its own, and takes no program.
    void tool(const std::string& name, const std::string& kind, Command command, const std::string& help) {
        text(name, kind, help, [this, command](const std::string& given) {
            options.command = command;
            options.argument = given;
        });
    }

    // ---- Groups of options that several verbs share

    // A value with a dot or a slash is a path, and any error comes when it is read. Any other must be a built-in name.
    CLI::Option* addTarget() {
        return text(
            "--target", "MACHINE", "A built-in machine, or a .properties file", [this](const std::string& given) {
                options.compile.target = given;
                const std::vector<std::string> names = builtInMachineNames();
                if (std::ranges::count(names, given) != 0 || given.find_first_of("./") != std::string::npos) return;
                throw CLI::ValidationError(fmt::format("there is no target '{}'; choose {}, or a .properties file",
                                                       given, CLI::detail::join(names, ", ")));
            });
    }

    void addCommon() {
        CompileOptions& compile = options.compile;
        choice("-O", "Optimize not at all, for the speed that saved bytes can buy, for speed, or for size",
               compile.settings.optimization,
               {{"0", Optimization::None},
                {"1", Optimization::Thrifty},
                {"2", Optimization::Speed},
                {"s", Optimization::Size}});
        choice("--floats", "Compute floats with the machine's BASIC ROM, or with the library's own routines",
               compile.settings.floats, {{"rom", FloatChoice::Rom}, {"own", FloatChoice::Own}});
        text("--srcdirs", "A:B", "Folders in which to look for imports first", [&compile](const std::string& given) {
            for (const std::string_view folder : split(given, ':')) compile.sourceFolders.emplace_back(folder);
        });
        text("-D", "NAME=VALUE", "Give a value to setting(), and a symbol to inline assembly",
             [&compile](const std::string& given) {
                 if (given.find('=') == std::string::npos) throw CLI::ValidationError("-D takes NAME=VALUE");

                 // The last one of a name wins.
                 std::erase_if(compile.definitions, [&](const std::string& earlier) {
                     return syntax::Definition(earlier).name == syntax::Definition(given).name;
                 });
                 compile.definitions.push_back(given);
             });

        choice("--diagnostics", "The form of errors and warnings", options.report.json,
               {{"text", false}, {"json", true}});
        flag("--quiet", options.report.quiet, "Print no warnings and no summary");
        flag("--verbose", options.verbose, "Print the time of each phase");
        flag("--verify", compile.settings.verify, "Verify the compiler's IR after every pass");
    }

    void addEmit() {
        const char* help =
            "Print the checked program (ast), its IR before (lower) or after (ir) the optimizer, the program after "
            "each run of a pass, or the passes' names, and write nothing";
        text("--emit", "ast|lower|ir|PASS|passes", help, [this](const std::string& given) {
            chooseEmit(given, options);

            // The list of passes needs no program. CLI11 runs the callbacks before it looks for what is required.
            fileOption->required(options.emit != Emit::PassList);
        });
    }

    void addFormat() {
        choice<std::optional<OutputType>>(
            "--format", "A C64 program, a cartridge, or the cartridge's bare ROM", options.compile.format,
            {{"prg", OutputType::Prg}, {"crt", OutputType::Crt}, {"bin", OutputType::Rom}});
    }

    void addOutputs() {
        text("--out", "FOLDER", options.outputFolder, "Where the files go; it is made if need be");
        addFormat();
        outputFile("--depfile", "FILE", options.depfile, "Write a Make rule that lists the image's inputs");
        text("--breakinstr", "INSTRUCTION", options.compile.breakInstruction, "Assemble this at each %breakpoint");
        action("--nosourcelines", "Leave the source out of NAME.asm", [this] { options.sourceLines = false; });
        flag("--dumpvars", options.listVariables, "Print each variable's address and size");
        flag("--watch", options.watch, "Build again whenever an input changes");
    }

    void addPlacement() {
        Settings& settings = options.compile.settings;

        // Start-up code selects one bank and leaves it selected, so variables and slabs cannot be in two.
        const auto high = [&settings](Placement& placement, const Placement& other) {
            return [&settings, &placement, &other](uint32_t bank) {
                if (bank > UINT8_MAX) throw CLI::ValidationError("a bank of high RAM has a number from 0 to 255");
                if (other == Placement::HighRam && bank != settings.highRamBank)
                    throw CLI::ValidationError("--varshigh and --slabshigh must name the same bank");
                placement = Placement::HighRam;
                settings.highRamBank = bank;
            };
        };

        action("--varsgolden", "Put variables in golden RAM",
               [&settings] { settings.variables = Placement::GoldenRam; });
        action("--slabsgolden", "Put memory() blocks in golden RAM",
               [&settings] { settings.slabs = Placement::GoldenRam; });
        number("--varshigh", "Put variables in this bank of high RAM", high(settings.variables, settings.slabs));
        number("--slabshigh", "Put memory() blocks in this bank of high RAM", high(settings.slabs, settings.variables));
        number("--varsaddress", "Put variables at this address", [&settings](uint32_t address) {
            settings.variables = Placement::FixedAddress;
            settings.variablesAddress = address;
        });
    }

    // For the verbs that find faults. A test without its assertions would test nothing, so those cannot be turned off.
    void addChecksOnByDefault() {
        Settings& settings = options.compile.settings;
        settings.checks = true;
        settings.asserts = true;
        action("--no-checks", "Do not check indices, null pointers and divisors",
               [&settings] { settings.checks = false; });
    }

    // For the verbs that make or measure the real thing.
    void addChecksOffByDefault() {
        action("--checks", "Keep assertions and run-time checks", [&settings = options.compile.settings] {
            settings.checks = true;
            settings.asserts = true;
        });
    }

    void addRunning() {
        options.compile.hosted = true;
        text("--dir", "FOLDER", options.programFolder, "The folder that the VM's diskio may use")
            ->each([](const std::string& given) {
                if (!isFolder(given)) throw CLI::ValidationError(fmt::format("'{}' is not a folder", given));
            });
        number("--max-steps", "Stop after this many VM steps or 6502 cycles; 0 is no limit",
               [this](uint32_t steps) { options.stepLimit = steps; });
    }

    void addFrames() {
        number("--frames", "Stop the VM after this many frames", [this](uint32_t frames) { options.frames = frames; });
    }

    // ---- The verbs

    void describeCheck() {
        addEmit();
        flag("--whole-library", options.compile.wholeLibrary, "Check all of each imported library module too");
    }

    void describeBuild() {
        addOutputs();
        addEmit();
        addChecksOffByDefault();
        flag("--listing", options.listing, "Write NAME.list, with addresses, bytes and cycles");
        flag("--html", options.html, "Write NAME.html, a page for review");
        choice("--syntax", "The assembler that NAME.asm is for", options.ca65, {{"64tass", false}, {"ca65", true}});
        addPlacement();
    }

    void describeRun() {
        addChecksOnByDefault();
        addRunning();
        addFrames();
        addFormat();
        outputFile("--screenshot", "FILE.png", options.screenshot, "Save the VM's graphics at the end");
        flag("--cycles", options.cycles, "Print the cycles or steps taken");
        action("--emu", "Build as for the real machine, and start its emulator", [this] { options.emulator = 0; });
    }

    void describeTest() {
        options.compile.tests = true;
        options.stepLimit = kTestStepLimit;
        addChecksOnByDefault();
        addRunning();
        text("--filter", "TEXT", options.filter, "Run only the tests whose names hold this");
        outputFile("--junit", "FILE", options.junit, "Write the results as JUnit XML");
        outputFile("--coverage", "FILE", options.coverage, "Write line coverage in LCOV format; implies -O0");
        flag("--cycles", options.cycles, "Print each test's cycles or steps");
    }

    void describeProfile() {
        addChecksOffByDefault();
        addRunning();
        addFrames();
        flag("--html", options.html, "Write NAME.html, with the profile as heat");
        text("--out", "FOLDER", options.outputFolder, "Where the page goes");
    }

    CLI::App app;
    Options options;
    std::vector<std::string> ignored;  // those of Prog8's options with no meaning here that were given
    CLI::Option* fileOption = nullptr;
    std::function<void()> checkWhole;  // for the rules that depend on several options
};

}  // namespace

std::variant<Options, int> readCommandLine(std::vector<std::string> arguments) {
    if (arguments.empty()) {
        fmt::print(stderr, "{}", overview());
        return kWrongCommandLine;
    }
    const std::string first = arguments[0];
    if (arguments.size() == 1 && (first == "--help" || first == "-h" || first == "help")) {
        fmt::print("{}", overview());
        return kSuccess;
    }

    if (const Verb* verb = std::ranges::find(kVerbs, first, &Verb::name); verb != std::end(kVerbs)) {
        Reader reader(fmt::format("poly8 {}", verb->name), verb->purpose);
        reader.describeVerb(verb->command);
        return reader.read({arguments.begin() + 1, arguments.end()});
    }

    // Prog8's command line starts with an option or a path. A bare word is far more likely a mistyped verb.
    if (first.find_first_of("-./") == std::string::npos) {
        fmt::print(stderr, "poly8: error: '{}' is not a verb\n\n{}", first, overview());
        return kWrongCommandLine;
    }

    // `-target` -> `--target`. Prog8's long options have one dash, which CLI11 would read as a run of single letters.
    // `-O2` and `-DNAME=1` really are single letters, and are told apart by their capitals.
    for (std::string& argument : arguments) {
        const bool isLongOption = argument.size() > 2 && argument[0] == '-' && argument[1] >= 'a' && argument[1] <= 'z';
        if (isLongOption) argument.insert(0, 1, '-');
    }
    Reader reader("poly8", "Prog8's command line. Each option takes one dash or two.");
    reader.describeProg8();
    return reader.read(std::move(arguments));
}

}  // namespace poly8::driver
