; targets: virtual c64 qemu68k
; expected from: working through the program
; Compile-time code may be any code: structs, pointers, texts, references, defer, recursion and the status flags.
%import algo
%import fmt
%import math
%import strings
%zeropage basicsafe

main {
    struct Vec { word x, y }
    struct Level {
        ubyte number
        str name
        Vec[3] path
        ubyte[20] cells
    }
    enum Kind { BAT = twice(2), ORC }

    const Vec SUM = add([1, 2], add([10, 20], [100, 200]))
    const Level LEVEL = rebuilt(level(7), 2)
    const word[] heights = [300, -5, 40]
    const Vec[] corners = [[1, 2], [3, 4], [5, 6]]
    const str NAME = shouted("moon")
    const str WORD = second_word()
    const Kind KIND = last_kind()
    const bool SAME = SUM == [111, 222]
    ubyte[twice(3)] cells
    &ubyte mapped = &cells + twice(1)

    sub start() {
        const long[] results = [
            SUM.x + SUM.y, LEVEL.number, LEVEL.path[2].y, LEVEL.cells[19], algo.maximum(heights), total(slice(corners, 1, 2)),
            length(corners[1]), median(), fibonacci(15), parity(0, 7), carried(200, 100), carried(2, 1), deferred(),
            strings.length("seven"), strings.hash("\x01\x02"), sqrt(square(200)), math.sin8(64), in_registers(3, 4),
            filled(), KIND, Kind::BAT, SAME as ubyte, len(cells), nested_list(3), stacked(),
        ]
        fmt.line(results)
        fmt.line(LEVEL.name)
        fmt.line(NAME)
        fmt.line(WORD)
        when len(NAME) {
            twice(2) -> fmt.line("four")
            else -> fmt.line("other")
        }
        mapped = 9
        fmt.line(cells[2])
        ubyte count
        unroll twice(2)  count++
        %if twice(2) == 4 {
            fmt.line(count)
        }
    }

    sub twice(ubyte n) -> ubyte { return n * 2 }
    sub square(uword n) -> uword { return n * n }
    sub last_kind() -> Kind { return Kind::ORC }
    sub add(Vec a, Vec b) -> Vec { return [a.x + b.x, a.y + b.y] }
    sub length(const ref Vec v) -> word { return v.x + v.y }

    sub level(ubyte number) -> Level {
        str[] names = ["cave", "tower"]
        Level made
        made.number = number
        made.name = names[number & 1]
        for ref step in made.path  step.y = number
        return made
    }

    sub rebuilt(Level old, ubyte times) -> Level reentrant {
        if times == 0  return old
        Level made = rebuilt(old, times - 1)
        made.cells[19] += old.number
        made.path[2].y *= 2
        return made
    }

    sub total(T[] values) -> word generic(T) {
        word sum
        for value in values  sum += length(value)
        return sum
    }

    sub median() -> word {
        word[] values = [900, -3, 17, 4000, 2]
        algo.sort(values)
        return values[2]
    }

    sub fibonacci(ubyte n) -> uword reentrant {
        if n < 2  return n
        return fibonacci(n - 1) + fibonacci(n - 2)
    }

    sub parity(ubyte odd, ubyte n) -> ubyte {
        if n == 0  return odd
        return parity(odd ^ 1, n - 1)
    }

    sub carried(ubyte a, ubyte b) -> ubyte {
        sum()
        if_cs  return 1
        return 0

        sub sum() { a += b }
    }

    sub deferred() -> ubyte {
        ubyte log = 1
        inner()
        return log

        sub inner() {
            defer log *= 10
            log += 2
        }
    }

    sub in_registers(ubyte a @R0, uword b @R1) -> uword { return a * b }

    sub filled() -> ubyte {
        ubyte[8] first
        ubyte[8] second
        sys.memset(first, 8, 3)
        sys.memcopy(first, second, 4)
        return second[3] + second[4]
    }

    sub nested_list(ubyte n) -> ubyte {
        const ubyte[] doubled = [twice(i) for i in 0 to 4]
        return doubled[n]
    }

    sub stacked() -> uword {
        pushw(500)
        return popw()
    }

    sub shouted(str text) -> str {
        str buffer = "........"
        void strings.copy(text, buffer)
        void strings.lower(buffer)
        buffer[0] = 'n'
        return buffer
    }

    sub second_word() -> str { return &"red fox" + 4 }
}
